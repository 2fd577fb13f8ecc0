"""What a reader hands back: scenario values, where they came from, and what the user should know of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PRESET, SAVED = "preset ", "saved "
FOUNDATIONS = (PRESET, SAVED)
"""How the origins and notes of a scenario's lowest layers begin. Another `extends` replaces those."""


@dataclass(frozen=True)
class Layer:
    """`values` go by dotted key. `server_path` is set if they are those of a server's settings file."""

    origin: str
    values: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    server_path: Path | None = None


@dataclass(frozen=True)
class Opened:
    """A file of a game's own, taken as a whole scenario: `layers` over `preset`, or else over the defaults.

    `variants` are the presets that a forecast tries in place of that one. `save` is set if `colony_id` can
    choose within the file, and `undecided` is the error to give if it must, and has not.
    """

    name: str
    layers: tuple[Layer, ...] = ()
    preset: str | None = None
    variants: tuple[str, ...] = ()
    save: Path | None = None
    undecided: str = ""
