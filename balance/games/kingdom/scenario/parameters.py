"""The game's figures that belong to no table, and our assumptions where the manual gives none."""

from typing import Annotated

from pydantic import Field

from balance.games.kingdom.rules.clock import DURATION, PERIOD
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, PARTY, REACH, SHARE
from balance.games.kingdom.scenario.tables import Id
from balance.games.kingdom.scenario.town import TOP_LEVEL
from balance.scenario.parameters import Group, assumed, chosen, documented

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
    farthest: float = assumed(140, "Greatest distance of a spawn.", "tiles", DISTANCE, (100, 200))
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
    theft: float = documented(5, "Gold in one theft, before luck.", "gold", (0.1, AMOUNT[1]))
    theft_per_luck: float = documented(0.1, "More for each point of luck.", "share", FACTOR)
    theft_every: float = documented(9, "Time between one hero's thefts.", "s", PERIOD)
    wall_damage: float = documented(8, "A hit on the walls, before ATK.", "HP", AMOUNT)
    wall_atk: float = documented(0.25, "The share of ATK added to it.", "share", FACTOR)
    razing_share: float = documented(0.5, "The crown's share of a razed lair's gold.", "share", SHARE)
    bounty: float = documented(200, "The price of a bounty.", "gold", AMOUNT)
    rally_distance: float = documented(22, "How far from the lair a party gathers.", "tiles", REACH)
    rally_timeout: float = documented(24, "How long it waits for its quorum.", "s", DURATION)
    least_quorum: int = documented(2, "The quorum for the smallest lairs.", "", PARTY)
    most_quorum: int = documented(5, "The quorum for the largest.", "", PARTY)
    spare_members: int = documented(1, "Members that a party takes beyond its quorum.", "", COUNT)
    width_per_member: float = assumed(4.5, "Lair width for each of the quorum.", "tiles", (1, 50), (3.5, 5.5))
    unpaid_level: int = documented(3, "The level from which heroes attack lairs unpaid.", "", (1, 99))
    unpaid_odds: float = assumed(2, "The edge over the guards that they then want.", "×", AMOUNT, (1, 4))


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


class Growth(Group):
    first_level: float = documented(40, "Experience from level 1 to 2.", "XP", (1, AMOUNT[1]))
    next_level: float = documented(1.6, "Multiplies the cost of each further level.", "×", (1, 10))
    top_level: int = documented(20, "The highest level.", "", (1, TOP_LEVEL))
    hit_xp: float = documented(0.2, "The share of a monster's XP for a landed hit.", "share", SHARE)
    killer_share: float = documented(0.6, "The killer's share when others helped.", "share", SHARE)
    helpers: int = documented(3, "The most heroes that split the rest.", "", COUNT)
    help_radius: float = documented(6, "How near to the killer they must fight.", "tiles", REACH)
    atk_per_point: float = assumed(1, "ATK for each point of the main stat.", "", FACTOR, (0.6, 1.4))
    base_def: float = assumed(2, "A recruit's DEF.", "", AMOUNT, (0, 4))
    hp_per_level: float = assumed(6, "Hit points gained with a level.", "HP", AMOUNT, (3, 10))
    atk_per_level: float = assumed(0.6, "ATK gained with a level.", "", AMOUNT, (0.3, 1))
    def_per_level: float = assumed(0.3, "DEF gained with a level.", "", AMOUNT, (0, 0.6))
    work_xp: float = assumed(0.05, "A builder's experience for each HP of work.", "XP", FACTOR, (0, 0.1))


class Conduct(Group):
    drink_below: float = documented(0.5, "Health under which a hero drinks a potion.", "share", SHARE)
    flee_below: float = documented(0.3, "Health under which a hero flees.", "share", SHARE)
    speed: float = assumed(1.5, "A hero's speed on grassland.", "tiles/s", (0.1, 2.5), (1, 2.5))
    rest_below: float = assumed(0.6, "Health under which an idle hero rests.", "share", SHARE, (0.4, 0.8))
    rest_rate: float = assumed(2, "Healing while at rest.", "HP/s", (0.01, AMOUNT[1]), (1, 4))
    pursuit: float = assumed(20, "The distance at which a hero gives up a foe.", "tiles", REACH, (16, 30))
    linger: float = assumed(10, "How long a hero stays after a stroll.", "s", DURATION, (4, 20))
    sidestep: float = assumed(0.5, "The chance of leaving a marked area.", "share", SHARE, (0.2, 0.9))


class Goods(Group):
    potion_price: float = documented(100, "A potion at the market.", "gold", AMOUNT)
    potion_heal: float = documented(40, "What a potion restores.", "HP", AMOUNT)
    potions: int = documented(3, "Potions that a hero can carry.", "", (0, 100))
    charity_every: float = documented(120, "Time between a penniless hero's free potions.", "s", PERIOD)
    gear_price: float = documented(100, "A weapon or armour, for each tier.", "gold", AMOUNT)
    weapon_atk: float = documented(3, "ATK for each tier of weapon.", "", AMOUNT)
    armour_def: float = documented(2, "DEF for each tier of armour.", "", AMOUNT)
    blessing_price: float = documented(8, "A shield at the temple.", "gold", AMOUNT)
    blessing_share: float = documented(0.15, "That shield, as a share of HP.", "share", FACTOR)
    blessing_duration: float = documented(120, "How long it lasts.", "s", PERIOD)
    blades_price: float = documented(300, "Poisoned blades, at an upgraded thieves' guild.", "gold", AMOUNT)
    blades_rate: float = documented(0.01, "The share of full HP that they take a second.", "share", SHARE)
    blades_duration: float = documented(5, "How long their poison lasts.", "s", DURATION)
    antidote_price: float = assumed(40, "An antidote at the market.", "gold", AMOUNT, (20, 100))
    revival_price: float = assumed(150, "Reviving a dead hero.", "gold", AMOUNT, (80, 400))


class Economy(Group):
    tax: float = documented(0.2, "The crown's share of what heroes earn or spend.", "share", SHARE)
    tax_every: int = assumed(30, "Time between taxes reaching the treasury.", "s", PERIOD, (10, 90))
    copy_markup: float = documented(0.5, "Added to a price for each copy standing.", "share", FACTOR)
    hp_per_level: float = documented(0.5, "Added to a building's HP for each level.", "share", FACTOR)
    bailout_every: float = documented(300, "The least time between bail-outs.", "s", PERIOD)


class Crew(Group):
    hands: int = documented(2, "The crown's workers at castle level 1.", "", COUNT)
    hands_per_level: int = documented(1, "More for each further castle level.", "", COUNT)
    building: float = documented(20, "What one hand builds.", "HP/s", AMOUNT)
    repairing: float = documented(10, "What one hand repairs.", "HP/s", AMOUNT)
    upgrade_work: float = documented(0.5, "Work in an upgrade, as a share of base HP.", "share", (0.01, 100))
    danger: float = assumed(10, "A monster this near stops the work.", "tiles", REACH, (6, 16))
    site_hp: float = assumed(0.1, "The health of a new site.", "share", (0.01, 1), (0.05, 0.25))


class Castle(Group):
    radius: float = documented(10, "The castle's radius.", "tiles", (0, 30))
    reveals: float = documented(30, "What is known round it at the start.", "tiles", DISTANCE)
    clearance: float = documented(14, "Least distance of a building from its centre.", "tiles", (1, 50))
    spacing: float = documented(3, "Least distance between buildings.", "tiles", (0, 10))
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
    total_weight: float = documented(64, "The weights of all the game's events.", "", (1, AMOUNT[1]))
    invasion_weight: float = documented(2, "The weight of an invasion.", "", AMOUNT)
    invasion_duration: float = documented(50, "How long it lasts.", "s", DURATION)
    invasion_size: int = assumed(8, "Monsters that it brings.", "", (0, 200), (4, 14))
    uprising_weight: float = documented(2, "The weight of a monster uprising.", "", AMOUNT)
    uprising_duration: float = documented(70, "How long it lasts.", "s", DURATION)
    rebel_guild_weight: float = documented(2, "The weight of a rebel guild.", "", AMOUNT)
    rebel_guild_duration: float = documented(80, "How long the event lasts; the lair stays.", "s", DURATION)
    dragon_nest_weight: float = documented(1, "The weight of a dragon nest.", "", AMOUNT)
    dragon_nest_duration: float = documented(90, "How long the event lasts; the lair stays.", "s", DURATION)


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
