"""What each kind of event and research does, and what chests and the loss of a guild do."""

import pytest

from balance.games.kingdom.engine.damage import wound_building
from balance.games.kingdom.engine.enums import CASTLE, NEVER, Activity, Entry, Origin, Rank
from balance.games.kingdom.engine.progression import set_level
from balance.games.kingdom.engine.research import complete_research
from balance.games.kingdom.engine.rest import seek_rest
from balance.games.kingdom.engine.shopping import buy
from tests.games.kingdom.stage import FIELD, Stage, builds, distance

TOWN = ["inn at 40,0", "market at 0,40", "blacksmith at 0,-40"]


def dealt(name):
    def measure(stage):
        stage.hero(name)
        monster = stage.target()
        stage.play(10)
        return 1000 - monster.hp

    return measure


def figure(name, field):
    return lambda stage: stage.dummy(name)[field]


def taken(name):
    def measure(stage):
        hero = stage.dummy()
        stage.monster(name, atk=10)
        stage.play(1)
        before = hero.hp
        stage.play(1)
        return before - hero.hp

    return measure


def after_a_kill(field):
    def measure(stage):
        hero = stage.hero(next_level=1e9)
        stage.target(hp=1, xp=10, gold=100)
        stage.play(2)
        return hero[field]

    return measure


def healed(stage):
    hero = stage.dummy(hp=500)
    stage.play(10)
    return hero.hp - 500


def recoil(stage):
    hero = stage.hero()
    monster = stage.target()
    stage.play(10)
    return (1000 - hero.hp) / (1000 - monster.hp)


def shared_xp(stage):
    idler = stage.dummy(y=50)
    after_a_kill("xp")(stage)
    stage.play(1)
    return idler.xp


def inn_damage(stage):
    stage.monster("goblin", x=46, atk=10)
    stage.play(1)
    before = stage.world.buildings[1].hp
    stage.play(1)
    return before - stage.world.buildings[1].hp


def spent_at(shop):
    def measure(stage):
        hero = stage.dummy(purse=5000, venue=shop)
        buy(stage.world, hero)
        return 5000 - hero.purse

    return measure


def market_pay(stage):
    stage.play(50)
    return stage.world.buildings[2].till


def rose(stage):
    stage.kill(stage.dummy())
    return len(stage.monsters("zombie"))


def rested(stage):
    hero = stage.hero(x=45, hp=100, purse=100)
    seek_rest(stage.world, hero, 0.0)
    stage.play(2)
    before = hero.hp
    stage.play(1)
    assert hero.activity == Activity.REST
    return hero.hp - before


def drunk(stage):
    hero = stage.dummy(hp=100, potions=1, wounded=True)
    stage.play(1)
    return hero.hp - 100


def chest(stage):
    hero = stage.dummy(x=-60)
    stage.play(1)
    return hero.purse


def measured(measure, cause):
    stage = Stage({"level.chests": ["chest at -60,0 for 50"]}, town=TOWN)
    if cause in stage.scenario.research:
        complete_research(stage.world, list(stage.scenario.research).index(cause))
    elif cause:
        stage.begin(cause)
    else:
        stage.play(1)
    return measure(stage)


@pytest.mark.parametrize(
    ("cause", "measure", "times"),
    [
        ("blood_moon", taken("goblin"), 1.5),
        ("cursed_night", after_a_kill("xp"), (2 + 20) / (2 + 10)),
        ("sandstorm", dealt("ranger"), 0.5),
        ("sandstorm", dealt("warrior"), 1),
        ("sandstorm", taken("goblin_archer"), 0.5),
        ("sandstorm", figure("warrior", "pace"), 2),
        ("mana_seal", figure("mage", "atk"), 0),
        ("mana_seal", figure("ranger", "atk"), 1),
        ("inflation", spent_at(2), 1.5),
        ("inflation", spent_at(3), 1.5),
        ("black_market", spent_at(3), 0.7),
        ("black_market", after_a_kill("purse"), 100 / 80),
        ("tax_boost", after_a_kill("purse"), 70 / 80),
        ("lucky_stars", after_a_kill("purse"), 2),
        ("lucky_stars", after_a_kill("xp"), 2),
        ("double_xp", after_a_kill("xp"), 2),
        ("iron_wall", inn_damage, 0.5),
        ("march_order", figure("warrior", "pace"), 1 / 1.5),
        ("warriors_resolve", figure("warrior", "max_hp"), 1.2),
        ("guardian_angel", figure("guard", "max_hp"), 1.25),
        ("guardian_angel", figure("warrior", "max_hp"), 1),
        ("swift_boots", figure("ranger", "pace"), 1 / 1.25),
        ("potion_mastery", drunk, 1.5),
        ("fortified_walls", lambda stage: stage.world.buildings[CASTLE].hp, 1.25),
        ("treasure_sense", chest, 1.5),
        ("hero_training", after_a_kill("xp"), 1.15),
        ("field_medic", rested, 1.5),
    ],
)
def test_an_event_or_research_multiplies_a_figure(cause, measure, times):
    usual = measured(measure, None)
    assert usual > 0
    assert measured(measure, cause) == pytest.approx(times * usual)


@pytest.mark.parametrize(
    ("cause", "measure", "more"),
    [
        ("temple_blessing", healed, 10),
        ("cursed_arms", recoil, 0.3),
        ("shared_wisdom", shared_xp, 0.3 * 12 / 2),
        ("time_warp", market_pay, 30),
        ("soul_curse", rose, 1),
        ("golden_age", lambda stage: stage.world.treasury, 3 * 30),
        ("battle_tactics", figure("warrior", "atk"), 3),
        ("elemental_mastery", figure("mage", "atk"), 8),
        ("iron_skin", figure("warrior", "defence"), 2),
        ("arcane_shield", figure("mage", "defence"), 3),
        ("vigilant_guard", figure("guard", "defence"), 4),
        ("keen_eyes", figure("ranger", "sight"), 2),
    ],
)
def test_an_event_or_research_adds_to_a_figure(cause, measure, more):
    assert measured(measure, cause) - measured(measure, None) == pytest.approx(more)


@pytest.mark.parametrize(
    ("town", "treasury"), [(["barracks"], 1500), (["barracks", "upgrade barracks"], 1100)]
)
def test_research_is_bought_once_at_a_building_of_its_level_and_outlives_it(town, treasury):
    values = {"strategies.own.build": ["upgrade barracks when minute 50", "research iron_skin"]}
    stage = Stage(builds(rebuild=False) | values, town=town)
    stage.play(5)
    wound_building(stage.world, 1, 1e6, -1)
    stage.play(2)
    assert (stage.world.treasury, stage.dummy().defence) == (treasury, 2 * (treasury < 1500))


def test_siege_tactics_multiply_a_hit_on_the_walls():
    town = ["library", "upgrade library", "upgrade library", "siege_tactics"]
    stage = Stage({"level.lairs": ["wolf_den at 80,0 known"], "guards.count": 0}, town=town)
    lair = stage.world.lairs[0]
    lair.plundered = True
    stage.hero(activity=Activity.ATTACK, lair=0, reach=3)
    stage.play(1)
    assert 2500 - lair.hp == 1.5 * (8 + 10 / 4)


def test_an_uprising_ranks_every_newcomer():
    stage = Stage({"wilds.enabled": True, "wilds.farthest": 100, "random_events.uprising.duration": 200})
    stage.begin("uprising")
    stage.play(190)
    assert min(one.rank for one in stage.monsters()) == Rank.VETERAN


def test_an_invasion_turns_wild_monsters_on_the_castle():
    stage = Stage()
    wild = stage.monster("goblin", x=-120, still=False)
    stage.begin("invasion")
    stage.play(45)
    assert distance(wild) < 120 - 10  # it would stroll within 10 of its place


def test_a_building_frenzy_halves_prices():
    stage = Stage(builds("inn"))
    stage.begin("building_frenzy")
    assert stage.world.treasury == 1500 - 60


def test_a_recruitment_wave_recruits_twice_as_fast_into_a_fourth_place():
    stage = Stage(town=["barracks"])
    stage.begin("recruitment_wave")
    stage.play(50)
    assert stage.times(Entry.HERO_JOINS) == pytest.approx([5, 10, 15, 20], abs=1)


@pytest.mark.parametrize(
    ("event", "kinds", "away"),
    [
        ("undead_assault", ["skeleton", "skeleton", "zombie"], 30),
        ("goblin_raid", ["goblin"] * 3, 80),
        ("spy_infiltration", ["bandit"], 80),
    ],
)
def test_an_event_brings_its_monsters(event, kinds, away):
    stage = Stage()
    stage.begin(event)
    assert [stage.name_of(one) for one in stage.monsters()] == kinds
    assert [distance(one) for one in stage.monsters()] == pytest.approx([away] * len(kinds), abs=2)


def test_spies_come_in_three_waves_20_seconds_apart():
    stage = Stage()
    stage.begin("spy_infiltration")
    counts = stage.watch(65, lambda: len(stage.monsters()))
    assert counts == [1] * 19 + [2] * 20 + [3] * 26


@pytest.mark.parametrize(
    ("event", "rank", "heroes"),
    [
        ("champions_challenge", Rank.CHAMPION, 1),
        ("traitor", Rank.ELITE, 0),
        ("elite_mutation", Rank.ELITE, 1),
    ],
)
def test_an_event_brings_a_ranked_monster(event, rank, heroes):
    stage = Stage()
    stage.dummy()
    if event == "elite_mutation":
        stage.monster("goblin", x=-80)
    stage.begin(event)
    assert ([one.rank for one in stage.monsters()], len(stage.heroes())) == ([rank], heroes)


def test_a_holy_barrier_drives_monsters_from_the_castle():
    stage = Stage()
    monster = stage.monster("goblin", x=12, still=False, origin=Origin.WILD)
    stage.begin("holy_barrier")
    stage.play(40)
    assert distance(monster) == pytest.approx(30, abs=1.5)


def veterans(levels, run=0):
    """Heroes of these levels, each a point short of the next."""
    stage = Stage(run=run)
    for index, level in enumerate(levels):
        hero = stage.dummy(y=index)
        set_level(stage.world, hero, level)
        hero.xp = hero.next_level - 1
    return stage


@pytest.mark.parametrize(
    ("event", "before", "during", "after"),
    [
        ("memory_wipe", [2, 9], [1, 7], [1, 7]),
        ("allied_reinforcements", [2], [2, 8, 8, 8], [2]),
        ("lost_adventurer", [2], [2, 8], [2, 8]),
        ("clone", [5], [5, 5], [5, 5]),
        ("desertion", [3] * 10, [3] * 8, [3] * 8),
    ],
)
def test_an_event_changes_who_the_heroes_are(event, before, during, after):
    stage = veterans(before)
    stage.begin(event)
    assert [hero.level for hero in stage.heroes()] == during
    stage.play(75)
    assert [hero.level for hero in stage.heroes()] == after


def test_a_level_shuffle_deals_the_same_levels_afresh():
    deals = set()
    for run in range(8):
        stage = veterans([1, 5, 12], run)
        stage.begin("level_shuffle")
        stage.play(2)
        deals.add(tuple(hero.level for hero in stage.heroes()))
    assert len(deals) > 1
    assert {tuple(sorted(deal)) for deal in deals} == {(1, 5, 12)}


def test_stats_are_swapped_between_two_heroes_or_shuffled_within_each():
    stage = veterans([1, 1])
    one, other = stage.heroes()
    one.stats[:], other.stats[:] = [1, 2, 3, 4], [5, 6, 7, 8]
    stage.begin("fate_intertwine")
    assert (one.stats.tolist(), other.stats.tolist(), one.atk) == ([5, 6, 7, 8], [1, 2, 3, 4], 15)
    stage.begin("stat_roulette")
    assert (sorted(one.stats), sorted(other.stats)) == ([5, 6, 7, 8], [1, 2, 3, 4])
    assert [*one.stats, *other.stats] != [5, 6, 7, 8, 1, 2, 3, 4]


@pytest.mark.parametrize(("event", "moved"), [("scatter", 5), ("dimensional_rift", 2)])
def test_an_event_moves_heroes_to_within_140_of_the_castle(event, moved):
    stage = veterans([1] * 5)
    stage.begin(event)
    assert sum(hero.x != FIELD and distance(hero) <= 140 for hero in stage.heroes()) == moved


@pytest.mark.parametrize(
    ("event", "gold", "after"), [("treasure_map", [100] * 3, 3), ("ancient_ruins", [200], 0)]
)
def test_an_event_leaves_known_chests(event, gold, after):
    stage = Stage()
    stage.begin(event)
    assert [one.gold for one in stage.world.loot if one.closed and one.known] == gold
    stage.play(91)
    assert stage.world.chests_left == after


def test_the_wheel_of_fortune_brings_another_event():
    stage = Stage()
    stage.begin("wheel_of_fortune")
    wheel, other = (list(stage.scenario.random_events)[row] for row in stage.log(Entry.EVENT)["subject"])
    assert wheel == "wheel_of_fortune" != other


def test_an_earthquake_destroys_roads():
    stage = Stage({"level.castle_level": 2}, town=["trading_post at 60,0", "road"])
    assert stage.world.ground["road"].any()
    stage.begin("earthquake")
    assert not stage.world.ground["road"].any()


@pytest.mark.parametrize("times", [1, 2])
def test_a_hero_fetches_a_chest_in_sight_and_its_guild_keeps_the_tax(times):
    values = {"level.chests": ["chest at 80,7 for 50"], "settings.gold": times}
    stage = Stage(values, town=["barracks"])
    hero = stage.hero(home=1)
    stage.play(10)
    assert (hero.purse, stage.world.buildings[1].till, stage.world.chests_left) == (40 * times, 10 * times, 0)


def test_chests_hold_20_to_55_gold():
    stage = Stage({"chests.minimum": 250, "map.size": 250})
    gold = stage.world.loot["gold"][: stage.world.chest_slots]
    assert (gold.min(), gold.max()) == (20, 55)


def orphans(town, heroes, castle=1):
    """A town whose first guild has just fallen, and which recruits nobody."""
    values = {"level.heroes": heroes, "level.castle_level": castle, "buildings.barracks.guild.refill": 3600}
    stage = Stage(values | {"heroes.warrior.roam": 0}, town=town)
    for hero in stage.heroes():
        hero.next_step = NEVER
    return stage


def test_a_hero_whose_guild_falls_moves_to_the_nearest_of_its_class_with_room():
    town = ["barracks at 30,0", "ranger_lodge at 30,15", "barracks at -60,0", "barracks at -30,0"]
    stage = orphans(town, ["warrior at 30,0"] * 2 + ["warrior at -30,0"] * 2)
    wound_building(stage.world, 1, 1e6, -1)
    stage.play(400)
    assert [hero.home for hero in stage.heroes() if hero.kind == 0] == [4, 3, 4, 4]


@pytest.mark.parametrize(("castle", "leave"), [(1, [100] * 3 + [300] * 3), (2, [300] * 6)])
def test_the_castle_keeps_three_guildless_a_level_for_300_seconds_and_the_rest_for_100(castle, leave):
    stage = orphans(["barracks"] * 2, ["warrior"] * 6, castle)
    for guild in (1, 2):
        wound_building(stage.world, guild, 1e6, -1)
    stage.play(310)
    assert (stage.times(Entry.HERO_LEAVES), stage.heroes()) == (leave, [])
