"""Take stock of what a program can rely on: names, signatures, flags, keys, columns and JSON keys.

To record a release: python -m tests.promises.surface > tests/promises/released/COMMIT.json
"""

import contextlib
import inspect
import json
import shlex
import tempfile
from pathlib import Path

import pandas as pd
import typer
from typer.testing import CliRunner

import balance
from balance.cli import app
from balance.core.scenario import Scenario

SHORT = {"colony": {"nights": 60}, "kingdom": {"minutes": 12}}
TOWN = "colony/town --set nights=60"
GATE = """
runs = 40
baseline = "baseline.json"
[scenarios.town]
extends = "colony/town"
nights = 60
[[checks]]
scenario = "town"
metric = "raids"
min = 0.5
"""
TUNING = """
runs = 30
[scenarios.town]
extends = "colony/town"
nights = 60
[vary]
server.max_raiders = [40, 41]
[[targets]]
metric = "raids"
min = 0.5
"""
COMMANDS = {
    "presets": "show",
    "show": "show colony",
    "forecast colony": "forecast colony/town",
    "forecast kingdom": "forecast kingdom",
    "run colony": f"run {TOWN} --runs 3 --out colony",
    "run kingdom": "run kingdom --set minutes=12 --runs 3 --out kingdom",
    "replay colony": "replay colony 0",
    "replay kingdom": "replay kingdom 0",
    "dry run": f"sweep {TOWN} --grid colony.step=3,4 --runs 3 --dry-run",
    "sweep": f"sweep {TOWN} --grid colony.step=3,4 --runs 3",
    "compare": f"compare {TOWN} --change colony.step=3 --runs 3 --models 2 --model-runs 2",
    "update": "check gate.toml --update",
    "check": "check gate.toml",
    "sensitivity": f"sensitivity {TOWN} --metric mean_horde --vary colony.step=1,14 --runs 2 --samples 8",
    "tune": "tune tuning.toml",
}


def signature(function):
    """Each parameter, with its place if it can be given by position, and its default."""
    for place, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind is not one.VAR_KEYWORD:
            yield f"{one.name}" if one.kind is one.KEYWORD_ONLY else f"{one.name} at {place}"
            if one.default is not one.empty:
                yield f"{one.name} = {one.default!r}"


def functions():
    found = {"balance": list(balance.__all__), "balance.plots": list(balance.plots.__all__)}
    for name in balance.__all__:
        if inspect.isfunction(function := getattr(balance, name)):
            found[f"balance.{name}()"] = list(signature(function))
    for game in SHORT:
        plots = vars(getattr(balance.plots, game))
        found[f"balance.plots.{game}"] = [
            name for name, one in plots.items() if inspect.isfunction(one) and "ax = None" in signature(one)
        ]
    return found


def flags():
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        options = [flag for one in command.params if one not in arguments for flag in one.opts]
        found[f"balance {name}"] = [*options, *(f"argument {place}" for place in range(len(arguments)))]
    return found


def scenario_keys():
    found = {}
    for game in SHORT:
        parameters = list(balance.load(game).parameters())
        found[f"{game} choices"] = [
            f"{one.key.split('.')[0]} {one.key.split('.')[-1]}: {choice}"
            for one in parameters
            for choice in one.declared.choices
        ]
    return found


def attributes(thing):
    """Its public attributes, and the columns of those that are tables."""
    for name in dir(thing):
        if name.startswith(("_", "model_")) or name in dir(object) or name in dir(tuple):
            continue
        yield name
        value = getattr(thing, name)
        value = value() if name == "summary" else value
        if isinstance(value, pd.DataFrame):
            yield from (f"{name}[{column}]" for column in value.reset_index())


def objects():
    found = {}
    for game, values in SHORT.items():
        result = balance.simulate(balance.load(game, values), runs=3)
        found[f"{game} result"] = list(attributes(result))
        found[f"{game} metrics"] = list(result.summary().index)
        found[f"{game} quantities"] = list(result.timeline["quantity"])
        found[f"{game} replay"] = list(attributes(result.replay(0)))
        found[f"{game} forecast"] = list(attributes(balance.forecast(game)))
        found[f"{game} categories"] = [
            f"{name}: {word}"
            for table in (result.runs, result.raids)
            for name, column in table.select_dtypes("category").items()
            for word in column.cat.categories
        ]
    town = balance.load("colony/town", SHORT["colony"])
    studies = {
        "sweep": balance.sweep(town, {"colony.step": [3, 4]}, runs=3),
        "comparison": balance.compare(town, town.changed({"colony.step": 3}), runs=3, robust=2, model_runs=2),
        "gate": balance.check("gate.toml"),
        "sensitivity": balance.sensitivity(
            town, metric="mean_horde", vary={"colony.step": [1, 14]}, runs=2, samples=8
        ),
        "tuning": balance.tune("tuning.toml"),
    }
    found["scenario"] = [name for name in dir(town) if name in vars(Scenario) and name[0] != "_"]
    return found | {name: list(attributes(study)) for name, study in studies.items()}


def json_keys(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}/{key}"
            if key != "scenario":  # its keys are held by the stored samples
                yield from json_keys(item, f"{path}/{key}")
    elif isinstance(value, list):
        for item in value:
            yield from json_keys(item, f"{path}[]")


def commands():
    found = {}
    for name, line in COMMANDS.items():
        done = CliRunner().invoke(app, [*shlex.split(line), "--json"], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        keys = list(json_keys(json.loads(done.stdout)))
        found[f"JSON of {name}"] = [key for key in keys if name != "show" or key.startswith("/nights")]
    return found


def surface():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("gate.toml").write_text(GATE)
        Path("tuning.toml").write_text(TUNING)
        found = functions() | flags() | scenario_keys() | objects() | commands()
    return {name: sorted(set(items)) for name, items in found.items()}


if __name__ == "__main__":
    print(json.dumps(surface(), indent=0))
