"""Going on from an answer: advice, a run to watch, a sweep, and files to download."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import balance
from balance.app.answers import Answer, NotAllowed, Question
from balance.app.controls import Control, as_typed
from balance.core.errors import InputError
from balance.core.formatting import counted, listed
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


def _outcome(question: Question, words: Sequence[str | int], call: str, **shown: Any) -> Outcome:
    python = question.python(
        "balance." + call.replace("(", "(changed, " if question.changes else "(start, ", 1)
    )
    return Outcome(question.command(str(words[0]), *words[1:]), python, **shown)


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
        ["advise", "--metric", metric, "--minimize" if less else "--maximize"],
        f"advise(metric={metric!r}, minimize={less})",
        sections=found.sections(),
        plan={key: as_typed(value) for key, value in found.changes.items()},
    )


def watchable(result: balance.Result) -> dict[str, str]:
    """List the runs that can be watched, by name."""
    if report_of(result).ranking:
        return {"A typical run": "median", "The worst run": "worst", "The best run": "best"}
    return {f"Run {run}": str(run) for run in range(min(10, result.count))}


def replay(answer: Answer, run: str, folder: Path, _: Progress = False) -> Outcome:
    with tempfile.TemporaryDirectory(dir=folder) as out:
        played = balance.replay(answer.now, run, out=out)
        page = played.files["page"].read_text(encoding="utf-8")
    return _outcome(
        answer.question, ["replay", played.run], f"replay({played.run}, out='reports')", page=page
    )


def sweep(answer: Answer, control: Control, metric: str, progress: Progress = False) -> Outcome:
    """Simulate the legal values across one control's range, with the other changes in force."""
    key, texts, illegal = control.key, list[str](), list[str]()
    question = Question(
        answer.question.start, {name: text for name, text in answer.question.changes.items() if name != key}
    )
    for text in control.swept:
        try:
            _ = Question(question.start, {**question.changes, key: text}).scenario
            texts.append(text)
        except NotAllowed:
            illegal.append(text)
    if len(texts) < 2:
        raise InputError(f"{control.label} has too few legal values to sweep.")
    grid, runs = (
        {key: list(map(parse_value, texts))},
        max(2, answer.now.game.default_runs // _SWEEP_RUNS_DIVISOR),
    )
    study = balance.sweep(question.scenario, grid, metrics=[metric], runs=runs, progress=progress)
    meaning = next(one.description for one in metrics_of(answer.now) if one.name == metric)

    def draw(ax: Any) -> None:
        balance.plots.sweep_axis(study, ax, key=key, metric=metric)
        ax.set_xlabel(control.label if control.slider else meaning)

    left_out = (
        [Section("Left out", [f"These values are not allowed here: {listed(illegal)}."])] if illegal else []
    )
    return _outcome(
        question,
        ["sweep", "--grid", f"{key}={','.join(texts)}", "--metric", metric, "--runs", runs],
        f"sweep({grid!r}, metrics={[metric]!r}, runs={runs})",
        sections=[*left_out, *study.sections()],
        chart=Chart(draw, f"{meaning}, by {control.label.lower()}: {counted(runs, 'run')} each"),
    )


def downloads(answer: Answer, folder: Path) -> dict[str, Callable[[], bytes]]:
    """List the files on offer by name, each as a function that makes it. Some may be the user's own, edited."""
    start, now = answer.before.scenario, answer.now.scenario

    def report() -> bytes:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            return balance.report(answer.study, Path(out, "report.html")).read_bytes()

    values = {key: new for key, (_, new) in differences(start.values(), now.values()).items()}
    edited = (reader.rewrite(start, values) for reader in answer.now.game.readers if values)
    own = {path.name: partial(bytes, data) for files in edited for path, data in files.items()}
    return {"report.html": report, "scenario.toml": lambda: balance.export(now).encode()} | own
