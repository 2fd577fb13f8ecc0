"""The posterior of the battle's fitted values, by emulation and adaptive importance sampling.

The simulator has no formula for the likelihood. So every raid is simulated under many values, and a logistic
regression for each observation emulates its probability. Values are handled on a log scale, on which the prior is
normal and the posterior is approximated as normal.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import optimize, special, stats

from balance.core.compile import Records
from balance.games.colony.calibration import battles
from balance.games.colony.calibration.uncertainty import Draws, Floats
from calibration.evidence import Evidence, Observation, observations

PRIORS = {
    "response_seconds": (5, 100),
    "march_seconds": (30, 240),
    "find_seconds": (30, 600),
    "isolation_spread": (1.0, 5.0),
    "raid_spread": (0.2, 1.2),
    "colony_spread": (0.25, 1.5),
    "effort_median": (0.5, 15),
    "effort_spread": (0.6, 2.5),
}
"""Each value's 90 % prior interval."""
_EXPOSURES, _EFFORTS = np.reshape(np.meshgrid(np.linspace(-2.4, 2.4, 5), np.linspace(-3, 3, 17)), (2, -1))
_LOG_WEIGHTS = special.log_softmax(-(_EXPOSURES**2 + _EFFORTS**2) / 2)
"""With the two above, a quadrature rule for a colony's two standard normal scores."""
_RIDGES = (0.01, 1.0, 50.0)
"""The penalties on a regression's constant, slopes and curvature. Noise in the curvature would narrow the posterior."""
_PROPOSALS, _ADAPTATIONS = 1024, 4


@dataclass(frozen=True)
class Normal:
    """A multivariate normal distribution of the logarithms of the values."""

    mean: Floats
    covariance: Floats

    def widened(self, factor: float) -> "Normal":
        return Normal(self.mean, factor**2 * self.covariance)

    def sample(self, count: int, seed: int) -> Floats:
        """Take a quasi-random sample. `count` is a power of two."""
        return np.asarray(stats.qmc.MultivariateNormalQMC(self.mean, self.covariance, rng=seed).random(count))

    def log_density(self, points: Floats) -> Floats:
        return np.asarray(stats.multivariate_normal.logpdf(points, self.mean, self.covariance))

    def table(self, count: int, seed: int) -> Records:
        """Take a sample as rows with a field for each value."""
        return np.rec.fromarrays(np.exp(self.sample(count, seed)).T, names=list(PRIORS))


_LOW, _HIGH = np.log(list(PRIORS.values())).T
PRIOR = Normal((_LOW + _HIGH) / 2, np.diag(((_HIGH - _LOW) / (2 * stats.norm.ppf(0.95))) ** 2))


def _draws(points: Floats, exposure_scores: Floats, effort_scores: Floats) -> Draws:
    values = dict(zip(PRIORS, np.exp(points).T, strict=True))
    return values | {
        "exposure": np.exp(values["colony_spread"] * exposure_scores),
        "effort": values["effort_median"] * np.exp(values["effort_spread"] * effort_scores),
    }


def _inputs(draws: Draws) -> Floats:
    """List what a battle depends on, on the scales on which its outcomes vary smoothly."""
    others = (
        draws[name] for name in ("effort", "march_seconds", "find_seconds", "isolation_spread", "raid_spread")
    )
    return np.log(np.column_stack([draws["response_seconds"] * draws["exposure"], *others]))


def quadratic_terms(inputs: Floats) -> Floats:
    """List a constant, each input, and each product of two."""
    terms = np.column_stack([np.ones(len(inputs)), inputs])
    first, second = np.triu_indices(terms.shape[1])
    return np.asarray(terms[:, first] * terms[:, second])


def logistic_fit(terms: Floats, successes: Floats, trials: Floats) -> Floats:
    """Fit a binomial regression, with a ridge penalty that keeps a rare outcome's coefficients finite."""
    inputs = (math.isqrt(8 * terms.shape[1] + 1) - 3) // 2
    ridge = np.repeat(_RIDGES, [1, inputs, terms.shape[1] - 1 - inputs])

    def cost(slopes: Floats) -> tuple[float, Floats]:
        odds = terms @ slopes
        value = trials @ np.logaddexp(0, odds) - successes @ odds + ridge @ slopes**2 / 2
        return value, terms.T @ (trials * special.expit(odds) - successes) + ridge * slopes

    return np.asarray(optimize.minimize(cost, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B").x)


class Emulator:
    """The likelihood of each colony's evidence, emulated from battles at values drawn from `design`."""

    def __init__(self, evidence: Evidence, design: Normal, count: int, seed: int) -> None:
        scores = 1.25 * np.random.default_rng(seed).standard_normal((2, count))
        draws = _draws(design.sample(count, seed), *scores)
        inputs = _inputs(draws)
        self._low, self._high = np.quantile(inputs, [0.002, 0.998], axis=0)
        terms = self._terms(draws)
        self._colonies: dict[str, tuple[Floats, ...]] = {}
        for colony in evidence.colonies:
            found = observations(
                evidence, colony, lambda past: battles.stage(past, battles.AS_RECORDED).fight(draws, seed)
            )
            self._colonies[colony] = tuple(
                map(np.array, zip(*map(partial(_fitted, terms), found), strict=True))
            )

    def _terms(self, draws: Draws) -> Floats:
        # A quadratic must not be trusted beyond the inputs that it was fitted to.
        scaled = (_inputs(draws) - self._low) / (self._high - self._low)
        return quadratic_terms(6 * scaled.clip(0, 1) - 3)

    def log_likelihood(self, points: Floats, colonies: Sequence[str]) -> Floats:
        """Work out the log likelihood at each point, with each colony's exposure and effort integrated out."""
        nodes, total = len(_LOG_WEIGHTS), np.zeros(len(points))
        scores = np.tile([_EXPOSURES, _EFFORTS], len(points))
        terms = self._terms(_draws(points.repeat(nodes, axis=0), *scores))
        for colony in colonies:
            slopes, successes, failures, floors = self._colonies[colony]
            chances = (floors + (1 - floors) * special.expit(terms @ slopes.T)).clip(1e-12, 1 - 1e-12)
            logs = np.log(chances) @ successes + np.log(1 - chances[:, failures > 0]) @ failures[failures > 0]
            total += special.logsumexp(logs.reshape(-1, nodes) + _LOG_WEIGHTS, axis=1)
        return total

    def posterior(self, colonies: Sequence[str], start: Normal, seed: int) -> Normal:
        """Match a normal distribution's moments to the posterior given these colonies, starting from `start`."""

        def log_posterior(points: Floats) -> Floats:
            return self.log_likelihood(points, colonies) + PRIOR.log_density(points)

        mode = optimize.minimize(
            lambda point: -log_posterior(point[None])[0], start.mean, method="L-BFGS-B"
        ).x
        found = Normal(mode, start.covariance)
        for step in range(_ADAPTATIONS):
            proposal = found.widened(1.2)
            points = proposal.sample(_PROPOSALS, seed + step)
            weights = special.softmax(log_posterior(points) - proposal.log_density(points))
            found = Normal(weights @ points, np.cov(points.T, aweights=weights))
        return found


def _fitted(terms: Floats, one: Observation) -> tuple[Floats, float, float, float]:
    slopes = logistic_fit(terms, one.simulated_successes.astype(float), one.simulated_trials.astype(float))
    return slopes, one.successes, one.trials - one.successes, one.floor


def fit(evidence: Evidence, count: int, seed: int, leave_out: bool) -> tuple[Normal, Mapping[str, Normal]]:
    """Find the posterior given all the colonies and, with `leave_out`, the one without each colony."""
    everyone, emulator = evidence.colonies, Emulator(evidence, PRIOR, count, seed)
    full = emulator.posterior(everyone, PRIOR.widened(0.5), seed)
    others = {colony: [other for other in everyone if other != colony] for colony in everyone if leave_out}
    return full, {colony: emulator.posterior(rest, full, seed) for colony, rest in others.items()}
