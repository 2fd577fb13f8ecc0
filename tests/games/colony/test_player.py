"""A battle's course, and the page that plays it."""

import pytest
from playwright.sync_api import expect

import balance
from balance.game.playing import play as play_game
from balance.games.colony.game import GAME
from tests.browser import drawing, figures, opened, slide
from tests.document.phone import require_a_phone_layout
from tests.games.colony.readers.saves import colony, world

CASES = [
    ("colony/town", {}),
    ("colony/capital", {"world.coast": 1, "players.count": 2, "players.fight": True}),
    ("colony/hamlet", {"server.guard_damage": 0.1, "world.difficulty": "hard"}),
]


def replayed(folder, preset, values):
    result = balance.simulate(balance.load(preset, {"nights": 60} | values), runs=1, jobs=1)
    return balance.replay(result, 0, out=folder)


@pytest.mark.parametrize("run", range(3))
@pytest.mark.parametrize(("preset", "values"), CASES)
def test_a_battles_course_adds_up_to_its_row_and_changes_nothing(preset, values, run):
    scenario = balance.load(preset, {"nights": 60} | values)
    replay, raids = GAME.replay(scenario, 1, run), play_game(GAME, scenario, 1, run, run + 1).raids
    assert replay.batch.raids.equals(raids)
    assert len(raids) > 1
    for raid in raids.to_pandas().query("landings > 0").itertuples():
        course = replay.course[replay.course["night"] == raid.night]
        values = course.groupby(["measure", "group"])["value"]
        first, last = (one.groupby("measure").sum() for one in (values.first(), values.last()))
        assert (last.get("killed", 0), last.get("fallen", 0)) == (raid.killed, raid.guards_lost)
        assert first["civilians"] - last["civilians"] == raid.civilians_lost
        assert course["second"].is_monotonic_increasing
        assert course["second"].max() <= raid.seconds


def test_a_phone_opens_at_the_costliest_raid_and_says_how_the_run_ended(browser, tmp_path):
    replay = replayed(
        tmp_path,
        "colony/town",
        {"rules.rout_losses": 0.05, "rules.heavy_losses": 0.05, "server.guard_damage": 0.1},
    )
    raids = replay.batch.raids.to_pandas()
    worst, routs = raids.loc[raids["loss_share"].idxmax()], raids.query("outcome == 'mercy'")
    with opened(browser, replay.files["page"], 390, 664) as page:
        assert page.inner_text("h1").endswith("run 0")
        assert page.inner_text(".subtitle").startswith("A colony of ")
        answer = page.inner_text(".answer")
        assert answer.startswith("The colony was routed")
        assert f"on night {routs['night'].min()}. It faced {len(raids)} raids in 60 nights." in answer
        assert page.inner_text("#clock").startswith(f"night {worst.night} +")
        assert int(figures(page)["Raiders alive"]) > 0
        bars = [bar.bounding_box() for bar in page.locator("#chapters .fatal").all()]
        assert len(bars) == len(routs)
        assert min(min(bar["width"], bar["height"]) for bar in bars) > 20
        require_a_phone_layout(page)


def test_a_horde_at_the_cap_is_81_announced_and_84_spawned():
    """Four groups of 81 / 4, rounded up."""
    values = {"nights": 20, "server.raid_difficulty": 10, "world.coast": 0, "world.biome": "other"}
    replay = GAME.replay(balance.load("colony/capital", values), 1, 0)
    assert "81 announced, 84 spawned" in replay.viewer().chapters[0].text
    assert "84 spawn, as groups are rounded up" in replay.events.query("kind == 'raid'")["text"].iloc[0]


def test_the_page_goes_raid_by_raid_through_each_battle(browser, tmp_path):
    replay = replayed(tmp_path, "colony/town", {"world.coast": 0, "world.biome": "other"})
    first, second, *_ = replay.batch.raids.to_pandas().itertuples()
    with opened(browser, replay.files["page"]) as page:
        slide(page, 0)
        page.click("#next")
        expect(page.locator("#clock")).to_have_text(f"night {first.night} +0:00")
        before, landed = figures(page), drawing(page)
        assert (before["Raiders alive"], before["Raid level"]) == (
            str(first.spawned),
            f"{first.raid_level:,}",
        )
        page.locator("#log button", has_text="The step").first.click()
        expect(page.locator("#clock")).to_have_text(
            f"night {first.night} +{first.seconds // 60}:{first.seconds % 60:02}"
        )
        assert (figures(page)["Raiders alive"], int(figures(page)["Guards"])) == (
            "0",
            int(before["Guards"]) - first.guards_lost,
        )
        assert drawing(page) != landed
        page.click("#next")
        expect(page.locator("#clock")).to_have_text(f"night {second.night} +0:00")


@pytest.mark.parametrize(
    ("preset", "values"),
    [
        *CASES[1:],
        ("colony/town", {"battle.fixed_losses": 0.1}),
        ("colony/town", {"world.difficulty": "peaceful"}),
    ],
)
def test_the_page_plays_to_the_last_night_whatever_happens(browser, tmp_path, preset, values):
    with opened(browser, replayed(tmp_path, preset, values).files["page"]) as page:
        page.locator("#slider").evaluate(
            "(one) => { for (let n = 0; n <= 60; n++) { one.value = one.max * n / 60; one.oninput() } }"
        )
        expect(page.locator("#clock")).to_contain_text("night 60")


def test_a_replay_chooses_a_colony_of_a_world_or_of_its_stored_runs(cli, tmp_path):
    world(tmp_path / "w", colony(1), colony(5))
    balance.sweep("w", overrides={"nights": 30}, runs=4, jobs=1, out="here")
    assert "--colony 1 or 5" in cli("replay here worst", 2).stderr
    stored, fresh = balance.replay("here", 2, colony=5), cli("replay w 2 --colony 5 --set nights=30").stdout
    assert stored.title == "w, colony 5: run 2, one of 4"
    assert fresh.splitlines()[:2] == ["w, colony 5: run 2", stored.ending()]
