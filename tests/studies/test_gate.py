import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import balance
from balance.views.gate import reproduction
from benchmarks.gate_power import measure

HEAD = """
runs = 200
baseline = "baseline.json"
[scenarios.town]
extends = "colony/town"
nights = 100
battle.fixed_losses = 0.1
"""
HORDE = '[[checks]]\nscenario = "town"\nmetric = "mean_horde"\ntolerance = 0.5\n'


def gap_check(limits):
    return f'[[checks]]\nscenario = "town"\nmetric = "mean_gap"\n{limits}\n'


@pytest.fixture
def gate(cli):
    """Writes the gate file, and checks it."""

    def check(text, options="", code=0):
        Path("gate.toml").write_text(text)
        return cli(f"check gate.toml --out out {options}", code)

    return check


def test_an_unchanged_project_passes_with_the_same_output_every_time(gate):
    gate(HEAD + HORDE, "--update")
    assert "1 pass, 0 fail" in (first := gate(HEAD + HORDE).stdout)
    assert gate(HEAD + HORDE, "--jobs 1").stdout == first


def test_the_baseline_is_small_and_stable_and_holds_what_it_should(gate):
    gate(HEAD + HORDE, "--update")
    first = Path("baseline.json").read_text()
    gate(HEAD + HORDE, "--update --jobs 1")
    assert Path("baseline.json").read_text() == first
    assert len(first) < 10_000
    town = json.loads(first)["scenarios"]["town"]
    assert set(town["metrics"]["mean_horde"]) == {"estimate", "standard_error", "runs", "least", "most"}
    assert town["scenario"]["server.max_raiders"] == 80


def test_update_adds_runs_for_a_tighter_tolerance_or_refuses(gate):
    def runs():
        return json.loads(Path("baseline.json").read_text())["scenarios"]["town"]["metrics"]["raids"]["runs"]

    gate(HEAD + HORDE, "--update")
    loose = runs()
    gate(HEAD + HORDE.replace("0.5", "0.06"), "--update")
    assert (tight := runs()) >= 2 * loose
    assert "It would take about" in gate(HEAD + HORDE.replace("0.5", "0.001"), "--update", 2).stderr
    assert runs() == tight


def test_a_failure_says_what_changed_and_how_to_reproduce_it(gate, cli):
    gate(HEAD + HORDE, "--update")
    Path("baseline.json").write_text(Path("baseline.json").read_text().replace('"ruleset": ', '"ruleset": 9'))
    shown = gate(HEAD + "server.raid_difficulty = 7\n" + HORDE, code=1).stdout
    for text in (
        shown,
        *(Path("out", name).read_text("utf-8") for name in ("summary.md", "junit.xml", "report.html")),
    ):
        assert "server.raid_difficulty, from 5 to 7" in text
        assert "ruleset version, from 9" in text
        assert "Raiders announced per raid: from 17." in text
        assert "balance check gate.toml --seed=1 --only=town" in text
    assert ElementTree.parse("out/junit.xml").getroot().get("failures") == "1"
    assert "FAIL" in cli("check gate.toml --seed=1 --only=town", 1).stdout


@pytest.mark.parametrize(("limits", "code"), [("min = 13\nmax = 14", 0), ("max = 13", 1), ("min = 14", 1)])
def test_a_band_round_the_exact_gap_needs_no_baseline(gate, limits, code):
    assert json.loads(gate(HEAD + gap_check(limits), "--json", code).stdout)["passed"] == (code == 0)


def test_a_limit_at_the_true_value_is_inconclusive_and_fails_only_when_strict(gate):
    text = HEAD + "max_runs = 800\n" + gap_check("max = 13.5995")
    (row,) = json.loads(gate(text, "--json").stdout)["checks"]
    assert (row["verdict"], row["runs"]) == ("inconclusive", 800)
    assert row["runs_needed"] > 800
    assert ElementTree.parse("out/junit.xml").find("testsuite").get("skipped") == "1"
    assert "It would take about" in gate(text, "--strict", 1).stdout
    assert ElementTree.parse("out/junit.xml").getroot().get("failures") == "1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD, "no checks"),
        (HEAD + HORDE.replace("mean_horde", "mean_hord"), "Did you mean 'mean_horde'"),
        (HEAD + HORDE.replace('"town"', '"twon"'), "Did you mean 'town'"),
        (HEAD + HORDE.replace("tolerance", "tolerence"), "tolerance'"),
        (HEAD + HORDE, "does not exist. To start one, write it with: balance check gate.toml --update"),
        (HEAD.replace('baseline = "baseline.json"', "") + HORDE, "needs a baseline"),
        (HEAD + gap_check(""), "give either a tolerance"),
        (HEAD + gap_check("min = 5\nmax = 4"), "min = 5 is above max = 4"),
        (HEAD + gap_check("max = nan"), "a number"),
        (HEAD + gap_check("max = 95").replace("mean_gap", "survival"), "write 95 % as 0.95"),
        (HEAD.replace("nights = 100", "nights = 5") + gap_check("max = 20"), "mean_gap has no data"),
    ],
)
def test_a_gate_never_passes_by_accident(gate, text, cause):
    assert cause in gate(text, code=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format"', '<<<<<<< "format"', "is corrupt"),
        ('"standard_error": 0.0,', '"standard_error": NaN,', "is corrupt"),
        ('"town": {', '"city": {', "lacks the scenario 'town'"),
        ('"mean_horde"', '"other"', "lacks mean_horde"),
        ('"format": 1', '"format": 2', "Upgrade"),
    ],
)
def test_a_bad_baseline_is_an_error(gate, old, new, cause):
    gate(HEAD + HORDE, "--update")
    Path("baseline.json").write_text(Path("baseline.json").read_text().replace(old, new))
    assert cause in gate(HEAD + HORDE, code=2).stderr


def test_update_leaves_another_file_alone(gate):
    Path("baseline.json").write_text('{"name": "my package"}')
    assert "is not a baseline" in gate(HEAD + HORDE, "--update", 2).stderr
    assert Path("baseline.json").read_text() == '{"name": "my package"}'


def test_names_stay_text_in_every_output(gate):
    name = "<b>a</b> | *b* [c](d) `e` ``` [/red] $f$ _g_ & \x1b[2J"
    text = (
        (HEAD + gap_check("max = 1"))
        .replace("scenarios.town", f"scenarios.{json.dumps(name)}")
        .replace('"town"', json.dumps(name))
    )
    shown, plain = gate(text, code=1).stdout, name.replace("\x1b", " ")
    assert plain in shown
    assert "<b>a" not in Path("out/report.html").read_text("utf-8")
    assert ElementTree.parse("out/junit.xml").find("testsuite").get("name") == plain
    tokens = MarkdownIt("commonmark").enable("table").parse(Path("out/summary.md").read_text("utf-8"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text"}
    assert plain in [child.content for child in inline]


def test_the_gate_neither_flakes_nor_misses():
    verdicts = measure(trials=20, reference_runs=30_000)
    assert verdicts["unchanged"]["pass"] >= 18
    assert verdicts["unchanged"]["fail"] <= 1
    assert min(verdicts["mean_gap"]["fail"], verdicts["no_heavy_loss"]["fail"]) >= 18


@pytest.mark.parametrize("name", ["pyproject.toml", "README.md"])
def test_update_leaves_a_file_alone_that_merely_names_the_package(gate, name):
    Path(name).write_text(text := 'dependencies = ["raid-balance"]\n')
    assert "is not a baseline" in gate(HEAD.replace("baseline.json", name) + HORDE, "--update", 2).stderr
    assert Path(name).read_text() == text


def test_an_impossible_name_for_the_baseline_is_refused(gate):
    done = gate(HEAD.replace("baseline.json", r"a\u0000b") + HORDE, "--update", 2)
    assert "not a possible name" in done.stderr


@pytest.mark.parametrize("damage", [{"standard_error": 1e200}, {"runs": 10**400}], ids=["error", "runs"])
def test_an_absurd_figure_in_the_baseline_is_corruption(gate, damage):
    gate(HEAD + HORDE, "--update")
    baseline = json.loads(Path("baseline.json").read_text())
    baseline["scenarios"]["town"]["metrics"]["mean_horde"] |= damage
    Path("baseline.json").write_text(json.dumps(baseline))
    assert "is corrupt" in gate(HEAD + HORDE, code=2).stderr


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ('[[checks]]\nscenario = "town"\nmetric = "Cap_Share"\nmax = 1\n', "can never fail. Write 1 % as"),
        (gap_check("min = 0"), "can never fail"),
        (
            '[scenarios.idle]\nextends = "colony"\n' + gap_check("min = 5"),
            "no check names the scenario 'idle'",
        ),
        ('server_file = "server.toml"\n' + gap_check("min = 5"), "from the sky are not modelled"),
    ],
)
def test_a_pass_that_proves_less_than_it_seems_says_so(gate, text, warning):
    Path("server.toml").write_text("[combat]\nskyraiders = true\nraidDifficulty = 5\n")
    assert warning in gate(HEAD + text).stderr
    assert warning in Path("out/summary.md").read_text("utf-8")


def test_a_failure_found_in_python_is_reproduced_by_its_command(gate, cli):
    gate(HEAD + HORDE, "--update")
    result = balance.check("gate.toml", overrides={"world": {"difficulty": "hard"}})
    assert not result.passed
    cli(reproduction(result, result.trials[0]).text.removeprefix("balance "), 1)


def test_a_baseline_figure_from_a_handful_of_runs_holds_no_tolerance(gate):
    rare = HEAD.replace("nights = 100", "nights = 22")  # 1 run in 16 has a gap, and always of 11
    gate(rare + HORDE.replace("mean_horde", "survival"), "--update")
    assert "lacks mean_gap, from enough runs" in gate(rare + gap_check("tolerance = 1"), code=2).stderr
