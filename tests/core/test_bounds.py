"""Compiled code has no bounds checks, so these tests compile it again with them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Unoptimised code also shows that the golden results do not depend on what LLVM is told about aliasing.
CHECKED = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0", "PYTHONPATH": str(ROOT)}
TESTS = {
    "colony": [
        "test_invariants.py::test_every_raid_adds_up",
        "test_invariants.py::test_the_largest_battle_keeps_its_books",
    ],
    "kingdom": ["test_whole_games.py::test_hp_stays_in_bounds_limits_hold_and_gold_is_conserved"],
}
READ = """
import numpy as np
from balance.core.compile import kernel, rule
from balance.core.records import new_record, record

@rule
def item(holder, row, column):
    return holder.items[row, column]

@kernel
def read(holder, row, column):
    return item(holder, row, column)

holder = new_record(record(before=int, items=(int, (2, 3)), after=int))
holder.items = [[1, 2, 3], [4, 5, 6]]
for place in [(0, 0), (0, 2), (1, 1), (-1, 0), (0, -1), (0, 3), (2, 0)]:
    try:
        print(read(holder, *place))
    except IndexError:
        print("out")
"""


def test_a_bounds_check_catches_an_index_past_either_end(tmp_path):
    (tmp_path / "read.py").write_text(READ)
    shown = subprocess.check_output([sys.executable, tmp_path / "read.py"], env=CHECKED, text=True)
    assert shown.split() == ["1", "3", "5", "out", "out", "out", "out"]


@pytest.mark.parametrize("game", TESTS)
def test_no_index_is_out_of_range_in_random_or_golden_games(game):
    tests = [f"tests/games/{game}/{one}" for one in TESTS[game]]
    golden = f"tests/promises/test_golden.py::test_results_change_only_with_the_ruleset[{game}]"
    command = [sys.executable, "-m", "pytest", "-qx", "--tb=short", "-p", "no:cacheprovider", golden, *tests]
    done = subprocess.run(command, cwd=ROOT, env=CHECKED, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
