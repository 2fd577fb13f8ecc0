"""Simulating one scenario."""

from collections.abc import Sequence
from typing import Unpack

from balance.core.errors import InputError
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.run import store
from balance.run.contents import as_list, metrics_of
from balance.run.csv_files import write_tables
from balance.run.limits import refuse_oversized
from balance.run.manifest import header, scenario_manifest, write_manifest
from balance.run.metrics import grouping_term, metric_named
from balance.run.options import Options, seed_from, takes_options, workers_from
from balance.run.progress import warn
from balance.run.result import Result, failure_notes
from balance.run.resuming import folder_to_fill
from balance.run.stopping import StoppingRule
from balance.run.table_files import TableFiles
from balance.run.workers import Cell


@takes_options
def simulate(
    scenario: ScenarioLike | Result,
    *,
    metrics: Sequence[str] = (),
    by: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Play a scenario many times. The result depends on the scenario, `seed` and the runs, and on nothing else.

    Args:
        scenario: What `load` returned, or anything that it takes. A result that is held in memory is continued
            with its own seed, so that only the runs that it lacks are played.
        metrics: Expressions for the summary to give after the game's own metrics.
        by: A column or condition. The result's page then also shows `summary(by=by)`.
    """
    if isinstance(scenario, Result):
        if scenario.folder or options["out"] or options["seed"] not in (None, scenario.seed):
            raise InputError(
                "A result is continued in memory, with its seed. For another seed, or a folder, give its .scenario."
            )
        cell = Cell(scenario.scenario, scenario.seed, scenario._tables)
    else:
        cell = Cell(load(scenario), seed_from(options))
    scenario, seed = cell.scenario, cell.seed
    game = game_of(scenario)
    rule = StoppingRule.of(game, options["runs"], options["precision"], options["max_runs"])
    asked = dict.fromkeys([*(metric_named(game, text) for text in as_list(metrics)), *rule.half_widths])
    if by is not None:
        grouping_term(game, by)  # so that a wrong one is refused before any work
    start = header("run", scenario, seed)
    manifest = scenario_manifest(start, scenario, 0)
    refuse_oversized(
        [(scenario, rule.checkpoints[0])], store.planned_folder(options["out"], scenario.name, manifest)
    )
    warn(scenario.notes)

    with (
        workers_from(options) as workers,
        folder_to_fill(
            options["out"],
            scenario.name,
            manifest,
            [scenario],
            workers,
            most_runs=rule.checkpoints[-1],
            resume=options["resume"],
        ) as folder,
    ):
        if folder is None:
            (result,) = rule.play([[cell]], workers)
        else:
            with (files := TableFiles(folder)).writing():
                (result,) = rule.play([[Cell(scenario, seed, files.parts())]], workers)
            result.follow_up = game.follow_up({"": result})
            write_manifest(
                folder, scenario_manifest(start, scenario, result.count) | {"follow_up": result.follow_up}
            )
            write_tables(result, folder, only_existing=True)
    result._own_metrics = [
        metric for metric in asked if metric.name not in {one.name for one in metrics_of(result)}
    ]
    result._by = by
    warn(failure_notes([result]))
    return result
