"""CPU time against another commit's, with the two taking turns so that the machine's pace cancels."""

import compileall
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory

from benchmarks.timing import Spread
from benchmarks.waits import COMPILES, ROOT, WAITS

_SAME_PLAY = {
    "player.strategy": "balanced",
    "conduct.speed": 2.5,
    "growth.hp_per_level": 12,
    "heroes.guard.readiness": 0.9,
}
WORK = {
    "town-year": ("colony/town", {}, 3000),
    "kingdom-hour, each with its own defaults": ("kingdom", {}, 100),
    "kingdom-hour, with the same player and heroes": ("kingdom", _SAME_PLAY, 100),
}
"""The preset, its changes, and its runs in one turn."""
# It uses only what every release has. A kingdom that falls counts for as long as it lasted.
_TIMER = """
import json, sys, time, balance
scenario, runs = balance.load(sys.argv[1], json.loads(sys.argv[2])), int(sys.argv[3])
balance.simulate(scenario, runs=2, jobs=1, progress=False)
for seed in sys.stdin:
    start = time.process_time()
    result = balance.simulate(scenario, runs=runs, seed=int(seed), jobs=1, progress=False)
    print((time.process_time() - start) / result.runs["lasted"].sum(), flush=True)
"""


def against(commit: str, quick: bool) -> Iterator[tuple[str, Spread]]:
    """Give our time as a multiple of a commit's: for each game per unit of game time, and for whole commands."""
    with TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", "--end-of-options", commit, "balance"], cwd=ROOT, stdout=PIPE
        )
        if archive.returncode:
            raise SystemExit(f"Git found no balance/ at {commit}.")
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        trees = ROOT, Path(folder)
        for tree in trees:
            compileall.compile_dir(tree / "balance", quiet=1)  # as installing it would
        for name, work in WORK.items():
            yield name, _simulating(trees, *work, turns=3 if quick else 11)
        for measures, turns in ((WAITS, 1 if quick else 5), ({} if quick else COMPILES, 1)):
            for name, measure in measures.items():
                yield name, Spread.of(measure(ROOT) / measure(Path(folder)) for _ in range(turns))


def _simulating(
    trees: tuple[Path, Path], preset: str, changes: dict[str, object], runs: int, turns: int
) -> Spread:
    def seconds(timer: subprocess.Popen[str], seed: int) -> float:
        print(seed, file=timer.stdin, flush=True)
        return float(timer.stdout.readline())

    with ExitStack() as stack:
        line, pipes = (
            [sys.executable, "-c", _TIMER, preset, json.dumps(changes), str(runs)],
            {"stdin": PIPE, "stdout": PIPE, "text": True},
        )
        ours, theirs = (
            stack.enter_context(
                subprocess.Popen(line, cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)}, **pipes)
            )
            for tree in trees
        )
        ratios = [seconds(ours, seed) / seconds(theirs, seed) for seed in range(turns + 1)]
    return Spread.of(ratios[1:])  # in the first turn the other one may still be compiling
