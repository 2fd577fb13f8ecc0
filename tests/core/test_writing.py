"""The rule for replacing a file."""

import errno
from pathlib import Path, PureWindowsPath

import pytest

from balance import InputError
from balance.core.writing import file_stem, last_output, refuse_reserved, write_output


def test_our_own_unchanged_file_is_replaced(tmp_path):
    path = tmp_path / "a.csv"
    assert [write_output(path, text, "work") for text in ("one", "two")] == [path, path]
    assert path.read_text() == "two"


def users_own(path):
    path.write_text("mine")


def edited(path):
    write_output(path, "ours", "work")
    path.write_text("mine")


def of_other_work(path):
    write_output(path, "mine", "other work")


def with_a_damaged_receipt(path):
    write_output(path, "mine", "work")
    (path.parent / ".balance/a.csv.json").write_text("[1")


@pytest.mark.parametrize("make", [users_own, edited, of_other_work, with_a_damaged_receipt])
def test_any_other_file_is_kept(tmp_path, make, caplog):
    make(path := tmp_path / "a.csv")
    with pytest.raises(InputError, match="left as it is"):
        write_output(path, "new", "work", exact=True)
    assert [write_output(path, text, "work").name for text in ("new", "newer")] == ["a-2.csv"] * 2
    assert {one.name: one.read_text() for one in tmp_path.iterdir() if one.is_file()} == {
        "a.csv": "mine",
        "a-2.csv": "newer",
    }
    assert last_output(path).name == "a-2.csv"
    assert "the new one is a-2.csv" in caplog.text


def test_a_csv_that_excel_holds_open_does_not_cost_the_report(cli, tmp_path, monkeypatch):
    cli("run colony/town --set nights=20 --runs 3 --csv --out here")
    replace = Path.replace

    def as_on_windows(self, target):
        if target.name == "runs.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert "open in another program" in cli("run colony/town --set nights=20 --runs 5 --out here").stderr
    assert "5 runs" in (tmp_path / "here/report.html").read_text(encoding="utf-8")
    assert len((tmp_path / "here/runs-2.csv").read_bytes().splitlines()) == 1 + 5


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("aux", "_aux"),
        ("CON", "_CON"),
        ("lpt1.old", "_lpt1.old"),
        ("console", "console"),
        ("town.", "town"),
        ("x" * 59 + ".y", "x" * 59),
        ("...", "results"),
    ],
)
def test_a_name_that_we_choose_works_on_windows(name, stem):
    assert file_stem(name) == stem


@pytest.mark.parametrize("name", ["aux", r"C:\out\NUL.txt", r"town.\run", "town "])
def test_windows_refuses_a_reserved_name_that_the_user_gives(name):
    refuse_reserved(PureWindowsPath(r"..\auxiliary\v1.2"), windows=True)
    with pytest.raises(InputError, match="Windows does not allow"):
        refuse_reserved(PureWindowsPath(name), windows=True)
