"""The totals behind a run's breakdowns: damage, deaths and the crown's gold. No rule reads them."""

from enum import IntEnum

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.world.enums import Job
from balance.games.kingdom.engine.world.fields import Part
from balance.games.kingdom.engine.world.geometry import apart, length
from balance.games.kingdom.rules.limits import MAX_ROWS, TOP_LEVEL


class Means(IntEnum):
    """How damage was done."""

    ATTACKS, MARKED_STRIKES, POISON, ARROW_TOWERS, EVENTS, CAST_SKILLS = range(6)


class Place(IntEnum):
    TOWN, AT_A_LAIR, OPEN_COUNTRY = range(3)


class Income(IntEnum):
    STARTING_GOLD, MARKETS, CARAVANS, TAX_ON_LOOT, TAX_ON_SHOPS, RAZED_LAIRS, EVENTS, BAILOUTS = range(8)


class Outlay(IntEnum):
    BUILDINGS, UPGRADES, RESEARCH, BOUNTIES, SPELLS, REVIVALS, FULL_TILLS, LOST_TO_MONSTERS = range(8)


NOBODY = MAX_ROWS
"""The row after the last class or monster: for towers, workers or events."""
_BY_ROW = (float, MAX_ROWS + 1)
# fmt: off
LEDGER = record(
    dealt_by_class=_BY_ROW, taken_by_class=_BY_ROW, dealt_by_monster=_BY_ROW, taken_by_monster=_BY_ROW,
    dealt_by_ability=(float, len(Means)), taken_by_ability=(float, len(Means)),
    deaths_by_class=_BY_ROW, deaths_by_level=(float, TOP_LEVEL + 1), deaths_by_place=(float, len(Place)),
    income=(float, len(Income)), outlay=(float, len(Outlay)),
)
# fmt: on
PART = Part(run=dict(ledger=LEDGER), person=dict(poisoned_by=int))


@inlined_rule
def book_income(world: Record, source: Income, gold: float) -> None:
    world.ledger.income[source.value] += gold


@inlined_rule
def book_outlay(world: Record, sink: Outlay, gold: float) -> None:
    world.ledger.outlay[sink.value] += gold


@inlined_rule
def book_monsters_work(world: Record, kind: int, damage: float) -> None:
    world.ledger.dealt_by_monster[NOBODY if kind == NONE else kind] += damage


@inlined_rule
def book_person_wound(world: Record, person: Record, damage: float, means: Means) -> None:
    world.ledger.taken_by_class[person.kind if person.job == Job.HERO else NOBODY] += damage
    world.ledger.taken_by_ability[means.value] += damage
    book_monsters_work(world, person.poisoned_by if means == Means.POISON else person.hurt_by.kind, damage)


@inlined_rule
def book_monster_wound(world: Record, monster: Record, damage: float, attacker: int, means: Means) -> None:
    world.ledger.dealt_by_class[NOBODY if attacker == NONE else world.people[attacker].kind] += damage
    world.ledger.dealt_by_ability[means.value] += damage
    world.ledger.taken_by_monster[monster.kind] += damage


@rule
def book_death(world: Record, hero: Record) -> None:
    """Count a hero's death. The town is what its buildings can see, and a lair's ground is what its guards hold."""
    place = Place.TOWN if length(hero.x, hero.y) <= world.census.radius else Place.OPEN_COUNTRY
    for index in range(world.lair_count):
        lair = world.lairs[index]
        if lair.standing and apart(hero, lair) <= lair.radius + world.guards.radius:
            place = Place.AT_A_LAIR
    world.ledger.deaths_by_place[place.value] += 1
    world.ledger.deaths_by_class[hero.kind] += 1
    world.ledger.deaths_by_level[min(hero.level, TOP_LEVEL)] += 1
