"""Writing a scenario, or one value, as TOML."""

import os
from collections.abc import Iterable
from typing import Any

import tomlkit
from tomlkit.items import Array, Item

from balance.core.keys import nest
from balance.scenario.model import Parameter


def scenario_toml(extends: str, parameters: Iterable[Parameter], heading: str = "") -> str:
    """Write a scenario file that sets `parameters`, each with its meaning as a comment."""
    items = {"extends": _item(extends)}
    for one in parameters:
        unit = f" ({one.declared.unit})" if one.declared.unit else ""
        items[one.key] = _item(one.value)
        items[one.key].comment(" ".join(f"{one.declared.source}{unit}: {one.declared.description}".split()))
    document = tomlkit.document()
    if heading:
        document.add(tomlkit.comment(heading))
    document.update(nest(items))
    return tomlkit.dumps(document)


def typed_value(value: Any) -> str:
    """Write `value` as `--set` would take it."""
    if isinstance(value, str | os.PathLike):
        return str(value)
    return " ".join(_item(value.tolist() if hasattr(value, "tolist") else value).as_string().splitlines())


def _item(value: Any) -> Item:
    """Convert a value for TOML. None becomes "none", and a list of tables gets one on each line."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _item(one) for key, one in value.items()})
        return table
    if isinstance(value, list | tuple):
        array: Array = tomlkit.array()
        array.extend(map(_item, value))
        return array.multiline(any(isinstance(one, dict) for one in value))
    item: Item = tomlkit.item("none" if value is None else value)
    return item
