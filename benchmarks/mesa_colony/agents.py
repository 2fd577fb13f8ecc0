"""Raiders and civilians, and what each does on its turn. Times are in ticks."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mesa import Agent

if TYPE_CHECKING:
    from benchmarks.mesa_colony.model import Colony
    from benchmarks.mesa_colony.raid import Landing

SECOND = 20
STEP = 10
COLONY_TICK = 500
SEARCH_INTERVAL = 80
NO_HEALTH = 1e-9  # five capped hits kill, whatever the rounding


@dataclass(frozen=True)
class Research:
    health: int
    damage: float
    armour: float
    ignore_chance: float
    spared_in_retreat: float
    advanced: bool
    """Shields, retreat, taunts and critical hits."""


RESEARCH_TIERS = (
    Research(0, 0, 1, 0, 0, advanced=False),
    Research(2, 0.5, 1.05, 0.05, 0, advanced=False),
    Research(4, 1, 1.1, 0.1, 0, advanced=False),
    Research(6, 1.5, 1.25, 0.25, 0.4, advanced=True),
    Research(8, 2, 1.5, 0.5, 0.75, advanced=True),
    Research(10, 4, 2, 0.5, 0.75, advanced=True),
)


@dataclass(frozen=True)
class RaiderKind:
    health: float = 1
    armour: float = 1
    worn_armour: int = 0
    extra_damage: int = 0
    shoots: bool = False
    tome_chance: float = 0
    loot_draws: int = 1


class Fighter(Agent):
    model: Colony
    shoots = False
    taunt, effort = 0, 1.0

    def __init__(self, model: Colony) -> None:
        super().__init__(model)
        self.health = self.max_health = self.armour = self.toughness = self.worst_hit = 0.0
        self.next_turn = self.hit_at = self.crowd = 0
        self.alive = True
        self.target: Fighter | None = None
        self.attackers: list[Fighter] = []

    def take_hit(self, damage: float, attacker: Fighter) -> None:
        raise NotImplementedError

    def has_room_at(self, other: Fighter) -> bool:
        return self.shoots or other.crowd < self.model.melee_room

    def aim_at(self, other: Fighter) -> None:
        self.target = other
        other.attackers.append(self)
        other.crowd += not self.shoots

    def pick_target(self, candidates: Sequence[Fighter]) -> None:
        count = len(candidates)
        first = int(self.model.draw() * count)
        for index in range(first - count, first):
            if self.has_room_at(candidates[index]):
                return self.aim_at(candidates[index])
        return None

    def drop_target(self) -> None:
        if self.target:
            self.target.attackers.remove(self)
            self.target.crowd -= not self.shoots
            self.target = None

    def disengage(self) -> None:
        self.drop_target()
        for attacker in self.attackers:
            attacker.target = None
        self.attackers.clear()
        self.crowd = 0

    def after_armour(self, damage: float) -> float:
        points = self.armour - damage / (2 + self.toughness / 4)
        if points < self.armour / 5:
            points = self.armour / 5
        return damage * (1 - points / 25 if points < 20 else 0.2)

    def wound(self, damage: float) -> float:
        """Return the health lost. Of the hits in one step, only the largest counts."""
        before = self.health
        if self.hit_at != self.model.tick:
            self.hit_at, self.worst_hit = self.model.tick, damage
            self.health -= damage
        elif damage > self.worst_hit:
            self.health -= damage - self.worst_hit
            self.worst_hit = damage
        return before - self.health


class Raider(Fighter):
    def __init__(self, model: Colony, landing: Landing, kind: RaiderKind, march: int) -> None:
        super().__init__(model)
        level, modifier, settings = model.raid_level, landing.raid.modifier, model.settings
        self.landing, self.raid, self.kind, self.shoots = landing, landing.raid, kind, kind.shoots
        self.health = min(1024, max(1, (10 + 0.025 * level) * modifier * kind.health))
        self.armour = min(30, modifier * kind.armour + kind.worn_armour)
        damage = min(20, 2 + modifier * min(3, level // 400) + kind.extra_damage)
        self.damage = math.ceil(damage) if self.shoots else damage
        self.interval = 65 if self.shoots else 35
        self.stray = model.draw() < settings["battle.stray_share"]
        self.loaded = not (self.stray and model.draw() < settings["battle.unloaded_share"])
        self.arrived, self.threat_lead = False, 0.0
        if not self.stray:
            self.march(march)

    def march(self, ticks: int) -> None:
        self.stray = False
        self.next_turn = self.model.tick + ticks + int(self.model.draw() * SEARCH_INTERVAL)
        self.raid.raiders_due[self.next_turn // STEP].append(self)

    def step(self) -> None:
        model, landing = self.model, self.landing
        if not self.arrived:
            if not landing.fighting:
                landing.roam()
            self.arrived = True
            landing.fighting.append(self)
        if landing.has_met and not landing.defenders:
            landing.roam()
        while landing.next_call <= model.tick:
            landing.call_defender()
        if not self.target:
            self.look_round()
        if not self.target:
            self.next_turn += SEARCH_INTERVAL
            return
        self.next_turn += self.interval
        knocked_back = self.hit_at + self.interval > model.tick
        if not knocked_back or model.draw() < model.contact_share:
            self.target.take_hit(self.damage, self)

    def look_round(self) -> None:
        """Take the defender with the highest threat, or else perhaps find a civilian."""
        draw, chosen, highest = self.model.draw, None, 0.0
        for defender in self.landing.defenders:
            if self.has_room_at(defender):
                threat = 3 + 4 * draw() + 2 * (1 - defender.health / defender.max_health)
                if threat > highest:
                    chosen, highest = defender, threat
        if chosen:
            self.aim_at(chosen)
            self.threat_lead = highest
        elif draw() < self.model.find_chance:
            self.landing.cry_for_help()
            self.threat_lead = 3 + 4 * draw()
            self.pick_target(self.raid.civilians)

    def take_hit(self, damage: float, attacker: Fighter) -> None:
        lost = self.wound(self.after_armour(damage) * attacker.effort)
        if self.health <= 0:
            self.die()
        elif attacker is self.target:
            self.threat_lead += lost + attacker.taunt
        else:
            self.threat_lead = (self.threat_lead if self.target else 0) - lost - attacker.taunt
            if self.threat_lead < 0 and self.has_room_at(attacker):
                self.drop_target()
                self.aim_at(attacker)
                self.threat_lead = -self.threat_lead

    def die(self) -> None:
        self.raid.killed += 1
        for _ in range(self.kind.loot_draws):
            self.raid.tomes += self.model.draw() < self.kind.tome_chance
        self.remove()

    def remove(self) -> None:
        self.disengage()
        self.alive = False
        self.landing.raiders.remove(self)
        if self.arrived:
            self.landing.fighting.remove(self)
        super().remove()


class Civilian(Fighter):
    def __init__(self, model: Colony) -> None:
        super().__init__(model)
        self.health = self.max_health = 20 + model.research.health
        model.civilians.append(self)

    def take_hit(self, damage: float, attacker: Fighter) -> None:
        model = self.model
        if model.draw() < (model.raider_accuracy if attacker.shoots else model.raid.chase_share):
            model.raid.wounded.append(self)
            self.wound(min(damage, 0.2 * self.max_health))
            if self.health < NO_HEALTH:
                self.die()

    def rest(self) -> None:
        self.health, self.hit_at = self.max_health, 0

    def die(self) -> None:
        self.disengage()
        self.remove()
        self.model.raid.count_death(guard=False)

    def remove(self) -> None:
        self.model.civilians.remove(self)
        if self in self.model.children:
            self.model.children.remove(self)
        super().remove()
