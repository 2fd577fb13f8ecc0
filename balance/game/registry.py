"""Finding games: those in `balance.games`, installed packages and users' files."""

import linecache
import pkgutil
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import listed
from balance.core.reading import MAX_TEXT_BYTES, read_bytes
from balance.core.user_code import error_context, fresh_imports
from balance.core.writing import digest
from balance.game import Game
from balance.scenario.model import Scenario

BUILT_IN = tuple(found.name for found in pkgutil.iter_modules([str(Path(__file__).parents[1] / "games")]))
"""The games that ship in `balance.games`. Each has a module `game` with its `GAME`."""
ENTRY_POINTS = "balance.games"
_SOURCES: WeakKeyDictionary[Game, str] = WeakKeyDictionary()


@cache
def _installed() -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name.lower(): point for point in entry_points(group=ENTRY_POINTS)}


def game_names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_installed()]))


def is_game(name: str) -> bool:
    return name in BUILT_IN or name in _installed()


@cache
def game_named(name: str) -> Game:
    """Import a built-in or installed game."""
    if name in BUILT_IN:
        game = as_game(import_module(f"balance.games.{name}.game").GAME)
    elif point := _installed().get(name):
        with error_context(f"The installed game {name} ({point.value})"):
            game = as_game(point.load())
    else:
        raise InputError(f"Unknown game '{name}'. {suggest(name, game_names())}")
    _SOURCES[game] = name
    return game


def source_of(game: Game) -> str:
    """Give what `extends` calls a game: the name that it is installed under, its file's path, or else its name."""
    return _SOURCES.get(game, game.name)


def is_installed(game: Game) -> bool:
    """Tell whether a game is found by its name, so that any process with the same packages can import it."""
    return is_game(source := source_of(game)) and game is game_named(source)


def all_games() -> Iterator[Game]:
    """Import the games one at a time, as they are asked for. A broken package is skipped, to hide no other."""
    for name in game_names():
        try:
            game = game_named(name)
        except InputError:
            continue
        yield game


def comparable(a: Game, b: Game) -> bool:
    """Tell whether two games are one, or are loads or versions of one with the same metrics."""
    return a is b or (a.name == b.name and {one.name for one in a.metrics} == {one.name for one in b.metrics})


def is_game_object(thing: object) -> bool:
    return isinstance(thing, Game) or (isinstance(thing, type) and issubclass(thing, Game))


def as_game(thing: Any) -> Game:
    """Take a game, or the one instance of a subclass of `Game`."""
    if not is_game_object(thing):
        raise InputError(f"{brief(thing)} is not a subclass of balance.Game")
    return thing if isinstance(thing, Game) else _instance(thing)


@cache
def _instance(kind: type[Game]) -> Game:
    return kind()


def game_of(scenario: Scenario) -> Game:
    """Find the game that plays a scenario: the latest that was defined for its class."""
    game: Game | None = getattr(scenario, "_played_by", None)
    if game is None and scenario.game not in BUILT_IN:
        name = type(scenario).__name__
        raise InputError(f"No game plays {name}. Mark its function with @balance.simulator({name}).")
    return game or game_named(scenario.game)


def game_in(path: Path) -> Game:
    """Run a Python file that the user has named, and take the game that it defines.

    Every call runs the file and the user's modules that it imports again, since they may read data that has changed.
    """
    source = read_bytes(path, MAX_TEXT_BYTES)
    module = ModuleType(f"balance_game_{digest(path.resolve())}")
    module.__file__ = str(path.resolve())
    linecache.checkcache()
    with fresh_imports(), error_context(str(path)):
        sys.modules[module.__name__] = module
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        own = [one for one in vars(module).values() if is_game_object(one) and _is_from(one, module)]
        instances = [one for one in own if isinstance(one, Game)]
        games = list(
            dict.fromkeys(instances or [one() for one in dict.fromkeys(own) if hasattr(one, "scenario")])
        )
    if not games:
        raise InputError(f"{path} defines no game. Mark a function with @balance.simulator(YourScenario).")
    if len(games) > 1:
        raise InputError(
            f"{path} defines the games {listed([one.name for one in games])}. Keep one in each file."
        )
    _SOURCES[games[0]] = str(path.resolve())
    return games[0]


def _is_from(game: Any, module: ModuleType) -> bool:
    return bool(
        getattr(game.simulate if isinstance(game, Game) else game, "__module__", "") == module.__name__
    )
