"""Choosing one run of a study or a scenario, and simulating it again."""

import os
import re
from dataclasses import replace
from pathlib import Path

from balance.core.errors import InputError, whole_number
from balance.core.formatting import listed
from balance.game import Replay
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_RUNS
from balance.run.options import seed_from
from balance.run.result import Result, report_of
from balance.run.simulate import simulate
from balance.run.tables import MemoryParts
from balance.studies.compare import Comparison
from balance.studies.failures import run_named
from balance.studies.stored import is_stored, one_result, read
from balance.studies.sweep.result import Sweep, cases_of, cell_labels

_PICKS = {
    "worst": "the worst of",
    "median": "the median of",
    "best": "the best of",
    "defeat": "a typical defeat among",
}


def replay(
    study: Result | Sweep | Comparison | ScenarioLike,
    run: int | str,
    cell: int | None,
    case: int | None,
    seed: int | None,
) -> tuple[Result, Replay]:
    """Return the result that a run belongs to, and the run's replay. A scenario's result may have no runs."""
    pick = _PICKS.get(str(run).strip().lower())
    if isinstance(study, str | os.PathLike) and is_stored(Path(study)):
        study = read(study)
    if not isinstance(study, Result | Sweep | Comparison):
        scenario = load(study, colony=case)
        result = Result(scenario, seed_from({"seed": seed}), 0, MemoryParts())
        if not (pick and report_of(result).ranking):
            number = whole_number("run", run_named(result, run), 0, MAX_RUNS - 1)
            played = result.game.replay(scenario, result.seed, number)
            return result, replace(played, title=f"{scenario.name}: run {number}")
        study, case = simulate(scenario, seed=result.seed), None
    elif seed is not None:
        raise InputError("A stored run has its own seed. To choose one, name a scenario.")
    result = _of_case(study, cell, case)
    played, name = result.replay(run_named(result, run)), result.scenario.name
    if isinstance(study, Sweep) and not cases_of(study):
        name += f", {cell_labels(study)[[one is result for one in study].index(True)]}"
    among = f", {pick or 'one of'} {result.count:,}" * (result.count > 1)
    return result, replace(played, title=f"{name}: run {played.run}{among}")


def _of_case(study: Result | Sweep | Comparison, cell: int | None, case: int | None) -> Result:
    """Return the result of one cell, or of one case of a save."""
    cases = cases_of(study) if isinstance(study, Sweep) else {}
    if cell is None and len(cases) > 1:
        if str(case) not in cases:
            raise InputError(
                f"These runs cover several cases. Choose with --colony {listed(list(cases), 'or')}."
            )
        return cases[str(case)]
    result = one_result(study, cell)
    if case is not None and not re.search(rf", \w+ {case}\b", name := result.scenario.name):
        raise InputError(f"These are runs of {name}. Leave out --colony {case}.")
    return result
