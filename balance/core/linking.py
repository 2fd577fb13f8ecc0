"""Teaching Numba the rules, so that it compiles each once and optimises them together."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.extending import lower_builtin, type_callable

OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def teach(name: Callable[..., Any], body: Callable[..., Any], inline: bool) -> None:
    """Have compiled calls of `name` run `body`.

    Numba's `overload` would compile it again for each kind of caller.
    """

    @functools.cache  # made on first use, as a kernel from the cache needs none
    def compiled() -> Any:
        # Rules allocate nothing, so they can do without the reference counting of every array that they are passed.
        return numba.njit(forceinline=inline, _nrt=False, no_cpython_wrapper=True, **OPTIONS)(body)

    @functools.wraps(body)
    def signature_for(*types: Any) -> Any:
        with _lightly_optimised():
            compiled().compile(types)
        return compiled().overloads[types].signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = compiled().overloads[signature.args]
        context.add_linking_libs([found.library])
        return context.call_internal(builder, found.fndesc, signature, arguments)

    type_callable(name)(lambda _: signature_for)
    lower_builtin(name, numba.types.VarArg(numba.types.Any))(call)


@contextmanager
def _lightly_optimised() -> Iterator[None]:
    """Lower the optimiser's level. It goes over a rule again in each of its callers, and in full in the kernel."""
    usual = numba.config.OPT, numba.config.LOOP_VECTORIZE
    numba.config.OPT, numba.config.LOOP_VECTORIZE = type(usual[0])(min(1, usual[0])), False
    try:
        yield
    finally:
        numba.config.OPT, numba.config.LOOP_VECTORIZE = usual
