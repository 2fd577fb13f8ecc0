"""A colony's defences, and the assumed values of our model of a fight."""

from balance.games.colony.scenario.world import SHARE
from balance.scenario.parameters import Group, assumed, chosen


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
