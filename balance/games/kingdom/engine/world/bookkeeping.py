"""What the engine records about a run: the event log (only in replays), counters, and totals for breakdowns."""

from enum import IntEnum

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.world.enums import Job, LogKind, Origin
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.units import apart, length
from balance.games.kingdom.rules.limits import MAX_ENTRIES, MAX_ROWS, TOP_LEVEL

LOG_ENTRY = record(tick=int, kind=int, subject=int, other=int, amount=int, x=float, y=float, unit=int)
"""`unit` is the slot of the hero or monster that the entry is about, or NONE."""
ATTACKER = record(kind=int, origin=int, raid=int)
"""The monster that caused some damage. Its kind is NONE if an event did it."""
# fmt: off
TALLY = record(
    monsters_slain=int, heroes_lost=int, buildings_lost=int, lairs_razed=int, castle_damage=float,
    heroes_hired=int, workers_lost=int, caravans_lost=int, caravan_trips=int, taxes=float,
    bounties_paid=int, chests_opened=int, events=int, pressure_packs=int, castle_2_at=int,
    bounties_posted=int, spells_cast=int, waves=int, waves_cleared=int,
    lost_to=(int, len(Origin)), lost_to_kind=(int, MAX_ROWS), castle_hit_by=ATTACKER,
)
# fmt: on


class DamageKind(IntEnum):
    """The ways in which damage is dealt."""

    ATTACKS, MARKED_STRIKES, POISON, ARROW_TOWERS, EVENTS, CAST_SKILLS = range(6)


class Place(IntEnum):
    TOWN, AT_A_LAIR, OPEN_COUNTRY = range(3)


class Income(IntEnum):
    STARTING_GOLD, MARKETS, CARAVANS, TAX_ON_LOOT, TAX_ON_SHOPS, RAZED_LAIRS, EVENTS, BAILOUTS = range(8)
    GRANTS = 8


class Outlay(IntEnum):
    BUILDINGS, UPGRADES, RESEARCH, BOUNTIES, SPELLS, REVIVALS, FULL_TILLS, LOST_TO_MONSTERS = range(8)


NOBODY = MAX_ROWS
"""The row after the last class or monster: for towers, workers or events."""
_BY_ROW = (float, MAX_ROWS + 1)
# fmt: off
LEDGER = record(
    dealt_by_class=_BY_ROW, taken_by_class=_BY_ROW, dealt_by_monster=_BY_ROW, taken_by_monster=_BY_ROW,
    dealt_by_ability=(float, len(DamageKind)), taken_by_ability=(float, len(DamageKind)),
    deaths_by_class=_BY_ROW, deaths_by_level=(float, TOP_LEVEL + 1), deaths_by_place=(float, len(Place)),
    income=(float, len(Income)), outlay=(float, len(Outlay)),
)
# fmt: on
SYSTEM = System(
    setup=dict(logging=bool),
    run=dict(log_count=int, tally=TALLY, ledger=LEDGER),
    scratch=dict(log=(LOG_ENTRY, MAX_ENTRIES)),
    person=dict(poisoned_by=int),
)


@inlined_rule
def record_income(world: Record, source: Income, gold: float) -> None:
    world.ledger.income[source.value] += gold


@inlined_rule
def record_outlay(world: Record, sink: Outlay, gold: float) -> None:
    world.ledger.outlay[sink.value] += gold


@inlined_rule
def record_damage_by_monster(world: Record, kind: int, damage: float) -> None:
    world.ledger.dealt_by_monster[NOBODY if kind == NONE else kind] += damage


@inlined_rule
def record_person_wound(world: Record, person: Record, damage: float, damage_kind: DamageKind) -> None:
    world.ledger.taken_by_class[person.kind if person.job == Job.HERO else NOBODY] += damage
    world.ledger.taken_by_ability[damage_kind.value] += damage
    record_damage_by_monster(
        world, person.poisoned_by if damage_kind == DamageKind.POISON else person.hurt_by.kind, damage
    )


@inlined_rule
def record_monster_wound(
    world: Record, monster: Record, damage: float, attacker: int, damage_kind: DamageKind
) -> None:
    world.ledger.dealt_by_class[NOBODY if attacker == NONE else world.people[attacker].kind] += damage
    world.ledger.dealt_by_ability[damage_kind.value] += damage
    world.ledger.taken_by_monster[monster.kind] += damage


@rule
def record_death(world: Record, hero: Record) -> None:
    """Count a hero's death by class, level and place.

    "Town" is the circle that its buildings can see, and "at a lair" is the area that the lair's guards patrol.
    """
    place = Place.TOWN if length(hero.x, hero.y) <= world.census.radius else Place.OPEN_COUNTRY
    for index in range(world.lair_count):
        lair = world.lairs[index]
        if lair.standing and apart(hero, lair) <= lair.radius + world.guards.radius:
            place = Place.AT_A_LAIR
    world.ledger.deaths_by_place[place.value] += 1
    world.ledger.deaths_by_class[hero.kind] += 1
    world.ledger.deaths_by_level[min(hero.level, TOP_LEVEL)] += 1


@inlined_rule
def log_event(
    world: Record, kind: LogKind, subject: int, other: int, amount: int, x: float, y: float
) -> None:
    """Add an entry to the event log, if this run is a replay."""
    if world.logging:
        _add(world, kind, subject, other, amount, x, y, NONE)


@inlined_rule
def log_unit(world: Record, kind: LogKind, unit: Record, other: int, amount: int) -> None:
    """Log an action of a hero or monster at its position. The entry's subject is the unit's class or kind."""
    if world.logging:
        _add(world, kind, unit.kind, other, amount, unit.x, unit.y, unit.slot)


@inlined_rule
def log_mark(world: Record, monster: Record, radius: float) -> None:
    """Log a new ground mark, with the ticks until its attack lands and its radius in tenths of a tile."""
    if world.logging:
        delay, tenths = monster.mark_lands - world.tick, round(10 * radius)
        _add(world, LogKind.MARKS, monster.kind, delay, tenths, monster.mark_x, monster.mark_y, monster.slot)


@rule
def _add(
    world: Record, kind: LogKind, subject: int, other: int, amount: int, x: float, y: float, unit: int
) -> None:
    """Append an entry to the log. Once the log is full, entries are counted but not stored."""
    if world.log_count < MAX_ENTRIES:
        entry = world.log[world.log_count]
        entry.tick, entry.kind, entry.x, entry.y = world.tick, kind, x, y
        entry.subject, entry.other, entry.amount, entry.unit = subject, other, amount, unit
    world.log_count += 1
