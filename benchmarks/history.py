"""CPU time against another commit's, with the two taking turns so that the machine's pace cancels."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Spread
from benchmarks.waits import ROOT, waits

_WAIT_REPEATS = 3
WORK = {"colony/town": 3000, "kingdom": 200}
"""Runs of each preset in one repeat."""
# It uses only what every release has. A kingdom that falls counts for as long as it lasted.
_TIMER = """
import sys, time, balance
name, runs, seed = sys.argv[1], *map(int, sys.argv[2:])
scenario = balance.load(name)
balance.simulate(scenario, runs=2, jobs=1, progress=False)
start = time.process_time()
result = balance.simulate(scenario, runs=runs, seed=seed, jobs=1, progress=False)
print((time.process_time() - start) / result.runs["lasted"].sum())
"""


def against(commit: str, repeats: int) -> dict[str, Spread]:
    """Give our time as a multiple of a commit's: for each preset per unit of game time, and for whole commands."""
    with TemporaryDirectory() as folder:
        archive = _run(["git", "archive", "--end-of-options", commit, "balance"], ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        ratios = {}
        for name, runs in WORK.items():
            times = [
                [
                    float(_run([sys.executable, "-c", _TIMER, name, str(runs), str(seed)], tree))
                    for tree in (ROOT, Path(folder))
                ]
                for seed in range(repeats)
            ]
            ratios[name] = Spread.of(ours / theirs for ours, theirs in times)
        return ratios | waits(Path(folder), min(repeats, _WAIT_REPEATS))


def _run(command: list[str], tree: Path) -> bytes:
    done = subprocess.run(
        command, cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)}, capture_output=True, check=False
    )
    if done.returncode:
        raise SystemExit(f"{command[0]} failed in {tree}:\n{done.stderr.decode(errors='replace')}")
    return done.stdout
