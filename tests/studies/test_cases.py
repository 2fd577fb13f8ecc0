"""Studies of every colony in a save, and the table of guards and gear."""

import json

import pytest
from typer.testing import CliRunner

import balance
from balance.cli import app
from tests.games.colony.readers.saves import colony, world

SHORT = {"nights": 30}


@pytest.fixture
def save(tmp_path):
    return world(tmp_path / "world", colony(1), colony(2, difficulty=14), colony(3, raidable=False))


def test_each_colony_is_compared_as_it_would_be_alone(save):
    harder = balance.variants(save, {"server.raid_difficulty": 10})
    study = balance.compare(save, harder, runs=20, jobs=1)
    alone = balance.compare(balance.load(save, colony=2), harder["2"], runs=20, jobs=1)
    assert list(study) == ["1", "2"]
    assert study.summary().loc["2"].equals(alone.summary())
    assert "colony 3 is left out. Raids are switched off" in study.notes[0]


@pytest.mark.parametrize(
    ("command", "key"),
    [
        (["compare", "--change", "players.fight=false"], "metrics"),
        (["advise", "--steps", "1"], "plan"),
        (["tabulate"], "cells"),
    ],
)
def test_a_command_covers_every_colony_and_can_be_repeated(save, tmp_path, command, key):
    out = tmp_path / "out"
    arguments = [
        *command,
        str(save),
        "--set",
        "nights=20",
        "--runs",
        "30",
        "--jobs",
        "1",
        "--out",
        str(out),
        "--json",
    ]
    for _ in range(1 + (key == "metrics")):
        cases = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)["cases"]
        assert [case for case in cases if key in cases[case]] == ["1", "2"]
    assert [path.parent.name for path in sorted(out.rglob("report.html"))] == ["colony-1", "colony-2", "out"]


def test_a_cell_of_the_table_is_the_risk_of_that_garrison():
    base = SHORT | {"players.fight": False, "world.difficulty": "hard"}
    cells = balance.tabulate(balance.load("colony/village", base), runs=200, jobs=1).summary()["estimate"]
    assert list(cells.index.unique("row")) == ["3", "5 (now)", "8", "10"]
    doubled = {"knights": 6, "rangers": 4, "citizens": 30}
    refit = {"armour": "chain", "sword": "iron", "bows": True}
    by_hand = balance.load("colony/village", base | {"colony": doubled, "guards.refit": refit})
    assert cells["10", "Chain, iron"] == pytest.approx(
        1 - balance.simulate(by_hand, runs=200).runs["no_heavy_loss"].mean()
    )
    assert cells["3", "Leather, stone"] > cells["10", "Diamond, netherite"]


def test_a_game_with_no_choices_says_so():
    with pytest.raises(balance.InputError, match="offers no table"):
        balance.tabulate("kingdom")
