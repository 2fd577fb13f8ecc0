"""The view of a comparison: what changed, whether that is better or worse, and by how much."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from balance.core.formatting import NO_DATA, Number, change, change_with_interval, counted, figures
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Section, Status, Table
from balance.document.page import Page
from balance.game import Metric
from balance.game.inference import featured_curves
from balance.run.contents import metrics_of
from balance.run.estimates import estimate_of
from balance.run.timeline import curve
from balance.scenario.model import show_value, worded
from balance.studies.compare import Comparison, clear_changes, distinct_metrics
from balance.views.common import (
    assumptions,
    capital,
    framed,
    in_points,
    key_words,
    measure,
    provenance,
    setup,
    some,
    uneventful,
    value_words,
)
from balance.views.figures import bar_chart, before_and_after, time_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_IN_TITLE, _MAX_PRINTED, _MAX_CHARTS, _VISIBLE = 2, 6, 2, 0.05


def comparison_page(study: Comparison) -> Page:
    a, b, clear = study.a, study.b, _by_stakes(study, clear_changes(study))
    rest = [one for one in _by_stakes(study, list(distinct_metrics(study))) if one not in clear]
    asked = [one for one in study._metrics if one not in metrics_of(a)]
    order = list(dict.fromkeys([*(one for one in [*clear, *rest] if one in asked), *clear, *rest]))
    table, robust = _differences(study, order), _robust_sections(study, clear)
    picture = _picture(study, (clear or order)[0])

    def sections() -> list[Section]:
        charts = [chart for name in featured_curves(study.game) if (chart := _curves(study, name))]
        caveat = (
            "The intervals are Bonferroni-corrected, so that they all hold together with 95 % confidence."
        )
        return [
            Section("What it changes", [_differences(study, order[: max(len(clear), 3)])]),
            *robust,
            Section("Through time", charts[:_MAX_CHARTS], "model"),
            Section(
                "Paired differences of all metrics", [caveat, _differences(study, order, True)], folded=True
            ),
            Section("What differs between the scenarios", [_parameters(study)], folded=True),
            *assumptions(a.scenario),
            provenance(a, "The first scenario, seed and versions"),
        ]

    names = setup(a.scenario, study.parameters.index)
    names = (
        f"{names}, before and after" if _is_a_change(study) else f"{a.scenario.name} and {b.scenario.name}"
    )
    seeds = f"seed {a.seed}" if a.seed == b.seed else f"seeds {a.seed} and {b.seed}"
    page = Page(
        _title(study),
        [*uneventful([a, b], "scenario"), *_verdict(study, clear)][:2],
        picture,
        [table.head(len(asked) + _MAX_PRINTED), *(block for one in robust for block in one.blocks)],
        sections,
        subtitle=f"{counted(a.count, 'run')} each of {names}, {seeds}.",
        notes=study.notes,
    )
    return framed(page, "comparison", a.scenario, b.scenario)


def _is_a_change(study: Comparison) -> bool:
    """Tell whether b is a changed copy of a, and not a scenario with a name of its own."""
    return study.b.scenario.name.removesuffix(", changed") == study.a.scenario.name


def _sides(study: Comparison) -> tuple[str, str]:
    return ("Before", "After") if _is_a_change(study) else (study.a.scenario.name, study.b.scenario.name)


def _title(study: Comparison) -> str:
    first, changes = study.a.scenario, study.parameters
    if 0 < len(changes) <= _MAX_IN_TITLE:
        told = [
            f"{key_words(key)} from {value_words(first, key, old)} to {value_words(first, key, new)}"
            for key, old, new in changes.itertuples()
        ]
        return capital(", and ".join(told))
    if not _is_a_change(study):
        return f"From {first.name} to {study.b.scenario.name}"
    keys = [key_words(key) for key in changes.index]
    return f"Changing {some(keys)}" if keys else f"{first.name}, with no parameter changed"


def _stakes(metric: Metric) -> int:
    """Rank what a metric measures: a win or a loss, then costs, then gains such as loot, and last what is neither."""
    if metric.higher_is_better is None:
        return 3
    return 0 if metric.binary else 2 if metric.higher_is_better else 1


def _by_stakes(study: Comparison, metrics: Sequence[Metric]) -> list[Metric]:
    """Sort metrics by their stakes. Wins go by the size of their change, and costs and gains in the game's order."""

    def place(metric: Metric) -> tuple[float, ...]:
        size = np.nan_to_num(abs(study._summary.loc[metric.name, "difference"]))
        within = (metric.basis != "model", study._metrics.index(metric))
        return _stakes(metric), *{0: (-size,), 3: ()}.get(_stakes(metric), within)

    return sorted(metrics, key=place)


def _judgement(study: Comparison, metric: Metric) -> Status | str:
    row = study._summary.loc[metric.name]
    if np.isnan(row.low):
        return NO_DATA
    if row.low <= 0 <= row.high:
        return "no clear change"
    if metric.higher_is_better is None:
        return "higher" if row.low > 0 else "lower"
    return Status("better", "good") if (row.low > 0) == metric.higher_is_better else Status("worse", "bad")


def _ends(study: Comparison, metric: Metric) -> list[Number]:
    row = study._summary.loc[metric.name]
    return [figures(side, row.low, row.high, metric.unit)[0] for side in (row.a, row.b)]


def _moved(study: Comparison, metric: Metric) -> str:
    row, (before, after) = study._summary.loc[metric.name], _ends(study, metric)
    size = in_points(change_with_interval(row.difference, row.low, row.high, metric.unit))
    return f"{measure(metric)}, from {before} to {after}, a change of {size}"


def _verdict(study: Comparison, clear: Sequence[Metric]) -> list[str]:
    """Say whether b is better or worse. Gains such as loot count only where no win or cost clearly differs."""
    if not clear:
        first = next((one for one in study._metrics if _judgement(study, one) is not NO_DATA), None)
        return ["No clear difference.", *([f"{capital(_moved(study, first))}."] if first else [])]
    deciding = [one for one in clear if _stakes(one) < 2] or [one for one in clear if _stakes(one) == 2]
    if not deciding:
        return [f"{capital(_judgement(study, one))}: {_moved(study, one)}." for one in clear[:2]]
    lead, word = deciding[0], _judgement(study, deciding[0])
    other = next((one for one in deciding if _judgement(study, one) != word), None)
    if other:
        return [
            f"{capital(word)} in {_moved(study, lead)}.",
            f"But {_judgement(study, other)} in {_moved(study, other)}.",
        ]
    asked = [one for one in clear if one not in metrics_of(study.a)]
    others = [*asked, *(one for one in clear if _stakes(one) in (1, 3)), *deciding]
    also = next((one for one in others if one != lead), None)
    return [
        f"{capital(word)}: {_moved(study, lead)}.",
        *([f"{capital(_moved(study, also))}."] if also else []),
    ]


def _differences(study: Comparison, metrics: Sequence[Metric], by_name: bool = False) -> Table:
    repeats, rows = distinct_metrics(study), list[list[Cell]]()
    for metric in metrics:
        row = study._summary.loc[metric.name]
        name = " = ".join(one.name for one in (metric, *repeats[metric])) if by_name else metric.description
        size = change_with_interval(row.difference, row.low, row.high, metric.unit)
        rows.append(
            [name, *_ends(study, metric), size if row.notna().all() else NO_DATA, _judgement(study, metric)]
        )
    return Table(["", *_sides(study), "Change", "Verdict"], rows)


def _parameters(study: Comparison) -> Block:
    changes = [
        [key, *(show_value(worded(study.a.scenario, key, value)) for value in (a, b))]
        for key, a, b in study.parameters.itertuples()
    ]
    if study.a.ruleset != study.b.ruleset:
        changes.insert(0, ["ruleset version", show_value(study.a.ruleset), show_value(study.b.ruleset)])
    return Table(["Key", *_sides(study)], changes) if changes else "No parameter differs."


def _curves(study: Comparison, name: str) -> Chart | None:
    """Make the chart of a quantity through time, if the two scenarios' intervals visibly part at some time."""
    a, b = curve(study.a, name), curve(study.b, name)
    apart = a["low"].gt(b["high"]) | b["low"].gt(a["high"])
    if not next(one for one in study.game.curves if one.name == name).binary:
        apart &= (a["mean"] - b["mean"]).abs() > _VISIBLE * a["mean"].abs().max()
    return (
        before_and_after(study.game, name, dict(zip(_sides(study), (a, b), strict=True)))
        if apart.any()
        else None
    )


def _picture(study: Comparison, metric: Metric) -> Chart:
    if any(one.name == metric.name for one in study.game.curves) and (chart := _curves(study, metric.name)):
        return chart
    estimates = pd.DataFrame([estimate_of(side, metric) for side in (study.a, study.b)])
    return bar_chart(
        _sides(study), estimates, metric.unit, metric.description, colour=[style.LIGHT, style.SKY]
    )


def _robust_sections(study: Comparison, clear: Sequence[Metric]) -> list[Section]:
    if (robustness := study.robustness) is None:
        return []
    table = robustness.join(study._summary)
    table = table[
        (table["difference"].abs() > 0) & table.index.isin([one.name for one in distinct_metrics(study)])
    ]
    sentences = [
        f"{one.description}: {_judgement(study, one)} under {table.same_sign[one.name]} of "
        f"{table.models[one.name]} plausible models."
        for one in clear[:3]
    ] or ["No metric clearly differs under the default assumptions, so there is no difference to test."]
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
    header = ["Metric", "Same sign", "Of those, clear of zero", "Opposite sign", "Range of the change"]
    return [
        Section("Under other assumptions", [*sentences, *([Table(header, rows)] if rows else [])], "model")
    ]


@style.figure
def survival_difference(study: Comparison, ax: Axes) -> None:
    """Plot the paired difference of the survival curves, b minus a, with a pointwise 95 % band."""
    if study.survival_difference.empty:
        return style.no_data(ax, "The game has no survival curve.")
    points = 100 * study.survival_difference.rename(columns={"difference": "mean"})
    ax.axhline(0, color=style.INK, linewidth=1)
    style.band(ax, points, style.BLUE, steps=True, linewidth=2)
    ax.set(title="Survival in b minus survival in a", ylabel="Percentage points")
    time_axis(study.game, ax)
    return None
