"""Making a scenario class of plain defaults, for a game that declares none."""

import math
import typing
from collections.abc import Mapping
from enum import Enum
from functools import partial
from types import NoneType
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, create_model

from balance.calling.arguments import NOT_PLAIN, plain
from balance.core.errors import brief
from balance.core.records import alternatives
from balance.game.base import is_reserved
from balance.scenario.model import Scenario
from balance.scenario.validation import Conflict

_TYPES: dict[type, Any] = {
    dict: dict[str, Any],
    list: list[Any],
    NoneType: bool | int | float | str | list[Any] | None,
}


def scenario_class(
    defaults: Mapping[str, Any], hints: Mapping[str, Any]
) -> tuple[type[Scenario], dict[str, str]]:
    """Make the class, and give the name behind each of its keys. A reserved name gains an underscore."""
    fields, names = dict[str, Any](), {}
    for name, default in defaults.items():
        if (value := plain(default)) is not NOT_PLAIN and not name.startswith("_"):
            key = name.replace(".", "_") + "_" * is_reserved(name)
            kind = _declared_type(default, hints.get(name)) or _TYPES.get(type(value), type(value))
            if isinstance(value, dict | list):
                kind = Annotated[kind, AfterValidator(partial(_like, value, key))]
            fields[key], names[key] = (kind, float(value) if kind is float else value), name
    return create_model("Parameters", __base__=Scenario, __module__=__name__, **fields), names


def _declared_type(default: Any, hint: Any) -> Any:
    """Take an enumeration's names, or an annotation made only of types that a scenario file can hold."""
    if isinstance(default, Enum):
        return Literal[tuple(type(default).__members__)]
    options = list(alternatives(hint)) if hint and default is not None else []
    are_plain = all(
        one in (bool, int, float, str, NoneType) or typing.get_origin(one) is Literal for one in options
    )
    fits = (
        type(default) in options
        or (type(default), hint) == (int, float)
        or typing.get_origin(hint) is Literal
    )
    return hint if options and are_plain and fits else None


def _like(default: Any, key: str, value: Any) -> Any:
    """Hold each entry of a table or list to the kind of its default. A new entry takes after the first."""
    if isinstance(default, dict) and isinstance(value, dict):
        first = next(iter(default.values()), None)
        return {name: _like(default.get(name, first), f"{key}.{name}", one) for name, one in value.items()}
    if isinstance(default, list) and isinstance(value, list):
        likes = default if len(default) == len(value) else [None] * len(value)
        return [_like(like, key, one) for like, one in zip(likes, value, strict=True)]
    is_number = type(value) is int or (isinstance(value, float) and math.isfinite(value))
    wanted = {
        int: ("a number", is_number),
        float: ("a number", is_number),
        bool: ("true or false", isinstance(value, bool)),
        dict: ("a table", False),
        list: ("a list", False),
    }
    words, fits = wanted.get(type(default), ("", True))
    if not fits:
        raise Conflict(f"{key} = {brief(value)} is not allowed: give {words}.", key)
    return float(value) if type(default) is float else value
