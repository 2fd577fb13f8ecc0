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

_CORE = Path(__file__).parent
_COMPILED_FOLDERS = ("rules", "engine")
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
    file = Path(inspect.getfile(function))
    folder = _cache_folder(_sources(file)) if file.is_file() else None  # a notebook's cell has no file
    if folder and compiled is not function:  # NUMBA_DISABLE_JIT returns the function itself
        # Numba reads the folder as caching is switched on, so other libraries' kernels keep theirs.
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    return cast(Function, compiled)


def _sources(file: Path) -> tuple[Path, ...]:
    """List the files that a kernel may compile in: its game's `rules/` and `engine/`, or else its neighbours."""
    if file.parent == _CORE:
        return ()
    homes = [folder.parent for folder in file.parents[:3] if folder.name in _COMPILED_FOLDERS]
    if not homes:
        return tuple(sorted(file.parent.glob("*.py")))
    return tuple(source for name in _COMPILED_FOLDERS for source in sorted((homes[0] / name).rglob("*.py")))


@cache
def _cache_folder(sources: tuple[Path, ...]) -> Path | None:
    """Make a folder named for the sources, since Numba's own check misses edits to other files."""
    digest = hashlib.sha256(numba.__version__.encode())
    for source in (*(_CORE / f"{name}.py" for name in ("compile", "records", "rng")), *sources):
        digest.update(source.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("raid-balance")
    folder = Path(root) / digest.hexdigest()[:16]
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
