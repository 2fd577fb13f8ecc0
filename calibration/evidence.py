"""What the saves record of real raids, as counts that a simulated battle can be compared with."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import balance
from balance.core.compile import Records
from balance.games.colony.calibration import battles
from balance.games.colony.calibration.record import Recorded
from balance.games.colony.calibration.uncertainty import Floats
from balance.games.colony.engine.state import NO_ROLE
from balance.games.colony.readers.raid_table import read_table
from balance.games.colony.rules.raiders import ARCHER, CHIEF

RAIDS = Path(__file__).parent / "raids.csv"
DAWN_SECONDS = 570
SLEPT_THROUGH = 0.1
"""Assumed: the share of raids that end before dawn, yet span two days because a player slept."""
_BESIDE = {
    "raid-days.csv": ["colony", "raid", "first_fight_day", "last_fight_day", "deaths_min", "deaths_max"],
    "deaths.csv": ["colony", "raid", "cause", "role"],
    "player-kills.csv": ["colony", "spawned_on_foot", "killed_by_players", "player_deaths"],
}


@dataclass(frozen=True)
class Evidence:
    """A table of raids, and the records that lie beside it. The columns are in this folder's README."""

    raids: Sequence[Recorded]
    days: pd.DataFrame
    deaths: pd.DataFrame
    kills: pd.DataFrame

    @classmethod
    def read(cls, table: Path = RAIDS) -> "Evidence":
        days, deaths, kills = (
            pd.read_csv(path) if (path := table.with_name(name)).exists() else pd.DataFrame(columns=columns)
            for name, columns in _BESIDE.items()
        )
        raids = read_table(table, balance.load("colony/town"))
        return cls(raids, days.set_index(["colony", "raid"]), deaths.dropna(subset="cause"), kills)

    @property
    def colonies(self) -> list[str]:
        return list(dict.fromkeys(past.colony for past in self.raids))

    def of(self, colony: str) -> list[Recorded]:
        return [past for past in self.raids if past.colony == colony]

    def _day(self, past: Recorded, column: str) -> float:
        return float(self.days[column].get((past.colony, past.number), math.nan))

    def dead(self, past: Recorded) -> tuple[float, float]:
        """Give the fewest and the most citizens that can have died in a raid."""
        points = past.raid.losses
        return np.fmax(self._day(past, "deaths_min"), math.ceil(points / 2)), np.fmin(
            self._day(past, "deaths_max"), points
        )

    def passed_dawn(self, past: Recorded) -> bool | None:
        """Tell whether a raid's kills span two days, or None if none is dated."""
        days = self._day(past, "last_fight_day") - self._day(past, "first_fight_day")
        return None if math.isnan(days) else days > 0

    def player_kills(self, colony: str) -> tuple[float, float]:
        """Count the raiders on foot that a colony's players killed, and all who came."""
        on_foot = self.kills[self.kills["colony"] == colony].dropna(subset="spawned_on_foot")
        return float(on_foot["killed_by_players"].sum()), float(on_foot["spawned_on_foot"].sum())


@dataclass(frozen=True)
class Observation:
    """So many real `successes` of `trials`, beside each simulated battle's own.

    `floor` is the chance of a success on record where there was none.
    """

    successes: float
    trials: float
    simulated_successes: Floats
    simulated_trials: Floats
    floor: float = 0.0


def observations(
    evidence: Evidence, colony: str, fight: Callable[[Recorded], tuple[Records, Records]]
) -> Iterator[Observation]:
    """List a colony's evidence. `fight` simulates a raid at the same values each time, so that raids can be pooled."""
    by_killer, player_kills, on_foot = [], [], []
    for past in evidence.of(colony):
        raids, ledgers = fight(past)
        (fewest, most), dead = evidence.dead(past), raids["guards_lost"] + raids["civilians_lost"]
        matches = (battles.loss_points(raids) == past.raid.losses) & (fewest <= dead) & (dead <= most)
        yield Observation(1, 1, matches, np.ones(len(raids)))
        if (passed := evidence.passed_dawn(past)) is not None:
            yield Observation(passed, 1, raids["seconds"] > DAWN_SECONDS, np.ones(len(raids)), SLEPT_THROUGH)
        by_killer.append(ledgers["deaths"].sum(axis=1))
        player_kills.append(raids["player_kills"] * ~raids["by_ship"])
        on_foot.append(raids["spawned"] * ~raids["by_ship"])

    # A multinomial over the killers, as three binomials.
    simulated, real = np.sum(by_killer, axis=0), evidence.deaths[evidence.deaths["colony"] == colony]
    counts = {
        NO_ROLE: real["cause"] != "raider",
        CHIEF: real["role"] == "chief",
        ARCHER: real["role"] == "archer",
    }
    left, simulated_left = len(real), simulated.sum(axis=1)
    for role, flags in counts.items():
        if left:
            yield Observation(flags.sum(), left, simulated[:, role], simulated_left)
        left, simulated_left = left - flags.sum(), simulated_left - simulated[:, role]

    killed, came = np.divide(evidence.player_kills(colony), battles.KILLS_PER_TRIAL)
    if came:
        yield Observation(killed, came, np.sum(player_kills, axis=0), np.sum(on_foot, axis=0))
