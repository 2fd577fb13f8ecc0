"""What a sensitivity study found, in figures and in words."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from balance.core.formatting import Number, change_with_interval, figures, listed, with_interval
from balance.document.blocks import Block, Finding, Section, Table
from balance.document.html import Shown
from balance.game import Metric
from balance.run.result import rules_in_use
from balance.scenario.model import Scenario, show_value
from balance.stats.intervals import Estimate

_SHOWN = 12


@dataclass(frozen=True, repr=False)
class Sensitivity(Shown):
    """`tornado` and `sobol` are indexed by key. `models` has a row for each joint sample of all the keys."""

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

    @property
    def plausible_range(self) -> tuple[float, float]:
        """The middle 90 % of the metric's values when all the keys vary together."""
        low, high = self.models["estimate"].quantile([0.05, 0.95])
        return float(low), float(high)

    def __repr__(self) -> str:
        return " ".join(finding.text for finding in sensitivity_findings(self))

    def sections(self) -> list[Section]:
        return sensitivity_sections(self)


def sensitivity_findings(study: Sensitivity) -> list[Finding]:
    name, unit, tornado = study.metric.name, study.metric.unit, study.tornado
    what = "our assumptions" if study.of_assumptions else "the varied keys"
    allowed = figures(study.estimate.estimate, *study.plausible_range, unit, 2)[1]
    findings = [
        Finding(
            f"{name} is {with_interval(*study.estimate, unit)}. The brackets are the sampling error of "
            f"{study.runs:,} runs."
        ),
        Finding(
            f"Across {len(study.models)} plausible sets of {what}, "
            f"the middle 90 % of answers run from {allowed}."
        ),
    ]
    clear = tornado[
        (tornado[["at_min_low", "at_max_low"]] > 0).any(axis=1)
        | (tornado[["at_min_high", "at_max_high"]] < 0).any(axis=1)
    ]
    if clear.empty:
        advice = "Try more runs, or a metric that is not at its limit."
        return [*findings, Finding(f"No single key clearly moves {name}. {advice}")]
    return [*findings, Finding(f"It moves most with {listed(list(clear.index[:3]))}.")]


def sensitivity_sections(study: Sensitivity) -> list[Section]:
    unit, moving = study.metric.unit, study.tornado[study.tornado["swing"] > 0]

    def change(row: pd.Series, end: str) -> str:
        return change_with_interval(row[f"at_{end}"], row[f"at_{end}_low"], row[f"at_{end}_high"], unit)

    rows = [
        [
            key,
            Number(f"{show_value(row['min'])} to {show_value(row['max'])}"),
            change(row, "min"),
            change(row, "max"),
        ]
        for key, row in moving.head(_SHOWN).iterrows()
    ]
    caption = (
        f"The {len(rows)} largest movers of {len(study.tornado)}; "
        f"{len(study.tornado) - len(moving)} changed nothing. The intervals are widened to hold together"
    )
    tornado: list[Block] = [
        Table(["Key", "Range", "Change at the low end", "At the high end"], rows, caption)
    ]
    sections = [
        Section("Findings", [*sensitivity_findings(study), *rules_in_use([study.scenario])]),
        Section("One key at a time", tornado if rows else ["No key changed it."]),
    ]
    if study.sobol.empty:
        return sections
    shares = [
        [key, with_interval(*row.iloc[:3]), with_interval(*row.iloc[3:])]
        for key, row in study.sobol.iterrows()
    ]
    note = "Shares of the metric's variance when these keys vary together, and the others stay as they are."
    return [
        *sections,
        Section("Sobol indices", [note, Table(["Key", "Alone", "With its interactions"], shares)]),
    ]
