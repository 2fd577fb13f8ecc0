"""Every example in configs/ runs, with few runs and a short horizon."""

import json
import tomllib
from pathlib import Path

import pytest

import balance

CONFIGS = Path(__file__).parent.parent / "configs"
SCENARIOS = sorted(set(CONFIGS.glob("*.toml")) - {CONFIGS / "gate.toml"})
SWEEPS = sorted(CONFIGS.glob("sweeps/*.toml"))
TUNINGS = sorted(set(CONFIGS.glob("tuning/*.toml")) - {CONFIGS / "tuning/minecolonies-server.toml"})


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def short(path):
    return "--set minutes=10" if '"kingdom' in path.read_text() else "--set nights=40"


@each(SCENARIOS)
def test_a_scenario_runs(path):
    assert balance.simulate(path, runs=3).runs["raids"].sum() > 0


@each(SWEEPS)
def test_a_sweep_runs_and_states_its_question(path, cli):
    cli(f"sweep '{path}' --runs 2 {short(path)} --out here")
    study = balance.read("here")
    assert "?" in study.question
    assert len({cell.scenario for cell in study}) == len(study) > 1


def test_the_lair_ranking_has_every_placeable_lair():
    limits = {
        key.split(".")[1]: value
        for key, value in balance.load("kingdom").values().items()
        if key.startswith("lairs.") and key.endswith(".limit")
    }
    listed = tomllib.loads((CONFIGS / "sweeps/lairs-ranked.toml").read_text())["grid"]["map"]["lairs"]["of"]
    assert sorted(listed) == sorted(lair for lair, limit in limits.items() if limit != "event_only")
    assert len(listed) == 28


@each(TUNINGS)
def test_a_tuning_runs_and_writes_a_scenario(path, cli):
    answer = json.loads(cli(f"tune '{path}' --runs 30 {short(path)} --json").stdout)
    tuned = balance.load(answer["files"][-1])
    assert {key: tuned[key] for key in answer["values"]} == answer["values"] != {}


def test_the_projects_gate_catches_a_changed_rule(cli):
    gate = f"check '{CONFIGS / 'gate.toml'}'"
    cli(f"{gate} --only calendar --strict")
    assert "mean_gap" in cli(f"{gate} --only calendar --set server.average_nights=15", 1).stdout
    assert (
        "server.max_raiders, from 80 to 79" in cli(f"{gate} --only cap --set server.max_raiders=79", 1).stdout
    )
