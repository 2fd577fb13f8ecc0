"""Options that several commands share, and turning them into arguments of the Python API."""

import itertools
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from balance.core.reading import parse_value, split_assignment
from balance.document.blocks import Section, printable

if TYPE_CHECKING:
    from balance.scenario.model import Scenario

SCENARIO_HELP = "A preset, a scenario file, a minecolonies-server.toml or a world folder."
Source = Annotated[str, Argument(metavar="SCENARIO", help=SCENARIO_HELP)]
Folder = Annotated[Path, Argument(metavar="DIR", help="A folder that --out wrote.")]
Sets = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a scenario key. Repeatable.")
]
Runs = Annotated[int | None, Option(help="Runs of each scenario; with --precision, the runs to start with.")]
Seed = Annotated[int, Option(help="The same seed gives the same luck.")]
OwnSeed = Annotated[
    int | None, Option("--seed", help="The same seed gives the same luck. [default: the file's, or 1]")
]
Jobs = Annotated[int, Option(help="Workers; -1 is one a core. The results do not depend on it.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The folder for the output. [default: under reports/]")
]
Json = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Precision = Annotated[
    list[str] | None,
    Option(metavar="METRIC=HALF_WIDTH", help="Double the runs until this interval is so narrow. Repeatable."),
]
MaxRuns = Annotated[
    int | None, Option(help="The budget for --precision. [default: 20 times the game's usual runs]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Send the batches to this Dask scheduler.")]

ColonyId = Annotated[int | None, Option("--colony", metavar="ID", help="Which colony of a world save.")]
Csv = Annotated[bool, Option("--csv", help="Also write the tables as CSV, for a spreadsheet.")]

REPORTS = Path("reports")


def assignments(
    texts: Sequence[str] | None, option: str = "--set", example: str = "KEY=VALUE"
) -> dict[str, Any]:
    pairs = (split_assignment(text, option, example) for text in texts or ())
    return {key: parse_value(value) for key, value in pairs}


def precisions(texts: Sequence[str] | None) -> dict[str, Any]:
    return assignments(texts, "--precision", "METRIC=HALF_WIDTH")


def load_scenario(source: str, sets: Sequence[str] | None, colony: int | None = None) -> "Scenario":
    from balance.loading.scenarios import draft

    scenario = draft(source, colony=colony).overlaid(assignments(sets), "--set").build()
    warn(scenario.notes)
    return scenario


def warn(notes: Sequence[str]) -> None:
    for note in dict.fromkeys(notes):
        print(f"Warning: {printable(note)}", file=sys.stderr)


def default_folder(name: str, manifest: dict[str, Any]) -> Path:
    """The first folder under reports/ of this name that is free, or that holds this very work."""
    from balance.core.writing import file_stem
    from balance.runner.store import conflict

    folders = (
        REPORTS / (file_stem(name) + (f"-{count}" if count > 1 else "")) for count in itertools.count(1)
    )
    return next(folder for folder in folders if conflict(folder, manifest) is None)


def emit(
    as_json: bool, data: Any, sections: Sequence[Section], written: Path | None = None, what: str = "Report"
) -> None:
    """Print a command's result, and name the file that it wrote."""
    from balance.document.json_output import to_json
    from balance.document.terminal import print_sections

    if as_json:
        print(to_json(data))
    else:
        print_sections(sections)
    if written:
        print(f"{what}: {printable(str(written))}", file=sys.stderr if as_json else sys.stdout)
