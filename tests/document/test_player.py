"""The controls and the log of a replay's page, in a real browser."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from balance.document.replay_viewer import Chapter, Moment, Viewer, log_viewer
from tests.browser import opened, position, slide

MARKUP = "</script><img src=x onerror=alert(1)><!-- & {{ 7 * 7 }} Щит"
LOG = [
    Moment(10, "0:10", "Ann joins.", "People", ["Ann"]),
    Moment(20, "0:20", "It rains.", "Weather"),
    Moment(20, "0:20", "Bo joins.", "People", ["Bo"]),
    Moment(40, "0:40", "Ann yawns.", "People", ["Ann"], minor=True),
    Moment(90, "1:30", "Ann leaves.", "People", ["Ann"]),
]
CHAPTERS = [Chapter(15, "A flood.", 1, "fatal", until=70), Chapter(60, "A shower.", 0.25, "light")]


@pytest.fixture
def watch(browser, tmp_path):
    def open_page(moments=LOG, length=100, title="A run", cast=None, player=None):
        topics, cast = {"People": "red", "Weather": "blue"}, cast or {"Ann": "Ann", "Bo": "Bo"}
        speeds = {"slow": 1, "usual": 10, "fast": 400}
        player = player or Viewer(length, moments, speeds, topics, 5, CHAPTERS, cast=cast)
        path = tmp_path / "replay.html"
        path.write_text(player.html("Game", title, ""), encoding="utf-8")
        return opened(browser, path)

    return open_page


def test_it_plays_pauses_and_stops_at_the_end(watch):
    with watch() as page:
        page.click("#play")
        expect(page.locator("#slider")).not_to_have_value("5")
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


def test_bars_show_the_cost_of_each_chapter_and_the_costliest_under_way_is_named(watch):
    with watch() as page:
        flood, shower = (bar.bounding_box() for bar in page.locator("#chapters i").all())
        assert shower["height"] == pytest.approx(flood["height"] / 4, abs=0.5)
        page.get_by_title("A shower.").click()
        named = [(position(page), page.inner_text("#chapter"))]
        for time in (10, 65, 75):
            slide(page, time)
            named.append(page.inner_text("#chapter"))
        assert named == [(60, "A shower."), "", "A flood.", "A shower."]


def test_space_plays_and_pauses_whichever_control_has_the_focus(watch):
    with watch() as page:
        page.select_option("#speed", label="slow")
        for control in ("#play", "#next", "#log button", "[type=checkbox]", "#follow", "#speed", "#slider"):
            for label in ("Pause", "Play"):
                page.locator(control).first.press("Space")
                assert page.inner_text("#play") == label, control
        assert position(page) < 15  # neither the next chapter nor the log was pressed
        assert page.get_by_label("People").is_checked()
        page.get_by_label("People").press("Enter")
        assert not page.get_by_label("People").is_checked()


def test_arrows_step_through_time_and_the_log_and_keep_who_is_followed(watch):
    with watch() as page:
        page.select_option("#follow", "Ann")
        places = []
        for key in ("Right", "Down", "Down", "Up", "Left"):
            page.locator("#follow").press(f"Arrow{key}")
            places.append(position(page))
        assert (places, page.input_value("#follow")) == ([20, 40, 90, 40, 30], "Ann")


def test_it_opens_at_the_worst_moment_unless_its_address_keeps_another(watch):
    with watch() as page:
        assert position(page) == 5
        page.select_option("#follow", "Bo")
        slide(page, 42.5)
        page.wait_for_url("**/replay.html#t=42.5&follow=Bo")
        page.goto(page.url.partition("#")[0] + "#t=junk&follow=Nobody")
        expect(page.locator("#slider")).to_have_value("5")
        assert page.input_value("#follow") == ""
        page.goto(page.url.partition("#")[0] + "#t=42.5&follow=Bo")
        page.reload()
        expect(page.locator("#log button")).to_have_text(["0:20Bo joins."])
        assert position(page) == 42.5
        page.click("#worst")
        assert position(page) == 5


def test_a_log_with_a_column_of_costs_has_bars_and_a_worst_moment():
    events = pd.DataFrame({"time": [7, -1, 3], "when": ["c", "a", "b"], "text": "", "damage": [2, None, 8]})
    player = log_viewer(events)
    assert (player.length, player.worst, log_viewer(events.drop(columns="damage")).worst) == (8, 4, None)
    assert [one[:3] for one in player.chapters] == [(4, "b: damage 8.", 1), (8, "c: damage 2.", 0.25)]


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
def test_a_game_with_no_drawing_opens_at_the_end_of_its_log(watch, times, clock):
    events = pd.DataFrame({"time": times, "when": [f"day {time}" for time in times], "text": "A storm."})
    with watch(player=log_viewer(events)) as page:
        assert (page.inner_text("#clock"), page.locator("#log button").count()) == (clock, len(times))
