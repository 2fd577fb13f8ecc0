"""The CPU time of whole commands, from the process's start. Each measure takes the folder that holds a `balance`."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.processes import PROBE

ROOT = Path(__file__).resolve().parent.parent
_SMALL_RUN = ("-m", "balance", "run", "colony", "--runs", "200")
_SWEEP = (
    *("-m", "balance", "sweep", "colony/town", "--runs", "20"),
    *("--grid", f"server.max_raiders={','.join(map(str, range(10, 110, 5)))}"),
    *("--grid", f"server.raid_difficulty={','.join(map(str, range(1, 11)))}"),
)


@contextmanager
def _python(tree: Path, *arguments: str, **environment: str) -> Iterator[subprocess.Popen[bytes]]:
    """Run Python in an empty folder, with the `balance` of a tree, and wait for it to succeed."""
    with TemporaryDirectory() as folder:
        settings = os.environ | {"PYTHONPATH": str(tree), "PYTHONUNBUFFERED": "1"} | environment
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([sys.executable, *arguments], cwd=folder, env=settings, **pipes) as process:
            yield process
            errors = process.communicate()[1]
        if process.returncode:
            raise SystemExit(f"{' '.join(arguments)} failed in {tree}:\n{errors.decode(errors='replace')}")


def to_the_end(tree: Path, arguments: tuple[str, ...], **environment: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with _python(tree, *arguments, **environment):
        pass
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def to_the_answer(tree: Path) -> float:
    """Give the CPU time of a small run when it first prints a figure with its interval."""
    with _python(tree, *_SMALL_RUN) as process:
        next(line for line in process.stdout if b"%" in line and b" to " in line)
        return sum(psutil.Process(process.pid).cpu_times()[:2])


def outside_kernels(tree: Path) -> float:
    """Give the CPU time of the default run, less that of its kernels."""
    with TemporaryDirectory() as folder:
        whole = to_the_end(tree, (str(PROBE), figures := f"{folder}/figures.json", "colony"))
        return whole - json.loads(Path(figures).read_text())["kernel_cpu_seconds"]


def cold_compile(tree: Path, game: str) -> float:
    with TemporaryDirectory() as empty:
        script = f"import balance; balance.simulate({game!r}, runs=1, jobs=1)"
        return to_the_end(tree, ("-c", script), NUMBA_CACHE_DIR=empty)


WAITS: dict[str, Callable[[Path], float]] = {
    "forecast colony/town": partial(to_the_end, arguments=("-m", "balance", "forecast", "colony/town")),
    "run colony --runs 200, until its answer": to_the_answer,
    "run colony --runs 200, with its report": partial(to_the_end, arguments=_SMALL_RUN),
    "sweep of 200 cells by 20 runs": partial(to_the_end, arguments=_SWEEP),
    "default run, outside the kernels": outside_kernels,
}
COMPILES = {f"cold compile of the {game}": partial(cold_compile, game=game) for game in ("colony", "kingdom")}
