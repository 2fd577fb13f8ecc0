"""Lairs, and the raiders that they send."""

from __future__ import annotations

import math
from itertools import cycle, islice
from typing import Any

from benchmarks.mesa_kingdom.heroes import MONSTER_DODGE, Activity, Hero
from benchmarks.mesa_kingdom.pieces import CLOSING, SECOND, Piece, Point, Row, Walker

HUNTED = 900


class Lair(Piece):
    def __init__(self, model: Any, row: Row, place: Point) -> None:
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
        for watcher in (*self.model.heroes, *self.model.buildings):
            watcher.next_turn = watcher.next_look = 0
        self.next_raid += self.row["raid_every_s"] * SECOND
        self.size = min(self.size + 1, self.row["max_size"])


class Monster(Walker):
    turn_every = 4

    def __init__(self, model: Any, row: Row, start: Point) -> None:
        turns_per_step = max(1, max(1, math.floor(3 / row["speed"])) / 1.3)
        super().__init__(model, start, self.turn_every * turns_per_step, model.monsters)
        self.row, self.health, self.seen_at = row, row["hp"], start
        self.multiplier = model.settings["combat.monster_shot"] if row["range"] > 3 else 2
        self.hero = self.building = self.objective = None
        self.next_town_look = self.hunted_until = self.weighed_until = 0
        model.monster_shifts[self.slot % self.turn_every].append(self)

    def step(self) -> None:
        tick, sight = self.model.tick, self.row["sight"]
        if self.hero and not (self.hero.exposed and self.distance_to(self.hero) <= sight):
            self.hero, self.next_town_look = None, 0
        if not self.hero and tick >= self.next_look:
            hero, distance = self.nearest(self.model.exposed)
            self.hero, self.next_look = hero if distance <= sight else None, self.wake_time(distance - sight)
        if not self.hero and tick >= self.next_town_look:
            self.look_at_town()
        goal = self.hero or self.building or self.objective
        if tick >= self.step_due and self.distance_to(goal) > self.row["range"]:
            self.walk_towards(goal.pos)
        self.next_turn = min(self.next_look, self.next_town_look, self.step_due)

    def look_at_town(self) -> None:
        sight = self.row["sight"]
        town = [(one.priority, self.distance_to(one), one) for one in self.model.buildings]
        self.objective = self.objective or min(town, key=lambda entry: entry[1])[2]
        unseen = min(distance + one.radius - one.row["sight"] for _, distance, one in town)
        if unseen <= 0:
            self.be_seen()
        seen = [entry for entry in town if entry[1] <= sight]
        _, distance, self.building = min(seen, key=lambda entry: entry[:2], default=(0, math.inf, None))
        gap = min(unseen, min(entry[1] for entry in town) - sight)
        self.next_town_look = math.inf if distance <= self.row["range"] else self.wake_time(gap, CLOSING / 3)

    def be_seen(self) -> None:
        self.seen_at, self.hunted_until = self.pos, self.model.tick + HUNTED

    def odds(self) -> tuple[float, ...]:
        """Total its pack and the heroes up against it. All heroes share the answer for a while."""
        model = self.model
        if model.tick >= self.weighed_until:
            self.weighed_until, reach = model.tick + model.rethink, model.settings["daring.pack"]
            pack = [one for one in model.monsters if math.dist(self.pos, one.pos) <= reach]
            hit = sum(one.multiplier * (one.row["atk"] + 1) for one in pack) / len(pack)
            defence = sum(one.row["def"] for one in pack) / len(pack)
            party = [hero.might(defence) for hero in model.heroes if hero.is_up_against(self)]
            totals = map(sum, zip((0, 0), *party, strict=True))
            self.weighed = (len(pack), sum(one.health for one in pack), hit, defence, *totals)
        return self.weighed

    def strike(self) -> None:
        target = self.hero or self.building
        if (
            target
            and (target.exposed if self.hero else target.alive)
            and self.distance_to(target) <= self.row["range"]
        ):
            self.be_seen()
            target.take_attack(self)

    def take_hit(self, raw_damage: float, attacker: Hero | None) -> bool:
        """Suffer an attack, and say whether it landed."""
        if self.random.random() < MONSTER_DODGE:
            return False
        self.health -= max(1, raw_damage - self.row["def"])
        if self.health <= 0:
            if attacker:
                attacker.share_kill(self.row["xp"])
            self.remove()
        return True

    def remove(self) -> None:
        model, self.alive = self.model, False
        model.monsters_slain += 1
        model.monsters.remove(self)
        model.monster_shifts[self.slot % self.turn_every].remove(self)
        for hero in model.heroes:
            if hero.target is self:
                hero.target, hero.next_turn, hero.next_look, hero.reconsider_at = None, 0, 0, 0
            if hero.quarry is self:
                hero.begin(Activity.IDLE)
        super().remove()
