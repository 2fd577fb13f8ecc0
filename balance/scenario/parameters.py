"""Declaring a parameter once: its default, unit, range, description and source."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, EnumType
from functools import cache
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from balance.core.keys import flatten
from balance.core.records import alternatives

Source = Literal["documented", "fitted", "assumed", "chosen"]
Range = tuple[float, float]


@dataclass(frozen=True)
class Unset:
    """Annotates an optional parameter for which "none" reads as "nothing", yet means that it is not set.

    Attributes:
        word: What being unset is called, in output and on the command line, such as "as is".
        nothing: The value that does mean nothing, if there is one, such as "bare".
    """

    word: str
    nothing: str = ""


@dataclass(frozen=True)
class Declaration:
    description: str
    source: Source
    unit: str = ""
    limits: Range | None = None
    plausible: Range | None = None
    kinds: tuple[type, ...] = ()
    choices: tuple[str, ...] = ()
    unset: Unset | None = None

    @property
    def allowed(self) -> str:
        """The allowed values in words."""
        span = f" from {self.limits[0]:,.10g} to {self.limits[1]:,.10g}" if self.limits else ""
        words = {
            bool: "true or false",
            int: f"a whole number{span}",
            float: f"a number{span}",
            str: "text",
            tuple: "a list",
            list: "a list",
            NoneType: self.unset.word if self.unset else "none",
        }
        return ", or ".join(
            ([f"one of {', '.join(map(str, self.choices))}"] if self.choices else [])
            + [words.get(kind, "a table") for kind in self.kinds]
        )


def documented(default: Any, description: str, unit: str = "", limits: Range | None = None) -> Any:
    """Declare a figure from the game's manual or code. `limits` are the least and most allowed."""
    return _field(default, Declaration(description, "documented", unit, limits))


def assumed(
    default: Any,
    description: str,
    unit: str = "",
    limits: Range | None = None,
    plausible: Range | None = None,
) -> Any:
    """Declare a value that is the modeller's judgement. Sensitivity studies vary it over `plausible`."""
    return _field(default, Declaration(description, "assumed", unit, limits, plausible))


def fitted(default: Any, description: str, unit: str, limits: Range, plausible: Range) -> Any:
    """Declare a value estimated from data. `plausible` is its credible interval."""
    return _field(default, Declaration(description, "fitted", unit, limits, plausible))


def chosen(default: Any, description: str, unit: str = "", limits: Range | None = None) -> Any:
    """Declare a part of the question being asked, such as the horizon or the size of an army."""
    return _field(default, Declaration(description, "chosen", unit, limits))


def _field(default: Any, declaration: Declaration) -> FieldInfo:
    field: Any = Field(default, description=declaration.description)
    field.metadata.append(declaration)
    return field  # type: ignore[no-any-return]


class Group(BaseModel):
    """A table of a scenario. Its fields are parameters, groups, or dicts of groups by id."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _normalised(cls, value: Any, info: ValidationInfo) -> Any:
        declared = declarations(cls).get(info.field_name or "")
        if declared is None:
            return value
        if hasattr(value, "tolist"):  # NumPy's numbers and arrays
            value = value.tolist()
        if isinstance(value, bool) and bool not in declared.kinds:
            raise NotAllowed(f"give {declared.allowed}")
        if isinstance(value, str):
            word = value.strip().lower()
            if word in declared.choices:
                return word
            if word == "none" and NoneType in declared.kinds:
                return None
            if declared.unset and word.replace("-", " ") == declared.unset.word:
                return None
        return value

    @field_validator("*", mode="after")
    @classmethod
    def _within_limits(cls, value: Any, info: ValidationInfo) -> Any:
        declared = declarations(cls).get(info.field_name or "")
        if declared and declared.limits:
            low, high = declared.limits
            if not all(low <= number <= high for number in _numbers_in(value)):
                raise NotAllowed(f"give {declared.allowed}")
        return value


def _numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, int | float):
        yield value
    elif isinstance(value, dict | tuple | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(member)


class NotAllowed(ValueError):
    """Raised for a value that its declaration does not allow. `explain` writes the message from the declaration."""


@cache
def declarations(group: type[Group]) -> dict[str, Declaration]:
    """List the parameters declared directly on `group`, with their kinds and choices from the type annotations."""
    found = {}
    for name, field in group.model_fields.items():
        mark = next((mark for mark in field.metadata if isinstance(mark, Declaration)), None)
        if mark is None and any(map(_holds_groups, alternatives(field.annotation))):
            continue
        options = list(dict.fromkeys(_entry_types(field.annotation)))
        kinds = tuple(get_origin(option) or option for option in options if not _choices(option))
        choices = tuple(word for option in options for word in _choices(option))
        mark = mark or Declaration(field.description or "", "chosen")
        unset = next((one for one in field.metadata if isinstance(one, Unset)), None)
        found[name] = replace(mark, kinds=kinds, choices=choices, unset=unset)
    return found


def _entry_types(annotation: Any) -> Iterator[Any]:
    """List the types that a parameter may have. Each entry of a table is a parameter, however deep it lies."""
    for option in alternatives(annotation):
        if get_origin(option) in (dict, Mapping) and get_args(option)[1] is not Any:
            yield from _entry_types(get_args(option)[1])
        else:
            yield option


def _choices(annotation: Any) -> tuple[Any, ...]:
    if isinstance(annotation, EnumType):
        members: Mapping[str, Enum] = annotation.__members__
        return tuple(member.value for member in members.values())
    return get_args(annotation) if get_origin(annotation) is Literal else ()


def _holds_groups(annotation: Any) -> bool:
    member = get_args(annotation)[1] if get_origin(annotation) is dict else annotation
    return isinstance(member, type) and issubclass(member, Group)


def walk(group: Group, prefix: str = "") -> Iterator[tuple[str, Any, Declaration]]:
    """List every parameter under `group`, with its dotted key, value and declaration."""
    declared = declarations(type(group))
    for name in type(group).model_fields:
        value = getattr(group, name)
        if name in declared and isinstance(value, dict):
            yield from ((key, one, declared[name]) for key, one in flatten(value, f"{prefix}{name}.").items())
        elif name in declared:
            yield prefix + name, value, declared[name]
        elif isinstance(value, Group):
            yield from walk(value, f"{prefix}{name}.")
        elif isinstance(value, Mapping):
            for entry, member in value.items():
                yield from walk(member, f"{prefix}{name}.{entry}.")


def likely_most(value: float) -> float:
    """Guess the upper limit of a parameter that declares none: 1 if it may well be a probability, or else infinity."""
    return 1 if 0 < value < 1 else math.inf
