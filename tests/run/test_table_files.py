"""The files that a study's cells share."""

import json
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import balance
from balance.run import table_files

STORED = Path(__file__).parents[1] / "stored"


def ragged(kind=0, rng=None):
    """A game whose columns, their types and its tables differ from cell to cell."""
    roll = int(rng.integers(6))
    extras = [
        {"score": roll},
        {"score": roll / 4, "log": [{"hit": roll}] * roll},
        {"score": f"d{roll}", "odd": True},
    ]
    return {"roll": roll} | extras[kind]


def assert_same_cells(stored, played):
    for one, other in zip(stored, played, strict=True):
        assert one.tables == other.tables
        for table in one.tables:
            assert_frame_equal(one.table(table), other.table(table), check_exact=True)
        assert_frame_equal(one.timeline, other.timeline, check_exact=True)


def rows_by_cell(folder, table="runs"):
    """Do as the manual says, to join a stored table to the swept values."""
    cells = pd.json_normalize(json.loads((folder / "manifest.json").read_text())["cells"])
    return pd.read_parquet(folder / f"{table}.parquet").merge(cells, on="scenario_hash")


def test_a_sweep_is_three_tables_that_pandas_opens(quick_town, tmp_path, monkeypatch):
    monkeypatch.setattr(table_files, "_WRITE_AFTER_SECONDS", 1e9)
    grid = {"server.max_raiders": range(6, 26)}
    played = balance.sweep(quick_town, grid, runs=3)
    balance.sweep(quick_town, grid, runs=3, out=tmp_path)
    assert len(list(tmp_path.glob("**/*.parquet/*"))) == 3
    raids = rows_by_cell(tmp_path, "raids")
    assert (
        raids.groupby("values.server.max_raiders")["spawned"].sum().to_dict()
        == played.raids.groupby("server.max_raiders")["spawned"].sum().to_dict()
    )
    assert_same_cells(balance.read(tmp_path), played)


def test_cells_keep_their_own_scenarios_and_categories(tmp_path):
    grid = {"scenario": ["kingdom/skirmish", "kingdom/siege"], "monsters.newt.based_on": ["goblin", "troll"]}
    played = balance.sweep("kingdom", grid, overrides={"minutes": 12}, runs=2, out=tmp_path)
    stored = balance.read(tmp_path)
    assert_same_cells(stored, played)
    for one, other in zip(stored, played, strict=True):
        assert list(one.scenario.values().items()) == list(other.scenario.values().items())
        assert one.scenario.origins == other.scenario.origins


def test_a_cell_opens_and_reports_by_its_own_folder(quick_town, tmp_path):
    cell = balance.sweep(quick_town, {"colony.step": [3, 4]}, runs=2, out=tmp_path)[1]
    assert balance.read(cell.folder).scenario["colony.step"] == 4
    assert {path.parent for path in balance.replay(cell.folder, 1, out=True).files.values()} == {cell.folder}
    assert balance.replay(cell.folder, 1).run == 1
    with pytest.raises(balance.InputError, match="does not exist"):
        balance.read(cell.folder.with_name("other"))


@pytest.mark.parametrize("seed", range(8))
def test_failed_writes_and_lost_files_end_in_the_same_tables(tmp_path, monkeypatch, seed):
    chance, write, grid = random.Random(seed), table_files.write_atomically, {"kind": [0, 1, 2]}

    def failing(path, content):
        if chance.random() < 0.15:
            raise OSError("No space left on device")
        write(path, content)

    monkeypatch.setattr(table_files, "_WRITE_AFTER_BYTES", chance.choice([0, 600, 10**9]))
    monkeypatch.setattr(table_files, "_CACHE_BYTES", chance.choice([0, 10**9]))
    options = {"out": tmp_path, "resume": True, "jobs": 1}
    with monkeypatch.context() as faulty:
        faulty.setattr(table_files, "write_atomically", failing)
        for _ in range(4):
            with suppress(OSError):
                balance.sweep(
                    ragged, grid, runs=chance.randint(5, 30), batch_size=chance.randint(3, 9), **options
                )
            if (files := sorted(tmp_path.glob("*.parquet/*.parquet"))) and chance.random() < 0.5:
                chance.choice(files).unlink()
    balance.sweep(ragged, grid, runs=30, **options)

    assert_same_cells(balance.read(tmp_path), played := balance.sweep(ragged, grid, runs=30))
    runs = rows_by_cell(tmp_path).sort_values(["values.kind", "run"])
    assert runs["roll"].tolist() == played.runs["roll"].tolist()
    assert len(rows_by_cell(tmp_path, "log")) == played[1].runs["roll"].sum()


def test_a_sweep_of_format_2_moves_into_shared_files_as_it_is_extended(tmp_path):
    shutil.copytree(STORED / "format-2/dice-sweep", folder := tmp_path / "sweep")
    (mine := next(folder.glob("cells/*")) / "notes.txt").write_text("mine")
    before = balance.read(folder).runs
    options = {"scenario": STORED / "format-2/dice.py", "grid": {"sides": [4, 6]}, "runs": 8}
    more = balance.sweep(**options, out=folder, resume=True)
    assert_frame_equal(more.runs.query("run < 5").reset_index(drop=True), before)
    assert_frame_equal(balance.read(folder).runs, balance.sweep(**options).runs)
    assert len(rows_by_cell(folder)) == 16
    assert list(folder.glob("cells/**/*")) == [mine.parent, mine]
