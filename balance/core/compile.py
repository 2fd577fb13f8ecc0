"""The decorators that put a game's rules on the compiled path.

A `rule` is an ordinary function that kernels can call too, so a forecast, a test and the simulator
share one definition. A `kernel` is compiled, cached on disk, and runs without the GIL. Numba is slow to
import, so it hears of neither until a kernel is first called.
"""

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

from balance.core import compile_cache

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any
"""One element of a NumPy record array, passed by reference."""
Records = Any
"""A NumPy record array."""

_WAITING: list[Callable[[], object]] = []
_LOCK = threading.RLock()
_ANNOUNCED: set[str] = set()


def before_compiling(register: Callable[[], object]) -> None:
    """Put off something that teaches Numba a function or a type, until a kernel needs it."""
    _WAITING.append(register)


def _callable_from_kernels(name: Callable[..., Any], body: Callable[..., Any], inline: bool) -> None:
    def register() -> None:
        from balance.core.linking import teach

        teach(name, body, inline)

    before_compiling(register)


def rule(function: Function) -> Function:
    """Mark a function for both Python and kernels. It may not allocate or return an array."""
    _callable_from_kernels(function, function, inline=False)
    return function


def inlined_rule(function: Function) -> Function:
    """Mark a `rule` in a hot loop, to be copied into its callers."""
    _callable_from_kernels(function, function, inline=True)
    return function


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code for later processes."""
    compiled: Any = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is not None:
            return compiled(*arguments)
        with _LOCK, _announcing(function):
            dispatcher = compiled or _dispatcher(function)
            value = dispatcher(*arguments)
            compiled = dispatcher
        return value

    _callable_from_kernels(call, function, inline=True)
    call.is_kernel = True  # type: ignore[attr-defined]
    return cast(Function, call)


def _dispatcher(function: Callable[..., Any]) -> Any:
    """Make the function that loads or compiles a kernel, and calls it. A cache that fails costs only time."""
    import numba

    from balance.core.linking import OPTIONS

    while _WAITING:
        _WAITING.pop()()
    compiled = numba.njit(nogil=True, **OPTIONS)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT
        return function
    folder = compile_cache.checked_folder(
        Path(inspect.getfile(function)), numba.config.CACHE_DIR, numba.__version__
    )
    if folder is None:
        return compiled
    # Numba reads the folder as caching is switched on, so other libraries' kernels keep theirs.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled.enable_caching()
    except RuntimeError:  # the folder cannot be written
        return compiled
    finally:
        numba.config.CACHE_DIR = usual

    def guarded(*given: Any) -> Any:
        known = len(compiled.overloads)
        try:
            value = compiled(*given)
        except OSError:  # the code is compiled, but a full disk could not store it
            value = compiled(*given)
        if len(compiled.overloads) > known and compiled.stats.cache_misses:
            compile_cache.seal(folder)
        return value

    return guarded


@contextmanager
def _announcing(function: Callable[..., Any]) -> Iterator[None]:
    """Tell the user, once for each engine, if its kernel has to be compiled and not loaded from the cache."""
    from numba.core import event

    package, found, _ = function.__module__.partition(".engine.")

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if found and package not in _ANNOUNCED:
                _ANNOUNCED.add(package)
                name = package.rpartition(".")[2]
                message = f"Compiling the {name} engine for this machine. It takes up to a minute, and is done once."
                print(message, file=sys.stderr, flush=True)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
