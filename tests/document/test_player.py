"""The controls and the log of a replay's page, in a real browser."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from balance.document.replay_viewer import Moment, Viewer, log_viewer
from tests.browser import opened, position, slide

MARKUP = "</script><img src=x onerror=alert(1)><!-- & {{ 7 * 7 }} Щит"
LOG = [
    Moment(10, "0:10", "Ann joins.", "People", ["Ann"]),
    Moment(20, "0:20", "It rains.", "Weather"),
    Moment(20, "0:20", "Bo joins.", "People", ["Bo"]),
    Moment(40, "0:40", "Ann yawns.", "People", ["Ann"], minor=True),
    Moment(90, "1:30", "Ann leaves.", "People", ["Ann"]),
]


@pytest.fixture
def watch(browser, tmp_path):
    def open_page(moments=LOG, length=100, title="A run", cast=None, player=None):
        topics, cast = {"People": "red", "Weather": "blue"}, cast or {"Ann": "Ann", "Bo": "Bo"}
        player = player or Viewer(
            length, moments, {"slow": 1, "usual": 10, "fast": 400}, topics, [15, 60], cast=cast
        )
        path = tmp_path / "replay.html"
        path.write_text(player.html("Game", title, ""), encoding="utf-8")
        return opened(browser, path)

    return open_page


def test_it_plays_pauses_and_stops_at_the_end(watch):
    with watch() as page:
        page.click("#play")
        expect(page.locator("#slider")).not_to_have_value("0")
        page.get_by_role("button", name="Pause").click()
        paused = position(page)
        page.wait_for_timeout(150)
        assert position(page) == paused < 100
        page.select_option("#speed", label="fast")
        page.click("#play")
        expect(page.locator("#slider")).to_have_value("100")
        expect(page.locator("#play")).to_have_text("Play")


def test_the_log_and_the_slider_lead_each_other(watch):
    with watch() as page:
        slide(page, 50)
        expect(page.locator("[aria-current]")).to_contain_text("Bo joins.")
        expect(page.locator(".ahead")).to_have_text(["1:30Ann leaves."])
        page.get_by_text("It rains.").click()
        assert position(page) == 20
        expect(page.locator("[aria-current]")).to_contain_text("It rains.")


def test_buttons_skip_between_chapters_and_arrows_by_a_second_of_play(watch):
    with watch() as page:
        places = []
        for button in ("#next", "#next", "#previous"):
            page.click(button)
            places.append(position(page))
        page.locator("#slider").press("ArrowRight")
        assert [*places, position(page)] == [15, 60, 15, 25]


def test_the_log_narrows_to_a_name_or_to_topics(watch):
    with watch() as page:
        page.select_option("#follow", "Ann")
        expect(page.locator("#log button")).to_have_text(
            ["0:10Ann joins.", "0:40Ann yawns.", "1:30Ann leaves."]
        )
        assert position(page) == 10
        page.select_option("#follow", "")
        page.get_by_label("People").uncheck()
        expect(page.locator("#log button")).to_have_text(["0:20It rains."])


def test_a_long_log_is_shown_a_part_at_a_time(watch):
    with watch([Moment(n, "", f"Line {n}.", "People") for n in range(20_000)], 20_000) as page:
        slide(page, 12_345)
        expect(page.locator("[aria-current]")).to_have_text("Line 12345.")
        expect(page.locator("[aria-current]")).to_be_in_viewport()
        assert page.locator("#log button").count() < 500
        page.get_by_role("button", name="later").click()
        expect(page.get_by_text("Line 12700.")).to_be_attached()


def test_a_users_text_stays_text(watch):
    with watch([Moment(1, MARKUP, MARKUP, "People", [MARKUP])], title=MARKUP, cast={MARKUP: MARKUP}) as page:
        page.select_option("#follow", label=MARKUP)
        expect(page.locator("#log button")).to_have_text([MARKUP * 2])
        assert (page.title(), page.inner_text("h1"), page.locator("img").count()) == (MARKUP, MARKUP, 0)


@pytest.mark.parametrize(("times", "clock"), [([], ""), ([3, 8], "day 8")])
def test_a_game_with_no_drawing_plays_its_log(watch, times, clock):
    events = pd.DataFrame({"time": times, "when": [f"day {time}" for time in times], "text": "A storm."})
    with watch(player=log_viewer(events)) as page:
        slide(page, 8)
        assert (page.inner_text("#clock"), page.locator("#log button").count()) == (clock, len(times))
