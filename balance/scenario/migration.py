"""Bringing values that an earlier release stored up to date, by a table that each game keeps."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from balance.core.formatting import listed


@dataclass(frozen=True)
class Migration:
    """How a game's parameters have changed since earlier releases.

    Attributes:
        retired: The keys that no longer exist, each with advice on what replaces it.
        old_defaults: Fitted and assumed values that an exported file spells out, but that nobody chose.
        older_defaults: The same for a release that still had the retired keys. They are dropped only from a file
            that holds one of those keys.
        old_choices: Defaults that have changed, but that an exported file keeps, since the user may mean them.
        added: Keys that only a file written since those changes can hold.
    """

    retired: Mapping[str, str] = field(default_factory=dict)
    old_defaults: Mapping[str, Any] = field(default_factory=dict)
    older_defaults: Mapping[str, Any] = field(default_factory=dict)
    old_choices: Mapping[str, Any] = field(default_factory=dict)
    added: tuple[str, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Migration":
        return cls(**tomllib.loads(path.read_text(encoding="utf-8")))

    def of_file(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        """Drop the old defaults from a scenario file's dotted values. Returns the rest, and notes for the user."""
        if not values.keys().isdisjoint(self.added):
            return dict(values), []
        has_retired = not values.keys().isdisjoint(self.retired)
        defaults = [*self.old_defaults.items(), *(self.older_defaults.items() if has_retired else ())]
        stale = [key for key, old in defaults if values.get(key) == old]
        notes = []
        if stale:
            notes.append(
                "These equal an earlier release's defaults, so today's model is used in their place: "
                f"{listed([f'{key} = {values[key]}' for key in stale])}. To keep one, give it as an override."
            )
        if stale or has_retired:  # so the file was exported, not typed
            notes += [
                f"{key} = {str(old).lower()} is kept, but it is no longer the default. Delete it unless you mean it."
                for key, old in self.old_choices.items()
                if values.get(key) == old
            ]
        return {key: value for key, value in values.items() if key not in stale}, notes
