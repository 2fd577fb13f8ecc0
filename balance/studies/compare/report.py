"""The reports of comparisons, sensitivity studies and tunings."""

from dataclasses import replace
from functools import partial

from balance.document.blocks import Chart, Finding, Section
from balance.document.page import Page, noted
from balance.registry import game_named
from balance.runner.report import assumptions, provenance
from balance.runner.result import curve
from balance.studies.compare.run import Comparison, change_text, comparison_sections, headline
from balance.studies.sensitivity import plots
from balance.studies.sensitivity.run import Sensitivity, sensitivity_sections
from balance.studies.tune.run import Tuning, tuning_sections

_MAX_FINDINGS = 5


def comparison_page(study: Comparison) -> Page:
    game, summary = study.game, study.summary()
    findings = []
    for metric in game.metrics:
        row = summary.loc[metric.name]
        if row.low > 0 or row.high < 0:
            change, interval = change_text(row.difference, row.low, row.high, metric.unit)
            findings.append(Finding(f"{metric.description}: {change} in b ({interval}).", metric.basis))
    sides = {f"a: {study.a.scenario.name}": study.a, f"b: {study.b.scenario.name}": study.b}
    curves = {label: {name: curve(result, name) for name in game.curves} for label, result in sides.items()}
    chart = Chart(
        partial(plots.before_and_after, game, curves), "The curves of a and b", (9, 3.2), whole_figure=True
    )
    findings = findings[:_MAX_FINDINGS] or [Finding("No metric clearly differs.")]
    sections = [
        Section("Findings", [*findings, *noted(study.a.scenario.notes + study.b.scenario.notes)]),
        *comparison_sections(study),
        Section("Through time", [chart], "model"),
        assumptions(study.a.scenario),
        provenance(study.a, "Scenario a, seed and versions"),
    ]
    title = f"{study.a.scenario.name} against {study.b.scenario.name}"
    return Page(f"{game.title} comparison", title, headline(study), sections, game.basis_labels)


def sensitivity_page(study: Sensitivity) -> Page:
    bars = min(plots.TORNADO_ROWS, int((study.tornado["swing"] > 0).sum()))
    charts = [
        Chart(partial(plots.tornado, study), "A tornado chart", (9, 1.3 + 0.33 * bars)),
        Chart(partial(plots.sobol, study), "Sobol indices", (9, 1.3 + 0.33 * len(study.sobol))),
    ]
    findings, *rest = sensitivity_sections(study)
    findings = replace(findings, blocks=[*findings.blocks, *noted(study.scenario.notes)])
    drawn = [
        replace(section, blocks=[chart, *section.blocks])
        for section, chart in zip(rest, charts, strict=False)
    ]
    subtitle = (
        f"What moves {study.metric.name}: {study.runs:,} runs at each point, all with seed {study.seed}"
    )
    kicker = f"{game_named(study.scenario.game).title} sensitivity"
    return Page(kicker, study.scenario.name, subtitle, [findings, *drawn, assumptions(study.scenario)])


def tuning_page(study: Tuning) -> Page:
    first, problem = next(iter(study.scenarios.values())), study.problem
    subtitle = f"Searched with {problem.runs:,} runs a setting and seed {problem.seed}"
    notes = noted(note for scenario in problem.scenarios.values() for note in scenario.notes)
    sections = [Section("Answer", [*section.blocks, *notes]) for section in tuning_sections(study)]
    return Page(
        f"{game_named(first.game).title} tuning", problem.name, subtitle, [*sections, assumptions(first)]
    )
