"""Result folders: their manifests, their lock, and the checks that keep different work apart."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from balance.core.errors import InputError
from balance.core.reading import read_bytes
from balance.core.version import VERSION
from balance.core.writing import TEMPORARY, write_atomically
from balance.registry import game_named
from balance.runner.result import Result
from balance.runner.tables import FolderTables
from balance.scenario.model import Scenario, differences, show_value

FORMAT = 1
MANIFEST = "manifest.json"
PRODUCT = "raid-balance"
_LOCK = ".lock"
_HARMLESS = (_LOCK, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep")
_MAX_MANIFEST_BYTES = 200_000_000

Manifest = dict[str, Any]
PathLike = str | os.PathLike[str]


def header(kind: str, game: str, seed: int) -> Manifest:
    """What every manifest starts with."""
    ruleset = game_named(game).ruleset
    return {
        "product": PRODUCT,
        "format": FORMAT,
        "kind": kind,
        "version": VERSION,
        "game": game,
        "ruleset": ruleset,
        "seed": seed,
    }


def report_manifest(kind: str, *identity: object) -> Manifest:
    """For a folder with a report and no tables. Only a study of the same `identity` may write there again."""
    study = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
    return {"product": PRODUCT, "format": FORMAT, "kind": kind, "study": study}


def scenario_manifest(kind: str, scenario: Scenario, seed: int, runs: int) -> Manifest:
    """`runs` is 0 until the work is finished."""
    about = {"runs": runs, "name": scenario.name, "notes": scenario.notes, "origins": scenario.origins}
    return header(kind, scenario.game, seed) | about | {"scenario": scenario.values()}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "it is a file"
        raise InputError(
            f"{folder} is not a result folder: {cause if folder.exists() else 'it does not exist'}."
        )
    data = read_bytes(path, _MAX_MANIFEST_BYTES)
    try:
        manifest = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    if not isinstance(manifest, dict) or manifest.get("product") != PRODUCT:
        raise InputError(f"{folder} is not a result folder: its {MANIFEST} belongs to something else.")
    if manifest.get("format") != FORMAT:
        raise InputError(
            f"{folder} has format {manifest.get('format')}, and this release reads {FORMAT}. Upgrade balance."
        )
    return manifest


@contextmanager
def readable(folder: Path) -> Iterator[None]:
    """Report a manifest with missing or wrong entries as damaged."""
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged: an entry is missing or wrong ({error}).") from None


def stored_scenario(manifest: Manifest) -> Scenario:
    return game_named(manifest["game"]).scenario.build(
        manifest["scenario"],
        name=manifest["name"],
        origins=manifest["origins"],
        notes=tuple(manifest["notes"]),
    )


def open_result(folder: Path, runs: int | None = None, name: str | None = None) -> Result:
    """A study gives `runs` and `name`, since two of its cells can share one folder."""
    manifest = read_manifest(folder) | ({"name": name} if name else {})
    with readable(folder):
        tables, runs = FolderTables(folder), int(manifest["runs"] if runs is None else runs)
        if runs <= 0 or tables.missing(runs):
            raise unfinished(folder)
        made_with = str(manifest["version"]), int(manifest["ruleset"])
        return Result(stored_scenario(manifest), int(manifest["seed"]), runs, tables, folder, made_with)


def unfinished(folder: Path) -> InputError:
    return InputError(
        f"{folder} is unfinished, or has lost files. Repeat the command that made it, and it will resume."
    )


def conflict(folder: Path, wanted: Manifest) -> str | None:
    """Why `wanted` cannot go into `folder`, if it cannot."""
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
    if found.get("study") != wanted.get("study"):
        return f"holds the report of another {kind}"
    if "axes" in wanted:  # a sweep may gain and lose cells, and still ask the same question
        if not set(_cell_folders(found)) & set(_cell_folders(wanted)):
            return f"holds another {kind}, with no scenario in common with this one"
        if not set().union(*found["axes"]) & set().union(*wanted["axes"]):
            return f"holds another {kind}, with no axis in common with this one"
    elif _cell_folders(found) != _cell_folders(wanted):
        return f"holds a {kind} of other scenarios"
    if "scenario" in wanted:
        for key, (old, new) in differences(stored_scenario(found).values(), wanted["scenario"]).items():
            cause = f"{key} is {show_value(old)} there, and {show_value(new)} here"
            return f"holds results of another scenario ({cause})"
    return None


def _cell_folders(manifest: Manifest) -> list[str]:
    return [cell["folder"] for cell in manifest.get("cells", ())]


def refuse_conflict(folder: Path, wanted: Manifest) -> None:
    if cause := conflict(folder, wanted):
        raise InputError(
            f"{folder} {cause}. Nothing was changed: choose another output folder, or delete that one."
        )


@contextmanager
def claim(folder: Path, wanted: Manifest) -> Iterator[None]:
    """Hold the folder for writing. The lock is the system's, so it ends with the process, however that ends."""
    refuse_conflict(folder, wanted)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"Another process is writing to {folder}. Wait for it, or choose another folder."
        ) from None
    try:
        refuse_conflict(folder, wanted)
        if not (folder / MANIFEST).exists():
            write_manifest(folder, wanted)
        yield
    finally:
        lock.release()


def resumed_tables(folder: Path) -> FolderTables:
    tables = FolderTables(folder)
    tables.discard_unfinished()
    return tables
