"""Scenario groups as NumPy records, so that the engine reads each figure under its scenario name.

Seconds become ticks, ids and words become indices, and none becomes `NONE`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

import numpy as np

from balance.core.compile import Record
from balance.core.parameters import Group, alternatives, declarations
from balance.kingdom.clock import ticks
from balance.kingdom.engine.codes import NONE
from balance.kingdom.tables import LONGEST_LIST

Layout = np.dtype[np.void]
_RENAMED = {"def": "defence", "size": "width", "first_raid_s": "first_raid", "raid_every_s": "raid_every"}


def record(**fields: Any) -> Layout:
    """A field is `int`, `float`, `bool`, another record, or a pair of one of these and a length."""
    wide = {int: np.int64, float: np.float64}
    described: list[Any] = [
        (name, wide.get(kind[0], kind[0]), kind[1])
        if isinstance(kind, tuple)
        else (name, wide.get(kind, kind))
        for name, kind in fields.items()
    ]
    return np.dtype(described, align=True)


def listing(kind: Any, longest: int = LONGEST_LIST) -> Layout:
    return record(count=int, items=(kind, longest))


def layout_of(group: type[Group], without: str = "", **extra: Any) -> Layout:
    """A record of a group's parameters, less those named. An optional group gains the flag `present`."""
    fields: dict[str, Any] = {}
    for name, field in group.model_fields.items():
        if name in (*without.split(), "based_on", "name_ru"):
            continue
        kind = next(alternatives(field.annotation))
        if name not in declarations(group):
            fields[name] = layout_of(kind, present=bool)
        elif get_origin(kind) is tuple:
            fields[name] = listing(float, 5) if get_args(kind)[0] in (int, float) else listing(int)
        else:
            plain = kind in (bool, float) and declarations(group)[name].unit != "s"
            fields[_RENAMED.get(name, name)] = kind if plain else int
    return record(**fields, **extra)


def pack(target: Record, group: Group, ids: Mapping[str, Sequence[str]]) -> None:
    """Copy a group into its record. `ids` has the table behind a field's name, and under "" the usual one."""
    declared = declarations(type(group))
    for name in type(group).model_fields:
        value, field = getattr(group, name), _RENAMED.get(name, name)
        if field not in target.dtype.names:
            continue
        if name not in declared:
            if value is not None:
                pack(target[field], value, ids)
                target[field]["present"] = True
            continue
        words = declared[name].choices or ids.get(name, ids[""])
        if isinstance(value, tuple):
            fill(target[field], [words.index(one) if isinstance(one, str) else one for one in value])
        elif isinstance(value, str):
            target[field] = words.index(value)
        else:
            target[field] = NONE if value is None else ticks(value) if declared[name].unit == "s" else value


def fill(target: Record, values: Sequence[Any]) -> None:
    """Set the contents of a `listing`."""
    target["count"] = len(values)
    if values:
        target["items"][: len(values)] = values
