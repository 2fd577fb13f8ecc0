"""What a colony's forecast holds."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from balance.games.colony.scenario.model import ColonyScenario

if TYPE_CHECKING:
    import pandas as pd


class _Table:
    """A field that is given as rows and read as a data frame, so that printing a forecast need not load pandas."""

    def __init__(self, columns: str, index: str | None = None) -> None:
        self.columns, self.index = columns.split(), index

    def __set_name__(self, _: type, name: str) -> None:
        self.name = name

    def __set__(self, figures: "ForecastFigures", rows: Iterable[Iterable[Any]]) -> None:
        if hasattr(rows, "itertuples"):  # as `dataclasses.replace` passes the frames that it read
            rows = rows.itertuples(index=bool(self.index))
        vars(figures).setdefault("_rows", {})[self.name] = [
            dict(zip(self.columns, row, strict=True)) for row in rows
        ]

    def __get__(self, figures: "ForecastFigures | None", _: type) -> "pd.DataFrame":
        if figures is None:
            raise AttributeError(self.name)  # which tells the dataclass that there is no default
        import pandas as pd

        if self.name not in vars(figures):
            frame = pd.DataFrame(vars(figures)["_rows"][self.name], columns=self.columns)
            vars(figures)[self.name] = frame.set_index(self.index) if self.index else frame
        return vars(figures)[self.name]


@dataclass(frozen=True, repr=False, kw_only=True)
class ForecastFigures:
    """A forecast's numbers and data frames.

    `gaps` has a row for each case and gap, `steps` one for each step, and `raiders` one for each step,
    tribe and role. The cases are `next` (from the start), `ordinary`, `after_heavy_losses` and
    `after_first_raid_mercy`. `guards` has a row for each job, with the means of its guards' stats. A player's
    hit over `reflected_above` can be reflected. `tribes` has the chance of each tribe at a raid's first landing, and
    `ship_chance` is the chance that the next raid brings a ship at any landing.
    """

    scenario: ColonyScenario = field(metadata={"json": False})
    raid_level: int
    capacity: int
    level_terms: dict[str, float]
    step: int
    blockers: list[str]
    warnings: list[str]
    mean_gap: float
    gap_summary: _Table = _Table("case delay shortest longest mean mean_hours", "case")
    gaps: _Table = _Table("case nights hours chance")
    largest_horde: int
    most_on_foot: int
    steps: _Table = _Table(
        "step modifier horde_min horde_max most_on_foot cap_can_bind cap_always_binds", "step"
    )
    raiders: _Table = _Table("step tribe role health armour damage interval speed player_hits")
    guards: _Table = _Table("job count health armour damage interval hits_to_kill hits_to_die", "job")
    reflected_above: float
    tribes: _Table = _Table("tribe by_ship chance")
    ship_chance: float


def rows_of(figures: ForecastFigures, table: str) -> list[SimpleNamespace]:
    """List a table's rows, without making its data frame."""
    return [SimpleNamespace(**row) for row in vars(figures)["_rows"][table]]
