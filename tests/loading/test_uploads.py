"""An upload is read as data: it is never run, and no path in it is followed."""

import json
import sys
import zipfile

import pytest

import balance
from balance.loading.paths import Upload

TRAP = "import pathlib; pathlib.Path('ran').touch()\ndef play(): return 1\n"


@pytest.fixture(autouse=True)
def neighbours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.py").write_text(TRAP)
    (tmp_path / "other.toml").write_text("nights = 5\n")
    (tmp_path / "troll.csv").write_text("monster,hp\ntroll,700\n")
    (tmp_path / "settings.toml").write_text("[combat]\nmaxBarbarianSize = 60\n")
    (tmp_path / "plugin").mkdir()
    (tmp_path / "plugin/plugin.json").write_text("{}")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("game.py", TRAP),
        ("GAME.PY", TRAP),
        ("a.toml", f"[program]\ncommand = {json.dumps([sys.executable, 'trap.py'])}\n"),
        ("a.toml", 'extends = "trap.py"'),
        ("a.toml", 'extends = "trap.py:play"'),
        ("a.txt", 'extends = "other.toml"'),
        ("a.toml", 'extends = "colony/../other.toml"'),
        ("a.toml", 'extends = "colony"\nserver_file = "settings.toml"'),
        ("a.toml", 'sheets.monsters = "troll.csv"'),
        ("a.toml", 'extends = "kingdom"\n"sheets.monsters" = "troll.csv"'),
        ("a.toml", 'extends = "kingdom"\nplugins = ["plugin"]'),
    ],
)
def test_code_and_paths_are_refused(name, text, tmp_path):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(balance.InputError, match=r"never run|may name no file"):
        balance.load(Upload(path))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("member", ["game.py", "../game.py"])
def test_code_in_an_archive_is_not_run(member, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "pack.zip", "w") as archive:
        archive.writestr(member, TRAP)
        archive.writestr("scenario.toml", 'extends = "game.py"')
    with pytest.raises(balance.InputError, match="is an archive, but not"):
        balance.load(Upload(path))
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / member).exists()


def test_data_reads_as_it_does_when_it_is_named(tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "colony/town"\nnights = 7\n')
    for name in ("mine.toml", "other.toml", "troll.csv", "settings.toml"):
        assert balance.load(Upload(tmp_path / name)) == balance.load(name)
