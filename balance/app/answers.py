"""A question, which is a starting point with some changes, and its answer, which sharpens as runs come in."""

import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import balance
from balance.app.starts import Start
from balance.core.errors import InputError
from balance.core.formatting import Number, change_with_interval, command_line, figures, listed, with_interval
from balance.core.reading import parse_value
from balance.document.blocks import Chart
from balance.game.registry import game_of
from balance.run.contents import metrics_of
from balance.run.progress import Progress
from balance.run.result import report_of
from balance.scenario.origins import Overrides
from balance.views.overlay import key_figures, over_start

_CHANGE = "--change"
_SOURCE_REMARK = "  # what you gave to explore"
_CHECKPOINTS = (20, 200, 500, 1000, 2000, 5000)
_LEAST_SHARE, _PATIENCE_SECONDS = 0.02, 0.5
"""An answer with a smaller share of the runs is too rough to show, unless it has already taken this long."""
_HEADLINES = 6


class NotAllowed(InputError):
    """Some changes are illegal. `causes` explains each, by key."""

    def __init__(self, causes: Mapping[str, str]) -> None:
        super().__init__(f"There is no answer until you put right {listed(list(causes))}.")
        self.causes = causes


def without(values: Mapping[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name != key}


@dataclass(frozen=True)
class Question:
    """A starting point, and `changes` to it by key, each as it would be typed in a command. The latest comes last."""

    start: Start
    changes: Mapping[str, str]

    @cached_property
    def scenario(self) -> balance.Scenario:
        """The changed scenario. Each error is put down to the latest change without which it would not occur."""
        values, causes = self._values, dict[str, str]()
        while isinstance(found := self._loaded(values), str):
            keys = list(reversed(values))
            key = next((key for key in keys if self._loaded(without(values, key)) != found), keys[0])
            causes[key], values = found, without(values, key)
        if causes:
            raise NotAllowed(causes)
        return found.changed({}, name=f"{found.name}, changed") if values else found

    def _loaded(self, values: Mapping[str, Any]) -> balance.Scenario | str:
        try:
            return balance.load(self.start.scenario, Overrides(values, _CHANGE))
        except InputError as error:
            return str(error).removeprefix(f"{_CHANGE}: ")

    @property
    def _values(self) -> dict[str, Any]:
        return {key: parse_value(text) for key, text in self.changes.items()}

    def command(self, name: str, *options: str | int) -> str:
        """Write a command on this question's scenario, or nothing if its source is an object that has no name."""
        option = _CHANGE if name == "compare" else "--set"
        pairs = [("--set", f"{key}={value}") for key, value in self.start.case.items()]
        pairs += [(option, f"{key}={text}") for key, text in self.changes.items()]
        return self.start.source and command_line(name, self.start.source, *chain(*pairs), *options)

    def python(self, last: str) -> str:
        """Write a program that loads `start` and, if there are changes, `changed`, and ends with the line `last`."""
        source, remark = (repr(self.start.source), "") if self.start.source else ("source", _SOURCE_REMARK)
        case = f", {dict(self.start.case)!r}" if self.start.case else ""
        changed = f"changed = balance.load(start, {self._values!r})\n" if self.changes else ""
        return f"import balance\n\nstart = balance.load({source}{case}){remark}\n{changed}{last}"


class Headline(NamedTuple):
    """A metric now, and if there are changes, at the start, with the paired difference and a word for it."""

    label: str
    now: Number
    before: str = ""
    difference: Number | None = None
    verdict: str = ""


@dataclass(frozen=True)
class Answer:
    """The runs so far: `now` for the question's scenario, and `before` for its start."""

    question: Question
    before: balance.Result
    now: balance.Result

    @cached_property
    def comparison(self) -> balance.Comparison | None:
        return balance.compare(self.before, self.now) if self.question.changes else None

    @property
    def study(self) -> balance.Result | balance.Comparison:
        return self.comparison or self.now

    @property
    def total(self) -> int:
        return self.now.game.default_runs

    @property
    def is_final(self) -> bool:
        return self.now.count == self.total

    @property
    def command(self) -> str:
        return self.question.command("compare" if self.question.changes else "run", "--runs", self.now.count)

    @property
    def python(self) -> str:
        call = "compare(start, changed" if self.question.changes else "simulate(start"
        return self.question.python(f"print(balance.{call}, runs={self.now.count}).summary())")

    @property
    def notes(self) -> list[str]:
        """The warnings that the changes have brought."""
        notes = self.comparison.notes if self.comparison else []
        return [note for note in notes if note not in self.before.scenario.notes]

    def headlines(self) -> list[Headline]:
        now, rows = self.comparison.b if self.comparison else self.now, self.study.summary()
        metrics, found = {one.name: one for one in metrics_of(now)}, []
        for name in report_of(now).featured or list(metrics)[:_HEADLINES]:
            metric, row = metrics[name], rows.loc[name]
            line = Headline(metric.description, with_interval(*now.estimate(name), metric.unit))
            if self.question.changes:
                line = line._replace(
                    before=figures(row.a, row.low, row.high, metric.unit, 2)[0],
                    difference=change_with_interval(row.difference, row.low, row.high, metric.unit),
                    verdict=_verdict(row.low, row.high, metric.higher_is_better),
                )
            found.append(line)
        return found

    def charts(self) -> list[Chart]:
        """Give the game's key figures, each over that of the start, and the paired difference in survival."""
        paired = self.comparison
        draws: dict[str, Any] = {
            title: partial(over_start, draw, self.before, self.now) if paired else partial(draw, self.now)
            for title, draw in key_figures(self.now).items()
        }
        if paired and not paired.survival_difference.empty:
            draws["Survival, minus that at the start"] = partial(balance.plots.survival_difference, paired)
        return [Chart(draw, title) for title, draw in draws.items()]


def _verdict(low: float, high: float, higher_is_better: bool | None) -> str:
    if not (low > 0 or high < 0):
        return "unclear"
    if higher_is_better is None:
        return "higher" if low > 0 else "lower"
    return "better" if (low > 0) == higher_is_better else "worse"


class Baseline:
    """The runs of a starting point, which are played once, and shared by all the questions about it."""

    def __init__(self, start: Start) -> None:
        self.start = start
        self._result: balance.Result | balance.Scenario = start.scenario
        self._lock = threading.Lock()  # a cancelled job may still be adding runs

    def runs(self, count: int, progress: Progress) -> balance.Result:
        with self._lock:
            self._result = result = balance.simulate(self._result, runs=count, progress=progress)
        return result


def answers(question: Question, baseline: Baseline, progress: Progress = False) -> Iterator[Answer]:
    """Answer a question with ever more runs, up to the game's default. No run is played twice."""
    now: balance.Result | balance.Scenario = question.scenario
    game, started = game_of(question.scenario), time.monotonic()
    last = game.default_runs
    for count in (*(count for count in _CHECKPOINTS if count < last), last):
        before = baseline.runs(count, progress)
        now = balance.simulate(now, runs=count, progress=progress) if question.changes else before
        if game._imports and not game._imports.is_unchanged:  # a new worker process would play the new code
            raise InputError("Your game has been edited since this page opened it. Reload the page.")
        if count >= _LEAST_SHARE * last or time.monotonic() - started > _PATIENCE_SECONDS:
            yield Answer(question, before, now)
