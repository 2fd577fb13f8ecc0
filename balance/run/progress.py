"""A progress bar for a terminal or a notebook, and notices on the way."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from balance.core.formatting import printable

Advance = Callable[[int], None]
Progress = bool | Callable[[str, int, int], object] | None
"""The option `progress`, which `Options` describes."""
Glimpse = Callable[[], str]
"""A function that summarises the runs so far in a few words, for the progress bar."""
_GLIMPSE_COST_SHARE = 0.02
_FIRST_LINE_SECONDS = 1.0
_NOTEBOOK_REFRESH_SECONDS = 0.2


_LOG = logging.getLogger("balance")
_LOG.addHandler(logging.NullHandler())


def warn(notes: Iterable[str]) -> None:
    """Log a study's notes before its work starts. The command prints them; in Python, they are on the result."""
    for note in notes:
        _LOG.warning("%s", note)


@contextmanager
def without_warnings() -> Iterator[None]:
    """Suppress the warnings of a nested study, which would repeat those of the outer one."""
    was, _LOG.disabled = _LOG.disabled, True
    try:
        yield
    finally:
        _LOG.disabled = was


def notify(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(label: str, total: int, wanted: Progress, glimpse: Glimpse = str) -> Iterator[Advance]:
    """Yield a function that counts finished runs. With `wanted` None, the bar shows only where someone is watching."""
    console = Console(stderr=True)
    if callable(wanted):
        counts = list[int]()

        def tell(runs: int) -> None:
            counts.append(runs)
            wanted(label, sum(counts), total)

        yield tell
    elif wanted is False or (wanted is None and not (console.is_terminal or console.is_jupyter)):
        yield lambda runs: None
    elif console.is_terminal or console.is_jupyter:
        bar = (_NotebookProgress if console.is_jupyter else bars.Progress)(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(20),
            bars.MofNCompleteColumn(table_column=Column(no_wrap=True)),  # so that only the bar shrinks
            bars.TimeRemainingColumn(table_column=Column(no_wrap=True)),
            bars.TextColumn("{task.fields[so_far]}", markup=False),
            console=console,
            transient=True,
            redirect_stdout=False,
        )
        with bar:
            task, so_far = bar.add_task(printable(label), total=total, so_far=""), _throttled(glimpse)
            yield lambda runs: bar.update(task, advance=runs, so_far=so_far())
    else:
        yield _log_lines(label, total, glimpse)


def _throttled(glimpse: Glimpse) -> Glimpse:
    """Cache `glimpse`, which reads every run, and refresh it so seldom that it takes about 2 % of the time."""
    text, due = "", 0.0

    def latest() -> str:
        nonlocal text, due
        if (started := time.monotonic()) >= due:
            text = glimpse()
            due = started + (time.monotonic() - started) / _GLIMPSE_COST_SHARE
        return text

    return latest


def _log_lines(label: str, total: int, glimpse: Glimpse) -> Advance:
    """Report progress as lines for a log or a pipe: after a second, and whenever the elapsed time has doubled."""
    done, started, wait = 0, time.monotonic(), _FIRST_LINE_SECONDS

    def advance(runs: int) -> None:
        nonlocal done, wait
        done += runs
        if (elapsed := time.monotonic() - started) >= wait and done < total:
            wait = 2 * elapsed
            notify(printable(f"{label}: {done:,} of {total:,}. {glimpse()}".strip()))

    return advance


class _NotebookProgress(bars.Progress):
    """Shows the bar through a display handle. Rich's own live display, like tqdm's, needs ipywidgets."""

    def start(self) -> None:
        from IPython.display import display

        self._handle, self._shown_at = display(self, display_id=True), 0.0

    def update(self, *task: Any, **changes: Any) -> None:
        super().update(*task, **changes)
        if time.monotonic() - self._shown_at > _NOTEBOOK_REFRESH_SECONDS:
            self._shown_at = time.monotonic()
            self._handle.update(self)

    def stop(self) -> None:
        self._handle.update({"text/html": ""}, raw=True)
