"""Creating monsters: the code shared by all sources, ranks, and wild spawns."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing
from balance.core.rng import draw, draw_below
from balance.games.kingdom.engine.world.enums import (
    NEVER,
    Birth,
    Ending,
    MonsterMode,
    Origin,
    Purpose,
    Rank,
    Terrain,
)
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_table
from balance.games.kingdom.engine.world.streams import branch, seed_rng
from balance.games.kingdom.engine.world.terrain import cell_at, draw_anywhere, draw_land
from balance.games.kingdom.engine.world.units import length, locate
from balance.games.kingdom.rules.clock import MONSTER_TURN
from balance.games.kingdom.rules.limits import MAX_MONSTERS, MAX_ROWS
from balance.games.kingdom.scenario import level, monsters, parameters
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

PLAIN = Rank.PLAIN.value
_RANKS = len(Rank)
_TRIES_FOR_A_NATIVE = 20


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    pack_table(world.monster_kinds, scenario.monsters, scenario)
    pack_table(world.ranks[1:], scenario.ranks, scenario)
    for multiplier in ("hp", "atk", "defence", "xp", "gold"):
        world.ranks[PLAIN][multiplier] = 1
    for kind, row in zip(world.monster_kinds, scenario.monsters.values(), strict=False):
        kind.pace = row.turns_per_step * MONSTER_TURN
        kind.has_abilities = any((row.ward, row.heal, row.strike, row.summon, row.last_summon, row.casts))
        kind.is_caster, kind.heals = row.casts is not None, row.heal is not None
    homes = [row.terrain if scenario.on_roster(name) else None for name, row in scenario.monsters.items()]
    for natives, land in zip(world.natives, monsters.LANDS, strict=False):
        fill(natives, [kind for kind, home in enumerate(homes) if home == land])
    blank = world.blank_monster
    blank.target = blank.building = blank.objective = blank.raid = blank.lair = blank.threat = NONE
    blank.next_step, blank.mark_lands, blank.leash = -NEVER, NEVER, scenario.wilds.wander
    blank.alive = blank.held = True


_KIND = layout_of(
    monsters.Monster, "speed danger terrain casts", pace=float, has_abilities=bool, is_caster=bool, heals=bool
)
# fmt: off
SYSTEM = System(
    groups=dict(settings=layout_of(level.Settings), wilds=layout_of(parameters.Wilds)),
    setup=dict(
        monster_kinds=(_KIND, MAX_ROWS), ranks=(layout_of(monsters.Rank), _RANKS),
        natives=(listing(int, MAX_ROWS), len(Terrain)),
    ),
    run=dict(
        monsters_alive=int, wild_alive=int, ranked_alive=int, remote_alive=int, monsters_appeared=bool,
        summoned_alive=(int, MAX_ROWS), split_alive=(int, MAX_ROWS), next_wild=int, wild_spawns=int,
    ),
    monster=dict(has_abilities=bool, rank=int, xp=float, gold=float, origin=int, birth=int),
    pack=_pack,
)
# fmt: on


@rule
def spawn(world: Record, kind: int, rank: int, origin: Origin, x: float, y: float) -> Record:
    """Create a monster that roams round (x, y). Its random stream is seeded from `world.rng`."""
    slot = 0
    while slot < world.monster_slots and world.monsters[slot].held:
        slot += 1
    if slot == MAX_MONSTERS:
        world.ending, slot = Ending.MONSTER_LIMIT, slot - 1
    world.monster_slots = max(world.monster_slots, slot + 1)
    world.monsters[slot] = world.blank_monster
    monster, row = world.monsters[slot], world.monster_kinds[kind]
    monster.slot, monster.kind, monster.origin = slot, kind, origin
    monster.range, monster.pace, monster.has_abilities = row.range, row.pace, row.has_abilities
    monster.x = monster.home_x = monster.goal_x = x
    monster.y = monster.home_y = monster.goal_y = y
    set_rank(world, monster, rank)
    branch(monster.rng, world.rng)
    locate(world.monster_points, monster)
    world.monster_points.tags[slot], world.monsters_appeared = 1, True
    world.monsters_alive += 1
    world.wild_alive += origin == Origin.WILD
    return monster


@rule
def set_rank(world: Record, monster: Record, rank: int) -> None:
    """Give a monster the stats of its kind at a rank, and full health."""
    row, times = world.monster_kinds[monster.kind], world.ranks[rank]
    world.ranked_alive += int(rank != PLAIN) - int(monster.rank != PLAIN)
    monster.rank, monster.sight = rank, row.sight + times.sight_bonus
    monster.hp = monster.max_hp = row.hp * times.hp * world.settings.monster_hp
    monster.atk, monster.defence = row.atk * times.atk, row.defence * times.defence
    monster.xp, monster.gold = row.xp * times.xp, row.gold * times.gold * world.settings.gold


@rule
def spawn_offspring(world: Record, parent: Record, kind: int, birth: Birth) -> Record:
    """Create a summoned or split monster, which inherits its parent's orders and belongs to its raid."""
    branch(world.rng, parent.rng)
    child = spawn(world, kind, PLAIN, Origin.GUARD, parent.x, parent.y)
    child.origin, child.birth, child.aim = parent.origin, birth, parent.aim
    child.conduct = MonsterMode.ROAM.value if parent.conduct == MonsterMode.SETTLE else parent.conduct
    child.home_x, child.home_y, child.leash = parent.home_x, parent.home_y, parent.leash
    child.raid, child.lair = parent.raid, parent.lair
    world.wild_alive += child.origin == Origin.WILD
    if child.raid != NONE:
        world.raid_log[child.raid].alive += 1
    if child.lair != NONE:
        world.lairs[child.lair].guards_changed = True
    return child


@inlined_rule
def send_marching(monster: Record, aim: int) -> None:
    """Make a monster march on a `MarchTarget`."""
    monster.conduct, monster.aim = MonsterMode.MARCH, aim


@inlined_rule
def guild_size(world: Record) -> int:
    """Return the game's "guild size": living heroes plus markets."""
    return int(world.heroes_alive + world.census.markets)


@rule
def draw_rank(world: Record) -> int:
    """Draw a new monster's rank from `world.rng`. Each unlocked rank has its listed chance."""
    uprising, roll = world.modifiers.uprising, draw(world.rng)
    if not uprising and world.ranked_alive + 1 > world.wilds.ranked_share * (world.monsters_alive + 1):
        return PLAIN
    for rank in (Rank.CHAMPION.value, Rank.ELITE.value, Rank.VETERAN.value):
        if guild_size(world) >= world.ranks[rank].min_guild:
            roll -= world.ranks[rank].chance
            if roll < 0:
                return rank
    return Rank.VETERAN.value if uprising else PLAIN


@rule
def wild_interval(world: Record) -> int:
    """Return the ticks between wild spawns at the current guild size."""
    wilds = world.wilds
    ticks = max(wilds.shortest, wilds.every - wilds.sooner * guild_size(world))
    return int(ticks / wilds.defence_rate if world.level.defence else ticks)


@inlined_rule
def _wild_limit(world: Record) -> int:
    lairs = razed = 0
    for index in range(world.lair_count):
        lair = world.lairs[index]
        lairs += lair.razed or (lair.standing and not lair.boss_post)
        razed += lair.razed
    left = 1 - (1 - world.wilds.last_share) * razed / max(1, lairs)
    return max(int(world.wilds.minimum), int(guild_size(world) * world.settings.enemy_ratio * left + 1e-9))


@rule
def spawn_wild(world: Record) -> None:
    """Spawn a wild monster if the population limit allows. One outside the simulated area is only counted."""
    world.next_wild += wild_interval(world)
    if world.wild_alive >= _wild_limit(world):
        return
    seed_rng(world, world.rng, Purpose.WILD, world.wild_spawns)
    world.wild_spawns += 1
    rank = draw_rank(world)
    kind, x, y = draw_native(world, world.wilds.nearest, world.wilds.farthest)
    if kind != NONE and max(abs(x), abs(y)) < world.reach:
        spawn(world, kind, rank, Origin.WILD, x, y)
    elif kind != NONE:
        world.remote_alive += 1
        world.monsters_alive += 1
        world.wild_alive += 1
        world.ranked_alive += rank != PLAIN


@rule
def draw_native(world: Record, nearest: float, farthest: float) -> tuple[int, float, float]:
    """Draw a spot and a kind of monster native to its terrain. The kind is NONE if no draw succeeded.

    The spot lies in a ring round the castle, or anywhere beyond `nearest` if `farthest` is NONE.
    """
    for _ in range(_TRIES_FOR_A_NATIVE):
        if farthest == NONE:
            x, y, terrain = draw_anywhere(world)
        else:
            x, y = draw_land(world, world.rng, 0.0, 0.0, nearest, farthest)
            terrain = world.ground[cell_at(x, y)].terrain
        natives = world.natives[terrain]
        if natives.count and (farthest != NONE or length(x, y) >= nearest):
            return natives.items[draw_below(world.rng, natives.count)], x, y
    return NONE, 0.0, 0.0
