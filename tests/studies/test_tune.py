import json
from pathlib import Path

import pytest

import balance
from benchmarks.tuning_problems import PROBLEMS, arena, problem, truth

TOWN = {"extends": "colony/town", "nights": 150, "battle.fixed_losses": 0.1}
SERVER = (
    b"\xef\xbb\xbf# Ours\r\n[combat]\r\n\t# Why\r\n\tmaxRaiders = 80 # here too\r\n\traidDifficulty = 5\r\n"
)


def tune(vary, *targets, **more):
    return balance.tune({"runs": 200, "scenarios": {"town": TOWN}, "vary": vary, "targets": targets} | more)


def test_the_smallest_change_of_a_whole_number():
    # Exact mean gaps for an average of 15, 16, 17 and 18 nights: 14.33, 15.03, 15.71 and 16.39.
    study = tune({"server.average_nights": [5, 30]}, {"metric": "mean_gap", "min": 15.4, "max": 20})
    assert (study.met, study.changes) == (True, {"server.average_nights": 17})
    assert study.summary()["seed"].item() != study.problem.seed


def test_a_real_number_stops_just_inside_the_target():
    # The mean horde is 1065 × 0.9 × 1.05 / levels_per_raider + 0.5, which is 30 at 34.1.
    study = tune(
        {"rules.levels_per_raider": [10, 100]}, {"metric": "mean_horde", "min": 30, "max": 40}, budget=100
    )
    assert study.met
    assert study.values["rules.levels_per_raider"] == pytest.approx(34.0, abs=0.5)


def test_keys_that_need_not_change_stay_as_they_are():
    vary = {
        "server.max_raiders": [6, 100],
        "server.guard_health": [0.5, 3],
        "world.biome": ["other", "Desert", "taiga"],
    }
    study = tune(vary, {"metric": "mean_horde", "max": 12.5}, runs=50)
    assert study.changes == {"server.max_raiders": 11}  # which announces 12


def test_a_choice_over_several_scenarios():
    scenarios = {"town": TOWN, "village": TOWN | {"extends": "colony/village"}}
    targets = {"scenario": "town", "metric": "mean_horde", "min": 20}, {"metric": "mean_horde", "min": 7}
    study = tune({"world.difficulty": ["peaceful", "easy", "normal", "hard"]}, *targets, scenarios=scenarios)
    assert (study.met, study.changes, len(study.summary())) == (True, {"world.difficulty": "hard"}, 3)


def test_settings_that_already_meet_the_targets_are_kept():
    study = tune({"server.average_nights": [5, 30]}, {"metric": "mean_gap", "min": 13, "max": 14})
    assert (study.met, study.changes, study.tried) == (True, {}, 1)


def test_an_impossible_target_shows_the_nearest():
    study = tune({"server.average_nights": [10, 18]}, {"metric": "mean_gap", "min": 30})
    assert (study.met, study.values) == (False, {"server.average_nights": 18})
    assert "No setting within the bounds meets every target" in repr(study)


def test_values_that_cannot_go_together_are_passed_over():
    scenarios = {"hamlet": TOWN | {"extends": "colony/hamlet"}}
    study = tune({"colony.knights": [0, 12]}, {"metric": "raids", "min": 50}, scenarios=scenarios, runs=30)
    assert (study.met, study.changes, study.tried) == (False, {}, 13)


def test_the_answer_is_a_scenario_and_a_server_file_with_its_comments(cli):
    Path("minecolonies-server.toml").write_bytes(SERVER)
    Path("tune.toml").write_text(
        'runs = 50\n[scenarios.town]\nextends = "colony/town"\nserver_file = "minecolonies-server.toml"\n'
        "nights = 60\nbattle.fixed_losses = 0.1\n[vary]\nserver.max_raiders = [6, 80]\n"
        '[[targets]]\nmetric = "mean_horde"\nmax = 12.5\n'
    )
    assert json.loads(cli("tune tune.toml --out here --json").stdout)["changes"] == {"server.max_raiders": 11}
    assert Path("here/minecolonies-server.toml").read_bytes() == SERVER.replace(b"= 80", b"= 11")
    assert Path("minecolonies-server.toml").read_bytes() == SERVER
    expected = {"nights": 60, "battle.fixed_losses": 0.1, "server.max_raiders": 11}
    assert balance.load("here/town.toml") == balance.load("colony/town", expected)


@pytest.mark.parametrize(
    ("vary", "targets", "cause"),
    [
        ({}, [{"metric": "raids", "min": 1}], "No key is given"),
        ({"nights": [1, 9]}, [], "no targets"),
        ({"nights": [9, 1]}, [{"metric": "raids", "min": 1}], "cannot range from 9 to 1"),
        ({"nights": [1, 9]}, [{"metric": "raids", "target": 3}], "target and tolerance go together"),
        ({"nights": [1, 9]}, [{"metric": "survival", "target": 70, "tolerance": 0.1}], "write 95 % as 0.95"),
        ({"nights": [1, 9]}, [{"metric": "raids"}], "give min, max or both"),
        ({"nights": [1, 9]}, [{"metric": "raids", "min": 1, "scenario": "twn"}], "Did you mean 'town'"),
        ({"world.biome": ["other", "swamp"]}, [{"metric": "raids", "min": 1}], "one of other, desert"),
    ],
)
def test_a_bad_tuning_is_refused(vary, targets, cause):
    with pytest.raises(balance.InputError, match=cause):
        tune(vary, *targets)


def test_the_server_files_copy_gets_an_answer_that_a_key_beside_it_held(cli, tmp_path):
    (tmp_path / "server.toml").write_text("[combat]\nmaxRaiders = 80\n")
    (tmp_path / "t.toml").write_text(
        'runs = 30\nvary.server.max_raiders = [6, 80]\ntargets = [{metric = "mean_horde", max = 12}]\n'
        '[scenarios.town]\nextends = "colony/town"\nnights = 30\nserver_file = "server.toml"\n'
        "server.max_raiders = 10\n"
    )
    cli("tune t.toml --out out")
    assert (tmp_path / "out/server.toml").read_text() == "[combat]\nmaxRaiders = 10\n"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", PROBLEMS)
def test_a_confirmed_answer_truly_meets_its_targets(name, seed):
    study = balance.tune(PROBLEMS[name], seed=seed, jobs=1)
    exact = truth(study.scenarios["arena"])
    assert study.met
    assert all(goal.limits[0] < exact[goal.metric.name] < goal.limits[1] for goal in study.problem.goals)


@pytest.mark.parametrize("seed", range(5))
def test_a_narrow_band_is_hit_on_a_budget_of_twelve(seed):
    study = balance.tune(
        PROBLEMS["One key, 65 to 75 % victories"] | {"budget": 12, "runs": 50}, seed=seed, jobs=1
    )
    assert study.met
    assert study.tried <= 12
    assert 0.65 < truth(study.scenarios["arena"])["victory"] < 0.75


def test_a_target_is_hit_near_its_value_and_not_at_the_edge_of_its_tolerance():
    study = balance.tune(
        problem({}, {"waves": [0.5, 6]}, {"metric": "victory", "target": 0.5, "tolerance": 0.2}), jobs=1
    )
    assert truth(study.scenarios["arena"])["victory"] == pytest.approx(0.5, abs=0.1)
    assert study.summary()[["min", "max"]].iloc[0].tolist() == [0.3, 0.7]


@pytest.mark.parametrize("objective", [{"maximize": "gold"}, {"minimize": "median(-gold)"}])
def test_an_objective_alone_finds_the_peak(objective):
    study = balance.tune(problem({}, {"tax": [0, 1]}, **objective), jobs=1)
    assert study.met
    assert study.values["tax"] == pytest.approx(0.5, abs=0.07)


def test_an_objective_stays_within_the_targets():
    # Victories reach 80 % with 13 guards, and each guard costs 20 of the 1,000 gold that the best tax brings.
    table = problem(
        {"waves": 3}, {"tax": [0, 1], "guards": [0, 20]}, {"metric": "victory", "min": 0.8}, maximize="gold"
    )
    study = balance.tune(table, jobs=1)
    assert study.met
    assert study.values["guards"] in (13, 14)
    assert truth(study.scenarios["arena"])["gold"] > 700


def test_hopeless_settings_get_only_their_first_runs():
    history = balance.tune(PROBLEMS["Four keys, two bands"], jobs=1).history.query(
        "setting > 0 and metric == 'gap'"
    )
    assert set(history.query("nights < 8 or nights > 12")["runs"]) == {30}


def test_a_target_just_out_of_reach_is_seldom_confirmed():
    reach = truth(balance.load(arena, {"waves": 2}))["victory"]
    table = problem(
        {"waves": 3}, {"waves": [2, 4]}, {"metric": "victory", "min": reach + 0.001}, runs=30, budget=10
    )
    assert sum(balance.tune(table, seed=100 * seed, jobs=1).met for seed in range(8)) <= 1


def test_a_relative_wildcard_is_tuned_written_and_drawn(cli):
    Path("t.toml").write_text(
        'runs = 30\nvary."server.max_r*" = ["-90%", "+10%"]\ntargets = [{metric = "mean_horde", max = 12.5}]\n'
        '[scenarios.town]\nextends = "colony/town"\nnights = 30\nbattle.fixed_losses = 0.1\n'
    )
    found = json.loads(cli("tune t.toml --out out --json").stdout)
    assert found["changes"] == {"server.max_r*": "-86%"}  # 11 of 80, which announces 12
    assert balance.load("out/town.toml")["server.max_raiders"] == 11
    page = Path("out/report.html").read_text("utf-8")
    assert page.count("<figure>") == 2
    assert "Every setting tried" in page
