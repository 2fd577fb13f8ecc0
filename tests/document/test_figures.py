"""The labels of reports' figures can be read, however long the names."""

import itertools
from dataclasses import replace
from functools import partial

import pytest
from matplotlib.text import Text

import balance
from balance.document import drawing
from balance.document.blocks import Chart
from balance.views.compare import survival_difference
from balance.views.sensitivity import sobol

LONG = "a-scenario-for-the-winter-season-with-harder-raids-and-many-more-guards"
LOSSES = "guards_lost + 2 * civilians_lost + player_deaths"


@pytest.fixture
def labels(monkeypatch):
    """Draw a chart as a report does, check that no label is cut off or covered, and list them."""
    boxes, draw = [], Text.draw

    def noted(text, renderer):
        if text.get_visible() and text.get_text():
            box = text.get_window_extent(renderer).padded(-1)
            assert all(text.figure.bbox.contains(*corner) for corner in box.corners()), text
            boxes.append((text.get_text(), box))
        draw(text, renderer)

    def drawn(chart):
        boxes.clear()
        drawing.chart_uri(chart)
        assert [(a, b) for (a, one), (b, two) in itertools.combinations(boxes, 2) if one.overlaps(two)] == []
        return [text for text, _ in boxes]

    monkeypatch.setattr(Text, "draw", noted)
    return drawn


def test_a_sweep_s_long_names_fit_and_stay_apart(labels, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for step in (1, 2):
        (tmp_path / f"{LONG}-{step}.toml").write_text(
            f"extends = 'colony/village'\nnights = 40\ncolony.step = {step}"
        )
    grid = {
        "scenario": [f"{LONG}-{step}.toml" for step in (1, 2)],
        ("server.raid_difficulty", "battle.glow_search_seconds", "server.max_raiders"): [
            (5, 60, 40),
            (9, 90, 80),
        ],
    }
    study = balance.sweep(
        "colony/village", grid, metrics=[LOSSES, f"median({LOSSES})", "raids"], runs=4, jobs=1
    )
    for chart in study.page().charts():
        assert len({text for text in labels(chart) if "a-scenario" in text}) > 1, chart.caption


def test_a_tuning_s_choices_and_long_keys_fit(labels):
    problem = {
        "scenarios": {"village": {"extends": "colony/village", "nights": 40}},
        "vary": {
            "guards.armour": ["leather", "chain", "iron", "diamond", "netherite"],
            "server.average_nights": [10, 20],
            "server.guard_health": [0.5, 3],
            "battle.glow_search_seconds": ["-20%", "+50%"],
        },
        "targets": [{"metric": LOSSES, "max": 100}],
    }
    charts = balance.tune(problem, runs=30, jobs=1).page().charts()
    assert "netherite" in [text for chart in charts for text in labels(chart)]


def test_a_kingdom_s_survival_difference_is_in_minutes_like_its_other_curves(labels):
    short = balance.load("kingdom", {"minutes": 2})
    study = balance.compare(short, short.changed({"difficulty": "hard"}), runs=2, jobs=1)
    assert "Minutes" in labels(Chart(partial(survival_difference, study), ""))


def test_sobol_indices_that_noise_hides_are_no_empty_axes(labels):
    study = balance.sensitivity(
        "colony/village", metric="mean_horde", vary=["nights"], samples=8, runs=2, jobs=1
    )
    hidden = replace(study, sobol=study.sobol.assign(first=float("nan"), total=float("nan")))
    assert labels(Chart(partial(sobol, hidden), "")) == ["Noise hides the variance: try more runs."]
