"""Packing groups of parameters into NumPy records, so that an engine reads each value under its parameter's name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
from pydantic import BaseModel
from pydantic.fields import FieldInfo

Layout = np.dtype[np.void]
NONE = -1
"""Represents None in a record."""


def record(**fields: Any) -> Layout:
    """Build a record's dtype. Each field is `int`, `float`, `bool` or a record, or a tuple of one and a length."""
    wide = {int: np.int64, float: np.float64}
    described: list[Any] = [
        (name, wide.get(kind[0], kind[0]), kind[1])
        if isinstance(kind, tuple)
        else (name, wide.get(kind, kind))
        for name, kind in fields.items()
    ]
    return np.dtype(described, align=True)


def listing(kind: Any, longest: int) -> Layout:
    """Build the dtype of a list: its `count`, and an array of `longest` `items`."""
    return record(count=int, items=(kind, longest))


def new_record(layout: np.dtype[Any]) -> Any:
    """Make one record of zeros."""
    return np.zeros(1, layout).view(np.recarray)[0]


def fill(target: Any, values: Sequence[Any]) -> None:
    """Set the contents of a `listing`."""
    target["count"] = len(values)
    if values:
        target["items"][: len(values)] = values


def alternatives(annotation: Any) -> Iterator[Any]:
    """List the members of a union, or else the annotation itself."""
    if get_origin(annotation) is Annotated:
        yield from alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from alternatives(member)
    else:
        yield annotation


@dataclass(frozen=True)
class Packer:
    """Builds and fills one game's records. Choices and ids become indices, and None becomes `NONE`.

    Args:
        longest: The maximum length of a list, by the type of its items. Lists of other types are left out.
        clock: For a unit, the function that turns it into the engine's whole numbers, as seconds into ticks.
        renamed: Names in the record, for keys that Python or NumPy reserves.
        skipped: Keys that the engine never reads.
    """

    longest: Mapping[type, int] = field(default_factory=dict)
    clock: Mapping[str, Callable[[float], int]] = field(default_factory=dict)
    renamed: Mapping[str, str] = field(default_factory=dict)
    skipped: Sequence[str] = ()

    def layout(self, group: type[BaseModel], without: str = "", **extra: Any) -> Layout:
        """Build the dtype for a group's parameters, except those in `without`. An optional group gains `present`."""
        fields = {
            self.renamed.get(name, name): self._kind(info)
            for name, info in group.model_fields.items()
            if name not in (*without.split(), *self.skipped)
        }
        return record(**{name: kind for name, kind in fields.items() if kind is not None}, **extra)

    def _kind(self, info: FieldInfo) -> Any:
        options = list(alternatives(info.annotation))
        first = options[0]
        if isinstance(first, type) and issubclass(first, BaseModel):
            return self.layout(first, present=bool) if NoneType in options else self.layout(first)
        if lists := [get_args(option)[0] for option in options if get_origin(option) is tuple]:
            item = next(alternatives(lists[0]))
            item = str if get_origin(item) is Literal else item
            room = self.longest.get(item)
            return listing(int if item is str else float, room) if room else None
        if get_origin(first) is dict:
            return None
        return first if first in (bool, float) and _unit(info) not in self.clock else int

    def pack(self, target: Any, group: BaseModel, ids: Mapping[str, Sequence[str]] | None = None) -> None:
        """Copy a group into its record. `ids` lists the valid ids for each key, and the default list under ""."""
        fields = target.dtype.fields
        for name, info in type(group).model_fields.items():
            value, place = getattr(group, name), self.renamed.get(name, name)
            if place not in fields:
                continue
            inner = fields[place][0].names or ()
            if isinstance(value, BaseModel):
                self.pack(target[place], value, ids)
                if "present" in inner:
                    target[place]["present"] = True
            elif isinstance(value, tuple):
                fill(target[place], [self._number(one, name, info, ids or {}) for one in value])
            elif not inner:
                target[place] = self._number(value, name, info, ids or {})

    def _number(self, value: Any, name: str, info: FieldInfo, ids: Mapping[str, Sequence[str]]) -> Any:
        if value is None:
            return NONE
        if isinstance(value, str):
            literals = (option for option in alternatives(info.annotation) if get_origin(option) is Literal)
            choices = [word for literal in literals for word in get_args(literal)]
            return (choices or ids.get(name) or ids[""]).index(value)
        convert = self.clock and self.clock.get(_unit(info))
        return convert(value) if convert else value


def _unit(info: FieldInfo) -> str:
    return next((mark.unit for mark in info.metadata if hasattr(mark, "unit")), "")
