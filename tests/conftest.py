import os
import shlex

import pytest
from hypothesis import settings
from typer.testing import CliRunner

import balance
from balance.cli import app

os.environ["MPLBACKEND"] = "Agg"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command line in an empty folder, and requires its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        result = CliRunner().invoke(app, shlex.split(line.replace(os.sep, "/")), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def quick_town():
    """A town without battles, whose figures are known exactly: its step stays at 7."""
    return balance.load("colony/town", {"nights": 100, "battle.fixed_losses": 0.1})


@pytest.fixture(scope="module")
def browser():
    from tests.browser import chromium

    with chromium() as running:
        yield running
