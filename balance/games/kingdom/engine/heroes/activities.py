"""Starting and dropping what a hero does between fights. `choices` decides what that is."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.world.enums import Activity
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.scenario.conduct import Conduct

PART = Part(
    groups=dict(conduct=layout_of(Conduct)),
    person=dict(activity=int, venue=int, lair=int, bounty=int, bed=int),
)
"""`venue` is the building, monster or chest that a hero goes to. The rest are what it holds, or NONE."""


@rule
def stand_down(world: Record, hero: Record) -> None:
    """Drop a hero's activity, with its bounty and its bed, so that it chooses another on its next turn."""
    if hero.bounty != NONE:
        world.posted[hero.bounty].holders -= 1
    if hero.bed != NONE:
        world.buildings[hero.bed].guests -= 1
    hero.activity, hero.next_turn, hero.idle_until = Activity.IDLE, 0, 0
    hero.venue = hero.lair = hero.bounty = hero.bed = NONE


@rule
def set_out(
    world: Record, hero: Record, activity: Activity, venue: int, x: float, y: float, reach: float
) -> None:
    """Drop a hero's activity for one that begins within `reach` of a spot."""
    stand_down(world, hero)
    hero.activity, hero.venue, hero.goal_x, hero.goal_y, hero.reach = activity, venue, x, y, reach


@rule
def visit(world: Record, hero: Record, activity: Activity, index: int) -> None:
    """Head for the edge of a building."""
    building = world.buildings[index]
    set_out(world, hero, activity, index, building.x, building.y, building.radius + 1)


@rule
def march_on(world: Record, hero: Record, activity: Activity, index: int) -> None:
    """Head for a lair, keeping any bounty. Gold is stolen at the walls, but those can be hit from a distance."""
    lair = world.lairs[index]
    hero.activity, hero.lair, hero.next_turn, hero.idle_until = activity, index, 0, 0
    hero.goal_x, hero.goal_y = lair.x, lair.y
    hero.reach = lair.radius + (hero.range if lair.plundered else 1.0)


@inlined_rule
def is_going_home(hero: Record) -> bool:
    return bool(hero.activity in (Activity.WITHDRAW.value, Activity.RETREAT.value, Activity.REST.value))


@inlined_rule
def note_sighting(world: Record, monster: Record) -> None:
    """Tell the kingdom where a monster is, for idle heroes to hunt."""
    monster.seen_x, monster.seen_y, monster.hunted_until = (
        monster.x,
        monster.y,
        world.tick + world.conduct.hunted,
    )
