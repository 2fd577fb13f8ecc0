"""A game's own page for the results of one of its files."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

from balance.game import Overview

_MADE: WeakKeyDictionary[object, Overview] = WeakKeyDictionary()


def overview_of(study: object, results: Mapping[str, Any]) -> Overview:
    """Make a study's overview once, for the terminal and the page alike, since it may search for settings."""
    if study not in _MADE:
        played = list(results.values())
        _MADE[study] = played[0].game.overview({name: one.scenario for name, one in results.items()}, played)
    return _MADE[study]
