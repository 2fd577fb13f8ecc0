"""The shipped classic games, against their published answers."""

import shutil
from pathlib import Path

import pytest

import balance

EXAMPLES = Path(__file__).parents[2] / "examples"
NEEDS_NODE = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")


@pytest.mark.parametrize(
    ("game", "answers"),
    [
        ("risk.py", {"win": 0.568}),
        (
            "craps.py",
            {
                "win": 244 / 495,
                "length": 557 / 165,
                "ending=natural": 8 / 36,
                "win where length > 1": 67 / 165,
            },
        ),
        ("chutes.py", {"moves": 39.2251}),
        pytest.param("pig/pig.toml", {"turns": 12.635}, marks=NEEDS_NODE),
    ],
)
def test_the_interval_holds_the_published_answer(game, answers):
    result = balance.simulate(EXAMPLES / game, runs=6000, jobs=1)
    for metric, answer in answers.items():
        found = result.estimate(metric, confidence=0.999)
        assert found.low < answer < found.high, metric
        assert found.high - found.low < 0.17 * answer


@pytest.mark.parametrize("game", ["craps.py", "chutes.py", "duel.py"])
def test_it_keeps_the_contract(game):
    balance.testing.check_game(EXAMPLES / game)
