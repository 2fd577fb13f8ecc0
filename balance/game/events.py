"""The event log of a game that keeps none of its own: whatever one run returned."""

from typing import Any

import pandas as pd

from balance.core.formatting import listed
from balance.game.batches import Tables
from balance.game.outputs import CURVES
from balance.game.rows import breakdown_of

_TIMES = ("time", "t", "second", "tick", "turn", "round", "day", "step")
_RESULTS_TOLD = 6


def event_log(tables: Tables) -> pd.DataFrame:
    """List one run's records under their own columns, and `time`, `when`, `kind` and `text` where they lack those.

    A run with no records gives its curves, or else one row with its results.
    """
    own = {name: table for name, table in tables.details.items() if len(table) and name != CURVES}
    own = (
        own
        or {name: table for name, table in tables.details.items() if len(table)}
        or {"result": tables.runs}
    )
    frames = [
        pd.DataFrame(
            [_event(name, number, row) for number, row in enumerate(table.drop("run").to_pylist(), 1)]
        )
        for name, table in own.items()
    ]
    return pd.concat(frames, ignore_index=True)


def results_in_words(tables: Tables) -> str:
    """State the first few results of one run: its texts, then what is true or false, then its numbers."""
    (row,) = tables.runs.drop("run").to_pylist()
    names = [
        name for name, value in row.items() if value == value is not None and not breakdown_of(name, row)
    ]
    names.sort(key=lambda name: (not isinstance(row[name], str), not isinstance(row[name], bool)))
    shown = {name: ("no", "yes")[row[name]] if isinstance(row[name], bool) else row[name] for name in names}
    told = [f"{name} = {_value(shown[name])}" for name in names[:_RESULTS_TOLD]]
    return f"The run ended with {listed(told)}." if told else "The run returned no result."


def _event(table: str, number: int, row: dict[str, Any]) -> dict[str, Any]:
    clock = next((name for name in _TIMES if type(row.get(name)) in (int, float)), "") * (table != "result")
    time = row[clock] if clock else number
    facts = [
        _words(name, value) for name, value in row.items() if name != clock and value == value is not None
    ]
    when = "End" if table == "result" else f"{clock.capitalize()} {time:,.6g}".strip()
    return {"time": time, "when": when, "kind": table} | row | {"time": time, "text": ", ".join(facts)}


def _words(name: str, value: Any) -> str:
    """Put one output in words, such as `damage 12.5`."""
    return _value(value) if name == "text" else f"{name} {_value(value)}"


def _value(value: Any) -> str:
    return (
        f"{value:,.6g}"
        if isinstance(value, float)
        else str(value).lower()
        if isinstance(value, bool)
        else str(value)
    )
