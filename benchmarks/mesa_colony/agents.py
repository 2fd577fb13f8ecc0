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
HEALING = 1 / 100
NO_HEALTH = 1e-9  # five capped hits kill, whatever the rounding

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


@dataclass(eq=False)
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
        self.health = self.max_health = self.armour = self.toughness = self.worst_hit = 0.0
        self.next_turn = self.hit_at = self.crowd = 0
        self.alive = True
        self.target: Fighter | None = None
        self.attackers: list[Fighter] = []

    def take_hit(self, damage: float, arrow: bool) -> None:
        raise NotImplementedError

    def pick_target(self, candidates: Sequence[Fighter]) -> None:
        count = len(candidates)
        first = int(self.model.draw() * count)
        for index in range(first - count, first):
            candidate = candidates[index]
            if self.shoots or candidate.crowd < self.model.melee_room:
                self.target = candidate
                candidate.attackers.append(self)
                candidate.crowd += not self.shoots
                return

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

    def wound(self, damage: float) -> None:
        """Of the hits in one step, only the largest counts."""
        if self.hit_at != self.model.tick:
            self.hit_at, self.worst_hit = self.model.tick, damage
            self.health -= damage
        elif damage > self.worst_hit:
            self.health -= damage - self.worst_hit
            self.worst_hit = damage


class Raider(Fighter):
    def __init__(self, model: Colony, landing: Landing, kind: RaiderKind) -> None:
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
        self.seen, self.caught_at = False, -1
        if not self.stray:
            self.start_within(SEARCH_INTERVAL + int(settings["battle.march_seconds"] * SECOND))

    def start_within(self, ticks: int) -> None:
        self.next_turn = self.model.tick + int(self.model.draw() * ticks)
        self.raid.raiders_due[self.next_turn // STEP].append(self)

    def join_fight(self) -> None:
        self.stray, self.seen = False, True
        self.landing.fighting.append(self)

    def approach(self) -> None:
        """End the march in the fight, or slip past it to a hut until a cry for help is answered."""
        model = self.model
        if self.caught_at < 0 and model.draw() < self.raid.slip_chance:
            self.pick_target(self.raid.civilians)
            if self.target:
                self.caught_at = model.tick + int(self.random.expovariate(1 / model.quick_ticks))
                return
        if self.caught_at <= model.tick:
            self.join_fight()

    def step(self) -> None:
        if not self.seen:
            self.approach()
        if not self.target:
            if self.seen and self.landing.defenders:
                self.pick_target(self.landing.defenders)
            if not self.target and self.model.draw() < self.model.find_chance:
                self.pick_target(self.raid.civilians)
        ticks = SEARCH_INTERVAL
        if self.target:
            ticks = self.interval
            self.target.take_hit(self.damage, self.shoots)
        self.next_turn += ticks
        if self.seen:
            self.raid.ticks_fought += ticks / len(self.landing.fighting)

    def take_hit(self, damage: float, arrow: bool) -> None:
        self.wound(self.after_armour(damage))
        if self.health <= 0:
            self.die()

    def die(self) -> None:
        self.raid.killed += 1
        for _ in range(self.kind.loot_draws):
            self.raid.tomes += self.model.draw() < self.kind.tome_chance
        self.remove()

    def remove(self) -> None:
        self.disengage()
        self.alive = False
        self.landing.raiders.remove(self)
        if self.seen:
            self.landing.fighting.remove(self)
        super().remove()


class Civilian(Fighter):
    def __init__(self, model: Colony) -> None:
        super().__init__(model)
        self.health = self.max_health = 20 + model.research.health
        model.civilians.append(self)

    def take_hit(self, damage: float, arrow: bool) -> None:
        model = self.model
        if model.draw() < (model.raider_accuracy if arrow else model.chase_share):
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


class Guard(Fighter):
    interval: int
    researched_armour = True
    ignore_chance = shield_share = 0.0

    def __init__(self, model: Colony, post: Post, veteran: bool) -> None:
        super().__init__(model)
        self.post, post.guard = post, self
        self.hired_on = -math.inf if veteran else model.days
        self.skill = 0
        self.armour, self.toughness = ARMOUR_AND_TOUGHNESS[model.settings["guards.armour"]]
        if self.researched_armour:
            self.armour = min(30, math.floor(self.armour * model.research.armour))

    def deploy(self, landing: Landing) -> None:
        model, settings = self.model, self.model.settings
        days, needed = model.days - self.hired_on, settings["recovery.skill_days"]
        learnt = 1 if days >= needed else days / needed
        skill = int(RECRUIT_SKILL + (settings["guards.skill"] - RECRUIT_SKILL) * learnt + 0.5)
        if skill != self.skill:
            self.skill = skill
            self.train()
        self.health, self.fleeing, self.hit_at = self.max_health, False, 0
        self.contact = landing.raid.contact_share * (1 - self.ignore_chance)
        self.set_out_for(landing, model.tick)
        landing.raid.guards_due[self.next_turn // STEP].append(self)

    def train(self) -> None:
        """Work out the stats that follow from skill."""
        settings = self.model.settings
        level = settings["guards.tower_level" if self.post.in_tower else "guards.barracks_level"]
        base = 20 + self.model.research.health + 2 * level + 20 * self.post.in_tower
        self.max_health = (base + self.class_health()) * settings["server.guard_health"]

    def class_health(self) -> float:
        return 0

    def set_out_for(self, landing: Landing, tick: int) -> None:
        model = self.model
        mean = model.quick_ticks if model.draw() < model.quick_share else model.late_ticks
        self.landing, self.present = landing, False
        self.next_turn = tick + int(-mean * math.log(1 - model.draw()))

    def leave(self) -> None:
        if self.present:
            self.disengage()
            self.landing.defenders.remove(self)
            self.present = False

    def step(self) -> None:
        landing = self.landing
        if self.fleeing:
            self.flee()
        elif landing.fighting:
            if not self.present:
                self.present = True
                landing.defenders.append(self)
            self.attack()
            self.next_turn += self.interval
        else:
            tick = self.model.tick
            self.leave()
            self.set_out_for(landing.raid.next_landing(landing), tick + STEP)
            if self.health < self.max_health:
                self.health = min(self.max_health, self.health + HEALING * (self.next_turn - tick))

    def flee(self) -> None:
        if self.gets_away >= self.model.tick + STEP:
            self.next_turn = self.gets_away
            return
        self.leave()
        self.fleeing, self.health = False, 0.75 * self.max_health
        self.next_turn = self.model.tick + int(self.model.settings["battle.away_seconds"] * SECOND)

    def attack(self) -> None:
        if not self.target:
            self.pick_target(self.landing.fighting)
        if self.target and (damage := self.damage()):
            self.target.take_hit(damage * self.model.guard_damage, self.shoots)

    def damage(self) -> float:
        raise NotImplementedError

    def boosted(self, damage: float) -> float:
        research = self.model.research
        damage += research.damage
        if self.health <= LOW_HEALTH * self.max_health:
            damage *= 2
        return damage * 1.5 if research.advanced and self.model.draw() < 1 / 6 else damage

    def take_hit(self, damage: float, arrow: bool) -> None:
        model = self.model
        aim = model.raider_accuracy if arrow else model.chase_share if self.fleeing else 1
        if model.draw() >= aim * self.contact:
            return
        damage = min(damage, 0.2 * self.max_health)
        if self.fleeing:
            damage *= 1 - model.research.spared_in_retreat
        damage = self.after_armour(damage)
        self.wound(max(0.5, damage / 2) if model.draw() < self.shield_share else damage)
        if self.health < NO_HEALTH:
            self.die()
        elif model.research.advanced and not self.fleeing and self.health < LOW_HEALTH * self.max_health:
            self.fleeing = True
            self.drop_target()
            self.gets_away: int = model.tick + int(model.settings["battle.retreat_seconds"] * SECOND)

    def die(self) -> None:
        self.leave()
        self.remove()
        self.alive = False
        self.post.guard, self.post.days_vacant = None, 0
        self.model.vacant.append(self.post)
        self.model.raid.guards.remove(self)
        self.model.raid.count_death(guard=True)


class Knight(Guard):
    def train(self) -> None:
        super().train()
        settings, research = self.model.settings, self.model.research
        self.interval = 5 * (max(16, 32 - self.skill // 3) // 5 + 1)
        self.sword = SWORDS[settings["guards.sword"]]
        self.ignore_chance = research.ignore_chance
        self.shield_share = settings["battle.shield_share"] * research.advanced

    def class_health(self) -> float:
        return 15 + self.skill

    def damage(self) -> float:
        return self.boosted(self.sword)


class Ranger(Guard):
    shoots = True
    interval = 65

    def damage(self) -> float:
        return 2 + self.boosted(self.skill / 5) if self.model.draw() < self.model.ranger_accuracy else 0


class Druid(Guard):
    interval = 45
    researched_armour = False

    def class_health(self) -> float:
        return 12 + self.skill / 2

    def attack(self) -> None:
        """Druids are bodies that deal no damage."""
