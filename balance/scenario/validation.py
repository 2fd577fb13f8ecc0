"""Turning a failed validation into one sentence that names the key and what it allows."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from balance.core.errors import InputError, brief, suggest
from balance.core.records import alternatives
from balance.scenario.origins import Origin
from balance.scenario.parameters import Declaration, Group, NotAllowed, declarations


class Conflict(ValueError):
    """Raised by a validator for values that cannot go together. The message names the origin of one of `keys`."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys


def explain(
    error: ValidationError, model: type[Group], origins: Mapping[str, Origin], where: str
) -> InputError:
    """Describe the first problem in `error`, naming the file or option that set the key, or else `where`."""
    problems = error.errors()
    # A misspelt key also shows up as a missing one, and a union fails once for each of its members.
    unknown = [problem for problem in problems if problem["type"] == "extra_forbidden"]
    same_field = [problem for problem in problems if problem["loc"][:2] == problems[0]["loc"][:2]]
    problem = unknown[0] if unknown else max(same_field, key=lambda one: len(one["loc"]))
    key, declared, siblings = _locate(model, problem["loc"])
    cause = problem.get("ctx", {}).get("error")
    keys, key = [key], key.replace("[", ".").replace("]", "")  # an item is named as `--set` takes it

    if problem["type"] == "extra_forbidden":
        message = _unknown_key(key, problem["input"], siblings, model)
    elif problem["type"] == "missing":
        message = f"{key} is missing" + (f": give {declared.allowed}." if declared else ".")
    elif isinstance(cause, ValueError) and not isinstance(cause, NotAllowed):
        keys = [*getattr(cause, "keys", ()), key]
        message = f"{key}: {cause}" if key else str(cause)
    elif problem["type"] in ("too_long", "too_short", "string_too_long", "string_pattern_mismatch"):
        message = f"{key}: {problem['msg']}."
    else:
        allowed = declared.allowed if declared and problem["type"] != "dict_type" else "a table"
        message = f"{key} = {brief(problem['input'])} is not allowed: give {allowed}."
    return InputError(f"{_origin(keys, origins) or where}: {message}")


def _origin(keys: list[str], origins: Mapping[str, Origin]) -> Origin | None:
    """Find the origin of whichever of `keys` was set last."""
    stems = [key.partition("[")[0] for key in keys if key]
    for given in reversed(list(origins)):
        if any(given == stem or given.startswith(stem + ".") for stem in stems):
            return origins[given]
    return None


def _locate(model: type[Group], path: Iterable[str | int]) -> tuple[str, Declaration | None, list[str]]:
    """Follow a pydantic error's location to its dotted key, its declaration and the other keys of its table."""
    key, declared, siblings = "", None, []
    annotation: Any = model
    for part in path:
        options = list(alternatives(annotation))
        group = next((one for one in options if isinstance(one, type) and issubclass(one, Group)), None)
        holder = next((one for one in options if get_origin(one) in (dict, tuple)), None)
        if group and isinstance(part, str):
            key, declared, siblings = f"{key}.{part}", declarations(group).get(part), list(group.model_fields)
            annotation = group.model_fields[part].annotation if part in siblings else None
        elif holder and isinstance(part, int):
            key, annotation = f"{key}[{part}]", get_args(holder)[0]
            if not _is_group(annotation):
                key = key.rpartition("[")[0]
        elif holder and get_origin(holder) is dict:
            key, annotation = f"{key}.{part}", get_args(holder)[1]
    return key.lstrip("."), declared, siblings


def _is_group(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Group)


def _unknown_key(key: str, value: Any, siblings: list[str], model: type[Group]) -> str:
    table, _, name = key.rpartition(".")
    rest = ""
    while isinstance(value, Mapping) and value:
        part, value = next(iter(value.items()))
        rest += f".{part}"
    # A right name in the wrong table is as common as a misspelling.
    last = (key + rest).rpartition(".")[2]
    elsewhere = [
        f"{group}.{last}"
        for group, field in model.model_fields.items()
        if _is_group(field.annotation) and last in field.annotation.model_fields  # type: ignore[union-attr]
    ] + ([last] if last in declarations(model) else [])
    nearest = get_close_matches(name.lower(), siblings, n=1)
    if elsewhere and not (rest and nearest):
        advice = f"Did you mean '{elsewhere[0]}'?"
    elif nearest:
        advice = f"Did you mean '{f'{table}.{nearest[0]}'.lstrip('.')}{rest}'?"
    else:
        advice = suggest(name, siblings)
    return f"unknown key {brief(key + rest, 100)}. {advice}"
