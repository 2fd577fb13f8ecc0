"""Lairs, and the raiders that they send."""

from __future__ import annotations

import math
from itertools import cycle, islice
from typing import TYPE_CHECKING

from benchmarks.mesa_kingdom.pieces import SECOND, Piece, Point, Row, Walker

if TYPE_CHECKING:
    from benchmarks.mesa_kingdom.buildings import Building
    from benchmarks.mesa_kingdom.heroes import Hero
    from benchmarks.mesa_kingdom.model import Kingdom

DODGE = 0.05


class Lair(Piece):
    def __init__(self, model: Kingdom, row: Row, place: Point) -> None:
        super().__init__(model)
        self.row, self.pos = row, place
        self.troops = cycle(row["troops"])
        self.next_raid, self.size = row["first_raid_s"] * SECOND, row["first_size"]

    def step(self) -> None:
        if self.model.tick < self.next_raid:
            return
        for kind in islice(self.troops, self.size):
            Monster(self.model, self.model.row("monsters", kind), self.pos)
        self.model.raids += 1
        self.next_raid += self.row["raid_every_s"] * SECOND
        self.size = min(self.size + 1, self.row["max_size"])


class Monster(Walker):
    turn_every = 4

    def __init__(self, model: Kingdom, row: Row, start: Point) -> None:
        turns_per_step = max(1, max(1, math.floor(3 / row["speed"])) / 1.3)
        super().__init__(model, model.monster_space, start, self.turn_every * turns_per_step)
        self.row, self.health = row, row["hp"]
        self.hero: Hero | None = None
        self.building: Building | None = None
        self.objective: Building | None = None
        self.slot = min(set(range(len(model.monsters) + 1)) - set(model.monsters.get("slot")))
        model.monsters.add(self)
        model.monster_shifts[self.slot % self.turn_every].add(self)

    def step(self) -> None:
        sight = self.row["sight"]
        if not (self.hero and self.hero.exposed and self.distance_to(self.hero) <= sight):
            near = self.within(sight, self.model.hero_space) if self.model.heroes else []
            self.hero = self.nearest([one for one in near if one.exposed])
        if not self.hero:
            seen = [one for one in self.model.buildings if self.distance_to(one) <= sight]
            self.building = min(seen, key=lambda one: (one.priority, self.distance_to(one)), default=None)
        if not self.objective:
            self.objective = min(self.model.buildings, key=self.distance_to)
        goal = self.hero or self.building or self.objective
        if self.model.tick >= self.step_due and self.distance_to(goal) > self.row["range"]:
            self.walk_towards(goal.pos)

    def strike(self) -> None:
        target = self.hero or self.building
        if target and target.exposed and self.distance_to(target) <= self.row["range"]:
            target.take_blow(self)

    def take_hit(self, raw_damage: float) -> bool:
        """Whether it landed."""
        if self.random.random() < DODGE:
            return False
        self.health -= max(1, raw_damage - self.row["def"])
        if self.health <= 0:
            self.remove()
        return True

    def remove(self) -> None:
        super().remove()
        self.model.monsters_slain += 1
        self.model.monsters.remove(self)
        self.model.monster_shifts[self.slot % self.turn_every].remove(self)
