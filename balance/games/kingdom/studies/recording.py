"""Recording the position of everything on the map, second by second, for the replay page.

The run is simulated again one second at a time and read between calls, so the engine needs no recording code.
"""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.core.compile import Record
from balance.games.kingdom.engine.tick import play
from balance.games.kingdom.engine.world.enums import Ending
from balance.games.kingdom.engine.world.reset import reset
from balance.games.kingdom.engine.world.state import new_worlds
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.scenario.model import Kingdom

MAX_SIGHTINGS = 1_000_000
"""Of one thing in one frame. A run with more keeps every second frame, then every fourth, and so on."""
_UNIT = "kind x y hp max_hp target shield shield_until poison_until"
_TABLES = {  # the world's table: its length, what tells that a row is in use, and the fields to read
    "monsters": ("monster_slots", "alive", f"{_UNIT} rank"),
    "people": ("people_slots", "alive", f"{_UNIT} level job indoors activity"),
    "buildings": ("building_slots", "radius", "kind x y radius hp max_hp level stage lost"),
    "lairs": ("lair_count", "x y", "kind x y radius hp standing known razed boss_post"),
    "posted": ("bounty_slots", "up", "kind x y reward"),
    "loot": ("chest_slots", "closed", "x y"),
}
_TOTALS = ("treasury", "heroes_alive", "monsters_alive")
SEEN, ROAD = 1, 2


class _Frame(NamedTuple):
    tick: int
    totals: list[float]
    tables: list[NDArray[np.float32]]


@dataclass(frozen=True)
class Recording:
    """A run's frames.

    Attributes:
        frames: A row for each, with the last `tick` played before it and the kingdom's totals.
        tables: For each table of the world, a row for each `frame` and `slot` in use.
        ground: A row whenever the bits `SEEN` and `ROAD` of a cell change: its `tick`, `cell` and `state`.
    """

    frames: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    ground: pd.DataFrame


class _Table:
    """Reads one of the world's arrays through cached views, because field lookup on the whole record is slow."""

    def __init__(self, world: Record, name: str) -> None:
        length, in_use, fields = _TABLES[name]
        self.length, self.columns = length, ["slot", *fields.split()]
        self.in_use = [world[name][field] for field in in_use.split()]
        self.fields = [world[name][field] for field in fields.split()]

    def read(self, length: int) -> NDArray[np.float32]:
        slots = np.flatnonzero(np.any([field[:length] for field in self.in_use], axis=0))
        return np.array([slots, *(field[slots] for field in self.fields)], np.float32).T


def record(scenario: Kingdom, seed: int, run: int, cells: NDArray[np.int64]) -> Recording:
    """Simulate a run and record its frames. `cells` are the ground cells to track, later identified by position."""
    worlds = new_worlds(scenario)
    world, tables = worlds[0], [_Table(worlds[0], name) for name in _TABLES]
    now = {name: worlds[name] for name in ("tick", "ending", *_TOTALS, *(one.length for one in tables))}
    seen, road, horizon = world.ground["seen"], world.ground["road"], int(world.horizon)
    frames: list[_Frame] = []
    ground, changes, step, sightings = np.zeros(len(cells), int), [], 1, 0
    reset(worlds, seed, run)
    for second in count():
        play(worlds, min(second * SECOND + 1, horizon))
        tick = int(now["tick"][0]) - 1
        over = now["ending"][0] != Ending.PLAYING or tick + 1 == horizon
        if second % step and not over:
            continue
        before, ground = ground, SEEN * seen[cells] + ROAD * road[cells]
        changes += [(tick, cell, ground[cell]) for cell in np.flatnonzero(ground != before)]
        rows = [table.read(now[table.length][0]) for table in tables]
        frames.append(_Frame(tick, [now[name][0] for name in _TOTALS], rows))
        sightings += sum(map(len, rows))
        if over:
            break
        if sightings > MAX_SIGHTINGS:
            frames, step = frames[::2], 2 * step
            sightings = sum(len(rows) for frame in frames for rows in frame.tables)
    return Recording(
        pd.DataFrame([[frame.tick, *frame.totals] for frame in frames], columns=["tick", *_TOTALS]),
        {
            name: _stacked([frame.tables[index] for frame in frames], tables[index].columns)
            for index, name in enumerate(_TABLES)
        },
        pd.DataFrame(changes, columns=["tick", "cell", "state"]),
    )


def _stacked(frames: list[NDArray[np.float32]], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(np.concatenate(frames), columns=columns)
    return table.assign(frame=np.repeat(np.arange(len(frames)), [len(rows) for rows in frames]))
