"""The colony game as shared code sees it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from balance.document.blocks import Finding, Section
from balance.document.player import Player
from balance.game import (
    SHARE,
    Batch,
    Forecast,
    Game,
    Metric,
    Overview,
    Quantity,
    Replay,
    Tables,
    Validation,
)
from balance.games.colony.engine.campaign import QUANTITIES
from balance.games.colony.forecast import exact
from balance.games.colony.forecast.gaps import max_raids
from balance.games.colony.forecast.warnings import rules_in_use
from balance.games.colony.readers.reader import ColonyReader
from balance.games.colony.rules.calendar import HIGHEST_STEP, LOWEST_STEP
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.studies.advice import ColonyAdvisor

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from balance.games.colony.studies.replay import ColonyReplay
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
        "Colonies never heavily hit",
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
        "Weighted losses per raid, of capacity",
        bounds=SHARE,
        higher_is_better=False,
    ),
    Metric("heavy_loss_share", "share", "Raids with heavy losses", bounds=SHARE, higher_is_better=False),
    Metric("guards_lost", "guards", "Guards killed in all", higher_is_better=False),
    Metric("civilians_lost", "civilians", "Civilians killed in all", higher_is_better=False),
    Metric("tomes", "tomes", "Ancient tomes dropped in all", higher_is_better=True),
    Metric("weapons", "weapons", "Weapons dropped in all", higher_is_better=True),
    Metric("false_alarms", "nights", "Tome warnings with no raid", "mixed"),
    Metric("player_deaths", "deaths", "Players' deaths in all", higher_is_better=False),
    Metric("hours_under_raid", "hours", "Time under raid in all", higher_is_better=False),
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
    name, title, ruleset = "colony", "MineColonies", 3
    scenario = ColonyScenario
    presets = Path(__file__).parent / "presets"
    reader, choice_key = ColonyReader(), "colony_id"
    advisor = ColonyAdvisor()
    compiles = resumable = True
    run_noun, time_unit = ("colony", "colonies"), "nights"
    metrics = METRICS
    quantities = tuple(Quantity(name, *_QUANTITIES[name]) for name in QUANTITIES)
    curves = ("survival", "horde", "step")
    basis_labels = MappingProxyType(
        {
            "rules": ("game rules", "Follows from the mod's rules alone."),
            "mixed": ("rules + model", "The mod's rules, fed with the losses and growth of our model."),
            "model": ("battle model", "Rests on our model of the fight and its assumed values."),
        }
    )
    run_columns = MappingProxyType(
        {
            "raids": "Raids",
            "mean_loss_share": "Losses per raid",
            "guards_lost": "Guards killed",
            "civilians_lost": "Civilians killed",
            "final_step": "Final step",
        }
    )
    ranking = MappingProxyType({"survived": True, "lasted": True, "mean_loss_share": False})

    def raids_per_run(self, scenario: ColonyScenario) -> int:
        return max_raids(scenario)

    def causes(self, scenario: ColonyScenario) -> dict[str, str]:
        return {
            "exposure_rank": "the colony's exposure, as a rank from 0 to 1,",
            "effort": "the players' effort",
        }

    def batch_size(self, scenario: ColonyScenario) -> int:
        return max(
            1,
            min(
                2000,
                3_000_000
                // (
                    self.raids_per_run(scenario)
                    * ((scenario.growth.to_citizens or scenario.colony.citizens) + 20)
                ),
            ),
        )

    def rules_in_use(self, scenario: ColonyScenario) -> str:
        return rules_in_use(scenario)

    def blockers(self, scenario: ColonyScenario) -> list[str]:
        return exact.forecast(scenario).blockers

    def forecast(self, scenario: ColonyScenario) -> Forecast:
        return exact.forecast(scenario)

    # The rest is imported on first use, as Arrow, pandas and matplotlib are slow to load.

    def simulate(self, scenario: ColonyScenario, batch: Batch) -> Tables:
        from balance.games.colony.simulation import simulate

        return simulate(scenario, batch.seed, batch.runs.start, batch.runs.stop)

    def validate(
        self, source: Any, scenario: Any, overrides: Any, choice: int | None, runs: int, seed: int
    ) -> Validation:
        from balance.games.colony.studies.validate import validate

        return validate(source, scenario, overrides, choice, runs, seed)

    def replay(self, scenario: ColonyScenario, seed: int, run: int) -> Replay:
        from balance.games.colony.studies.replay import replay

        return replay(scenario, seed, run)

    def findings(self, result: "Result") -> list[Finding]:
        from balance.games.colony.report import sections

        return sections.findings(result)

    def sections(self, result: "Result") -> list[Section]:
        from balance.games.colony.report import sections

        return sections.sections(result)

    def overview(self, cases: Mapping[str, ColonyScenario], results: Sequence["Result"]) -> Overview:
        from balance.games.colony.report.server import overview

        return overview(cases, results)

    def mark_survival(self, result: "Result", ax: "Axes") -> None:
        from balance.games.colony.report import plots

        plots.mark_survival(result, ax)

    def draw_replay(self, replay: Replay, figure: "Figure") -> None:
        from balance.games.colony.report import plots

        plots.draw_replay(replay, figure)

    def replay_player(self, replay: "ColonyReplay") -> Player:
        from balance.games.colony.report.replay_page import player

        return player(replay)


GAME = ColonyGame()
