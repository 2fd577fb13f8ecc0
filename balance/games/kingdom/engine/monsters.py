"""A monster's turn: look round, use an ability, take a step.

Looking round is the dear part, so a monster that finds nothing near works out how soon anything could be,
and does not look again until then. As it looks it also alerts the heroes and towers that might see it,
which spares them from searching while nothing is near. Neither shortcut changes what happens.
"""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.abilities import use_abilities
from balance.games.kingdom.engine.attacks import can_hit
from balance.games.kingdom.engine.basics import MARGIN, alert, apart, length
from balance.games.kingdom.engine.enums import FAR, Activity, Aim, Conduct, Prefers, Role, Stage
from balance.games.kingdom.engine.movement import has_arrived, step_towards
from balance.games.kingdom.engine.state import CASTLE
from balance.games.kingdom.engine.terrain import CASTLE_CELL, cell_at, centre_of, draw_land
from balance.games.kingdom.rules.clock import MONSTER_TURN, SECOND

_NEXT_IN_ORDER = 1e6
"""Added to a distance for each place that a target lies down the order."""


@rule
def monsters_take_turns(world: Record) -> None:
    for slot in range(world.tick % MONSTER_TURN, world.monster_slots, MONSTER_TURN):
        monster = world.monsters[slot]
        if world.tick < monster.next_turn:
            continue
        if world.tick >= monster.town_clear_until:
            watch_town(world, monster)
        if world.tick >= monster.heroes_clear_until:
            watch_heroes(world, monster)
        if monster.has_abilities:
            use_abilities(world, monster)
        if world.tick >= monster.next_step:
            _move(world, monster)
        monster.next_turn = _next_useful_turn(world, monster)


@inlined_rule
def _next_useful_turn(world: Record, monster: Record) -> int:
    """Until it must look round or can step, its turns would do nothing, unless it is a healer."""
    next_step = max(monster.next_step, monster.idle_until if world.tick >= world.invasion_until else 0)
    next_turn = min(monster.town_clear_until, monster.heroes_clear_until, int(next_step))
    return 0 if world.monster_kinds[monster.kind].heal.present else int(next_turn)


@rule
def watch_heroes(world: Record, monster: Record) -> None:
    """Choose among the heroes in sight, keeping the present target unless one comes before it in order."""
    notice = max(monster.sight, world.keenest_sight) + MARGIN
    nearest, best, target = FAR, FAR, NONE
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        squared = (hero.x - monster.x) ** 2 + (hero.y - monster.y) ** 2 if hero.alive else FAR
        nearest = min(nearest, squared)
        if squared <= notice * notice:
            alert(world, hero, squared)
            score = _hero_order(world, monster, hero) + (squared if slot != monster.target else -1.0)
            if score < best and squared <= monster.sight * monster.sight and hero.activity != Activity.REST:
                best, target = score, slot
    monster.target = target
    closing = world.conduct.speed / SECOND + 1 / monster.pace
    monster.heroes_clear_until = world.tick + int((math.sqrt(nearest) - notice - MARGIN) / closing)


@inlined_rule
def _hero_order(world: Record, monster: Record, hero: Record) -> float:
    prefers = world.monster_kinds[monster.kind].prefers
    has_business = monster.building != NONE or monster.conduct == Conduct.MARCH
    if prefers == Prefers.BUILDINGS and has_business and hero.slot != monster.target:
        return 2 * FAR
    if hero.role == Role.BUILDER:
        return 2 * _NEXT_IN_ORDER
    return 0.0 if prefers == Prefers.RANGED and hero.range > world.combat.melee_range else _NEXT_IN_ORDER


@rule
def watch_town(world: Record, monster: Record) -> None:
    """Choose among the buildings in sight, and stop the work on those that it is near."""
    if monster.conduct == Conduct.MARCH and monster.objective == NONE:
        monster.objective = choose_objective(world, monster)
    notice = max(monster.sight, world.longest_watch) + MARGIN
    nearest, best, target = FAR, FAR, NONE
    for index in range(world.building_slots):
        building = world.buildings[index]
        distance = apart(monster, building) - building.radius if building.stage != Stage.EMPTY else FAR
        nearest = min(nearest, distance)
        if distance <= notice:
            building.wary_until = world.tick + MONSTER_TURN
            if distance <= world.crew.danger:
                building.safe_from = world.tick + MONSTER_TURN + 1
            score = _building_order(world, monster, index) * _NEXT_IN_ORDER + distance
            if score < best and distance <= monster.sight:
                best, target = score, index
    monster.building = target
    monster.town_clear_until = world.tick + int((min(nearest, _NEXT_IN_ORDER) - notice - 1) * monster.pace)


@inlined_rule
def _building_order(world: Record, monster: Record, index: int) -> int:
    """Arrow towers, then a post or site that its raid came for, then the castle, then the rest."""
    building = world.buildings[index]
    if world.monster_kinds[monster.kind].prefers == Prefers.BUILDINGS:
        return 0
    if world.building_kinds[building.kind].arrows.present and building.stage == Stage.STANDING:
        return 0
    if (
        monster.conduct == Conduct.MARCH
        and index == monster.objective
        and _is_wanted(world, monster, building)
    ):
        return 1
    return 2 if index == CASTLE else 3


@inlined_rule
def _is_wanted(world: Record, monster: Record, building: Record) -> bool:
    if monster.aim == Aim.TRADE_ROUTE:
        return bool(world.building_kinds[building.kind].caravan.present)
    return bool(monster.aim == Aim.CONSTRUCTION and building.work_left > 0)


@rule
def choose_objective(world: Record, monster: Record) -> int:
    """The nearest building of the sort that it came for, or else the castle or the nearest of all."""
    any_will_do = monster.aim == Aim.TOWN or monster.aim == Aim.TRADE_ROUTE
    objective, best = CASTLE, FAR
    for index in range(world.building_slots):
        building = world.buildings[index]
        wanted = _is_wanted(world, monster, building)
        if building.stage != Stage.EMPTY and (wanted or any_will_do):
            score = apart(monster, building) - building.radius + (0.0 if wanted else _NEXT_IN_ORDER)
            if score < best:
                objective, best = index, score
    return objective


@rule
def _move(world: Record, monster: Record) -> None:
    invading = world.tick < world.invasion_until and monster.conduct != Conduct.HOLD
    if monster.target != NONE:
        hero = world.heroes[monster.target]
        if apart(monster, hero) > monster.range:
            _chase(world, monster, hero)
    elif monster.building != NONE:
        building = world.buildings[monster.building]
        if not can_hit(monster, building):
            _close_in(world, monster, building.x, building.y)
    elif invading or (monster.conduct == Conduct.MARCH and monster.aim == Aim.CASTLE):
        _take_the_road(world, monster)
    elif monster.conduct == Conduct.MARCH:
        objective = world.buildings[monster.objective]
        step_towards(world, monster, objective.x, objective.y, MONSTER_TURN)
    elif world.tick >= monster.idle_until:
        _wander(world, monster)


@rule
def _chase(world: Record, monster: Record, hero: Record) -> None:
    """A guard backs off to its post from a hero whom it cannot reach, or archers would kill it for free."""
    reach = monster.leash + monster.range - 1  # its last step may not fit within the radius
    if monster.conduct == Conduct.HOLD and length(hero.x - monster.home_x, hero.y - monster.home_y) > reach:
        _close_in(world, monster, monster.home_x, monster.home_y)
    else:
        _close_in(world, monster, hero.x, hero.y)


@rule
def _close_in(world: Record, monster: Record, x: float, y: float) -> None:
    """A guard takes no step that would carry it out of its radius."""
    from_x, from_y = monster.x, monster.y
    step_towards(world, monster, x, y, MONSTER_TURN)
    strayed = length(monster.x - monster.home_x, monster.y - monster.home_y)
    if monster.conduct == Conduct.HOLD and strayed > monster.leash:
        monster.x, monster.y = from_x, from_y


@rule
def _take_the_road(world: Record, monster: Record) -> None:
    """Follow the quickest path to the castle. A wild monster settles wherever an invasion leaves it."""
    cell = cell_at(monster.x, monster.y)
    onward = world.ground[cell].towards
    x, y = centre_of(CASTLE_CELL if onward == NONE else onward)
    step_towards(world, monster, x, y, MONSTER_TURN)
    monster.home_x = monster.goal_x = monster.x
    monster.home_y = monster.goal_y = monster.y


@rule
def _wander(world: Record, monster: Record) -> None:
    if has_arrived(monster, 0.0):
        home_x, home_y = monster.home_x, monster.home_y
        monster.goal_x, monster.goal_y = draw_land(world, monster.rng, home_x, home_y, 0.0, monster.leash)
        monster.idle_until = world.tick + world.wilds.pause
    elif monster.conduct == Conduct.HOLD:
        _close_in(world, monster, monster.goal_x, monster.goal_y)
        if monster.detouring:  # the way round may leave its radius, so it goes somewhere else
            monster.goal_x, monster.goal_y, monster.detouring = monster.x, monster.y, False
    else:
        step_towards(world, monster, monster.goal_x, monster.goal_y, MONSTER_TURN)
