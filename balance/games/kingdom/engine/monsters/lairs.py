"""Lairs: their placement, guards and raid schedules. The boss's post is also stored as a lair."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.core.rng import draw_below
from balance.games.kingdom.engine.heroes.engagement import FOES, add_foe, clear_foes
from balance.games.kingdom.engine.monsters.raids import send_raid
from balance.games.kingdom.engine.monsters.spawning import PLAIN, spawn
from balance.games.kingdom.engine.town.economy import create_gold
from balance.games.kingdom.engine.world.bookkeeping import log_event
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    NEVER,
    Ending,
    LogKind,
    MonsterMode,
    Origin,
    Purpose,
    Source,
    Stage,
)
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_table
from balance.games.kingdom.engine.world.streams import OCCASIONS, seed_map_rng, seed_rng
from balance.games.kingdom.engine.world.terrain import cell_at, draw_spot, is_land
from balance.games.kingdom.engine.world.units import length
from balance.games.kingdom.rules.clock import MINUTE, SECOND
from balance.games.kingdom.rules.limits import LONGEST_LIST, MAX_LAIRS, MAX_ROWS, MAX_STARTING_LAIRS
from balance.games.kingdom.scenario.monsters import Lair
from balance.games.kingdom.scenario.parameters import Guards
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

BOSS_POST = NONE
"""The kind of the lair that marks where the boss stands."""
_TRIES = 200
# fmt: off
_KIND = layout_of(
    Lair, "faction limit troops raid_cycle", raiders=listing(int, LONGEST_LIST), fixed_cycle=bool, unique=bool,
)
_LAIR = record(
    standing=bool, known=bool, plundered=bool, razed=bool, boss_post=bool, has_killed=bool, kind=int, source=int,
    x=float, y=float, radius=float, hp=float, gold=float, until=int, whole_at=int,
    guards=int, guards_sent=int, next_guard=int, guards_changed=bool, foes=FOES,
    next_raid=int, warned=bool, warned_with_place=bool, raids=int, raiders_sent=int,
)
# fmt: on
_WANTED = record(kind=int, placed=bool, known=bool, x=float, y=float)
"""A lair at the start. Its kind is NONE if that is to be drawn."""


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    monsters, lairs, pool = list(scenario.monsters), list(scenario.lairs), scenario.drawable_lairs()
    pack_table(world.lair_kinds, scenario.lairs, scenario)
    for kind, (name, row) in zip(world.lair_kinds, scenario.lairs.items(), strict=False):
        fill(kind.raiders, [monsters.index(raider) for raider in scenario.raiders(name)])
        fill(kind.garrison, [monsters.index(guard) for guard in row.garrison or row.troops])
        kind.fixed_cycle, kind.unique = bool(row.raid_cycle), row.limit == "one_per_map"
    wanted = [(lairs.index(one.name), True, one.known, *(one.spot or ())) for one in scenario.placed("lairs")]
    kinds = [lairs.index(name) for name in scenario.named_lairs()[len(wanted) :]] + [
        NONE
    ] * scenario.drawn_lairs
    if scenario.map.goblin_tent and "goblin_tent" in pool and "goblin_tent" not in scenario.named_lairs():
        kinds[0] = lairs.index("goblin_tent")
    fill(world.first_lairs, wanted + [(kind, False, False, 0, 0) for kind in kinds])
    fill(world.lair_pool, [lairs.index(name) for name in pool])
    world.has_boss = scenario.has_boss


SYSTEM = System(
    groups=dict(guards=layout_of(Guards)),
    setup=dict(
        lair_kinds=(_KIND, MAX_ROWS),
        first_lairs=listing(_WANTED, MAX_STARTING_LAIRS),
        lair_pool=listing(int, MAX_ROWS),
        has_boss=bool,
    ),
    run=dict(lair_count=int, boss_beaten=bool, lairs=(_LAIR, MAX_LAIRS)),
    monster=dict(lair=int),
    pack=_pack,
)


@rule
def site_first_lairs(world: Record) -> bool:
    """Place the map's starting lairs and then the boss's post, and return whether they all fitted."""
    world.lair_count = 0
    for index in range(world.first_lairs.count):
        wanted, lair = world.first_lairs.items[index], world.lairs[index]
        kind = wanted.kind
        seed_map_rng(world, Purpose.LAIR_KIND, index)
        while kind == NONE or (wanted.kind == NONE and is_used_up(world, kind)):
            kind = world.lair_pool.items[draw_below(world.rng, world.lair_pool.count)]
        if wanted.placed:
            lair.kind, lair.source, lair.x, lair.y = kind, Source.MAP, wanted.x, wanted.y
            world.lair_count += 1
        elif not site_lair(world, kind, Source.MAP):
            return False
    return not world.has_boss or site_lair(world, BOSS_POST, Source.MAP)


@rule
def is_used_up(world: Record, kind: int) -> bool:
    """Return whether a kind of lair is unique and already on the map."""
    copies = 0
    for index in range(world.lair_count):
        copies += world.lairs[index].kind == kind
    return bool(copies and world.lair_kinds[kind].unique)


@rule
def site_lair(world: Record, kind: int, source: Source) -> bool:
    """Place a lair and return whether it fitted. It tries its own terrain, then any land, then farther out."""
    if world.lair_count == MAX_LAIRS:
        world.ending = Ending.LAIR_LIMIT
        return False
    if source == Source.MAP:
        seed_map_rng(world, Purpose.LAIR_SITE, world.lair_count)
    for attempt in range(3 * _TRIES):
        farthest = world.map.lair_farthest
        farthest += (1.5 * world.reach - farthest) * max(0, attempt - 2 * _TRIES) / _TRIES
        x, y = draw_spot(world.rng, 0.0, 0.0, world.map.lair_nearest, farthest)
        if _has_room(world, kind, x, y) and (attempt >= _TRIES or _suits(world, kind, x, y)):
            lair = world.lairs[world.lair_count]
            lair.kind, lair.source, lair.x, lair.y, lair.known = kind, source, x, y, True
            world.lair_count += 1
            return True
    return False


@inlined_rule
def _has_room(world: Record, kind: int, x: float, y: float) -> bool:
    """Return whether a spot is on land and clear of other lairs and of existing buildings."""
    radius = 0.0 if kind == BOSS_POST else world.lair_kinds[kind].width / 2
    for index in range(CASTLE + 1, world.plots.count):
        plot = world.plots.items[index]
        gap = length(plot.x - x, plot.y - y) - radius - world.building_kinds[plot.kind].width / 2
        if gap < world.castle.spacing and (plot.level or world.buildings[index].stage != Stage.EMPTY):
            return False
    for index in range(world.lair_count):
        if length(world.lairs[index].x - x, world.lairs[index].y - y) < world.map.lair_spacing:
            return False
    return is_land(world, x, y)


@inlined_rule
def _suits(world: Record, kind: int, x: float, y: float) -> bool:
    if kind == BOSS_POST:
        return True
    liked, matches = world.lair_kinds[kind].terrain, 0
    for index in range(liked.count):
        matches += liked.items[index] == world.ground[cell_at(x, y)].terrain
    return bool(matches or not liked.count)


@rule
def open_lair(world: Record, index: int, known: bool) -> None:
    """Activate a placed lair: give it gold and guards, and start its raid schedule."""
    lair = world.lairs[index]
    kind = world.lair_kinds[lair.kind]
    lair.standing, lair.known, lair.radius, lair.hp, lair.until = True, known, kind.width / 2, kind.hp, NEVER
    world.lairs_hidden += not known
    start_timetable(world, lair)
    for _ in range(world.guards.count):
        _post_guard(world, index)
    log_event(world, LogKind.LAIR_APPEARS, index, NONE, 0, lair.x, lair.y)


@rule
def start_timetable(world: Record, lair: Record) -> None:
    """Give a lair its gold, and schedule its first raid and its next guard."""
    kind = world.lair_kinds[lair.kind]
    lair.gold, lair.plundered, lair.next_guard = (
        create_gold(world, world.assault.hoard),
        False,
        world.tick + world.guards.every,
    )
    lair.next_raid = world.tick + kind.first_raid if kind.first_raid != NONE and kind.raiders.count else NEVER
    lair.raids, lair.raiders_sent, lair.warned = 0, 0, False


@rule
def _post_guard(world: Record, index: int) -> None:
    lair = world.lairs[index]
    garrison = world.lair_kinds[lair.kind].garrison
    seed_rng(world, world.rng, Purpose.GUARD, index * OCCASIONS + lair.guards_sent)
    guard = spawn(
        world, garrison.items[lair.guards_sent % garrison.count], PLAIN, Origin.GUARD, lair.x, lair.y
    )
    lair.guards_sent += 1
    put_on_guard(world, guard, index)


@rule
def put_on_guard(world: Record, guard: Record, index: int) -> None:
    """Make a monster one of a lair's guards, which never leave the lair's surroundings."""
    lair = world.lairs[index]
    guard.conduct, guard.lair, guard.leash = MonsterMode.HOLD, index, lair.radius + world.guards.radius
    lair.guards, lair.guards_changed = lair.guards + 1, True


@rule
def boss_arrives(world: Record) -> None:
    """Spawn the boss at his post, which was placed with the starting lairs and has no walls or gold."""
    index = world.first_lairs.count
    post = world.lairs[index]
    post.standing = post.boss_post = post.plundered = True
    post.until = NEVER
    seed_rng(world, world.rng, Purpose.GUARD, index * OCCASIONS)
    put_on_guard(world, spawn(world, world.settings.boss, PLAIN, Origin.BOSS, post.x, post.y), index)
    log_event(world, LogKind.BOSS_ARRIVES, world.settings.boss, NONE, 0, post.x, post.y)


@rule
def update_lairs(world: Record) -> None:
    """Advance each lair by one second: gold, replacement guards, raid warnings and raids."""
    for index in range(world.lair_count):
        lair = world.lairs[index]
        if lair.standing and not lair.boss_post and world.tick > lair.whole_at - SECOND:
            lair.gold += create_gold(world, world.assault.hoard_growth * SECOND / MINUTE)
            if lair.guards < world.guards.count and world.tick >= lair.next_guard:
                _post_guard(world, index)
                lair.next_guard = world.tick + world.guards.every
            elif lair.guards >= world.guards.count:
                lair.next_guard = world.tick + world.guards.every
            lair.next_raid -= (world.modifiers.raid_timers - 1) * SECOND
            if not lair.warned and world.tick >= lair.next_raid - world.raids.warning:
                lair.warned, lair.warned_with_place = True, lair.known
                log_event(world, LogKind.RAID_WARNING, index, NONE, int(lair.known), lair.x, lair.y)
            if world.tick >= lair.next_raid:
                send_raid(world, index)
        if lair.guards_changed:
            _count_guards(world, index)


@inlined_rule
def _count_guards(world: Record, index: int) -> None:
    """Total the strength of a lair's monsters at full health, for the heroes' engagement rule."""
    lair = world.lairs[index]
    lair.guards_changed = False
    clear_foes(lair.foes)
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if monster.alive and monster.lair == index:
            add_foe(world, lair.foes, monster, monster.max_hp)


@rule
def lairs_standing(world: Record, kind: int) -> int:
    """Count the standing lairs of a kind, or of any for NONE."""
    standing = 0
    for index in range(world.lair_count):
        lair = world.lairs[index]
        standing += lair.standing and not lair.boss_post and kind in (NONE, lair.kind)
    return standing
