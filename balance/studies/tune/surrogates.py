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
    """One setting's figures from so many runs, one for each aim. It has none if it is invalid or gave no data."""

    runs: int
    estimates: Sequence[Estimate] = ()
    errors: Sequence[float] = ()


@dataclass(frozen=True)
class Constraint:
    """A band for one figure, and whether to head for its centre. `sign` is 1 to minimize it, and -1 to maximize."""

    least: float = -math.inf
    most: float = math.inf
    centred: bool = False
    binary: bool = False
    sign: int = 0

    def scaled(self, value: float) -> float:
        """Put a chance on the arcsine scale, where its noise is the same everywhere."""
        return math.asin(math.sqrt(min(1.0, max(0.0, value)))) if self.binary else value

    def unscaled(self, values: Array) -> Array:
        return np.square(np.sin(np.clip(values, 0, math.pi / 2))) if self.binary else values

    def observed(self, estimate: float, error: float, runs: int) -> tuple[float, float]:
        """Give an estimate and its standard error on that scale, after Anscombe."""
        if not self.binary:
            return estimate, error
        return self.scaled((estimate * runs + 3 / 8) / (runs + 3 / 4)), 0.5 / math.sqrt(runs + 0.5)

    def band(self, margin: float = 0.0, most_share: float = 0.0) -> tuple[float, float]:
        """Give the scaled limits, each moved inwards by a margin of at most a share of the band's width."""
        least, most = self.scaled(self.least), self.scaled(self.most)
        room = most_share * (most - least) if most_share else 0.0
        margin = room if self.centred else min(margin, room)
        slack = 1e-9 * max([1.0, *(abs(end) for end in (least, most) if math.isfinite(end))])
        return (
            -math.inf if self.binary and self.least <= 0 else least + margin - slack,
            math.inf if self.binary and self.most >= 1 else most - margin + slack,
        )


class Prediction(NamedTuple):
    """For each of some settings: the log chances that it meets the targets, and that it does so with room to spare.

    `inside` says whether its expected figures lie well within them. `miss` is how far they lie outside, and `cost`
    is the objective, lower being better. Each has its standard deviation.
    """

    log_met: Array
    log_safe: Array
    inside: NDArray[np.bool_]
    miss: Array
    miss_error: Array
    cost: Array
    cost_error: Array


class Surrogates:
    """A surrogate for each aim. `runs` sets the room to keep from a limit: two standard errors of so many runs."""

    def __init__(self, variables: Sequence[Variable], aims: Sequence[Constraint], runs: int) -> None:
        self._aims, self._runs = aims, runs
        self._coordinates = [variable.coordinates() for variable in variables]
        inputs = np.repeat(np.arange(len(variables)), [one.shape[1] for one in self._coordinates])
        self._models = [Surrogate(inputs) for _ in aims]
        self._validity, self._all_valid = Surrogate(inputs), True
        self._margins = [0.0] * len(aims)
        self._exact: list[dict[Setting, float]] = [{} for _ in aims]

    def errors_outside(self, reading: Observation) -> float:
        """Tell by how many standard errors a reading lies outside its worst band. Within all, it is negative."""
        worst = -math.inf if reading.estimates else math.inf
        for aim, found, error in zip(self._aims, reading.estimates, reading.errors, strict=False):
            (value, error), (least, most) = aim.observed(found.estimate, error, reading.runs), aim.band()
            worst = max(worst, max(least - value, value - most) / max(error, 1e-12))
        return worst

    def rules_out(self, reading: Observation) -> bool:
        return self.errors_outside(reading) > _RULED_OUT

    def update(self, readings: Mapping[Setting, Observation]) -> None:
        """Fit the readings, of which at least one must have figures. Of very many, take the most promising."""
        valid = [setting for setting, reading in readings.items() if reading.estimates]
        self._all_valid = len(valid) == len(readings)
        adapt = len(readings) <= _ALWAYS_ADAPT or len(readings) % 8 == 0
        if not self._all_valid:
            recent = list(readings)[-_MAX_FITTED:]
            flags = np.array([float(bool(readings[one].estimates)) for one in recent])
            self._validity.fit(self._points(recent), flags, np.full(len(flags), 0.1), adapt)
        if len(valid) > _MAX_FITTED:
            valid = sorted(valid, key=lambda one: not self.rules_out(readings[one]))[-_MAX_FITTED:]
        runs = np.array([readings[one].runs for one in valid])
        for index, (aim, model) in enumerate(zip(self._aims, self._models, strict=True)):
            chosen = (readings[one] for one in valid)
            values, errors = np.transpose(
                [aim.observed(one.estimates[index].estimate, one.errors[index], one.runs) for one in chosen]
            )
            model.fit(self._points(valid), values, errors, adapt)
            nearest = np.argsort(np.abs(np.subtract.outer(values, aim.band())).min(axis=1))[:3]
            self._margins[index] = 2 * float(np.median((errors * np.sqrt(runs / self._runs))[nearest]))
            self._exact[index] = {
                one: value for one, value, error in zip(valid, values, errors, strict=True) if not error
            }

    def response(self, index: int, settings: Any) -> tuple[Array, Array]:
        """Give one aim's expected figure at each setting, on its own scale, with the standard deviation."""
        mean, deviation = self._models[index].predict(self._points(settings))
        for row, setting in enumerate(np.asarray(settings).tolist() if self._exact[index] else ()):
            if (value := self._exact[index].get(tuple(setting))) is not None:
                mean[row], deviation[row] = value, 1e-12 * max(1.0, abs(value))
        return mean, deviation

    def outlook(self, settings: Any) -> Prediction:
        log_met, log_safe, miss, miss_error, cost, cost_error = np.zeros((6, len(settings)))
        inside = np.ones(len(settings), bool)
        for index, (aim, margin) in enumerate(zip(self._aims, self._margins, strict=True)):
            mean, deviation = self.response(index, settings)
            if aim.sign:
                cost, cost_error = cost + aim.sign * mean, np.hypot(cost_error, deviation)
                continue
            (least, most), (low, high) = aim.band(), aim.band(margin, 0.3)
            log_met += _log_chance(mean, deviation, least, most)
            # To challenge the best takes more room than to be it, so that the search settles.
            log_safe += _log_chance(mean, deviation, *aim.band(1.3 * margin, 0.38))
            inside &= (low <= mean) & (mean <= high)
            # As a share of the band's width, or of its one limit, so that figures in different units add up.
            scale = max(most - least if math.isfinite(most - least) else min(abs(least), abs(most)), 1e-6)
            outside = np.maximum(0, np.maximum(least - mean, mean - most))
            miss, miss_error = miss + outside / scale, miss_error + (outside > 0) * deviation / scale
        if not self._all_valid:
            valid = self._validity.predict(self._points(settings))[0]
            log_met, log_safe = (one + np.log(np.clip(1.25 * valid, 1e-3, 1)) for one in (log_met, log_safe))
        return Prediction(log_met, log_safe, inside, miss, miss_error, cost, cost_error)

    def _points(self, settings: Any) -> Array:
        return np.hstack(
            [rows[column] for rows, column in zip(self._coordinates, np.transpose(settings), strict=True)]
        )


def _log_chance(mean: Array, deviation: Array, least: float, most: float) -> Array:
    """Give the log of the chance that a normal value lies in a band, which stays finite far outside it."""
    low, high = (least - mean) / deviation, (most - mean) / deviation
    near, far = special.log_ndtr(np.where(low > 0, [-low, -high], [high, low]))
    return np.asarray(near + np.log(np.maximum(-np.expm1(far - near), 1e-300)))
