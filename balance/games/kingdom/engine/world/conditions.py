"""The conditions that steps of a build order and a level's triggers wait for.

Each measures something that the player can see, so a strategy cannot act on hidden information.
"""

from collections.abc import Sequence

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.games.kingdom.engine.world.enums import CASTLE, Quantity, Stage
from balance.games.kingdom.rules.clock import MINUTE
from balance.games.kingdom.rules.limits import MAX_CONDITIONS, MAX_ROWS
from balance.games.kingdom.scenario.plan import subjects
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.steps import Condition

CONDITIONS = listing(record(quantity=int, least=float, subject=int, negated=bool), MAX_CONDITIONS)
"""`subject` is a row of the buildings, a row of the lairs, `MAX_ROWS` plus a row of the monsters, or NONE for any."""


def pack_conditions(target: Record, conditions: Sequence[Condition], scenario: Setup) -> None:
    """Fill a `CONDITIONS` record."""
    rows = []
    for one in conditions:
        subject = NONE if one.subject == "any" else subjects(scenario, one.quantity).index(one.subject)
        if one.quantity == "seen" and subject >= len(scenario.lairs):
            subject += MAX_ROWS - len(scenario.lairs)
        rows.append((Quantity[one.quantity.upper()], one.least, subject, one.negated))
    fill(target, rows)


@inlined_rule
def conditions_hold(world: Record, conditions: Record) -> bool:
    """Return whether every condition holds."""
    for index in range(conditions.count):
        condition = conditions.items[index]
        if (_measure(world, condition.quantity, condition.subject) >= condition.least) == condition.negated:
            return False
    return True


@rule
def _measure(world: Record, quantity: int, subject: int) -> float:
    if quantity == Quantity.SEEN:
        return 1.0 if _is_seen(world, subject) else 0.0
    if quantity >= Quantity.SITES:
        return float(_count(world, quantity, subject))
    tally = world.tally
    if quantity <= Quantity.TAXES:
        amounts = (world.tick / MINUTE, (world.deadline - world.tick) / MINUTE, world.treasury, tally.taxes)
        return float(amounts[quantity])
    # In the order of `Quantity`.
    counts = (
        world.heroes_alive, world.highest_level, world.census.buildings, world.buildings[CASTLE].level,
        tally.heroes_lost, tally.buildings_lost, tally.lairs_razed, tally.monsters_slain, tally.chests_opened,
        tally.caravan_trips, tally.caravans_lost, tally.bounties_posted, tally.bounties_paid, tally.spells_cast,
        world.raid_count, tally.waves, tally.waves_cleared,
    )  # fmt: skip
    return float(counts[quantity - Quantity.HEROES.value])


@inlined_rule
def _is_seen(world: Record, subject: int) -> bool:
    """Return whether a kind of monster has ever been sighted, or a known lair of a kind stands."""
    if subject >= MAX_ROWS:
        return bool(world.kinds_sighted[subject - MAX_ROWS])
    for index in range(world.lair_count):
        lair = world.lairs[index]
        if lair.standing and lair.known and subject in (NONE, lair.kind):
            return True
    return False


@inlined_rule
def _count(world: Record, quantity: int, subject: int) -> int:
    """Count the living heroes with gear, or the buildings that are sites, damaged or finished."""
    count = 0
    if quantity == Quantity.HEROES_GEARED:
        for slot in range(world.first_hero, world.people_slots):
            hero = world.people[slot]
            count += hero.alive and hero.weapon + hero.armour > 0
        return count
    for index in range(world.building_slots):
        building = world.buildings[index]
        if building.stage != Stage.STANDING:
            count += quantity == Quantity.SITES and building.stage == Stage.SITE
        elif quantity == Quantity.BUILT:
            count += building.kind == subject or (subject == NONE and index != CASTLE)
        else:
            count += quantity == Quantity.BUILDINGS_DAMAGED and building.hp < building.max_hp
    return count
