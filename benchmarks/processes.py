"""What only a fresh process can show: compiling, starting, memory, and a whole `balance run`."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Spread, timed

PROBE = Path(__file__).with_name("probe.py")


@dataclass(frozen=True)
class WholeRun:
    """`balance run` on every core, from the process's start to its report."""

    scenario: str
    runs: int
    seconds: Spread
    outside_kernels: Spread
    """The share of that time in which no kernel was running."""
    peak_mb: Spread


def whole_run(scenario: str, runs: int, repeats: int) -> WholeRun:
    seconds, outside, memory = zip(*(_probe(scenario, runs) for _ in range(repeats)), strict=True)
    return WholeRun(scenario, runs, Spread.of(seconds), Spread.of(outside), Spread.of(memory))


def warm_start(scenario: str, repeats: int) -> Spread:
    return Spread.of(_first_result(scenario) for _ in range(repeats))


def cold_start(scenario: str) -> float:
    with TemporaryDirectory() as empty_cache:
        return _first_result(scenario, NUMBA_CACHE_DIR=empty_cache)


def _first_result(scenario: str, **environment: str) -> float:
    return _python("-c", f"import balance; balance.simulate({scenario!r}, runs=1, jobs=1)", **environment)


def _probe(scenario: str, runs: int) -> tuple[float, float, float]:
    with TemporaryDirectory() as folder:
        figures, out = Path(folder, "figures.json"), Path(folder, "out")
        seconds = _python(str(PROBE), str(figures), scenario, "--runs", str(runs), "--out", str(out))
        seen = json.loads(figures.read_text())
    return seconds, 1 - seen["kernel_seconds"] / seconds, seen["peak_mb"]


def _python(*arguments: str, **environment: str) -> float:
    command = [sys.executable, *arguments]
    seconds, process = timed(
        subprocess.run, command, env=os.environ | environment, capture_output=True, text=True
    )
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{process.stderr}")
    return seconds
