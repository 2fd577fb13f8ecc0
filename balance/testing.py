"""The contract test, which any game should pass."""

import tempfile
from pathlib import Path

import pandas as pd
from pandas.testing import assert_frame_equal

from balance.loading.scenarios import ScenarioLike, load
from balance.run.contents import metrics_of
from balance.run.metrics import values_in
from balance.run.result import Result
from balance.run.simulate import simulate
from balance.scenario.model import differences
from balance.studies.stored import one_result, read
from balance.views.writing import report

__all__ = ["check_game"]


def check_game(scenario: ScenarioLike, *, runs: int = 24, seed: int = 7) -> None:
    """Play a scenario in several ways, and raise `AssertionError` if its game breaks the contract.

    The runs must be the same for any workers and batch size, be the first of any larger job, and change with the
    seed. They must keep within their metrics' bounds, and come back whole from a folder, with a report.
    """
    case = load(scenario)
    result = simulate(case, runs=runs, seed=seed, jobs=1, batch_size=runs)
    for jobs, size in ((1, 1), (2, 5)):
        _same(
            result, simulate(case, runs=runs, seed=seed, jobs=jobs, batch_size=size), f"in batches of {size}"
        )
    fewer = simulate(case, runs=runs // 2 or 1, seed=seed).runs
    assert_frame_equal(
        fewer, result.runs.head(len(fewer)), check_dtype=False, obj="The runs of a smaller job"
    )
    _require(
        not simulate(case, runs=runs, seed=seed + 1).runs.equals(result.runs),
        "Another seed gives the same runs.",
    )

    for metric in metrics_of(result):
        values = pd.Series(values_in(result.runs, metric)).dropna()
        allowed = values.isin([0, 1]) if metric.binary else values.between(*metric.bounds)
        _require(allowed.all(), f"The metric {metric.name} leaves its bounds of {metric.bounds}.")
    for one in case.parameters():
        low, high = one.declared.plausible or (one.value, one.value)
        numeric = isinstance(one.value, int | float) and one.origin == "default"
        _require(
            not numeric or low <= one.value <= high,
            f"The default of {one.key} is outside its plausible range.",
        )

    with tempfile.TemporaryDirectory() as folder:
        simulate(case, runs=runs, seed=seed, out=Path(folder, "result"))
        stored = one_result(read(Path(folder, "result")), None)
        _same(result, stored, "as stored")
        _require(
            not differences(stored.scenario.values(), case.values()), "The scenario is not stored whole."
        )
        report(stored)


def _same(result: Result, other: Result, how: str) -> None:
    assert_frame_equal(result.timeline, other.timeline, check_exact=True, obj=f"The timeline {how}")
    for name in result.tables:
        assert_frame_equal(result.table(name), other.table(name), check_exact=True, obj=f"The {name} {how}")


def _require(holds: object, message: str) -> None:
    if not holds:
        raise AssertionError(message)
