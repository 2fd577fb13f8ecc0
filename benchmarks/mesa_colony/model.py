"""The colony's calendar, raid level and recovery. One step of the model is one nightfall.

It covers a full, landlocked colony of fixed size without walls or traps, whose players are always online.
Every fitted value is drawn from the posterior sample, which is the one file that it shares with the product.
"""

import csv
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mesa import DataCollector, Model

from benchmarks.mesa_colony.agents import RESEARCH_TIERS, SEARCH_INTERVAL, SECOND, Civilian
from benchmarks.mesa_colony.defenders import Druid, Knight, Player, Post, Ranger
from benchmarks.mesa_colony.raid import DAY, EXPIRY, Raid

_POSTERIOR_FILE = Path(__file__).parents[2] / "balance/games/colony/data/posterior.csv"
POSTERIOR = list(csv.DictReader(_POSTERIOR_FILE.read_text(encoding="utf-8").splitlines()))
WORLD_DIFFICULTY = {"easy": 1, "normal": 2, "hard": 3}
RAID_COLUMNS = [
    *("night", "gap", "raid_level", "step", "horde", "killed", "tomes"),
    *("guards_lost", "civilians_lost", "loss_share", "seconds"),
]


class Colony(Model):
    raid: Raid

    def __init__(self, settings: Mapping[str, Any], seed: int | None = None) -> None:
        super().__init__(seed=seed)
        self.settings = settings
        self.research = RESEARCH_TIERS[settings["guards.research_tier"]]
        self.fitted = fitted = {name: float(value) for name, value in self.random.choice(POSTERIOR).items()}
        self.find_chance = 1 - math.exp(-SEARCH_INTERVAL / SECOND / fitted["find_seconds"])
        self.march_ticks = fitted["march_seconds"] * SECOND
        self.exposure = self.random.lognormvariate(0, fitted["colony_spread"])
        effort = fitted["effort_median"] * self.random.lognormvariate(0, fitted["effort_spread"])
        self.players = [
            Player(self, effort) for _ in range(settings["players.count"] * settings["players.fight"])
        ]
        # What every turn needs is looked up once.
        self.draw = self.random.random
        self.melee_room, self.contact_share = settings["battle.melee_room"], settings["battle.contact_share"]
        self.raider_accuracy = settings["battle.raider_accuracy"]
        self.ranger_accuracy = settings["battle.ranger_accuracy"]
        self.guard_damage = settings["server.guard_damage"]
        self.datacollector = DataCollector(tables={"raids": RAID_COLUMNS})

        self.difficulty_step = settings["colony.step"]
        self.over_cap = 1.0
        self.counter = self.extra_delay = self.tick = self.days = 0
        self.pending = False
        self.last_raid_night: int | None = None
        self.first_losses: int | None = None
        self.held_until = 0

        self.maturing = self.missing_skill = 0.0
        self.learning_days = 0
        self.civilians: list[Civilian] = []
        self.children: list[Civilian] = []
        self.vacant: list[Post] = []
        self.posts = self.lay_out_posts()
        for post in self.posts:
            post.job(self, post, veteran=True)
        Civilian.create_agents(self, settings["colony.citizens"] - len(self.posts))

    def lay_out_posts(self) -> list[Post]:
        """Each job gets its share of the towers, and the largest remainders get those left over."""
        settings = self.settings
        jobs = {job: settings[f"colony.{job.__name__.lower()}s"] for job in (Knight, Ranger, Druid)}
        quotas = {job: count * settings["guards.tower_share"] for job, count in jobs.items()}
        towers = {job: int(quota) for job, quota in quotas.items()}
        for _ in range(int(sum(quotas.values()) + 0.5) - sum(towers.values())):
            towers[max(jobs, key=lambda job: quotas[job] - towers[job])] += 1
        return [Post(job, in_tower=nth < towers[job]) for job, count in jobs.items() for nth in range(count)]

    @property
    def citizens(self) -> int:
        return len(self.agents) - len(self.players)

    @property
    def capacity(self) -> int:
        return max(1, self.settings["colony.citizens"] - len(self.vacant))

    @property
    def modifier(self) -> float:
        server = self.settings["server.raid_difficulty"] / 5
        world = WORLD_DIFFICULTY[self.settings["world.difficulty"]] / 2
        return (self.difficulty_step / 10 + 0.2) * server * world * self.over_cap

    def count_raid_level(self) -> int:
        settings = self.settings
        adults = self.citizens - len(self.children)
        points = adults * (5 + settings["colony.skill_sum"] // 100) - self.missing_skill
        points += sum(huts * (5 + level**2 // 5) for level, huts in enumerate(settings["colony.huts"], 1))
        points += 3 * settings["colony.research"]
        return int(int(points) * min(1, self.citizens / self.capacity))

    def step(self) -> None:
        if self.steps > self.held_until:
            self.counter += 1
            self.recover()
            if self.pending:
                self.launch()
            else:
                self.pending = self.decide()
        self.running = self.steps < self.settings["nights"]

    def decide(self) -> bool:
        least, average = self.settings["server.minimum_nights"], self.settings["server.average_nights"]
        if self.counter < least + self.extra_delay:
            return False
        return self.counter > average + 2 or average == least or self.random.random() < 1 / (average - least)

    def launch(self) -> None:
        self.pending, self.extra_delay = False, 0
        self.raid_level = self.count_raid_level()
        if self.raid_level < 75:
            return
        cap, players = self.settings["server.max_raiders"], self.settings["players.count"]
        size = self.raid_level / 60 * self.modifier * (1 + players * 0.05)
        horde = 1 + min(cap, int(size * (self.random.random() * 0.3 + 0.85)))
        self.over_cap = max(1, horde / cap)
        self.raid = Raid(self, horde)
        self.raid.fight()
        self.record(horde)
        self.settle()

    def record(self, horde: int) -> None:
        row = {
            "night": self.steps,
            "gap": self.steps - self.last_raid_night if self.last_raid_night else math.nan,
            "raid_level": self.raid_level,
            "step": self.difficulty_step,
            "horde": horde,
            "killed": self.raid.killed,
            "tomes": self.raid.tomes,
            "guards_lost": self.raid.guards_lost,
            "civilians_lost": self.raid.civilians_lost,
            "loss_share": self.raid.losses / self.capacity,
            "seconds": self.tick / SECOND,
        }
        self.datacollector.add_table_row("raids", row)

    def settle(self) -> None:
        average = self.settings["server.average_nights"]
        self.counter, self.last_raid_night = 0, self.steps
        self.held_until = self.steps + (self.tick - 1) // DAY
        if self.first_losses is None:
            self.first_losses = self.raid.losses
        share = self.raid.losses / self.capacity
        if share > 0.15:
            self.difficulty_step = max(1, self.difficulty_step - int(share / 0.15))
            self.extra_delay = math.ceil(0.4 * average)
        elif share < 0.05:
            self.difficulty_step = min(14, self.difficulty_step + 1)
        if self.first_losses / self.capacity > 0.5 and (share <= 0.15 or self.tick >= EXPIRY):
            self.extra_delay = 2 * average

    def recover(self) -> None:
        self.days += 1
        self.learn()
        if not (self.children or self.vacant) and self.citizens == self.capacity:
            return
        self.raise_children()
        self.hire()
        while self.citizens < 4:
            Civilian(self)
        for _ in range(self.capacity - self.citizens):
            self.children.append(Civilian(self))

    def learn(self) -> None:
        self.missing_skill -= self.missing_skill / max(1, self.learning_days)
        self.learning_days -= 1

    def raise_children(self) -> None:
        self.maturing += self.settings["recovery.maturing"]
        if grown := len(self.children[: int(self.maturing)]):
            self.missing_skill += grown * (self.settings["colony.skill_sum"] // 100)
            self.learning_days = self.settings["recovery.skill_days"]
        del self.children[:grown]
        self.maturing = self.maturing % 1 if self.children else 0

    def hire(self) -> None:
        for post in list(self.vacant):
            post.days_vacant += 1
            if post.days_vacant >= self.settings["recovery.hire_days"]:
                if adult := next((one for one in self.civilians if one not in self.children), None):
                    adult.remove()
                self.vacant.remove(post)
                post.job(self, post, veteran=False)
