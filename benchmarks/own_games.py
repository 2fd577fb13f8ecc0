"""What it costs to play a user's game: a plain function, a program, and a batch function."""

import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import balance
from benchmarks.timing import Spread, timed

ROOT = Path(__file__).parents[1]
_SHORT_RUNS, _LONG_RUNS, _PROGRAM_RUNS, _BATCH_RUNS = 20_000, 200_000, 10_000, 200_000


def hundred_microseconds(throws: int = 200) -> dict[str, int | bool]:
    total = sum(random.randint(1, 6) for _ in range(throws))
    return {"total": total, "high": total > 3.5 * throws}


@dataclass(frozen=True)
class OwnGames:
    bare_loop_microseconds: Spread
    one_core_against_a_bare_loop: Spread
    every_core_against_one: Spread
    program_seconds_for_10_000_runs: Spread | None
    batch_microseconds: Spread


def _seconds(source: object, runs: int, jobs: int) -> float:
    return timed(lambda: balance.simulate(source, runs=runs, jobs=jobs, progress=False).summary())[0]


def measure(repeats: int) -> OwnGames:
    """Time each in wall-clock time, with its trial, its processes' start and its summary."""
    _seconds(hundred_microseconds, 10, 1)  # the imports
    loops, overheads, gains = [], [], []
    for _ in range(repeats):
        loop = timed(lambda: [hundred_microseconds() for _ in range(_SHORT_RUNS)])[0] / _SHORT_RUNS
        one = _seconds(hundred_microseconds, _SHORT_RUNS, 1) / _SHORT_RUNS
        loops.append(1e6 * loop)
        overheads.append(one / loop)
        gains.append(
            _seconds(hundred_microseconds, _LONG_RUNS, 1) / _seconds(hundred_microseconds, _LONG_RUNS, -1)
        )
    program = (_seconds(ROOT / "examples/pig/pig.toml", _PROGRAM_RUNS, -1) for _ in range(repeats))
    batch = (_seconds(ROOT / "examples/outpost.py", _BATCH_RUNS, 1) for _ in range(repeats))
    return OwnGames(
        Spread.of(loops),
        Spread.of(overheads),
        Spread.of(gains),
        Spread.of(program) if shutil.which("node") else None,
        Spread.of(1e6 * seconds / _BATCH_RUNS for seconds in batch),
    )
