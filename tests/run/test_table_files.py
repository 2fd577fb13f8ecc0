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
    shutil.copytree(
        STORED / "format-2/dice-sweep", folder := tmp_path / "sweep", copy_function=shutil.copyfile
    )
    (mine := next(folder.glob("cells/*")) / "notes.txt").write_text("mine")
    before = balance.read(folder).runs
    options = {"scenario": STORED / "format-2/dice.py", "grid": {"sides": [4, 6]}, "runs": 8}
    more = balance.sweep(**options, out=folder, resume=True)
    assert_frame_equal(more.runs.query("run < 5").reset_index(drop=True), before)
    assert_frame_equal(balance.read(folder).runs, balance.sweep(**options).runs)
    assert len(rows_by_cell(folder)) == 16
    assert list(folder.glob("cells/**/*")) == [mine.parent, mine]


def test_whole_numbers_too_large_for_a_float_come_back_exactly(tmp_path):
    def play(exact=True):
        return {"id": 2**60 + 1 if exact else 0.5}

    balance.sweep(play, {"exact": [True, False]}, runs=2, out=tmp_path)
    assert balance.read(tmp_path)[0].runs["id"].tolist() == [2**60 + 1] * 2


@pytest.mark.parametrize("failing_write", range(4))
def test_a_failed_write_keeps_the_finished_runs_when_a_table_is_new(tmp_path, monkeypatch, failing_write):
    @balance.simulator(type("Late", (balance.Scenario,), {"__module__": __name__}))
    def late(scenario, batch):
        return {"roll": batch.uniform("roll"), "log": [[{"hit": 1}] * (run >= 20) for run in batch.runs]}

    first, writes = balance.simulate(late, runs=20, out=tmp_path).runs, iter(range(9))
    write = table_files.write_atomically
    monkeypatch.setattr(
        table_files,
        "write_atomically",
        lambda *file: 1 / 0 if next(writes) == failing_write else write(*file),
    )
    with pytest.raises(ZeroDivisionError):
        balance.simulate(late, runs=30, out=tmp_path)
    assert_frame_equal(balance.read(tmp_path).runs, first)


def test_pandas_gets_the_runs_in_order_though_batches_have_different_columns(tmp_path):
    def play(rng):
        return {"roll": 1, "rare": 1 if rng.random() < 0.2 else None}

    balance.simulate(play, runs=40, batch_size=2, out=tmp_path)
    assert pd.read_parquet(tmp_path / "runs.parquet")["run"].tolist() == list(range(40))


def test_a_users_own_dataset_in_the_folder_is_left_alone(quick_town, tmp_path):
    runs = balance.simulate(quick_town, runs=2, out=tmp_path).runs
    (mine := tmp_path / "mine.parquet/part-0.parquet").parent.mkdir()
    runs.to_parquet(mine)
    assert balance.simulate(quick_town, runs=3, out=tmp_path).tables == ["runs", "raids"]
    assert mine.exists()


def test_a_cell_that_the_sweep_has_dropped_still_opens(quick_town, tmp_path):
    dropped = balance.sweep(quick_town, {"colony.step": [3, 4]}, runs=2, out=tmp_path)[1]
    balance.sweep(quick_town, {"colony.step": [3, 5]}, runs=3, out=tmp_path)
    assert_frame_equal(balance.read(dropped.folder).runs, dropped.runs)


def test_a_manifest_cannot_send_a_cell_s_files_out_of_its_folder(tmp_path):
    files = table_files.TableFiles(tmp_path / "sweep")
    for name in ("../../elsewhere", "..", str(tmp_path)):
        assert files.parts(name).folder.resolve().parent == (tmp_path / "sweep/cells").resolve()
