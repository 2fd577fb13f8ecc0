"""Inferring which deaths fell in which raid.

A save dates raids by the world's clock and deaths by the colony's, and neither converts to the other. So each raid
is given a window of colony days, and dynamic programming finds the sets of windows that best fit the evidence:
the days on which guards killed the raid's tribes, and the deaths that those tribes caused.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

LONGEST_RAID, SHORTEST_GAP = 4, 5
"""In colony days. Like `_longest_gap`, these are our judgement."""

_UNPLACED_LOSS, _ODD_GAP = (
    1000,
    100,
)  # penalties, so that records which contradict each other still give an answer
Scores = NDArray[np.float64]


@dataclass(frozen=True)
class RaidToDate:
    """A raid that landed, and that began on some colony day from `earliest` to `latest`."""

    world_day: float
    points: int
    tribes: Set[str]
    earliest: int
    latest: int


@dataclass(frozen=True)
class _Window:
    """A span of days in which a raid may have happened, with the indices of `deaths` that explain its loss points."""

    first: int
    length: int
    deaths: range
    by_its_tribes: int


def raids_of_deaths(
    raids: Sequence[RaidToDate],
    deaths: Sequence[tuple[int, str]],
    kill_days: Mapping[str, Set[int]],
    today: int,
) -> list[tuple[int | None, bool]]:
    """For each death, give the index of a raid that it can have fallen in, and whether that is certain.

    Args:
        raids: Oldest first.
        deaths: Each death's day, in order, and the tribe that killed, if any.
        kill_days: For each tribe, the days on which guards killed one of it.
        today: The colony's last day on record.
    """
    windows = [list(_windows(raid, deaths, today)) for raid in raids]
    kills = [_kill_scores(raid, kill_days, today) for raid in raids]
    scores = [_best_scores(*each) for each in zip(raids, windows, kills, strict=True)]
    gaps = [_longest_gap(one, other) for one, other in pairwise(raids)]
    before = _best_before(scores, gaps)
    after = [one[::-1] for one in _best_before([_reversed(one) for one in scores[::-1]], gaps[::-1])[::-1]]

    found: list[tuple[int | None, bool]] = [(None, False)] * len(deaths)
    for index, own in enumerate(windows):
        around = before[index] + np.array([_shifted(after[index], -length) for length in range(LONGEST_RAID)])
        best = (around + scores[index]).max()
        totals = around + kills[index]
        fitting = [
            one.deaths for one in own if totals[one.length, one.first] + one.by_its_tribes == best > -np.inf
        ]
        for death in set().union(*fitting):
            found[death] = index, found[death][0] is None and all(death in one for one in fitting)
    return found


def _longest_gap(one: RaidToDate, other: RaidToDate) -> int:
    """Bound the colony days between two raids. Sleeping through nights runs the colony's clock ahead of the world's."""
    return max(SHORTEST_GAP, int(2.3 * (other.world_day - one.world_day)) + 2)


def _windows(raid: RaidToDate, deaths: Sequence[tuple[int, str]], today: int) -> Iterator[_Window]:
    """List every span of days with consecutive deaths that can add up to a raid's loss points.

    A dead guard costs 1 point and anyone else 2, and a save does not say who was a guard.
    """
    for start in range(len(deaths) if raid.points else 0):
        for stop in range(start + (raid.points + 1) // 2, min(len(deaths), start + raid.points) + 1):
            first_death, last_death = deaths[start][0], deaths[stop - 1][0]
            if last_death - first_death >= LONGEST_RAID:
                break
            own = sum(tribe in raid.tribes for _, tribe in deaths[start:stop])
            for first in range(max(0, last_death - LONGEST_RAID + 1), first_death + 1):
                for last in range(last_death, min(today + 1, first + LONGEST_RAID)):
                    yield _Window(first, last - first, range(start, stop), own)


def _kill_scores(raid: RaidToDate, kill_days: Mapping[str, Set[int]], today: int) -> Scores:
    """Count the days with kills of the raid's tribes in every window, indexed by [length - 1, first day]."""
    fought = np.zeros(today + 1)
    fought[[day for tribe in raid.tribes for day in kill_days.get(tribe, ()) if 0 <= day <= today]] = 1
    scores = np.cumsum([_shifted(fought, -length) for length in range(LONGEST_RAID)], axis=0)
    scores[:, : raid.earliest] = scores[:, raid.latest + 1 :] = -np.inf
    return scores


def _best_scores(raid: RaidToDate, windows: Sequence[_Window], kills: Scores) -> Scores:
    scores = kills - _UNPLACED_LOSS * bool(raid.points)
    for one in windows:
        place = one.length, one.first
        scores[place] = max(scores[place], kills[place] + one.by_its_tribes)
    return scores


def _best_before(scores: Sequence[Scores], gaps: Sequence[int]) -> list[Scores]:
    """For each raid and each day on which it may start, find the best total score of the raids before it."""
    found = [np.zeros(one.shape[1]) for one in scores[:1]]
    for own, gap in zip(scores, gaps, strict=False):
        by_end = np.max([_shifted(found[-1] + own[length], length) for length in range(LONGEST_RAID)], axis=0)
        usual = _shifted(_trailing_max(by_end, gap - SHORTEST_GAP + 1), SHORTEST_GAP)
        found.append(np.maximum(usual, np.maximum.accumulate(by_end) - _ODD_GAP))
    return found


def _reversed(scores: Scores) -> Scores:
    """Index the windows as they would be if time ran backwards."""
    return np.array([_shifted(scores[length], length)[::-1] for length in range(LONGEST_RAID)])


def _shifted(values: Scores, days: int) -> Scores:
    """Shift values `days` later, filling the gap with minus infinity."""
    padding = np.full(abs(days), -np.inf)
    return (
        np.concatenate([padding, values])[: len(values)]
        if days >= 0
        else np.concatenate([values, padding])[-days:]
    )


def _trailing_max(values: Scores, width: int) -> Scores:
    """Take the maximum of each day and the `width` - 1 days before it, by doubling the span covered."""
    covered, width = 1, min(width, len(values))
    while covered < width:
        step = min(covered, width - covered)
        values, covered = np.maximum(values, _shifted(values, step)), covered + step
    return values
