import json
import math
from pathlib import Path

import numpy as np
import pytest

import balance
from balance.studies.space import dimensions
from tests.pages import told

GAME = """
import numpy as np

import balance


class Dice(balance.Scenario):
    days: int = balance.chosen(20, "The horizon.", "days", (1, 100))
    bonus: float = balance.chosen(0.0, "Added to the score.", "", (0, 100))
    risk: float = balance.chosen(0.02, "The chance of a fall each day.", "", (0, 1))


@balance.simulator(Dice, horizon="days")
def dice(scenario, batch):
    a, b = (1 + (6 * batch.uniform(name)).astype(int) for name in "ab")
    falls = np.ceil(np.log(batch.uniform("fall")) / np.log1p(-scenario.risk))
    return {
        "survived": falls > scenario.days,
        "victory": falls > scenario.days,
        "lasted": np.minimum(falls, scenario.days),
        "a": a,
        "b": b,
        "won_at": np.where(a == 6, b, np.nan),
        "score": batch.uniform("score") + scenario.bonus,
    }
"""


@pytest.fixture(autouse=True)
def game(cli):
    Path("dice.py").write_text(GAME)


@pytest.fixture
def result():
    return balance.simulate("dice.py", runs=4000, jobs=1)


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("a + 2 * b", 10.5),
        ("mean(-a / 2)", -1.75),
        ("a + b >= 11", 3 / 36),
        ("2 < a <= 4 and not b == 1", 2 / 6 * 5 / 6),
        ("a == 1 or b == 1", 11 / 36),
        ("max(a, b)", 161 / 36),
        ("won_at * 2", 7),
        ("won_at <= 3", 1 / 12),
        ("missing(won_at)", 5 / 6),
        ("6 / (a - 1)", 6 * (1 + 1 / 2 + 1 / 3 + 1 / 4 + 1 / 5) / 5),
        ("survival and a > 3", 0.98**20 / 2),
        ("median(score)", 0.5),
        ("quantile(score ** 2, 0.9)", 0.81),
    ],
)
def test_an_expression_holds_its_exact_value(result, text, exact):
    found = result.estimate(text, 0.999)
    assert found.low < exact < found.high < found.low + 0.4 * abs(exact)


def test_a_quantile_past_the_runs_has_no_upper_limit(result):
    assert result.estimate("quantile(score, 0.9999)").high == math.inf


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a + scor", "at character 5: the runs have no column 'scor'. Did you mean 'score'"),
        ("scor", "no metric 'scor'. Did you mean 'score'"),
        ("a + * b", "at character 5"),
        ("a = 1", "To compare, write =="),
        ("a > 1 & b > 1", "is not allowed. Use"),
        ("a and b", "a is not a condition"),
        ("a == 'six'", "text cannot be compared with a number"),
        ("quantile(a, 99)", "between 0 and 1"),
        ("quantile(a)", "takes 2 arguments"),
        ("median(a) + 1", "must enclose the whole"),
        ("1 + 1", "names no column"),
        ("a.real + 1", "is not allowed"),
        ("open('made', 'w')", "no function 'open'"),
        ("a + " * 200 + "a", "longer than the limit"),
        ("-" * 390 + "a.b", "nested too deeply|not allowed"),
    ],
)
def test_a_wrong_expression_names_the_column_or_the_place(result, text, cause):
    with pytest.raises(balance.InputError, match=cause):
        result.estimate(text)


def test_a_stored_result_answers_without_the_games_code():
    expected = balance.simulate("dice.py", runs=100, jobs=1, out="kept").estimate("median(a + b)")
    Path("dice.py").unlink()
    assert balance.read("kept").estimate("median(a + b)") == expected


def test_a_relative_precision_takes_the_runs_that_the_chance_needs(cli):
    # ±20 % of a chance of 1 in 36 takes 35 × (1.96 / 0.2)², or about 3,400 runs.
    found = json.loads(cli("run dice.py --precision 'a + b == 12=20%' --metric 'median(a)' --json").stdout)
    assert found["runs"] == 6400
    assert found["metrics"]["a + b == 12"]["low"] < 1 / 36 < found["metrics"]["a + b == 12"]["high"]
    assert found["metrics"]["median(a)"]["estimate"] in (3, 4)


def test_a_sweep_ranks_by_an_expression_and_keeps_it(cli):
    assert (
        "Highest first, by score > 1"
        in cli("sweep dice.py --grid bonus=0,0.5,1 --metric 'score > 1' --runs 500 --out s").stdout
    )
    rows = balance.read("s").summary().query("metric == 'score > 1'")
    assert rows["estimate"].tolist() == pytest.approx([0, 0.5, 1], abs=0.07)


def test_a_comparison_takes_expressions_answers_with_them_and_shows_a_repeat_once(cli):
    line = "compare dice.py --change bonus=5 --change risk=0.03 --metric 'median(score)' --runs 2000 --out c"
    assert "median(score)" in cli(line).stdout
    study = balance.read("c")
    assert "survival = victory" in told(study)
    assert study.summary().loc["median(score)", "difference"] == pytest.approx(5)
    assert study.estimate("score > 3").estimate == 1
    assert study.page().answer[1].startswith("Median(score), from")


def test_the_difference_of_survival_curves_is_paired():
    study = balance.compare("dice.py", balance.load("dice.py", {"risk": 0.022}), runs=4000, jobs=1)
    band = study.survival_difference
    exact = 0.978**band.index - 0.98**band.index
    assert ((band["low"] <= exact) & (exact <= band["high"])).mean() > 0.8
    a, b = (side.timeline.query("quantity == 'survival'") for side in (study.a, study.b))
    assert band["difference"].to_numpy() == pytest.approx((b["mean"] - a["mean"]).to_numpy())
    assert np.ptp(band.iloc[-1][["low", "high"]]) < np.ptp(a.iloc[-1][["low", "high"]]) / 2


def test_a_gate_holds_a_quantile_and_a_chance_to_their_baseline():
    checks = [
        {"scenario": "one", "metric": text, "tolerance": 0.1}
        for text in ("quantile(score, 0.9)", "score > 0.5")
    ]
    gate = {"baseline": "baseline.json", "scenarios": {"one": {"extends": "dice.py"}}, "checks": checks}
    assert balance.check(gate, update=True, jobs=1).verdict == "pass"
    moved = balance.check(gate, overrides={"bonus": 0.2}, seed=2, jobs=1)
    assert moved.summary()["verdict"].tolist() == ["fail", "fail"]


def test_sensitivity_takes_a_quantile():
    study = balance.sensitivity("dice.py", metric="median(score)", vary={"bonus": [0, 4]}, samples=8, jobs=1)
    assert study.tornado["swing"].item() == pytest.approx(4)


def test_a_sweep_shows_the_expression_that_it_was_to_make_precise():
    study = balance.sweep("dice.py", {"bonus": [0.25, 0.5]}, precision={"score > 1": "10%"}, jobs=1)
    rows = study.summary().query("metric == 'score > 1'")
    assert ((rows["high"] - rows["low"]) / 2 <= 0.1 * rows["estimate"]).tolist() == [True, True]


def test_a_histogram_takes_an_expression(result):
    shares, edges, _ = balance.plots.histogram(result, metric="a + b").patches[0].get_data()
    assert (edges[0], edges[-1]) == (1.5, 12.5)
    assert shares[5] == pytest.approx(1 / 6, abs=0.02)


def test_a_built_in_games_survival_difference_is_that_of_its_curves():
    town = balance.load("colony/town", {"nights": 40, "battle.fixed_losses": 0.1})
    study = balance.compare(town, balance.load(town, {"battle.fixed_losses": 0.6}), runs=30, jobs=1)
    a, b = (side.timeline.query("quantity == 'survival'")["mean"].to_numpy() for side in (study.a, study.b))
    assert study.survival_difference["difference"].to_numpy() == pytest.approx(b - a)
    assert (b - a).min() < 0


class Vigil(balance.Scenario):
    days: int = balance.chosen(100, "Its length.", "days", (1, 1000))


@balance.simulator(Vigil, horizon="days")
def vigil(scenario, batch):
    same = np.ones(len(batch), int)
    return {"survived": same > 0, "lasted": scenario.days * same, "deaths": 0 * same}


@pytest.mark.parametrize(
    ("plain", "scaled", "factor"), [("lasted", "lasted / 10", 0.1), ("deaths", "100 * deaths", 100)]
)
def test_a_change_of_units_only_scales_the_interval(plain, scaled, factor):
    result = balance.simulate(vigil, runs=100, jobs=1)
    assert result.estimate(plain).high > result.estimate(plain).low
    assert tuple(result.estimate(scaled)) == pytest.approx([factor * end for end in result.estimate(plain)])


def test_two_amounts_to_add_are_a_range():
    (found,) = dimensions(balance.load(vigil), {"days": ["-=19", "+=100"]})
    assert (found.low, found.high, found.whole) == (81, 200, True)


@pytest.mark.parametrize(("word", "warned"), [("dragn", True), ("dragon", False), ("", False)])
def test_a_word_that_a_column_cannot_hold_is_pointed_out(cli, word, warned):
    metric = f"heroes_lost > 0 and worst_foe == '{word}'"
    done = cli(f'compare kingdom --set minutes=1 --change minutes=2 --runs 3 --metric "{metric}"')
    assert ("worst_foe is never" in done.stderr) == warned
    assert ("Did you mean 'dragon'" in done.stderr) == warned


def test_a_misspelt_word_passes_no_gate_and_meets_no_target():
    scenarios = {"a": {"extends": "kingdom", "minutes": 1}}
    band = {"scenario": "a", "metric": "worst_foe == 'dragn'", "max": 0.5}
    with pytest.raises(balance.InputError, match="Did you mean 'dragon'"):
        balance.check({"scenarios": scenarios, "checks": [band]}, runs=30)
    with pytest.raises(balance.InputError, match="Did you mean 'dragon'"):
        balance.tune({"scenarios": scenarios, "vary": {"minutes": [1, 2]}, "targets": [band]}, runs=30)
