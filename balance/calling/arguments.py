"""A function's default arguments as the plain values of a scenario, and those values as arguments again."""

import copy
import dataclasses
import math
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from types import MappingProxyType
from typing import Any

import numpy as np

NOT_PLAIN: Any = object()
"""Stands for a value that no scenario file could hold, such as a function. The game keeps its own."""
_ATOMS = {bool, int, float, str, type(None)}


def plain(default: Any) -> Any:
    """Convert a default to what JSON can hold. A dict, dataclass or named tuple becomes a table."""
    if isinstance(default, np.generic | np.ndarray):
        return plain(default.tolist())
    if isinstance(default, Enum):
        return default.name
    if type(default) in _ATOMS:
        return NOT_PLAIN if isinstance(default, float) and not math.isfinite(default) else default
    if (entries := _entries(default)) is not None:
        table = {_key(name): plain(value) for name, value in entries.items()}
        return {key: value for key, value in table.items() if value is not NOT_PLAIN}
    if isinstance(default, list | tuple):
        items = list(map(plain, default))
        return NOT_PLAIN if any(item is NOT_PLAIN for item in items) else items
    return NOT_PLAIN


def restored(default: Any, value: Any) -> Any:
    """Convert a plain value to the types of the default that it replaces."""
    if not isinstance(value, bool | int | float) and plain(default) == value:
        return default
    if isinstance(default, Enum) and value in type(default).__members__:
        return type(default)[value]
    if isinstance(value, dict) and (entries := _entries(default)) is not None:
        return _restored_table(default, entries, value)
    if isinstance(value, list) and isinstance(default, np.ndarray):
        array = np.array(value)
        return array.astype(default.dtype) if np.array_equal(array.astype(default.dtype), array) else array
    if isinstance(value, list) and isinstance(default, list | tuple):
        likes = [*default, *default[-1:] * (len(value) - len(default))] or [None] * len(value)
        return type(default)(map(restored, likes, value))
    return value


def _restored_table(default: Any, entries: Mapping[Any, Any], value: Mapping[str, Any]) -> Any:
    names, first = {_key(name): name for name in entries}, next(iter(entries.items()), ("", None))
    table = dict(entries)
    for key, item in value.items():
        # A new entry takes after the first.
        name = names.get(key, int(key) if isinstance(first[0], int) and key.isdecimal() else key)
        table[name] = restored(entries.get(name, first[1]), item)
    if not isinstance(default, Mapping):
        return _changed_record(default, entries, table)
    if isinstance(default, dict) and type(default) is not dict:  # such as a Counter
        (own := copy.copy(default)).clear()
        own.update(table)
        return own
    return table


def _changed_record(default: Any, entries: Mapping[str, Any], table: Mapping[str, Any]) -> Any:
    """Build a record anew, so that its derived fields follow, unless building it would alter its own values again."""
    with suppress(TypeError):  # as for a dataclass that needs an InitVar
        if plain(type(default)(**fresh(dict(entries)))) == plain(default):
            return type(default)(**table)
    own = copy.copy(default)
    for name, value in table.items():
        object.__setattr__(own, name, value)
    return own


def _entries(value: Any) -> Mapping[Any, Any] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {one.name: getattr(value, one.name) for one in dataclasses.fields(value) if one.init}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return dict(value._asdict())
    return value if isinstance(value, Mapping) else None


def _key(name: object) -> str:
    """Spell an entry's name as one part of a dotted key."""
    parts = name if isinstance(name, tuple) else (name,)
    return "_".join(str(one.name if isinstance(one, Enum) else one) for one in parts).replace(".", "_")


def fresh(value: Any) -> Any:
    """Copy an argument, so that a run which changes it cannot affect the next. It is a quicker `copy.deepcopy`."""
    if type(value) is dict:
        return {key: item if type(item) in _ATOMS else fresh(item) for key, item in value.items()}
    if type(value) is list:
        return [item if type(item) in _ATOMS else fresh(item) for item in value]
    return value if type(value) in _ATOMS or type(value) is MappingProxyType else copy.deepcopy(value)
