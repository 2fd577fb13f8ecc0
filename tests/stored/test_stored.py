"""What users stored with a release opens whole in every later one. Add samples here, and never remake them."""

import json
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import balance
from balance.core.keys import flatten

STORED = Path(__file__).parent / "format-1"


@pytest.mark.parametrize("version", ["format-1", "format-2"])
@pytest.mark.parametrize("game", ["colony", "kingdom"])
def test_a_result_folder_opens_whole(version, game, tmp_path):
    folder = STORED.parent / version / game
    result, manifest = balance.read(folder), json.loads((folder / "manifest.json").read_text())
    for table in ("runs", "raids"):
        raw = pd.read_parquet(folder / f"{table}.parquet")
        assert len(raw) > 0
        assert_frame_equal(getattr(result, table)[list(raw)], raw)
    assert {key: result.scenario.values()[key] for key in manifest["scenario"]} == manifest["scenario"]
    assert result.summary().loc["raids", "estimate"] == result.runs["raids"].mean()
    assert "Findings" in balance.report(result, tmp_path / "report.html").read_text("utf-8")


def test_breakdowns_and_a_users_game_open_whole(tmp_path):
    result = balance.read(STORED.parent / "format-2/kingdom")
    deaths = result.breakdown("deaths_by_class")["estimate"].sum()
    assert deaths == pytest.approx(result.runs["heroes_lost"].mean())
    assert result.breakdown("gold_by_source").set_index("item").loc["starting_gold", "estimate"] == 1500
    own = balance.read(STORED.parent / "format-2/hoard")
    assert own.summary().loc["final_wealth", "estimate"] == pytest.approx(own.runs["final_wealth"].mean())
    assert "Findings" in balance.report(own, tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_sweep_opens_whole(version, tmp_path):
    study = balance.read(STORED.parent / version / "sweep")
    assert study.runs.groupby("world.difficulty").size().to_dict() == {"easy": 3, "hard": 3}
    assert "Ranking" in balance.report(study, tmp_path / "report.html").read_text("utf-8")


def test_a_comparison_opens_whole(tmp_path):
    study = balance.read(STORED / "comparison")
    assert study.parameters.to_dict("index") == {"colony.step": {"a": 7, "b": 14}}
    assert study.robustness.loc["raids", "models"] == 2
    assert "Paired differences" in balance.report(study, tmp_path / "report.html").read_text("utf-8")


def test_a_baseline_still_anchors_its_gate():
    stored = json.loads((STORED / "baseline.json").read_text())["scenarios"]["town"]["metrics"]["mean_horde"]
    assert balance.check(STORED / "gate.toml").summary()["baseline"].item() == stored["estimate"]


@pytest.mark.parametrize("game", ["colony", "kingdom"])
def test_a_scenario_file_with_every_key_still_loads(game):
    written = flatten(tomllib.loads((STORED / f"{game}.toml").read_text(encoding="utf-8")))
    values = balance.load(STORED / f"{game}.toml").values()
    del written["extends"]
    assert {key: "none" if values[key] is None else values[key] for key in written} == written
