"""Parties that march on the town: lairs' raids and a level's waves."""

from balance.core.compile import Record, rule
from balance.core.records import NONE, fill, listing, record
from balance.games.kingdom.engine.monsters.spawning import PLAIN, send_marching, spawn
from balance.games.kingdom.engine.world.enums import Aim, Ending, Entry, Origin, Purpose, Source
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.engine.world.log import log_event
from balance.games.kingdom.engine.world.streams import OCCASIONS, seed_rng
from balance.games.kingdom.engine.world.terrain import draw_land
from balance.games.kingdom.rules.clock import ticks
from balance.games.kingdom.rules.formulas import raid_size
from balance.games.kingdom.rules.limits import LONGEST_LIST, MAX_RAIDS, MAX_WAVES
from balance.games.kingdom.scenario.parameters import Difficulty, Raids
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

# fmt: off
RAID = record(
    lair=int, source=int, nth=int, left=int, cleared=int, party=int, alive=int, announced_place=bool,
    heroes_lost=int, buildings_lost=int, castle_damage=float,
)
# fmt: on
_WAVE = record(
    tick=int, party=int, aim=int, placed=bool, x=float, y=float, monsters=listing(int, LONGEST_LIST)
)


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    monsters, waves = list(scenario.monsters), sorted(scenario.level.waves, key=lambda one: one.second)
    world.waves.count = len(waves)
    for target, wave in zip(world.waves.items, waves, strict=False):
        target.tick, target.party, target.aim = (
            ticks(wave.second),
            scenario.wave_size(wave),
            Aim[wave.target.upper()],
        )
        target.placed, (target.x, target.y) = bool(wave.at), wave.at or (0, 0)
        fill(target.monsters, [monsters.index(name) for name in wave.monsters])


PART = Part(
    groups=dict(raids=layout_of(Raids), adjustments=layout_of(Difficulty)),
    setup=dict(waves=listing(_WAVE, MAX_WAVES)),
    run=dict(raid_count=int, next_wave=int),
    scratch=dict(raid_log=(RAID, MAX_RAIDS)),
    monster=dict(raid=int),
    pack=_pack,
)


@rule
def send_raid(world: Record, index: int) -> None:
    """Send a lair's next raid. A fixed cycle starts afresh; other lairs go on through their troops."""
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
def send_waves(world: Record) -> None:
    while world.next_wave < world.waves.count and world.tick >= world.waves.items[world.next_wave].tick:
        wave = world.waves.items[world.next_wave]
        seed_rng(world, world.rng, Purpose.WAVE, world.next_wave)
        x, y = wave.x, wave.y
        if not wave.placed:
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
    log_event(world, Entry.RAID_LEAVES, world.raid_count - 1, NONE, first, x, y)
    for member in range(first, first + size):
        raider = spawn(world, kinds.items[member % kinds.count], PLAIN, Origin.RAID, x, y)
        raider.raid = world.raid_count - 1
        send_marching(raider, aim)
    return raid
