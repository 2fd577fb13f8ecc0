"""The folder in which a kernel's machine code is cached, and the checksums that guard its files."""

import hashlib
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

_CORE = Path(__file__).parent
_COMPILED_FOLDERS = ("rules", "engine")
_COMPILED_CORE = ("compile", "numba_backend", "portable", "records", "rng")
_FILES = "*/*.nb[ci]"


def sources_of(file: Path) -> tuple[Path, ...]:
    """List the files whose code a kernel may include: its game's `rules/` and `engine/`, or else its own folder."""
    if file.parent == _CORE:
        return ()
    homes = [folder.parent for folder in file.parents[:3] if folder.name in _COMPILED_FOLDERS]
    if not homes:
        return tuple(sorted(file.parent.glob("*.py")))
    return tuple(source for name in _COMPILED_FOLDERS for source in sorted((homes[0] / name).rglob("*.py")))


@cache
def checked_folder(sources: tuple[Path, ...], root: str, compiler: str) -> Path | None:
    """Return the cache folder for these sources, with any corrupt file removed, or None if it is not writable.

    The folder is named by a hash of the sources and of `compiler`, a text of its version and settings, because
    Numba's own check misses edits to other files. Corrupt machine code can crash the process, so a file is kept only
    if it matches its recorded checksum.
    """
    digest = hashlib.sha256(compiler.encode())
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


def record_checksums(folder: Path) -> None:
    """Record the checksum of each cached file, in the name of an empty file beside it."""
    with suppress(OSError):
        for file in list(folder.glob(_FILES)):
            _checksum_file(file).touch()


def _checksum_file(file: Path) -> Path:
    return file.with_name(f"{file.name}.{zlib.crc32(file.read_bytes()):08x}")
