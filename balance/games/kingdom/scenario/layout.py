"""Placing buildings, as discs that keep their distance from the castle and from each other."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from balance.core.portable import cos_sin
from balance.games.kingdom.scenario.steps import Spot

_GOLDEN = (math.sqrt(5) - 1) / 2
_SLACK = 1e-6
"""Keeps a comparison that is exact on paper from turning on how a machine rounds."""
_EAST = (1.0, 0.0)


class Footprint(NamedTuple):
    """A building's radius, the least distance of its centre from the castle's, and the spot asked for.

    `beside` is the index of an earlier footprint that this one should stand next to.
    """

    radius: float
    nearest: float
    spot: Spot | None
    beside: int | None = None


@lru_cache(maxsize=256)
def lay_out(footprints: tuple[Footprint, ...], spacing: float) -> tuple[Spot, ...]:
    """Give each building a legal spot: the one asked for, the nearest to it, or the first free on a ring."""
    placed: dict[int, tuple[Spot, float]] = {}
    rings: dict[Footprint, Iterator[Spot]] = {}
    asked = [(index, one) for index, one in enumerate(footprints) if one.spot]
    for index, one in asked:  # those that may stay do, so that one move does not cause another
        if one.spot and _is_legal(one, one.spot, placed.values(), spacing):
            placed[index] = one.spot, one.radius
    for index, one in [*asked, *enumerate(footprints)]:
        if index not in placed:
            near = one.spot if one.beside is None else placed[one.beside][0]
            spots = _round_about(near) if near else rings.setdefault(one, _rings(one, spacing))
            free = next(spot for spot in spots if _is_legal(one, spot, placed.values(), spacing))
            placed[index] = free, one.radius
    return tuple(placed[index][0] for index in range(len(footprints)))


def _is_legal(one: Footprint, spot: Spot, others: Iterable[tuple[Spot, float]], spacing: float) -> bool:
    return math.hypot(*spot) >= one.nearest - _SLACK and all(
        math.dist(spot, other) >= one.radius + radius + spacing - _SLACK for other, radius in others
    )


def _rings(one: Footprint, spacing: float) -> Iterator[Spot]:
    """Yield spots on rings of growing radius, in an order that spreads the first few evenly round the castle."""
    pitch = max(1.0, 2 * one.radius + spacing)
    for ring in count():
        distance = one.nearest + ring * pitch
        places = int(math.pi / math.asin(min(1, pitch / (2 * distance))) + _SLACK)
        yield from _on_circle((0, 0), distance, sorted(range(places), key=lambda place: place * _GOLDEN % 1))


def _round_about(spot: Spot) -> Iterator[Spot]:
    """Yield spots on growing circles round a spot, starting on the side away from the castle."""
    distance = math.sqrt(spot[0] * spot[0] + spot[1] * spot[1])
    outwards = (spot[0] / distance, spot[1] / distance) if distance else _EAST
    for halves in count(1):
        yield from _on_circle(spot, halves / 2, range(24), outwards)


def _on_circle(centre: Spot, radius: float, places: Sequence[int], start: Spot = _EAST) -> Iterator[Spot]:
    """Give evenly spaced spots on a circle, where place 0 lies along the unit vector `start`."""
    for place in places:
        cos, sin = cos_sin(place / len(places))
        east, north = start[0] * cos - start[1] * sin, start[0] * sin + start[1] * cos
        yield centre[0] + radius * east, centre[1] + radius * north
