"""Lairs: where they stand, their guards and their raids; also scripted waves and the boss."""

from balance.core.compile import Record, rule
from balance.core.records import NONE
from balance.core.rng import draw_below
from balance.games.kingdom.engine.basics import OCCASIONS, length, report, seed_rng
from balance.games.kingdom.engine.enums import NEVER, Conduct, Ending, Entry, Origin, Purpose, Source
from balance.games.kingdom.engine.spawning import PLAIN, send_marching, spawn
from balance.games.kingdom.engine.state import MAX_LAIRS, MAX_RAIDS
from balance.games.kingdom.engine.terrain import cell_at, draw_land, draw_spot, is_land
from balance.games.kingdom.rules.clock import MINUTE, SECOND

BOSS_POST = NONE
"""The kind of the lair that marks where the boss stands."""
_TRIES = 200


@rule
def draw_lair_kind(world: Record, index: int) -> int:
    pool = world.lair_pool
    if world.lairs_listed:
        return int(pool.items[index])
    seed_rng(world, world.rng, Purpose.LAIR_KIND, index)
    while True:
        kind = pool.items[draw_below(world.rng, pool.count)]
        if not is_used_up(world, kind):
            return int(kind)


@rule
def is_used_up(world: Record, kind: int) -> bool:
    copies = 0
    for index in range(world.lair_count):
        copies += world.lairs[index].kind == kind
    return bool(copies and world.lair_kinds[kind].unique)


@rule
def site_lair(world: Record, kind: int, source: Source) -> bool:
    """Find a lair ground, and say if there was any: its own terrain, then any, then farther out."""
    if world.lair_count == MAX_LAIRS:
        world.ending = Ending.LAIR_LIMIT
        return False
    seed_rng(world, world.rng, Purpose.LAIR_SITE, world.lair_count)
    for attempt in range(3 * _TRIES):
        farthest = world.map.lair_farthest
        farthest += (1.5 * world.reach - farthest) * max(0, attempt - 2 * _TRIES) / _TRIES
        x, y = draw_spot(world.rng, 0.0, 0.0, world.map.lair_nearest, farthest)
        if _has_room(world, x, y) and (attempt >= _TRIES or _suits(world, kind, x, y)):
            lair = world.lairs[world.lair_count]
            lair.kind, lair.source, lair.x, lair.y, lair.known = kind, source, x, y, True
            world.lair_count += 1
            return True
    return False


@rule
def _has_room(world: Record, x: float, y: float) -> bool:
    for index in range(world.lair_count):
        if length(world.lairs[index].x - x, world.lairs[index].y - y) < world.map.lair_spacing:
            return False
    return is_land(world, x, y)


@rule
def _suits(world: Record, kind: int, x: float, y: float) -> bool:
    if kind == BOSS_POST:
        return True
    liked = world.lair_kinds[kind].terrain
    matches = 0
    for index in range(liked.count):
        matches += liked.items[index] == world.ground[cell_at(x, y)].terrain
    return bool(matches or not liked.count)


@rule
def open_lair(world: Record, index: int) -> None:
    """Fill a sited lair with gold and guards, and start its timetable."""
    lair = world.lairs[index]
    kind = world.lair_kinds[lair.kind]
    lair.standing, lair.radius, lair.hp, lair.gold = True, kind.width / 2, kind.hp, world.assault.hoard
    world.minted += lair.gold
    lair.known = length(lair.x, lair.y) - lair.radius <= world.castle.reveals
    world.lairs_hidden += not lair.known
    lair.next_raid = world.tick + kind.first_raid if kind.first_raid != NONE and kind.raiders.count else NEVER
    for _ in range(world.guards.count):
        guard = post_guard(world, index)
        lair.might += guard.hp * guard.atk * world.combat.monster
    report(world, Entry.LAIR_APPEARS, index, NONE, 0, lair.x, lair.y)


@rule
def post_guard(world: Record, index: int) -> Record:
    lair = world.lairs[index]
    garrison = world.lair_kinds[lair.kind].garrison
    seed_rng(world, world.rng, Purpose.GUARD, index * OCCASIONS + lair.guards_sent)
    kind = garrison.items[lair.guards_sent % garrison.count]
    lair.guards_sent += 1
    return _spawn_guard(world, index, kind, Origin.GUARD.value)


@rule
def _spawn_guard(world: Record, index: int, kind: int, origin: int) -> Record:
    lair = world.lairs[index]
    guard = spawn(world, kind, PLAIN, origin, lair.x, lair.y)
    guard.conduct, guard.lair, guard.leash = Conduct.HOLD, index, lair.radius + world.guards.radius
    lair.guards += 1
    return guard


@rule
def boss_arrives(world: Record) -> None:
    """His post was sited with the first lairs. It has no walls or gold, and falls when he does."""
    index = world.lairs_wanted
    post = world.lairs[index]
    post.standing = post.boss_post = post.plundered = True
    seed_rng(world, world.rng, Purpose.GUARD, index * OCCASIONS)
    boss = _spawn_guard(world, index, world.settings.boss, Origin.BOSS.value)
    post.might = boss.hp * boss.atk * world.combat.monster
    report(world, Entry.BOSS_ARRIVES, boss.kind, NONE, 0, post.x, post.y)


@rule
def lairs_live_a_second(world: Record) -> None:
    for index in range(world.lair_count):
        lair = world.lairs[index]
        if not lair.standing or lair.boss_post:
            continue
        lair.gold += world.assault.hoard_growth * SECOND / MINUTE
        world.minted += world.assault.hoard_growth * SECOND / MINUTE
        if lair.guards < world.guards.count and world.tick >= lair.next_guard:
            post_guard(world, index)
            lair.next_guard = world.tick + world.guards.every
        elif lair.guards >= world.guards.count:
            lair.next_guard = world.tick + world.guards.every
        if not lair.warned and world.tick >= lair.next_raid - world.raids.warning:
            lair.warned, lair.warned_with_place = True, lair.known
            report(world, Entry.RAID_WARNING, index, NONE, int(lair.known), lair.x, lair.y)
        if world.tick >= lair.next_raid:
            send_raid(world, index)


@rule
def raid_size(first: int, most: int, growth: int, earlier_raids: int, adjustment: int) -> int:
    """Difficulty adjusts a raid after its limit, and never empties it."""
    return max(1, min(most, first + growth * earlier_raids) + adjustment)


@rule
def send_raid(world: Record, index: int) -> None:
    """A fixed cycle starts afresh with each raid. Other lairs go on through their troops from the last."""
    lair = world.lairs[index]
    kind = world.lair_kinds[lair.kind]
    size = raid_size(
        kind.first_size, kind.max_size, world.raids.growth, lair.raids, world.adjustments.raiders
    )
    seed_rng(world, world.rng, Purpose.RAIDER, index * OCCASIONS + lair.raids)
    first = 0 if kind.fixed_cycle else lair.raiders_sent
    raid = _send_party(world, kind.raiders, first, size, kind.target, lair.x, lair.y)
    lair.raids, lair.raiders_sent = lair.raids + 1, lair.raiders_sent + size
    lair.next_raid, lair.warned = lair.next_raid + kind.raid_every, False
    raid.lair, raid.source, raid.nth, raid.announced_place = (
        lair.kind,
        lair.source,
        lair.raids,
        lair.warned_with_place,
    )


@rule
def send_waves(world: Record) -> None:
    while world.next_wave < world.waves.count and world.tick >= world.waves.items[world.next_wave].tick:
        wave = world.waves.items[world.next_wave]
        seed_rng(world, world.rng, Purpose.WAVE, world.next_wave)
        x, y = draw_land(world, world.rng, 0.0, 0.0, world.raids.march, world.raids.march)
        raid = _send_party(world, wave.monsters, 0, wave.party, wave.aim, x, y)
        world.next_wave += 1
        raid.lair, raid.source, raid.nth, raid.announced_place = NONE, Source.SCRIPT, world.next_wave, False


@rule
def _send_party(world: Record, kinds: Record, first: int, size: int, aim: int, x: float, y: float) -> Record:
    if world.raid_count == MAX_RAIDS:
        world.ending = Ending.RAID_LIMIT
    else:
        world.raid_count += 1
    raid = world.raid_log[world.raid_count - 1]
    raid.left, raid.cleared, raid.party, raid.alive = world.tick, NONE, size, size
    raid.heroes_lost, raid.buildings_lost, raid.castle_damage = 0, 0, 0.0
    report(world, Entry.RAID_LEAVES, world.raid_count - 1, NONE, first, x, y)
    for member in range(first, first + size):
        raider = spawn(world, kinds.items[member % kinds.count], PLAIN, Origin.RAID.value, x, y)
        raider.raid = world.raid_count - 1
        send_marching(raider, aim)
    return raid
