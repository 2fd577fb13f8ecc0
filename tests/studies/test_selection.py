"""The best of many cells, or of many keys, is claimed only if it is more than luck."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import balance
from balance.views.sweep import ranked_table


class Wall(balance.Scenario):
    days: int = 1
    chance: float = balance.chosen(0.5, "The chance to survive.", "", (0, 1))
    paint: int = balance.chosen(1, "Changes the draws, and not the odds.")
    flags: dict[str, int] = balance.chosen({f"f{n}": 10 for n in range(20)}, "Likewise.")


@balance.simulator(Wall, horizon="days")
def wall(scenario, batch):
    survived = batch.uniform(str(scenario.flags), scenario.paint) < scenario.chance
    return {"survived": survived, "lasted": np.ones(len(batch), int)}


def finding(study):
    return " ".join(study.page().answer)


def legend(study):
    return balance.plots.survival(study, Figure().subplots()).get_legend_handles_labels()[1]


def ranks(study):
    return [row[0] for row in ranked_table(study).rows]


def test_equal_cells_seldom_give_a_finding():
    # The extremes of 40 such cells have 95 % intervals that lie apart in over half of all seeds.
    studies = [balance.sweep(wall, {"paint": range(40)}, runs=200, seed=seed, jobs=1) for seed in range(10)]
    assert sum("no two settings clearly differ" in finding(study) for study in studies) >= 9


def test_equal_cells_share_a_rank_and_get_no_name_and_no_heat_map():
    study = balance.sweep(wall, {"paint": range(6), "flags.f0": range(6)}, runs=200, jobs=1)
    assert set(ranks(study)) == {"=1"}
    assert legend(study) == ["All 36 tie at the end"]
    assert not study.page().figure().axes[0].images


def test_cells_whose_few_runs_agree_by_chance_give_no_finding():
    @balance.simulator(Wall)
    def die(scenario, batch):
        return {"roll": 1 + (6 * batch.uniform("roll", scenario.paint)).astype(int)}

    assert "no two settings" in finding(balance.sweep(die, {"paint": range(60)}, runs=2, jobs=1))


def test_a_cell_that_ties_with_both_ends_is_ranked_with_the_nearer():
    study = balance.sweep(wall, {"chance": [0.5, 0.52, 0.55, 0.57]}, runs=250, jobs=1)
    assert "some tie with both ends" in finding(study)
    assert ranks(study) == ["=1", "=1", "=3", "=3"]


def test_only_a_cell_that_stands_alone_is_named():
    study = balance.sweep(
        wall, {"chance": [0.1, 0.5, 0.995, 0.996, 0.998, 0.999, 0.9999, 1]}, runs=300, jobs=1
    )
    assert "lowest with chance 0.1, at" in finding(study)
    assert "highest in 6 settings that tie, up to 100" in finding(study)
    assert legend(study) == ["6 tie for highest", "Lowest: chance 0.1"]
    assert ranks(study) == ["=1"] * 6 + ["7", "8"]


def test_common_random_numbers_show_a_difference_that_the_cells_own_intervals_hide():
    study = balance.sweep(wall, {"chance": [0.5, 0.53]}, runs=1000, jobs=1)
    low, high = (cell.estimate("survival") for cell in study)
    assert low.high > high.low
    assert "lowest with chance 0.5, at" in finding(study)


def test_cells_with_different_runs_are_paired_over_those_that_both_have():
    study = balance.sweep(wall, {"chance": [0.985, 1]}, precision={"survival": 0.01}, jobs=1)
    assert study[0].count > study[1].count
    assert ranks(study) == ["=1", "=1"]  # about 3 of the 200 runs that both have differ


@pytest.mark.parametrize(("chances", "named"), [([0.1, 0.9], True), ([0.45, 0.55], False)])
def test_an_axis_is_called_the_strongest_only_if_it_clearly_is(chances, named):
    study = balance.sweep(wall, {"chance": chances, "paint": range(3)}, runs=1000, jobs=1)
    assert "lowest with chance" in finding(study)
    assert ("moves most with chance" in finding(study)) == named


def test_none_of_many_idle_keys_is_said_to_matter():
    keys = [f"flags.f{n}" for n in range(20)]
    found = [repr(balance.sensitivity(wall, vary=keys, samples=0, seed=seed, jobs=1)) for seed in range(8)]
    assert sum("most with" in text for text in found) <= 1
