"""Going on from an answer: advice, a run to watch, a sweep, and files to download."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import balance
from balance.app.answers import Answer, NotAllowed, Question, without
from balance.app.controls import Control, as_typed
from balance.core.errors import InputError
from balance.core.formatting import counted, listed
from balance.core.privacy import without_folders
from balance.core.reading import parse_value
from balance.document.blocks import Chart, Section
from balance.run.contents import metrics_of
from balance.run.progress import Progress
from balance.run.result import report_of
from balance.scenario.model import differences

_SWEEP_RUNS_DIVISOR = 10
Aim = tuple[str, bool]
"""A metric's name, and whether less of it is wanted."""


@dataclass(frozen=True)
class Outcome:
    """What a step shows: `sections`, or else a whole `page`. A `plan` holds changes that can be tried on the page."""

    command: str
    python: str
    sections: Sequence[Section] = ()
    chart: Chart | None = None
    page: str = ""
    plan: Mapping[str, str] = field(default_factory=dict)


def _outcome(
    question: Question, name: str, words: Sequence[str | int], arguments: str, **shown: Any
) -> Outcome:
    """Make the outcome of the study `name`, given its command's other words, and its function's other arguments."""
    call = f"balance.{name}({'changed' if question.changes else 'start'}, {arguments})"
    return Outcome(question.command(name, *words), question.python(call), **shown)


def aims(result: balance.Result) -> dict[str, Aim]:
    """List what advice can aim for, by name, with the game's own choice first."""
    own = result.game.moves(result.scenario).metric
    return {
        f"{'Lower' if less else 'Raise'}: {one.description}": (one.name, less)
        for one in sorted(metrics_of(result), key=lambda one: one.name != own)
        for less in (False, True)
        if one.higher_is_better in (None, not less)
    }


def advice(answer: Answer, aim: Aim, progress: Progress = False) -> Outcome:
    question, (metric, less) = answer.question, aim
    found = balance.advise(question.scenario, metric=metric, minimize=less, progress=progress)
    return _outcome(
        question,
        "advise",
        ["--metric", metric, "--minimize" if less else "--maximize"],
        f"metric={metric!r}, minimize={less}",
        sections=found.sections(),
        plan={key: as_typed(value) for key, value in found.changes.items()},
    )


def watchable(result: balance.Result) -> dict[str, str]:
    """List the runs that can be watched, by name."""
    if report_of(result).ranking:
        return {"A typical run": "median", "The worst run": "worst", "The best run": "best"}
    return {f"Run {run}": str(run) for run in range(min(10, result.count))}


def replay(answer: Answer, run: str, folder: Path, progress: Progress = False) -> Outcome:
    with tempfile.TemporaryDirectory(dir=folder) as out:
        played = balance.replay(answer.now, run, out=out)
        page = played.files["page"].read_text(encoding="utf-8")
    return _outcome(answer.question, "replay", [played.run], f"{played.run}, out='reports'", page=page)


def sweep(answer: Answer, control: Control, metric: str, progress: Progress = False) -> Outcome:
    """Simulate the legal values across one control's range, with the other changes in force."""
    key, texts, illegal = control.key, list[str](), list[str]()
    question = Question(answer.question.start, without(answer.question.changes, key))
    for text in control.swept:
        try:
            _ = Question(question.start, {**question.changes, key: text}).scenario
            texts.append(text)
        except NotAllowed:
            illegal.append(text)
    if len(texts) < 2:
        raise InputError(f"{control.label} has too few legal values to sweep.")
    grid = {key: list(map(parse_value, texts))}
    runs = max(2, answer.now.game.default_runs // _SWEEP_RUNS_DIVISOR)
    study = balance.sweep(question.scenario, grid, metrics=[metric], runs=runs, progress=progress)
    meaning = next(one.description for one in metrics_of(answer.now) if one.name == metric)

    def draw(ax: Any) -> None:
        balance.plots.sweep_axis(study, ax, key=key, metric=metric)
        ax.set_xlabel(control.label if control.slider else meaning)

    left_out = Section("Left out", [f"These values are not allowed here: {listed(illegal)}."])
    return _outcome(
        question,
        "sweep",
        ["--grid", f"{key}={','.join(texts)}", "--metric", metric, "--runs", runs],
        f"{grid!r}, metrics={[metric]!r}, runs={runs}",
        sections=[left_out] * bool(illegal) + list(study.sections()),
        chart=Chart(draw, f"{meaning}, by {control.label.lower()}: {counted(runs, 'run')} each"),
    )


def downloads(answer: Answer, folder: Path) -> tuple[dict[str, Callable[[], bytes]], list[str]]:
    """List the files on offer by name, each as a function that makes it, and why any other cannot be made.

    Some are the user's own files, edited. Such a file may have gone, or be unable to hold a value.
    """
    start, now = answer.before.scenario, answer.now.scenario

    def report() -> bytes:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            return balance.report(answer.study, Path(out, "report.html")).read_bytes()

    files, causes = {"report.html": report, "scenario.toml": lambda: balance.export(now).encode()}, []
    values = {key: new for key, (_, new) in differences(start.values(), now.values()).items()}
    for reader in answer.now.game.readers if values else ():
        try:
            files |= {path.name: partial(bytes, data) for path, data in reader.rewrite(start, values).items()}
        except InputError as error:
            causes.append(without_folders(str(error), *folder.glob("*/*/*")))
    return files, causes
