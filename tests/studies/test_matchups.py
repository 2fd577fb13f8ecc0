"""Round robins of games whose chances are written down, so the right answers follow by hand."""

import json
from typing import Literal

import numpy as np
import pytest

import balance
from balance.stats.paired import weighted_means
from balance.stats.tournament import cycles, equilibrium

BEATS = {("rock", "scissors"): 0.9, ("paper", "rock"): 0.7, ("scissors", "paper"): 0.7}
Hand = Literal["rock", "paper", "scissors"]
SIDES = {"sides": ("a", "b"), "win": "won", "jobs": 1}
POWER = {"giant": 8.0, "twin": 2.0, "other twin": 2.0, "<b>mouse": 0.5}


def hands(rng, a: Hand = "rock", b: Hand = "paper"):
    return {"won": rng.random() < BEATS.get((a, b), 1 - BEATS.get((b, a), 0.5))}


def ladder(rng, a="giant", b="twin", power=POWER, edge=1.0, draws=0.0):
    won, drawn = rng.random(2) < (edge * power[a] / (edge * power[a] + power[b]), draws)
    return {"won": None if drawn else won, "winner": "nobody" if drawn else "a" if won else "b", "lead": 3}


def test_a_cycle_has_the_equilibrium_of_its_odds_and_no_dominance():
    found = balance.matchups(hands, **SIDES, runs=1000)
    assert found.matrix.loc["rock", "scissors"] == pytest.approx(0.9, abs=0.03)
    assert np.allclose(found.matrix + found.matrix.T, 1)
    # Each option's share is the margin of the pairing that it is not in: 0.2, 0.4 and 0.2.
    mix = found.options.loc[["rock", "paper", "scissors"]]
    assert (mix["equilibrium_low"] < [0.25, 0.5, 0.25]).all()
    assert (mix["equilibrium_high"] > [0.25, 0.5, 0.25]).all()
    (cycle,) = found.cycles
    assert set(zip(cycle, [*cycle[1:], cycle[0]], strict=True)) == set(BEATS)
    assert (found.dominant, found.favoured_side) == (None, None)
    assert not any(found.options["dominated_by"])
    assert set(found.pairings["runs"]) == {1000}


def test_a_ladder_has_a_dominant_option_and_only_the_even_pairing_gets_more_runs(tmp_path):
    found = balance.matchups(ladder, **SIDES, max_runs=1000, out=tmp_path)
    assert (found.dominant, found.cycles) == ("giant", [])
    giant = found.options.loc["giant"]
    assert giant["low"] < (0.8 + 0.8 + 16 / 17) / 3 < giant["high"]
    assert giant["equilibrium"] == pytest.approx(1)
    assert found.options["dominated_by"].map(len).tolist() == [0, 1, 1, 3]
    more = found.pairings.query("runs > 500")
    assert set(more.index) == {("twin", "other twin"), ("other twin", "twin")}
    assert not more["clear"].any()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "giant dominates" in page
    assert "<b>mouse" not in page


@pytest.mark.parametrize("outputs", [{"win": "won"}, {"win": "winner=a", "draw": "winner=nobody"}])
def test_draws_count_half_and_a_seat_s_advantage_stays_out_of_the_matrix(outputs):
    game = balance.load(ladder, {"edge": 4, "draws": 0.5})
    found = balance.matchups(game, **SIDES | outputs, options=["giant", "twin"], runs=1500)
    assert found.matrix.loc["giant", "twin"] == pytest.approx(0.25 + (16 / 17 + 0.5) / 4, abs=0.02)
    assert found.first_side.estimate == pytest.approx(0.25 + (16 / 17 + 0.5) / 4, abs=0.02)
    assert found.favoured_side == "a"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sides": ("a", "a")}, "two different parameters"),
        ({"sides": ("a", "edge")}, "--options"),
        ({"sides": ("a", "c")}, "Unknown key 'c'"),
        ({"options": ["twin", "twin"]}, "different options"),
        ({"win": "lead"}, "lead was 3"),
        ({"win": "wno"}, "Did you mean 'won'"),
    ],
)
def test_a_wrong_argument_names_its_cause(changes, cause):
    with pytest.raises(balance.InputError, match=cause):
        balance.matchups(ladder, **SIDES | changes, runs=4)


def test_the_command_prints_json(cli, tmp_path):
    (tmp_path / "high.py").write_text("def play(a=1, b=2):\n    return {'won': a > b}\n")
    found = json.loads(cli("matchups high.py --sides a,b --win won --options 1,2,3 --json --jobs 1").stdout)
    assert (found["dominant"], found["matrix"]["2"]) == (3, {"3": 0, "2": 0.5, "1": 1})


@pytest.mark.parametrize("seed", range(10))
def test_no_option_beats_the_equilibrium_and_a_cycle_is_one(seed):
    margins = np.triu(np.random.default_rng(seed).uniform(-0.5, 0.5, (6, 6)), 1)
    chances = 0.5 + margins - margins.T
    assert (equilibrium(chances) @ chances).min() == pytest.approx(0.5)
    found = cycles(chances > 0.5)
    assert all((chances[one, np.roll(one, -1)] > 0.5).all() for one in found)
    assert bool(found) == (sorted((chances > 0.5).sum(axis=1)) != list(range(6)))


def test_the_interval_of_correlated_means_of_unequal_samples_covers():
    draws = np.random.default_rng(1).random((400, 800))
    found = [weighted_means([one[:200] < 0.6, one < 0.4], [0.5, 0.5], (0, 1)) for one in draws]
    assert 0.93 < np.mean([one.low < 0.5 < one.high for one in found]) < 0.995


def test_no_winner_is_a_draw_and_favours_no_side():
    def even(rng, a: Hand = "rock", b: Hand = "paper"):
        return {"winner": ("a", "b", None)[rng.integers(3)]}

    found = balance.matchups(even, sides=("a", "b"), win="winner=a", runs=600, jobs=1)
    assert found.first_side.estimate == pytest.approx(0.5, abs=0.06)
