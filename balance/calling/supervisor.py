"""Deciding where a user's game runs, and keeping the processes that it runs in."""

import logging
import pickle
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from balance.calling.child import Child, Lost
from balance.calling.runs import IDLE, Code, Order, Row, load_again, sheltered
from balance.calling.worker import CannotTravel, Worker
from balance.core.errors import InputError, RunFailed, brief

DEFAULT_TIMEOUT = 60.0
_MAX_TIMEOUT = 1e6
Some = TypeVar("Some", bound=Child)


class Pool:
    """The child processes of one study or command. Each is lent to one thread at a time."""

    def __init__(self) -> None:
        self.is_spread = False
        """Whether the job has proved long enough for a process on every core."""
        self._idle: dict[Hashable, list[Any]] = defaultdict(list)
        self._all: list[Child] | None = []
        self._lock = threading.Lock()
        self._packed: dict[Any, bytes] = {}

    @contextmanager
    def lent(self, kind: Hashable, start: Callable[[], Some]) -> Iterator[Some]:
        """Lend an idle child of some kind, or else a new one."""
        with self._lock:
            if self._all is None:
                raise InputError("The job has been stopped.")
            child: Some = self._idle[kind].pop() if self._idle[kind] else start()
            self._all = [child, *(one for one in self._all if one is not child and not one.is_stopped)]
        try:
            yield child
        except BaseException:
            child.stop()
            raise
        if not child.is_stopped:
            self._idle[kind].append(child)

    def packed(self, game: object, code: Code) -> bytes:
        """Pickle a game's code once. The result is empty for a game that must stay in this process."""
        if game not in self._packed:
            try:
                self._packed[game] = _packed(code)
            except Exception as error:  # pickle raises errors of many kinds
                self.keep_here(game, f"cannot be copied to other processes ({type(error).__name__}: {error})")
        return self._packed[game]

    def keep_here(self, game: object, reason: str) -> None:
        """Play a game in this process from now on, and warn why."""
        self._packed[game] = b""
        logging.getLogger("balance").warning(
            "The game runs on one core, and with no timeout, as it %s.", reason
        )

    def close(self) -> None:
        with self._lock:
            children, self._all = self._all or [], None
        for child in children:
            child.stop()


@dataclass(frozen=True)
class _Reloaded:
    """Unpickles as a function that is taken from its file afresh, which suits more games than a copy does."""

    arguments: tuple[Any, str]

    def __reduce__(self) -> tuple[Any, ...]:
        return load_again, self.arguments


def _packed(code: Code) -> bytes:
    from balance.calling.packing import packed

    function, imports = code
    if imports and imports.is_unchanged:
        for name, value in vars(imports.module).items():
            if value is function:
                return pickle.dumps(_Reloaded((imports.path, name)))
    with sheltered(imports):
        return packed(code)


@dataclass(frozen=True)
class Supervisor:
    """How a study plays a user's game.

    Attributes:
        timeout: The seconds that one run may take, if the user has said.
        keep_going: Whether a failed run is recorded, and does not stop the job.
        isolated: Whether a plain function runs in a child process however short the job, so that a crash is caught.
    """

    timeout: float | None = None
    keep_going: bool = False
    isolated: bool = False
    pool: Pool = field(default_factory=Pool)

    @property
    def watches_each_run(self) -> bool:
        return self.keep_going or self.timeout is not None

    def call(
        self, game: object, task: Callable[..., Any], code: Code, given: Any, order: Order, *, apart: bool
    ) -> Any:
        """Call one of the tasks of `runs`: in a worker process if `apart`, and else in this one."""
        from balance.calling.packing import packed

        def ask(some: Order) -> Any:
            with sheltered(code[1]):
                arguments = packed((given, some))
            with sheltered():  # while no game's folder is on it
                start = partial(Worker, [str(Path(one).absolute()) for one in sys.path])
            with self.pool.lent(Worker, start) as worker:
                return worker.call(pickled, task, arguments, self.timeout or DEFAULT_TIMEOUT)

        if apart and (pickled := self.pool.packed(game, code)):
            try:
                return despite_losses(ask, order)
            except CannotTravel as error:
                self.pool.keep_here(game, f"cannot be started in another process ({error})")
        return task(code, given, order, [IDLE])


def despite_losses(ask: Callable[[Order], Any], order: Order) -> Any:
    """Ask a worker for some runs. If it is lost during one, record that run as failed, and ask for the others again."""
    rows: list[Row] = []
    while True:
        try:
            found = ask(order)
            return rows + found if rows else found
        except Lost as lost:
            if lost.run == IDLE:
                cause, detail, _ = lost.failure
                raise RunFailed(
                    f"The game stopped: {cause}. --timeout finds the run.\n{detail}".strip()
                ) from None
            before, after = range(order.runs.start, lost.run), range(lost.run + 1, order.runs.stop)
            rows += [*(despite_losses(ask, order._replace(runs=before)) if before else []), lost.failure]
            if not (after and order.keep_going):
                return rows
            order = order._replace(runs=after)


def checked_timeout(timeout: Any, where: str = "") -> float:
    if not (type(timeout) in (int, float) and 0 < timeout <= _MAX_TIMEOUT):
        raise InputError(
            f"{where}timeout = {brief(timeout)} is not allowed: give the seconds that a run may take."
        )
    return float(timeout)


_CURRENT = ContextVar[Supervisor | None]("supervisor", default=None)


@contextmanager
def supervised(**settings: Any) -> Iterator[Supervisor]:
    """Set fields of the `Supervisor` for the calls within. The outermost use ends all its processes as it is left."""
    if settings.get("timeout") is not None:
        checked_timeout(settings["timeout"])
    outer = _CURRENT.get()
    inner = replace(outer or Supervisor(), **{name: one for name, one in settings.items() if one is not None})
    token = _CURRENT.set(inner)
    try:
        yield inner
    finally:
        _CURRENT.reset(token)
        if outer is None:
            inner.pool.close()
