"""Simulating one run again, with its event log and its map."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.document.replay_viewer import Viewer
from balance.game import Replay
from balance.games.kingdom.engine.world.enums import (
    LogKind,
    Terrain,
)
from balance.games.kingdom.engine.world.state import new_worlds
from balance.games.kingdom.engine.world.terrain import CELL, GRID, MIDDLE
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import play_runs
from balance.games.kingdom.studies.narrator import Narrator, name_heroes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class KingdomReplay(Replay):
    """`terrain` holds `Terrain` codes for a square of cells centred on the castle, from the south-west.

    `places` has every lair and building, with `name`, `role`, `x`, `y`, `radius` and `standing`, and `deaths`
    where each hero and monster fell. `events` also has `x` and `y`. All are in tiles from the castle.

    `events` names any `hero` that a line is about, and `heroes` lists them. `story` has the same lines and the
    `minor` ones, such as each kill. `log` holds the engine's own entries.
    """

    terrain: NDArray[np.int64]
    reach: float
    places: pd.DataFrame
    deaths: pd.DataFrame
    seed: int
    heroes: pd.DataFrame
    story: pd.DataFrame
    log: pd.DataFrame

    def draw(self, figure: "Figure") -> None:
        from balance.games.kingdom.report.plots import draw_replay

        draw_replay(self, figure)

    def viewer(self) -> Viewer:
        from balance.games.kingdom.report.replay_page import viewer

        return viewer(self)


def replay(scenario: Kingdom, seed: int, run: int) -> KingdomReplay:
    worlds = new_worlds(scenario)
    world = worlds[0]
    world.logging = True
    batch = play_runs(scenario, worlds, seed, run, run + 1)
    log = pd.DataFrame(world.log[: world.log_count])
    deaths = log[log["kind"].isin([LogKind.HERO_DIES, LogKind.MONSTER_SLAIN])]
    deaths = deaths[["x", "y"]].assign(
        time=deaths["tick"] // SECOND, hero=deaths["kind"] == LogKind.HERO_DIES
    )
    ground = world.ground.reshape(GRID, GRID)[window(world.reach)]
    terrain = np.where(ground["cost"] > 0, ground["terrain"], Terrain.WATER)
    heroes = name_heroes(scenario, log)
    narrator = Narrator(scenario, world, heroes)
    story = narrator.story(log)
    events = story.loc[~story["minor"], ["time", "when", "kind", "text", "x", "y", "hero"]].reset_index(
        drop=True
    )
    reach, places = len(terrain) * CELL / 2, _places(narrator)
    return KingdomReplay(
        scenario, run, batch, events, terrain, reach, places, deaths, seed, heroes, story, log
    )


def window(reach: float) -> tuple[slice, slice]:
    """Select the cells of the ground that lie within `reach` of the castle."""
    cells = slice(MIDDLE - int(reach // CELL), MIDDLE + int(reach // CELL) + 1)
    return cells, cells


def _places(narrator: Narrator) -> pd.DataFrame:
    world = narrator.world
    lairs = [
        (name, "lair", lair.x, lair.y, lair.radius, bool(lair.standing))
        for name, lair in zip(narrator.lairs, world.lairs, strict=False)
        if lair.radius or lair.boss_post
    ]
    buildings = [
        (name, "building" if index else "castle", one.x, one.y, one.radius, one.hp > 0)
        for index, (name, one) in enumerate(zip(narrator.buildings, world.buildings, strict=False))
        if one.max_hp
    ]
    return pd.DataFrame(lairs + buildings, columns=["name", "role", "x", "y", "radius", "standing"])
