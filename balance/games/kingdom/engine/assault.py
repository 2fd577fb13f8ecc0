"""Attacking a lair: the bounty party, then guards, gold and walls in that order."""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.activities import set_out, stand_down
from balance.games.kingdom.engine.basics import apart, earn, length, report
from balance.games.kingdom.engine.enums import FAR, NEVER, Activity, Birth, Entry, Role
from balance.games.kingdom.engine.movement import has_arrived
from balance.games.kingdom.engine.terrain import is_land

_RALLY_REACH = 3.0


@rule
def quorum(width: float, width_per_member: float, least: int, most: int) -> int:
    return max(least, min(most, math.ceil(width / width_per_member)))


@inlined_rule
def takes_bounties(hero: Record) -> bool:
    return bool(hero.alive and hero.role <= Role.ROBBER)


@rule
def muster(world: Record) -> None:
    """Gather a party for the bounty. It attacks on its quorum or timeout; the next forms when it is gone."""
    lair, rules = world.lairs[world.bounty_lair], world.assault
    members = gathered = 0
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        members += hero.activity == Activity.RALLY or hero.activity == Activity.STORM
        gathered += hero.activity == Activity.RALLY and has_arrived(hero, hero.reach)
    world.party_storming &= members > 0
    if world.party_storming:
        return
    needed = quorum(2 * lair.radius, rules.width_per_member, rules.least_quorum, rules.most_quorum)
    needed = rules.most_quorum if lair.boss_post else needed
    for _ in range(needed + rules.spare_members - members):
        _enlist(world, lair)
    world.party_deadline = min(world.party_deadline, world.tick + rules.rally_timeout) if gathered else NEVER
    if gathered >= needed or world.tick >= world.party_deadline:
        world.party_storming, world.party_deadline = True, NEVER
        report(world, Entry.PARTY_ATTACKS, world.bounty_lair, NONE, gathered, lair.x, lair.y)
        for slot in range(world.hero_slots):
            if world.heroes[slot].activity == Activity.RALLY:
                set_out(world.heroes[slot], Activity.STORM, world.bounty_lair, lair)


@rule
def _enlist(world: Record, lair: Record) -> None:
    """Send the most seasoned hero who is fit and free to the rally, on the castle's side of the lair."""
    best, level = NONE, 0
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        fit = hero.activity < Activity.DEFEND and hero.hp >= world.conduct.rest_below * hero.max_hp
        if fit and takes_bounties(hero) and hero.level > level:
            best, level = slot, hero.level
    if best == NONE:
        return
    hero, distance = world.heroes[best], length(lair.x, lair.y)
    share = max(0.0, 1 - (world.assault.rally_distance + lair.radius) / distance)
    while not is_land(world, share * lair.x, share * lair.y):
        share = max(0.0, share - 1 / distance)
    hero.activity, hero.venue, hero.idle_until = Activity.RALLY, world.bounty_lair, 0
    hero.goal_x, hero.goal_y, hero.reach = share * lair.x, share * lair.y, _RALLY_REACH


@rule
def press_assaults(world: Record) -> None:
    """A second's work by every hero who stands at a lair's walls with nothing to fight."""
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        attacking = Activity.ROB <= hero.activity <= Activity.STORM and hero.activity != Activity.RALLY
        if attacking and hero.target == NONE and has_arrived(hero, hero.reach):
            assault(world, hero, world.lairs[hero.venue])
    post = world.lairs[world.lairs_wanted]
    if post.boss_post and post.standing and post.guards == 0:
        raze(world, world.lairs_wanted)


@rule
def assault(world: Record, hero: Record, lair: Record) -> None:
    if lair.guards:
        hero.target = _nearest_guard(world, hero)
    elif not lair.plundered:
        _steal(world, hero, lair)
    elif hero.activity == Activity.ROB:
        stand_down(hero)
    elif not lair.boss_post:
        lair.hp = max(0.0, lair.hp - world.assault.wall_damage - world.assault.wall_atk * hero.atk)
        if lair.hp == 0:
            raze(world, hero.venue)


@rule
def _nearest_guard(world: Record, hero: Record) -> int:
    nearest, least = NONE, FAR
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        on_guard = monster.alive and monster.lair == hero.venue and monster.birth == Birth.SPAWNED
        if on_guard and apart(hero, monster) < least:
            nearest, least = slot, apart(hero, monster)
    return nearest


@rule
def _steal(world: Record, hero: Record, lair: Record) -> None:
    """Once emptied, a lair's walls stay open to attack, whatever gold it gathers afterwards."""
    if world.tick < hero.next_theft:
        return
    hero.next_theft = world.tick + world.assault.theft_every
    stolen = min(lair.gold, world.assault.theft * (1 + world.assault.theft_per_luck * hero.fortune))
    lair.gold -= stolen
    earn(world, hero, stolen)
    if lair.gold == 0:
        lair.plundered = True
        report(world, Entry.LAIR_PLUNDERED, hero.venue, NONE, 0, lair.x, lair.y)


@rule
def raze(world: Record, index: int) -> None:
    lair = world.lairs[index]
    crowns = lair.gold * world.assault.razing_share
    world.treasury += crowns
    world.spent += lair.gold - crowns
    lair.standing, lair.gold = False, 0.0
    world.tally.lairs_razed += not lair.boss_post
    world.boss_beaten |= lair.boss_post
    report(
        world,
        Entry.BOSS_BEATEN if lair.boss_post else Entry.LAIR_RAZED,
        index,
        NONE,
        int(crowns),
        lair.x,
        lair.y,
    )
    if index == world.bounty_lair:
        _pay_bounty(world)
    _call_off(world, index)


@rule
def _call_off(world: Record, lair: int) -> None:
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if Activity.ROB <= hero.activity <= Activity.STORM and hero.venue == lair:
            stand_down(hero)


@rule
def withdraw_bounty(world: Record) -> None:
    """With its party called off there is nobody to pay, so the gold returns to the treasury."""
    _call_off(world, world.bounty_lair)
    _pay_bounty(world)


@rule
def _pay_bounty(world: Record) -> None:
    """The party splits it. If others did the work, it goes back to the treasury."""
    members = 0
    for slot in range(world.hero_slots):
        members += world.heroes[slot].activity == Activity.STORM
    for slot in range(world.hero_slots):
        if world.heroes[slot].activity == Activity.STORM:
            earn(world, world.heroes[slot], world.bounty_gold / members)
    if members == 0:
        world.treasury += world.bounty_gold
    world.bounty_lair, world.bounty_gold, world.party_deadline = NONE, 0.0, NEVER
