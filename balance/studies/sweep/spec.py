"""The format of a sweep file, and parsing the axes of a grid."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from balance.core.errors import InputError, brief
from balance.core.reading import parse_value
from balance.loading.studies import MAX_RUNS, MAX_SEED, dotted
from balance.scenario.parameters import Group, chosen

MAX_CELLS = 5_000
BASE_AXIS = "scenario"
AXIS_TABLES = ("grid", "together", "sample")
_MARKERS = frozenset({"from", "to", "choose"})


class Sample(Group):
    method: Literal["lhs", "sobol"] = chosen("lhs", "A Latin hypercube or a Sobol sequence.")
    points: int = chosen(..., "How many points.", "", (1, MAX_CELLS))
    ranges: dict[str, Any] = chosen(..., "Each key's [low, high], or its choices.")


class SweepFile(Group):
    question: str = chosen("", "What the study asks.")
    scenario: str | None = chosen(None, "The base scenario, unless that is an axis.")
    set: dict[str, Any] = chosen({}, "Keys that are the same in every cell.")
    grid: dict[str, Any] = chosen({}, "Axes that are crossed with each other.")
    together: dict[str, Any] | tuple[dict[str, Any], ...] = chosen((), "Keys that move as one axis.")
    sample: Sample | None = None
    metrics: tuple[str, ...] = chosen((), "The metrics or expressions to feature. The first ranks the cells.")
    runs: int | None = chosen(None, "Runs per cell.", "", (1, MAX_RUNS))
    seed: int = chosen(1, "The seed.", "", (0, MAX_SEED))
    precision: dict[str, Any] = chosen({}, "Half-widths by metric, as numbers or as percentages.")
    max_runs: int | None = chosen(None, "The budget for a precision.", "", (1, MAX_RUNS))

    def axes(self) -> list["Axis"]:
        groups = (self.together,) if isinstance(self.together, dict) else self.together
        return axes_of(self.grid) + [_together(group) for group in groups]


@dataclass(frozen=True)
class Axis:
    """One or more keys, and the values that they take together."""

    keys: tuple[str, ...]
    points: tuple[tuple[Any, ...], ...]


def axes_of(grid: Mapping[Any, Any]) -> list[Axis]:
    """Parse a grid's axes. An axis whose key is a tuple takes a tuple of values at each point."""
    if not isinstance(grid, Mapping):
        raise InputError(f"A grid is a dict of keys and their values, not {brief(grid)}.")
    return [_axis(key, given) for key, given in dotted(grid, _MARKERS)]


def _axis(key: Any, given: Any) -> Axis:
    keys = key if isinstance(key, tuple) else (key,)
    name = ", ".join(map(str, keys))
    values = _values(name, given)
    if not isinstance(key, tuple):
        values = [(value,) for value in values]
    elif not all(isinstance(point, list | tuple) and len(point) == len(keys) for point in values):
        raise InputError(f"Each point of the axis {name} needs {len(keys)} values, one for each key.")
    seen = set()
    for point in values:
        mark = tuple(value if isinstance(value, int | float) else repr(value).lower() for value in point)
        if mark in seen:
            raise InputError(f"The axis {name} repeats {brief(point[0] if len(point) == 1 else point)}.")
        seen.add(mark)
    return Axis(tuple(map(str, keys)), tuple(map(tuple, values)))


def _together(table: Mapping[str, Any]) -> Axis:
    columns = [(key, _values(key, given)) for key, given in dotted(table, _MARKERS)]
    if len({len(values) for _, values in columns}) != 1:
        sizes = ", ".join(f"{key} has {len(values)}" for key, values in columns) or "it has no key"
        raise InputError(f"Keys that move together need equally many values, but {sizes}.")
    return _axis(tuple(key for key, _ in columns), zip(*(values for _, values in columns), strict=True))


def _values(name: str, given: Any) -> list[Any]:
    if isinstance(given, Mapping) and given:
        given = _combinations(name, given) if "choose" in given else _range(name, given)
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"The axis {name} needs a list or a range of values, not {brief(given)}.")
    values = [
        value.tolist() if hasattr(value, "tolist") else value
        for value in itertools.islice(given, MAX_CELLS + 1)
    ]
    if not values:
        raise InputError(f"The axis {name} is empty: give it at least one value.")
    if len(values) > MAX_CELLS:
        raise InputError(f"The axis {name} alone has more than the limit of {MAX_CELLS:,} cells.")
    return values


def _range(name: str, given: Mapping[str, Any]) -> Iterable[float | str]:
    """Expand `{from, to, step}`, including both ends. Decimal arithmetic makes 0.1 + 0.2 exactly 0.3."""
    parts: list[Any] = [given.get("from"), given.get("to"), given.get("step", 1)]
    if all(isinstance(part, str) and part.endswith("%") for part in parts[:2]):
        plain = {key: parse_value(str(part).removesuffix("%")) for key, part in given.items()}
        return (f"{value:+}%" for value in _range(name, plain))
    numeric = all(type(part) is int or (type(part) is float and math.isfinite(part)) for part in parts)
    if set(given) - {"from", "to", "step"} or not numeric or parts[2] <= 0:
        raise InputError(f"The range of {name} needs the numbers from and to, and may have a step above 0.")
    start, stop, step = (Decimal(str(part)) for part in parts)
    kind = int if all(isinstance(part, int) for part in parts) else float
    return map(
        kind, itertools.takewhile(lambda value: value <= stop, (start + step * n for n in itertools.count()))
    )


def _combinations(name: str, given: Mapping[str, Any]) -> Iterable[list[Any]]:
    size, pool = given["choose"], given.get("of")
    if (
        set(given) != {"choose", "of"}
        or type(size) is not int
        or not isinstance(pool, Sequence)
        or not 0 < size <= len(pool)
    ):
        raise InputError(
            f"The axis {name} needs `of`, a list, and `choose`, how many of its items a cell takes."
        )
    return map(list, itertools.combinations(pool, size))
