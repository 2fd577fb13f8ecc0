"""Playing two scenarios with common random numbers."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from balance.core.errors import InputError, whole_number
from balance.game import Metric
from balance.game.registry import comparable, game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_RUNS, MAX_SEED
from balance.run import store
from balance.run.cells import run_cells, study_manifest
from balance.run.limits import refuse_oversized
from balance.run.progress import warn
from balance.run.result import Result, as_list, first_runs, metric_named
from balance.run.resuming import folder_to_fill
from balance.run.simulate import simulate
from balance.run.stopping import StoppingRule
from balance.run.workers import Cell, Workers
from balance.scenario.model import Scenario, differences
from balance.studies.compare.result import Comparison, difference, table_confidence
from balance.studies.inactive import study_notes
from balance.studies.space import assumed_dimensions, point, unit_sample

MODELS, MAX_MODELS = 64, 1024
_MODEL_RUNS_DIVISOR = 25


def compare(
    a: ScenarioLike | Result,
    b: ScenarioLike | Result,
    *,
    metrics: Sequence[str] = (),
    runs: int | None = None,
    seed: int = 1,
    jobs: int = -1,
    out: store.Out = None,
    resume: bool = False,
    precision: Mapping[str, float | str] | None = None,
    max_runs: int | None = None,
    robust: bool | int = False,
    model_runs: int | None = None,
    scheduler: str | None = None,
    batch_size: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Estimate each metric of `b` less that of `a`, with common random numbers.

    Args:
        a, b: Scenarios to play, or results, such as cells of a sweep. Two results are compared over the runs
            that both have. A scenario beside a result is played with that result's seed and runs.
        metrics: Expressions to compare too, as `Result.estimate` takes them.
        robust: Repeat the comparison under this many plausible sets of the assumed values; True means 64.
        model_runs: Runs for each of those.

    The other options are those of `simulate`. `precision` applies to the difference.
    """
    scenarios = [side.scenario if isinstance(side, Result) else load(side) for side in (a, b)]
    if scenarios[0].game != scenarios[1].game:
        raise InputError(
            f"A {scenarios[0].game} cannot be compared with a {scenarios[1].game}: their metrics differ."
        )
    if made := next((side for side in (a, b) if isinstance(side, Result)), None):
        if runs or out or precision or robust:
            raise InputError(
                "A result is compared as it is. For runs, out, precision or robust, give its .scenario."
            )
        sides = [
            side
            if isinstance(side, Result)
            else simulate(
                side, runs=made.count, seed=made.seed, jobs=jobs, scheduler=scheduler, progress=progress
            )
            for side in (a, b)
        ]
        return Comparison(
            {"metrics": metrics}, [first_runs(side, min(one.count for one in sides)) for side in sides], None
        )

    game, seed = game_of(scenarios[0]), whole_number("seed", seed, 0, MAX_SEED)
    if not comparable(game, game_of(scenarios[1])):
        raise InputError(
            f"The two versions of the game {game.name} have different metrics, so they cannot be compared."
        )
    rule = StoppingRule.of(game, runs, precision, max_runs)
    models = (
        0 if robust is False else MODELS if robust is True else whole_number("robust", robust, 2, MAX_MODELS)
    )
    usual_runs = min(rule.checkpoints[0], max(2, game.default_runs // _MODEL_RUNS_DIVISOR))
    model_runs = whole_number(
        "model_runs", usual_runs if model_runs is None else model_runs, 1, MAX_RUNS // MAX_MODELS
    )
    asked = [metric_named(game, text) for text in (*as_list(metrics), *(precision or ()))]
    asked = [metric for metric in dict.fromkeys(asked) if metric not in game.metrics]
    manifest = study_manifest("comparison", scenarios, seed) | {"metrics": [metric.name for metric in asked]}
    name = " vs ".join(one.name for one in scenarios)
    folder = store.planned_folder(out, name, manifest)
    refuse_oversized([(scenario, rule.checkpoints[0]) for scenario in scenarios], folder)
    warn(notes := study_notes(scenarios, differences(*(one.values() for one in scenarios))))

    def play(cells: list[Cell]) -> list[Result]:
        results = rule.play([cells], workers, partial(difference, confidence=table_confidence(game, asked)))
        if models:
            manifest["models"] = _across_models(
                scenarios, [*asked, *game.metrics], models, model_runs, seed, workers
            )
        return results

    with (
        Workers(jobs, scheduler, batch_size, progress) as workers,
        folder_to_fill(
            out, name, manifest, scenarios, workers, most_runs=rule.checkpoints[-1], resume=resume
        ) as folder,
    ):
        results = run_cells(scenarios, manifest, folder, play)
    study = Comparison(manifest, results, folder)
    warn(note for note in study.notes if note not in notes)
    return study


def _across_models(
    scenarios: Sequence[Scenario],
    metrics: Sequence[Metric],
    models: int,
    runs: int,
    seed: int,
    workers: Workers,
) -> list[dict[str, object]]:
    """Compare under each model. Each has a seed of its own, so that one odd sample cannot sway them all."""
    space = assumed_dimensions(*scenarios)
    pairs = [
        [
            Cell(scenario.changed(point(space, row)), (seed + index) % MAX_SEED, keep_details=False)
            for scenario in scenarios
        ]
        for index, row in enumerate(unit_sample("sobol", len(space), models, seed), 1)
    ]
    workers.fill([(cell, runs) for pair in pairs for cell in pair], "Other plausible models")
    rows: list[dict[str, object]] = []
    for index, pair in enumerate(pairs):
        a, b = (cell.result(runs) for cell in pair)
        for metric in metrics:
            found = (None if np.isnan(value) else value for value in difference(a, b, metric))
            rows.append(
                {
                    "model": index,
                    "metric": metric.name,
                    **dict(zip(("difference", "low", "high"), found, strict=True)),
                }
            )
    return rows
