"""Relative edits (`+10%`), wildcards (`units.*.hp`) and items of lists (`level.waves.4.size`)."""

import copy
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from balance.core.errors import InputError, brief, suggest
from balance.core.keys import flatten
from balance.scenario.parameters import Declaration, Group, walk

_NUMBER = r"(\d{1,15}(?:\.\d*)?|\.\d+)"
_RELATIVE = re.compile(rf"([+-]){_NUMBER} *%|([x×*]) *{_NUMBER}|([+-])= *{_NUMBER}|0 *%")
_ITEM = re.compile(r"\.-?\d+(\.|$)")


class Relative(NamedTuple):
    """A change that multiplies a value by `factor`, and adds `shift`."""

    factor: float = 1.0
    shift: float = 0.0

    @classmethod
    def of(cls, value: object) -> "Relative | None":
        """Parse `+10%`, `-10%`, `x1.5`, `+=5` or `-=5`. Give None for any other value."""
        if not isinstance(value, str) or not (match := _RELATIVE.fullmatch(value.strip())):
            return None
        sign, percent, _, factor, direction, amount = match.groups()
        if sign:
            return cls(1 + float(sign + percent) / 100)
        return cls(float(factor or 1), float(direction + amount) if direction else 0.0)

    def applied(self, value: float, whole: bool) -> float:
        """Give the changed value. A whole number is rounded to the nearest, and a half upwards."""
        changed = float(f"{value * self.factor + self.shift:.12g}")
        return math.floor(changed + 0.5) if whole and math.isfinite(changed) else changed


class Place(NamedTuple):
    """A value that a key can address: the `parameter` that holds it, and the `path` into that if it is a list."""

    parameter: str
    path: tuple[int | str, ...]
    value: Any
    declared: Declaration

    @property
    def is_number(self) -> bool:
        return type(self.value) in (int, float)

    def moved_by(self, relative: "Relative") -> bool:
        """Tell whether a relative edit changes the value, once it is rounded."""
        return self.is_number and relative.applied(self.value, self.whole) != self.value

    @property
    def takes_numbers(self) -> bool:
        return bool({int, float} & set(self.declared.kinds)) or (self.is_number and not self.declared.choices)

    @property
    def whole(self) -> bool:
        """Whether the place takes only integers. If it is annotated as `Any`, its current value decides."""
        return float not in self.declared.kinds and type(self.value) is not float


def is_edit(key: str, value: object = None) -> bool:
    """Tell whether an assignment is relative, a wildcard or a list item, and so needs the current values."""
    return "*" in key or bool(_ITEM.search(key)) or Relative.of(value) is not None


def places(scenario: Group) -> dict[str, Place]:
    """List every parameter by key, and every item of a list, counted from 0."""
    values, found = flatten(scenario.model_dump(mode="json")), {}
    for key, value, declared in walk(scenario):
        for place in _within(Place(key, (), _plain(values, key, value), declared), value):
            found[".".join(map(str, (key, *place.path)))] = place
    return found


def _plain(values: Mapping[str, Any], key: str, typed: Any) -> Any:
    """Give a value as JSON would hold it. A group may leave its defaults out of `values`."""
    return values[key] if key in values else to_jsonable_python(typed)


def _within(place: Place, typed: Any) -> Iterator[Place]:
    yield place
    if isinstance(typed, tuple | list):
        for index, (item, value) in enumerate(zip(typed, place.value, strict=True)):
            declared = replace(place.declared, kinds=(type(value),), plausible=None)
            yield from _within(Place(place.parameter, (*place.path, index), value, declared), item)
    elif isinstance(typed, Group) and place.path:
        values = flatten(place.value)
        for key, item, declared in walk(typed):
            path = (*place.path, *key.split("."))
            yield from _within(Place(place.parameter, path, _plain(values, key, item), declared), item)


def matching(key: str, known: Mapping[str, Place]) -> dict[str, Place]:
    """Find the places that a key names. A `*` stands for any one part of a key, or for any letters within one."""
    if key in known:
        return {key: known[key]}
    parts = key.split(".")
    found = {
        name: place
        for name, place in known.items()
        if name.count(".") == key.count(".") and all(map(fnmatchcase, name.split("."), parts))
    }
    if found:
        return found
    for depth in range(len(parts) - 1, 0, -1):
        holder = known.get(name := ".".join(parts[:depth]))
        if (
            holder
            and isinstance(holder.value, list)
            and f"{name}.{parts[depth].replace('*', '0')}" not in known
        ):
            items = f"its items go from 0 to {len(holder.value) - 1}" if holder.value else "it is empty"
            raise InputError(f"{name} has no item {brief(parts[depth])}: {items}.")
    raise InputError(
        f"{'No key matches' if '*' in key else 'Unknown key'} {brief(key)}. {suggest(key[:100], known)}"
    )


def resolved(scenario: Group, edits: Mapping[str, Any]) -> dict[str, Any]:
    """Turn edits of a scenario into plain values of whole parameters. An exact key wins over a wildcard."""
    known, plain = places(scenario), dict[str, Any]()
    lists = tuple(f"{key}." for key, place in known.items() if isinstance(place.value, list))
    for key, given in sorted(edits.items(), key=lambda edit: "*" not in edit[0]):
        if key not in known and "*" not in key and not key.startswith(lists) and not Relative.of(given):
            plain[key] = given  # a new entry of a table, or a mistake that validation will name
            continue
        found = matching(key, known)
        if Relative.of(given) and "*" in key:  # a unit with no ranged attack has no range to lengthen
            found = {name: place for name, place in found.items() if place.is_number} or found
        for name, place in found.items():
            value = _edited(name, place, given)
            if not place.path:
                plain[name] = value
                continue
            holder = plain[place.parameter] = copy.deepcopy(
                plain.get(place.parameter, known[place.parameter].value)
            )
            try:
                for step in place.path[:-1]:
                    holder = holder[step]
                holder[place.path[-1]] = value
            except (LookupError, TypeError):
                raise InputError(
                    f"{name} is gone once {place.parameter} is replaced: set only one."
                ) from None
    return plain


def _edited(key: str, place: Place, given: Any) -> Any:
    relative, value = Relative.of(given), given
    if relative and place.is_number:
        value = relative.applied(place.value, place.whole)
    elif relative and str not in place.declared.kinds:
        raise InputError(
            f"{key} is {brief(place.value)}, which is no number, so it cannot change by {given}."
        )
    least, most = place.declared.limits or (-math.inf, math.inf)
    if type(value) in (int, float) and not least <= value <= most:
        change = f", {given} from {place.value:g}," if relative else ""
        raise InputError(f"{key} = {brief(value)}{change} is not allowed: give {place.declared.allowed}.")
    return value
