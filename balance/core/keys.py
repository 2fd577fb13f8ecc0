"""Converting between dotted keys, such as `player.speed`, and nested tables."""

from collections.abc import Mapping
from typing import Any

from balance.core.errors import InputError, brief

MAX_DEPTH = 16
_PLAIN = {int, float, str, bool, list, type(None)}  # far quicker to rule out than an abstract Mapping


def flatten(tables: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn nested tables into dotted keys. Lists are kept as values."""
    if prefix.count(".") > MAX_DEPTH:
        raise InputError(f"The key {brief(prefix)} is nested more than {MAX_DEPTH} deep.")
    flat: dict[str, Any] = {}
    for name, value in tables.items():
        if type(value) not in _PLAIN and isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    """Turn dotted keys into nested tables."""
    tables: dict[str, Any] = {}
    for key, value in values.items():
        *path, name = key.split(".")
        if len(path) > MAX_DEPTH:
            raise InputError(f"The key {brief(key)} is nested more than {MAX_DEPTH} deep.")
        table = tables
        for depth, part in enumerate(path, 1):
            table = table.setdefault(part, {})
            if type(table) is not dict:
                raise InputError(f"Unknown key '{key}': {'.'.join(path[:depth])} is a value, not a table.")
        if isinstance(table.get(name), dict):
            raise InputError(
                f"{key} is a table, not a value: set a key in it, such as {key}.{next(iter(table[name]))}."
            )
        table[name] = value
    return tables
