"""The crown's non-combat workers: tax collectors, the building crew and caravans."""

import math

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.games.kingdom.engine.combat.damage import wound_person
from balance.games.kingdom.engine.town.construction import is_safe
from balance.games.kingdom.engine.town.economy import bank, create_gold, into_till
from balance.games.kingdom.engine.world.bookkeeping import DamageKind, Income, log_event
from balance.games.kingdom.engine.world.enums import CASTLE, NEVER, Job, LogKind, Stage
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.movement import has_arrived, step_towards
from balance.games.kingdom.engine.world.terrain import cell_at
from balance.games.kingdom.engine.world.units import (
    apart,
    come_out,
    go_indoors,
    is_exposed,
    length,
    locate,
    nearest_monster,
    wake_monsters,
    wake_time,
)
from balance.games.kingdom.rules.clock import HERO_TURN, SECOND
from balance.games.kingdom.rules.limits import MAX_PEOPLE
from balance.games.kingdom.scenario.parameters import Collectors, Workers
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    """List every worker that the plan could produce, with its home building and the level that this needs."""
    crew, collectors = scenario.crew, scenario.collectors
    staff = [
        (job, CASTLE, level)
        for job, first, more in (
            (Job.COLLECTOR, collectors.number, collectors.per_level),
            (Job.HAND, crew.hands, crew.hands_per_level),
        )
        for level in range(1, plan.plots[CASTLE].planned_level + 1)
        for _ in range(first if level == 1 else more)
    ]
    staff += [
        (Job.CARAVAN, index, 1)
        for index, plot in enumerate(plan.plots)
        if scenario.buildings[plot.kind].caravan
    ]
    fill(world.staff, staff)
    world.first_hero = len(staff)


SYSTEM = System(
    groups=dict(workers=layout_of(Workers), collectors=layout_of(Collectors)),
    setup=dict(staff=listing(record(job=int, home=int, level=int), MAX_PEOPLE), first_hero=int),
    run=dict(next_worker_turn=int),
    person=dict(fleeing=bool, laden=bool),
    building=dict(paved=bool),
    pack=_pack,
)


@rule
def make_workers(world: Record) -> None:
    """Reserve a slot for every worker. Each becomes active once its home building has the required level."""
    world.people_slots = world.first_hero
    for slot in range(world.first_hero):
        world.people[slot] = world.blank_person
        worker, post = world.people[slot], world.staff.items[slot]
        worker.slot, worker.job, worker.home, worker.level = slot, post.job, post.home, post.level
        world.people_points.tags[slot] = 0


@rule
def workers_take_turns(world: Record) -> None:
    """Run the turn of each worker that is due this tick."""
    world.next_worker_turn = NEVER
    for slot in range(world.first_hero):
        worker = world.people[slot]
        if world.tick >= worker.next_turn:
            _take_turn(world, worker)
        world.next_worker_turn = min(world.next_worker_turn, worker.next_turn, world.tick + SECOND)


@inlined_rule
def _take_turn(world: Record, worker: Record) -> None:
    home = world.buildings[worker.home]
    worker.next_turn = world.tick + SECOND - world.tick % SECOND
    if home.stage != Stage.STANDING or home.level < worker.level:  # a caravan goes with its post
        worker.alive, world.people_points.tags[worker.slot] = False, 0
    elif not worker.alive and not worker.dying and world.tick >= worker.idle_until:
        worker.alive, worker.indoors, worker.laden, worker.x, worker.y = True, True, False, home.x, home.y
        worker.hp = worker.max_hp = world.workers.hp
        worker.poison_until, worker.venue = NONE, NONE
    if is_exposed(worker):
        _keep_watch(world, worker)
        if world.tick >= worker.next_step and has_arrived(worker, worker.reach):
            _arrive(world, worker)
    if worker.alive and worker.indoors and world.tick >= worker.idle_until:
        _dispatch(world, worker)
    if not is_exposed(worker):
        return
    if world.tick >= worker.next_step and not has_arrived(worker, worker.reach):
        caravan = world.building_kinds[home.kind].caravan
        speed = (
            caravan.speed if worker.job == Job.CARAVAN else world.workers.speed
        ) * world.modifiers.hero_speed
        if worker.job != Job.COLLECTOR and world.ground[cell_at(worker.x, worker.y)].road:
            speed *= world.workers.road
        # Sleeping monsters assume that no person is faster than `least_pace`.
        pace = max(SECOND / speed, world.least_pace)
        if pace < HERO_TURN and not world.has_fast_worker:
            world.has_fast_worker = True
            wake_monsters(world)
        step_towards(world, worker, worker.goal_x, worker.goal_y, pace, 1)
        locate(world.people_points, worker)
    if world.tick < worker.next_step:
        worker.next_turn = min(worker.next_turn, math.ceil(worker.next_step))
    worker.next_turn = min(worker.next_turn, worker.clear_until)


@rule
def _send(world: Record, worker: Record, index: int) -> None:
    """Send a worker to a building's edge, or a caravan to its centre."""
    building = world.buildings[index]
    worker.venue, worker.goal_x, worker.goal_y = index, building.x, building.y
    worker.reach = 0.0 if worker.job == Job.CARAVAN else building.radius + 1


@inlined_rule
def _go_home(world: Record, worker: Record) -> None:
    _send(world, worker, CASTLE)
    worker.venue = NONE


@inlined_rule
def _keep_watch(world: Record, worker: Record) -> None:
    """Make a worker flee from a nearby monster, or keep a crew member heading for the current job.

    A caravan flees to the nearer end of its route, and other workers to the castle.
    """
    threatened, worker.wounded = worker.wounded, False
    if world.tick >= worker.clear_until:
        gap = nearest_monster(world, worker.x, worker.y)[1] - world.workers.flee_within
        worker.clear_until, threatened = (
            wake_time(world, gap, world.worker_closing_pace),
            threatened or gap <= 0,
        )
    if worker.fleeing:
        return
    worker.fleeing = threatened
    if worker.job == Job.CARAVAN:
        if threatened:
            nearer_home = apart(worker, world.buildings[worker.home]) < length(worker.x, worker.y)
            _send(world, worker, worker.home if nearer_home else CASTLE)
    elif threatened or (worker.job == Job.HAND and world.job == NONE):
        _go_home(world, worker)
    elif worker.job == Job.HAND:
        _send(world, worker, world.job)


@inlined_rule
def _arrive(world: Record, worker: Record) -> None:
    wait = 0
    if worker.job == Job.CARAVAN:
        post = world.buildings[worker.home]
        caravan = world.building_kinds[post.kind].caravan
        if worker.venue != CASTLE and worker.laden:
            pay = create_gold(world, caravan.pay * length(post.x, post.y))
            into_till(world, worker.home, pay, Income.CARAVANS)
            world.tally.caravan_trips += 1
            log_event(
                world, LogKind.CARAVAN_PAID, worker.home, world.tally.caravan_trips, int(pay), post.x, post.y
            )
        worker.laden, wait = worker.venue == CASTLE, caravan.unloading
    elif worker.venue != NONE:
        if worker.job == Job.COLLECTOR:
            building = world.buildings[worker.venue]
            worker.purse = min(building.till, world.collectors.load)
            building.till -= worker.purse
            _go_home(world, worker)
        return
    bank(world, worker.purse)
    worker.purse, worker.idle_until = 0.0, world.tick + (world.workers.hide if worker.fleeing else wait)
    worker.next_turn = min(worker.next_turn, worker.idle_until)
    go_indoors(world, worker)


@inlined_rule
def _dispatch(world: Record, worker: Record) -> None:
    """Send out a worker that is indoors, if it has a destination and no monster is near."""
    if worker.job == Job.CARAVAN:
        venue = worker.home if worker.laden else CASTLE
    else:
        venue = world.job if worker.job == Job.HAND else _fullest_till(world)
    if venue != NONE and is_safe(world, worker.x, worker.y, 0.0):
        worker.fleeing = worker.wounded = worker.detouring = False
        _send(world, worker, venue)
        come_out(world, worker)


@inlined_rule
def _fullest_till(world: Record) -> int:
    """Return the fullest till above the minimum that is safe and has no collector on the way, or NONE."""
    best, most = NONE, world.collectors.least - 1e-9
    for index in range(world.building_slots):
        building = world.buildings[index]
        if building.till > most:
            taken = False
            for slot in range(world.first_hero):
                taken |= world.people[slot].job == Job.COLLECTOR and world.people[slot].venue == index
            if not taken and is_safe(world, building.x, building.y, building.radius):
                best, most = index, building.till
    return best


@rule
def poison_workers(world: Record) -> None:
    """Apply one second of poison to the workers."""
    for slot in range(world.first_hero):
        worker = world.people[slot]
        if world.tick <= worker.poison_until and is_exposed(worker):
            wound_person(world, worker, worker.poison, DamageKind.POISON)
