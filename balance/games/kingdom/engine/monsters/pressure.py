"""The three pressures, which spawn monsters when the player neglects the town: squalor, unburied dead and the wilds."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.heroes.guilds import enter_world, recruit
from balance.games.kingdom.engine.monsters.spawning import PLAIN, send_marching, spawn
from balance.games.kingdom.engine.world.bookkeeping import log_event
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    LogKind,
    MarchTarget,
    Origin,
    Purpose,
    Stat,
    Threat,
)
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.streams import OCCASIONS, seed_rng
from balance.games.kingdom.engine.world.terrain import draw_land
from balance.games.kingdom.scenario.parameters import Pressure
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

_THREATS = len(Threat)


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    monsters, pressure = list(scenario.monsters), scenario.pressure
    allowed = [row for name, row in scenario.buildings.items() if scenario.allows(name)]
    world.threats[Threat.SQUALOR] = monsters.index(pressure.squalor_sends), any(row.covers for row in allowed)
    world.threats[Threat.RESTLESS_DEAD] = (
        monsters.index(pressure.dead_sends),
        any(row.sanctuary for row in allowed),
    )
    world.threats[Threat.WILDS] = monsters.index(pressure.wilds_sends), any(row.watch for row in allowed)
    world.guard_class = list(scenario.heroes).index("guard")


_PRESSING = record(pack_at=int, calm_until=int, alive=int, packs=int)
SYSTEM = System(
    groups=dict(pressure=layout_of(Pressure)),
    setup=dict(threats=(record(sends=int, allowed=bool), _THREATS), guard_class=int),
    run=dict(pressing=(_PRESSING, _THREATS), corpses=int, grave_x=float, grave_y=float),
    monster=dict(threat=int),
    pack=_pack,
)


@rule
def apply_pressure(world: Record) -> None:
    """Warn of each active pressure, and later spawn its pack. Removing the cause in between cancels the pack."""
    if world.census.temple != NONE:
        world.corpses = 0
    if world.tick < world.pressure.grace * world.adjustments.patience:
        return
    for threat in range(_THREATS):
        pressing = world.pressing[threat]
        if not (world.threats[threat].allowed and _cause_holds(world, threat)):
            pressing.pack_at = 0
        elif pressing.pack_at == 0 and world.tick >= pressing.calm_until:
            pressing.pack_at = world.tick + max(1, round(world.pressure.warning * world.adjustments.patience))
            log_event(world, LogKind.PRESSURE_WARNING, threat, NONE, 0, 0.0, 0.0)
        elif 0 < pressing.pack_at <= world.tick:
            pressing.pack_at, pressing.calm_until = 0, world.tick + world.pressure.lull
            _send_pack(world, threat)


@inlined_rule
def _cause_holds(world: Record, threat: int) -> bool:
    if threat == Threat.SQUALOR:
        return bool(world.census.buildings - world.census.cover >= world.pressure.squalor_buildings)
    if threat == Threat.RESTLESS_DEAD:
        return bool(world.corpses >= world.pressure.dead_heroes)
    return bool(world.census.exposed != NONE)


@inlined_rule
def _send_pack(world: Record, threat: int) -> None:
    pressing, pressure, kind = world.pressing[threat], world.pressure, world.threats[threat].sends
    seed_rng(world, world.rng, Purpose.PACK, threat * OCCASIONS + pressing.packs)
    pressing.packs += 1
    x, y, size = world.grave_x, world.grave_y, min(pressure.pack, pressure.limit - pressing.alive)
    if threat != Threat.RESTLESS_DEAD:
        drawn_to = world.buildings[world.census.exposed if threat == Threat.WILDS else CASTLE]
        distance = pressure.distance + drawn_to.radius
        x, y = draw_land(world, world.rng, drawn_to.x, drawn_to.y, distance, distance)
    elif world.census.ossuary != NONE:
        _enlist_the_dead(world, world.monster_kinds[kind])
        return
    elif size:
        world.corpses -= pressure.dead_heroes
    log_event(world, LogKind.PRESSURE_PACK, threat, kind, size, x, y)
    world.tally.pressure_packs += size > 0
    for _ in range(size):
        monster = spawn(world, kind, PLAIN, Origin.PRESSURE, x, y)
        monster.threat = threat
        send_marching(monster, MarchTarget.TOWN.value)
    pressing.alive += size


@inlined_rule
def _enlist_the_dead(world: Record, undead: Record) -> None:
    """Turn the restless dead into heroes of the guard class, with the undead monster's HP, ATK and DEF."""
    ossuary = world.buildings[world.census.ossuary]
    size = min(world.pressure.pack, world.pressure.limit - ossuary.housed)
    world.corpses -= world.pressure.dead_heroes * (size > 0)
    log_event(world, LogKind.DEAD_ENLIST, NONE, NONE, size, ossuary.x, ossuary.y)
    for _ in range(size):
        hero = recruit(world, world.guard_class, world.census.ossuary)
        hero.base_hp, hero.base_atk, hero.base_def = undead.hp, undead.atk, undead.defence
        hero.stats[Stat.STR.value] = 0
        enter_world(world, hero, LogKind.HERO_JOINS)
