"""Working in the background, so that the page stays live, and a new move cancels the old work."""

import threading
import time
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from contextvars import Context
from functools import partial

from balance.core.errors import InputError
from balance.core.version import VERSION
from balance.run.progress import Progress

Update = Callable[[], object]
"""A change to the page."""
Work = Callable[[Progress], Iterable[Update]]
_SETTLING_SECONDS = 0.03  # a slider that is dragged makes many moves, of which only the last is worked on


class Lane:
    """Runs jobs, each on a thread of its own. Only the latest may change the page, and the others stop.

    Args:
        context: The context that jobs run in, which holds the processes of a user's game.
        schedule: Has the page's own thread make an update.
        advanced: Shows a stage's name, its runs done and its total.
        failed: Shows the error that ended a job.
    """

    def __init__(
        self,
        context: Context,
        schedule: Callable[[Update], object],
        advanced: Callable[[str, int, int], object],
        failed: Callable[[InputError], object],
    ) -> None:
        self._context, self._schedule, self._advanced, self._failed = context, schedule, advanced, failed
        self._latest: Work | None = None

    def cancel(self) -> None:
        self._latest = None

    def start(self, work: Work) -> threading.Thread:
        """Start a job, which is given a `progress` for its studies, and yields updates."""
        self._latest = work
        thread = threading.Thread(target=self._context.copy().run, args=(self._run, work), daemon=True)
        thread.start()
        return thread

    def _run(self, work: Work) -> None:
        def post(update: Update) -> None:
            if self._latest is not work:
                raise CancelledError
            self._schedule(lambda: self._latest is work and update())  # a move may come in between

        time.sleep(_SETTLING_SECONDS)
        with suppress(CancelledError):
            try:
                post(lambda: None)
                for update in work(lambda *news: post(partial(self._advanced, *news))):
                    post(update)
            except Exception as error:
                if self._latest is work:
                    post(partial(self._failed, as_input_error(error)))


def as_input_error(error: Exception) -> InputError:
    """Word any error for the page. A fault of our own also prints its traceback."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, OSError):
        return InputError(f"{error.strerror or error}.")
    traceback.print_exception(error)
    return InputError(
        f"This is a fault in balance {VERSION}, and not in your input. Its traceback has been printed."
    )
