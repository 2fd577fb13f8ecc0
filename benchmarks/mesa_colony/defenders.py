"""Guards and players, and what each does on its turn. Times are in ticks."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from benchmarks.mesa_colony.agents import NO_HEALTH, SECOND, STEP, Fighter

if TYPE_CHECKING:
    from benchmarks.mesa_colony.model import Colony
    from benchmarks.mesa_colony.raid import Landing

LOW_HEALTH = 0.2
RECRUIT_SKILL = 5
HEALING = 1 / 100
SWORDS = {"wood": 6, "stone": 7, "iron": 8, "diamond": 9, "netherite": 10}
ARMOUR_AND_TOUGHNESS = {
    "leather": (7, 0),
    "gold": (11, 0),
    "chain": (12, 0),
    "iron": (15, 0),
    "diamond": (20, 8),
    "netherite": (20, 12),
}


@dataclass(eq=False)
class Post:
    """A guard's place, which outlives its holder."""

    job: type[Guard]
    in_tower: bool
    guard: Guard | None = None
    days_vacant: int = 0


class Defender(Fighter):
    """A guard or a player. One at its post takes no turns until a landing calls it."""

    interval: int
    healing = HEALING
    landing: Landing

    def muster(self) -> None:
        self.health, self.hit_at, self.left_at = self.max_health, 0, 0
        self.at_post, self.present, self.fleeing = True, False, False

    def join(self, landing: Landing) -> None:
        tick = self.model.tick
        self.health = min(self.max_health, self.health + self.healing * (tick - self.left_at))
        self.landing, self.at_post, self.present, self.next_turn = landing, False, True, tick + STEP
        landing.defenders.append(self)
        landing.raid.defenders_due[self.next_turn // STEP].append(self)

    def leave(self) -> None:
        if self.present:
            self.disengage()
            self.landing.defenders.remove(self)
            self.present = False

    def step(self) -> None:
        if self.fleeing:
            self.reach_home()
        elif self.present and self.landing.fighting:
            self.fight()
        else:
            self.leave()
            self.at_post, self.left_at = True, self.model.tick

    def fight(self) -> None:
        self.next_turn += self.interval
        if not self.target:
            self.pick_target(self.landing.fighting)
        if self.target and (damage := self.damage()):
            self.target.take_hit(damage, self)

    def reach_home(self) -> None:
        raise NotImplementedError

    def damage(self) -> float:
        raise NotImplementedError


class Player(Defender):
    def __init__(self, model: Colony, effort: float) -> None:
        super().__init__(model)
        settings = model.settings
        self.effort, self.max_health, self.armour = effort, 20, settings["players.armour"]
        self.hit, self.dodge = settings["players.hit"], settings["players.dodge"]
        self.interval = round(settings["players.hit_seconds"] * SECOND)
        self.healing = settings["players.healing"] / SECOND

    def fight(self) -> None:
        self.health = min(20, self.health + self.healing * self.interval)
        super().fight()

    def damage(self) -> float:
        scaled = min(7, self.hit)
        return max(self.hit, self.hit - scaled + 0.03 * scaled * self.target.max_health)

    def take_hit(self, damage: float, attacker: Fighter) -> None:
        model = self.model
        if model.draw() >= (model.raider_accuracy if attacker.shoots else 1) * (1 - self.dodge):
            return
        by_difficulty = {"easy": min(damage, damage / 2 + 1), "normal": damage, "hard": 1.5 * damage}
        self.wound(self.after_armour(by_difficulty[model.settings["world.difficulty"]]))
        if self.health < NO_HEALTH:
            self.leave()
            self.health = 20
            self.next_turn = model.tick + int(model.settings["players.respawn_seconds"] * SECOND)


class Guard(Defender):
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

    def muster(self) -> None:
        model, settings = self.model, self.model.settings
        days, needed = model.days - self.hired_on, settings["recovery.skill_days"]
        learnt = 1 if days >= needed else days / needed
        skill = int(RECRUIT_SKILL + (settings["guards.skill"] - RECRUIT_SKILL) * learnt + 0.5)
        if skill != self.skill:
            self.skill = skill
            self.train()
        super().muster()
        self.may_flee = model.research.advanced

    def train(self) -> None:
        """Work out the stats that follow from skill."""
        settings = self.model.settings
        level = settings["guards.tower_level" if self.post.in_tower else "guards.barracks_level"]
        base = 20 + self.model.research.health + 2 * level + 20 * self.post.in_tower
        self.max_health = (base + self.class_health()) * settings["server.guard_health"]

    def class_health(self) -> float:
        return 0

    def fight(self) -> None:
        if self.may_flee and self.health < LOW_HEALTH * self.max_health:
            self.drop_target()
            walk = self.random.expovariate(1 / (self.model.settings["battle.retreat_seconds"] * SECOND))
            self.fleeing, self.next_turn = True, self.model.tick + STEP + int(walk)
        else:
            self.attack()

    attack = Defender.fight

    def reach_home(self) -> None:
        model, self.fleeing = self.model, False
        if self.crowd and model.draw() < model.raid.chase_share:
            self.may_flee, self.next_turn = False, model.tick + STEP
        else:
            self.leave()
            self.health = 0.75 * self.max_health
            self.next_turn = model.tick + int(model.settings["battle.away_seconds"] * SECOND)

    def boosted(self, damage: float) -> float:
        research = self.model.research
        damage += research.damage
        if self.health <= LOW_HEALTH * self.max_health:
            damage *= 2
        return damage * 1.5 if research.advanced and self.model.draw() < 1 / 6 else damage

    def take_hit(self, damage: float, attacker: Fighter) -> None:
        model = self.model
        aim = model.raider_accuracy if attacker.shoots else model.raid.chase_share if self.fleeing else 1
        if model.draw() >= aim * (1 - self.ignore_chance):
            return
        damage = min(damage, 0.2 * self.max_health)
        if self.fleeing:
            damage = self.after_armour(damage * (1 - model.research.spared_in_retreat))
        else:
            damage = self.after_armour(damage)
            if model.draw() < self.shield_share:
                damage = max(0.5, damage / 2)
                if damage >= self.health - NO_HEALTH:
                    return
        self.wound(damage)
        if self.health < NO_HEALTH:
            self.die()

    def die(self) -> None:
        self.leave()
        self.remove()
        self.alive = False
        self.post.guard, self.post.days_vacant = None, 0
        self.model.vacant.append(self.post)
        self.at_post = False
        self.model.raid.guards.remove(self)
        self.model.raid.count_death(guard=True)


class Knight(Guard):
    def train(self) -> None:
        super().train()
        settings, research = self.model.settings, self.model.research
        self.interval = 5 * (max(16, 32 - self.skill // 3) // 5 + 1)
        self.sword = SWORDS[settings["guards.sword"]]
        self.ignore_chance, self.taunt = research.ignore_chance, 5 * research.advanced
        self.shield_share = settings["battle.shield_share"] * research.advanced

    def class_health(self) -> float:
        return 15 + self.skill

    def damage(self) -> float:
        return self.boosted(self.sword) * self.model.guard_damage


class Ranger(Guard):
    shoots = True
    interval = 65

    def damage(self) -> float:
        hits = self.model.draw() < self.model.ranger_accuracy
        return (2 + self.boosted(self.skill / 5)) * self.model.guard_damage if hits else 0


class Druid(Guard):
    interval = 45
    researched_armour = False

    def class_health(self) -> float:
        return 12 + self.skill / 2

    def attack(self) -> None:
        """Druids are bodies that deal no damage."""
        self.next_turn += self.interval
