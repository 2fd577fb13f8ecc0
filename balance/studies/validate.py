"""Holding what really happened in a game against its simulator."""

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
    """Check real raids against the rules, and fight each again to see how likely its losses were.

    Args:
        source: A world save, the text or log of the game's history command, or a table of raids.
        scenario: What met the raids of a text, and whatever a table leaves out.
        overrides: Values by dotted key, laid on the save or the scenario.
        colony: The id of one colony in a save; by default, all of them.
        runs: Battles for each raid, in each band of what the records leave open.
        out: A folder for the report and `raids.csv`, or True for one under `reports/`.
    """
    runs, seed = whole_number("runs", runs, 1, MAX_RUNS), whole_number("seed", seed, 0, MAX_SEED)
    game = game_of(load()) if scenario is None else draft(scenario).game
    study = game.validate(source, scenario, Batch(seed, range(runs)), overrides, colony)
    study.game = game
    if isinstance(source, str | os.PathLike):
        study.notes = [without_folders(note, Path(source)) for note in study.notes]
    warn(study.notes)
    study._manifest = report_manifest("validation", study.name, b"".join(csv_file([study.raids])))
    study.folder = store.folder_for(out, f"{study.name} validation", study._manifest)
    return study
