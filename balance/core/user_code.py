"""Importing a user's code afresh, and reporting its errors with the user's own file and line."""

import importlib
import inspect
import linecache
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from balance.core.errors import InputError

_OURS = ("balance", "__main__", "__mp_main__")
_PACKAGE = f"{Path(__file__).parents[1]}{os.sep}"
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def _is_users(module: ModuleType | None) -> bool:
    """Tell whether a module is Python source that belongs neither to Python nor to an installed library."""
    found = vars(module) if isinstance(module, ModuleType) else {}
    if not found or str(found.get("__name__")).partition(".")[0] in _OURS:
        return False
    file = found.get("__file__") or next(
        (f"{folder}/__init__.py" for folder in found.get("__path__", ())), ""
    )
    return _is_users_source(str(file))


@cache
def _is_users_source(file: str) -> bool:
    path = Path(file)
    in_library = path.is_relative_to(sysconfig.get_path("stdlib")) or _LIBRARY_FOLDERS & set(path.parts)
    return path.suffix.lower() == ".py" and not in_library


def users_modules() -> dict[str, ModuleType]:
    """List the imported modules that are the user's own source, by name."""
    return {name: module for name, module in sys.modules.copy().items() if _is_users(module)}


@cache
def _imported_earlier() -> frozenset[str]:
    """Name the user's modules that were imported before the first game's file was run."""
    return frozenset(users_modules())


@contextmanager
def fresh_imports() -> Iterator[None]:
    """Make each import of one of the user's modules run its source again. Libraries stay as they are.

    The session's own modules, which it imported earlier or holds in a variable, are put back afterwards.
    """
    before, variables = users_modules(), list(vars(sys.modules["__main__"]).values())
    held = {one.__name__.partition(".")[0] for one in variables if isinstance(one, ModuleType)}
    own = _imported_earlier() | {name for name in before if name.partition(".")[0] in held}
    for name in before:
        del sys.modules[name]
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for module in users_modules().values():
            # Python trusts bytecode if its source has the same size and second, so it would miss a quick edit.
            with suppress(OSError, KeyError, TypeError):
                Path(vars(module)["__cached__"]).unlink()
        sys.modules.update({name: module for name, module in before.items() if name in own})


def place_of(function: Callable[..., Any]) -> tuple[str, int]:
    """Find the file and line at which a function begins."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (repr(function), 0)


@contextmanager
def error_context(file: str, line: int = 0) -> Iterator[None]:
    """Turn any error into an `InputError` that names the last line of `file` in its traceback."""
    if file.startswith(_PACKAGE):
        yield
        return
    try:
        yield
    except SyntaxError as error:
        where = f"{error.filename or file}, line {error.lineno or 1}, column {error.offset or 1}"
        raise InputError(f"{where}: {error.msg}: {(error.text or '').strip()}") from error
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        line = (lines[-1] if lines else line) or 0
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        source = linecache.getline(file, line).strip()
        cause = f"{kind}{' '.join(str(error).split()).rstrip('.')}." + (
            f" The line is: {source}" if lines and source else ""
        )
        raise InputError(f"{file}{f', line {line}' if line else ''}: {cause}") from error
