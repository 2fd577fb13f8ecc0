"""The forecast against exact maths and the presets' published figures."""

import dataclasses
import math

import pytest

import balance
from balance.document.html import to_html
from tests.games.colony.support import raids_of


def forecast(values=None, preset="colony/town"):
    return balance.forecast(balance.load(preset, values or {}))


def chances(exact, case):
    return exact.gaps[exact.gaps.case == case].set_index("nights").chance.to_dict()


@pytest.mark.parametrize(
    ("preset", "level", "at_step_7", "at_step_14"),
    [
        ("hamlet", 80, (2, 2), (2, 3)),
        ("village", 345, (5, 7), (9, 12)),
        ("town", 1065, (15, 20), (26, 35)),
        ("capital", 3430, (46, 63), (81, 81)),
    ],
)
def test_presets_have_their_levels_and_hordes(preset, level, at_step_7, at_step_14):
    exact = forecast(preset=f"colony/{preset}")
    hordes = exact.steps[["horde_min", "horde_max"]]
    assert (exact.raid_level, tuple(hordes.loc[7]), tuple(hordes.loc[14])) == (level, at_step_7, at_step_14)


def test_the_level_is_given_term_by_term():
    exact = forecast({"colony.beds": 130})
    assert exact.level_terms == {"adults": 325, "skills": 65, "huts": 405, "research": 270, "occupancy": 0.5}
    assert exact.raid_level == 532


def test_an_ordinary_gap_is_one_in_four_from_night_11_and_certain_on_18():
    expected = {11 + waited: 0.25 * 0.75**waited for waited in range(7)} | {18: 0.75**7}
    exact = forecast()
    assert chances(exact, "ordinary") == pytest.approx(expected)
    assert exact.mean_gap == pytest.approx(11 + 3 * (1 - 0.75**7))
    assert exact.gap_summary.mean_hours["ordinary"] == pytest.approx(exact.mean_gap / 3)


def test_heavy_losses_move_only_the_earliest_night():
    assert chances(forecast(), "after_heavy_losses") == pytest.approx({17: 0.25, 18: 0.75})


def test_the_switch_moves_the_whole_window():
    exact = forecast({"rules.delay_moves_deadline": True})
    shifted = {nights + 6: chance for nights, chance in chances(exact, "ordinary").items()}
    assert chances(exact, "after_heavy_losses") == pytest.approx(shifted)


def test_a_rout_in_the_first_raid_makes_later_gaps_39_nights():
    assert chances(forecast(), "after_first_raid_mercy") == {39: 1}


def test_frozen_nights_stretch_the_mean_gap_in_proportion():
    exact = forecast({"players.online": 0.25})
    assert exact.mean_gap == pytest.approx(4 * forecast().mean_gap)
    assert (exact.gap_summary.shortest["ordinary"], exact.gap_summary.longest["ordinary"]) == (11, math.inf)


def test_the_levels_at_which_the_cap_binds():
    top = forecast().steps.loc[14]
    assert top.cap_can_bind == math.ceil(80 * 60 / (1.6 * 1.05 * 1.15))
    assert top.cap_always_binds == math.ceil(80 * 60 / (1.6 * 1.05 * 0.85))


@pytest.mark.parametrize(
    ("values", "announced", "on_foot"),
    [({}, 81, 84), ({"server.max_raiders": 160}, 161, 168), ({"server.raid_difficulty": 0}, 1, 2)],
)
def test_the_largest_horde_follows_the_settings(values, announced, on_foot):
    exact = forecast(values)
    assert (exact.largest_horde, exact.most_on_foot) == (announced, on_foot)


def test_a_player_s_hits_to_kill():
    # At step 8 a hit of 8 becomes 1 + 0.21 × health. The plain raider has 36.625 health and 1 armour,
    # so 8.62 gets through. The chief has 54.94 and 14, so 8.66 does.
    barbarians = forecast().raiders.query("step == 8 and tribe == 'barbarian'").set_index("role")
    assert barbarians.player_hits.to_dict() == {"melee": 5, "archer": 5, "chief": 7}


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("server.raids_enabled", False, "server.raids_enabled"),
        ("colony.raids_enabled", False, "colony.raids_enabled"),
        ("world.difficulty", "peaceful", "peaceful"),
        ("world.mob_spawning", False, "doMobSpawning"),
        ("world.daylight_cycle", False, "doDaylightCycle"),
        ("players.online", 0, "players.online"),
        ("colony.raid_level", 74, "under the 75"),
    ],
)
def test_what_blocks_raids_is_named_and_does_block_them(key, value, words):
    exact = forecast({key: value, "players.guests": 0.5})
    (blocker,) = exact.blockers
    assert words in blocker
    assert words in to_html(exact.sections())
    assert raids_of(exact.scenario, 5).empty


def test_default_settings_draw_no_warning():
    assert forecast().blockers == forecast().warnings == []


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"server.minimum_nights": 15}, "every ordinary gap is 18 nights"),
        ({"server.minimum_nights": 25}, "every ordinary gap is 26 nights"),
        ({"server.minimum_nights": 13}, "every ordinary gap is 14 nights"),
        ({"server.raid_difficulty": 0}, "does not switch raids off"),
        ({"server.max_citizens": 50}, "65 citizens but a capacity of 50"),
        ({"world.biome": "ocean"}, "no ship comes"),
        ({"players.fight": True, "players.count": 0}, "nobody fights"),
    ],
)
def test_odd_settings_draw_a_warning(values, words):
    (warning,) = forecast(values).warnings
    assert words in warning


def test_a_forecast_can_be_copied_with_a_change_like_any_dataclass():
    exact = forecast()
    copy = dataclasses.replace(exact, capacity=1)
    assert copy.capacity == 1
    for table in ("gap_summary", "gaps", "steps", "raiders", "guards"):
        assert getattr(copy, table).equals(getattr(exact, table)), table
