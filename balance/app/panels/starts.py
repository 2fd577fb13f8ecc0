"""The panel that chooses a starting point."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import panel as pn

import balance
from balance.app.jobs import Lane, Update
from balance.app.panels import html, made, part
from balance.app.starts import MAX_UPLOAD_MB, Start, first_choice, saved_upload, starts_in
from balance.core.errors import InputError
from balance.loading.scenarios import ScenarioLike
from balance.run.progress import Progress


class StartPanel:
    """A list of presets and opened sources, a place to drop a file, and the cases of the open source.

    Args:
        waiting: Called while a source is being opened, with a few words on how far that has come.
        chosen: Called with a new starting point, or with None if the source was refused.
    """

    def __init__(
        self,
        folder: Path,
        lane: Callable[..., Lane],
        waiting: Callable[[str], object],
        chosen: Callable[[Start | None], object],
    ) -> None:
        self._folder, self._waiting, self._chosen = folder, waiting, chosen
        self._lane = lane(lambda *_: waiting("Ranking by risk…"), self._refused)
        self._sources: dict[str, ScenarioLike] = {name: name for name in balance.show().data}
        self._starts: list[Start] = []
        self._list = made(pn.widgets.Select, label="Start from", options=["", *self._sources])
        self._cases = made(pn.widgets.RadioBoxGroup, options=[], classes="cases")
        self._is_quiet, self._name, self._error = False, self._list.value, html()
        dropper = made(
            pn.widgets.FileDropper, max_file_size=f"{MAX_UPLOAD_MB}MB", previews=[], classes="spaced"
        )
        dropper.param.watch(lambda _: self._dropped(dropper.value), "value")
        self._list.param.watch(lambda event: self._listed(event.new), "value")
        self._cases.param.watch(lambda event: self._is_quiet or chosen(self._starts[event.new]), "value")
        self.view = made(
            pn.Column, self._list, dropper, html(part("upload_hint", MAX_UPLOAD_MB)), self._error, self._cases
        )

    def open(self, find: Callable[[], ScenarioLike]) -> None:
        def work(progress: Progress) -> Iterator[Update]:
            starts = starts_in(source := find(), progress)
            yield partial(self._opened, source, starts)

        self._error.object, self._cases.visible = "", False
        self._waiting("Opening…")
        self._lane.start(work)

    def _listed(self, name: str) -> None:
        if name and not self._is_quiet:
            self.open(lambda: self._sources[name])

    def _dropped(self, files: dict[str, bytes | str]) -> None:
        while files:  # taken out, so that the widget does not keep them in memory
            self.open(partial(saved_upload, *files.popitem(), self._folder))

    def _opened(self, source: ScenarioLike, starts: list[Start]) -> None:
        self._name, self._starts = starts[0].source or starts[0].scenario.name + " (yours)", starts
        self._sources[self._name] = source
        self._show(options={one.label: place for place, one in enumerate(starts)}, value=first_choice(starts))
        self._chosen(starts[self._cases.value])

    def _refused(self, error: InputError) -> None:
        self._error.object = part("error", str(error))
        self._show()
        self._chosen(None)

    def _show(self, **cases: object) -> None:
        self._is_quiet = True
        self._list.param.update(options=list(dict.fromkeys([*self._sources, self._name])), value=self._name)
        self._cases.param.update(visible=len(self._starts) > 1, **cases)
        self._is_quiet = False
