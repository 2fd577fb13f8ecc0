"""Every command and Python block of the manual runs, at a reduced size."""

import functools
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import balance
from balance.cli import app
from balance.document import drawing
from tests.games.colony.readers.saves import colony, raid, world
from tests.games.colony.readers.test_packs import CALLED_OFF
from tests.games.colony.test_validate import HISTORY, log

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNS = 30
EXEMPT = {
    "balance explore": "serves until it is stopped, as tests/app/test_page.py has it do",
    "balance.explore": "likewise, in a notebook",
    "--scheduler": "needs a cluster, which tests/run/test_cluster.py starts",
}
SMALLER = {
    "advise": {"steps": 1},
    "compare": {"robust": 2, "model_runs": 2},
    "sensitivity": {"runs": 2, "samples": 0},
    **{name: {} for name in ("check", "matchups", "simulate", "sweep", "tabulate", "tune", "validate")},
}
"""Arguments to put in place of those given, beside fewer runs."""


def examples(path):
    """Each command, and each block of Python, in the page's order. A console block is run by `make docs`."""
    for language, block in re.findall(
        r"^ *```(sh|python)\n(.*?)^ *```", path.read_text("utf-8"), re.M | re.S
    ):
        lines = [line.strip() for line in block.replace("\\\n", " ").splitlines()]
        yield from (
            [block] if language == "python" else (line for line in lines if line.startswith("balance "))
        )


def smaller(function, instead):
    @functools.wraps(function)
    def call(*arguments, **options):
        for name, value in instead.items():
            options[name] = value if options.get(name, name != "robust") else options.get(name, False)
        if function.__name__ == "sensitivity" and not options.get("vary"):
            assumed = [one for one in balance.load(arguments[0]).parameters() if one.declared.plausible]
            options["vary"] = [one.key for one in assumed[-2:]]
        if "runs" not in instead and not any(isinstance(one, balance.Result) for one in arguments):
            options["runs"] = min(RUNS, options.get("runs") or RUNS)
        if options.get("precision"):
            options["max_runs"] = RUNS
        return function(*arguments, **options)

    return call


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A checkout's examples, and the files that the manual supposes its reader to have."""
    for name in ("calibration", "configs", "examples"):
        shutil.copytree(ROOT / name, tmp_path / name)
    (tmp_path / "reports").mkdir()
    shutil.copy(ROOT / "reports/baseline.json", tmp_path / "reports")
    shutil.copy(ROOT / "configs/tuning/minecolonies-server.toml", tmp_path)
    (tmp_path / "patch.csv").write_text("monster,hp\ntroll,700\n")
    (tmp_path / "latest.log").write_text(log(*HISTORY))
    world(tmp_path / "path/to/world", colony(1), colony(2, raidhistory=[raid(2, 1.0)]))
    shutil.make_archive(str(tmp_path / "backup"), "gztar", tmp_path / "path")
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/latest.log").write_text(CALLED_OFF.format(1))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(drawing, "picture", lambda *_, **__: b"")  # other tests draw every figure
    for name in set(SMALLER) & set(balance.__all__):
        monkeypatch.setitem(vars(balance), name, smaller(getattr(balance, name), SMALLER[name]))
    return tmp_path


@pytest.mark.parametrize("path", [one for one in PAGES if any(examples(one))], ids=lambda path: path.stem)
def test_a_page_s_examples_run(path, folder):
    names = {"__name__": "__main__", "__file__": str(folder / "example.py")}
    for example in examples(path):
        if any(word in example for word in EXEMPT):
            continue
        if not example.startswith("balance "):
            exec(inspect.cleandoc("\n" + example), names)
            continue
        words = shlex.split(example, comments=True)[1:]
        words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        assert done.exit_code == 0 or (words[0], done.exit_code) == ("check", 1), f"{example}\n{done.output}"
        if target:
            Path(target).write_bytes(done.stdout_bytes)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_no_command_hides_in_a_block_that_is_not_run(path):
    blocks = re.findall(r"^ *```(\w*)\n(.*?)^ *```", path.read_text("utf-8"), re.M | re.S)
    unrun = [block for language, block in blocks if language in ("", "bash", "shell", "py")]
    assert [block for block in unrun if re.search(r"^ *(balance |import balance)", block, re.M)] == []


def test_every_exemption_is_still_needed():
    everything = "\n".join(example for path in PAGES for example in examples(path))
    assert [word for word in EXEMPT if word not in everything] == []
