"""One raid on foot, from the end of its camp to the end of its last group."""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import cycle
from typing import TYPE_CHECKING

from benchmarks.mesa_colony.agents import (
    COLONY_TICK,
    SEARCH_INTERVAL,
    SECOND,
    STEP,
    Civilian,
    Guard,
    Raider,
    RaiderKind,
)

if TYPE_CHECKING:
    from benchmarks.mesa_colony.model import Colony

CAMP = 1_500
DAY, HOUR = 24_000, 72_000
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

    def __init__(self, raid: Raid, size: int) -> None:
        model = raid.model
        self.model, self.raid, self.size, self.running = model, raid, size, True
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
        if self.model.tick >= EXPIRY or len(self.raiders) < max(1, int(0.1 * self.size)):
            self.withdraw()
        elif self.model.raid.guards:
            self.search_for_strays()

    def search_for_strays(self) -> None:
        glowing = len(self.raiders) < math.floor(0.15 * self.size + 0.5)
        mean = self.model.settings["battle.glow_search_seconds" if glowing else "battle.search_seconds"]
        for raider in self.raiders:
            if (
                raider.stray
                and raider.loaded
                and self.model.draw() < 1 - math.exp(-COLONY_TICK / SECOND / mean)
            ):
                raider.join_fight()
                raider.start_within(SEARCH_INTERVAL)

    def withdraw(self) -> None:
        self.running = False
        for raider in list(self.raiders):
            raider.remove()


class Raid:
    """Only the units that are due in a step take a turn, the last queued first.

    The order matters: a raider that arrives before the others' turns shortens the time that counts for mishaps.
    """

    def __init__(self, model: Colony, horde: int) -> None:
        self.model, self.modifier, settings = model, model.modifier, model.settings
        model.tick = CAMP  # nothing happens while the raiders camp
        self.exposure = model.exposure * model.random.lognormvariate(0, settings["battle.raid_spread"])
        odds, spoilt = settings["battle.contact_share"] * self.exposure, 1 - settings["battle.contact_share"]
        self.contact_share = odds / (odds + spoilt)
        self.slip_chance = settings["battle.slip_share"] * self.exposure
        self.guards_due: defaultdict[int, list[Guard]] = defaultdict(list)
        self.raiders_due: defaultdict[int, list[Raider]] = defaultdict(list)

        groups = max(1, horde // 20)
        self.landings = [Landing(self, math.ceil(horde / groups)) for _ in range(groups)]
        self.guards = [post.guard for post in model.posts if post.guard]
        for guard, landing in zip(self.guards, cycle(self.landings)):
            guard.deploy(landing)
        self.civilians = model.civilians
        self.wounded: list[Civilian] = []
        self.guards_lost = self.civilians_lost = self.killed = self.tomes = 0
        self.ticks_fought = 0.0
        self.over = False

    def fight(self) -> None:
        while not self.over:
            self.play_to_colony_tick()
            if not self.over:
                self.accidents()
            for landing in self.landings:
                if landing.running and not self.over:
                    landing.colony_tick()
            self.over |= not any(landing.running for landing in self.landings)
        for landing in self.landings:
            landing.withdraw()
        for guard in self.guards:
            guard.leave()
        for civilian in self.wounded:
            civilian.rest()

    def play_to_colony_tick(self) -> None:
        model, guards_due, raiders_due = self.model, self.guards_due, self.raiders_due
        first = model.tick // STEP
        for step in range(first, first + COLONY_TICK // STEP):
            model.tick = step * STEP
            if step in guards_due:
                for guard in reversed(guards_due.pop(step)):
                    if guard.alive:
                        guard.step()
                        guards_due[guard.next_turn // STEP].append(guard)
            if step in raiders_due:
                for raider in reversed(raiders_due.pop(step)):
                    if raider.alive:
                        raider.step()
                        if self.over:
                            return
                        raiders_due[raider.next_turn // STEP].append(raider)
        model.tick += STEP

    def accidents(self) -> None:
        model, settings = self.model, self.model.settings
        mishaps = settings["battle.mishap_rate"] * self.exposure * self.ticks_fought / HOUR
        self.ticks_fought = 0
        while not self.over and self.guards and model.draw() < mishaps:
            model.random.choice(self.guards).die()
            mishaps -= 1
        citizens = len(self.guards) + len(self.civilians)
        if not self.over and model.draw() < settings["battle.other_deaths"] * citizens * COLONY_TICK / DAY:
            everyone: list[Guard | Civilian] = [*self.guards, *self.civilians]
            model.random.choice(everyone).die()

    def next_landing(self, here: Landing) -> Landing:
        """Find the next landing with a fight, or else the first from `here` on that still runs."""
        if len(self.landings) == 1:
            return here
        index = self.landings.index(here)
        others = self.landings[index + 1 :] + self.landings[:index]
        fought = next((landing for landing in others if landing.fighting), None)
        return fought or next((landing for landing in (here, *others) if landing.running), here)

    @property
    def losses(self) -> int:
        return self.guards_lost + 2 * self.civilians_lost

    def count_death(self, guard: bool) -> None:
        self.guards_lost += guard
        self.civilians_lost += not guard
        if self.losses / self.model.capacity > 0.5:
            self.over = True  # mercy
