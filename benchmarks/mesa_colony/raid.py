"""One raid on foot, from the end of its camp to the end of its last group."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import TYPE_CHECKING

from benchmarks.mesa_colony.agents import COLONY_TICK, SECOND, STEP, Civilian, Raider, RaiderKind
from benchmarks.mesa_colony.defenders import Defender, Guard

if TYPE_CHECKING:
    from benchmarks.mesa_colony.model import Colony

CAMP = 1_500
DAY = 24_000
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
        self.defenders: list[Defender] = []
        self.has_met, self.isolation, self.next_call = False, 1.0, 0
        chief, archer, melee = RARE_TRIBES.get(model.random.randrange(100), BARBARIANS)
        chiefs, archers = max(1, int(0.1 * size)), max(1, int(0.3 * size))
        kinds = [melee] * max(0, size - chiefs - archers) + [archer] * archers + [chief] * chiefs
        packs = min(3, math.ceil(size / 6))
        marches = [int(model.random.expovariate(1 / model.march_ticks)) for _ in range(packs)]
        self.raiders = [Raider(model, self, kind, marches[nth % packs]) for nth, kind in enumerate(kinds)]

    def wait(self) -> int:
        return 1 + int(-math.log(1 - self.model.draw()) * self.raid.call_ticks * self.isolation)

    def roam(self) -> None:
        self.has_met, self.isolation = False, 1.0
        self.next_call = self.model.tick + self.wait()

    def cry_for_help(self) -> None:
        if self.isolation > 1:
            self.isolation = 1.0
            self.next_call = self.model.tick + self.wait()

    def call_defender(self) -> None:
        """Call one of those who were mustered, who comes only if at its post."""
        model, mustered = self.model, self.raid.mustered
        place = int(model.draw() * self.raid.responders)
        defender = mustered[place] if place < len(mustered) else model.random.choice(model.players)
        if defender.at_post:
            defender.join(self)
            if not self.has_met:
                self.has_met = True
                self.isolation = max(1, model.random.lognormvariate(0, model.fitted["isolation_spread"]))
        self.next_call += self.wait()

    def colony_tick(self) -> None:
        if self.model.tick == RAIDER_LIFE:
            for raider in [raider for raider in self.raiders if raider.loaded]:
                raider.die()
        if self.model.tick >= EXPIRY or len(self.raiders) < max(1, int(0.1 * self.size)):
            self.withdraw()
        elif self.raid.guards or self.model.players:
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
                raider.march(0)

    def withdraw(self) -> None:
        self.running = False
        for raider in list(self.raiders):
            raider.remove()


class Raid:
    """Only the units that are due in a step take a turn, the last queued first."""

    def __init__(self, model: Colony, horde: int) -> None:
        self.model, self.modifier = model, model.modifier
        model.tick = CAMP  # nothing happens while the raiders camp
        self.chase_share = 1 if self.modifier >= 2.3 else model.settings["battle.chase_share"]
        self.defenders_due: defaultdict[int, list[Defender]] = defaultdict(list)
        self.raiders_due: defaultdict[int, list[Raider]] = defaultdict(list)

        groups = max(1, horde // 20)
        self.landings = [Landing(self, math.ceil(horde / groups)) for _ in range(groups)]
        self.guards = [post.guard for post in model.posts if post.guard]
        self.mustered = list(self.guards)
        for defender in (*self.guards, *model.players):
            defender.muster()
        self.responders = len(self.guards) + sum(player.effort for player in model.players)
        exposure = model.exposure * model.random.lognormvariate(0, model.fitted["raid_spread"])
        self.call_ticks = model.fitted["response_seconds"] * SECOND * exposure / max(1e-9, self.responders)
        self.civilians = model.civilians
        self.wounded: list[Civilian] = []
        self.guards_lost = self.civilians_lost = self.killed = self.tomes = 0
        self.over = False

    def fight(self) -> None:
        while not self.over:
            self.play_to_colony_tick()
            if not self.over:
                self.other_deaths()
            for landing in self.landings:
                if landing.running and not self.over:
                    landing.colony_tick()
            self.over |= not any(landing.running for landing in self.landings)
        for landing in self.landings:
            landing.withdraw()
        for defender in (*self.guards, *self.model.players):
            defender.leave()
        for civilian in self.wounded:
            civilian.rest()

    def play_to_colony_tick(self) -> None:
        model, defenders_due, raiders_due = self.model, self.defenders_due, self.raiders_due
        first = model.tick // STEP
        for step in range(first, first + COLONY_TICK // STEP):
            model.tick = step * STEP
            if step in defenders_due:
                for defender in reversed(defenders_due.pop(step)):
                    if defender.alive:
                        if defender.next_turn < model.tick + STEP:
                            defender.step()
                        if not defender.at_post:
                            defenders_due[defender.next_turn // STEP].append(defender)
            if step in raiders_due:
                for raider in reversed(raiders_due.pop(step)):
                    if raider.alive:
                        raider.step()
                        if self.over:
                            return
                        raiders_due[raider.next_turn // STEP].append(raider)
        model.tick += STEP

    def other_deaths(self) -> None:
        model, settings = self.model, self.model.settings
        citizens = len(self.guards) + len(self.civilians)
        if model.draw() < settings["battle.other_deaths"] * citizens * COLONY_TICK / DAY:
            everyone: list[Guard | Civilian] = [*self.guards, *self.civilians]
            model.random.choice(everyone).die()

    @property
    def losses(self) -> int:
        return self.guards_lost + 2 * self.civilians_lost

    def count_death(self, guard: bool) -> None:
        self.guards_lost += guard
        self.civilians_lost += not guard
        if self.losses / self.model.capacity > 0.5:
            self.over = True  # mercy
