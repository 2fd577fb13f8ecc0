"""Real raids against the rules and the simulator: from a log, a table and a save."""

import gzip
import json
import re
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

import balance
from balance.cli import app
from balance.games.colony.calibration import uncertainty
from balance.games.colony.calibration.battles import colony_weights
from balance.games.colony.engine import campaign
from tests.games.colony.readers import saves
from tests.games.colony.support import assert_same_source, raids_of
from tests.pages import told

PREFIX = (
    "[19:02:11] [Render thread/INFO] [net.minecraft.client.gui.components.ChatComponent/]: [System] [CHAT] "
)


def message(day, size, lost=0, modifier=1.6, tribes=("barbarian",)):
    spawns = "\n".join(f"Type: minecolonies:{tribe}_raid pos: -120, 70, 210" for tribe in tribes)
    difficulty = "" if modifier is None else f"Difficulty: {modifier}\n"
    return (
        f"9.33 hours ago:Raid on: {day}\nRaiders spawned: {size}\nRaiders killed: 0\nCitizens lost: {lost}\n"
        f"{difficulty}Spawns:{spawns}"
    )


def log(*messages):
    return "".join(PREFIX + one.replace("\n", "\\n") + "\n" for one in messages)


HISTORY = [
    message(212, 31, 2, 1.5),
    message(226, 30, 7, tribes=["pirate"]),
    message(239, 64, 1, tribes=["barbarian"] * 3),
]


@pytest.fixture
def checked(tmp_path):
    def check(content, name="chat.log", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return balance.validate(tmp_path / name, **{"scenario": "colony/town", "runs": 10} | options)

    return check


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("latest.log", log(*HISTORY)),
        ("twice.log", log(*HISTORY[:2], *HISTORY)),
        ("chat.txt", "\n".join(HISTORY).replace("\n", "\r\n").encode("utf-16")),
        ("server", "\n".join(f"[Rcon: {one}]" for one in HISTORY)),
        ("2026-01-01-1.log.gz", gzip.compress(log(*HISTORY).encode(), mtime=0)),
    ],
    ids=lambda value: str(value)[:12],
)
def test_the_history_command_s_text_is_held_against_the_rules(checked, name, content):
    raids = checked(content, name).raids
    assert raids[["size", "loss_points", "fits_rules"]].to_numpy().tolist() == [
        [31, 2, True],
        [30, 7, True],
        [64, 1, False],
    ]
    assert (raids.cause[2], raids.note[2]) == (
        "not allowed",
        "64 raiders cannot come: 26 to 35 are possible at raid level 1,065.",
    )


@pytest.mark.parametrize(
    ("first", "second", "fits", "cause", "words"),
    [
        ((0, 30), (11, 26), True, "", ""),
        ((0, 30), (7, 30), True, "", ""),  # nights slept through
        ((0, 30), (400, 35), True, "", ""),  # nobody was online
        ((0, 30), (3, 30), False, "changed setting", "no gap is under 11 nights"),
        ((0, 30, 12), (7, 26, 0, 1.5), False, "changed setting", "after heavy losses is under 17"),
        ((0, 30), (12, 37), True, "changed setting", "More managers"),
        ((0, 30), (12, 5), False, "not allowed", "5 raiders cannot come"),
        ((0, 16, 0, 0.8), (12, 30), True, "changed setting", "doubled from 0.8 to 1.6.* from easy to normal"),
        ((0, 30), (12, 30, 0, 1.57), False, "not allowed", "No step, on any settings"),
        ((0, 30), (12, 45, 0, 2.4), False, "changed setting", "from normal to hard"),
        ((0, 15, 0, 0.9), (12, 18, 0, 1.0), True, "", ""),
    ],
)
def test_each_surprise_is_put_down_to_a_cause(checked, first, second, fits, cause, words):
    raid = checked(log(message(*first), message(*second))).raids.iloc[1]
    assert (raid.fits_rules, raid.cause) == (fits, cause)
    assert re.search(words, raid.note)


def history_on(world, raids):
    """A town at step 14, with raids as (horde, modifier, losses). That step gives 0.8 on easy, and 2.4 on hard."""
    history = [
        {"tick": 300_000 * nth, "horde": horde, "modifier": modifier, "losses": losses}
        for nth, (horde, modifier, losses) in enumerate(raids, 1)
    ]
    colony = {"history": history, "step": 14, "nights_since_raid": 5}
    return balance.load("colony/town", {"colony": colony, "world.difficulty": world, "nights": 20})


def test_a_change_of_difficulty_is_one_line_and_hides_no_unlucky_raid():
    raids = [(15, 0.8, 0)] * 78 + [(44, 2.4, 0)]
    raids[40] = (15, 0.8, 3)
    study = balance.validate(history_on("hard", raids), runs=40)
    assert study.page().answer == [
        "Of 79 raids, 1 was unlucky (raid 41).",
        "The world was on easy until raid 78, then hard.",
    ]
    assert study.raids.query("cause != ''").set_index("raid")["cause"].to_dict() == {
        41: "bad luck",
        79: "changed setting",
    }
    assert study.raids["fits_rules"].all()
    assert [one.past.state.world.difficulty for one in study._fought] == ["easy"] * 78 + ["hard"]


def test_a_change_since_the_last_raid_is_told_alike_by_validate_and_by_run():
    # A modifier of 0.8 also fits normal at step 6, but the step is 14.
    scenario = history_on("normal", [(15, 0.8, 0)] * 5)
    study, line = balance.validate(scenario, runs=1), "The world was on easy until raid 5, then normal."
    assert study.raids["fits_rules"].tolist() == [True] * 4 + [False]
    assert line in study.page().answer
    assert re.search(
        f"does not fit the rules on today's settings.* {line}", told(balance.simulate(scenario, runs=2))
    )


def test_a_cap_that_was_lowered_marks_one_raid():
    scenario = history_on("normal", [(30, 1.6, 0)] * 4 + [(21, 1.68, 0)]).changed({"server.max_raiders": 20})
    study = balance.validate(scenario, runs=1)
    assert study.raids["cause"].tolist() == ["", "", "", "changed setting", ""]
    assert "At times up to raid 4, the raider cap was higher." in study.page().answer


def test_an_entry_with_no_landing_is_left_out_but_raises_the_step(checked):
    text = log(message(0, 15, 0, 0.9), message(12, 18, 0, 0.0, ()), message(24, 20, 0, 1.1))
    assert checked(text).raids[["size", "cause"]].to_numpy().tolist() == [[15, ""], [20, ""]]


@settings(max_examples=15, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(["colony/village", "colony/town", "colony/capital"]),
    st.fixed_dictionaries(
        {
            "world.difficulty": st.sampled_from(["easy", "normal", "hard"]),
            "server.raid_difficulty": st.integers(1, 10),
            "server.max_raiders": st.integers(6, 120),
            "server.minimum_nights": st.integers(1, 12),
            "players.count": st.integers(0, 4),
            "battle.fixed_losses": st.just(0),
            "rules.mod_version": st.sampled_from(["C", "E", "latest"]),
            "nights": st.just(150),
        }
    ),
)
def test_whatever_the_simulator_does_fits_the_rules(preset, values):
    scenario = balance.load(preset, values)
    history = [
        {"tick": raid.night * 24_000, "horde": raid.horde, "modifier": int(raid.modifier * 100) / 100}
        for raid in raids_of(scenario, 1).itertuples()
    ]
    raids = balance.validate(scenario.changed({"colony.history": history}), runs=1).raids
    assert raids.fits_rules.all()
    assert "changed setting" not in set(raids.cause)


def test_a_raid_is_fought_again_as_a_run_would_fight_it():
    values = {"nights": 18, "colony.step": 14, "colony.raid_level": 720, "players.fight": False}
    ran = raids_of(balance.load("colony/village", values), 6000).query("tribe == 'barbarian' and horde == 20")
    points = (ran.guards_lost + 2 * ran.civilians_lost).clip(upper=2)
    history = [{"tick": 0, "horde": 20, "modifier": 1.6, "landings": ["barbarian"]}]
    scenario = balance.load("colony/village", values | {"colony.history": history})
    chances = balance.validate(scenario, runs=600)._fought[0].chances
    again = pd.Series([*chances[:2], chances[2:].sum()]).mul(3000).round().astype(int)
    assert_same_source(points.value_counts(), again)


def table(losses, **columns):
    state = {
        "colony": "X",
        "size": 20,
        "step": 10,
        "citizens": 40,
        "knights": 6,
        "raid_level": 950,
        "tribe": "barbarian",
    }
    return pd.DataFrame({"loss_points": losses} | state | columns).to_csv(index=False)


def test_a_probability_rests_on_earlier_raids_alone(checked):
    quiet, late, early = (
        checked(table(one), "raids.csv", runs=50).raids for one in ([0, 0, 0], [0, 0, 9], [9, 0, 0])
    )
    assert list(quiet.probability[:2]) == list(late.probability[:2])
    assert quiet.expected[2] == late.expected[2] < early.expected[2]


def test_the_probabilities_of_all_losses_add_up_to_one(checked):
    raids = checked(table(range(24), colony=list(range(24))), "raids.csv", runs=100).raids
    assert raids.probability.min() > 0
    assert raids.probability.sum() == pytest.approx(1, abs=0.002)
    assert raids.probability @ raids.loss_points == pytest.approx(raids.expected[0], abs=0.05)


def test_a_table_from_a_spreadsheet_with_decimal_commas(checked):
    raids = checked(
        "Our raids\r\n\r\nSize;Loss Points;Difficulty;Landings\r\n30;1;1,6;1\r\n30;0;;0\r\n", "raids.csv"
    ).raids
    assert raids[["size", "modifier", "fits_rules"]].to_numpy().tolist() == [[30, 1.6, True]]


@pytest.mark.parametrize(
    ("name", "content", "options", "words"),
    [
        ("a.log", "Nothing happened.", {}, "holds no raid history"),
        ("a.log", log(*HISTORY), {"scenario": None}, "--scenario"),
        ("a.log", log(*HISTORY), {"scenario": "kingdom", "runs": 30}, "no header that names an output"),
        ("a.log", log(*HISTORY)[:150], {}, "raid 1 is cut short"),
        ("a.log.gz", gzip.compress(b"Raid on: 1" * 99, mtime=0)[:-9], {}, "damaged"),
        ("a.csv", "day,size\n1,2\n", {}, "must name the columns size and loss_points"),
        ("a.csv", "size,loss_points\n", {}, "no raid on record"),
        ("a.csv", "size,loss_points\n3,0\nmany,0\n", {}, r"row 3, column A \(size\): 'many' is not a number"),
        ("a.csv", table([0], knights=41), {}, "row 2"),
        ("a.csv", table([0], mod_version="nine"), {}, "not a known build"),
        ("a.csv", table([0, 0], raid=1), {}, "the same number"),
        ("a.csv", table([0]), {"runs": 0}, "runs"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_is_refused_with_its_cause(checked, name, content, options, words):
    with pytest.raises(balance.InputError, match=words):
        checked(content, name, **options)


def routed_world(folder):
    """40 citizens at level 40 × 6 + 88 × 10 + 3 = 1,123, 20 of them knights. Then 8 knights and 5 others die."""
    living = [saves.citizen(one, "knight") for one in range(1, 13)] + [
        saves.citizen(one, "builder") for one in range(21, 36)
    ]
    huts = (
        [saves.hut("residence", 5)] * 4
        + [saves.hut("guardtower", 5, [one]) for one in range(1, 13)]
        + [saves.hut("farmer", 5)] * 72
    )
    history = [saves.raid(16, 0.8, tick=300_000 * nth) for nth in (1, 2, 3)] + [
        saves.raid(34, 1.6, 18, 1_200_000)
    ]
    colony = saves.colony(
        citizens=living,
        huts=huts,
        studied=saves.research("civilian/outpost"),
        raidhistory=history,
        difficulty=14,
        nightsRaid=0,
    )
    return saves.world(folder, colony, mod="1.1.806-1.21.1")


def test_the_post_mortem_of_a_rout(tmp_path):
    world = routed_world(tmp_path / "world")
    assert balance.forecast(world).steps.horde_max[14] < 30
    ran = CliRunner().invoke(
        app, ["validate", str(world), "--runs", "20", "--out", str(tmp_path / "out"), "--json"]
    )
    assert [raid["fits_rules"] for raid in json.loads(ran.stdout)["raids"]] == [True] * 4
    page = " ".join((tmp_path / "out" / "report.html").read_text(encoding="utf-8").split())
    assert "Raid 4, on day 50, was a rout: it cost 56 % of" in page
    assert "legal at the raid level before those deaths, about 1,120" in page
    assert "The modifier had doubled from 0.8 to 1.6" in page
    assert saves.OWNER not in page + ran.stdout
    assert len(pd.read_csv(tmp_path / "out" / "raids.csv")) == 4


def test_a_save_s_report_leads_with_the_rout_and_takes_its_range_from_the_stored_runs(tmp_path):
    result = balance.simulate(balance.load(routed_world(tmp_path), {"nights": 40}), runs=100, jobs=1)
    assert result.scenario["players.fight"]
    assert result.page().answer[0].startswith("The latest raid on record, on day 50, was a rout")
    assert re.search("safest tenth .* riskiest tenth; the sampling error", told(result))
    assert re.search("of 34 raiders, fits the rules.* before those deaths", told(result))
    with mock.patch.object(campaign, "play", side_effect=AssertionError("a report must not simulate")):
        (ranges,) = (section for section in result.page().sections() if section.title == "How sure this is")
    assert [row[1] for row in ranges.blocks[-2].rows[:4]] == [
        "The players' effort",
        "Terrain and layout",
        "The fitted values",
        "All of these",
    ]


@pytest.mark.parametrize("share", [0.05, 0.9])
def test_players_kills_narrow_their_effort_until_they_kill_that_share_again(share):
    history = [{"tick": 300_000 * nth, "horde": 30, "modifier": 1.6, "losses": 0} for nth in range(20)]
    values = {"nights": 30, "colony": {"history": history, "step": 14}, "players.kill_share": share}
    raids = balance.simulate(balance.load("colony/town", values), runs=200, jobs=1).raids
    assert raids.player_kills.sum() / raids.spawned.sum() == pytest.approx(share, abs=0.08)


def test_a_save_is_narrowed_by_its_own_raids_whatever_is_then_changed(tmp_path):
    saved = balance.load(routed_world(tmp_path))
    changed = saved.changed(
        {"guards.refit.armour": "netherite", "colony.knights": 25, "world.difficulty": "hard"}
    )
    assert np.array_equal(colony_weights(saved), colony_weights(changed))
    assert colony_weights(saved.changed({"battle.use_history": False})) is uncertainty.PRIOR


@pytest.mark.parametrize(("losses", "least", "most"), [(0, 0, 0.3), (4, 0.8, 1)])
def test_quiet_raids_show_a_safe_colony_and_costly_ones_an_exposed_one(losses, least, most):
    history = [{"tick": 300_000 * nth, "horde": 30, "modifier": 1.6, "losses": losses} for nth in range(15)]
    scenario = balance.load(
        "colony/town", {"nights": 1, "colony": {"history": history, "nights_since_raid": 5}}
    )
    ranks = [
        balance.simulate(scenario, runs=200, jobs=1, batch_size=size).runs.exposure_rank for size in (7, 200)
    ]
    assert ranks[0].equals(ranks[1])
    assert least < ranks[0].median() < most


def test_a_save_with_no_history_says_so(tmp_path):
    with pytest.raises(balance.InputError, match="no raid on record"):
        balance.validate(saves.world(tmp_path, saves.colony(1), saves.colony(2)))


@pytest.mark.parametrize(
    ("content", "name", "fits"),
    [
        # One point of 65 is no heavy loss, so the step cannot fall from 14 to 1.
        (log(message(10, 28, 1, 1.6), message(25, 6, 0, 0.3)), "a.log", [True, False]),
        (log(message(10, 27), message(10, 28)), "a.log", [True, False]),
        ("size,loss_points\n20,900\n", "a.csv", [False]),
        ("size,loss_points,citizens,knights,raid_level,difficulty\n80,0,20,4,200,1.0\n", "a.csv", [False]),
    ],
    ids=["a step's fall", "two in a day", "too many dead", "too many raiders"],
)
def test_what_the_rules_cannot_give_does_not_fit(checked, content, name, fits):
    assert checked(content, name).raids["fits_rules"].tolist() == fits


def test_guards_without_citizens_are_refused(checked):
    with pytest.raises(balance.InputError, match="row 2: a row that gives knights needs `citizens`"):
        checked("size,loss_points,knights\n20,0,4\n", "a.csv")
