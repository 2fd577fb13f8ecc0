"""Parameters that are dicts, called tables: their defaults, and telling a new entry from a misspelt one."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from string import digits
from typing import Any

from balance.core.errors import InputError, brief, suggest
from balance.core.keys import flatten
from balance.scenario.parameters import Group

Table = Mapping[Any, Any]


def new_entries(model: type[Group], given: Table) -> list[str]:
    """List the keys that nested values add to a model's default tables, and refuse any that looks like a mistake.

    A table that is empty by default takes any entry.
    """
    return list(_added("", _defaults(model), given))


@cache
def table_defaults(model: type[Group]) -> dict[str, Any]:
    """List by dotted key the default entries that pydantic would lose if only one entry of their table were set."""
    defaults = _defaults(model)
    return dict(_fragile("", defaults, defaults.model_dump(mode="json", warnings=False)))


def _fragile(prefix: str, group: Group, dumped: Table) -> Iterator[tuple[str, Any]]:
    for name, value in dumped.items():
        member = getattr(group, name, None)
        if isinstance(member, Group) and not member.model_fields_set:  # its class has the same defaults
            yield from _fragile(f"{prefix}{name}.", member, value)
        elif isinstance(value, dict):
            yield from flatten(value, f"{prefix}{name}.").items()


@cache
def _defaults(model: type[Group]) -> Group:
    return model.model_construct()


def _added(prefix: str, default: Any, given: Any) -> Iterator[str]:
    if not isinstance(given, dict) or not isinstance(default, Group | Mapping) or not default:
        return
    known = _entries(default)
    # The rows of a table of tables share their columns, so a row may take one that only another row has.
    rows = [_entries(row) for row in known.values() if isinstance(row, Mapping)]
    columns = (
        {name: value for row in rows for name, value in row.items()} if isinstance(default, Mapping) else {}
    )
    for name, value in given.items():
        key = prefix + name
        if isinstance(default, Mapping) and name not in known:
            yield from _new_entry(key, name, value, known)
        if columns and isinstance(value, dict) and known.get(name) != {}:
            if strays := [
                one for one in value if one not in columns and one not in given
            ]:  # in a matrix, a new row is also a new column
                raise InputError(_unknown(f"{key}.{strays[0]}", strays[0], columns))
            deeper = {one: table for one, table in value.items() if isinstance(table, dict)}
            yield from _added(f"{key}.", columns | _entries(known.get(name)), deeper)
        else:
            yield from _added(f"{key}.", known.get(name), value)


def _new_entry(key: str, name: str, value: Any, known: Table) -> Iterator[str]:
    """Check an entry that the default table lacks, and yield its key if it needs a warning.

    A complete row is accepted. A partial row, or a name close to an existing one, may be a misspelling.
    """
    rows = [row for row in map(_entries, known.values()) if row]
    if rows and isinstance(value, dict):
        lacks = [column for column in rows[0] if column not in value and all(column in row for row in rows)]
        if not lacks and len(value) > 1:
            return
        if lacks and not any(
            isinstance(row, Group) for row in known.values()
        ):  # a group has its own defaults
            raise InputError(f"{_unknown(key, name, known)} A new row also needs {', '.join(lacks)}.")
    others = [
        one.lower() for one in known if one.rstrip(digits) != name.rstrip(digits)
    ]  # wave3 may follow wave2
    if get_close_matches(name.lower(), others, n=1):
        raise InputError(
            f"{_unknown(key, name, known)} To add so similar a name, put it in the table's default."
        )
    yield key


def _entries(table: Any) -> dict[str, Any]:
    """Give a table's entries by the names that keys spell them with. A value that is no table has none."""
    if not isinstance(table, Group | Mapping):
        return {}
    members = table.items() if isinstance(table, Mapping) else vars(table).items()
    return {str(getattr(name, "value", name)): value for name, value in members}


def _unknown(key: str, name: str, known: Table) -> str:
    return f"unknown key {brief(key, 100)}. {suggest(name, known)}"
