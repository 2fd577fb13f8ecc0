"""Each monster's ability, with figures worked out by hand."""

import numpy as np
import pytest

from balance.games.kingdom.engine.combat.damage import poison, raise_shield, wound_monster
from balance.games.kingdom.engine.monsters.spawning import send_marching
from balance.games.kingdom.engine.world.bookkeeping import DamageKind
from balance.games.kingdom.engine.world.enums import NEVER, Birth, Ending, LogKind
from tests.games.kingdom.stage import FIELD, Stage, builds, distance

HARMLESS = {"range": -99}


def test_a_pikemans_hit_slows_for_three_seconds():
    stage = Stage()
    pikeman, hero = stage.monster("pikeman"), stage.dummy()
    stage.play_to(0)
    stage.kill(pikeman)
    hero.next_step, hero.idle_until, hero.next_turn, hero.goal_x = 0, 0, 0, FIELD + 50
    stage.play_to(5.8)
    assert hero.x - FIELD == pytest.approx(4 + 6)  # at ticks 2, 4, 8 and 12, then at 16, 18, ... 28


def test_a_shieldbearer_shields_itself_and_three_others_within_two():
    stage = Stage()
    beyond, others = stage.target(y=2.1), [stage.target(y=2) for _ in range(4)]
    bearer = stage.monster("shieldbearer", rank=2)
    stage.dummy(x=FIELD + 10)
    stage.play(1)
    assert [one.shield for one in (bearer, *others, beyond)] == [40, 40, 40, 40, 0, 0]


def test_a_shieldbearer_shields_for_eight_seconds_in_24_six_times():
    stage = Stage()
    bearer = stage.monster("shieldbearer")
    stage.dummy(x=FIELD + 10)
    shielded = stage.watch(240, lambda: stage.world.tick <= bearer.shield_until)
    assert shielded == ([True] * 8 + [False] * 16) * 6 + [False] * 96


def test_a_shield_soaks_damage_and_never_replaces_a_stronger_one():
    stage = Stage()
    target = stage.target()
    raise_shield(stage.world, target, 50, 100)
    raise_shield(stage.world, target, 40, 500)
    stage.hero()
    stage.play(3)
    assert (target.hp, target.shield_until) == (1000 - (3 * 20 - 50), 100)


def test_a_sappers_charge_does_40_within_two_after_three_seconds_every_18():
    stage = Stage()
    stage.monster("sapper", **HARMLESS)
    heroes = [stage.dummy(x=FIELD + east) for east in (3, 5, 5.1)]
    stage.play_to(2.8)
    assert [hero.hp for hero in heroes] == [1000, 1000, 1000]
    stage.play_to(3)
    assert [hero.hp for hero in heroes] == [960, 960, 1000]
    stage.play_to(21)
    assert heroes[0].hp == 960
    stage.play_to(21.4)  # it marks again on its first turn after 18 s
    assert heroes[0].hp == 920


@pytest.mark.parametrize("name", ["sapper", "venom_spitter", "hex_binder"])
def test_killing_the_marker_stops_the_strike(name):
    stage = Stage()
    marker, hero = stage.monster(name, **HARMLESS), stage.dummy()
    stage.play(1)
    assert marker.mark_lands < NEVER
    stage.kill(marker)
    stage.play(10)
    assert (hero.hp, hero.hex) == (1000, 0)


@pytest.mark.parametrize(("name", "reach"), [("sapper", 3), ("venom_spitter", 8), ("hex_binder", 9)])
def test_a_spot_is_marked_only_within_range(name, reach):
    for gap, marks in ((reach, 1), (reach + 0.1, 0)):
        stage = Stage()
        marker = stage.monster(name)
        stage.dummy(x=FIELD + gap)
        stage.play(1)
        assert marker.strike.used == marks


@pytest.mark.parametrize(
    ("name", "rank", "damage"),
    [
        ("sapper", 0, 7.5),
        ("sapper", 1, 9.375),
        ("siege_beast", 0, 32),
        ("siege_beast", 2, 51.2),
        ("bandit_saboteur", 0, 6.25),
    ],
)
def test_siege_monsters_multiply_the_halved_attack_once(name, rank, damage):
    stage = Stage(town=["inn at 40,0"])
    stage.monster(name, 42, rank=rank)
    stage.play(5)
    assert 600 - stage.world.buildings[1].hp == pytest.approx(5 * damage)


def test_a_saboteur_ignores_heroes_for_the_nearest_building_until_one_intercepts_it():
    stage = Stage(town=["inn at 20,0"])
    send_marching(stage.monster("bandit_saboteur", 22, hp=1e4), 0)
    hero, inn = stage.dummy(x=23), stage.world.buildings[1]
    stage.play(4)
    assert (hero.hp, inn.hp, stage.world.buildings[0].hp) == (1000, 575, 3000)
    hero.range = 3
    stage.play(4)
    assert (hero.hp, inn.hp) == (1000 - 4 * 10, 575)


def test_a_shaman_heals_four_wounded_allies_within_four_by_18_every_20_seconds_six_times():
    stage = Stage()
    stage.monster("goblin_shaman")
    beyond, unhurt = stage.target(y=4.1, hp=100), stage.target()
    wounded = [stage.target(y=4, hp=100) for _ in range(5)]
    healed = stage.watch(200, lambda: wounded[0].hp)
    assert [healed[second] for second in (0, 19, 20, 199)] == [118, 118, 136, 100 + 6 * 18]
    assert [one.hp for one in (*wounded, beyond, unhurt)] == [208, 208, 208, 208, 100, 100, 1000]


def test_a_scorpions_poison_takes_three_a_second_for_five_and_does_not_stack():
    stage = Stage()
    scorpions, hero = [stage.monster("venom_scorpion") for _ in range(2)], stage.dummy(defence=50)
    stage.play_to(
        1
    )  # three stings of 1 HP, as the second scorpion has its first turn after the first attacks
    for scorpion in scorpions:
        stage.kill(scorpion)
    raise_shield(stage.world, hero, 100, 1000)
    stage.play(20)
    assert hero.hp == 1000 - 3 - 3 * (1 + 5)


def test_a_sand_guardian_shields_itself_once_at_half_health():
    stage = Stage()
    guardian = stage.monster("sand_guardian")
    wound_monster(stage.world, guardian, 179, -1, DamageKind.ATTACKS)
    assert guardian.shield == 0
    wound_monster(stage.world, guardian, 1, -1, DamageKind.ATTACKS)
    assert (guardian.shield, guardian.shield_until) == (80, 50)
    stage.play(20)
    wound_monster(stage.world, guardian, 1, -1, DamageKind.ATTACKS)
    assert guardian.shield_until == 50


def test_a_necromancer_that_sees_a_hero_raises_two_plain_skeletons_twice():
    stage = Stage()
    necromancer = stage.monster("enemy_necromancer", rank=2)
    stage.play(60)
    assert not stage.monsters("skeleton")
    stage.dummy(x=FIELD + 15, hp=1e6, max_hp=1e6)
    raised = stage.watch(100, lambda: len(stage.monsters("skeleton")))
    assert [raised[second] for second in (0, 29, 30, 99)] == [2, 2, 4, 4]
    stage.kill(necromancer)
    assert [one.hp for one in stage.monsters()] == [160] * 4


def test_at_most_32_summoned_skeletons_live_and_they_summon_nothing():
    stage = Stage({"monsters.skeleton.summon.uses": 9, "monsters.skeleton.summon.world_limit": 99})
    for _ in range(10):
        stage.monster("enemy_necromancer")
    stage.dummy(x=FIELD + 15, hp=1e6, max_hp=1e6)
    stage.play(100)
    assert len(stage.monsters("skeleton")) == 32


@pytest.mark.parametrize(("name", "prey"), [("wraith_hunter", 1), ("skeleton", 0)])
def test_a_wraith_hunter_prefers_ranged_heroes(name, prey):
    stage = Stage()
    monster = stage.monster(name)
    stage.dummy(x=FIELD + 4)
    stage.hero("mage", x=FIELD + 17, next_step=NEVER)
    stage.play(1)
    assert monster.target == stage.heroes()[prey].slot


def test_a_spitters_mark_poisons_for_four_a_second_for_five_after_three_seconds():
    stage = Stage()
    stage.monster("venom_spitter", **HARMLESS)
    hero = stage.dummy(x=FIELD + 8, defence=50)
    assert stage.watch(11, lambda: 1000 - hero.hp) == [0, 0, 0, 0, 4, 8, 12, 16, 20, 20, 20]


def test_a_hex_adds_a_quarter_for_four_seconds_and_does_not_stack():
    stage = Stage()
    stage.monster("goblin", atk=10)
    for _ in range(4):
        stage.target(y=50)
    stage.monster("hex_binder", **HARMLESS), stage.monster("hex_binder", **HARMLESS)
    hero = stage.dummy()
    hit_points = [1000, *stage.watch(9, lambda: hero.hp)]
    assert (-np.diff(hit_points)).tolist() == [20, 20, 20, 25, 25, 25, 25, 20, 20]


@pytest.mark.parametrize(
    ("bat", "victim", "restored"),
    [
        ({"hp": 10}, {}, 4),
        ({"hp": 79}, {}, 1),
        ({"hp": 10}, {"shield": 18, "shield_until": NEVER}, 2),
        ({"hp": 10}, {"hp": 3}, 3),
        ({"hp": 10, "drained": 58.5}, {}, 1.5),
    ],
)
def test_a_bats_bite_restores_the_least_of_its_four_limits(bat, victim, restored):
    stage = Stage()
    monster = stage.monster("vampire_bat", **bat)
    stage.dummy(**victim)
    stage.play(1)
    assert monster.hp - bat["hp"] == restored


def test_a_bat_restores_60_in_a_life():
    stage = Stage()
    bat = stage.monster("vampire_bat", hp=1)
    stage.dummy()
    stage.play(30)
    assert bat.hp == 61


def test_a_fission_slime_leaves_two_worthless_slimes_from_its_ranked_stats():
    stage = Stage({"monsters.slime.split.count": 2})
    stage.kill(stage.monster("fission_slime", rank=1))
    children = stage.monsters("slime")
    assert [(one.hp, one.atk, one.defence, one.xp, one.gold) for one in children] == [
        pytest.approx((240 * 1.5 * 0.35, 6.25, 3, 0, 0))
    ] * 2
    stage.kill(children[0])
    assert len(stage.monsters()) == 1


def test_at_most_64_child_slimes_live():
    stage = Stage()
    for _ in range(32):
        stage.kill(stage.monster("fission_slime"))
    stage.kill(stage.monsters()[0])
    stage.kill(stage.monster("fission_slime"))
    assert len(stage.monsters("slime")) == 64


@pytest.mark.parametrize(("name", "offspring"), [("fission_slime", 2), ("enemy_necromancer", 2)])
def test_a_wave_is_cleared_only_when_its_offspring_are_dead(name, offspring):
    stage = Stage({"level.waves": [{"second": 1, "size": 1, "monsters": [name]}]})
    stage.play(2)
    (parent,) = stage.monsters()
    stage.dummy(x=parent.x + 10, y=parent.y)
    stage.play(1)
    stage.kill(parent)
    for child in stage.monsters():
        assert not stage.times(LogKind.RAID_CLEARED)
        stage.kill(child)
    assert (stage.times(LogKind.RAID_CLEARED), stage.world.tally.monsters_slain) == ([3], 1 + offspring)


def boss_at_his_post(values=None):
    stage = Stage({"settings.boss_challenge": True} | (values or {}))
    stage.play_to(1199)
    assert not stage.monsters()
    stage.play_to(1200)
    return stage, stage.monsters("gnashfang")[0]


def test_gnashfang_comes_at_20_minutes_and_summons_two_pairs_and_later_archers():
    stage, boss = boss_at_his_post()
    post = stage.world.lairs[0]
    hero = stage.dummy(x=post.x + 2, y=post.y, hp=1e9, max_hp=1e9)
    stage.play(200)
    summoned = sorted(stage.name_of(one) for one in stage.monsters() if one.birth == Birth.SUMMONED)
    assert summoned == ["pikeman", "pikeman", "shieldbearer", "shieldbearer"]
    boss.hp = 100
    stage.play(200)
    assert len(stage.monsters("goblin_archer")) == 2
    stage.kill(boss)
    stage.move(
        hero, post.x + 15.9, post.y
    )  # in sight, but beyond the guards' radius of 12 and a pike's reach of 3
    stage.play(60)
    assert len(stage.monsters()) == 6
    assert all(distance(one, post) <= 12 for one in stage.monsters())


def test_gnashfangs_cleave_lands_after_2_4_seconds_within_two_of_a_spot_within_four():
    stage = Stage()
    stage.monster("gnashfang", **HARMLESS).summon.used = 2
    heroes = [stage.dummy(x=FIELD + east) for east in (4, 6, 6.1)]
    stage.play_to(2.2)
    assert [hero.hp for hero in heroes] == [1000] * 3
    stage.play_to(2.4)
    assert [hero.hp < 1000 for hero in heroes] == [True, True, False]


def test_beating_the_boss_wins_a_boss_level():
    stage, boss = boss_at_his_post({"level.victory": "boss"})
    stage.kill(boss)
    stage.play(5)
    assert (stage.world.ending, stage.world.tally.lairs_razed) == (Ending.WON, 0)


def test_a_bounty_goes_on_the_boss_when_he_is_the_goal():
    player = builds(bounty_minute=0, bounty_heroes=0)
    stage = Stage(player | {"level.victory": "boss", "map.lairs": ["wolf_den"], "castle.reveals": 200})
    stage.play_to(1199)
    assert stage.log(LogKind.BOUNTY)["subject"].tolist() == [0]
    stage.play_to(1200)
    assert stage.log(LogKind.BOUNTY)["subject"].tolist() == [0, 1]


def test_an_altar_cleanses_poison_slow_and_hex_within_seven_every_eight_seconds():
    stage = Stage(town=["cleansing_altar at 40,0"])
    stage.play(1)
    ailing = {"poison": 1, "poison_until": NEVER, "slow_until": NEVER, "hex_until": NEVER}
    close, far = stage.dummy(x=47, **ailing), stage.dummy(x=47.1, **ailing)
    stage.play_to(20)
    assert (close.hp, far.hp) == (1000 - 8, 1000 - 20)
    assert max(close.slow_until, close.hex_until) < stage.world.tick < min(far.slow_until, far.hex_until)


@pytest.mark.parametrize(("chance", "lost"), [(0, 40), (1, 0)])
def test_a_hero_can_step_out_of_a_marked_area(chance, lost):
    stage = Stage({"conduct.sidestep": chance})
    stage.monster("sapper", hp=1e4, **HARMLESS)
    hero = stage.hero(x=FIELD + 2)
    stage.play(4)
    assert 1000 - hero.hp == lost


def test_any_monster_can_be_given_an_ability():
    stage = Stage({"monsters.healer.based_on": "troll", "monsters.healer.heal.amount": 50})
    healer, ally = stage.monster("healer"), stage.target(hp=100)
    stage.play(1)
    assert (healer.hp, ally.hp) == (620, 150)


def test_a_shaman_does_not_heal_itself():
    stage = Stage()
    shaman, ally = stage.monster("goblin_shaman", hp=10), stage.target(hp=100)
    stage.play(1)
    assert (shaman.hp, ally.hp) == (10, 118)


def test_a_weaker_poison_does_not_replace_a_stronger():
    stage = Stage()
    hero = stage.dummy()
    poison(stage.world, hero, 4.0, 25)
    poison(stage.world, hero, 3.0, 50)
    assert (hero.poison, hero.poison_until) == (4, 50)
