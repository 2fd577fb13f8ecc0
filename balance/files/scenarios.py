"""Loading a scenario: a preset or file, what it extends, and overrides, each laid over the last."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from balance.core.errors import InputError, brief
from balance.core.keys import flatten
from balance.core.scenario import Scenario
from balance.files.presets import find_preset, presets
from balance.files.text import read_toml
from balance.games import NAMES, game_named

MAX_EXTENDS = 32
ScenarioLike = Scenario | str | os.PathLike[str]


@dataclass
class Draft:
    """A scenario not yet validated."""

    game: str
    name: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def overlaid(self, values: Mapping[str, Any], origin: str, folder: Path = Path()) -> "Draft":
        """A copy with `values` on top. Any file that they name is relative to `folder`."""
        try:
            flat = flatten(values)
        except InputError as error:
            raise InputError(f"{origin}: {error}") from None
        origins = {key: source for key, source in self.origins.items() if key not in flat} | dict.fromkeys(
            flat, origin
        )
        return Draft(self.game, self.name, self.values | flat, origins, self.notes)

    def build(self, name: str = "") -> Scenario:
        model = game_named(self.game).scenario
        return model.build(self.values, name=name or self.name, origins=self.origins, notes=self.notes)


def load(source: ScenarioLike = "colony", overrides: Mapping[str, Any] | None = None) -> Scenario:
    """A validated scenario from a preset's name or a path, with `overrides` by dotted key.

    >>> load("colony/town", {"server.raid_difficulty": 7})["server.max_raiders"]
    80
    """
    if overrides is not None and not isinstance(overrides, Mapping):
        raise InputError(f"The overrides must be a dict of keys and values, not {brief(overrides)}.")
    if isinstance(source, Scenario) and not overrides:
        return source
    return draft(source).overlaid(overrides or {}, "override").build()


def draft(source: ScenarioLike, folder: Path = Path(), chain: tuple[Path, ...] = ()) -> Draft:
    """`source` is relative to `folder`, and `chain` holds the files that led to it."""
    if isinstance(source, Scenario):
        return Draft(source.game, source.name, source.values(), source.origins, source.notes)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A scenario is a preset's name, a path, or what `load` returned, not {brief(source)}."
        )
    if isinstance(source, str) and (preset := find_preset(source)):
        game, path = preset
        table = read_toml(path)
        base = draft(table.pop("extends")) if "extends" in table else Draft(game)
        found = base.overlaid(table, f"preset {source}")
        found.name = source.strip().lower()
        return found

    path = _existing(source, folder, chain)
    found = draft_from_table(read_toml(path), str(path), path.parent, (*chain, path))
    found.name = path.stem
    return found


def draft_from_table(
    table: Mapping[str, Any], origin: str, folder: Path, chain: tuple[Path, ...] = ()
) -> Draft:
    """A scenario written as a table. Without `extends`, it builds on its game's main preset."""
    values = dict(table)
    parent = values.pop("extends") if "extends" in values else _game_of(values)
    if not isinstance(parent, str):
        raise InputError(
            f"{origin}: extends = {brief(parent)} is not allowed: give a preset's name or a file's path."
        )
    return draft(parent, folder, chain).overlaid(values, origin, folder)


def _game_of(values: Mapping[str, Any]) -> str:
    tables = {key.partition(".")[0] for key in values}
    return max(NAMES, key=lambda game: len(tables & set(game_named(game).scenario.model_fields)))


def _existing(source: str | os.PathLike[str], folder: Path, chain: tuple[Path, ...]) -> Path:
    path = folder / os.path.expanduser(source)  # noqa: PTH111 (the pathlib form raises for an unknown user)
    if not os.path.exists(path):  # noqa: PTH110 (the pathlib form raises for a name that is too long)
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
