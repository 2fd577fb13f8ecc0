"""A setting that the game would not accept as written fails the gate."""

from pathlib import Path

import pytest

from tests.games.colony.readers.saves import colony, world, write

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
