"""Gate files."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from balance.loading.studies import MAX_RUNS, MAX_SEED, MIN_RUNS_FOR_A_VERDICT, Band
from balance.scenario.parameters import Group, chosen
from balance.scenario.validation import Conflict

OWN_KEYS = ("runs", "max_runs")
"""Keys of a gate's scenario table that are not the scenario's."""


class Check(Band):
    scenario: str = chosen(..., "The scenario's name in this file.")
    tolerance: float | None = chosen(
        None, "How far the metric may move from the baseline.", "", (1e-12, 1e12)
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.has_band == (self.tolerance is not None):
            raise Conflict(
                "give either a tolerance, or a band with min, max or both. For both kinds, write two checks."
            )
        return self


class GateFile(Group):
    runs: int = chosen(1000, "Runs at the first checkpoint.", "", (MIN_RUNS_FOR_A_VERDICT, MAX_RUNS))
    max_runs: int | None = chosen(None, "The budget of a scenario.", "", (MIN_RUNS_FOR_A_VERDICT, MAX_RUNS))
    seed: int = chosen(1, "The seed.", "", (0, MAX_SEED))
    baseline: str | None = chosen(None, "The baseline's path.")
    scenarios: dict[str, Any] = chosen({}, "Scenarios by name.")
    checks: tuple[Check, ...] = chosen((), "The checks.")

    def scenario_tables(self) -> dict[str, Any]:
        return {
            name: {key: value for key, value in table.items() if key not in OWN_KEYS}
            if isinstance(table, Mapping)
            else table
            for name, table in self.scenarios.items()
        }

    def own(self, name: str, key: str) -> Any:
        """A scenario's `runs` or `max_runs`, or else the file's."""
        table = self.scenarios[name]
        return table[key] if isinstance(table, Mapping) and key in table else getattr(self, key)
