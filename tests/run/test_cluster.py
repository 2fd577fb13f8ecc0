"""A real scheduler and two worker processes, all on loopback."""

import os
import socket
import subprocess
import sys
import threading
import time

import pytest
from distributed import Client, LocalCluster
from pandas.testing import assert_frame_equal

import balance
from balance.run import cluster as connection
from tests.own_game.test_file import SOURCE
from tests.own_game.test_notebook import notebook

GRID = {"server.max_raiders": [20, 80]}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    address, processes = f"tcp://127.0.0.1:{free_port()}", []

    def start(*words):
        command = [
            sys.executable,
            "-m",
            "dask",
            *words,
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        processes.append(
            subprocess.Popen(command, cwd=tmp_path_factory.mktemp("node"), stderr=subprocess.DEVNULL)
        )

    try:
        start("scheduler", "--host", address)
        for _ in range(2):
            start("worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny")
        with Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def local():
    return balance.sweep("colony/town", GRID, runs=1500)


@pytest.fixture(autouse=True)
def a_file_a_batch(monkeypatch):
    monkeypatch.setattr("balance.run.table_files._WRITE_AFTER_SECONDS", -1)


def once_stored(folder, act):
    """Act in the background as soon as a first batch has come back."""

    def watch():
        deadline = time.monotonic() + 120
        while not list(folder.glob("runs.parquet/*.parquet")) and time.monotonic() < deadline:
            time.sleep(0.005)
        act()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    return watcher


def test_the_cluster_does_the_work_and_gives_identical_results(cluster, local):
    address, client, _ = cluster
    remote = balance.sweep("colony/town", GRID, runs=1500, scheduler=address, batch_size=100)
    assert_frame_equal(remote.raids, local.raids, check_exact=True)
    assert_frame_equal(remote.timeline, local.timeline, check_exact=True)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 30


def test_a_module_beside_a_game_travels_too_as_it_is_now(cluster, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (game := tmp_path / "outpost.py").write_text(
        "import bonus\n" + SOURCE.replace(": raids}", ": 0 * raids + bonus.of()}")
    )
    for amount in (1, 2):
        (tmp_path / "bonus.py").write_text(f"def of(): return {amount}")
        assert set(balance.simulate(game, runs=20, scheduler=cluster[0]).runs["raids"]) == {amount}


def test_a_game_from_a_file_or_a_notebook_travels_to_the_workers(cluster, tmp_path):
    (tmp_path / "outpost.py").write_text(SOURCE)
    for game in (balance.load(tmp_path / "outpost.py"), notebook()["toss"]):
        (tmp_path / "outpost.py").unlink(missing_ok=True)
        remote = balance.simulate(game, runs=100, scheduler=cluster[0], batch_size=30)
        assert_frame_equal(remote.runs, balance.simulate(game, runs=100).runs, check_exact=True)


def test_a_plain_function_travels_with_its_package_and_its_failures(cluster, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/dice.py").write_text(
        "from random import randint\ndef roll():\n    return randint(0, 5)"
    )
    (tmp_path / "game.py").write_text("from parts import dice\ndef play():\n    return 6 / dice.roll()")
    here, there = (
        balance.simulate(tmp_path / "game.py", runs=60, keep_going=True, scheduler=address)
        for address in (None, cluster[0])
    )
    assert_frame_equal(there.runs, here.runs)
    assert 0 < len(there.failures) < 30


def test_a_worker_of_another_release_is_named_before_any_work(cluster, monkeypatch):
    monkeypatch.setattr(connection, "VERSION", "0.0.1")
    with pytest.raises(
        balance.InputError, match=f"has balance {balance.__version__}, but this is balance 0.0.1"
    ):
        balance.simulate("colony/town", runs=1, scheduler=cluster[0])


def test_results_are_identical_when_a_worker_is_killed(cluster, local, tmp_path):
    address, client, processes = cluster
    once_stored(tmp_path, processes[1].kill)
    remote = balance.sweep("colony/town", GRID, runs=1500, scheduler=address, batch_size=25, out=tmp_path)
    assert len(client.nthreads()) == 1
    assert_frame_equal(remote.raids, local.raids, check_exact=True)
    assert_frame_equal(remote.summary(), local.summary(), check_exact=True)


def test_losing_the_scheduler_is_a_plain_error_and_the_work_resumes(cluster, local, tmp_path):
    address, _, processes = cluster
    once_stored(tmp_path, processes[0].kill)
    line = f"sweep colony/town --grid server.max_raiders=20,80 --runs 50000 --scheduler {address} --out"
    done = subprocess.run(
        [sys.executable, "-m", "balance", *line.split(), tmp_path], capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert "stopped working" in done.stderr
    assert_frame_equal(balance.sweep("colony/town", GRID, runs=1500, out=tmp_path).raids, local.raids)


@pytest.fixture
def lone_worker():
    """A cluster whose one worker is restarted when it dies, and which gives a task up at the first death."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"allowed_failures": 0}}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, **options) as one,
        Client(one, set_as_default=False) as client,
    ):
        yield client


def test_a_batch_may_outlast_every_wait_and_the_cause_of_a_failure_is_told(lone_worker, monkeypatch):
    monkeypatch.setattr(connection, "_POLL_SECONDS", 0.02)
    monkeypatch.setattr(connection, "WORKER_SECONDS", 0.1)
    assert list(connection.results(lone_worker, time.sleep, [[0.5]])) == [None]

    monkeypatch.setattr(connection, "WORKER_SECONDS", 90)
    with pytest.raises(balance.InputError, match="gave a batch up after 1 of its workers died"):
        list(connection.results(lone_worker, os._exit, [[1]]))

    lone_worker.wait_for_workers(1, timeout=90)
    lone_worker.retire_workers(list(lone_worker.nthreads()))
    monkeypatch.setattr(connection, "WORKER_SECONDS", 0.1)
    with pytest.raises(balance.InputError, match="it had no worker"):
        list(connection.results(lone_worker, abs, [[1]]))


def test_an_unreachable_scheduler_is_a_clear_error(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.5)
    assert "Cannot reach a Dask scheduler" in cli(f"run --scheduler tcp://127.0.0.1:{free_port()}", 2).stderr
    assert not list(tmp_path.iterdir())
