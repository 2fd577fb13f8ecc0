"""The same scenario and seed give the same tables for as long as a game's ruleset stays the same."""

import json

import pytest

from tests.promises.golden import CASES, digests, golden_file


@pytest.mark.parametrize("game", CASES)
def test_results_change_only_with_the_ruleset(game):
    ruleset, found = digests(game)
    path = golden_file(game, ruleset)
    assert path.exists(), f"Record the new ruleset: python -m tests.promises.golden {game}"
    changed = [name for name, digest in json.loads(path.read_text()).items() if found.get(name) != digest]
    assert changed == [], f"If this is meant, raise the {game}'s ruleset and say why in CHANGELOG.md."
