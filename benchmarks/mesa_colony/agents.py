"""Citizens and raiders, and what each does on its turn. Times are in ticks."""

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
LOW_HEALTH = 0.2
RECRUIT_SKILL = 5

SWORDS = {"wood": 6, "stone": 7, "iron": 8, "diamond": 9, "netherite": 10}
ARMOUR_AND_TOUGHNESS = {
    "leather": (7, 0),
    "gold": (11, 0),
    "chain": (12, 0),
    "iron": (15, 0),
    "diamond": (20, 8),
    "netherite": (20, 12),
}


@dataclass(frozen=True)
class Research:
    health: int
    damage: float
    armour: float
    ignore_chance: float
    spared_in_retreat: float
    advanced: bool
    """Shields, retreat and critical hits."""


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


@dataclass
class Post:
    """A guard's place, which outlives its holder."""

    job: type[Guard]
    in_tower: bool
    guard: Guard | None = None
    days_vacant: int = 0


class Fighter(Agent):
    model: Colony
    shoots = False

    def __init__(self, model: Colony) -> None:
        super().__init__(model)
        self.health = self.max_health = self.armour = self.toughness = 0.0
        self.next_turn = self.safe_until = 0.0
        self.target: Fighter | None = None
        self.attackers: list[Fighter] = []

    def step(self) -> None:
        if self.next_turn < self.model.tick + STEP:
            self.take_turn()

    def take_turn(self) -> None:
        raise NotImplementedError

    def take_hit(self, damage: float, arrow: bool) -> None:
        raise NotImplementedError

    def pick_target(self, candidates: Sequence[Fighter]) -> None:
        if not candidates:
            return
        first = self.random.randrange(len(candidates))
        room = self.model.settings["battle.melee_room"]
        for offset in range(len(candidates)):
            candidate = candidates[(first + offset) % len(candidates)]
            if self.shoots or sum(not attacker.shoots for attacker in candidate.attackers) < room:
                self.target = candidate
                candidate.attackers.append(self)
                return

    def drop_target(self) -> None:
        if self.target:
            self.target.attackers.remove(self)
            self.target = None

    def disengage(self) -> None:
        self.drop_target()
        for attacker in self.attackers:
            attacker.target = None
        self.attackers.clear()

    def after_armour(self, damage: float) -> float:
        points = max(self.armour / 5, self.armour - damage / (2 + self.toughness / 4))
        return damage * (1 - min(20, points) / 25)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability


class Raider(Fighter):
    def __init__(self, model: Colony, landing: Landing, kind: RaiderKind) -> None:
        super().__init__(model)
        level, modifier = model.raid_level, model.modifier
        self.landing, self.kind, self.shoots = landing, kind, kind.shoots
        self.health = min(1024, max(1, (10 + 0.025 * level) * modifier * kind.health))
        self.armour = min(30, modifier * kind.armour + kind.worn_armour)
        damage = min(20, 2 + modifier * min(3, level // 400) + kind.extra_damage)
        self.damage = math.ceil(damage) if self.shoots else damage
        self.stray = self.chance(model.settings["battle.stray_share"])
        self.loaded = not (self.stray and self.chance(model.settings["battle.unloaded_share"]))
        self.next_turn = math.inf
        if not self.stray:
            self.join_fight()

    def join_fight(self) -> None:
        self.stray = False
        self.next_turn = self.model.tick + self.random.randrange(SEARCH_INTERVAL)
        self.landing.fighting.append(self)

    def take_turn(self) -> None:
        if not self.target:
            self.pick_target(self.landing.defenders)
        if not self.target and self.chance(self.model.find_chance):
            self.pick_target(self.model.raid.civilians)
        if self.target:
            self.target.take_hit(self.damage, self.shoots)
            self.next_turn += 65 if self.shoots else 35
        else:
            self.next_turn += SEARCH_INTERVAL

    def take_hit(self, damage: float, arrow: bool) -> None:
        if self.model.tick < self.safe_until:
            return
        self.safe_until = self.model.tick + STEP
        self.health -= self.after_armour(damage)
        if self.health <= 0:
            self.die()

    def die(self) -> None:
        self.model.raid.killed += 1
        self.model.raid.tomes += sum(self.chance(self.kind.tome_chance) for _ in range(self.kind.loot_draws))
        self.remove()

    def remove(self) -> None:
        self.disengage()
        self.landing.raiders.remove(self)
        if not self.stray:
            self.landing.fighting.remove(self)
        super().remove()


class Citizen(Fighter):
    fleeing = False

    def take_hit(self, damage: float, arrow: bool) -> None:
        if self.model.tick < self.safe_until or self.model.raid.over or not self.hit_lands(arrow):
            return
        self.safe_until = self.model.tick + STEP
        self.suffer(min(damage, 0.2 * self.max_health))
        if self.health < 1e-9:  # five capped hits kill, whatever the rounding
            self.die()

    def hit_lands(self, arrow: bool) -> bool:
        if arrow:
            return self.chance(self.model.settings["battle.raider_accuracy"])
        return not self.fleeing or self.chance(self.model.settings["battle.chase_share"])

    def suffer(self, damage: float) -> None:
        self.health -= damage

    def die(self) -> None:
        self.disengage()
        self.remove()


class Civilian(Citizen):
    fleeing = True

    def __init__(self, model: Colony, adult: bool = True) -> None:
        super().__init__(model)
        self.adult = adult
        self.max_health = 20 + model.research.health

    def rest(self) -> None:
        self.health, self.safe_until = self.max_health, 0

    def die(self) -> None:
        super().die()
        self.model.raid.civilians.remove(self)
        self.model.raid.count_death(guard=False)


class Guard(Citizen):
    interval: int
    researched_armour = True

    def __init__(self, model: Colony, post: Post, veteran: bool) -> None:
        super().__init__(model)
        self.post, post.guard = post, self
        self.hired_on = -math.inf if veteran else model.days
        self.armour, self.toughness = ARMOUR_AND_TOUGHNESS[model.settings["guards.armour"]]
        if self.researched_armour:
            self.armour = min(30, math.floor(self.armour * model.research.armour))

    def deploy(self, landing: Landing) -> None:
        settings = self.model.settings
        days, needed = self.model.days - self.hired_on, settings["recovery.skill_days"]
        learnt = 1 if days >= needed else days / needed
        self.skill = int(RECRUIT_SKILL + (settings["guards.skill"] - RECRUIT_SKILL) * learnt + 0.5)
        level = settings["guards.tower_level" if self.post.in_tower else "guards.barracks_level"]
        base = 20 + self.model.research.health + 2 * level + 20 * self.post.in_tower
        self.health = self.max_health = (base + self.class_health()) * settings["server.guard_health"]
        self.fleeing, self.safe_until, self.next_turn = False, 0, self.model.tick
        self.set_out_for(landing)

    def class_health(self) -> float:
        return 0

    def set_out_for(self, landing: Landing) -> None:
        settings = self.model.settings
        quick = self.chance(settings["battle.quick_share"])
        mean = settings["battle.quick_seconds" if quick else "battle.late_seconds"] * SECOND
        self.landing, self.present = landing, False
        self.next_turn += int(self.random.expovariate(1 / mean))

    def leave(self) -> None:
        self.disengage()
        self.landing.defenders.remove(self)
        self.present = False

    def take_turn(self) -> None:
        if self.fleeing:
            self.leave()
            self.fleeing, self.health = False, 0.75 * self.max_health
            self.next_turn += self.model.settings["battle.away_seconds"] * SECOND
            return
        if not self.present:
            self.present = True
            self.landing.defenders.append(self)
        if self.landing.fighting:
            self.attack()
            self.next_turn += self.interval
        elif landing := self.model.raid.next_fight(self.landing):
            self.leave()
            self.set_out_for(landing)
        else:
            next_colony_tick = (self.model.tick // COLONY_TICK + 1) * COLONY_TICK
            self.next_turn = next_colony_tick + self.random.randrange(self.interval)

    def attack(self) -> None:
        if not self.target:
            self.pick_target(self.landing.fighting)
        if self.target and (damage := self.damage()):
            self.target.take_hit(damage * self.model.settings["server.guard_damage"], self.shoots)

    def damage(self) -> float:
        raise NotImplementedError

    def boosted(self, damage: float) -> float:
        damage += self.model.research.damage
        if self.health <= LOW_HEALTH * self.max_health:
            damage *= 2
        return damage * 1.5 if self.model.research.advanced and self.chance(1 / 6) else damage

    def suffer(self, damage: float) -> None:
        research = self.model.research
        if self.fleeing:
            damage *= 1 - research.spared_in_retreat
        self.health -= self.after_shield(self.after_armour(damage))
        if research.advanced and not self.fleeing and self.health < LOW_HEALTH * self.max_health:
            self.fleeing = True
            self.drop_target()
            under_fire = self.model.settings["battle.retreat_seconds"] * SECOND
            self.next_turn = max(self.next_turn, self.model.tick + under_fire)

    def after_shield(self, damage: float) -> float:
        return damage

    def die(self) -> None:
        self.leave()
        self.remove()
        self.post.guard, self.post.days_vacant = None, 0
        self.model.raid.guards.remove(self)
        self.model.raid.count_death(guard=True)


class Knight(Guard):
    def deploy(self, landing: Landing) -> None:
        super().deploy(landing)
        self.interval = 5 * (max(16, 32 - self.skill // 3) // 5 + 1)

    def class_health(self) -> float:
        return 15 + self.skill

    def damage(self) -> float:
        return self.boosted(SWORDS[self.model.settings["guards.sword"]])

    def hit_lands(self, arrow: bool) -> bool:
        return super().hit_lands(arrow) and not self.chance(self.model.research.ignore_chance)

    def after_shield(self, damage: float) -> float:
        if self.model.research.advanced and self.chance(self.model.settings["battle.shield_share"]):
            return max(0.5, damage / 2)
        return damage


class Ranger(Guard):
    shoots = True
    interval = 65

    def damage(self) -> float:
        hits = self.chance(self.model.settings["battle.ranger_accuracy"])
        return 2 + self.boosted(self.skill / 5) if hits else 0


class Druid(Guard):
    interval = 45
    researched_armour = False

    def class_health(self) -> float:
        return 12 + self.skill / 2

    def attack(self) -> None:
        """Druids are bodies that deal no damage."""
