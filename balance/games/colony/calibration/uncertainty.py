"""The uncertain inputs that each run draws: the fitted values, the colony's exposure and its players' effort.

Exposure multiplies the time that defenders take to reach a fight. Effort multiplies players' damage, and how often
they reach one. Both are log-normal over colonies, and a colony's rank in either is its quantile. The posterior for
one colony is a weight for each cell of a grid of the two ranks.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Records
from balance.games.colony.engine.state import DRAWN
from balance.games.colony.scenario.parameters import ColonyParameters

Floats = NDArray[np.float64]
Draws = dict[str, Floats]
"""By name, a value for each run: the fitted keys, `exposure` and `effort`."""

EDGES = np.array([0, 0.02, 0.07, 0.18, 0.38, 0.62, 0.82, 0.93, 0.98, 1])
"""The edges of the quantile bins, which are about equally wide on a log scale."""
BINS = len(EDGES) - 1
PRIOR = np.outer(np.diff(EDGES), np.diff(EDGES)).ravel()
"""The weights for a colony with no record. The bin of exposure is the major index, and that of effort the minor."""
_MARGIN = 1e-9


def draws(
    scenario: ColonyParameters, posterior: Records, exposure_ranks: Floats, effort_ranks: Floats
) -> Draws:
    """Work out each run's values from its row of the posterior and its ranks. Values that the scenario sets win."""

    def unless_set(value: float | None, drawn: Floats) -> Floats:
        return drawn if value is None else np.full(len(drawn), float(value))

    battle = scenario.battle
    fitted = {name: unless_set(getattr(battle, name), posterior[name]) for name in posterior.dtype.names}
    effort = fitted["effort_median"] * _log_normal(effort_ranks, fitted["effort_spread"])
    return fitted | {
        "exposure": _log_normal(unless_set(battle.exposure_rank, exposure_ranks), fitted["colony_spread"]),
        "effort": unless_set(scenario.players.effort, effort) * scenario.players.fight,
    }


def _log_normal(ranks: Floats, spreads: Floats) -> Floats:
    scores = np.fromiter(map(NormalDist().inv_cdf, np.clip(ranks, _MARGIN, 1 - _MARGIN)), float, len(ranks))
    # Single precision drops the last bits, in which the maths libraries of Windows and Linux differ.
    return np.asarray(np.exp(spreads * scores).astype(np.float32), float)


def set_draws(runs: Records, values: Draws) -> None:
    """Copy the values that the kernel reads into the runs' records."""
    for name in DRAWN.names or ():
        runs["drawn"][name] = values[name]


def quantiles(shares: Floats, bin_weights: Floats) -> Floats:
    """Invert the distribution function of a rank at `shares`, given the weights of its bins."""
    return np.asarray(
        np.interp(shares, np.concatenate(([0], np.cumsum(bin_weights / bin_weights.sum()))), EDGES)
    )


def sample_ranks(exposure_shares: Floats, effort_shares: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Turn two uniform samples into ranks of exposure and of effort, with the joint distribution of `weights`."""
    grid = weights.reshape(BINS, BINS)
    exposure, effort = quantiles(exposure_shares, grid.sum(axis=1)), np.empty(len(effort_shares))
    bins = np.searchsorted(EDGES[1:-1], exposure)
    for index in np.unique(bins):
        effort[bins == index] = quantiles(effort_shares[bins == index], grid[index])
    return exposure, effort


def updated(weights: Floats, likelihoods: Floats) -> Floats:
    """Apply Bayes' rule, given the probability of an observation in each cell."""
    return np.asarray(weights * likelihoods / (weights @ likelihoods))
