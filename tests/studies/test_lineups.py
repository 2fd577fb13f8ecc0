"""Gates and tunings over grids, matchups and several scenarios, in games whose chances are known."""

import numpy as np
import pytest

import balance


class Duel(balance.Scenario):
    a: str = "ant"
    b: str = "bee"
    power: dict[str, float] = balance.chosen({"ant": 1.0, "bee": 1.0, "cat": 3.0}, "Each option's strength.")
    edge: float = 1.0


@balance.simulator(Duel)
def duel(scenario, batch):
    own, other = scenario.edge * scenario.power[scenario.a], scenario.power[scenario.b]
    return {"won": batch.uniform("win") < own / (own + other)}


class Level(balance.Scenario):
    gold: float = 50.0
    need: float = 100.0
    grid: int = 3


@balance.simulator(Level)
def level(scenario, batch):
    won = batch.uniform("win") < scenario.gold / scenario.need
    return {"won": won, "cells": np.full(len(batch), scenario.grid)}


DUELS = {"duels": {"extends": duel, "edge": 3, "matchups": {"sides": ["a", "b"], "win": "won"}}}
LEVELS = {"l-1": {"extends": level}, "l2": {"extends": level, "need": 125}}


def verdicts(scenarios, check, **options):
    gate = {"runs": 500, "scenarios": scenarios, "checks": [check]}
    return dict(balance.check(gate, jobs=1, **options).summary()[["scenario", "verdict"]].to_numpy())


def test_one_check_judges_each_pairing_over_both_seats():
    assert verdicts(DUELS, {"metric": "won", "min": 0.45, "max": 0.55}) == {
        "duels, ant against bee": "pass",
        "duels, ant against cat": "fail",
        "duels, bee against cat": "fail",
    }


def test_a_one_sided_limit_holds_for_both_options_of_a_pairing():
    found = verdicts(DUELS, {"scenario": "duels", "metric": "won", "max": 0.6})
    assert [name for name in found if found[name] != "pass"] == [
        "duels, cat against ant",
        "duels, cat against bee",
    ]


def test_one_check_judges_each_cell_and_only_picks_one():
    grid, check = {"duels": {"extends": duel, "grid": {"edge": [1, 4]}}}, {"metric": "won", "min": 0.7}
    assert verdicts(grid, check) == {"duels, edge=1": "fail", "duels, edge=4": "pass"}
    assert verdicts(grid, check, only="duels, edge=4") == {"duels, edge=4": "pass"}


def test_a_game_s_own_key_called_grid_is_a_parameter():
    found = verdicts({"one": {"extends": level, "grid": 7}}, {"metric": "cells", "min": 6, "max": 8})
    assert found == {"one": "pass"}


def test_a_difference_across_scenarios_is_paired_and_has_a_baseline(tmp_path):
    metric = "l-1.won - l2.won"
    checks = [{"metric": metric, "min": 0.05}, {"metric": metric, "tolerance": 0.05}]
    gate = {"runs": 2000, "baseline": str(tmp_path / "base.json"), "scenarios": LEVELS, "checks": checks}
    first = balance.check(gate, update=True, jobs=1, out=tmp_path / "out").summary()
    assert list(first["verdict"]) == ["pass", "pass"]
    # The difference is 1 in a tenth of the runs: a standard error of 0.0067, where unpaired it would be 0.0157.
    assert 0.1 - 0.04 < first["low"][0] < 0.1 < first["high"][0] < first["low"][0] + 0.045
    later = balance.check(gate | {"scenarios": LEVELS | {"l2": {"extends": level, "need": 250}}}, jobs=1)
    assert list(later.summary()["verdict"]) == ["pass", "fail"]
    assert later.trials[0].changes == {"l2.need": (125, 250)}


@pytest.mark.parametrize(
    ("scenarios", "check", "cause"),
    [
        (LEVELS, {"metric": "l-1.won - l2.won", "min": 10}, "write 10 points as 0.1"),
        (LEVELS, {"metric": "l-1.won / l2.won", "min": 1}, "divides by a share"),
        (LEVELS, {"metric": "l-1.won - l2.wno", "min": 0}, "Did you mean 'won'"),
        (LEVELS | DUELS, {"metric": "l2.won - duels.won", "min": 0}, "no single value"),
        (
            {"x": {"extends": duel, "grid": {"edge": {"from": 1, "to": 99}, "power.ant": range(99)}}},
            {},
            "limit",
        ),
    ],
)
def test_a_wrong_check_names_its_cause(scenarios, check, cause):
    with pytest.raises(balance.InputError, match=cause):
        verdicts(scenarios, check or {"metric": "won", "min": 0.5})


def test_one_target_evens_out_every_pairing():
    targets = [{"metric": "won", "min": 0.44, "max": 0.56}]
    found = balance.tune({"scenarios": DUELS, "vary": {"power.cat": [0.5, 3]}, "targets": targets}, jobs=1)
    cat = found.values["power.cat"]
    assert found.met
    assert 0.44 < (3 * cat / (3 * cat + 1) + cat / (cat + 3)) / 2 < 0.56
    assert len(found.summary()) == 3


def test_each_level_has_its_own_knob():
    targets = [
        {"scenario": "l-1", "metric": "won", "target": 0.8, "tolerance": 0.06},
        {"scenario": "l2", "metric": "won", "target": 0.2, "tolerance": 0.06},
        {"metric": "l-1.won - l2.won", "min": 0.4},
    ]
    vary = {"l-1": {"gold": [0, 100]}, "l2.gold": [0, 100]}
    found = balance.tune({"scenarios": LEVELS, "vary": vary, "targets": targets}, jobs=1)
    assert found.met
    assert found.scenarios["l-1"].gold == found.changes["l-1.gold"] == pytest.approx(80, abs=6)
    assert found.scenarios["l2"].gold == found.changes["l2.gold"] == pytest.approx(25, abs=7.5)


def test_levels_that_share_nothing_are_searched_apart():
    scenarios = LEVELS | {"fixed": {"extends": level}}
    wanted = {"l-1": 0.8, "l2": 0.2, "fixed": 0.5}
    targets = [
        {"scenario": name, "metric": "won", "target": one, "tolerance": 0.06} for name, one in wanted.items()
    ]
    vary = {"l2.gold": [0, 100], "l-1.gold": [0, 100]}
    found = balance.tune({"scenarios": scenarios, "vary": vary, "targets": targets}, jobs=1)
    assert found.met
    assert found.values == pytest.approx({"l-1.gold": 80, "l2.gold": 25}, abs=7.5)
    assert found.summary()["estimate"].tolist() == pytest.approx(list(wanted.values()), abs=0.06)
    own = found.history.query("scenario == 'l2'")
    assert own["l-1.gold"].nunique() == 1 < own["l2.gold"].nunique()
    assert own["estimate"].tolist() == pytest.approx((own["l2.gold"] / 125).tolist(), abs=0.3)


def test_a_level_that_lies_on_its_limit_is_named_and_soon_given_up():
    targets = [
        {"scenario": "l-1", "metric": "won", "min": 0.6},
        {"scenario": "l2", "metric": "won", "target": 0.2, "tolerance": 0.06},
    ]
    vary = {"l-1.gold": [59, 60], "l2.gold": [0, 100]}
    found = balance.tune({"scenarios": LEVELS, "vary": vary, "targets": targets, "runs": 100}, jobs=1)
    assert found.summary()["verdict"].tolist() == ["inconclusive", "pass"]
    assert found.page().title == "Tuning l-1's gold and l2's gold"
    assert "meets 1 of the 2 targets. Too close to a limit to tell: l-1" in " ".join(found.page().answer)
    assert found.runs < 25_000  # a confirmation may take 6,400, and one setting 1,600


def test_a_level_that_cannot_meet_its_target_does_not_spoil_another():
    targets = [
        {"scenario": "l-1", "metric": "won", "target": 0.8, "tolerance": 0.06},
        {"scenario": "l2", "metric": "won", "min": 0.9},
    ]
    vary = {"l-1.gold": [0, 100], "l2.gold": [0, 60]}
    found = balance.tune({"scenarios": LEVELS, "vary": vary, "targets": targets, "budget": 20}, jobs=1)
    assert not found.met
    assert found.values == pytest.approx({"l-1.gold": 80, "l2.gold": 60}, abs=6)


def test_a_key_that_a_grid_sets_cannot_vary():
    scenarios = {"x": {"extends": duel, "grid": {"edge": [1, 2]}}}
    with pytest.raises(balance.InputError, match="edge cannot vary"):
        balance.tune({"scenarios": scenarios, "vary": {"edge": [1, 3]}, "maximize": "won"})


def test_sensitivity_prices_a_point_of_every_number_and_samples_no_joint_range():
    study = balance.sensitivity(level, metric="won", samples=0, runs=4000, jobs=1)
    gold = study.tornado.loc["gold"]
    assert 0.007 < gold["per_point_low"] < 1 / 100 < gold["per_point_high"] < 0.013
    assert study.tornado.loc["grid", "per_point"] == 0
    assert study.models.empty
    assert "+1 of gold is worth +1." in repr(study) or "+1 of gold is worth +0.9" in repr(study)


def test_a_built_in_game_s_breakdown_item_is_a_metric_run_by_run(tmp_path):
    town = balance.load("colony/town", {"nights": 40})
    balance.simulate(town, runs=24, batch_size=7, out=tmp_path, jobs=1)
    stored = balance.read(tmp_path)
    rows = stored.breakdown("damage_dealt_by_job").set_index("item")
    assert stored.estimate("damage_dealt_by_job.knight").estimate == pytest.approx(rows["estimate"]["knight"])
    amounts = town._played_by.simulate(town, balance.Batch(1, range(24))).totals["damage_dealt_by_job"]
    ahead = np.mean(np.rint(amounts["knight"]) > 2 * np.rint(amounts["ranger"]))
    assert stored.estimate("damage_dealt_by_job.knight > 2 * damage_dealt_by_job.ranger").estimate == ahead
    check = {"metric": "damage_dealt_by_job.traps", "min": 1e6}
    gate = {"runs": 30, "max_runs": 30, "scenarios": {"town": town}, "checks": [check]}
    assert balance.check(gate, jobs=1).verdict == "fail"
    with pytest.raises(balance.InputError, match=r"Did you mean 'damage_dealt_by_job\.knight'"):
        balance.check(gate | {"checks": [check | {"metric": "damage_dealt_by_job.knigth"}]}, jobs=1)
