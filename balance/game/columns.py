"""Checking the columns that a user's game returns, and making a timeline of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balance.core.errors import InputError, brief

Columns = dict[str, NDArray[Any]]
MAX_TIMES = 1000
MAX_TIMELINE_VALUE = 9_000_000
"""Its square, added over the largest batch, still fits 64 bits."""
_KINDS = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}
_RESERVED = ("run", "cell", "survival")
_OWN_DRAWS = "Take every draw from batch.uniform or batch.generators"


def checked(returned: object, runs: int, horizon: int | None) -> Columns:
    """Turn what `simulate` returned into arrays, or name the column that cannot be used."""
    items = getattr(returned, "items", None)
    if items is None or not (columns := dict(items())):
        raise InputError(f'it returned {brief(returned)}. Return a dict of columns, such as {{"gold": gold}}')
    arrays = {name: _array(name, values, runs, horizon) for name, values in columns.items()}
    if "survived" in arrays and (arrays["survived"].dtype != bool or arrays["survived"].ndim > 1):
        raise InputError("the column 'survived' must hold true or false for each run")
    return arrays


def _array(name: object, values: Any, runs: int, horizon: int | None) -> NDArray[Any]:
    column = f"the column {brief(name)}"
    if not isinstance(name, str) or not name.isidentifier() or name in _RESERVED:
        raise InputError(
            f"{column} needs another name: one word, such as units_lost, and none of {_RESERVED}"
        )
    try:
        array = np.asarray(values)
        array = array.astype(_KINDS[array.dtype.kind])
    except (KeyError, ValueError):
        raise InputError(
            f"{column} must hold a number, or true or false, for each run, with NaN for no data. "
            f"It is {brief(values)}"
        ) from None
    if array.ndim == 0 or len(array) != runs:
        count = f"{len(array):,} values" if array.ndim else "a single value"
        raise InputError(f"{column} has {count}, but the batch has {runs:,} runs. Give it len(batch) values")
    if np.isinf(array).any():
        raise InputError(f"{column} holds an infinite value. Use NaN for no data")
    if array.ndim == 1:
        return array
    if horizon is None or array.shape[1:] != (horizon + 1,):
        raise InputError(
            f"{column} has the shape {array.shape}. Give one value for each run, or, in a game with a horizon, "
            "a row of them for each time from 0 to the horizon"
        )
    if not (
        (array == np.round(array.astype(float))) & (np.abs(array.astype(float)) <= MAX_TIMELINE_VALUE)
    ).all():
        raise InputError(
            f"{column} is a timeline, so it needs whole numbers of at most {MAX_TIMELINE_VALUE:,}"
        )
    return array


def require_alike(found: Columns, usual: Columns) -> None:
    """Refuse a column that comes and goes, or that changes its kind."""
    for name in found | usual:
        if (
            len(
                {(one[name].ndim, one[name].dtype == bool) if name in one else None for one in (found, usual)}
            )
            > 1
        ):
            raise InputError(f"the column {name!r} must always be there, and always of one kind")


def global_draws() -> str:
    """Tell how far NumPy's global generator has got."""
    return repr(np.random.get_state())  # noqa: NPY002


def require_repeated(first: Columns, again: Columns, draws_before: str) -> None:
    """Refuse runs that came out otherwise when played again, or that may have agreed only by luck."""
    if global_draws() != draws_before:
        raise InputError(f"it draws from np.random, which all runs and threads share. {_OWN_DRAWS}")
    for name, values in first.items():
        if not np.allclose(values, again[name], equal_nan=True):
            raise InputError(
                f"the column {name!r} changed when the same runs were played again in another batch. "
                f"{_OWN_DRAWS}, and let no run depend on another"
            )


def timeline(columns: Mapping[str, NDArray[Any]], horizon: int | None) -> tuple[NDArray[np.int64], Columns]:
    """Pick the times to follow, and give each quantity a row for each run and a column for each time."""
    if horizon is None:
        return np.zeros(0, np.int64), {}
    times = np.linspace(0, horizon, min(horizon, MAX_TIMES) + 1).round().astype(np.int64)
    quantities = {name: values[:, times] for name, values in columns.items() if values.ndim > 1}
    if "survived" in columns and "lasted" in columns and columns["lasted"].ndim == 1:
        standing = columns["survived"][:, None] | (columns["lasted"][:, None] > times)
        quantities = {"survival": standing, **quantities}
    return times, quantities


def sums(values: NDArray[Any]) -> NDArray[np.int64]:
    """Total `values[run, time, quantity]` over the runs: their count, their sum and their sum of squares."""
    whole = values.astype(np.int64)
    return np.stack(
        [np.full(whole.shape[1:], len(whole)), whole.sum(axis=0), (whole**2).sum(axis=0)], axis=-1
    )
