"""Compiling a game's engine in a second process, while a first command reads its files and imports what it needs.

A thread would not do, because most of a compile is Python code, which holds the GIL.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import Path

from balance.core import compile_cache, compile_progress
from balance.core.compile import BEFORE_FIRST_CALL
from balance.game import Game
from balance.game.registry import BUILT_IN, is_installed

_LATER_IMPORTS = ("balance.core.numba_backend", "balance.views.run", "matplotlib.figure")
_PLAY_ONCE = """
import sys
name, *sys.path[:] = sys.argv[1:]
from balance.game.playing import play
from balance.game.registry import game_named
from balance.loading.scenarios import load
play(game_named(name), load(name), 0, 0, 1)
"""
_COMMAND: ContextVar[tuple[ExitStack, set[str]] | None] = ContextVar("precompiling", default=None)


@contextmanager
def precompiling() -> Iterator[None]:
    """Within this block, a built-in game's engine starts to compile as soon as a source shows that it is needed."""
    with ExitStack() as stack:
        stack.callback(_COMMAND.reset, _COMMAND.set((stack, set())))
        yield


def expect(game: Game) -> None:
    """Start to compile a game's engine, if it has no cached machine code and there is a core to spare."""
    if not (command := _COMMAND.get()) or game.name not in BUILT_IN or not is_installed(game):
        return
    stack, seen = command
    if game.name in seen or os.cpu_count() == 1:
        return
    seen.add(game.name)
    if compile_cache.is_empty(Path(__file__).parents[1] / "games" / game.name / "engine" / "__init__.py"):
        # If it fails, this process compiles as usual, and so reports the cause.
        line = [sys.executable, "-P", "-c", _PLAY_ONCE, game.name, *sys.path]
        silent = subprocess.DEVNULL
        process = stack.enter_context(subprocess.Popen(line, stdin=silent, stdout=silent, stderr=silent))
        stack.callback(process.kill)
        BEFORE_FIRST_CALL.append(lambda: _import_and_wait(game, process))


def _import_and_wait(game: Game, process: subprocess.Popen[bytes]) -> None:
    compile_progress.announce(f"balance.games.{game.name}")
    for module in _LATER_IMPORTS:
        import_module(module)
    process.wait()
