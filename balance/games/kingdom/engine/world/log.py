"""The event log, which only a replay keeps, and the tallies that every run does."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.world.enums import Entry, Origin
from balance.games.kingdom.engine.world.fields import Part
from balance.games.kingdom.rules.limits import MAX_ENTRIES, MAX_ROWS

ENTRY = record(tick=int, kind=int, subject=int, other=int, amount=int, x=float, y=float, unit=int)
"""`unit` is the slot of the hero or monster that the entry tells of, or NONE."""
BLAME = record(kind=int, origin=int, raid=int)
"""The monster behind some damage. Its kind is NONE if an event did it."""
# fmt: off
TALLY = record(
    monsters_slain=int, heroes_lost=int, buildings_lost=int, lairs_razed=int, castle_damage=float,
    heroes_hired=int, workers_lost=int, caravans_lost=int, caravan_trips=int, taxes=float,
    bounties_paid=int, chests_opened=int, events=int, pressure_packs=int, castle_2_at=int,
    lost_to=(int, len(Origin)), lost_to_kind=(int, MAX_ROWS), castle_hit_by=BLAME,
)
# fmt: on
PART = Part(
    setup=dict(logging=bool), run=dict(log_count=int, tally=TALLY), scratch=dict(log=(ENTRY, MAX_ENTRIES))
)


@inlined_rule
def log_event(world: Record, kind: Entry, subject: int, other: int, amount: int, x: float, y: float) -> None:
    if world.logging:
        _add(world, kind, subject, other, amount, x, y, NONE)


@inlined_rule
def log_unit(world: Record, kind: Entry, unit: Record, other: int, amount: int) -> None:
    """Log what a hero or monster does, where it stands. The entry's subject is its class or kind."""
    if world.logging:
        _add(world, kind, unit.kind, other, amount, unit.x, unit.y, unit.slot)


@inlined_rule
def log_mark(world: Record, monster: Record, radius: float) -> None:
    """Log a monster's new mark, with the ticks until its strike lands, and its radius in tenths of a tile."""
    if world.logging:
        delay, tenths = monster.mark_lands - world.tick, round(10 * radius)
        _add(world, Entry.MARKS, monster.kind, delay, tenths, monster.mark_x, monster.mark_y, monster.slot)


@rule
def _add(
    world: Record, kind: Entry, subject: int, other: int, amount: int, x: float, y: float, unit: int
) -> None:
    """Add an entry to the log. Entries past its end are still counted."""
    if world.log_count < MAX_ENTRIES:
        entry = world.log[world.log_count]
        entry.tick, entry.kind, entry.x, entry.y = world.tick, kind, x, y
        entry.subject, entry.other, entry.amount, entry.unit = subject, other, amount, unit
    world.log_count += 1
