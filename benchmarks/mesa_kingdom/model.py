"""The kingdom of `skirmish.toml`: heroes and towers against lairs' raids on open grass. One step is one tick."""

import math
from collections.abc import Mapping
from typing import Any

from mesa import Model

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

        self.rethink = settings["daring.every"] * SECOND
        self.main_gain = settings["growth.main_least"], settings["growth.main_most"]
        self.second_gain = settings["growth.second_least"], settings["growth.second_most"]

        # Plain lists, which are quicker than Mesa's sets of weak references.
        self.heroes, self.exposed, self.monsters, self.buildings, self.lairs = ([] for _ in range(5))
        self.hero_shifts = [[] for _ in range(Hero.turn_every)]
        self.monster_shifts = [[] for _ in range(Monster.turn_every)]

        self.castle = Castle(self, self.row("buildings", "castle"), (0, 0))
        for entry in settings["level.town"]:
            self.build(*entry.split(" at "))
        self.measure_town()
        for kind in settings["map.lairs"]:
            self.place_lair(kind)

    def measure_town(self) -> None:
        edges = [math.hypot(*one.pos) + one.radius + one.row["sight"] for one in self.buildings[1:]]
        self.town_radius = max([self.castle.row["sight"], *edges])

    def rehouse(self, hero: Hero) -> None:
        """Move a hero whose guild is gone to another of its class, or else to the castle for a time."""
        guilds = [one for one in self.buildings if isinstance(one, Guild) and one.has_room]
        home, _ = hero.nearest(
            [one for one in guilds if self.row("heroes", one.row["guild.hero"]) is hero.row]
        )
        if home:
            hero.leaves_at = math.inf
        elif hero.home is not self.castle:
            hero.leaves_at = self.tick + SECOND * (300 if self.castle.housed < 3 else 100)
        hero.home.housed -= 1
        hero.home = home or self.castle
        hero.home.housed += 1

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
                self.lairs.append(Lair(self, self.row("lairs", kind), place))
                return

    def spot_between(self, nearest: float, farthest: float) -> Point:
        """Uniform over a ring round the castle."""
        distance = math.sqrt(self.random.uniform(nearest**2, farthest**2))
        angle = self.random.uniform(0, math.tau)
        return distance * math.cos(angle), distance * math.sin(angle)

    def step(self) -> None:
        tick = self.tick
        if tick % SECOND == 0:
            for lair in self.lairs:
                lair.step()
            for hero in list(self.heroes):
                hero.live_a_second()
            for building in self.buildings[1:]:
                building.step()
        for unit in self.monster_shifts[tick % Monster.turn_every] + self.hero_shifts[tick % Hero.turn_every]:
            if tick >= unit.next_turn:
                unit.step()
        if tick % SECOND == 0 and self.monsters:
            for hero in self.heroes:
                hero.strike()
            for monster in self.monsters:
                monster.strike()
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
