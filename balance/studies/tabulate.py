"""A small table of one metric over the two choices that a game's players most often ask about."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from balance.core.errors import InputError, whole_number
from balance.game import Choices, Metric
from balance.game.inference import blockers
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.run import store
from balance.run.estimates import estimate_of
from balance.run.manifest import Manifest, report_manifest
from balance.run.metrics import metric_named
from balance.run.options import ReportOptions, seed_from, takes_options, workers_from
from balance.run.progress import warn
from balance.run.viewed import Viewed
from balance.scenario.model import Scenario
from balance.studies.space import evaluate

USUAL_RUNS, MAX_RUNS = 1000, 100_000


@dataclass(frozen=True, repr=False)
class Tabulation(Viewed):
    """The result of `tabulate`: the `metric` of a `scenario` under each pair of the game's `choices`."""

    scenario: Scenario
    choices: Choices
    metric: Metric
    runs: int
    seed: int
    notes: list[str]
    folder: Path | None
    _manifest: Manifest
    _cells: pd.DataFrame

    def summary(self) -> pd.DataFrame:
        """Return each cell's `estimate` and its 95 % interval (`low`, `high`), by `row` and `column`."""
        return self._cells.copy()


@takes_options
def tabulate(
    scenario: ScenarioLike, *, metric: str | None = None, **options: Unpack[ReportOptions]
) -> Tabulation:
    """Tabulate the risk under a game's two main choices, such as how many defenders to have and in what gear.

    Args:
        metric: A metric or expression to tabulate in place of the game's measure of risk.
        runs: The runs of each cell, all with common random numbers; by default 1,000.
    """
    start, seed = load(scenario), seed_from(options)
    game = game_of(start)
    offer = game.moves(start).choices
    if offer is None:
        raise InputError(
            f"The game {game.name} offers no table of choices. Name two axes with balance sweep."
        )
    choices = offer(start)
    measured = metric_named(game, metric or choices.metric)
    runs = whole_number("runs", USUAL_RUNS if options["runs"] is None else options["runs"], 1, MAX_RUNS)
    warn(notes := [*start.notes, *blockers(game, start)])
    manifest = report_manifest("tabulation", start, measured.name, seed)
    cells = [start.changed(values, "the table") for values in choices.cells.values()]
    with workers_from(options) as workers:
        folder = store.folder_for(options["out"], f"{start.name} table", manifest)
        estimates = [
            estimate_of(result, measured) for result in evaluate(cells, runs, seed, workers, "Table")
        ]
    index = pd.MultiIndex.from_tuples(list(choices.cells), names=["row", "column"])
    return Tabulation(
        start, choices, measured, runs, seed, notes, folder, manifest, pd.DataFrame(estimates, index)
    )
