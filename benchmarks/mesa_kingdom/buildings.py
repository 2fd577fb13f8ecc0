"""The castle, the guilds and the arrow towers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from benchmarks.mesa_kingdom.heroes import Hero
from benchmarks.mesa_kingdom.pieces import SECOND, Piece, Point, Row

if TYPE_CHECKING:
    from benchmarks.mesa_kingdom.model import Kingdom
    from benchmarks.mesa_kingdom.monsters import Monster

GUILD_PLACES = 3
REFILL = 50
TOWER_DAMAGE, TOWER_RANGE = 16, 20


class Building(Piece):
    priority: int
    """Monsters go for the lowest that they can see."""

    def __init__(self, model: Kingdom, row: Row, place: Point) -> None:
        super().__init__(model)
        self.row, self.pos, self.health = row, place, row["hp"]
        self.guests: list[Hero] = []
        model.buildings.add(self)

    @property
    def exposed(self) -> bool:
        return self.alive

    def take_blow(self, monster: Monster) -> None:
        self.health -= min(self.health, monster.row["atk"] * self.model.settings["combat.building_hit"])
        self.model.heroes.do("hear_alarm", self, monster)
        if self.health <= 0:
            self.fall()

    def fall(self) -> None:
        self.alive = False
        self.model.buildings.remove(self)
        self.model.buildings_lost += 1
        self.model.monsters.set("objective", None)
        for guest in list(self.guests):
            guest.leave_shelter()
        self.remove()


class Castle(Building):
    priority = 1
    radius = 10

    def fall(self) -> None:
        self.alive = self.model.running = False


class Tower(Building):
    priority = 0

    def step(self) -> None:
        if self.model.monsters and self.model.tick % (self.row["arrows.every"] * SECOND) == 0:
            monster = self.nearest(self.within(TOWER_RANGE, self.model.monster_space))
            if monster:
                monster.take_hit(TOWER_DAMAGE)


class Guild(Building):
    priority = 2

    def __init__(self, model: Kingdom, row: Row, place: Point) -> None:
        super().__init__(model, row, place)
        first = len(model.heroes)
        self.free_slots = list(range(first, first + GUILD_PLACES))
        self.refill_due = 0
        while self.free_slots:
            self.recruit()

    def step(self) -> None:
        if self.free_slots and self.model.tick >= self.refill_due:
            self.recruit()

    def recruit(self) -> None:
        Hero(self.model, self.model.row("heroes", self.row["guild.hero"]), self, self.free_slots.pop(0))
        self.refill_due = self.model.tick + REFILL

    def lose(self, hero: Hero) -> None:
        if not self.free_slots:
            self.refill_due = self.model.tick + REFILL
        self.free_slots = sorted([*self.free_slots, hero.slot])
