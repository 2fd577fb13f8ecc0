"""The difference between two results, in figures and in words."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.core.formatting import NO_DATA, Number, change, counted, figures
from balance.document.blocks import Block, Section, Table
from balance.document.html import Shown
from balance.game import Game, Metric
from balance.game.playing import goal_of
from balance.run.metrics import level_of
from balance.run.result import (
    Result,
    bounds_of,
    checked_confidence,
    estimate_of,
    metric_in,
    metrics_in,
    moments_of,
    rules_in_use,
    same_runs,
    unseen_reach,
    values_of,
)
from balance.run.tables import RUNS, Span
from balance.scenario.model import differences, show_value, worded
from balance.stats.intervals import CONFIDENCE, NO_ESTIMATE, Estimate
from balance.stats.paired import paired_difference, paired_proportions
from balance.stats.verdicts import corrected_confidence, independent_difference
from balance.studies.inactive import identical_runs, study_notes


class Comparison(Shown):
    """`a` and `b` are the two results. Every difference is b less a."""

    def __init__(self, manifest: Mapping[str, Any], results: Sequence[Result], folder: Path | None) -> None:
        self.a, self.b = results
        self.folder, self.game = folder, self.a.game
        self._models = manifest.get("models")
        self._metrics = list(
            dict.fromkeys([*metrics_in(self.a, manifest.get("metrics", ())), *self.game.metrics])
        )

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
        return study_notes(
            [self.a.scenario, self.b.scenario], keys, dict.fromkeys(keys if count else (), count)
        )

    def summary(self) -> pd.DataFrame:
        """By metric: `a`, `b`, their `difference`, its interval from `low` to `high`, and the `unit`.

        The intervals are widened so that all of them hold together, 95 times in 100.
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
        """With `robust=`, by metric: the `models` with data, those in which the difference has the `same_sign` or
        the `opposite` one, those whose interval is `clear` of zero on the same side, and the `least` and `most`.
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

    def __repr__(self) -> str:
        return f"<comparison: {headline(self)}>"

    def sections(self) -> list[Section]:
        return [
            Section(headline(self), rules_in_use([self.a.scenario, self.b.scenario])),
            *comparison_sections(self),
        ]


def table_confidence(game: Game, asked: Sequence[Metric]) -> float:
    """Give the confidence of each row that holds the whole table to a 5 % chance of any false finding."""
    return corrected_confidence(len({*game.metrics, *asked}))


def difference(a: Result, b: Result, metric: Metric, confidence: float = CONFIDENCE) -> Estimate:
    """Estimate a metric of `b` less that of `a`: a mean run by run, and a quantile from its two intervals."""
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
    if all({*columns} <= {*side._tables.read(RUNS, Span(0, 1)).column_names} for side in (a, b)):
        fallen = np.zeros((3, len(times)), int)  # by each time: in a, in b, and in both
        for chunks in zip(a.chunks(RUNS, columns), b.chunks(RUNS, columns), strict=True):
            left, right = (np.where(chunk["survived"], np.inf, chunk["lasted"]) for chunk in chunks)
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
    """Map each metric to those that only repeat it, as victory repeats survival in free play."""
    groups: dict[object, list[Metric]] = {}
    for metric in study._metrics:
        sides = [moments_of(side, metric) for side in (study.a, study.b)]
        varies = any(side.count and not side.constant for side in sides)
        row = study._summary.loc[metric.name]
        wins = metric.column == "survived" or metric.name == goal_of(study.game)
        groups.setdefault((*sides, *row) if varies or wins else metric, []).append(metric)
    return {first: repeats for first, *repeats in groups.values()}


def clear_changes(study: Comparison) -> list[Metric]:
    """List the metrics that clearly differ, the largest change first, in standard deviations of a run."""

    def size(metric: Metric) -> float:
        both = moments_of(study.a, metric) + moments_of(study.b, metric)
        return abs(float(rows.loc[metric.name, "difference"])) / math.sqrt(both.squares / both.count)

    rows = study._summary.query("low > 0 or high < 0")
    return sorted((one for one in distinct_metrics(study) if one.name in rows.index), key=size, reverse=True)


def headline(study: Comparison) -> str:
    runs = counted(study.a.count, "run")
    seeds = (
        f"seed {study.a.seed}" if study.a.seed == study.b.seed else f"seeds {study.a.seed} and {study.b.seed}"
    )
    return f"{study.a.scenario.name} (a) and {study.b.scenario.name} (b), {runs} each, {seeds}"


def _direction(low: float, high: float) -> str:
    if np.isnan(low):
        return NO_DATA
    return "higher" if low > 0 else "lower" if high < 0 else "no clear change"


def comparison_sections(study: Comparison) -> list[Section]:
    changes = [
        [key, *(show_value(worded(study.a.scenario, key, value)) for value in (a, b))]
        for key, a, b in study.parameters.itertuples()
    ]
    if study.a.ruleset != study.b.ruleset:
        changes.insert(0, ["ruleset version", show_value(study.a.ruleset), show_value(study.b.ruleset)])
    rows = []
    for metric, repeats in distinct_metrics(study).items():
        name = " = ".join(one.name for one in (metric, *repeats))
        row = study._summary.loc[metric.name]
        verdict = _direction(row.low, row.high)
        sides = (figures(side, row.low, row.high, metric.unit)[0] for side in (row.a, row.b))
        rows.append([name, *sides, *change(row.difference, row.low, row.high, metric.unit), verdict])
    what: list[Block] = [Table(["Key", "a", "b"], changes)] if changes else []
    caption = "The intervals are widened so that all hold together, 95 times in 100"
    sections = [
        Section("What differs", what or ["No parameter differs."]),
        Section(
            "Paired differences", [Table(["Metric", "a", "b", "b − a", "Interval", "In b"], rows, caption)]
        ),
    ]
    return sections if study.robustness is None else [*sections, _robust_section(study, study.robustness)]


def _robust_section(study: Comparison, robustness: pd.DataFrame) -> Section:
    table = robustness.join(study._summary)
    table = table[
        (table["difference"].abs() > 0) & table.index.isin([one.name for one in distinct_metrics(study)])
    ]
    moved = table.loc[
        [one.name for one in sorted(clear_changes(study), key=lambda one: one.basis != "model")]
    ]
    sentences = [
        f"{name} is {'higher' if row.difference > 0 else 'lower'} in b under {row.same_sign} of "
        f"{row.models} plausible models."
        for name, row in moved.head(3).iterrows()
    ] or ["No metric clearly differs under the usual assumptions, so there is no sign to keep."]
    rows = [
        [
            name,
            Number(f"{row.same_sign} of {row.models}", row.same_sign),
            row.clear,
            row.opposite,
            Number(" to ".join(change(end, row.low, row.high, row.unit)[0] for end in (row.least, row.most))),
        ]
        for name, row in table.iterrows()
    ]
    header = ["Metric", "Same sign", "Of those, clear of zero", "Opposite sign", "Range of b − a"]
    return Section("Under other assumptions", [*sentences, *([Table(header, rows)] if rows else [])], "model")
