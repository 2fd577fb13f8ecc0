"""A game in an installed package, with a compiled kernel, found by its entry point."""

import os
import subprocess
import sys

import numpy as np
import pytest

import balance

FORT = """
from pathlib import Path

import numba
import numpy as np

import balance


class Siege(balance.Scenario):
    days: int = balance.chosen(10, "The horizon.", "days", (1, 100))
    breach: float = balance.assumed(0.1, "The chance of a breach each day.", "", (0, 1), (0.05, 0.2))


@numba.njit(nogil=True)
def fall(rng, days, breach):
    for day in range(1, days + 1):
        if rng.random() < breach:
            return day
    return days + 1


class Fort(balance.Game):
    scenario, horizon, ruleset, default_runs = Siege, "days", 3, 4000
    presets = Path(__file__).parent / "presets"
    metrics = (balance.Metric("held", "share", "Forts that held", bounds=(0, 1), binary=True, stored_as="survived"),)

    def simulate(self, scenario, batch):
        days = np.array([fall(rng, scenario.days, scenario.breach) for rng in batch.generators()])
        return {"survived": days > scenario.days, "lasted": np.minimum(days, scenario.days)}
"""
USE = """
import balance, sys
balance.testing.check_game("fort")
listed = balance.show().data
assert listed["fort/long"] == "A long siege" and "ModuleNotFoundError" in listed["broken"], listed
result = balance.simulate("fort/long", out="here")
assert (result.count, result.ruleset, list(result.summary().index)) == (4000, 3, ["held"])
assert abs(result.summary().loc["held", "estimate"] - 0.9**20) < 0.02
"""


def test_an_installed_game_is_found_played_and_then_read_without_its_package(tmp_path):
    files = {
        "fortress/__init__.py": FORT,
        "fortress/presets/long.toml": "# A long siege\ndays = 20\n",
        "fortress-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: fortress\nVersion: 1\n",
        "fortress-1.dist-info/entry_points.txt": "[balance.games]\nfort = fortress:Fort\nbroken = gone:Game\n",
    }
    for name, text in files.items():
        (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "site" / name).write_text(text)
    path = os.pathsep.join(filter(None, [str(tmp_path / "site"), os.environ.get("PYTHONPATH")]))
    subprocess.run(
        [sys.executable, "-c", USE], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True
    )
    assert "Forts that held" in balance.report(balance.read(tmp_path / "here")).read_text("utf-8")


class Dice(balance.Scenario):
    sides: int = 6


@pytest.mark.parametrize(
    ("column", "fault"),
    [
        (lambda batch: batch.uniform("roll") + (len(batch) == 1), "in batches of 1"),
        (lambda batch: np.zeros(len(batch)), "Another seed"),
        (lambda batch: batch.uniform("roll") + 1, "leaves its bounds"),
    ],
)
def test_the_contract_test_can_fail(column, fault):
    class Faulty(balance.Game):
        scenario = Dice
        metrics = (balance.Metric("roll", "share", "The roll", bounds=(0, 1)),)

        def simulate(self, scenario, batch):
            return {"roll": column(batch)}

    with pytest.raises(AssertionError, match=fault):
        balance.testing.check_game(Faulty)
