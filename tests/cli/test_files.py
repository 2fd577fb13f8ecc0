"""Users' own files, through the command line."""

import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from balance.cli import app
from tests.games.colony.readers.saves import OWNER, colony, raid, world

CLASSIC = Path(__file__).parents[1] / "games/colony/readers/data/server/classic-crlf.toml"


def run(*words):
    return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


def test_show_marks_each_setting_and_lists_the_ignored():
    shown = run("show", CLASSIC, "--set", "server.average_nights=9")
    for line in (
        r"server.max_raiders +160 +read +maxBarbarianSize",
        r"server.break_doors +true +defaulted",
        r"server.average_nights +9 +set by --set",
        r"Ignored under \[combat\]: maxyforbarbarians",
    ):
        assert re.search(line, shown.stdout)
    assert "older version" in shown.stderr
    assert json.loads(run("show", CLASSIC, "--json").stdout)["server_file"]["ignored"] == [
        "maxyforbarbarians"
    ]


def test_a_server_file_alone_is_forecast_for_four_sizes(tmp_path):
    server = tmp_path / "minecolonies-server.toml"
    server.write_text("[combat]\nmaxRaiders = 30")
    forecasts = json.loads(run("forecast", server, "--json").stdout)
    assert {name: (one["raid_level"], one["largest_horde"]) for name, one in forecasts.items()} == {
        "colony/hamlet": (80, 31),
        "colony/village": (345, 31),
        "colony/town": (1065, 31),
        "colony/capital": (3430, 31),
    }
    text = run("forecast", server).stdout
    assert ["Colony", "hamlet", "village", "town", "capital"] in map(str.split, text.splitlines())


def test_show_writes_a_table_to_start_from():
    header, *rows = run("show", "--csv", "Monsters", "--set", "monsters.troll.hp=700").stdout.splitlines()
    assert header.startswith("monster,hp,atk,def,speed,")
    assert any(row.startswith("troll,700,22,12,0.7,") for row in rows)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--csv", "monster"], "Did you mean 'monsters'"),
        (["colony", "--csv", "lairs"], "is for a kingdom"),
        (["--csv", "lairs", "--toml"], "only one"),
    ],
)
def test_show_refuses_a_table_that_it_cannot_write(words, cause):
    shown = run("show", *words)
    assert shown.exit_code == 2
    assert cause in shown.stderr


def test_a_world_is_played_forward_untouched_and_names_nobody(tmp_path):
    # At raid level 78, step 8 on normal gives a modifier of 1 and always 2 raiders.
    save, out = world(tmp_path / "world", colony(1), colony(2, raidhistory=[raid(2, 1.0)])), tmp_path / "out"
    before = {path: path.read_bytes() for path in save.rglob("*.dat")}
    asked = run("show", save)
    assert asked.exit_code == 2
    assert "--colony ID" in asked.stderr

    commands = [["run", "--runs", 20, "--jobs", 1, "--out", out], ["show"], ["show", "--toml"], ["forecast"]]
    results = [run(name, save, "--colony", 2, *rest) for name, *rest in commands]
    assert [result.exit_code for result in results] == [0, 0, 0, 0]
    assert "of 2 raiders, fits the rules" in (out / "report.html").read_text(encoding="utf-8")
    assert not any(OWNER in result.output for result in (asked, *results))
    assert not any(OWNER.encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert {path: path.read_bytes() for path in save.rglob("*") if path.is_file()} == before
