"""A result folder's manifest: writing it, reading every format of it, and the scenario that it holds."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.core.privacy import masked
from balance.core.reading import read_bytes
from balance.core.version import VERSION
from balance.core.writing import digest, write_atomically
from balance.game import Game
from balance.game.outputs import SCENARIO_HASH
from balance.game.playing import play
from balance.game.registry import game_named, game_of, is_game, is_installed, source_of
from balance.run.stored_game import StoredGame, describe
from balance.scenario.model import Scenario, provenance
from balance.scenario.origins import Note, Origin

FORMAT = 3
MANIFEST = "manifest.json"
CELLS, SCENARIOS = "cells", "scenarios"
PRODUCT = "raid-balance"
_ABOUT = ("name", "notes", "note_details", "origins", "origin_kinds", "scenario", "description")
_MAX_BYTES = 200_000_000
_SAMPLE_RUNS = 16
_PATH_IN_ORIGIN = re.compile(r"(?:^| )((?:[A-Za-z]:)?[\\/].*)")

Manifest = dict[str, Any]


def header(kind: str, scenario: Scenario, seed: int) -> Manifest:
    """Begin the manifest of work on this scenario's game."""
    game = game_of(scenario)
    about = {"game": game.name, "ruleset": game.ruleset, "seed": seed}
    return {"product": PRODUCT, "format": FORMAT, "kind": kind, "version": VERSION} | about


def report_manifest(kind: str, *identity: object) -> Manifest:
    """Describe a folder with a report and no tables. Only a study of the same `identity` may write there again."""
    study = digest(*(_identity(one) if isinstance(one, Scenario) else one for one in identity))
    resumable = all(game_of(one).resumable for one in identity if isinstance(one, Scenario))
    return {"product": PRODUCT, "format": FORMAT, "kind": kind, "study": study, "resumable": resumable}


def _identity(scenario: Scenario) -> list[object]:
    """Identify a scenario by its explicit values, so that a new parameter with a default changes nothing.

    A game that is not resumable may change without a new ruleset, so a sample of its runs is included.
    """
    game, origins = game_of(scenario), provenance(scenario).origins
    given = sorted((key, value) for key, value in scenario.values().items() if key in origins)
    sample = None if game.resumable else play(game, scenario, 0, 0, _SAMPLE_RUNS).runs.to_pydict()
    return [game.name, game.ruleset, given, sample]


def scenario_manifest(start: Manifest, scenario: Scenario, runs: int) -> Manifest:
    """Add a scenario to a `header`. `runs` is 0 until the work is finished."""
    return start | {"runs": runs} | about_scenario(scenario)


def about_scenario(scenario: Scenario) -> Manifest:
    """Write down all that `stored_scenario` needs to rebuild a scenario."""
    past, game = provenance(scenario), game_of(scenario)
    installed = source_of(game) if is_installed(game) else ""
    return {
        "name": scenario.name,
        "notes": list(map(str, past.notes)),
        "note_details": {str(note): _note_details(note) for note in past.notes},
        "origins": scenario.origins,
        "origin_kinds": {origin.text: origin.kind for origin in past.origins.values()},
        "scenario": masked(scenario.values()),
        "installed_as": installed,
        "description": _described(game) if installed else describe(game, scenario),
    }


@cache
def _described(game: Game) -> dict[str, Any]:
    """Describe an installed game, once for all of a sweep's cells."""
    return describe(game, None)


def _note_details(note: Note) -> dict[str, Any]:
    """Serialise a note. `gist` is its text without the origin, and `of_base` whether that is a preset or a save."""
    of_base = note.origin is not None and not note.origin.is_users
    return {
        "keys": note.keys,
        "fault": note.fails_gate,
        "of_base": of_base,
        "gist": note.text * bool(note.origin),
    }


def _stored_note(text: str, details: dict[str, Any]) -> Note:
    """Reverse `_note_details`. Format 1 has no gist."""
    gist = details.get("gist") or (text.partition(": ")[2] if details.get("of_base") else "")
    origin = Origin(text.removesuffix(f": {gist}"), "saved" if details.get("of_base") else "file")
    has_origin = bool(gist) and origin.text != text
    keys, fails_gate = tuple(details.get("keys", ())), details.get("fault", False)
    return Note(gist, keys, fails_gate, origin) if has_origin else Note(text, keys, fails_gate)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Write a manifest. A study's scenarios after the first are given only by how they differ from it."""
    if scenarios := manifest.get(SCENARIOS):
        (name, first), *others = scenarios.items()
        manifest = manifest | {SCENARIOS: {name: first} | {key: _changes(one, first) for key, one in others}}
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


def _changes(about: Manifest, first: Manifest) -> Manifest:
    """Keep what differs from `first`. A table with the same keys in the same order keeps only its changed values."""
    changes: Manifest = {}
    for name, value in about.items():
        usual = first.get(name)
        if isinstance(value, dict) and isinstance(usual, dict) and list(value) == list(usual):
            if changed := {key: one for key, one in value.items() if not _same(one, usual[key])}:
                changes.setdefault("changed", {})[name] = changed
        elif not _same(value, usual):
            changes[name] = value
    return changes


def _same(one: object, other: object) -> bool:
    return one is other or repr(one) == repr(other)  # 1, 1.0 and True are equal, yet differ as parameters


def _expanded(scenarios: dict[str, Manifest]) -> dict[str, Manifest]:
    """Reverse `_changes` for each of a study's scenarios."""
    first = next(iter(scenarios.values()))
    tables = {
        key: {name: first[name] | changed for name, changed in one.pop("changed", {}).items()}
        for key, one in scenarios.items()
    }
    return {key: first | one | tables[key] for key, one in scenarios.items()}


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "it is a file"
        raise InputError(
            f"{folder} is not a result folder: {cause if folder.exists() else 'it does not exist'}."
        )
    data = read_bytes(path, _MAX_BYTES)
    try:
        manifest = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    if not isinstance(manifest, dict) or manifest.get("product") != PRODUCT:
        raise InputError(f"{folder} is not a result folder: its {MANIFEST} belongs to something else.")
    if manifest.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"{folder} has format {manifest.get('format')}, and this release reads up to {FORMAT}. Upgrade balance."
        )
    with readable(folder):
        if manifest.get(SCENARIOS):
            manifest[SCENARIOS] = _expanded(manifest[SCENARIOS])
        if manifest["format"] == 1:
            manifest = _from_format_1(manifest)
        return _from_format_2(manifest, folder) if manifest["format"] <= 2 and CELLS in manifest else manifest


def _from_format_2(study: Manifest, folder: Path) -> Manifest:
    """Migrate the manifest of a study of format 1 or 2, in which each cell had a folder with its own manifest."""
    scenarios = {}
    for path in sorted(folder.glob(f"{CELLS}/*/{MANIFEST}")):
        cell = read_manifest(path.parent)
        scenarios[path.parent.name] = {name: cell[name] for name in _ABOUT if name in cell} | {
            "installed_as": installed_as(cell)
        }
    cells = [entry | {SCENARIO_HASH: entry["folder"]} for entry in study[CELLS]]
    return study | {CELLS: cells, SCENARIOS: scenarios}


def _from_format_1(manifest: Manifest) -> Manifest:
    """Migrate a manifest of format 1, which kept origins and notes only as text, by parsing their kinds from it."""

    def kind(text: str) -> str:
        return (
            "preset" if text.startswith("preset ") else "saved" if re.match(r"saved \w+ ", text) else "file"
        )

    details = {
        note: {"keys": re.findall(r" Set ([\w.]+) ", note), "of_base": kind(note) != "file"}
        for note in manifest.get("notes", ())
    }
    kinds = {origin: kind(origin) for origin in manifest.get("origins", {}).values()}
    return manifest | {"origin_kinds": kinds, "note_details": details}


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
    """Rebuild a manifest's scenario. Only an installed game is ever imported for it."""
    # Earlier releases stored origins with absolute paths, which a new report must not repeat.
    paths = [found[1] for text in manifest["origin_kinds"] if (found := _PATH_IN_ORIGIN.search(text))]
    past = {
        "name": manifest["name"],
        "origins": {
            key: Origin(text, manifest["origin_kinds"][text]).without_folders(*paths)
            for key, text in manifest["origins"].items()
        },
        "notes": [
            _stored_note(text, manifest["note_details"][text]).without_folders(*paths)
            for text in manifest["notes"]
        ],
    }
    try:
        if is_game(name := installed_as(manifest)):
            return game_named(name).scenario.build(manifest["scenario"], **past)
    except InputError:  # a package may have changed its parameters since
        if "description" not in manifest:
            raise
    return StoredGame(manifest).restore(manifest["scenario"], **past)


def installed_as(manifest: Manifest) -> str:
    """Give the name under which a result's game was installed, or nothing if it came from a file or a notebook."""
    # Earlier releases described only those games that they would not import.
    return str(manifest.get("installed_as", "" if "description" in manifest else manifest["game"]))
