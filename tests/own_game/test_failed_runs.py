"""Runs of a function or a program that raise, die, hang or answer wrongly."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import balance
from balance import InputError
from balance.calling import child
from balance.calling.runs import Order
from balance.game import program

SEEDS = Order(1, range(30)).seeds()
BAD = [11, 23]
GOOD_MEAN = sum(seed % 10 for run, seed in enumerate(SEEDS) if run not in BAD) / 28
FUNCTION = f"""
import os, subprocess, sys, time
def play(seed, level=1):
    if level == 2 and seed in {[SEEDS[run] for run in BAD]}:
        FAULT
    return {{"digit": seed % 10, "kind": "any"}}
"""
LOOP = """
import json
for line in sys.stdin:
    asked = json.loads(line)
    print(json.dumps(play(asked["seed"], **asked["parameters"])), flush=True)
"""
HANG = "open('pid', 'w').write(str(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)']).pid)); time.sleep(99)"  # noqa: E501


@pytest.fixture(autouse=True)
def _no_process_is_left(cli, monkeypatch):
    monkeypatch.setattr(child, "_START_SECONDS", 30)  # so that a busy machine fails no first run
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before
    if Path("pid").exists():
        assert_ends(int(Path("pid").read_text()))


def assert_ends(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    pytest.fail("A process that the game started is still running.")


def written(kind, fault):
    Path("game.py").write_text(FUNCTION.replace("FAULT", fault) + LOOP * (kind == "game.toml"))
    Path("game.toml").write_text(
        f"[program]\ncommand = {json.dumps([sys.executable, 'game.py'])}\n[parameters]\nlevel = 1"
    )
    return kind


@pytest.mark.parametrize(
    ("kind", "fault", "cause"),
    [
        ("game.py", "[].pop()", r"IndexError: pop from empty list \(game.py, line 5\).*\[\].pop\(\)"),
        ("game.py", "sys.exit(4)", r"it called exit\(4\)"),
        ("game.py", "os._exit(4)", "exit code 4"),
        ("game.py", "input()", "EOFError"),
        ("game.toml", "raise ValueError('no cards')", "exit code 1.*ValueError: no cards"),
        ("game.toml", "print('debug')", "it wrote 'debug' where a JSON object"),
        ("game.toml", "print('x' * 2000)", "a line of over"),
    ],
)
def test_the_first_failure_stops_the_job_and_can_be_repeated_alone(cli, monkeypatch, kind, fault, cause):
    monkeypatch.setattr(program, "MAX_LINE_BYTES", 1000)
    message = cli(f"run {written(kind, fault)} --set level=2 --runs 30", 2).stderr
    assert re.search(f"Run 11 of game failed, with the seed {SEEDS[11]} .*{cause}", message, re.DOTALL)
    again = re.search("To repeat it alone: balance (.*)", message)[1]
    assert cli(again, 2).stderr == message


@pytest.mark.parametrize("kind", ["game.py", "game.toml"])
@pytest.mark.parametrize(("fault", "cause"), [("1 / 0", "ZeroDivisionError"), ("os._exit(3)", "exit code 3")])
def test_failed_runs_are_listed_and_left_out(kind, fault, cause, caplog):
    scenario = balance.load(written(kind, fault), {"level": 2})
    stored = balance.read(balance.simulate(scenario, runs=30, keep_going=True, out="here").folder)
    assert stored.failures["run"].tolist() == BAD
    assert stored.failures["error"].str.contains(cause).all()
    summary = stored.summary(["digit", "kind=any", "digit >= 0"])
    assert summary["estimate"].tolist() == pytest.approx([GOOD_MEAN, 1, 1])
    assert summary[["runs", "failed"]].to_numpy().tolist() == [[28, 2]] * 3
    assert "2 of 30 runs failed" in caplog.text


@pytest.mark.parametrize("kind", ["game.py", "game.toml"])
def test_a_run_that_hangs_is_stopped_with_what_it_started(cli, kind):
    message = cli(f"run {written(kind, HANG)} --set level=2 --runs 30 --timeout 1", 2).stderr
    assert re.search("Run 11 .* no answer within the timeout of 1 s", message)


def test_every_study_says_what_it_leaves_out(cli):
    written("game.py", "1 / 0")
    for line in (
        "run game.py --set level=2",
        "sweep game.py --grid level=1,2",
        "compare game.py --change level=2",
    ):
        printed = cli(f"{line} --runs 30 --keep-going --json")
        assert re.search(r"2 of \d0 runs failed", printed.stderr)
        assert re.search(
            r"2 of \d0 runs failed", Path(json.loads(printed.stdout)["report"]).read_text("utf-8")
        )


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_terminated_command_leaves_no_process():
    line = [sys.executable, "-m", "balance", "run", written("game.py", HANG), "--set", "level=2"]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as command:
        while not (Path("pid").exists() and Path("pid").read_text()):
            assert command.poll() is None
            time.sleep(0.05)
        command.terminate()


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_a_worker_ends_when_its_parent_is_killed():
    code = f"import balance; balance.simulate(balance.load('{written('game.py', HANG)}', {{'level': 2}}), timeout=50)"
    with subprocess.Popen([sys.executable, "-c", code]) as script:
        while not (Path("pid").exists() and Path("pid").read_text()):
            assert script.poll() is None
            time.sleep(0.05)
        script.kill()


def test_what_a_game_s_subprocess_prints_does_not_reach_json():
    Path("game.py").write_text(
        "import os\nos.write(1, b'loading')\ndef play():\n    return os.write(1, b'run')"
    )
    line = [sys.executable, "-m", "balance", "run", "game.py", "--runs", "5", "--json"]
    assert json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["runs"] == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('command = "node sim.js"', "command must be a list of words"),
        ('command = ["no-such-program"]', "'no-such-program' cannot be started"),
        ('command = ["node"]\ntimout = 3', "Did you mean 'timeout'"),
        ('command = ["node"]\ntimeout = 0', "timeout = 0 is not allowed"),
        ('command = ["node"]\n[parameters]\nwhen = 2026-01-01', "cannot be sent as JSON"),
    ],
)
def test_a_program_s_file_is_checked(text, message):
    Path("game.toml").write_text(f"[program]\n{text}")
    with pytest.raises(InputError, match=message):
        balance.simulate("game.toml", runs=1)
