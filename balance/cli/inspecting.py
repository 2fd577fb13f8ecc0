"""The commands that need no simulation."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import balance
from balance.cli import options
from balance.core.errors import InputError, brief, suggest
from balance.document.blocks import Section, Table

if TYPE_CHECKING:
    from balance.loading.scenarios import Draft
    from balance.scenario.model import Scenario


def show(
    scenario: Annotated[
        str | None, Argument(help=options.SCENARIO_HELP + " Alone, lists the presets.")
    ] = None,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    toml: Annotated[bool, Option("--toml", help="Print the scenario as a file to edit.")] = False,
    table: Annotated[
        str | None,
        Option(
            "--csv", metavar="TABLE", help="Print monsters, lairs, heroes or buildings for a spreadsheet."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List every parameter, its value and where that came from."""
    from balance.core.writing import scenario_toml

    if toml + as_json + (table is not None) > 1:
        raise InputError("Give only one of --toml, --csv and --json.")
    if table is not None:
        _print_file(_table_csv(table.strip().lower(), scenario, sets, colony))
    elif scenario is None and not (sets or toml):
        _list_presets(as_json)
    elif toml:
        loaded = options.load_scenario(scenario or "colony", sets, colony)
        _print_file(scenario_toml(loaded.game, loaded.parameters()))
    else:
        _list_parameters(_draft(scenario or "colony", sets, colony), as_json)


def forecast(
    scenario: options.Source,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
) -> None:
    """Give exact answers: when raids come, how large, and what blocks them.

    A server file given alone is forecast for each of the four colony sizes.
    """
    drafted = _draft(scenario, sets, colony)
    if not drafted.variants:
        exact = balance.forecast(_built(drafted))
        options.emit(as_json, exact, exact.sections())
        return
    variants = {
        preset: drafted.overlaid({"extends": preset}, scenario).build(f"{preset} on {drafted.name}")
        for preset in drafted.variants
    }
    options.warn(drafted.notes)
    forecasts = {preset: balance.forecast(variant) for preset, variant in variants.items()}
    options.emit(as_json, forecasts, _merged([exact.sections() for exact in forecasts.values()]))


def _merged(reports: Sequence[Sequence[Section]]) -> list[Section]:
    """What several forecasts have in common is said once, at the end."""
    common = [section for section in reports[0] if all(section in report for report in reports)]
    return [section for report in reports for section in report if section not in common] + common


def _draft(source: str, sets: Sequence[str] | None, colony: int | None) -> "Draft":
    from balance.loading.scenarios import draft

    return draft(source, colony=colony).overlaid(options.assignments(sets), "--set")


def _built(drafted: "Draft") -> "Scenario":
    scenario = drafted.build()
    options.warn(scenario.notes)
    return scenario


def _print_file(text: str) -> None:
    """As UTF-8, whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())


def _list_presets(as_json: bool) -> None:
    from balance.loading.presets import describe_preset, presets

    described = {name: describe_preset(path) for name, path in presets().items()}
    options.emit(as_json, described, [Section("Presets", [Table(["Name", "What"], list(described.items()))])])


def _list_parameters(drafted: "Draft", as_json: bool) -> None:
    from balance.registry import game_module
    from balance.scenario.model import parameter_table

    loaded = _built(drafted)
    parameters = list(loaded.parameters())
    sections = [Section(loaded.name, [parameter_table(parameters)])]
    data: dict[str, Any] = {
        one.key: {
            "value": one.value,
            "unit": one.declared.unit,
            "origin": one.origin,
            "source": one.declared.source,
        }
        for one in parameters
    }
    if path := drafted.server_path:
        section, reading = game_module("files", loaded.game).server_reading(path, loaded)
        sections.append(section)
        data["server_file"] = {"value": path, "unit": "", "origin": path, "source": "chosen", **reading}
    options.emit(as_json, data, sections)


def _table_csv(table: str, source: str | None, sets: Sequence[str] | None, colony: int | None) -> str:
    from balance.registry import NAMES, game_module

    games = {name: game for game in NAMES for name in game_module("files", game).TABLES}
    if table not in games:
        raise InputError(f"--csv: there is no table {brief(table)}. {suggest(table, games)}")
    loaded = options.load_scenario(source or games[table], sets, colony)
    if loaded.game != games[table]:
        raise InputError(f"--csv {table} is for a {games[table]}, and {loaded.name} is a {loaded.game}.")
    return str(game_module("files", loaded.game).table_csv(table, loaded))
