"""The figures behind heroes' lives: growth, flight, daring, bounties and shopping."""

from balance.games.kingdom.rules.clock import DURATION, PERIOD
from balance.games.kingdom.rules.limits import TOP_LEVEL
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, REACH, SHARE
from balance.scenario.parameters import Group, assumed, documented, retired


class Growth(Group):
    first_level: float = documented(40, "Experience from level 1 to 2.", "XP", (1, AMOUNT[1]))
    next_level: float = documented(1.6, "Multiplies the cost of each further level.", "×", (1, 10))
    top_level: int = documented(20, "The highest level.", "", (1, TOP_LEVEL))
    hit_xp: float = documented(0.2, "The share of a monster's XP for a landed hit.", "share", SHARE)
    killer_share: float = documented(0.6, "The killer's share when others helped.", "share", SHARE)
    helpers: int = documented(3, "The most heroes that split the rest.", "", COUNT)
    help_radius: float = documented(6, "How near to the killer they must fight.", "tiles", REACH)
    atk_per_point: float = assumed(1, "ATK for each point of the main stat.", "", FACTOR, (0.7, 1.2))
    base_def: float = assumed(4, "A recruit's DEF.", "", AMOUNT, (1, 5))
    hp_per_level: float = assumed(10, "Hit points gained with a level.", "HP", AMOUNT, (5, 12))
    main_least: int = assumed(3, "The least that a level adds to the main stat.", "", COUNT, (1, 4))
    main_most: int = assumed(7, "The most.", "", COUNT, (4, 8))
    second_least: int = assumed(1, "The least that it adds to the second stat.", "", COUNT, (0, 2))
    second_most: int = assumed(3, "The most.", "", COUNT, (2, 4))
    work_xp: float = assumed(0.05, "A builder's experience for each HP of work.", "XP", FACTOR, (0, 0.1))
    atk_per_level: float = retired(0.6, "See `growth.main_least`.")
    def_per_level: float = retired(0.3, "See `growth.base_def`.")


class Conduct(Group):
    drink_below: float = documented(0.5, "Health under which a hero drinks a potion.", "share", SHARE)
    flight_from: float = documented(0.5, "Health at which a hero first rolls for flight.", "share", SHARE)
    flight_every: float = documented(0.1, "Health lost between rolls.", "share", (0.01, 1))
    flight_chance: float = assumed(
        0.1, "The first roll's chance, before readiness.", "share", SHARE, (0.05, 0.15)
    )
    flight_rise: float = assumed(0.15, "Added for each further roll.", "share", SHARE, (0.1, 0.2))
    flight_safety: float = assumed(
        0.5, "Readiness gained with safety above the class's mean.", "", SHARE, (0, 1)
    )
    provoked: float = documented(2, "How long an attacker comes before everything.", "s", DURATION)
    visible: float = documented(10, "How long an attacker stays visible.", "s", DURATION)
    hunted: float = documented(180, "How long a place where a monster was seen is hunted.", "s", DURATION)
    reconsider: float = documented(30, "Time after which exploring may be dropped.", "s", PERIOD)
    own_guild: float = documented(8, "How much nearer its own guild counts, for rest.", "tiles", REACH)
    lodgers: int = documented(3, "Guildless heroes that the castle keeps, for each level.", "", COUNT)
    lodged: float = documented(300, "How long it keeps them.", "s", DURATION)
    unlodged: float = documented(100, "How long the other guildless stay.", "s", DURATION)
    speed: float = assumed(1.5, "A hero's speed on grassland.", "tiles/s", (0.1, 2.5), (1, 2.5))
    rest_rate: float = assumed(2, "Healing while at rest.", "HP/s", (0.01, AMOUNT[1]), (1, 4))
    pursuit: float = assumed(20, "Where a hero gives up a foe that let it be.", "tiles", REACH, (16, 30))
    linger: float = assumed(10, "How long a hero stays after a stroll.", "s", DURATION, (4, 20))
    sidestep: float = assumed(0.5, "The chance of leaving a marked area.", "share", SHARE, (0.2, 0.9))
    curiosity: float = assumed(
        0.5, "The spread of `roam` from the least curious to the most.", "share", SHARE, (0.2, 0.8)
    )
    nearby: float = assumed(30, "A monster this near comes before shopping.", "tiles", REACH, (15, 50))
    flee_below: float = retired(0.3, "See `conduct.flight_chance`.")
    rest_below: float = retired(0.6, "See `heroes.warrior.retreat_below`.")


class Daring(Group):
    odds: float = assumed(
        0.75, "The odds that a hero with no care for safety wants.", "×", FACTOR, (0.5, 1.2)
    )
    per_safety: float = assumed(1.5, "More with a safety of 1.", "×", FACTOR, (1, 2.5))
    per_distance: float = assumed(0.2, "More for each 100 tiles from rest.", "share", FACTOR, (0, 0.5))
    give_up: float = assumed(0.5, "The share of those odds at which it gives up.", "share", SHARE, (0.3, 0.7))
    company: float = assumed(20, "Heroes this near a monster count as company.", "tiles", REACH, (12, 30))
    pack: float = assumed(10, "Monsters this near it count as foes.", "tiles", REACH, (6, 15))
    every: float = assumed(2, "Time between weighing a fight again.", "s", PERIOD, (1, 4))
    feared: float = assumed(
        1.5, "Multiplies the odds wanted at a place of flight or death.", "×", FACTOR, (1.2, 2)
    )
    feared_radius: float = documented(12, "The reach of such a place.", "tiles", REACH)
    memory: float = assumed(180, "How long a hero remembers.", "s", DURATION, (120, 300))


class Terms(Group):
    danger: float = documented(..., "How much safety counts against it.", "", FACTOR)
    fame: float = documented(..., "How much glory counts for it.", "", FACTOR)
    xp: float = documented(..., "Experience for earning it.", "XP", AMOUNT)


class Bounties(Group):
    per_gold: float = documented(0.01, "Score for each gold of a hero's share, times greed.", "", FACTOR)
    per_tile: float = documented(0.02, "Score lost for each tile to walk.", "", FACTOR)
    per_level: float = documented(
        0.6, "Those two are divided by this times the level, if over 1.", "", FACTOR
    )
    curiosity: float = documented(0.3, "Score for curiosity, on an explore bounty.", "", FACTOR)
    hurt_below: float = documented(0.4, "Health under which danger weighs more.", "share", SHARE)
    hurt_danger: float = documented(2, "How much more.", "", FACTOR)
    least_score: float = documented(0.1, "The score that a bounty must pass.", "", (-100, 100))
    least_reward: float = documented(20, "The least reward taken, for each level.", "gold", AMOUNT)
    grudge: float = documented(
        1.3, "Multiplies a defend score after an attack on the hero's guild.", "×", FACTOR
    )
    paid_within: float = documented(20, "Holders this near a kill are paid.", "tiles", REACH)
    patrol: float = documented(12, "Time on station that earns a defend bounty.", "s", PERIOD)
    station: float = assumed(8, "How near its building that is.", "tiles", (1, 100), (4, 12))
    patience: float = assumed(120, "How long a party too weak to attack waits.", "s", PERIOD, (60, 240))
    warning_fee: float = documented(50, "The price of a warning flag.", "gold", AMOUNT)
    warning_radius: float = documented(25, "How far heroes keep from one.", "tiles", REACH)
    warning_level: int = documented(8, "The level from which they ignore it.", "", COUNT)


class Goods(Group):
    counter: float = documented(7, "How near a shop's centre a hero buys.", "tiles", (1, 100))
    unsafe_within: float = documented(8, "A monster this near a shop puts heroes off.", "tiles", REACH)
    unsafe_detour: float = documented(40, "How much farther that shop then counts.", "tiles", (0, 1000))
    potion_price: float = documented(100, "A potion at the market.", "gold", AMOUNT)
    potion_heal: float = documented(40, "What a potion restores.", "HP", AMOUNT)
    potions: int = documented(3, "Potions that a hero can carry.", "", (0, 100))
    charity_every: float = documented(120, "Time between a penniless hero's free potions.", "s", PERIOD)
    speed_price: float = documented(200, "A speed potion.", "gold", AMOUNT)
    speed_level: int = documented(2, "The market level that sells them.", "", COUNT)
    speed_potions: int = documented(2, "How many a hero can carry.", "", (0, 100))
    speed_duration: float = documented(12, "How long one lasts.", "s", DURATION)
    speed_times: float = assumed(1.5, "Multiplies speed meanwhile.", "×", (1, 5), (1.25, 2))
    ring_price: float = documented(500, "The ring that stops one fatal hit. A hero buys one.", "gold", AMOUNT)
    ring_level: int = documented(3, "The market level that sells it.", "", COUNT)
    gear_price: float = documented(100, "A weapon or armour, for each tier.", "gold", AMOUNT)
    weapon_atk: float = documented(3, "ATK for each tier of weapon.", "", AMOUNT)
    armour_def: float = documented(2, "DEF for each tier of armour.", "", AMOUNT)
    study_price: float = assumed(100, "A study at the library, times its number.", "gold", AMOUNT, (50, 200))
    study_gain: float = assumed(2, "What it adds to the main stat.", "", AMOUNT, (1, 4))
    blessing_price: float = documented(8, "A shield at the temple.", "gold", AMOUNT)
    blessing_share: float = documented(0.15, "That shield, as a share of HP.", "share", FACTOR)
    blessing_duration: float = documented(120, "How long it lasts.", "s", PERIOD)
    blades_rate: float = documented(
        0.01, "The share of full HP that poisoned blades take a second.", "share", SHARE
    )
    blades_duration: float = documented(5, "How long their poison lasts.", "s", DURATION)
    revival_price: float = assumed(150, "Reviving a dead hero.", "gold", AMOUNT, (80, 400))
    blades_price: float = retired(300, "See `research.poisoned_blades.gold`.")
    antidote_price: float = retired(40, "No shop sells antidotes: a `cleansing_altar` cures poison.")
