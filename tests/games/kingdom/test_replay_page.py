"""What a replay records and tells, and the page that plays it."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import balance
from balance.game.playing import play as play_game
from balance.games.kingdom.engine.combat.damage import wound_monster
from balance.games.kingdom.engine.world.bookkeeping import DamageKind
from balance.games.kingdom.game import GAME
from balance.games.kingdom.report import replay_page
from balance.games.kingdom.simulation import QUANTITIES
from balance.games.kingdom.studies import recording
from balance.games.kingdom.studies.narrator import Narrator, name_heroes
from tests.browser import drawing, figures, opened, position, slide
from tests.document.phone import require_a_phone_layout
from tests.games.kingdom.stage import QUIET, Stage


@pytest.fixture(scope="module")
def siege(tmp_path_factory):
    result = balance.simulate(balance.load("kingdom/siege", {"minutes": 20}), runs=1, jobs=1)
    return balance.replay(result, 0, out=tmp_path_factory.mktemp("siege"))


@pytest.fixture(scope="module")
def drawn(siege):
    """The data that the page's script is given."""
    return siege.viewer().data


def told(stage, kind):
    log = pd.DataFrame(stage.world.log[: stage.world.log_count])
    story = Narrator(stage.scenario, stage.world, name_heroes(stage.scenario, log)).story(log)
    return story["text"][story["kind"] == kind].tolist()


def test_the_log_tells_a_heal():
    stage = Stage()
    stage.monster("goblin_shaman"), stage.target(hp=100), stage.target(hp=100)
    stage.play(5)
    assert told(stage, "heals") == ["Goblin shaman heals 2 monsters by up to 18 HP, 80 tiles east."]


def test_the_log_tells_shields():
    stage = Stage({"monsters.troll.ward.amount": 25})
    stage.monster("troll"), stage.dummy()
    wound_monster(stage.world, stage.monster("sand_guardian", y=80), 180, -1, DamageKind.ATTACKS)
    stage.play(2)
    assert told(stage, "wards") == ["Troll shields 1 monster for 25 HP, 80 tiles east."]
    assert told(stage, "last_stand") == [
        "Sand guardian makes a last stand, behind a shield of 80 HP, 113 tiles north-east."
    ]


def test_the_log_tells_a_summons_and_a_split_once_each():
    stage = Stage({"monsters.troll.split.into": "goblin", "monsters.troll.split.count": 3})
    stage.monster("enemy_necromancer"), stage.dummy()
    stage.kill(stage.monster("troll", x=-80))
    stage.play(2)
    assert told(stage, "summons") == ["Enemy necromancer summons 2 × skeleton, 80 tiles east."]
    assert told(stage, "splits") == ["Troll splits into 3 × goblin, 80 tiles west."]


def test_a_hero_who_takes_a_dead_ones_slot_has_a_name_of_its_own():
    stage = Stage()
    stage.kill(stage.dummy())
    stage.monster("sapper"), stage.dummy("mage")
    stage.play(5)
    assert [text.split(",")[0] for text in told(stage, "hero_joins")] == ["Aldric", "Brenna"]
    assert "kills Aldric, a level-1 warrior," in told(stage, "hero_dies")[0]
    assert told(stage, "struck") == ["Brenna is caught in the sapper's strike."]


@pytest.mark.parametrize("preset", ["kingdom", "kingdom/boss", "kingdom/crusade", "kingdom/hold-the-road"])
def test_a_run_that_is_watched_is_the_run_that_was_played(preset):
    scenario = balance.load(preset, {"minutes": 25})
    replay, watched = GAME.replay(scenario, 2, 5), recording.record(scenario, 2, 5, np.arange(9))
    entries, last = replay.story["kind"].value_counts(), watched.frames.iloc[-1]
    came, went = (
        entries.filter(regex=kinds).sum() for kinds in ("hero_(joins|revived)", "hero_(dies|leaves)")
    )
    assert (last["tick"] + 1, last["heroes_alive"]) == (replay.story["tick"].iloc[-1], came - went)
    assert replay.batch.runs.to_pandas().equals(play_game(GAME, scenario, 2, 5, 6).runs.to_pandas())
    assert round(last["treasury"]) == replay.batch.runs["final_gold"][0].as_py()


def test_each_hero_is_on_the_map_from_its_joining_to_where_it_dies(siege, drawn):
    lives = [one for one in drawn["tracks"] if one["is"] == "hero"]
    deaths = siege.story.query("kind == 'hero_dies'")
    # A recruit that is shot in the second of its joining appears in no frame.
    unseen = deaths["tick"] == deaths["hero"].map(siege.heroes.set_index("name")["tick"])
    assert {one["name"] for one in lives} == set(siege.heroes["name"]) - set(deaths["hero"][unseen])
    deaths = deaths[~unseen]
    assert len(deaths) > 0
    for death in deaths.itertuples():
        last_frame = -(-death.tick // 5) - 1
        (life,) = (
            one["steps"]
            for one in lives
            if one["name"] == death.hero and one["start"] + len(one["steps"]["x"]) - 1 == last_frame
        )
        assert (
            np.hypot(sum(life["x"]) / 4 - death.x, sum(life["y"]) / 4 - death.y) < 3.5
        )  # three steps, and rounding


def test_nobody_jumps_when_a_slot_passes_to_another_monster(drawn):
    steps = [one["steps"] for one in drawn["tracks"] if one["is"] == "monster"]
    assert len(steps) > 50
    assert max(np.hypot(one["x"][1:], one["y"][1:]).max(initial=0) for one in steps) / 4 < 2.5


def test_a_slot_that_is_filled_again_between_two_frames_starts_a_new_track():
    rows = pd.DataFrame({"frame": range(4), "x": [0, 1, 50, 51]}).assign(slot=3, kind=0, y=0, hp=1, max_hp=1)
    rows = rows.assign(shield=0, shield_until=0, poison_until=0)
    units = replay_page._units(
        rows, np.array([0, 5, 10, 15]), pd.DataFrame({"unit": [2, 3], "tick": [1, 10]})
    )
    tracks = [(track["start"], track["steps"]["x"]) for _, track in replay_page._tracks(units, "")]
    assert tracks == [(0, [0, 4]), (2, [200, 4])]


def test_a_crowded_run_keeps_fewer_frames(monkeypatch):
    monkeypatch.setattr(recording, "MAX_SIGHTINGS", 5000)
    watched = recording.record(balance.load("kingdom", {"minutes": 10}), 1, 0, np.arange(9))
    ticks = watched.frames["tick"]
    assert sum(map(len, watched.tables.values())) < 5500
    assert (ticks.iloc[0], ticks.iloc[-1], ticks[:-1].diff().nunique()) == (0, 2999, 1)


def test_an_hours_page_is_under_five_megabytes(tmp_path):
    result = balance.simulate(balance.load("kingdom", {"minutes": 60}), runs=1, jobs=1)
    replay = balance.replay(result, 0, out=tmp_path)
    assert replay.events["when"].iloc[-1] == "60:00"
    assert replay.files["page"].stat().st_size < 5e6


def test_a_phone_opens_at_the_fall_of_the_castle_or_else_at_a_loss(browser, siege):
    run, raids = siege.batch.runs.to_pylist()[0], siege.batch.raids.to_pandas()
    with opened(browser, siege.files["page"], 390, 664) as page:
        assert f"faced {len(raids)} raids, and in all lost {run['heroes_lost']} heroes" in page.inner_text(
            ".answer"
        )
        told = siege.story[siege.story["tick"] == round(5 * position(page))]
        assert (
            {"hero_dies", "destroyed"} & set(told["kind"]) if run["survived"] else "end" in set(told["kind"])
        )
        assert page.locator("#chapters button").count() == len(raids)
        require_a_phone_layout(page)


def test_the_page_shows_the_run_and_follows_a_hero_to_its_death(browser, siege):
    death = next(siege.story.query("kind == 'hero_dies'").itertuples())
    with opened(browser, siege.files["page"]) as page:
        start = drawing(page)
        slide(page, 60)
        assert drawing(page) != start
        assert int(figures(page)["Lairs"]) == siege.batch.sums[2, QUANTITIES.index("lairs"), 1]
        page.select_option("#follow", death.hero)
        lines = page.locator("#log button").all_inner_texts()
        assert len(lines) == (siege.story["hero"] == death.hero).sum()
        assert all(death.hero in line for line in lines)
        page.get_by_text(death.text).click()
        assert position(page) == pytest.approx(death.tick / 5)
        expect(page.locator("#clock")).to_have_text(death.when)
        assert page.inner_text("#status") == f"{death.hero} is dead: killed at {death.when}."
        slide(page, death.tick / 5 - 1)
        assert "% health" in page.inner_text("#status")
        slide(page, 1e6)
        assert figures(page)["Gold"] == f"{siege.batch.runs['final_gold'][0].as_py():,}"


def test_the_map_labels_what_is_on_it_and_draws_marks_and_shields(browser, tmp_path):
    values = {
        "minutes": 3,
        "level.monsters": ["sapper at 12,12"] * 3,
        "level.heroes": ["warrior at 13,13"],
        "monsters.sapper.ward.amount": 500,
    }
    scenario = balance.load("kingdom", values)
    replay = balance.replay(balance.simulate(scenario, runs=1, jobs=1), 0, out=tmp_path)
    mark = next(replay.story.query("kind == 'marks'").itertuples())
    with opened(browser, replay.files["page"]) as page:
        slide(page, 0)
        page.evaluate(SPY)
        page.get_by_role("button", name="Show the town and every lair").click()
        assert {"castle", *replay.places.query("role == 'lair'")["name"]} <= set(page.evaluate("painted"))
        assert not {"#e0008a", "#00b4d8"} & set(page.evaluate("painted"))
        page.get_by_text(mark.text).first.click()
        slide(page, mark.tick / 5 + 1.8)
        assert {"#e0008a", "#00b4d8", "Aldric"} <= set(page.evaluate("painted"))


def test_the_map_moves_and_zooms_and_a_click_follows_a_hero(browser, siege):
    with opened(browser, siege.files["page"]) as page:
        slide(page, 200)
        box, views = page.locator("#canvas").bounding_box(), {drawing(page)}
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 80, y)
        page.mouse.up()
        views.add(drawing(page))
        page.get_by_role("button", name="Zoom in").click()
        assert len(views | {drawing(page)}) == 3
        page.select_option("#follow", "Aldric")  # which puts him in the middle
        page.select_option("#follow", "")
        page.mouse.click(x, y)
        expect(page.locator("#follow")).to_have_value("Aldric")


@pytest.mark.parametrize(
    "values", [QUIET | {"map.lairs": 0, "minutes": 1}, {"player.strategy": "idle", "buildings.castle.hp": 40}]
)
def test_the_page_plays_an_empty_kingdom_and_a_fallen_one(browser, tmp_path, values):
    replay = balance.replay(
        balance.simulate(balance.load("kingdom", values), runs=1, jobs=1), 0, out=tmp_path
    )
    with opened(browser, replay.files["page"]) as page:
        verdict = "The castle still stood" if "minutes" in values else "The game was lost at"
        expect(page.locator(".answer")).to_contain_text(verdict)
        expect(page.locator("[aria-current]")).to_contain_text(replay.events["text"].iloc[-1])
        assert figures(page)["Castle"] == ("100 %" if "minutes" in values else "0 %")


SPY = """() => {
    window.painted = [];
    const pen = CanvasRenderingContext2D.prototype, { fillText, stroke } = pen;
    pen.fillText = function (...given) { painted.push(given[0]); fillText.apply(this, given) };
    pen.stroke = function () { painted.push(this.strokeStyle); stroke.call(this) };
}"""
