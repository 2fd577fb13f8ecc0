"""Attacking a lair: heroes kill its guards, steal its gold and then break its walls."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.activities import end_activity
from balance.games.kingdom.engine.heroes.bounties import close_bounty
from balance.games.kingdom.engine.town.economy import crown_gains, destroy_gold
from balance.games.kingdom.engine.town.research import with_research
from balance.games.kingdom.engine.world.bookkeeping import Income, log_event
from balance.games.kingdom.engine.world.enums import FAR, Activity, Benefit, Birth, BountyKind, LogKind, Stat
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.units import apart
from balance.games.kingdom.scenario.parameters import Assault

SYSTEM = System(groups=dict(assault=layout_of(Assault)), person=dict(next_theft=int))


@rule
def assault(world: Record, hero: Record) -> None:
    """Do one second of a hero's attack on a lair. The hero has arrived and has no monster to fight."""
    lair, rules = world.lairs[hero.lair], world.assault
    if lair.guards:
        hero.target, hero.next_turn, hero.clear_until = _nearest_guard(world, hero), 0, 0
    elif not lair.plundered:
        _steal(world, hero, lair)
    elif hero.activity == Activity.ROB:
        end_activity(world, hero)
    elif not lair.boss_post:
        damage = with_research(
            world, hero.kind, Benefit.LAIR_DAMAGE, rules.wall_damage + rules.wall_atk * hero.atk
        )
        lair.hp = max(0.0, lair.hp - damage)


@inlined_rule
def _nearest_guard(world: Record, hero: Record) -> int:
    nearest, least = NONE, FAR
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        on_guard = monster.alive and monster.lair == hero.lair and monster.birth == Birth.SPAWNED
        if on_guard and apart(hero, monster) < least:
            nearest, least = slot, apart(hero, monster)
    return nearest


@inlined_rule
def _steal(world: Record, hero: Record, lair: Record) -> None:
    """Steal some of a lair's gold, untaxed. Once it has been emptied, its walls can be attacked for good."""
    if world.tick < hero.next_theft:
        return
    rules = world.assault
    hero.next_theft = world.tick + rules.theft_every
    stolen = min(lair.gold, rules.theft * (1 + rules.theft_per_luck * hero.stats[Stat.LCK.value]))
    lair.gold -= stolen
    hero.purse += stolen
    if lair.gold == 0:
        lair.plundered = True
        log_event(world, LogKind.LAIR_PLUNDERED, hero.lair, NONE, 0, lair.x, lair.y)


@rule
def raze_broken_lairs(world: Record) -> None:
    """Remove lairs with no hit points left, the post of a dead boss, and temporary lairs that have expired."""
    for index in range(world.lair_count):
        lair = world.lairs[index]
        beaten = lair.guards == 0 if lair.boss_post else lair.hp == 0
        if lair.standing and (beaten or world.tick >= lair.until):
            _remove(world, index, beaten)


@inlined_rule
def _remove(world: Record, index: int, beaten: bool) -> None:
    lair = world.lairs[index]
    crowns = lair.gold * world.assault.razing_share * beaten
    crown_gains(world, crowns, Income.RAZED_LAIRS)
    destroy_gold(world, lair.gold - crowns)
    lair.standing, lair.gold, lair.razed = False, 0.0, beaten and not lair.boss_post
    world.tally.lairs_razed += lair.razed
    world.boss_beaten |= lair.boss_post
    if beaten:
        entry = LogKind.BOSS_BEATEN if lair.boss_post else LogKind.LAIR_RAZED
        log_event(world, entry, index, NONE, int(crowns), lair.x, lair.y)
    # The boss may die anywhere within his radius of the post.
    within = world.bounties.paid_within + world.guards.radius * lair.boss_post if beaten else -1.0
    for place in range(world.bounty_slots):
        bounty = world.posted[place]
        if (
            bounty.up
            and bounty.target == index
            and bounty.kind in (BountyKind.LAIR.value, BountyKind.WARN.value)
        ):
            close_bounty(world, place, within)
    for slot in range(world.first_hero, world.people_slots):
        if world.people[slot].lair == index:
            end_activity(world, world.people[slot])
