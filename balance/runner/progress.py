"""A progress bar for a terminal or a notebook, and notices on the way."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape

from rich import progress as bars
from rich.console import Console

Advance = Callable[[int], None]
_NOTEBOOK_REFRESH_SECONDS = 0.2


_LOG = logging.getLogger("balance")
_LOG.addHandler(logging.NullHandler())


def warn(notes: Iterable[str]) -> None:
    """Log a study's notes before its work starts. The command prints them; in Python, they are on the result."""
    for note in notes:
        _LOG.warning("%s", note)


def notify(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(label: str, total: int, wanted: bool | None) -> Iterator[Advance]:
    """Yields a function that counts finished runs. With `wanted` None, the bar shows only where someone is watching."""
    console = Console(stderr=True)
    if wanted is False or (wanted is None and not (console.is_terminal or console.is_jupyter)):
        yield lambda runs: None
    elif console.is_jupyter:
        with _notebook_bar(label, total) as advance:
            yield advance
    else:
        columns = (
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
        )
        timer = bars.TimeRemainingColumn(elapsed_when_finished=True)
        with bars.Progress(
            *columns, timer, console=console, transient=console.is_terminal, redirect_stdout=False
        ) as bar:
            task = bar.add_task(label, total=total)
            yield lambda runs: bar.advance(task, runs)


@contextmanager
def _notebook_bar(label: str, total: int) -> Iterator[Advance]:
    """Plain HTML, which needs no widget extension."""
    from IPython import display

    done, shown_at = 0, 0.0

    def picture() -> object:
        return display.HTML(
            f'{escape(label)} <progress value="{done}" max="{total}"></progress> {done:,} of {total:,}'
        )

    def advance(runs: int) -> None:
        nonlocal done, shown_at
        done += runs
        if time.monotonic() - shown_at > _NOTEBOOK_REFRESH_SECONDS:
            shown_at = time.monotonic()
            handle.update(picture())

    handle = display.display(picture(), display_id=True)
    try:
        yield advance
    finally:
        handle.update(display.HTML(""))
