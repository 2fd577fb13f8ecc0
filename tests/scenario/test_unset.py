"""Keys for which "none" reads as nothing, but means that they are not set."""

import json
from pathlib import Path

import pytest

import balance


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("run colony/town --set guards.refit.armour=none", "give bare"),
        ("compare colony/town --change guards.refit.armour=None", "give bare"),
        ("sweep colony/town --grid guards.refit.armour=none,leather", "give bare"),
        ("run colony/town --set guards.refit.sword=none", "give as-is"),
        ("run colony/town --set guards.research.health=none", "give 0"),
        ("show kingdom --set level.roster=none", "give all"),
    ],
)
def test_the_command_line_refuses_it(cli, line, remedy):
    assert remedy in " ".join(cli(line, 2).stderr.split())


def test_a_file_keeps_its_meaning_and_a_sweep_calls_it_as_is(cli):
    Path("armour.toml").write_text(
        'scenario = "colony/hamlet"\n[set]\nnights = 5\n[grid]\nguards.refit.armour = ["none", "leather"]\n'
    )
    assert "as is" in cli("sweep armour.toml --runs 2 --out here").stdout
    study = balance.read("here")
    assert study.cells["guards.refit.armour"].tolist() == ["as is", "leather"]
    assert [cell.scenario["guards.refit.armour"] for cell in study] == [None, "leather"]


def test_the_command_line_unsets_it_by_its_own_word(cli):
    line = "compare colony/hamlet --set nights=5 --set guards.refit.armour=iron --change guards.refit.armour=as-is"
    changes = json.loads(cli(f"{line} --runs 2 --json").stdout)["parameters"]
    assert changes == {"guards.refit.armour": {"a": "iron", "b": None}}
    assert balance.load("kingdom", {"level.roster": "all"})["level.roster"] is None
