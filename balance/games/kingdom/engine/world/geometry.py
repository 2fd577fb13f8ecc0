"""Distances, and the search for the nearest unit."""

import math

import numpy as np

from balance.core.compile import Record, inlined_rule
from balance.core.records import NONE, record
from balance.games.kingdom.engine.world.enums import NEVER
from balance.games.kingdom.rules.limits import MAX_MONSTERS

POINTS = record(x=(np.int32, MAX_MONSTERS), y=(np.int32, MAX_MONSTERS), tags=(np.int32, MAX_MONSTERS))
"""One side's places by slot, as whole numbers side by side, so that a search compiles to vector instructions.

`tags` are bits that a search can ask for. A unit with none cannot be found.
"""
_SCALE = 4096
_SLOT_BITS = 15


@inlined_rule
def length(east: float, north: float) -> float:
    return math.sqrt(east * east + north * north)


@inlined_rule
def apart(one: Record, other: Record) -> float:
    return math.sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2)


@inlined_rule
def locate(points: Record, unit: Record) -> None:
    """Note where a unit now stands."""
    points.x[unit.slot], points.y[unit.slot] = int(unit.x * _SCALE), int(unit.y * _SCALE)


@inlined_rule
def nearest(points: Record, slots: int, x: float, y: float, tags: int) -> int:
    """Find the slot of the nearest unit with one of `tags`, the first among equals, or NONE."""
    from_x, from_y, best = int(x * _SCALE), int(y * _SCALE), 4 * NEVER
    for slot in range(slots):
        east, north = np.int64(np.int32(points.x[slot] - from_x)), np.int64(np.int32(points.y[slot] - from_y))
        key = int(east * east + north * north) << _SLOT_BITS | slot
        best = min(best, key if points.tags[slot] & tags else 4 * NEVER)
    return NONE if best == 4 * NEVER else best & ((1 << _SLOT_BITS) - 1)


@inlined_rule
def wake_time(world: Record, gap: float, pace: float) -> int:
    """Work out the first tick by which a gap could have closed, at `pace` ticks a tile and a step each."""
    return int(world.tick + max(0, int((min(gap, 1e6) - 2) * pace)))
