"""Importing a user's code afresh, and reporting its errors with the user's own file and line."""

import importlib
import inspect
import linecache
import os
import sys
import sysconfig
import traceback
import zlib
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


class Imports:
    """One load of a user's file: its `module`, and the user's other `modules` that it has imported.

    Those are in `sys.modules` only while the game's code runs, so two versions of a game never share one.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.module = ModuleType(f"balance_game_{zlib.crc32(os.fsencode(path)):08x}")
        self.modules: dict[str, ModuleType] = {}
        self._working_folder: Path | None = None
        self._sources: dict[str, bytes] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Imports, (self.path,)

    def run(self, source: bytes, file: str) -> None:
        """Run the file's source, and that of each of the user's modules that it imports. Libraries stay as they are."""
        self.module.__file__, self._sources[str(self.path)] = str(self.path), source
        hidden = {name: sys.modules.pop(name) for name in users_modules()}
        for module in hidden.values():
            with suppress(OSError, KeyError, TypeError):  # bytecode from before a quick edit: see `_adopt`
                edited, bytecode = (Path(vars(module)[name]) for name in ("__file__", "__cached__"))
                if edited.stat().st_mtime_ns >= bytecode.stat().st_mtime_ns:
                    bytecode.unlink()
        importlib.invalidate_caches()
        linecache.checkcache()
        try:
            with self.active():
                sys.modules[self.module.__name__] = self.module
                exec(compile(source, file, "exec", dont_inherit=True), vars(self.module))
        finally:
            sys.modules.update(hidden)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Put the file's folder on the import path, and this load's modules in place."""
        before, folder = sys.modules.copy(), str(self.path.parent)
        sys.modules.update(self.modules)
        sys.path.insert(0, folder)
        callers = Path.cwd()
        os.chdir(self._working_folder or callers)
        try:
            yield
        finally:
            if Path.cwd() != callers:  # the game has changed it, as scripts often do
                self._working_folder = Path.cwd()
                os.chdir(callers)
            with suppress(ValueError):
                sys.path.remove(folder)
            for name in sys.modules.keys() - before.keys() - self.modules.keys():
                if _is_users(sys.modules[name]):
                    self._adopt(name, sys.modules[name])
            for name in self.modules:
                sys.modules.pop(name, None)
            sys.modules.update({name: before[name] for name in self.modules if name in before})

    def _adopt(self, name: str, module: ModuleType) -> None:
        self.modules[name] = module
        with suppress(OSError, KeyError, TypeError):
            file = vars(module)["__file__"]
            self._sources.setdefault(file, Path(file).read_bytes())
            # Python trusts bytecode if its source has the same size and second, so it would miss a quick edit.
            Path(vars(module)["__cached__"]).unlink()

    @property
    def is_unchanged(self) -> bool:
        """Whether loading the file again would run the same source."""
        try:
            return all(Path(file).read_bytes() == source for file, source in self._sources.items())
        except OSError:
            return False


def place_of(function: Callable[..., Any]) -> tuple[str, int]:
    """Find the file and line at which a function begins."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (repr(function), 0)


def is_ours(file: str) -> bool:
    """Tell whether a source file is part of balance."""
    return file.startswith(_PACKAGE)


@contextmanager
def error_context(file: str, line: int = 0) -> Iterator[None]:
    """Turn any error into an `InputError` that names the last line of `file` in its traceback."""
    if is_ours(file):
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
