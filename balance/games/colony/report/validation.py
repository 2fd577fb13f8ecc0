"""The post-mortem of real raids, in words, tables and a figure."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from balance.core.formatting import NO_DATA, Number, counted, fixed, number, percent, span
from balance.document.blocks import Block, Chart, Finding, Section, Status, Table, noted
from balance.game import Validation
from balance.games.colony.calibration import rule_checks, uncertainty
from balance.games.colony.calibration.battles import level_at
from balance.games.colony.calibration.predictions import RANGE, Fought, by_colony, mean_and_range, totals
from balance.games.colony.calibration.record import Recorded
from balance.games.colony.calibration.rule_checks import Surprise
from balance.games.colony.readers.raid_table import DAY_TICKS
from balance.games.colony.report.deaths import death_sections, raid_killers, verdict
from balance.games.colony.scenario.colony import Colony
from balance.games.colony.scenario.model import ColonyScenario

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NO_DATA_ON = (
    "The model was fitted to 135 raids on 8 colonies that were played and survived. They tell next to nothing of "
    "routs, of a colony that nobody helps, or of hordes over 81."
)
_MAX_TOLD, _MAX_CHARTS, _MAX_PRINTED = 8, 12, 60
_DEATH_COLUMNS = ("day", "cause", "attacker", "raid", "in_raid", "role")
_CAUSES = ("not allowed", "changed setting", "bad luck")


class ColonyValidation(Validation):
    """Real raids beside the simulator's.

    Attributes:
        raids: A row for each raid that landed. `expected`, `low` and `high` (the middle 90 %) are the model's loss
            points, `probability` is that of exactly the real loss, and `tail` that of as many points or more. All
            are given the colony's earlier raids alone. `cause` and `note` explain a surprise.
        totals: The same by colony and by kind of raid, with the mean `log_probability`.
        deaths: A row for each death on a save's record: its `colony`, `day`, `cause`, `attacker` and `role`, the
            `raid` that it can have fallen in, and whether it did (`in_raid`: yes, maybe, no or unknown).
    """

    def __init__(
        self,
        name: str,
        fought: Sequence[Fought],
        runs: int,
        seed: int,
        notes: Sequence[str],
        model: ColonyScenario,
        colonies: Mapping[str, Colony],
    ) -> None:
        self.name, self.runs, self.seed, self.notes = name, runs, seed, list(notes)
        self._fought, self._model, self._colonies = fought, model, colonies
        self._surprises = [
            [*found, *_bad_luck(one, found)]
            for _, own in by_colony(fought)
            for one, found in zip(own, rule_checks.surprises([one.past for one in own]), strict=True)
        ]
        self.totals = totals(fought) if fought else pd.DataFrame()
        rows = [
            _row(one, found) | {"killers": self._killers(one.past)}
            for one, found in zip(fought, self._surprises, strict=True)
        ]
        self.raids = pd.DataFrame(rows, columns=None if rows else ["colony", "raid"])
        deaths = [{"colony": label, **dict(death)} for label, one in colonies.items() for death in one.deaths]
        self.deaths = pd.DataFrame(deaths, columns=["colony", *_DEATH_COLUMNS]).astype(
            {"day": "Int64", "raid": "Int64"}
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | ({} if self.deaths.empty else {"deaths": self.deaths})

    def _killers(self, past: Recorded) -> str:
        deaths = self._colonies[past.colony].deaths if past.colony in self._colonies else ()
        return raid_killers([death for death in deaths if death.raid == past.number])

    def _death_sections(self) -> list[Section]:
        titles = {label: f" of colony {label}" * (len(self._colonies) > 1) for label in self._colonies}
        return [
            section
            for label, colony in self._colonies.items()
            for section in death_sections(colony, f"What kills the colonists{titles[label]}")
        ]

    def __repr__(self) -> str:
        if not self._fought:
            return " ".join(verdict(one.deaths) for one in self._colonies.values() if one.deaths)
        return " ".join(finding.text for finding in self._findings())

    def sections(self) -> list[Section]:
        if not self._fought:
            return self._death_sections()
        shown = self.raids if len(self.raids) <= _MAX_PRINTED else self.raids[self.raids["cause"] != ""]
        return [
            Section(f"Real raids of {self.name}", self._findings()),
            Section(
                "Raid by raid" if shown is self.raids else "The surprising raids", [self._raid_table(shown)]
            ),
            Section("Totals", [self._totals_table()]),
            *self._death_sections(),
        ]

    def report_sections(self) -> list[Section]:
        if not self._fought:
            return [Section("Findings", noted(self.notes)), *self._death_sections()]
        colonies = list(self.raids.groupby("colony", sort=False))
        charts: list[Block] = [
            Chart(
                partial(_draw, raids, f"Colony {label}" * (len(colonies) > 1)),
                "Real and simulated losses",
                (9, 2.8),
            )
            for label, raids in colonies[:_MAX_CHARTS]
        ]
        method = (
            f"Each raid is fought again {self.runs:,} times in each of {uncertainty.BINS} ranges of exposure, with "
            "its real size, modifier and landings, and the players "
            f"{'fighting' if self._model.players.fight else 'idle'}. "
            "Where a horde shows that the colony was smaller then, so is its garrison. "
            "Loss points are 1 for a guard and 2 for anyone else. Each raid's range is narrowed by the raids before it."
        )
        return [
            Section("Findings", [*self._findings(), *noted(self.notes)]),
            *self._death_sections(),
            Section("Losses, real and simulated", [method, *charts], "model"),
            Section(
                "Totals", ["These predictions do not use the real losses.", self._totals_table()], "model"
            ),
            Section("Raid by raid", [self._raid_table(self.raids, with_notes=True)], "mixed"),
        ]

    def _findings(self) -> list[Finding]:
        several, findings = self.raids["colony"].nunique() > 1, list[Finding]()
        told = [
            (one.past, found)
            for one, found in zip(self._fought, self._surprises, strict=True)
            if found or one.past.loss_share > one.past.state.rules.heavy_losses
        ]
        # The worst first: routs, then what breaks the rules, and then the latest.
        told.sort(
            key=lambda pair: (not pair[0].is_rout, all(one.possible for one in pair[1]), -pair[0].number)
        )
        for past, found in told[:_MAX_TOLD]:
            name = f"Raid {past.number}" + f" of colony {past.colony}" * several
            if story := heavy_loss(past, name):
                story += f" Killed by: {named}." if (named := self._killers(past)) else ""
                legal = not any(one.cause == "not allowed" or not one.possible for one in found)
                findings.append(Finding(f"{story} {_legal_size(past)}" if legal else story, "rules"))
            findings += [
                Finding(f"{name}, {one.cause}. {one.text}", "model" if one.cause == "bad luck" else "rules")
                for one in found
            ]
        if len(told) > _MAX_TOLD:
            findings.append(
                Finding(f"{counted(len(told) - _MAX_TOLD, 'more raid')} stood out: see the table.")
            )
        return [*findings, *self._overall()]

    def _overall(self) -> Iterator[Finding]:
        total, count, fitting = (
            self.totals.loc["all raids"],
            len(self.raids),
            int(self.raids["fits_rules"].sum()),
        )
        yield Finding(
            f"Gap, size and modifier are possible under the rules and settings "
            f"in {fitting:,} of {counted(count, 'raid')}.",
            "rules",
        )
        inside = total.low <= total.loss_points <= total.high
        yield Finding(
            f"In all they cost {counted(total.loss_points, 'loss point')}. Nine colonies in ten like "
            f"{'these' if self.raids['colony'].nunique() > 1 else 'this'} "
            f"would lose {span(total.low, total.high)}, so that is "
            f"{'ordinary' if inside else 'unusual'}. "
            f"The mean log-probability of a raid's losses is {total.log_probability:.2f}.",
            "model",
        )
        if self.raids["colony"].nunique() == 1 and self._model.battle.exposure_rank is None:
            yield Finding(placing(self._fought[-1].weights_after), "model")
        yield Finding(NO_DATA_ON, "model")

    def _raid_table(self, raids: pd.DataFrame, with_notes: bool = False) -> Table:
        several, with_killers = self.raids["colony"].nunique() > 1, bool(self.raids["killers"].any())
        header = ["Colony"] * several + [
            "Raid",
            "Day",
            "Horde",
            "Modifier",
            "Lost",
            "Model, 90 %",
            "Chance",
            "Verdict",
        ]
        rows = [
            [
                *[raid.colony] * several,
                *map(number, (raid.raid, raid.day, raid.size)),
                fixed(raid.modifier, 2) if raid.modifier > 0 else NO_DATA,
                number(raid.loss_points),
                span(raid.low, raid.high),
                _chance(raid.probability),
                Status(
                    raid.cause or "ordinary",
                    "bad" if not raid.fits_rules else "open" if raid.cause else "good",
                ),
                *[raid.killers] * with_killers,
                *[raid.note] * with_notes,
            ]
            for raid in raids.itertuples()
        ]
        return Table(header + ["Killed by"] * with_killers + ["Why"] * with_notes, rows)

    def _totals_table(self) -> Table:
        rows = [
            [
                name[0].upper() + name[1:],
                *map(number, (row.raids, row.loss_points)),
                fixed(row.expected, 1),
                span(row.low, row.high),
                fixed(row.log_probability, 2),
            ]
            for name, row in self.totals.iterrows()
        ]
        return Table(["", "Raids", "Lost", "Model, mean", "Model, 90 %", "Mean log-probability"], rows)


def heavy_loss(past: Recorded, name: str) -> str:
    """Tell of a rout or a heavy loss, if the raid was one."""
    if past.loss_share <= past.state.rules.heavy_losses:
        return ""
    day = f", on day {past.raid.tick // DAY_TICKS:,}," if past.timed else ""
    return (
        f"{name}{day} was {'a rout' if past.is_rout else 'a heavy loss'}: it cost "
        f"{counted(past.raid.losses, 'loss point')}, {'' if past.capacity_after else 'about '}"
        f"{percent(past.loss_share, 0)} of the colony's capacity."
    )


def _legal_size(past: Recorded) -> str:
    if not past.raid.modifier or math.isinf(past.levels[1]):
        return ""
    raid_level = level_at(past)
    least, most = rule_checks.sizes_at(past, raid_level)
    return (
        f"Its horde of {past.raid.horde:,} was legal at the raid level before those deaths, about "
        f"{round(raid_level, -1):,}, which gives {span(least, most)}."
    ) * (least <= past.raid.horde <= most)


def placing(weights: uncertainty.Floats) -> str:
    """Say how the colony's estimated exposure ranks among colonies with the same guards."""
    by_exposure = weights.reshape(uncertainty.BINS, -1).sum(axis=1)
    ranks = uncertainty.quantiles(np.array([RANGE[0], 0.5, RANGE[1]]), by_exposure)
    low, middle, high = (round(20 * rank) * 5 for rank in ranks)
    return (
        f"Its raids show this colony to be more exposed than about {middle} % of colonies with such guards "
        f"({low} to {high} %, where with no raids on record it would be 5 to 95 %)."
    )


def _chance(probability: float) -> Number:
    return (
        Number("under 0.1 %", probability)
        if probability < 0.001
        else percent(probability, int(probability < 0.1))
    )


def _bad_luck(fought: Fought, found: Sequence[Surprise]) -> Iterator[Surprise]:
    if fought.tail < RANGE[0]:
        odds = (
            "under 1 in 1,000"
            if fought.tail < 0.001
            else f"about 1 in {float(f'{1 / fought.tail:.1g}'):,.0f}"
        )
        start = "Even against that horde, a" if found else "A"
        other = " Something that no record shows, such as an absent player, may have played a part." * (
            fought.tail < 0.005
        )
        yield Surprise(
            "bad luck",
            f"{start} loss of {counted(fought.past.raid.losses, 'point')} or more had a chance of {odds}.{other}",
        )


def _row(fought: Fought, found: Sequence[Surprise]) -> dict[str, Any]:
    past, (expected, low, high) = fought.past, mean_and_range(fought.chances)
    return {
        "colony": past.colony,
        "raid": past.number,
        "size": past.raid.horde,
        "loss_points": past.raid.losses,
        "expected": expected,
        "low": low,
        "high": high,
        "probability": fought.probability,
        "fits_rules": all(one.possible for one in found),
        "tail": fought.tail,
        "day": past.raid.tick // DAY_TICKS if past.timed else math.nan,
        "modifier": past.raid.modifier or math.nan,
        "cause": min((one.cause for one in found), key=_CAUSES.index, default=""),
        "note": " ".join(one.text for one in found),
    }


def _draw(raids: pd.DataFrame, title: str, ax: "Axes") -> None:
    from matplotlib.ticker import MaxNLocator

    from balance.document import style

    ax.bar(
        raids["raid"],
        raids["high"] - raids["low"],
        0.7,
        raids["low"],
        color=style.BLUE,
        alpha=0.25,
        label="Simulated: 5 to 95 %",
    )
    ax.plot(
        raids["raid"],
        raids["expected"],
        "_",
        color=style.BLUE,
        markeredgewidth=2,
        label="Mean",
        clip_on=False,
    )
    for label, colour, own in (
        ("Real", style.INK, raids["cause"] == ""),
        ("Real, and a surprise", style.RED, raids["cause"] != ""),
    ):
        if own.any():
            ax.scatter(
                raids["raid"][own],
                raids["loss_points"][own],
                24,
                colour,
                label=label,
                zorder=3,
                clip_on=False,
            )
    highest = max(raids["high"].max(), raids["loss_points"].max(), 1)
    ax.set(ylabel="Loss points", ylim=(0, 1.1 * highest))
    ax.set_xlabel(f"{style.shorten(title)}: raid" if title else "Raid", parse_math=False)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    style.legend_above(ax)
