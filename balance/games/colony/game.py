"""The colony's implementation of the `Game` interface."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from balance.game import (
    SHARE,
    Batch,
    Curve,
    Forecast,
    Game,
    Metric,
    Moves,
    Replay,
    Report,
    Tables,
    Validation,
)
from balance.games.colony.engine.campaign import QUANTITIES
from balance.games.colony.forecast.exact import forecast
from balance.games.colony.readers.reader import READERS
from balance.games.colony.rules.calendar import HIGHEST_STEP, LOWEST_STEP
from balance.games.colony.scenario.model import ColonyScenario

if TYPE_CHECKING:
    from balance.run.result import Result

METRICS = (
    Metric(
        "survival",
        "share",
        "Colonies never routed",
        bounds=SHARE,
        binary=True,
        stored_as="survived",
        higher_is_better=True,
    ),
    Metric(
        "no_heavy_loss",
        "share",
        "Colonies with no heavy loss",
        bounds=SHARE,
        binary=True,
        higher_is_better=True,
    ),
    Metric("raids", "raids", "Raids per colony", "mixed"),
    Metric("mean_gap", "nights", "Nights between raids", "mixed"),
    Metric("mean_horde", "raiders", "Raiders announced per raid", "mixed"),
    Metric("cap_share", "share", "Raids at the cap", "mixed", SHARE, higher_is_better=False),
    Metric("final_step", "step", "Difficulty step at the end", bounds=(LOWEST_STEP, HIGHEST_STEP)),
    Metric(
        "mean_loss_share",
        "share",
        "Share of the colony lost per raid",
        bounds=SHARE,
        higher_is_better=False,
    ),
    Metric("heavy_loss_share", "share", "Raids with heavy losses", bounds=SHARE, higher_is_better=False),
    Metric("guards_lost", "guards", "Guards killed in all", higher_is_better=False),
    Metric("civilians_lost", "civilians", "Civilians killed in all", higher_is_better=False),
    Metric("deaths_outside_raids", "citizens", "Deaths outside raids in all", higher_is_better=False),
    Metric("tomes", "tomes", "Ancient tomes dropped in all", higher_is_better=True),
    Metric("weapons", "weapons", "Weapons dropped in all", higher_is_better=True),
    Metric("false_alarms", "nights", "Tome warnings with no raid", "mixed"),
    Metric("player_deaths", "deaths", "Players' deaths in all", higher_is_better=False),
    Metric("hours_under_raid", "hours", "Hours under raid in all", higher_is_better=False),
    Metric(
        "nights_to_recover",
        "nights",
        "Nights to replace the dead, per raid with deaths",
        higher_is_better=False,
    ),
)
_QUANTITIES = {
    "survival": ("Never routed", True),
    "no_heavy_loss": ("No heavy loss yet", True),
    "raid_level": ("Raid level", False),
    "step": ("Difficulty step", False),
    "citizens": ("Citizens", False),
    "guards": ("Guards", False),
    "horde": ("Latest horde", False),
    "at_cap": ("Latest horde at the cap", True),
}


class ColonyGame(Game):
    """The MineColonies game. Its methods import lazily, because Arrow, pandas and Matplotlib are slow to load."""

    name, title, ruleset, resumable = "colony", "MineColonies", 3, True
    scenario = ColonyScenario
    presets = Path(__file__).parent / "presets"
    readers = READERS
    metrics = METRICS
    curves = tuple(
        Curve(name, *_QUANTITIES[name], time_unit="nights", featured=name in ("survival", "horde", "step"))
        for name in QUANTITIES
    )

    def simulate(self, scenario: ColonyScenario, batch: Batch) -> Tables:
        from balance.games.colony.simulation import simulate

        return simulate(scenario, batch.seed, batch.runs.start, batch.runs.stop)

    def forecast(self, scenario: ColonyScenario) -> Forecast:
        return forecast(scenario)

    def replay(self, scenario: ColonyScenario, seed: int, run: int) -> Replay:
        from balance.games.colony.studies.replay import replay

        return replay(scenario, seed, run)

    def moves(self, scenario: ColonyScenario) -> Moves:
        from balance.games.colony.studies.advice import moves

        return moves(scenario)

    def validate(
        self, source: Any, scenario: Any, batch: Batch, overrides: Mapping[str, Any] | None, case: int | None
    ) -> Validation:
        from balance.games.colony.studies.validate import validate

        return validate(source, scenario, overrides, case, len(batch), batch.seed)

    def follow_up(self, stored: Mapping[str, "Result"]) -> dict[str, Any]:
        from balance.games.colony.studies import next_move, outlook, settings

        cases: dict[str, Any] = {name: one.scenario for name, one in stored.items()}
        outlooks = outlook.outlooks_of(cases, list(stored.values()))
        if not outlook.is_saved(outlooks[0].scenario):
            return {}
        return {
            settings.SEARCHES: settings.searches_for(outlooks),
            next_move.MOVES: next_move.next_moves(outlooks),
        }

    def report(self, stored: Mapping[str, "Result"]) -> Report:
        from balance.games.colony.report.parts import ColonyReport

        return ColonyReport(stored)


GAME = ColonyGame()
