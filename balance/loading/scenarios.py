"""Loading a scenario: each source gives layers, the layers are merged, and the result is validated once."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, SeveralCases, brief, suggest, whole_number
from balance.core.formatting import counted, listed
from balance.core.keys import flatten
from balance.core.reading import is_archive, read_toml
from balance.game import Game
from balance.game.function import PlainFunction
from balance.game.precompiling import expect
from balance.game.program import PROGRAM, Program
from balance.game.readers import Case, Reader, case_keys, case_layers
from balance.game.registry import BUILT_IN, all_games, as_game, game_in, game_of, is_game_object
from balance.loading.paths import Folder, Upload, existing, named_paths, upload_refusal
from balance.loading.presets import find_preset, presets_of
from balance.scenario.edits import is_edit
from balance.scenario.layers import DEFAULTS, Edits, Layer, build_scenario, layers_of, merge
from balance.scenario.model import Scenario
from balance.scenario.origins import Note, Origin, origin_of
from balance.scenario.tables import table_defaults

EXTENDS = "extends"
DEFAULT_PRESET = "colony"
_MAX_ID = 2**31 - 1
_MAX_LISTED = 100
_STUDY_TABLES = {
    "checks": "check",
    "targets": "tune",
    "grid": "sweep",
    "together": "sweep",
    "sample": "sweep",
}
ScenarioLike = Scenario | Game | Callable[..., Any] | str | os.PathLike[str] | Upload


class CaseFile:
    """A file whose cases are chosen by id, such as a save. Each case's layers are made when it is first used."""

    def __init__(self, path: Path, reader: Reader, cases: Sequence[Case]) -> None:
        self.path, self.name = path, cases[0].name
        self.noun, self.plural = reader.case_noun or ("", "")
        (self.key,) = case_keys([reader])
        self.cases = {case.id or 0: case for case in cases}
        self._layers: dict[int, list[Layer]] = {}

    def layers(self, number: int) -> list[Layer]:
        if number not in self._layers:
            self._layers[number] = _case_layers(self.cases[number], self.path)
        return self._layers[number]

    def choice_error(self, number: int | None) -> InputError:
        """Make the error for an id that is missing or unknown, which lists the cases."""
        shown = [f"{one} ({case.summary})" if case.summary else str(one) for one, case in self.cases.items()]
        more = [f"{len(shown) - _MAX_LISTED:,} more"] if len(shown) > _MAX_LISTED else []
        lacks = "" if number is None else f"has no {self.noun} {number}. It "
        return (SeveralCases if number is None else InputError)(
            f"{self.path} {lacks}holds {counted(len(shown), self.noun, self.plural)}: "
            f"{listed(shown[:_MAX_LISTED] + more)}. "
            f"Choose with --colony ID (colony= in Python, {self.key} in a file)."
        )


@dataclass(frozen=True)
class Draft:
    """A scenario's layers, before they are merged and validated.

    Attributes:
        label: The scenario's name, unless it is named after its `file`.
        layers: The layers, lowest first. The chosen case of `file` lies under them, over the game's defaults.
        file: The file of cases that it starts from, if any, and `choice` the id chosen in it.
        variants: As in `Case`, for a file that was given alone; likewise `errors`.
    """

    game: Game
    label: str = ""
    layers: tuple[Layer, ...] = ()
    file: CaseFile | None = None
    choice: int | None = None
    variants: Sequence[str] = ()
    errors: Sequence[Note] = ()

    @property
    def name(self) -> str:
        if self.label or self.file is None:
            return self.label
        is_one_of_several = len(self.file.cases) > 1 and self.choice is not None
        return f"{self.file.name}, {self.file.noun} {self.choice}" if is_one_of_several else self.file.name

    @property
    def open_choices(self) -> list[int]:
        """The ids of the file's cases, if it has several and none is chosen."""
        return list(self.file.cases) if self.file and self.choice is None else []

    def each_case(self) -> dict[int, "Draft"]:
        """Make a draft for each of the `open_choices`."""
        return {choice: replace(self, label="", choice=choice) for choice in self.open_choices}

    def takes(self, key: str) -> bool:
        """Tell whether `key` belongs to this draft's game."""
        return _head(key) in _heads(self.game)

    def build(self, name: str = "") -> Scenario:
        if self.file and self.choice not in self.file.cases:
            raise self.file.choice_error(self.choice)
        return build_scenario(self.game.scenario, self._stack(), name or self.name)

    def overlaid(self, values: Mapping[str, Any], origin: Origin, folder: Folder = Path()) -> "Draft":
        """Make a copy with `values` on top. A file that they name is relative to `folder`, and lies under them."""
        given, found = _flat(values, origin), self
        if EXTENDS in given:
            base = _extended(given.pop(EXTENDS), origin, folder)
            found = base.under(*(layer for layer in self.layers if layer.origin.is_users))
        for key in given.keys() & case_keys(found.game.readers):
            if found.file is None:
                raise InputError(f"{origin}: {key} chooses within a save. Name one with extends, beside it.")
            found = replace(
                found, label="", choice=whole_number(f"{origin}: {key}", given.pop(key), 0, _MAX_ID)
            )
        named = [
            (reader, given.pop(reader.key))
            for reader in found.game.readers
            if reader.key in given and reader.key
        ]
        _refuse_misspelt(given, found.game, origin)
        for reader, value in named:
            paths = named_paths(reader.key, value, reader.takes_list, origin, folder)
            below, sources = merge(found.game.scenario, found._stack())
            earlier = sources.paths_of(reader.key)
            layers = reader.patch(paths, below | given, earlier)
            found = found.under(*(layer.without_folders(*paths, *earlier) for layer in layers))
        has_edits = any(is_edit(key, value) for key, value in given.items())
        return found.under((Edits if has_edits else Layer)(origin, given))

    def under(self, *layers: Layer) -> "Draft":
        """Make a copy with more layers on top."""
        return replace(self, layers=(*self.layers, *layers))

    def _stack(self) -> list[Layer]:
        chosen = self.file.layers(self.choice or 0) if self.file and self.choice in self.file.cases else []
        is_whole = any(layer.origin == DEFAULTS for layer in self.layers)  # as a loaded scenario is
        return [
            Layer(DEFAULTS, {} if is_whole else table_defaults(self.game.scenario)),
            *chosen,
            *self.layers,
        ]


def load(
    source: ScenarioLike = DEFAULT_PRESET,
    overrides: Mapping[str, Any] | None = None,
    *,
    colony: int | None = None,
) -> Scenario:
    """Read and validate a scenario.

    Args:
        source: A preset's name; a game; a scenario; or the path of a scenario file, a game's Python file, or
            a file that a game reads, such as a save, a server's settings, a spreadsheet or a plugin.
        overrides: Values by dotted key, which win over the source's.
        colony: The id of one case, in a save that holds several.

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

    A save stands for each of its cases, by id. A server's settings stand for each preset that they are tried on.
    """
    found = drafted(source, overrides, colony)
    return {
        preset: found.overlaid({EXTENDS: preset}, Origin(found.name)).build(f"{preset} on {found.name}")
        for preset in found.variants
    } or _cases_of(found)


def every_case(source: ScenarioLike) -> dict[str, Scenario]:
    """Load each case of a save that holds several, by id, or else the one scenario, by name."""
    return {source.name: source} if isinstance(source, Scenario) else _cases_of(drafted(source, None, None))


def _cases_of(found: Draft) -> dict[str, Scenario]:
    each = {str(choice): one for choice, one in found.each_case().items()} or {found.name: found}
    return {name: one.build() for name, one in each.items()}


def drafted(source: ScenarioLike, overrides: Mapping[str, Any] | None, choice: int | None) -> Draft:
    """Open a source that the user has given alone, and put the overrides on top."""
    if overrides is not None and not isinstance(overrides, Mapping):
        raise InputError(f"The overrides must be a dict of keys and values, not {brief(overrides)}.")
    found = draft(source, choice=choice)
    complete = found.overlaid(overrides or {}, origin_of(overrides))
    for error in found.errors:
        if not any(key in layer.values for layer in complete.layers for key in error.keys):
            raise InputError(str(error))
    return complete


def draft(source: ScenarioLike, folder: Path = Path(), *, choice: int | None = None) -> Draft:
    """Open `source`, which is relative to `folder`. `choice` is the id of a case, and wins over a file's own."""
    if choice is None:
        return _open(source, folder)
    choice, found = whole_number("The chosen id", choice, 0, _MAX_ID), _open(source, folder)
    if found.file is None:
        return found.under(
            Layer(Origin(""), notes=[f"{found.name} is not a save, so nothing is chosen in it."])
        )
    return replace(found, choice=choice)


def draft_from_table(
    table: Mapping[str, Any], origin: Origin, folder: Folder, chain: tuple[Path, ...] = ()
) -> Draft:
    """Open a scenario written as a table. Without `extends`, it builds on the main preset of its keys' game."""
    base = _extended(table[EXTENDS] if EXTENDS in table else _game_with(table), origin, folder, chain)
    given = _flat({key: value for key, value in table.items() if key != EXTENDS}, origin)
    values, notes = base.game.scenario._migration.of_file(given)
    base = base.under(Layer(origin, notes=[Note(text, origin=origin) for text in notes]))
    return replace(base.overlaid(values, origin, folder), variants=(), errors=())


def _open(source: Any, folder: Folder, chain: tuple[Path, ...] = ()) -> Draft:
    """Open any source. `chain` holds the scenario files whose `extends` led to it."""
    if isinstance(source, Scenario):
        return Draft(game_of(source), source.name, layers_of(source))
    if isinstance(source, Upload):
        if source.path.suffix.lower() == ".py":
            raise upload_refusal(f"{source.path} is Python code, and an upload is never run.")
        return _game_file(source.path) or _scenario_file(source.path, None)
    if is_game_object(source):
        return _main_preset(as_game(source))
    if callable(source):
        return _main_preset(PlainFunction(source))
    if not isinstance(source, str | os.PathLike) or source == "":
        raise InputError(
            f"A scenario is a preset's name, a path, a game, a function, or what `load` returned, not {brief(source)}."
        )
    if isinstance(source, str) and (preset := find_preset(source)):
        return _preset(source.strip().lower(), *preset)
    in_file = re.fullmatch(r"(.*\.py):(\w+)", os.fspath(source), re.IGNORECASE | re.DOTALL)
    path = existing(in_file[1] if in_file else source, folder, chain)
    if path.suffix.lower() == ".py":
        name = in_file[2] if in_file else ""
        return replace(_main_preset(game_in(path, name)), label=path.stem if name in ("", "play") else name)
    return _game_file(path) or _scenario_file(path, path.parent, chain)


def _extended(parent: object, origin: Origin, folder: Folder, chain: tuple[Path, ...] = ()) -> Draft:
    if not (isinstance(parent, str | os.PathLike | Scenario) or is_game_object(parent) or callable(parent)):
        raise InputError(
            f"{origin}: extends = {brief(parent)} is not allowed: give a preset's name or a file's path."
        )
    return _open(parent, folder, chain)


def _main_preset(game: Game) -> Draft:
    return _preset(game.name, game, next(iter(presets_of(game).values())))


def _preset(name: str, game: Game, path: Path | None) -> Draft:
    expect(game)
    is_ours = path and game.name in BUILT_IN  # so its encoding need not be detected, which is slow to start
    table = {} if path is None else tomllib.loads(path.read_text("utf-8")) if is_ours else read_toml(path)
    base = draft(table.pop(EXTENDS)) if EXTENDS in table else Draft(game)
    return replace(base.under(Layer(Origin(f"preset {name}", "preset"), flatten(table))), label=name)


def _game_file(path: Path) -> Draft | None:
    """Open a file with the first reader that accepts it. Games are imported one by one, until one does."""
    with suppress(InputError):
        if path.suffix.lower() == ".toml" and read_toml(path).keys() & {EXTENDS, PROGRAM}:
            return None
    for game in all_games():
        for reader in game.readers:
            if reader.accepts(path):
                return _read(game, reader, path)
    if path.is_dir() or is_archive(path) or not path.exists():
        kinds = [reader.description for game in all_games() for reader in game.readers if reader.description]
        what = "a folder" if path.is_dir() else "an archive" if path.exists() else "in an archive"
        raise InputError(f"{path} is {what}, but not {listed(kinds, 'or')}.")
    return None


def _read(game: Game, reader: Reader, path: Path) -> Draft:
    expect(game)
    cases = reader.read(path)
    if not cases:
        raise InputError(f"{path} holds no scenario.")
    first = cases[0]
    if first.id is not None:
        return Draft(game, file=CaseFile(path, reader, cases), choice=first.id if len(cases) == 1 else None)
    layers = tuple(_case_layers(first, path))
    return Draft(game, first.name, layers, variants=first.variants, errors=first.errors)


def _case_layers(case: Case, path: Path) -> list[Layer]:
    preset = draft(case.preset).layers if case.preset else ()
    return [*preset, *(layer.without_folders(path) for layer in case_layers(case))]


def _scenario_file(path: Path, folder: Folder, chain: tuple[Path, ...] = ()) -> Draft:
    table = read_toml(path)
    if isinstance(table.get(PROGRAM), dict) and EXTENDS not in table:
        if folder is None:
            raise upload_refusal(f"{path} starts a program, and an upload is never run.")
        return replace(_main_preset(Program(path, table)), label=path.stem)
    for key, command in _STUDY_TABLES.items():
        if isinstance(table.get(key), dict | list):
            raise InputError(
                f"{path} is not a scenario: with [{key}] in it, it is a file for balance {command}."
            )
    return replace(draft_from_table(table, Origin.file(path), folder, (*chain, path)), label=path.stem)


def _flat(values: Mapping[str, Any], origin: Origin) -> dict[str, Any]:
    try:
        return flatten(values)
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None


def _head(key: str) -> str:
    return key.partition(".")[0]


def _loader_keys(game: Game) -> list[str]:
    """List the keys that the loader handles itself, which are not parameters of the scenario."""
    return [*(reader.key for reader in game.readers if reader.key), *case_keys(game.readers), EXTENDS]


def _heads(game: Game) -> set[str]:
    return set(map(_head, (*game.scenario.model_fields, *_loader_keys(game)))) - {EXTENDS}


def _game_with(keys: Collection[str]) -> Game:
    """Find the first game that has all these keys, or else the one that has the most of them."""
    heads = set(map(_head, keys))
    complete = next((game for game in all_games() if heads <= _heads(game)), None)
    return complete or max(all_games(), key=lambda game: len(heads & _heads(game)))


def _refuse_misspelt(values: Mapping[str, Any], game: Game, origin: Origin) -> None:
    """Refuse a near miss of one of the loader's own keys, which validation does not know and could not suggest."""
    known = _loader_keys(game)
    for head, key in {_head(key): key for key in values}.items():
        is_near = head not in game.scenario.model_fields and get_close_matches(
            head.lower()[:40], set(map(_head, known)), n=1, cutoff=0.84
        )
        if is_near:
            raise InputError(f"{origin}: unknown key {brief(key)}. {suggest(key[:100], known)}")
