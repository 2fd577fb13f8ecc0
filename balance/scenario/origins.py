"""Where a scenario's values came from, and the warnings that were raised while reading them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from balance.core.privacy import shown, without_folders

Kind = Literal["default", "preset", "saved", "file", "option"]
DEFAULT = "default"
"""The origin shown for a value that nothing has set."""


@dataclass(frozen=True)
class Origin:
    """The source of some of a scenario's values. `Origin.file(path)` makes one for a file.

    Attributes:
        text: Its name in messages and reports.
        kind: `file` for a file that the user wrote or named, `option` for a value given directly,
            `saved` for the state in a saved game, `preset` or `default`.
        path: The file that it was read from, if any.
    """

    text: str
    kind: Kind = "option"
    path: Path | None = None

    def __str__(self) -> str:
        return self.text

    @classmethod
    def file(cls, path: Path) -> "Origin":
        """Name a file as a report may show it, without the user's private folders."""
        return cls(shown(path), "file", path)

    @property
    def is_users(self) -> bool:
        """Whether the user chose the values. Another `extends` keeps these, and replaces all others."""
        return self.kind in ("file", "option")

    def without_folders(self, *paths: Path | str) -> "Origin":
        """Make a copy whose text does not show the folders above `paths`."""
        return replace(self, text=without_folders(self.text, *paths))


@dataclass(frozen=True)
class Note:
    """A warning about a scenario.

    Attributes:
        text: The warning.
        keys: The parameters that it asks the user to set. Setting any of them dismisses it.
        fails_gate: Whether it reports input that the game would reject, which fails a gate.
        origin: The source that it is about, whose name is printed before the text.
    """

    text: str
    keys: tuple[str, ...] = ()
    fails_gate: bool = False
    origin: Origin | None = None

    def __str__(self) -> str:
        return f"{self.origin}: {self.text}" if self.origin else self.text

    def about(self, origin: Origin) -> "Note":
        """Make a copy that is attributed to `origin`."""
        return replace(self, origin=origin)

    def without_folders(self, *paths: Path | str) -> "Note":
        """Make a copy that does not show the folders above `paths`."""
        origin = self.origin and self.origin.without_folders(*paths)
        return replace(self, text=without_folders(self.text, *paths), origin=origin)


def as_note(warning: Note | str) -> Note:
    return warning if isinstance(warning, Note) else Note(warning)


@dataclass(frozen=True)
class SourceFile:
    """A file that was read into a scenario: the parameter that names such files, and what its reader parsed."""

    key: str
    origin: Origin
    content: Any = None


@dataclass(frozen=True)
class Provenance:
    """How a scenario was put together. `origins` and `files` are in the order in which they were applied."""

    name: str = ""
    origins: Mapping[str, Origin] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    files: tuple[SourceFile, ...] = ()

    def files_of(self, key: str) -> list[SourceFile]:
        return [file for file in self.files if file.key == key]

    def paths_of(self, key: str) -> list[Path]:
        return [file.origin.path for file in self.files_of(key) if file.origin.path]


class Overrides(dict[str, Any]):
    """Values by dotted key, labelled with the command-line option that gave them."""

    def __init__(self, values: Mapping[str, Any], option: str) -> None:
        super().__init__(values)
        self.origin = Origin(option)


def origin_of(overrides: Mapping[str, Any] | None) -> Origin:
    return overrides.origin if isinstance(overrides, Overrides) else Origin("override")
