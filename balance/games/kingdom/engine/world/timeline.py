"""The timeline: the state of the kingdom, sampled at fixed times."""

from balance.core.compile import Record, rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.monsters.lairs import lairs_standing
from balance.games.kingdom.engine.monsters.spawning import guild_size
from balance.games.kingdom.engine.world.enums import CASTLE, Ending, MonsterMode
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.rules.clock import LONGEST_GAME, MINUTE, SAMPLE

# fmt: off
SNAPSHOT = record(
    survival=int, guild=int, best_level=int, gold=int, buildings=int, castle_health=int,
    monsters=int, attackers=int, ranked=int, lairs=int,
)
# fmt: on
SYSTEM = System(scratch=dict(snapshots=(SNAPSHOT, LONGEST_GAME * MINUTE // SAMPLE + 1)))
_MAX_GOLD_SHOWN = 1e6
"""Keeps the timeline's sums of squares within 64 bits."""


@rule
def last_sample(ticks_played: int) -> int:
    """Return the index of the first timeline point at or after a run's last tick."""
    return -((1 - ticks_played) // SAMPLE)


@rule
def take_snapshot(world: Record, index: int) -> None:
    """Record one point of the timeline. A fallen kingdom has no guild, gold or buildings."""
    shot, castle = world.snapshots[index], world.buildings[CASTLE]
    shot.survival = stands = int(world.ending != Ending.FALLEN)
    shot.guild, shot.buildings = stands * guild_size(world), stands * world.census.buildings
    shot.gold = stands * round(min(world.treasury, _MAX_GOLD_SHOWN))
    shot.castle_health = round(100 * castle.hp / max(castle.max_hp, 1e-9))
    shot.monsters, shot.ranked, shot.lairs = (
        world.monsters_alive,
        world.ranked_alive,
        lairs_standing(world, NONE),
    )
    shot.best_level = shot.attackers = 0
    for slot in range(world.first_hero, world.people_slots):
        shot.best_level = max(shot.best_level, stands * world.people[slot].level * world.people[slot].alive)
    for slot in range(world.monster_slots):
        shot.attackers += world.monsters[slot].alive and world.monsters[slot].conduct == MonsterMode.MARCH
