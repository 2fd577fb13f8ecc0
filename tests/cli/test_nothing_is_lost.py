"""Every command keeps the user's files, edited files, and the results of other work."""

import errno
import json
import os
from pathlib import Path

import pytest

import balance
from balance.document.blocks import Section, Table
from balance.document.markdown import to_markdown
from tests.games.colony.readers.saves import colony, raid, world

QUICK = "colony/town --set nights=20"
RAIDS = "size,loss_points,note\n31,2,mine\n30,7,mine\n"
GATE = (
    'runs = 30\nbaseline = "base.json"\n[scenarios.a]\nextends = "colony/town"\nnights = 60\n'
    '[[checks]]\nscenario = "a"\nmetric = "mean_gap"\nmax = 50\n'
)
COIN = """
import balance
class Coin(balance.Scenario):
    bias: float = balance.chosen(0.5, "", "", (0, 1))
@balance.simulator(Coin)
def coin(scenario, batch):
    return {"heads": batch.uniform("toss") < scenario.bias}
"""
TUNING = '[scenarios.a]\nextends = "coin.py"\n[vary]\nbias = [0.5, 0.9]\n[[targets]]\nmetric = "heads"\nmin = 0.7\n'


def put(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize(
    "line",
    [
        f"run {QUICK} --runs 2 --csv",
        "sweep coin.py --grid bias=0.1,0.2 --runs 2 --csv",
        "compare coin.py --change bias=0.1 --runs 2",
        f"forecast {QUICK}",
        "check gate.toml",
        "validate raids.csv --runs 2",
        "advise coin.py --maximize --runs 30 --steps 1",
        "tune tuning.toml --runs 100",
        "sensitivity coin.py --metric heads --vary bias --runs 10 --samples 0",
    ],
    ids=lambda line: line.split()[0],
)
def test_a_repeated_command_keeps_every_file_that_was_edited(cli, line):
    for name, text in {"gate.toml": GATE, "raids.csv": RAIDS, "coin.py": COIN, "tuning.toml": TUNING}.items():
        put(name, text)
    cli(f"{line} --out here")
    files = [path for path in Path("here").glob("[!.]*") if path.is_file() and path.name != "manifest.json"]
    for path in files:
        path.write_text("my edit")
    assert f"Report: {Path('here/report-2.html')}" in cli(f"{line} --out here").stdout
    assert {path.read_text() for path in files} == {"my edit"}
    assert all(path.with_stem(f"{path.stem}-2").exists() for path in files)


def test_a_users_table_is_kept_beside_a_report_and_in_a_result_folder(cli, quick_town):
    put("raids.csv", RAIDS)
    for runs, name in ((2, "a.html"), (3, "b.html")):
        balance.report(balance.simulate(quick_town, runs=runs), name, csv=True)
    assert [len(Path(name).read_bytes().splitlines()) for name in ("runs.csv", "runs-2.csv")] == [3, 4]
    cli(line := f"run {QUICK} --runs 2 --out here")
    put("here/raids.csv", RAIDS)
    cli(line)
    assert [path.read_text() for path in (Path("raids.csv"), *Path("here").glob("*.csv"))] == [RAIDS] * 2
    with pytest.raises(balance.InputError, match="left as it is"):
        balance.report(balance.read("here"), "raids.csv")


def test_validate_keeps_its_own_input(cli):
    put("raids.csv", RAIDS)
    cli("validate raids.csv --runs 2 --out here")
    put("here/raids.csv", RAIDS)
    cli("validate here/raids.csv --runs 2 --out here")
    assert Path("here/raids.csv").read_text() == RAIDS


def test_other_work_of_the_same_name_gets_its_own_folder(cli, tmp_path):
    for folder, raids in (("a", RAIDS), ("b", "size,loss_points\n28,0\n")):
        put(f"{folder}/raids.csv", raids)
        put(f"{folder}/gate.toml", GATE)
    for line in ("validate {}/raids.csv --runs 2 --json", "check {}/gate.toml --json"):
        first, second, again = (json.loads(cli(line.format(name)).stdout)["report"] for name in "aba")
        assert first == again != second
    for folder, number in (("a", 1), ("b", 2)):
        balance.forecast(balance.load("colony/town", {"colony.step": number}), out=True)
        world(tmp_path / folder / "world", colony(1), colony(2, raidhistory=[raid(2, 1.0)] * number))
        cli(f"run {folder}/world --runs 2 --set nights=5")
    assert [len(list(Path("reports").glob(name))) for name in ("*forecast*", "world*")] == [2, 2]


def test_replays_of_two_results_share_a_folder(tmp_path, quick_town):
    results = [balance.simulate(quick_town, runs=1, seed=seed) for seed in (1, 2)]
    pages = [balance.replay(result, 0, out=tmp_path).files["page"].name for result in results]
    assert pages == ["replay-0.html", "replay-0-2.html"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: '{\n  // my pack\n  "name": "x"\n}\n',
        lambda text: f"// raised for the winter update\n{text}",
        lambda text: text.replace('"game"', '"why": "winter", "game"'),
        lambda text: text.replace('"a": {', '"of another gate": {'),
        lambda text: text.replace('"format": 1', '"format": 2'),
    ],
    ids=["other JSON", "comment", "added key", "other gate", "later format"],
)
def test_an_update_replaces_only_this_gates_baseline(cli, edit):
    put("gate.toml", GATE)
    cli("check gate.toml --update")
    cli("check gate.toml --update --seed 2")
    put("base.json", text := edit(Path("base.json").read_text()))
    assert "left as it is" in cli("check gate.toml --update", 2).stderr
    assert Path("base.json").read_text() == text


def test_show_writes_files_in_utf8_and_keeps_them_once_edited(cli):
    put("coin.py", COIN + "\n")
    cli("show coin.py --set bias=0.25 --out sub/mine.toml")
    assert balance.load("sub/mine.toml")["bias"] == 0.25
    cli("show colony/town --set nights=7 --out town.json")
    assert json.loads(Path("town.json").read_bytes())["nights"]["value"] == 7
    cli("show --csv monsters --out monsters.csv")
    assert Path("monsters.csv").read_bytes().endswith(cli("show --csv monsters").stdout_bytes)
    assert "--toml, --json" in cli("show colony --out town.txt", 2).stderr
    put("sub/mine.toml", "# my edit")
    assert "has been changed" in cli("show coin.py --out sub/mine.toml", 2).stderr


@pytest.mark.skipif(os.name != "posix", reason="takes away POSIX locks")
def test_a_drive_without_locks_works_and_still_keeps_a_second_writer_out(cli, monkeypatch):
    from balance.run import store
    from balance.run.manifest import read_manifest

    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr("fcntl.flock", no_locks)
    cli(line := f"run {QUICK} --runs 2")
    folder = Path("reports/colony-town")
    with store.claim(folder, read_manifest(folder)):
        assert "If none is, delete" in cli(line, 2).stderr
    cli(line)


def test_a_summary_fits_githubs_limit():
    text = to_markdown([Section("The gate FAILED", [Table(["Check"], [["ж" * 300]] * 3000)])])
    assert 900_000 < len(text.encode()) <= 2**20
    assert text.startswith("## The gate FAILED\n\nThis summary is cut short")
    assert text.endswith("ж |\n")
