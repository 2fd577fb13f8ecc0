"""A program written against a release keeps working. Add a file to `released/` at each release, and edit none."""

import json
from importlib import import_module
from pathlib import Path

import pytest

from tests.promises.surface import surface

RELEASES = sorted((Path(__file__).parent / "released").glob("*.json"))


@pytest.fixture(scope="module")
def today():
    return surface()


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_nothing_released_is_gone(release, today):
    released = json.loads(release.read_text(encoding="utf-8"))
    gone = {part: sorted(set(items) - set(today.get(part, ()))) for part, items in released.items()}
    assert {part: items for part, items in gone.items() if items} == {}


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("balance.core.parameters", "Group assumed chosen documented"),
        ("balance.core.scenario", "Scenario"),
        ("balance.plots.colony", "step_drift"),
        ("balance.plots.kingdom", "raid_outcomes"),
    ],
)
def test_what_the_manual_imported_is_importable(module, names):
    assert set(names.split()) <= set(vars(import_module(module)))
