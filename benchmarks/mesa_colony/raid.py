"""One raid on foot, from the end of its camp to the end of its last group."""

from __future__ import annotations

import math
from itertools import cycle
from typing import TYPE_CHECKING

from mesa.agent import AgentSet

from benchmarks.mesa_colony.agents import COLONY_TICK, SECOND, STEP, Civilian, Guard, Raider, RaiderKind

if TYPE_CHECKING:
    from benchmarks.mesa_colony.model import Colony

CAMP = 1_500
RAIDER_LIFE = 36_000
EXPIRY = 96_000

ARCHER = RaiderKind(shoots=True, tome_chance=5 / 95)
BARBARIANS = (RaiderKind(1.5, 2, 12, 1, tome_chance=30 / 121), ARCHER, RaiderKind(tome_chance=3 / 97))
EGYPTIANS = (RaiderKind(4.5, 2, 0, 1, True, tome_chance=30 / 113), ARCHER, RaiderKind(tome_chance=15 / 95))
AMAZONS = (
    RaiderKind(1.5, 4, 0, 1, True, tome_chance=30 / 190),
    RaiderKind(shoots=True, tome_chance=0.05),
    RaiderKind(tome_chance=0.05),
)
NORSEMEN = (RaiderKind(1.5, 2, 0, 1, tome_chance=0.4, loot_draws=2), ARCHER, RaiderKind(tome_chance=5 / 95))
RARE_TRIBES = {3: EGYPTIANS, 5: AMAZONS, 7: NORSEMEN}
"""A tribe is its chief, archer and melee raider. These three come on one roll in a hundred each."""


class Landing:
    """One group of raiders, and the guards who have reached it."""

    def __init__(self, model: Colony, size: int) -> None:
        self.model, self.size = model, size
        self.fighting: list[Raider] = []
        self.defenders: list[Guard] = []
        chief, archer, melee = RARE_TRIBES.get(model.random.randrange(100), BARBARIANS)
        chiefs, archers = max(1, int(0.1 * size)), max(1, int(0.3 * size))
        kinds = [chief] * chiefs + [archer] * archers + [melee] * max(0, size - chiefs - archers)
        self.raiders = [Raider(model, self, kind) for kind in kinds]

    def colony_tick(self) -> None:
        if self.model.tick == RAIDER_LIFE:
            for raider in [raider for raider in self.raiders if raider.loaded]:
                raider.die()
        if self.model.tick >= EXPIRY or len(self.raiders) < int(0.1 * self.size):
            self.withdraw()
        elif self.model.raid.guards:
            self.search_for_strays()

    def search_for_strays(self) -> None:
        glowing = len(self.raiders) < math.floor(0.15 * self.size + 0.5)
        mean = self.model.settings["battle.glow_search_seconds" if glowing else "battle.search_seconds"]
        for raider in self.raiders:
            if raider.stray and raider.loaded and raider.chance(1 - math.exp(-COLONY_TICK / SECOND / mean)):
                raider.join_fight()

    def withdraw(self) -> None:
        for raider in list(self.raiders):
            raider.remove()


class Raid:
    def __init__(self, model: Colony, horde: int) -> None:
        self.model = model
        model.tick = CAMP  # nothing happens while the raiders camp
        groups = max(1, horde // 20)
        self.landings = [Landing(model, math.ceil(horde / groups)) for _ in range(groups)]
        self.guards = AgentSet([post.guard for post in model.posts if post.guard], random=model.random)
        for guard, landing in zip(self.guards, cycle(self.landings)):
            guard.deploy(landing)
        self.civilians: list[Civilian] = list(model.civilians.do("rest"))
        self.guards_lost = self.civilians_lost = self.killed = self.tomes = 0
        self.over = False

    def fight(self) -> None:
        raiders = self.model.agents_by_type[Raider]
        while True:
            if self.model.tick % COLONY_TICK == 0 and self.model.tick > CAMP:
                for landing in self.landings:
                    landing.colony_tick()
                self.over = not raiders
            if not self.over:
                # Shuffled: in a fixed order the harder hitters would always take a target's one hit a step.
                self.guards.shuffle_do("step")
                raiders.shuffle_do("step")
            if self.over:
                break
            self.model.tick += STEP
        for landing in self.landings:
            landing.withdraw()

    def next_fight(self, here: Landing) -> Landing | None:
        index = self.landings.index(here)
        others = self.landings[index + 1 :] + self.landings[:index]
        return next((landing for landing in others if landing.fighting), None)

    @property
    def losses(self) -> int:
        return self.guards_lost + 2 * self.civilians_lost

    def count_death(self, guard: bool) -> None:
        self.guards_lost += guard
        self.civilians_lost += not guard
        if self.losses / self.model.capacity > 0.5:
            self.over = True  # mercy
