"""The difference between two results, in figures and in words."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from balance.contract import Metric
from balance.core.formatting import NO_DATA, Number, change, counted, figures
from balance.document.blocks import Block, Section, Table
from balance.document.html import Shown
from balance.runner.cells import study_notes
from balance.runner.result import Result, moments_of, rules_in_use, same_runs
from balance.runner.tables import RUNS
from balance.scenario.model import Scenario, differences, show_value
from balance.stats.intervals import NO_ESTIMATE, Estimate
from balance.stats.paired import paired_difference


class Comparison(Shown):
    """`a` and `b` are the two results. Every difference is b less a."""

    def __init__(self, manifest: Mapping[str, Any], results: Sequence[Result], folder: Path | None) -> None:
        self.a, self.b = results
        self.folder, self.game = folder, self.a.game
        self._models = manifest.get("models")

    @property
    def parameters(self) -> pd.DataFrame:
        """The keys that differ, with their values in `a` and `b`."""
        changes = differences(self.a.scenario.values(), self.b.scenario.values())
        return pd.DataFrame(
            list(changes.values()), pd.Index(list(changes), name="key"), ["a", "b"], dtype=object
        )

    @property
    def notes(self) -> list[str]:
        """The scenarios' warnings, and the keys that differ but cannot matter."""
        return pair_notes(self.a.scenario, self.b.scenario)

    def summary(self) -> pd.DataFrame:
        """By metric: `a`, `b`, their `difference`, its 95 % interval from `low` to `high`, and the `unit`."""
        return self._summary.copy()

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
        rows = [
            (
                metric.name,
                *(moments_of(side, metric).mean for side in (self.a, self.b)),
                *difference(self.a, self.b, metric),
                metric.unit,
            )
            for metric in self.game.metrics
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


def pair_notes(a: Scenario, b: Scenario) -> list[str]:
    return study_notes([a, b], differences(a.values(), b.values()))


def difference(a: Result, b: Result, metric: Metric) -> Estimate:
    """Estimate a metric of `b` less that of `a`, run by run."""
    if not all(moments_of(side, metric).count for side in (a, b)):
        return NO_ESTIMATE
    columns = [metric.column]
    pairs = (
        (left[metric.column].to_numpy(float), right[metric.column].to_numpy(float))
        for left, right in zip(a.chunks(RUNS, columns), b.chunks(RUNS, columns), strict=True)
    )
    found = paired_difference(
        moments_of(a, metric), moments_of(b, metric), pairs, metric.bounds, metric.binary
    )
    # Equal scenarios are known to agree, which no sample could show.
    return Estimate(0.0, 0.0, 0.0) if found.estimate == 0 and same_runs(a, b) else found


def headline(study: Comparison) -> str:
    runs = counted(study.a.count, *study.game.run_noun)
    seeds = (
        f"seed {study.a.seed}" if study.a.seed == study.b.seed else f"seeds {study.a.seed} and {study.b.seed}"
    )
    return f"{study.a.scenario.name} (a) and {study.b.scenario.name} (b), {runs} each, {seeds}"


def _direction(low: float, high: float) -> str:
    if np.isnan(low):
        return NO_DATA
    return "higher" if low > 0 else "lower" if high < 0 else "no clear change"


def comparison_sections(study: Comparison) -> list[Section]:
    changes = [[key, show_value(a), show_value(b)] for key, a, b in study.parameters.itertuples()]
    if study.a.ruleset != study.b.ruleset:
        changes.insert(0, ["ruleset version", show_value(study.a.ruleset), show_value(study.b.ruleset)])
    rows = []
    for metric in study.game.metrics:
        row = study._summary.loc[metric.name]
        verdict = _direction(row.low, row.high)
        sides = (figures(side, row.low, row.high, metric.unit)[0] for side in (row.a, row.b))
        rows.append([metric.name, *sides, *change(row.difference, row.low, row.high, metric.unit), verdict])
    what: Block = Table(["Key", "a", "b"], changes) if changes else "No parameter differs."
    sections = [
        Section("What differs", [what]),
        Section("Paired differences", [Table(["Metric", "a", "b", "b − a", "95 % interval", "In b"], rows)]),
    ]
    return sections if study.robustness is None else [*sections, _robust_section(study, study.robustness)]


def _robust_section(study: Comparison, robustness: pd.DataFrame) -> Section:
    table = robustness.join(study._summary)
    table = table[table["difference"].abs() > 0]
    modelled = [metric.name for metric in study.game.metrics if metric.basis == "model"]
    moved = table[(table["low"] > 0) | (table["high"] < 0)]
    moved = moved.sort_index(key=lambda names: ~names.isin(modelled), kind="stable")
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
