"""Python can do all that the commands can, and is pleasant at a prompt."""

import ast
import inspect
import json
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal

import balance

OUTPOST = Path(__file__).parents[1] / "examples/outpost.py"
PACKAGE = Path(balance.__file__).parent


@pytest.fixture(scope="module")
def study():
    return balance.sweep(OUTPOST, {"breach_chance": [0.01, 0.02, 0.04]}, runs=200)


def test_each_study_returns_an_exported_type(study):
    assert (type(study), type(study[0])) == (balance.Sweep, balance.Result)
    assert type(balance.compare(study[0], study[1])) is balance.Comparison


def test_commands_reach_the_studies_only_through_public_names():
    for path in set((PACKAGE / "cli").glob("*.py")) - {PACKAGE / "cli/output.py"}:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not node.module.startswith(
                    ("balance.loading", "balance.run", "balance.studies", "balance.games")
                )
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "balance":
                assert node.attr in balance.__all__


def test_a_plot_shows_its_real_signature():
    parameters = inspect.signature(balance.plots.sweep_heatmap).parameters
    assert list(parameters) == ["sweep", "ax", "x", "y", "metric"]
    assert parameters["ax"].default is None


def test_survival_draws_a_curve_for_each_result_however_they_are_given(study):
    pair = [study[0], study[2]]
    for subject, results in [
        (study, list(study)),
        (pair, pair),
        (balance.compare(*pair), pair),
        (dict(enumerate(pair)), pair),
    ]:
        ax = balance.plots.survival(subject, Figure().subplots())
        assert [line.get_ydata()[-1] for line in ax.lines] == [one.runs["survived"].mean() for one in results]
        assert len({text.get_text() for text in ax.get_legend().get_texts()}) == len(results)
    with pytest.raises(balance.InputError, match="need results"):
        balance.plots.survival("colony", Figure().subplots())


def test_comparing_cells_equals_comparing_their_scenarios(study):
    played = balance.compare(study[0].scenario, study[2].scenario, runs=200).summary()
    assert_frame_equal(balance.compare(study[0], study[2]).summary(), played)
    assert_frame_equal(balance.compare(study[0], study[2].scenario).summary(), played)
    assert_frame_equal(
        balance.compare(study[0], balance.simulate(study[2].scenario, runs=333)).summary(), played
    )
    with pytest.raises(balance.InputError, match=r"give its \.scenario"):
        balance.compare(study[0], study[2], runs=50)


@pytest.mark.parametrize(("game", "values"), [("colony", {"nights": 60}), ("kingdom", {"minutes": 5})])
def test_a_replay_s_repr_is_one_short_line(game, values):
    replay = balance.replay(balance.simulate(balance.load(game, values), runs=1), 0)
    assert repr(replay) == f"<replay of '{game}', run 0: {len(replay.events):,} events>"


def test_an_axis_of_numbers_and_lists_sorts_and_goes_to_parquet(quick_town, tmp_path):
    study = balance.sweep(quick_town, {"colony.skill_sum": [[50, 60], 100, 20]}, runs=2)
    assert study.cells.sort_values("colony.skill_sum")["cell"].tolist() == [2, 1, 0]
    for frame in (study.cells, study.summary(), study.runs, study.raids, study.timeline):
        frame.to_parquet(tmp_path / "frame.parquet")
        assert set(pd.read_parquet(tmp_path / "frame.parquet")["colony.skill_sum"]) == {
            "20",
            "100",
            "50 + 60",
        }


@pytest.mark.parametrize("name", ["saved settings.toml", "preset mine.toml", "saved colony 1 of mine.toml"])
def test_a_file_s_name_does_not_decide_what_another_extends_keeps(name, cli, tmp_path):
    (tmp_path / name).write_text('extends = "colony/town"\nserver.raid_difficulty = 9\n')
    shown = json.loads(cli(f"show '{name}' --set extends=colony/capital --json").stdout)
    assert shown["server.raid_difficulty"]["value"] == 9
    balance.simulate(balance.load(name, {"nights": 5}), runs=1, out="here")
    assert (
        balance.load(balance.read("here").scenario, {"extends": "colony/capital"})["server.raid_difficulty"]
        == 9
    )
