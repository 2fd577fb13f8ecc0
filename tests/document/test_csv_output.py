import csv

import pandas as pd
import pytest

from balance.core.writing import write_output
from balance.document.csv_output import csv_file


def written(path, *frames):
    write_output(path, csv_file(frames))
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "\t=1", "\r=1"])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_never_becomes_a_formula(tmp_path, text, dtype):
    header, row = written(tmp_path / "a.csv", pd.DataFrame({text: pd.Series([text], dtype=dtype)}))
    assert header == row
    assert row[0].strip().startswith("'")
    assert row[0].replace("'", "") == text


def test_nor_does_it_where_semicolons_separate_cells(tmp_path):
    assert written(tmp_path / "a.csv", pd.DataFrame({"name": ["a;=1"]}))[1] == ["a;'=1"]


def test_numbers_stay_numbers_and_frames_share_one_header(tmp_path):
    frame = pd.DataFrame({"change": [-1.5, None], "value": [-3, "Тролль"]}, pd.Index([7, 8], name="run"))
    rows = [["7", "-1.5", "-3"], ["8", "", "Тролль"]]
    assert written(tmp_path / "a.csv", frame, frame) == [["run", "change", "value"], *rows, *rows]
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_failure_leaves_the_old_file(tmp_path):
    def failing():
        yield pd.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_output(tmp_path / "a.csv", csv_file(failing()))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
