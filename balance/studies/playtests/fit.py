"""Fitting parameters to playtests by simulated likelihood, with profile intervals.

The tuner's search finds the setting with the least deviance. Every setting is simulated with the same random numbers,
so each group's means are smooth in the parameters, and the tuner's surrogates interpolate them. Further settings are
then simulated wherever the surrogates find the data plausible, until the intervals settle (history matching).
"""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from balance.core.errors import InputError
from balance.stats.intervals import Estimate, z_quantile
from balance.stats.surrogate import Array
from balance.studies.tune.search import Search
from balance.studies.tune.surrogates import Constraint, Observation, Surrogates
from balance.studies.tune.variables import Setting, Variable

Samples = Sequence[Array]
"""For each group, a row for each game or run and a column for each metric. NaN means no data."""
Settings = NDArray[np.int64]

_INSIDE, _PLAUSIBLE = z_quantile() ** 2, 9.0
"""How far the deviance may exceed its minimum: within a 95 % interval, and where more settings are simulated."""
_MAX_WAVES, _SETTLED = 6, 0.05
"""The waves stop once no end of an interval moves by more than this share of its width."""
_CANDIDATES, _GENERATIONS = 2000, 6
_SHRINKAGE = 0.1  # of a correlation matrix towards the identity, since two outputs may say the same thing


def _summary(samples: Samples) -> tuple[Array, Array, Array]:
    """Give the count, mean and variance of the values, each by group and metric."""
    data = [np.ma.masked_invalid(one) for one in samples]
    return (
        np.array([one.count(axis=0) for one in data], float),
        np.array([one.mean(axis=0).filled(np.nan) for one in data]),
        np.array([one.var(axis=0).filled(np.nan) for one in data]),
    )


class Deviance:
    """Minus twice the log likelihood of the observed means, up to a constant, given the true means.

    A proportion has its binomial deviance, and any other mean is taken as normal. The variances, and the correlations
    between a group's metrics, come from a `reference` simulation. Its own sampling error is allowed for.
    """

    def __init__(self, observed: Samples, binary: Sequence[bool], reference: Samples) -> None:
        self._games, self._means, spread = _summary(observed)
        runs, centres, variances = _summary(reference)
        self._binary, self._inflation = np.array(binary), 1 + self._games / np.maximum(runs, 1)
        self._variances = np.fmax(
            np.where(variances > 0, variances, spread), (1e-4 * (1 + abs(centres))) ** 2
        )
        scores = [
            np.nan_to_num((values - centre) / np.sqrt(variance)) * (games > 0)
            for values, centre, variance, games in zip(
                reference, centres, self._variances, self._games, strict=True
            )
        ]
        correlations = (1 - _SHRINKAGE) * np.array([one.T @ one / len(one) for one in scores])
        self._precisions = np.linalg.inv(np.where(np.eye(len(binary), dtype=bool), 1.0, correlations))

    def __call__(self, means: Array) -> Array:
        """Evaluate it for each setting. `means` goes by setting, group and metric."""
        seen, chance = self._means, means.clip(1e-4, 1 - 1e-4)
        binomial = 2 * (special.rel_entr(seen, chance) + special.rel_entr(1 - seen, 1 - chance))
        squares = np.where(self._binary, binomial.clip(0), np.square(seen - means) / self._variances)
        residuals = np.nan_to_num(np.sign(seen - means) * np.sqrt(squares * self._games / self._inflation))
        return np.asarray(np.einsum("sgi,gij,sgj->s", residuals, self._precisions, residuals))


class Fit:
    """The fit of some variables to observed games.

    Args:
        simulate: Simulates every group with some values by key, always with the same random numbers.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        observed: Samples,
        binary: Sequence[bool],
        simulate: Callable[[Mapping[str, Any]], Samples],
        seed: int,
    ) -> None:
        self._variables, self._observed, self._binary, self._simulate = variables, observed, binary, simulate
        self._sizes, self._seed = np.array([len(one.values) for one in variables]), seed
        self._has_data = _summary(observed)[0] > 0
        self._tried: dict[Setting, Observation] = {}
        self._reference: tuple[float, Samples] = math.inf, []

    def solve(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """Return the best values by key, and a table of each key's estimate and interval."""
        keys = len(self._variables)
        Search(self._variables, [Constraint(sign=1)], self._measure, 1, 4 + 6 * keys, self._seed).propose()
        if not self._reference[1]:
            raise InputError(
                "No value in the ranges to fit gives a valid scenario with data for every output."
            )
        constraints = [Constraint(binary=self._binary[metric]) for _, metric in np.argwhere(self._has_data)]
        surrogates = Surrogates(self._variables, constraints, len(self._reference[1][0]))
        ends = np.full((2, keys), np.inf)
        for wave in range(_MAX_WAVES + 1):
            for _ in range(3):  # each update takes one step in the hyperparameters
                surrogates.update(self._tried)
            settings, excess = self._profile(surrogates, constraints)
            inside = settings[excess <= _INSIDE]
            before, ends = ends, np.array([inside.min(axis=0), inside.max(axis=0)])
            if wave == _MAX_WAVES or (abs(ends - before) <= _SETTLED * np.ptp(ends, axis=0)).all():
                break
            self._fill(settings[excess <= max(_PLAUSIBLE, np.sort(excess)[:3].max())], 2 + 2 * keys)
        best = settings[excess.argmin()]
        rows = [_row(*one) for one in zip(self._variables, best, *ends, strict=True)]
        return self._values(best), pd.DataFrame(rows).set_index("key")

    def _values(self, setting: Any) -> dict[str, Any]:
        return {one.key: one.values[index] for one, index in zip(self._variables, setting, strict=True)}

    def _measure(self, setting: Setting, _: int = 0) -> Observation:
        """Simulate a setting, keep its means for the surrogates, and give the square root of its deviance."""
        self._tried[setting] = Observation(0)
        try:
            samples = self._simulate(self._values(setting))
        except InvalidSetting:
            return Observation(0)
        runs, means, variances = _summary(samples)
        if not runs[self._has_data].all():
            return Observation(0)
        errors = np.sqrt(variances / np.maximum(runs, 1)) + 1e-9 * (1 + abs(means))
        estimates = [Estimate(one, one, one) for one in means[self._has_data]]
        self._tried[setting] = Observation(len(samples[0]), estimates, errors[self._has_data].tolist())
        distance = math.sqrt(Deviance(self._observed, self._binary, samples)(means[None])[0])
        if distance < self._reference[0]:
            self._reference = distance, samples
        return Observation(1, [Estimate(distance, distance, distance)], [0.0])

    def _profile(self, surrogates: Surrogates, constraints: Sequence[Constraint]) -> tuple[Settings, Array]:
        """List many settings, most of them plausible, each with its predicted deviance above the least."""
        deviance = Deviance(self._observed, self._binary, self._reference[1])
        all_valid = all(one.estimates for one in self._tried.values())

        def predicted(settings: Settings) -> Array:
            means = np.full((len(settings), *self._has_data.shape), np.nan)
            means[:, self._has_data] = np.transpose(
                [
                    one.unscaled(surrogates.response(index, settings)[0])
                    for index, one in enumerate(constraints)
                ]
            )
            is_valid = all_valid or surrogates.predict(settings).log_met > math.log(0.6)
            return np.where(is_valid, deviance(means), np.inf)

        if math.prod(self._sizes.tolist()) <= _CANDIDATES * _GENERATIONS:
            settings = np.array(list(itertools.product(*map(range, self._sizes))))
            found = predicted(settings)
        else:  # differential evolution, which follows a ridge as well as a basin
            rng = np.random.default_rng(self._seed)
            settings = np.r_[
                list(self._tried), rng.integers(self._sizes, size=(_CANDIDATES, len(self._sizes)))
            ]
            found = predicted(settings)
            for _ in range(_GENERATIONS):
                parents = settings[found <= max(found.min() + 1.5 * _INSIDE, np.sort(found)[50])]
                a, b, c = parents[rng.integers(len(parents), size=(3, _CANDIDATES))]
                moved = (
                    np.rint(a + rng.random((_CANDIDATES, 1)) * (b - c)).clip(0, self._sizes - 1).astype(int)
                )
                settings, found = np.r_[settings, moved], np.r_[found, predicted(moved)]
        return settings, found - found.min()

    def _fill(self, region: Settings, count: int) -> None:
        """Simulate the settings of a region that lie furthest from all those tried (a maximin design)."""
        scale = np.ptp(region, axis=0) + 1
        for _ in range(count):
            gaps = np.square((region[:, None] - np.array(list(self._tried))) / scale).sum(axis=2).min(axis=1)
            if gaps.max() > 0:
                self._measure(tuple(region[gaps.argmax()].tolist()))


class InvalidSetting(Exception):
    """Some values to fit cannot go together."""


def _row(variable: Variable, best: int, first: int, last: int) -> dict[str, Any]:
    """Describe one variable's fit. An interval of real numbers is rounded outwards, to the next values tried."""
    numbers, outwards = variable.numbers, not isinstance(variable.values[0], int)
    open_below, open_above = first - outwards <= 0, last + outwards >= len(numbers) - 1
    return {
        "key": variable.key,
        "estimate": math.nan if open_below and open_above else numbers[best],
        "low": numbers[max(0, first - outwards)],
        "high": numbers[min(len(numbers) - 1, last + outwards)],
        "min": numbers[0],
        "max": numbers[-1],
        "determined": not (open_below or open_above),
    }
