"""The folder in which a kernel's machine code is cached, and the checksums that protect its files."""

import hashlib
import os
import zlib
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs

_CORE = Path(__file__).parent
_COMPILED_FOLDERS = ("rules", "engine")
_COMPILED_CORE = ("compile", "numba_backend", "portable", "records", "rng")
_FILES = "*/*.nb[ci]"


def _sources(file: Path) -> tuple[Path, ...]:
    """List the files whose code a kernel may include: its game's `rules/` and `engine/`, or else its own folder."""
    if file.parent == _CORE:
        return ()
    homes = [folder.parent for folder in file.parents[:3] if folder.name in _COMPILED_FOLDERS]
    if not homes:
        return tuple(sorted(file.parent.glob("*.py")))
    return tuple(source for name in _COMPILED_FOLDERS for source in sorted((homes[0] / name).rglob("*.py")))


@cache
def _folder(sources: tuple[Path, ...]) -> Path:
    """Name the cache folder by a hash of the sources and of Numba's settings. Its own check misses both."""
    settings = [version("numba"), *(os.environ.get(f"NUMBA_{name}") for name in ("BOUNDSCHECK", "OPT"))]
    digest = hashlib.sha256(str(settings).encode())
    for source in (*(_CORE / f"{name}.py" for name in _COMPILED_CORE), *sources):
        digest.update(source.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("raid-balance")
    return Path(root) / digest.hexdigest()[:16]


def checked_folder(file: Path) -> Path | None:
    """Return the cache folder for the kernels in a source file, or None if it is not writable.

    Corrupt machine code can crash the process, so each file that does not match its recorded checksum is removed.
    """
    folder = _folder(_sources(file))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for cached in list(folder.glob(_FILES)):
            if not _checksum_file(cached).exists():
                cached.unlink(missing_ok=True)
    except OSError:
        return None
    return folder


def is_empty(file: Path) -> bool:
    """Tell whether the kernels in a source file can be cached, and none is yet."""
    folder = checked_folder(file)
    return folder is not None and not any(folder.glob(_FILES))


def record_checksums(folder: Path) -> None:
    """Record the checksum of each cached file, in the name of an empty file beside it."""
    with suppress(OSError):
        for file in list(folder.glob(_FILES)):
            _checksum_file(file).touch()


def _checksum_file(file: Path) -> Path:
    return file.with_name(f"{file.name}.{zlib.crc32(file.read_bytes()):08x}")
