"""What every game promises."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import balance
from balance.game.registry import BUILT_IN as NAMES
from balance.game.registry import game_named

SHORT = {
    "colony": {"nights": 120, "world.coast": 0.4, "players.online": 0.8, "players.fight": True},
    "kingdom": {"minutes": 15},
}
RAID_COLUMNS = {
    "colony": "run raid night gap raid_level step modifier horde spawned tribe by_ship raider_health "
    "raider_damage guards_lost civilians_lost loss_share outcome step_after",
    "kingdom": "run raid lair second size outcome heroes_lost buildings_lost castle_damage",
}
RUNS = 24


@pytest.fixture(scope="module", params=NAMES)
def result(request):
    return balance.simulate(balance.load(request.param, SHORT[request.param]), runs=RUNS, seed=7, jobs=1)


def assert_same(one, other):
    for table in ("runs", "raids", "timeline"):
        assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)
    assert_frame_equal(one.summary(), other.summary(), check_exact=True)


@pytest.mark.parametrize(("jobs", "batch_size"), [(1, 1), (2, 5), (3, RUNS)])
def test_workers_and_batch_size_change_nothing(result, jobs, batch_size):
    assert_same(
        result, balance.simulate(result.scenario, runs=RUNS, seed=7, jobs=jobs, batch_size=batch_size)
    )


def test_stored_tables_equal_those_in_memory(result, tmp_path):
    balance.simulate(result.scenario, runs=RUNS, seed=7, out=tmp_path, batch_size=1)
    stored = balance.read(tmp_path)
    assert_same(result, stored)
    assert stored.scenario == result.scenario
    assert_frame_equal(pd.read_parquet(tmp_path / "runs.parquet"), result.runs)


def test_fewer_runs_are_the_first_of_more(result):
    fewer = balance.simulate(result.scenario, runs=10, seed=7)
    assert_frame_equal(fewer.runs, result.runs.head(10), check_exact=True)
    assert_frame_equal(fewer.raids, result.raids.query("run < 10"), check_exact=True)


def test_the_first_hundred_of_ten_thousand_colonies_equal_a_job_of_a_hundred():
    hamlet = balance.load("colony/hamlet", {"nights": 60})
    many, few = (balance.simulate(hamlet, runs=runs) for runs in (10_000, 100))
    assert_frame_equal(few.raids, many.raids.query("run < 100"), check_exact=True)


def test_another_seed_gives_other_runs(result):
    assert not balance.simulate(result.scenario, runs=RUNS, seed=8).runs.equals(result.runs)


def test_a_replay_equals_its_stored_run(result):
    replay = result.replay(13)
    for table in ("runs", "raids"):
        stored = getattr(result, table).query("run == 13").reset_index(drop=True)
        assert_frame_equal(getattr(replay.batch, table).to_pandas(), stored, check_exact=True)
    assert list(replay.events.columns[:4]) == ["time", "when", "kind", "text"]
    assert len(replay.events) >= len(stored) > 0


def test_tables_have_their_columns(result):
    assert {"run", "survived", "lasted", "raids"} <= set(result.runs)
    assert set(RAID_COLUMNS[result.game.name].split()) <= set(result.raids)
    assert list(result.timeline) == ["time", "quantity", "mean", "low", "high"]
    assert list(result.summary()) == ["estimate", "low", "high", "unit", "runs"]
    assert "unfinished" in result.raids["outcome"].cat.categories


def test_tables_agree_with_each_other(result):
    assert (
        result.raids.groupby("run").size().reindex(range(RUNS), fill_value=0).tolist()
        == result.runs["raids"].tolist()
    )
    standing = result.timeline.query("quantity == 'survival'")["mean"]
    assert standing.is_monotonic_decreasing
    assert standing.iloc[-1] == result.runs["survived"].mean()
    summary = result.summary()
    for metric in result.game.metrics:
        assert summary.loc[metric.name, "estimate"] == pytest.approx(
            result.runs[metric.column].mean(), nan_ok=True
        )
    known = summary.dropna()
    assert np.all((known["low"] <= known["estimate"] + 1e-9) & (known["estimate"] <= known["high"] + 1e-9))


def test_survival_plot_takes_and_returns_axes(result):
    from matplotlib.figure import Figure

    ax = Figure().subplots()
    assert balance.plots.survival(result, ax=ax) is ax
    assert ax.lines[0].get_ydata()[-1] == result.runs["survived"].mean()


@pytest.mark.parametrize("name", balance.show().data)
def test_every_preset_survives_a_trip_through_its_toml(name, cli, tmp_path):
    (tmp_path / "copy.toml").write_bytes(cli(f"show {name} --toml").stdout_bytes)
    assert balance.load("copy.toml") == balance.load(name)


@pytest.mark.parametrize("name", NAMES)
def test_every_assumed_number_has_a_plausible_range_round_it(name):
    for parameter in balance.load(name).parameters():
        if parameter.declared.source == "assumed" and type(parameter.value) in (int, float):
            low, high = parameter.declared.plausible or (0, 0)  # 0 marks what does not apply
            assert low <= parameter.value <= high, parameter.key


@pytest.mark.parametrize("name", NAMES)
def test_every_command_works_for_the_game(name, cli, tmp_path):
    sets = " ".join(f"--set {key}={str(value).lower()}" for key, value in SHORT[name].items())
    assert "survival" in cli(f"run {name} {sets} --runs 6 --out here --csv").stdout
    first = (tmp_path / "here/report.html").read_text("utf-8")
    (tmp_path / "here/report.html").unlink()
    cli("report here")
    assert (tmp_path / "here/report.html").read_text("utf-8") == first
    assert "balance replay here" in first
    assert 'src="http' not in first
    assert len(pd.read_csv(tmp_path / "here/runs.csv")) == 6
    cli("replay here 5")
    assert (tmp_path / "here/replay-5.png").read_bytes().startswith(b"\x89PNG")
    assert balance.forecast(name).sections()[0].title in cli(f"forecast {name} --full").stdout
    assert len(cli(f"forecast {name}").stdout.splitlines()) < 25
    assert cli(f"forecast {name} --json").stdout.startswith("{")


def test_the_contract_is_small_and_all_in_the_manual():
    members = {name for name in (*vars(balance.Game), *balance.Game.__annotations__) if name[0] != "_"}
    manual = (Path(__file__).parents[1] / "docs/new-game.md").read_text("utf-8").partition("| Member |")[2]
    assert len(members) <= 18
    assert {name for name in members if f"`{name}`" not in manual} == set()


@pytest.mark.parametrize("name", NAMES)
def test_a_built_in_game_uses_only_the_contract(name):
    own = {member for member in vars(type(game_named(name))) if not member.startswith("__")}
    assert own <= {name for name in (*vars(balance.Game), *balance.Game.__annotations__) if name[0] != "_"}
