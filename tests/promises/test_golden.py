"""The same scenario and seed give the same tables for as long as a game's ruleset stays the same."""

import pytest

from tests.promises import golden


@pytest.mark.parametrize("game", golden.CASES)
def test_results_change_only_with_the_ruleset(game):
    results, rewrite = golden.simulated(game), f"python -m tests.promises.golden {game}"
    path = golden.figures_file(game, results)
    assert path.exists(), f"Record the new ruleset: {rewrite}"
    stored = golden.stored_lines(path)
    columns = {tuple(line.split(":")[:2]) for line in stored}  # a new column changes no earlier result
    found = [line for line in golden.figures(results) if tuple(line.split(":")[:2]) in columns]
    assert sorted(found) == sorted(stored), (
        f"If this is meant, raise the {game}'s ruleset and say why in CHANGELOG.md."
    )
    events = golden.stored_lines(golden.playthrough_file(game))
    assert golden.playthrough(game, results) == events, f"If only the wording changed: {rewrite}"
