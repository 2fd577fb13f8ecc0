"""A saved colony's next raids: exact figures from the rules, and simulated risks if there are runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

import pandas as pd

from balance.games.colony.engine.pack import pack_posts
from balance.games.colony.forecast.exact import ColonyForecast, forecast, gaps_after_a_raid
from balance.games.colony.forecast.warnings import overdue
from balance.games.colony.rules.level import CIVILIAN_WEIGHT, GUARD_WEIGHT
from balance.games.colony.scenario.model import ColonyScenario
from balance.scenario.model import provenance
from balance.stats.intervals import Estimate, mean_interval, proportion
from balance.stats.moments import Moments

if TYPE_CHECKING:
    from balance.run.result import Result

NEXT_RAIDS = 3
SUFFERING_RISK = 0.25
"""Our judgement: a colony suffers if a heavy loss in its next raids is at least this likely.

It is at risk if that holds for all the nights simulated.
"""
BORED_RISK, BORED_POINTS = 0.02, 0.5
"""A colony is bored if its risk is under `BORED_RISK`, and a raid costs it under `BORED_POINTS` loss points."""
_forecast = lru_cache(maxsize=128)(forecast)  # a command makes its page twice: to print it, and to draw it


@dataclass(frozen=True)
class Ahead:
    """The probability of a heavy loss in the next `NEXT_RAIDS` raids, and the mean deaths per raid.

    `risk_range` is that probability in the safest and the riskiest tenth of the draws, or empty with too few runs.
    """

    risk: Estimate
    risk_range: tuple[float, ...]
    guards: Estimate
    civilians: Estimate


@dataclass(frozen=True)
class Outlook:
    label: str
    scenario: ColonyScenario
    result: "Result | None" = None
    case: str = ""
    """The colony's id, if its save has several."""

    @cached_property
    def exact(self) -> ColonyForecast:
        return _forecast(self.scenario)

    @property
    def too_small(self) -> bool:
        return self.exact.raid_level < self.scenario.rules.minimum_level

    @property
    def wait(self) -> pd.Series:
        """The `shortest`, `longest` and `mean` nights until the next raid."""
        return self.exact.gap_summary.loc["next"]

    @property
    def horizon(self) -> int:
        """The nights that hold about the next `NEXT_RAIDS` raids."""
        return round(float(self.wait["mean"]) + (NEXT_RAIDS - 0.5) * self.exact.mean_gap)

    @cached_property
    def risk(self) -> Estimate | None:
        """Estimate the probability of a heavy loss in all the nights simulated, unless no raid came."""
        if self.result is None or not self.result.estimate("raids").estimate:
            return None
        spared, low, high = self.result.estimate("no_heavy_loss")
        return Estimate(1 - spared, 1 - high, 1 - low)

    @property
    def is_at_risk(self) -> bool:
        return self.risk is not None and self.risk.estimate >= SUFFERING_RISK

    @property
    def longest_gap(self) -> float:
        return float(self.exact.gap_summary.loc["ordinary", "longest"])

    @property
    def horde(self) -> tuple[int, int]:
        now = self.exact.steps.loc[self.exact.step]
        return int(now.horde_min), int(now.horde_max)

    @property
    def is_overdue(self) -> bool:
        return bool(overdue(self.scenario, self.exact.raid_level, gaps_after_a_raid(self.scenario)))

    @property
    def last_losses(self) -> float:
        """The loss share of the latest raid on record, unless that is longer ago than any gap."""
        colony = self.scenario.colony
        if not colony.history or colony.nights_since_raid > self.longest_gap:
            return 0.0
        return colony.history[-1].losses / self.exact.capacity

    @cached_property
    def ahead(self) -> Ahead | None:
        """Estimate the risk in the next raids, with intervals over runs. None if most runs have too few raids."""
        if self.result is None:
            return None
        from balance.games.colony.report.plausible import tenths

        heavy, guards, civilians = Moments(), Moments(), Moments()
        whole, first = 0, None
        for raids in self.result.chunks(
            "raids", ["raid", "outcome", "loss_share", "guards_lost", "civilians_lost"]
        ):
            runs = raids[(raids["raid"] <= NEXT_RAIDS) & (raids["outcome"] != "unfinished")].groupby("run")
            whole += int((runs.size() == NEXT_RAIDS).sum())
            struck = runs["loss_share"].max() > self.scenario.rules.heavy_losses
            first = struck if first is None else first
            heavy += Moments.of(struck)
            guards += Moments.of(runs["guards_lost"].mean())
            civilians += Moments.of(runs["civilians_lost"].mean())
        if 2 * whole < self.result.count:
            return None
        dead = (mean_interval(one, (0, float("inf"))) for one in (guards, civilians))
        ends = tuple(float(end.mean()) for end in tenths(self.result, first) or ())
        return Ahead(proportion(round(heavy.mean * heavy.count), heavy.count), ends, *dead)

    @property
    def is_suffering(self) -> bool:
        return self.ahead is not None and self.ahead.risk.estimate >= SUFFERING_RISK

    @property
    def points_per_raid(self) -> float:
        ahead = self.ahead
        return (
            GUARD_WEIGHT * ahead.guards.estimate + CIVILIAN_WEIGHT * ahead.civilians.estimate
            if ahead
            else 0.0
        )

    @property
    def is_defenceless(self) -> bool:
        """Whether no guard has a weapon, so that only the players can kill a raider."""
        return not pack_posts(self.scenario)["armed"].any()

    @property
    def is_bored(self) -> bool:
        return (
            self.ahead is not None
            and not (self.is_defenceless or self.is_at_risk)
            and self.ahead.risk.estimate < BORED_RISK
            and self.points_per_raid < BORED_POINTS
            and self.last_losses <= self.scenario.rules.heavy_losses
        )

    @property
    def flags(self) -> list[str]:
        rules = self.scenario.rules
        cases = {
            "no armed guard": self.is_defenceless,
            "just routed": self.last_losses > rules.rout_losses,
            "just hit hard": rules.heavy_losses < self.last_losses <= rules.rout_losses,
            "overdue": self.is_overdue,
            "raids called off": bool(self.scenario.colony.called_off),
            "outside the overworld": self.scenario.colony.dimension != "overworld",
            "too small": self.too_small,
            "raids blocked": len(self.exact.blockers) > self.too_small,
            "suffering": self.is_suffering,
            "at risk": self.is_at_risk and not self.is_suffering,
            "bored": self.is_bored,
        }
        return [flag for flag, holds in cases.items() if holds]


def is_saved(scenario: ColonyScenario) -> bool:
    """Tell whether a scenario was read from a world save."""
    return any(origin.kind == "saved" for origin in provenance(scenario).origins.values())


def outlooks_of(cases: Mapping[str, ColonyScenario], results: Sequence["Result"]) -> list[Outlook]:
    """Label some colonies, by id or name, and pair them with their results. A forecast has none."""
    labels = [
        "The colony" if len(cases) == 1 else f"Colony {name}" if name.isdigit() else name for name in cases
    ]
    return [
        Outlook(*case)
        for case in zip_longest(labels, cases.values(), results, cases if len(cases) > 1 else [""])
    ]
