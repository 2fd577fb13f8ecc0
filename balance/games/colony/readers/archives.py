"""Zip and tar archives as read-only folders.

An archive is read once, as a stream. Only the few members that bear on raids are kept, compressed, in memory.
"""

import gzip
import io
import os
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from balance.core.errors import InputError, brief
from balance.core.formatting import listed
from balance.core.reading import GZIP, ZIP, is_archive, opened
from balance.games.colony.readers.logs import called_off_lines, log_chunks

MAX_MEMBERS = 2_000_000
MAX_MEMBER_BYTES = 200_000_000
MAX_READ_BYTES = 2_000_000_000
MAX_KEPT_BYTES = 300_000_000
MAX_STREAM_BYTES, MAX_RATIO = 8_000_000_000, 100
"""A tar archive must be unpacked to be passed over. Beyond this size, it may grow only by this factor."""

_CHUNK = 1 << 20
_NEEDED = re.compile(
    r"""(^|/)(
        level\.dat | capabilities\.dat | (minecolonies_)?colony_manager\.dat | colony\d+\.dat | stats/[^/]+\.json
        | server\.properties | (minecolonies-server|hourglass-server|betterdays-common|pack|[^/]+\.pw)\.toml
        | (manifest|modrinth\.index|mmc-pack|minecraftinstance)\.json | data/minecolonies/.+\.json
        | kubejs/(server|startup)_scripts/.+\.js | scripts/.+\.zs | config/incontrol/[^/]+\.json
    )$""",
    re.VERBOSE,
)
_NAME_ONLY = re.compile(r"(^|/)mods/[^/]+\.jar$")
_LOG = re.compile(r"(^|/)logs/[^/]+\.log(\.gz)?$|^latest\.log$")
_NESTED = re.compile(r"(^|/)(minecolonies/colonies-|(datapacks|required_data|openloader/data)/)[^/]*\.zip$")
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    EOFError,
    OSError,
    ValueError,
    NotImplementedError,
)

Parts = tuple[str, ...]
Opener = Callable[[], IO[bytes] | None]


class _Refusal(Exception):
    """Its text follows the name of the archive."""


@dataclass
class _Contents:
    """The kept members of an archive: each file's gzipped data, and each folder's children."""

    files: dict[Parts, bytes] = field(default_factory=dict)
    folders: dict[Parts, set[str]] = field(default_factory=lambda: {(): set()})
    members: int = 0
    read_bytes: int = 0
    log_bytes: int = 0
    kept_bytes: int = 0

    def scan(self, file: IO[bytes], prefix: Parts = ()) -> None:
        size, start = file.seek(0, os.SEEK_END), _start_of(file)
        for name, open_member in _zip_members(file) if start[:2] == ZIP[:2] else _tar_members(file, size):
            self.members += 1
            if self.members > MAX_MEMBERS:
                raise _Refusal(f"is over the limit of {MAX_MEMBERS:,} members")
            if open_member and not posixpath.basename(name).startswith("._"):  # macOS adds those
                self._take(name, (*prefix, *name.split("/")), open_member, may_nest=not prefix)

    def _take(self, name: str, parts: Parts, open_member: Opener, may_nest: bool) -> None:
        if _NAME_ONLY.search(name):
            self._keep(parts, [])
        elif _LOG.search(name) and self.log_bytes < MAX_READ_BYTES and (member := open_member()):
            self._keep(parts, self._log_lines(member))
        elif _NEEDED.search(name) and (member := open_member()):
            self._keep(parts, self._chunks(member))
        elif may_nest and _NESTED.search(name) and (member := open_member()):
            inner = io.BytesIO(b"".join(self._chunks(member)))
            try:
                self.scan(inner, parts)
                self._add_folder(parts)
            except _DAMAGE:
                self._keep(parts, [])  # it stays a file, which `as_folder` reports as damaged

    def _chunks(self, member: IO[bytes]) -> Iterator[bytes]:
        before = self.read_bytes
        while chunk := member.read(_CHUNK):
            self.read_bytes += len(chunk)
            if self.read_bytes - before > MAX_MEMBER_BYTES:
                raise _too_large(MAX_MEMBER_BYTES, "one file")
            if self.read_bytes > MAX_READ_BYTES:
                raise _too_large(MAX_READ_BYTES, "the files that are read")
            yield chunk

    def _log_lines(self, member: IO[bytes]) -> Iterator[bytes]:
        for chunk in log_chunks(member):
            self.log_bytes += len(chunk)
            yield called_off_lines(chunk)

    def _keep(self, parts: Parts, chunks: Iterator[bytes] | list[bytes]) -> None:
        packer = zlib.compressobj(1, wbits=31)
        self.files[parts] = b"".join([*map(packer.compress, chunks), packer.flush()])
        for_folders = len(parts) * (300 + 8 * len(parts)) + sum(map(len, parts))  # at most, in `folders`
        self.kept_bytes += len(self.files[parts]) + for_folders
        if self.kept_bytes > MAX_KEPT_BYTES:
            raise _too_large(MAX_KEPT_BYTES, "the files that are kept in memory")
        self._add_folder(parts[:-1])
        self.folders[parts[:-1]].add(parts[-1])

    def _add_folder(self, parts: Parts) -> None:
        self.folders.setdefault(parts, set())
        for depth, name in enumerate(parts):
            self.folders.setdefault(parts[:depth], set()).add(name)


def _start_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(len(ZIP))
    file.seek(0)
    return start


def _too_large(limit: int, what: str) -> _Refusal:
    return _Refusal(f"unpacks to too much: the limit is {limit // 10**6:,} MB for {what}")


def _inside(name: str, link: str | None = None) -> str:
    """Normalise a member's name, and refuse one that lies outside the archive or links to a place outside."""
    path = posixpath.normpath(name.replace("\\", "/"))
    target = path if link is None else posixpath.join(posixpath.dirname(path), link.replace("\\", "/"))
    if any(re.match(r"/|\.\.(/|$)|[A-Za-z]:/", posixpath.normpath(one)) for one in (path, target)):
        raise _Refusal(f"has a member that points outside it: {brief(name, 100)}")
    if path.count("/") > 100:
        raise _Refusal("has a member over 100 folders deep")
    return path


def _zip_members(file: IO[bytes]) -> Iterator[tuple[str, Opener | None]]:
    def open_member(entry: zipfile.ZipInfo) -> IO[bytes]:
        if entry.flag_bits & 1:
            raise _Refusal("is encrypted. Make a copy with no password")
        if entry.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):  # others unpack without bound
            raise _Refusal("uses a compression method other than Deflate. Zip it again, or unpack it")
        if entry.file_size > MAX_MEMBER_BYTES and not _LOG.search(
            entry.filename
        ):  # of which only the start is read
            raise _too_large(MAX_MEMBER_BYTES, "one file")
        return archive.open(entry)

    with zipfile.ZipFile(file) as archive:
        names = [name.replace("\\", "/") for name in archive.namelist()]
        if not any(form.search(name) for name in names for form in (_NEEDED, _NAME_ONLY, _LOG)):
            return  # it may be another game's, whose reader has its own checks
        for entry in archive.infolist():
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            link = open_member(entry).read(4096).decode(errors="replace") if is_link else None
            yield (
                _inside(entry.filename, link),
                None if is_link or entry.filename.endswith(("/", "\\")) else partial(open_member, entry),
            )


class _BoundedGzip(gzip.GzipFile):
    """`tarfile` reads an extended header whole, however long it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= 4 * _CHUNK:
            raise tarfile.HeaderError
        return super().read(size)


def _tar_members(file: IO[bytes], size: int) -> Iterator[tuple[str, Opener | None]]:
    stream: Any = _BoundedGzip(fileobj=file, mode="rb") if _start_of(file).startswith(GZIP) else file
    limit = max(MAX_STREAM_BYTES, MAX_RATIO * size)
    with tarfile.TarFile(fileobj=stream) as archive:
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header
            if entry.offset_data + entry.size > limit:
                raise _too_large(limit, "an archive of its size")
            name = _inside(entry.name, entry.linkname if entry.issym() else None)
            yield name, partial(archive.extractfile, entry) if entry.isfile() else None
    for _ in range(16):  # past the padding, to where gzip checks its sum
        stream.read(_CHUNK)


@lru_cache(maxsize=2)
def _contents(path: Path, _version: tuple[int, int]) -> _Contents:
    contents = _Contents()
    with opened(path) as file:
        try:
            contents.scan(file)
        except _Refusal as refusal:
            raise InputError(f"{path} {refusal}.") from None
        except _DAMAGE:
            raise _damaged(path) from None
    return contents


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is truncated or damaged, or is not a zip or tar archive.")


if TYPE_CHECKING:
    _SystemPath = Path
else:
    _SystemPath = type(Path())  # before Python 3.12, Path itself cannot be subclassed


class ArchivePath(_SystemPath):
    """A path that runs through an archive, such as `backup.zip/world/level.dat`. Nothing exists outside it."""

    def _locate(self) -> tuple[_Contents, Parts | None]:
        for length in range(len(self.parts), 0, -1):
            if is_archive(archive := Path(*self.parts[:length])) and archive.is_file():
                status = archive.stat()
                return _contents(archive, (status.st_mtime_ns, status.st_size)), self.parts[length:]
        return _Contents(), None

    def is_file(self, **_: Any) -> bool:
        contents, parts = self._locate()
        return parts in contents.files

    def is_dir(self, **_: Any) -> bool:
        contents, parts = self._locate()
        return parts in contents.folders

    def exists(self, **_: Any) -> bool:
        return self.is_file() or self.is_dir()

    def glob(self, pattern: Any, **_: Any) -> Any:
        contents, parts = self._locate()
        return (
            self.joinpath(*found[len(parts or ()) :])
            for found in _matches(contents, parts, pattern.split("/"))
        )

    def open(self, *_: Any, **__: Any) -> Any:
        contents, parts = self._locate()
        if parts is None or parts not in contents.files:
            raise FileNotFoundError(self)
        return io.BufferedReader(gzip.GzipFile(fileobj=io.BytesIO(contents.files[parts])))


def _matches(contents: _Contents, parts: Parts | None, pattern: list[str]) -> Iterator[Parts]:
    if parts is None:
        return
    if not pattern:
        yield parts
        return
    if pattern[0] == "**":
        yield from _matches(contents, parts, pattern[1:])
    for name in sorted(contents.folders.get(parts, ())):
        if fnmatchcase(name, pattern[0]):
            yield from _matches(contents, (*parts, name), pattern if pattern[0] == "**" else pattern[1:])


def as_folder(path: Path) -> Path:
    """Make an archive, or a path through one, readable as a folder is. Any other path is returned as it is."""
    if isinstance(path, ArchivePath):
        if is_archive(path) and path.is_file():
            raise _damaged(path)
        return path
    return (
        ArchivePath(path) if any(is_archive(one) and one.is_file() for one in (path, *path.parents)) else path
    )


def shallowest(folder: Path, holds: Callable[[Path], bool]) -> Path | None:
    """Find the folder nearest the top of an archive that passes a test. On disk, only `folder` itself is tried."""
    level = [folder] if folder.is_dir() else []
    while level:
        if len(found := list(filter(holds, level))) > 1:
            names = listed([str(one) for one in found[:20]], "or")
            raise InputError(f"{folder} holds {len(found)} worlds or packs. Name one: {names}.")
        if found or not isinstance(folder, ArchivePath):
            return next(iter(found), None)
        level = [child for one in level for child in one.glob("*") if child.is_dir()]
    return None
