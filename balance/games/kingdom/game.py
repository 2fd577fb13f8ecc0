"""The kingdom's implementation of the `Game` contract."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from balance.core.formatting import counted
from balance.document.page import Page
from balance.game import SHARE, Batch, Curve, Forecast, Game, Metric, Moves, Replay, Report, Tables
from balance.games.kingdom import simulation
from balance.games.kingdom.forecast.tables import forecast
from balance.games.kingdom.readers.reader import READERS
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.studies import replay
from balance.games.kingdom.studies.advice import moves

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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
        goal=True,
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


class KingdomReport(Report):
    """Each method imports what it needs, so that simulating alone loads none of it."""

    featured = ("survival", "victory", "raids", "heroes_lost", "lairs_razed")
    ranking: ClassVar[Mapping[str, bool]] = {
        "victory": True,
        "survived": True,
        "won_at": False,
        "lasted": True,
        "castle_damage": False,
    }
    durations = ("lasted", "ended_at")
    headings: ClassVar[Mapping[str, str]] = {
        "ending": "Ending",
        "ended_at": "Ended after",
        "raids": "Raids",
        "heroes_lost": "Heroes killed",
        "castle_damage": "Damage to the castle",
        "lairs_razed": "Lairs razed",
    }

    def causes(self) -> dict[str, str]:
        return simulation.causes(self.result.scenario)

    def page(self) -> Page:
        from balance.games.kingdom.report.sections import kingdom_page

        return kingdom_page(self.result, self.uneventful())

    def uneventful(self) -> str:
        if self.result.scenario.needs_a_win or self.result.estimate("raids").estimate != 0:
            return ""
        return f"No raid set out in {counted(self.result.scenario.minutes, 'minute')}."

    def key_figures(self) -> dict[str, Any]:
        from balance.games.kingdom.report.plots import guild, monsters
        from balance.views.figures import survival

        return {"Survival": survival, "The guild": guild, "The monsters": monsters}

    def mark_survival(self, ax: "Axes") -> None:
        from balance.games.kingdom.report.plots import mark_survival

        mark_survival(self.result, ax)


class KingdomGame(Game):
    name, title, ruleset, resumable = "kingdom", "Wayward Crown", 3, True
    scenario = Kingdom
    presets = Path(__file__).parent / "presets"
    readers = READERS
    default_runs = 1000
    metrics = METRICS
    curves = tuple(
        Curve(
            name,
            _LABELS[name],
            name == "survival",
            time_unit="seconds",
            featured=name in ("survival", "guild", "monsters"),
        )
        for name in simulation.QUANTITIES
    )

    def simulate(self, scenario: Kingdom, batch: Batch) -> Tables:
        return simulation.simulate(scenario, batch.seed, batch.runs.start, batch.runs.stop)

    def forecast(self, scenario: Kingdom) -> Forecast:
        return forecast(scenario)

    def replay(self, scenario: Kingdom, seed: int, run: int) -> Replay:
        return replay.replay(scenario, seed, run)

    def moves(self, scenario: Kingdom) -> Moves:
        return moves(scenario)

    def follow_up(self, stored: Mapping[str, "Result"]) -> dict[str, Any]:
        from balance.games.kingdom.studies.skill import wins_by_skill

        return {"skills": wins_by_skill(next(iter(stored.values())))}

    def report(self, stored: Mapping[str, "Result"]) -> Report:
        return KingdomReport(stored)


GAME = KingdomGame()
