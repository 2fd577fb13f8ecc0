"""Every kind of page answers on its first screen and fits a phone, and the terminal answers before any drawing."""

import html
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import balance
from balance.document.blocks import Section, Table
from balance.document.page import Page
from tests.games.colony.readers import saves
from tests.layout import DESKTOP, PHONE, in_chromium, in_firefox

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = {"runs": 30, "jobs": 1}


@pytest.fixture(scope="module")
def town():
    return balance.load("colony/town", {"nights": 60})


@pytest.fixture(scope="module")
def studies(town, tmp_path_factory):
    raids = [saves.raid(3, 1.0, losses=nth % 2, tick=300_000 * nth) for nth in range(1, 25)]
    colonies = [saves.colony(one, raidhistory=raids[: 24 * (one == 1)]) for one in range(1, 10)]
    world = saves.world(tmp_path_factory.mktemp("world"), *colonies, mod="1.1.806-1.21.1")
    grid = {"server.raid_difficulty": range(1, 8), "server.max_raiders": range(10, 80, 10)}
    scenarios = {"town": {"extends": "colony/town", "nights": 60}}
    limits = [{"metric": "mean_horde", "max": 12}, {"metric": "survival", "min": 0.5}]
    roster = EXAMPLES / "roster.py"
    return {
        "colony": balance.simulate(balance.load("colony", {"world.difficulty": "hard"}), **QUICK),
        "kingdom": balance.simulate(balance.load("kingdom", {"minutes": 15}), runs=4, jobs=1),
        "own game": balance.simulate(EXAMPLES / "hoard.py", **QUICK),
        "server": balance.sweep(world, overrides={"nights": 60}, runs=5, jobs=1),
        "validate": balance.validate(world, colony=1, runs=1),
        "compare": balance.compare(town, town.changed({"server.raid_difficulty": 10}), **QUICK),
        "sweep": balance.sweep(town, grid, runs=3, jobs=1),
        "advise": balance.advise(town, steps=1, **QUICK),
        "tabulate": balance.tabulate(town, runs=5, jobs=1),
        "gate": balance.check({"scenarios": scenarios, "checks": limits}, **QUICK),
        "tune": balance.tune(
            {"scenarios": scenarios, "vary": {"server.max_raiders": [6, 12]}, "targets": limits[:1]}, **QUICK
        ),
        "sensitivity": balance.sensitivity(
            town,
            metric="mean_horde",
            vary=["server.raid_difficulty", "rules.player_bonus"],
            samples=0,
            **QUICK,
        ),
        "matchups": balance.matchups(roster, sides=("a", "b"), win="a_wins", **QUICK),
        "playtests": balance.validate(EXAMPLES / "roster-playtests.csv", scenario=roster, **QUICK),
    }


@pytest.fixture(scope="module")
def pages(studies, town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    balance.forecast(town, out=folder / "forecast")
    written = {kind: balance.report(study, folder / f"{kind}.html") for kind, study in studies.items()}
    for kind in ("colony", "kingdom"):
        written[f"{kind} replay"] = balance.replay(studies[kind], "worst", out=folder).files["page"]
    return written | {"forecast": folder / "forecast/report.html"}


@pytest.mark.parametrize("start", [in_chromium, in_firefox])
def test_every_page_answers_on_its_first_screen_and_fits_a_phone(start, pages):
    with start() as measure:
        for kind, path in pages.items():
            for screen in (PHONE, DESKTOP):
                found = measure(path, screen)
                assert 0 < found["answer_end"] <= screen[1], kind
                assert 0 < found["picture_end"] <= screen[1], kind
                assert found["smallest_text"] >= 11, kind
                assert found["length"] <= 12_000, kind
                assert (found["cut"], found["overlapping"]) == ([], []), kind


def test_a_page_of_very_many_sections_and_rows_stays_short(tmp_path):
    table = Table(["Name", "Meaning", "Size"], [["a_rather_long_key.of_many_words", "Some words", 440]] * 500)
    sections = [Section(f"Case {one}", [table.head(500 if one < 3 else 2)]) for one in range(300)]
    (path := tmp_path / "long.html").write_text(
        Page("Long", ["Yes."], sections=lambda: sections).html(), "utf-8"
    )
    with in_chromium() as measure:
        found = measure(path, PHONE)
    assert found["length"] < 8_000
    assert found["cut"] == []


def test_no_answer_has_a_raw_key_or_a_cell_s_number(studies):
    for kind, study in studies.items():
        page = study.page()
        assert 1 <= len(page.answer) <= 2, kind
        assert not re.search(r"\w_\w|[a-z]\.[a-z]|\bcells?\b|\bpts\b|\bnan\b", " ".join(page.answer)), kind


def test_a_run_says_what_was_simulated_on_an_axis_that_shows_what_happens(studies):
    result = studies["colony"]
    assert result.page().title == "A hamlet growing to 220 citizens and 40 guards, on hard"
    safe = balance.simulate(balance.load("colony", {"nights": 150}), runs=200, jobs=1)
    bottom, top = safe.page().figure().axes[0].get_ylim()
    assert 0.7 < bottom < safe.estimate("no_heavy_loss").low < 1 < top < 1.02


@pytest.mark.parametrize(("before", "after", "word"), [(0.0, 0.2, "Worse"), (0.2, 0.0, "Better")])
def test_a_comparison_names_the_change_and_judges_it_by_losses(town, before, after, word):
    sides = (town.changed({"battle.fixed_losses": losses}) for losses in (before, after))
    page = balance.compare(*sides, **QUICK).page()
    assert page.title == f"Fixed losses from {before:g} to {after:g}"
    assert page.answer[0].startswith(
        f"{word}: colonies with no heavy loss, from {100 - 500 * before:g} % to {100 - 500 * after:g} %"
    )


def test_a_comparison_lists_losses_before_loot(studies):
    names = [row[0] for row in studies["compare"].page().sections()[0].blocks[0].rows]
    assert names.index("Guards killed in all") < names.index("Weapons dropped in all")


def test_a_sweep_in_which_no_raid_came_gives_the_reason_first(town):
    calm = balance.sweep(
        town.changed({"world.difficulty": "peaceful"}), {"colony.step": [1, 9]}, runs=2
    ).page()
    assert calm.answer[0] == "No raid came in 60 nights, because the world is on peaceful."
    mixed = balance.sweep(town, {"server.raids_enabled": [True, False]}, runs=2).page()
    assert mixed.answer[1].startswith(
        "In 1 of the 2 settings, no raid came in 60 nights, because raids are switched off"
    )


WATCHED = """
import os, sys
from balance.cli import app

class Watcher:
    def find_spec(self, name, *_):
        if name == "matplotlib":
            os.write(1, b"DRAWING\\n")  # past the buffer, where an unflushed answer would wait

sys.meta_path.insert(0, Watcher())
app()
"""


@pytest.mark.parametrize(
    "line",
    [
        "run colony --runs 5",
        "tabulate colony/hamlet --runs 2",
    ],
)
def test_the_answer_is_printed_before_matplotlib_is_imported(line, tmp_path):
    words = [sys.executable, "-c", WATCHED, *line.split(), "--jobs", "1", "--out", tmp_path]
    buffered = os.environ | {"PYTHONUNBUFFERED": "", "PYTHONIOENCODING": "utf-8"}
    before, after = subprocess.check_output(words, encoding="utf-8", env=buffered).split("DRAWING\n")
    assert "seed 1." in before
    assert after.startswith("Report: ")


def test_many_warnings_are_summed_up_after_the_answer(cli, tmp_path):
    saves.world(tmp_path / "world", saves.colony(1))
    notes = balance.load("world").notes
    lines = cli("run world --runs 2 --set nights=30 --out here").output.splitlines()
    assert lines[0].startswith("A colony of 10 citizens")
    assert lines[-6] == f"{len(notes)} warnings, which the report gives in full:"
    assert lines[-2] == f"  And {len(notes) - 3} more."
    page = html.unescape((tmp_path / "here/report.html").read_text("utf-8"))
    assert all(note in page for note in notes)
