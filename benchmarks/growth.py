"""How the time on one core grows with ten times the runs, the horizon and the units."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import balance
from benchmarks.contests import KINGDOM
from benchmarks.race import simulate
from benchmarks.timing import Spread, timed

Changes = dict[str, Any]


@dataclass(frozen=True)
class Ladder:
    """A base scenario, and the changes that make it ten times as long and ten times as crowded."""

    scenario: str | Path
    base: Changes
    longer: Changes
    larger: Changes


def _colony_of(scale: int) -> Changes:
    people = {"citizens": 25, "knights": 3, "rangers": 2}
    horde = {"rules.levels_per_raider": 60 / scale, "server.max_raiders": 400}
    return {f"colony.{name}": count * scale for name, count in people.items()} | horde


def _kingdom_of(scale: int) -> Changes:
    guilds = ("barracks", "ranger_lodge", "mage_tower", "guard_post")
    lairs = {"goblin_tent": 4, "graveyard": 2, "harpy_roost": 2, "troll_cave": 1}
    return {f"buildings.{guild}.guild.places": scale for guild in guilds} | {
        f"lairs.{lair}.{key}": size * scale
        for lair, size in lairs.items()
        for key in ("first_size", "max_size")
    }


# Raiders keep their strength and the castle cannot fall, so that nothing but the scale differs.
COLONY_LADDER = Ladder(
    "colony/village", _colony_of(1) | {"colony.raid_level": 345}, {"nights": 3650}, _colony_of(10)
)
KINGDOM_LADDER = Ladder(
    KINGDOM.scenario, _kingdom_of(1) | {"buildings.castle.hp": 1_000_000}, {"minutes": 150}, _kingdom_of(10)
)


def growth(ladder: Ladder, runs: int, repeats: int) -> dict[str, Spread]:
    """Times as multiples of the base's: 10 is linear."""
    rungs = {
        "base": ({}, runs),
        "runs": ({}, 10 * runs),
        "horizon": (ladder.longer, runs),
        "units": (ladder.larger, runs),
    }
    seconds: dict[str, list[float]] = {name: [] for name in rungs}
    for _ in range(repeats):
        for name, (changes, count) in rungs.items():
            scenario = balance.load(ladder.scenario, ladder.base | changes)
            seconds[name].append(timed(simulate, scenario, count)[0])
    base = seconds.pop("base")
    return {name: Spread.of_ratios(times, base) for name, times in seconds.items()}
