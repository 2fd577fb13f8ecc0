"""Playing one run of any study again."""

from pathlib import Path

from balance.core.errors import InputError, whole_number
from balance.core.writing import digest, write_output
from balance.game import Replay
from balance.run.failures import run_named
from balance.run.result import Result
from balance.run.store import Out, PathLike
from balance.studies.compare.result import Comparison
from balance.studies.reading import read
from balance.studies.sweep.result import Sweep, cell_labels

_CELLS_NAMED = 8


def replay(
    study: Result | Sweep | Comparison | PathLike, run: int | str, *, cell: int | None = None, out: Out = None
) -> Replay:
    """Play one run again, with its event log.

    Args:
        study: A result, sweep or comparison, or its folder.
        run: The run's number, from 0, or "worst", "median" or "best".
        cell: Which cell of a sweep; in a comparison, 0 for a and 1 for b.
        out: A folder for its picture and page, or True for the result's own. The replay's `files` names both.
    """
    result = _one_result(study if isinstance(study, Result | Sweep | Comparison) else read(study), cell)
    played = result.replay(run_named(result, run))
    if out:
        from balance.document.page import picture

        path = ((result.folder or Path()) if out is True else Path(out)) / f"replay-{played.run}.png"
        work = digest(result.scenario.fingerprint(), result.seed, result.ruleset)
        drawn = picture(played.draw, "png")
        played.files["picture"] = write_output(path, drawn, work)
        played.files["page"] = write_output(path.with_suffix(".html"), _page(result, played), work)
    return played


def _page(result: Result, played: Replay) -> str:
    game, scenario = result.game, result.scenario
    subtitle = f"Seed {result.seed}. One run shows what can happen, not how often. {scenario._rules_in_use()}"
    title = f"{scenario.name}: run {played.run}"
    return played.player().html(f"{game.title} · replay", title, subtitle.strip())


def _one_result(study: Result | Sweep | Comparison, cell: int | None) -> Result:
    results = (
        [study.a, study.b]
        if isinstance(study, Comparison)
        else [study]
        if isinstance(study, Result)
        else list(study)
    )
    if cell is None and len(results) > 1:
        labels = cell_labels(study) if isinstance(study, Sweep) else [one.scenario.name for one in results]
        named = "; ".join(f"{number} is {label}" for number, label in enumerate(labels[:_CELLS_NAMED]))
        raise InputError(
            f"{study.folder or 'The study'} holds {len(results):,} scenarios: choose one with --cell, from 0 to "
            f"{len(results) - 1}. Cell {named}."
        )
    return results[whole_number("cell", cell or 0, 0, len(results) - 1)]
