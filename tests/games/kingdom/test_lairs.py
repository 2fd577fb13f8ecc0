"""Placing lairs, their guards and raids, and assaults on them."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.activities import march_on
from balance.games.kingdom.engine.town import construction
from balance.games.kingdom.engine.world.enums import Activity, Ending, LogKind, Origin, Terrain
from balance.games.kingdom.engine.world.terrain import cell_at
from balance.games.kingdom.rules.formulas import quorum
from tests.games.kingdom.stage import Stage, builds, distance, shipped
from tests.games.kingdom.test_monsters import MIXED
from tests.games.kingdom.test_tables import expected


def maps(values, runs):
    """Each run's stage, and its lairs by name."""
    stage = Stage(MIXED | values)
    names = list(stage.scenario.lairs)
    for run in range(runs):
        stage.restart(run)
        lairs = [stage.world.lairs[index] for index in range(stage.world.lair_count)]
        yield stage, [(names[lair.kind], lair) for lair in lairs]


@pytest.mark.parametrize(("count", "size"), [(3, 1000), (60, 1000), (25, 250)])
def test_lairs_stand_on_land_60_from_the_castle_and_30_apart(count, size):
    for stage, lairs in maps({"map.lairs": count, "map.size": size}, 6):
        spots = np.array([(lair.x, lair.y) for _, lair in lairs])
        assert len(lairs) == count
        assert np.hypot(*spots.T).min() >= 60
        assert min(np.hypot(*(one - other)) for one, other in combinations(spots, 2)) >= 30
        assert np.ptp(spots, axis=0).max() <= size + 20  # the edge is drawn to a cell
        assert all(stage.world.ground["cost"][cell_at(x, y)] > 0 for x, y in spots)


def test_two_kinds_are_unique_and_the_rebel_guild_is_never_drawn():
    most = Counter()
    for _, lairs in maps({"map.lairs": 30}, 15):
        most |= Counter(name for name, _ in lairs)
    assert most.keys() == expected("lairs").keys() - {"rebel_guild"}
    assert most["goblin_fortress"] == most["undead_castle"] == 1


@pytest.mark.parametrize(
    "faction", ["slime", "goblin", "undead", "dragon", "beast", "bandit", "desert", "legion"]
)
def test_a_faction_draws_only_its_own_lairs(faction):
    drawn = {name for _, lairs in maps({"map.lairs": 10, "map.faction": faction}, 6) for name, _ in lairs}
    assert drawn == {name for name, row in expected("lairs").items() if row["faction"] == faction}


def test_a_lair_is_placed_on_its_own_terrain_where_the_map_allows():
    for stage, ((_, lair),) in maps({"map.lairs": ["plague_hatchery"]}, 20):
        assert stage.world.ground[cell_at(lair.x, lair.y)].terrain in (Terrain.FOREST, Terrain.SWAMP)
    assert Stage({"map.lairs": ["plague_hatchery"]}).world.lairs[0].standing


def test_terrain_takes_its_shares_and_the_castle_lies_in_the_central_half():
    shares, axis = np.zeros(6), np.arange(-140, 141, 10)
    for stage, _ in maps({"map.lairs": 0, "map.clearing": 0}, 150):
        shares += np.bincount(
            stage.world.ground["terrain"][[cell_at(x, y) for x in axis for y in axis]], minlength=6
        )
    assert shares / shares.sum() == pytest.approx([0.2, 0.2, 0.15, 0.2, 0.15, 0.1], abs=0.015)
    stage = Stage({"map.size": 250, "wilds.farthest": 300, "wilds.enabled": True})
    for run in range(30):
        stage.restart(run)
        land = [x for x in range(-250, 251, 10) if stage.world.ground["cost"][cell_at(x, 0)] > 0]
        assert min(-land[0], land[-1]) >= 60
        assert 240 <= land[-1] - land[0] <= 260


@pytest.mark.parametrize(
    ("lair", "guards"),
    [
        ("siege_camp", ["siege_beast", "goblin_archer", "shieldbearer"]),
        ("graveyard", ["skeleton", "zombie", "skeleton"]),
    ],
)
def test_three_guards_come_from_the_garrison_or_else_the_troops(lair, guards):
    stage = Stage({"map.lairs": [lair]})
    assert [stage.name_of(one) for one in stage.monsters()] == guards


def test_one_guard_is_replaced_every_30_seconds():
    stage = Stage({"map.lairs": ["wolf_den"]})
    stage.play_to(100)
    for guard in stage.monsters():
        stage.kill(guard)
    guards = stage.watch(150, lambda: len(stage.monsters()))
    assert guards == [0] * 29 + [1] * 30 + [2] * 30 + [3] * 61


def test_guards_keep_to_their_radius():
    stage = Stage({"map.lairs": ["wolf_den"]})
    lair = stage.world.lairs[0]
    hero = stage.dummy(x=lair.x + 19.4, y=lair.y, hp=1e6, max_hp=1e6)
    strayed = stage.watch(60, lambda: max(distance(one, lair) for one in stage.monsters()))
    assert 16.4 <= max(strayed) <= 5.5 + 12
    assert hero.hp < 1e6
    stage.move(hero, lair.x + 24, lair.y)
    hero.hp = 1e6
    strayed = stage.watch(60, lambda: max(distance(one, lair) for one in stage.monsters()))
    assert max(strayed) <= 5.5 + 12
    assert hero.hp == 1e6


def test_a_guard_draws_an_archer_in_rather_than_stand_under_fire():
    stage = Stage({"map.lairs": ["wolf_den"], "guards.count": 1})
    lair, wolf = stage.world.lairs[0], stage.monsters()[0]
    wolf.x, wolf.hp, wolf.max_hp = lair.x + 17, 1e6, 1e6  # at the edge of its radius of 5.5 + 12
    stage.move(wolf, wolf.x, wolf.y)
    ranger = stage.hero("ranger", lair.x + 27, lair.y)  # within a bow's 11, and beyond a bite's 3
    stage.play(40)
    assert distance(ranger, lair) <= 17.5 + 3
    assert ranger.hp < 1000


def besieged(values=None, activity=Activity.ATTACK, **hero):
    """A wolf den with a hero at its walls."""
    stage = Stage({"map.lairs": ["wolf_den"], "guards.count": 0, "assault.hoard_growth": 0} | (values or {}))
    lair = stage.world.lairs[0]
    attacker = stage.hero(x=lair.x + 6, y=lair.y, **hero)
    march_on(stage.world, attacker, activity, 0)
    return stage, lair, attacker


def test_an_assault_takes_guards_then_gold_then_walls():
    stage, lair, _ = besieged(
        shipped("guards.count") | {"guards.every": 3000, "assault.hoard": 30}, hp=1e5, max_hp=1e5
    )
    course = stage.watch(300, lambda: (lair.guards > 0, lair.gold < 30, lair.gold > 0, lair.hp < 2500))
    assert list(dict.fromkeys(course)) == [
        (True, False, True, False),
        (False, False, True, False),
        (False, True, True, False),
        (False, True, False, False),
        (False, True, False, True),
    ]


def test_a_theft_is_five_gold_and_a_tenth_for_each_point_of_lck_every_nine_seconds():
    stage, lair, hero = besieged({"assault.hoard": 100}, stats=(0, 0, 0, 6))
    assert stage.watch(19, lambda: lair.gold) == [92] * 9 + [84] * 9 + [76]
    assert hero.purse == 24


def test_a_hit_on_the_walls_is_eight_and_a_quarter_of_the_attack_with_no_xp():
    stage, lair, hero = besieged({"assault.hoard": 0}, atk=20)
    stage.play(11)  # the first second finds the hoard empty
    assert (lair.hp, hero.xp) == (2500 - 10 * 13, 0)


def test_a_robber_leaves_once_the_gold_is_gone():
    stage, lair, hero = besieged({"assault.hoard": 5}, Activity.ROB, glory=0)
    stage.play(5)
    assert (lair.gold, lair.hp, hero.lair) == (0, 2500, NONE)


def test_razing_ends_guards_and_raids_pays_half_the_hoard_and_takes_nothing_back():
    stage = Stage({"map.lairs": ["goblin_tent"], "assault.hoard_growth": 0, "buildings.castle.hp": 1e9})
    stage.play(481)
    hero = stage.dummy(x=-300, purse=70)
    stage.kill(stage.monsters()[0])
    stage.world.lairs[0].hp = 0
    stage.play(1000)
    assert (stage.world.treasury, hero.purse) == (1500 + 250 / 2, 70)
    assert Counter(one.origin for one in stage.monsters()) == {Origin.GUARD: 2, Origin.RAID: 3}


def test_razing_every_lair_wins_a_raze_level():
    stage = Stage({"map.lairs": 2, "level.victory": "raze"})
    endings = []
    for lair in range(2):
        stage.world.lairs[lair].hp = 0
        stage.play(1)
        endings.append(stage.world.ending)
    assert endings == [Ending.PLAYING, Ending.WON]


TOWN = ("inn at 30,20", "trading_post at 20,-50", "trading_post at 0,200")


@pytest.mark.parametrize(
    ("target", "town", "works_at", "objective"),
    [
        ("town", TOWN, None, 1),
        ("trade_route", TOWN, None, 2),
        ("trade_route", TOWN[:1], None, 1),
        ("construction", (*TOWN, "market at 50,60"), 4, 4),
        ("construction", TOWN, None, 0),
    ],
)
def test_a_raid_marches_on_its_lairs_target(target, town, works_at, objective):
    values = {"map.lairs": ["bandit_camp"], "lairs.bandit_camp.target": target, "crew.hands": 0}
    stage = Stage(values, town=town)
    stage.world.lairs[0].x, stage.world.lairs[0].y = 100, 0
    if works_at:
        construction.begin_upgrade(stage.world, stage.world.buildings[works_at])
    stage.play(361)
    assert [one.objective for one in stage.monsters() if one.raid == 0] == [objective] * 2
    stage.play(400)
    assert stage.world.buildings[objective].hp < stage.world.buildings[objective].max_hp


def test_raiders_are_drawn_from_the_levels_roster():
    stage = Stage({"map.lairs": ["goblin_tent"], "guards.count": 0, "level.roster": ["dire_wolf", "troll"]})
    stage.play(481)
    assert [stage.name_of(one) for one in stage.monsters()] == ["dire_wolf"] * 3


def test_a_warning_gives_the_lairs_place_only_once_a_hero_has_seen_it():
    stage = Stage({"map.lairs": ["troll_cave"], "guards.count": 0, "buildings.castle.hp": 1e9})
    lair = stage.world.lairs[0]
    scout = stage.dummy(x=lair.x * 1.5, y=lair.y * 1.5)
    stage.play(1000)
    scout.x, scout.y = lair.x + 6.5 + 7.9, lair.y
    stage.play(500)
    assert stage.log(LogKind.RAID_WARNING)["amount"].tolist() == [False, True]


def test_the_castle_reveals_30_tiles_round_it():
    known = [
        Stage({"map.lairs": ["wolf_den"], "map.lair_nearest": far, "map.lair_farthest": far})
        .world.lairs[0]
        .known
        for far in (35, 36)
    ]
    assert known == [True, False]


def test_the_quorum_runs_from_two_to_five_with_a_lairs_size():
    assert [quorum(width, 4.5, 2, 5) for width in (9, 11, 13, 15, 16, 23)] == [2, 3, 3, 4, 4, 5]


@pytest.mark.parametrize(
    ("difficulty", "size", "gold"), [("easy", 6, 1250), ("normal", 8, 1000), ("hard", 10, 850)]
)
def test_a_levels_waves_and_gold_follow_the_difficulty(difficulty, size, gold):
    waves = [{"second": 90, "size": 8, "monsters": ["troll", "goblin"]}]
    level = {"level.victory": "survive", "level.waves": waves, "player.gold": 1000, "level.castle_level": 2}
    stage = Stage(level | {"difficulty": difficulty})
    stage.play(200)
    assert (stage.times(LogKind.RAID_LEAVES), stage.world.treasury, stage.world.buildings[0].max_hp) == (
        [90],
        gold,
        4500,
    )
    assert len(stage.monsters("troll")) == len(stage.monsters("goblin")) == size / 2
    assert Stage({"difficulty": difficulty}).world.treasury == 1500  # free play


def test_a_mixed_draw_reserves_a_goblin_tent():
    assert all(
        lairs[0][0] == "goblin_tent" for _, lairs in maps({"map.lairs": 3, "map.goblin_tent": True}, 5)
    )


def test_a_fixed_map_is_the_same_in_every_run_and_holds_what_the_level_places():
    values = {"map.seed": 3, "map.lairs": 2, "level.lairs": ["wolf_den at 70,5 known"]}
    one, other = ([(name, lair.x, lair.known) for name, lair in lairs] for _, lairs in maps(values, 2))
    assert (one, one[0], len(one)) == (other, ("wolf_den", 70, True), 3)


def test_the_last_lair_returns_with_a_third_of_its_walls_and_is_whole_two_minutes_later():
    stage = Stage({"map.lairs": ["wolf_den"], "rebuilding.enabled": True, "map.size": 300, "guards.count": 0})
    lair = stage.world.lairs[0]
    lair.hp = 0
    walls = stage.watch(600, lambda: lair.hp * lair.standing)
    back = int(stage.times(LogKind.LAIR_RETURNS)[0])
    assert stage.times(LogKind.SETTLERS)[0] >= 180
    assert (walls[back - 1], walls[back], walls[back + 120], len(stage.monsters())) == (0, 825, 2500, 5)


def test_settlers_that_are_stopped_try_again_five_minutes_later():
    stage = Stage({"map.lairs": ["wolf_den"], "rebuilding.enabled": True, "map.size": 250, "guards.count": 0})
    stage.world.lairs[0].hp = 0
    while not stage.monsters():
        stage.play(1)
    for settler in stage.monsters()[:3]:
        stage.kill(settler)
    stage.play(400)
    first, second = stage.times(LogKind.SETTLERS)
    assert second - first == pytest.approx(300, abs=3)
    assert all(back > second for back in stage.times(LogKind.LAIR_RETURNS))


RING = [f"inn at {70 * np.cos(angle):.1f},{70 * np.sin(angle):.1f}" for angle in np.arange(8) * np.pi / 4]


@pytest.mark.parametrize("by_event", [False, True])
def test_a_lair_keeps_clear_of_buildings(by_event):
    values = {
        "map.lair_nearest": 70,
        "map.lair_farthest": 70,
        "map.lairs": 0 if by_event else ["dragon_nest"],
    }
    stage = Stage(
        values | builds(*RING if by_event else ()) | {"player.gold": 1e4}, town=() if by_event else RING
    )
    for run in range(12):
        stage.restart(run)
        if by_event:
            stage.play(10)
            stage.begin("dragon_nest")
        nest = stage.world.lairs[0]
        assert nest.standing
        assert min(distance(nest, inn) for inn in stage.world.buildings[1:9]) >= 8 + 4.5 + 3
