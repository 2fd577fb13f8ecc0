"""The kingdom of `skirmish.toml`: heroes and towers against lairs' raids on open grass. One step is one tick."""

import math
from collections.abc import Mapping
from typing import Any

from mesa import Model
from mesa.agent import AgentSet
from mesa.space import ContinuousSpace

from benchmarks.mesa_kingdom.buildings import Castle, Guild, Tower
from benchmarks.mesa_kingdom.heroes import Hero
from benchmarks.mesa_kingdom.monsters import Lair, Monster
from benchmarks.mesa_kingdom.pieces import SECOND, Point, Row

LAIR_NEAREST, LAIR_SPACING = 60, 30


class Kingdom(Model):
    def __init__(self, settings: Mapping[str, Any], seed: int | None = None) -> None:
        super().__init__(seed=seed)
        self.settings = settings
        self.rows: dict[str, Row] = {}
        self.tick = self.raids = self.monsters_slain = self.heroes_lost = self.buildings_lost = 0

        # A space a side, so that a search for enemies does not have to sift out friends.
        edge = settings["map.lair_farthest"] + 1
        self.hero_space, self.monster_space = (
            ContinuousSpace(edge, edge, False, -edge, -edge) for _ in range(2)
        )
        self.heroes, self.monsters, self.buildings, self.lairs = self.agent_sets(4)
        self.hero_shifts = self.agent_sets(Hero.turn_every)
        self.monster_shifts = self.agent_sets(Monster.turn_every)

        self.castle = Castle(self, self.row("buildings", "castle"), (0, 0))
        for entry in settings["level.town"]:
            self.build(*entry.split(" at "))
        for kind in settings["map.lairs"]:
            self.place_lair(kind)

    def agent_sets(self, count: int) -> list[AgentSet]:
        return [AgentSet([], random=self.random) for _ in range(count)]

    def row(self, table: str, name: str) -> Row:
        prefix = f"{table}.{name}."
        if prefix not in self.rows:
            cells = self.settings.items()
            self.rows[prefix] = {
                key.removeprefix(prefix): one for key, one in cells if key.startswith(prefix)
            }
        return self.rows[prefix]

    def build(self, kind: str, place: str) -> None:
        x, y = map(float, place.split(","))
        building = Tower if kind == "arrow_tower" else Guild
        building(self, self.row("buildings", kind), (x, y))

    def place_lair(self, kind: str) -> None:
        while True:
            place = self.spot_between(LAIR_NEAREST, self.settings["map.lair_farthest"])
            if all(math.dist(place, lair.pos) >= LAIR_SPACING for lair in self.lairs):
                self.lairs.add(Lair(self, self.row("lairs", kind), place))
                return

    def spot_between(self, nearest: float, farthest: float) -> Point:
        """Uniform over a ring round the castle."""
        distance = math.sqrt(self.random.uniform(nearest**2, farthest**2))
        angle = self.random.uniform(0, math.tau)
        return distance * math.cos(angle), distance * math.sin(angle)

    def step(self) -> None:
        whole_second = self.tick % SECOND == 0
        if whole_second:
            self.lairs.do("step")
            self.heroes.do("rest")
            self.buildings.do("step")
        self.monster_shifts[self.tick % Monster.turn_every].do("step")
        self.hero_shifts[self.tick % Hero.turn_every].do("step")
        if whole_second and self.monsters:
            self.heroes.sort("slot", ascending=True).do("strike")
            self.monsters.sort("slot", ascending=True).do("strike")
        self.tick += 1
        self.running &= self.tick < self.settings["minutes"] * 60 * SECOND

    def outcome(self) -> dict[str, float]:
        return {
            "survived": self.castle.alive,
            "lasted": self.tick // SECOND,
            "raids": self.raids,
            "monsters_slain": self.monsters_slain,
            "heroes_lost": self.heroes_lost,
            "buildings_lost": self.buildings_lost,
            "castle_damage": self.castle.row["hp"] - self.castle.health,
            "final_guild": len(self.heroes) if self.castle.alive else 0,
        }
