"""What every rule uses: distances, dice, the chronicle and the flow of gold."""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.luck import draw, stream
from balance.kingdom.clock import MONSTER_TURN
from balance.kingdom.engine.codes import News, Purpose, Stage
from balance.kingdom.engine.state import MOST_NEWS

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
def raw_blow(world: Record, hero: Record) -> float:
    """What a hero's ordinary hit does before DEF."""
    return float(hero.atk * (world.combat.melee if hero.range <= world.combat.melee_range else 1.0))


@inlined_rule
def alert(world: Record, hero: Record, squared_distance: float) -> None:
    """Have a hero look for enemies until a monster's next turn, if it might see that monster by then."""
    if squared_distance <= (hero.sight + MARGIN) ** 2:
        hero.wary_until = world.tick + MONSTER_TURN


@rule
def seed_dice(world: Record, dice: Record, purpose: Purpose, occasion: int) -> None:
    dice.luck = stream(world.seed, world.run, purpose.value, occasion)


@inlined_rule
def draw_between(dice: Record, least: int, most: int) -> int:
    return least + int(draw(dice) * (most - least + 1))


@rule
def report(world: Record, kind: News, subject: int, other: int, amount: int, x: float, y: float) -> None:
    """Add to the chronicle, which only a replay keeps. Entries past its end are still counted."""
    if not world.chronicling:
        return
    if world.news_count < MOST_NEWS:
        news = world.news[world.news_count]
        news.tick, news.kind, news.x, news.y = world.tick, kind, x, y
        news.subject, news.other, news.amount = subject, other, amount
    world.news_count += 1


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
