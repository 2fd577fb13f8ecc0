"""A game in one file, outside the checkout, through every command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

import balance
from balance import InputError

SOURCE = (Path(__file__).parents[2] / "examples/outpost.py").read_text()
RETURN = 'return {"survived": standing, "lasted": lasted, "raids": raids}'


@pytest.fixture
def game(cli, tmp_path):
    """Writes outpost.py, with each old text replaced by the new."""

    def write(*edits):
        text = SOURCE
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "outpost.py").write_text(text)
        return "outpost.py"

    write()
    return write


def survival(breach_chance, days=100):
    return (1 - 0.25 * breach_chance) ** days


def test_a_run_finds_the_exact_survival_curve(game):
    result = balance.simulate(game(), runs=20_000)
    curve = result.timeline.query("quantity == 'survival'").set_index("time")["mean"]
    assert curve.to_dict() == pytest.approx({day: survival(0.02, day) for day in range(101)}, abs=0.012)
    assert list(result.summary().index) == ["survival", "lasted", "raids"]


def test_it_keeps_the_contract(game):
    balance.testing.check_game(game())


def test_a_model_written_as_a_loop_keeps_it_too(game):
    loop = 'return {"gain": [rng.normal() for rng in batch.generators()], '
    loop += '"whole": [1 if run % 7 else 0.5 for run in batch.runs]}'
    balance.testing.check_game(game(RETURN, loop))
    assert balance.simulate("outpost.py", runs=500).summary().loc["gain", "low"] < 0


def test_run_show_and_report(game, cli, tmp_path):
    assert "survival" in cli("run outpost.py --runs 50 --set days=30 --csv").stdout
    page = (tmp_path / "reports/outpost/report.html").read_text("utf-8")
    assert "of runs survive" in page
    assert "breach_chance" in page
    assert "The chance that a raid gets in." in cli("show outpost.py").stdout
    (tmp_path / "copy.toml").write_bytes(cli("show outpost.py --set days=7 --toml").stdout_bytes)
    assert balance.load("copy.toml") == balance.load("outpost.py", {"days": 7})
    assert "no exact forecast" in cli("forecast outpost.py", 2).stderr
    assert "survived" in cli("replay reports/outpost 0").stdout


def test_sweep_compare_and_sensitivity(game, cli):
    swept = json.loads(cli("sweep outpost.py --grid breach_chance=0,0.04 --runs 2000 --json").stdout)[
        "summary"
    ]
    found = [row["estimate"] for row in swept if row["metric"] == "survival"]
    assert found == pytest.approx([1, survival(0.04)], abs=0.04)
    paired = json.loads(cli("compare outpost.py --change breach_chance=0.04 --runs 2000 --json").stdout)
    assert paired["metrics"]["survival"]["difference"] == pytest.approx(
        survival(0.04) - survival(0.02), abs=0.04
    )
    (row,) = json.loads(cli("sensitivity outpost.py --runs 1000 --samples 0 --json").stdout)["tornado"]
    assert row["swing"] == pytest.approx(survival(0.01) - survival(0.05), abs=0.06)


def test_a_gate_catches_an_edit_and_points_at_the_code(game, cli, tmp_path):
    (tmp_path / "gate.toml").write_text(
        'baseline = "b.json"\n[scenarios.usual]\nextends = "outpost.py"\n'
        '[[checks]]\nscenario = "usual"\nmetric = "survival"\ntolerance = 0.1\n'
    )
    cli("check gate.toml --update")
    cli("check gate.toml --strict --seed 2")
    game("< scenario.breach_chance", "< 3 * scenario.breach_chance")
    assert "the game's code" in " ".join(cli("check gate.toml", 1).stdout.split())


def test_a_tuned_scenario_loads_from_its_own_folder(game, cli, tmp_path):
    (tmp_path / "tuning.toml").write_text(
        '[scenarios.usual]\nextends = "outpost.py"\n[vary]\nbreach_chance = [0.02, 0.01, 0.002]\n'
        '[[targets]]\nmetric = "survival"\nmin = 0.9\n'
    )
    answer = json.loads(cli("tune tuning.toml --json").stdout)
    assert answer["met"]
    assert balance.load(answer["files"][0])["breach_chance"] == 0.002


def test_two_versions_with_equal_values_are_compared(game):
    old = balance.load(game())
    new = balance.load(game("< scenario.breach_chance", "< 2 * scenario.breach_chance"))
    studies = [
        balance.compare(*(balance.simulate(one, runs=2000) for one in (old, new))),
        balance.compare(old, new, runs=2000),
        balance.read(balance.compare(old, new, runs=2000, out="here").folder),
    ]
    for study in studies:
        assert study.summary().loc["survival", "difference"] == pytest.approx(
            survival(0.04) - survival(0.02), abs=0.04
        )
    with pytest.raises(InputError, match="different metrics"):
        balance.compare(old, game('"raids":', '"attacks":'))


def test_stored_results_open_without_the_game_and_run_none_of_it(game, tmp_path):
    game("import balance", "import balance\nopen('ran', 'w').close()")
    made = balance.simulate("outpost.py", runs=40, out="run")
    balance.sweep("outpost.py", {"days": [5, 6]}, runs=5, out="sweep")
    (tmp_path / "ran").unlink()
    code = "import balance; [balance.report(balance.read(name)) for name in ('run', 'sweep')]"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert not (tmp_path / "ran").exists()

    (tmp_path / "outpost.py").unlink()
    stored = balance.read("run")
    assert_frame_equal(stored.summary(), made.summary())
    assert (stored.scenario.days, stored.scenario) == (100, made.scenario)
    assert balance.report(stored).read_text("utf-8") == balance.report(made, "again.html").read_text("utf-8")
    with pytest.raises(InputError, match="does not hold the code"):
        balance.simulate(stored.scenario)


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (
            ("raids += raided", "raids += raidid"),
            r"outpost.py, line 20: NameError.* The line is: raids \+= raidid",
        ),
        (("raids += raided", "raids += raided)"), r"outpost.py, line 20, column \d+: unmatched"),
        (("import numpy", "import nompy"), "outpost.py, line 1: ModuleNotFoundError"),
        (('"raid", day', '"raid", day / 2'), "line 18: an occasion is a whole number"),
        ((RETURN, "return standing"), "line 12: it returned array"),
        ((RETURN, "pass"), "it returned None"),
        ((": raids}", ": raids[1:]}"), "the column 'raids' has 3 values, but the batch has 4"),
        ((": raids}", ": raids.sum()}"), "the column 'raids' has a single value"),
        ((": raids}", ": raids * np.inf + np.inf}"), "'raids' is infinite in run 0"),
        ((": raids}", ": np.random.default_rng().random(len(batch))}"), "'raids' changed when the runs"),
        ((": raids}", ": raids - raids.mean() + len(batch)}"), "'raids' changed when the runs"),
        (
            (": raids}", ": raids} | ({'late': raids} if batch.runs[0] > 4 else {})"),
            "returned the key 'late'",
        ),
        ((": standing,", ": 1 * standing,"), "'survived' must hold true or false"),
        (('"raids":', '"run":'), "'run' needs another name"),
        (
            ('horizon="days"', 'horizon="day"'),
            "line 12: the horizon 'day' is no parameter. Did you mean 'days'",
        ),
        (('(Outpost, horizon="days")', ""), r"line 12: .*@balance.simulator\(MyScenario\)"),
        (('@balance.simulator(Outpost, horizon="days")', ""), "defines no game"),
        (("chosen(100,", "chosen(...,"), "days is missing"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_pointed_at(game, edits, message):
    with pytest.raises(InputError, match=message):
        balance.simulate(game(*edits), runs=10, batch_size=5)


def test_a_missing_file_is_named_with_the_file_that_asks_for_it(game, cli, tmp_path):
    (tmp_path / "hard.toml").write_text('extends = "gone.py"')
    assert "hard.toml: extends 'gone.py': no such file" in cli("run hard.toml", 2).stderr
    assert "Did you mean 'outpost.py'" in cli("run outpost", 2).stderr
