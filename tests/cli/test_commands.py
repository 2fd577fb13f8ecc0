import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import balance

QUICK = "colony/hamlet --set nights=30 --runs 20"


def test_help_imports_neither_numba_nor_matplotlib():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "balance", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "matplotlib", "pandas"}
    assert "forecast" in done.stdout


def test_json_is_alone_on_stdout_and_has_null_for_no_data(cli):
    done = cli(f"run {QUICK} --set world.difficulty=Peaceful --json")
    metrics = json.loads(done.stdout)["metrics"]
    assert (metrics["survival"]["estimate"], metrics["raids"]["estimate"]) == (1, 0)
    assert [metrics["mean_gap"][part] for part in ("estimate", "low", "high")] == [None] * 3
    assert "Report: " in done.stderr


def test_the_default_folder_is_reused_for_the_same_work_only(cli):
    reports = [
        json.loads(cli(f"run {QUICK} --json {more}").stdout)["report"] for more in ("", "--seed 2", "")
    ]
    assert [Path(path).parent.name for path in reports] == [
        "colony-hamlet",
        "colony-hamlet-2",
        "colony-hamlet",
    ]


def test_show_lists_the_presets_or_a_scenarios_origins(cli):
    assert {"colony", "colony/capital", "kingdom"} <= set(cli("show").stdout.split())
    line = next(
        line for line in cli("show colony --set nights=9").stdout.splitlines() if line.startswith("nights")
    )
    assert line.split()[:4] == ["nights", "9", "nights", "--set"]


@pytest.mark.parametrize(
    ("files", "line", "causes"),
    [
        ({"a.toml": "[server]\nmax_raider = 9"}, "run a.toml", ["a.toml", "server.max_raiders"]),
        (
            {"a.toml": "server.max_raiders = 999", "b.toml": 'extends = "a.toml"'},
            "run b.toml",
            ["a.toml: server.max_raiders", "6 to 400"],
        ),
        ({"a.toml": "nights = = 3"}, "run a.toml", ["a.toml", "line 1"]),
        ({"a.toml": 'extends = "b.toml"', "b.toml": 'extends = "a.toml"'}, "run a.toml", ["loop", "b.toml"]),
        ({}, "run missing.toml", ["missing.toml", "no such file"]),
        ({}, "run colony/twon", ["Did you mean 'colony/town'"]),
        ({}, "run --set world.biome=swamp", ["--set", "world.biome", "desert"]),
        ({}, "run --set nights", ["KEY=VALUE"]),
        ({}, "run --set nights=1000000000", ["nights", "1 to 10,000"]),
        ({}, "run --set colony.knights=400", ["knights", "adults"]),
        ({}, "run --runs 0", ["runs", "1 to 10,000,000"]),
        ({}, "run --runs 1000000000000", ["runs", "1 to 10,000,000"]),
        ({}, "run --seed -1", ["seed"]),
        ({}, "run --jobs 0", ["jobs"]),
        ({"mine/report.html": "mine"}, "run --out mine", ["mine holds something else"]),
        ({"mine/manifest.json": '{"a": 1}'}, "run --out mine", ["mine holds something else"]),
        ({"mine": "mine"}, "run --out mine", ["mine is a file"]),
        ({"mine": "mine"}, "run --out mine/below", ["mine", "a file stands where a folder is needed"]),
        ({"mine/x": ""}, "report mine", ["not a result folder"]),
        ({}, "replay nowhere 0", ["nowhere", "does not exist"]),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(cli, tmp_path, files, line, causes):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    done = cli(line, 2)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1
    assert all(cause in done.stderr for cause in causes), done.stderr
    assert {
        path.relative_to(tmp_path).as_posix(): path.read_text()
        for path in tmp_path.rglob("*")
        if path.is_file()
    } == files


def test_a_run_that_was_not_stored_cannot_be_replayed(cli):
    cli(f"run {QUICK} --out here")
    assert "from 0 to 19" in cli("replay here 20", 2).stderr


def test_a_files_name_stays_text_in_the_report(cli):
    markup, escaped = (
        ("&copy;", "&amp;copy;") if os.name == "nt" else ("<b>", "&lt;b&gt;")
    )  # Windows bans < and >
    Path(f"{markup}$x$.toml").write_text('extends = "colony/hamlet"\nnights = 30')
    cli(f"run '{markup}$x$.toml' --runs 5 --out here")
    html = Path("here/report.html").read_text(encoding="utf-8")
    assert f"{escaped}$x$" in html
    assert markup not in html


def test_every_public_name_loads():
    assert all(getattr(balance, name) for name in balance.__all__)


@pytest.mark.parametrize(
    ("table", "command"), [("[[checks]]", "check"), ("[grid]", "sweep"), ("[[targets]]", "tune")]
)
def test_a_studys_file_given_as_a_scenario_names_its_command(cli, table, command):
    Path("study.toml").write_text(f"runs = 50\n{table}\n")
    assert f"a file for balance {command}" in cli("run study.toml", 2).stderr
