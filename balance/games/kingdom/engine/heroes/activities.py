"""Starting and ending a hero's activity, such as shopping or hunting. `choices` picks the activity."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.world.enums import Activity
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.rules.limits import MAX_ROWS
from balance.games.kingdom.scenario.heroes import HeroBehaviour

SYSTEM = System(
    groups=dict(conduct=layout_of(HeroBehaviour)),
    run=dict(kinds_sighted=(int, MAX_ROWS)),
    person=dict(activity=int, venue=int, lair=int, bounty=int, bed=int),
)
"""`venue` is the building, monster or chest that a hero is going to. `lair`, `bounty` and `bed` may be NONE."""


@rule
def end_activity(world: Record, hero: Record) -> None:
    """End a hero's activity and release its bounty and bed. It chooses a new activity on its next turn."""
    if hero.bounty != NONE:
        world.posted[hero.bounty].holders -= 1
    if hero.bed != NONE:
        world.buildings[hero.bed].guests -= 1
    hero.activity, hero.next_turn, hero.idle_until = Activity.IDLE, 0, 0
    hero.venue = hero.lair = hero.bounty = hero.bed = NONE


@rule
def start_activity(
    world: Record, hero: Record, activity: Activity, venue: int, x: float, y: float, reach: float
) -> None:
    """Replace a hero's activity with one that begins when it is within `reach` tiles of (x, y)."""
    end_activity(world, hero)
    hero.activity, hero.venue, hero.goal_x, hero.goal_y, hero.reach = activity, venue, x, y, reach


@rule
def visit(world: Record, hero: Record, activity: Activity, index: int) -> None:
    """Start an activity at the edge of a building."""
    building = world.buildings[index]
    start_activity(world, hero, activity, index, building.x, building.y, building.radius + 1)


@rule
def march_on(world: Record, hero: Record, activity: Activity, index: int) -> None:
    """Send a hero to a lair, keeping any bounty. It must stand at the walls to steal, but can hit them from range."""
    lair = world.lairs[index]
    hero.activity, hero.lair, hero.next_turn, hero.idle_until = activity, index, 0, 0
    hero.goal_x, hero.goal_y = lair.x, lair.y
    hero.reach = lair.radius + (hero.range if lair.plundered else 1.0)


@inlined_rule
def is_going_home(hero: Record) -> bool:
    """Return whether a hero is withdrawing, fleeing or resting."""
    return bool(hero.activity in (Activity.WITHDRAW.value, Activity.RETREAT.value, Activity.REST.value))


@inlined_rule
def record_sighting(world: Record, monster: Record) -> None:
    """Record where a monster was seen, so that idle heroes can hunt it and the player can react."""
    world.kinds_sighted[monster.kind] = 1
    monster.seen_x, monster.seen_y, monster.hunted_until = (
        monster.x,
        monster.y,
        world.tick + world.conduct.hunted,
    )
