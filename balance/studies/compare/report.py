"""The report of a comparison."""

from functools import partial

from balance.core.formatting import change
from balance.document.blocks import Chart, Finding, Section, noted
from balance.document.page import Page
from balance.game.playing import featured_curves
from balance.run import plots
from balance.run.report import assumptions, provenance
from balance.run.result import basis_labels, curve, rules_in_use
from balance.studies.compare.plots import survival_difference
from balance.studies.compare.result import Comparison, clear_changes, comparison_sections, headline

_MAX_FINDINGS = 5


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
        partial(plots.before_and_after, game, curves), "The curves of a and b", (9, 3.2), whole_figure=True
    )
    charts = [chart] if featured_curves(game) else []
    if not study.survival_difference.empty:
        charts.append(Chart(partial(survival_difference, study), "Survival in b less that in a", (9, 3.2)))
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
        *comparison_sections(study),
        *([Section("Through time", charts, "model")] if charts else []),
        *assumptions(study.a.scenario),
        provenance(study.a, "Scenario a, seed and versions"),
    ]
    title = f"{study.a.scenario.name} against {study.b.scenario.name}"
    return Page(f"{game.title} comparison", title, headline(study), sections, basis_labels(game))
