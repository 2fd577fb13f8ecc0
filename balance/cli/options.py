"""The options that several commands share, and their conversion to arguments of the Python API."""

import functools
import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from balance.core.errors import InputError, brief
from balance.core.reading import parse_value, split_assignment, split_list
from balance.scenario.origins import Overrides

SCENARIO_HELP = "A preset, a scenario file, a game's .py file, a server's settings or a world folder."
Given = dict[str, Any]
Command = Callable[..., None]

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
Seed = Annotated[
    int | None, Option(help="The same seed gives the same runs. [default: that of the study's file, or 1]")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The folder for the output. [default: under reports/]")
]
Timeout = Annotated[
    float | None,
    Option(metavar="SECONDS", help="For your own game: the time that one run may take. [default: 60]"),
]
Json = Annotated[bool, Option("--json", help="Print JSON in place of tables.")]
Metrics = Annotated[
    list[str] | None,
    Option("--metric", metavar="EXPRESSION", help="Also estimate this, such as 'raids > 20'. Repeatable."),
]
ColonyId = Annotated[int | None, Option("--colony", metavar="ID", help="Which colony of a world save.")]
Csv = Annotated[bool, Option("--csv", help="Also write the tables as CSV, for a spreadsheet.")]

_RANGE = re.compile(r"([+-]?[\d.]*\d%?)\.\.([+-]?[\d.]*\d%?)(?::([\d.]*\d%?))?")


def common(
    runs: Annotated[
        int | None, Option(help="Runs of each scenario; with --precision, the runs to start with.")
    ] = None,
    seed: Seed = None,
    jobs: Annotated[
        int, Option(help="The number of workers, or -1 for one per core. Results never depend on it.")
    ] = -1,
    out: Out = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Send the batches to this Dask scheduler.")
    ] = None,
    timeout: Timeout = None,
) -> Given:
    """The options of every study."""
    return {
        "runs": runs,
        "seed": seed,
        "jobs": jobs,
        "out": out or True,
        "scheduler": scheduler,
        "progress": True,
        "timeout": timeout,
    }


def storing(
    resume: Annotated[
        bool,
        Option(
            "--resume", help="For your own game: reuse the folder's runs if a sample of them still matches."
        ),
    ] = False,
    precision: Annotated[
        list[str] | None,
        Option(
            metavar="METRIC=HALF_WIDTH",
            help="Double the runs until the metric's interval has this half-width; 10% is relative. Repeatable.",
        ),
    ] = None,
    max_runs: Annotated[
        int | None,
        Option(help="The most runs that --precision may use. [default: 20 times the game's default]"),
    ] = None,
    keep_going: Annotated[
        bool,
        Option("--keep-going", help="For your own game: list the runs that fail, and go on without them."),
    ] = False,
) -> Given:
    """The further options of the studies that store their runs."""
    return {
        "resume": resume,
        "precision": precisions(precision),
        "max_runs": max_runs,
        "keep_going": keep_going,
    }


def shared(*groups: Callable[..., Given], **helps: str) -> Callable[[Command], Command]:
    """Add groups of options to a command, which receives them in `**given` as arguments of the Python API.

    Args:
        groups: Functions whose parameters declare the options, and that convert their values.
        helps: The command's own help for any of those options.
    """
    declared = {group: inspect.signature(group).parameters for group in groups}

    def described(option: inspect.Parameter) -> inspect.Parameter:
        if option.name not in helps:
            return option
        return option.replace(
            annotation=Annotated[get_args(option.annotation)[0], Option(help=helps[option.name])]
        )

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(**values: Any) -> None:
            for group, names in declared.items():
                values |= group(**{name: values.pop(name) for name in names})
            from balance.game.precompiling import precompiling

            with precompiling():  # every command with these options simulates
                command(**values)

        *own, _ = inspect.signature(command).parameters.values()
        added = [described(option) for options in declared.values() for option in options.values()]
        call.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        call.__annotations__ = {option.name: option.annotation for option in (*own, *added)}
        return call

    return decorate


def assignments(texts: Sequence[str] | None, option: str = "--set", example: str = "KEY=VALUE") -> Overrides:
    """Parse `KEY=VALUE` options into overrides."""
    pairs = (split_assignment(text, option, example) for text in texts or ())
    return Overrides({key: parse_value(value) for key, value in pairs}, option)


def ranges(texts: Sequence[str] | None) -> dict[str, Any]:
    """Read ranges written as `KEY=LOW..HIGH` or `KEY=LOW,HIGH`."""
    pairs = (split_assignment(text, "--fit", "KEY=LOW..HIGH") for text in texts or ())
    return {key: parse_value(f"[{ends.strip('[] ').replace('..', ',')}]") for key, ends in pairs}


def precisions(texts: Sequence[str] | None) -> dict[str, Any]:
    """Parse `METRIC=HALF_WIDTH` options. Each is split at its last `=`, since an expression may contain others."""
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
