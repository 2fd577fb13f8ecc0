"""Simulating one scenario."""

from collections.abc import Mapping, Sequence

from balance.core.errors import whole_number
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_SEED
from balance.run import store
from balance.run.csv_files import write_tables
from balance.run.limits import refuse_oversized
from balance.run.manifest import header, scenario_manifest, write_manifest
from balance.run.metrics import metric_named
from balance.run.progress import warn
from balance.run.result import Result, as_list
from balance.run.resuming import folder_to_fill
from balance.run.stopping import StoppingRule
from balance.run.workers import Cell, Workers


def simulate(
    scenario: ScenarioLike,
    *,
    metrics: Sequence[str] = (),
    runs: int | None = None,
    seed: int = 1,
    jobs: int = -1,
    out: store.Out = None,
    resume: bool = False,
    precision: Mapping[str, float | str] | None = None,
    max_runs: int | None = None,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Play a scenario many times. The result depends on the scenario, `seed` and the runs, and on nothing else.

    Args:
        scenario: What `load` returned, or anything that it takes.
        metrics: Expressions for the summary to give after the game's own metrics.
        runs: How many; the game's default if None. With `precision`, how many to start with.
        seed: Scenarios with the same seed use common random numbers.
        jobs: Threads to use; -1 is one a core.
        out: A folder to stream the tables to, or True for one under `reports/`. Stored runs that the game
            no longer gives are never reused or replaced.
        resume: Reuse the runs in `out` once a sample of them matches, in place of simulating them all again.
            The built-in games, and any other that is `resumable`, always reuse them.
        precision: Metrics and half-widths. The runs double until each 95 % interval is that narrow.
            A metric may be an expression, and a half-width a percentage of the estimate, such as "10%".
        max_runs: The budget for `precision`.
        scheduler: The address of a Dask scheduler to send the batches to.
        batch_size: Runs in one unit of work.
        progress: Whether to show a bar; None shows one in a terminal or notebook.
    """
    scenario, seed = load(scenario), whole_number("seed", seed, 0, MAX_SEED)
    game = game_of(scenario)
    rule = StoppingRule.of(game, runs, precision, max_runs)
    asked = dict.fromkeys([*(metric_named(game, text) for text in as_list(metrics)), *rule.half_widths])
    start = header("run", scenario, seed)
    manifest = scenario_manifest(start, scenario, 0)
    refuse_oversized([(scenario, rule.checkpoints[0])], store.planned_folder(out, scenario.name, manifest))
    warn(scenario.notes)

    with (
        Workers(jobs, scheduler, batch_size, progress) as workers,
        folder_to_fill(
            out, scenario.name, manifest, [scenario], workers, most_runs=rule.checkpoints[-1], resume=resume
        ) as folder,
    ):
        if folder is None:
            (result,) = rule.play([[Cell(scenario, seed)]], workers)
        else:
            (result,) = rule.play([[Cell(scenario, seed, store.resumed_parts(folder))]], workers)
            result.follow_up = game.follow_up({"": result})
            write_manifest(
                folder, scenario_manifest(start, scenario, result.count) | {"follow_up": result.follow_up}
            )
            write_tables(result, folder, only_existing=True)
    result._own_metrics = [metric for metric in asked if metric not in game.metrics]
    return result
