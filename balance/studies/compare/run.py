"""Two scenarios with the same luck, and the difference between them."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd

from balance.contract import Metric
from balance.core.errors import InputError, whole_number
from balance.core.formatting import NO_DATA, counted, figures
from balance.document.blocks import Block, Section, Table, to_html
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_RUNS, MAX_SEED
from balance.registry import game_named
from balance.runner import store
from balance.runner.cells import run_cells, study_manifest
from balance.runner.result import Result, moments_of
from balance.runner.stopping import Effort, refuse_oversized
from balance.runner.tables import RUNS
from balance.runner.workers import Cell, Workers
from balance.scenario.model import Scenario, differences, show_value
from balance.stats.intervals import Estimate
from balance.stats.paired import paired_difference
from balance.studies.space import assumed_dimensions, point, unit_sample

MODELS, MAX_MODELS = 64, 1024
_MODEL_RUNS_DIVISOR = 25


class Comparison:
    """`a` and `b` are the two results. Every difference is b less a."""

    def __init__(self, manifest: store.Manifest, results: Sequence[Result], folder: Path | None) -> None:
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

    def _repr_html_(self) -> str:
        return to_html(comparison_sections(self))


def difference(a: Result, b: Result, metric: Metric) -> Estimate:
    columns = [metric.column]
    pairs = (
        (left[metric.column].to_numpy(float), right[metric.column].to_numpy(float))
        for left, right in zip(a.chunks(RUNS, columns), b.chunks(RUNS, columns), strict=True)
    )
    found = paired_difference(
        moments_of(a, metric), moments_of(b, metric), pairs, metric.bounds, metric.binary
    )
    # Equal scenarios are known to agree, which no sample could show.
    return Estimate(0.0, 0.0, 0.0) if found.estimate == 0 and a.scenario == b.scenario else found


def compare(
    a: ScenarioLike,
    b: ScenarioLike,
    *,
    runs: int | None = None,
    seed: int = 1,
    jobs: int = -1,
    out: store.PathLike | None = None,
    precision: Mapping[str, float] | None = None,
    max_runs: int | None = None,
    robust: bool | int = False,
    model_runs: int | None = None,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Play two scenarios with the same luck, and estimate each metric of `b` less that of `a`.

    Args:
        robust: Repeat the comparison under this many plausible sets of the assumed values; True means 64.
        model_runs: Runs for each of those.

    The other options are those of `simulate`. `precision` applies to the difference.
    """
    scenarios, seed = [load(a), load(b)], whole_number("seed", seed, 0, MAX_SEED)
    if scenarios[0].game != scenarios[1].game:
        raise InputError(
            f"A {scenarios[0].game} cannot be compared with a {scenarios[1].game}: their metrics differ."
        )
    game = game_named(scenarios[0].game)
    effort, folder = Effort.plan(game, runs, precision, max_runs), None if out is None else Path(out)
    models = (
        0 if robust is False else MODELS if robust is True else whole_number("robust", robust, 2, MAX_MODELS)
    )
    usual_runs = min(effort.looks[0], game.default_runs // _MODEL_RUNS_DIVISOR)
    model_runs = whole_number(
        "model_runs", usual_runs if model_runs is None else model_runs, 1, MAX_RUNS // MAX_MODELS
    )
    refuse_oversized([(scenario, effort.looks[0]) for scenario in scenarios], folder)
    manifest = study_manifest("comparison", scenarios, seed)

    def spend(cells: list[Cell]) -> list[int]:
        count = _fill_pair(cells, effort, workers, folder)
        if models:
            manifest["models"] = _across_models(scenarios, models, model_runs, seed, workers)
        return [count, count]

    with Workers(jobs, scheduler, batch_size, progress) as workers:
        results = run_cells(scenarios, manifest, folder, spend)
    return Comparison(manifest, results, folder)


def _fill_pair(cells: Sequence[Cell], effort: Effort, workers: Workers, folder: Path | None) -> int:
    for runs in effort.looks:
        refuse_oversized([(cell.scenario, runs) for cell in cells], folder)
        workers.fill([(cell, runs) for cell in cells])
        a, b = (cell.result(runs) for cell in cells)
        shortfalls = effort.shortfalls(partial(difference, a, b), a, b)
        if not shortfalls:
            return runs
    effort.report_shortfall(shortfalls)
    return runs


def _across_models(
    scenarios: Sequence[Scenario], models: int, runs: int, seed: int, workers: Workers
) -> list[dict[str, object]]:
    """Each model has luck of its own, so that one lucky sample cannot sway them all."""
    space = assumed_dimensions(*scenarios)
    pairs = [
        [
            Cell(scenario.changed(point(space, row)), (seed + index) % MAX_SEED, keep_raids=False)
            for scenario in scenarios
        ]
        for index, row in enumerate(unit_sample("sobol", len(space), models, seed), 1)
    ]
    workers.fill([(cell, runs) for pair in pairs for cell in pair], "Other plausible models")
    rows: list[dict[str, object]] = []
    for index, pair in enumerate(pairs):
        a, b = (cell.result(runs) for cell in pair)
        for metric in a.game.metrics:
            found = (None if np.isnan(value) else value for value in difference(a, b, metric))
            rows.append(
                {
                    "model": index,
                    "metric": metric.name,
                    **dict(zip(("difference", "low", "high"), found, strict=True)),
                }
            )
    return rows


def headline(study: Comparison) -> str:
    runs = counted(study.a.count, *study.game.run_noun)
    return f"{study.a.scenario.name} (a) and {study.b.scenario.name} (b), {runs} each, seed {study.a.seed}"


def change_text(estimate: float, low: float, high: float, unit: str) -> tuple[str, str]:
    """A difference and its interval. That of two shares is in percentage points."""
    middle, interval = (text.replace(" %", " pts") for text in figures(estimate, low, high, unit))
    shows_a_rise = estimate > 0 and middle.strip("0. pts")
    return ("+" if shows_a_rise else "") + middle, interval


def _direction(low: float, high: float) -> str:
    if np.isnan(low):
        return NO_DATA
    return "higher" if low > 0 else "lower" if high < 0 else "no clear change"


def comparison_sections(study: Comparison) -> list[Section]:
    changes = [[key, show_value(a), show_value(b)] for key, a, b in study.parameters.itertuples()]
    rows = []
    for metric in study.game.metrics:
        row = study._summary.loc[metric.name]
        verdict = _direction(row.low, row.high)
        sides = (figures(side, row.low, row.high, metric.unit)[0] for side in (row.a, row.b))
        rows.append(
            [metric.name, *sides, *change_text(row.difference, row.low, row.high, metric.unit), verdict]
        )
    what: Block = Table(["Key", "a", "b"], changes) if changes else "Nothing: the scenarios are the same."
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
            f"{row.same_sign} of {row.models}",
            str(row.clear),
            str(row.opposite),
            " to ".join(change_text(end, row.low, row.high, row.unit)[0] for end in (row.least, row.most)),
        ]
        for name, row in table.iterrows()
    ]
    header = ["Metric", "Same sign", "Of those, clear of zero", "Opposite sign", "Range of b − a"]
    return Section("Under other assumptions", [*sentences, *([Table(header, rows)] if rows else [])], "model")
