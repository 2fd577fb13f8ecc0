"""Pickling a user's code by value, for a process that cannot import it, or that could import an older version."""

import functools
import io
import marshal
import random
from contextlib import ExitStack
from types import CodeType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

from balance.calling.user_code import users_modules

_CACHED: Any = type(functools.cache(int))


def _global_generator(index: int) -> Any:
    functions: tuple[Any, Any] = (random.random, np.random.random)
    return functions[index].__self__


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, thing: Any) -> Any:
        # `from random import randint` holds the global generator, and a copy of that would never be seeded.
        for index in (0, 1):
            if thing is _global_generator(index):
                return _global_generator, (index,)
        if isinstance(thing, CodeType):  # cloudpickle may drop its file's name, which a traceback needs
            return marshal.loads, (marshal.dumps(thing),)
        if isinstance(thing, _CACHED) and thing.__module__ in self.by_value:
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return functools.lru_cache(**settings)(function)


def packed(thing: object, modules: dict[str, ModuleType] | None = None) -> bytes:
    """Pickle a thing with the code that it needs from a notebook, and from `modules`: by default all the user's.

    Call it within `sheltered`, as it changes cloudpickle's settings while it works.
    """
    pickler = _Pickler(sink := io.BytesIO())
    with ExitStack() as stack:
        own = users_modules() if modules is None else modules
        pickler.by_value = {"__main__", *own}
        for name in own.keys() - cloudpickle.list_registry_pickle_by_value():
            if own[name].__name__ == name:
                cloudpickle.register_pickle_by_value(own[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, own[name])
        pickler.dump(thing)
    return sink.getvalue()
