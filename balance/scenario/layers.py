"""What a reader hands back: scenario values, where they came from, and what the user should know of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from balance.scenario.origins import Note, Origin, shareable


@dataclass(frozen=True)
class Layer:
    """Values by dotted key. `file_key` is the key that could name their file, such as a game's settings.

    Earlier values whose keys begin with one of `replaces` are taken away.
    """

    origin: Origin
    values: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    file_key: str = ""
    replaces: tuple[str, ...] = ()

    def shareable(self, *paths: Path) -> "Layer":
        """Make a copy whose origin and notes do not show the folders above `paths`, from which it was read."""
        notes = tuple(shareable(note, *paths) for note in self.notes)
        return replace(self, origin=shareable(self.origin, *paths), notes=notes)


@dataclass(frozen=True)
class Opened:
    """A file of a game's own, taken as a whole scenario: `layers` over `preset`, or else over the defaults.

    `variants` are the presets that a forecast tries in place of that one. `save` is set if the game's
    `choice_key` can choose within the file, and `undecided` is the error to give if it must, and has not.
    `refused_alone` are the errors to give if the file is not part of a scenario file or a study, unless
    one of their keys is set.
    """

    name: str
    layers: tuple[Layer, ...] = ()
    preset: str | None = None
    variants: tuple[str, ...] = ()
    save: Path | None = None
    undecided: str = ""
    cases: Mapping[int, Callable[[], "Opened"]] = field(default_factory=dict)
    """What each value of that key opens, without reading the file again."""
    refused_alone: tuple[Note, ...] = ()
