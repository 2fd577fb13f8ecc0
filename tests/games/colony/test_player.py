"""A battle's course, and the page that plays it."""

import pytest
from playwright.sync_api import expect

import balance
from balance.game.playing import play as play_game
from balance.games.colony.game import GAME
from tests.browser import drawing, figures, opened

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


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_goes_raid_by_raid_through_each_battle(browser, tmp_path, width):
    replay = replayed(tmp_path, "colony/town", {"world.coast": 0, "world.biome": "other"})
    first, second, *_ = replay.batch.raids.to_pandas().itertuples()
    with opened(browser, replay.files["page"], width) as page:
        page.click("#next")
        expect(page.locator("#clock")).to_have_text(f"night {first.night} +0:00")
        before, landed = figures(page), drawing(page)
        assert (before["Raiders"], before["Raid level"]) == (str(first.spawned), f"{first.raid_level:,}")
        page.locator("#log button", has_text="The step").first.click()
        expect(page.locator("#clock")).to_have_text(
            f"night {first.night} +{first.seconds // 60}:{first.seconds % 60:02}"
        )
        assert (figures(page)["Raiders"], int(figures(page)["Guards"])) == (
            "0",
            int(before["Guards"]) - first.guards_lost,
        )
        assert drawing(page) != landed
        page.click("#next")
        expect(page.locator("#clock")).to_have_text(f"night {second.night} +0:00")
        assert page.evaluate("document.documentElement.scrollWidth") == width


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
