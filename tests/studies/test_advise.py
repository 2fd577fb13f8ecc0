"""The search, on a small game whose best plan is known."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import balance

# What each purchase takes off the chance of a breach, of 0.8. The idol draws more raiders, and the flag does nothing.
WORTH = {"moat": 0.3, "gate": 0.2, "tower": 0.1, "idol": -0.1, "flag": 0.0} | {
    f"fence{n}": 0.002 * n for n in range(8)
}


class Keep(balance.Scenario):
    built: tuple[str, ...] = ()
    breach: float = balance.chosen(0.8, "The chance of a breach with nothing built.", "", (0, 1))
    stone: float = balance.assumed(1.0, "Multiplies what buildings are worth.", "", (0, 2), (0.8, 1.2))


@balance.simulator(Keep)
def keep(scenario, batch):
    breached = batch.uniform("breach") < scenario.breach - scenario.stone * sum(
        WORTH[one] for one in scenario.built
    )
    return {"survived": ~breached, "losses": 10 * breached}


def offer(names):
    return lambda case: {
        f"Build the {name}": {"built": [*case.built, name]} for name in names if name not in case.built
    }


@pytest.fixture(scope="module")
def advice():
    return balance.advise(keep, metric="survival", steps=3, moves=offer(WORTH), jobs=1)


def test_the_best_plan_is_found_and_confirmed(advice):
    assert advice.plan == ["Build the moat", "Build the gate", "Build the tower"]
    assert advice.scenario.built == ("moat", "gate", "tower")
    assert advice.confirmed
    plays = advice.summary()
    assert plays["estimate"].tolist() == pytest.approx([0.2, 0.5, 0.7, 0.8], abs=0.04)
    assert plays["helps"].tolist() == [0, 16, 16, 16]


def test_a_gain_that_rounding_hides_is_not_told_as_from_a_figure_to_itself(advice):
    plays = advice._plays.assign(estimate=[0.5, 0.501, 0.502, 0.503], low=0.4, high=0.6)
    assert "survive, from " in repr(advice)
    assert "in the share that survive. " in repr(replace(advice, _plays=plays))


def test_a_plan_that_fresh_runs_do_not_confirm_is_not_the_answer(advice):
    page = replace(advice, _plays=advice._plays.assign(gain_low=-0.01)).page()
    assert "is confirmed to help" in page.answer[0]
    assert "moat" not in " ".join([page.title, *page.answer])
    assert "fresh runs do not confirm it: build the moat" in page.text()


def test_every_first_move_is_ranked_and_weak_ones_cost_few_runs(advice):
    moves = advice.moves.set_index("move")
    assert len(moves) == len(WORTH)
    assert moves["gain"].is_monotonic_decreasing
    assert moves.loc["Build the moat", "low"] < 0.3 < moves.loc["Build the moat", "high"]
    assert moves.loc["Build the idol", "runs"] <= moves.loc["Build the moat", "runs"] / 8
    assert moves["runs"].sum() < 0.5 * len(moves) * moves["runs"].max()


def test_a_gain_is_positive_when_a_loss_falls():
    advice = balance.advise(keep, metric="losses", minimize=True, steps=1, moves=offer(["idol", "gate"]))
    assert advice.plan == ["Build the gate"]
    assert advice.moves["gain"].tolist() == pytest.approx([2, -1], abs=0.5)


@pytest.mark.parametrize(
    ("game", "metric"),
    [
        ("colony/village", "guards_lost + 2 * civilians_lost"),
        ("colony/village", "raids"),
        ("kingdom", "mean_raid_size"),
        (keep, "losses"),
    ],
)
def test_a_direction_that_the_game_does_not_declare_is_asked_for(game, metric):
    with pytest.raises(balance.InputError, match="--maximize or --minimize"):
        balance.advise(game, metric=metric)


def test_a_declared_direction_is_followed():
    class Declared(balance.Game):
        scenario, simulate = Keep, staticmethod(keep.simulate)
        metrics = (balance.Metric("losses", "", "Losses", higher_is_better=False),)

    assert balance.advise(Declared, steps=1, moves=offer(["idol", "gate"])).plan == ["Build the gate"]


@pytest.mark.parametrize(
    ("values", "names", "words"),
    [
        ({}, ["idol", "flag"], "None of 2 moves is confirmed to help"),
        ({"breach": 0}, ["moat"], "Nothing needs doing"),
        ({}, [], "no move to make"),
    ],
)
def test_it_says_when_nothing_helps_or_needs_to(values, names, words, tmp_path):
    advice = balance.advise(balance.load(keep, values), moves=offer(names), out=tmp_path)
    assert (advice.plan, advice.scenario) == ([], advice.start)
    assert words in repr(advice)
    assert words in (tmp_path / "report.html").read_text("utf-8")


def test_the_search_stops_when_the_useful_moves_are_made():
    assert balance.advise(keep, steps=5, moves=offer(["gate", "flag", "idol"])).plan == ["Build the gate"]


def test_moves_that_cannot_be_made_are_an_error():
    with pytest.raises(balance.InputError, match=r"No move can be made\. Dig: .*unknown key 'depth'"):
        balance.advise(keep, moves=lambda case: {"Dig": {"depth": 1}})


def test_a_game_with_no_moves_gets_steps_in_its_chosen_parameters(cli):
    hoard = Path("hoard.py")  # a copy, as a file on another drive has no relative path
    hoard.write_bytes((Path(__file__).parents[2] / "examples/hoard.py").read_bytes())
    line = f"advise '{hoard}' --metric final_wealth --maximize --set wall_share=0.1 --set days=60"
    line += " --steps 1 --runs 400 --json"
    answer = json.loads(cli(line).stdout)
    assert answer["plan"] == ["Set wall_share to 0.2"]
    assert balance.load(answer["files"][0]) == balance.load(hoard, {"wall_share": 0.2, "days": 60})
