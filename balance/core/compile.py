"""The decorators that compile a game's rules with Numba.

A `rule` is an ordinary function that kernels can also call, so forecasts, tests and the simulator share one
definition. A `kernel` is compiled, cached on disk, and runs without the GIL. Numba is slow to import, so nothing is
registered with it until a kernel is first called.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any
"""One element of a NumPy record array, passed by reference."""
Records = Any
"""A NumPy record array."""

_PENDING: list[Callable[[Any], object]] = []
"""The registrations that have been put off. Each takes the module `numba_backend`."""
BEFORE_FIRST_CALL: list[Callable[[], None]] = []
"""What to do before the next kernel is loaded or compiled, such as waiting for a process that compiles it."""
_LOCK = threading.RLock()


def rule(function: Function) -> Function:
    """Mark a function as callable from both Python and kernels. It must not allocate or return an array."""
    _PENDING.append(lambda backend: backend.register_rule(function, function, inline=False))
    return function


def inlined_rule(function: Function) -> Function:
    """Mark a `rule` that is called in a hot loop, so that it is inlined into its callers."""
    _PENDING.append(lambda backend: backend.register_rule(function, function, inline=True))
    return function


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and cache the machine code for later processes. It must not allocate."""
    compiled: Any = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is not None:
            return compiled(*arguments)
        with _LOCK:
            while BEFORE_FIRST_CALL:
                BEFORE_FIRST_CALL.pop()()
        from balance.core import numba_backend

        with _LOCK, numba_backend.announcing_compiles(function):
            while _PENDING:
                _PENDING.pop()(numba_backend)
            dispatcher = compiled or numba_backend.dispatcher_for(function)
            value = dispatcher(*arguments)
            compiled = dispatcher
        return value

    _PENDING.append(lambda backend: backend.register_rule(call, function, inline=True))
    call.is_kernel = True  # type: ignore[attr-defined]
    return cast(Function, call)
