"""Simulating one run again, with its event log and its map."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.core.formatting import counted
from balance.document.blocks import Table
from balance.document.replay_viewer import Viewer
from balance.game import Replay
from balance.games.kingdom.engine.world.enums import LogKind, Terrain
from balance.games.kingdom.engine.world.state import new_worlds
from balance.games.kingdom.engine.world.terrain import CELL, GRID, MIDDLE
from balance.games.kingdom.forecast.timetable import id_as_words
from balance.games.kingdom.rules.clock import SECOND, clock
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import ENDINGS, WON, play_runs
from balance.games.kingdom.studies.narrator import Narrator, losses, name_heroes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RAIDS_SHOWN = 5
_HEADINGS = {
    "raid": "Raid",
    "second": "Sets out",
    "lair": "From",
    "size": "Monsters",
    "heroes_lost": "Heroes lost",
    "buildings_lost": "Buildings lost",
    "castle_damage": "Castle damage",
}
_FULL_COST = 5
"""A raid's bar is full only if it cost at least this many heroes and buildings, or the castle."""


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

    @cached_property
    def raids(self) -> pd.DataFrame:
        """The run's raids, the costliest first, with their `severity` and a `cost` from 0 to 1.

        The cost is the heroes and buildings lost, as a share of the most that one raid took. It is 1 for a raid that
        struck the castle and was still there when it fell.
        """
        raids: pd.DataFrame = self.batch.raids.to_pandas()
        lost, struck = raids["heroes_lost"] + raids["buildings_lost"], raids["castle_damage"] > 0
        fatal = struck & (raids["outcome"] == "castle_fell")
        tests = [fatal, struck | (raids["buildings_lost"] > 0), lost > 0]
        raids["severity"] = np.select(tests, ["fatal", "heavy", "light"], "none")
        raids["cost"] = np.where(fatal, 1, lost / max([_FULL_COST, *lost]))
        return raids.sort_values(["cost", "castle_damage", "size"], ascending=False, kind="stable")

    def setting(self) -> str:
        from balance.games.kingdom.report.sections import described

        return described(self.scenario)

    def ending(self) -> str:
        run = next(cast(Any, self.batch.runs.to_pandas()).itertuples())
        when, cause = clock(run.ended_at), ENDINGS[run.ending]
        if run.ending != WON:
            felled = f" to the {id_as_words(run.felled_by)}" if isinstance(run.felled_by, str) else ""
            verdict = f"The game was lost at {when}: {cause}{felled}."
        elif self.scenario.level.victory:
            verdict = f"The level was won at {when}."
        else:
            verdict = f"The castle still stood when time was up, at {when}."
        lost = losses(run) or "no hero or building"
        return f"{verdict} The kingdom faced {counted(run.raids, 'raid')}, and in all lost {lost}."

    def highlights(self) -> Table:
        raids = self.raids.head(_RAIDS_SHOWN)
        raids = raids.assign(
            second=raids["second"].map(clock), lair=raids["lair"].astype(str).map(id_as_words)
        )
        rows = raids[list(_HEADINGS)].to_numpy(object).tolist()
        return Table(list(_HEADINGS.values()), rows, "The costliest raids") if rows else super().highlights()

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
