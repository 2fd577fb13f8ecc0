"""Jobs, gear, research by line and refits, worked out by hand. A duel's raiders have 1 armour and deal 5."""

import pytest

import balance
from balance.games.colony.engine import attacks, population, state
from balance.games.colony.engine.pack import pack_posts
from balance.games.colony.rules.raiders import ARCHER
from tests.games.colony.field import Field

LATEST = {"rules.mod_version": "latest"}


def field(job, values=None, **guard):
    key = {"marksman": "marksmen", "cavalry": "cavalry"}.get(job, f"{job}s")
    roster = [{"job": job, "hut_level": 1, "adaptability": 20, "stamina": 10, "agility": 12} | guard]
    return Field({"colony.knights": 0, f"colony.{key}": 1, "guards.roster": roster} | (values or {}))


@pytest.mark.parametrize(
    ("job", "health", "interval"), [("huscarl", 22 + 25, 25), ("marksman", 22, 45), ("cavalry", 22 + 30, 30)]
)
def test_the_new_guards_health_and_interval(job, health, interval):
    guard = field(job, LATEST).defender
    assert (guard.health, guard.interval) == (health, interval)


@pytest.mark.parametrize(
    ("job", "values", "guard", "armoured", "piercing"),
    [
        ("knight", {}, {"sword": "iron", "sharpness": 4}, 8 + 2.5 / 2.5, 0),
        (
            "knight",
            {"rules.mod_version": "1.1.871-1.21.1"},
            {"sword": "netherite", "sharpness": 4},
            20 + 2.5,
            0,
        ),
        ("knight", {"rules.mod_version": "1.19.2", "guards.research.melee_damage": 3}, {}, 8, 0),
        ("knight", {"guards.research.melee_damage": 5, "guards.research.ranged_damage": 1}, {}, 7 + 4, 0),
        ("knight", {"guards.refit.sword": "diamond"}, {"sword": "none"}, 9, 0),
        (
            "ranger",
            {"guards.research.melee_damage": 5, "guards.research.ranged_damage": 1},
            {"power": 3},
            7.9,
            0,
        ),
        ("ranger", {"guards.research.arrows": 1}, {}, 2 + 2.4 + 2, 0),
        ("ranger", {"guards.research.arrows": 1}, {"arrows": False}, 2 + 2.4, 0),
        ("ranger", {"rules.mod_version": "1.19.2", "server.ranger_damage": 2}, {}, 2 * (2 + 2), 0),
        ("ranger", {"rules.mod_version": "1.21.1"}, {}, 2 + 2.4 + 0.4, 0),
        ("ranger", {"rules.mod_version": "1.20.1-1.1.1270"}, {}, 0, 0),
        ("knight", {"rules.mod_version": "1.21.1"}, {"sword": "wood"}, 12, 0),
        ("huscarl", {}, {"sword": "iron"}, 0, 11 * 0.6),
        ("huscarl", LATEST, {"sword": "iron"}, 0, 3 * 0.6),
        ("marksman", LATEST, {}, 4.4 * 0.4, 0),
        ("marksman", LATEST | {"guards.research.arrows": 1}, {}, 6.4 * 0.4, 5 * 6.4 * 0.4),
        ("cavalry", LATEST, {"sword": "netherite"}, 6, 0),
    ],
)
def test_a_guard_s_hit(job, values, guard, armoured, piercing):
    assert field(job, values, **guard).hit_raider() == pytest.approx(armoured * 0.992 + piercing)


@pytest.mark.parametrize(("job", "guard"), [("knight", {"sword": "none"}), ("ranger", {"bow": False})])
def test_an_unarmed_guard_deals_nothing(job, guard):
    assert field(job, **guard).hit_raider() == 0


def test_modded_gear_is_given_once_for_all_who_carry_it():
    items = [{"item": "ice:fire_sword", "damage": 5}, {"item": "ice:helmet", "armour": 2, "toughness": 0}]
    guard = {"sword": "modded", "armour": 8, "stand_ins": items}
    gear = {"guards.gear": [{"item": "ice:*_sword", "damage": 25}, {"item": "ice:helmet", "armour": 7}]}
    units = [field("knight", values, **guard).defender for values in ({}, gear)]
    assert [(unit.damage, unit.armour) for unit in units] == [(7, 8), (27, 13)]


@pytest.mark.parametrize(
    ("job", "minecraft", "guard", "melee", "arrow"),
    [
        ("knight", "1.21.1", {"protection": 5, "arrow_protection": 4}, 5 * 0.8, 5 * 0.48),
        ("knight", "1.20.1", {"protection": 5, "arrow_protection": 4}, 5, 5),
        ("cavalry", "1.20.1", {}, 5 * 0.8, 5 * 0.96),
    ],
)
def test_enchantments_and_horses_spare_a_guard(job, minecraft, guard, melee, arrow):
    staged = field(job, {"battle.raider_accuracy": 1, "rules.mod_version": minecraft}, **guard)
    assert (staged.hit_defender(), staged.hit_defender(ARCHER)) == pytest.approx((melee, arrow))


def test_each_line_of_research_acts_alone():
    research = {"guards.research": {"health": 6, "melee_armour": 4, "shields": 1, "blocking": 2}}
    knight, huscarl = (field(job, research, armour=11).defender for job in ("knight", "huscarl"))
    assert (knight.health, knight.armour, knight.hittable[state.MELEE]) == (47 + 20, 16, 0.9)
    assert (knight.shield_share, huscarl.shield_share, knight.flees_at) == (0.4, 0, 0)
    rider = field("cavalry", research, armour=11).defender
    assert (huscarl.armour, rider.armour, rider.hittable[state.MELEE]) == (16, 11, 1)
    assert field("ranger", research, armour=11).defender.armour == 11
    assert field("knight", research, shield=False).defender.shield_share == 0


def test_guards_have_no_critical_hits_before_build_677():
    chances = [
        Field({"guards.research_tier": 3, "rules.mod_version": f"1.20.1-1.1.{n}"}).battle.critical_chance
        for n in (676, 677)
    ]
    assert chances == [0, 1 / 6]


@pytest.mark.parametrize(("job", "capacity"), [("knight", 7), ("cavalry", 8)])
def test_a_dead_rider_takes_no_bed_with_him(job, capacity):
    staged = field(job)
    staged.defender.health = 1
    staged.hit(attacks.raider_strikes, staged.raider, 1)
    assert (population.citizens(staged.battle.people), staged.battle.people.capacity) == (7, capacity)


def test_a_refit_reaches_named_and_usual_guards():
    roster = [{"job": "knight", "hut_level": 1, "protection": 9, "sharpness": 5}]
    refit = {"armour": "plate", "sword": "wood", "skill": 70}
    posts = pack_posts(balance.load("colony/town", {"guards.roster": roster, "guards.refit": refit}))
    assert set(
        zip(posts.armour, posts.weapon, posts.stamina, posts.protection + posts.sharpness, strict=True)
    ) == {(20, 6, 70, 0)}
