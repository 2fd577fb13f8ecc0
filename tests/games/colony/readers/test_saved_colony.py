"""What a saved colony becomes. Expected figures are worked by hand from the mod's rules."""

import pytest

import balance
from tests.games.colony.readers.saves import citizen, colony, hut, raid, research, world

IRON = {
    slot: f"minecraft:iron_{piece}"
    for slot, piece in enumerate(("boots", "leggings", "chestplate", "helmet"))
}


@pytest.fixture
def load(tmp_path):
    def load(overrides=None, level=None, **tags):
        return balance.load(world(tmp_path, colony(**tags), **(level or {})), overrides)

    return load


def notes(scenario):
    return " ".join(scenario.notes)


def test_the_raid_level_and_capacity_are_the_mods(load):
    scenario = load(delay=6)
    exact = balance.forecast(scenario)
    assert (exact.capacity, exact.raid_level) == (11, 78)
    saved = scenario.colony
    assert (saved.citizens, saved.children, saved.knights, saved.rangers, saved.druids) == (10, 1, 1, 1, 0)
    assert (saved.step, saved.nights_since_raid, saved.extra_delay) == (9, 4, 6)
    assert (saved.huts, saved.research, scenario["growth.nights"]) == ((1, 1, 1, 0, 1), 2, 0)


@pytest.mark.parametrize(
    ("huts", "jobs", "beds"),
    [
        ([hut("home", 3), hut("residence", 2), hut("tavern", 0)], [], 5),
        ([hut("residence", 5, [1, 2], locked=True), hut("tavern", 3, [3], locked=True)], [], 3),
        (
            [hut("guardtower", 5), hut("barrackstower", 5)],
            ["druid", "archertraining", "combattraining", "cook"],
            3,
        ),
    ],
    ids=["homes", "locked homes", "those who sleep at work"],
)
def test_beds(load, huts, jobs, beds):
    citizens = [citizen(number, job) for number, job in enumerate(jobs, 1)]
    assert load(huts=huts, citizens=citizens)["colony.beds"] == beds


@pytest.mark.parametrize(
    ("finished", "limit"),
    [([], 25), (["outpost"], 50), (["outpost", "hamlet", "village"], 150), (["city"], 500)],
)
def test_research_limits_the_citizens(load, finished, limit):
    assert (
        load(studied=research(*(f"civilian/{name}" for name in finished)))["colony.research_limit"] == limit
    )


@pytest.mark.parametrize(
    ("finished", "tier"),
    [
        ("", 0),
        ("quickdraw powerattack parry squiretraining", 1),
        ("accuracy avoidance regeneration", 3),
        ("accuracy firstaid firstaid2 lifesaver lifesaver2 guardianangel preciseshot penetratingshot piercingshot "
         "woundingshot deadlyaim dodge improveddodge evasion improvedevasion agilearcher squiretraining "
         "knighttraining captaintraining captainoftheguard", 5),
    ],
)  # fmt: skip
def test_combat_research_becomes_a_tier(load, finished, tier):
    assert (
        load(studied=research(*(f"combat/{name}" for name in finished.split())))["guards.research_tier"]
        == tier
    )


def test_each_guard_keeps_skills_hut_and_armour(load):
    worn = {0: "minecraft:netherite_boots", 2: "minecraft:diamond_chestplate", 3: "minecraft:golden_helmet"}
    citizens = [
        citizen(1, "knight", adaptability=41, stamina=33, worn=worn),
        citizen(2, "ranger", agility=52, worn=IRON),
    ]
    scenario = load(citizens=citizens, huts=[hut("gatehouse", 2, [2]), hut("guardtower", 4, [1])])
    knight, ranger = scenario.guards.roster
    assert (knight.adaptability, knight.stamina, knight.hut_level, knight.in_tower) == (41, 33, 4, True)
    assert (knight.armour, knight.toughness) == (3 + 8 + 2, 3 + 2)
    assert (ranger.agility, ranger.hut_level, ranger.in_tower, ranger.armour) == (52, 3, False, 15)
    assert "modded" not in notes(scenario)


def test_modded_jobs_and_armour_get_a_stated_fallback(load):
    citizens = [citizen(1, "guns:gunner", worn={2: "metals:bronze_plate"}), citizen(2, "pipes:plumber")]
    scenario = load(citizens=citizens, huts=[hut("guardtower", 3, [1])])
    (gunner,) = scenario.guards.roster
    assert (gunner.job, gunner.armour, scenario["colony.beds"]) == ("ranger", 6, 1)
    for fallback in ("taken as a ranger", "taken as a civilian", "1 piece of modded"):
        assert fallback in notes(scenario)


def test_an_old_save_without_residents_or_armour_gets_a_stated_fallback(load):
    huts = [{"type": "minecolonies:guardtower", "level": level} for level in (3, 0, 1)]
    scenario = load(citizens=[citizen(1, "knight"), citizen(2, "knight")], huts=huts)
    assert [(guard.hut_level, guard.armour) for guard in scenario.guards.roster] == [(1, 7), (3, 15)]
    assert "no hut on record" in notes(scenario)
    assert "no armour on record" in notes(scenario)


def test_switches_and_game_rules(load):
    births = {"settingslist": [{"key": "minecolonies:kidspawn", "value": {"Data": {"value": False}}}]}
    level = {"difficulty": 1, "rules": {"doMobSpawning": "false", "doDaylightCycle": "true"}}
    scenario = load(level=level, raidable=False, townhall_settings=births, difficulty=20)
    assert (scenario.world.difficulty, scenario.world.mob_spawning, scenario.world.daylight_cycle) == (
        "easy",
        False,
        True,
    )
    assert (scenario.colony.raids_enabled, scenario.colony.births, scenario.colony.step) == (False, False, 14)


def test_a_key_that_the_saved_guards_make_idle_is_pointed_out(load):
    assert "Set guards.refit.armour" in notes(load({"guards.armour": "diamond"}))
    assert "describes only" not in notes(load({"guards.armour": "diamond", "guards.roster": []}))


# Modifiers from a real colony on hard, whose level.dat said peaceful, and the step after each raid.
@pytest.mark.parametrize(
    ("modifier", "losses", "step"), [(1.35, 1, 6), (1.79, 0, 11), (1.97, 0, 12), (2.42, 0, 14)]
)
def test_a_difficulty_that_contradicts_the_last_raid_is_pointed_out(load, modifier, losses, step):
    horde = 81 if modifier > 1.9 else 11  # 1.97 and 2.42 include the factor of a horde over the cap
    history = {"raidhistory": [raid(horde, modifier, losses)], "difficulty": step}
    assert "contradicts" not in notes(load(level={"difficulty": 3}, **history))
    doubted = load(level={"difficulty": 0}, **history)
    assert doubted["world.difficulty"] == "peaceful"
    assert f"modifier of {modifier} fits hard" in notes(doubted)
    assert "contradicts" not in notes(load({"world.difficulty": "hard"}, {"difficulty": 0}, **history))


def test_a_raid_without_a_modifier_contradicts_only_peace(load):
    assert "difficulty" not in notes(load(raidhistory=[raid(3)]))
    assert "on peaceful, yet" in notes(load(level={"difficulty": 0}, raidhistory=[raid(3)]))
