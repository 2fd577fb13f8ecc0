"""Reaching a Dask scheduler."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import joblib

from balance.core.errors import InputError

CONNECT_SECONDS = 5
WORKER_SECONDS = 30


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
            f"Cannot reach a Dask scheduler at {address} ({error}). Check the address, and that it is running."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {address} had no worker for {WORKER_SECONDS} s. Start one: dask worker {address}"
            ) from None
        yield client


def threads(client: Any) -> int:
    # With one job, joblib would do the work here and not on the cluster.
    return max(2, int(sum(client.nthreads().values())))


def backend(client: Any) -> Any:
    with joblib.parallel_config("dask", client=client) as config:
        return config["backend"]


@contextmanager
def watch(address: str | None) -> Iterator[None]:
    """Word the failures that come from losing the cluster."""
    from distributed import KilledWorker
    from distributed.comm import CommClosedError

    try:
        yield
    except (CancelledError, CommClosedError, KilledWorker, TimeoutError) as error:
        raise InputError(
            f"The cluster at {address} stopped working ({error or type(error).__name__}). "
            "Runs already stored are kept: repeat the command to go on."
        ) from None
