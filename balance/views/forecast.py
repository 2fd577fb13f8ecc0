"""Forecasts, which a game calculates without simulation: showing several side by side, and writing their page."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from balance.core.errors import InputError
from balance.core.formatting import counted
from balance.document.blocks import Section
from balance.document.page import Page, write_soon
from balance.game import Forecast
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, every_case, load
from balance.scenario.model import Scenario, shared_notes

if TYPE_CHECKING:
    from balance.run.store import Out


class Forecasts(Forecast, Mapping[str, Forecast]):
    """The forecasts of several scenarios, by name."""

    def __init__(self, scenarios: Mapping[str, Scenario]) -> None:
        self._scenarios = dict(scenarios)

    def __getitem__(self, name: str) -> Forecast:
        return game_of(self._scenarios[name]).forecast(self._scenarios[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._scenarios)

    def __len__(self) -> int:
        return len(self._scenarios)

    @cached_property
    def side_by_side(self) -> Page | None:
        return next(iter(self.values())).page(self._scenarios)

    def sections(self) -> list[Section]:
        from balance.views.common import rules_in_use

        page = self.side_by_side
        return (
            replace(page, rules=rules_in_use(self._scenarios.values())).summary()
            if page
            else [section for one in self.values() for section in one.sections()]
        )


def forecast(scenario: ScenarioLike | Mapping[str, ScenarioLike], *, out: "Out" = None) -> Forecast:
    """Calculate what the game's rules give for a scenario's starting state, exactly and without simulation.

    Args:
        scenario: Anything that `load` takes. A save with several cases, or a dict of scenarios such as
            `variants` gives, returns a dict of forecasts that shows them side by side.
        out: A folder for a page of it, or True for one under `reports/`.
    """
    cases = (
        {name: load(one) for name, one in scenario.items()}
        if isinstance(scenario, Mapping)
        else every_case(scenario)
    )
    if not cases or len({one.game for one in cases.values()}) > 1:
        raise InputError("A forecast needs one scenario or more, all of one game.")
    several, first = Forecasts(cases), next(iter(cases.values()))
    exact = several if len(cases) > 1 else game_of(first).forecast(first)
    if out:
        _write(several, list(cases.values()), out)
    return exact


def _write(several: Forecasts, scenarios: list[Scenario], out: "Out") -> None:
    from balance.run import store
    from balance.run.manifest import report_manifest
    from balance.views.common import framed

    name = scenarios[0].name if len(scenarios) == 1 else counted(len(scenarios), "case")
    manifest = report_manifest("forecast", *scenarios)
    folder = store.folder_for(out, f"{scenarios[0].name} forecast", manifest) or Path()
    page = several.side_by_side or Page(name, sections=several.sections)
    subtitle = (
        f"Worked out{f' for {name}' * (len(scenarios) == 1)} from the game's rules, with no simulation."
    )
    page = replace(page, subtitle=subtitle, notes=[*shared_notes(scenarios), *page.notes], basis="rules")

    def write_page() -> None:
        with store.claim(folder, manifest) as write:
            for file, text in {
                store.REPORT: framed(page, "forecast", *scenarios).html(),
                **page.files,
            }.items():
                write(file, text)

    write_soon(write_page)
