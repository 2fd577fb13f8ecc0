"""A change that cannot matter is named by every study, and a setting that the game would not take fails the gate."""

from pathlib import Path

import pytest

import balance
from balance.game.registry import game_of
from tests.games.colony.readers.saves import colony, world, write

SLIMES = """extends = "kingdom/skirmish"
minutes = 6
monsters.fission_slime.hp = 20
level.roster = ["fission_slime", "goblin"]
level.waves = [{ second = 5, size = 6, monsters = ["fission_slime"] }]
map.lairs = 0
"""
CASES = {
    "walls": (
        'extends = "colony/village"\nnights = 30',
        "server.break_blocks",
        "true",
        "false",
        "has no walls",
    ),
    "save": ('extends = "world"\nnights = 30', "guards.skill", "10", "90", "guards.refit.skill"),
    "roster": (SLIMES, "monsters.troll.hp", "100", "900", "not on the roster"),
    "children": (SLIMES, "monsters.slime.hp", "10", "900", "another monster splits"),
}
GATE = """runs = 30
[scenarios.town]
extends = "{}"
nights = 60
battle.fixed_losses = 0
{}
[[checks]]
scenario = "town"
metric = "mean_gap"
max = 40
"""


def said(ran):
    return " ".join((ran.stdout + ran.stderr).split())


@pytest.mark.parametrize("study", ["compare", "sweep", "tune"])
@pytest.mark.parametrize("case", CASES)
def test_a_study_says_why_a_change_cannot_matter(cli, case, study):
    text, key, low, high, cause = CASES[case]
    world(Path("world"), colony())
    Path("base.toml").write_text(text)
    Path("sweep.toml").write_text(f'scenario = "base.toml"\n[grid]\n"{key}" = [{low}, {high}]')
    Path("tune.toml").write_text(
        f'[scenarios.one]\nextends = "base.toml"\n[vary]\n"{key}" = [{low}, {high}]\n'
        '[[targets]]\nmetric = "raids"\nmax = 100'
    )
    what = f"base.toml --change {key}={high}" if study == "compare" else f"{study}.toml"
    terminal = said(cli(f"{study} {what} --runs 30 --jobs 1 --out out"))
    for output in (terminal, Path("out/report.html").read_text("utf-8")):
        assert f"{key} cannot matter here" in output
        assert cause in output


def test_a_key_that_matters_in_some_cells_is_not_called_idle():
    grid = {"server.break_blocks": [True, False], "defences.wall_seconds": [0, 60]}
    study = balance.sweep(balance.load("colony/village", {"nights": 20}), grid, runs=2, jobs=1)
    assert "cannot matter" not in " ".join(study.notes)


def test_what_is_idle_in_a_kingdom_changes_nothing_and_the_rest_is_not_called_idle(tmp_path):
    scenario = balance.load(write(tmp_path / "slimes.toml", SLIMES.encode()))
    keys = [f"monsters.{name}.{stat}" for name in scenario.monsters for stat in ("hp", "atk", "xp", "speed")]
    idle = {key: 2 * scenario[key] + 1 for key in keys if game_of(scenario).idle(scenario, key)}
    before, after = (balance.simulate(one, runs=4, jobs=1).runs for one in (scenario, scenario.changed(idle)))
    assert not after.equals(
        balance.simulate(scenario.changed({"monsters.fission_slime.split.hp": 10}), runs=4, jobs=1).runs
    )
    assert after.equals(before)
    assert idle.keys() & {"monsters.slime.atk", "monsters.slime.speed", "monsters.fission_slime.hp"} == {
        "monsters.slime.atk"
    }


@pytest.mark.parametrize(
    ("extends", "more", "setting"),
    [
        (
            "colony/town",
            'server_file = "world/serverconfig/minecolonies-server.toml"',
            "maxbarbariansize = 30",
        ),
        ("world/serverconfig/minecolonies-server.toml", "", "maxBarbarianSize = 1000"),
        ("world", "", "maxBarbarianSize = 1000"),
        ("world", 'rules.mod_version = "1.20.1-1.1.985"', "maxRaiders = 30"),
    ],
)
def test_the_gate_fails_on_a_setting_that_the_game_would_not_take(cli, extends, more, setting):
    path = world(Path("world"), colony()) / "serverconfig/minecolonies-server.toml"
    Path("gate.toml").write_text(GATE.format(extends, more))
    write(path, b"[combat]\n# Ours\nmaxBarbarianSize = 30\n")
    cli("check gate.toml --jobs 1 --out good")
    write(path, f"[combat]\n# Ours\n{setting}\n".encode())
    assert f"line 3: combat.{setting}" in said(cli("check gate.toml --jobs 1 --out bad", 1))


def test_turning_raids_off_fails_the_gate(cli):
    Path("gate.toml").write_text(GATE.format("colony/town", "server.raids_enabled = false"))
    assert "Raids are switched off" in said(cli("check gate.toml --jobs 1 --out out", 1))
    assert "switched off" in Path("out/summary.md").read_text("utf-8")


def test_the_skills_of_a_boss_matter_only_once_something_brings_it():
    absent = balance.load(Path(__file__).parents[2] / "configs/plugins/fenland")
    present = absent.changed({"settings.boss": "fen_mire_mother", "settings.boss_challenge": True})
    for key in ("skills.fen_knit.power", "monsters.fen_mire_mother.based_on"):
        assert game_of(absent).idle(absent, key)
        assert not game_of(present).idle(present, key)
