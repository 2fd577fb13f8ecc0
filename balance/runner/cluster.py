"""Reaching a Dask scheduler."""

import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib

from balance.contract import Game
from balance.core.errors import InputError, brief
from balance.core.version import VERSION
from balance.scenario.model import Scenario

CONNECT_SECONDS = 5
WORKER_SECONDS = 30
BATCH_SECONDS = 600  # joblib would wait for ever for a batch that the cluster has given up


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
    def release() -> str:  # nested, so that it travels by value to a worker that lacks this module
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
    """Pickle a scenario for a worker. A game from a file or a notebook travels with it, code and all."""
    import cloudpickle

    module = sys.modules.get(getattr(game.code, "__module__", ""))
    if module and Path(game.source).is_absolute():
        cloudpickle.register_pickle_by_value(module)
    return bytes(cloudpickle.dumps((None if game.compiles else game, scenario)))


def threads(client: Any) -> int:
    """At least 2, since joblib does a single job itself."""
    return max(2, int(sum(client.nthreads().values())))


def backend(client: Any) -> Any:
    with joblib.parallel_config("dask", client=client) as config:
        found = config["backend"]
    # Left to count for itself, the back end sees one job in a cluster of one thread, and joblib then works here.
    found.effective_n_jobs = lambda n_jobs: n_jobs
    return found


@contextmanager
def watch(client: Any) -> Iterator[None]:
    """Word the failures that come from losing the cluster. They reach us as errors of many kinds."""
    address = client.scheduler.address if client.scheduler else "its address"
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError):
            raise
        cause = f"a worker failed with {type(error).__name__}: {brief(str(error), 200)}"
        if client.status != "running":
            cause = "the scheduler is gone"
        elif isinstance(error, TimeoutError | multiprocessing.TimeoutError):
            cause = f"no batch came back for {BATCH_SECONDS} s"
        raise InputError(
            f"The cluster at {address} stopped working: {cause}. "
            "Runs already stored are kept: repeat the command to go on."
        ) from error
