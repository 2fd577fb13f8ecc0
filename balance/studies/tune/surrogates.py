"""The tuner's surrogate models, which predict each metric at any setting from the settings simulated so far."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from balance.stats.intervals import Estimate
from balance.stats.surrogate import Array, Surrogate
from balance.studies.tune.variables import Setting, Variable

_MAX_FITTED = 200
_ALWAYS_ADAPT = 60
_RULED_OUT = 3.0  # standard errors outside a band


class Observation(NamedTuple):
    """One setting's estimates and standard errors, one for each constraint.

    Both are empty if it is invalid or has no data.
    """

    runs: int
    estimates: Sequence[Estimate] = ()
    errors: Sequence[float] = ()


@dataclass(frozen=True)
class Constraint:
    """The limits on one metric, or the objective if `sign` is 1 (minimize) or -1 (maximize).

    With `centred`, the search aims at the middle of the limits. `binary` marks a proportion. The surrogate takes
    the metric not to depend on the variables at the indices in `ignores`.
    """

    least: float = -math.inf
    most: float = math.inf
    centred: bool = False
    binary: bool = False
    sign: int = 0
    ignores: tuple[int, ...] = ()

    def scaled(self, value: float) -> float:
        """Apply the arcsine square root transform to a proportion, which stabilises its variance."""
        return math.asin(math.sqrt(min(1.0, max(0.0, value)))) if self.binary else value

    def unscaled(self, values: Array) -> Array:
        return np.square(np.sin(np.clip(values, 0, math.pi / 2))) if self.binary else values

    def observed(self, estimate: float, error: float, runs: int) -> tuple[float, float]:
        """Transform an estimate and its standard error, with Anscombe's correction for a proportion."""
        if not self.binary:
            return estimate, error
        return self.scaled((estimate * runs + 3 / 8) / (runs + 3 / 4)), 0.5 / math.sqrt(runs + 0.5)

    def band(self, margin: float = 0.0, most_share: float = 0.0) -> tuple[float, float]:
        """Return the transformed limits, each moved inwards by `margin`, but by at most `most_share` of their
        distance.
        """
        least, most = self.scaled(self.least), self.scaled(self.most)
        room = most_share * (most - least) if most_share else 0.0
        margin = room if self.centred else min(margin, room)
        slack = 1e-9 * max([1.0, *(abs(end) for end in (least, most) if math.isfinite(end))])
        return (
            -math.inf if self.binary and self.least <= 0 else least + margin - slack,
            math.inf if self.binary and self.most >= 1 else most - margin + slack,
        )


class Prediction(NamedTuple):
    """The surrogates' predictions, with one element for each setting.

    `log_met` is the log probability of meeting the targets, and `log_safe` that of meeting them with a margin.
    `inside` says whether the predicted means are within that margin. `miss` is their distance outside the limits, and
    `cost` is the objective, where lower is better. `miss_error` and `cost_error` are standard deviations.
    """

    log_met: Array
    log_safe: Array
    inside: NDArray[np.bool_]
    miss: Array
    miss_error: Array
    cost: Array
    cost_error: Array


class Surrogates:
    """A Gaussian process for each constraint. The margin kept from a limit is two standard errors of `runs` runs."""

    def __init__(self, variables: Sequence[Variable], constraints: Sequence[Constraint], runs: int) -> None:
        self._constraints, self._runs = constraints, runs
        self._coordinates = [variable.coordinates() for variable in variables]
        inputs = np.repeat(np.arange(len(variables)), [one.shape[1] for one in self._coordinates])
        self._models = [Surrogate(inputs) for _ in constraints]
        self._validity, self._all_valid = Surrogate(inputs), True
        self._margins = [0.0] * len(constraints)
        self._exact: list[dict[Setting, float]] = [{} for _ in constraints]

    def errors_outside(self, observation: Observation) -> float:
        """Return the standard errors by which an observation misses its worst limit. It is negative if it meets all."""
        worst = -math.inf if observation.estimates else math.inf
        for constraint, found, error in zip(
            self._constraints, observation.estimates, observation.errors, strict=False
        ):
            (value, error), (least, most) = (
                constraint.observed(found.estimate, error, observation.runs),
                constraint.band(),
            )
            worst = max(worst, max(least - value, value - most) / max(error, 1e-12))
        return worst

    def rules_out(self, observation: Observation) -> bool:
        return self.errors_outside(observation) > _RULED_OUT

    def update(self, observations: Mapping[Setting, Observation]) -> None:
        """Fit the observations, at least one of which must have data. If there are too many, fit the most promising."""
        valid = [setting for setting, observation in observations.items() if observation.estimates]
        self._all_valid = len(valid) == len(observations)
        adapt = len(observations) <= _ALWAYS_ADAPT or len(observations) % 8 == 0
        if not self._all_valid:
            recent = list(observations)[-_MAX_FITTED:]
            flags = np.array([float(bool(observations[one].estimates)) for one in recent])
            self._validity.fit(self._points(recent), flags, np.full(len(flags), 0.1), adapt)
        if len(valid) > _MAX_FITTED:
            valid = sorted(valid, key=lambda one: not self.rules_out(observations[one]))[-_MAX_FITTED:]
        runs = np.array([observations[one].runs for one in valid])
        for index, (constraint, model) in enumerate(zip(self._constraints, self._models, strict=True)):
            chosen = (observations[one] for one in valid)
            values, errors = np.transpose(
                [
                    constraint.observed(one.estimates[index].estimate, one.errors[index], one.runs)
                    for one in chosen
                ]
            )
            model.fit(self._points(valid, constraint.ignores), values, errors, adapt)
            nearest = np.argsort(np.abs(np.subtract.outer(values, constraint.band())).min(axis=1))[:3]
            self._margins[index] = 2 * float(np.median((errors * np.sqrt(runs / self._runs))[nearest]))
            self._exact[index] = {
                one: value for one, value, error in zip(valid, values, errors, strict=True) if not error
            }

    def response(self, index: int, settings: Any) -> tuple[Array, Array]:
        """Predict one constraint's transformed metric at each setting, as a mean and a standard deviation."""
        mean, deviation = self._models[index].predict(
            self._points(settings, self._constraints[index].ignores)
        )
        for row, setting in enumerate(np.asarray(settings).tolist() if self._exact[index] else ()):
            if (value := self._exact[index].get(tuple(setting))) is not None:
                mean[row], deviation[row] = value, 1e-12 * max(1.0, abs(value))
        return mean, deviation

    def predict(self, settings: Any) -> Prediction:
        log_met, log_safe, miss, miss_error, cost, cost_error = np.zeros((6, len(settings)))
        inside = np.ones(len(settings), bool)
        for index, (constraint, margin) in enumerate(zip(self._constraints, self._margins, strict=True)):
            mean, deviation = self.response(index, settings)
            if constraint.sign:
                cost, cost_error = cost + constraint.sign * mean, np.hypot(cost_error, deviation)
                continue
            (least, most), (low, high) = constraint.band(), constraint.band(margin, 0.3)
            log_met += _log_chance(mean, deviation, least, most)
            # A challenger needs a wider margin than the best setting does, so that the search converges.
            log_safe += _log_chance(mean, deviation, *constraint.band(1.3 * margin, 0.38))
            inside &= (low <= mean) & (mean <= high)
            # As a share of the band's width, or of its one limit, so that figures in different units add up.
            scale = max(most - least if math.isfinite(most - least) else min(abs(least), abs(most)), 1e-6)
            outside = np.maximum(0, np.maximum(least - mean, mean - most))
            miss, miss_error = miss + outside / scale, miss_error + (outside > 0) * deviation / scale
        if not self._all_valid:
            valid = self._validity.predict(self._points(settings))[0]
            log_met, log_safe = (one + np.log(np.clip(1.25 * valid, 1e-3, 1)) for one in (log_met, log_safe))
        return Prediction(log_met, log_safe, inside, miss, miss_error, cost, cost_error)

    def _points(self, settings: Any, ignored: Sequence[int] = ()) -> Array:
        columns = enumerate(zip(self._coordinates, np.transpose(settings), strict=True))
        return np.hstack([rows[column] * (at not in ignored) for at, (rows, column) in columns])


def _log_chance(mean: Array, deviation: Array, least: float, most: float) -> Array:
    """Return the log probability that a normal variable lies between two limits, which stays finite in the tails."""
    low, high = (least - mean) / deviation, (most - mean) / deviation
    near, far = special.log_ndtr(np.where(low > 0, [-low, -high], [high, low]))
    return np.asarray(near + np.log(np.maximum(-np.expm1(far - near), 1e-300)))
