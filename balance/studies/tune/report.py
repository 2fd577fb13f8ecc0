"""The report of a tuning."""

import math
from functools import partial
from typing import Any

from balance.core.formatting import NO_DATA, ordinal, with_interval
from balance.document.blocks import Block, Chart, Section, Table, noted
from balance.document.page import Page
from balance.game.registry import game_of
from balance.run.report import assumptions
from balance.scenario.model import show_value
from balance.studies.tune import plots
from balance.studies.tune.result import Tuning, goal_text, tuning_sections

_MAX_GOALS = 12


def tuning_page(study: Tuning) -> Page:
    first, problem = next(iter(study.scenarios.values())), study.problem
    subtitle = f"Searched with seed {problem.seed}"
    notes = noted(study.notes)
    sections = [Section("Answer", [*section.blocks, *notes]) for section in tuning_sections(study)]
    sections += [*_responses(study), Section("Every setting tried", [_history(study)])]
    return Page(f"{game_of(first).title} tuning", problem.name, subtitle, [*sections, *assumptions(first)])


def _responses(study: Tuning) -> list[Section]:
    keys, sections = len(study.problem.variables), []
    note = "Each line holds the other keys at the answer. The points do not, so they scatter around it."
    for index, goal in enumerate(study.problem.goals[:_MAX_GOALS]):
        size = (9, 0.5 + 2.9 * math.ceil(keys / plots.COLUMNS))
        chart = Chart(
            partial(plots.responses, study, index), f"{goal.metric.name} against each key", size, True
        )
        blocks: list[Block] = [chart, note] if keys > 1 and not index else [chart]
        sections.append(Section(f"{goal.metric.name} in {goal.scenario}: {goal_text(goal)}", blocks))
    return sections


def _history(study: Tuning) -> Table:
    problem = study.problem
    rows: list[list[Any]] = [
        [
            ordinal(number),
            *map(show_value, problem.values(setting).values()),
            *(
                [
                    with_interval(*found, goal.metric.unit)
                    for goal, found in zip(problem.goals, reading.estimates, strict=False)
                ]
                or [NO_DATA] * len(problem.goals)
            ),
            reading.runs,
        ]
        for number, (setting, reading) in enumerate(study._readings.items())
    ]
    figures = [
        goal.metric.name + (f" in {goal.scenario}" if len(problem.scenarios) > 1 else "")
        for goal in problem.goals
    ]
    return Table(
        ["Setting", *study.values, *figures, "Runs"], rows, "In the order tried", folded=len(rows) > 15
    )
