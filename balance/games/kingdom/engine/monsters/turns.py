"""A monster's turn: choosing a target, using an ability and moving."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.combat.abilities import use_abilities
from balance.games.kingdom.engine.combat.attacks import can_hit
from balance.games.kingdom.engine.heroes.activities import record_sighting
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    FAR,
    NEVER,
    MarchTarget,
    MonsterMode,
    Prefers,
    Stage,
    Use,
)
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.movement import has_arrived, step_towards
from balance.games.kingdom.engine.world.terrain import CASTLE_CELL, cell_at, centre_of, draw_land
from balance.games.kingdom.engine.world.units import (
    ANYONE,
    BUILDER,
    FIGHTER,
    RANGED,
    apart,
    is_exposed,
    length,
    locate,
    monster_sight,
    monsters_closing_pace,
    nearest,
    wake_time,
)
from balance.games.kingdom.rules.clock import MONSTER_TURN

# fmt: off
SYSTEM = System(
    monster=dict(
        town_clear_until=int, building=int, conduct=int, aim=int, objective=int,
        home_x=float, home_y=float, leash=float,
    )
)
# fmt: on
_NEXT_IN_ORDER = 1e6
"""The score gap between target priorities, which is larger than any distance."""


@inlined_rule
def monsters_take_turns(world: Record) -> None:
    """Run the turn of each monster that is due this tick."""
    for slot in range(world.tick % MONSTER_TURN, world.monster_slots, MONSTER_TURN):
        monster = world.monsters[slot]
        if world.tick < monster.next_turn:
            continue
        kind = world.monster_kinds[monster.kind]
        if kind.prefers == Prefers.BUILDINGS and world.tick >= monster.town_clear_until:
            _watch_town(world, monster)
        if world.tick >= monster.clear_until:
            _watch_people(world, monster)
        if monster.target == NONE and world.tick >= monster.town_clear_until:
            _watch_town(world, monster)
        if monster.has_abilities:
            use_abilities(world, monster)
        if world.tick >= monster.next_step:
            _move(world, monster)
        driven = world.modifiers.invasion or world.modifiers.barrier > 0 or monster.building != NONE
        next_step = int(max(monster.next_step, 0 if driven else monster.idle_until))
        sleeps = not kind.heals and not (monster.has_abilities and monster.building != NONE)
        monster.next_turn = min(monster.town_clear_until, monster.clear_until, next_step) if sleeps else 0


@inlined_rule
def _watch_people(world: Record, monster: Record) -> None:
    """Choose a target among the people in sight: fighters first, then builders, then workers.

    Ties go to the nearest. The current target is kept unless one of higher priority is in sight.
    """
    prefers, sight, kept = world.monster_kinds[monster.kind].prefers, monster_sight(world, monster), 0
    if monster.target != NONE:
        person = world.people[monster.target]
        kept = person.tags if is_exposed(person) and apart(monster, person) <= sight else 0
        if not kept:
            monster.target, monster.town_clear_until = NONE, 0
    first = RANGED if prefers == Prefers.RANGED else FIGHTER
    has_business = monster.building != NONE or monster.conduct == MonsterMode.MARCH
    if kept & first or (prefers == Prefers.BUILDINGS and has_business):
        return
    closest = nearest(world.people_points, world.people_slots, monster.x, monster.y, ANYONE)
    distance = FAR if closest == NONE else apart(monster, world.people[closest])
    monster.clear_until = wake_time(world, distance - sight, monsters_closing_pace(world))
    if distance > sight:
        return
    for tags in (first, FIGHTER, BUILDER, ANYONE):
        if kept & tags:
            return
        slot = closest
        if not world.people[slot].tags & tags:
            slot = nearest(world.people_points, world.people_slots, monster.x, monster.y, tags)
        if slot != NONE and apart(monster, world.people[slot]) <= sight:
            monster.target = slot
            return


@rule
def _watch_town(world: Record, monster: Record) -> None:
    """Choose a target among the buildings in sight, and record whether any building sees the monster."""
    if monster.conduct == MonsterMode.MARCH and monster.objective == NONE:
        monster.objective = _choose_objective(world, monster)
    sight, gap, best, target = monster_sight(world, monster), FAR, FAR, NONE
    for index in range(world.building_slots):
        building = world.buildings[index]
        if building.stage == Stage.EMPTY:
            continue
        distance = apart(monster, building) - building.radius
        unseen = (
            distance + building.radius - world.building_kinds[building.kind].sight * world.modifiers.sight
        )
        gap = min(gap, distance - sight, unseen)
        if unseen <= 0:
            record_sighting(world, monster)
        if distance <= sight:
            score = _building_order(world, monster, index) * _NEXT_IN_ORDER + distance
            if score < best:
                best, target = score, index
    monster.building = target
    monster.town_clear_until = wake_time(world, gap, world.approach_pace)
    if target != NONE and can_hit(monster, world.buildings[target]) and not world.modifiers.barrier:
        monster.town_clear_until = NEVER


@inlined_rule
def _building_order(world: Record, monster: Record, index: int) -> int:
    """Return a building's priority as a target, lowest first: arrow towers, the objective, the castle, others."""
    building = world.buildings[index]
    if world.monster_kinds[monster.kind].prefers == Prefers.BUILDINGS:
        return 0
    if world.building_kinds[building.kind].arrows.present and building.stage == Stage.STANDING:
        return 0
    if (
        monster.conduct == MonsterMode.MARCH
        and index == monster.objective
        and _is_wanted(world, monster, building)
    ):
        return 1
    return 2 if index == CASTLE else 3


@inlined_rule
def _is_wanted(world: Record, monster: Record, building: Record) -> bool:
    kind = world.building_kinds[building.kind]
    return bool(
        (monster.aim == MarchTarget.TRADE_ROUTE and kind.caravan.present)
        or (monster.aim == MarchTarget.SHOPS and kind.use == Use.SHOP)
        or (monster.aim == MarchTarget.CONSTRUCTION and building.work_left > 0)
    )


@inlined_rule
def _choose_objective(world: Record, monster: Record) -> int:
    """Return the nearest building that matches a monster's march target, or else a fallback."""
    any_will_do = monster.aim != MarchTarget.CONSTRUCTION and monster.aim != MarchTarget.CASTLE
    objective, best = CASTLE, FAR
    for index in range(world.building_slots):
        building = world.buildings[index]
        wanted = _is_wanted(world, monster, building)
        if building.stage != Stage.EMPTY and (wanted or any_will_do):
            score = apart(monster, building) - building.radius + (0.0 if wanted else _NEXT_IN_ORDER)
            if score < best:
                objective, best = index, score
    return objective


@inlined_rule
def _move(world: Record, monster: Record) -> None:
    """Move a monster one step. A lair's guard never steps beyond its leash."""
    from_x, from_y = monster.x, monster.y
    x, y = _heading(world, monster)
    if x == from_x and y == from_y:
        return
    step_towards(world, monster, x, y, monster.pace / world.modifiers.monster_speed, MONSTER_TURN)
    if monster.conduct == MonsterMode.HOLD:
        if length(monster.x - monster.home_x, monster.y - monster.home_y) > monster.leash:
            monster.x, monster.y = from_x, from_y
        if monster.detouring and monster.target == NONE:  # the way round may leave its radius
            monster.goal_x, monster.goal_y, monster.detouring = monster.x, monster.y, False
    locate(world.monster_points, monster)


@inlined_rule
def _heading(world: Record, monster: Record) -> tuple[float, float]:
    """Return the spot that a monster wants to move to, which is its own position if it wants to stay."""
    holds = monster.conduct == MonsterMode.HOLD
    if world.modifiers.barrier and not holds and length(monster.x, monster.y) < world.modifiers.barrier:
        outwards = 1 + 1 / max(0.1, length(monster.x, monster.y))
        if world.ground[cell_at(monster.x * outwards, monster.y * outwards)].cost > 0:
            return monster.x * outwards, monster.y * outwards
    if monster.target != NONE:
        person = world.people[monster.target]
        if apart(monster, person) <= monster.range:
            return monster.x, monster.y
        # A guard backs off from someone whom it cannot reach, or archers would kill it for free.
        if (
            holds
            and length(person.x - monster.home_x, person.y - monster.home_y)
            > monster.leash + monster.range - 1
        ):
            return monster.home_x, monster.home_y
        return person.x, person.y
    if monster.building != NONE:
        building = world.buildings[monster.building]
        return (monster.x, monster.y) if can_hit(monster, building) else (building.x, building.y)
    if monster.conduct == MonsterMode.SETTLE:
        return monster.home_x, monster.home_y
    marches = monster.conduct == MonsterMode.MARCH
    if (world.modifiers.invasion and not holds) or (marches and monster.aim == MarchTarget.CASTLE):
        monster.home_x = monster.goal_x = monster.x  # a wild monster settles wherever an invasion leaves it
        monster.home_y = monster.goal_y = monster.y
        onward = world.ground[cell_at(monster.x, monster.y)].towards
        return centre_of(CASTLE_CELL if onward == NONE else onward)
    if marches:
        return world.buildings[monster.objective].x, world.buildings[monster.objective].y
    if world.tick >= monster.idle_until and has_arrived(monster, 0.0):
        home_x, home_y = monster.home_x, monster.home_y
        monster.goal_x, monster.goal_y = draw_land(world, monster.rng, home_x, home_y, 0.0, monster.leash)
        monster.idle_until = world.tick + world.wilds.pause + 1
    return (monster.x, monster.y) if world.tick < monster.idle_until else (monster.goal_x, monster.goal_y)
