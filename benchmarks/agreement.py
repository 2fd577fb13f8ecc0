"""Whether two sets of runs could have come from the same game."""

import math
from dataclasses import dataclass

import pandas as pd
from scipy import stats

FALSE_ALARM_RATE = 0.001
"""The chance that two faithful models of a game are said to disagree, over all its outcomes together."""


@dataclass(frozen=True)
class Comparison:
    """One outcome's mean in each model. `margin` is the largest gap that sampling error explains."""

    outcome: str
    balance: float
    mesa: float
    margin: float

    @property
    def agrees(self) -> bool:
        return abs(self.balance - self.mesa) <= self.margin


def compare(ours: pd.DataFrame, mesa: pd.DataFrame) -> list[Comparison]:
    """Two-sample t tests with Bonferroni's correction, on tables of a row a run and a column an outcome."""
    level = FALSE_ALARM_RATE / len(ours.columns)
    return [_compare(name, ours[name].dropna(), mesa[name].dropna(), level) for name in ours.columns]


def _compare(outcome: str, ours: pd.Series, mesa: pd.Series, level: float) -> Comparison:
    # Pooled, because faithful models share one variance, and a few Mesa runs can miss a rare loss altogether.
    freedom = len(ours) + len(mesa) - 2
    variance = (len(ours) * ours.var(ddof=0) + len(mesa) * mesa.var(ddof=0)) / freedom
    error = math.sqrt(variance * (1 / len(ours) + 1 / len(mesa)))
    margin = stats.t.isf(level / 2, freedom) * error
    return Comparison(outcome, float(ours.mean()), float(mesa.mean()), float(margin))
