"""Simulating or forecasting one scenario."""

from collections.abc import Mapping
from pathlib import Path

from balance.contract import Forecast
from balance.core.errors import whole_number
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_SEED
from balance.registry import game_named
from balance.runner import store
from balance.runner.result import Result
from balance.runner.stopping import Effort, refuse_oversized
from balance.runner.workers import Cell, Workers


def simulate(
    scenario: ScenarioLike,
    *,
    runs: int | None = None,
    seed: int = 1,
    jobs: int = -1,
    out: store.PathLike | None = None,
    precision: Mapping[str, float] | None = None,
    max_runs: int | None = None,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Play a scenario many times. The result depends on the scenario, `seed` and the runs, and on nothing else.

    Args:
        scenario: What `load` returned, a preset's name, or a path.
        runs: How many; the game's default if None. With `precision`, how many to start with.
        seed: Scenarios with the same seed meet the same luck.
        jobs: Threads to use; -1 is one a core.
        out: A folder to stream the tables to. Runs that it already holds are not made again.
        precision: Metrics and half-widths. The runs double until each 95 % interval is that narrow.
        max_runs: The budget for `precision`.
        scheduler: The address of a Dask scheduler to send the batches to.
        batch_size: Runs in one unit of work.
        progress: Whether to show a bar; None shows one in a terminal or notebook.
    """
    scenario, seed = load(scenario), whole_number("seed", seed, 0, MAX_SEED)
    effort = Effort.plan(game_named(scenario.game), runs, precision, max_runs)
    folder = None if out is None else Path(out)
    refuse_oversized([(scenario, effort.looks[0])], folder)

    with Workers(jobs, scheduler, batch_size, progress) as workers:
        if folder is None:
            cell = Cell(scenario, seed)
            return cell.result(effort.spend([cell], workers, None)[0])
        with store.claim(folder, store.scenario_manifest("run", scenario, seed, 0)):
            cell = Cell(scenario, seed, store.resumed_tables(folder))
            count = effort.spend([cell], workers, folder)[0]
            store.write_manifest(folder, store.scenario_manifest("run", scenario, seed, count))
            return cell.result(count)


def forecast(scenario: ScenarioLike) -> Forecast:
    """What the game's rules give for the starting state, exactly and with no sampling."""
    scenario = load(scenario)
    return game_named(scenario.game).forecast(scenario)
