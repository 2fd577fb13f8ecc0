"""What stands or walks on the map. Times are in ticks and distances in tiles."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, TypeVar

from mesa import Agent
from mesa.space import ContinuousSpace

if TYPE_CHECKING:
    from benchmarks.mesa_kingdom.model import Kingdom

SECOND = 5
Point = tuple[float, float]
Row = dict[str, Any]
"""A row of one of the game's tables, such as a monster's stats."""


class Piece(Agent):
    model: Kingdom
    pos: Point
    radius = 0
    alive = True

    def distance_to(self, other: Piece) -> float:
        return math.dist(self.pos, other.pos) - other.radius

    def nearest(self, others: list[Other]) -> Other | None:
        return min(others, key=self.distance_to, default=None)

    def within(self, reach: float, space: ContinuousSpace) -> list[Any]:
        """Mesa cannot search a space that is empty, so callers check first."""
        return space.get_neighbors(self.pos, reach)


Other = TypeVar("Other", bound=Piece)


class Walker(Piece):
    turn_every: int

    def __init__(self, model: Kingdom, space: ContinuousSpace, start: Point, pace: float) -> None:
        super().__init__(model)
        self.space, self.pace = space, pace
        self.step_due: float = model.tick
        space.place_agent(self, start)

    def walk_towards(self, goal: Point) -> None:
        tick = self.model.tick
        (x, y), left = self.pos, math.dist(self.pos, goal)
        self.space.move_agent(
            self, (x + (goal[0] - x) / left, y + (goal[1] - y) / left) if left > 1 else goal
        )
        on_time = tick - self.step_due < self.turn_every
        self.step_due = (self.step_due if on_time else tick) + self.pace

    def remove(self) -> None:
        self.alive = False
        self.space.remove_agent(self)
        super().remove()
