"""Exposure: how a colony's terrain, walls and players, which no save records, favour its raiders.

It is log-normal over colonies, with a median of 1. A colony's rank is the share of colonies that are safer.
What is known of one colony is a weight for each band of ranks.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EDGES = np.array([0, 0.02, 0.07, 0.18, 0.38, 0.62, 0.82, 0.93, 0.98, 1])
"""The bands are about equally wide in the logarithm of exposure."""
UNKNOWN = np.diff(EDGES)
"""The weights for a colony of which nothing is known."""
_MARGIN = 1e-9


def ranks_at(shares: Floats, weights: Floats) -> Floats:
    """Find the quantiles of a colony's rank. Uniform `shares` give a sample of it."""
    return np.asarray(np.interp(shares, np.concatenate(([0], np.cumsum(weights))), EDGES))


def exposure_at(ranks: Floats, spread: float) -> Floats:
    scores = np.fromiter(map(NormalDist().inv_cdf, np.clip(ranks, _MARGIN, 1 - _MARGIN)), float, len(ranks))
    return np.asarray(np.exp(spread * scores))


def narrowed(weights: Floats, likelihoods: Floats) -> Floats:
    """Apply Bayes' rule, given the chance of what happened in each band."""
    return np.asarray(weights * likelihoods / (weights @ likelihoods))
