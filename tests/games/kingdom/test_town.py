"""Buildings, works, the economy and the player."""

import math
from itertools import combinations

import pytest

from balance.games.kingdom.engine.enums import Ending, Entry
from balance.games.kingdom.engine.enums import Stage as Progress
from balance.games.kingdom.engine.player import castle_may_rise
from balance.games.kingdom.engine.spawning import send_marching
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.scenario.plan import plan_town
from tests.games.kingdom.stage import Stage, builds

RICH = {"player.gold": 100_000}


def paid(stage):
    return stage.log(Entry.ORDERED)["amount"].tolist()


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
    assert (stage.world.ending, stage.times(Entry.DESTROYED)) == (Ending.FALLEN, [math.ceil(3000 / 32) - 1])


@pytest.mark.parametrize(
    ("level", "needs"),
    [(1, {"shops": 4, "heroes": 3, "taxes": 1500}), (2, {"shops": 8, "hero_level": 8, "razed": 1})],
)
def test_the_castle_rises_only_with_all_that_a_level_needs(level, needs):
    def may_rise(shops=0, heroes=0, taxes=0, hero_level=1, razed=0):
        stage = Stage({"level.castle_level": level}, town=["inn"] * shops + ["fountain", "arrow_tower"])
        stage.hero(level=hero_level)
        stage.world.heroes_alive, stage.world.taxes_collected, stage.world.tally.lairs_razed = (
            heroes,
            taxes,
            razed,
        )
        return castle_may_rise(stage.world)

    assert may_rise(**needs)
    assert not any(may_rise(**needs | {name: needed - 1}) for name, needed in needs.items())


def test_a_trading_post_waits_for_castle_level_two():
    stage = Stage(
        RICH | builds("trading_post", "upgrade castle", "inn"), town=["barracks", "inn", "inn", "inn"]
    )
    stage.play(60)
    stage.world.taxes_collected = 1500
    stage.play(60)
    assert paid(stage) == [300, 1200, 320]


@pytest.mark.parametrize("strategy", ["turtle", "balanced", "aggressive"])
def test_buildings_stand_14_from_the_castle_and_three_apart(strategy):
    plots = plan_town(Kingdom.build({}), strategy).plots[1:]
    assert all(math.hypot(*plot.spot) >= (45 if plot.kind == "trading_post" else 14) - 1e-9 for plot in plots)
    assert all(math.dist(one.spot, other.spot) >= 3 for one, other in combinations(plots, 2))


def test_each_copy_costs_half_the_base_price_more_but_not_decorations():
    stage = Stage(builds("inn", "inn", "inn", "garden", "garden"))
    stage.play(10)
    assert paid(stage) == [120, 180, 240, 60, 60]


def test_a_site_takes_its_hp_in_work_and_does_nothing_until_built():
    stage = Stage(builds("barracks", "market"))
    stage.play(22)
    assert (stage.world.buildings[1].stage, stage.heroes()) == (Progress.SITE, [])
    stage.play(60)
    assert stage.times(Entry.BUILT)[1:] == [22, 22 + 15]  # 900 and 600 HP at 40 a second, one after the other
    assert (stage.times(Entry.HERO_JOINS), stage.world.buildings[1].hp) == ([32, 42, 52], 900)


def test_a_site_can_be_attacked_and_is_bought_again():
    stage = Stage(builds("inn at 80,0"))
    stage.play(1)
    troll = stage.monster("troll")
    stage.play(30)
    assert (stage.world.tally.buildings_lost, paid(stage)) == (1, [120])
    stage.kill(troll)
    stage.play(30)
    assert (stage.world.buildings[1].stage, paid(stage)) == (Progress.STANDING, [120, 120])


def test_an_upgrade_takes_half_the_base_hp_in_work_and_adds_half():
    stage = Stage(builds("upgrade blacksmith", "upgrade blacksmith"), town=["blacksmith"])
    stage.play(60)
    assert stage.times(Entry.BUILT)[2:] == [11, 23]  # 450 at 40 a second
    assert (stage.world.buildings[1].hp, paid(stage)) == (1800, [300, 500])


@pytest.mark.parametrize(("level", "rate"), [(1, 20), (2, 30), (3, 40)])
def test_the_crew_repairs_one_building_at_a_time_with_a_hand_more_each_castle_level(level, rate):
    stage = Stage({"level.castle_level": level}, town=["inn", "inn"])
    inns = stage.world.buildings[1:3]
    inns["hp"], stage.world.needs_work = 100, True
    stage.play(10)
    assert inns["hp"].tolist() == [100 + 10 * rate, 100]


def test_the_crew_does_not_work_with_a_monster_near_and_nothing_heals_by_itself():
    stage = Stage(town=["inn at 80,0"])
    monster, hero = stage.target(y=10, hp=500), stage.dummy(x=-80, hp=700)
    stage.play(1)
    stage.world.buildings[1].hp, stage.world.needs_work = 100, True
    stage.play(100)
    assert (stage.world.buildings[1].hp, monster.hp, hero.hp) == (100, 500, 700)


def test_builders_add_their_hands_to_the_job():
    stage = Stage({"crew.hands": 0, "growth.work_xp": 0}, town=["builders_guild"])
    castle, stage.heroes()[0].level = stage.world.buildings[0], 6
    castle.hp, stage.world.needs_work = 100, True
    stage.play(20)
    before = castle.hp
    stage.play(10)
    assert castle.hp - before == 10 * 10 * (1.5 + 1 + 1)


def test_a_market_pays_30_a_level_every_72_seconds():
    stage = Stage({"economy.tax_every": 1}, town=["market", "upgrade market"])
    assert stage.watch(145, lambda: stage.world.treasury - 1500) == [0] * 72 + [60] * 72 + [120]


def test_a_caravan_pays_0_6_a_tile_for_each_round_trip():
    stage = Stage({"economy.tax_every": 1}, town=["trading_post at 30,40"])
    assert stage.watch(81, lambda: stage.world.treasury - 1500) == [0] * 40 + [30] * 40 + [60]


def test_a_guildless_treasury_is_bailed_out_at_most_every_five_minutes():
    stage = Stage({"player.gold": 20})
    stage.play(1)
    assert stage.world.treasury == 150
    stage.world.treasury = 0
    stage.play(400)
    assert stage.times(Entry.BAILOUT) == [0, 300]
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
