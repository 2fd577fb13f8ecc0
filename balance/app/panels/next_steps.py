"""The panels that go on from an answer."""

import asyncio
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn

from balance.app import next_steps
from balance.app.answers import Answer
from balance.app.controls import Control
from balance.app.jobs import Lane, Update, as_input_error
from balance.app.panels import button, html, made, mark_stale, part
from balance.core.errors import InputError
from balance.document.drawing import chart_uri
from balance.document.html import to_html
from balance.run.contents import metrics_of
from balance.run.progress import Progress

_ASKED = ("What should I do next?", "What does one run look like?", "What does one setting do?", "To what?")


class StepPanel:
    """Advice, a replay and a sweep in `view`, and the `downloads`. `try_plan` is given the changes in some advice."""

    _answer: Answer

    def __init__(
        self, folder: Path, lane: Callable[..., Lane], try_plan: Callable[[Mapping[str, str]], object]
    ) -> None:
        self._folder, self._lane = folder, lane(self._advanced, self._failed)
        self._files: Mapping[str, Callable[[], bytes]] = {}
        self._plan: Mapping[str, str] = {}
        self._aim, self._run, self._swept, self._metric = (
            made(pn.widgets.Select, label=one) for one in _ASKED
        )
        self._steps = made(
            pn.Column,
            self._step("Ask for advice", next_steps.advice, self._aim),
            self._step("Watch a run", partial(next_steps.replay, folder=folder), self._run),
            self._step("Sweep it", next_steps.sweep, self._swept, self._metric),
            classes="row",
        )
        self._try = button("Try this plan", lambda: try_plan(self._plan), classes="spaced")
        self._outcome, self._buttons, self._missing = html(), made(pn.Column, classes="row"), html()
        self.view = made(pn.Column, self._steps, self._try, self._outcome)
        self.downloads = made(pn.Column, self._buttons, self._missing)

    def _step(self, label: str, step: Callable[..., next_steps.Outcome], *choices: Any) -> Any:
        go = button(label, lambda: self._take(step, *(one.value for one in choices)))
        go.js_on_click(code="document.getElementById('onward').scrollIntoView({behavior: 'smooth'})")
        return made(pn.Column, *choices, go, classes="step")

    def withdraw(self) -> None:
        """Drop all that followed from an answer that no longer holds."""
        self._lane.cancel()
        self._show("")
        mark_stale(True, self._steps, self.downloads)

    def offer(self, answer: Answer) -> Update:
        """Work out what an answer offers, and give the update that shows it."""
        files, causes = next_steps.downloads(answer, self._folder)
        aims, runs = next_steps.aims(answer.now), next_steps.watchable(answer.now)
        metrics = {one.description: one.name for one in metrics_of(answer.now)}

        def show() -> None:
            if files.keys() != self._files.keys():
                self._buttons.objects = list(map(self._download_button, files))
            self._answer, self._files, self._missing.object = answer, files, part("missing", causes)
            self._aim.options, self._run.options, self._metric.options = aims, runs, metrics
            mark_stale(False, self._steps, self.downloads)

        return show

    def list_controls(self, controls: Sequence[Control]) -> None:
        self._swept.options = {one.label: one for one in controls if one.swept}
        self._steps[-1].visible = bool(self._swept.options)

    def _take(self, step: Callable[..., next_steps.Outcome], *choices: object) -> None:
        answer = self._answer

        def work(progress: Progress) -> Iterator[Update]:
            found = step(answer, *choices, progress=progress)
            markup = part("outcome", found, found.chart and chart_uri(found.chart), to_html(found.sections))
            yield partial(self._show, markup, found.plan)

        self._show(part("busy", "Working…", None, 1))
        self._lane.start(work)

    def _show(self, markup: str, plan: Mapping[str, str] | None = None) -> None:
        self._outcome.object, self._plan, self._try.visible = markup, plan or {}, bool(plan)

    def _advanced(self, stage: str, done: int, total: int) -> None:
        self._show(part("busy", f"{stage or 'Checking'}…", done, total))

    def _failed(self, error: InputError) -> None:
        self._show(part("error", str(error)))

    def _download_button(self, name: str) -> Any:
        async def content() -> io.BytesIO:
            try:
                return io.BytesIO(await asyncio.to_thread(self._files[name]))
            except Exception as error:
                self._missing.object = part("missing", [as_input_error(error)])
                raise

        label = f"Download {name}"
        return made(pn.widgets.FileDownload, callback=content, filename=name, label=label, classes="download")
