"""A gate's page, and the files that CI reads."""

from functools import partial

import pandas as pd

from balance.document.blocks import Chart, Finding, Section, noted
from balance.document.markdown import to_markdown
from balance.document.page import Page
from balance.game.playing import featured_curves
from balance.run.plots import before_and_after
from balance.run.store import REPORT, Write
from balance.studies.gate.baseline import curve_points
from balance.studies.gate.junit import to_junit
from balance.studies.gate.result import GateResult, details, gate_headline, verdict_table


def write_gate(gate: GateResult, write: Write) -> None:
    write("summary.md", to_markdown(gate.sections()))
    write("junit.xml", to_junit(gate))
    write(REPORT, gate_page(gate).html())


def gate_page(gate: GateResult) -> Page:
    sections = [
        Section("Verdicts", [Finding(gate_headline(gate) + "."), verdict_table(gate), *noted(gate.notes)])
    ]
    for trial in gate.trials:
        game = trial.result.game
        points = {"Baseline": trial.before.curves} if trial.before else {}
        points["Now"] = {name: curve_points(trial.result, name) for name in featured_curves(game)}
        curves = {
            label: {
                name: pd.DataFrame(columns, dtype=float).set_index("time")
                for name, columns in by_name.items()
            }
            for label, by_name in points.items()
        }
        chart = Chart(
            partial(before_and_after, game, curves), "Curves before and after", (9, 3), whole_figure=True
        )
        sections.append(
            Section(
                f"Scenario {trial.result.scenario.name}",
                [*details(gate, trial), *([chart] if featured_curves(game) else [])],
            )
        )
    subtitle = (
        f"Seed {gate.seed}. "
        "The table's intervals are widened for the number of checks and checkpoints; the bands are 95 %."
    )
    return Page("Balance gate", gate.name, subtitle, sections)
