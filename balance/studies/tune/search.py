"""Bayesian optimisation over discrete settings with noisy constraints, in as few runs as possible.

Every setting starts with a few runs, and a surrogate model is fitted to them all. Each step then spends runs where
they promise most: on a new setting, or on doubling the runs of one that is still uncertain.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import special

from balance.stats.surrogate import Array
from balance.studies.tune.surrogates import Constraint, Observation, Prediction, Surrogates
from balance.studies.tune.variables import Setting, Variable

FIRST_RUNS = 30
"""The runs that a new setting gets."""
_MOST_RUNS_FACTOR = 16
"""One setting gets at most this many times `runs`."""
_CANDIDATES = 1000
"""The untried settings that are scored in each step."""
_NEAREST = 3
"""When no setting meets the targets, this many of the closest get enough runs to be told apart."""
_COARSE = 200
"""A variable with at most this many values is also refined one step at a time."""
_SURE, _WORTH_CONFIRMING, _HOPELESS = math.log(0.95), math.log(0.2), math.log(0.005)
"""Log probabilities of meeting the targets: to be a candidate, to be one as a last resort, and to get more runs."""


class Search:
    """Proposes candidates for confirmation, one after another.

    Args:
        measure: Simulates a setting up to a number of runs, and returns its observation.
        runs: Sets the precision of the search. An uncertain setting may get several times as many runs.
        budget: The most settings to try.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        constraints: Sequence[Constraint],
        measure: Callable[[Setting, int], Observation],
        runs: int,
        budget: int,
        seed: int,
    ) -> None:
        self.variables, self.surrogates = variables, Surrogates(variables, constraints, runs)
        self.tried: dict[Setting, Observation] = {}
        self.home = tuple(variable.home for variable in variables)
        self._measure, self._runs, self._budget = measure, runs, budget
        self._optimizes = any(constraint.sign for constraint in constraints)
        self._is_separable = any(constraint.ignores for constraint in constraints)
        self._sizes = [len(variable.values) for variable in variables]
        self._rng = np.random.default_rng(seed)
        self._closed: set[Setting] = set()  # ruled out, or already proposed
        self._spent, self._explored, self._on_a_limit = 0, False, False
        self._leader = self.home

    @property
    def exhaustive(self) -> bool:
        """Whether every setting was tried."""
        return len(self.tried) == math.prod(self._sizes)

    def change(self, settings: Any) -> Array:
        """Give each setting's distance from today's."""
        columns = zip(self.variables, np.transpose(settings), strict=True)
        changes = [np.take(variable.changes, column) for variable, column in columns]
        return np.asarray(np.sum(changes, axis=0).round(12))

    def propose(self) -> Setting | None:
        """Search until a setting is worth confirming, and return it. Return None if there is none."""
        if self._on_a_limit:
            return None
        if not self.tried and self._current_suffices():
            return self.home
        self._explore()
        while (
            (finalist := self._pursue()) is None
            and not self.exhaustive
            and math.prod(self._sizes) <= self._budget
        ):
            self._try_new(list(itertools.product(*map(range, self._sizes))))
        return finalist

    def reject(self, setting: Setting, observation: Observation) -> None:
        """Exclude a candidate that was not confirmed, and keep its better observation for the surrogate."""
        self._closed.add(setting)
        if observation.runs > self.tried[setting].runs:
            self.tried[setting] = observation

    def nearest(self) -> Setting:
        """Return the smallest change among the settings that come closest to the targets, within sampling error."""
        if not (valid := [setting for setting, observation in self.tried.items() if observation.estimates]):
            return self.home
        self.surrogates.update(self.tried)
        if self._is_separable and (assembled := self._assembled(valid)) is not None:
            return assembled
        for index in np.argsort(self.surrogates.predict(valid).miss, kind="stable")[:_NEAREST]:
            if self.tried[valid[index]].runs < self._runs:
                self._play(valid[index], self._runs)
        self.surrogates.update(self.tried)
        prediction = self.surrogates.predict(valid)
        close = prediction.miss <= (prediction.miss + 3 * prediction.miss_error).min() + 1e-9
        return valid[int(np.argmin(np.where(close, self.change(valid), np.inf)))]

    def _assembled(self, valid: Sequence[Setting]) -> Setting | None:
        """Move each variable in turn to its best predicted value, by coordinate descent. None means that is invalid.

        Where targets have variables of their own, one that cannot be met then does not spoil the others.
        """
        best = valid[int(np.argmin(self.surrogates.predict(valid).miss))]
        for _ in range(_NEAREST):
            for at, size in enumerate(self._sizes):
                settings = [self._moved(best, at, index) for index in range(size)]
                found = self.surrogates.predict(settings)
                closest = found.miss <= found.miss.min() + 1e-9
                best = settings[
                    int(np.argmax(np.where(closest, found.log_safe - self.change(settings), -np.inf)))
                ]
            self._play(best, self._runs)
            self.surrogates.update(self.tried)
        return best if self.tried[best].estimates else None

    def _play(self, setting: Setting, runs: int = FIRST_RUNS) -> None:
        """Give a new setting its first runs, or double those of an old one."""
        before = self.tried[setting].runs if setting in self.tried else 0
        observation = self.tried[setting] = self._measure(setting, max(runs, 2 * before))
        self._spent += observation.runs - before
        if self.surrogates.rules_out(observation):
            self._closed.add(setting)

    def _try_new(self, settings: Sequence[Setting]) -> None:
        for setting in settings:
            if setting not in self.tried and len(self.tried) < self._budget:
                self._play(setting)

    def _current_suffices(self) -> bool:
        """Tell whether the current setting is likely to meet the targets already."""
        self._play(self.home, self._runs)
        while abs(outside := self.surrogates.errors_outside(self.tried[self.home])) < 2:
            if self._optimizes or self.tried[self.home].runs >= 4 * self._runs:
                break
            self._play(self.home)
        return outside < -1 and not self._optimizes

    def _explore(self) -> None:
        """Make the initial design: each parameter at both ends, and then a small Latin hypercube."""
        if self._explored:
            return
        self._explored, count = True, len(self._sizes) + 1
        ends = [
            self._moved(self.home, at, end) for at, size in enumerate(self._sizes) for end in (0, size - 1)
        ]
        strata = [(self._rng.permutation(count) + 0.5) / count * size for size in self._sizes]
        self._try_new([*ends, *map(tuple, np.transpose(strata).astype(int).tolist())][: self._budget // 2])
        while not any(one.estimates for one in self.tried.values()) and len(self.tried) < min(
            self._budget, math.prod(self._sizes)
        ):
            self._try_new([tuple(self._rng.integers(self._sizes).tolist())])

    def _pursue(self) -> Setting | None:
        """Find a setting that very probably meets the targets, and then improve it while the runs are worthwhile."""
        if not any(observation.estimates for observation in self.tried.values()):
            return None
        keys = len(self._sizes)
        allowance = max(2 * self._runs, 8 * FIRST_RUNS) * keys * (3 if self._optimizes else 1)
        patience, deadline = 5 + 5 * keys, math.inf
        while True:
            self.surrogates.update(self.tried)
            settings = self._candidates()
            prediction, change = self.surrogates.predict(settings), self.change(settings)
            runs = np.array([self.tried[one].runs if one in self.tried else 0 for one in settings])
            standing = np.array([one not in self._closed for one in settings])
            known = (runs > 0) & np.array(
                [one in self.tried and not any(self.tried[one].errors) for one in settings]
            )
            done = known | (2 * runs > _MOST_RUNS_FACTOR * self._runs)
            playable = standing & ~done & ((runs > 0) | (len(self.tried) < self._budget))
            ready = (
                standing
                & (runs > 0)
                & (prediction.log_met > _SURE)
                & (prediction.inside | (runs >= 4 * self._runs) | done)
            )
            spread = float(np.ptp(prediction.cost[runs > 0])) or 1.0
            cost = prediction.cost / spread + 0.003 * change if self._optimizes else change

            if not ready.any():
                # Favour settings that already have runs, so that one of them reaches certainty.
                scores = (
                    np.logaddexp(prediction.log_safe, prediction.log_met - 3) - 2 * cost + 0.3 * (runs > 0)
                )
                patience -= not (playable & (prediction.log_met > _HOPELESS)).any()
                # Several settings that the most runs could not decide lie on a limit, as their neighbours will.
                self._on_a_limit = (done & ~known & standing).sum() >= _NEAREST * keys
                spent = self._spent > self._budget * max(self._runs, 400)
                if patience < 0 or not playable.any() or self._on_a_limit or spent:
                    chances = np.where(standing & (runs > 0), prediction.log_met, -np.inf)
                    return settings[int(np.argmax(chances))] if chances.max() > _WORTH_CONFIRMING else None
                self._leader = settings[int(np.argmax(np.where(playable, scores, -np.inf)))]
                self._play(self._leader)
                continue

            best = int(np.argmin(np.where(ready, cost, np.inf)))
            self._leader, deadline = settings[best], min(deadline, self._spent + allowance)
            gains = playable * self._gains(prediction, cost[best] - cost, spread)
            if gains.max() > 0 and self._spent < deadline:
                self._play(settings[int(np.argmax(gains * np.where(runs > 0, 1.2, 1)))])
            elif not self._polish(settings[best]):
                return settings[best]

    def _gains(self, prediction: Prediction, saving: Array, spread: float) -> Array:
        """Give each setting's expected improvement on the best, or 0 where that is too small to pursue."""
        chance = np.exp(prediction.log_safe)
        if not self._optimizes:
            worthwhile = (chance * saving > 0.02) | ((chance > 0.35) & (saving > 0.002))
            return np.asarray(chance * saving * worthwhile)
        error = prediction.cost_error / spread
        z = saving / error
        gains = chance * error * (z * special.ndtr(z) + np.exp(-z * z / 2) / math.sqrt(2 * math.pi))
        return np.asarray(gains * (gains > 0.001))

    def _polish(self, best: Setting) -> bool:
        """Try moving each parameter back to its current value: fully, halfway and by one step.

        The surrogate smooths over thresholds, so it can miss such a smaller change. Return whether anything was
        tried.
        """
        before = len(self.tried)
        for at, (variable, index) in enumerate(zip(self.variables, best, strict=True)):
            coarse = variable.numbers and len(variable.values) <= _COARSE
            nearer = [(index + variable.home) // 2, index + int(np.sign(variable.home - index))]
            steps = [variable.home, *(nearer if coarse else [])]
            self._try_new([self._moved(best, at, step) for step in steps])
        return len(self.tried) > before

    def _candidates(self) -> list[Setting]:
        """List the settings to score: all of them if they are few, or else those tried, random ones and neighbours
        of the best.
        """
        if math.prod(self._sizes) <= _CANDIDATES + 1:
            return list(itertools.product(*map(range, self._sizes)))
        shape, sizes = (_CANDIDATES // 2, len(self._sizes)), np.array(self._sizes)
        reach = 10 ** self._rng.uniform(-2.3, -0.5, (shape[0], 1)) * sizes + 0.5
        near = np.clip(np.rint(self._leader + reach * self._rng.normal(size=shape)), 0, sizes - 1)
        drawn = np.concatenate([self._rng.integers(sizes, size=shape), near]).astype(int)
        drawn = np.where(self._rng.random(drawn.shape) < 0.25, self.home, drawn)
        return list(dict.fromkeys([*self.tried, *map(tuple, drawn.tolist())]))

    @staticmethod
    def _moved(setting: Setting, at: int, index: int) -> Setting:
        return (*setting[:at], index, *setting[at + 1 :])
