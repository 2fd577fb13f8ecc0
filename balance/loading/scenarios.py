"""Loading a scenario: a preset or file, what it extends, and overrides, each laid over the last.

A game's module in this package provides `FILE_KEYS`, the keys that name a file; `layer_from`, which reads
such a file; `open_file`, which takes one of the game's own files as a whole scenario; `idle_keys`, which
warns of keys that such a file makes idle; and `TABLES`, which `table_csv` can write.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief, suggest, whole_number
from balance.core.keys import flatten
from balance.core.reading import read_toml
from balance.loading.presets import find_preset, presets
from balance.registry import NAMES, game_module, game_named
from balance.scenario.layers import FOUNDATIONS, PRESET, Layer, Opened
from balance.scenario.model import Scenario

MAX_EXTENDS = 32
_STUDY_TABLES = {
    "checks": "check",
    "targets": "tune",
    "grid": "sweep",
    "together": "sweep",
    "sample": "sweep",
}
ScenarioLike = Scenario | str | os.PathLike[str]


@dataclass
class Draft:
    """A scenario not yet validated. `server_path` is the server file last laid on; see also `Opened`."""

    game: str
    name: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    server_path: Path | None = None
    variants: tuple[str, ...] = ()
    save: Path | None = None
    undecided: str = ""

    def overlaid(self, values: Mapping[str, Any], origin: str, folder: Path = Path()) -> "Draft":
        """A copy with `values` on top. Any file that they name is relative to `folder`, and lies under them."""
        try:
            flat = flatten(values)
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None
        found = self._refounded(flat, origin, folder) if flat.keys() & {"extends", "colony_id"} else self
        files = game_module("files", found.game)
        named = {key: _path_at(key, flat, origin, folder) for key in files.FILE_KEYS if key in flat}
        plain = {key: flat[key] for key in flat if key not in (*named, "extends", "colony_id")}
        _refuse_misspelt(plain, files.FILE_KEYS, origin)
        for key, path in named.items():
            found = found._under(files.layer_from(key, path, found.values | plain))
        found = found._under(Layer(origin, plain))
        return found._answered([*named, *plain])

    def takes(self, key: str) -> bool:
        """Whether `key` belongs to this draft's game."""
        return key.partition(".")[0] in _tables_of(self.game)

    def build(self, name: str = "") -> Scenario:
        if self.undecided:
            raise InputError(self.undecided)
        model = game_named(self.game).scenario
        notes = (*self.notes, *game_module("files", self.game).idle_keys(self.origins))
        return model.build(
            self.values, name=name or self.name, origins=self.origins, notes=tuple(dict.fromkeys(notes))
        )

    def _under(self, layer: Layer) -> "Draft":
        earlier = {key: origin for key, origin in self.origins.items() if key not in layer.values}
        return replace(
            self,
            values={**self.values, **layer.values},
            origins=earlier | dict.fromkeys(layer.values, layer.origin),
            notes=tuple(dict.fromkeys(self.notes + layer.notes)),
            server_path=layer.server_path or self.server_path,
        )

    def _answered(self, keys: list[str]) -> "Draft":
        """A copy without the notes that ask for one of `keys` to be set."""
        open_notes = (note for note in self.notes if not any(f" Set {key} " in note for key in keys))
        return replace(self, notes=tuple(open_notes))

    def _refounded(self, values: Mapping[str, Any], origin: str, folder: Path) -> "Draft":
        """Another preset, file or colony in place of the lowest layers. What was laid over those stays."""
        if "extends" in values:
            base = _base(values, origin, folder, (), None)
        elif self.save:
            base = draft(self.save, colony=_colony_id(values, origin))
        else:
            raise InputError(_no_save(origin))
        kept = {key: source for key, source in self.origins.items() if not source.startswith(FOUNDATIONS)}
        for key, source in kept.items():
            base = base._under(Layer(source, {key: self.values[key]} if key in self.values else {}))
        notes = tuple(note for note in self.notes if not note.startswith(FOUNDATIONS))
        own_server = self.server_path if str(self.server_path) in kept.values() else None
        answers = [*kept, "server_file"] if own_server else list(kept)
        return base._under(Layer(origin, notes=notes, server_path=own_server))._answered(answers)


def load(
    source: ScenarioLike = "colony", overrides: Mapping[str, Any] | None = None, *, colony: int | None = None
) -> Scenario:
    """A validated scenario, with `overrides` by dotted key.

    `source` is a preset's name, or the path of a scenario file, a server's settings, a world save or a
    spreadsheet. `colony` is the id of one colony in a save that holds several.

    >>> load("colony/town", {"server.raid_difficulty": 7})["server.max_raiders"]
    80
    """
    if overrides is not None and not isinstance(overrides, Mapping):
        raise InputError(f"The overrides must be a dict of keys and values, not {brief(overrides)}.")
    if isinstance(source, Scenario) and not overrides and colony is None:
        return source
    return draft(source, colony=colony).overlaid(overrides or {}, "override").build()


def draft(
    source: ScenarioLike, folder: Path = Path(), chain: tuple[Path, ...] = (), *, colony: int | None = None
) -> Draft:
    """`source` is relative to `folder`, and `chain` holds the files that led to it."""
    if colony is not None:
        colony = _colony_id({"colony_id": colony}, "colony")
    found = _drafted(source, folder, chain, colony)
    if colony is not None and found.save is None and not chain:
        return found._under(
            Layer("", notes=(f"{found.name} is not a world save, so no colony is chosen in it.",))
        )
    return found


def _drafted(source: ScenarioLike, folder: Path, chain: tuple[Path, ...], colony: int | None) -> Draft:
    if isinstance(source, Scenario):
        return Draft(source.game, source.name, source.values(), source.origins, source.notes)
    if not isinstance(source, str | os.PathLike) or source == "":
        raise InputError(
            f"A scenario is a preset's name, a path, or what `load` returned, not {brief(source)}."
        )
    if isinstance(source, str) and (preset := find_preset(source)):
        game, path = preset
        table = read_toml(path)
        base = draft(table.pop("extends")) if "extends" in table else Draft(game)
        return replace(base._under(Layer(f"{PRESET}{source}", flatten(table))), name=source.strip().lower())

    path = _existing(source, folder, chain)
    for game in NAMES:
        if opened := game_module("files", game).open_file(path, colony):
            return _from_own_file(game, opened)
    table = read_toml(path)
    for key, kind in _STUDY_TABLES.items():
        if key in table:
            raise InputError(
                f"{path} is not a scenario: with [{key}] in it, it is a file for balance {kind}."
            )
    found = draft_from_table(table, str(path), path.parent, (*chain, path), colony=colony)
    return replace(found, name=path.stem)


def _from_own_file(game: str, opened: Opened) -> Draft:
    found = draft(opened.preset) if opened.preset else Draft(game)
    for layer in opened.layers:
        found = found._under(layer)
    return replace(
        found, name=opened.name, variants=opened.variants, save=opened.save, undecided=opened.undecided
    )


def draft_from_table(
    table: Mapping[str, Any],
    origin: str,
    folder: Path,
    chain: tuple[Path, ...] = (),
    *,
    colony: int | None = None,
) -> Draft:
    """A scenario written as a table. Without `extends`, it builds on its game's main preset."""
    table = table if "extends" in table else {"extends": _game_of(table), **table}
    base = _base(table, origin, folder, chain, colony)
    values = {key: value for key, value in table.items() if key not in ("extends", "colony_id")}
    return replace(base.overlaid(values, origin, folder), variants=())


def _base(
    table: Mapping[str, Any], origin: str, folder: Path, chain: tuple[Path, ...], colony: int | None
) -> Draft:
    """What `extends` names. A `colony` chosen from outside wins over the table's own."""
    parent = table["extends"]
    if not isinstance(parent, str | os.PathLike):
        raise InputError(
            f"{origin}: extends = {brief(parent)} is not allowed: give a preset's name or a file's path."
        )
    own = _colony_id(table, origin) if "colony_id" in table else None
    base = _drafted(parent, folder, chain, own if colony is None else colony)
    if own is not None and base.save is None:
        raise InputError(_no_save(origin))
    return base


def _colony_id(table: Mapping[str, Any], origin: str) -> int:
    return whole_number(f"{origin}: colony_id", table["colony_id"], 0, 2**31 - 1)


def _no_save(origin: str) -> str:
    return f"{origin}: colony_id chooses within a world save. Name one with extends, beside it."


def _game_of(values: Mapping[str, Any]) -> str:
    tables = {key.partition(".")[0] for key in values}
    return max(NAMES, key=lambda game: len(tables & _tables_of(game)))


def _tables_of(game: str) -> set[str]:
    keys = (*game_named(game).scenario.model_fields, *game_module("files", game).FILE_KEYS)
    return {key.partition(".")[0] for key in keys}


def _path_at(key: str, values: Mapping[str, Any], origin: str, folder: Path) -> Path:
    if not isinstance(values[key], str | os.PathLike) or values[key] == "":
        raise InputError(f"{origin}: {key} = {brief(values[key])} is not allowed: give a file's path.")
    path = _located(values[key], folder)
    if not _exists(path):
        raise InputError(f"{origin}: {key}: there is no file {brief(str(path), 200)}.")
    return path


def _refuse_misspelt(values: Mapping[str, Any], file_keys: tuple[str, ...], origin: str) -> None:
    """The scenario does not know the keys that name files, so it could not suggest them."""
    heads = {key.partition(".")[0] for key in (*file_keys, "extends", "colony_id")}
    for head, key in {key.partition(".")[0]: key for key in values}.items():
        if get_close_matches(head.lower()[:40], heads, n=1, cutoff=0.84):
            advice = suggest(key[:100], (*file_keys, "extends", "colony_id"))
            raise InputError(f"{origin}: unknown key {brief(key)}. {advice}")


def _located(name: str | os.PathLike[str], folder: Path) -> Path:
    """A path written on Windows, with backslashes, works on any system."""
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (the pathlib form raises for an unknown user)
    forward = Path(str(path).replace("\\", "/"))
    return forward if _exists(forward) and not _exists(path) else path


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (the pathlib form raises for a name that is too long)


def _existing(source: str | os.PathLike[str], folder: Path, chain: tuple[Path, ...]) -> Path:
    path = _located(source, folder)
    if not _exists(path):
        known = list(presets())
        nearest = get_close_matches(str(source), known, n=1) or [
            name for name in known if name.endswith(f"/{source}")
        ]
        advice = f"Did you mean '{nearest[0]}'?" if nearest else f"The presets are {', '.join(known)}."
        where = f"{chain[-1]}: extends " if chain else ""
        raise InputError(f"{where}{brief(str(source), 200)}: no such file or preset. {advice}")
    if path.resolve() in [link.resolve() for link in chain]:
        raise InputError(
            f"{chain[-1]}: extends goes round in a loop: {' → '.join(map(str, (*chain, path)))}."
        )
    if len(chain) > MAX_EXTENDS:
        raise InputError(f"{chain[0]}: extends goes more than {MAX_EXTENDS} files deep.")
    return path
