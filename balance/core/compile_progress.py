"""Telling the user that an engine is being compiled, and how far it has come. `numba_backend` keeps the records."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

ENGINES: set[str] = set()
"""The package of the game that is being compiled, if any is."""
RULES: dict[Callable[..., Any], bool] = {}
"""Every registered rule, and whether it has been compiled."""


@cache
def announce(package: str) -> None:
    """Say that the engine of the game in this package has to be compiled, unless that has been said."""
    name = package.rpartition(".")[2]
    message = f"Compiling the {name} engine for this machine. It takes up to a minute, and is done once."
    print(message, file=sys.stderr, flush=True)


def compile_progress() -> tuple[str, int, int] | None:
    """Give the name of the game that is being compiled, its rules done and their total, or None if none is."""
    for package in ENGINES.copy():
        done = [
            is_done for rule, is_done in RULES.copy().items() if rule.__module__.startswith(f"{package}.")
        ]
        return package.rpartition(".")[2], sum(done), len(done)
    return None
