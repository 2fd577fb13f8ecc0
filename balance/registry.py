"""The one registry of games. Shared code finds everything that is particular to a game through it."""

from importlib import import_module
from types import ModuleType

from balance.contract import Game
from balance.core.errors import InputError, suggest

NAMES = ("colony", "kingdom")


def game_named(name: str) -> Game:
    if name not in NAMES:
        raise InputError(f"Unknown game '{name}'. {suggest(name, NAMES)}")
    game: Game = import_module(f"balance.games.{name}.game").GAME
    return game


def game_module(layer: str, name: str) -> ModuleType:
    """What `files`, `plots` or `reporting` knows of one game, such as `balance.plots.colony`."""
    return import_module(
        f"balance.games.{name}." + {"files": "readers.reader", "plots": "plots", "reporting": "report"}[layer]
    )
