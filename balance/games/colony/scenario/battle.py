"""A colony's defences, and the assumed and fitted values of our model of a fight."""

from typing import Any

from balance.games.colony.scenario.posterior import interval
from balance.games.colony.scenario.world import SHARE, Drawn
from balance.scenario.parameters import Group, Range, assumed, chosen, fitted


def _fitted(name: str, description: str, unit: str, limits: Range) -> Any:
    """Declare a value that each run draws from the posterior, unless the scenario sets it."""
    return fitted(None, description, unit, limits, interval(name))


class Defences(Group):
    wall_seconds: float = chosen(0.0, "How long walls keep raiders from civilians.", "s", (0, 3600))
    door_seconds: float = chosen(
        0.0, "How long doors keep raiders from civilians, after the walls.", "s", (0, 3600)
    )
    unbreakable_factor: float = assumed(
        4.0, "Multiplies the delay of walls or doors that raiders cannot break.", "", (1, 100), (2, 10)
    )
    trap_rate: float = chosen(0.0, "Environmental hits on each raider.", "a minute", (0, 15))
    trap_damage: float = chosen(
        4.0, "The damage of one environmental hit, such as a trap's.", "damage", (0, 1000)
    )


class Battle(Group):
    fixed_losses: float | None = chosen(
        None, "Skips the fight: every raid ends that night with this loss share, and nobody dies.", "", SHARE
    )
    # The fitted values' plausible ranges are their 90 % intervals in `data/posterior.csv`.
    response_seconds: Drawn = _fitted(
        "response_seconds",
        "Mean time for any one guard, or a player of effort 1, to hear of a fight and reach it.",
        "s",
        (0.05, 36_000),
    )
    march_seconds: Drawn = _fitted(
        "march_seconds",
        "Mean time for a pack or a ship's wave to find its way into the colony.",
        "s",
        (0, 600),
    )
    find_seconds: Drawn = _fitted(
        "find_seconds", "Mean time for a raider with no target to find a civilian.", "s", (1, 36_000)
    )
    isolation_spread: Drawn = _fitted(
        "isolation_spread",
        "Standard deviation of the log of isolation, which multiplies the wait for help in an encounter.",
        "",
        (0, 20),
    )
    raid_spread: Drawn = _fitted(
        "raid_spread", "Standard deviation of the log of exposure between one colony's raids.", "", (0, 3)
    )
    colony_spread: Drawn = _fitted(
        "colony_spread", "Standard deviation of the log of exposure between colonies.", "", (0, 3)
    )
    effort_median: Drawn = _fitted(
        "effort_median", "The median of players.effort over colonies.", "", (0, 100)
    )
    effort_spread: Drawn = _fitted(
        "effort_spread", "Standard deviation of the log of players' effort between colonies.", "", (0, 3)
    )
    exposure_rank: float | None = chosen(
        None,
        "Pins how exposed the colony is, as the share of colonies that are safer; none draws it for each run.",
        "",
        (0.001, 0.999),
    )
    use_history: bool = chosen(
        True, "Whether the colony's exposure and its players' effort are estimated from colony.history."
    )
    other_deaths: float = assumed(
        0.0034,
        "A citizen's chance of dying of anything else while a raid is on, which counts as a loss.",
        "a day",
        SHARE,
        (0.0005, 0.01),
    )
    contact_share: float = assumed(
        0.5,
        "The share of a raider's attacks that land while defenders' hits knock it back.",
        "",
        SHARE,
        (0.2, 0.9),
    )
    melee_room: int = assumed(3, "Melee attackers that fit round one target.", "", (1, 20), (1, 6))
    raider_accuracy: float = assumed(0.35, "The chance that a raider's arrow hits.", "", SHARE, (0.15, 0.6))
    ranger_accuracy: float = assumed(0.7, "The chance that a ranger's arrow hits.", "", SHARE, (0.5, 0.9))
    chase_share: float = assumed(
        0.5,
        "The share of time that a melee raider keeps a fleeing target in reach, under a modifier of 2.3.",
        "",
        SHARE,
        (0.3, 0.9),
    )
    shield_share: float = assumed(
        0.4, "The share of hits on a knight that meet a shield, once researched.", "", SHARE, (0, 0.7)
    )
    retreat_seconds: float = assumed(
        20.0, "Mean time that a fleeing guard takes to reach its hut.", "s", (0, 600), (10, 40)
    )
    away_seconds: float = assumed(
        60.0, "How long a guard that got home rests there.", "s", (1, 3600), (30, 120)
    )
    stray_share: float = assumed(0.02, "The share of raiders who stray or get stuck.", "", SHARE, (0, 0.08))
    unloaded_share: float = assumed(
        0.01,
        "The share of stray raiders that are never loaded, and can keep a raid going until it expires.",
        "",
        SHARE,
        (0, 0.1),
    )
    search_seconds: float = assumed(240.0, "Mean time to find a stray.", "s", (1, 36_000), (60, 600))
    glow_search_seconds: float = assumed(
        40.0, "Mean time to find a stray raider once it glows.", "s", (1, 36_000), (15, 60)
    )
