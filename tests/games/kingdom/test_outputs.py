"""The forecast, the replay, the report and the docs."""

import re
import tomllib
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import balance
from balance.document.html import to_html
from balance.game.playing import play as play_game
from balance.games.kingdom.game import GAME
from balance.games.kingdom.report.aggregates import survival_without
from balance.games.kingdom.report.plots import draw_replay
from balance.games.kingdom.scenario.model import Kingdom
from tests.games.kingdom.stage import Stage

DOCS = Path(__file__).parents[3] / "docs"


def test_a_lairs_card_has_its_residents_guards_and_timetable():
    card = GAME.forecast(Kingdom.build({"map.lairs": ["siege_camp"]})).lairs.loc["siege_camp"]
    assert card.guards == ("siege_beast", "goblin_archer", "shieldbearer")
    assert (len(card.residents), card.raids, card.raiders) == (4, 6, 3 + 4 + 5 + 6 + 6 + 6)


def test_timetables_stack_in_order_of_time():
    timetable = GAME.forecast(
        Kingdom.build({"map.lairs": "goblin_tent bandit_camp", "minutes": 15})
    ).timetable
    assert timetable[["second", "size"]].to_numpy().tolist() == [
        [360, 2],
        [480, 3],
        [600, 3],
        [780, 4],
        [840, 4],
    ]


def test_hits_to_kill_are_those_of_a_staged_fight():
    attacks = GAME.forecast(Kingdom.build({})).blows
    assert attacks.loc[("goblin", "plain"), ["warrior", "mage"]].tolist() == [
        5,
        7,
    ]  # 110 / (30 − 4), 110 / (20 − 4)
    assert attacks.loc[("dragon", "champion"), "ranger"] == 550 * 4.5
    stage = Stage({"growth.top_level": 1})
    stage.hero(atk=15)
    troll = stage.monster("troll", rank=2, range=-99)
    assert (
        stage.watch(200, lambda: troll.alive).index(False) + 1 == attacks.loc[("troll", "elite"), "warrior"]
    )


@pytest.mark.parametrize(
    ("preset", "values", "words"),
    [
        ("kingdom", {}, "From the average lair"),
        ("kingdom", {"map.lairs": 0}, "no lairs"),
        ("kingdom", {"map.lairs": ["wolf_den"]}, "No raid is due"),
        ("kingdom", {"map.lairs": ["troll_cave"], "minutes": 5}, "14:00"),
        ("kingdom/siege", {}, "scripted wave"),
        ("kingdom/siege", {"map.lairs": 2}, "In waves"),
    ],
)
def test_the_forecast_reads_for_any_map(preset, values, words):
    assert words in to_html(GAME.forecast(balance.load(preset, values)).sections())


@pytest.mark.parametrize("preset", ["kingdom", "kingdom/boss", "kingdom/siege"])
def test_a_replay_tells_every_raid_death_and_razing_of_its_run(preset):
    scenario = balance.load(preset)
    replay, run = GAME.replay(scenario, 1, 3), play_game(GAME, scenario, 1, 3, 4).runs.to_pylist()[0]
    told = replay.events["kind"].value_counts()
    assert [told.get(kind, 0) for kind in ("raid_leaves", "hero_dies", "lair_razed")] == [
        run[column] for column in ("raids", "heroes_lost", "lairs_razed")
    ]
    deaths = replay.events.query("kind == 'hero_dies'")["text"]
    assert [deaths.str.startswith(word).sum() for word in ("Wild", "Raiding")] == [
        run["lost_to_wild"],
        run["lost_to_raid"],
    ]
    assert replay.events["time"].is_monotonic_increasing
    figure = Figure()
    draw_replay(replay, figure)
    assert len(figure.axes[0].patches) == (replay.places["role"] != "building").sum()


@pytest.mark.parametrize(
    ("preset", "values", "words"),
    [
        ("kingdom", {}, "Raids by lair"),
        ("kingdom", {"player.strategy": "idle"}, "half have fallen by"),
        ("kingdom", {"minutes": 1}, "No hero died, and no castle fell."),
        ("kingdom/boss", {}, "must beat the boss within"),
        ("kingdom/siege", {"map.lairs": 0}, "scripted wave"),
    ],
)
def test_the_report_reads_whatever_happened(preset, values, words, tmp_path):
    result = balance.simulate(balance.load(preset, values), runs=8, jobs=1, out=tmp_path)
    page = Path(balance.report(result)).read_text(encoding="utf-8")
    assert words in page
    assert not re.search(r"\bnan\b", re.sub(r"<[^>]*>", " ", page))


def test_survival_without_a_lair_counts_the_kingdoms_that_it_never_raided():
    scenario = balance.load("kingdom", {"map.faction": "bandit", "map.lairs": 1, "buildings.castle.hp": 40})
    result = balance.simulate(scenario, runs=40, jobs=1)
    raided = result.raids.query("lair == 'bandit_camp'")["run"]
    spared = result.runs[~result.runs["run"].isin(raided)]["survived"]
    assert 0 < spared.sum() < len(spared) < 40
    assert survival_without(result, "bandit_camp").estimate == pytest.approx(spared.mean())


def test_the_rules_page_names_only_tests_that_exist_and_every_staged_test():
    named = set(re.findall(r"`(test_\w+)`", (DOCS / "kingdom-rules.md").read_text(encoding="utf-8")))
    files = {path.stem: path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*.py")}
    tests = {name: set(re.findall(r"^def (test_\w+)", text, re.MULTILINE)) for name, text in files.items()}
    assert named <= set().union(*tests.values())
    for topic in (
        "tables",
        "monsters",
        "abilities",
        "lairs",
        "events",
        "heroes",
        "town",
        "commands",
        "judgement",
        "event_effects",
        "research",
        "chests",
        "rehousing",
    ):
        assert tests[f"test_{topic}"] <= named


def test_the_guides_examples_are_valid_and_it_explains_every_column():
    guide = (DOCS / "kingdom.md").read_text(encoding="utf-8")
    examples = [tomllib.loads(text) for text in re.findall(r"```toml\n(.*?)```", guide, re.DOTALL)]
    assert len(examples) >= 4
    for example in examples:
        batch = play_game(GAME, balance.load(example.pop("extends", "kingdom"), example), 1, 0, 1)
    columns = [*batch.runs.column_names, *batch.raids.column_names, *(one.name for one in GAME.curves)]
    assert [name for name in columns if f"`{name}`" not in guide] == []
