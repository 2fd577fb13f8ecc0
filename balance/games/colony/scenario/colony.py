"""A colony's people, huts and past raids, and how it grows and recovers."""

from typing import Literal, Self

from pydantic import model_validator

from balance.core.formatting import listed
from balance.games.colony.rules.level import MAX_CITIZENS, MAX_PLAYERS
from balance.games.colony.rules.world import Difficulty
from balance.games.colony.scenario.builds import build_named
from balance.games.colony.scenario.guards import Guards
from balance.games.colony.scenario.world import MAX_DAY_MINUTES, SHARE, Server
from balance.scenario.parameters import Group, assumed, chosen, documented
from balance.scenario.validation import Conflict

MAX_NIGHTS = 10_000
MAX_DAY, MAX_DEATHS = 100_000, 5_000
HEADS = (0, MAX_CITIZENS)
JOB_KEYS = ("knights", "rangers", "druids", "huscarls", "marksmen", "cavalry")
"""The key that counts each of `rules.guards.JOBS`."""

Landing = Literal[
    "barbarian", "egyptian", "amazon", "norsemen", "norsemen_ship", "pirate", "drowned_pirate", "other"
]
BY_SHIP = ("norsemen_ship", "pirate", "drowned_pirate")


class PastRaid(Group):
    """One raid of a save's history."""

    tick: int = chosen(..., "Game time at its start.", "ticks", (0, 2**53))
    horde: int = chosen(..., "Raiders announced.", "raiders", (0, 1_000_000))
    modifier: float = chosen(
        0.0, "Its difficulty modifier, cut to two decimals; 0 if not recorded.", "", (0, 1000)
    )
    losses: int = chosen(0, "Loss points: 1 a guard, 2 anyone else.", "points", (0, 1_000_000))
    landings: tuple[Landing, ...] = chosen((), "Who came at each landing; empty if not recorded.")
    empty_before: int = chosen(
        0, "History entries since the previous raid in which no raider landed.", "", (0, 1_000_000)
    )


class PastDeath(Group):
    """One death on a save's record."""

    day: int | None = chosen(
        None, "The colony day; none if it is older than the statistics.", "", (0, MAX_DAY)
    )
    cause: Literal["raider", "mob", "drowning", "fire", "fall", "other", "unknown"] = chosen(
        "unknown", "What killed the citizen."
    )
    attacker: str = chosen("", "The raider's tribe, or the mob's family, if one is named.")
    role: Literal["", "melee", "archer", "chief"] = chosen("", "The raider's role.")
    raid: int | None = chosen(
        None, "The number of the raid during which it may have happened.", "", (1, 10**9)
    )
    in_raid: Literal["yes", "maybe", "no", "unknown"] = chosen(
        "unknown", "Whether it happened during that raid."
    )


class Snapshot(Group):
    """The colony and its settings as a save had them."""

    mod_version: str = chosen(..., "The mod's build.")
    minecraft: str | None = chosen(None, "The world's Minecraft version.")
    difficulty: Difficulty = chosen(..., "Minecraft's difficulty.")
    day_minutes: float = chosen(20.0, "The length of a day.", "minutes", (1, MAX_DAY_MINUTES))
    managers: int = chosen(1, "Managers inside the colony.", "players", (0, MAX_PLAYERS))
    server: Server = Server()
    guards: Guards = Guards()
    jobs: tuple[int, ...] = chosen(..., "The guards of each job, knights first.", "guards", HEADS)
    citizens: int = chosen(..., "All citizens, guards and children included.", "citizens", HEADS)
    capacity: int = chosen(
        ..., "The places against which losses are measured.", "citizens", (1, MAX_CITIZENS)
    )
    raid_level: int = chosen(..., "The raid level.", "", (0, 1_000_000))

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        build_named(self.mod_version, self.minecraft)
        if len(self.jobs) != len(JOB_KEYS) or sum(self.jobs) > self.citizens:
            raise Conflict(
                f"the guards of the {len(JOB_KEYS)} jobs must add up to no more than the citizens."
            )
        return self


class Colony(Group):
    step: int = documented(
        7, "The starting difficulty step. By default, that of the mod's build.", "", (1, 14)
    )
    citizens: int = chosen(65, "Everyone, guards and children included.", "citizens", HEADS)
    children: int = chosen(0, "How many of the citizens are children.", "citizens", HEADS)
    knights: int = chosen(13, "How many of the adults are knights.", "guards", HEADS)
    rangers: int = chosen(7, "How many of the adults are rangers.", "guards", HEADS)
    druids: int = chosen(2, "How many of the adults are druids.", "guards", HEADS)
    huscarls: int = chosen(
        0, "How many of the adults are huscarls, a job of the newest builds.", "guards", HEADS
    )
    marksmen: int = chosen(
        0, "How many of the adults are marksmen, a job of the newest builds.", "guards", HEADS
    )
    cavalry: int = chosen(
        0, "How many of the adults are cavalry, a job of the newest builds.", "guards", HEADS
    )
    beds: int | None = chosen(
        None, "Beds, those of serving guards included; none means one a citizen.", "beds", (0, 100_000)
    )
    research_limit: int = documented(
        500, "The citizens that research allows: 25, 50, 100, 150 or 500.", "citizens", (25, 500)
    )
    skill_sum: int | tuple[int, ...] = chosen(
        135,
        "An adult's 11 skills added up: one figure, or a list that the adults take in turn.",
        "",
        (0, 1089),
    )
    huts: tuple[int, ...] = chosen((0, 7, 27, 16, 8), "Built huts at levels 1 to 5.", "huts", (0, 10_000))
    research: int = chosen(90, "Finished researches.", "", (0, 10_000))
    raid_level: int | None = chosen(
        None, "Pins the raid level, whatever the deaths and growth.", "", (0, 1_000_000)
    )
    raids_enabled: bool = documented(True, "The colony's own raid switch.")
    births: bool = documented(True, "Whether children are born to fill the beds of the dead.")
    nights_since_raid: int = chosen(0, "The night counter at the start.", "nights", (0, 1_000_000))
    extra_delay: int = chosen(0, "The extra delay in force at the start.", "nights", (0, 1000))
    history: tuple[PastRaid, ...] = chosen(
        (), "Raids before the start, oldest first. If the first was a rout, later raids are delayed."
    )
    deaths: tuple[PastDeath, ...] = chosen(
        (), "Deaths before the start, oldest first. They are only reported."
    )
    days_on_record: int = chosen(0, "The days that colony.deaths covers.", "days", (0, MAX_DAY))
    death_rate: float = chosen(
        0.0,
        "Deaths outside raids, for each citizen. A save gives its own; real colonies average 0.0017.",
        "a day",
        SHARE,
    )
    called_off: int = chosen(
        0, "Raids that the server's logs show were called off. They are only reported.", "raids", (0, 10**9)
    )
    dimension: Literal["overworld", "nether", "end", "modded"] = chosen(
        "overworld", "Where the colony lies. Outside the overworld it gets a caution."
    )
    snapshots: tuple[Snapshot, ...] = chosen(
        (),
        "The colony as it was saved. The last entry is used for its recorded raids, whatever else is changed.",
    )

    @property
    def adults(self) -> int:
        return self.citizens - self.children

    @property
    def guards_by_job(self) -> list[int]:
        return [getattr(self, key) for key in JOB_KEYS]

    @property
    def guards(self) -> int:
        return sum(self.guards_by_job)

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.children > self.citizens:
            raise Conflict(
                f"{self.children} children are more than the {self.citizens} citizens.",
                "colony.children",
                "colony.citizens",
            )
        if self.guards > self.adults:
            jobs = [f"{count} {key}" for key in JOB_KEYS if (count := getattr(self, key))]
            raise Conflict(
                f"{listed(jobs)} are more than the {self.adults} adults. "
                "Lower colony.knights or colony.rangers, or raise colony.citizens.",
                *(f"colony.{key}" for key in JOB_KEYS),
                "colony.citizens",
            )
        if len(self.huts) != 5:
            raise Conflict(
                "huts takes five counts, for levels 1 to 5, such as [6, 2, 0, 0, 0].", "colony.huts"
            )
        if self.skill_sum == ():
            raise Conflict("skill_sum takes a number, or a list of at least one.", "colony.skill_sum")
        return self


class Recovery(Group):
    maturing: float = assumed(2.0, "Children who grow up.", "a day", (0, 500), (0.7, 6))
    hire_days: float = assumed(2.0, "Time to replace a dead guard.", "days", (0, MAX_NIGHTS), (0, 10))
    skill_days: float = assumed(
        60.0, "Time for a newcomer to reach the old skill.", "days", (0, MAX_NIGHTS), (0, 150)
    )


class Growth(Group):
    nights: int = chosen(
        0,
        "Nights to grow into the colony described, or from it to growth.to_citizens. With 0 it starts as described.",
        "nights",
        (0, MAX_NIGHTS),
    )
    spread: float = assumed(
        0.25, "Each run's growth takes up to this share more or less time.", "", (0, 0.9), (0.1, 0.4)
    )
    guard_curve: float = assumed(
        0.8,
        "Guards' quality is the colony's progress to this power: under 1, they improve early.",
        "",
        (0.1, 5),
        (0.5, 1),
    )
    citizens: int = chosen(
        4,
        "Citizens at the start of growth. By default, server.initial_citizens.",
        "citizens",
        (1, MAX_CITIZENS),
    )
    huts: int = chosen(4, "Huts, all of level 1, at the start of growth.", "huts", (0, 10_000))
    to_citizens: int | None = chosen(
        None,
        "Starts the colony as described, and grows it on to this size, over growth.nights or else the horizon.",
        "citizens",
        (1, MAX_CITIZENS),
    )
    to_guards: int | None = chosen(
        None, "The guards that it has once grown; none keeps their share of the citizens.", "guards", HEADS
    )

    @property
    def from_founding(self) -> bool:
        """Whether the colony starts small, and grows into the one described."""
        return self.nights > 0 and self.to_citizens is None
