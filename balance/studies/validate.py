"""Comparing records of real play with a game's simulation."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from balance.core.errors import InputError, brief, whole_number
from balance.core.privacy import without_folders
from balance.document.csv_output import csv_file
from balance.game import Batch, Game, Validation
from balance.loading.scenarios import ScenarioLike, draft, load
from balance.loading.studies import MIN_RUNS_FOR_A_VERDICT
from balance.run import store
from balance.run.manifest import report_manifest
from balance.run.options import ReportOptions, seed_from, takes_options, workers_from
from balance.run.progress import warn
from balance.studies.playtests.compare import compare_playtests

MAX_RUNS = 100_000
_FEWEST_RUNS, _RUNS_DIVISOR = 400, 5


@takes_options
def validate(
    source: ScenarioLike,
    *,
    scenario: ScenarioLike | None = None,
    fit: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    colony: int | None = None,
    **options: Unpack[ReportOptions],
) -> Validation:
    """Compare records of real play with the simulation.

    A game may read records of its own, such as a save or a log. For any other game, `source` is a file of playtests
    and the result is `Playtests`. Columns that name parameters make the groups, and those that name outputs are
    compared.

    Args:
        source: The records. Playtests may be CSV, xlsx or JSON lines.
        scenario: The scenario in which the records were made, for whatever they leave out.
        fit: For playtests: the keys whose values to estimate, each with the `(low, high)` to search.
        overrides: Values by dotted key, applied to the save or the scenario.
        colony: The id of one case in a save; by default, all of them.
        runs: The runs of each group of playtests; by default a fifth of the game's default, and at least 400. For a
            game's own records, the simulations of each for each quantile bin of what they do not give; by default 400.
        out: A folder for the report and the tables as CSV, or True for one under `reports/`.
    """
    drafted, seed, out = draft(load() if scenario is None else scenario), seed_from(options), options["out"]
    game, given = drafted.game, options["runs"]
    study: Validation
    if type(game).validate is not Game.validate:
        if fit:
            raise InputError(
                f"Only playtests can be fitted, and the {game.name} game reads records of its own. "
                "For another game, name it with --scenario."
            )
        runs = whole_number("runs", _FEWEST_RUNS if given is None else given, 1, MAX_RUNS)
        study = game.validate(source, scenario, Batch(seed, range(runs)), overrides, colony)
    elif isinstance(source, str | os.PathLike):
        usual = max(_FEWEST_RUNS, game.default_runs // _RUNS_DIVISOR)
        runs = whole_number("runs", usual if given is None else given, MIN_RUNS_FOR_A_VERDICT, MAX_RUNS)
        loaded = load(drafted.build(), overrides, colony=colony)
        with workers_from(options) as workers:
            study = compare_playtests(Path(source), loaded, fit, runs, seed, workers)
    else:
        raise InputError(f"Playtests are read from a file's path, not from {brief(source)}.")
    study.game = game
    if isinstance(source, str | os.PathLike):
        study.notes = [without_folders(note, Path(source)) for note in study.notes]
    warn(study.notes)
    study._manifest = report_manifest(
        "validation", study.name, *(b"".join(csv_file([table])) for table in study.tables().values())
    )
    study.folder = store.folder_for(out, f"{study.name} validation", study._manifest)
    return study
