"""A game with no file, as a notebook's cells define one."""

import numpy as np
import pytest

import balance
from balance.core.rng import first_draws, purpose_keys, stream, uniform

CELLS = """
import balance

BONUS = {"coin": 0}

class Toss(balance.Scenario):
    bias: float = 0.5

    def doubled(self):
        return 2 * self.bias

def payout(heads):
    return heads * 1

@balance.simulator(Toss)
def toss(scenario, batch):
    heads = 2 * batch.uniform("coin") < scenario.doubled()
    return {"heads": heads, "gold": payout(heads) + BONUS["coin"] * (batch.seed > 0)}
"""


def notebook(cells=CELLS):
    names = {"__name__": "__main__"}
    exec(cells, names)
    return names


def test_a_game_without_a_horizon_works_in_every_study(tmp_path):
    toss = notebook()["toss"]
    gate = {
        "scenarios": {"fair": {"extends": toss}},
        "checks": [{"scenario": "fair", "metric": "heads", "max": 0.4}],
    }
    tuning = {
        "scenarios": {"fair": toss},
        "vary": {"bias": [0.5, 0.6, 0.9]},
        "targets": [{"metric": "heads", "min": 0.8}],
    }
    studies = [
        result := balance.simulate(balance.load(toss, {"bias": 0.2}), runs=4000),
        balance.sweep(toss, {"bias": [0.1, 0.2]}, runs=20),
        balance.compare(toss, result.scenario, runs=20),
        checked := balance.check(gate),
        balance.sensitivity(toss, metric="gold", vary={"bias": [0, 1]}, runs=20, samples=0),
        tuned := balance.tune(tuning),
    ]
    assert result.summary().loc["heads", "estimate"] == pytest.approx(0.2, abs=0.02)
    assert (checked.passed, tuned.values) == (False, {"bias": 0.9})
    for study in studies:
        assert "<h1>" in balance.report(study, tmp_path / "report.html").read_text("utf-8")
        assert "<table>" in study._repr_html_()


def test_running_the_same_cells_again_resumes(tmp_path):
    balance.simulate(notebook()["toss"], runs=10, out=tmp_path)
    assert balance.simulate(notebook()["toss"], runs=20, out=tmp_path).count == 20


@pytest.mark.parametrize(
    "edit",
    [('"coin": 0', '"coin": 1'), ("heads * 1", "heads * 1.5"), ("2 * self.bias", "0 * self.bias")],
)
def test_an_edit_to_anything_that_it_uses_is_noticed(tmp_path, edit):
    balance.simulate(notebook()["toss"], runs=10, out=tmp_path)
    with pytest.raises(balance.InputError, match="no longer gives"):
        balance.simulate(notebook(CELLS.replace(*edit))["toss"], runs=20, out=tmp_path)


def test_a_loaded_scenario_follows_its_function_when_that_cell_is_run_again():
    names = notebook()
    scenario = balance.load(names["toss"])
    exec(CELLS[CELLS.index("@balance") :].replace("payout(heads)", "7" + " + 0 * heads"), names)
    assert set(balance.simulate(scenario, runs=5).runs["gold"]) == {7}


def test_two_games_can_share_their_parameters():
    names = notebook()
    other = balance.simulator(names["Toss"])(lambda scenario, batch: {"ones": np.ones(len(batch))})
    assert list(balance.simulate(other, runs=2).summary().index) == ["ones"]
    assert list(balance.simulate(names["toss"], runs=2).summary().index) == ["heads", "gold"]


def test_a_batch_draws_from_the_same_streams_as_the_kernels():
    seed = 2**63 - 1
    expected = [uniform(np.uint64(stream(seed, run, 5, 9)), 0) for run in range(3)]
    assert first_draws(purpose_keys(seed, np.arange(3), 5), 9).tolist() == expected


def test_each_run_can_have_its_own_occasion():
    batch = balance.Batch(1, range(10, 12))
    assert batch.uniform("raid", [3, 4]).tolist() == [
        batch.uniform("raid", 3)[0],
        batch.uniform("raid", 4)[1],
    ]
