"""What stands or walks on the map. Times are in ticks and distances in tiles."""

from __future__ import annotations

import math
from typing import Any

from mesa import Agent

SECOND = 5
CLOSING = 0.75
"""The most that a hero and a monster gain on each other in a tick."""
Point = tuple[float, float]
Row = dict[str, Any]
"""A row of one of the game's tables, such as a monster's stats."""


class Piece(Agent):
    model: Any
    pos: Point
    radius = 0.0
    alive = True

    def distance_to(self, other: Piece) -> float:
        return math.dist(self.pos, other.pos) - other.radius

    def nearest(self, others: list[Any]) -> tuple[Any, float]:
        """Find the nearest of a plain list, which beats Mesa's spaces at these sizes, and its distance."""
        if not others:
            return None, 1e6
        pos = self.pos
        distances = [math.dist(pos, other.pos) for other in others]
        least = min(distances)
        return others[distances.index(least)], least

    def wake_time(self, gap: float, closing: float = CLOSING) -> int:
        """Work out the first tick at which a gap could have closed. Until then there is no need to look."""
        return self.model.tick + max(0, int((gap - 2) / closing))


class Walker(Piece):
    turn_every: int

    def __init__(self, model: Any, start: Point, pace: float, others: list[Any]) -> None:
        super().__init__(model)
        self.pos, self.pace, self.step_due = start, pace, -math.inf
        self.next_turn = self.next_look = 0
        self.slot = min(set(range(len(others) + 1)) - {other.slot for other in others})
        others.append(self)
        others.sort(key=lambda one: one.slot)

    def walk_towards(self, goal: Point) -> None:
        tick = self.model.tick
        (x, y), left = self.pos, math.dist(self.pos, goal)
        self.pos = (x + (goal[0] - x) / left, y + (goal[1] - y) / left) if left > 1 else goal
        on_time = tick - self.step_due < self.turn_every
        self.step_due = (self.step_due if on_time else tick) + self.pace
