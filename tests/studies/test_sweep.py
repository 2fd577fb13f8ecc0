import json

import numpy as np
import pytest
from matplotlib.figure import Figure
from pandas.testing import assert_frame_equal

import balance
from balance.cli import options
from balance.studies.sweep.spec import axes_of
from tests.pages import told

FILE = """
question = "Does <b>$x$</b> matter?"
scenario = "colony/town"
runs = 20
[set]
nights = 40
[grid]
world.difficulty = ["Easy", "hard"]
server.raid_difficulty = {from = 2, to = 6, step = 2}
[together]
server.minimum_nights = [3, 10]
server.average_nights = [3, 10]
"""


def test_a_cell_equals_the_same_scenario_run_alone(quick_town):
    study = balance.sweep(
        quick_town, {"server.max_raiders": np.array([10, 80]), "colony.step": range(6, 8)}, runs=40, seed=3
    )
    alone = balance.simulate(
        balance.load(quick_town, {"server.max_raiders": 80, "colony.step": 6}), runs=40, seed=3
    )
    assert_frame_equal(study[2].raids, alone.raids)
    rows = study.summary().query("`server.max_raiders` == 80 and `colony.step` == 6").set_index("metric")
    assert_frame_equal(rows[list(alone.summary())], alone.summary())


def test_all_cells_meet_the_same_luck(quick_town):
    raids = balance.sweep(quick_town, {"server.max_raiders": [10, 80]}, runs=40).raids
    low, high = (cell["night"].tolist() for _, cell in raids.groupby("server.max_raiders"))
    assert low == high


def test_a_sweep_file_runs_and_reads_back_as_tidy_frames(cli, tmp_path):
    (tmp_path / "study.toml").write_text(FILE)
    cli("sweep study.toml --out here --csv")
    study = balance.read("here")
    keys = ["world.difficulty", "server.raid_difficulty", "server.minimum_nights", "server.average_nights"]
    assert len(study) == 2 * 3 * 2
    assert set(study.cells["world.difficulty"]) == {"easy", "hard"}
    for frame in (study.runs, study.raids, study.timeline, study.summary()):
        assert list(frame)[:5] == ["cell", *keys]
    assert len(study.runs) == 12 * 20 == len((tmp_path / "here/runs.csv").read_text().splitlines()) - 1
    calm = study.raids.query("`world.difficulty` == 'easy' and `server.raid_difficulty` == 2")
    assert (calm["gap"] - calm["server.minimum_nights"]).mode().tolist() == [1]
    assert "Does &lt;b&gt;$x$&lt;/b&gt; matter?" in (tmp_path / "here/report.html").read_text("utf-8")
    assert "--cell" in cli("replay here 0", 2).stderr
    assert "Raid 1" in cli("replay here 0 --cell 3 --log").stdout


def test_the_base_scenario_is_an_axis_and_set_keys_reach_every_base(cli):
    out = cli(
        "sweep --grid scenario=colony/hamlet,colony/town --set nights=30 --runs 5 --out here --json"
    ).stdout
    assert [cell["scenario"] for cell in json.loads(out)["cells"]] == ["colony/hamlet", "colony/town"]
    assert [(cell.scenario["colony.citizens"], cell.scenario["nights"]) for cell in balance.read("here")] == [
        (8, 30),
        (65, 30),
    ]


@pytest.mark.parametrize("method", ["lhs", "sobol"])
def test_a_sample_has_one_point_in_each_stratum(quick_town, method, tmp_path):
    ranges = {"world.coast": [0, 1], "server.max_raiders": [11, 26], "world.biome": ["desert", "taiga"]}
    study = balance.sweep(quick_town, sample={"method": method, "points": 16, "ranges": ranges}, runs=2)
    assert sorted((16 * study.cells["world.coast"]).astype(int)) == list(range(16))
    assert sorted(study.cells["server.max_raiders"]) == list(range(11, 27))
    assert study.cells["world.biome"].value_counts().tolist() == [8, 8]
    assert ", by world coast" in balance.report(study, tmp_path / "sample.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("a=1,2.5,hard", [(1,), (2.5,), ("hard",)]),
        ("a=3..5", [(3,), (4,), (5,)]),
        ("a=0..0.3:0.1", [(0.0,), (0.1,), (0.2,), (0.3,)]),
        ("a=[x,y],[z]", [(["x", "y"],), (["z"],)]),
        ("a,b=[1,2],[3,4]", [(1, 2), (3, 4)]),
    ],
)
def test_axes_on_the_command_line(text, points):
    assert list(axes_of(options.grid([text]))[0].points) == points


def test_an_axis_of_combinations():
    (axis,) = axes_of({"map": {"lairs": {"choose": 2, "of": ["a", "b", "c"]}}})
    assert axis.points == ((["a", "b"],), (["a", "c"],), (["b", "c"],))


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ("", "no axis"),
        ("--grid nights=", "nights is empty"),
        ("--grid nights=5..1", "nights is empty"),
        ("--grid nights=5,5", "repeats 5"),
        ("--grid nights=5 --grid nights=6", "nights is repeated"),
        ("--grid nights=5 --set nights=6", "both swept and set"),
        ("--grid server.max_raider=40", "Did you mean 'server.max_raiders'"),
        ("--grid server.max_raiders=40,80,1000", "from 6 to 400"),
        ("--grid nights=1..100 --grid server.max_raiders=6..400", "39,500 cells, over the limit of 5,000"),
        ("--grid nights=1..99999999999999", "limit of 5,000"),
        ("--grid scenario=colony,kingdom", "one game"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_runs(cli, tmp_path, grid, cause):
    assert cause in cli(f"sweep colony/town {grid}", 2).stderr
    assert not list(tmp_path.iterdir())


def test_a_dry_run_counts_what_is_left_and_writes_nothing(cli, tmp_path):
    line = "sweep colony/hamlet --set nights=30 --out here --json --grid colony.step=1,2"
    planned = json.loads(cli(f"{line} --runs 50 --dry-run").stdout)
    assert (len(planned["cells"]), planned["runs_to_make"]) == (2, 100)
    assert min(planned["seconds"], planned["disk_bytes"]) > 0
    assert not list(tmp_path.iterdir())
    balance.sweep(balance.load("colony/hamlet", {"nights": 30}), {"colony.step": [1, 2]}, runs=20, out="here")
    assert json.loads(cli(f"{line},3 --runs 50 --dry-run").stdout)["runs_to_make"] == 30 + 30 + 50


def test_no_axis_can_mix_two_games():
    with pytest.raises(balance.InputError, match="of one game"):
        balance.sweep("colony", {"extends": ["colony", "kingdom"]}, runs=1)


def test_sampled_keys_are_not_shown_as_if_each_moved_alone(quick_town):
    ranges = {"server.raid_difficulty": [1, 10], "server.guard_health": [0.5, 3]}
    sample = {"points": 10, "ranges": ranges}
    study = balance.sweep(quick_town, {"world.difficulty": ["easy", "hard"]}, sample=sample, runs=5)
    assert "moves most" not in told(study)

    ax = balance.plots.sweep_axis(study, Figure().subplots(), key="server.guard_health", metric="mean_horde")
    assert ax.get_legend_handles_labels()[1] == ["easy", "hard"]
    assert {line.get_linestyle() for line in ax.lines if line.get_marker() == "o"} == {"None"}
    ax = balance.plots.sweep_heatmap(
        study, Figure().subplots(), x="world.difficulty", y="server.guard_health"
    )
    assert len(ax.get_yticks()) < sample["points"]


def test_a_grid_names_the_axis_that_matters(quick_town):
    grid = {"server.guard_health": [1, 2], "server.raid_difficulty": [1, 10]}
    answer = balance.sweep(quick_town, grid, runs=5).page().answer
    assert answer[1].startswith("It moves most with raid difficulty")  # with no battle, health is idle


def test_a_warning_about_any_scenario_reaches_the_report(quick_town, tmp_path):
    (tmp_path / "odd.toml").write_text("[combat]\nskyraiders = true\nmaxRaiders = 20\n")
    odd = balance.load(quick_town, {"server_file": tmp_path / "odd.toml"})
    for study in (
        balance.sweep(quick_town, {"scenario": [quick_town, odd.changed({}, name="odd")]}, runs=2),
        balance.compare(quick_town, odd, runs=2),
    ):
        assert "skyraiders = true changes nothing" in balance.report(study, tmp_path / "page.html").read_text(
            "utf-8"
        )


def test_names_stay_text_on_a_callers_own_axes(quick_town):
    bases = [quick_town.changed({"nights": nights}, name=f"$a^{{{nights}$") for nights in (5, 6)]
    study = balance.sweep(quick_town, {"scenario": bases, "colony.step": [1, 2]}, runs=2)
    left, right = (figure := Figure()).subplots(1, 2)
    balance.plots.sweep_axis(study, left, key="scenario")
    balance.plots.sweep_heatmap(study, right, x="colony.step", y="scenario")
    figure.draw_without_rendering()
    assert {ax.get_yticklabels()[0].get_text() for ax in (left, right)} == {"$a^{5$"}
