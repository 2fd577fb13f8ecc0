"""Sobol indices of a noisy model, with intervals."""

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
    """Estimate each input's indices, free of the model's own noise.

    The estimators are Jansen's and Saltelli's, with each square replaced by the product of two independent
    replicates, in which the noise cancels. The intervals are percentiles of a bootstrap over the samples.

    Args:
        model: Maps fractions from 0 to 1, shaped (samples, inputs + 2, inputs), to two replicates of each point,
            shaped (samples, inputs + 2, 2). Points may share random numbers within a sample, but not between.
    """
    from scipy.stats import qmc

    base = qmc.Sobol(2 * inputs, rng=seed).random(samples)
    a, b = base[:, :inputs], base[:, inputs:]
    mixed = [np.where(np.arange(inputs) == column, b, a) for column in range(inputs)]
    values = model(np.stack([a, b, *mixed], axis=1))
    every, one = values[:, 1:2] - values[:, :1], values[:, 2:] - values[:, :1]  # with those inputs redrawn

    def product(left: Array, right: Array) -> Array:
        return np.asarray((left * right[..., ::-1]).mean(axis=-1))

    variance = product(every, every) / 2
    parts = np.stack([product(one, every - one / 2), product(one, one) / 2], axis=1)

    def indices(rows: NDArray[np.intp], unknown: float) -> Array:
        whole = variance[rows].mean()
        return np.clip(parts[rows].mean(axis=0) / whole, 0, 1) if whole > 0 else np.full((2, inputs), unknown)

    # A resample whose variance is not positive counts as 0 for the lower limit, and as 1 for the upper.
    draws = np.random.default_rng(seed).integers(samples, size=(_RESAMPLES, samples))
    low, high = (
        np.quantile([indices(rows, unknown) for rows in draws], level, axis=0)
        for unknown, level in ((0, 0.5 - CONFIDENCE / 2), (1, 0.5 + CONFIDENCE / 2))
    )
    figures = np.stack([indices(np.arange(samples), np.nan), low, high], axis=-1)
    return [
        Indices(Estimate(*first), Estimate(*total)) for first, total in zip(*figures.tolist(), strict=True)
    ]
