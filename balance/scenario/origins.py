"""Where a scenario's values came from, and what the user should know of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from balance.core.privacy import shown, without_folders

Kind = Literal["default", "preset", "saved", "file", "option"]
"""`saved` is read from a save; `file` is a file that the user wrote or named; `option` was given directly."""


class Origin(str):
    """The name of a value's source, with its `kind`, and its `path` if it is a file."""

    kind: Kind
    path: Path | None

    def __new__(cls, text: str, kind: Kind = "option", path: Path | None = None) -> Self:
        self = super().__new__(cls, text)
        self.kind, self.path = kind, path
        return self

    @classmethod
    def of(cls, source: str) -> "Origin":
        return source if isinstance(source, Origin) else cls(source)

    @classmethod
    def file(cls, path: Path) -> Self:
        return cls(shown(path), "file", path)

    @property
    def is_base(self) -> bool:
        """Whether it is among a scenario's lowest layers, which another `extends` replaces."""
        return self.kind in ("preset", "saved")

    @property
    def is_users(self) -> bool:
        """Whether the user set the value."""
        return self.kind in ("file", "option")


DEFAULT = Origin("default", "default")


class Note(str):
    """A warning. Setting one of its `keys` settles it, and a `fault` fails a gate.

    A note `of_base` is about a preset or a save, and goes when another `extends` replaces that.
    """

    keys: tuple[str, ...]
    fault: bool
    of_base: bool
    gist: str
    """The text without the origin in front, if it has one."""

    def __new__(
        cls, text: str, keys: Iterable[str] = (), fault: bool = False, of_base: bool = False, gist: str = ""
    ) -> Self:
        self = super().__new__(cls, text)
        self.keys, self.fault, self.of_base, self.gist = tuple(keys), fault, of_base, gist
        return self

    @classmethod
    def of(cls, text: str) -> "Note":
        return text if isinstance(text, Note) else cls(text)

    def about(self, origin: Origin) -> "Note":
        """Put the origin's name in front."""
        return Note(f"{origin}: {self}", self.keys, self.fault, origin.is_base, str(self))


Text = TypeVar("Text", bound=str)


def shareable(text: Text, *paths: Path | str) -> Text:
    """Copy an origin, a note or plain text without the folders above `paths`, which are the files it is about."""
    copy = str.__new__(type(text), without_folders(text, *paths))
    for name, value in getattr(text, "__dict__", {}).items():
        setattr(copy, name, without_folders(value, *paths) if name == "gist" else value)
    return copy


def merged(notes: Iterable[Note]) -> list[str]:
    """List notes once each. One that is made of several origins stands for them all."""
    alike: dict[str, dict[Note, None]] = {}
    for note in notes:
        alike.setdefault(note.gist or note, {})[note] = None
    return [f"{first} (Likewise for {len(more)} more.)" if more else first for first, *more in alike.values()]


@dataclass(frozen=True)
class Provenance:
    """How a scenario came about. `origins` go by key, the latest last, and `files` by their file key."""

    name: str = ""
    origins: Mapping[str, Origin] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    files: Mapping[str, Origin] = field(default_factory=dict)


class Overrides(dict[str, Any]):
    """Values by dotted key that name their own `origin`, such as the option that gave them."""

    def __init__(self, values: Mapping[str, Any], origin: str) -> None:
        super().__init__(values)
        self.origin = Origin.of(origin)


def origin_of(overrides: Mapping[str, Any] | None) -> Origin:
    return overrides.origin if isinstance(overrides, Overrides) else Origin("override")
