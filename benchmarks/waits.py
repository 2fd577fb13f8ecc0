"""The CPU time of whole commands, from the process's start to the written report."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Spread

ROOT = Path(__file__).resolve().parent.parent
_GRID = (
    *("--grid", f"server.max_raiders={','.join(map(str, range(10, 110, 5)))}"),
    *("--grid", f"server.raid_difficulty={','.join(map(str, range(1, 11)))}"),
)
COMMANDS = {
    "forecast colony/town": ("forecast", "colony/town"),
    "run colony --runs 200": ("run", "colony", "--runs", "200"),
    "sweep of 200 cells by 20 runs": ("sweep", "colony/town", *_GRID, "--runs", "20"),
    "tune server-settings.toml": ("tune", str(ROOT / "configs/tuning/server-settings.toml")),
}


def waits(other: Path, repeats: int) -> dict[str, Spread]:
    """Give each command's CPU time here as a multiple of that in another tree. Both have compiled already."""
    ratios = {}
    for name, command in COMMANDS.items():
        turns = [[cpu_seconds(command, tree) for tree in (ROOT, other)] for _ in range(repeats)]
        ratios[name] = Spread.of(ours / theirs for ours, theirs in turns)
    return ratios


def cpu_seconds(command: tuple[str, ...], tree: Path) -> float:
    with TemporaryDirectory() as folder:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [sys.executable, "-m", "balance", *command],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(tree)},
            capture_output=True,
            check=True,
        )
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
