import errno
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from pandas.testing import assert_frame_equal

import balance
from balance.run import store, table_files, workers
from balance.run.manifest import header, scenario_manifest

SWEEP = "sweep colony/town --set nights=100 --grid server.max_raiders=10,20,30,40,50,60 --runs 2000 --jobs 1 --out"


@pytest.fixture
def simulated(monkeypatch):
    """The spans of runs that are really simulated."""
    spans, play = [], workers.play_batch

    def recording(scenario, seed, span):
        spans.append(span)
        return play(scenario, seed, span)

    monkeypatch.setattr(workers, "play_batch", recording)
    return spans


@pytest.fixture
def a_file_a_batch(monkeypatch):
    monkeypatch.setattr(table_files, "_WRITE_AFTER_SECONDS", -1)


def assert_same_tables(one, other):
    for table in ("runs", "raids", "timeline"):
        assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit_manifest(folder, **changes):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_more_runs_compute_only_what_is_new(quick_town, tmp_path, simulated):
    balance.simulate(quick_town, runs=100, out=tmp_path)
    simulated.clear()
    more = balance.simulate(quick_town, runs=150, out=tmp_path)
    assert [run for span in simulated for run in range(*span)] == list(range(100, 150))
    assert_same_tables(more, balance.simulate(quick_town, runs=150))


def test_fewer_runs_lose_none(quick_town, tmp_path, simulated):
    balance.simulate(quick_town, runs=100, out=tmp_path, batch_size=40)
    balance.simulate(quick_town, runs=55, out=tmp_path, batch_size=7)
    assert_same_tables(balance.read(tmp_path), balance.simulate(quick_town, runs=55))
    simulated.clear()
    assert len(balance.simulate(quick_town, runs=100, out=tmp_path).runs) == 100
    assert simulated == []


def test_a_new_cell_computes_only_that_cell(quick_town, tmp_path, simulated):
    balance.sweep(quick_town, {"server.max_raiders": [10, 20]}, runs=50, out=tmp_path)
    simulated.clear()
    grown = balance.sweep(quick_town, {"server.max_raiders": [6, 10, 20]}, runs=50, out=tmp_path)
    assert [run for span in simulated for run in range(*span)] == list(range(50))
    assert_same_tables(grown, balance.sweep(quick_town, {"server.max_raiders": [6, 10, 20]}, runs=50))


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_a_sweep_resumes_after_ctrl_c_and_kill(cli, tmp_path):
    def parts():
        return len(list(tmp_path.glob("broken/runs.parquet/*.parquet")))

    cli(f"{SWEEP} whole")
    for stop, code in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        before, deadline = parts(), time.monotonic() + 120
        # A test runner in the background ignores SIGINT, and its children would inherit that.
        start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        start += "import balance.run.table_files as files; files._WRITE_AFTER_SECONDS = 0;"
        start += "import balance.__main__ as m; m.main()"
        with subprocess.Popen(
            [sys.executable, "-c", start, *SWEEP.split(), "broken"], stderr=subprocess.PIPE, text=True
        ) as job:
            while parts() == before and job.poll() is None and time.monotonic() < deadline:
                time.sleep(0.005)
            job.send_signal(stop)
            assert "Traceback" not in job.communicate()[1]
        assert job.returncode == code
        with pytest.raises(balance.InputError, match="unfinished"):
            balance.read("broken")
    cli(f"{SWEEP} broken")
    assert_same_tables(balance.read("broken"), balance.read("whole"))


@pytest.mark.parametrize("failing_write", [4, 5, 6])
def test_a_run_resumes_after_a_full_disk_even_with_other_batches(
    quick_town, tmp_path, monkeypatch, failing_write, a_file_a_batch
):
    writes, write = [], table_files.write_atomically

    def filling(path, content):
        writes.append(path)
        if len(writes) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        write(path, content)

    monkeypatch.setattr(table_files, "write_atomically", filling)
    with pytest.raises(OSError, match="No space"):
        balance.simulate(quick_town, runs=90, out=tmp_path, batch_size=20)
    resumed = balance.simulate(quick_town, runs=90, out=tmp_path, batch_size=33)
    assert_same_tables(resumed, balance.simulate(quick_town, runs=90))
    assert [len(list(table.iterdir())) for table in tmp_path.glob("*.parquet")] == [4, 4, 4]


def test_a_full_disk_is_one_message(cli, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "manifest.json: the disk is full" in cli("run --runs 5 --out here", 2).stderr


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [({"nights": 99}, {}, "nights is 100 there, and 99 here"), ({}, {"seed": 2}, "seed 1, not 2")],
)
def test_other_work_is_never_mixed_in(quick_town, tmp_path, changes, options, cause):
    balance.simulate(quick_town, runs=10, out=tmp_path)
    before = snapshot(tmp_path)
    with pytest.raises(balance.InputError, match=cause):
        balance.simulate(balance.load(quick_town, changes), runs=20, out=tmp_path, **options)
    assert snapshot(tmp_path) == before


def test_an_unrelated_sweep_is_refused(quick_town, tmp_path):
    balance.sweep(quick_town, {"server.max_raiders": [10, 20]}, runs=5, out=tmp_path)
    with pytest.raises(balance.InputError, match="no scenario in common"):
        balance.sweep(
            balance.load(quick_town, {"nights": 50}), {"server.max_raiders": [10, 20]}, runs=5, out=tmp_path
        )


def test_an_older_ruleset_can_be_read_but_not_extended_or_replayed(quick_town, tmp_path):
    balance.simulate(quick_town, runs=10, out=tmp_path)
    edit_manifest(tmp_path, ruleset=0)
    assert len(balance.read(tmp_path).runs) == 10
    with pytest.raises(balance.InputError, match="ruleset 0"):
        balance.read(tmp_path).replay(0)
    with pytest.raises(balance.InputError, match="ruleset 0"):
        balance.simulate(quick_town, runs=20, out=tmp_path)


def test_a_replay_that_would_show_another_game_is_refused(quick_town, tmp_path):
    balance.simulate(quick_town, runs=1, out=tmp_path)
    balance.read(tmp_path).replay(0)
    edit_manifest(tmp_path, seed=2)
    with pytest.raises(balance.InputError, match="ends differently"):
        balance.read(tmp_path).replay(0)


def test_a_second_process_cannot_write_to_a_folder_in_use(tmp_path):
    with store.claim(
        tmp_path, scenario_manifest(header("run", colony := balance.load("colony"), 1), colony, 0)
    ):
        second = subprocess.run(
            [sys.executable, "-m", "balance", "run", "--out", tmp_path], capture_output=True, text=True
        )
    assert second.returncode == 2
    assert "Another process is writing" in second.stderr


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"format": 99}, "Upgrade"), ({"scenario": 5}, "damaged"), ({"runs": 11}, "unfinished")],
)
def test_a_bad_manifest_is_named(quick_town, tmp_path, changes, cause):
    balance.simulate(quick_town, runs=10, out=tmp_path)
    edit_manifest(tmp_path, **changes)
    with pytest.raises(balance.InputError, match=cause):
        balance.read(tmp_path)


def test_a_damaged_table_is_named_and_its_remedy_works(quick_town, tmp_path, a_file_a_batch):
    balance.simulate(quick_town, runs=30, out=tmp_path, batch_size=10)
    damaged = sorted(tmp_path.glob("raids.parquet/*"))[1]
    damaged.write_bytes(damaged.read_bytes()[:100])
    with pytest.raises(balance.InputError, match=f"{damaged.name} is damaged"):
        len(balance.read(tmp_path).raids)
    damaged.unlink()
    assert_same_tables(
        balance.simulate(quick_town, runs=30, out=tmp_path), balance.simulate(quick_town, runs=30)
    )


def test_a_job_too_large_for_memory_is_refused_with_advice():
    with pytest.raises(balance.InputError, match="out="):
        balance.simulate("colony", runs=1_000_000)


def test_figures_do_not_depend_on_how_tables_are_chunked(monkeypatch):
    from balance.run import result as results
    from balance.run.aggregates import counts, means

    result = balance.simulate(balance.load("colony/village", {"nights": 80, "world.coast": 0.5}), runs=60)
    monkeypatch.setattr(results, "_CHUNK_ROWS", 50)
    raids = result.raids
    assert (
        counts(result, "raids", ["tribe", "step"]).to_dict()
        == raids.groupby(["tribe", "step"], observed=True).size().to_dict()
    )
    expected = (
        raids.groupby(["tribe", "run"], observed=True)["horde"].mean().groupby("tribe", observed=True).mean()
    )
    assert means(result, "raids", "horde", "tribe")["estimate"].to_dict() == pytest.approx(expected.to_dict())


@pytest.mark.parametrize(
    "lines",
    [
        [f"compare colony/town --change server.max_raiders={cap}" for cap in (10, 20)],
        [f"sweep colony/town --grid server.{axis}" for axis in ("max_raiders=10,80", "raid_difficulty=1,5")],
    ],
    ids=["compare", "sweep"],
)
def test_another_study_that_shares_a_scenario_gets_a_folder_of_its_own(cli, lines):
    reports = {json.loads(cli(f"{line} --set nights=5 --runs 2 --json").stdout)["report"] for line in lines}
    assert len(reports) == 2


def test_an_unreadable_folder_under_reports_is_passed_over(cli, tmp_path):
    cli(line := "run colony/town --set nights=5 --runs 2")
    edit_manifest(tmp_path / "reports/colony-town", scenario={"retired_key": 1})
    assert "colony-town-2" in cli(line).stdout


def test_a_precision_is_not_met_by_a_handful_of_runs_with_data(quick_town):
    # Only two raids as early as can be, on nights 11 and 22, give a gap: 1 run in 16, and always of 11.
    rare = balance.load(quick_town, {"nights": 22})
    result = balance.simulate(rare, runs=100, precision={"mean_gap": 0.5})
    assert result.summary().loc["mean_gap", "runs"] >= 30


@pytest.mark.parametrize("finished", [True, False])
def test_a_new_key_with_a_default_does_not_stop_a_sweep_from_resuming(
    quick_town, tmp_path, simulated, finished
):
    grid = {"colony.step": [3, 4]}
    # As a release before the key would have stored it: without the key, and so under other hashes.
    with pytest.MonkeyPatch.context() as earlier:
        earlier.setattr(balance.Scenario, "fingerprint", lambda self: f"older{self.colony.step}")
        balance.sweep(quick_town, grid, runs=10, out=tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    del next(iter(manifest["scenarios"].values()))["scenario"]["defences.trap_rate"]
    edit_manifest(
        tmp_path,
        scenarios=manifest["scenarios"],
        cells=[cell | {"runs": 10 * finished} for cell in manifest["cells"]],
    )

    assert balance.sweep_cost(quick_town, grid, runs=15, out=tmp_path).runs_to_make == 10
    simulated.clear()
    balance.sweep(quick_town, grid, runs=15, out=tmp_path)
    assert simulated == [(10, 15), (10, 15)]
    assert_same_tables(balance.read(tmp_path), balance.sweep(quick_town, grid, runs=15))


@pytest.mark.parametrize(("line", "cells"), [("run", 1), ("sweep --grid colony.step=3,4", 2)])
def test_csv_files_follow_a_result_that_is_extended_without_them(cli, tmp_path, line, cells):
    line += " colony/town --set nights=20 --out here"
    cli(f"{line} --runs 3 --csv")
    cli(f"{line} --runs 5")
    assert len((tmp_path / "here/runs.csv").read_text(encoding="utf-8").splitlines()) == 1 + 5 * cells


def test_two_different_runs_that_start_together_get_two_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    town = balance.load("colony/town")
    first, second = (scenario_manifest(header("run", town, seed), town, 0) for seed in (1, 2))
    chosen = [store.folder_for(True, "town", one).name for one in (first, second, first)]
    assert chosen == ["town", "town-2", "town"]
