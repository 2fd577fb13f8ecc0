"""How monsters move, choose targets, appear in the wild and get ranks."""

import math
from collections import Counter

import numpy as np
import pytest

from balance.games.kingdom.engine.monsters import spawning
from balance.games.kingdom.engine.world.enums import Origin, Terrain
from balance.games.kingdom.engine.world.terrain import cell_at
from tests.games.kingdom.stage import FIELD, Stage, distance, near, shipped
from tests.games.kingdom.test_tables import expected

WILD = {"wilds.enabled": True, "wilds.nearest": 150}
MIXED = {"map.water": 0.1, "map.mountain": 0.2, "map.forest": 0.2, "map.desert": 0.15, "map.swamp": 0.15}


def marcher(stage, name, x=120, aim=0, **fields):
    monster = stage.monster(name, x, still=False, **fields)
    spawning.send_marching(monster, aim)
    return monster


def test_a_quarter_of_the_monsters_move_on_each_tick():
    stage = Stage()
    wolves = [marcher(stage, "dire_wolf") for _ in range(8)]
    moved = []
    for _ in range(5):
        stage.play(0.2)
        moved.append(sum(120 - wolf.x for wolf in wolves))
    assert moved == pytest.approx([2, 4, 6, 8, 10])


def test_the_fraction_of_a_turn_is_carried_into_later_steps():
    stage, rows = Stage(), expected("monsters")
    monsters = {name: marcher(stage, name, 140) for name in rows}
    stage.play(80)  # 100 turns each, with a step on the first
    for name, monster in monsters.items():
        assert 140 - monster.x == pytest.approx(1 + math.floor(99 / float(rows[name]["turns_per_step"]))), (
            name
        )


@pytest.mark.parametrize(
    ("terrain", "steps"), [("forest", 30), ("desert", 30), ("mountain", 20), ("swamp", 20)]
)
def test_terrain_slows_a_step_by_its_move_cost(terrain, steps):
    stage = Stage({f"map.{terrain}": 1})
    wolf = marcher(stage, "dire_wolf")
    stage.play(48)  # 60 turns
    assert 120 - wolf.x == pytest.approx(steps)


@pytest.mark.parametrize("target", ["town", "castle"])
def test_every_monster_walks_round_water_and_arrives(target):
    wave = {"second": 1, "size": 3, "monsters": ["harpy", "vampire_bat", "wraith_hunter"], "target": target}
    stage = Stage(
        MIXED | {"map.water": 0.3, "raids.march": 150, "level.waves": [wave], "buildings.castle.hp": 1e9}
    )
    detours = 0
    for run in range(40):
        stage.restart(run)
        party, cost = stage.world.monsters[:3], stage.world.ground["cost"]
        stage.play(2)
        for _ in range(300):
            stage.play(8)
            detours += party["detouring"].any()
            assert all(cost[cell_at(x, y)] > 0 for x, y in zip(party["x"], party["y"], strict=True))
            if (np.hypot(party["x"], party["y"]) <= 13).all():
                break
        else:
            pytest.fail(f"In run {run} the party never reached the castle.")
    assert detours or target == "castle"


def test_an_idle_monster_wanders_near_where_it_appeared():
    stage = Stage()
    goblin = stage.monster("goblin", still=False)
    strayed = stage.watch(600, lambda: math.hypot(goblin.x - FIELD, goblin.y))
    assert 5 < max(strayed) <= 10


@pytest.mark.parametrize(("gap", "chased"), [(20, True), (20.5, False)])
def test_a_monster_chases_a_hero_within_its_sight(gap, chased):
    stage = Stage({"wilds.wander": 0})
    goblin, hero = stage.monster("goblin", still=False), stage.dummy(x=FIELD + gap)
    stage.play(40)
    assert distance(goblin, hero) == pytest.approx(3 if chased else gap)


def test_targets_are_fighters_then_builders_then_towers_then_the_castle_then_the_rest():
    stage = Stage({"buildings.arrow_tower.arrows.range": 0}, town=["inn at 20,0", "arrow_tower at 20,12"])
    stage.monster("dragon", 21, atk=1e4)
    inn, tower, castle = (stage.world.buildings[index] for index in (1, 2, 0))
    in_order = [stage.dummy(x=30), stage.dummy("builder", x=22), tower, castle, inn]
    fallen = stage.watch(4, lambda: [place for place, one in enumerate(in_order) if one.hp == 0])
    assert fallen == [[0], [0, 1], [0, 1, 2], [0, 1, 2, 3]]


def test_an_ordinary_hit_on_a_building_is_half_the_attack():
    stage = Stage(town=["inn at 40,0"])
    stage.monster("goblin", 42)
    stage.play(1)
    assert stage.world.buildings[1].hp == 597


@pytest.mark.parametrize(("name", "reach"), [("dragon", 16), ("goblin_archer", 10), ("troll", 3)])
def test_shooters_strike_from_their_range_and_the_rest_within_three(name, reach):
    for gap, hurt in ((reach, True), (reach + 0.1, False)):
        stage = Stage()
        stage.monster(name)
        hero = stage.dummy(x=FIELD + gap)
        stage.play(1)
        assert (hero.hp < 1000) == hurt


def test_a_monster_dodges_one_attack_in_twenty():
    stage = Stage(shipped("combat.monster_dodge"))
    stage.hero()
    target = stage.target(hp=1e6)
    stage.play(3000)
    assert near(3000 - (1e6 - target.hp) / 20, 3000, 0.05)


def test_an_invasion_sends_all_but_the_guards_to_the_castle():
    stage = Stage(
        {"map.lairs": ["wolf_den"], "map.lair_nearest": 120, "random_events.invasion.spawn.size": 5}
    )
    wolf, lair = stage.monster("dire_wolf", 100, still=False), stage.world.lairs[0]
    stage.begin("invasion")
    stage.play(49)
    assert distance(wolf) == pytest.approx(100 - 62)  # its turns fall on ticks 3, 7, ... 247
    assert all(distance(one, lair) <= 5.5 + 12 for one in stage.monsters() if one.origin == Origin.GUARD)
    stage.play(120)
    invaders = [one for one in stage.monsters() if one.origin == Origin.INVASION]
    assert len(invaders) == 5
    assert all(distance(one) <= 13 for one in invaders)


@pytest.mark.parametrize(
    ("heroes", "defence", "interval"), [(0, False, 35), (11, False, 24), (40, False, 5), (11, True, 12)]
)
def test_wild_monsters_come_sooner_as_the_guild_grows(heroes, defence, interval):
    guild = {"level.heroes": ["warrior"] * (heroes - 1), "heroes.warrior.roam": 0}
    stage = Stage(WILD | guild | {"level.defence": defence}, town=["market"] if heroes else [])
    alive = stage.watch(3 * interval + 1, lambda: int(stage.world.wild_alive))
    assert [alive.index(count) for count in (1, 2, 3)] == [interval, 2 * interval, 3 * interval]


def test_a_wild_monster_is_native_to_its_terrain():
    stage, rows, seen = Stage(MIXED), expected("monsters"), set()
    for _ in range(700):
        kind, x, y = spawning.draw_native(stage.world, 40.0, 150.0)
        monster = stage.monster(list(stage.scenario.monsters)[kind], x, y)
        ground = Terrain(stage.world.ground[cell_at(monster.x, monster.y)].terrain)
        assert rows[stage.name_of(monster)]["terrain"] == ground.name.lower()
        seen.add(stage.name_of(monster))
        stage.world.monster_slots = 0
    assert rows.keys() - seen == {"goblin_supply_courier"}


def test_the_courier_appears_where_a_level_places_it():
    (courier,) = Stage({"level.monsters": ["goblin_supply_courier at 40,-25"]}).monsters(
        "goblin_supply_courier"
    )
    assert (courier.x, courier.y, courier.hp) == (40, -25, 110)


@pytest.mark.parametrize(
    ("guild", "ratio", "razed", "limit"),
    [(2, 2, 0, 6), (20, 2, 0, 40), (20, 3, 0, 60), (20, 2, 1, 30), (20, 2, 3, 10)],
)
def test_the_wild_population_stops_at_its_limit(guild, ratio, razed, limit):
    guilds = {"buildings.barracks.guild.places": guild, "heroes.warrior.roam": 0}
    stage = Stage(
        WILD | guilds | {"map.lairs": ["wolf_den"] * 3, "guards.count": 0, "settings.enemy_ratio": ratio},
        town=["barracks"],
    )
    stage.world.lairs["standing"][:razed], stage.world.lairs["razed"][:razed] = False, True
    stage.play(1200)
    assert stage.world.wild_alive == limit


@pytest.mark.parametrize(
    ("rank", "stats"),
    [(1, (165, 7.5, 4.8, 40, 21.6, 22)), (2, (275, 9.6, 6, 62.5, 36, 24)), (3, (495, 13.2, 8, 100, 72, 26))],
)
def test_a_rank_multiplies_stats_and_rewards(rank, stats):
    goblin = Stage().monster("goblin", rank=rank)
    assert (goblin.hp, goblin.atk, goblin.defence, goblin.xp, goblin.gold, goblin.sight) == pytest.approx(
        stats
    )


def drawn_ranks(guild, *, living=100, ranked=0, uprising=False):
    world = Stage().world
    world.heroes_alive, world.monsters_alive, world.ranked_alive = guild, living, ranked
    world.modifiers.uprising = uprising
    return Counter(spawning.draw_rank(world) for _ in range(1500))


@pytest.mark.parametrize(
    ("guild", "chances"), [(7, (0, 0, 0)), (8, (0.16, 0, 0)), (22, (0.16, 0.08, 0)), (45, (0.16, 0.08, 0.03))]
)
def test_ranks_unlock_with_guild_size_at_their_chances(guild, chances):
    ranks = drawn_ranks(guild)
    assert all(near(ranks[rank], 1500, chance) for rank, chance in enumerate(chances, 1))


def test_at_most_a_quarter_of_the_living_hold_a_rank():
    assert drawn_ranks(45, living=7, ranked=1)[0] < 1500  # it would be the second of eight
    assert drawn_ranks(45, living=6, ranked=1)[0] == 1500


def test_in_an_uprising_every_newcomer_is_ranked():
    ranks = drawn_ranks(22, living=4, ranked=4, uprising=True)
    assert ranks[0] == 0
    assert near(ranks[2], 1500, 0.08)


def test_raiders_and_guards_hold_no_rank():
    stage = Stage({"map.lairs": ["goblin_tent"]})
    stage.world.modifiers.uprising = True
    stage.play(481)
    assert [one.rank for one in stage.monsters()] == [0] * 6


def test_the_settings_multiply_monsters_hp_and_gold():
    goblin = Stage({"settings.monster_hp": 1.5, "settings.gold": 2}).monster("goblin")
    assert (goblin.hp, goblin.gold) == (165, 24)


def test_wild_monsters_appear_all_over_the_map_unless_a_ring_is_given():
    values = {"wilds.enabled": True, "wilds.minimum": 300, "wilds.every": 5, "heroes.ranger.roam": 100}
    whole, ring = Stage(values), Stage(values | {"wilds.farthest": 140})
    for stage in (whole, ring):
        stage.play(1501)
    close = sum(distance(one) <= 140 for one in whole.monsters())
    assert near(close, 300, math.pi * (140**2 - 50**2) / 1000**2)
    assert (whole.world.wild_alive, len(ring.monsters())) == (300, 300)
