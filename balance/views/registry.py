"""The view of each kind of result."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from balance.core.errors import InputError, brief
from balance.document.blocks import Section
from balance.document.page import Page
from balance.game import Validation
from balance.run.result import Result
from balance.studies.advise.plan import Advice
from balance.studies.cases import ByCase
from balance.studies.compare import Comparison
from balance.studies.gate.check import GateResult
from balance.studies.gate.update import BaselineUpdate
from balance.studies.matchups import Matchups
from balance.studies.playtests.compare import Playtests
from balance.studies.sensitivity import Sensitivity
from balance.studies.sweep.result import Sweep
from balance.studies.sweep.run import SweepCost
from balance.studies.tabulate import Tabulation
from balance.studies.tune.run import Tuning
from balance.views import (
    advise,
    cases,
    compare,
    gate,
    matchups,
    playtests,
    run,
    sensitivity,
    sweep,
    tabulate,
    tune,
    validate,
)


def _no_page(study: object) -> NoReturn:
    raise InputError(
        f"A report needs the result of a study, not {brief(study)}. Open a folder with balance.read."
    )


class View(NamedTuple):
    """The functions that present one kind of result.

    Attributes:
        sections: What the terminal and Jupyter show.
        page: The HTML report.
        text: The result's `repr`, if its class defines none.
        files: The content of any other files for the result's folder, by name.
    """

    sections: Callable[[Any], list[Section]]
    page: Callable[[Any], Page] = _no_page
    text: Callable[[Any], str] = object.__repr__
    files: Callable[[Any, Path], Mapping[str, str | bytes]] = lambda _, __: {}


_VIEWS: dict[type, View] = {
    Result: View(run.run_sections, run.run_page, files=run.run_files),
    Sweep: View(sweep.sweep_sections, sweep.sweep_page, files=sweep.sweep_files),
    SweepCost: View(sweep.cost_sections),
    Comparison: View(compare.comparison_sections, compare.comparison_page, compare.comparison_text),
    GateResult: View(gate.gate_sections, gate.gate_page, files=gate.gate_files),
    BaselineUpdate: View(gate.update_sections),
    Sensitivity: View(
        sensitivity.sensitivity_sections, sensitivity.sensitivity_page, sensitivity.sensitivity_text
    ),
    Tuning: View(tune.tuning_sections, tune.tuning_page, tune.tuning_text, tune.tuning_files),
    Advice: View(advise.advice_sections, advise.advice_page, advise.advice_text, advise.advice_files),
    Tabulation: View(tabulate.tabulation_sections, tabulate.tabulation_page, tabulate.tabulation_text),
    ByCase: View(cases.cases_sections, cases.cases_page, cases.cases_text),
    Matchups: View(
        matchups.matchups_sections, matchups.matchups_page, matchups.matchups_text, matchups.matchups_files
    ),
    Playtests: View(
        playtests.playtests_sections,
        playtests.playtests_page,
        playtests.playtests_text,
        validate.validation_files,
    ),
    Validation: View(
        lambda study: study.sections(), validate.validation_page, files=validate.validation_files
    ),
}


def view_of(study: object) -> View:
    return next((view for kind, view in _VIEWS.items() if isinstance(study, kind)), None) or _no_page(study)
