"""The live page's logic, without a browser."""

import json
import os
import threading
import tomllib
from contextvars import copy_context
from pathlib import Path
from typing import Literal

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure

import balance
from balance.app import next_steps, starts
from balance.app.answers import Baseline, NotAllowed, Question, answers
from balance.app.controls import controls_of, matching
from balance.app.jobs import Lane
from balance.app.starts import saved_upload, starts_in
from balance.core.privacy import UPLOADS
from balance.document import style
from balance.views.overlay import over_start
from tests.games.colony.readers.saves import citizen, colony, hut, world

COIN = """
def play(rng, chance=0.5, stake=10, side="1"):
    won = bool(rng.random() < chance)
    return {"won": won, "gain": stake * won}
"""


def first_answer(start, changes, runs=200):
    return next(one for one in answers(Question(start, changes), Baseline(start)) if one.now.count >= runs)


def value_of(program):
    """Run a program, and give the value of its last line."""
    *lines, last = program.splitlines()
    exec("\n".join(lines), names := {"print": lambda value: value})
    return eval(last, names)


@pytest.fixture
def coin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my coin.py").write_text(COIN)
    return starts_in("my coin.py")[0]


def test_controls_come_from_declarations():
    class Duel(balance.Scenario):
        hidden_odds: float = balance.assumed(0.3, "A guess.", "share", (0, 1))
        gold: int = balance.chosen(1500, "The purse.", "coins", (0, 10**6))
        weapon: Literal["short_sword", "axe"] = "axe"
        shield: bool = True
        route: tuple[int, ...] = (1, 2)

    @balance.simulator(Duel)
    def duel(scenario, batch):
        return {"gold": [scenario.gold] * len(batch)}

    found = controls_of(balance.load(duel))
    assert [one.label for one in found.values() if one.is_featured] == [
        "Gold",
        "Weapon",
        "Shield",
        "Hidden odds",
    ]
    assert (found["gold"].slider, found["hidden_odds"].slider) == ((0, 4500, 1), (0, 1, 0.01))
    assert found["hidden_odds"].swept == ["0", *(f"0.{tenth}" for tenth in range(1, 10)), "1"]
    assert found["weapon"].options == {"short sword": "short_sword", "axe": "axe"}
    assert found["shield"].options == {"yes": "true", "no": "false"}
    assert [one.key for one in matching(found, "THE purse")] == ["gold"]


@pytest.mark.parametrize("source", ["colony/town", "kingdom"])
def test_every_control_reads_back_its_own_value_and_lies_on_its_slider(source):
    (start,) = starts_in(source)
    found = controls_of(start.scenario)
    assert [key for key, one in found.items() if one.is_featured] == list(start.scenario._featured)
    texts = {key: one.text(one.value) for key, one in found.items()}
    assert Question(start, texts).scenario == start.scenario
    for key, one in found.items():
        assert not one.options or texts[key] in one.options.values(), key
        assert not one.slider or one.slider[0] <= one.value <= one.slider[1], key


def test_each_illegal_value_is_put_down_to_its_control():
    changes = {"server.max_raiders": "2", "colony.knights": "400", "nights": "30"}
    with pytest.raises(NotAllowed) as refused:
        _ = Question(starts_in("colony/town")[0], changes).scenario
    assert refused.value.causes.keys() == {"server.max_raiders", "colony.knights"}
    assert refused.value.causes["server.max_raiders"].endswith("give a whole number from 6 to 400.")


def test_an_answer_sharpens_and_no_run_is_played_twice(coin):
    baseline, played = Baseline(coin), []

    def count(stage, done, total):
        played.extend([total] * (done == total))

    found = list(answers(Question(coin, {"chance": "0.6"}), baseline, count))
    assert sum(played) == 2 * 10_000
    assert [one.is_final for one in found[-2:]] == [False, True]
    first, last = (one.study.estimate("won") for one in (found[0], found[-1]))
    assert last.half_width < first.half_width / 4
    assert last.estimate == pytest.approx(0.6 - 0.5, abs=0.01)
    assert found[-1].headlines()[0].verdict == "higher"
    played.clear()
    next(one for one in answers(Question(coin, {"stake": "5"}), baseline, count) if one.now.count == 500)
    assert sum(played) == 500


def test_a_game_that_is_edited_is_not_compared_with_its_old_self(coin):
    Path("my coin.py").write_text(COIN.replace("stake * won", "0"))
    with pytest.raises(balance.InputError, match="has been edited"):
        first_answer(coin, {"stake": "5"})


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        ("my coin.py", {}),
        ("my coin.py", {"chance": "+10%", "side": '"2"'}),
        ("my world", {"nights": "40", "server.raid_difficulty": "9", "guards.refit.armour": "leather"}),
        ("settings.toml", {"nights": "30"}),
    ],
)
def test_the_command_and_the_python_give_the_figures_shown(source, changes, coin, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(balance, "report", lambda *_, **__: Path())
    monkeypatch.setattr(starts, "_RANKING_RUNS", 0)
    world(tmp_path / "my world", colony(1), colony(2, difficulty=14))
    (tmp_path / "settings.toml").write_text("[combat]\nmaxBarbarianSize = 30\n")
    answer = first_answer(starts_in(source)[1 if source != "my coin.py" else 0], changes)
    shown = answer.study.summary()
    assert value_of(answer.python).equals(shown)
    printed = json.loads(cli(answer.command.removeprefix("balance ") + " --json").stdout)["metrics"]
    for name, row in shown.dropna().iterrows():
        assert printed[name] == pytest.approx(row.to_dict())


def test_each_next_step_gives_what_its_command_and_its_python_give(coin, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(balance.Game, "default_runs", 1000)
    monkeypatch.setattr(
        balance.Game, "moves", lambda *_: balance.Moves({"Load the coin": {"chance": 0.9}}, steps=1)
    )
    monkeypatch.setattr(balance, "report", lambda *_, **__: Path())
    answer, controls = first_answer(coin, {"stake": "4", "chance": "0.4"}), controls_of(coin.scenario)

    def printed(outcome):
        return json.loads(cli(outcome.command.removeprefix("balance ") + " --json").stdout)

    swept = next_steps.sweep(answer, controls["stake"], "gain")
    swept.chart.draw(ax := Figure().subplots())
    again = value_of(swept.python).summary().query("metric == 'gain'")
    assert ax.lines[-1].get_xydata().tolist() == again[["stake", "estimate"]].to_numpy().tolist()
    assert again["estimate"].iloc[-1] == pytest.approx(0.4 * 30, abs=4)
    assert [row["estimate"] for row in printed(swept)["summary"] if row["metric"] == "gain"] == list(
        again["estimate"]
    )

    advised = next_steps.advice(answer, next_steps.aims(answer.now)["Raise: Share with won"])
    assert advised.plan == {"chance": "0.9"}
    assert printed(advised)["changes"] == value_of(advised.python).changes == {"chance": 0.9}

    watched = next_steps.replay(answer, "3", tmp_path)
    assert "run 3" in watched.page
    assert printed(watched)["run"] == value_of(watched.python).run == 3


def test_a_world_lists_its_colonies_riskiest_first(tmp_path):
    unguarded = colony(
        2,
        citizens=[citizen(one, "builder", skill=60) for one in range(1, 11)],
        huts=[hut("residence", 5)] * 2,
        difficulty=14,
    )
    found = starts_in(world(tmp_path, colony(1, citizens=[citizen(1)]), unguarded, colony(3, difficulty=1)))
    assert [one.case for one in found] == [{"colony_id": 2}, {"colony_id": 3}, {"colony_id": 1}]
    assert "chance of a heavy loss in 365 nights" in found[0].label
    assert "too small" in found[-1].label


def test_by_default_the_goal_ranks_a_games_cases():
    def play(rng, odds=0.5):
        return {"survived": bool(rng.random() < odds)}

    start = balance.load(play)
    results = {
        str(odds): balance.simulate(start.changed({"odds": odds}), runs=50) for odds in (0.5, 1.0, 0.0)
    }
    lines = balance.Report(results).by_risk()
    assert list(lines) == ["0.0", "0.5", "1.0"]
    assert "Share that survive: 100 %" in lines["1.0"]


def test_the_downloads_hold_the_changes_and_keep_the_users_comments(tmp_path):
    text = "# Mine\r\n[combat]\r\n\tmaxBarbarianSize = 60 # é\r\n"
    start = starts_in(saved_upload("server.toml", text, tmp_path))[0]
    files, _ = next_steps.downloads(
        first_answer(start, {"server.max_raiders": "45", "nights": "20"}), tmp_path
    )
    assert files["server.toml"]() == text.replace("60", "45").encode()
    assert tomllib.loads(files["scenario.toml"]().decode())["nights"] == 20
    (again,) = starts_in(saved_upload("scenario.toml", files["scenario.toml"](), tmp_path))
    assert again.scenario["server.max_raiders"] == 45


def test_a_value_that_the_server_file_cannot_hold_costs_only_that_download(tmp_path):
    start = starts_in(saved_upload("old.toml", "[combat]\nknightdamagemult = 1.5\n", tmp_path))[0]
    answer = first_answer(start, {"server.guard_damage": "14", "nights": "20"})
    files, (cause,) = next_steps.downloads(answer, tmp_path)
    assert list(files) == ["report.html", "scenario.toml"]
    assert cause.startswith("old.toml cannot be rewritten")


def test_a_backups_long_name_is_kept_for_its_command(tmp_path):
    name = "All the Mods 9 - To the Sky - the server's backup of 2025-01-31 at 23-59-59.zip"
    assert saved_upload(name, b"", tmp_path).path.name == name


@pytest.mark.parametrize(
    "name", ["../../x.toml", "..\\..\\x.toml", "/x.toml", "C:\\x.toml", "..", "x.py:play", "界" * 999]
)
def test_an_upload_lies_alone_in_its_folder_whatever_its_name(name, tmp_path):
    (folder := tmp_path / "a/b").mkdir(parents=True)
    path = saved_upload(name, b"nights = 5", folder).path
    assert [one for one in tmp_path.rglob("*") if one.is_file()] == [path]
    assert path.resolve().parents[2] == folder.resolve()


def test_an_upload_past_the_limit_is_refused_and_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(starts, "MAX_UPLOAD_MB", 1)
    with pytest.raises(balance.InputError, match="over the limit of 1 MB"):
        saved_upload("big.zip", bytes(10**6 + 1), tmp_path)
    assert os.listdir(tmp_path) == []  # noqa: PTH208


@pytest.mark.parametrize(
    "name", ["a.zip", "a.toml", "a.csv", "a.xlsx", "a.py", "level.dat", "plugin.json", "a.log"]
)
def test_a_bad_upload_gets_a_message_with_no_temporary_path(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # as on Windows, where the temporary folder lies within the home folder
    (folder := tmp_path / f"{UPLOADS}1").mkdir()
    with pytest.raises(balance.InputError, match=name) as refused:
        starts_in(saved_upload(name, b"[ nonsense", folder))
    assert UPLOADS not in str(refused.value)


def test_a_new_job_stops_the_old_one_and_drops_its_updates():
    queue, shown, reached = [], [], []
    waiting, resumed = threading.Event(), threading.Event()

    def old(progress):
        yield lambda: shown.append("old")
        waiting.set()
        resumed.wait(30)
        progress("Simulating", 1, 2)
        reached.append("the end")

    def new(progress):
        yield lambda: shown.append("new")
        raise balance.InputError("Bad.")

    lane = Lane(
        copy_context(), queue.append, lambda *news: shown.append(news), lambda error: shown.append(str(error))
    )
    first = lane.start(old)
    waiting.wait(30)
    lane.start(new).join()
    resumed.set()
    first.join()
    for update in queue:
        update()
    assert (shown, reached) == (["new", "Bad."], [])


def test_a_thread_waits_for_another_s_figure_and_the_settings_are_put_back():
    before, order = mpl.rcParams["axes.grid"], []

    def draw():
        with style.applied():
            order.append("second")

    with style.applied():
        (thread := threading.Thread(target=draw)).start()
        thread.join(0.1)
        order.append("first")
    thread.join()
    assert (order, mpl.rcParams["axes.grid"]) == (["first", "second"], before)


def test_a_figure_that_outgrows_the_start_is_not_cut_off():
    def draw(top, ax):
        ax.plot([0, top])
        ax.set_ylim(bottom=0)

    over_start(draw, 10, 50, ax := Figure().subplots())
    assert ax.get_ylim()[1] >= 50


def test_the_start_is_dotted_behind_and_both_caps_are_in_view(quick_town):
    start, now = (
        balance.simulate(quick_town.changed({"server.max_raiders": cap}), runs=5) for cap in (80, 9)
    )
    over_start(balance.plots.colony.horde_over_time, start, now, ax := Figure().subplots())
    caps = {line.get_ydata()[0]: line.get_linestyle() for line in ax.lines if len(line.get_ydata()) == 2}
    assert caps == {81: ":", 10: "--"}
    assert ax.get_ylim()[1] > 81
