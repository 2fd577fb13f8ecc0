"""Pointing at the user's own line when their code fails."""

import inspect
import linecache
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from balance.core.errors import InputError


def place_of(function: Callable[..., Any]) -> tuple[str, int]:
    """Find the file and line at which a function begins."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else (repr(function), 0)


@contextmanager
def blamed_on(file: str, line: int = 0) -> Iterator[None]:
    """Turn an error into an `InputError` that names the last line of `file` that it passed through."""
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
