"""Attacking a lair: its guards, its gold and its walls, in that order."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.activities import stand_down
from balance.games.kingdom.engine.heroes.bounties import close_bounty
from balance.games.kingdom.engine.town.economy import crown_gains, lose
from balance.games.kingdom.engine.town.research import improved
from balance.games.kingdom.engine.world.enums import FAR, Activity, Benefit, Birth, Entry, Flag, Stat
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.engine.world.geometry import apart
from balance.games.kingdom.engine.world.ledger import Income
from balance.games.kingdom.engine.world.log import log_event
from balance.games.kingdom.scenario.parameters import Assault

PART = Part(groups=dict(assault=layout_of(Assault)), person=dict(next_theft=int))


@rule
def assault(world: Record, hero: Record) -> None:
    """Do a second's work for a hero who stands at its lair with nothing to fight."""
    lair, rules = world.lairs[hero.lair], world.assault
    if lair.guards:
        hero.target, hero.next_turn, hero.clear_until = _nearest_guard(world, hero), 0, 0
    elif not lair.plundered:
        _steal(world, hero, lair)
    elif hero.activity == Activity.ROB:
        stand_down(world, hero)
    elif not lair.boss_post:
        damage = improved(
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
    """Take some gold, untaxed. Once emptied, a lair's walls stay open, whatever it gathers afterwards."""
    if world.tick < hero.next_theft:
        return
    rules = world.assault
    hero.next_theft = world.tick + rules.theft_every
    stolen = min(lair.gold, rules.theft * (1 + rules.theft_per_luck * hero.stats[Stat.LCK.value]))
    lair.gold -= stolen
    hero.purse += stolen
    if lair.gold == 0:
        lair.plundered = True
        log_event(world, Entry.LAIR_PLUNDERED, hero.lair, NONE, 0, lair.x, lair.y)


@rule
def raze_broken_lairs(world: Record) -> None:
    """Raze the lairs whose walls are down, and the post of a boss who is dead. One that an event lent just goes."""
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
    lose(world, lair.gold - crowns)
    lair.standing, lair.gold, lair.razed = False, 0.0, beaten and not lair.boss_post
    world.tally.lairs_razed += lair.razed
    world.boss_beaten |= lair.boss_post
    if beaten:
        entry = Entry.BOSS_BEATEN if lair.boss_post else Entry.LAIR_RAZED
        log_event(world, entry, index, NONE, int(crowns), lair.x, lair.y)
    # The boss may die anywhere within his radius of the post.
    within = world.bounties.paid_within + world.guards.radius * lair.boss_post if beaten else -1.0
    for place in range(world.flag_slots):
        flag = world.posted[place]
        if flag.up and flag.target == index and flag.kind in (Flag.LAIR.value, Flag.WARN.value):
            close_bounty(world, place, within)
    for slot in range(world.first_hero, world.people_slots):
        if world.people[slot].lair == index:
            stand_down(world, world.people[slot])
