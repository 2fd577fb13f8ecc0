"""Comparing two scenarios by their paired differences, with common random numbers."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from balance.core.errors import InputError, whole_number
from balance.game import Game, Metric
from balance.game.inference import goal_of
from balance.game.registry import comparable, game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_RUNS, MAX_SEED
from balance.run import store
from balance.run.cells import run_cells, study_manifest
from balance.run.contents import as_list, metric_in, metrics_in, shown_together
from balance.run.estimates import (
    bounds_of,
    checked_confidence,
    estimate_of,
    moments_of,
    unseen_reach,
    values_of,
)
from balance.run.limits import refuse_oversized
from balance.run.metrics import level_of, metric_named
from balance.run.options import Options, seed_from, takes_options, workers_from
from balance.run.progress import warn
from balance.run.result import Result, failure_notes, first_runs, same_runs
from balance.run.resuming import folder_to_fill
from balance.run.simulate import simulate
from balance.run.stopping import StoppingRule
from balance.run.tables import RUNS, Span
from balance.run.viewed import Viewed
from balance.run.workers import Cell, Workers
from balance.scenario.model import Scenario, differences
from balance.stats.intervals import CONFIDENCE, NO_ESTIMATE, Estimate
from balance.stats.paired import paired_difference, paired_proportions
from balance.stats.verdicts import corrected_confidence, independent_difference
from balance.studies.inactive import identical_runs, study_notes
from balance.studies.space import assumed_dimensions, point, unit_sample

MODELS, MAX_MODELS = 64, 1024
_MODEL_RUNS_DIVISOR = 25


class Comparison(Viewed):
    """The paired differences between two results, `a` and `b`. Every difference is b minus a."""

    def __init__(self, manifest: Mapping[str, Any], results: Sequence[Result], folder: Path | None) -> None:
        self.a, self.b = results
        self.folder, self.game = folder, self.a.game
        self._models = manifest.get("models")
        usual = shown_together(results)
        self._metrics = list(dict.fromkeys([*metrics_in(self.a, manifest.get("metrics", ())), *usual]))

    @property
    def parameters(self) -> pd.DataFrame:
        """The keys that differ, with their values in `a` and `b`."""
        changes = differences(self.a.scenario.values(), self.b.scenario.values())
        return pd.DataFrame(
            list(changes.values()), pd.Index(list(changes), name="key"), ["a", "b"], dtype=object
        )

    @cached_property
    def notes(self) -> list[str]:
        """The scenarios' warnings, and the parameters that differ, if together they changed no run."""
        keys, count = list(self.parameters.index), identical_runs([(self.a, self.b)])
        notes = study_notes(
            [self.a.scenario, self.b.scenario], keys, dict.fromkeys(keys if count else (), count)
        )
        return [*failure_notes([self.a, self.b]), *notes]

    def summary(self) -> pd.DataFrame:
        """Return a row for each metric: `a`, `b`, their `difference`, its interval (`low`, `high`) and the `unit`.

        The intervals are Bonferroni-corrected, so that they hold simultaneously with 95 % confidence.
        """
        return self._summary.copy()

    def estimate(self, expression: str, confidence: float = CONFIDENCE) -> Estimate:
        """Estimate the difference in one metric or expression. The arguments are those of `Result.estimate`."""
        metric, _ = (metric_in(side, expression) for side in (self.a, self.b))
        return difference(self.a, self.b, metric, checked_confidence(confidence))

    @cached_property
    def survival_difference(self) -> pd.DataFrame:
        """By `time`: the paired `difference` of the survival curves, with its 95 % interval from `low` to `high`.

        It covers the times that both scenarios reach, and is empty for a game with no survival curve.
        """
        return _survival_difference(self.a, self.b)

    @property
    def robustness(self) -> pd.DataFrame | None:
        """With `robust=`, how each metric's difference varies over plausible sets of the assumed values.

        The columns count the `models` (sets) with data, those in which the difference has the `same_sign` or the
        `opposite` one, and those in which it is significant with the same sign (`clear`). `least` and `most` give its
        range.
        """
        if not self._models:
            return None
        models = pd.DataFrame(self._models).astype({"difference": float, "low": float, "high": float})
        sign = models["metric"].map(np.sign(self._summary["difference"]))
        models["same_sign"] = models["difference"] * sign > 0
        models["opposite"] = models["difference"] * sign < 0
        models["clear"] = ((sign > 0) & (models["low"] > 0)) | ((sign < 0) & (models["high"] < 0))
        return models.groupby("metric", sort=False).agg(
            models=("difference", "count"),
            **{name: (name, "sum") for name in ("same_sign", "opposite", "clear")},
            least=("difference", "min"),
            most=("difference", "max"),
        )

    @cached_property
    def _summary(self) -> pd.DataFrame:
        confidence = table_confidence(self.game, self._metrics)
        rows = [
            (
                metric.name,
                *(estimate_of(side, metric).estimate for side in (self.a, self.b)),
                *difference(self.a, self.b, metric, confidence),
                metric.unit,
            )
            for metric in self._metrics
        ]
        return pd.DataFrame(
            rows, columns=["metric", "a", "b", "difference", "low", "high", "unit"]
        ).set_index("metric")


def table_confidence(game: Game, asked: Sequence[Metric]) -> float:
    """Return the confidence level per row that gives the whole table a family-wise error rate of 5 %."""
    return corrected_confidence(len({*game.metrics, *asked}))


def difference(a: Result, b: Result, metric: Metric, confidence: float = CONFIDENCE) -> Estimate:
    """Estimate a metric of `b` minus that of `a`. A mean is paired by run, and a quantile is treated as independent."""
    if not all(moments_of(side, metric).count for side in (a, b)):
        return NO_ESTIMATE
    if level_of(metric) is None:
        reach = unseen_reach(a, metric) and unseen_reach(b, metric)
        ends = reach or [*bounds_of(a, metric), *bounds_of(b, metric)]
        pairs = zip(values_of(a, metric), values_of(b, metric), strict=True)
        found = paired_difference(
            moments_of(a, metric), moments_of(b, metric), pairs, (min(ends), max(ends)), confidence
        )
    else:
        found = independent_difference(*(estimate_of(side, metric, confidence) for side in (a, b)))
    # Equal scenarios are known to agree, which no sample could show.
    return Estimate(0.0, 0.0, 0.0) if found.estimate == 0 and same_runs(a, b) else found


def _survival_difference(a: Result, b: Result) -> pd.DataFrame:
    times, rows, columns = np.intersect1d(a._times, b._times), [], ["survived", "lasted"]
    if len(times) and all(
        {*columns} <= {*side._tables.read(RUNS, Span(0, 1)).column_names} for side in (a, b)
    ):
        fallen = np.zeros((3, len(times)), int)  # by each time: in a, in b, and in both
        for chunks in zip(a.chunks(RUNS, columns), b.chunks(RUNS, columns), strict=True):
            left, right = (np.where(chunk["survived"].ne(False), np.inf, chunk["lasted"]) for chunk in chunks)
            fallen += [
                np.searchsorted(np.sort(one), times, "right")
                for one in (left, right, np.maximum(left, right))
            ]
        rows = [
            (time, *((0.0,) * 3 if same else paired_proportions(in_a - in_both, in_b - in_both, a.count)))
            for same in [same_runs(a, b)]
            for time, in_a, in_b, in_both in zip(times.tolist(), *fallen.tolist(), strict=True)
        ]
    return pd.DataFrame(rows, columns=["time", "difference", "low", "high"]).set_index("time")


def distinct_metrics(study: Comparison) -> dict[Metric, list[Metric]]:
    """Map each distinct metric to the other metrics that have exactly the same statistics in both results."""
    groups: dict[object, list[Metric]] = {}
    for metric in study._metrics:
        sides = [moments_of(side, metric) for side in (study.a, study.b)]
        varies = any(side.count and not side.constant for side in sides)
        row = study._summary.loc[metric.name]
        wins = metric.column == "survived" or metric.name == goal_of(study.game)
        groups.setdefault((*sides, *row) if varies or wins else metric, []).append(metric)
    return {first: repeats for first, *repeats in groups.values()}


def clear_changes(study: Comparison) -> list[Metric]:
    """List the metrics that differ significantly, by decreasing effect size in standard deviations of one run."""

    def size(metric: Metric) -> float:
        both = moments_of(study.a, metric) + moments_of(study.b, metric)
        return abs(float(rows.loc[metric.name, "difference"])) / math.sqrt(both.squares / both.count)

    rows = study._summary.query("low > 0 or high < 0")
    return sorted((one for one in distinct_metrics(study) if one.name in rows.index), key=size, reverse=True)


@takes_options
def compare(
    a: ScenarioLike | Result,
    b: ScenarioLike | Result,
    *,
    metrics: Sequence[str] = (),
    robust: bool | int = False,
    model_runs: int | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Estimate each metric of `b` minus that of `a`, with common random numbers.

    Args:
        a, b: Scenarios to simulate, or results, such as cells of a sweep. Two results are compared over the runs
            that both have. A scenario beside a result is simulated with that result's seed and runs.
        metrics: Expressions to compare too, as `Result.estimate` takes them.
        robust: Repeat the comparison under this many plausible sets of the assumed values; True means 64.
        model_runs: The runs for each of those sets.

    `precision` applies to the difference.
    """
    scenarios = [side.scenario if isinstance(side, Result) else load(side) for side in (a, b)]
    if scenarios[0].game != scenarios[1].game and not all(game_of(one)._by_run for one in scenarios):
        raise InputError(
            f"A {scenarios[0].game} cannot be compared with a {scenarios[1].game}: their metrics differ."
        )
    if made := next((side for side in (a, b) if isinstance(side, Result)), None):
        if options["runs"] or options["out"] or options["precision"] or robust:
            raise InputError(
                "A result is compared as it is. For runs, out, precision or robust, give its .scenario."
            )
        sides = [
            side
            if isinstance(side, Result)
            else simulate(side, **options | {"runs": made.count, "seed": made.seed, "max_runs": None})
            for side in (a, b)
        ]
        return Comparison(
            {"metrics": metrics}, [first_runs(side, min(one.count for one in sides)) for side in sides], None
        )

    game, seed = game_of(scenarios[0]), seed_from(options)
    if not comparable(game, game_of(scenarios[1])):
        raise InputError(
            f"The two versions of the game {game.name} have different metrics, so they cannot be compared."
        )
    rule = StoppingRule.of(game, options["runs"], options["precision"], options["max_runs"])
    models = (
        0 if robust is False else MODELS if robust is True else whole_number("robust", robust, 2, MAX_MODELS)
    )
    usual_runs = min(rule.checkpoints[0], max(2, game.default_runs // _MODEL_RUNS_DIVISOR))
    model_runs = whole_number(
        "model_runs", usual_runs if model_runs is None else model_runs, 1, MAX_RUNS // MAX_MODELS
    )
    asked = [metric_named(game, text) for text in (*as_list(metrics), *(options["precision"] or ()))]
    asked = [metric for metric in dict.fromkeys(asked) if metric not in game.metrics]
    manifest = study_manifest("comparison", scenarios, seed) | {"metrics": [metric.name for metric in asked]}
    name = " vs ".join(one.name for one in scenarios)
    folder = store.planned_folder(options["out"], name, manifest)
    refuse_oversized([(scenario, rule.checkpoints[0]) for scenario in scenarios], folder)
    warn(notes := study_notes(scenarios, differences(*(one.values() for one in scenarios))))

    def play(cells: list[Cell]) -> list[Result]:
        results = rule.play([cells], workers, partial(difference, confidence=table_confidence(game, asked)))
        if models:
            manifest["models"] = _across_models(
                scenarios, [*asked, *game.metrics], models, model_runs, seed, workers
            )
        return results

    with (
        workers_from(options) as workers,
        folder_to_fill(
            options["out"],
            name,
            manifest,
            scenarios,
            workers,
            most_runs=rule.checkpoints[-1],
            resume=options["resume"],
        ) as folder,
    ):
        results = run_cells(scenarios, manifest, folder, play)
    study = Comparison(manifest, results, folder)
    warn(note for note in study.notes if note not in notes)
    return study


def _across_models(
    scenarios: Sequence[Scenario],
    metrics: Sequence[Metric],
    models: int,
    runs: int,
    seed: int,
    workers: Workers,
) -> list[dict[str, object]]:
    """Repeat the comparison under plausible sets of the assumed values, each with an independent seed."""
    space = assumed_dimensions(*scenarios)
    pairs = [
        [
            Cell(scenario.changed(point(space, row)), (seed + index) % MAX_SEED, keep_details=False)
            for scenario in scenarios
        ]
        for index, row in enumerate(unit_sample("sobol", len(space), models, seed), 1)
    ]
    workers.fill([(cell, runs) for pair in pairs for cell in pair], "Other plausible models")
    rows: list[dict[str, object]] = []
    for index, pair in enumerate(pairs):
        a, b = (cell.result(runs) for cell in pair)
        for metric in metrics:
            found = (None if np.isnan(value) else value for value in difference(a, b, metric))
            rows.append(
                {
                    "model": index,
                    "metric": metric.name,
                    **dict(zip(("difference", "low", "high"), found, strict=True)),
                }
            )
    return rows
