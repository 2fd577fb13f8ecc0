"""A control for each parameter of a scenario, made from its declaration."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import NoneType
from typing import Any

import numpy as np

import balance
from balance.core.reading import parse_value
from balance.scenario.parameters import Declaration, likely_most
from balance.scenario.toml import typed_value

_FEATURED, _SWEPT = 8, 9
_WHOLE_RANGE = 12
"""A slider covers all the allowed values if they span at most this many times the starting value."""


@dataclass(frozen=True)
class Control:
    """One parameter. `value` is its value at the start, and values are held as text that `--set` would take."""

    key: str
    label: str
    value: Any
    declared: Declaration
    is_featured: bool

    def text(self, value: Any) -> str:
        if value is None and self.declared.unset:
            return self.declared.unset.word.replace(" ", "-")
        return as_typed(value)

    @property
    def start_text(self) -> str:
        return self.text(self.value)

    @property
    def options(self) -> dict[str, str]:
        """The texts to choose among, by their names, if the parameter takes nothing else."""
        if not set(self.declared.kinds) <= {bool, NoneType}:
            return {}
        named = {"yes": True, "no": False} if bool in self.declared.kinds else {}
        texts = [self.text(None)] * (NoneType in self.declared.kinds) + [
            *map(self.text, self.declared.choices)
        ]
        return {text.strip('"').replace("_", " ").replace("as-is", "as is"): text for text in texts} | {
            name: self.text(value) for name, value in named.items()
        }

    @property
    def slider(self) -> tuple[float, float, float] | None:
        """The least and most of a slider, and its step, if the parameter is a number. Any other value can be typed."""
        if type(self.value) not in (int, float):
            return None
        is_whole, limits = isinstance(self.value, int), self.declared.limits
        least, most = limits or (-math.inf if self.value < 0 else 0, likely_most(self.value))
        size = max(abs(self.value) or (min(100, (most - least) / 40) if limits else 1), 5 * is_whole)
        if most - least > (max(_WHOLE_RANGE * size, 10) if limits else 0):
            least, most = (
                max(least, round(self.value - 2 * size, 12)),
                min(most, round(self.value + 2 * size, 12)),
            )
        if least >= most:
            return None
        if is_whole:
            return math.ceil(least), math.floor(most), 1
        return least, most, 10.0 ** math.floor(math.log10((most - least) / 20))

    @property
    def swept(self) -> list[str]:
        """The values that a sweep of this control tries."""
        if not self.slider:
            return list(self.options.values())
        least, most, step = self.slider
        spacing = step * math.ceil((most - least) / step / (_SWEPT + 1))
        points = [least, *(spacing * np.arange(least // spacing + 1, most / spacing)).tolist(), most]
        return list(dict.fromkeys(map(number_text, points)))


def number_text(value: float) -> str:
    """Write a slider's position without the noise of binary fractions."""
    return f"{value:.12g}"


def as_typed(value: Any) -> str:
    """Write a value as text that `--set` reads back as that value."""
    return json.dumps(value) if isinstance(value, str) and parse_value(value) != value else typed_value(value)


def controls_of(scenario: balance.Scenario) -> dict[str, Control]:
    """Make every control, by key. Featured ones come first: by default, the first few simple parameters."""
    parameters = {one.key: one for one in scenario.parameters()}
    simple = [one for one in parameters.values() if isinstance(one.value, int | float | str)]
    simple.sort(key=lambda one: (one.declared.source != "chosen", one.key.count(".")))
    named = {key: name for key, name in scenario._featured.items() if key in parameters}
    featured = named or {one.key: "" for one in simple[:_FEATURED]}
    return {
        key: Control(
            key, name or _plain_name(key), parameters[key].value, parameters[key].declared, key in featured
        )
        for key, name in (featured | {key: "" for key in parameters if key not in featured}).items()
    }


def _plain_name(key: str) -> str:
    *tables, name = key.replace("_", " ").split(".")
    words = f"{', '.join(tables)}: {name}" if tables else name
    return words[:1].upper() + words[1:]


def matching(controls: Mapping[str, Control], query: str) -> list[Control]:
    """Find the controls that have every word of a query, with those that have the most in their names first."""
    words, found = query.lower().split(), list[tuple[int, int, Control]]()
    for one in controls.values():
        name = f"{one.key} {one.label}".lower()
        if words and all(word in f"{name} {one.declared.description.lower()}" for word in words):
            found.append((-sum(word in name for word in words), len(found), one))
    return [one for *_, one in sorted(found)]
