"""A saved guard's job, weapon, armour and research."""

import nbtlib
import pytest

import balance
from tests.games.colony.readers.saves import citizen, colony, hut, research, world


def item(name, slot=0, old=False, **enchantments):
    name = name if ":" in name else f"minecraft:{name}"
    levels = {f"minecraft:{one}": level for one, level in enchantments.items()}
    if old:
        return {
            "Slot": slot,
            "id": name,
            "tag": {"Enchantments": [{"id": one, "lvl": levels[one]} for one in levels]},
        }
    return {"slot": slot, "stack": {"id": name, "components": {"minecraft:enchantments": {"levels": levels}}}}


@pytest.fixture
def load(tmp_path):
    def load(job="knight", carried=(), worn=(), overrides=None, **tags):
        guard = citizen(1, job) | {"inventory": list(carried), "HeldItemSlot": 0}
        guard |= {} if worn is None else {"armorinventory": list(worn)}
        tags = {"citizens": [guard], "huts": [hut("guardtower", 3, [1])]} | tags
        return balance.load(world(tmp_path, colony(**tags)), overrides)

    return load


@pytest.mark.parametrize("old", [False, True])
def test_the_first_sword_that_the_hut_allows_and_the_enchantments_are_read(load, old):
    # A hut of level 3 allows diamond, or iron with an enchantment of level 2.
    carried = [item("diamond_sword", 3, old), item("iron_sword", 2, old, sharpness=2)]
    carried += [item("stone_sword", 0, old, sharpness=5), item("netherite_sword", 1, old)]
    worn = [
        item("iron_boots", 0, old, protection=3),
        item("iron_helmet", 3, old, protection=1, projectile_protection=2),
    ]
    (guard,) = load("knight", carried, worn).guards.roster
    assert (guard.sword, guard.sharpness, guard.shield) == ("iron", 2, False)
    assert (guard.armour, guard.protection, guard.arrow_protection) == (4, 4, 2)


def test_the_mod_s_plate_is_20_points_and_not_modded(load):
    worn = [item(f"minecolonies:plate_armor_{piece}") for piece in ("boots", "legs", "chest", "helmet")]
    scenario = load(worn=worn)
    assert scenario.guards.roster[0].armour == 20
    assert "modded" not in " ".join(scenario.notes)


@pytest.mark.parametrize(
    ("job", "carried", "expected", "note"),
    [
        ("knight", [item("bow"), item("shield", 1)], {"sword": "none", "shield": True}, "guards.refit.sword"),
        ("knight", [item("golden_sword")], {"sword": "gold"}, ""),
        ("knight", [item("gear:zweihander")], {"sword": "modded"}, "gear:zweihander"),
        ("ranger", [item("bowl")], {"bow": False}, "guards.refit.bows"),
        ("ranger", [item("bow", power=4), item("arrow", 1)], {"bow": True, "power": 4, "arrows": True}, ""),
        ("huscarl", [item("diamond_pickaxe"), item("iron_axe", 1)], {"job": "huscarl", "sword": "iron"}, ""),
        ("marksman", [item("crossbow")], {"job": "marksman", "bow": True, "arrows": False}, ""),
    ],
)
def test_a_guard_has_what_he_carries(load, job, carried, expected, note):
    scenario = load(job, carried)
    assert {key: getattr(scenario.guards.roster[0], key) for key in expected} == expected
    assert note in " ".join(scenario.notes)


def test_a_saved_colony_written_as_a_scenario_file_is_the_same_colony(load, cli, tmp_path):
    scenario = load("knight", [item("gear:sword", sharpness=2)], [item("gear:helmet")], delay=0)
    (tmp_path / "copy.toml").write_text(cli(f"show {tmp_path} --toml").stdout, encoding="utf-8")
    assert balance.load(tmp_path / "copy.toml") == scenario


def test_gear_that_nobody_carries_is_pointed_out(load):
    scenario = load(
        "knight", [item("gear:sword")], overrides={"guards.gear": [{"item": "gear:sord", "damage": 9}]}
    )
    assert "no guard carries 'gear:sord'. Did you mean 'gear:sword'?" in " ".join(scenario.notes)


def test_cavalry_are_guards_who_bring_no_bed(load):
    scenario = load(
        "cavalry", [item("minecolonies:spear")], huts=[hut("stable", 2, [1]), hut("residence", 4)]
    )
    assert (scenario.colony.cavalry, scenario.colony.beds, scenario.guards.roster[0].hut_level) == (1, 4, 2)


def test_an_old_save_has_its_huts_residents_and_wears_what_it_carries(load):
    tower = {
        "type": "minecolonies:guardtower",
        "level": 4,
        "minecolonies:knight": {"residents": nbtlib.IntArray([1])},
    }
    home = {"type": "minecolonies:home", "level": 5, "residents": [2, 3], "living": {"buildingHiringMode": 3}}
    carried = [
        {"tagSIze": 27},
        *(item(name, old=True) for name in ("iron_boots", "leather_boots", "diamond_chestplate")),
    ]
    huts = [
        {"type": "minecolonies:guardtower", "level": 1},
        {"type": "minecolonies:guardtower", "level": 5},
        tower,
        home,
    ]
    scenario = load("knight", carried, None, huts=huts, delay=0)
    assert (scenario.guards.roster[0].hut_level, scenario.guards.roster[0].armour, scenario.colony.beds) == (
        4,
        10,
        3,
    )
    assert "no hut on record" not in " ".join(scenario.notes)


def test_research_is_read_by_line_until_the_user_sets_a_tier(load):
    studied = research("combat/preciseshot", "combat/penetratingshot", "combat/parry", "combat/avoidance")
    lines = load(studied=studied).guards.research
    assert (lines.ranged_damage, lines.melee_damage, lines.melee_armour, lines.shields, lines.retreat) == (
        2,
        0,
        1,
        1,
        0,
    )
    tiered = load(
        studied=studied, overrides={"guards.research_tier": 5, "guards.research.health": 1}
    ).guards.research
    assert (tiered.ranged_damage, tiered.health) == (None, 1)
