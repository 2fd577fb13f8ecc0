"""Finding inactive parameters: those whose change left every run as it was.

With common random numbers, two scenarios give identical runs unless their difference takes effect. So this is
observed, for any game, and needs no knowledge of its rules. It holds only for the runs that were made.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from balance.core.formatting import counted, listed
from balance.game.rows import differing_column
from balance.run.result import Result, first_runs
from balance.run.tables import RUNS
from balance.scenario.model import Scenario, shared_notes

Inactive = dict[str, int]
"""For each inactive parameter, the number of runs that were compared."""

_MAX_NAMED = 5


def identical_runs(pairs: Iterable[tuple[Result, Result]]) -> int:
    """Count the runs compared if both results of every pair have the same `runs` table, and else return 0."""
    compared = 0
    for pair in pairs:
        count = min(one.count for one in pair)
        a, b = (first_runs(one, count) for one in pair)
        if a.seed != b.seed or any(map(differing_column, a._chunks(RUNS), b._chunks(RUNS))):
            return 0
        compared += count
    return compared


def inactive_axes(
    results: Sequence[Result], values: Sequence[Mapping[str, Any]], axes: Iterable[Sequence[str]]
) -> Inactive:
    """Find the axes of a grid along which no run changed. `values` holds the varied parameters of each result.

    Cells are compared if they differ on that axis alone. A sampled axis has no such cells, so it is found
    inactive only when all the cells have identical runs.
    """
    inactive: Inactive = {}
    for keys in axes:
        if len({repr([cell[key] for key in keys]) for cell in values}) < 2:
            continue
        groups = defaultdict[str, list[Result]](list)
        for result, cell in zip(results, values, strict=True):
            groups[repr([value for key, value in cell.items() if key not in keys])].append(result)
        compared = [group for group in groups.values() if len(group) > 1] or [list(results)]
        if count := identical_runs((first, other) for first, *others in compared for other in others):
            inactive |= dict.fromkeys(keys, count)
    return inactive


def study_notes(
    scenarios: Iterable[Scenario], varied: Iterable[str] = (), inactive: Inactive | None = None
) -> list[str]:
    """List a study's warnings: any that name an inactive parameter, and then its scenarios' others.

    A scenario's warning about a varied parameter may hold for only some of the scenarios, so it is left out,
    unless that parameter proved inactive, which the warning may explain.
    """
    active = set(varied) - set(inactive or ())
    notes = shared_notes(scenarios, active)
    by_count = defaultdict[int, list[str]](list)
    for key, count in (inactive or {}).items():
        by_count[count].append(key)
    for count, keys in by_count.items():
        if len(keys) > _MAX_NAMED + 1:
            keys[_MAX_NAMED:] = [f"{len(keys) - _MAX_NAMED:,} more parameters"]
        notes.append(f"Varying {listed(keys)} changed none of the {counted(count, 'run')} compared.")
    return sorted(dict.fromkeys(notes), key=lambda note: not any(key in note for key in inactive or ()))
