"""The posterior sample of the battle's fitted values, which `python -m calibration.colony --write` makes."""

import numpy as np

from balance.games.colony.scenario.builds import DATA

FILE = DATA / "posterior.csv"
POSTERIOR = np.genfromtxt(FILE, delimiter=",", names=True)
"""Equally likely rows, with a field for each fitted key of the `battle` table."""


def interval(name: str) -> tuple[float, float]:
    """Give a fitted value's 90 % credible interval, to two digits."""
    values, tail = np.sort(POSTERIOR[name]), len(POSTERIOR) // 20
    return float(f"{values[tail]:.2g}"), float(f"{values[-1 - tail]:.2g}")
