"""Finding games: the built-in ones, installed packages and users' files. This is the only dynamic import."""

import linecache
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from balance.contract import Game
from balance.core import revision
from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import listed
from balance.core.reading import MAX_TEXT_BYTES, read_bytes
from balance.core.user_code import blamed_on
from balance.scenario.model import Scenario

BUILT_IN = ("colony", "kingdom")
ENTRY_POINTS = "balance.games"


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
        game: Game = import_module(f"balance.games.{name}.game").GAME
        return game
    if name not in _installed():
        raise InputError(f"Unknown game '{name}'. {suggest(name, game_names())}")
    point = _installed()[name]
    with blamed_on(f"The installed game {name} ({point.value})"):
        game = as_game(point.load())
    top = sys.modules[point.module.partition(".")[0]]
    files = [file for folder in getattr(top, "__path__", ()) for file in sorted(Path(folder).rglob("*.py"))]
    game.source = name
    game.source_digest = revision.digest(file.read_bytes() for file in files or [Path(top.__file__ or "")])
    return game


def built_in_games() -> list[Game]:
    return [game_named(name) for name in BUILT_IN]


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
    """Run a Python file that the user has named, and take the game that it defines."""
    source = read_bytes(path, MAX_TEXT_BYTES)
    name = f"balance_game_{revision.digest([path.resolve(), source])}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            _define_game(module, source, path)
        except BaseException:
            del sys.modules[name]
            raise
    game: Game = sys.modules[name].__balance_game__
    return game


def _define_game(module: ModuleType, source: bytes, path: Path) -> None:
    linecache.checkcache(str(path))
    with blamed_on(str(path)):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        own = [one for one in vars(module).values() if is_game_object(one) and _is_from(one, module)]
        instances = [one for one in own if isinstance(one, Game)]
        games = list(dict.fromkeys(instances or [as_game(one) for one in own if hasattr(one, "scenario")]))
    if not games:
        raise InputError(f"{path} defines no game. Mark a function with @balance.simulator(YourScenario).")
    if len(games) > 1:
        raise InputError(
            f"{path} defines the games {listed([one.name for one in games])}. Keep one in each file."
        )
    games[0].source, games[0].source_digest = str(path.resolve()), revision.of_sources([source])
    vars(module)["__balance_game__"] = games[0]


def _is_from(game: Any, module: ModuleType) -> bool:
    return bool(getattr(game.code if isinstance(game, Game) else game, "__module__", "") == module.__name__)
