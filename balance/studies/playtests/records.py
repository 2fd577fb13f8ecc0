"""Reading a file of playtests: a row for each game, with columns that name parameters and outputs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import listed
from balance.core.keys import flatten
from balance.core.reading import read_text
from balance.game import Metric
from balance.game.inference import MAX_VALUES, value_share
from balance.game.outputs import FAILED
from balance.run.contents import metrics_of
from balance.run.metrics import metric_named
from balance.run.result import Result
from balance.scenario.edits import places
from balance.scenario.model import Scenario
from balance.scenario.parameters import Declaration
from balance.scenario.spreadsheets.grid import MAX_COLUMNS, MAX_ROWS, TOO_LARGE, Grid, refuse_faults
from balance.scenario.spreadsheets.layout import Layout, layouts, read_grids
from balance.scenario.spreadsheets.rows import RowReader
from balance.scenario.spreadsheets.vocabulary import Vocabulary, folded
from balance.studies.contest import options_of

MAX_GROUPS = 1000
_JSON_LINES = (".jsonl", ".ndjson", ".json")
Row = tuple[str, dict[str, Any]]
"""One game's place in its file, for messages, and its values by parameter or output."""


@dataclass(frozen=True)
class Group:
    """The games played with the same `values`. `observed` has a row for each, and a column for each metric."""

    values: dict[str, Any]
    scenario: Scenario
    observed: NDArray[np.float64]


@dataclass(frozen=True)
class Records:
    """A file's games, in groups by the parameters in `keys`. `notes` are the warnings from reading it."""

    keys: list[str]
    metrics: list[Metric]
    groups: list[Group]
    notes: list[str]


def read_playtests(path: Path, sample: Result) -> Records:
    """Read the games in a file. `sample` is a few runs of their scenario, which show what the game returns."""
    scenario, outputs = sample.scenario, _outputs(sample)
    parameters = {
        key: Declaration("", "chosen", one.declared.unit, kinds=(_kind(one.value, one.takes_numbers),))
        for key, one in places(scenario).items()
        if not isinstance(one.value, list | dict)
    }
    stats = outputs | parameters
    vocabulary = Vocabulary("playtests", "game", {folded(name): name for name in stats}, stats)
    rows, notes = _rows(path, vocabulary, [name for name in outputs if name not in parameters])
    named = list(dict.fromkeys(name for _, values in rows for name in values))
    keys = [name for name in named if name in parameters]
    notes += [
        f"{key} is both a parameter and an output. It is read as the parameter."
        for key in keys
        if key in outputs
    ]
    for name in [name for name in named if stats[name].kinds == (str,)]:
        known = options_of(scenario, [name]) if name in keys else _words_of(sample, name)
        _respell(rows, name, known, strict=name in keys)
    compared = [
        (name, one) for name in named if name not in keys for one in _metrics(sample, name, stats[name], rows)
    ]
    if not compared:
        raise InputError(
            f"{path} has no game with a value for any output, such as {listed([*outputs][:4], 'or')}."
        )
    grouped: dict[tuple[Any, ...], list[Row]] = {}
    for place, values in rows:
        if missing := [key for key in keys if key not in values]:
            raise InputError(f"{place} has no {listed(missing, 'or')}. Fill it in, or remove the row.")
        grouped.setdefault(tuple(values[key] for key in keys), []).append((place, values))
    if len(grouped) > MAX_GROUPS:
        raise InputError(f"{path} has {len(grouped):,} different settings, over the limit of {MAX_GROUPS:,}.")
    groups = []
    for own in grouped.values():
        place, setting = own[0][0], {key: own[0][1][key] for key in keys}
        observed = [[_observed(values.get(name), one) for name, one in compared] for _, values in own]
        groups.append(Group(setting, scenario.changed(setting, place), np.array(observed)))
    return Records(keys, [metric for _, metric in compared], groups, notes)


def _kind(value: Any, takes_numbers: bool) -> type:
    return bool if isinstance(value, bool) else float if takes_numbers and not isinstance(value, str) else str


def _outputs(sample: Result) -> dict[str, Declaration]:
    """Describe each column of the runs, and each metric that has another name than its column."""
    found = {}
    for one in sample._contents.schema:
        is_text = pa.types.is_string(one.type) or pa.types.is_dictionary(one.type)
        if one.name not in ("run", FAILED):
            kind = bool if one.type == "bool" else str if is_text else float
            found[one.name] = Declaration("", "chosen", kinds=(kind,))
    for metric in metrics_of(sample):
        if metric.value is None and metric.column in found:
            found[metric.name] = found[metric.column] = replace(found[metric.column], unit=metric.unit)
    return found


def _words_of(sample: Result, column: str) -> list[str]:
    values = sample.runs[column]
    return list(values.cat.categories if values.dtype == "category" else values.dropna().unique())


def _respell(rows: list[Row], name: str, known: list[Any], strict: bool) -> None:
    """Spell a column's words as the game does. With `strict`, refuse one that is nearly a known word."""
    spellings = {folded(word): word for word in known}
    for place, values in rows:
        if name in values and (word := values[name]) not in known:
            if (
                strict
                and folded(word) not in spellings
                and get_close_matches(folded(word), list(map(folded, known)), cutoff=0.75)
            ):
                raise InputError(f"{place}: {name} is never {brief(word)}. {suggest(word, map(str, known))}")
            values[name] = spellings.setdefault(folded(word), word)


def _metrics(sample: Result, name: str, declared: Declaration, rows: list[Row]) -> list[Metric]:
    """Make the metric of a number, or a share for each value of a text, from the commonest down."""
    if declared.kinds != (str,):
        return [metric_named(sample.game, name, sample._contents.schema)]
    words = [values[name] for _, values in rows if name in values]
    if len(distinct := dict.fromkeys(words)) > MAX_VALUES:
        raise InputError(f"The column {name} has over {MAX_VALUES} different values. Remove or rename it.")
    return [value_share(name, word) for word in sorted(distinct, key=words.count, reverse=True)]


def _observed(value: Any, metric: Metric) -> float:
    return np.nan if value is None else float(value if metric.value is None else value == metric.value)


def _rows(path: Path, vocabulary: Vocabulary, outputs: list[str]) -> tuple[list[Row], list[str]]:
    """Read every worksheet whose header names an output."""
    grids = [_json_grid(path)] if path.suffix.lower() in _JSON_LINES else read_grids(path)
    grids = grids or [Grid(str(path), [[line.strip().strip('"')] for line in read_text(path).split("\n")])]
    # A header is looked for among rows of several cells.
    grids = [replace(grid, rows=[row + [""] * (len(row) == 1) for row in grid.rows]) for grid in grids]
    tables: dict[str, Layout] = {}
    for layout in layouts(grids, vocabulary):
        if not {*outputs}.isdisjoint(layout.stats.values()):
            tables.setdefault(layout.grid.title, layout)  # a text is one table, however it can be split
    refuse_faults([layout.grid for layout in tables.values()] or grids)
    if not tables:
        raise InputError(f"{path} has no header that names an output of the game. {suggest('', outputs)}")
    readers = [
        RowReader(tables[title], vocabulary)
        for title in dict.fromkeys(one.title for one in grids)
        if title in tables
    ]
    rows = [row for reader in readers for row in _games(reader)]
    notes = [note for reader in readers for note in reader.warnings()]
    notes += [
        f"{grid.label} is ignored: no header there names an output of the game."
        for grid in grids
        if grid.title not in tables and not grid.is_empty
    ]
    return rows, notes


def _games(reader: RowReader) -> Iterator[Row]:
    layout = reader.layout
    if len({*layout.stats.values()}) < len(layout.stats):
        twice = max(layout.stats.values(), key=[*layout.stats.values()].count)
        raise InputError(f"{layout.grid.label} has several columns for {twice}. Keep one.")
    for row, cells in reader.rows():
        yield (
            f"{layout.grid.label}, row {row + 1}",
            {stat: value for _, stat, value in reader.values(row, cells, {})},
        )


def _json_grid(path: Path) -> Grid:
    """Lay out JSON lines, or a JSON array, as a table under a header. Lists, such as a game's events, are left out."""
    text, games = read_text(path), list[Mapping[str, Any]]()
    is_array = text.lstrip().startswith("[")
    for number, line in enumerate([text] if is_array else text.split("\n"), 1):
        try:
            found = json.loads(line.strip() or "{}", parse_constant=lambda _: None)  # NaN is no data
            for game in found if is_array else [found]:
                if not isinstance(game, dict):
                    raise ValueError
                games.append(
                    {key: one for key, one in flatten(game).items() if isinstance(one, str | int | float)}
                )
        except (ValueError, RecursionError) as error:
            place = number + getattr(error, "lineno", 1) - 1
            raise InputError(
                f"{path}, line {place} is not a JSON object. Write one game on each line."
            ) from None
    header = list(dict.fromkeys(key for game in games for key in game))
    if len(games) > MAX_ROWS or len(header) > MAX_COLUMNS:
        raise InputError(f"{path}: {TOO_LARGE}.")
    return Grid(
        f"{path} (its keys as row 1)", [header, *([game.get(key, "") for key in header] for game in games)]
    )
