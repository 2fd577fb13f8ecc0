"""A game whose code or data changes never gives a stale figure, and never replaces the runs of before."""

import json
import sys
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import balance
from balance.run import workers

ARENA = """
from pathlib import Path
import numpy as np
import balance, arena_rules

HARD = float(Path(__file__).with_name("hard.txt").read_text())

class Arena(balance.Scenario):
    hard: bool = False
    days: int = 1

@balance.simulator(Arena, horizon="days")
def arena(scenario, batch):
    import arena_late
    damage = HARD + arena_rules.BONUS + arena_late.BONUS if scenario.hard else 10
    return {
        "damage": np.where(np.array(batch.runs) == arena_rules.ODD_RUN, 0, damage),
        "roll": batch.uniform("roll"),
        #CURVE
    }
"""
RULES = "BONUS = 0\nODD_RUN = -1\nGOLD = 1\n"
CURVE = '"gold": np.full((len(batch), 2), arena_rules.GOLD),'
HARD = {"hard": True}


@pytest.fixture(autouse=True)
def arena(cli, tmp_path, monkeypatch):
    files = {"arena.py": ARENA, "arena_rules.py": RULES, "arena_late.py": "BONUS = 0", "hard.txt": "30"}
    for name, text in files.items():
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("arena_rules", "arena_late"):
        sys.modules.pop(name, None)


@pytest.fixture
def simulated(monkeypatch):
    """The number of runs in each batch that is really simulated."""
    sizes, play = [], workers.play_batch

    def recording(scenario, seed, span, *rest):
        sizes.append(span.stop - span.start)
        return play(scenario, seed, span, *rest)

    monkeypatch.setattr(workers, "play_batch", recording)
    return sizes


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def hard(**options):
    return balance.simulate(balance.load("arena.py", HARD), **options)


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        ("hard.txt", "30", "90"),
        ("arena_rules.py", "BONUS = 0", "BONUS =60"),
        ("arena_late.py", "= 0", "= 60"),
    ],
    ids=["data", "module", "module imported in the function"],
)
def test_an_edit_gives_the_new_figure_and_keeps_the_old(change, resume):
    first = hard(runs=40, out=True)
    before = snapshot(first.folder)
    edit(*change)
    for runs in (40, 80):
        result = hard(runs=runs, out=True, resume=resume)
        assert (set(result.runs["damage"]), result.folder.name) == ({90}, "arena-2")
    with pytest.raises(balance.InputError, match="no longer gives"):
        hard(runs=80, out=first.folder, resume=resume)
    assert snapshot(first.folder) == before


@pytest.mark.parametrize("option", ["", "--resume"])
@pytest.mark.parametrize(
    "line", ["sweep arena.py --grid hard=false,true", "compare arena.py --change hard=true"]
)
def test_every_cell_of_a_study_is_checked(cli, line, option):
    def damage():
        folder = Path(json.loads(cli(f"{line} --runs 20 --json {option}").stdout)["report"]).parent
        return sorted(pd.read_parquet(folder / "runs.parquet").groupby("scenario_hash")["damage"].mean())

    assert damage() == damage() == [10, 30]
    edit("hard.txt", "30", "90")
    assert damage() == [10, 90]
    assert len(list(Path("reports").glob("arena*"))) == 2


def test_a_module_that_a_notebook_holds_stays_its_own_and_the_game_gets_a_fresh_one(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    monkeypatch.setitem(sys.modules, "arena_rules", None)  # so that it is removed afterwards
    del sys.modules["arena_rules"]
    monkeypatch.syspath_prepend(Path.cwd())
    held = __import__("arena_rules")
    edit("arena_rules.py", "BONUS = 0", "BONUS = 5")
    assert hard(runs=1).runs["damage"].item() == 35
    assert sys.modules["arena_rules"] is held


def test_by_default_a_change_in_a_single_run_is_found():
    hard(runs=400, out="here")
    edit("arena_rules.py", "ODD_RUN = -1", "ODD_RUN = 77")
    with pytest.raises(balance.InputError, match="no longer gives"):
        hard(runs=400, out="here")


@pytest.mark.parametrize("resume", [False, True])
def test_a_change_in_the_timeline_alone_is_found(resume):
    edit("arena.py", "#CURVE", CURVE)
    for _ in range(2):
        hard(runs=100, out="here", batch_size=30, resume=resume)
    edit("arena_rules.py", "GOLD = 1", "GOLD = 2")
    with pytest.raises(balance.InputError, match="no longer gives"):
        hard(runs=100, out="here", resume=resume)


@pytest.mark.parametrize(("resume", "expected"), [(False, 500), (True, 40 + 100)])
def test_only_resume_reuses_runs_and_it_samples_a_tenth(simulated, resume, expected):
    hard(runs=400, out="here")
    simulated.clear()
    more = hard(runs=500, out="here", resume=resume)
    assert sum(simulated) == expected
    assert_frame_equal(more.runs, hard(runs=500).runs)


def test_a_resumable_game_reuses_its_runs_unchecked(simulated):
    Path("arena.py").write_text(ARENA + "arena.resumable = True\n")
    hard(runs=400, out="here")
    simulated.clear()
    hard(runs=500, out="here")
    assert sum(simulated) == 100


def test_a_dry_run_counts_stored_runs_only_on_resume():
    given = {"scenario": "arena.py", "grid": {"hard": [False, True]}, "runs": 10, "out": "here"}
    balance.sweep(**given)
    assert [balance.sweep_cost(**given, resume=resume).runs_to_make for resume in (False, True)] == [20, 0]


def test_a_study_of_an_edited_game_keeps_the_earlier_answer():
    def pages():
        balance.sensitivity(
            balance.load("arena.py", HARD),
            metric="damage",
            vary={"days": [1, 2]},
            runs=50,
            samples=0,
            out=True,
        )
        return len(list(Path("reports").glob("*/report*.html")))

    assert pages() == pages() == 1
    edit("hard.txt", "30", "90")
    assert pages() == 2
    edit("arena_rules.py", "ODD_RUN = -1", "ODD_RUN = 40")
    assert pages() == 3


def test_a_users_game_named_like_a_built_in_one_never_shares_its_folder():
    edit("arena.py", "def arena(", "def colony(")
    assert list(balance.read(hard(runs=2, out="here").folder).runs) == ["run", "damage", "roll"]
    with pytest.raises(balance.InputError, match="Nothing was changed"):
        balance.simulate("colony", runs=2, out="here")


def test_pandas_reads_whole_numbers_that_turn_into_fractions():
    edit("arena.py", 'batch.uniform("roll")', "[0.5 if run == 25 else 1 for run in batch.runs]")
    for runs in (20, 40):
        hard(runs=runs, out="here", batch_size=10)
    assert pd.read_parquet("here/runs.parquet")["roll"].tolist() == [1] * 25 + [0.5] + [1] * 14
    assert hard(runs=40, out="here").runs["roll"].sum() == 39.5


def test_pandas_counts_each_run_once_in_the_sums():
    edit("arena.py", "#CURVE", CURVE)
    for runs in (100, 55):
        hard(runs=runs, out="here", batch_size=40)
    (short,) = Path("here/sums.parquet").glob("_*")
    short.rename(short.with_name(short.name[1:]))  # as an earlier release stored it
    assert balance.read("here").timeline["mean"].tolist() == [1, 1]
    hard(runs=55, out="here")
    assert pd.read_parquet("here/sums.parquet").groupby("time")["count"].sum().tolist() == [100, 100]
