"""Exit code 1 means a failed gate, and nothing else."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import balance
from balance.core.formatting import quoted

OUTPOST = Path(__file__).parents[2] / "examples/outpost.py"
KERNEL = "from balance.core.rng import uniform; print(uniform(5, 1))"
BALANCE = [sys.executable, "-m", "balance"]


def gate(folder, least):
    text = f"[scenarios.usual]\nextends = '{OUTPOST}'\n[[checks]]\nscenario = 'usual'\nmetric = 'survival'\n"
    (folder / "gate.toml").write_text(f"{text}min = {least}\n")
    return ["check", folder / "gate.toml", "--out", folder / "out"]


@pytest.mark.parametrize(("least", "code"), [(0.1, 0), (0.9, 1)])
def test_a_reader_that_has_gone_changes_no_verdict(tmp_path, least, code):
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*BALANCE, *gate(tmp_path, least)], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("words", [["show", OUTPOST], ["--help"], ["--version"]])
def test_output_to_a_full_disk_says_so(words):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*BALANCE, *words], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "the disk is full" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and a POSIX shell")
@pytest.mark.parametrize(
    ("rest", "code"), [("show nothing 2>/dev/full", 2), ("nothing 2>/dev/full", 2), ("show >&-", 0)]
)
def test_a_full_log_or_a_closed_output_changes_no_exit_code(rest, code):
    assert subprocess.run(f"{shlex.join(BALANCE)} {rest}", shell=True).returncode == code


@pytest.mark.parametrize(
    "damage",
    [
        "sys.modules['typer'] = None",
        "import asyncio, balance\ndef show(*_): raise asyncio.CancelledError\nbalance.show = show",
    ],
)
def test_an_error_that_no_command_catches_is_no_failed_gate(damage):
    code = f"import sys\n{damage}\nfrom balance.__main__ import main\nmain()"
    done = subprocess.run([sys.executable, "-c", code, "show"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (3, True)


def test_ctrl_c_during_an_import_is_no_traceback():
    code = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, about: event == "import" and about[0] == "typer" and signal.raise_signal(2))
from balance.__main__ import main
main()
"""
    done = subprocess.run([sys.executable, "-c", code, "run"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.split(".")[0]) == (130, "Interrupted")


def test_a_fault_of_ours_and_a_game_that_exits_have_codes_of_their_own(cli, tmp_path, monkeypatch):
    (tmp_path / "quits.py").write_text("raise SystemExit(1)")
    assert "quits.py, line 1" in cli("run quits.py", 2).stderr
    monkeypatch.setattr(balance, "read", lambda _: 1 / 0, raising=False)
    assert "ZeroDivisionError" in cli("report here", 3).stderr


def test_a_damaged_or_full_compile_cache_costs_only_time(tmp_path):
    def draw(start=""):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", start + KERNEL], env=environment)

    whole = draw()
    for ending, damage in (
        ("nbi", lambda data: data[:9]),
        ("nbc", lambda data: data[:900] + bytes(900) + data[1800:]),
    ):
        (file,) = tmp_path.rglob(f"*.{ending}")
        file.write_bytes(damaged := damage(file.read_bytes()))
        assert draw() == whole
        assert file.read_bytes() != damaged
    if os.name == "posix":  # Windows has no limit on a file's size with which to stage a full disk
        shutil.rmtree(tmp_path)
        assert draw("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99));") == whole


def test_a_code_page_gets_plain_signs(tmp_path):
    line = [*BALANCE, "compare", OUTPOST, "--change=days=5", "--runs=5", "--out", tmp_path]
    text = subprocess.check_output(
        line, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, stderr=subprocess.STDOUT
    )
    assert b"-----" in text
    assert b"?" not in text


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\packs\gate.toml", r"C:\packs\gate.toml"),
        ("my gate.toml", '"my gate.toml"'),
        ("a&b", '"a&b"'),
        ('x="y"', '"x=""y"""'),
    ],
)
def test_a_command_for_windows_has_double_quotes(word, typed):
    assert quoted(word, windows=True) == typed


@pytest.mark.skipif(os.name == "nt" or not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("word", ["plain", "it's $HOME", "bell\a and\nline\x1b[31m", "é\u202e"])
def test_a_quoted_word_is_printable_and_reaches_the_command_whole(word):
    typed = quoted(word, windows=False)
    assert typed.isprintable()
    assert subprocess.check_output(["bash", "-c", f"printf %s {typed}"]).decode() == word


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_control_characters_in_a_name_do_not_reach_the_report(cli, tmp_path):
    name = "red\x1b[31m\a.toml"
    (tmp_path / name).write_text('extends = "colony/town"\nnights = 20')
    cli(f"run {shlex.quote(name)} --runs 2 --out {shlex.quote(name[:-5])}")
    assert not {"\x1b", "\a"} & set((tmp_path / name[:-5] / "report.html").read_text("utf-8"))
