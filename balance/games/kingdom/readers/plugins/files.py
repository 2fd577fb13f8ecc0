"""The files of a plugin's folder or zip, within the game's limits."""

import json
import lzma
import os
import posixpath
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath
from typing import Any, NoReturn

from balance.core.errors import InputError, brief
from balance.core.reading import opened

MANIFEST, ENTRY, CAMPAIGN = "content-manifest.json", "plugin.json", "campaign.json"
SIGNS = (MANIFEST, ENTRY, CAMPAIGN)
"""A folder with one of these files is a project of the game."""
MIB = 2**20
MAX_FILES, MAX_FILE_BYTES, MAX_BYTES = 2048, 16 * MIB, 64 * MIB
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError)


def is_project(path: Path) -> bool:
    """Tell whether a folder or zip holds one project. A zip may hold the project's folder."""
    if path.is_dir():
        return any(os.path.isfile(path / sign) for sign in SIGNS)  # noqa: PTH113 (pathlib raises if forbidden)
    if path.suffix.lower() == ".zip":
        with suppress(InputError), _archive(path) as archive:
            return bool(_roots(map(_forward, archive.namelist())))
    return False


class Files:
    """A project's files. `sizes` has them all, by their paths within it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.sizes: dict[str, int] = {}
        self._members: dict[str, zipfile.ZipInfo] = {}
        total = 0
        for name, size in self._in_folder() if path.is_dir() else self._in_zip():
            self.sizes[name], total = size, total + size
            if size > MAX_FILE_BYTES:
                raise InputError(f"{self.label(name)} is over the game's limit of 16 MiB for a file.")
            if len(self.sizes) > MAX_FILES:
                raise InputError(f"{path} holds more than the game's limit of {MAX_FILES:,} files.")
            if total > MAX_BYTES:
                raise InputError(f"{path} is over the game's limit of 64 MiB in all.")

    def label(self, name: str) -> str:
        return str(self.path / name)

    def inside(self, name: str, named_by: str) -> str:
        """Normalise a path that the file `named_by` gives, and refuse one that leaves the project."""
        if _leaves(name):
            raise InputError(
                f"{self.label(named_by)}: the path {brief(name, 200)} leaves the plugin's folder."
            )
        plain = _forward(name)
        # The game runs on Windows, where case does not matter.
        alike = (known for known in self.sizes if known.lower() == plain.lower())
        return plain if plain in self.sizes else next(alike, plain)

    def required(self, name: str, named_by: str) -> str:
        found = self.inside(name, named_by)
        if found not in self.sizes:
            raise InputError(f"{self.label(named_by)} lists {brief(name, 200)}, but there is no such file.")
        return found

    def json(self, name: str) -> Any:
        if not self._members:
            return read_json(self.path / name)
        with _archive(self.path) as archive, archive.open(self._members[name]) as file:
            return _parsed(file.read(MAX_FILE_BYTES), self.label(name))

    def _in_folder(self) -> Iterator[tuple[str, int]]:
        root = self.path.resolve()
        for folder, folders, names in os.walk(self.path):
            folders[:] = sorted(name for name in folders if not _is_litter(name))
            for name in (*folders, *sorted(name for name in names if not _is_litter(name))):
                path = Path(folder, name)
                if not Path(os.path.realpath(path)).is_relative_to(root):  # a Windows junction is no symlink
                    raise InputError(f"{path} is a link that leaves the plugin's folder.")
                if path.is_file():
                    yield path.relative_to(self.path).as_posix(), path.stat().st_size

    def _in_zip(self) -> Iterator[tuple[str, int]]:
        with _archive(self.path) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
        for member in members:
            if _leaves(member.filename):
                raise InputError(
                    f"{self.path}: the path {brief(member.filename, 200)} leaves the plugin's folder."
                )
        roots = _roots(_forward(member.filename) for member in members)
        if len(roots) > 1 and "" not in roots:
            raise InputError(f"{self.path} holds {len(roots)} projects. Unpack it, and give the folder.")
        root = min(roots, default="")
        for member in members:
            name = _forward(member.filename)
            if name.startswith(root) and not any(map(_is_litter, name.split("/"))):
                self._members[name.removeprefix(root)] = member
                yield name.removeprefix(root), member.file_size


def read_json(path: Path) -> Any:
    with opened(path) as file:
        return _parsed(file.read(MAX_FILE_BYTES), str(path))


def _parsed(data: bytes, label: str) -> Any:
    try:
        return json.loads(data, parse_constant=_no_number)
    except json.JSONDecodeError as error:
        cause = (
            f"line {error.lineno}, column {error.colno}: {error.msg}" if error.doc.strip() else "it is empty"
        )
    except UnicodeError:
        cause = "it is not UTF-8 text"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error).partition(";")[0]
    raise InputError(f"{label} is not valid JSON: {cause}.")


def _no_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a number")


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with opened(path) as file, zipfile.ZipFile(file) as archive:
            yield archive
    except _ZIP_ERRORS as error:
        raise InputError(f"{path} cannot be read as a zip: {str(error)[:200]}.") from None


def _roots(names: Iterable[str]) -> set[str]:
    """Find the projects in a zip, at its top or one folder down, each as the start of its files' names."""
    places = (name.rpartition("/") for name in names)
    return {folder + slash for folder, slash, name in places if name in SIGNS and "/" not in folder}


def _forward(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))


def _leaves(name: str) -> bool:
    return bool(PureWindowsPath(name).anchor) or _forward(name).partition("/")[0] == ".."


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"
