"""The game's parameters that belong to no table, with our assumptions where the manual gives no value."""

from typing import Annotated

from pydantic import Field

from balance.games.kingdom.rules.clock import DURATION, PERIOD
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, PARTY, REACH, SHARE
from balance.games.kingdom.scenario.tables import Id
from balance.scenario.parameters import Group, assumed, chosen, documented

DISTANCE = (0, 1000)
COST = (1, 20)
ForLevels = Annotated[tuple[int, ...], Field(min_length=2, max_length=2)]


class Difficulty(Group):
    raiders: int = documented(..., "Monsters added to each raid from a lair.", "", (-100, 100))
    patience: float = documented(
        ..., "Multiplies the grace period and the warning time of the three pressures.", "×", (0.1, 10)
    )
    waves: float = documented(..., "Multiplies the size of a campaign level's waves.", "×", (0.1, 10))
    gold: float = documented(..., "Multiplies a campaign level's starting gold.", "×", FACTOR)


class MoveCost(Group):
    grassland: float = documented(1, "Multiplies the time of a step on grassland.", "×", COST)
    forest: float = documented(2, "Multiplies the time of a step in forest.", "×", COST)
    desert: float = documented(2, "Multiplies the time of a step in desert.", "×", COST)
    mountain: float = documented(3, "Multiplies the time of a step in mountains.", "×", COST)
    swamp: float = documented(3, "Multiplies the time of a step in swamp.", "×", COST)


class Wilds(Group):
    enabled: bool = chosen(True, "Whether wild monsters appear.")
    every: float = documented(35, "The time between wild spawns at a guild size of 0.", "s", PERIOD)
    sooner: float = documented(
        1, "The reduction in the time between wild spawns for each hero or market.", "s", DURATION
    )
    shortest: float = documented(5, "The least time between wild monsters.", "s", PERIOD)
    defence_rate: float = documented(2, "Multiplies the rate of wild spawns on a defence level.", "×", (1, 5))
    minimum: int = documented(6, "The lowest that the limit on wild monsters can be.", "", COUNT)
    last_share: float = documented(
        0.25, "The share of the limit on wild monsters that remains when every lair is razed.", "share", SHARE
    )
    ranked_share: float = documented(
        0.25, "The largest share of living monsters that may have a rank.", "share", SHARE
    )
    nearest: float = assumed(
        50, "The minimum distance of a wild spawn from the castle.", "tiles", DISTANCE, (40, 70)
    )
    farthest: float | None = chosen(
        None,
        "The maximum distance of a wild spawn from the castle; none for the whole map.",
        "tiles",
        DISTANCE,
    )
    wander: float = assumed(10, "How far an idle monster strays.", "tiles", REACH, (5, 20))
    pause: float = assumed(10, "How long an idle monster pauses between walks.", "s", DURATION, (2, 20))


class Raids(Group):
    warning: float = documented(30, "How long ahead a raid is announced.", "s", DURATION)
    growth: int = documented(1, "Raiders added from one raid to the next.", "", (0, 100))
    march: float = assumed(
        80, "The distance from the castle at which waves and invaders appear.", "tiles", (20, 500), (60, 120)
    )


class Guards(Group):
    count: int = documented(3, "Guards that a lair keeps.", "", (0, 50))
    every: float = documented(30, "The time that a lair takes to replace a guard.", "s", PERIOD)
    radius: float = assumed(12, "How far guards go from their lair's walls.", "tiles", (1, 100), (8, 18))


class Assault(Group):
    hoard: float = assumed(250, "Gold in a new lair.", "gold", AMOUNT, (100, 500))
    hoard_growth: float = assumed(5, "Gold that a lair gains.", "gold/min", AMOUNT, (0, 15))
    theft: float = documented(
        5,
        "The gold that a hero steals from a lair at one time, before its LCK bonus.",
        "gold",
        (0.1, AMOUNT[1]),
    )
    theft_per_luck: float = documented(
        0.1, "The relative increase in a theft for each point of the hero's LCK.", "share", FACTOR
    )
    theft_every: float = documented(9, "Time between one hero's thefts.", "s", PERIOD)
    wall_damage: float = documented(
        8, "The damage of a hit on a lair's walls, before the ATK bonus.", "HP", AMOUNT
    )
    wall_atk: float = documented(
        0.25, "The share of a hero's ATK that is added to a hit on a lair's walls.", "share", FACTOR
    )
    razing_share: float = documented(0.5, "The crown's share of a razed lair's gold.", "share", SHARE)
    bounty: float = documented(
        200, "The reward of a bounty for which the strategy names no price.", "gold", AMOUNT
    )
    rally_distance: float = documented(22, "How far from the lair a party gathers.", "tiles", REACH)
    rally_timeout: float = documented(
        24,
        "How long a party waits to reach its minimum size, counted from when the first hero took the bounty.",
        "s",
        DURATION,
    )
    least_quorum: int = documented(
        2, "The minimum party size (quorum) against the smallest lairs.", "", PARTY
    )
    most_quorum: int = documented(5, "The minimum party size (quorum) against the largest lairs.", "", PARTY)
    spare_members: int = documented(1, "How many heroes may join a party beyond its minimum size.", "", COUNT)
    width_per_member: float = assumed(
        4.5,
        "A party's minimum size is the lair's width divided by this, rounded up.",
        "tiles",
        (1, 50),
        (3.5, 5.5),
    )
    rob_chance: float = assumed(
        0.3,
        "The chance that an idle hero who is not a thief considers robbing a lair.",
        "share",
        SHARE,
        (0.1, 0.6),
    )


class Rebuilding(Group):
    enabled: bool = chosen(True, "Whether monsters come to rebuild a lair after the last has fallen.")
    after: float = documented(
        180, "The time from the last lair's fall until monsters enter the map to rebuild one.", "s", PERIOD
    )
    party: int = documented(5, "The number of monsters that come to rebuild a lair.", "", PARTY)
    needed: int = documented(
        3, "The number of monsters that must reach the site to rebuild a lair.", "", PARTY
    )
    health: float = documented(0.33, "A rebuilt lair's starting share of its hit points.", "share", (0.01, 1))
    takes: float = documented(
        120, "The time until a rebuilt lair has full health and becomes active.", "s", PERIOD
    )
    retry: float = documented(
        300, "The time until monsters try to rebuild a lair again, if they are stopped.", "s", PERIOD
    )


class Chests(Group):
    density: float = documented(250, "Chests on a map of 1000 tiles a side.", "", (0, 1000))
    minimum: int = documented(10, "The minimum number of chests on a map.", "", COUNT)
    least_gold: int = documented(20, "The minimum gold in a chest.", "gold", AMOUNT)
    most_gold: int = documented(55, "The maximum gold in a chest.", "gold", AMOUNT)


class Combat(Group):
    melee_range: float = documented(
        3, "An attack with a longer range than this counts as a shot.", "tiles", REACH
    )
    melee: float = documented(2, "Multiplies a hero's ATK in melee.", "×", FACTOR)
    monster: float = documented(
        2, "Multiplies a monster's ATK, with its random bonus, in a melee hit on a person.", "×", FACTOR
    )
    monster_shot: float = assumed(
        2,
        "Multiplies a monster's ATK, with its random bonus, in a shot at a person. The manual can be read as 1 or 2.",
        "×",
        FACTOR,
        (1, 2),
    )
    monster_draw: int = documented(
        2, "The maximum random bonus that is added to a monster's ATK for each hit.", "", COUNT
    )
    least_damage: float = documented(
        1, "The minimum damage of a hit, however high the target's DEF.", "HP", (0.01, AMOUNT[1])
    )
    monster_dodge: float = documented(0.05, "A monster's chance of dodging.", "share", SHARE)
    hero_dodge: float = documented(0.1, "A hero's chance of dodging, before agility.", "share", SHARE)
    dodge_per_agi: float = documented(
        0.01, "The increase in a hero's chance of dodging for each point of agility.", "share", SHARE
    )
    most_dodge: float = documented(0.7, "The limit on a hero's chance of dodging.", "share", SHARE)
    building_hit: float = assumed(
        0.5,
        "The damage of a monster's hit on a building, as a share of its ATK.",
        "share",
        FACTOR,
        (0.4, 0.6),
    )
    crit: float = assumed(2, "Multiplies the damage of a critical hit.", "×", FACTOR, (1.5, 2.5))
    slow: float = assumed(0.5, "Multiplies the speed of a slowed unit.", "×", (0.05, 1), (0.3, 0.7))


class Economy(Group):
    tax: float = documented(0.2, "The crown's share of what heroes earn or spend.", "share", SHARE)
    till: float = documented(
        600, "The most gold that a building's till can hold. Any excess is lost.", "gold", AMOUNT
    )
    copy_markup: float = documented(
        0.5, "The relative increase in a building's price for each copy that exists.", "share", FACTOR
    )
    hp_per_level: float = documented(
        0.5, "The share of a building's base HP that each upgrade adds.", "share", FACTOR
    )
    bailout_every: float = documented(
        300,
        "The minimum time between bail-outs of a kingdom that has no guild and cannot afford one.",
        "s",
        PERIOD,
    )


class Workers(Group):
    speed: float = assumed(1.5, "The speed of collectors and the crew.", "tiles/s", (0.1, 5), (1, 2.5))
    hp: float = assumed(
        50,
        "Hit points of a tax collector, a caravan or a member of the building crew.",
        "HP",
        (1, AMOUNT[1]),
        (30, 120),
    )
    flee_within: float = documented(
        6, "Workers flee from a monster within this distance. The game offers 9, 6 or 4.", "tiles", REACH
    )
    hide: float = assumed(10, "How long a worker stays indoors after fleeing.", "s", DURATION, (5, 30))
    replaced: float = documented(
        60, "The time to replace a dead tax collector or member of the building crew.", "s", PERIOD
    )
    road: float = documented(2, "Multiplies the speed of caravans and the crew on a road.", "×", (1, 10))


class Collectors(Group):
    number: int = documented(1, "Tax collectors at castle level 1.", "", (0, 20))
    per_level: int = documented(1, "Extra tax collectors for each castle level after the first.", "", (0, 20))
    load: float = documented(400, "The most gold that a tax collector carries.", "gold", (1, AMOUNT[1]))
    least: float = documented(
        40,
        "The minimum gold in a till for a collector to fetch it. The game offers 20, 40 or 150.",
        "gold",
        (1, AMOUNT[1]),
    )


class Spells(Group):
    healing_price: float = documented(
        250, "The price of the emergency healing spell, which needs a temple.", "gold", AMOUNT
    )
    healing_every: float = documented(180, "The cooldown of emergency healing.", "s", PERIOD)
    healing_radius: float = documented(3, "The radius of emergency healing.", "tiles", REACH)
    healing_share: float = documented(
        0.6, "The share of a hero's maximum HP that emergency healing restores.", "share", SHARE
    )
    healing_reach: float = documented(
        60, "How far from the castle emergency healing can be cast.", "tiles", DISTANCE
    )
    scouting_price: float = documented(150, "The price of the scouting spell.", "gold", AMOUNT)
    scouting_level: int = documented(2, "The castle level that the scouting spell needs.", "", (1, 3))
    scouting_every: float = documented(120, "The cooldown of the scouting spell.", "s", PERIOD)
    scouting_radius: float = documented(8, "The radius that the scouting spell reveals.", "tiles", REACH)
    scouting_reach: float = documented(
        70, "How far from the castle the scouting spell can be cast.", "tiles", DISTANCE
    )
    scouting_tower: float = documented(
        30, "How far from an arrow tower the scouting spell can be cast.", "tiles", DISTANCE
    )


class Crew(Group):
    hands: int = documented(2, "The size of the building crew at castle level 1.", "", COUNT)
    hands_per_level: int = documented(
        1, "Extra members of the building crew for each castle level after the first.", "", COUNT
    )
    building: float = documented(20, "The rate at which one member of the crew builds.", "HP/s", AMOUNT)
    repairing: float = documented(10, "The rate at which one member of the crew repairs.", "HP/s", AMOUNT)
    upgrade_work: float = documented(
        0.5, "The work needed for an upgrade, as a share of the building's base HP.", "share", (0.01, 100)
    )
    urgent_below: float = documented(
        0.3, "The health under which repairing a building comes before all other work.", "share", SHARE
    )
    danger: float = assumed(
        10, "Work on a building stops while a monster is within this distance.", "tiles", REACH, (6, 16)
    )
    site_hp: float = assumed(
        0.1, "The starting health of a construction site.", "share", (0.01, 1), (0.05, 0.25)
    )


class Castle(Group):
    radius: float = documented(10, "The castle's radius.", "tiles", (0, 30))
    reveals: float = documented(
        30, "The radius round the castle that is explored at the start.", "tiles", DISTANCE
    )
    clearance: float = documented(
        14, "The minimum distance from the castle's centre to another building's edge.", "tiles", (1, 50)
    )
    spacing: float = documented(3, "Least distance between buildings' edges.", "tiles", (0, 10))
    shops: ForLevels = documented((4, 8), "Guilds and shops needed for castle levels 2 and 3.", "", COUNT)
    heroes: ForLevels = documented((3, 0), "Heroes needed for castle levels 2 and 3.", "", COUNT)
    taxes: ForLevels = documented(
        (1500, 0), "Taxes that must have been collected for castle levels 2 and 3.", "gold", AMOUNT
    )
    hero_level: ForLevels = documented(
        (0, 8), "The level that a hero must have reached for castle levels 2 and 3.", "", COUNT
    )
    razed: ForLevels = documented(
        (0, 1), "Lairs that must have been razed for castle levels 2 and 3.", "", COUNT
    )


class Events(Group):
    enabled: bool = chosen(True, "Whether random events happen.")
    quiet: int = documented(300, "The time before the first draw for a random event.", "s", DURATION)
    every: int = documented(60, "The time between draws for a random event.", "s", PERIOD)
    chance: float = documented(0.6, "The chance that a draw brings an event.", "share", SHARE)
    rest: float = documented(120, "The time without draws after a random event.", "s", DURATION)
    rest_from_start: bool = chosen(
        False, "Whether `events.rest` is counted from an event's start and not from its end."
    )
    risen: Id = documented("zombie", "The monster that dead heroes rise as during a curse.")
    traitor: Id = documented("bandit", "The monster that stands in for a traitor, as an elite.")


class Pressure(Group):
    enabled: bool = chosen(
        True, "Whether squalor, unburied heroes and remote buildings (the three pressures) attract monsters."
    )
    grace: float = documented(300, "The time before any pressure can begin.", "s", DURATION)
    warning: float = documented(
        60, "The time between a pressure's warning and its pack of monsters.", "s", DURATION
    )
    pack: int = documented(3, "The number of monsters in a pressure's pack.", "", PARTY)
    limit: int = documented(6, "The most monsters from one pressure that can be alive at once.", "", PARTY)
    lull: float = assumed(
        60, "The time from a pressure's pack until its next warning.", "s", PERIOD, (10, 180)
    )
    distance: float = assumed(
        30,
        "How far from their target building the packs of squalor and the wilds appear.",
        "tiles",
        REACH,
        (20, 45),
    )
    squalor_buildings: int = documented(
        16, "The number of buildings without a fountain or garden at which squalor begins.", "", (1, 1000)
    )
    squalor_sends: Id = documented("giant_rat", "The monster that squalor attracts.")
    dead_heroes: int = documented(
        3, "The number of dead heroes at which the dead rise, if there is no temple.", "", (1, 1000)
    )
    dead_sends: Id = documented("skeleton", "The monster that the restless dead rise as.")
    wilds_distance: float = documented(
        60,
        "A building farther than this from the castle is in the wilds, and attracts monsters.",
        "tiles",
        DISTANCE,
    )
    wilds_watch: float = documented(
        12,
        "An arrow tower or guard post within this distance protects a building in the wilds.",
        "tiles",
        DISTANCE,
    )
    wilds_sends: Id = documented("dire_wolf", "The monster that a building in the wilds attracts.")
