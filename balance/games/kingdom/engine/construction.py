"""Sites, upgrades and repairs: the crown's crew and the builders, at one job at a time."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.basics import length, report, seed_rng
from balance.games.kingdom.engine.enums import Activity, Entry, Purpose, Stage
from balance.games.kingdom.engine.movement import has_arrived
from balance.games.kingdom.engine.progression import learn
from balance.games.kingdom.engine.state import CASTLE
from balance.games.kingdom.rules.clock import SECOND

_NO_WORK, _REPAIR, _UPGRADE, _SITE = range(4)


@rule
def open_site(world: Record, index: int) -> None:
    building, plot = world.buildings[index], world.plots.items[index]
    building.stage, building.level, building.kind = Stage.SITE, 0, plot.kind
    building.x, building.y, building.radius = plot.x, plot.y, world.castle.radius if index == CASTLE else 0.0
    building.max_hp = building.work_left = world.building_kinds[plot.kind].hp
    building.hp = building.max_hp * world.crew.site_hp
    seed_rng(world, building.rng, Purpose.TOWER, index)
    world.building_slots = max(world.building_slots, index + 1)
    world.needs_work = world.town_changed = True


@rule
def begin_upgrade(world: Record, building: Record) -> None:
    building.work_left = world.building_kinds[building.kind].hp * world.crew.upgrade_work
    world.needs_work = world.town_changed = True


@rule
def finish_level(world: Record, index: int) -> None:
    building = world.buildings[index]
    kind = world.building_kinds[building.kind]
    if building.stage == Stage.SITE:
        building.next_recruit = world.tick + kind.guild.refill
        building.next_pay = world.tick + kind.trade.every
        building.next_caravan = world.tick + (
            round_trip(building, kind.caravan) if kind.caravan.present else 0.0
        )
    max_hp = kind.hp * (1 + world.economy.hp_per_level * building.level)
    building.hp, building.max_hp = min(max_hp, building.hp + max_hp - building.max_hp), max_hp
    building.stage, building.level, building.work_left = Stage.STANDING, building.level + 1, 0.0
    world.town_changed = True
    report(world, Entry.BUILT, index, NONE, building.level, building.x, building.y)


@inlined_rule
def round_trip(post: Record, caravan: Record) -> float:
    return float(2 * length(post.x, post.y) / caravan.speed * SECOND)


@rule
def work_a_second(world: Record) -> None:
    world.job = _choose_job(world)
    if world.job == NONE:
        return
    building = world.buildings[world.job]
    repairing = building.work_left == 0
    work = _hands(world, repairing) * (world.crew.repairing if repairing else world.crew.building)
    if repairing:
        building.hp = min(building.max_hp, building.hp + work)
        return
    work = min(work, building.work_left)
    building.work_left -= work
    if building.stage == Stage.SITE:
        building.hp = min(building.max_hp, building.hp + work * (1 - world.crew.site_hp) + 1e-9)
    if building.work_left == 0:
        finish_level(world, world.job)


@rule
def _choose_job(world: Record) -> int:
    """Sites, then upgrades, then repairs; the castle first among equals; nothing with a monster near."""
    job, most_urgent, world.needs_work = NONE, _NO_WORK, False
    for index in range(world.building_slots):
        building = world.buildings[index]
        urgency = _urgency(building)
        world.needs_work |= urgency != _NO_WORK
        if urgency > most_urgent and world.tick >= building.safe_from:
            job, most_urgent = index, urgency
    return job


@inlined_rule
def _urgency(building: Record) -> int:
    if building.stage != Stage.STANDING:
        return _SITE if building.stage == Stage.SITE else _NO_WORK
    return _UPGRADE if building.work_left else _REPAIR if building.hp < building.max_hp else _NO_WORK


@rule
def _hands(world: Record, repairing: bool) -> float:
    """The crew, and each builder who has reached the job. Builders learn by it."""
    crew = world.crew
    hands = float(crew.hands + crew.hands_per_level * (world.buildings[CASTLE].level - 1))
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if hero.activity == Activity.WORK and hero.venue == world.job and has_arrived(hero, hero.reach):
            hands += world.classes[hero.kind].training[hero.level].repair if repairing else 1.0
            learn(world, hero, world.growth.work_xp * (crew.repairing if repairing else crew.building))
    return hands
