"""Spreading batches over joblib's threads, or over a Dask cluster.

Compiled games release the GIL, so threads scale like processes, and start at once. Any other game is played on one
thread until the job proves long, and then each thread hands its batches to a process.
"""

import math
import pickle
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from contextvars import copy_context
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any, NamedTuple, Self

import joblib

from balance.calling.supervisor import supervised
from balance.core.errors import InputError, whole_number
from balance.core.version import VERSION
from balance.game import Game, Tables
from balance.game.inference import goal_of
from balance.game.outputs import Shape
from balance.game.playing import difference, game_context, play
from balance.game.registry import game_of
from balance.run import cluster
from balance.run.estimates import estimate_text
from balance.run.progress import Glimpse, Progress, progress_bar
from balance.run.result import Result
from balance.run.tables import RUNS, SUMS, MemoryParts, Part, Parts, Span, make_part
from balance.scenario.model import Scenario

MAX_JOBS = 1024
MAX_BATCH = 100_000
_MAX_GLIMPSED = 2
_FIRST_RUNS = 10  # of a cell whose speed is not yet known
_BATCH_SECONDS, _BATCH_ROWS, _BATCH_RUNS = 0.4, 100_000, 10_000
_LONG_SECONDS = 2.0  # of play, which repays starting processes
# A wave is the work between two waits, so its size bounds what a slow disk can leave queued in memory.
_WAVE, _WAVE_ROWS = 64, 1_000_000  # for each worker


@dataclass
class Cell:
    """A scenario, and where its runs go. Studies that need only metrics leave out the tables of details."""

    scenario: Scenario
    seed: int
    tables: Parts = field(default_factory=MemoryParts)
    keep_details: bool = True
    shape: Shape = field(default_factory=Shape)

    @property
    def folder(self) -> Path | None:
        return self.tables.folder

    @cached_property
    def game(self) -> Game:
        return game_of(self.scenario)

    def add(self, span: Span, played: "Played") -> None:
        """Store a batch, once it is known to have the same keys as those before it."""
        with game_context(self.game):
            self.shape += played.shape
        self.tables.add(
            span, played.part if self.keep_details else {name: played.part[name] for name in (RUNS, SUMS)}
        )

    def result(self, runs: int) -> Result:
        return Result(self.scenario, self.seed, runs, self.tables, self.folder)


Work = tuple[Cell, Span]


def _runs_in(work: Sequence[Work]) -> int:
    return sum(span.stop - span.start for _, span in work)


def _so_far(cells: Sequence[Cell]) -> str:
    """Estimate the game's goal, or else its first metric, from the runs that each cell has."""
    name = goal_of(cells[0].game) or cells[0].game.metrics[0].name
    texts = [estimate_text(cell.result(cell.tables.stored), name) for cell in cells if cell.tables.stored]
    return f"So far, {name}: {' and '.join(texts)}" if texts else ""


class Played(NamedTuple):
    """A batch's tables, with the time that it took and the rows that it gave."""

    part: Part
    seconds: float
    rows: int
    shape: Shape


def play_batch(scenario: Scenario, seed: int, span: Span, first: Tables | None = None) -> Played:
    """Do the unit of work. It returns its tables, so a worker needs no disk.

    `first` holds the batch's first runs as another machine played them.
    """
    game, started = game_of(scenario), time.perf_counter()
    tables = play(game, scenario, seed, *span)
    if first and (key := difference(tables, first)):
        raise InputError(
            f"The game {game.name} gives another {key!r} on the cluster than here. It may read a file that differs "
            "there, loop over a set of texts, or change one module's variables from another."
        )
    seconds, rows = time.perf_counter() - started, sum(map(len, (tables.runs, *tables.details.values())))
    return Played(make_part(tables, game), seconds, rows, getattr(tables, "shape", Shape()))


def _attempt(*batch: Any) -> Played | InputError:
    """Hand back a game's error, so that the earliest run's is the one raised, whichever thread meets one first."""
    try:
        return play_batch(*batch)
    except InputError as error:
        return error


def _batch_size(span: Span, played: Played) -> int:
    """Work out from one batch how many runs make a good one: long enough to repay its start, yet quick to stop."""
    scale = min(_BATCH_SECONDS / max(played.seconds, 1e-6), _BATCH_ROWS / played.rows)
    return max(1, min(_BATCH_RUNS, int(scale * (span.stop - span.start))))


def _first_runs(cell: Cell, span: Span) -> Tables | None:
    """Play a few runs of a user's game here, to hold a cluster's copy of that game to."""
    if cell.game.resumable or span.start:
        return None
    return Tables(play(cell.game, cell.scenario, cell.seed, 0, min(span.stop, _FIRST_RUNS)).runs)


def _play_remotely(packed: bytes, release: tuple[str, int], settings: dict[str, Any], *batch: Any) -> Played:
    """Play a batch on a cluster's worker, once that is known to have the same rules."""
    _, scenario = pickle.loads(packed) if release[0] == VERSION else (None, None)
    if scenario is None or game_of(scenario).ruleset != release[1]:
        raise InputError(
            f"A worker has balance {VERSION}, but this is {release[0]} with ruleset {release[1]}. "
            "Install the same release on every worker."
        )
    with supervised(**settings):
        return play_batch(scenario, *batch)


class Workers:
    """`jobs` counts as in joblib: -1 is every core. Use as a context manager."""

    def __init__(
        self,
        jobs: int = -1,
        scheduler: str | None = None,
        batch_size: int | None = None,
        progress: Progress = None,
    ) -> None:
        if whole_number("jobs", jobs, -MAX_JOBS, MAX_JOBS) == 0:
            raise InputError("jobs = 0 is not allowed: give the number of workers, or -1 for every core.")
        self.count = int(joblib.effective_n_jobs(jobs))
        self.progress = progress
        self._batch_size = (
            None if batch_size is None else whole_number("batch_size", batch_size, 1, MAX_BATCH)
        )
        self._scheduler, self._stack = scheduler, ExitStack()
        self._client: Any = None
        self._usual_size = 0  # the smallest batch size that the latest wave called for
        self._seconds = 0.0  # spent so far on games that need processes to use more than one core
        self._wave = 1  # batches for each worker in the next wave

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._client = self._stack.enter_context(cluster.connect(self._scheduler))
            self.count = cluster.threads(self._client)
        self._supervisor = self._stack.enter_context(supervised())
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def fill(
        self, orders: Sequence[tuple[Cell, int]], label: str = "Simulating", quiet: bool = False
    ) -> None:
        """Simulate whatever each cell lacks of its first so many runs."""
        cells = {id(cell.tables): (cell, runs) for cell, runs in orders}.values()
        needs = [(cell, span) for cell, runs in cells if (span := cell.tables.missing(runs))]
        if not needs:
            return
        total = _runs_in(needs)
        watched = len(needs) <= _MAX_GLIMPSED and not quiet and self.progress is not False
        glimpse: Glimpse = partial(_so_far, [cell for cell, _ in needs]) if watched else str
        if self._client is None and not self._usual_size:
            # Here, and not on a thread, so that Ctrl-C can stop a compile, and no batch's time includes one.
            play(needs[0][0].game, needs[0][0].scenario, needs[0][0].seed, 0, 1)
        sizes: dict[int, int] = {}
        wanted = False if quiet and not callable(self.progress) else self.progress
        with progress_bar(label, total, wanted, glimpse) as advance:
            while needs:
                is_alone = self._is_alone(needs)
                wave, needs = self._next_wave(needs, sizes, total, 1 if is_alone else self.count)
                seconds, rows = 0.0, 1
                with warnings.catch_warnings(), closing(self._play(wave, is_alone)) as results:  # type: ignore[type-var]
                    # After an error or Ctrl-C, joblib warns of the tasks that it cancels.
                    warnings.filterwarnings("ignore", ".*tasks.*", UserWarning, "joblib")
                    for (cell, span), played in zip(wave, results, strict=True):
                        cell.add(span, played)
                        sizes[id(cell)], seconds = _batch_size(span, played), seconds + played.seconds
                        rows = max(rows, played.rows * sizes[id(cell)] // (span.stop - span.start))
                        advance(span.stop - span.start)
                self._usual_size = min(sizes[id(cell)] for cell, _ in wave)
                if is_alone and self.count > 1:
                    # A batch game's cost for a run falls as its batches grow, so only full ones foretell the job.
                    is_full = all(span.stop - span.start > sizes[id(cell)] / 4 for cell, span in wave)
                    self._seconds += seconds
                    left = seconds * _runs_in(needs) / _runs_in(wave) if is_full else 0
                    self._supervisor.pool.is_spread = self._seconds + left > _LONG_SECONDS
                if not is_alone or (len(wave) > 1 and seconds < _BATCH_SECONDS / 4):
                    self._wave = min(_WAVE, 4 * self._wave, max(1, _WAVE_ROWS // rows))

    def _is_alone(self, needs: Sequence[Work]) -> bool:
        """Tell whether some work is still played on one thread."""
        if self._client is not None or self._supervisor.pool.is_spread:
            return False
        return not all(cell.game.resumable for cell, _ in needs)

    def _next_wave(
        self, needs: Sequence[Work], sizes: Mapping[int, int], total: int, threads: int
    ) -> tuple[list[Work], list[Work]]:
        """Cut the next batches from what the cells need. Returns them, and what is needed after them.

        A cell's first batch is timed before its others are cut. The first waves are short, so that sizes soon settle.
        """
        wave, later = list[Work](), list[Work]()
        length = max(self._wave * threads, min(len(needs), _MAX_GLIMPSED))
        for place, (cell, span) in enumerate(needs):
            if len(wave) >= length:
                later += needs[place:]
                break
            runs, count = span.stop - span.start, max(1, length // len(needs))
            if span.start < cell.tables.stored:  # the shorter sums of a stored part come in one piece
                size = runs
            elif self._batch_size:
                size = self._batch_size
            elif size := sizes.get(id(cell), 0):  # equally many for each worker, unless that makes them tiny
                size = max(size // 8, math.ceil(runs / (self.count * math.ceil(runs / (size * self.count)))))
            else:
                whole = runs <= max(2 * _FIRST_RUNS, min(self._usual_size, -(-total // self.count)))
                size, count = runs if whole else _FIRST_RUNS, 1
            cuts = [*range(span.start, span.stop, size), span.stop][: count + 1]
            wave += [(cell, piece) for piece in starmap(Span, pairwise(cuts))]
            later += [(cell, Span(cuts[-1], span.stop))] * (cuts[-1] < span.stop)
        return sorted(
            wave, key=lambda work: work[1].start
        ), later  # in turns, so that every estimate shows early

    def _play(self, batches: Sequence[Work], is_alone: bool) -> Iterator[Played]:
        if self._client is None:
            context = copy_context()
            parallel = joblib.Parallel(
                1 if is_alone else self.count, "threading", return_as="generator", batch_size=1
            )
            calls = (
                joblib.delayed(context.copy().run)(_attempt, cell.scenario, cell.seed, span)
                for cell, span in batches
            )
            with closing(parallel(calls)) as results:
                for played in results:
                    if isinstance(played, InputError):
                        raise played
                    yield played
        else:
            tasks = (
                (
                    cluster.packed(cell.game, cell.scenario),
                    (VERSION, cell.game.ruleset),
                    {"timeout": self._supervisor.timeout, "keep_going": self._supervisor.keep_going},
                    cell.seed,
                    span,
                    _first_runs(cell, span),
                )
                for cell, span in batches
            )
            yield from cluster.results(self._client, _play_remotely, tasks)
