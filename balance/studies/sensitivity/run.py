"""Which parameters move a metric, and how far our assumptions leave its value open."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from balance.contract import Metric
from balance.core.errors import InputError, whole_number
from balance.core.formatting import figures, listed, with_interval
from balance.document.blocks import Block, Finding, Section, Table, to_html
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_SEED
from balance.registry import game_named
from balance.runner.result import Result, estimate_of, metric_named
from balance.runner.workers import Workers
from balance.scenario.model import Scenario, show_value
from balance.stats.intervals import Estimate
from balance.stats.sobol import sobol
from balance.studies.compare.run import change_text, difference
from balance.studies.space import Dimension, assumed_dimensions, dimensions, evaluate, point, unit_sample

MAX_SAMPLES, MAX_POINT_RUNS, MAX_TOP = 4096, 100_000, 32
_RUNS_DIVISOR = 50
_MODELS = 64
_POINTS_AT_ONCE = 512
_SHOWN = 12
Play = Callable[[Sequence[Mapping[str, Any]], str], list[Result]]


@dataclass(frozen=True, repr=False)
class Sensitivity:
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

    @property
    def plausible_range(self) -> tuple[float, float]:
        """The middle 90 % of the metric's values when all the keys vary together."""
        low, high = self.models["estimate"].quantile([0.05, 0.95])
        return float(low), float(high)

    def __repr__(self) -> str:
        return " ".join(finding.text for finding in sensitivity_findings(self))

    def _repr_html_(self) -> str:
        return to_html(sensitivity_sections(self))


def sensitivity(
    scenario: ScenarioLike,
    *,
    metric: str = "survival",
    vary: Mapping[str, Any] | Sequence[str] | None = None,
    samples: int = 64,
    top: int = 6,
    runs: int | None = None,
    seed: int = 1,
    jobs: int = -1,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Sensitivity:
    """Vary parameters one at a time, then together, always with the same luck.

    Args:
        vary: Keys, or keys with their `[low, high]`. By default, every assumed parameter over its plausible range.
        samples: Base samples for the Sobol indices, a power of two. 0 leaves the indices out.
        top: How many of the tornado's largest movers get Sobol indices.
        runs: Runs at each point.
    """
    scenario, seed = load(scenario), whole_number("seed", seed, 0, MAX_SEED)
    game = game_named(scenario.game)
    measured = metric_named(game, metric)
    count = whole_number(
        "runs", game.default_runs // _RUNS_DIVISOR if runs is None else runs, 2, MAX_POINT_RUNS
    )
    top, samples = whole_number("top", top, 1, MAX_TOP), whole_number("samples", samples, 0, MAX_SAMPLES)
    if samples & (samples - 1) or 0 < samples < 8:
        raise InputError(
            f"samples = {samples} is not allowed: give a power of two from 8, or 0 for no Sobol indices."
        )
    if vary:
        space = dimensions(
            scenario,
            vary if isinstance(vary, Mapping) else dict.fromkeys([vary] if isinstance(vary, str) else vary),
        )
    else:
        space = assumed_dimensions(scenario)

    with Workers(jobs, scheduler, progress=progress) as workers:

        def play(points: Sequence[Mapping[str, Any]], label: str) -> list[Result]:
            return evaluate(
                [scenario.changed(values, "sensitivity") for values in points], count, seed, workers, label
            )

        (usual,) = play([{}], "As it is")
        if np.isnan(estimate_of(usual, measured).estimate):
            raise InputError(f"{metric} has no data in {scenario.name}: no run had the raids that it needs.")
        tornado = _tornado(space, usual, measured, play)
        points = [point(space, row) for row in unit_sample("sobol", len(space), _MODELS, seed)]
        models = pd.DataFrame(points).assign(estimate=_values(points, measured, play, "All together"))
        movers = [one for key in tornado.index[tornado["swing"] > 0][:top] for one in space if one.key == key]
        indices = _sobol(movers if samples else [], samples, seed, measured, play)
    return Sensitivity(
        scenario, measured, count, seed, not vary, estimate_of(usual, measured), tornado, indices, models
    )


def _values(points: Sequence[Mapping[str, Any]], metric: Metric, play: Play, label: str) -> list[float]:
    return [
        estimate_of(result, metric).estimate
        for first in range(0, len(points), _POINTS_AT_ONCE)
        for result in play(points[first : first + _POINTS_AT_ONCE], label)
    ]


def _tornado(space: Sequence[Dimension], usual: Result, metric: Metric, play: Play) -> pd.DataFrame:
    """Each key at both ends of its range: the paired change from the scenario as it is, with its interval."""
    results = iter(play([{one.key: one.at(end)} for one in space for end in (0, 1)], "One at a time"))
    rows = []
    for one in space:
        row: dict[str, Any] = {"key": one.key}
        for end, name in enumerate(("min", "max")):
            change = difference(usual, next(results), metric)
            row |= {
                name: one.at(end),
                f"at_{name}": change.estimate,
                f"at_{name}_low": change.low,
                f"at_{name}_high": change.high,
            }
        rows.append(row)
    table = pd.DataFrame(rows, dtype=object).set_index("key")
    table = table.astype(dict.fromkeys(table.filter(like="at_"), float))
    ends = table[["at_min", "at_max"]].assign(unchanged=0.0)
    return table.assign(swing=ends.max(axis=1) - ends.min(axis=1)).sort_values(
        "swing", ascending=False, kind="stable"
    )


class _NoData(Exception):
    """The metric is missing at some point, and Sobol's estimators have no way round that."""


def _sobol(space: Sequence[Dimension], samples: int, seed: int, metric: Metric, play: Play) -> pd.DataFrame:
    def model(rows: Any) -> Any:
        values = np.array(_values([point(space, row) for row in rows], metric, play, "Sobol indices"))
        if np.isnan(values).any():
            raise _NoData
        return values

    rows = []
    with suppress(_NoData):
        found = sobol(model, len(space), samples, seed) if space else []
        rows = [(one.key, *first, *total) for one, (first, total) in zip(space, found, strict=True)]
    columns = ["key", *(f"{order}{end}" for order in ("first", "total") for end in ("", "_low", "_high"))]
    return pd.DataFrame(rows, columns=columns).set_index("key")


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
        return [
            *findings,
            Finding(
                f"No single key clearly moves {name}. Try more runs, or a metric that is not at its limit."
            ),
        ]
    return [*findings, Finding(f"It moves most with {listed(list(clear.index[:3]))}.")]


def sensitivity_sections(study: Sensitivity) -> list[Section]:
    unit, moving = study.metric.unit, study.tornado[study.tornado["swing"] > 0]

    def change(row: pd.Series, end: str) -> str:
        return "{} ({})".format(
            *change_text(row[f"at_{end}"], row[f"at_{end}_low"], row[f"at_{end}_high"], unit)
        )

    rows = [
        [key, f"{show_value(row['min'])} to {show_value(row['max'])}", change(row, "min"), change(row, "max")]
        for key, row in moving.head(_SHOWN).iterrows()
    ]
    caption = (
        f"The {len(rows)} largest movers of {len(study.tornado)}; "
        f"{len(study.tornado) - len(moving)} changed nothing"
    )
    tornado: list[Block] = [
        Table(["Key", "Range", "Change at the low end", "At the high end"], rows, caption)
    ]
    sections = [
        Section("Findings", sensitivity_findings(study)),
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
