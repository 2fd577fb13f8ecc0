"""Options that several commands share, and turning them into arguments of the Python API."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from balance.core.errors import InputError, brief
from balance.core.reading import parse_value, split_assignment, split_list
from balance.scenario.origins import Overrides

SCENARIO_HELP = "A preset, a scenario file, a game's .py file, a server's settings or a world folder."
Source = Annotated[str, Argument(metavar="SCENARIO", help=SCENARIO_HELP)]
Folder = Annotated[Path, Argument(metavar="DIR", help="A folder that --out wrote.")]
Sets = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key, such as nights=90 or 'monsters.*.hp=+10%'. Repeatable.",
    ),
]
Runs = Annotated[int | None, Option(help="Runs of each scenario; with --precision, the runs to start with.")]
Seed = Annotated[int, Option(help="The same seed gives the same runs.")]
OwnSeed = Annotated[
    int | None, Option("--seed", help="The same seed gives the same runs. [default: the file's, or 1]")
]
Jobs = Annotated[int, Option(help="Workers; -1 is one a core. The results do not depend on it.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The folder for the output. [default: under reports/]")
]
Resume = Annotated[
    bool,
    Option("--resume", help="For your own game: reuse the folder's runs if a sample of them still matches."),
]
Json = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Precision = Annotated[
    list[str] | None,
    Option(
        metavar="METRIC=HALF_WIDTH",
        help="Double the runs until this interval is so narrow; 10% is relative. Repeatable.",
    ),
]
Metrics = Annotated[
    list[str] | None,
    Option("--metric", metavar="EXPRESSION", help="Also estimate this, such as 'raids > 20'. Repeatable."),
]
MaxRuns = Annotated[
    int | None, Option(help="The budget for --precision. [default: 20 times the game's usual runs]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Send the batches to this Dask scheduler.")]

ColonyId = Annotated[int | None, Option("--colony", metavar="ID", help="Which colony of a world save.")]
Csv = Annotated[bool, Option("--csv", help="Also write the tables as CSV, for a spreadsheet.")]

_RANGE = re.compile(r"([+-]?[\d.]*\d%?)\.\.([+-]?[\d.]*\d%?)(?::([\d.]*\d%?))?")


def assignments(texts: Sequence[str] | None, option: str = "--set", example: str = "KEY=VALUE") -> Overrides:
    pairs = (split_assignment(text, option, example) for text in texts or ())
    return Overrides({key: parse_value(value) for key, value in pairs}, option)


def precisions(texts: Sequence[str] | None) -> dict[str, Any]:
    """Split each at its last =, as an expression may hold others."""
    found = {}
    for text in texts or ():
        metric, _, width = text.rpartition("=")
        if not metric.strip() or metric[-1] in "<>!=":
            raise InputError(f"--precision {brief(text)} needs the form METRIC=HALF_WIDTH.")
        found[metric.strip()] = parse_value(width.strip())
    return found


def grid(texts: Sequence[str] | None) -> dict[Any, Any]:
    """Read axes written as `KEY=A,B`, `KEY=1..10`, `KEY=0..1:0.25`, or `KEY1,KEY2=[A1,A2],[B1,B2]`."""
    axes: dict[Any, Any] = {}
    for text in texts or ():
        name, values = split_assignment(text, "--grid", "KEY=A,B")
        key, items = tuple(split_list(name)) if "," in name else name, split_list(values) if values else []
        if key in axes:
            raise InputError(f"The axis {name} is repeated: a key can be on one axis only.")
        if "" in items:
            raise InputError(f"The axis {name} has an empty value in {brief(values)}.")
        if match := _RANGE.fullmatch(values):
            axes[key] = dict(zip(("from", "to", "step"), map(parse_value, match.groups("1")), strict=True))
        else:
            axes[key] = [parse_value(item) for item in items]
    return Overrides(axes, "--grid")
