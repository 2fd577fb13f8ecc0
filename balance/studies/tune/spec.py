"""Tuning files."""

from typing import Any, Self

from pydantic import model_validator

from balance.loading.studies import MAX_RUNS, MAX_SEED, MIN_RUNS_FOR_A_VERDICT, Band
from balance.scenario.parameters import Group, chosen
from balance.scenario.validation import Conflict


class Target(Band):
    scenario: str | None = chosen(None, "The scenario that must meet it; none means every one.")
    target: float | None = chosen(None, "The value to hit.")
    tolerance: float | None = chosen(None, "How far from the target the metric may lie.", "", (1e-12, 1e12))

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.target is None) != (self.tolerance is None):
            raise Conflict("target and tolerance go together: give both.")
        if self.has_band == (self.target is not None):
            raise Conflict("give min, max or both; or else target and tolerance.")
        return self

    @property
    def limits(self) -> tuple[float, float]:
        if self.target is None or self.tolerance is None:
            return super().limits
        return float(f"{self.target - self.tolerance:.15g}"), float(f"{self.target + self.tolerance:.15g}")


class TuningFile(Group):
    question: str = chosen("", "What the study asks.")
    runs: int | None = chosen(
        None, "The precision of the search, in runs.", "", (MIN_RUNS_FOR_A_VERDICT, MAX_RUNS // 100)
    )
    seed: int = chosen(1, "The seed.", "", (0, MAX_SEED))
    budget: int = chosen(300, "The most settings to try.", "", (10, 5000))
    scenarios: dict[str, Any] = chosen({}, "Scenarios by name, as they are today.")
    vary: dict[str, Any] = chosen({}, "Each key that may change, with its [low, high] or its choices.")
    targets: tuple[Target, ...] = chosen((), "The targets.")
    maximize: str | None = chosen(None, "A metric to make as high as the targets allow.")
    minimize: str | None = chosen(None, "A metric to make as low as the targets allow.")

    @model_validator(mode="after")
    def _one_objective(self) -> Self:
        if self.maximize is not None and self.minimize is not None:
            raise Conflict("give maximize or minimize, not both. To weigh two metrics, write an expression.")
        return self
