"""Changing, extending and refusing scenarios."""

import subprocess
import sys

import pytest

import balance
from balance.core.errors import InputError
from balance.game.playing import play as play_game
from balance.games.kingdom.game import GAME
from balance.games.kingdom.scenario.model import Kingdom
from balance.scenario.edits import places
from tests.games.kingdom.stage import Stage, builds

PRESETS = [f"kingdom/{path.stem}".removesuffix("/default") for path in sorted(GAME.presets.glob("*.toml"))]
OGRES = {
    "monsters.ogre.based_on": "troll",
    "monsters.ogre.hp": 900,
    "lairs.ogre_den.based_on": "troll_cave",
    "lairs.ogre_den.troops": ["ogre"],
    "map.lairs": ["ogre_den"],
}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_round_trips_and_plays(preset):
    scenario = balance.load(preset)
    assert Kingdom.build(scenario.values()) == scenario
    assert play_game(GAME, scenario, 1, 0, 2).runs["raids"].to_numpy().min() > 0


def test_an_added_monster_and_lair_raid_with_their_bases_other_stats():
    stage = Stage(OGRES | {"guards.count": 0})
    stage.play(841)
    assert [(stage.name_of(one), one.hp, one.atk) for one in stage.monsters()] == [("ogre", 900, 22)]
    assert Kingdom.build(stage.scenario.values()) == stage.scenario
    assert stage.scenario["monsters.ogre.name_ru"] == ""


def test_a_new_base_replaces_only_what_was_inherited():
    scenario = Kingdom.build(OGRES).changed({"monsters.ogre.based_on": "goblin_shaman"})
    assert [scenario[f"monsters.ogre.{stat}"] for stat in ("hp", "atk", "heal.amount")] == [900, 4, 18]


def test_added_rows_give_the_same_runs_in_whatever_order_they_are_written():
    values = OGRES | {"monsters.giant.based_on": "ogre"}
    one, other = Kingdom.build(values), Kingdom.build(dict(reversed(values.items())))
    assert list(one.monsters) == list(other.monsters)
    assert one["monsters.giant.hp"] == 900


def test_lists_and_names_may_be_written_as_people_write_them():
    scenario = Kingdom.build(
        {"map.lairs": "Graveyard, wolf_den", "player.strategy": "Turtle", "difficulty": "Hard"}
    )
    assert (scenario.map.lairs, scenario.player.strategy) == (("graveyard", "wolf_den"), "turtle")


def test_every_assumed_number_has_a_plausible_range_round_it():
    assumed = {one.key: one for one in Kingdom.build({}).parameters() if one.declared.source == "assumed"}
    assert {"monsters.gnashfang.hp", "random_events.invasion.spawn.size", "combat.slow"} <= assumed.keys()
    assert not {"monsters.troll.hp", "monsters.gnashfang.strike.delay"} & assumed.keys()
    for one in assumed.values():
        if one.value == 0 and one.key.startswith("heroes.") and not one.declared.plausible:
            continue  # builders do not roam, and only guards answer alarms
        low, high = one.declared.plausible
        assert low <= one.value <= high, one.key
        assert low < high, one.key


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"map.lairs": 40, "map.size": 250}, "40 lairs cannot fit a map of 250"),
        ({"map.lairs": [1, 2]}, "one count, or a list of lair ids"),
        ({"map.lairs": 10**9}, "from 0 to 64"),
        ({"map.lairs": ["wolf_den"] * 65}, "the limit is 64"),
        ({"map.lairs": ["goblin_fortress"] * 2}, "goblin_fortress 2 times"),
        ({"map.lairs": ["rebel_guild"]}, "only through an event"),
        ({"map.lairs": ["grave_yard"]}, "unknown lair 'grave_yard'. Did you mean 'graveyard'"),
        ({"map.lairs": ["graveyard"], "map.faction": "goblin"}, "not of the faction goblin"),
        ({"map.faction": "dragon", "lairs.dragon_nest.limit": "one_per_map"}, "can place only 1"),
        ({"map.forest": 0.9}, "add up to over 1"),
        ({"map.lair_nearest": 200}, "is above map.lair_farthest"),
        ({"monsters.trol.hp": 5}, "Did you mean 'troll'"),
        ({"monsters.troll.hp": 0}, "monsters.troll.hp = 0 is not allowed"),
        ({"monsters.troll.based_on": "goblin"}, "exists already"),
        ({"monsters.a.based_on": "b", "monsters.b.based_on": "a"}, "in a circle"),
        ({"monsters.ogre.based_on": "giant"}, "'giant' is unknown"),
        ({"monsters.Big Ogre.based_on": "troll"}, "small letters"),
        ({f"monsters.m{index}.based_on": "troll" for index in range(70)}, "the limit is 100"),
        ({"ranks.legend.hp": 9}, "unknown key 'ranks.legend'"),
        ({"ranks.veteran.chance": 0.95}, "add up to over 1"),
        ({"lairs.graveyard.troops": ["skeletn"]}, "unknown monster 'skeletn'. Did you mean 'skeleton'"),
        ({"lairs.graveyard.troops": []}, "troops is empty"),
        ({"lairs.wolf_den.first_raid_s": 60}, "also needs raid_every_s"),
        ({"lairs.graveyard.first_size": 7}, "first_size = 7 is above max_size = 6"),
        ({"heroes.mage.hp_min": 100}, "hp_min is above hp_max"),
        ({"level.roster": []}, "level.roster is empty"),
        ({"level.roster": ["troll"], "map.lairs": ["graveyard"]}, "none of the raiders of graveyard"),
        ({"level.victory": "raze", "map.lairs": 0}, "needs a lair"),
        ({"level.victory": "boss", "minutes": 20}, "ends before"),
        ({"level.monsters": ["troll"]}, "say where"),
        ({"level.waves": [{"second": 5, "size": 1, "monsters": ["ogre"]}]}, "unknown monster 'ogre'"),
        ({"level.blocked_events": ["plage"]}, "Did you mean 'plague'"),
        ({"level.victory": "trips"}, "needs a level.victory_value"),
        ({"level.time_limit": 60}, "needs a goal"),
        (builds("inn when minutes 3"), "Did you mean 'minute'"),
        (builds("road"), "before any trading_post"),
        ({"player.strategy": "balancd"}, "Did you mean 'balanced'"),
        ({"strategies.balancd.bounty_minute": 5}, "Did you mean 'balanced'"),
        (builds("tavern"), "unknown building 'tavern'"),
        (builds("inn near 3"), "cannot read"),
        (builds("castle"), "one castle"),
        (builds("upgrade inn"), "before any inn"),
        (builds("garden", "upgrade garden"), "has no upgrades"),
        (builds("thieves_guild", "poisoned_blades"), "after `upgrade thieves_guild`"),
        (builds("inn at 13,0"), "at least 14 tiles"),
        (builds("trading_post at 44,0"), "at least 45 tiles"),
        (builds("inn at 20,0", "inn at 22,0"), "within 3 tiles"),
        (builds("inn at 300,0"), "off the map"),
        (builds(*["barracks"] * 200), "the limit is 512"),
    ],
)
def test_an_impossible_setup_is_refused_with_its_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        Kingdom.build(values)


def test_a_full_world_is_an_error_and_never_a_dropped_monster():
    flood = {"first_raid_s": 1, "raid_every_s": 10, "first_size": 200, "max_size": 200}
    values = {f"lairs.graveyard.{stat}": value for stat, value in flood.items()} | {
        "map.lairs": ["graveyard"] * 20
    }
    with pytest.raises(InputError, match="over 20,000 monsters were alive at once"):
        play_game(GAME, Kingdom.build(values), 1, 0, 1)


def test_a_scenario_loads_without_numba():
    code = "import sys, balance.games.kingdom.scenario.model as s; s.Kingdom.build({})"
    code += "; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_an_events_unset_options_do_not_stop_a_study_from_listing_the_keys():
    assert places(Kingdom.build({}))["random_events.invasion.spawn.size"].value == 3
