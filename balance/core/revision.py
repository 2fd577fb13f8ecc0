"""Digests of a user's code, so that the results of an edited game are never taken for the old one's."""

import ast
import functools
import hashlib
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from inspect import getmodule
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1]),
)
_WRAPPED = ("__wrapped__", "__func__", "fget", "func")  # caches and kernels, methods, properties, partials


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def of_sources(sources: Iterable[bytes]) -> str:
    """Digest source files. Comments and layout do not count."""
    return digest(ast.dump(ast.parse(source)) for source in sources)


def of_object(thing: object) -> str:
    """Digest code that has no file of its own, as in a notebook, with the user's values and code that it names."""
    return digest(_parts(thing, {}))


def _is_users(thing: object) -> bool:
    module = getmodule(thing)
    if module is None or module.__name__ == "__main__":
        return True
    return not (getattr(module, "__file__", None) or _LIBRARIES[0]).startswith(_LIBRARIES)


def _parts(thing: Any, seen: dict[int, object]) -> Iterator[object]:
    if thing is None or isinstance(thing, str | bytes | int | float | complex):
        yield repr(thing)
    elif id(thing) not in seen:
        seen[id(thing)] = thing  # held, so that its id is not used again
        for member in _members(thing):
            yield from _parts(member, seen)


def _members(thing: Any) -> list[object]:
    if isinstance(thing, CodeType):
        return [thing.co_code, *thing.co_names, *thing.co_consts]
    if isinstance(thing, Mapping):
        return [part for pair in thing.items() for part in pair]
    if isinstance(thing, list | tuple | set | frozenset):
        return list(thing if isinstance(thing, list | tuple) else sorted(thing, key=repr))
    if isinstance(thing, functools.partial):
        return [thing.func, *thing.args, thing.keywords]
    if isinstance(thing, FunctionType | type | ModuleType):
        return _definition(thing) if _is_users(thing) else [thing.__name__]
    if wrapped := [getattr(thing, name) for name in _WRAPPED if callable(getattr(thing, name, None))]:
        return [*wrapped, thing.__self__ if isinstance(thing, MethodType) else None]
    if _is_users(type(thing)):
        return [type(thing), getattr(thing, "__dict__", None)]
    import joblib

    with suppress(Exception):  # an open file or a lock has no value to go by
        return [joblib.hash(thing)]
    return [type(thing).__name__]


def _definition(thing: FunctionType | type | ModuleType) -> list[object]:
    if not isinstance(thing, FunctionType):
        own = {
            name: one
            for name, one in vars(thing).items()
            if name == "__call__" or not _is_generated(name, one)
        }
        return [own, *getattr(thing, "__bases__", ())]
    named = {name: thing.__globals__[name] for name in _names(thing.__code__) if name in thing.__globals__}
    closure = [cell.cell_contents for cell in thing.__closure__ or ()]
    return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, *closure, named]


def _is_generated(name: str, member: object) -> bool:
    """Python and pydantic keep their own records in a class, and fill some of them late."""
    return name.startswith(("__", "_abc", "_played_by", "model_")) and not isinstance(member, FunctionType)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
