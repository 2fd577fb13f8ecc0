"""The game's figures that belong to no table, and our assumptions where the manual gives none."""

from typing import Annotated

from pydantic import Field

from balance.games.kingdom.rules.clock import DURATION, PERIOD
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, PARTY, REACH, SHARE
from balance.games.kingdom.scenario.tables import Id
from balance.scenario.parameters import Group, assumed, chosen, documented, retired

DISTANCE = (0, 1000)
COST = (1, 20)
ForLevels = Annotated[tuple[int, ...], Field(min_length=2, max_length=2)]


class Difficulty(Group):
    raiders: int = documented(..., "Added to each lair raid.", "", (-100, 100))
    patience: float = documented(..., "Multiplies the pressures' grace and warning.", "×", (0.1, 10))
    waves: float = documented(..., "Multiplies a campaign level's waves.", "×", (0.1, 10))
    gold: float = documented(..., "Multiplies a campaign level's starting gold.", "×", FACTOR)


class MoveCost(Group):
    grassland: float = documented(1, "Multiplies the time of a step on grassland.", "×", COST)
    forest: float = documented(2, "The same in forest.", "×", COST)
    desert: float = documented(2, "The same in desert.", "×", COST)
    mountain: float = documented(3, "The same in mountains.", "×", COST)
    swamp: float = documented(3, "The same in swamp.", "×", COST)


class Wilds(Group):
    enabled: bool = chosen(True, "Whether wild monsters appear.")
    every: float = documented(35, "Time between wild monsters with no guild.", "s", PERIOD)
    sooner: float = documented(1, "Taken off that time for each member of the guild.", "s", DURATION)
    shortest: float = documented(5, "The least time between wild monsters.", "s", PERIOD)
    defence_rate: float = documented(2, "How many times as often on a defence level.", "×", (1, 5))
    minimum: int = documented(6, "The population limit is never under this.", "", COUNT)
    last_share: float = documented(0.25, "What is left of the limit with every lair razed.", "share", SHARE)
    ranked_share: float = documented(0.25, "The most of the living that may hold a rank.", "share", SHARE)
    nearest: float = assumed(50, "Least distance of a spawn from the castle.", "tiles", DISTANCE, (40, 70))
    farthest: float | None = chosen(
        None, "Their greatest distance; none for the whole map.", "tiles", DISTANCE
    )
    wander: float = assumed(10, "How far an idle monster strays.", "tiles", REACH, (5, 20))
    pause: float = assumed(10, "How long it stands between strolls.", "s", DURATION, (2, 20))


class Raids(Group):
    warning: float = documented(30, "How long ahead a raid is announced.", "s", DURATION)
    growth: int = documented(1, "Raiders added from one raid to the next.", "", (0, 100))
    march: float = assumed(80, "How far out waves and invaders appear.", "tiles", (20, 500), (60, 120))


class Guards(Group):
    count: int = documented(3, "Guards that a lair keeps.", "", (0, 50))
    every: float = documented(30, "Time to replace one.", "s", PERIOD)
    radius: float = assumed(12, "How far they go from their lair's walls.", "tiles", (1, 100), (8, 18))


class Assault(Group):
    hoard: float = assumed(250, "Gold in a new lair.", "gold", AMOUNT, (100, 500))
    hoard_growth: float = assumed(5, "Gold that a lair gains.", "gold/min", AMOUNT, (0, 15))
    theft: float = documented(5, "Gold in one theft, before LCK.", "gold", (0.1, AMOUNT[1]))
    theft_per_luck: float = documented(0.1, "More for each point of LCK.", "share", FACTOR)
    theft_every: float = documented(9, "Time between one hero's thefts.", "s", PERIOD)
    wall_damage: float = documented(8, "A hit on the walls, before ATK.", "HP", AMOUNT)
    wall_atk: float = documented(0.25, "The share of ATK added to it.", "share", FACTOR)
    razing_share: float = documented(0.5, "The crown's share of a razed lair's gold.", "share", SHARE)
    bounty: float = documented(200, "The reward of a bounty that is given no other.", "gold", AMOUNT)
    rally_distance: float = documented(22, "How far from the lair a party gathers.", "tiles", REACH)
    rally_timeout: float = documented(
        24, "How long it waits for its quorum, from the first taker.", "s", DURATION
    )
    least_quorum: int = documented(2, "The quorum for the smallest lairs.", "", PARTY)
    most_quorum: int = documented(5, "The quorum for the largest.", "", PARTY)
    spare_members: int = documented(1, "Members that a party takes beyond its quorum.", "", COUNT)
    width_per_member: float = assumed(4.5, "Lair width for each of the quorum.", "tiles", (1, 50), (3.5, 5.5))
    rob_chance: float = assumed(
        0.3, "The chance that an idle hero but a thief robs.", "share", SHARE, (0.1, 0.6)
    )
    unpaid_level: int = retired(3, "See `heroes.warrior.glory_min`.")
    unpaid_odds: float = retired(2, "See `daring.odds`.")


class Rebuilding(Group):
    enabled: bool = chosen(True, "Whether monsters come to rebuild a lair after the last has fallen.")
    after: float = documented(180, "Time from its fall to their entering the map.", "s", PERIOD)
    party: int = documented(5, "How many come.", "", PARTY)
    needed: int = documented(3, "How many must arrive.", "", PARTY)
    health: float = documented(0.33, "The walls that it then has.", "share", (0.01, 1))
    takes: float = documented(120, "Time until it is whole and active.", "s", PERIOD)
    retry: float = documented(300, "Time to the next try, if they are stopped.", "s", PERIOD)


class Chests(Group):
    density: float = documented(250, "Chests on a map of 1000 tiles a side.", "", (0, 1000))
    minimum: int = documented(10, "The fewest on a map.", "", COUNT)
    least_gold: int = documented(20, "The least gold in one.", "gold", AMOUNT)
    most_gold: int = documented(55, "The most.", "gold", AMOUNT)


class Combat(Group):
    melee_range: float = documented(3, "An attack of greater range is a shot.", "tiles", REACH)
    melee: float = documented(2, "Multiplies a hero's ATK in melee.", "×", FACTOR)
    monster: float = documented(2, "Multiplies a monster's ATK and draw.", "×", FACTOR)
    monster_draw: int = documented(2, "The most that is drawn and added to a monster's ATK.", "", COUNT)
    least_damage: float = documented(1, "What a hit does however high the DEF.", "HP", (0.01, AMOUNT[1]))
    monster_dodge: float = documented(0.05, "A monster's chance of dodging.", "share", SHARE)
    hero_dodge: float = documented(0.1, "A hero's chance of dodging, before agility.", "share", SHARE)
    dodge_per_agi: float = documented(0.01, "More for each point of agility.", "share", SHARE)
    most_dodge: float = documented(0.7, "The limit on a hero's chance of dodging.", "share", SHARE)
    building_hit: float = assumed(0.5, "A hit on a building, as a share of ATK.", "share", FACTOR, (0.4, 0.6))
    crit: float = assumed(2, "Multiplies a critical hit.", "×", FACTOR, (1.5, 2.5))
    slow: float = assumed(0.5, "Multiplies the speed of the slowed.", "×", (0.05, 1), (0.3, 0.7))


class Economy(Group):
    tax: float = documented(0.2, "The crown's share of what heroes earn or spend.", "share", SHARE)
    till: float = documented(600, "The most that waits in a till.", "gold", AMOUNT)
    copy_markup: float = documented(0.5, "Added to a price for each copy standing.", "share", FACTOR)
    hp_per_level: float = documented(0.5, "Added to a building's HP for each level.", "share", FACTOR)
    bailout_every: float = documented(300, "The least time between bail-outs.", "s", PERIOD)
    tax_every: int = retired(30, "See `collectors.least`.")


class Workers(Group):
    speed: float = assumed(1.5, "The speed of collectors and the crew.", "tiles/s", (0.1, 5), (1, 2.5))
    hp: float = assumed(
        50, "Hit points of a collector, a caravan or a hand.", "HP", (1, AMOUNT[1]), (30, 120)
    )
    flee_within: float = documented(6, "They run from a monster this near: 9, 6 or 4.", "tiles", REACH)
    hide: float = assumed(10, "How long they then stay indoors.", "s", DURATION, (5, 30))
    replaced: float = documented(60, "Time to replace a collector or a hand.", "s", PERIOD)
    road: float = documented(2, "Multiplies the speed of caravans and the crew on a road.", "×", (1, 10))


class Collectors(Group):
    number: int = documented(1, "Tax collectors at castle level 1.", "", (0, 20))
    per_level: int = documented(1, "More for each further castle level.", "", (0, 20))
    load: float = documented(400, "The most that one carries.", "gold", (1, AMOUNT[1]))
    least: float = documented(
        40, "The least in a till that is worth a walk: 20, 40 or 150.", "gold", (1, AMOUNT[1])
    )


class Spells(Group):
    healing_price: float = documented(250, "Emergency healing, which needs a temple.", "gold", AMOUNT)
    healing_every: float = documented(180, "The least time between two.", "s", PERIOD)
    healing_radius: float = documented(3, "The radius that it heals.", "tiles", REACH)
    healing_share: float = documented(0.6, "The share of full HP that it restores.", "share", SHARE)
    healing_reach: float = documented(60, "How far from the castle it can be cast.", "tiles", DISTANCE)
    scouting_price: float = documented(150, "Scouting.", "gold", AMOUNT)
    scouting_level: int = documented(2, "The castle level that it needs.", "", (1, 3))
    scouting_every: float = documented(120, "The least time between two.", "s", PERIOD)
    scouting_radius: float = documented(8, "The radius that it reveals.", "tiles", REACH)
    scouting_reach: float = documented(70, "How far from the castle it can be cast.", "tiles", DISTANCE)
    scouting_tower: float = documented(30, "How far from an arrow tower.", "tiles", DISTANCE)


class Crew(Group):
    hands: int = documented(2, "The crown's workers at castle level 1.", "", COUNT)
    hands_per_level: int = documented(1, "More for each further castle level.", "", COUNT)
    building: float = documented(20, "What one hand builds.", "HP/s", AMOUNT)
    repairing: float = documented(10, "What one hand repairs.", "HP/s", AMOUNT)
    upgrade_work: float = documented(0.5, "Work in an upgrade, as a share of base HP.", "share", (0.01, 100))
    urgent_below: float = documented(0.3, "Health under which a repair comes first.", "share", SHARE)
    danger: float = assumed(10, "A monster this near stops the work.", "tiles", REACH, (6, 16))
    site_hp: float = assumed(0.1, "The health of a new site.", "share", (0.01, 1), (0.05, 0.25))


class Castle(Group):
    radius: float = documented(10, "The castle's radius.", "tiles", (0, 30))
    reveals: float = documented(30, "What is known round it at the start.", "tiles", DISTANCE)
    clearance: float = documented(
        14, "Least distance of a building's edge from its centre.", "tiles", (1, 50)
    )
    spacing: float = documented(3, "Least distance between buildings' edges.", "tiles", (0, 10))
    shops: ForLevels = documented((4, 8), "Guilds and shops needed for levels 2 and 3.", "", COUNT)
    heroes: ForLevels = documented((3, 0), "Heroes needed for them.", "", COUNT)
    taxes: ForLevels = documented((1500, 0), "Taxes collected for them.", "gold", AMOUNT)
    hero_level: ForLevels = documented((0, 8), "The best hero's level needed for them.", "", COUNT)
    razed: ForLevels = documented((0, 1), "Lairs razed for them.", "", COUNT)


class Events(Group):
    enabled: bool = chosen(True, "Whether random events happen.")
    quiet: int = documented(300, "Time before the first draw.", "s", DURATION)
    every: int = documented(60, "Time between draws.", "s", PERIOD)
    chance: float = documented(0.6, "The chance that a draw brings an event.", "share", SHARE)
    rest: float = documented(120, "Time without draws after an event.", "s", DURATION)
    rest_from_start: bool = chosen(False, "Whether that time runs from an event's start instead.")
    risen: Id = documented("zombie", "What heroes rise as under a curse.")
    traitor: Id = documented("bandit", "The monster that stands in for a traitor, as an elite.")
    total_weight: float = retired(64, "The total is that of the weights in `random_events`.")
    invasion_weight: float = retired(2, "See `random_events.invasion.weight`.")
    invasion_duration: float = retired(50, "See `random_events.invasion.duration`.")
    invasion_size: int = retired(8, "See `random_events.invasion.spawn.size`.")
    uprising_weight: float = retired(2, "See `random_events.uprising.weight`.")
    uprising_duration: float = retired(70, "See `random_events.uprising.duration`.")
    rebel_guild_weight: float = retired(2, "See `random_events.rebel_guild.weight`.")
    rebel_guild_duration: float = retired(80, "See `random_events.rebel_guild.duration`.")
    dragon_nest_weight: float = retired(1, "See `random_events.dragon_nest.weight`.")
    dragon_nest_duration: float = retired(90, "See `random_events.dragon_nest.duration`.")


class Pressure(Group):
    enabled: bool = chosen(True, "Whether neglect draws monsters.")
    grace: float = documented(300, "Time before any pressure.", "s", DURATION)
    warning: float = documented(60, "How long ahead a pack is announced.", "s", DURATION)
    pack: int = documented(3, "Monsters in a pack.", "", PARTY)
    limit: int = documented(6, "The most alive from one threat.", "", PARTY)
    lull: float = assumed(60, "Time from a pack to the next warning.", "s", PERIOD, (10, 180))
    distance: float = assumed(30, "How far off rats and wolves appear.", "tiles", REACH, (20, 45))
    squalor_buildings: int = documented(16, "Uncovered buildings that make squalor.", "", (1, 1000))
    squalor_sends: Id = documented("giant_rat", "What squalor draws.")
    dead_heroes: int = documented(3, "Dead heroes that grow restless.", "", (1, 1000))
    dead_sends: Id = documented("skeleton", "What they rise as.")
    wilds_distance: float = documented(60, "Beyond this a building is in the wilds.", "tiles", DISTANCE)
    wilds_watch: float = documented(12, "A tower or post this near keeps it safe.", "tiles", DISTANCE)
    wilds_sends: Id = documented("dire_wolf", "What the wilds send.")
