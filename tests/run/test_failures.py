"""Rules for the lost runs and the failing cells, in a game whose true rule is known."""

from types import MappingProxyType

import numpy as np
import pytest

import balance
from balance.studies.failures import checked_rules, notable_runs
from balance.views.sweep import region_findings

NOISE = [f"noise{count}" for count in range(20)]


class Odds(balance.Scenario):
    peril: float = 0.8
    walls: int = 0
    colour: str = "red"


class Lairs(balance.Game):
    """A run with a dragon nearer than 30 is lost with the chance `peril`, unless there are walls; any other, 10 %."""

    scenario = Odds

    def simulate(self, scenario, batch):
        dragon, distance = batch.uniform("dragon") < 0.5, np.floor(100 * batch.uniform("distance"))
        chance = np.where(dragon & (distance < 30) & (scenario.walls < 2), scenario.peril, 0.1)
        facts = {"dragon": dragon, "distance": distance} | {name: batch.uniform(name) for name in NOISE}
        return {"survived": batch.uniform("fall") >= chance, **facts}

    def report(self, stored):
        return LairsReport(stored)


class LairsReport(balance.Report):
    ranking = MappingProxyType({"survived": True, "distance": True})

    def causes(self):
        return {"dragon": "there is a dragon", "distance": "its distance"} | {name: name for name in NOISE}


def test_the_true_rule_is_found_and_its_rates_are_true(tmp_path):
    result = balance.simulate(Lairs, runs=4000)
    ((rule, share, within, rest),) = checked_rules(result)
    found = {clause.feature: clause for clause in rule}
    assert (found["dragon"].value, found["distance"].relation) == (True, "<=")
    assert (found["distance"].value, share) == (pytest.approx(29, abs=2), pytest.approx(0.15, abs=0.03))
    assert (within.estimate, rest.estimate) == (pytest.approx(0.8, abs=0.07), pytest.approx(0.1, abs=0.03))
    assert "there is a dragon" in balance.report(result, tmp_path / "report.html").read_text("utf-8")


def test_no_rule_is_made_of_noise():
    harmless = balance.load(Lairs, {"peril": 0.1})
    assert not [
        rule for seed in range(12) for rule in checked_rules(balance.simulate(harmless, runs=600, seed=seed))
    ]


def test_a_sweep_names_the_region_that_fails():
    study = balance.sweep(Lairs, {"walls": range(4), "peril": [0.1, 1], "colour": ["red", "blue"]}, runs=1000)
    (finding,) = region_findings(study)
    assert "walls is at most 1" in finding.text
    assert "peril is at least 1" in finding.text
    assert "(4 settings)" in finding.text


def test_runs_are_ranked_by_the_game_s_columns():
    result = balance.simulate(Lairs, runs=200)
    runs, picks = result.runs, notable_runs(result)
    assert runs.loc[picks["worst"], "distance"] == runs.query("not survived")["distance"].min()
    assert runs.loc[picks["best"], "distance"] == runs.query("survived")["distance"].max()


def test_a_replay_takes_a_word_for_its_run(cli):
    cli("run colony/hamlet --set nights=60 --runs 9 --out here")
    worst = notable_runs(balance.read("here"))["worst"]
    title, answer, *rest = cli("replay here Worst").stdout.splitlines()
    assert title.endswith(f"run {worst}, the worst of 9")
    assert answer.startswith("The colony ")
    assert len(rest) < 16
    assert "worst, median, best or defeat" in cli("replay here wurst", 2).stderr
