"""The report of a tuning."""

from balance.document.blocks import Section, noted
from balance.document.page import Page
from balance.registry import game_of
from balance.runner.report import assumptions
from balance.studies.tune.result import Tuning, tuning_sections


def tuning_page(study: Tuning) -> Page:
    first, problem = next(iter(study.scenarios.values())), study.problem
    subtitle = f"Searched with {problem.runs:,} runs a setting and seed {problem.seed}"
    notes = noted(study.notes)
    sections = [Section("Answer", [*section.blocks, *notes]) for section in tuning_sections(study)]
    return Page(f"{game_of(first).title} tuning", problem.name, subtitle, [*sections, *assumptions(first)])
