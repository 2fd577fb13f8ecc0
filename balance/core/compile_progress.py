"""How far an engine's compile has come, for another thread to show. `numba_backend` keeps the records."""

from collections.abc import Callable
from typing import Any

ENGINES: set[str] = set()
"""The package of the game that is being compiled, if any is."""
RULES: dict[Callable[..., Any], bool] = {}
"""Every registered rule, and whether it has been compiled."""


def compile_progress() -> tuple[str, int, int] | None:
    """Give the name of the game that is being compiled, its rules done and their total, or None if none is."""
    for package in ENGINES.copy():
        done = [
            is_done for rule, is_done in RULES.copy().items() if rule.__module__.startswith(f"{package}.")
        ]
        return package.rpartition(".")[2], sum(done), len(done)
    return None
