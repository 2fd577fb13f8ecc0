import json

import pytest
from pandas.testing import assert_frame_equal

import balance


def half_width(row):
    return (row.high - row.low) / 2


def test_a_scenario_against_itself_gives_exactly_zero():
    village = balance.load("colony/village", {"nights": 60})
    assert (balance.compare(village, village, runs=50).summary()[["difference", "low", "high"]] == 0).all(
        axis=None
    )


def test_the_difference_covers_the_exact_one_and_gains_from_common_random_numbers(quick_town):
    study = balance.compare(
        quick_town,
        balance.load(quick_town, {"server.minimum_nights": 12, "server.average_nights": 16}),
        runs=500,
    )
    gap = study.summary().loc["mean_gap"]  # the same window, two nights later
    assert gap.low < 2 < gap.high
    assert study.estimate("mean_gap").half_width < 0.6 * study.a.estimate("mean_gap").half_width
    assert study.parameters.to_dict("index") == {
        "server.average_nights": {"a": 14, "b": 16},
        "server.minimum_nights": {"a": 10, "b": 12},
    }
    survival = study.summary().loc["survival"]
    assert survival.low < survival.difference == 0 < survival.high


def test_a_metric_without_data_is_null(cli):
    out = cli("compare colony/hamlet --change world.difficulty=peaceful --runs 10 --json").stdout
    assert json.loads(out)["metrics"]["mean_gap"]["difference"] is None


def test_two_games_cannot_be_compared():
    with pytest.raises(balance.InputError, match="cannot be compared"):
        balance.compare("colony", "kingdom")


def test_robust_counts_the_models_that_keep_the_sign_and_is_stored(cli):
    line = (
        "compare colony/village --change server.raid_difficulty=10 --set nights=20 --runs 100 --robust "
        "--models 8"
    )
    assert "under 8 of 8 plausible models" in cli(f"{line} --model-runs 100 --out here").stdout
    robustness = balance.read("here").robustness
    # A first horde doubles by the rules alone, while its losses depend on the model.
    assert robustness.loc["mean_horde", ["same_sign", "clear", "opposite"]].tolist() == [8, 8, 0]
    assert robustness.loc["mean_loss_share", "most"] > 1.5 * robustness.loc["mean_loss_share", "least"]


@pytest.mark.parametrize(("jobs", "batch_size"), [(1, None), (2, 37)])
def test_precision_stops_at_the_first_doubling_that_is_narrow_enough(quick_town, jobs, batch_size):
    result = balance.simulate(quick_town, precision={"mean_gap": 0.03}, jobs=jobs, batch_size=batch_size)
    # About 5.9 gaps a run with a deviation of 2.4 give ±0.035 at 3,000 runs, and ±0.025 at 6,000.
    assert result.count == 6000
    assert half_width(result.summary().loc["mean_gap"]) <= 0.03
    assert_frame_equal(result.runs, balance.simulate(quick_town, runs=6000).runs)


def test_precision_says_when_its_budget_is_spent(cli):
    done = cli("run colony/hamlet --set nights=40 --precision mean_gap=0.0001 --max-runs 500 --json")
    assert json.loads(done.stdout)["runs"] == 500
    assert "budget of 500 runs is spent: mean_gap is at ±" in done.stderr


def test_each_cell_of_a_sweep_stops_at_its_own_precision(quick_town):
    study = balance.sweep(quick_town, {"server.average_nights": [10, 14]}, precision={"mean_gap": 0.03})
    assert study.cells["runs"].tolist() == [
        3000,
        6000,
    ]  # with the average at the minimum, every gap is the same


def test_precision_in_a_comparison_is_that_of_the_difference(quick_town):
    other = balance.load(quick_town, {"server.max_raiders": 17})
    study = balance.compare(quick_town, other, precision={"mean_gap": 0.02})
    # The cap does not touch the calendar, so the gaps agree run by run.
    assert half_width(study.summary().loc["mean_gap"]) <= 0.02 < half_width(study.a.summary().loc["mean_gap"])


@pytest.mark.parametrize(
    ("precision", "cause"),
    [("mean_gp=1", "Did you mean 'mean_gap'"), ("mean_gap=0", "above 0"), ("mean_gap", "METRIC=HALF_WIDTH")],
)
def test_a_bad_precision_is_refused(cli, precision, cause):
    assert cause in cli(f"run --precision {precision}", 2).stderr
