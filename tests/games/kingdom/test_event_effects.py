"""What each kind of random event does."""

import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.progression import set_level
from balance.games.kingdom.engine.heroes.shopping import buy
from balance.games.kingdom.engine.monsters.spawning import send_marching
from balance.games.kingdom.engine.world.enums import LogKind, MarchTarget, Origin, Rank
from balance.games.kingdom.engine.world.terrain import cell_at
from tests.games.kingdom.measures import after_a_kill, figure, measured, repaired
from tests.games.kingdom.stage import FIELD, Stage, builds, distance


def dealt(name):
    def measure(stage):
        stage.hero(name)
        monster = stage.target()
        stage.play(10)
        return 1000 - monster.hp

    return measure


def taken(name):
    def measure(stage):
        hero = stage.dummy()
        stage.monster(name, atk=10)
        stage.play(1)
        before = hero.hp
        stage.play(1)
        return before - hero.hp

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


def marched(stage):
    """The tiles that a zombie, too slow to reach a step a turn, covers in 40 seconds."""
    zombie = stage.monster("zombie", x=-150, still=False)
    send_marching(zombie, MarchTarget.CASTLE.value)
    stage.play(40)
    return zombie.x + 150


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
        ("building_frenzy", repaired, 2),
        ("corrosive_rain", repaired, 0.5),
        ("iron_wall", inn_damage, 0.5),
        ("march_order", figure("warrior", "pace"), 1 / 1.5),
    ],
)
def test_an_event_multiplies_a_figure(cause, measure, times):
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
    ],
)
def test_an_event_adds_to_a_figure(cause, measure, more):
    assert measured(measure, cause) - measured(measure, None) == pytest.approx(more)


@pytest.mark.parametrize(("event", "times"), [(None, 1), ("cursed_night", 1.5), ("sandstorm", 0.5)])
def test_an_event_multiplies_monsters_speed(event, times):
    turns_a_step = (3 // 0.6) / 1.3
    assert measured(marched, event) == pytest.approx(times * 50 / turns_a_step, abs=1)


@pytest.mark.parametrize(("away", "noticed"), [(30, True), (30.1, False)])
def test_a_blood_moon_lets_a_goblin_see_30_tiles_for_20(away, noticed):
    stage = Stage()
    goblin, _ = stage.monster("goblin"), stage.dummy(x=FIELD + away)
    stage.play(1)
    assert goblin.target == NONE
    stage.begin("blood_moon")
    assert (goblin.target != NONE) == noticed


def test_a_dense_fog_hides_the_ground_again_but_not_the_lairs():
    stage = Stage({"level.lairs": ["wolf_den at 80,0 known"]})
    ground = stage.world.ground[cell_at(20.0, 0.0)]
    assert ground.seen
    stage.begin("dense_fog")
    assert (ground.seen, stage.world.lairs[0].known) == (False, True)


@pytest.mark.parametrize(("timers", "first_raid"), [(1, 480), (2, 480 - 60)])
def test_a_time_warp_hastens_raids_only_if_told_to(timers, first_raid):
    stage = Stage({"map.lairs": ["goblin_tent"], "random_events.time_warp.modifiers.raid_timers": timers})
    stage.begin("time_warp")
    stage.play(490)
    assert stage.times(LogKind.RAID_LEAVES) == [first_raid]


def test_a_raiding_goblin_takes_5_from_a_till_with_each_hit():
    stage = Stage({"crew.hands": 0, "random_events.goblin_raid.spawn.size": 1}, town=["blacksmith at 40,0"])
    shop = stage.world.buildings[1]
    shop.till = 500
    stage.begin("goblin_raid")
    stage.move(stage.monsters()[0], 46, 0)
    stage.play(10)
    hits = (900 - shop.hp) / 3
    assert (hits >= 9, shop.till) == (True, 500 - 5 * hits)


def test_a_lair_that_does_not_stay_raids_at_once_and_goes_unrazed_with_its_event():
    stage = Stage({"random_events.dragon_nest.new_lair.stays": False})
    stage.begin("dragon_nest")
    standing = stage.watch(95, lambda: stage.world.lairs[0].standing)
    assert standing == [True] * 89 + [False] * 6
    assert (stage.times(LogKind.RAID_LEAVES), stage.world.tally.lairs_razed) == ([0], 0)


def test_an_event_brings_monsters_as_far_out_as_it_says_beyond_the_heroes_range():
    stage = Stage({"random_events.undead_assault.spawn.distance": 400, "map.size": 2000})
    stage.begin("undead_assault")
    assert [distance(one) for one in stage.monsters()] == pytest.approx([400] * 3, abs=2)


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
    assert stage.times(LogKind.HERO_JOINS) == pytest.approx([5, 10, 15, 20], abs=1)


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


def test_a_treasure_rain_drops_ten_ordinary_chests_that_stay_unknown_until_found():
    stage = Stage({"map.size": 250})
    stage.begin("treasure_rain")
    stage.play(40)
    chests = [one for one in stage.world.loot if one.closed]
    assert [(20 <= one.gold <= 55, one.known) for one in chests] == [(True, False)] * 10


def test_the_wheel_of_fortune_brings_another_event():
    stage = Stage()
    stage.begin("wheel_of_fortune")
    wheel, other = (list(stage.scenario.random_events)[row] for row in stage.log(LogKind.EVENT)["subject"])
    assert wheel == "wheel_of_fortune" != other


def test_an_earthquake_destroys_roads():
    stage = Stage({"level.castle_level": 2}, town=["trading_post at 60,0", "road"])
    assert stage.world.ground["road"].any()
    stage.begin("earthquake")
    assert not stage.world.ground["road"].any()
