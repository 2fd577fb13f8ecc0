"""Parameters outside the colony itself: the server, the world, the players, the raiders and the mod's rules."""

from typing import Annotated, Literal, Self

from pydantic import field_validator, model_validator

from balance.games.colony.rules.level import MAX_PLAYERS
from balance.games.colony.rules.world import Biome, Difficulty
from balance.games.colony.scenario.builds import DEFAULT_BUILD, build_named
from balance.scenario.parameters import Group, Unset, assumed, chosen, documented
from balance.scenario.validation import Conflict

SHARE = (0, 1)
MAX_DAY_MINUTES = 1440
Drawn = Annotated[float | None, Unset("drawn", "0")]
"""A value that each run draws afresh, unless the scenario sets it."""


class Server(Group):
    raids_enabled: bool = documented(True, "Whether raids happen at all.")
    raid_difficulty: int = documented(5, "Scales raiders' number, health and armour; 5 is ×1.", "", (0, 10))
    max_raiders: int = documented(80, "The raider cap. A horde can be one larger.", "raiders", (6, 400))
    average_nights: int = documented(
        14, "Sets the nightly chance and the deadline. Not the mean gap.", "nights", (1, 50)
    )
    minimum_nights: int = documented(10, "Quiet nights before a raid can be decided.", "nights", (1, 30))
    guard_damage: float = documented(1.0, "Multiplies guards' damage.", "", (0.1, 15))
    guard_health: float = documented(1.0, "Multiplies guards' health.", "", (0.1, 5))
    max_citizens: int = documented(250, "Limits a colony's capacity.", "citizens", (4, 500))
    break_blocks: bool = documented(True, "Whether raiders may break through walls.")
    break_doors: bool = documented(True, "Whether raiders may break doors.")
    initial_citizens: int = documented(
        4, "Below so many citizens, adults arrive for free.", "citizens", (1, 10)
    )
    ranger_damage: float | None = documented(
        None, "Replaces guard_damage for those who shoot, as builds before 2024 can.", "", (0.1, 15)
    )
    ship_days: int = documented(3, "How long a ship stays, in builds before 2024.", "nights", (1, 10))


class World(Group):
    difficulty: Difficulty = chosen("normal", "Minecraft's difficulty.")
    biome: Biome = chosen("other", "The biome at the colony's centre.")
    coast: float = chosen(0.0, "The share of landings that fall on water.", "", SHARE)
    ship_room: float = assumed(1.0, "The share of water landings with room for a ship.", "", SHARE, (0.6, 1))
    deep_water: float = assumed(
        1.0,
        "The share of the landings with room for a ship that are deep enough for a drowned ship.",
        "",
        SHARE,
        (0.3, 1),
    )
    submerged: float = assumed(
        0.0, "The share of water landings that lie under the surface.", "", SHARE, (0, 0.2)
    )
    mob_spawning: bool = documented(True, "The game rule doMobSpawning, which raids need.")
    daylight_cycle: bool = documented(True, "The game rule doDaylightCycle. Without it, night never falls.")
    day_minutes: float = chosen(20.0, "The length of a day and its night.", "minutes", (1, MAX_DAY_MINUTES))
    rain: float = assumed(
        0.16, "The share of nightfalls with rain, which calls desert raids on 1.16.5.", "", SHARE, (0.1, 0.25)
    )
    minecraft: str | None = chosen(
        None, "The world's Minecraft version, which decides the build that `latest` means."
    )

    @property
    def hours_per_night(self) -> float:
        return self.day_minutes / 60


class Players(Group):
    count: int = chosen(1, "Managers inside the colony when a raid starts.", "players", (0, MAX_PLAYERS))
    fight: bool = chosen(True, "Whether the players fight the raiders.")
    effort: Drawn = chosen(
        None,
        "Multiplies the players' damage and how quickly they reach a fight. Unless it is set, each run draws it.",
        "",
        (0, 100),
    )
    kill_share: float | None = chosen(
        None,
        "The share of the raiders on foot in colony.history that players killed. players.effort is estimated from it.",
        "",
        SHARE,
    )
    online: float = chosen(1.0, "The share of nights with a manager online.", "", SHARE)
    guests: float = chosen(
        0.0, "The share of the nights with no manager on which a guest keeps the colony active.", "", SHARE
    )
    bane: int = chosen(0, "The level of Raider's Bane on the players' weapons.", "", (0, 2))
    board_ships: bool = chosen(False, "Whether fighting players go aboard ships to break the spawners.")
    hit: float = assumed(
        8.0, "A fighting player's hit, before the mod scales it.", "damage", (0.5, 10_000), (4, 40)
    )
    hit_seconds: float = assumed(1.0, "Time between a player's hits.", "s", (0.5, 60), (0.6, 3))
    armour: float = assumed(15.0, "A fighting player's armour.", "points", (0, 30), (7, 20))
    dodge: float = assumed(
        0.9, "The share of attacks that a player steps back from or blocks.", "", SHARE, (0.6, 0.97)
    )
    healing: float = assumed(
        0.5, "The health that a player regains by eating.", "a second", (0, 20), (0.25, 2)
    )
    respawn_seconds: float = assumed(
        60.0, "Time out of the fight after a player dies.", "s", (1, 3600), (20, 180)
    )
    spawner_seconds: float = assumed(
        50.0, "Mean time for a boarder to break a spawner.", "s", (1, 3600), (25, 120)
    )


class Raiders(Group):
    tribe: Literal[
        "any", "barbarian", "egyptian", "amazon", "norsemen", "pirate", "drowned", "norsemen_ship"
    ] = chosen(
        "any", "Makes every landing of this tribe, whatever the land. Pirates and the drowned come by ship."
    )
    health: float = chosen(1.0, "Multiplies raiders' health, for packs that scale mobs.", "", (0.01, 100))
    damage: float = chosen(1.0, "Multiplies raiders' damage.", "", (0, 100))
    armour: float = chosen(1.0, "Multiplies raiders' armour, up to 30 points.", "", (0, 100))


class Rules(Group):
    mod_version: str = chosen(
        DEFAULT_BUILD,
        "The mod's build as its jar spells it, a Minecraft version, an era from A to F, or latest.",
    )
    delay_moves_deadline: bool = documented(
        False,
        "Whether an extra delay also moves the last possible night. The wiki says so, but the mod does not.",
    )
    minimum_level: int = documented(
        75, "The raid level that a colony needs to be raided.", "", (0, 1_000_000)
    )
    levels_per_raider: float = documented(
        60.0, "Raid level for each raider, at a modifier of 1.", "", (1, 100_000)
    )
    horde_spread: float = documented(
        0.15, "How far a horde's size varies either way. By default, as in the mod's build.", "", SHARE
    )
    player_bonus: float = documented(0.05, "How much each manager adds to the horde.", "", (0, 10))
    light_losses: float = documented(0.05, "Under this loss share the step rises.", "", SHARE)
    heavy_losses: float = documented(
        0.15,
        "Over this loss share the step falls, once for each multiple, and the next raid is delayed.",
        "",
        (0.01, 1),
    )
    rout_losses: float = documented(
        0.5, "Over this loss share the raid ends at once, in mercy.", "", (0.01, 1)
    )

    @field_validator("mod_version", mode="before")
    @classmethod
    def _names_a_build(cls, version: object) -> str:
        build_named(str(version))  # TOML and --set read 26.1 as a number
        return str(version)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.light_losses <= self.heavy_losses <= self.rout_losses:
            raise Conflict("light_losses, heavy_losses and rout_losses must rise in that order.")
        return self
