"""Choosing a folder whose stored runs may be reused.

A user's game may depend on code or data that has changed. So unless a game is `resumable`, its stored runs are
simulated again and compared: all that the job may use, or with `resume` a sample. A folder whose runs differ is
left untouched.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa

from balance.game.registry import game_of
from balance.game.rows import differing_column
from balance.run import store
from balance.run.manifest import Manifest, read_manifest
from balance.run.table_files import FolderParts, TableFiles
from balance.run.tables import NO_ROWS, RUNS, SUMS, MemoryParts, Span
from balance.run.workers import Cell, Workers
from balance.scenario.model import Scenario

# The sample is a tenth of a cell's runs, from 8 to 1,000, in stretches that are spread evenly over them.
_STRETCHES, _SAMPLE_SHARE, _STRETCH_RUNS = 4, 0.1, (2, 250)


class _RunsDiffer(Exception):
    """The game no longer gives the stored runs."""


class _ComparingParts(MemoryParts):
    """A store that compares newly simulated runs of `span` with the `original` ones, and raises if they differ."""

    def __init__(self, original: FolderParts, span: Span) -> None:
        super().__init__()
        self.original, self.span = original, span

    def missing(self, runs: int) -> Span | None:
        return self.span

    def _put(self, table: str, span: Span, content: pa.Table) -> None:
        if table == SUMS:
            super()._put(table, span, content)
        elif differing_column(content, self._stored(table, span)):
            raise _RunsDiffer

    def _stored(self, table: str, span: Span) -> pa.Table:
        return self.original.read(table, span) if table in (RUNS, *self.original.details) else NO_ROWS

    def _get(self, table: str, span: Span, columns: Sequence[str] | None) -> pa.Table:
        return (
            super()._get(table, span, columns) if table == SUMS else self.original.read(table, span, columns)
        )

    def compare_timelines(self) -> None:
        """Compare the sums, which are stored only for whole parts from run 0."""
        start, stop = self.span
        if start == 0 and not self.original.missing(stop) and self.sums(stop) != self.original.sums(stop):
            raise _RunsDiffer


def _sample(parts: FolderParts, has_timeline: bool) -> list[Span]:
    """Choose the spans of stored runs to check. A timeline can be checked only on the whole first part."""
    size = min(parts.stored, int(np.clip(parts.stored * _SAMPLE_SHARE / _STRETCHES, *_STRETCH_RUNS)))
    starts = np.unique(np.linspace(0, parts.stored - size, _STRETCHES).astype(int)).tolist()
    spans = [Span(start, start + size) for start in starts]
    return [*spans[1:], parts.spans[0]] if has_timeline else spans


def _stored_runs_match(
    stored: Sequence[tuple[Scenario, FolderParts]], seed: int, runs: int, resume: bool, workers: Workers
) -> bool:
    """Simulate stored runs again, and tell whether they match. `runs` is the most that the job may use of each cell."""
    if resume:
        spans = [_sample(parts, bool(game_of(scenario).curves)) for scenario, parts in stored]
    else:
        ends = (
            next((span.stop for span in parts.spans if span.stop >= runs), parts.stored)
            for _, parts in stored
        )
        spans = [[Span(0, end)] for end in ends]
    repeats = [
        (scenario, _ComparingParts(parts, span))
        for (scenario, parts), some in zip(stored, spans, strict=True)
        for span in some
    ]
    try:
        orders = [(Cell(scenario, seed, repeat), repeat.span.stop) for scenario, repeat in repeats]
        workers.fill(orders, "Simulating the stored runs again", quiet=resume)
        for _, repeat in repeats:
            repeat.compare_timelines()
    except _RunsDiffer:
        return False
    return True


def _stored_cells(
    folder: Path, manifest: Manifest, scenarios: Sequence[Scenario]
) -> list[tuple[Scenario, FolderParts]]:
    """List the scenarios that have runs in `folder` and whose game is not resumable, each with those runs."""
    if all(game_of(one).resumable for one in scenarios):
        return []
    files, hashes = TableFiles(folder), store.stored_hashes(read_manifest(folder), manifest) or [""]
    unsure = {name: one for name, one in zip(hashes, scenarios, strict=True) if not game_of(one).resumable}
    return [(scenario, parts) for name, scenario in unsure.items() if (parts := files.parts(name)).stored]


@contextmanager
def folder_to_fill(
    out: store.Out,
    name: str,
    manifest: Manifest,
    scenarios: Sequence[Scenario],
    workers: Workers,
    *,
    most_runs: int,
    resume: bool,
) -> Iterator[Path | None]:
    """Choose and lock the output folder for some scenarios. Any runs of theirs that it holds are safe to reuse."""
    outdated: set[Path] = set()
    while folder := store.folder_for(out, name, manifest, outdated):
        with store.claim(folder, manifest):
            if _stored_runs_match(
                _stored_cells(folder, manifest, scenarios), manifest["seed"], most_runs, resume, workers
            ):
                yield folder
                return
        if out is not True:
            raise store.refusal(
                folder,
                f"holds runs that the game {manifest['game']} no longer gives: its code or data has changed",
            )
        outdated.add(folder)
    yield None
