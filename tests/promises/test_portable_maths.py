"""No engine calls a function that C libraries round in their own ways."""

import re
from pathlib import Path

import pytest

import balance

GAMES = ["colony", "kingdom"]
UNPORTABLE = re.compile(r"\b(math|np)\.(exp|log|pow|a?sin|a?cos|a?tan|arc|hypot|erf|l?gamma|cbrt)\w*\(")


@pytest.mark.parametrize("game", GAMES)
def test_engines_use_the_portable_functions(game):
    home = Path(balance.__file__).parent / "games" / game
    sources = [source for folder in ("rules", "engine") for source in (home / folder).rglob("*.py")]
    assert sources
    assert [source.name for source in sources if UNPORTABLE.search(source.read_text("utf-8"))] == []
