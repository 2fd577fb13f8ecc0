"""Sobol indices with intervals, through SciPy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from balance.stats.intervals import CONFIDENCE, Estimate

Array = NDArray[np.float64]
_RESAMPLES = 999


class Indices(NamedTuple):
    """The share of the variance that an input explains alone, and with all its interactions."""

    first_order: Estimate
    total_order: Estimate


def sobol(model: Callable[[Array], Array], inputs: int, samples: int, seed: int) -> list[Indices]:
    """`model` maps rows of fractions from 0 to 1 to one value a row. It gets samples × (inputs + 2) rows.

    The intervals are percentiles of a bootstrap over the rows. SciPy's own bootstrap takes no seed.
    """
    from scipy import stats

    base = stats.qmc.Sobol(2 * inputs, rng=seed).random(samples)
    a, b = base[:, :inputs], base[:, inputs:]
    mixed = [np.where(np.arange(inputs) == column, b, a) for column in range(inputs)]
    values = model(np.concatenate([a, b, *mixed])).reshape(inputs + 2, 1, samples)
    values = np.concatenate([values, values[:1]])  # an input that does nothing, as SciPy fails on just one

    def indices(rows: NDArray[np.intp]) -> Array:
        picked = values[..., rows]
        with np.errstate(divide="ignore", invalid="ignore"):  # a constant model has no variance to share out
            found = stats.sobol_indices(
                func={"f_A": picked[0], "f_B": picked[1], "f_AB": picked[2:]}, n=samples
            )
        return np.reshape([found.first_order, found.total_order], (2, inputs + 1))[:, :inputs]

    draws = np.random.default_rng(seed).integers(samples, size=(_RESAMPLES, samples))
    low, high = np.quantile(
        [indices(rows) for rows in draws], [0.5 - CONFIDENCE / 2, 0.5 + CONFIDENCE / 2], axis=0
    )
    figures = np.stack([indices(np.arange(samples)), low, high], axis=-1)
    return [
        Indices(Estimate(*first), Estimate(*total)) for first, total in zip(*figures.tolist(), strict=True)
    ]
