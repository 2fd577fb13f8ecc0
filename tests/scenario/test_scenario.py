import pickle

import numpy as np
import pytest

import balance


def test_a_value_is_read_by_its_key_and_knows_its_origin():
    town = balance.load("colony/town", {"server.raid_difficulty": 7})
    origins = {parameter.key: parameter.origin for parameter in town.parameters()}
    assert (town["server.max_raiders"], origins["server.max_raiders"]) == (80, "default")
    assert (town["server.raid_difficulty"], origins["server.raid_difficulty"]) == (7, "override")
    assert origins["colony.knights"] == "preset colony/town"


def test_a_scenario_is_frozen():
    with pytest.raises(ValueError, match="frozen"):
        balance.load("colony").nights = 5


def test_an_unknown_key_is_a_key_error_with_a_suggestion():
    with pytest.raises(KeyError, match=r"Did you mean 'server\.max_raiders'"):
        balance.load("colony")["server.max_raider"]


def test_equal_values_make_equal_scenarios_however_they_were_written():
    plain = balance.load("colony", {"world.difficulty": "hard", "nights": 50, "server.guard_health": 2.0})
    loose = balance.load(
        "colony", {"world": {"difficulty": " Hard"}, "nights": np.int64(50), "server.guard_health": 2}
    )
    assert plain == loose == pickle.loads(pickle.dumps(plain))
    assert plain != balance.load("colony")


def test_none_unsets_an_optional_key():
    pinned = balance.load("colony", {"colony.raid_level": 500})
    assert balance.load(pinned, {"colony.raid_level": "none"})["colony.raid_level"] is None


@pytest.mark.parametrize("value", [True, float("nan"), 7.5, "seven", [7], 10**400])
def test_a_value_of_the_wrong_kind_is_refused_with_what_is_allowed(value):
    with pytest.raises(balance.InputError, match=r"server\.raid_difficulty = .* a whole number from 0 to 10"):
        balance.load("colony", {"server.raid_difficulty": value})
