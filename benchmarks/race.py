"""The product against Mesa on the same work, and against itself on every core."""

from dataclasses import dataclass

import pandas as pd

import balance
from balance.run.result import Result
from balance.scenario.model import Scenario
from benchmarks.agreement import Comparison, compare
from benchmarks.contests import Contest
from benchmarks.timing import Spread, timed


@dataclass(frozen=True)
class Race:
    """Rates are in runs a second, and speed-ups are medians over the repeats."""

    scenario: str
    one_core: Spread
    all_cores: Spread
    mesa: Spread
    speedup: float
    speedup_spread: Spread
    parallel_speedup: float
    parallel_spread: Spread
    runs: int
    mesa_runs: int
    outcomes: list[Comparison]


def simulate(scenario: Scenario, runs: int, seed: int = 1, jobs: int = 1) -> Result:
    """`balance.simulate`, with the tables that it would otherwise build on first use."""
    result = balance.simulate(scenario, runs=runs, seed=seed, jobs=jobs, progress=False)
    _ = result.runs, result.raids, result.timeline
    return result


def race(contest: Contest, runs: int, mesa_runs: int, repeats: int) -> Race:
    """The three take turns, on new seeds each time, and every run on one core counts towards agreement."""
    scenario = balance.load(contest.scenario)
    settings = scenario.values()
    simulate(scenario, runs=8, jobs=-1)
    contest.play_mesa(settings, [0])

    one_core, all_cores, mesa, our_outcomes, mesa_outcomes = [], [], [], [], []
    for repeat in range(repeats):
        seconds, result = timed(simulate, scenario, runs, seed=repeat)
        one_core.append(runs / seconds)
        our_outcomes.append(contest.outcomes(getattr(result, contest.table)))
        # Another seed, or this would find its intervals already cached.
        seconds, _ = timed(simulate, scenario, runs, seed=repeats + repeat, jobs=-1)
        all_cores.append(runs / seconds)
        seconds, table = timed(
            contest.play_mesa, settings, range(repeat * mesa_runs, (repeat + 1) * mesa_runs)
        )
        mesa.append(mesa_runs / seconds)
        mesa_outcomes.append(contest.outcomes(table))

    speedup, parallel = Spread.of_ratios(one_core, mesa), Spread.of_ratios(all_cores, one_core)
    return Race(
        scenario=contest.title,
        one_core=Spread.of(one_core),
        all_cores=Spread.of(all_cores),
        mesa=Spread.of(mesa),
        speedup=speedup.median,
        speedup_spread=speedup,
        parallel_speedup=parallel.median,
        parallel_spread=parallel,
        runs=runs * repeats,
        mesa_runs=mesa_runs * repeats,
        outcomes=compare(pd.concat(our_outcomes), pd.concat(mesa_outcomes)),
    )
