"""A loss of 1,000 in 1 run of 500, over an upkeep of 1. The true mean is 3, and most small samples say 1."""

import pytest

import balance
from balance.run.metrics import metric_named
from balance.run.stopping import checkpoints_for


class Town(balance.Scenario):
    chance: float = balance.chosen(0.002, "The chance of a sack.", "", (0, 1))
    upkeep: float = balance.chosen(1.0, "The mean upkeep.", "", (0, 2))


@balance.simulator(Town)
def town(scenario, batch):
    upkeep = scenario.upkeep + batch.uniform("upkeep") - 0.5
    return {"cost": upkeep + 1000 * (batch.uniform("sack") < scenario.chance)}


def gate(metric="cost", chance=0.002, settings=None, **limits):
    checks = [{"scenario": "a", "metric": metric, **limits}]
    return {"scenarios": {"a": {"extends": town, "chance": chance}}, "checks": checks, **(settings or {})}


@pytest.mark.parametrize(("limits", "wrong"), [({"max": 2}, "pass"), ({"min": 2}, "fail")])
def test_a_gate_is_seldom_wrong(limits, wrong):
    # The first 100 runs hold no sack in 82 seeds of 100.
    verdicts = [balance.check(gate(**limits), runs=100, seed=seed, jobs=1).verdict for seed in range(20)]
    assert verdicts.count(wrong) <= 1


@pytest.mark.parametrize(
    ("metric", "limits", "verdict", "runs"),
    [
        ("cost", {"max": 2}, "pass", 3000),
        ("abs(cost)", {"max": 2}, "pass", 3000),
        ("abs(cost)", {"min": 0.5}, "pass", 50),  # no rare event can take it below 0
        ("abs(cost)", {"max": 0.5}, "fail", 50),
        ("min(abs(cost), 3)", {"max": 2}, "pass", 50),
        ("median(cost)", {"max": 2}, "pass", 50),
        ("cost > 2", {"max": 0.2}, "pass", 50),
    ],
)
def test_only_a_verdict_that_a_rare_event_could_overturn_waits(metric, limits, verdict, runs):
    (row,) = balance.check(gate(metric, 0, **limits), runs=50, jobs=1).summary().itertuples()
    assert (row.verdict, row.runs) == (verdict, runs)


def test_a_smaller_budget_gives_no_pass_and_no_baseline(tmp_path):
    small = {"runs": 100, "max_runs": 400, "baseline": str(tmp_path / "baseline.json")}
    result = balance.check(gate(chance=0, settings=small, max=2), jobs=1)
    assert (result.verdict, result.summary()["runs_needed"][0]) == ("inconclusive", 3000)
    assert "no known bound" in result._repr_html_()
    assert balance.check(gate(chance=0, settings=small, min=2), jobs=1).verdict == "fail"
    with pytest.raises(balance.InputError, match="no known bound, so it needs 3,000 runs"):
        balance.update_baseline(gate(chance=0, settings=small, tolerance=1), jobs=1)
    assert balance.update_baseline(gate(chance=0, settings=small | {"max_runs": None}, tolerance=1)).runs == {
        "a": 3000
    }


def test_checkpoints_pass_through_the_runs_that_a_rare_event_needs():
    mean, chance = (metric_named(town, text) for text in ("cost", "cost > 2"))
    assert checkpoints_for([chance], 1000, 8000) == [1000, 2000, 4000, 8000]
    assert checkpoints_for([chance, mean], 1000, 8000) == [1000, 2000, 3000, 6000, 8000]
    assert checkpoints_for([mean], 500, 1000) == [500, 1000, 2000, 3000]


def test_a_precision_does_not_stop_before_a_rare_event_can_show():
    found = [
        balance.simulate(town, seed=seed, jobs=1, precision={"cost": 1.5}).estimate("cost")
        for seed in range(30)
    ]
    assert sum(one.low <= 3 <= one.high for one in found) >= 27
    safe = balance.load(town, {"chance": 0})
    assert balance.compare(safe, safe.changed({"upkeep": 2}), precision={"cost": 0.1}, jobs=1).a.count == 3000


def test_tune_confirms_no_impossible_target():
    tuning = {
        "scenarios": {"a": {"extends": town}},
        "vary": {"chance": [0.0015, 0.004]},  # a true mean of 2.5 to 5
        "targets": [{"metric": "cost", "max": 2}],
        "budget": 10,
    }
    assert sum(balance.tune(tuning, runs=30, seed=seed, jobs=1).met for seed in range(5)) == 0


def test_advice_that_saves_a_little_and_risks_much_is_not_confirmed():
    def moves(_):
        return {"Dismiss the watch": {"upkeep": 0.5, "chance": 0.002}}

    safe = balance.load(town, {"chance": 0})
    found = [
        balance.advise(safe, minimize=True, moves=moves, runs=30, seed=seed, jobs=1) for seed in range(10)
    ]
    assert sum(bool(advice.plan) for advice in found) >= 5
    assert not any(advice.confirmed for advice in found)


def test_sensitivity_takes_the_runs_that_show_a_rare_loss():
    found = [
        balance.sensitivity(town, metric="cost", vary=["upkeep"], samples=0, seed=seed, jobs=1)
        for seed in range(6)
    ]
    assert sum(one.estimate.low <= 3 <= one.estimate.high for one in found) >= 5
    safe = balance.load(town, {"chance": 0})
    assert balance.sensitivity(safe, metric="cost", vary=["upkeep"], samples=0, jobs=1).runs == 200
