"""Tuning files."""

from typing import Any, Self

from pydantic import model_validator

from balance.loading.studies import MAX_RUNS, MAX_SEED, MIN_RUNS_FOR_A_VERDICT, Band
from balance.scenario.parameters import Group, chosen
from balance.scenario.validation import Conflict


class Target(Band):
    scenario: str | None = chosen(None, "The scenario that must meet it; none means every one.")

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if not self.has_band:
            raise Conflict("give min, max or both.")
        return self


class TuningFile(Group):
    question: str = chosen("", "What the study asks.")
    runs: int | None = chosen(
        None, "Runs for each setting tried.", "", (MIN_RUNS_FOR_A_VERDICT, MAX_RUNS // 100)
    )
    seed: int = chosen(1, "The seed.", "", (0, MAX_SEED))
    budget: int = chosen(300, "The most settings to try.", "", (10, 5000))
    scenarios: dict[str, Any] = chosen({}, "Scenarios by name, as they are today.")
    vary: dict[str, Any] = chosen({}, "Each key that may change, with its [low, high] or its choices.")
    targets: tuple[Target, ...] = chosen((), "The targets.")
