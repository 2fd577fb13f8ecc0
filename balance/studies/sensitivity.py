"""Sensitivity analysis: which parameters move a metric, and how uncertain the assumptions leave it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from balance.core.errors import InputError, whole_number
from balance.game import Metric
from balance.game.inference import usual_metric
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_SEED
from balance.run import store
from balance.run.estimates import estimate_of, values_of
from balance.run.manifest import Manifest, report_manifest
from balance.run.metrics import lacks_a_bound, level_of, metric_named
from balance.run.options import ReportOptions, seed_from, takes_options, workers_from
from balance.run.progress import warn
from balance.run.result import Result
from balance.run.viewed import Viewed
from balance.run.workers import Cell, Workers
from balance.scenario.edits import matching, places
from balance.scenario.model import Scenario
from balance.stats.intervals import RARE_EVENT_RUNS, Estimate, runs_to_sample_tail
from balance.stats.sobol import sobol
from balance.stats.verdicts import corrected_confidence
from balance.studies.compare import difference
from balance.studies.inactive import identical_runs, study_notes
from balance.studies.space import (
    Dimension,
    assumed_dimensions,
    dimensions,
    evaluate,
    point,
    require_movement,
    unit_sample,
)

MAX_SAMPLES, MAX_POINT_RUNS, MAX_TOP = 4096, 100_000, 32
_RUNS_DIVISOR = 50
_MODELS = 64
_POINTS_AT_ONCE = 512
_PER_POINT = ("per_point", "per_point_low", "per_point_high")


@dataclass(frozen=True, repr=False)
class Sensitivity(Viewed):
    """The result of a sensitivity study.

    `tornado` and `sobol` are indexed by parameter. `models` has a row for each joint sample of all the parameters.
    In `tornado`, `per_point` with its `_low` and `_high` is the metric's mean change over a parameter's range for each
    `point` of it: 1, or 0.01 in a range within 0 to 1, or 1 % where a wildcard scales several.
    """

    scenario: Scenario
    metric: Metric
    runs: int
    seed: int
    of_assumptions: bool
    estimate: Estimate
    tornado: pd.DataFrame
    sobol: pd.DataFrame
    models: pd.DataFrame
    notes: list[str]
    folder: Path | None = None
    _manifest: Manifest = field(default_factory=dict)

    @property
    def plausible_range(self) -> tuple[float, float]:
        """The middle 90 % of the metric's values when all the keys vary together; NaN with no samples."""
        low, high = self.models["estimate"].quantile([0.05, 0.95])
        return float(low), float(high)


Play = Callable[[Sequence[Mapping[str, Any]], str], list[Result]]


@takes_options
def sensitivity(
    scenario: ScenarioLike,
    *,
    metric: str | None = None,
    vary: Mapping[str, Any] | Sequence[str] | None = None,
    samples: int = 64,
    top: int = 6,
    **options: Unpack[ReportOptions],
) -> Sensitivity:
    """Measure how parameters move a metric, by varying them one at a time and then together.

    Args:
        metric: A metric's name, or an expression as `Result.estimate` takes it.
            By default `survival`, or the first metric of a game without it.
        vary: Keys, or keys with their `[low, high]` or a percentage such as "10%". A key alone takes its plausible
            range, or ±10 % if it has none. By default, every assumed parameter over its plausible range, or in
            a game that declares none, every number.
        samples: Base samples for the Sobol indices, a power of two. 0 leaves out the indices and the joint range.
        top: How many of the most influential parameters get Sobol indices.
        runs: Runs at each point. The default rises for a mean that is dominated by a rare event.
    """
    scenario, seed = load(scenario), seed_from(options)
    game, runs = game_of(scenario), options["runs"]
    measured = metric_named(game, metric or usual_metric(game))
    count = whole_number(
        "runs", max(2, game.default_runs // _RUNS_DIVISOR) if runs is None else runs, 2, MAX_POINT_RUNS
    )
    top, samples = whole_number("top", top, 1, MAX_TOP), whole_number("samples", samples, 0, MAX_SAMPLES)
    if samples & (samples - 1) or 0 < samples < 8:
        raise InputError(
            f"samples = {samples} is not allowed: give a power of two from 8, or 0 to vary one key at a time."
        )
    vary = vary or _plain_numbers(scenario)
    if vary:
        space = dimensions(
            scenario,
            vary if isinstance(vary, Mapping) else dict.fromkeys([vary] if isinstance(vary, str) else vary),
        )
        for one in space:
            require_movement(one, list(matching(one.key, places(scenario)).values()))
    else:
        space = assumed_dimensions(scenario)
    manifest = report_manifest("sensitivity study", scenario, metric, vary or {}, seed)
    varied = [one.key for one in space] if vary else []
    warn(early_notes := study_notes([scenario], varied))

    with workers_from(options) as workers:
        folder = store.folder_for(options["out"], f"{scenario.name} sensitivity", manifest)

        if runs is None and lacks_a_bound(measured):
            (pilot,) = evaluate([scenario], RARE_EVENT_RUNS, seed, workers, "Looking for rare events")
            count = max(count, runs_to_sample_tail(np.concatenate(list(values_of(pilot, measured)))))

        def play(points: Sequence[Mapping[str, Any]], label: str) -> list[Result]:
            return evaluate(
                [scenario.changed(values, "sensitivity") for values in points], count, seed, workers, label
            )

        (usual,) = play([{}], "As it is")
        if np.isnan(estimate_of(usual, measured).estimate):
            raise InputError(f"{metric} has no data in {scenario.name}: no run gave it a value.")
        ends = play([{one.key: one.at(end)} for one in space for end in (0, 1)], "One at a time")
        tornado = _tornado(space, usual, ends, measured)
        inactive = {
            one.key: compared
            for one, low, high in zip(space, ends[::2], ends[1::2], strict=True)
            if len(one.choices) <= 2 and (compared := identical_runs([(usual, low), (usual, high)]))
        }
        points = [point(space, row) for row in unit_sample("sobol", len(space), _MODELS, seed) if samples]
        models = pd.DataFrame(points).assign(
            estimate=np.array(_values(points, measured, play, "All together"))
        )
        movers = [one for key in tornado.index[tornado["swing"] > 0][:top] for one in space if one.key == key]
        indices = _sobol(scenario, movers if samples else [], measured, samples, count, seed, workers)
    estimate, notes = estimate_of(usual, measured), study_notes([scenario], varied, inactive)
    warn(note for note in notes if note not in early_notes)
    return Sensitivity(
        scenario, measured, count, seed, not vary, estimate, tornado, indices, models, notes, folder, manifest
    )


def _plain_numbers(scenario: Scenario) -> list[str]:
    """List the parameters that are numbers other than 0, if the game declares no plausible range at all."""
    parameters = list(scenario.parameters())
    if any(one.declared.plausible for one in parameters):
        return []
    return [one.key for one in parameters if type(one.value) in (int, float) and one.value]


def _values(points: Sequence[Mapping[str, Any]], metric: Metric, play: Play, label: str) -> list[float]:
    return [
        estimate_of(result, metric).estimate
        for first in range(0, len(points), _POINTS_AT_ONCE)
        for result in play(points[first : first + _POINTS_AT_ONCE], label)
    ]


def _tornado(
    space: Sequence[Dimension], usual: Result, at_ends: Sequence[Result], metric: Metric
) -> pd.DataFrame:
    """Tabulate the paired change in the metric with each parameter at both ends of its range.

    The intervals are Bonferroni-corrected, so that no parameter among many stands out by chance.
    """
    rows = []
    for one, *results in zip(space, at_ends[::2], at_ends[1::2], strict=True):
        row: dict[str, Any] = {"key": one.key}
        for end, name in enumerate(("min", "max")):
            change = difference(usual, results[end], metric, corrected_confidence(2 * len(space)))
            row |= {
                name: one.at(end),
                f"at_{name}": change.estimate,
                f"at_{name}_low": change.low,
                f"at_{name}_high": change.high,
            }
        step = (
            np.nan if one.choices else 1 if one.whole or one.relative or one.low < 0 or one.high > 1 else 0.01
        )
        across = difference(results[0], results[1], metric, corrected_confidence(len(space)))
        slope = np.multiply(across, step / ((one.high - one.low) or np.nan))
        rows.append(row | {"point": step} | dict(zip(_PER_POINT, slope, strict=True)))
    table = pd.DataFrame(rows, dtype=object).set_index("key")
    table = table.astype(dict.fromkeys(table.filter(regex="at_|point"), float))
    ends = table[["at_min", "at_max"]].assign(unchanged=0.0)
    return table.assign(swing=ends.max(axis=1) - ends.min(axis=1)).sort_values(
        "swing", ascending=False, kind="stable"
    )


def _halves(result: Result, metric: Metric) -> list[float]:
    """Estimate a metric twice, from the even runs and from the odd ones."""
    values, level = np.concatenate(list(values_of(result, metric))), level_of(metric)
    halves = [half[~np.isnan(half)] for half in (values[::2], values[1::2])]
    if not all(map(len, halves)):
        raise _NoData
    return [float(half.mean() if level is None else np.quantile(half, level)) for half in halves]


class _NoData(Exception):
    """The metric has no data at some point, so the Sobol indices cannot be estimated."""


def _sobol(
    scenario: Scenario,
    space: Sequence[Dimension],
    metric: Metric,
    samples: int,
    runs: int,
    seed: int,
    workers: Workers,
) -> pd.DataFrame:
    """Tabulate the Sobol indices. Each base sample has its own seed, so the bootstrap includes simulation noise."""

    def model(fractions: Any) -> Any:
        values, at_once = [], max(1, _POINTS_AT_ONCE // fractions.shape[1])
        for first in range(0, samples, at_once):
            cells = [
                Cell(
                    scenario.changed(point(space, row), "sensitivity"),
                    (seed + sample) % MAX_SEED,
                    keep_details=False,
                )
                for sample, rows in enumerate(fractions[first : first + at_once], first + 1)
                for row in rows
            ]
            workers.fill([(cell, runs) for cell in cells], "Sobol indices")
            values += [_halves(cell.result(runs), metric) for cell in cells]
        return np.reshape(values, (samples, -1, 2))

    rows = []
    with suppress(_NoData):
        found = sobol(model, len(space), samples, seed) if space else []
        rows = [(one.key, *first, *total) for one, (first, total) in zip(space, found, strict=True)]
    columns = ["key", *(f"{order}{end}" for order in ("first", "total") for end in ("", "_low", "_high"))]
    return pd.DataFrame(rows, columns=columns).set_index("key")
