"""Groups of monsters that march on the town: raids from lairs, and a level's scripted waves."""

from balance.core.compile import Record, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.monsters.spawning import PLAIN, send_marching, spawn
from balance.games.kingdom.engine.world.bookkeeping import log_event
from balance.games.kingdom.engine.world.enums import Ending, LogKind, Origin, Purpose, Source
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.streams import OCCASIONS, seed_rng
from balance.games.kingdom.engine.world.terrain import draw_land
from balance.games.kingdom.rules.formulas import raid_size
from balance.games.kingdom.rules.limits import MAX_RAIDS
from balance.games.kingdom.scenario.parameters import Difficulty, Raids

# fmt: off
RAID = record(
    lair=int, source=int, nth=int, left=int, cleared=int, party=int, alive=int, announced_place=bool,
    heroes_lost=int, buildings_lost=int, castle_damage=float, trigger=int,
)
# fmt: on
SYSTEM = System(
    groups=dict(raids=layout_of(Raids), adjustments=layout_of(Difficulty)),
    run=dict(raid_count=int),
    scratch=dict(raid_log=(RAID, MAX_RAIDS)),
    monster=dict(raid=int),
)


@rule
def send_raid(world: Record, index: int) -> None:
    """Send a lair's next raid. A fixed `raid_cycle` restarts each raid; other lairs continue through their troops."""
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
    raid.lair, raid.source, raid.nth = lair.kind, lair.source, lair.raids
    raid.announced_place = lair.warned_with_place


@rule
def send_wave(world: Record, wave: Record, index: int) -> None:
    """Send the wave of a level's trigger, whose position among the triggers is `index`."""
    seed_rng(world, world.rng, Purpose.WAVE, index)
    x, y = wave.x, wave.y
    if not wave.placed:
        x, y = draw_land(world, world.rng, 0.0, 0.0, world.raids.march, world.raids.march)
    raid = _send_party(world, wave.monsters, 0, wave.party, wave.aim, x, y)
    world.tally.waves += 1
    raid.lair, raid.source, raid.nth, raid.announced_place = NONE, Source.SCRIPT, world.tally.waves, False
    raid.trigger = index


@rule
def _send_party(world: Record, kinds: Record, first: int, size: int, aim: int, x: float, y: float) -> Record:
    if world.raid_count == MAX_RAIDS:
        world.ending = Ending.RAID_LIMIT
    else:
        world.raid_count += 1
    raid = world.raid_log[world.raid_count - 1]
    raid.left, raid.cleared, raid.party, raid.alive = world.tick, NONE, size, size
    raid.heroes_lost, raid.buildings_lost, raid.castle_damage, raid.trigger = 0, 0, 0.0, NONE
    log_event(world, LogKind.RAID_LEAVES, world.raid_count - 1, NONE, first, x, y)
    for member in range(first, first + size):
        raider = spawn(world, kinds.items[member % kinds.count], PLAIN, Origin.RAID, x, y)
        raider.raid = world.raid_count - 1
        send_marching(raider, aim)
    return raid
