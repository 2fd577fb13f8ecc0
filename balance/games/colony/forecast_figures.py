"""What a colony's forecast holds."""

from dataclasses import dataclass, field

import pandas as pd

from balance.games.colony.scenario.model import ColonyScenario


@dataclass(frozen=True, repr=False)
class ForecastFigures:
    """A forecast's numbers and tables.

    `gaps` has a row for each case and gap, `steps` one for each step, and `raiders` one for each step,
    tribe and role. The cases are `next` (from the start), `ordinary`, `after_heavy_losses` and
    `after_first_raid_mercy`. `guards` has a row for each job, with the means of its guards' stats. A player's
    hit over `reflected_above` can be reflected.
    """

    scenario: ColonyScenario = field(metadata={"json": False})
    raid_level: int
    capacity: int
    level_terms: dict[str, float]
    step: int
    blockers: list[str]
    warnings: list[str]
    mean_gap: float
    gap_summary: pd.DataFrame
    gaps: pd.DataFrame
    largest_horde: int
    most_on_foot: int
    steps: pd.DataFrame
    raiders: pd.DataFrame
    guards: pd.DataFrame
    reflected_above: float
