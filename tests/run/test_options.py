"""Every study takes the shared options, in Python and on the command line."""

import inspect
from pathlib import Path

import pytest

import balance

OUTPOST = Path(__file__).parents[2] / "examples/outpost.py"
COMMANDS = {"run": balance.simulate} | {
    name: getattr(balance, name) for name in ("sweep", "compare", "check", "sensitivity", "tune", "advise")
}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_signature_and_the_help_name_each_option(cli, command):
    parameters, text = inspect.signature(COMMANDS[command]).parameters, cli(f"{command} --help").stdout
    stores = command in ("run", "sweep", "compare")
    for name in ("runs", "seed", "jobs", "out", "scheduler"):
        assert name in parameters
        assert f"--{name} " in text
    assert ("resume" in parameters, "--resume" in text) == (stores, stores)


def test_an_option_that_a_study_does_not_take_is_refused():
    with pytest.raises(TypeError, match=r"simulate\(\) got an unexpected keyword argument 'run'"):
        balance.simulate(OUTPOST, run=5)
    with pytest.raises(TypeError, match="'precision'"):
        balance.advise(OUTPOST, precision={"survival": 0.1})


def test_the_seed_is_one_unless_given():
    assert [balance.simulate(OUTPOST, runs=2, **given).seed for given in ({}, {"seed": 0})] == [1, 0]


def test_every_option_is_documented():
    assert all(f"{name}: " in balance.Options.__doc__ for name in balance.Options.__annotations__)
