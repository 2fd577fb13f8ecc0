"""The two decorators that put a game's rules on the compiled path.

A `rule` is an ordinary function that kernels can call too, so a forecast, a test and the simulator
share one definition. A `kernel` is compiled, cached on disk, and runs without the GIL.
"""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any
"""One element of a NumPy record array, passed by reference."""
Records = Any
"""A NumPy record array."""

_PACKAGE = Path(__file__).parent.parent
# Rules allocate nothing, so they can do without the reference counting of every array that they are passed.
_RULE_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def rule(function: Function) -> Function:
    """A function for both Python and kernels. It may not allocate or return an array."""
    return cast(Function, register_jitable(**_RULE_OPTIONS)(function))


def inlined_rule(function: Function) -> Function:
    """A `rule` in a hot loop, copied into its callers. Numba then inlines the rules that it calls, too."""
    return cast(Function, register_jitable(forceinline=True, **_RULE_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the machine code for later processes."""
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    folder = _cache_folder(Path(inspect.getfile(function)).relative_to(_PACKAGE).parts[0])
    if folder and compiled is not function:  # NUMBA_DISABLE_JIT returns the function itself
        # Numba reads the folder as caching is switched on, so other libraries' kernels keep theirs.
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


@cache
def _cache_folder(subpackage: str) -> Path | None:
    """A folder named for the sources, since Numba's own check misses edits to other files."""
    digest = hashlib.sha256(numba.__version__.encode())
    own = [] if subpackage == "core" else sorted((_PACKAGE / subpackage).rglob("*.py"))
    for source in [Path(__file__), _PACKAGE / "core" / "luck.py", *own]:
        digest.update(source.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("raid-balance")
    folder = Path(root) / f"{subpackage}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@contextmanager
def on_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if anything has to be compiled, rather than loaded from the cache."""
    pending = [announce]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
