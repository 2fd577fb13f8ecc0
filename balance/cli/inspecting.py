"""The commands that need no simulation."""

import sys
from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options
from balance.core.document import Section, Table


def show(
    scenario: Annotated[
        str | None, Argument(help=options.SCENARIO_HELP + " Alone, lists the presets.")
    ] = None,
    sets: options.Sets = None,
    toml: Annotated[bool, Option("--toml", help="Print the scenario as a file to edit.")] = False,
    as_json: options.Json = False,
) -> None:
    """List every parameter, its value and where that came from."""
    from balance.core.scenario import parameter_table
    from balance.files.presets import describe_preset, presets
    from balance.files.writing import scenario_toml

    if scenario is None and not (sets or toml):
        described = {name: describe_preset(path) for name, path in presets().items()}
        options.emit(
            as_json, described, [Section("Presets", [Table(["Name", "What"], list(described.items()))])]
        )
        return
    loaded = options.load_scenario(scenario or "colony", sets)
    parameters = list(loaded.parameters())
    if toml:
        sys.stdout.flush()
        sys.stdout.buffer.write(
            scenario_toml(loaded.game, parameters).encode()
        )  # TOML is UTF-8 on any system
        return
    data = {
        one.key: {
            "value": one.value,
            "unit": one.declared.unit,
            "origin": one.origin,
            "source": one.declared.source,
        }
        for one in parameters
    }
    options.emit(as_json, data, [Section(loaded.name, [parameter_table(parameters)])])


def forecast(scenario: options.Source, sets: options.Sets = None, as_json: options.Json = False) -> None:
    """Give exact answers: when raids come, how large, and what blocks them."""
    exact = balance.forecast(options.load_scenario(scenario, sets))
    options.emit(as_json, exact, exact.sections())
