"""A colony's defences, and the assumed and fitted values of our model of a fight."""

from balance.games.colony.scenario.world import SHARE
from balance.scenario.parameters import Group, assumed, chosen, fitted


class Defences(Group):
    wall_seconds: float = chosen(0.0, "How long walls keep raiders from civilians.", "s", (0, 3600))
    door_seconds: float = chosen(0.0, "How much longer doors do.", "s", (0, 3600))
    unbreakable_factor: float = assumed(
        4.0, "Multiplies either delay if the server forbids breaking through.", "", (1, 100), (2, 10)
    )
    trap_rate: float = chosen(0.0, "Environmental hits on each raider.", "a minute", (0, 15))
    trap_damage: float = chosen(4.0, "The size of such a hit.", "damage", (0, 1000))


class Battle(Group):
    fixed_losses: float | None = chosen(
        None, "Skips the fight: every raid ends that night with this loss share, and nobody dies.", "", SHARE
    )
    # These five are the output of `python -m calibration.colony`, with their 90 % intervals.
    contact_share: float = fitted(
        0.12,
        "The share of attacks on a defender that knockback and terrain do not spoil.",
        "",
        SHARE,
        (0.057, 0.24),
    )
    slip_share: float = fitted(
        0.0022, "The share of raiders who slip past the guards to a hut.", "", SHARE, (0.00059, 0.0052)
    )
    mishap_rate: float = fitted(
        6.3,
        "Guards lost to falls, water and ambushes while a landing is fought.",
        "an hour",
        (0, 100),
        (3.3, 10),
    )
    raid_spread: float = fitted(
        0.59,
        "How exposure varies from raid to raid: the standard deviation of its log.",
        "",
        (0, 3),
        (0.23, 1.2),
    )
    colony_spread: float = fitted(0.41, "The same, from colony to colony.", "", (0, 3), (0.21, 0.89))
    exposure_rank: float | None = chosen(
        None,
        "Pins how exposed the colony is, as the share of colonies that are safer; none draws it for each run.",
        "",
        (0.001, 0.999),
    )
    use_history: bool = chosen(True, "Whether the raids on record narrow the colony's exposure.")
    march_seconds: float = assumed(
        120.0, "The time over which a group on foot straggles in.", "s", (0, 600), (60, 300)
    )
    other_deaths: float = assumed(
        0.002,
        "A citizen's chance of dying of anything else, which counts during a raid.",
        "a day",
        SHARE,
        (0, 0.005),
    )
    quick_share: float = assumed(0.8, "The share of guards who come quickly.", "", SHARE, (0.4, 1))
    quick_seconds: float = assumed(40.0, "Their mean delay in arriving.", "s", (0, 3600), (5, 120))
    late_seconds: float = assumed(120.0, "The mean delay of the other guards.", "s", (0, 3600), (60, 240))
    find_seconds: float = assumed(
        300.0, "Mean time for a free raider to find a civilian.", "s", (1, 36_000), (30, 600)
    )
    melee_room: int = assumed(3, "Melee attackers that fit round one target.", "", (1, 20), (1, 6))
    raider_accuracy: float = assumed(0.35, "The chance that a raider's arrow hits.", "", SHARE, (0.15, 0.6))
    ranger_accuracy: float = assumed(0.7, "The chance that a ranger's arrow hits.", "", SHARE, (0.5, 0.9))
    chase_share: float = assumed(
        0.5, "The share of time that a melee raider keeps a fleeing target in reach.", "", SHARE, (0.3, 0.9)
    )
    shield_share: float = assumed(
        0.4, "The share of hits on a knight that meet a shield, once researched.", "", SHARE, (0, 0.7)
    )
    retreat_seconds: float = assumed(
        10.0, "How long a retreating guard stays under fire.", "s", (0, 600), (3, 20)
    )
    away_seconds: float = assumed(60.0, "How long that guard is then away.", "s", (1, 3600), (30, 120))
    stray_share: float = assumed(0.02, "The share of raiders who stray or get stuck.", "", SHARE, (0, 0.08))
    unloaded_share: float = assumed(
        0.01,
        "Of those, the share never loaded, who can hold a raid open until it expires.",
        "",
        SHARE,
        (0, 0.1),
    )
    search_seconds: float = assumed(240.0, "Mean time to find a stray.", "s", (1, 36_000), (60, 600))
    glow_search_seconds: float = assumed(40.0, "The same, once it glows.", "s", (1, 36_000), (15, 60))
