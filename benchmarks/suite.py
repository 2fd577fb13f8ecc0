"""Every measurement of the benchmark, and how much work each gets."""

import sys
from dataclasses import dataclass

import balance
from benchmarks.contests import COLONY, KINGDOM
from benchmarks.growth import COLONY_LADDER, KINGDOM_LADDER, growth
from benchmarks.machine import Machine, describe_machine
from benchmarks.processes import WholeRun, cold_start, warm_start, whole_run
from benchmarks.race import Race, race, simulate
from benchmarks.timing import Spread, timed

GAMES = ("colony", "kingdom")


@dataclass(frozen=True)
class Effort:
    """Runs are for one repeat. The slow measurements are growth and those that start a process."""

    repeats: int
    slow_repeats: int
    colonies: int
    mesa_colonies: int
    kingdoms: int
    mesa_kingdoms: int
    full_kingdoms: int
    growth_colonies: int
    growth_kingdoms: int
    cold_compile: bool
    whole_runs: tuple[tuple[str, int], ...]


FULL = Effort(
    repeats=5,
    slow_repeats=3,
    colonies=10_000,
    mesa_colonies=50,
    kingdoms=1_000,
    mesa_kingdoms=15,
    full_kingdoms=300,
    growth_colonies=5_000,
    growth_kingdoms=200,
    cold_compile=True,
    whole_runs=(("colony", 10_000), ("kingdom", 1_000)),
)
QUICK = Effort(
    repeats=3,
    slow_repeats=1,
    colonies=2_000,
    mesa_colonies=8,
    kingdoms=120,
    mesa_kingdoms=2,
    full_kingdoms=30,
    growth_colonies=400,
    growth_kingdoms=10,
    cold_compile=False,
    whole_runs=(("colony", 2_000),),
)
LARGE_RUNS = (("colony/town", 100_000), ("colony/town", 1_000_000))


@dataclass(frozen=True)
class Figures:
    machine: Machine
    effort: Effort
    colony: Race
    kingdom: Race
    parallel_speedup: float
    """Every core against one, in the game that gains less."""
    full_kingdom_hours_a_second: Spread
    growth: dict[str, dict[str, Spread]]
    warm_start_seconds: dict[str, Spread]
    cold_start_seconds: dict[str, float] | None
    whole_runs: list[WholeRun]

    def disagreements(self) -> list[str]:
        races = {"colony": self.colony, "kingdom": self.kingdom}
        return [f"{game} {one.outcome}" for game in races for one in races[game].outcomes if not one.agrees]


def measure(effort: Effort, large_runs: bool) -> Figures:
    _say("Racing Mesa")
    colony = race(COLONY, effort.colonies, effort.mesa_colonies, effort.repeats)
    kingdom = race(KINGDOM, effort.kingdoms, effort.mesa_kingdoms, effort.repeats)
    _say("Playing the full kingdom, and larger jobs")
    hours = Spread.of(_full_kingdom_rate(effort.full_kingdoms, seed) for seed in range(effort.repeats))
    ladders = {
        "colony": growth(COLONY_LADDER, effort.growth_colonies, effort.slow_repeats),
        "kingdom": growth(KINGDOM_LADDER, effort.growth_kingdoms, effort.slow_repeats),
    }
    _say("Timing whole processes")
    whole_runs = [whole_run(*job, effort.slow_repeats) for job in effort.whole_runs]
    whole_runs += [whole_run(*job, repeats=1) for job in LARGE_RUNS if large_runs]
    return Figures(
        machine=describe_machine(),
        effort=effort,
        colony=colony,
        kingdom=kingdom,
        parallel_speedup=min(colony.parallel_speedup, kingdom.parallel_speedup),
        full_kingdom_hours_a_second=hours,
        growth=ladders,
        warm_start_seconds={game: warm_start(game, effort.slow_repeats) for game in GAMES},
        cold_start_seconds={game: cold_start(game) for game in GAMES} if effort.cold_compile else None,
        whole_runs=whole_runs,
    )


def _full_kingdom_rate(runs: int, seed: int) -> float:
    """Game hours a second. A kingdom that falls counts for only as long as it lasted."""
    seconds, result = timed(simulate, balance.load("kingdom"), runs, seed)
    return float(result.runs["lasted"].sum() / 3600 / seconds)


def _say(stage: str) -> None:
    print(f"{stage}...", file=sys.stderr)
