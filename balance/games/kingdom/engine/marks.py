"""Warnings on the ground, which strikes and warned skills share. A monster has one at a time."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw
from balance.games.kingdom.engine.geometry import length
from balance.games.kingdom.engine.log import log_mark
from balance.games.kingdom.engine.terrain import draw_land
from balance.games.kingdom.engine.units import is_exposed


@rule
def mark_ground(world: Record, monster: Record, x: float, y: float, radius: float, delay: int) -> None:
    """Mark an area. Each hero in it may notice, and make for its edge."""
    monster.mark_x, monster.mark_y, monster.mark_lands = x, y, world.tick + delay
    log_mark(world, monster, radius)
    world.next_landing = min(world.next_landing, monster.mark_lands)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if is_marked(hero, monster, radius) and draw(hero.rng) < world.conduct.sidestep:
            hero.safe_x, hero.safe_y = draw_land(world, hero.rng, x, y, radius + 0.5, radius + 0.5)
            hero.sidestep_until, hero.next_turn = monster.mark_lands + 1, 0


@inlined_rule
def is_marked(hero: Record, monster: Record, radius: float) -> bool:
    return is_exposed(hero) and length(hero.x - monster.mark_x, hero.y - monster.mark_y) <= radius
