"""The kingdom game as shared code sees it."""

from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from balance.document.blocks import Finding, Section
from balance.document.player import Player
from balance.game import SHARE, Batch, Forecast, Game, Metric, Quantity, Replay, Tables
from balance.games.kingdom import simulation
from balance.games.kingdom.forecast.tables import forecast
from balance.games.kingdom.readers.reader import KingdomReader
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.studies import replay
from balance.games.kingdom.studies.advice import KingdomAdvisor
from balance.games.kingdom.studies.replay import KingdomReplay

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from balance.run.result import Result

METRICS = (
    Metric(
        "survival",
        "share",
        "Castles standing at the end",
        bounds=SHARE,
        binary=True,
        stored_as="survived",
        higher_is_better=True,
    ),
    Metric(
        "victory",
        "share",
        "Goal met (in free play, survival)",
        bounds=SHARE,
        binary=True,
        higher_is_better=True,
    ),
    Metric("lasted", "s", "Time that the castle stood", higher_is_better=True),
    Metric("raids", "raids", "Raids and waves sent", "mixed"),
    Metric("mean_raid_size", "raiders", "Raiders a raid", "mixed"),
    Metric("repelled_share", "share", "Raids beaten with no loss", bounds=SHARE, higher_is_better=True),
    Metric("heroes_lost", "heroes", "Heroes killed in all", higher_is_better=False),
    Metric("buildings_lost", "buildings", "Buildings destroyed in all", higher_is_better=False),
    Metric("castle_damage", "HP", "Damage to the castle in all", higher_is_better=False),
    Metric("monsters_slain", "monsters", "Monsters killed in all"),
    Metric("lairs_razed", "lairs", "Lairs razed", higher_is_better=True),
    Metric("final_guild", "members", "Guild size at the end", higher_is_better=True),
    Metric("final_gold", "gold", "Treasury at the end", higher_is_better=True),
)
_LABELS = {
    "survival": "Castle standing",
    "guild": "Guild size",
    "best_level": "Best hero's level",
    "gold": "Gold in the treasury",
    "buildings": "Buildings",
    "castle_health": "Castle health, %",
    "monsters": "Monsters alive",
    "attackers": "Monsters marching on the town",
    "ranked": "Ranked monsters",
    "lairs": "Lairs standing",
}


class KingdomGame(Game):
    name, title, ruleset = "kingdom", "Wayward Crown", 3
    scenario = Kingdom
    presets = Path(__file__).parent / "presets"
    reader, advisor = KingdomReader(), KingdomAdvisor()
    compiles = resumable = True
    default_runs = 1000
    run_noun, time_unit = ("kingdom", "kingdoms"), "seconds"
    metrics = METRICS
    quantities = tuple(Quantity(name, _LABELS[name], name == "survival") for name in simulation.QUANTITIES)
    curves = ("survival", "guild", "monsters")
    basis_labels = MappingProxyType(
        {
            "rules": ("game rules", "Follows from the game's manual alone."),
            "mixed": (
                "rules + model",
                "The manual's rules, fed with assumed values or with our model's outcomes.",
            ),
            "model": (
                "play model",
                "Rests on our model of heroes and the player, and on its assumed values.",
            ),
        }
    )
    run_columns = MappingProxyType(
        {
            "victory": "Goal met",
            "won_at": "Won after",
            "raids": "Raids",
            "heroes_lost": "Heroes killed",
            "castle_damage": "Damage to the castle",
            "lairs_razed": "Lairs razed",
        }
    )
    ranking = MappingProxyType(
        {"victory": True, "survived": True, "won_at": False, "lasted": True, "castle_damage": False}
    )

    def raids_per_run(self, scenario: Kingdom) -> float:
        """As if every lair, and two more from events, raided as often as the most eager."""
        periods = [scenario.lairs[name].raid_every_s for name in scenario.lair_pool()]
        shortest = min([300, *filter(None, periods)])
        return (scenario.lair_count + 2) * 60 * scenario.minutes / shortest + len(scenario.level.waves)

    def batch_size(self, scenario: Kingdom) -> int:
        return max(1, min(500, int(40_000 / (scenario.minutes * (8 + scenario.lair_count)))))

    def goal(self, scenario: Kingdom) -> str:
        return "victory"

    def causes(self, scenario: Kingdom) -> dict[str, str]:
        return simulation.causes(scenario)

    def simulate(self, scenario: Kingdom, batch: Batch) -> Tables:
        return simulation.simulate(scenario, batch.seed, batch.runs.start, batch.runs.stop)

    def forecast(self, scenario: Kingdom) -> Forecast:
        return forecast(scenario)

    def replay(self, scenario: Kingdom, seed: int, run: int) -> Replay:
        return replay.replay(scenario, seed, run)

    # Reports and figures are imported on first use, as matplotlib is slow to load.

    def findings(self, result: "Result") -> list[Finding]:
        from balance.games.kingdom.report import sections

        return sections.findings(result)

    def sections(self, result: "Result") -> list[Section]:
        from balance.games.kingdom.report import sections

        return sections.sections(result)

    def mark_survival(self, result: "Result", ax: "Axes") -> None:
        from balance.games.kingdom.report import plots

        plots.mark_survival(result, ax)

    def draw_replay(self, replay: Replay, figure: "Figure") -> None:
        from balance.games.kingdom.report import plots

        plots.draw_replay(replay, figure)

    def replay_player(self, replay: KingdomReplay) -> Player:
        from balance.games.kingdom.report.replay_page import player

        return player(replay)


GAME = KingdomGame()
