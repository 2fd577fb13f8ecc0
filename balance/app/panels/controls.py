"""The panel of controls."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn

from balance.app.controls import Control, matching, number_text
from balance.app.panels import button, html, made, part
from balance.core.formatting import printable
from balance.core.reading import parse_value

_FOUND = 8


class ControlRow:
    """One control: a list or a box to type in, a slider for a number, and a line that explains it or its error."""

    def __init__(self, control: Control, moved: Callable[[str, str], object]) -> None:
        self.control, self._moved, self._is_quiet = control, moved, False
        if control.options:
            self._entry = made(pn.widgets.Select, options=control.options, classes="entry")
        else:
            kind = "entry number" if control.slider else "entry"
            self._entry = made(pn.widgets.TextInput, max_length=1_000_000, classes=kind)
        self._entry.param.update(label=printable(control.label), value=control.start_text)
        self._entry.param.watch(self._typed, "value")
        self._sliders = []
        if control.slider:
            start, end, step = control.slider
            scale = {"start": start, "end": end, "step": step, "value": control.value}
            self._sliders.append(made(pn.widgets.FloatSlider, show_value=False, tooltips=False, **scale))
            self._sliders[0].param.watch(self._slid, "value")
        self._hint = html()
        self.view = made(pn.Column, self._entry, *self._sliders, self._hint, classes="control")
        self.explain()

    def show(self, text: str) -> None:
        """Put a value in the box and the slider, without it counting as a move."""
        self._is_quiet, value = True, parse_value(text)
        self._entry.value = text
        for slider in self._sliders if type(value) in (int, float) else ():
            slider.value = max(slider.start, min(slider.end, value))
        self._is_quiet = False

    def explain(self, error: str = "") -> None:
        start, names = self.control.start_text, {text: name for name, text in self.control.options.items()}
        was = "" if self._entry.value == start else names.get(start, start)
        self._hint.object = part("hint", self.control, was, error)

    def _slid(self, event: Any) -> None:
        if not self._is_quiet:
            self._is_quiet, self._entry.value = True, number_text(event.new)
            self._is_quiet = False
            self._moved(self.control.key, self._entry.value)

    def _typed(self, event: Any) -> None:
        if not self._is_quiet:
            self.show(text := event.new.strip() or self.control.start_text)
            self._moved(self.control.key, text)


class ControlPanel:
    """The featured controls, a search for the others, and the `changes` that they hold, with the latest last."""

    def __init__(self, changed: Callable[[], object], listed: Callable[[list[Control]], object]) -> None:
        self._listed = listed
        self.changes: dict[str, str] = {}
        self._changed, self._controls, self._rows = changed, dict[str, Control](), dict[str, ControlRow]()
        self._featured, self._others, self._count = made(pn.Column), made(pn.Column), html()
        self._search = made(pn.widgets.TextInput, label="Find another setting")
        self._search.param.watch(lambda _: self._list_others(), "value_input")
        self._reset = button("Put everything back", lambda: self.apply({}), disabled=True, classes="spaced")
        self.view = made(pn.Column, self._featured, self._search, self._count, self._others, self._reset)

    def fill(self, controls: Mapping[str, Control]) -> None:
        self._controls, self._rows = dict(controls), {}
        self._featured.objects = [self._row(one).view for one in controls.values() if one.is_featured]
        self._search.param.update(value="", value_input="", placeholder=f"Search all {len(controls):,}")
        self.apply({})

    def apply(self, changes: Mapping[str, str]) -> None:
        self.changes = dict(changes)
        self._list_others()
        for key, row in self._rows.items():
            row.show(changes.get(key, row.control.start_text))
        self._announce()

    def explain(self, causes: Mapping[str, str]) -> None:
        for key, row in self._rows.items():
            row.explain(causes.get(key, ""))

    def _row(self, control: Control) -> ControlRow:
        if control.key not in self._rows:
            self._rows[control.key] = ControlRow(control, self._moved)
        return self._rows[control.key]

    def _list_others(self) -> None:
        found = matching(self._controls, query := self._search.value_input or "")
        others = [one for one in found if not one.is_featured]
        kept = [self._controls[key] for key in self.changes if key in self._controls]
        shown = {one.key: one for one in (*others[:_FOUND], *kept) if not one.is_featured}
        self._others.objects = [self._row(one).view for one in shown.values()]
        self._listed([one for one in self._controls.values() if one.is_featured or one.key in shown])
        above = [one.label for one in found if one.is_featured]
        self._count.object = part("found", above, len(others), _FOUND) if query.strip() else ""

    def _moved(self, key: str, text: str) -> None:
        self.changes.pop(key, None)
        if parse_value(text) != parse_value(self._controls[key].start_text):
            self.changes[key] = text
        self._announce()

    def _announce(self) -> None:
        self._reset.disabled = not self.changes
        self.explain({})
        self._changed()
