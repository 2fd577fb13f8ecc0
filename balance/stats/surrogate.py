"""Gaussian process regression, which fits a smooth response to noisy estimates at many settings."""

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

Array = NDArray[np.float64]
_NUGGET = 1e-4  # a nugget, so that a discontinuous response can be fitted
_STEP = 0.5


class Surrogate:
    """A Gaussian process with a Matérn 5/2 kernel and one length scale per input, for values with known errors.

    Args:
        inputs: For each column of the points, the input that it belongs to. A choice has one for each option.
    """

    def __init__(self, inputs: NDArray[np.intp]) -> None:
        self._inputs = inputs
        self._logs: Array = np.zeros(inputs.max(initial=0) + 2)  # of each length scale, then the amplitude

    def fit(self, points: Array, values: Array, errors: Array, adapt: bool = True) -> None:
        """Fit the data. With `adapt`, also try one step in each hyperparameter, and keep those that improve the fit."""
        self._centre = float(values.mean())
        self._spread = float(np.hypot(values.std(), errors.mean())) or max(1.0, abs(self._centre))
        self._points, self._values = points, (values - self._centre) / self._spread
        self._noise = np.diag(np.square(errors / self._spread) + 1e-10)
        best = self._solve(self._logs)
        for move in np.concatenate([np.eye(len(self._logs)), -np.eye(len(self._logs))]) if adapt else ():
            if (trial := self._solve(logs := self._logs + _STEP * move))[0] > best[0]:
                best, self._logs = trial, logs
        _, self._factor, self._weights = best

    def predict(self, points: Array) -> tuple[Array, Array]:
        """Return the posterior mean and standard deviation at each point."""
        cross = self._kernel(points, self._points, self._logs)
        explained = np.square(linalg.solve_triangular(self._factor, cross.T, lower=True)).sum(axis=0)
        variance = np.maximum(np.exp(2 * self._logs[-1]) + _NUGGET - explained, 1e-12)
        return self._centre + self._spread * (cross @ self._weights), self._spread * np.sqrt(variance)

    def _solve(self, logs: Array) -> tuple[float, Array, Array]:
        """Return the hyperparameters' log posterior under a log-normal prior, the Cholesky factor and the weights."""
        factor = linalg.cholesky(self._kernel(self._points, self._points, logs) + self._noise, lower=True)
        weights = linalg.cho_solve((factor, True), self._values)
        return (
            float(-(self._values @ weights + logs @ logs) / 2 - np.log(np.diag(factor)).sum()),
            factor,
            weights,
        )

    def _kernel(self, left: Array, right: Array, logs: Array) -> Array:
        from scipy.spatial.distance import cdist  # every report imports this module, and SciPy loads slowly

        scales = np.sqrt(5) / np.exp(logs[self._inputs])
        distance = cdist(left * scales, right * scales)
        smooth = (1 + distance + distance**2 / 3) * np.exp(2 * logs[-1] - distance)
        return np.asarray(smooth + _NUGGET * (distance == 0))
