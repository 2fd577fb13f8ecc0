"""Result folders: their names, their lock, and the checks that keep different work apart."""

import itertools
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from balance.core.errors import InputError
from balance.core.writing import TEMPORARY, file_stem
from balance.runner.manifest import (
    MANIFEST,
    Manifest,
    read_manifest,
    readable,
    stored_scenario,
    write_manifest,
)
from balance.runner.result import Maker, Result
from balance.runner.tables import FolderParts
from balance.scenario.model import differences, show_value

CELLS = "cells"
REPORT = "report.html"
REPORTS = Path("reports")
_LOCK = ".lock"
_HARMLESS = (_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep")

PathLike = str | os.PathLike[str]
Out = PathLike | bool | None
"""A folder; True for one under `reports/`, named for the work; or None to write nothing."""


def folder_for(out: Out, name: str, wanted: Manifest) -> Path | None:
    """Choose the folder for some work, and refuse one that holds other work.

    One under `reports/` gets its manifest at once, so that other work which starts now takes the next name.
    """
    if out is not True:
        return planned_folder(out, name, wanted)
    REPORTS.mkdir(exist_ok=True)
    with FileLock(REPORTS / _LOCK):
        folder = _free_folder(name, wanted)
        if not (folder / MANIFEST).exists():
            folder.mkdir(exist_ok=True)
            write_manifest(folder, wanted)
    return folder


def planned_folder(out: Out, name: str, wanted: Manifest) -> Path | None:
    """Say which folder some work would get, and write nothing."""
    if out is None or out is False:
        return None
    if out is True:
        return _free_folder(name, wanted)
    _refuse_conflict(Path(out), wanted)
    return Path(out)


def _free_folder(name: str, wanted: Manifest) -> Path:
    names = (file_stem(name) + (f"-{count}" if count > 1 else "") for count in itertools.count(1))
    return next(REPORTS / one for one in names if _conflict(REPORTS / one, wanted) is None)


def open_result(folder: Path, runs: int | None = None, name: str | None = None) -> Result:
    """Open one scenario's folder. A study gives `runs` and `name`, since two of its cells can share one."""
    manifest = read_manifest(folder) | ({"name": name} if name else {})
    with readable(folder):
        parts, runs = FolderParts(folder), int(manifest["runs"] if runs is None else runs)
        if runs <= 0 or parts.missing(runs):
            raise unfinished(folder)
        maker = Maker(str(manifest["version"]), int(manifest["ruleset"]), str(manifest["revision"]))
        return Result(stored_scenario(manifest), int(manifest["seed"]), runs, parts, folder, maker)


def unfinished(folder: Path) -> InputError:
    return InputError(
        f"{folder} is unfinished, or has lost files. Repeat the command that made it, and it will resume."
    )


def cell_folders(folder: Path, fingerprints: Collection[str]) -> dict[str, str]:
    """Name the folder under `cells/` for each fingerprint.

    A cell is named for the fingerprint that it had when it was stored. That changes when a later release adds a
    key, so cells of other names are matched by what their scenarios mean today.
    """
    names = {fingerprint: fingerprint for fingerprint in fingerprints}
    stored = {path.name for path in (folder / CELLS).glob("*")}
    lacking = set(names) - stored
    for name in sorted(stored - set(names)) if lacking else ():
        with suppress(InputError), readable(folder):
            if (meaning := stored_scenario(read_manifest(folder / CELLS / name)).fingerprint()) in lacking:
                names[meaning] = name
    return names


def _conflict(folder: Path, wanted: Manifest) -> str | None:
    """Say why `wanted` cannot go into `folder`, if it cannot."""
    if not folder.exists():
        return None
    if not folder.is_dir():
        return "is a file"
    # Listed first: another process may be writing its manifest and then its tables right now.
    others = sorted(
        path.name for path in folder.iterdir() if path.name not in _HARMLESS and path.suffix != TEMPORARY
    )
    if MANIFEST not in others:
        return f"holds something else ({others[0]})" if others else None
    try:
        with readable(folder):
            return _mismatch(folder, read_manifest(folder), wanted)
    except InputError as error:
        return f"holds something else ({str(error).rstrip('.')})"


def _mismatch(folder: Path, found: Manifest, wanted: Manifest) -> str | None:
    kind = wanted["kind"]
    for key in ("kind", "game", "ruleset", "seed"):
        if found.get(key) != wanted.get(key):
            return f"holds results with {key} {found.get(key)}, not {wanted.get(key)}"
    if found.get("revision", "") != wanted.get("revision", ""):
        return f"holds results of the game {found['game']} as it was before its code was edited"
    if found.get("study") != wanted.get("study"):
        return f"holds the report of another {kind}"
    stored, asked = ([cell["folder"] for cell in one.get(CELLS, ())] for one in (found, wanted))
    asked = list(map(cell_folders(folder, asked).__getitem__, asked))
    if "axes" in wanted:  # a sweep may gain and lose cells, and still ask the same question
        if not set(stored) & set(asked):
            return f"holds another {kind}, with no scenario in common with this one"
        if not set().union(*found["axes"]) & set().union(*wanted["axes"]):
            return f"holds another {kind}, with no axis in common with this one"
    elif stored != asked:
        return f"holds a {kind} of other scenarios"
    if "scenario" in wanted:
        for key, (old, new) in differences(stored_scenario(found).values(), wanted["scenario"]).items():
            cause = f"{key} is {show_value(old)} there, and {show_value(new)} here"
            return f"holds results of another scenario ({cause})"
    return None


def _refuse_conflict(folder: Path, wanted: Manifest) -> None:
    if cause := _conflict(folder, wanted):
        raise InputError(
            f"{folder} {cause}. Nothing was changed: choose another output folder, or delete that one."
        )


@contextmanager
def claim(folder: Path, wanted: Manifest) -> Iterator[None]:
    """Hold the folder for writing. The lock is the system's, so it ends with the process, however that ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another process is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    try:
        _refuse_conflict(folder, wanted)
        if not (folder / MANIFEST).exists():
            write_manifest(folder, wanted)
        yield
    finally:
        lock.release()


def resumed_parts(folder: Path) -> FolderParts:
    parts = FolderParts(folder)
    parts.discard_unfinished()
    return parts
