"""Finding games: those in `balance.games`, installed packages and users' files."""

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from inspect import isfunction
from pathlib import Path
from types import ModuleType
from typing import Any

from balance.calling.runs import sheltered
from balance.calling.user_code import Imports, error_context
from balance.core.errors import InputError, brief, suggest
from balance.core.formatting import listed
from balance.core.reading import MAX_TEXT_BYTES, read_bytes
from balance.game import Game
from balance.game.function import PlainFunction
from balance.scenario.model import Scenario

BUILT_IN = tuple(found.name for found in pkgutil.iter_modules([str(Path(__file__).parents[1] / "games")]))
"""The games that ship in `balance.games`. Each has a module `game` with its `GAME`."""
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
        game = as_game(import_module(f"balance.games.{name}.game").GAME)
    elif point := _installed().get(name):
        with error_context(f"The installed game {name} ({point.value})"):
            game = as_game(point.load())
    else:
        raise InputError(f"Unknown game '{name}'. {suggest(name, game_names())}")
    game._source = name
    return game


def source_of(game: Game) -> str:
    """Give what `extends` calls a game: the name that it is installed under, its file's path, or else its name."""
    return game._source or game.name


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
    if a is b or (a.name != b.name and not (a._by_run and b._by_run)):
        return a is b
    columns = [{one.column.partition(".")[0] for one in game.metrics} for game in (a, b)]
    return bool(columns[0] & columns[1]) if a._by_run else columns[0] == columns[1]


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


def game_in(path: Path, name: str = "") -> Game:
    """Run a Python file that the user has named, and take the game or function called `name`, or else its one game.

    Every call runs the file and the user's modules that it imports again, since they may read data that has changed.
    """
    source, imports = read_bytes(path, MAX_TEXT_BYTES), Imports(path.resolve())
    with sheltered(), error_context(str(path)):
        imports.run(source, str(path))
        with imports.active():
            game = _game_of_module(imports.module, name, path.stem)
            game.scenario.model_rebuild()  # while its annotations can be looked up
    game._source, game._imports = f"{imports.path}:{name}" if name else str(imports.path), imports
    return game


def _game_of_module(module: ModuleType, name: str, stem: str) -> Game:
    found = vars(module)
    functions = [
        key for key, one in found.items() if isfunction(one) and _is_from(one, module) and key[0] != "_"
    ]
    own = [one for one in found.values() if is_game_object(one) and _is_from(one, module)]
    instances = [one for one in own if isinstance(one, Game)]
    if not name and (games := dict.fromkeys(instances or [one for one in own if hasattr(one, "scenario")])):
        if len(games) > 1:
            names = [key for key, one in found.items() if is_game_object(one) and one in games]
            raise InputError(f"it defines the games {listed(names)}. Name one, as in {stem}.py:{names[0]}")
        name = next(key for key, one in found.items() if one is next(iter(games)))
    chosen = found.get(name or "play")
    if is_game_object(chosen):
        return as_game(chosen)
    if callable(chosen):
        return PlainFunction(chosen, stem if name in ("", "play") else name)
    if name:
        raise InputError(f"it has no function {brief(name)}. {suggest(name, functions)}")
    choice = f", or name one of its functions: {listed([f'{stem}.py:{one}' for one in functions[:12]], 'or')}"
    raise InputError(f"it defines no game. Call a function play{choice if functions else ''}")


def _is_from(game: Any, module: ModuleType) -> bool:
    return bool(
        getattr(game.simulate if isinstance(game, Game) else game, "__module__", "") == module.__name__
    )
