"""Heroes: how they weigh a fight, hunt, flee, rest and gain levels."""

from __future__ import annotations

import math
from enum import Enum, auto
from typing import Any

from benchmarks.mesa_kingdom.pieces import SECOND, Point, Row, Walker

MELEE_RANGE, MONSTER_DODGE = 3, 0.05
POTION, FREE_POTION_EVERY, BEDS = 40, 600, 3
SKILL_LEVELS, TOP_LEVEL = (3, 6, 10, 15), 20
HELPERS, HELP_RADIUS = 3, 6
PROVOKED, VISIBLE, RECONSIDER, FEARED_RADIUS = 10, 50, 150, 12


class Activity(Enum):
    IDLE = auto()
    STROLL = auto()
    HUNT = auto()
    WITHDRAW = auto()
    FLEE = auto()
    REST = auto()


GOING_HOME = (Activity.WITHDRAW, Activity.FLEE, Activity.REST)


class Hero(Walker):
    turn_every = 2

    def __init__(self, model: Any, row: Row, guild: Any) -> None:
        super().__init__(model, guild.pos, SECOND / model.settings["conduct.speed"], model.heroes)
        self.row, self.home, self.is_guard = row, guild, row["calling"] == "guard"
        self.stats = {
            stat: self.random.randint(row[f"{stat}_min"], row[f"{stat}_max"])
            for stat in ("hp", "str", "agi", "int")
        }
        self.safety = self.random.uniform(row["safety_min"], row["safety_max"])
        self.level, self.experience, self.health, self.max_health = 1, 0.0, 0.0, 0.0
        self.work_out_stats()
        self.target = self.quarry = self.bed = None
        self.activity, self.goal, self.reach, self.feared = Activity.IDLE, self.pos, 0.0, self.pos
        self.hurt, self.leaves_at = False, math.inf
        self.potions = self.free_potion_due = self.flight_rolls = self.counted_until = 0
        self.provoked_until = self.feared_until = self.linger_until = self.reconsider_at = 0
        model.hero_shifts[self.slot % self.turn_every].append(self)
        self.come_out()

    def come_out(self) -> None:
        self.model.exposed.append(self)
        self.next_look = 0
        for monster in self.model.monsters:
            monster.next_turn = monster.next_look = 0

    def work_out_stats(self) -> None:
        settings = self.model.settings

        def skills(effect: str) -> list[float]:
            return [self.row[f"level_{level}.{effect}"] for level in SKILL_LEVELS if level <= self.level]

        attack = self.stats[self.row["atk_from"]] * settings["growth.atk_per_point"] + sum(skills("atk_plus"))
        self.damage = attack * math.prod(skills("atk_times")) * (2 if self.row["range"] <= MELEE_RANGE else 1)
        self.defence = settings["growth.base_def"] + sum(skills("def_plus"))
        self.dodge = min(0.7, 0.1 + 0.01 * self.stats["agi"] + sum(skills("dodge")))
        self.critical_chance = sum(skills("crit"))
        most = (self.stats["hp"] + (self.level - 1) * settings["growth.hp_per_level"]) * math.prod(
            skills("hp_times")
        )
        self.health = min(most, self.health + max(0, most - self.max_health))
        self.max_health = most

    @property
    def exposed(self) -> bool:
        return self.alive and self.activity is not Activity.REST

    @property
    def needs_rest(self) -> bool:
        return self.health < self.row["retreat_below"] * self.max_health

    @property
    def rolls_due(self) -> int:
        under = 0.5 - self.health / self.max_health + 1e-9
        return int(under * 10) + 1 if under >= 0 else 0

    def begin(self, activity: Activity, goal: Point = (0, 0), reach: float = 0) -> None:
        if self.bed:
            self.bed.guests.remove(self)
        self.activity, self.goal, self.reach = activity, goal, reach
        self.quarry = self.bed = None
        self.next_turn = self.linger_until = 0

    def step(self) -> None:
        tick = self.model.tick
        if self.activity is Activity.REST:
            self.next_turn = math.inf
            return
        if self.hurt:
            self.tend_wounds()
        if tick >= self.next_look:
            self.reweigh(self.target) if self.target else self.look_round()
        bored = self.activity is Activity.STROLL and tick >= self.reconsider_at
        if (bored or self.activity is Activity.IDLE) and not self.target:
            self.choose()
        if tick >= self.step_due:
            self.move()
        busy = self.target or self.activity is Activity.IDLE
        self.next_turn = 0 if busy else min(self.next_look, max(self.step_due, self.linger_until))

    def tend_wounds(self) -> None:
        settings, row, self.hurt = self.model.settings, self.row, False
        if self.potions and self.health < self.max_health / 2:
            self.potions, self.health = 0, min(self.max_health, self.health + POTION)
        if self.activity is Activity.FLEE or not (self.target or self.model.tick < self.provoked_until):
            return
        caution = self.safety - (row["safety_min"] + row["safety_max"]) / 2
        readiness = row["readiness"] * (1 + settings["conduct.flight_safety"] * caution)
        while self.flight_rolls < self.rolls_due:
            chance = settings["conduct.flight_chance"] + settings["conduct.flight_rise"] * self.flight_rolls
            self.flight_rolls += 1
            if self.random.random() < readiness * chance:
                self.fear(self.pos)
                self.seek_rest()
                return

    def fear(self, place: Point) -> None:
        self.feared, self.feared_until = (
            place,
            self.model.tick + self.model.settings["daring.memory"] * SECOND,
        )

    def seek_rest(self) -> None:
        self.begin(Activity.FLEE, self.home.pos, self.home.radius + 1)
        self.target = None
        if len(self.home.guests) < BEDS:
            self.bed = self.home
            self.home.guests.append(self)

    def might(self, defence: float) -> tuple[float, float]:
        raw = self.damage * (1 + self.critical_chance * (self.model.settings["combat.crit"] - 1))
        return self.health + POTION * self.potions, max(1, raw - defence) * (1 - MONSTER_DODGE)

    def is_up_against(self, monster: Any) -> bool:
        near = math.dist(self.pos, monster.pos) <= self.model.settings["daring.company"]
        return self.activity not in GOING_HOME and (near or self.quarry is monster)

    def dares(self, monster: Any, share: float = 1) -> bool:
        settings, from_castle = self.model.settings, math.hypot(*monster.pos)
        if self.is_guard and from_castle <= self.model.town_radius:
            return True
        foes, foes_health, hit, defence, party_health, party_damage = monster.odds()
        health, damage = self.might(defence)
        if self.is_up_against(monster):
            ours = max(health, party_health) * max(damage, party_damage)
        else:
            ours = (health + party_health) * (damage + party_damage)
        share *= settings["daring.odds"] + settings["daring.per_safety"] * self.safety
        share *= 1 + settings["daring.per_distance"] * from_castle / 100
        if self.model.tick < self.feared_until and math.dist(self.feared, monster.pos) <= FEARED_RADIUS:
            share *= settings["daring.feared"]
        return ours >= share * foes_health * foes * max(1, hit - self.defence) * (1 - self.dodge)

    def reweigh(self, target: Any) -> None:
        tick, settings = self.model.tick, self.model.settings
        self.next_look = tick + self.model.rethink
        target.be_seen()
        if tick < self.provoked_until:
            return
        if (
            tick >= self.provoked_until - PROVOKED + VISIBLE
            and self.distance_to(target) > settings["conduct.pursuit"]
        ):
            self.target, self.next_look = None, 0
        elif not self.dares(target, settings["daring.give_up"]):
            self.withdraw()

    def look_round(self) -> None:
        monster, distance = self.nearest(self.model.monsters)
        self.next_look = self.wake_time(distance - self.row["sight"])
        if distance > self.row["sight"]:
            return
        monster.be_seen()
        if self.activity is Activity.FLEE:
            return
        if self.activity is Activity.WITHDRAW and self.model.tick < self.counted_until:
            return  # the totals still hold it
        if self.dares(monster):
            self.target, self.next_look = monster, self.model.tick + self.model.rethink
            if self.activity is Activity.WITHDRAW:
                self.begin(Activity.IDLE)
        elif self.activity is not Activity.WITHDRAW:
            self.withdraw()

    def withdraw(self) -> None:
        self.target, self.next_look = None, 0
        if self.needs_rest:
            self.seek_rest()
        elif self.distance_to(self.home) > self.row["sight"]:
            self.begin(Activity.WITHDRAW, self.home.pos, self.home.radius + 1)
            self.reconsider_at = self.model.tick + RECONSIDER
            self.counted_until = self.model.tick + self.model.rethink
        else:
            self.begin(Activity.STROLL, self.pos)
            self.linger_until = self.reconsider_at = self.model.tick + self.model.rethink

    def choose(self) -> None:
        model, tired = self.model, self.needs_rest
        self.reconsider_at, self.flight_rolls = (
            model.tick + RECONSIDER,
            min(self.flight_rolls, self.rolls_due),
        )
        sighted = [] if tired else [one for one in model.monsters if model.tick < one.hunted_until]
        for monster in sorted(sighted, key=lambda one: math.dist(self.pos, one.seen_at)):
            nearby = (
                not self.is_guard and math.dist(self.pos, monster.seen_at) <= model.settings["conduct.nearby"]
            )
            if nearby or math.hypot(*monster.seen_at) <= model.town_radius:
                if self.dares(monster):
                    self.hunt(monster)
                    return
                tired = self.health < self.max_health
        if tired:
            self.seek_rest()
        elif self.activity is not Activity.STROLL:
            roam = self.row["roam"] * (1 if self.is_guard else 1.15)
            self.begin(Activity.STROLL, model.spot_between(model.castle.radius, roam))
            self.linger_until = model.tick + model.settings["conduct.linger"] * SECOND

    def hunt(self, monster: Any) -> None:
        self.begin(Activity.HUNT, monster.seen_at, 1)
        self.quarry = monster

    def move(self) -> None:
        if self.target:
            if self.distance_to(self.target) > self.row["range"]:
                self.walk_towards(self.target.pos)
        elif self.model.tick < self.linger_until:
            return
        elif math.dist(self.pos, self.goal) > self.reach + 1e-6:
            self.walk_towards(self.goal)
        elif self.bed:
            self.activity = Activity.REST
            self.model.exposed.remove(self)
        elif self.activity is Activity.FLEE:
            self.seek_rest()
            self.linger_until = self.model.tick + SECOND
        else:
            if self.quarry and self.quarry.seen_at == self.goal:
                self.quarry.hunted_until = 0
            self.begin(Activity.IDLE)

    def live_a_second(self) -> None:
        tick = self.model.tick
        while self.level < TOP_LEVEL and self.experience >= (cost := 40 * 1.6 ** (self.level - 1)):
            self.experience -= cost
            self.level += 1
            self.stats[self.row["atk_from"]] += self.random.randint(*self.model.main_gain)
            self.stats["agi"] += self.random.randint(*self.model.second_gain) * (
                self.row["atk_from"] == "str"
            )
            self.work_out_stats()
        if self.home is self.model.castle:
            self.model.rehouse(self)
        if tick >= self.leaves_at:
            self.remove()
        elif self.activity is Activity.REST:
            if not self.potions and tick >= self.free_potion_due:
                self.potions, self.free_potion_due = 1, tick + FREE_POTION_EVERY
            self.health = min(self.max_health, self.health + self.model.settings["conduct.rest_rate"])
            if self.health == self.max_health:
                self.get_up()
        elif self.activity is Activity.WITHDRAW and tick >= max(self.reconsider_at, self.provoked_until):
            self.begin(Activity.IDLE)

    def get_up(self) -> None:
        if self.activity is Activity.REST:
            self.come_out()
        self.begin(Activity.IDLE)

    def strike(self) -> None:
        target = self.target
        if target and target.alive and self.distance_to(target) <= self.row["range"]:
            critical = self.random.random() < self.critical_chance
            if target.take_hit(self.damage * (self.model.settings["combat.crit"] if critical else 1), self):
                self.experience += target.row["xp"] / 5

    def share_kill(self, experience: float) -> None:
        others = [hero for hero in self.model.heroes if hero is not self and hero.target]
        helpers = [hero for hero in others if self.distance_to(hero) <= HELP_RADIUS][:HELPERS]
        self.experience += 0.6 * experience if helpers else experience
        for helper in helpers:
            helper.experience += 0.4 * experience / len(helpers)

    def take_attack(self, monster: Any) -> None:
        tick = self.model.tick
        answering = self.target and tick < self.provoked_until
        if self.activity not in GOING_HOME and (
            not answering or self.distance_to(self.target) > max(self.row["range"], self.distance_to(monster))
        ):
            self.target, self.next_look = monster, 0
        if self.target in (None, monster):
            self.provoked_until = tick + PROVOKED
        self.next_turn = 0
        if self.random.random() < self.dodge:
            return
        raw = monster.multiplier * (monster.row["atk"] + self.random.randint(0, 2))
        self.health -= max(1, raw - self.defence)
        self.hurt = True
        if self.health <= 0:
            self.model.heroes_lost += 1
            self.remove()
            for hero in self.model.heroes:
                if hero.distance_to(self) <= hero.row["sight"]:
                    hero.fear(self.pos)

    def remove(self) -> None:
        if self.exposed:
            self.model.exposed.remove(self)
        self.begin(Activity.IDLE)
        self.alive = False
        self.home.housed -= 1
        self.model.heroes.remove(self)
        self.model.hero_shifts[self.slot % self.turn_every].remove(self)
        super().remove()
