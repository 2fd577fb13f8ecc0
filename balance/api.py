"""The public functions that join a study to its view, by computing a result and then writing its files."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from balance.calling.supervisor import supervised
from balance.document.page import write_soon
from balance.game import Replay, Validation
from balance.loading.scenarios import ScenarioLike
from balance.run.result import Result
from balance.run.store import REPORT, Out, claim
from balance.studies import compare as comparison_study
from balance.studies import matchups as matchup_study
from balance.studies import replay as replay_study
from balance.studies import sensitivity as sensitivity_study
from balance.studies import tabulate as tabulation_study
from balance.studies import validate as validation_study
from balance.studies.advise import plan as advice_study
from balance.studies.advise.plan import Advice
from balance.studies.cases import cases_in, for_each_case
from balance.studies.compare import Comparison
from balance.studies.gate import check as gate_study
from balance.studies.gate.check import GateResult
from balance.studies.matchups import Matchups
from balance.studies.sensitivity import Sensitivity
from balance.studies.sweep.result import Sweep
from balance.studies.tabulate import Tabulation
from balance.studies.tune import run as tuning_study
from balance.studies.tune.run import Tuning
from balance.views.writing import report

Arguments = ParamSpec("Arguments")
Study = TypeVar("Study", GateResult, Matchups, Sensitivity, Tuning, Advice, Tabulation, Validation)
One = TypeVar("One", Comparison, Advice, Tabulation)


def _with_output(compute: Callable[Arguments, Study]) -> Callable[Arguments, Study]:
    """Wrap a study that stores no tables, so that it writes its report and files if `out` gave it a folder."""

    @functools.wraps(compute)
    def run_and_write(*arguments: Arguments.args, **options: Arguments.kwargs) -> Study:
        study = compute(*arguments, **options)
        if study.folder:
            from balance.views.registry import files_of

            with claim(study.folder, study._manifest) as write:
                written = [write(name, content) for name, content in files_of(study, study.folder).items()]
            write_soon(functools.partial(_write_page, study, study.folder))
            if isinstance(study, Advice | Tuning):
                study.files.extend(written)
        return study

    return run_and_write


def _write_page(study: Study, folder: Path) -> None:
    with claim(folder, study._manifest) as write:
        write(REPORT, study.page().html())


def _by_case(study: Callable[Arguments, One], kind: str, *sources: str) -> Callable[Arguments, One]:
    """Wrap a study of the scenarios named `sources`, so that a save with several cases gives a `ByCase`."""

    def run_and_report(*scenarios: Any, **options: Any) -> One:
        found = study(*scenarios, **options)
        if isinstance(found, Comparison) and found.folder:
            write_soon(functools.partial(report, found))
        return found

    @functools.wraps(study)
    def run(*arguments: Any, **given: Any) -> Any:
        options = inspect.signature(study).bind(*arguments, **given).arguments
        sides = [cases_in(options.pop(name)) for name in sources]
        if all(len(side) == 1 for side in sides):
            return study(*(one for side in sides for one in side.values()), **options)
        found = for_each_case(run_and_report, kind, sides, options)
        if found.folder:
            write_soon(functools.partial(report, found))
        return found

    run.__doc__ = (
        f"{study.__doc__} A save with several cases, or a dict of scenarios such as `variants` gives, "
        "returns a `ByCase` with the study of each."
    )
    return run


advise = _by_case(_with_output(advice_study.advise), "advice", "scenario")
compare = _by_case(comparison_study.compare, "comparison", "a", "b")
tabulate = _by_case(_with_output(tabulation_study.tabulate), "table", "scenario")
check = _with_output(gate_study.check)
matchups = _with_output(matchup_study.matchups)
sensitivity = _with_output(sensitivity_study.sensitivity)
tune = _with_output(tuning_study.tune)
validate = _with_output(validation_study.validate)


def replay(
    study: Result | Sweep | Comparison | ScenarioLike,
    run: int | str,
    *,
    cell: int | None = None,
    colony: int | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    out: Out = None,
) -> Replay:
    """Simulate one run of a study again, and return it with its event log.

    Args:
        study: A result, sweep or comparison, or its folder; or a scenario, whose run need not have been stored.
        run: The run's number, from 0, or "worst", "median", "best" or "defeat" (a typical loss). For a scenario,
            such a word chooses among the game's default number of runs.
        cell: Which cell of a sweep; in a comparison, 0 for a and 1 for b.
        colony: The id of one case, in a save that holds several or in a study of such a save.
        seed: The seed to play a scenario with; by default 1.
        timeout: The seconds that the run may take, in your own game.
        out: A folder for its picture and page, or True for the result's own. The replay's `files` names both.
    """
    with supervised(timeout=timeout):
        result, played = replay_study.replay(study, run, cell, colony, seed)
    if out:
        from balance.views.replay import write_replay

        write_replay(result, played, (result.folder or Path("reports")) if out is True else Path(out))
    return played
