"""Spreading batches over joblib's threads, or over a Dask cluster."""

import math
import pickle
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any, Self

import joblib

from balance.core.errors import InputError, whole_number
from balance.core.version import VERSION
from balance.game import Game
from balance.game.registry import game_of
from balance.run import cluster
from balance.run.progress import Glimpse, compile_for, progress_bar
from balance.run.result import Result, estimate_text
from balance.run.tables import RAIDS, MemoryParts, Part, Parts, Span, make_part
from balance.scenario.model import Scenario

MAX_JOBS = 1024
MAX_BATCH = 100_000
_MAX_GLIMPSED = 2
_FIRST_CUTS = (10, 30, 100, 300)
_WAVE = 64  # batches a worker between two waits, which bounds what a slow disk can leave queued


@dataclass
class Cell:
    """A scenario, and where its runs go. Studies that need only metrics leave out the raids."""

    scenario: Scenario
    seed: int
    tables: Parts = field(default_factory=MemoryParts)
    keep_raids: bool = True

    @property
    def folder(self) -> Path | None:
        return self.tables.folder

    @cached_property
    def game(self) -> Game:
        return game_of(self.scenario)

    def result(self, runs: int) -> Result:
        return Result(self.scenario, self.seed, runs, self.tables, self.folder)


def _so_far(cells: Sequence[Cell]) -> str:
    """Estimate the game's goal, or else its first metric, from the runs that each cell has."""
    name = cells[0].game.goal(cells[0].scenario) or cells[0].game.metrics[0].name
    texts = [estimate_text(cell.result(cell.tables.stored), name) for cell in cells if cell.tables.stored]
    return f"So far, {name}: {' and '.join(texts)}" if texts else ""


def play_batch(scenario: Scenario, seed: int, span: Span, encoded: bool) -> Part:
    """Do the unit of work. It returns its tables, so a worker needs no disk."""
    game = game_of(scenario)
    return make_part(game.play(scenario, seed, *span), game, encoded)


def _play_remotely(packed: bytes, release: tuple[str, int], *batch: Any) -> Part:
    """Play a batch on a cluster's worker, once that is known to have the same rules."""
    _, scenario = pickle.loads(packed) if release[0] == VERSION else (None, None)
    if scenario is None or game_of(scenario).ruleset != release[1]:
        raise InputError(
            f"A worker has balance {VERSION}, but this is {release[0]} with ruleset {release[1]}. "
            "Install the same release on every worker."
        )
    return play_batch(scenario, *batch)


class Workers:
    """`jobs` counts as in joblib: -1 is every core. Use as a context manager."""

    def __init__(
        self,
        jobs: int = -1,
        scheduler: str | None = None,
        batch_size: int | None = None,
        progress: bool | None = None,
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
        self._compiled: set[str] = set()

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._client = self._stack.enter_context(cluster.connect(self._scheduler))
            self.count = cluster.threads(self._client)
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
        for cell, _ in needs:
            if self._client is None and cell.scenario.game not in self._compiled:
                compile_for(cell.scenario)
                self._compiled.add(cell.scenario.game)

        total = sum(span.stop - span.start for _, span in needs)
        watched = len(needs) <= _MAX_GLIMPSED and not quiet and self.progress is not False
        batches = [(cell, piece) for cell, span in needs for piece in self._split(cell, span, total, watched)]
        glimpse: Glimpse = str
        if watched:
            glimpse = partial(_so_far, [cell for cell, _ in needs])
            batches.sort(key=lambda batch: batch[1].start)  # in turns, so that both estimates show early
        with progress_bar(label, total, False if quiet else self.progress, glimpse) as advance:
            for first in range(0, len(batches), _WAVE * self.count):
                wave = batches[first : first + _WAVE * self.count]
                with warnings.catch_warnings(), closing(self._play(wave)) as parts:  # type: ignore[type-var]
                    # After an error or Ctrl-C, joblib warns of the tasks that it cancels.
                    warnings.filterwarnings("ignore", ".*tasks.*", UserWarning, "joblib")
                    for (cell, span), part in zip(wave, parts, strict=True):
                        if not cell.keep_raids:
                            del part[RAIDS]
                        cell.tables.add(span, part)
                        advance(span.stop - span.start)

    def _split(self, cell: Cell, span: Span, total: int, watched: bool) -> Iterator[Span]:
        """Batches of the game's usual size, or smaller where a small job would leave workers idle."""
        usual = cell.game.batch_size(cell.scenario)
        size = self._batch_size or max(1, usual // 8, min(usual, -(-total // (4 * self.count))))
        runs = span.stop - span.start
        if span.start < cell.tables.stored:  # the shorter sums of a stored part come in one piece
            size = runs
        elif self._batch_size is None and runs > size * self.count:  # equally many for each worker
            size = math.ceil(runs / (self.count * math.ceil(runs / (size * self.count))))
        # A model in plain Python may be slow, so small batches go first and give an early estimate.
        unsized = self._batch_size is None and not cell.game.compiles and not cell.tables.stored
        cuts = {*range(span.start, span.stop, size), span.stop, *(_FIRST_CUTS if unsized and watched else ())}
        return starmap(Span, pairwise(sorted(cut for cut in cuts if cut <= span.stop)))

    def _play(self, batches: Sequence[tuple[Cell, Span]]) -> Iterator[Part]:
        if self._client is None:
            # Kernels release the GIL, so threads scale like processes, and start at once.
            yield from joblib.Parallel(self.count, "threading", return_as="generator", batch_size=1)(
                joblib.delayed(play_batch)(cell.scenario, cell.seed, span, cell.tables.encoded)
                for cell, span in batches
            )
        else:
            tasks = (
                (
                    cluster.packed(cell.game, cell.scenario),
                    (VERSION, cell.game.ruleset),
                    cell.seed,
                    span,
                    cell.tables.encoded,
                )
                for cell, span in batches
            )
            yield from cluster.results(self._client, _play_remotely, tasks)
