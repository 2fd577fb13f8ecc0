"""A plain function as a game: its parameters, its randomness, its file, and its sheets."""

import dataclasses
import enum
import json
import os
import random
import threading
from functools import cache
from pathlib import Path
from random import randint

import numpy as np
import openpyxl
import pytest
from pandas.testing import assert_frame_equal

import balance
from balance import InputError
from balance.calling.runs import Order
from balance.run import workers

DUEL = Path(__file__).parents[2] / "examples/duel.py"


@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def every_source(rng, seed, sides=6):
    own = {"own": randint(1, sides), "numpy": np.random.random(), "rng": rng.random()}  # noqa: NPY002
    return own | {"seed": seed, "cached": fibonacci(10)}


def test_processes_and_batches_change_no_run(monkeypatch):
    here = balance.simulate(every_source, runs=60, jobs=1).runs
    monkeypatch.setattr(workers, "_LONG_SECONDS", 0)
    assert_frame_equal(balance.simulate(every_source, runs=60, jobs=2, batch_size=7).runs, here)
    assert here[["numpy", "rng", "seed"]].nunique().tolist() == [60] * 3
    assert (
        balance.simulate(balance.load(every_source, {"sides": 8}), runs=60).runs["seed"].equals(here["seed"])
    )


def test_only_a_long_job_starts_processes(monkeypatch):
    played_by = []

    def play():
        played_by.append(os.getpid())
        return 1

    monkeypatch.setattr(workers, "_LONG_SECONDS", 1e9)
    balance.simulate(play, runs=500, jobs=2)
    assert len(played_by) > 500
    played_by.clear()
    monkeypatch.setattr(workers, "_LONG_SECONDS", 0)
    balance.simulate(play, runs=500, jobs=2)
    assert len(played_by) < 100


def test_no_two_runs_share_a_seed():
    seeds = Order(1, range(300_000)).seeds()
    assert len(set(seeds)) == len(seeds)
    assert 0 <= min(seeds) < max(seeds) < 2**32


def test_the_caller_s_random_state_is_kept():
    def draws(act):
        random.seed(5)
        np.random.seed(5)  # noqa: NPY002
        act()
        return random.random(), np.random.random()  # noqa: NPY002

    assert draws(lambda: balance.simulate(every_source, runs=20)) == draws(int)


class Dice(balance.Scenario):
    sides: int = 6


@pytest.mark.parametrize(
    "draw",
    [
        lambda batch: [random.random() for _ in batch.runs],
        lambda batch: np.random.random(len(batch)),  # noqa: NPY002
        lambda batch: [
            random.seed(int(one.integers(2**63))) or random.random() for one in batch.generators()
        ],
    ],
)
def test_a_batch_game_that_uses_a_global_generator_is_repeatable(draw):
    game = balance.simulator(Dice)(lambda _, batch: {"draw": draw(batch)})
    first, second = (balance.simulate(game, runs=40, jobs=2, batch_size=size).runs for size in (40, 3))
    assert_frame_equal(first, second)
    assert first["draw"].nunique() == 40


@pytest.mark.parametrize("cause", ["generator", "memory"])
def test_a_game_that_is_not_repeatable_is_told_so_in_the_scenario_that_shows_it(cause):
    calls = []

    def play(hard=False):
        calls.append(1)
        return (random.SystemRandom().random() if cause == "generator" else len(calls)) if hard else 0

    with pytest.raises(InputError, match="not repeatable: 'result' changed"):
        balance.sweep(play, {"hard": [False, True]}, runs=20)


def test_a_loop_over_a_set_is_found_out(cli, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    Path("sets.py").write_text("def play():\n    return {'order': ' '.join({f'unit{n}' for n in range(12)})}")
    assert "Sort such a set" in cli("run sets.py --runs 20", 2).stderr


def test_a_function_that_cannot_be_pickled_stays_here(caplog):
    lock = threading.Lock()
    assert balance.simulate(lambda: lock.locked(), runs=5, timeout=9).summary()["estimate"].item() == 0
    assert "cannot be copied" in caplog.text


class Mode(enum.Enum):
    EASY, HARD = 1, 2


@dataclasses.dataclass
class Rules:
    limit: int = 3
    rate: float = 0.5


def test_arguments_arrive_in_their_own_types_and_afresh():
    def play(
        mode=Mode.EASY,
        rules=Rules(),  # noqa: B008
        prices={1: (2, 3), 2: (4, 5)},  # noqa: B006
        name="x",
        rate: float = 1,
        key=len,
    ):
        seen = repr([mode, rules, prices, name, rate, key("ab")])
        prices.clear()
        return {"seen": seen}

    changes = {"mode": "HARD", "rules.rate": 1, "prices.2": [6, 7], "name_": "y", "rate": 1.5}
    assert set(balance.simulate(balance.load(play, changes), runs=3).runs["seen"]) == {
        repr([Mode.HARD, Rules(3, 1.0), {1: (2, 3), 2: (6, 7)}, "y", 1.5, 2])
    }


@pytest.mark.parametrize(
    ("change", "expected"), [({"units.slinger.hp": "+10%"}, 50), ({"units.slinger.accuracy": "+10%"}, 0.77)]
)
def test_a_relative_change_keeps_a_whole_number_whole(change, expected):
    assert balance.load(DUEL, change)[next(iter(change))] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("source", "change", "message"),
    [
        (DUEL, {"units.brute.hp": "many"}, "units.brute.hp = 'many' is not allowed: give a number"),
        (DUEL, {"units.brut.hp": 5}, "Did you mean 'brute'"),
        (f"{DUEL}:fight", {}, "has no function 'fight'"),
        (lambda armies: 1, {}, "armies of lambda needs a default"),
    ],
)
def test_a_mistake_in_the_parameters_is_named(source, change, message):
    with pytest.raises(InputError, match=message):
        balance.load(source, change)


def test_two_versions_keep_their_own_modules_even_if_imported_late(cli):
    for folder, bonus in (("old", 1), ("new", 5)):
        Path(folder, "parts").mkdir(parents=True)
        Path(folder, "parts/rules.py").write_text(f"BONUS = {bonus}")
        Path(folder, "game.py").write_text(
            "print('loading')\ndef fight():\n"
            "    from parts import rules\n    print('playing')\n    return rules.BONUS"
        )
    assert (
        balance.compare("old/game.py:fight", "new/game.py:fight", runs=5).summary()["difference"].item() == 4
    )
    printed = cli("compare old/game.py:fight new/game.py:fight --runs 5 --json")
    assert json.loads(printed.stdout)["metrics"]["result"]["difference"] == 4
    assert "game.py:fight" in cli("run old/game.py", 2).stderr


def test_it_works_in_the_other_studies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("coin.py").write_text(
        "import random\ndef toss(heads=0.5, idle=3):\n"
        "    return {'side': 'heads' if random.random() < heads else 'tails'}"
    )
    scenario = '[scenarios.coin]\nextends = "coin.py:toss"\n'
    Path("gate.toml").write_text(f'{scenario}[[checks]]\nscenario = "coin"\nmetric = "side=heads"\nmin = 0.7')
    assert not balance.check("gate.toml", runs=200).passed
    Path("tuning.toml").write_text(
        f'{scenario}[vary]\nheads = [0.1, 0.5, 0.9]\n[[targets]]\nmetric = "side=heads"\nmin = 0.8'
    )
    assert balance.load(balance.tune("tuning.toml", runs=400, out="tuned").files[0])["heads"] == 0.9
    swings = balance.sensitivity(
        "coin.py:toss", metric="side=heads", vary={"heads": (0.2, 0.8)}, runs=400, samples=0
    )
    assert swings.tornado["swing"].item() == pytest.approx(0.6, abs=0.08)
    advice = balance.advise("coin.py:toss", metric="side=heads", minimize=False, runs=400, steps=1)
    assert advice.scenario["heads"] > 0.5


def test_an_exported_sheet_reads_back_and_text_stays_text(tmp_path):
    deck = {
        "=Ace": {"cost": 1.125, "text": "+2 Draw", "rare": True},
        "Two": {"cost": 2, "text": "a, B", "rare": False},
    }

    def play(cards=deck):
        return 1

    text = balance.export(play, "cards", out=tmp_path / "cards.csv")
    assert "'=Ace" in text
    assert "'+2 Draw" in text
    assert (
        balance.load(play, {"sheets.cards": tmp_path / "cards.csv"}).values() == balance.load(play).values()
    )


def tuned_sheet(folder, sheet):
    (folder / "tuning.toml").write_text(
        f'[scenarios.duel]\nextends = "{DUEL.as_posix()}"\nsheets.units = "{sheet}"\n'
        "[vary]\nunits.slinger.accuracy = [0.05, 0.9, 0.95]\nunits.pikeman.damage = [12, 13, 14]\n"
        '[[targets]]\nmetric = "a_wins"\nmin = 0.95'
    )
    tuning = balance.tune(folder / "tuning.toml", runs=150, out=folder / "tuned")
    return folder / "tuned" / sheet, tuning.values["units.pikeman.damage"]


def test_a_tuned_csv_keeps_its_layout(tmp_path):
    lines = ["My roster;;;", "Accuracy;Name;HP;Notes", "0,75;Slinger;45;keep", "0,5;Brute;95;"]
    (tmp_path / "roster.csv").write_bytes("\r\n".join(lines).encode())
    path, damage = tuned_sheet(tmp_path, "roster.csv")
    assert path.read_bytes().decode().split("\r\n") == [
        "My roster;;;",
        "Accuracy;Name;HP;Notes;damage",
        "0,05;Slinger;45;keep",
        "0,5;Brute;95;",
        f";pikeman;;;{damage}",
        "",
    ]
    assert balance.load(DUEL, {"sheets.units": path})["units.slinger.accuracy"] == 0.05


def test_a_tuned_workbook_keeps_its_layout(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["name", "damage", "accuracy", "hp"],
        ["slinger", 14, 0.7, 45],
        ["pikeman", 11, 0.8, 60],
        ["imp", 1, 1, 9],
    ):
        book.active.append(row)
    book.create_sheet("notes").append(["keep me"])
    book.save(tmp_path / "roster.xlsx")
    path, damage = tuned_sheet(tmp_path, "roster.xlsx")
    tuned = openpyxl.load_workbook(path)
    assert list(tuned.active.values)[1:] == [
        ("slinger", 14, 0.05, 45),
        ("pikeman", damage, 0.8, 60),
        ("imp", 1, 1, 9),
    ]
    assert tuned["notes"]["A1"].value == "keep me"


@dataclasses.dataclass
class Scaled:
    hp: int = 10
    level: int = 3

    def __post_init__(self):
        self.hp *= self.level


@dataclasses.dataclass
class Derived:
    hp: int = 10
    twice: int = dataclasses.field(init=False)

    def __post_init__(self):
        self.twice = 2 * self.hp


@pytest.mark.parametrize(("change", "expected"), [({}, [30, 20]), ({"a.level": 4, "b.hp": 7}, [30, 14])])
def test_a_record_is_not_scaled_twice_and_its_derived_fields_follow(change, expected):
    def play(a=Scaled(), b=Derived()):  # noqa: B008
        return {"a": a.hp, "b": b.twice}

    assert balance.simulate(balance.load(play, change), runs=2).summary()["estimate"].tolist() == expected


def test_a_file_may_draw_and_change_its_folder_as_it_loads(cli):
    Path("game").mkdir()
    Path("game/size.txt").write_text("7")
    Path("game/board.py").write_text(
        "import os, random\nos.chdir(os.path.dirname(__file__))\nBOARD = random.random()\n"
        "def play():\n    return {'board': BOARD, 'size': int(open('size.txt').read())}"
    )
    cli("run game/board.py --runs 20 --out here")
    assert balance.read("here").runs.iloc[0].tolist() == [0, random.Random(0).random(), 7]
