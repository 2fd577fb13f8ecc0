"""Comparing records of real play with a game's simulation."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balance.core.errors import whole_number
from balance.core.privacy import without_folders
from balance.document.csv_output import csv_file
from balance.game import Batch, Validation
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, draft, load
from balance.loading.studies import MAX_SEED
from balance.run import store
from balance.run.manifest import report_manifest
from balance.run.progress import warn

MAX_RUNS = 100_000


def validate(
    source: ScenarioLike,
    *,
    scenario: ScenarioLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    colony: int | None = None,
    runs: int = 400,
    seed: int = 1,
    out: store.Out = None,
) -> Validation:
    """Compare records of real play with the game's rules, and simulate each to see how likely its outcome was.

    Args:
        source: A file of records that the game reads, such as a save, a log or a table.
        scenario: The scenario in which the records were made, for whatever they leave out.
        overrides: Values by dotted key, applied to the save or the scenario.
        colony: The id of one case in a save; by default, all of them.
        runs: Simulations of each record, for each quantile bin of the values that the records do not give.
        out: A folder for the report and `raids.csv`, or True for one under `reports/`.
    """
    runs, seed = whole_number("runs", runs, 1, MAX_RUNS), whole_number("seed", seed, 0, MAX_SEED)
    game = game_of(load()) if scenario is None else draft(scenario).game
    study = game.validate(source, scenario, Batch(seed, range(runs)), overrides, colony)
    study.game = game
    if isinstance(source, str | os.PathLike):
        study.notes = [without_folders(note, Path(source)) for note in study.notes]
    warn(study.notes)
    study._manifest = report_manifest(
        "validation", study.name, *(b"".join(csv_file([table])) for table in study.tables().values())
    )
    study.folder = store.folder_for(out, f"{study.name} validation", study._manifest)
    return study
