"""Lair rebuilding: after the last lair is razed, monsters walk in from the map's edge and settle a former site."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.core.rng import draw_below
from balance.games.kingdom.engine.monsters.lairs import lairs_standing, put_on_guard, start_timetable
from balance.games.kingdom.engine.monsters.spawning import PLAIN, spawn
from balance.games.kingdom.engine.world.bookkeeping import log_event
from balance.games.kingdom.engine.world.enums import LogKind, MonsterMode, Origin, Purpose, Source
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.streams import seed_rng
from balance.games.kingdom.engine.world.terrain import is_land
from balance.games.kingdom.engine.world.units import apart
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.scenario.parameters import Rebuilding

_QUIET, _WAITING, _APPROACHING, _WALKING, _GROWING = range(5)
SYSTEM = System(
    groups=dict(rebuilding=layout_of(Rebuilding)),
    run=dict(return_stage=int, return_at=int, return_site=int, return_tries=int, settlers=int),
)


@rule
def rebuild_lairs(world: Record) -> None:
    """Advance the rebuilding of a lair by one second."""
    rules, stage, lair = world.rebuilding, world.return_stage, world.lairs[world.return_site]
    if stage == _QUIET:
        if world.tally.lairs_razed and world.first_lairs.count and not lairs_standing(world, NONE):
            world.return_stage, world.return_at = _WAITING, world.tick + rules.after
    elif stage == _WALKING:
        _settle(world, lair)
    elif stage == _GROWING and lair.standing and world.tick <= lair.whole_at:
        full = world.lair_kinds[lair.kind].hp
        lair.hp = min(full, lair.hp + full * (1 - rules.health) * SECOND / rules.takes + 1e-9)
        if world.tick + SECOND > lair.whole_at:
            start_timetable(world, lair)
    elif stage == _GROWING or (stage == _WAITING and lairs_standing(world, NONE)):
        world.return_stage = _QUIET
    elif world.tick >= world.return_at:
        _send_settlers(world)


@inlined_rule
def _send_settlers(world: Record) -> None:
    """Choose the site. Spawn the settlers after the time they would need to reach the simulated area."""
    seed_rng(world, world.rng, Purpose.SETTLERS, world.return_tries)
    world.return_site = draw_below(world.rng, world.first_lairs.count)
    lair = world.lairs[world.return_site]
    garrison = world.lair_kinds[lair.kind].garrison
    x, y, beyond = _way_in(world, lair)
    if world.return_stage == _WAITING:
        world.return_stage = _APPROACHING
        world.return_at = world.tick + int(beyond * world.monster_kinds[garrison.items[0]].pace)
        return
    world.return_stage, world.return_tries = _WALKING, world.return_tries + 1
    log_event(world, LogKind.SETTLERS, world.return_site, NONE, world.rebuilding.party, x, y)
    for member in range(world.rebuilding.party):
        settler = spawn(world, garrison.items[member % garrison.count], PLAIN, Origin.GUARD, x, y)
        settler.conduct, settler.home_x, settler.home_y = MonsterMode.SETTLE, lair.x, lair.y
        world.settlers += 1


@inlined_rule
def _way_in(world: Record, lair: Record) -> tuple[float, float, float]:
    """Return where settlers enter the simulated area, and how many tiles that is from the nearest edge of the map."""
    west, south, side = lair.x - world.survey.west, lair.y - world.survey.south, world.map.width
    gap = min(west, side - west, south, side - south)
    east = -1 if gap == west else 1 if gap == side - west else 0
    north = 0 if east else -1 if gap == south else 1
    tiles = max(0, int(gap))
    while tiles and not is_land(world, lair.x + east * tiles, lair.y + north * tiles):
        tiles -= 1
    return lair.x + east * tiles, lair.y + north * tiles, max(0.0, gap - tiles)


@inlined_rule
def _settle(world: Record, lair: Record) -> None:
    """Rebuild the lair once enough settlers have arrived, or give up once too few are alive."""
    rules, arrived = world.rebuilding, 0
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        arrived += (
            monster.alive and monster.conduct == MonsterMode.SETTLE and apart(monster, lair) <= lair.radius
        )
    if arrived >= rules.needed:
        lair.standing, lair.razed, lair.plundered, lair.source = True, False, True, Source.REBUILT
        lair.hp, lair.whole_at = rules.health * world.lair_kinds[lair.kind].hp, world.tick + rules.takes
        world.return_stage = _GROWING
        log_event(world, LogKind.LAIR_RETURNS, world.return_site, NONE, 0, lair.x, lair.y)
    elif world.settlers < rules.needed:
        world.return_stage, world.return_at = _WAITING, world.tick + rules.retry
    else:
        return
    world.settlers = 0
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if monster.conduct == MonsterMode.SETTLE:
            monster.conduct, monster.goal_x, monster.goal_y = MonsterMode.ROAM, monster.x, monster.y
            at_home = monster.alive and lair.standing and apart(monster, lair) <= lair.radius
            if at_home and lair.guards < world.guards.count:
                put_on_guard(world, monster, world.return_site)
