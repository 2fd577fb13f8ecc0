"""The colony's report and figures, for each preset and for odd cases."""

import pytest
from matplotlib.figure import Figure

import balance
from balance.games.colony.report import plots
from tests.pages import told


def result_of(preset, values=None, runs=40):
    return balance.simulate(balance.load(preset, values or {}), runs=runs, jobs=1)


def drawn(plot, result):
    return plot(result, Figure().subplots())


@pytest.mark.parametrize(
    ("preset", "values", "runs", "words"),
    [
        ("colony", {}, 40, "Half of all colonies have met one by night"),
        ("colony/hamlet", {}, 1, "No horde reached the cap of 81"),
        ("colony/village", {"players.online": 0.5}, 40, "11 or more nights apart"),
        ("colony/town", {"world.coast": 0.5}, 40, "Ship destroyed"),
        ("colony/capital", {"server.max_raiders": 160}, 10, "cap of 161"),
        ("colony/town", {"battle.fixed_losses": 0.6}, 40, "No battle was played"),
        (
            "colony/town",
            {"world.difficulty": "peaceful"},
            40,
            "No raid came in 365 nights, because the world is on peaceful",
        ),
        ("colony/town", {"nights": 1}, 40, "cannot come before night 11"),
        (
            "colony/town",
            {"nights": 11, "battle": {"stray_share": 1, "unloaded_share": 1}},
            40,
            "Unfinished: still running",
        ),
    ],
)
def test_the_report_follows_the_scenario(preset, values, runs, words):
    text = told(result := result_of(preset, values, runs))
    assert "<figure>" in result.page().html() or text.count("No raid came") == 1
    assert words in text
    assert " nan" not in text


def test_findings_say_which_figures_rest_on_the_battle_model():
    page = result_of("colony/town").page()
    basis = {section.title: section.basis for section in page.sections()}
    assert (page.basis, basis["When raids come"], basis["How the mod adapts"]) == ("model", "rules", "model")


@pytest.mark.parametrize("plot", [plots.horde_by_level, plots.horde_over_time])
def test_the_cap_s_line_follows_the_server_s_cap(plot):
    ax = drawn(plot, result_of("colony/town", {"server.max_raiders": 160}))
    assert list(ax.lines[-1].get_ydata()) == [161, 161]


def test_a_single_run_is_drawn_although_it_has_no_interval():
    result = result_of("colony/town", runs=1)
    assert set(drawn(plots.horde_over_time, result).lines[0].get_ydata()) == set(result.raids.horde)


def test_the_loss_curve_is_the_share_of_raids_that_cost_more():
    result = result_of("colony/town", {"world.difficulty": "hard"})
    curve = dict(drawn(plots.losses, result).lines[0].get_xydata().round(9))
    losses = result.raids.query("outcome != 'unfinished'").loss_share
    for limit in (0, 0.05, 0.15):
        assert curve[limit] == pytest.approx((losses > limit).mean())


@pytest.mark.parametrize("difficulty", ["peaceful", "hard"])
def test_a_replay_s_picture_has_a_bar_for_each_raid(difficulty):
    result, figure = result_of("colony/town", {"world.difficulty": difficulty}, 1), Figure()
    plots.draw_replay(result.replay(0), figure)
    assert [bar.get_height() for bar in figure.axes[1].patches] == list(result.raids.horde)
