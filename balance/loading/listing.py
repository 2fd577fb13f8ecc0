"""Listing the presets, or one scenario's parameters, and writing those as a file to edit."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import listed
from balance.core.privacy import home_folder, masked
from balance.core.writing import write_output
from balance.document.blocks import Block, Section, Table
from balance.document.html import Shown
from balance.game import Game, Reader
from balance.game.registry import all_games, game_named, game_names, game_of, source_of
from balance.loading.presets import describe_preset, presets_of
from balance.loading.scenarios import DEFAULT_PRESET, ScenarioLike, load
from balance.scenario.model import Scenario, differences, parameter_table, provenance, unpinned
from balance.scenario.toml import scenario_toml

_SHEETS = "sheets."


@dataclass(frozen=True, repr=False)
class Listing(Shown):
    """The result of `show`. `data` holds the same rows, by parameter or by preset."""

    data: dict[str, Any]
    _sections: list[Section]

    def sections(self) -> list[Section]:
        return self._sections

    def __repr__(self) -> str:
        return f"<listing of {self._sections[0].title}: {len(self.data):,} rows>"


def show(scenario: ScenarioLike | None = None) -> Listing:
    """List every parameter with its value and origin, and what became of the scenario's files.

    With no scenario, list the presets of every game.
    """
    if scenario is None:
        described = {name: text for game in game_names() for name, text in _presets(game).items()}
        return Listing(described, [Section("Presets", [Table(["Name", "What"], list(described.items()))])])
    loaded = load(scenario)
    game, parameters = game_of(loaded), list(loaded.parameters())
    data = {
        one.key: {
            "value": one.value,
            "unit": one.declared.unit,
            "origin": one.origin,
            "source": one.declared.source,
        }
        for one in parameters
    }
    sections = []
    for own_sections, own_data in (reader.describe(loaded) for reader in game.readers):
        sections += own_sections
        data |= own_data
    blocks: list[Block] = [*filter(None, [loaded._rules_in_use()]), parameter_table(parameters)]
    return Listing(data, [Section(loaded.name, blocks), *sections])


def _presets(name: str) -> dict[str, str]:
    try:
        game = game_named(name)
    except InputError as error:  # one broken package must not hide the other games
        return {name: str(error)}
    return {preset: describe_preset(game, path) for preset, path in presets_of(game).items()}


def export(
    scenario: ScenarioLike | None, table: str | None = None, *, out: str | os.PathLike[str] | None = None
) -> str:
    """Give a scenario as the text of a TOML file, or one of its tables as CSV.

    Args:
        scenario: With None, the main preset of the game that has the table.
        table: The name of one of the game's sheets.
        out: A file to write the text to as well, in UTF-8. One that you made or have edited is refused.
    """
    if table is None:
        text = _toml(load(scenario or DEFAULT_PRESET), Path(out).parent if out else Path())
    else:
        text = _table_csv(scenario, table)
    if out:
        mark = "" if table is None else "\ufeff"  # without it, Excel reads UTF-8 as the system's code page
        write_output(Path(out), mark + text, "export", exact=True)
    return text


def _toml(scenario: Scenario, folder: Path) -> str:
    unset, origins = unpinned(scenario), provenance(scenario).origins
    chosen = {key for key, origin in origins.items() if origin.is_users}
    heading = f"Left out, as a value would pin them: {listed(unset)}." if unset else ""
    # A default that is an absolute path is left to the game, which knows it on any machine.
    parameters = (
        one
        for one in scenario.parameters()
        if one.key not in unset and (one.key in chosen or masked(one.value) == one.value)
    )
    return scenario_toml(extends_for(scenario, folder), parameters, heading)


def _table_csv(scenario: ScenarioLike | None, table: str) -> str:
    """Write a table of the scenario, or without one, of the main preset of the first game that has the table."""
    loaded = load(scenario) if scenario else None
    game, reader = sheet_reader(table, *([game_of(loaded)] if loaded else []))
    if loaded and game is not game_of(loaded):
        raise InputError(f"The table {table} is for a {game.name}, and {loaded.name} is a {loaded.game}.")
    return reader.export(loaded or load(game))


def sheet_reader(table: str, *preferred: Game) -> tuple[Game, Reader]:
    """Find the first game that has a table as a sheet, and the reader of that sheet."""
    table, known = table.strip().lower(), dict[str, None]()
    for game in chain(preferred, all_games()):
        readers = {one.key.removeprefix(_SHEETS): one for one in game.readers if one.key.startswith(_SHEETS)}
        known |= dict.fromkeys(readers)
        if table in readers:
            return game, readers[table]
    raise InputError(f"There is no table {brief(table)}. {suggest(table, known)}")


def changes_toml(scenario: Scenario, folder: Path, also: Collection[str] = (), heading: str = "") -> str:
    """Write a file for `folder` with the keys in which a scenario differs from its game's main preset."""
    keys = {*differences(load(game_of(scenario)).values(), scenario.values()), *also}
    return scenario_toml(
        extends_for(scenario, folder), (one for one in scenario.parameters() if one.key in keys), heading
    )


def extends_for(scenario: Scenario, folder: Path) -> str:
    """Give the value of `extends` with which a file in `folder` names the scenario's game."""
    source = Path(source_of(game_of(scenario)))
    if (
        source.anchor != folder.resolve().anchor
    ):  # a name, or a file on another drive, which has no relative path
        return source.name
    relative, home = Path(os.path.relpath(source, folder.resolve())), home_folder().resolve()
    names_the_user = source.is_relative_to(home) and not folder.resolve().is_relative_to(home)
    return ("~" / source.relative_to(home) if names_the_user else relative).as_posix()
