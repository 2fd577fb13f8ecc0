"""The view of each kind of result. A view is imported when it is first needed."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from balance.document.page import Page

_PAGES = {
    "Result": "run:run_page",
    "Sweep": "sweep:sweep_page",
    "SweepCost": "sweep:cost_page",
    "Comparison": "compare:comparison_page",
    "GateResult": "gate:gate_page",
    "BaselineUpdate": "gate:update_page",
    "Sensitivity": "sensitivity:sensitivity_page",
    "Tuning": "tune:tuning_page",
    "Advice": "advise:advice_page",
    "Tabulation": "tabulate:tabulation_page",
    "ByCase": "cases:cases_page",
    "Matchups": "matchups:matchups_page",
    "Playtests": "playtests:playtests_page",
}
_FILES = {
    "GateResult": "gate:gate_files",
    "Tuning": "tune:tuning_files",
    "Advice": "advise:advice_files",
    "Matchups": "matchups:matchups_files",
    "Validation": "playtests:validation_files",
}


def _view(views: Mapping[str, str], study: object) -> Any:
    names = (views[kind.__name__] for kind in type(study).__mro__ if kind.__name__ in views)
    return next((resolve_name(f"balance.views.{name}") for name in names), None)


def page_of(study: object) -> Page:
    return cast(Page, _view(_PAGES, study)(study))


def files_of(study: object, folder: Path) -> Mapping[str, str | bytes]:
    """Give the content of the files that a study writes beside its page, by name."""
    return files(study, folder) if (files := _view(_FILES, study)) else {}
