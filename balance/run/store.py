"""Result folders: their names, their lock, and the checks that keep different work apart."""

import errno
import itertools
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from balance.core.errors import InputError
from balance.core.writing import RECEIPTS, TEMPORARY, digest, file_stem, refuse_reserved, write_output
from balance.game.outputs import SCENARIO_HASH
from balance.run.manifest import (
    CELLS,
    MANIFEST,
    SCENARIOS,
    Manifest,
    installed_as,
    read_manifest,
    readable,
    stored_scenario,
    write_manifest,
)
from balance.run.result import Maker, Result
from balance.run.table_files import FolderParts
from balance.scenario.model import differences, show_value

REPORT = "report.html"
REPORTS = Path("reports")
_LOCK, _SOFT_LOCK = ".lock", ".busy"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
_NAMING_SECONDS = 30
_HARMLESS = (_LOCK, _SOFT_LOCK, RECEIPTS, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep")

PathLike = str | os.PathLike[str]
Out = PathLike | bool | None
"""A folder; True for one under `reports/`, named for the work; or None to write nothing."""
Write = Callable[[str, str | bytes], Path]


def folder_for(out: Out, name: str, wanted: Manifest, taken: Collection[Path] = ()) -> Path | None:
    """Choose the output folder for a job, and refuse one that holds another job's results.

    With `out=True` it is a folder under `reports/` that is not in `taken`. Its manifest is written at once, so that
    a concurrent job takes the next name.
    """
    if out is not True:
        return planned_folder(out, name, wanted)
    with _locked(REPORTS, _NAMING_SECONDS):
        folder = _free_folder(name, wanted, taken)
        if not (folder / MANIFEST).exists():
            folder.mkdir(exist_ok=True)
            write_manifest(folder, wanted)
    return folder


def planned_folder(out: Out, name: str, wanted: Manifest) -> Path | None:
    """Return the folder that `folder_for` would choose, without writing anything."""
    if out is None or out is False:
        return None
    if out is True:
        return _free_folder(name, wanted)
    refuse_reserved(Path(out))
    _refuse_conflict(Path(out), wanted)
    return Path(out)


def _free_folder(name: str, wanted: Manifest, taken: Collection[Path] = ()) -> Path:
    names = (file_stem(name) + (f"-{count}" if count > 1 else "") for count in itertools.count(1))
    return next(
        REPORTS / one
        for one in names
        if REPORTS / one not in taken and _conflict(REPORTS / one, wanted) is None
    )


def stored_result(folder: Path, manifest: Manifest, parts: FolderParts) -> Result:
    """Open the runs of one scenario in `folder`. `manifest` describes that scenario, and gives its `runs`."""
    if manifest["runs"] <= 0 or parts.missing(manifest["runs"]):
        raise unfinished(folder)
    maker = Maker(str(manifest["version"]), int(manifest["ruleset"]))
    return Result(
        stored_scenario(manifest), int(manifest["seed"]), int(manifest["runs"]), parts, parts.folder, maker
    )


def unfinished(folder: Path) -> InputError:
    return InputError(
        f"{folder} is unfinished, or has lost files. Repeat the command that made it, and it will resume."
    )


def stored_hashes(found: Manifest, wanted: Manifest) -> list[str]:
    """Give the hash under which a stored study keeps, or would keep, each cell of the `wanted` one.

    A hash is the scenario's fingerprint at the time of storing, which changes when a release adds a parameter. So
    scenarios under other hashes are matched by working out their fingerprints again.
    """
    asked, stored = [cell[SCENARIO_HASH] for cell in wanted.get(CELLS, ())], found.get(SCENARIOS, {})
    lacking, older = set(asked) - stored.keys(), {}
    for name in sorted(stored.keys() - set(asked)) if lacking else ():
        with suppress(InputError):
            if (meaning := stored_scenario(found | stored[name]).fingerprint()) in lacking:
                older[meaning] = name
    return [older.get(name, name) for name in asked]


def remove_old_cell_folders(folder: Path) -> None:
    """Remove what is left of the cells' folders of format 1 or 2 once their tables have moved. Users' files stay."""
    for cell in (path.parent for path in list(folder.glob(f"{CELLS}/*/{MANIFEST}"))):
        for name in (MANIFEST, _LOCK):
            (cell / name).unlink(missing_ok=True)
        for emptied in (*cell.glob("*.parquet"), cell, cell.parent):
            with suppress(OSError):
                emptied.rmdir()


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
            return _mismatch(read_manifest(folder), wanted)
    except InputError as error:
        return f"holds something else ({str(error).rstrip('.')})"


def _mismatch(found: Manifest, wanted: Manifest) -> str | None:
    kind = wanted["kind"]
    for key in ("kind", "game", "ruleset", "seed"):
        if found.get(key) != wanted.get(key):
            return f"holds results with {key} {found.get(key)}, not {wanted.get(key)}"
    if "scenario" in wanted and installed_as(found) and not installed_as(wanted):
        return f"holds results of another game called {found['game']}"
    if found.get("study") != wanted.get("study"):
        return f"holds the report of another {kind}"
    stored, asked = [cell[SCENARIO_HASH] for cell in found.get(CELLS, ())], stored_hashes(found, wanted)
    if "axes" in wanted:  # a sweep may gain and lose cells, and still ask the same question
        if not set(stored) & set(asked):
            return f"holds another {kind}, with no scenario in common with this one"
        before = {str(cell["values"]): cell[SCENARIO_HASH] for cell in found[CELLS]}
        if any(
            before.get(str(cell["values"]), name) != name
            for cell, name in zip(wanted[CELLS], asked, strict=True)
        ):
            return f"holds another {kind}, in which the same values give another scenario"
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
        raise refusal(folder, cause)


def refusal(folder: Path, cause: str) -> InputError:
    return InputError(
        f"{folder} {cause}. Nothing was changed: choose another output folder, or delete that one."
    )


@contextmanager
def claim(folder: Path, wanted: Manifest) -> Iterator[Write]:
    """Lock the folder for writing, and yield a function that writes a named file there and returns its path."""

    def write(name: str, content: str | bytes) -> Path:
        # A game that is not resumable may have changed unseen, so an answer that differs counts as other work.
        return write_output(folder / name, content, "" if wanted.get("resumable", True) else digest(content))

    with _locked(folder):
        _refuse_conflict(folder, wanted)
        if not (folder / MANIFEST).exists():
            write_manifest(folder, wanted)
        yield write


@contextmanager
def _locked(folder: Path, seconds: float = 0) -> Iterator[None]:
    """Lock a folder against other processes, waiting up to `seconds`.

    The operating system releases its lock even if the process crashes. On a network drive without such locks, a
    marker file is used.
    """
    folder.mkdir(parents=True, exist_ok=True)
    try:
        try:
            held = FileLock(folder / _LOCK).acquire(seconds)
        except (OSError, NotImplementedError) as error:
            if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
                raise
            held = SoftFileLock(folder / _SOFT_LOCK).acquire(seconds)
    except Timeout as error:
        remedy = f" If none is, delete {error.lock_file}." if error.lock_file.endswith(_SOFT_LOCK) else ""
        raise InputError(
            f"Another process is writing to {folder}. Wait for it, or choose another folder.{remedy}"
        ) from None
    with held:
        yield


def place(path: Path, out: Out) -> str:
    """Hash an input file's path relative to the output folder, so that the hash survives moving both together."""
    folder = (REPORTS / "any" if isinstance(out, bool | None) else Path(out)).resolve()
    path = path.resolve()
    return digest(Path(os.path.relpath(path, folder)).as_posix() if path.anchor == folder.anchor else path)
