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


@pytest.mark.parametrize("version", ["format-1", "format-2", "format-3"])
@pytest.mark.parametrize("game", ["colony", "kingdom"])
def test_a_result_folder_opens_whole(version, game, tmp_path):
    folder = STORED.parent / version / game
    result, manifest = balance.read(folder), json.loads((folder / "manifest.json").read_text())
    for table in ("runs", "raids"):
        raw = pd.read_parquet(folder / f"{table}.parquet")
        assert len(raw) > 0
        assert_frame_equal(getattr(result, table)[list(raw)], raw)
    values, stored = result.scenario.values(), manifest["scenario"]
    assert stored.keys() - values.keys() <= result.scenario._migration.retired.keys()
    assert all(values[key] == stored[key] for key in stored.keys() & values.keys())
    assert result.summary().loc["raids", "estimate"] == result.runs["raids"].mean()
    assert "All metrics" in balance.report(result, tmp_path / "report.html").read_text("utf-8")


def test_breakdowns_and_a_users_game_open_whole(tmp_path):
    result = balance.read(STORED.parent / "format-2/kingdom")
    deaths = result.breakdown("deaths_by_class")["estimate"].sum()
    assert deaths == pytest.approx(result.runs["heroes_lost"].mean())
    assert result.breakdown("gold_by_source").set_index("item").loc["starting_gold", "estimate"] == 1500
    own = balance.read(STORED.parent / "format-2/hoard")
    assert own.summary().loc["final_wealth", "estimate"] == pytest.approx(own.runs["final_wealth"].mean())
    assert "All metrics" in balance.report(own, tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("version", ["format-1", "format-2", "format-3"])
def test_a_sweep_opens_whole(version, tmp_path):
    study = balance.read(STORED.parent / version / "sweep")
    assert study.runs.groupby("world.difficulty").size().to_dict() == {"easy": 3, "hard": 3}
    assert "Ranking" in balance.report(study, tmp_path / "report.html").read_text("utf-8")


def test_a_breakdown_s_items_are_metrics_in_format_3():
    result = balance.read(STORED.parent / "format-3/colony")
    items = result.breakdown("damage_dealt_by_job").set_index("item")["estimate"]
    assert result.estimate("damage_dealt_by_job.knight").estimate == pytest.approx(items["knight"])


def test_a_plain_function_s_tables_open_whole(tmp_path):
    result = balance.read(STORED.parent / "format-3/duel")
    totals = result.table("events").groupby("run")["roll"].sum()
    assert totals.tolist() == result.runs["damage"].tolist()
    assert (totals > 10).tolist() == result.runs["win"].tolist()
    assert result.timeline["mean"].iloc[-1] == pytest.approx(totals.mean())
    both = balance.read(STORED.parent / "format-3/comparison")
    assert [len(side.table("events")) for side in (both.a, both.b)] == [6 * 3, 6 * 4]
    assert both.parameters.to_dict("index") == {"hits": {"a": 3, "b": 4}}
    assert "hits" in balance.report(both, tmp_path / "report.html").read_text("utf-8")


def test_a_server_s_colonies_open_whole(tmp_path):
    study = balance.read(STORED.parent / "format-3/server")
    assert [(one.scenario["colony.step"], len(one.runs)) for one in study][1] == (14, 50)
    assert "most at risk" in balance.report(study, tmp_path / "report.html").read_text("utf-8")
    assert study[0].runs["no_heavy_loss"].sum() == 46
    assert study.page().answer[0].startswith("Colony 1 is most at risk, with an 8 % ")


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
    scenario = balance.load(STORED / f"{game}.toml")
    values, migration = scenario.values(), scenario._migration
    kept = written.keys() - {
        "extends",
        *migration.retired,
        *migration.old_defaults,
        *migration.older_defaults,
    }
    assert all(written[key] == ("none" if values[key] is None else values[key]) for key in kept)


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_an_exported_colony_follows_today_s_model_and_says_so(version):
    old, today = balance.load(STORED.parent / version / "colony.toml"), balance.load("colony")
    assert old.battle == today.battle
    notes = " ".join(old.notes)
    assert "battle.find_seconds = 300.0" in notes
    assert "players.fight = false is kept" in notes


def test_an_exported_kingdom_follows_today_s_model_and_says_so(tmp_path):
    (tmp_path / "last.toml").write_text(
        'extends = "kingdom"\nplayer.strategy = "balanced"\nconduct.speed = 1.5\ngrowth.hp_per_level = 10.0\n'
        "growth.base_def = 4.0\nheroes.guard.readiness = 0.4\n"
    )
    for path in (STORED / "kingdom.toml", tmp_path / "last.toml"):
        old = balance.load(path)
        assert (old.conduct.speed, old.growth.hp_per_level, old.growth.base_def) == (2.5, 12, 4)
        assert old.heroes["guard"].readiness == 0.9
        assert "conduct.speed = 1.5" in " ".join(old.notes)
        assert "player.strategy = balanced is kept" in " ".join(old.notes)


def test_a_value_that_the_user_changed_stays_and_a_retired_one_is_named(tmp_path):
    (tmp_path / "old.toml").write_text("[battle]\ncontact_share = 0.12\nfind_seconds = 90\nmishap_rate = 2\n")
    scenario = balance.load(tmp_path / "old.toml")
    assert (scenario.battle.contact_share, scenario.battle.find_seconds) == (0.5, 90)
    assert any(note.startswith("battle.mishap_rate no longer has any effect") for note in scenario.notes)


def test_an_old_default_can_be_set_on_purpose_and_survives_an_export(tmp_path):
    scenario = balance.load("colony/town", {"battle.contact_share": 0.12})
    (tmp_path / "new.toml").write_text(balance.export(scenario), encoding="utf-8")
    assert balance.load(tmp_path / "new.toml").battle.contact_share == 0.12
