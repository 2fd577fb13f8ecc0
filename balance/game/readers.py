"""How a game reads its users' own files: saves, settings, spreadsheets and plugins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balance.core.errors import InputError
from balance.document.blocks import Section
from balance.scenario.layers import Layer
from balance.scenario.origins import Note


@dataclass(frozen=True)
class Case:
    """One scenario that a file holds.

    Attributes:
        name: The file's name in reports.
        layers: Its layers, lowest first, or a function that makes them if this case is used.
        preset: The preset that lies under the layers; by default, the scenario class's defaults.
        id: The number that chooses it, in a kind of file that can hold several cases.
        summary: A few words that tell it from the file's other cases.
        variants: The presets that `variants` tries in place of `preset`.
        errors: Problems that are refused when the file is given alone, unless one of a note's keys is set.
    """

    name: str
    layers: Sequence[Layer] | Callable[[], Sequence[Layer]]
    preset: str = ""
    id: int | None = None
    summary: str = ""
    variants: Sequence[str] = ()
    errors: Sequence[Note] = ()


class Reader:
    """Reads one kind of file for a game, which lists its readers in `Game.readers`.

    A subclass needs only `accepts` and `read`. The file can then be given wherever a scenario can.

    Attributes:
        description: The kind of file, for messages, such as "a saved game".
        key: A key that lays such a file over any scenario of the game, as in `--set KEY=PATH`.
        takes_list: Whether that key takes a list of paths.
        case_noun: The singular and plural for a case, if a file can hold several. With `("level", "levels")`,
            the key `level_id` chooses one.
    """

    description = ""
    key = ""
    takes_list = False
    case_noun: tuple[str, str] | None = None

    def accepts(self, path: Path) -> bool:
        """Tell whether an existing file or folder is of this kind. The first reader that accepts it reads it."""
        return False

    def read(self, path: Path) -> Sequence[Case]:
        """Read the cases in a file: usually one. Raise `InputError` if the file is unusable."""
        raise NotImplementedError

    def patch(
        self, paths: Sequence[Path], values: Mapping[str, Any], earlier: Sequence[Path]
    ) -> Sequence[Layer]:
        """Read the files that `key` names; by default, as `read` does.

        `values` are those of the scenario so far, and `earlier` the files of this kind that it already has.
        """
        return [layer for path in paths for case in self.read(path)[:1] for layer in case_layers(case)]

    def describe(self, scenario: Any) -> tuple[list[Section], dict[str, Any]]:
        """Tell `show` how a scenario's files of this kind were read: as sections, and as data for JSON."""
        return [], {}

    def rewrite(self, scenario: Any, values: Mapping[str, Any]) -> dict[Path, bytes]:
        """Give `tune` new contents for a scenario's files of this kind, so that they would give `values`."""
        return {}

    def export(self, scenario: Any) -> str:
        """Give `export` a table as CSV, if `key` is `sheets.` and that table's name."""
        raise InputError(f"{self.key} cannot be exported.")


def case_layers(case: Case) -> Sequence[Layer]:
    return case.layers() if callable(case.layers) else case.layers


def case_keys(readers: Sequence[Reader]) -> list[str]:
    """List the keys that choose among the cases of a file."""
    return [f"{reader.case_noun[0]}_id" for reader in readers if reader.case_noun]
