"""The report of a sensitivity study."""

from dataclasses import replace
from functools import partial

from balance.document.blocks import Chart, noted
from balance.document.page import Page
from balance.game.registry import game_of
from balance.run.report import assumptions
from balance.studies.sensitivity import plots
from balance.studies.sensitivity.result import Sensitivity, sensitivity_sections


def sensitivity_page(study: Sensitivity) -> Page:
    bars = min(plots.TORNADO_ROWS, int((study.tornado["swing"] > 0).sum()))
    charts = [
        Chart(partial(plots.tornado, study), "A tornado chart", (9, 1.3 + 0.33 * bars)),
        Chart(partial(plots.sobol, study), "Sobol indices", (9, 1.3 + 0.33 * len(study.sobol))),
    ]
    findings, *rest = sensitivity_sections(study)
    findings = replace(findings, blocks=[*findings.blocks, *noted(study.notes)])
    drawn = [
        replace(section, blocks=[chart, *section.blocks])
        for section, chart in zip(rest, charts, strict=False)
    ]
    subtitle = (
        f"What moves {study.metric.name}: {study.runs:,} runs at each point, all with seed {study.seed}"
    )
    kicker = f"{game_of(study.scenario).title} sensitivity"
    return Page(kicker, study.scenario.name, subtitle, [findings, *drawn, *assumptions(study.scenario)])
