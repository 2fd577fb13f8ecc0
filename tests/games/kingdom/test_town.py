"""Buildings, works, the economy and the player."""

import math
from itertools import combinations

import pytest

from balance.games.kingdom.engine.monsters.spawning import send_marching
from balance.games.kingdom.engine.town.build_order import can_upgrade_castle
from balance.games.kingdom.engine.world.enums import Ending, Job, LogKind
from balance.games.kingdom.engine.world.enums import Stage as Progress
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.scenario.plan import plan_town
from tests.games.kingdom.stage import Stage, builds, shipped

RICH = {"player.gold": 100_000}


def paid(stage):
    return stage.log(LogKind.ORDERED)["amount"].tolist()


@pytest.mark.parametrize(("level", "damage", "reach"), [(1, 16, 20), (2, 24, 22), (3, 32, 24)])
def test_an_arrow_tower_hits_the_nearest_monster_in_range(level, damage, reach):
    stage = Stage(town=["arrow_tower at 80,0", *["upgrade arrow_tower"] * (level - 1)])
    beyond, edge, nearest = (stage.target(y=north, defence=4) for north in (reach + 0.1, reach, 5))
    stage.play(3)
    assert (1000 - nearest.hp, edge.hp) == (3 * (damage - 4), 1000)
    stage.kill(nearest)
    stage.play(2)
    assert 1000 - edge.hp == 2 * (damage - 4)
    stage.kill(edge)
    stage.play(5)
    assert beyond.hp == 1000


def test_a_frost_tower_slows_monsters_within_eight_for_eight_seconds_every_six():
    stage = Stage(town=["frost_tower at 80,0"])
    close, far = stage.target(y=8), stage.target(y=8.1)
    assert stage.watch(8, lambda: close.slow_until / 5) == [8] * 6 + [14] * 2
    assert far.slow_until == 0
    wolf = stage.monster("dire_wolf", 0, 120, still=False, slow_until=10_000)
    send_marching(wolf, 3)
    stage.play(16)  # 20 turns
    assert 120 - wolf.y == pytest.approx(10)


def test_the_game_is_lost_when_the_castle_falls():
    stage = Stage()
    stage.monster("siege_beast", 13)
    stage.play(200)
    assert (stage.world.ending, stage.times(LogKind.DESTROYED)) == (Ending.FALLEN, [math.ceil(3000 / 32) - 1])


@pytest.mark.parametrize(
    ("level", "needs"),
    [(1, {"shops": 4, "heroes": 3, "taxes": 1500}), (2, {"shops": 8, "hero_level": 8, "razed": 1})],
)
def test_the_castle_rises_only_with_all_that_a_level_needs(level, needs):
    def may_rise(shops=0, heroes=0, taxes=0, hero_level=1, razed=0):
        stage = Stage({"level.castle_level": level}, town=["inn"] * shops + ["fountain", "arrow_tower"])
        stage.world.highest_level = hero_level
        stage.world.heroes_alive, stage.world.tally.taxes, stage.world.tally.lairs_razed = (
            heroes,
            taxes,
            razed,
        )
        return can_upgrade_castle(stage.world)

    assert may_rise(**needs)
    assert not any(may_rise(**needs | {name: needed - 1}) for name, needed in needs.items())


def test_a_trading_post_waits_for_castle_level_two():
    stage = Stage(
        RICH | builds("trading_post", "upgrade castle", "inn"), town=["barracks", "inn", "inn", "inn"]
    )
    stage.play(60)
    stage.world.tally.taxes = 1500
    stage.play(60)
    assert paid(stage) == [300, 1200, 320]


@pytest.mark.parametrize("strategy", ["turtle", "balanced", "aggressive"])
def test_buildings_stand_with_their_edges_14_from_the_castle_and_three_apart(strategy):
    plots = plan_town(Kingdom.build({"player.strategy": strategy})).plots[1:]
    assert all(
        math.hypot(*plot.spot) >= (45 if plot.kind == "trading_post" else 18.5) - 1e-6 for plot in plots
    )
    assert all(math.dist(one.spot, other.spot) >= 12 - 1e-5 for one, other in combinations(plots, 2))


def test_each_copy_costs_half_the_base_price_more_but_not_decorations():
    stage = Stage(builds("inn", "inn", "inn", "garden", "garden"))
    stage.play(10)
    assert paid(stage) == [120, 180, 240, 60, 60]


def test_a_site_can_be_attacked_and_is_bought_again():
    stage = Stage(builds("inn at 80,0"))
    stage.play(1)
    troll = stage.monster("troll")
    stage.play(30)
    assert (stage.world.tally.buildings_lost, paid(stage)) == (1, [120])
    stage.kill(troll)
    stage.play(90)
    assert (stage.world.buildings[1].stage, paid(stage)) == (Progress.STANDING, [120, 120])


def test_the_crew_does_not_work_with_a_monster_near_and_nothing_heals_by_itself():
    stage = Stage(town=["inn at 80,0"])
    monster, hero = stage.target(y=10, hp=500), stage.dummy(x=-80, hp=700)
    stage.play(1)
    stage.world.buildings[1].hp, stage.world.needs_work = 100, True
    stage.play(100)
    assert (stage.world.buildings[1].hp, monster.hp, hero.hp) == (100, 500, 700)


def test_builders_add_their_hands_to_the_job():
    stage = Stage({"crew.hands": 0, "growth.work_xp": 0}, town=["builders_guild"])
    stage.play(31)
    castle, stage.heroes()[0].level = stage.world.buildings[0], 6
    castle.hp, castle.max_hp, stage.world.needs_work = 100, 1e4, True
    stage.play(45)
    before = castle.hp
    stage.play(10)
    assert castle.hp - before == 10 * 10 * (1.5 + 1 + 1)


def test_a_guildless_treasury_is_bailed_out_at_most_every_five_minutes():
    stage = Stage({"player.gold": 20})
    stage.play(1)
    assert stage.world.treasury == 150
    stage.world.treasury = 0
    stage.play(400)
    assert stage.times(LogKind.BAILOUT) == [0, 300]
    stage = Stage({"player.gold": 20}, town=["barracks"])
    stage.play(1)
    assert stage.world.treasury == 20


def test_the_balanced_player_opens_as_the_manual_suggests():
    stage = Stage({"player.strategy": "balanced"})
    stage.play(16)
    assert paid(stage) == [150, 300, 120, 120]


def test_the_player_saves_up_and_skips_what_the_level_forbids():
    stage = Stage(
        builds("inn", "market", "garden") | {"player.gold": 200, "level.buildings": ["market", "garden"]}
    )
    stage.play(10)
    assert paid(stage) == []
    stage.world.treasury = 400
    stage.play(10)
    assert paid(stage) == [300, 60]


def test_a_building_that_lacks_room_moves_to_the_nearest_legal_place_with_a_warning():
    scenario = Kingdom.build({"level.town": ["inn at 14,0"], "player.strategy": "idle"})
    assert plan_town(scenario).plots[1].spot == pytest.approx((18.5, 0))
    assert ["moves to 18.5,0" in note for note in scenario.notes] == [True]


@pytest.mark.parametrize(
    ("step", "town", "seconds"),
    [("barracks at 40,0", [], 22.5), ("upgrade barracks", ["barracks at 40,0"], 11.25)],
)
def test_two_hands_walk_to_a_barracks_and_then_take_the_documented_time(step, town, seconds):
    stage = Stage(builds(step), town=town)
    left = stage.watch(60, lambda: stage.world.buildings[1].work_left)
    assert left[20] == left[0]
    assert len(set(left)) - 1 == math.ceil(seconds)


@pytest.mark.parametrize(("health", "first"), [(0.31, 2), (0.29, 1)])
def test_a_site_comes_before_a_repair_unless_that_is_under_30_percent(health, first):
    stage = Stage(builds("market"), town=["inn"])
    stage.world.buildings[1].hp = 600 * health
    stage.play(1)
    assert stage.world.job == first


@pytest.mark.parametrize(
    ("town", "a_minute"),
    [
        (["market"], 25),
        (["market", "upgrade market", "research merchant_guild"], 2 * 32.5),
        (["trading_post at 30,40"], 45),
        (["trading_post at 100,0"], 45),
        (["trading_post at 100,0", "road"], 90),
    ],
)
def test_markets_and_caravans_pay_the_documented_rates_into_their_tills(town, a_minute):
    stage = Stage({"buildings.trading_post.caravan.unloading": 0, "economy.till": 1e5}, town=town)
    stage.play_to(1442)
    assert (stage.world.buildings[1].till, stage.world.treasury) == (pytest.approx(24 * a_minute), 1500)


def test_a_till_holds_600_and_a_collector_brings_400_home_or_drops_it_as_a_chest():
    full = Stage(town=["market"])
    full.play(2000)
    assert full.world.buildings[1].till == 600
    stage = Stage(shipped("collectors.number"), town=["inn at 60,0"])
    stage.world.buildings[1].till = 600
    stage.play(80)
    assert stage.world.treasury == 1900
    stage.play(30)
    stage.kill(stage.workers(Job.COLLECTOR)[0])
    assert (stage.world.loot[0].gold, stage.world.treasury) == (200, 1900)
    assert stage.watch(62, lambda: len(stage.workers(Job.COLLECTOR))).index(1) == 60


def test_an_archer_on_the_road_kills_a_caravan_and_can_lose_the_level():
    stage = Stage({"level.defeat.caravans_lost": 1}, town=["trading_post at 100,0"])
    stage.monster("goblin_archer", 50, 8, atk=30)
    stage.play(60)
    assert (stage.world.tally.caravan_trips, stage.world.ending) == (0, Ending.CARAVANS_LOST)


@pytest.mark.parametrize(("value", "ending"), [(1500, Ending.WON), (1501, Ending.TIME)])
def test_a_goal_of_gold_is_won_or_lost_on_time(value, ending):
    stage = Stage({"level.victory": "gold", "level.victory_value": value, "level.time_limit": 30})
    stage.play(60)
    assert stage.world.ending == ending


def test_a_step_waits_for_its_condition_while_later_ones_go_ahead():
    stage = Stage(builds("inn when minute 1", "market when heroes_lost 1", "temple when seen any", "garden"))
    stage.play(90)
    stage.kill(stage.dummy())
    stage.play(10)
    assert (paid(stage), stage.times(LogKind.ORDERED)) == ([60, 120, 300], [0, 60, 90])


@pytest.mark.parametrize(("first", "job"), [("sites", 3), ("upgrades", 2), ("repairs", 1)])
def test_the_player_can_put_upgrades_or_repairs_before_sites(first, job):
    stage = Stage(builds("market", "upgrade barracks", crew_first=first), town=["inn", "barracks"])
    stage.world.buildings[1].hp = 300
    stage.play(2)
    assert stage.world.job == job


@pytest.mark.parametrize(("reserve", "treasury"), [(1380, 1380), (1381, 1500)])
def test_building_leaves_the_strategys_reserve_alone(reserve, treasury):
    stage = Stage(builds("inn", reserve=reserve), town=["barracks"])
    stage.play(2)
    assert stage.world.treasury == treasury
