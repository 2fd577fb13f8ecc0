"""Setting each group of playtests beside its simulation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.core.errors import InputError, brief
from balance.game import Metric, Validation
from balance.loading.studies import MAX_SEED
from balance.run.metrics import known_values
from balance.run.progress import progress_bar
from balance.run.viewed import Viewed
from balance.run.workers import Cell, Workers
from balance.scenario.edits import matching, places
from balance.scenario.model import Scenario, shared_notes
from balance.stats.intervals import mean_interval
from balance.stats.moments import Moments
from balance.stats.prediction import prediction_interval
from balance.stats.verdicts import corrected_confidence
from balance.studies.playtests.fit import Fit, InvalidSetting, Samples
from balance.studies.playtests.records import Records, read_playtests
from balance.studies.space import dimensions, evaluate
from balance.studies.tune.variables import Variable

MAX_FITTED_KEYS, MAX_FITTED_MEANS = 6, 200
_SAMPLE_RUNS = 32
_FIT_RUNS_PER_GAME, _FEWEST_FIT_RUNS = 20, 400
_FIT_COLUMNS = ["key", "estimate", "low", "high", "min", "max", "determined"]


@dataclass(repr=False)
class Playtests(Viewed, Validation):
    """Playtests compared with a simulation.

    Attributes:
        groups: A row for each `group` and `metric`: its parameters, the `games`, and the `observed` and `simulated`
            means, each with its 95 % interval. A right model gives an observed mean from `low` to `high` in every
            row at once with 95 % probability, and `agrees` says whether this one does.
        fitted: By key: the `estimate` with `low` and `high` (95 %), and the range searched, from `min` to `max`. A key
            is not `determined` if its interval reaches an end of that range. If it reaches both, it has no estimate.
        fitted_groups: The same as `groups`, simulated with the fitted values; None without a fit.
    """

    name: str
    runs: int
    seed: int
    notes: list[str]
    scenario: Scenario
    metrics: list[Metric]
    games: int
    groups: pd.DataFrame
    fitted: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=_FIT_COLUMNS).set_index("key"))
    fitted_groups: pd.DataFrame | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        """Give `groups`, and after a fit its two tables, by name."""
        after = {"fitted": self.fitted.reset_index(), "fitted_groups": self.fitted_groups}
        return {"groups": self.groups} | ({} if self.fitted_groups is None else after)

    @property
    def agrees(self) -> bool:
        """Whether every group agrees with the scenario as it was given."""
        return bool(self.groups["agrees"].all())


def compare_playtests(
    path: Path, scenario: Scenario, fit: Mapping[str, Any] | None, runs: int, seed: int, workers: Workers
) -> Playtests:
    """Compare the games in a file with `runs` runs of each group, and fit the keys of `fit` within their ranges."""
    (sample,) = evaluate([scenario], _SAMPLE_RUNS, seed, workers, "", quiet=True)
    records = read_playtests(path, sample)
    variables = _variables(scenario, fit, records) if fit else []

    def simulate(values: Mapping[str, Any], count: int = runs, quiet: bool = False) -> Samples:
        try:
            scenarios = [group.scenario.changed(values, "fit") for group in records.groups]
        except InputError as error:
            raise InvalidSetting from error
        # Each group has its own seed, as its playtests are independent of the other groups' too.
        cells = [Cell(one, (seed + at) % MAX_SEED, keep_details=False) for at, one in enumerate(scenarios)]
        workers.fill([(cell, count) for cell in cells], quiet=quiet)
        results = [cell.result(count) for cell in cells]
        return [np.transpose([known_values(one.runs, it) for it in records.metrics]) for one in results]

    notes = [*records.notes, *shared_notes((group.scenario for group in records.groups), records.keys)]
    games = [len(group.observed) for group in records.groups]
    table = _compared(records, simulate({}))
    study = Playtests(path.stem, runs, seed, notes, scenario, records.metrics, sum(games), table)
    if variables:
        count = min(runs, max(_FEWEST_FIT_RUNS, _FIT_RUNS_PER_GAME * max(games)))
        kept = _independent(records.metrics)
        with progress_bar("Settings tried", 8 + 12 * len(variables), workers.progress) as advance:

            def quickly(values: Mapping[str, Any]) -> Samples:
                advance(1)
                return [one[:, kept] for one in simulate(values, count, quiet=True)]

            observed = [group.observed[:, kept] for group in records.groups]
            binary = [records.metrics[at].binary for at in kept]
            best, study.fitted = Fit(variables, observed, binary, quickly, seed).solve()
        try:
            study.fitted_groups = _compared(records, simulate(best))
        except InvalidSetting as error:
            raise InputError(
                f"The best fit is not a valid scenario, so narrow the ranges. {error.__cause__}"
            ) from None
    return study


def _independent(metrics: list[Metric]) -> list[int]:
    """Leave out the first share of a text that has several, since it follows from the others."""
    columns = [None if one.value is None else one.column for one in metrics]
    return [
        at for at, one in enumerate(columns) if one is None or columns.count(one) == 1 or one in columns[:at]
    ]


def _variables(scenario: Scenario, fit: Mapping[str, Any], records: Records) -> list[Variable]:
    if not isinstance(fit, Mapping):
        raise InputError(
            f"fit takes keys and their ranges, such as {{'attack': (10, 50)}}, not {brief(fit)}."
        )
    space, known, variables = dimensions(scenario, fit), places(scenario), []
    means = sum(int((~np.isnan(group.observed)).any(axis=0).sum()) for group in records.groups)
    if len(space) > MAX_FITTED_KEYS or means > MAX_FITTED_MEANS:
        raise InputError(
            f"A fit takes at most {MAX_FITTED_KEYS} keys, and {MAX_FITTED_MEANS} pairs of a group and an output. "
            f"This one has {len(space):,} and {means:,}."
        )
    for one in space:
        named = matching(one.key, known)
        if one.choices or one.relative:
            raise InputError(f"To fit {one.key}, give the least and the most that it may be, as two numbers.")
        if given := [key for key in records.keys if key in named]:
            raise InputError(f"{given[0]} cannot be fitted, as the playtests give its value in a column.")
        variables.append(Variable.of(one, list(named.values())))
    return variables


def _compared(records: Records, samples: Samples) -> pd.DataFrame:
    pairs = [
        (group, metric, seen[~np.isnan(seen)], simulated)
        for group, sample in zip(records.groups, samples, strict=True)
        for metric, seen, simulated in zip(records.metrics, group.observed.T, sample.T, strict=True)
        if not np.isnan(seen).all()
    ]
    rows = []
    for group, metric, seen, simulated in pairs:
        label = ", ".join(f"{key}={value}" for key, value in group.values.items()) or "all games"
        row: dict[str, Any] = {"group": label, "metric": metric.name, "games": len(seen)}
        for name, values in (("observed", seen), ("simulated", simulated)):
            found = mean_interval(Moments.of(values), metric.bounds, metric.binary)
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), found, strict=True))
        low, high = prediction_interval(simulated, len(seen), metric.binary, corrected_confidence(len(pairs)))
        slack = 1e-9 * max(1.0, abs(row["observed"]))
        row |= {"low": low, "high": high, "agrees": bool(low - slack <= row["observed"] <= high + slack)}
        rows.append({key + "_" * (key in row): value for key, value in group.values.items()} | row)
    return pd.DataFrame(rows)
