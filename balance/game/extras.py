"""What a game may offer besides its runs: forecasts, replays, files, advice and validation."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from balance.document.blocks import Section
from balance.document.html import Shown
from balance.game.batches import Tables
from balance.scenario.layers import Layer, Opened
from balance.scenario.origins import Origin

if TYPE_CHECKING:
    import pandas as pd

Moves = Mapping[str, Mapping[str, Any]]
"""Changes to a scenario, by their names in the game's own words."""


class Forecast(Shown):
    """Exact answers for a scenario. Subclasses are dataclasses of numbers, text and data frames."""

    def __repr__(self) -> str:
        first = self.sections()[0]
        return "\n".join([first.title, *(block for block in first.blocks if isinstance(block, str))])


@dataclass(frozen=True, repr=False)
class Replay:
    """One run again. `events` has the columns `time`, `when` (the time in words), `kind` and `text`."""

    scenario: Any
    run: int
    batch: Tables
    events: pd.DataFrame
    files: dict[str, Path] = field(default_factory=dict, kw_only=True)

    def __init_subclass__(cls) -> None:
        cls.__repr__ = Replay.__repr__  # type: ignore[method-assign]  # a dataclass would print every table

    def __repr__(self) -> str:
        return f"<replay of {self.scenario.name!r}, run {self.run}: {len(self.events):,} events>"


class Validation(Shown):
    """Real raids held against the simulator: `raids` has a row for each, and `totals` adds them up."""

    name: str
    runs: int
    seed: int
    raids: pd.DataFrame
    totals: pd.DataFrame
    notes: list[str]
    game: Any
    folder: Path | None = None

    def report_sections(self) -> list[Section]:
        raise NotImplementedError


class Reader:
    """How a game reads its users' own files.

    `file_keys` name one such file, `list_keys` name several, and `tables` can be written as CSV.
    """

    file_keys: tuple[str, ...] = ()
    list_keys: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    def claims(self, path: Path) -> bool:
        """Tell whether a path is surely this game's, so that no other game is asked to open it first."""
        return False

    def open(self, path: Path, choice: int | None) -> Opened | None:
        """Take a file as a whole scenario, if it is one of the game's. `choice` picks within a save."""
        return None

    def layer(self, key: str, path: Path, values: Mapping[str, Any]) -> Layer:
        """Read the file that one of `file_keys` names. `values` are those of the scenario so far."""
        raise NotImplementedError

    def layers(self, key: str, paths: Sequence[Path], files: Mapping[str, Origin]) -> Sequence[Layer]:
        """Read the files that one of `list_keys` names. `files` are those of the scenario so far."""
        raise NotImplementedError

    def table_csv(self, table: str, scenario: Any) -> str:
        """Write one of `tables` for a spreadsheet."""
        raise NotImplementedError

    def readings(self, scenario: Any) -> tuple[list[Section], dict[str, Any]]:
        """Tell what became of the scenario's files: for the terminal, and as data by file key."""
        return [], {}

    def export(self, scenario: Any, values: Mapping[str, Any]) -> dict[Path, bytes]:
        """Rewrite the files that the scenario was read from, so that they give `values`."""
        return {}


class Advisor:
    """What a game offers to `advise`."""

    file_name = "advised.toml"
    steps = 3

    def metric(self, scenario: Any) -> str:
        """Name the metric to better; by default the game's first."""
        return ""

    def guide(self, scenario: Any) -> str:
        """Name a steadier sign of progress than a yes or no, of which more is better."""
        return ""

    def moves(self, scenario: Any) -> Moves | None:
        """Offer what can be done next; by default a step either way in each chosen parameter."""
        return None

    def other_plays(self, scenario: Any) -> Moves:
        """Offer the plays to show beside the plan."""
        return {}

    def facts(self, scenario: Any) -> dict[str, float]:
        """Give the exact figures whose change each move should show."""
        return {}

    def caveats(self, scenario: Any) -> list[str]:
        return []


@dataclass(frozen=True)
class Overview:
    """A game's own page for the cases of one file, and any other `files` to go beside it, by name."""

    sections: Sequence[Section]
    files: Mapping[str, str] = field(default_factory=dict)
