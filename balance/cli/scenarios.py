"""The commands for one scenario or one stored result: `run`, `show`, `forecast`, `replay` and `report`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import balance
from balance.cli import options, output
from balance.core.errors import InputError, SeveralCases
from balance.core.privacy import masked
from balance.core.writing import write_output
from balance.document.blocks import Section
from balance.scenario.model import shared_notes


@options.shared(options.common, options.storing)
def run(
    scenario: options.Source = "colony",
    sets: options.Sets = None,
    metrics: options.Metrics = None,
    by: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Also give the metrics for each value of this column or condition."),
    ] = None,
    colony: options.ColonyId = None,
    csv: options.Csv = False,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Simulate a scenario, or every colony of a world, and write the tables and report."""
    overrides = options.assignments(sets)
    try:
        loaded = balance.load(scenario, overrides, colony=colony)
    except SeveralCases:
        if by:
            raise
        return output.emit_sweep(
            balance.sweep(scenario, overrides=overrides, metrics=metrics or (), **given), csv, as_json
        )
    result = balance.simulate(loaded, metrics=metrics or (), by=by, **given)

    def data() -> dict[str, Any]:
        return {
            "scenario": result.scenario.name,
            "runs": result.count,
            "seed": result.seed,
            "metrics": result.summary().to_dict("index"),
            **({"groups": result.summary(by=by).reset_index(allow_duplicates=True)} if by else {}),
            **({"failures": result.failures} if given["keep_going"] else {}),
            **output.rules(result.scenario),
        }

    return output.answer(result, as_json, data, csv)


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
            "--csv",
            metavar="TABLE",
            help="Print one of the game's tables, such as monsters, for a spreadsheet.",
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
        loaded = balance.load(
            scenario or output.default_source(table), options.assignments(sets), colony=colony
        )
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


def forecast(
    scenario: options.Source,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write it as a page, in this folder.")
    ] = None,
    full: Annotated[bool, Option("--full", help="Print every table, and every warning in full.")] = False,
    as_json: options.Json = False,
) -> None:
    """Calculate what follows exactly from the rules, such as when raids come and how large they are.

    A world is forecast for all its colonies, and a server file for each of the four colony sizes.
    """
    cases = balance.variants(scenario, options.assignments(sets), colony=colony)
    output.warn(shared_notes(cases.values()))
    output.emit_forecast(balance.forecast(cases, out=out), as_json, out, full)


def replay(
    source: Annotated[
        str, Argument(metavar="DIR|SCENARIO", help="A folder that --out wrote, or any scenario.")
    ],
    run: Annotated[str, Argument(help="The run's number, from 0, or worst, median, best or defeat.")],
    cell: Annotated[
        int | None, Option(help="Which cell of a sweep; in a comparison, 0 for a and 1 for b.")
    ] = None,
    colony: options.ColonyId = None,
    log: Annotated[bool, Option("--log", help="Print every event.")] = False,
    sets: options.Sets = None,
    seed: Annotated[int | None, Option(help="The seed to play a scenario with. [default: 1]")] = None,
    timeout: options.Timeout = None,
    as_json: options.Json = False,
) -> None:
    """Play one run again: say how it ended, and write a picture and a page to watch."""
    study, case = (
        (balance.load(source, options.assignments(sets), colony=colony), None) if sets else (source, colony)
    )
    played = balance.replay(study, run, cell=cell, colony=case, seed=seed, timeout=timeout, out=True)
    data = {"run": played.run, "ending": played.ending(), **played.files, "events": played.events}
    notes = [*output.rules(played.scenario).get("rules", ()), *["--log prints every event."] * (not log)]
    sections = [*played.sections(log), *[Section("", notes)] * bool(notes)]
    output.emit(as_json, data, sections, **played.files)


def report(folder: options.Folder) -> None:
    """Write the report again, from stored tables."""
    output.emit(False, None, [], report=balance.report(balance.read(folder)))
