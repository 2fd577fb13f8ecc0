"""All of balance's use of Numba: registering rules, compiling kernels, and caching their machine code.

This module relies on private parts of Numba, so test it first when allowing a new version.
"""

import functools
import hashlib
import inspect
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_ANNOUNCED: set[str] = set()
_CORE = Path(__file__).parent
_COMPILED_FOLDERS = ("rules", "engine")
_COMPILED_CORE = ("compile", "numba_backend", "portable", "records", "rng")
_FILES = "*/*.nb[ci]"


def register_rule(name: Callable[..., Any], body: Callable[..., Any], inline: bool) -> None:
    """Make compiled calls of `name` run `body`.

    Numba's own `overload` would compile `body` again for each kind of caller.
    """

    @functools.cache  # made on first use, as a kernel from the cache needs none
    def compiled() -> Any:
        # Rules allocate nothing, so they can do without the reference counting of every array that they are passed.
        return numba.njit(forceinline=inline, _nrt=False, no_cpython_wrapper=True, **_OPTIONS)(body)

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
    """Lower the optimisation level for one rule, which is optimised again, fully, as part of the kernel."""
    usual = numba.config.OPT, numba.config.LOOP_VECTORIZE
    numba.config.OPT, numba.config.LOOP_VECTORIZE = type(usual[0])(min(1, usual[0])), False
    try:
        yield
    finally:
        numba.config.OPT, numba.config.LOOP_VECTORIZE = usual


class _NamedRecord(numba.types.Record):  # type: ignore[misc]
    """A record type with a short name in place of the list of its fields."""

    def __init__(self, plain: Any) -> None:
        fields = [(name, one._asdict()) for name, one in plain.fields.items()]
        super().__init__(fields, plain.size, plain.aligned)
        self.name = f"Record{zlib.crc32(plain.name.encode()):08x}"

    def __repr__(self) -> str:
        return str(self.name)


register_model(_NamedRecord)(models.RecordModel)


@intrinsic  # type: ignore[untyped-decorator]
def _with_short_name(_: Any, record: Any) -> Any:
    return _NamedRecord(record)(record), lambda context, builder, signature, arguments: arguments[0]


def register_first_record(function: Callable[..., Any]) -> None:
    """Make compiled calls of `function` return an array's first record, as a `_NamedRecord`."""
    overload(function)(lambda records: lambda records: _with_short_name(records[0]))


def dispatcher_for(function: Callable[..., Any]) -> Any:
    """Return a function that loads or compiles a kernel, and calls it. A failure of the cache costs only time."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT
        return function
    folder = _checked_folder(_sources(Path(inspect.getfile(function))), numba.config.CACHE_DIR)
    if folder is None:
        return compiled
    # Numba reads this setting only when caching is enabled, so restoring it leaves other libraries unaffected.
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
            _record_checksums(folder)
        return value

    return guarded


@contextmanager
def announcing_compiles(function: Callable[..., Any]) -> Iterator[None]:
    """Tell the user, once for each engine, if its kernel has to be compiled and not loaded from the cache."""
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


def _sources(file: Path) -> tuple[Path, ...]:
    """List the files whose code a kernel may include: its game's `rules/` and `engine/`, or else its own folder."""
    if file.parent == _CORE:
        return ()
    homes = [folder.parent for folder in file.parents[:3] if folder.name in _COMPILED_FOLDERS]
    if not homes:
        return tuple(sorted(file.parent.glob("*.py")))
    return tuple(source for name in _COMPILED_FOLDERS for source in sorted((homes[0] / name).rglob("*.py")))


@cache
def _checked_folder(sources: tuple[Path, ...], root: str) -> Path | None:
    """Return the cache folder for these sources, with any corrupt file removed, or None if it is not writable.

    The folder is named by a hash of the sources, because Numba's own check misses edits to other files. Corrupt
    machine code can crash the process, so a file is kept only if it matches its recorded checksum.
    """
    digest = hashlib.sha256(numba.__version__.encode())
    for source in (*(_CORE / f"{name}.py" for name in _COMPILED_CORE), *sources):
        digest.update(source.read_bytes())
    folder = Path(root or platformdirs.user_cache_dir("raid-balance")) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in list(folder.glob(_FILES)):
            if not _checksum_file(file).exists():
                file.unlink(missing_ok=True)
    except OSError:
        return None
    return folder


def _record_checksums(folder: Path) -> None:
    """Record the checksum of each cached file, in the name of an empty file beside it."""
    with suppress(OSError):
        for file in list(folder.glob(_FILES)):
            _checksum_file(file).touch()


def _checksum_file(file: Path) -> Path:
    return file.with_name(f"{file.name}.{zlib.crc32(file.read_bytes()):08x}")
