"""Reaching a Dask scheduler, and running tasks on its workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from balance.calling import packing
from balance.calling.runs import sheltered
from balance.core.errors import InputError, brief
from balance.core.version import VERSION
from balance.game import Game
from balance.game.registry import is_installed
from balance.scenario.model import Scenario

CONNECT_SECONDS = 5
WORKER_SECONDS = 30
_POLL_SECONDS = 1


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs the cluster extra: in the checkout, pip install '.[cluster]'."
        ) from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("The scheduler's address is empty: give one such as tcp://host:8786.")
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). "
            "Check the address, and that it is running."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {address} had no worker for {WORKER_SECONDS} s. "
                f"Start one: dask worker {address}"
            ) from None
        with watch(client):
            _require_this_release(client)
        yield client


def _require_this_release(client: Any) -> None:
    def release() -> str:  # nested, so that it is pickled by value: a worker may lack this module
        try:
            from balance.core import version
        except ImportError:
            return "no balance"
        return f"balance {version.VERSION}"

    for worker, found in client.run(release).items():
        if found != f"balance {VERSION}":
            raise InputError(
                f"The worker at {worker} has {found}, but this is balance {VERSION}. "
                "Install the same release on every worker."
            )


def packed(game: Game, scenario: Scenario) -> bytes:
    """Pickle a scenario for a worker. A game from a file or a notebook is included, with the user's modules."""
    with sheltered(game._imports):
        return (
            packing.packed((None, scenario), {}) if is_installed(game) else packing.packed((game, scenario))
        )


def threads(client: Any) -> int:
    return max(1, int(sum(client.nthreads().values())))


def results(client: Any, function: Callable[..., Any], tasks: Iterable[Sequence[Any]]) -> Iterator[Any]:
    """Call a function on the cluster with each task's arguments, and yield the results in order.

    A task may take any time, as long as the cluster has a worker. One that Dask gives up raises at once.
    """
    pending: deque[Any] = deque()
    try:
        with watch(client):
            pending.extend(client.submit(function, *task, pure=False) for task in tasks)
            while pending:
                try:
                    pending[0].exception(timeout=_POLL_SECONDS)
                except TimeoutError:
                    client.wait_for_workers(1, timeout=WORKER_SECONDS)
                else:
                    yield pending.popleft().result()
    finally:
        for future in pending:  # Dask drops a task that nobody waits for
            future.release()


@contextmanager
def watch(client: Any) -> Iterator[None]:
    """Turn the many kinds of error that a failing cluster raises into an `InputError` that names the cause."""
    from distributed import KilledWorker

    address = client.scheduler.address if client.scheduler else "its address"
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError):
            raise
        cause = f"a worker failed with {type(error).__name__}: {brief(str(error), 200)}"
        if client.status != "running":
            cause = "the scheduler is gone"
        elif isinstance(error, TimeoutError):
            cause = f"it had no worker for {WORKER_SECONDS} s"
        elif isinstance(error, KilledWorker):
            cause = (
                f"Dask gave a batch up after {error.allowed_failures + 1} of its workers died while playing it. "
                "They may lack memory, or the game may crash Python: see their logs"
            )
        raise InputError(
            f"The cluster at {address} stopped working: {cause}. "
            "Runs already stored are kept: repeat the command to go on."
        ) from error
