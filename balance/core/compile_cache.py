"""Where machine code is kept, and making sure that it is whole before Numba loads it."""

import hashlib
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

_CORE = Path(__file__).parent
_COMPILED_FOLDERS = ("rules", "engine")
_COMPILED_CORE = ("compile", "linking", "portable", "records", "rng")
_FILES = "*/*.nb[ci]"


def checked_folder(file: Path, root: str, numba_version: str) -> Path | None:
    """Find the cache folder for the kernels of a source file, or None if there can be none."""
    return _folder(_sources(file), root or platformdirs.user_cache_dir("raid-balance"), numba_version)


def _sources(file: Path) -> tuple[Path, ...]:
    """List the files that a kernel may compile in: its game's `rules/` and `engine/`, or else its neighbours."""
    if file.parent == _CORE:
        return ()
    homes = [folder.parent for folder in file.parents[:3] if folder.name in _COMPILED_FOLDERS]
    if not homes:
        return tuple(sorted(file.parent.glob("*.py")))
    return tuple(source for name in _COMPILED_FOLDERS for source in sorted((homes[0] / name).rglob("*.py")))


@cache
def _folder(sources: tuple[Path, ...], root: str, numba_version: str) -> Path | None:
    """Name a folder for the sources, since Numba's own check misses edits to other files, and clear it of damage.

    Damaged machine code can crash the process, so a file is kept only if it still has the checksum of its seal.
    """
    digest = hashlib.sha256(numba_version.encode())
    for source in (*(_CORE / f"{name}.py" for name in _COMPILED_CORE), *sources):
        digest.update(source.read_bytes())
    folder = Path(root) / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in list(folder.glob(_FILES)):
            if not _seal_of(file).exists():
                file.unlink(missing_ok=True)
    except OSError:
        return None
    return folder


def seal(folder: Path) -> None:
    """Vouch for the files that Numba has just written."""
    with suppress(OSError):
        for file in list(folder.glob(_FILES)):
            _seal_of(file).touch()


def _seal_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.{zlib.crc32(file.read_bytes()):08x}")
