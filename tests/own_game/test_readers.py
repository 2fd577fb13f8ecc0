"""The game of docs/readers.md, installed, reads its files as the built-in games do."""

import re
import subprocess
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import balance
from balance.game import registry

PAGE = Path(__file__).parents[2] / "docs" / "readers.md"


@pytest.fixture
def levels(tmp_path, monkeypatch):
    (tmp_path / "keep.py").write_text(
        re.search(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)[1]
    )
    monkeypatch.syspath_prepend(tmp_path)
    points = {
        name: EntryPoint(name, value, "")
        for name, value in [("broken", "gone:Game"), ("defence", "keep:Defence")]
    }
    monkeypatch.setattr(registry, "_installed", lambda: points)
    (tmp_path / "act1.levels").write_text('[{"walls": 2}, {"walls": 3, "archers": 10}]')
    return tmp_path / "act1.levels"


def test_each_case_of_a_file_is_a_scenario(levels):
    cases = balance.variants(levels)
    assert {name: (one.name, one.walls, one.archers) for name, one in cases.items()} == {
        "1": ("act1, level 1", 2, 5),
        "2": ("act1, level 2", 3, 10),
    }
    assert cases["2"].origins == {"walls": "act1.levels", "archers": "act1.levels"}
    with pytest.raises(balance.InputError, match="holds 2 levels: 1 and 2"):
        balance.load(levels)
    with pytest.raises(balance.InputError, match="has no level 3"):
        balance.load(levels, colony=3)


def test_another_case_leaves_nothing_of_the_first(levels):
    file = levels.with_name("mine.toml")
    file.write_text('extends = "act1.levels"\nlevel_id = 2\nwalls = "+=1"')
    assert balance.load(file).values() == {"walls": 4, "archers": 10}
    assert balance.load(file, colony=1).values() == {"walls": 3, "archers": 5}


def test_a_key_lays_a_file_over_a_scenario_and_tells_its_game(levels):
    file = levels.with_name("mine.toml")
    file.write_text('level_file = "act1.levels"\narchers = 7')
    assert balance.load(file).values() == {"walls": 2, "archers": 7}


def test_a_sweep_covers_every_case(levels):
    study = balance.sweep(levels, runs=300, jobs=1)
    assert list(study.cells["level_id"]) == [1, 2]
    assert [one.runs["survived"].mean() for one in study] == [pytest.approx(1 / 3, abs=0.1), 1]


def test_loading_imports_only_the_game_that_it_needs(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "kingdom"')
    code = "import balance, sys; balance.load('mine.toml'); assert 'balance.games.colony' not in sys.modules"
    subprocess.run(
        [sys.executable, "-c", code.replace("mine.toml", (tmp_path / "mine.toml").as_posix())], check=True
    )
