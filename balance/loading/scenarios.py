"""Loading a scenario: a preset or file, what it extends, and overrides, each laid over the last."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, SeveralCases, brief, suggest, whole_number
from balance.core.keys import flatten
from balance.core.reading import read_toml
from balance.game import Game
from balance.game.registry import (
    as_game,
    built_in_games,
    game_in,
    game_of,
    is_built_in,
    is_game_object,
    source_of,
)
from balance.loading.paths import existing, path_at, paths_at
from balance.loading.presets import find_preset, presets_of
from balance.scenario.edits import is_edit, resolved
from balance.scenario.layers import Layer, Opened
from balance.scenario.model import Scenario, provenance
from balance.scenario.origins import Note, Origin, origin_of

EXTENDS = "extends"
_MAX_CHOICE = 2**31 - 1
_STUDY_TABLES = {
    "checks": "check",
    "targets": "tune",
    "grid": "sweep",
    "together": "sweep",
    "sample": "sweep",
}
ScenarioLike = Scenario | Game | type[Game] | str | os.PathLike[str]


@dataclass(frozen=True)
class Draft:
    """A scenario not yet validated. See `Provenance` and `Opened` for its fields."""

    game: Game
    name: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    origins: Mapping[str, Origin] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    files: Mapping[str, Origin] = field(default_factory=dict)
    variants: tuple[str, ...] = ()
    save: Path | None = None
    undecided: str = ""
    cases: Mapping[int, Callable[[], Opened]] = field(default_factory=dict)
    refused_alone: tuple[Note, ...] = ()

    def overlaid(self, values: Mapping[str, Any], origin: Origin, folder: Path = Path()) -> "Draft":
        """Make a copy with `values` on top. A file that they name is relative to `folder`, and lies under them."""
        flat = _flat(values, origin)
        found = self._rebased(flat, origin, folder) if flat.keys() & _base_keys(self.game) else self
        reader = found.game.reader
        special = (*reader.file_keys, *reader.list_keys, *_base_keys(found.game))
        named = {key: path_at(key, flat[key], origin, folder) for key in reader.file_keys if key in flat}
        plain = {key: value for key, value in flat.items() if key not in special}
        _refuse_misspelt(plain, special, found.game, origin)
        for key in (key for key in reader.list_keys if key in flat):
            paths = paths_at(key, flat[key], origin, folder)
            earlier = [source.path for source in found.files.values() if source.path]
            for layer in reader.layers(key, paths, found.files):
                found = found._under(layer.shareable(*paths, *earlier))
        for key, path in named.items():
            found = found._under(reader.layer(key, path, {**found.values, **plain}).shareable(path))
        if any(is_edit(key, value) for key, value in plain.items()):
            plain = found._resolved(plain, origin)
        return found._under(Layer(origin, plain))._settled([*named, *plain])

    def takes(self, key: str) -> bool:
        """Tell whether `key` belongs to this draft's game."""
        return key.partition(".")[0] in _tables_of(self.game)

    def each_case(self) -> dict[int, "Draft"]:
        """Make a draft for each case of a save that holds several, if none has been chosen."""
        key = self.game.choice_key
        return {choice: self.overlaid({key: choice}, Origin(key)) for choice in self.cases if self.undecided}

    def build(self, name: str = "") -> Scenario:
        if self.undecided:
            raise (SeveralCases if self.cases else InputError)(self.undecided)
        return self.game.scenario.build(
            self.values, name=name or self.name, origins=self.origins, notes=self.notes, files=self.files
        )

    def _resolved(self, values: Mapping[str, Any], origin: Origin) -> dict[str, Any]:
        """Turn edits into plain values. They see the plain values beside them, unless those are invalid alone."""
        draft = replace(self, undecided="")
        plain = {key: value for key, value in values.items() if not is_edit(key, value)}
        try:
            before = draft._under(Layer(origin, plain)).build()
        except InputError:
            before = draft.build()
        try:
            return resolved(before, values)
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None

    def _under(self, layer: Layer) -> "Draft":
        kept = {key: value for key, value in self.values.items() if not key.startswith(layer.replaces)}
        gone = self.values.keys() - kept.keys() | layer.values.keys()
        earlier = {key: origin for key, origin in self.origins.items() if key not in gone}
        return replace(
            self,
            values={**kept, **layer.values},
            origins=earlier | dict.fromkeys(layer.values, layer.origin),
            notes=tuple(dict.fromkeys((*self.notes, *map(Note.of, layer.notes)))),
            files={**self.files, layer.file_key: layer.origin} if layer.file_key else self.files,
        )

    def _settled(self, keys: Collection[str]) -> "Draft":
        """Make a copy without the notes that ask for one of `keys` to be set."""
        return replace(
            self, notes=tuple(note for note in self.notes if not any(key in keys for key in note.keys))
        )

    def _rebased(self, values: Mapping[str, Any], origin: Origin, folder: Path) -> "Draft":
        """Put another preset, file or choice in place of the lowest layers. What was laid over those stays."""
        if EXTENDS in values:
            base = _base(values, origin, folder, (), None)
        elif self.save:
            choice = _choice(self.game.choice_key, values, origin)
            opener = self.cases.get(choice)
            base = (
                _from_own_file(self.game, opener(), self.save) if opener else draft(self.save, choice=choice)
            )
        else:
            raise _no_save(self.game.choice_key, origin)
        kept = {key: source for key, source in self.origins.items() if not source.is_base}
        for key, source in kept.items():
            base = base._under(Layer(source, {key: self.values[key]} if key in self.values else {}))
        files = {key: source for key, source in self.files.items() if not source.is_base}
        base = replace(base._settled([*kept, *files]), files={**base.files, **files})
        return base._under(Layer(origin, notes=tuple(note for note in self.notes if not note.of_base)))


def load(
    source: ScenarioLike = "colony", overrides: Mapping[str, Any] | None = None, *, colony: int | None = None
) -> Scenario:
    """Read and validate a scenario.

    Args:
        source: A preset's name; a game; a scenario; or the path of a scenario file, a game's Python file, a
            server's settings, a world save, a spreadsheet or a plugin.
        overrides: Values by dotted key, laid on top.
        colony: The id of one colony in a save that holds several.

    >>> load("colony/town", {"server.raid_difficulty": 7})["server.max_raiders"]
    80
    """
    if isinstance(source, Scenario) and not overrides and colony is None:
        return source
    return drafted(source, overrides, colony).build()


def variants(
    source: ScenarioLike, overrides: Mapping[str, Any] | None = None, *, colony: int | None = None
) -> dict[str, Scenario]:
    """Load every scenario that a source stands for, by name. The arguments are those of `load`.

    A save stands for each of its colonies, by id, and a server's settings for a colony of each size.
    """
    found = drafted(source, overrides, colony)
    return {
        preset: found.overlaid({EXTENDS: preset}, Origin(found.name)).build(f"{preset} on {found.name}")
        for preset in found.variants
    } or _cases_of(found)


def every_case(source: ScenarioLike) -> dict[str, Scenario]:
    """Load each case of a save that holds several, or else the one scenario."""
    return {source.name: source} if isinstance(source, Scenario) else _cases_of(drafted(source, None, None))


def _cases_of(found: Draft) -> dict[str, Scenario]:
    return {str(choice): one.build() for choice, one in found.each_case().items()} or {
        found.name: found.build()
    }


def drafted(source: ScenarioLike, overrides: Mapping[str, Any] | None, choice: int | None) -> Draft:
    if overrides is not None and not isinstance(overrides, Mapping):
        raise InputError(f"The overrides must be a dict of keys and values, not {brief(overrides)}.")
    found = draft(source, choice=choice)
    laid = found.overlaid(overrides or {}, origin_of(overrides))
    for refusal in found.refused_alone:
        if laid.values.keys().isdisjoint(refusal.keys):
            raise InputError(str(refusal))
    return laid


def draft(source: ScenarioLike, folder: Path = Path(), *, choice: int | None = None) -> Draft:
    """Open `source`, which is relative to `folder`. `choice` picks within a save."""
    if choice is not None:
        choice = whole_number("The chosen id", choice, 0, _MAX_CHOICE)
    found = _opened(source, folder, (), choice)
    if choice is not None and found.save is None:
        return found._under(
            Layer(Origin(""), notes=(f"{found.name} is not a world save, so nothing is chosen in it.",))
        )
    return found


def _opened(source: Any, folder: Path, chain: tuple[Path, ...], choice: int | None) -> Draft:
    """`chain` holds the files that led to `source`."""
    if isinstance(source, Scenario):
        past = provenance(source)
        return Draft(game_of(source), source.name, source.values(), past.origins, past.notes, past.files)
    if is_game_object(source):
        return _main_preset(as_game(source))
    if not isinstance(source, str | os.PathLike) or source == "":
        raise InputError(
            f"A scenario is a preset's name, a path, a game, or what `load` returned, not {brief(source)}."
        )
    if isinstance(source, str) and (preset := find_preset(source)):
        return _preset(source.strip().lower(), *preset)

    path = existing(source, folder, chain)
    if path.suffix.lower() == ".py":
        return replace(_main_preset(game_in(path)), name=path.stem)
    for game in sorted(built_in_games(), key=lambda game: not game.reader.claims(path)):
        if opened := game.reader.open(path, choice):
            return _from_own_file(game, opened, path)
    table = read_toml(path)
    for key, kind in _STUDY_TABLES.items():
        if isinstance(table.get(key), dict | list):
            raise InputError(
                f"{path} is not a scenario: with [{key}] in it, it is a file for balance {kind}."
            )
    found = draft_from_table(table, Origin.file(path), path.parent, (*chain, path), choice=choice)
    return replace(found, name=path.stem)


def _main_preset(game: Game) -> Draft:
    return _preset(game.name, game, presets_of(game)[source_of(game)])


def _preset(name: str, game: Game, path: Path | None) -> Draft:
    table = read_toml(path) if path else {}
    base = draft(table.pop(EXTENDS)) if EXTENDS in table else Draft(game, values=_table_defaults(game))
    return replace(base._under(Layer(Origin(f"preset {name}", "preset"), flatten(table))), name=name)


def _table_defaults(game: Game) -> dict[str, Any]:
    """Spell out the defaults in a user's tables, or one key set in a table would replace the whole of it."""
    if is_built_in(game):  # its tables fill their own gaps
        return {}
    return {key: value for key, value in game.scenario.build({}).values().items() if "." in key}


def _from_own_file(game: Game, opened: Opened, path: Path) -> Draft:
    found = draft(opened.preset) if opened.preset else Draft(game)
    for layer in opened.layers:
        found = found._under(layer.shareable(path))
    return replace(
        found,
        name=opened.name,
        variants=opened.variants,
        save=opened.save,
        undecided=opened.undecided,
        cases=opened.cases,
        refused_alone=opened.refused_alone,
    )


def draft_from_table(
    table: Mapping[str, Any],
    origin: Origin,
    folder: Path,
    chain: tuple[Path, ...] = (),
    *,
    choice: int | None = None,
) -> Draft:
    """Open a scenario written as a table. Without `extends`, it builds on its game's main preset."""
    table = table if EXTENDS in table else {EXTENDS: _likeliest_game(table).name, **table}
    base = _base(table, origin, folder, chain, choice)
    values = _flat({key: value for key, value in table.items() if key not in _base_keys(base.game)}, origin)
    values, notes = base.game.scenario._migration.of_file(values)
    base = base._under(Layer(origin, notes=tuple(Note(text).about(origin) for text in notes)))
    return replace(base.overlaid(values, origin, folder), variants=(), refused_alone=())


def _base(
    table: Mapping[str, Any], origin: str, folder: Path, chain: tuple[Path, ...], choice: int | None
) -> Draft:
    """Open what `extends` names. A `choice` from outside wins over the table's own."""
    parent = table[EXTENDS]
    if not (isinstance(parent, str | os.PathLike | Scenario) or is_game_object(parent)):
        raise InputError(
            f"{origin}: extends = {brief(parent)} is not allowed: give a preset's name or a file's path."
        )
    key = next((game.choice_key for game in built_in_games() if game.choice_key in table), "")
    own = _choice(key, table, origin) if key else None
    base = _opened(parent, folder, chain, own if choice is None else choice)
    if own is not None and base.save is None:
        raise _no_save(key, origin)
    return base


def _flat(values: Mapping[str, Any], origin: str) -> dict[str, Any]:
    try:
        return flatten(values)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None


def _base_keys(game: Game) -> set[str]:
    return {EXTENDS, game.choice_key} - {""}


def _choice(key: str, table: Mapping[str, Any], origin: str) -> int:
    return whole_number(f"{origin}: {key}", table[key], 0, _MAX_CHOICE)


def _no_save(key: str, origin: str) -> InputError:
    return InputError(f"{origin}: {key} chooses within a world save. Name one with extends, beside it.")


def _likeliest_game(values: Mapping[str, Any]) -> Game:
    tables = {key.partition(".")[0] for key in values}
    return max(built_in_games(), key=lambda game: len(tables & _tables_of(game)))


def _tables_of(game: Game) -> set[str]:
    keys = (*game.scenario.model_fields, *game.reader.file_keys, *game.reader.list_keys)
    return {key.partition(".")[0] for key in keys}


def _refuse_misspelt(values: Mapping[str, Any], special: Collection[str], game: Game, origin: str) -> None:
    """The scenario does not know the keys that name files, so it could not suggest them."""
    heads = {key.partition(".")[0] for key in special}
    for head, key in {key.partition(".")[0]: key for key in values}.items():
        if head not in game.scenario.model_fields and get_close_matches(
            head.lower()[:40], heads, n=1, cutoff=0.84
        ):
            raise InputError(f"{origin}: unknown key {brief(key)}. {suggest(key[:100], special)}")
