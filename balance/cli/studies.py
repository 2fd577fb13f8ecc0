"""The commands for studies, such as `sweep`, `check` and `tune`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import balance
from balance.cli import options, output
from balance.core.errors import InputError, SeveralCases
from balance.core.reading import parse_value, split_list

_GATE_FAILED = 1


@options.shared(options.common, options.storing)
def sweep(
    source: Annotated[
        str, Argument(metavar="FILE|SCENARIO", help="A sweep file, or a base scenario for --grid.")
    ] = "colony",
    grid: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="An axis: a list, or a range as 1..10 or 0..1:0.25. Repeatable."),
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", help="A metric or expression to feature. The first ranks the cells. Repeatable."),
    ] = None,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only list the cells, and estimate time and disk.")
    ] = False,
    csv: options.Csv = False,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Simulate a grid of scenarios, all with common random numbers."""
    given |= {"overrides": options.assignments(sets), "colony": colony}
    if dry_run:
        cost = balance.sweep_cost(source, options.grid(grid), **given)
        return output.emit(as_json, cost, cost.sections())
    study = balance.sweep(source, options.grid(grid), metrics=metrics or (), **given)
    return output.emit_sweep(study, csv, as_json)


@options.shared(options.common, options.storing)
def compare(
    a: Annotated[str, Argument(help=options.SCENARIO_HELP)],
    b: Annotated[
        str | None, Argument(help="The scenario to compare it with; by default, A with --change.")
    ] = None,
    change: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Change a key in B only; --set changes both. Repeatable."),
    ] = None,
    metrics: options.Metrics = None,
    sets: options.Sets = None,
    robust: Annotated[
        bool, Option("--robust", help="Repeat it under other plausible values of our assumptions.")
    ] = False,
    models: Annotated[
        int | None, Option(help="How many sets of values --robust tries. [default: 64]")
    ] = None,
    model_runs: Annotated[int | None, Option(help="Runs for each set of values that --robust tries.")] = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Estimate each metric of B minus that of A, with common random numbers."""
    if b is None and not change:
        raise InputError("Give a second scenario, or --change KEY=VALUE, to compare with.")
    first = _cases(a, sets, colony)
    second = first if b is None else _cases(b, sets, colony)
    if change:
        changes = options.assignments(change, "--change")
        second = {
            case: balance.load(one, changes).changed({}, name=f"{one.name}, changed")
            for case, one in second.items()
        }
    study = balance.compare(
        first,
        second,
        metrics=metrics or (),
        robust=robust if models is None else models,
        model_runs=model_runs,
        **given,
    )
    output.answer(study, as_json, lambda: _by_case(study, _comparison_data))


def _cases(source: str, sets: list[str] | None, choice: int | None) -> Any:
    """Load each case of a save or of a run's folder, or else the one scenario, in a dict."""
    if cases := output.stored_cases(source, choice):
        return {case: balance.load(one, options.assignments(sets)) for case, one in cases.items()}
    try:
        return {"": balance.load(source, options.assignments(sets), colony=choice)}
    except SeveralCases:
        return balance.variants(source, options.assignments(sets))


def _by_case(study: Any, data_of: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    """Give a study's data for JSON, or under `cases` that of each case."""
    if not isinstance(study, balance.ByCase):
        return data_of(study)
    return {"cases": {case: data_of(one) for case, one in study.items()}, "notes": study.notes}


def _comparison_data(study: "balance.Comparison") -> dict[str, Any]:
    return {
        "runs": study.a.count,
        "seed": study.a.seed,
        "parameters": study.parameters.to_dict("index"),
        "metrics": study.summary().to_dict("index"),
        **({} if study.robustness is None else {"robustness": study.robustness.to_dict("index")}),
        **output.rules(study.a.scenario, study.b.scenario),
    }


@options.shared(
    options.common, runs="Runs of each pairing from each seat. [default: more where it is unclear]"
)
def matchups(
    scenario: options.Source,
    sides: Annotated[
        str, Option(metavar="KEY,KEY", help="The two parameters that choose each side's option.")
    ],
    win: Annotated[
        str, Option(metavar="OUTPUT", help="Says whether the first side won. 0.5 or None is a draw.")
    ],
    draw: Annotated[
        str | None, Option(metavar="OUTPUT", help="Says whether a game was drawn, if --win does not.")
    ] = None,
    among: Annotated[
        str | None,
        Option(
            "--options",
            metavar="A,B,C",
            help="The options. [default: the keys of the table that the sides index]",
        ),
    ] = None,
    max_runs: Annotated[
        int | None, Option(help="The most runs for an unclear pairing. [default: the game's default runs]")
    ] = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Play every option against every other, and find which dominates."""
    study = balance.matchups(
        balance.load(scenario, options.assignments(sets)),
        sides=split_list(sides),
        win=win,
        draw=draw,
        options=None if among is None else [parse_value(one) for one in split_list(among)],
        max_runs=max_runs,
        **given,
    )
    data = {
        "seed": study.seed,
        "dominant": study.dominant,
        "cycles": study.cycles,
        "first_side": study.first_side._asdict(),
        "favoured_side": study.favoured_side,
        "matrix": study.matrix.to_dict("index"),
        "options": study.options.reset_index().to_dict("records"),
        "pairings": study.pairings.reset_index().to_dict("records"),
    }
    output.answer(study, as_json, lambda: data | output.rules(study.scenario))


@options.shared(options.common, runs="Runs at the first checkpoint. [default: the file's]")
def check(
    gate: Annotated[Path, Argument(help="A gate file.")],
    update: Annotated[bool, Option("--update", help="Write the baseline, and check nothing.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail on an inconclusive check too.")] = False,
    only: Annotated[
        str | None, Option(metavar="NAME", help="Check just this one of the gate's scenarios.")
    ] = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Check metrics against fixed limits or a committed baseline, as a regression test."""
    # CI logs get no progress lines.
    given |= {"overrides": options.assignments(sets), "progress": None}
    out = given.pop("out")
    if update:
        if only is not None:
            raise InputError("--update writes every scenario: drop --only.")
        written = balance.update_baseline(gate, **given)
        return output.emit(as_json, written, written.sections(), baseline=written.baseline)
    result = balance.check(gate, strict=strict, only=only, out=out, **given)
    trials = {trial.case.name: trial for trial in result.trials}
    data = {
        "verdict": result.verdict,
        "passed": result.passed,
        "checks": result.summary(),
        "changes": {name: trial.changes for name, trial in trials.items()},
        "faults": {name: trial.faults for name, trial in trials.items()},
    }
    output.answer(
        result, as_json, lambda: data | output.rules(*(trial.result.scenario for trial in result.trials))
    )
    raise Exit(0 if result.passed else _GATE_FAILED)


@options.shared(options.common, runs="Runs at each point.")
def sensitivity(
    scenario: options.Source,
    metric: Annotated[
        str | None, Option(help="The metric or expression to explain. [default: survival]")
    ] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="KEY[=LOW,HIGH]",
            help="Vary this key in place of our assumptions: over its plausible range, or else by ±10 %. Repeatable.",
        ),
    ] = None,
    samples: Annotated[
        int,
        Option(help="Base samples for the Sobol indices, a power of two; 0 for none, and no joint range."),
    ] = 64,
    top: Annotated[int, Option(help="How many of the most influential parameters get Sobol indices.")] = 6,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Show which parameters move a metric, and how uncertain the model's assumptions leave it."""
    ranges = (text.partition("=") for text in vary or ())
    study = balance.sensitivity(
        balance.load(scenario, options.assignments(sets), colony=colony),
        metric=metric,
        vary={
            key.strip(): parse_value(f"[{values.strip('[] ')}]") if "," in values else values.strip()
            for key, _, values in ranges
        },
        samples=samples,
        top=top,
        **given,
    )
    data = {
        "metric": metric,
        **study.estimate._asdict(),
        "plausible_range": study.plausible_range,
        "runs": study.runs,
        "seed": study.seed,
        "tornado": study.tornado,
        "sobol": study.sobol,
    }
    output.answer(study, as_json, lambda: data | output.rules(study.scenario))


@options.shared(
    options.common, runs="How precisely the search measures a setting, in runs. [default: the file's]"
)
def tune(
    file: Annotated[Path, Argument(help="A tuning file.")],
    sets: options.Sets = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Find the smallest change of settings that meets some targets, or the best for an objective."""
    study = balance.tune(
        file,
        overrides=options.assignments(sets),
        **given,
    )
    data = {
        "met": study.met,
        "values": study.values,
        "changes": study.changes,
        "targets": study.summary(),
        "tried": study.tried,
        "runs": study.runs,
        "history": study.history,
        "files": study.files,
    }
    output.answer(study, as_json, lambda: data | output.rules(*study.scenarios.values()))


@options.shared(
    options.common,
    runs="Runs of each group of playtests, or of each record in each band of what it leaves open.",
)
def validate(
    source: Annotated[
        str,
        Argument(
            help="A file of playtests; or a world folder, the history command's text or log, or a table of raids."
        ),
    ],
    scenario: Annotated[
        str | None, Option(help="The game, save, preset or scenario file that the records come from.")
    ] = None,
    fit: Annotated[
        list[str] | None,
        Option(metavar="KEY=LOW..HIGH", help="Find the value that explains the playtests. Repeatable."),
    ] = None,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Compare playtests or real raids with the simulation, and explain each surprise."""
    study = balance.validate(
        source,
        scenario=scenario,
        fit=options.ranges(fit),
        overrides=options.assignments(sets),
        colony=colony,
        **given,
    )
    data = {
        "runs": study.runs,
        "seed": study.seed,
        **{name: table.to_dict("records") for name, table in study.tables().items()},
        **(
            {"agrees": study.agrees}
            if isinstance(study, balance.Playtests)
            else {"totals": study.totals.to_dict("index")}
        ),
    }
    output.answer(study, as_json, lambda: data)


@options.shared(options.common, runs="The most runs that one move gets.")
def advise(
    scenario: options.Source,
    metric: Annotated[str | None, Option(help="The metric to improve. [default: the game's choice]")] = None,
    steps: Annotated[
        int | None, Option(help="The most moves to take. [default: 3, and 5 for a kingdom]")
    ] = None,
    minimize: Annotated[
        bool | None,
        Option("--minimize/--maximize", help="Which way is better. [default: as the game declares]"),
    ] = None,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """Find what to build or change next, and confirm it on fresh runs."""
    advice = balance.advise(
        _cases(scenario, sets, colony),
        metric=metric,
        steps=steps,
        minimize=minimize,
        **given,
    )
    output.answer(advice, as_json, lambda: _by_case(advice, _advice_data))


def _advice_data(advice: "balance.Advice") -> dict[str, Any]:
    return {
        "metric": advice.metric.name,
        "plan": advice.plan,
        "confirmed": advice.confirmed,
        "changes": advice.changes,
        "plays": advice.summary(),
        "moves": advice.moves,
        "files": advice.files,
        **output.rules(advice.start),
    }


@options.shared(options.common, runs="The runs of each cell. [default: 1,000]")
def tabulate(
    scenario: options.Source,
    metric: Annotated[
        str | None, Option(help="What to tabulate. [default: the game's measure of risk]")
    ] = None,
    sets: options.Sets = None,
    colony: options.ColonyId = None,
    as_json: options.Json = False,
    **given: Any,
) -> None:
    """How many defenders, and in what gear? Tabulate the risk under a game's two main choices."""
    study = balance.tabulate(_cases(scenario, sets, colony), metric=metric, **given)
    output.answer(study, as_json, lambda: _by_case(study, _table_data))


def _table_data(study: "balance.Tabulation") -> dict[str, Any]:
    cells = study.summary().reset_index().to_dict("records")
    return {"metric": study.metric.name, "runs": study.runs, "cells": cells, **output.rules(study.scenario)}
