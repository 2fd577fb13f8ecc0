"""What every rule uses: distances, dice, the chronicle and the flow of gold."""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw, stream
from balance.games.kingdom.engine.enums import Entry, Purpose, Stage
from balance.games.kingdom.engine.state import MAX_ENTRIES
from balance.games.kingdom.rules.clock import MONSTER_TURN

MARGIN = 4.0
"""More than a hero and a monster can close on each other between two of the monster's turns, in tiles."""
OCCASIONS = 1 << 24
"""An occasion's key is its owner times this, plus its count."""


@inlined_rule
def length(east: float, north: float) -> float:
    return math.sqrt(east * east + north * north)


@inlined_rule
def apart(one: Record, other: Record) -> float:
    return math.sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2)


@inlined_rule
def is_standing(building: Record) -> bool:
    return bool(building.stage == Stage.STANDING)


@inlined_rule
def raw_damage(world: Record, hero: Record) -> float:
    """What a hero's ordinary hit does before DEF."""
    return float(hero.atk * (world.combat.melee if hero.range <= world.combat.melee_range else 1.0))


@inlined_rule
def alert(world: Record, hero: Record, squared_distance: float) -> None:
    """Have a hero look for enemies until a monster's next turn, if it might see that monster by then."""
    if squared_distance <= (hero.sight + MARGIN) ** 2:
        hero.wary_until = world.tick + MONSTER_TURN


@rule
def seed_rng(world: Record, rng: Record, purpose: Purpose, occasion: int) -> None:
    rng.rng_state = stream(world.seed, world.run, purpose.value, occasion)


@inlined_rule
def draw_between(rng: Record, least: int, most: int) -> int:
    return least + int(draw(rng) * (most - least + 1))


@rule
def report(world: Record, kind: Entry, subject: int, other: int, amount: int, x: float, y: float) -> None:
    """Add to the chronicle, which only a replay keeps. Entries past its end are still counted."""
    if not world.logging:
        return
    if world.log_count < MAX_ENTRIES:
        log = world.log[world.log_count]
        log.tick, log.kind, log.x, log.y = world.tick, kind, x, y
        log.subject, log.other, log.amount = subject, other, amount
    world.log_count += 1


@inlined_rule
def earn(world: Record, hero: Record, gold: float) -> None:
    world.taxes_due += gold * world.economy.tax
    hero.purse += gold * (1 - world.economy.tax)


@inlined_rule
def spend(world: Record, hero: Record, gold: float) -> None:
    hero.purse -= gold
    world.taxes_due += gold * world.economy.tax
    world.spent += gold * (1 - world.economy.tax)


@inlined_rule
def crown_pays(world: Record, gold: float) -> None:
    world.treasury -= gold
    world.spent += gold
