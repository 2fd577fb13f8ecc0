"""Construction, upgrades and repairs. The crown's crew and the builder heroes work on one job at a time."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.games.kingdom.engine.heroes.exploring import reveal
from balance.games.kingdom.engine.heroes.progression import gain_xp
from balance.games.kingdom.engine.town.research import TOWN, with_research
from balance.games.kingdom.engine.world.bookkeeping import log_event
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    FAR,
    Activity,
    Benefit,
    Job,
    LogKind,
    Purpose,
    Stage,
    Work,
)
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_table
from balance.games.kingdom.engine.world.movement import has_arrived
from balance.games.kingdom.engine.world.streams import seed_rng
from balance.games.kingdom.engine.world.units import is_exposed, nearest_monster
from balance.games.kingdom.rules.limits import MAX_PLOTS, MAX_ROWS
from balance.games.kingdom.scenario.parameters import Castle, Crew
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.town import Building

_NEXT_IN_ORDER = 1e9
"""The priority gap between kinds of job, which is larger than any gap within a kind."""


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    names = list(scenario.buildings)
    pack_table(world.building_kinds, scenario.buildings, scenario)
    fill(world.plots, [(names.index(plot.kind), *plot.spot, plot.starting_level) for plot in plan.plots])


# fmt: off
SYSTEM = System(
    groups=dict(crew=layout_of(Crew), castle=layout_of(Castle)),
    setup=dict(
        building_kinds=(layout_of(Building), MAX_ROWS),
        plots=listing(record(kind=int, x=float, y=float, level=int), MAX_PLOTS),
    ),
    run=dict(building_slots=int, town_changed=bool, needs_work=bool, job=int),
    building=dict(
        stage=int, kind=int, x=float, y=float, radius=float, level=int, hp=float, max_hp=float,
        work_left=float, ordered_at=int, lost=bool,
    ),
    pack=_pack,
)
# fmt: on


@rule
def open_site(world: Record, index: int) -> None:
    """Turn an empty plot into a construction site."""
    building, plot = world.buildings[index], world.plots.items[index]
    kind = world.building_kinds[plot.kind]
    building.stage, building.level, building.kind, building.x, building.y = (
        Stage.SITE,
        0,
        plot.kind,
        plot.x,
        plot.y,
    )
    building.radius = world.castle.radius if index == CASTLE else kind.width / 2
    building.max_hp = kind.hp * with_research(world, TOWN, Benefit.BUILDING_HP, 1.0)
    building.hp, building.work_left, building.ordered_at = (
        building.max_hp * world.crew.site_hp,
        kind.hp,
        world.tick,
    )
    seed_rng(world, building.rng, Purpose.TOWER, index)
    world.building_slots = max(world.building_slots, index + 1)
    world.needs_work = world.town_changed = True


@inlined_rule
def begin_upgrade(world: Record, building: Record) -> None:
    """Queue the work for a building's next level."""
    building.work_left = world.building_kinds[building.kind].hp * world.crew.upgrade_work
    building.ordered_at = world.tick
    world.needs_work = world.town_changed = True


@rule
def finish_level(world: Record, index: int) -> None:
    """Finish a site or an upgrade. An upgraded building keeps the same share of its maximum health."""
    building, per_level = world.buildings[index], world.economy.hp_per_level
    kind = world.building_kinds[building.kind]
    if building.stage == Stage.SITE:
        building.next_recruit, building.next_pay = (
            world.tick + kind.guild.refill,
            world.tick + kind.trade.every,
        )
        reveal(world, building.x, building.y, world.castle.reveals if index == CASTLE else kind.sight)
    else:
        growth = (1 + per_level * building.level) / (1 + per_level * (building.level - 1))
        building.hp, building.max_hp = building.hp * growth, building.max_hp * growth
    building.stage, building.level, building.work_left = Stage.STANDING, building.level + 1, 0.0
    world.town_changed = True
    if index == CASTLE and building.level == 2:
        world.tally.castle_2_at = world.tick
    log_event(world, LogKind.BUILT, index, NONE, building.level, building.x, building.y)


@rule
def update_construction(world: Record) -> None:
    """Do one second of work with the workers who have reached the job, and then choose the next job."""
    if world.job != NONE and world.buildings[world.job].stage != Stage.EMPTY:
        building, crew = world.buildings[world.job], world.crew
        if building.work_left == 0 or _is_urgent(world, building):
            repaired = _workforce(world, True) * crew.repairing * world.modifiers.repairs
            building.hp = min(building.max_hp, building.hp + repaired)
        else:
            work = min(_workforce(world, False) * crew.building, building.work_left)
            building.work_left -= work
            if building.stage == Stage.SITE:
                gained = work / world.building_kinds[building.kind].hp * building.max_hp * (1 - crew.site_hp)
                building.hp = min(building.max_hp, building.hp + gained + 1e-9)
            if building.work_left == 0:
                finish_level(world, world.job)
    job, first, world.needs_work = NONE, FAR, False
    for index in range(world.building_slots):
        building = world.buildings[index]
        if building.stage != Stage.EMPTY and (building.work_left > 0 or building.hp < building.max_hp):
            world.needs_work, turn = True, _priority_of(world, index)
            if turn < first and is_safe(world, building.x, building.y, building.radius):
                job, first = index, turn
    if job != world.job:
        world.job, world.next_worker_turn = job, 0
        for slot in range(world.first_hero):
            world.people[slot].next_turn = 0


@inlined_rule
def is_safe(world: Record, x: float, y: float, radius: float) -> bool:
    """Return whether no monster is near enough to a disc to stop work there."""
    return bool(nearest_monster(world, x, y)[1] > radius + world.crew.danger)


@inlined_rule
def _is_urgent(world: Record, building: Record) -> bool:
    return bool(building.stage == Stage.STANDING and building.hp < world.crew.urgent_below * building.max_hp)


@inlined_rule
def _priority_of(world: Record, index: int) -> float:
    """Return a job's priority, lowest first.

    The order is urgent repairs, the strategy's `crew_first`, the oldest site, the oldest upgrade and the worst
    damage.
    """
    building = world.buildings[index]
    if building.work_left == 0 or _is_urgent(world, building):
        work, place, turn = Work.REPAIRS, 4, 0.0 if index == world.job else building.hp / building.max_hp
    elif building.stage == Stage.SITE:
        work, place, turn = Work.SITES, 2, float(building.ordered_at)
    else:
        work, place, turn = Work.UPGRADES, 3, float(building.ordered_at)
    place = 0 if _is_urgent(world, building) else 1 if world.strategy.crew_first == work else place
    return float(place * _NEXT_IN_ORDER + turn)


@rule
def _workforce(world: Record, repairing: bool) -> float:
    """Return the workforce at the current job, in crew members. Builder heroes also gain experience."""
    hands, crew = 0.0, world.crew
    for slot in range(world.people_slots):
        person = world.people[slot]
        if person.venue != world.job or not is_exposed(person) or not has_arrived(person, person.reach):
            continue
        if person.job == Job.HAND:
            hands += 1.0
        elif person.activity == Activity.WORK:
            skill = world.classes[person.kind].training[person.level].repair
            hands += with_research(world, person.kind, Benefit.REPAIR, skill) if repairing else 1.0
            gain_xp(world, person, world.growth.work_xp * (crew.repairing if repairing else crew.building))
    return hands
