"""The parameters of heroes' behaviour: growth, flight, the engagement rule, bounties and shopping."""

from balance.games.kingdom.rules.clock import DURATION, PERIOD
from balance.games.kingdom.rules.limits import TOP_LEVEL
from balance.games.kingdom.scenario.monsters import AMOUNT, COUNT, FACTOR, REACH, SHARE
from balance.scenario.parameters import Group, assumed, documented


class Growth(Group):
    first_level: float = documented(
        40, "Experience needed to go from level 1 to level 2.", "XP", (1, AMOUNT[1])
    )
    next_level: float = documented(
        1.6, "Each level needs this many times the experience of the one before.", "×", (1, 10)
    )
    top_level: int = documented(20, "The highest level that a hero can reach.", "", (1, TOP_LEVEL))
    hit_xp: float = documented(
        0.2, "The share of a monster's XP that a hero gains for each hit on it.", "share", SHARE
    )
    killer_share: float = documented(
        0.6, "The killer's share of a kill's XP and gold, when other heroes helped.", "share", SHARE
    )
    helpers: int = documented(3, "The most helpers that share a kill's reward with the killer.", "", COUNT)
    help_radius: float = documented(
        6, "A hero counts as a helper if it is fighting this near the killer.", "tiles", REACH
    )
    atk_per_point: float = assumed(1, "A hero's ATK for each point of its main stat.", "", FACTOR, (0.7, 1.2))
    base_def: float = assumed(
        4, "A recruit's DEF. Fitted to the developer's published combat trials.", "", AMOUNT, (1, 5)
    )
    hp_per_level: float = assumed(
        12,
        "Hit points that a hero gains with each level. Fitted to the published combat trials.",
        "HP",
        AMOUNT,
        (5, 12),
    )
    main_least: int = assumed(3, "The minimum gain in a hero's main stat for each level.", "", COUNT, (1, 4))
    main_most: int = assumed(7, "The maximum gain in a hero's main stat for each level.", "", COUNT, (4, 8))
    second_least: int = assumed(
        1, "The minimum gain in a hero's second stat for each level.", "", COUNT, (0, 2)
    )
    second_most: int = assumed(
        3, "The maximum gain in a hero's second stat for each level.", "", COUNT, (2, 4)
    )
    work_xp: float = assumed(
        0.05, "Experience that a builder gains for each HP that it builds or repairs.", "XP", FACTOR, (0, 0.1)
    )


class HeroBehaviour(Group):
    drink_below: float = documented(0.5, "Health under which a hero drinks a potion.", "share", SHARE)
    flight_from: float = documented(
        0.5, "The health at which a fighting hero first rolls to flee.", "share", SHARE
    )
    flight_every: float = documented(
        0.1, "The health that a hero loses between one roll to flee and the next.", "share", (0.01, 1)
    )
    flight_chance: float = assumed(
        0.1,
        "The chance of fleeing on the first roll, before it is multiplied by the class's `readiness`.",
        "share",
        SHARE,
        (0.05, 0.15),
    )
    flight_rise: float = assumed(
        0.15, "The increase in the chance of fleeing with each further roll.", "share", SHARE, (0.1, 0.2)
    )
    flight_safety: float = assumed(
        0.5,
        "The relative gain in readiness to flee for each point of safety above the class's mean.",
        "",
        SHARE,
        (0, 1),
    )
    provoked: float = documented(
        2, "How long a hero puts its attacker before everything else.", "s", DURATION
    )
    visible: float = documented(
        10, "How long a monster stays visible to a hero after attacking it.", "s", DURATION
    )
    hunted: float = documented(
        180, "How long heroes keep going to the place where a monster was sighted.", "s", DURATION
    )
    reconsider: float = documented(
        30, "How often an exploring hero looks for something better to do.", "s", PERIOD
    )
    own_guild: float = documented(
        8, "A hero choosing where to rest treats its own guild as this much nearer.", "tiles", REACH
    )
    lodgers: int = documented(
        3, "Heroes without a guild that the castle houses, for each castle level.", "", COUNT
    )
    lodged: float = documented(
        300, "How long a hero without a guild stays when the castle houses it.", "s", DURATION
    )
    unlodged: float = documented(
        100, "How long a hero without a guild stays when the castle is full.", "s", DURATION
    )
    speed: float = assumed(2.5, "A hero's speed on grassland.", "tiles/s", (0.1, 5), (1.5, 3))
    rest_rate: float = assumed(
        2, "The rate at which a resting hero heals.", "HP/s", (0.01, AMOUNT[1]), (1, 4)
    )
    pursuit: float = assumed(
        20,
        "The distance at which a hero stops chasing a monster that is not attacking it.",
        "tiles",
        REACH,
        (16, 30),
    )
    linger: float = assumed(10, "How long an exploring hero pauses between walks.", "s", DURATION, (4, 20))
    sidestep: float = assumed(
        0.5,
        "The chance that a hero steps out of an area marked for a delayed attack.",
        "share",
        SHARE,
        (0.2, 0.9),
    )
    curiosity: float = assumed(
        0.5,
        "The relative difference in `roam` between a hero of curiosity 0 and one of curiosity 1.",
        "share",
        SHARE,
        (0.2, 0.8),
    )
    nearby: float = assumed(
        30,
        "A hero hunts a sighted monster within this distance before it goes shopping.",
        "tiles",
        REACH,
        (15, 50),
    )


class Engagement(Group):
    odds: float = assumed(
        0.75,
        "The ratio of its side's strength to the enemy's that a hero of safety 0 needs to start a fight.",
        "×",
        FACTOR,
        (0.5, 1.2),
    )
    per_safety: float = assumed(
        1.5,
        "The increase in the required strength ratio for each point of a hero's safety.",
        "×",
        FACTOR,
        (1, 2.5),
    )
    per_distance: float = assumed(
        0.2,
        "The relative increase in the required strength ratio for each 100 tiles from an inn or the castle.",
        "share",
        FACTOR,
        (0, 0.5),
    )
    give_up: float = assumed(
        0.5,
        "A hero abandons a fight when its side falls to this share of the required strength.",
        "share",
        SHARE,
        (0.3, 0.7),
    )
    company: float = assumed(
        20,
        "Heroes within this distance of a monster count as one side in a fight with it.",
        "tiles",
        REACH,
        (12, 30),
    )
    pack: float = assumed(
        10,
        "Monsters within this distance of a monster count as its side in a fight.",
        "tiles",
        REACH,
        (6, 15),
    )
    every: float = assumed(
        2, "How often a hero compares the strength of the two sides again.", "s", PERIOD, (1, 4)
    )
    feared: float = assumed(
        1.5,
        "Multiplies the required strength ratio near a place where the hero fled or saw a death.",
        "×",
        FACTOR,
        (1.2, 2),
    )
    feared_radius: float = documented(
        12, "The radius of a place where a hero fled or saw a death.", "tiles", REACH
    )
    memory: float = assumed(
        180,
        "How long a hero remembers a flight, a death or an attack on its guild.",
        "s",
        DURATION,
        (120, 300),
    )


class Terms(Group):
    danger: float = documented(
        ..., "The weight of a hero's safety against taking this kind of bounty.", "", FACTOR
    )
    fame: float = documented(
        ..., "The weight of a hero's glory in favour of taking this kind of bounty.", "", FACTOR
    )
    xp: float = documented(..., "Experience for completing this kind of bounty.", "XP", AMOUNT)


class Bounties(Group):
    per_gold: float = documented(
        0.01,
        "A bounty's score for each gold of a hero's share of the reward, times the hero's greed.",
        "",
        FACTOR,
    )
    per_tile: float = documented(
        0.02, "The score that a bounty loses for each tile of distance from the hero.", "", FACTOR
    )
    per_level: float = documented(
        0.6,
        "A bounty's gold and distance terms are divided by this times the hero's level, if that is over 1.",
        "",
        FACTOR,
    )
    curiosity: float = documented(
        0.3, "An explore bounty's score for each point of the hero's curiosity.", "", FACTOR
    )
    hurt_below: float = documented(
        0.4, "The health under which a hero gives a bounty's danger extra weight.", "share", SHARE
    )
    hurt_danger: float = documented(
        2,
        "The score that a bounty loses for each point of its danger, when the hero is badly hurt.",
        "",
        FACTOR,
    )
    least_score: float = documented(0.1, "The minimum score at which a hero takes a bounty.", "", (-100, 100))
    least_reward: float = documented(
        20, "The minimum reward that a hero accepts, for each of its levels.", "gold", AMOUNT
    )
    grudge: float = documented(
        1.3, "Multiplies a defend bounty's score for a hero whose guild was recently attacked.", "×", FACTOR
    )
    paid_within: float = documented(
        20, "Holders of a kill bounty are paid if they are within this distance of the kill.", "tiles", REACH
    )
    patrol: float = documented(
        12, "How long heroes must guard a building to earn a defend bounty.", "s", PERIOD
    )
    station: float = assumed(
        8, "How near a building a hero must be to count as guarding it.", "tiles", (1, 100), (4, 12)
    )
    patience: float = assumed(
        120,
        "How long a party that is too weak to attack a lair waits before it disbands.",
        "s",
        PERIOD,
        (60, 240),
    )
    warning_fee: float = documented(50, "The price of a warning flag.", "gold", AMOUNT)
    warning_radius: float = documented(
        25, "Heroes avoid destinations within this distance of a warning flag.", "tiles", REACH
    )
    warning_level: int = documented(8, "The level from which heroes ignore warning flags.", "", COUNT)


class Goods(Group):
    counter: float = documented(7, "How near a shop's centre a hero must be to buy.", "tiles", (1, 100))
    unsafe_within: float = documented(
        8, "Heroes avoid a shop that has a monster within this distance.", "tiles", REACH
    )
    unsafe_detour: float = documented(
        40, "A shop with a monster nearby is treated as this much farther away.", "tiles", (0, 1000)
    )
    potion_price: float = documented(100, "The price of a healing potion.", "gold", AMOUNT)
    potion_heal: float = documented(40, "The hit points that a healing potion restores.", "HP", AMOUNT)
    potions: int = documented(3, "Potions that a hero can carry.", "", (0, 100))
    charity_every: float = documented(
        120, "The time between free potions for a resting hero who cannot afford one.", "s", PERIOD
    )
    speed_price: float = documented(200, "The price of a speed potion.", "gold", AMOUNT)
    speed_level: int = documented(2, "The market level needed to sell speed potions.", "", COUNT)
    speed_potions: int = documented(2, "The most speed potions that a hero can carry.", "", (0, 100))
    speed_duration: float = documented(12, "How long a speed potion lasts.", "s", DURATION)
    speed_times: float = assumed(
        1.5, "Multiplies a hero's speed while a speed potion lasts.", "×", (1, 5), (1.25, 2)
    )
    ring_price: float = documented(
        500, "The price of the ring that blocks one fatal hit. Each hero buys at most one.", "gold", AMOUNT
    )
    ring_level: int = documented(3, "The market level needed to sell the ring.", "", COUNT)
    gear_price: float = documented(
        100, "The price of a weapon or armour, multiplied by its tier.", "gold", AMOUNT
    )
    weapon_atk: float = documented(3, "ATK for each tier of weapon.", "", AMOUNT)
    armour_def: float = documented(2, "DEF for each tier of armour.", "", AMOUNT)
    study_price: float = assumed(
        100,
        "The price of a hero's first study at the library. The nth costs n times as much.",
        "gold",
        AMOUNT,
        (50, 200),
    )
    study_gain: float = assumed(2, "The gain in a hero's main stat from one study.", "", AMOUNT, (1, 4))
    blessing_price: float = documented(
        8, "The price of a blessing, which is a shield sold at the temple.", "gold", AMOUNT
    )
    blessing_share: float = documented(
        0.15, "The size of a blessing's shield, as a share of the hero's HP.", "share", FACTOR
    )
    blessing_duration: float = documented(120, "How long a blessing's shield lasts.", "s", PERIOD)
    blades_rate: float = documented(
        0.01, "The share of full HP that poisoned blades take a second.", "share", SHARE
    )
    blades_duration: float = documented(5, "How long the poison from poisoned blades lasts.", "s", DURATION)
    revival_price: float = assumed(150, "The price of reviving a dead hero.", "gold", AMOUNT, (80, 400))
