"""What each kind of value that a plain function returns becomes. Expected values come from the rows themselves."""

import math
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import balance
from balance import InputError
from balance.calling.runs import Order
from balance.core.formatting import with_interval


def scripted(rows):
    """Make a game whose run n, with the usual seed, returns `rows[n]`."""
    by_seed = dict(zip(Order(1, range(len(rows))).seeds(), rows, strict=True))
    return lambda seed: by_seed.get(seed, rows[0])


def played(rows, **options):
    return balance.simulate(scripted(rows), runs=len(rows), jobs=1, **options)


def estimates(frame):
    return frame["estimate"].to_dict()


SEATS = [
    {"winner": "north", "win": True, "rounds": 4},
    {"winner": "south", "win": False, "rounds": 6.5},
    {"winner": None, "win": False, "rounds": None},
    {"winner": "north", "win": True, "rounds": 3},
    {"winner": "<b>west</b>", "win": None, "rounds": 2.5},
]


def test_shares_means_and_no_data():
    summary = played(SEATS).summary()
    assert estimates(summary) == pytest.approx(
        {"winner=<b>west</b>": 0.2, "winner=north": 0.4, "winner=south": 0.2, "win": 0.5, "rounds": 4}
    )
    assert summary["runs"].tolist() == [5, 5, 5, 4, 4]


def test_groups_and_conditions():
    result = played(SEATS)
    groups = result.summary(["rounds"], by="winner")
    assert groups.loc[("north", "rounds"), "estimate"] == 3.5
    assert groups["runs"].droplevel("metric").to_dict() == {
        "<b>west</b>": 1,
        "north": 2,
        "south": 1,
        "(none)": 0,
    }
    assert estimates(result.summary(["win"], by="rounds > 3")) == {(False, "win"): 0.5, (True, "win"): 0.5}
    assert result.estimate("rounds where winner == 'north'").estimate == 3.5
    assert result.estimate("winner=north where rounds < 5").estimate == pytest.approx(2 / 3)
    assert result.estimate("winner=east").estimate == 0


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("win where rounds", "a condition must follow"),
        ("winner", "winner=VALUE"),
        ("wn", "Did you mean 'win'"),
    ],
)
def test_a_wrong_metric_is_refused(metric, message):
    with pytest.raises(InputError, match=message):
        played(SEATS, metrics=[metric])


def test_a_dict_is_a_breakdown_in_which_a_missing_item_counts_nothing():
    rows = [{"gold": {"mines": 3.5}}] * 6 + [
        {"gold": {"mines": 1, "trade": 1e12}},
        {"gold": {}},
        {"gold": None},
    ]
    result = played(rows, batch_size=2, metrics=["gold.trade / 2"])
    assert estimates(result.breakdown("gold").set_index("item")) == {"mines": 22 / 8, "trade": 1e12 / 8}
    assert result.summary().loc[["gold", "gold.trade / 2"], "estimate"].tolist() == pytest.approx(
        [1e12 / 8, 1e12 / 16]
    )


def test_a_list_of_numbers_is_a_curve_of_the_runs_that_last():
    timeline = played(
        [{"win": True, "gold": one} for one in ([0.5, 10**20], [1.5], [], [4, 3e20, 7])]
    ).timeline
    assert timeline.set_index("time")["mean"].to_dict() == pytest.approx({0: 2, 1: 2e20, 2: 7})


def test_records_are_a_table_and_a_replay_shows_one_run_s(tmp_path):
    events = [[], [{"turn": 2, "who": "a"}, {"turn": 5, "hit": 1.5}], [{"turn": 1, "cards": [1, 2]}]]
    result = played([{"win": True, "events": one} for one in events], out=tmp_path, batch_size=1)
    assert result.table("events")[["run", "turn"]].to_numpy().tolist() == [[1, 2], [1, 5], [2, 1]]
    for study in (result, tmp_path):
        log = balance.replay(study, 1).events
        assert log[["when", "text"]].to_numpy().tolist() == [["Turn 2", "who a"], ["Turn 5", "hit 1.5"]]
        assert balance.replay(study, 1).ending() == "The run ended with win = yes."


def test_a_bare_value_and_numpy_s_types_are_taken():
    assert estimates(played([np.True_, np.False_]).summary()) == {"result": 0.5}
    assert estimates(played([{"a b": np.float32(1), "big": 10**30}]).summary()) == {"a b": 1, "big": 1e30}


def test_a_list_that_the_game_reuses_is_copied():
    shared = []

    def play():
        shared[:] = [random.random()]
        return {"first": shared[0], "all": shared}

    result = balance.simulate(play, runs=20)
    assert result.table("curves")["all"].tolist() == result.runs["first"].tolist()


@pytest.mark.parametrize("batch_size", [1, 10])
@pytest.mark.parametrize(
    ("odd", "message"),
    [
        ({"x": 1, "y": 2}, "run 6 returned the key 'y', but run 0 did not"),
        ({"y": 2}, "run 0 returned the key 'x', but run 6 did not"),
        ({"x": "one"}, "'x' is a number in run 0, but text in run 6"),
        ({"x": True}, "true or false in run 6"),
        ({"x": math.inf}, "'x' is infinite in run 6"),
        ({"x": 10**400}, "'x' is infinite in run 6"),
        ({"x": {1}}, "Run 6 .* it returned {1}"),
        ({}, "run 6 returned an empty dict"),
    ],
)
def test_a_changed_return_names_its_run(odd, message, batch_size):
    with pytest.raises(InputError, match=message):
        played([{"x": 1}] * 6 + [odd], batch_size=batch_size)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (None, "returns nothing to measure"),
        ({"a": 1, "a.b": 2}, "reads as an item"),
        ({"run": 1}, "'run' needs another name"),
        ({"x": 1, "../out": [{"a": 1}]}, "needs another name"),
        ({"x": {"a": "text"}}, "a dict is a breakdown"),
        ({"x": 1, "y": [1, "two"]}, "only numbers, or only dicts"),
    ],
)
def test_what_cannot_be_used_is_explained(row, message):
    with pytest.raises(InputError, match=message):
        played([row])


NUMBERS = st.integers(-9, 9) | st.floats(-1e9, 1e9)
ROWS = st.fixed_dictionaries(
    {
        "one": st.just(1),
        "n": st.none() | NUMBERS,
        "yes": st.none() | st.booleans(),
        "word": st.none() | st.sampled_from("abc"),
        "parts": st.none() | st.dictionaries(st.sampled_from("xyz"), st.none() | NUMBERS),
        "curve": st.lists(NUMBERS, max_size=3),
        "log": st.lists(
            st.dictionaries(st.sampled_from("pq"), st.sampled_from([1, 2.5, "a", [1]]), min_size=1),
            max_size=2,
        ),
    }
)


@settings(max_examples=15)
@given(st.lists(ROWS, min_size=2, max_size=9), st.integers(1, 4))
def test_batches_and_folders_change_no_figure(tmp_path_factory, rows, batch_size):
    whole = played(rows, batch_size=len(rows))
    stored = balance.read(played(rows, batch_size=batch_size, out=tmp_path_factory.mktemp("run")).folder)
    for other in (played(rows, batch_size=batch_size), stored):
        assert_frame_equal(other.summary(), whole.summary())
        assert_frame_equal(other.timeline, whole.timeline)
        for name in whole.tables:
            assert_frame_equal(other.table(name), whole.table(name), check_like=name != "runs")
    numbers = pd.Series([row["n"] for row in rows], dtype=float)
    assert whole.estimate("n").estimate == pytest.approx(numbers.mean(), nan_ok=True, abs=1e-6)


def test_a_study_shows_a_value_that_only_one_of_its_scenarios_has():
    def play(cap=1):
        return {"ending": "cap" if cap < 3 else "goal"}

    swept = balance.sweep(play, {"cap": [1, 5]}, runs=10).summary()
    assert swept["estimate"].tolist() == [1, 0, 0, 1]
    paired = balance.compare(play, balance.load(play, {"cap": 5}), runs=10).summary()
    assert paired["difference"].to_dict() == {"ending=cap": -1, "ending=goal": 1}


def test_the_report_suits_the_game(tmp_path):
    rows = [row | {"gold": {"mines": 1}, "income": [10.0**power for power in range(9)]} for row in SEATS]
    result = played(rows, by="win")
    page = balance.report(result, tmp_path / "report.html").read_text("utf-8")
    assert [
        word for word in ("Share of runs by", "Breakdowns", "By win", "&lt;b&gt;west") if word not in page
    ] == []
    assert "mathdefault" not in page
    assert "raid" not in page.lower().partition("<body")[2].replace("raid-balance", "")
    assert balance.plots.timeline(result, quantity="income").get_yscale() == "log"
    steady = played([{"win": True, "income": [0, 1, 2, 3]}])
    assert balance.plots.timeline(steady, quantity="income").get_yscale() == "linear"


def test_none_in_a_dict_is_no_data():
    result = played([{"turn": {"knight": one}} for one in (10, None, 0, 20)])
    assert result.estimate("turn.knight").estimate == 10


def test_whole_numbers_of_any_size_mix_with_fractions():
    result = played([{"gold": one} for one in (2**60 + 1, 0.5, 1e170)], batch_size=1)
    assert result.estimate("gold").estimate == pytest.approx(1e170 / 3)


def test_a_key_that_the_defaults_leave_empty_takes_its_kind_from_the_scenario():
    def play(boss=False):
        return {"gold": 3, "killer": "dart" if boss else None, "beat": True if boss else None}

    asked = ["gold where beat", "killer == 'dart'", "killer=dart", "beat"]
    summary = balance.simulate(balance.load(play, {"boss": True}), runs=5, metrics=asked).summary()
    assert estimates(summary) == {"gold": 3, "killer=dart": 1, "beat": 1, asked[0]: 3, asked[1]: 1}
    assert summary.loc["beat", "unit"] == "share"


def test_a_huge_figure_is_shown_to_the_digits_that_its_interval_supports():
    assert with_interval(9.5628e11, 8.97e11, 1.0441e12) == "9.56e11 (8.97e11 to 1.04e12)"
