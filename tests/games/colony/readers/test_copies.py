"""A copy made with `show --toml` must answer to changes as its original does."""

from pathlib import Path

import pytest

import balance
from tests.games.colony.readers.saves import write

RENAMED = Path(__file__).parent / "data/server/renamed-partial.toml"


def copied(source, tmp_path):
    return write(tmp_path / "copy.toml", balance.export(source).encode())


@pytest.mark.parametrize(
    ("change", "key", "value"),
    [
        ({"rules.mod_version": "B"}, "colony.step", 5),
        ({"rules.mod_version": "B"}, "rules.horde_spread", 0.25),
        ({"server.initial_citizens": 8}, "growth.citizens", 8),
    ],
)
def test_what_follows_another_key_still_does(tmp_path, change, key, value):
    assert balance.load(copied("colony", tmp_path), change)[key] == value


def test_the_default_build_stays_unnamed_and_so_drops_no_spelling(tmp_path):
    assert balance.load(copied("colony", tmp_path), {"server_file": RENAMED})["server.max_raiders"] == 30
