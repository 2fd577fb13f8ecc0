import json

import pytest

import balance
from balance.studies.space import assumed_dimensions


def test_a_product_of_two_keys_has_the_indices_of_exact_maths(quick_town):
    # Far under the cap, a horde is the level times a constant times the difficulty.
    town = balance.load(quick_town, {"server.max_raiders": 400, "colony.raid_level": 2000, "nights": 40})
    ranges = {"colony.raid_level": [1000, 3000], "rules.player_bonus": [0, 0.5], "players.hit": None}
    study = balance.sensitivity(town, metric="mean_horde", vary=ranges, samples=128, runs=20)
    level, bonus = (2000**2 / 12) / 2000**2, (0.5**2 / 12) / 1.25**2  # variance over squared mean
    whole = level + bonus + level * bonus
    assert list(study.tornado.index) == list(ranges)
    assert study.tornado["swing"].tolist() == pytest.approx(
        [2000 / 60 * 0.9 * 1.05, 2000 / 60 * 0.9 * 0.5, 0], rel=0.05
    )
    assert study.sobol["first"].tolist() == pytest.approx([level / whole, bonus / whole], abs=0.05)
    assert study.plausible_range[0] < study.estimate.low < study.estimate.high < study.plausible_range[1]


def test_by_default_the_assumed_parameters_vary_but_not_those_that_the_user_set():
    keys = {one.key for one in assumed_dimensions(balance.load("colony/town", {"players.hit": 20}))}
    assert {"battle.find_seconds", "recovery.maturing"} <= keys
    assert not keys & {"players.hit", "server.max_raiders", "nights"}


def test_the_command_reports_the_range_beside_the_sampling_error(cli, tmp_path):
    line = "sensitivity colony/village --set nights=30 --metric guards_lost --runs 300 --samples 8 --top 2"
    found = json.loads(cli(f"{line} --out here --json").stdout)
    assert found["plausible_range"][1] - found["plausible_range"][0] > found["high"] - found["low"] > 0
    assert found["tornado"][0]["key"].startswith("battle.")
    assert len(found["sobol"]) == 2
    assert (tmp_path / "here/report.html").read_text("utf-8").count("<figure>") == 2


def test_a_metric_that_nothing_moves_says_so(cli):
    out = cli(
        "sensitivity colony/town --set nights=20 --set battle.fixed_losses=0 --vary players.hit --runs 10"
    ).stdout
    assert "No single key clearly moves it" in out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--metric surviva", "Did you mean 'survival'"),
        ("--samples 100", "power of two"),
        ("--vary world.biome", "needs a range"),
        ("--vary server.max_raiders=1,80", "from 6 to 400"),
        ("--vary battle.find_second", "Did you mean"),
        ("--set nights=5 --metric mean_gap", "no data"),
    ],
)
def test_bad_input_is_refused(cli, options, cause):
    assert cause in cli(f"sensitivity colony/town {options}", 2).stderr


def test_every_assumption_of_the_kingdom_can_vary_at_once():
    short = balance.load("kingdom", {"minutes": 1})
    study = balance.compare(
        short, balance.load(short, {"player.gold": 3000}), runs=2, robust=16, model_runs=1
    )
    assert study.robustness.loc["final_gold", "models"] == 16
