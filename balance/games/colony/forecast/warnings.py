"""What keeps raids away, and settings that do not do what they seem to."""

from collections.abc import Mapping

from balance.core.formatting import counted
from balance.games.colony.engine.pack import pack_posts
from balance.games.colony.forecast.gaps import Gap
from balance.games.colony.scenario.model import ColonyScenario


def blockers(scenario: ColonyScenario, raid_level: int) -> list[str]:
    world, minimum = scenario.world, scenario.rules.minimum_level
    grows = (scenario.growth.nights or scenario.growth.to_citizens) and scenario.colony.raid_level is None
    causes = [
        (not scenario.server.raids_enabled, "Raids are switched off on the server (server.raids_enabled)."),
        (not scenario.colony.raids_enabled, "Raids are switched off for this colony (colony.raids_enabled)."),
        (world.difficulty == "peaceful", "The world is on peaceful (world.difficulty)."),
        (not world.mob_spawning, "The game rule doMobSpawning is off (world.mob_spawning)."),
        (
            not world.daylight_cycle,
            "The game rule doDaylightCycle is off, so night never falls (world.daylight_cycle).",
        ),
        (
            scenario.players.online == 0,
            "No manager, that is an owner or officer, is ever online (players.online).",
        ),
        (
            raid_level < minimum,
            f"The raid level is {raid_level}, under the {minimum} that a raid needs. "
            + ("Until the colony has grown that far, the" if grows else "The")
            + " tome's warnings are false alarms. Too small to be raided is not the same as safe.",
        ),
    ]
    return [text for holds, text in causes if holds]


def obstacles(scenario: ColonyScenario) -> list[str]:
    """Name what may keep raids away although the settings allow them. The simulation leaves these out."""
    colony = scenario.colony
    place = {"nether": "the Nether", "end": "the End"}.get(colony.dimension, "a modded dimension")
    causes = [
        (
            colony.called_off,
            f"The server's logs show {counted(colony.called_off, 'raid')} called off, because none of the colony's "
            "buildings was loaded. A raid lands only while a player or a chunk loader keeps one of its huts loaded.",
        ),
        (
            colony.dimension != "overworld",
            f"The colony is in {place}, and raids may not come there. Players have reported to the mod's authors "
            "that none spawn in the Nether, but the cause is not confirmed.",
        ),
    ]
    return [text for holds, text in causes if holds]


def unarmed(scenario: ColonyScenario) -> str:
    """Say that a colony has no armed guard, if that is so."""
    if scenario.growth.from_founding or pack_posts(scenario)["armed"].any():
        return ""
    if scenario.colony.guards:
        return "None of its guards has a weapon, so only players can kill raiders: arm them first."
    return "It has no guards, so only players can kill raiders: a guard tower should come first."


def overdue(scenario: ColonyScenario, raid_level: int, gaps: Mapping[str, Gap]) -> list[str]:
    """Warn if more nights have passed since the last raid than the rules allow while raids are enabled."""
    colony = scenario.colony
    longest = max(gaps["ordinary"].longest, scenario.server.minimum_nights + colony.extra_delay + 1)
    if colony.nights_since_raid <= longest or blockers(scenario, raid_level):
        return []
    return [
        f"A raid is overdue: {colony.nights_since_raid} nights have passed, and no gap is over {longest:g} while "
        "raids are allowed. Something has held them off, such as absent managers, another setting or no place to "
        "land. Here the next comes at once."
    ]


def odd_settings(scenario: ColonyScenario, capacity: int) -> list[str]:
    server, colony, world = scenario.server, scenario.colony, scenario.world
    minimum, average = server.minimum_nights, server.average_nights
    starting_citizens = scenario.growth.citizens if scenario.growth.from_founding else colony.citizens
    oddities = [
        (
            minimum > average,
            f"The minimum ({minimum} nights) is above the average ({average}). The nightly chance is then "
            f"nil, so every ordinary gap is {max(minimum, average + 3) + 1} nights.",
        ),
        (
            0 <= average - minimum <= 1,
            f"With an average of {average} and a minimum of {minimum} the first decision is certain, "
            f"so every ordinary gap is {minimum + 1} nights.",
        ),
        (
            server.raid_difficulty == 0,
            "A raid difficulty of 0 does not switch raids off: each raid still brings a chief and an archer.",
        ),
        (
            starting_citizens > capacity,
            f"The colony has {starting_citizens} citizens but a capacity of {capacity}. Losses are measured "
            "against the capacity, and no child is born while the colony is over it.",
        ),
        (
            world.biome == "ocean" and world.coast == 0,
            "The biome is ocean, but no landing is on water (world.coast), so no ship comes.",
        ),
        (
            scenario.players.fight and scenario.players.count == 0,
            "players.fight is on, but players.count is 0, so nobody fights.",
        ),
    ]
    return [text for holds, text in oddities if holds]
