"""Tables of rows by id: the shipped rows, merged with a scenario's changes and additions."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SerializerFunctionWrapHandler, model_serializer

from balance.core.errors import brief, suggest
from balance.games.kingdom.rules.limits import LONGEST_LIST, MAX_ROWS
from balance.scenario.parameters import Group, chosen, declarations
from balance.scenario.validation import Conflict

DATA = Path(__file__).parents[1] / "data"
_ID = re.compile(r"[a-z][a-z0-9_]{0,39}")
_ENOUGH_FOR_A_ROW = {"strategies": "build", "random_events": "kind", "research": "stat"}
"""An added row with this key needs no `based_on`."""


def as_words(value: Any) -> Any:
    """Normalise a list of ids, which may also be written as one string, such as `goblin troll`."""
    if isinstance(value, str):
        value = value.replace(",", " ").split()
    if isinstance(value, list | tuple):
        return [as_word(word) for word in value]
    return value


def as_word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Id = Annotated[str, BeforeValidator(as_word)]
Ids = Annotated[tuple[str, ...], Field(max_length=LONGEST_LIST), BeforeValidator(as_words)]


class Sparse(Group):
    """A group with many optional parameters, which exports only those that were set."""

    @model_serializer(mode="wrap")
    def _only_given(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialize(self).items() if name in self.model_fields_set}


class Row(Group):
    """One row of a table. Optional groups, such as abilities, are exported only if the row has them."""

    based_on: Id | None = chosen(None, "The row that an added one starts from.")

    @model_serializer(mode="wrap")
    def _without_absent_groups(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        declared = declarations(type(self))
        return {
            name: value
            for name, value in serialize(self).items()
            if value is not None or (name in declared and name != "based_on")
        }


@cache
def shipped(table: str) -> dict[str, dict[str, Any]]:
    return tomllib.loads((DATA / f"{table}.toml").read_text(encoding="utf-8"))


def completed(table: str, given: Any, *, extensible: bool) -> Any:
    """Return every row of `table`: the shipped rows with the `given` changes, then added rows sorted by id."""
    if not isinstance(given, Mapping) or not all(isinstance(row, Mapping) for row in given.values()):
        return given  # validation says what is wrong with it
    rows = {name: _overlaid(row, given.get(name, {})) for name, row in shipped(table).items()}
    for name in rows:
        if rows[name].get("based_on") is not None:
            key = f"{table}.{name}.based_on"
            raise Conflict(f"{key}: '{name}' exists already. Give the new row an id of its own.", key)
    added = sorted(given.keys() - rows.keys())
    if len(rows) + len(added) > MAX_ROWS:
        raise Conflict(f"{table} has {len(rows) + len(added):,} rows; the limit is {MAX_ROWS}.", table)
    for name in added:
        key = f"{table}.{name}"
        if not extensible:
            raise Conflict(f"unknown key '{key}'. {suggest(name, rows)}", key)
        if not _ID.fullmatch(name):
            raise Conflict(f"{brief(key)}: an id is up to 40 small letters, digits and underscores.", key)
        rows[name] = _added_row(table, name, given, ())
    return rows


def _added_row(table: str, name: str, given: Mapping[str, Any], heirs: tuple[str, ...]) -> dict[str, Any]:
    key, row = f"{table}.{name}", given[name]
    base = as_word(row.get("based_on"))
    if base is None and _ENOUGH_FOR_A_ROW.get(table) in row:
        return dict(row)
    if base is None:
        advice = f"{suggest(name, shipped(table))} To add a row, set {key}.based_on to an existing one."
        raise Conflict(f"unknown key '{key}'. {advice}", key)
    if not isinstance(base, str) or (base not in shipped(table) and base not in given):
        raise Conflict(f"{key}.based_on: {brief(base)} is unknown. {suggest(str(base), shipped(table))}", key)
    if base in (name, *heirs):
        raise Conflict(f"{key}.based_on leads back to '{base}', in a circle.", key)
    start = shipped(table).get(base) or _added_row(table, base, given, (name, *heirs))
    return _overlaid({stat: value for stat, value in start.items() if stat != "name_ru"}, row)


def _overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for name, value in over.items():
        both_tables = isinstance(value, Mapping) and isinstance(under.get(name), Mapping)
        merged[name] = _overlaid(under[name], value) if both_tables else value
    return merged
