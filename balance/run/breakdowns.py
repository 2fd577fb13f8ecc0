"""Totals per run, broken down by who or what they are owed to."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import counted, percent, with_interval
from balance.document.blocks import Bar, Block, Cell, Section, Table
from balance.stats.intervals import mean_interval
from balance.stats.moments import Moments

_COLUMNS = ["breakdown", "item", "estimate", "low", "high", "share"]
_SHOWN = 8


def breakdown_frame(totals: Mapping[str, list[Any]], name: str | None) -> pd.DataFrame:
    """Turn stored totals into means per run. Items that never occurred are left out."""
    known = list(dict.fromkeys(totals["breakdown"]))
    if name is not None and name not in known:
        raise InputError(f"The result has no breakdown {brief(name)}. {suggest(str(name), known)}")
    rows = [
        (breakdown, item, *mean_interval(Moments.of_sums(count, total, squares), (0, float("inf"))), 0.0)
        for breakdown, item, count, total, squares in zip(*totals.values(), strict=True)
        if total and name in (None, breakdown)
    ]
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    return frame.assign(share=frame["estimate"] / frame.groupby("breakdown")["estimate"].transform("sum"))


def breakdown_sections(frame: pd.DataFrame, run_noun: str) -> list[Section]:
    blocks: list[Block] = [_bars(name, rows) for name, rows in frame.groupby("breakdown", sort=False)]
    return (
        [
            Section(
                "Breakdowns",
                [f"Means per {run_noun}. Damage counts the hit points really lost.", *blocks],
                "model",
            )
        ]
        if blocks
        else []
    )


def _bars(name: str, items: pd.DataFrame) -> Table:
    shown = items.nlargest(_SHOWN, "estimate").sort_values("estimate", ascending=False)
    rows: list[list[Cell]] = [
        [
            row.item.replace("_", " "),
            Bar(percent(row.share, 0), row.share),
            with_interval(row.estimate, row.low, row.high),
        ]
        for row in shown.itertuples()
    ]
    if len(items) > len(shown):
        rest = 1 - shown["share"].sum()
        rows.append([counted(len(items) - len(shown), "other"), Bar(percent(rest, 0), rest), ""])
    by = name.partition("_by_")[2]
    return Table(
        [by.replace("_", " ").capitalize(), "Share", "Mean"], rows, name.replace("_", " ").capitalize()
    )
