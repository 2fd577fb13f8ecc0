"""`balance show`"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import balance
from balance.cli import options, output
from balance.core.errors import InputError
from balance.core.privacy import masked
from balance.core.writing import write_output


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
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write to this file, in UTF-8. A name in .toml or .json implies that option."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """List every parameter, its value and where that came from."""
    if toml + as_json + (table is not None) > 1:
        raise InputError("Give only one of --toml, --csv and --json.")
    if out and not (toml or as_json or table is not None):
        toml, as_json = (out.suffix.lower() == suffix for suffix in (".toml", ".json"))
        if not (toml or as_json):
            raise InputError(f"Say what to write to {out}: --toml, --json, or --csv with a table's name.")
    loaded = None
    if scenario or sets:
        loaded = balance.load(scenario or _usual_source(table), options.assignments(sets), colony=colony)
        output.warn(loaded.notes)
    if out:
        if as_json:
            from balance.document.json_output import to_json

            write_output(out, to_json(masked(balance.show(loaded).data)) + "\n", "export", exact=True)
        else:
            balance.export(loaded, table, out=out)
        output.emit(False, None, [], file=out)
    elif toml or table is not None:
        sys.stdout.flush()
        sys.stdout.buffer.write(
            balance.export(loaded, table).encode()
        )  # UTF-8, whatever the terminal's encoding
    else:
        listing = balance.show(loaded)
        output.emit(as_json, listing.data, listing.sections())


def _usual_source(table: str | None) -> str:
    return "colony" if table is None else "kingdom"
