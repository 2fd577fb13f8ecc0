"""One tab's page, which joins the panels, and keeps the answer in step with the controls."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from contextvars import Context
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn
from bokeh.models import CustomJS

from balance.app.answers import Baseline, NotAllowed, Question, answers
from balance.app.controls import controls_of
from balance.app.jobs import Lane, Update
from balance.app.panels import TEMPLATES, html, made, mark_stale, part
from balance.app.panels.controls import ControlPanel
from balance.app.panels.next_steps import StepPanel
from balance.app.panels.starts import StartPanel
from balance.app.starts import Start
from balance.calling.supervisor import supervised
from balance.core.compile_progress import compile_progress
from balance.core.errors import InputError
from balance.document.drawing import chart_uri
from balance.loading.scenarios import ScenarioLike
from balance.run.progress import Progress

_DRAWING_SHARE = 0.25
"""The most of the time that goes on redrawing the figures of an answer that is still sharpening."""


class Tab:
    """Its generators run in a `Lane`, and yield updates. All else runs on the server's thread."""

    def __init__(self, source: ScenarioLike, folder: Path) -> None:
        self._document: Any = pn.state.curdoc
        self._folder, self._context, self._closing = (
            Path(tempfile.mkdtemp(dir=folder)),
            Context(),
            ExitStack(),
        )
        self._closing.callback(shutil.rmtree, self._folder, ignore_errors=True)
        # Each tab has its own processes for a user's game, so that a reload plays the game as it now is.
        self._context.run(self._closing.enter_context, supervised(isolated=True))
        self._baseline: Baseline | None = None
        self._is_opening = True
        self._answering = self._lane(lambda *_: None, self._failed)
        self._status, self._title, self._figures, self._charts, self._code = (html() for _ in range(5))
        self._compiling = html()
        self._document.add_periodic_callback(self._show_compile, 300)
        self._steps = StepPanel(
            self._folder, self._lane, lambda plan: self._controls.apply({**self._controls.changes, **plan})
        )
        self._controls: ControlPanel = ControlPanel(self._ask, self._steps.list_controls)
        starts = StartPanel(self._folder, self._lane, self._opening, self._begin)
        self.template = pn.Template((TEMPLATES / "page.html").read_text(encoding="utf-8"))
        for name, children in {
            "start": [starts.view],
            "controls": [self._controls.view],
            "status": [self._status],
            "answer": [self._compiling, self._title, self._figures, self._charts],
            "onward": [self._steps.view],
            "keep": [self._steps.downloads, self._code],
        }.items():
            self.template.add_panel(name, made(pn.Column, *children))
        self._document.js_on_event("connection_lost", CustomJS(code="document.body.classList.add('lost')"))
        self._opening("Opening…")
        # Changes that are made while the browser connects can be lost.
        pn.state.onload(lambda: starts.open(lambda: source))

    def close(self) -> None:
        """Cancel the tab's work, end its processes, and remove its uploads."""
        self._context.run(self._closing.close)

    def _lane(self, advanced: Any, failed: Any) -> Lane:
        lane = Lane(self._context, self._document.add_next_tick_callback, advanced, failed)
        self._closing.callback(lane.cancel)
        return lane

    def _withdraw(self, status: str) -> None:
        """Cancel the work on the answer, and mark all that is shown of it as stale."""
        self._answering.cancel()
        self._steps.withdraw()
        mark_stale(True, self._figures, self._charts, self._code)
        self._status.object = status

    def _show_compile(self) -> None:
        found = "stale" in self._figures.css_classes and compile_progress()
        self._compiling.object = part("compiling", *found) if found else ""

    def _opening(self, news: str) -> None:
        self._is_opening, self._controls.view.css_classes = True, ["stale"]
        self._withdraw(part("status", news))

    def _begin(self, start: Start | None) -> None:
        """Answer for a new starting point, or without one, for the old one again."""
        if start:
            self._opening("Opening…")  # first, since the new controls take a moment to make
            self._baseline, self._title.object = Baseline(start), part("title", start.scenario)
            self._controls.fill(controls_of(start.scenario))
        self._is_opening, self._controls.view.css_classes, self._status.object = False, [], ""
        self._ask()

    def _ask(self) -> None:
        if self._is_opening or (baseline := self._baseline) is None:
            return
        question = Question(baseline.start, dict(self._controls.changes))

        def work(progress: Progress) -> Iterator[Update]:
            due = 0.0
            for answer in answers(question, baseline, progress):
                lines = answer.headlines()
                status, figures = part("progress", answer, lines[0]), part("figures", answer, lines)
                yield partial(self._answered, status, figures, part("code", answer.command, answer.python))
                yield self._steps.offer(answer)
                if (started := time.monotonic()) >= due or answer.is_final:
                    charts = {}
                    for chart in answer.charts():
                        charts[chart.caption] = chart_uri(chart)
                        yield lambda: None  # so that a move can cancel the rest
                    yield partial(self._drawn, part("charts", charts, answer.now.count))
                    due = started + (time.monotonic() - started) / _DRAWING_SHARE

        self._withdraw(part("status", "Working…"))
        self._answering.start(work)

    def _answered(self, status: str, figures: str, code: str) -> None:
        self._status.object, self._figures.object, self._code.object = status, figures, code
        mark_stale(False, self._figures, self._code)

    def _drawn(self, charts: str) -> None:
        self._charts.object = charts
        mark_stale(False, self._charts)

    def _failed(self, error: InputError) -> None:
        self._withdraw(part("error", str(error)))
        self._controls.explain(error.causes if isinstance(error, NotAllowed) else {})
