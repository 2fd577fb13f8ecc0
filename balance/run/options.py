"""The options that every study takes, declared and documented once."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, ParamSpec, TypedDict, TypeVar, get_args

from balance.calling.supervisor import supervised
from balance.core.errors import whole_number
from balance.loading.studies import MAX_SEED
from balance.run.progress import Progress
from balance.run.store import Out
from balance.run.workers import Workers

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_DEFAULTS: dict[str, Any] = {"jobs": -1, "resume": False, "keep_going": False}
"""Every other option is None by default."""


class WorkOptions(TypedDict, total=False):
    """The options of anything that simulates."""

    runs: int | None
    seed: int | None
    jobs: int
    scheduler: str | None
    batch_size: int | None
    progress: Progress
    timeout: float | None


class ReportOptions(WorkOptions, total=False):
    """The options of a study that can write a report."""

    out: Out


class Options(ReportOptions, total=False):
    """The keyword arguments that `simulate` and the studies share. A function's signature shows which it takes.

    Attributes:
        runs: The runs of each scenario. By default the study's file gives them, or else the game. With
            `precision`, the runs to start with.
        seed: By default that of the study's file, or else 1. Scenarios with the same seed use common random numbers.
        jobs: The number of workers, or -1 for one per core. Results never depend on it.
        scheduler: The address of a Dask scheduler to send the batches to.
        batch_size: The runs in one unit of work. By default it is chosen by timing the first batches.
        progress: Whether to show a progress bar. By default one is shown in a terminal or a notebook. A function
            is called after each batch instead, with a stage's name, runs done and total. It may raise to cancel.
        timeout: The seconds that one run of your own game may take. With it, the game is played in other processes.
        keep_going: List the runs of your own game that fail in `result.failures`, and leave them out of every
            figure. By default the first one stops the job.
        out: A folder for the output, or True for one under `reports/`. Stored runs that the game no longer
            reproduces are never reused or replaced.
        resume: Reuse the runs in `out` if a sample of them matches when simulated again. A `resumable` game, as
            the built-in ones are, always reuses them.
        precision: Half-widths by metric or expression. The runs double until each 95 % interval is that narrow.
            A half-width may be a percentage of the estimate, such as "10%".
        max_runs: The most runs that `precision` may use.
    """

    keep_going: bool
    resume: bool
    precision: Mapping[str, float | str] | None
    max_runs: int | None


def takes_options(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a function's `**options: Unpack[...]` behave as named arguments.

    They appear in its signature, an unknown name is a `TypeError`, and the function receives a value for each.
    """
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    kinds = get_args(rest.annotation)[0].__annotations__
    defaults = {name: _DEFAULTS.get(name) for name in kinds}
    shared = (
        rest.replace(name=name, kind=rest.KEYWORD_ONLY, default=defaults[name], annotation=kinds[name])
        for name in kinds
    )
    signature = signature.replace(parameters=[*own, *shared])

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **given: Arguments.kwargs) -> Returned:
        if unknown := [name for name in given if name not in signature.parameters]:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {unknown[0]!r}")
        with supervised(timeout=given.get("timeout"), keep_going=given.get("keep_going")):
            return function(*arguments, **defaults | given)  # type: ignore[arg-type]

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__doc__ = (
        f"{inspect.getdoc(function)}\n\n`balance.Options` describes the arguments that all studies share."
    )
    return call


def seed_from(options: WorkOptions) -> int:
    """Validate and return the `seed` option, or 1 if it is unset. This is for studies with no file to give a seed."""
    return 1 if options["seed"] is None else whole_number("seed", options["seed"], 0, MAX_SEED)


def workers_from(options: WorkOptions) -> Workers:
    return Workers(options["jobs"], options["scheduler"], options["batch_size"], options["progress"])
