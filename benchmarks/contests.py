"""The work that both the product and Mesa do, and the outcomes on which they must agree."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.mesa_colony.model import Colony
from benchmarks.mesa_kingdom.model import Kingdom

Settings = Mapping[str, Any]
"""A scenario as plain values by key, which is all that a Mesa model is told."""


@dataclass(frozen=True)
class Contest:
    title: str
    scenario: str | Path
    table: str
    """The product's table that `play_mesa` makes too."""
    play_mesa: Callable[[Settings, Iterable[int]], pd.DataFrame]
    outcomes: Callable[[pd.DataFrame], pd.DataFrame]
    """From that table to a row a run."""


def _play_colonies(settings: Settings, seeds: Iterable[int]) -> pd.DataFrame:
    raids = {}
    for seed in seeds:
        colony = Colony(settings, seed=seed)
        colony.run_model()
        raids[seed] = colony.datacollector.get_table_dataframe("raids")
    return pd.concat(raids, names=["run", "raid"]).reset_index()


def _colony_outcomes(raids: pd.DataFrame) -> pd.DataFrame:
    return raids.groupby("run").agg(
        raids=("night", "size"),
        mean_gap=("gap", "mean"),
        mean_level=("raid_level", "mean"),
        mean_step=("step", "mean"),
        mean_horde=("horde", "mean"),
        median_seconds=("seconds", "median"),
        mean_loss_share=("loss_share", "mean"),
        guards_lost=("guards_lost", "sum"),
        civilians_lost=("civilians_lost", "sum"),
        raiders_killed=("killed", "sum"),
        tomes=("tomes", "sum"),
    )


def _play_kingdoms(settings: Settings, seeds: Iterable[int]) -> pd.DataFrame:
    runs = []
    for seed in seeds:
        kingdom = Kingdom(settings, seed=seed)
        kingdom.run_model()
        runs.append(kingdom.outcome())
    return pd.DataFrame(runs)


def _kingdom_outcomes(runs: pd.DataFrame) -> pd.DataFrame:
    losses = ["monsters_slain", "heroes_lost", "buildings_lost", "castle_damage"]
    return runs[["survived", "lasted", "raids", *losses, "final_guild"]].astype(float)


COLONY = Contest("colony/town", "colony/town", "raids", _play_colonies, _colony_outcomes)
KINGDOM = Contest(
    "benchmarks/skirmish.toml",
    Path(__file__).with_name("skirmish.toml"),
    "runs",
    _play_kingdoms,
    _kingdom_outcomes,
)
