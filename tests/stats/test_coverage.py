"""Each kind of interval holds the truth as often as it says, and verdicts built on them keep their promise."""

import numpy as np
import pytest

import balance
from balance.studies.gate.spec import open_gate
from benchmarks.intervals import CASES, SOBOL_CASES, coverage, least_exact_coverage


class Camp(balance.Scenario):
    days: int = balance.chosen(100, "The horizon.", "days", (1, 1000))
    risk: float = balance.chosen(0.012, "The chance of a death.", "", (0, 1))
    stream: float = balance.chosen(0.0, "Changes the random numbers, and nothing else.", "", (0, 1))


@balance.simulator(Camp, horizon="days")
def camp(scenario, batch):
    draws = [batch.uniform(f"{scenario.stream}", occasion) for occasion in range(12)]
    dies = draws[0] < scenario.risk
    return {
        "survived": ~dies,
        "lasted": np.where(dies, 1 + (draws[1] * (scenario.days - 1)).astype(int), scenario.days),
        "deaths": dies.astype(int),
        "horde": np.full(len(batch), 81),
        **{f"noise_{index}": draws[index] for index in range(2, 12)},
    }


def gate(*checks, values=None, **more):
    checks = [{"scenario": "camp", **check} for check in checks]
    return {
        "runs": 100,
        "max_runs": 100,
        "scenarios": {"camp": balance.load(camp, values)},
        "checks": checks,
    } | more


def verdicts(table, seeds):
    return [balance.check(table, seed=seed, jobs=1).verdict for seed in range(seeds)]


@pytest.mark.parametrize("case", CASES)
def test_an_interval_covers_95_times_in_100(case):
    assert coverage(*CASES[case], trials=1000) >= 0.935  # 95 % less two standard errors


@pytest.mark.parametrize("case", SOBOL_CASES)
def test_sobol_intervals_cover_under_noise(case):
    assert coverage(*SOBOL_CASES[case], trials=25) >= 0.84


def test_a_yes_or_no_is_covered_at_every_chance():
    assert least_exact_coverage(200) >= 0.95


def test_a_gate_never_passes_a_rare_count_that_is_twice_its_limit():
    assert "pass" not in verdicts(gate({"metric": "deaths", "max": 0.006}, max_runs=3000), 30)


def test_a_gate_seldom_fails_a_share_that_is_just_within_its_limit():
    table = gate({"metric": "survival", "min": 0.9995}, values={"risk": 0.0005}, runs=300, max_runs=300)
    assert verdicts(table, 60).count("fail") <= 3


def test_a_gate_of_many_checks_is_seldom_wrong_in_any():
    # Each true mean is on its limit. Uncorrected, ten checks at four checkpoints fail about half the time.
    table = gate(*({"metric": f"noise_{index}", "min": 0.5} for index in range(2, 12)), max_runs=800)
    assert open_gate(table).cases[0].confidence == pytest.approx(1 - 0.05 / 40)
    assert verdicts(table, 30).count("fail") <= 2


@pytest.mark.parametrize(
    "check",
    [
        {"metric": "horde", "min": 81, "max": 81},
        {"metric": "deaths", "max": 0},
        {"metric": "lasted", "min": 100},
    ],
)
def test_a_figure_that_the_rules_hold_constant_passes_with_a_word_on_what_is_unproved(check):
    checked = balance.check(gate(check, values={"risk": 0}, max_runs=3000), jobs=1)
    assert checked.verdict == "pass"
    assert (
        "No sample can rule out an exception, of any size, in up to 1 run in 814" in checked.notes[0]
    )  # 3,000 / ln 40


def test_a_table_of_differences_seldom_finds_one_that_is_not_there():
    a, b = (balance.load(camp, {"stream": stream, "risk": 0.3}) for stream in (0, 1))
    tables = (balance.compare(a, b, runs=1000, seed=seed, jobs=1).summary() for seed in range(40))
    assert sum(((table["low"] > 0) | (table["high"] < 0)).any() for table in tables) <= 4


def test_a_key_that_only_stirs_the_random_numbers_explains_nothing():
    ranges = {"risk": [0.2, 0.4], "stream": [0, 1]}
    indices = balance.sensitivity(balance.load(camp, {"risk": 0.3}), vary=ranges, runs=200, jobs=1).sobol
    assert indices.loc["stream", "total_low"] == 0
    assert indices.loc["stream", "total"] < 0.1 < 0.7 < indices.loc["risk", "total"]


@pytest.mark.parametrize("runs", [2, 10, 100])
def test_no_interval_leaves_what_is_possible(runs):
    for seed in range(8):
        table = balance.simulate(balance.load(camp, {"risk": 0.05}), runs=runs, seed=seed, jobs=1).summary()
        assert 0 <= table.loc["lasted", "low"] < table.loc["lasted", "high"] <= 100
        assert 0 <= table.loc["deaths", "low"] < table.loc["deaths", "high"]
