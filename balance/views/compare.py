"""The view of a comparison: its sections, page and figure."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from balance.core.formatting import NO_DATA, Number, change, counted, figures
from balance.document import style
from balance.document.blocks import Block, Chart, Finding, Section, Table, noted
from balance.document.page import Page
from balance.game.inference import featured_curves
from balance.run.result import curve
from balance.scenario.model import show_value, worded
from balance.studies.compare import Comparison, clear_changes, distinct_metrics
from balance.views.common import assumptions, basis_labels, provenance, rules_in_use
from balance.views.figures import before_and_after, time_axis

_MAX_FINDINGS = 5


def comparison_text(study: Comparison) -> str:
    return f"<comparison: {headline(study)}>"


def comparison_sections(study: Comparison) -> list[Section]:
    return [
        Section(headline(study), rules_in_use([study.a.scenario, study.b.scenario])),
        *_difference_sections(study),
    ]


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


def _difference_sections(study: Comparison) -> list[Section]:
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
    caption = "The intervals are Bonferroni-corrected, and hold together with 95 % confidence"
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
    header = ["Metric", "Same sign", "Of those, clear of zero", "Opposite sign", "Range of b − a"]
    return Section("Under other assumptions", [*sentences, *([Table(header, rows)] if rows else [])], "model")


def comparison_page(study: Comparison) -> Page:
    game, summary = study.game, study.summary()
    findings = []
    for metric in clear_changes(study):
        row = summary.loc[metric.name]
        size, interval = change(row.difference, row.low, row.high, metric.unit)
        findings.append(Finding(f"{metric.description}: {size} in b ({interval}).", metric.basis))
    sides = {f"a: {study.a.scenario.name}": study.a, f"b: {study.b.scenario.name}": study.b}
    curves = {
        label: {name: curve(result, name) for name in featured_curves(game)}
        for label, result in sides.items()
    }
    chart = Chart(
        partial(before_and_after, game, curves), "The curves of a and b", (9, 3.2), whole_figure=True
    )
    charts = [chart] if featured_curves(game) else []
    if not study.survival_difference.empty:
        charts.append(
            Chart(partial(survival_difference, study), "Survival in b minus survival in a", (9, 3.2))
        )
    findings = findings[:_MAX_FINDINGS] or [Finding("No metric clearly differs.")]
    sections = [
        Section(
            "Findings",
            [
                *findings,
                *map(Finding, rules_in_use([study.a.scenario, study.b.scenario])),
                *noted(study.notes),
            ],
        ),
        *_difference_sections(study),
        *([Section("Through time", charts, "model")] if charts else []),
        *assumptions(study.a.scenario),
        provenance(study.a, "Scenario a, seed and versions"),
    ]
    title = f"{study.a.scenario.name} against {study.b.scenario.name}"
    return Page(f"{game.title} comparison", title, headline(study), sections, basis_labels(game))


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
