"""Heroes: how they stroll, fight, flee, rest and gain levels."""

from __future__ import annotations

import math
from enum import Enum, auto
from typing import TYPE_CHECKING

from benchmarks.mesa_kingdom.pieces import SECOND, Row, Walker

if TYPE_CHECKING:
    from benchmarks.mesa_kingdom.buildings import Building, Guild
    from benchmarks.mesa_kingdom.model import Kingdom
    from benchmarks.mesa_kingdom.monsters import Monster

MELEE_RANGE = 3
DRINK_BELOW, FLEE_BELOW = 0.5, 0.3
POTION, FREE_POTION_EVERY = 40, 600
SHELTER_PLACES = 3
SKILL_LEVELS, TOP_LEVEL = (3, 6, 10, 15), 20
HELPERS, HELP_RADIUS = 3, 6


class Errand(Enum):
    STROLL = auto()
    ANSWER_ALARM = auto()
    FLEE = auto()
    REST = auto()


class Hero(Walker):
    turn_every = 2

    def __init__(self, model: Kingdom, row: Row, guild: Guild, slot: int) -> None:
        super().__init__(model, model.hero_space, guild.pos, SECOND / model.settings["conduct.speed"])
        self.row, self.guild, self.slot = row, guild, slot
        self.stats = {
            stat: self.random.randint(row[f"{stat}_min"], row[f"{stat}_max"])
            for stat in ("hp", "str", "agi", "int")
        }
        self.level, self.experience = 1, 0.0
        self.health = self.max_health = 0.0
        self.work_out_stats()
        self.target: Monster | None = None
        self.shelter: Building | None = None
        self.hurt = self.has_potion = False
        self.free_potion_due = 0
        self.choose_errand()
        model.heroes.add(self)
        model.hero_shifts[slot % self.turn_every].add(self)

    def work_out_stats(self) -> None:
        settings, gained = self.model.settings, self.level - 1

        def skills(effect: str) -> list[float]:
            return [self.row[f"level_{level}.{effect}"] for level in SKILL_LEVELS if level <= self.level]

        attack = self.stats[self.row["atk_from"]] * settings["growth.atk_per_point"]
        attack += gained * settings["growth.atk_per_level"] + sum(skills("atk_plus"))
        self.attack = attack * math.prod(skills("atk_times"))
        self.defence = settings["growth.base_def"] + gained * settings["growth.def_per_level"]
        self.defence += sum(skills("def_plus"))
        self.dodge = min(0.7, 0.1 + 0.01 * self.stats["agi"] + sum(skills("dodge")))
        self.critical_chance = sum(skills("crit"))
        most = (self.stats["hp"] + gained * settings["growth.hp_per_level"]) * math.prod(skills("hp_times"))
        self.health = min(most, self.health + max(0, most - self.max_health))
        self.max_health = most

    @property
    def exposed(self) -> bool:
        return self.alive and self.errand is not Errand.REST

    @property
    def fighting(self) -> bool:
        return self.target is not None and self.target.alive

    def step(self) -> None:
        if self.errand is Errand.REST:
            return
        if self.hurt:
            self.tend_wounds()
        if not self.fighting:
            self.target = None
            if self.errand is not Errand.FLEE and self.model.monsters:
                self.target = self.nearest(self.within(self.row["sight"], self.model.monster_space))
        if self.model.tick < self.step_due:
            return
        if self.target:
            self.pursue(self.target)
        elif self.model.tick >= self.linger_until:
            self.run_errand()

    def tend_wounds(self) -> None:
        self.hurt = False
        if self.has_potion and self.health < DRINK_BELOW * self.max_health:
            self.has_potion, self.health = False, min(self.max_health, self.health + POTION)
        if self.health < FLEE_BELOW * self.max_health and self.book_shelter():
            self.errand, self.target, self.linger_until = Errand.FLEE, None, 0

    def book_shelter(self) -> bool:
        if not self.shelter:
            own = (self.guild, self.model.castle)
            self.shelter = self.nearest(
                [one for one in own if one.alive and len(one.guests) < SHELTER_PLACES]
            )
            if self.shelter:
                self.shelter.guests.append(self)
        return self.shelter is not None

    def leave_shelter(self) -> None:
        self.shelter.guests.remove(self)
        self.shelter = None
        self.choose_errand()

    def pursue(self, target: Monster) -> None:
        distance = self.distance_to(target)
        if distance > self.model.settings["conduct.pursuit"]:
            self.target = None
        elif distance > self.row["range"]:
            self.walk_towards(target.pos)

    def run_errand(self) -> None:
        if self.shelter and self.distance_to(self.shelter) <= 1:
            self.errand = Errand.REST
        elif self.shelter:
            self.walk_towards(self.shelter.pos)
        elif math.dist(self.pos, self.goal) <= (1 if self.errand is Errand.ANSWER_ALARM else 0):
            self.choose_errand()
        else:
            self.walk_towards(self.goal)

    def choose_errand(self) -> None:
        settings = self.model.settings
        if self.health < settings["conduct.rest_below"] * self.max_health and self.book_shelter():
            self.errand, self.target, self.linger_until = Errand.FLEE, None, 0
        else:
            self.errand = Errand.STROLL
            self.goal = self.model.spot_between(self.model.castle.radius, self.row["roam"])
            self.linger_until = self.model.tick + settings["conduct.linger"] * SECOND

    def hear_alarm(self, building: Building, attacker: Monster) -> None:
        if self.errand is Errand.STROLL and self.distance_to(building) <= self.row["alarm"]:
            self.errand, self.goal, self.linger_until = Errand.ANSWER_ALARM, attacker.pos, 0

    def rest(self) -> None:
        if self.errand is not Errand.REST:
            return
        if not self.has_potion and self.model.tick >= self.free_potion_due:
            self.has_potion, self.free_potion_due = True, self.model.tick + FREE_POTION_EVERY
        self.health = min(self.max_health, self.health + self.model.settings["conduct.rest_rate"])
        if self.health == self.max_health:
            self.leave_shelter()

    def strike(self) -> None:
        if not self.fighting or self.distance_to(self.target) > self.row["range"]:
            return
        damage = 2 * self.attack if self.row["range"] <= MELEE_RANGE else self.attack
        if self.random.random() < self.critical_chance:
            damage *= self.model.settings["combat.crit"]
        if self.target.take_hit(damage):
            self.learn(self.target.row["xp"] / 5)
            if not self.target.alive:
                self.share_kill(self.target.row["xp"])

    def share_kill(self, experience: float) -> None:
        near = self.within(HELP_RADIUS, self.model.hero_space)
        helpers = [hero for hero in near if hero is not self and hero.target][:HELPERS]
        self.learn(0.6 * experience if helpers else experience)
        for helper in helpers:
            helper.learn(0.4 * experience / len(helpers))

    def learn(self, experience: float) -> None:
        self.experience += experience
        while self.level < TOP_LEVEL and self.experience >= (cost := 40 * 1.6 ** (self.level - 1)):
            self.experience -= cost
            self.level += 1
            self.work_out_stats()

    def take_blow(self, monster: Monster) -> None:
        if self.errand is not Errand.FLEE and (
            not self.fighting
            or self.distance_to(self.target) > max(self.row["range"], self.distance_to(monster))
        ):
            self.target = monster
        if self.random.random() < self.dodge:
            return
        self.health -= max(1, 2 * (monster.row["atk"] + self.random.randint(0, 2)) - self.defence)
        self.hurt = True
        if self.health <= 0:
            self.remove()

    def remove(self) -> None:
        super().remove()
        if self.shelter:
            self.shelter.guests.remove(self)
        self.guild.lose(self)
        self.model.heroes_lost += 1
        self.model.heroes.remove(self)
        self.model.hero_shifts[self.slot % self.turn_every].remove(self)
