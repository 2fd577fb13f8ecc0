"""The castle, the guilds and the arrow towers."""

from __future__ import annotations

import math
from typing import Any

from benchmarks.mesa_kingdom.heroes import Activity, Hero
from benchmarks.mesa_kingdom.pieces import CLOSING, SECOND, Piece, Point, Row

GUILD_PLACES, REFILL = 3, 50
TOWER_DAMAGE, TOWER_RANGE = 16, 20


class Building(Piece):
    priority: int
    """Monsters go for the lowest that they can see."""

    def __init__(self, model: Any, row: Row, place: Point) -> None:
        super().__init__(model)
        self.row, self.pos, self.health = row, place, row["hp"]
        self.radius = 10 if row["use"] == "castle" else row["size"] / 2
        self.guests: list[Hero] = []
        self.housed = self.next_alarm = self.next_look = 0
        self.refill_due = REFILL
        model.buildings.append(self)

    def take_attack(self, monster: Any) -> None:
        model = self.model
        self.health -= min(self.health, monster.row["atk"] * model.settings["combat.building_hit"])
        if model.tick >= self.next_alarm:
            self.next_alarm = model.tick + model.rethink
            for hero in model.heroes:
                free = hero.activity in (Activity.IDLE, Activity.STROLL)
                if free and math.dist(hero.pos, self.pos) < hero.row["alarm"]:
                    hero.hunt(monster)
        if self.health <= 0:
            self.fall()

    def fall(self) -> None:
        model, self.alive = self.model, False
        model.buildings.remove(self)
        model.buildings_lost += 1
        model.measure_town()
        for guest in list(self.guests):
            guest.get_up()
        for hero in model.heroes:
            if hero.home is self:
                model.rehouse(hero)
        for monster in model.monsters:
            monster.objective, monster.next_turn, monster.next_town_look = None, 0, 0
        self.remove()


class Castle(Building):
    priority = 1

    def fall(self) -> None:
        self.alive = self.model.running = False


class Tower(Building):
    priority = 0

    def step(self) -> None:
        if self.model.tick >= self.next_look and self.model.tick % (self.row["arrows.every"] * SECOND) == 0:
            monster, distance = self.nearest(self.model.monsters)
            self.next_look = self.wake_time(distance - TOWER_RANGE, CLOSING / 3)
            if distance <= TOWER_RANGE:
                monster.take_hit(TOWER_DAMAGE, None)


class Guild(Building):
    priority = 2

    @property
    def has_room(self) -> bool:
        return self.housed < GUILD_PLACES

    def step(self) -> None:
        if self.has_room:
            if self.model.tick < self.refill_due:
                return
            Hero(self.model, self.model.row("heroes", self.row["guild.hero"]), self)
            self.housed += 1
        self.refill_due = self.model.tick + REFILL
