"""The post-mortem of real raids, in words, tables and a figure."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from balance.core.formatting import NO_DATA, Number, counted, fixed, listed, number, percent, span
from balance.document import style
from balance.document.blocks import Block, Chart, Finding, Section, Status, Table
from balance.document.page import Page
from balance.game import Validation
from balance.games.colony.calibration import uncertainty
from balance.games.colony.calibration.predictions import RANGE, Fought, mean_and_range, totals
from balance.games.colony.calibration.record import DAY_TICKS, Recorded
from balance.games.colony.calibration.rule_checks import Judgement, Surprise
from balance.games.colony.report.deaths import death_chart, death_sections, raid_killers, verdict
from balance.games.colony.report.history import heavy_loss, legal_size
from balance.games.colony.report.plausible import NO_DATA_ON
from balance.games.colony.scenario.colony import Colony
from balance.games.colony.scenario.model import ColonyScenario
from balance.views.common import framed, small, some

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_TOLD, _MAX_CHARTS, _MAX_PRINTED = 6, 2, 8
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
        judgements: Sequence[Judgement],
        runs: int,
        seed: int,
        notes: Sequence[str],
        model: ColonyScenario,
        colonies: Mapping[str, Colony],
    ) -> None:
        self.name, self.runs, self.seed, self.notes = name, runs, seed, list(notes)
        self._fought, self._model, self._colonies = fought, model, colonies
        surprises = (found for judgement in judgements for found in judgement.surprises)
        self._surprises = [
            [*found, *_bad_luck(one, found)] for one, found in zip(fought, surprises, strict=True)
        ]
        self._several = len(judgements) > 1
        self._changes = [
            f"In colony {one.raids[0].colony}, {small(text)}" if self._several else text
            for one in judgements
            for text in one.changes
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

    def _whose(self, label: str) -> str:
        return f" of colony {label}" * (len(self._colonies) > 1)

    def _death_sections(self) -> list[Section]:
        return [
            one
            for label, colony in self._colonies.items()
            for one in death_sections(colony, self._whose(label))
        ]

    def __repr__(self) -> str:
        return self.page().text()

    def page(self) -> Page:
        page = self._raids_page() if self._fought else self._deaths_page()
        return framed(replace(page, notes=self.notes), "validation", self._model)

    def _deaths_page(self) -> Page:
        label, colony = max(self._colonies.items(), key=lambda pair: len(pair[1].deaths))
        sections = self._death_sections()
        return Page(
            f"What kills the colonists{self._whose(label)}, in {self.name}",
            re.split(r"(?<=\.) (?=\d)", verdict(colony.deaths)),
            death_chart(colony.deaths, self._whose(label)),
            [block for section in sections for block in section.blocks if isinstance(block, Table)],
            lambda: sections,
            subtitle="From the save's own records, which hold no raid that landed.",
            basis="mixed",
        )

    def _raids_page(self) -> Page:
        told = [
            (one.past, found)
            for one, found in zip(self._fought, self._surprises, strict=True)
            if found or one.past.loss_share > one.past.state.rules.heavy_losses
        ]
        # The worst first: routs, then what breaks the rules, then heavy losses and bad luck, and then the latest.
        told.sort(
            key=lambda pair: (
                not pair[0].is_rout,
                all(one.possible for one in pair[1]),
                {one.cause for one in pair[1]} == {"changed setting"},
                -pair[0].number,
            )
        )
        routs = [heavy_loss(past, self._name(past)) for past, _ in told[:1] if past.is_rout]
        overall = (
            [*routs, *self._changes[:1], self._tally()] if routs else [self._tally(), *self._changes[:1]]
        )
        overall += [*self._changes[1:], self._total()]
        stories = [Finding(self._story(past, found)) for past, found in told[:_MAX_TOLD]]
        labels = dict.fromkeys([*(past.colony for past, _ in told), *self.raids["colony"]])
        picture, *charts = map(self._chart, list(labels)[: 1 + _MAX_CHARTS])
        odd = self._raid_table(self.raids[self.raids["cause"] != ""])
        return Page(
            f"{counted(len(self.raids), 'real raid')} of {self.name}, against the rules and our model",
            overall[:2],
            picture,
            [*map(Finding, overall[2:]), *stories[:3], *[odd.head(_MAX_PRINTED)] * bool(odd.rows)],
            lambda: [
                Section("Raids that stand out", [*stories, *[odd] * (len(told) > _MAX_TOLD)], "mixed"),
                Section("Taken together", [*overall[2:], *self._placing(), *charts], "model"),
                *self._death_sections(),
                Section(
                    "Raid by raid", [self._raid_table(self.raids, with_notes=True)], "mixed", folded=True
                ),
                Section(
                    "Totals, and the method", [*self._method(), self._totals_table()], "model", folded=True
                ),
            ],
            subtitle=f"Each is fought again under the settings of its time, seed {self.seed}.",
            basis="mixed",
        )

    def _name(self, past: Recorded) -> str:
        return f"Raid {past.number}" + f" of colony {past.colony}" * self._several

    def _tally(self) -> str:
        """Count the raids that the rules cannot give, and the unlucky ones."""
        parts = []
        for cause, one, many in (("not allowed", "breaks", "break"), ("bad luck", "was", "were")):
            names = [
                small(self._name(fought.past))
                for fought, found in zip(self._fought, self._surprises, strict=True)
                if any(surprise.cause == cause for surprise in found)
            ]
            verb = f"{one if len(names) == 1 else many} {'unlucky' if cause == 'bad luck' else 'the rules'}"
            parts += [f"{len(names):,} {verb} ({some(names)})"] * bool(names)
        raids = counted(len(self.raids), "raid")
        return (
            f"Of {raids}, {listed(parts)}." if parts else f"Of {raids}, none breaks the rules or was unlucky."
        )

    def _total(self) -> str:
        total = self.totals.loc["all raids"]
        word = "ordinary" if total.low <= total.loss_points <= total.high else "unusual"
        return (
            f"Their losses are {word}: {number(total.loss_points)} in all, counting a civilian twice, where nine "
            f"colonies in ten like {'these' if self._several else 'this'} would lose {span(total.low, total.high)}."
        )

    def _story(self, past: Recorded, found: Sequence[Surprise]) -> str:
        name = self._name(past)
        if not (story := heavy_loss(past, name)):
            return " ".join([f"{name}, {listed(_causes(found))}.", *(one.text for one in found)])
        killers = self._killers(past)
        legal = bool(past.raid.modifier) and all(one.possible for one in found)
        told = [story, f"Killed by: {killers}." * bool(killers), legal_size(past) * legal]
        return " ".join(filter(None, [*told, *(one.text for one in found)]))

    def _placing(self) -> list[str]:
        known = self._several or self._model.battle.exposure_rank is not None
        told = [] if known else [placing(self._fought[-1].weights_after)]
        if self._changes:
            told.append(
                "balance run judges the latest raid just as this page does. But it plays the future on today's "
                "settings, so its losses can differ from those of earlier raids."
            )
        return told

    def _method(self) -> list[Block]:
        return [
            f"Each raid is fought again {self.runs:,} times in each of {uncertainty.BINS} ranges of exposure, with "
            "its real size, modifier and landings, and the players "
            f"{'fighting' if self._model.players.fight else 'idle'}. Its difficulty is inferred from its modifier. "
            "Where a horde shows that the colony was smaller then, so is its garrison. "
            f"A raid is unlucky if so large a loss had a chance under {percent(RANGE[0], 0)}, so a few in a long "
            "history are to be expected.",
            "Loss points are 1 for a guard and 2 for anyone else. Each raid's range uses the raids before it, as "
            "balance run uses them all. The totals below do not use the real losses.",
            NO_DATA_ON,
        ]

    def _chart(self, label: str) -> Chart:
        caption = f"Losses in each raid{f' of colony {label}' * self._several}, real and simulated"
        return Chart(partial(_draw, self.raids[self.raids["colony"] == label]), caption, 2.9)

    def _raid_table(self, raids: pd.DataFrame, with_notes: bool = False) -> Table:
        with_killers = with_notes and bool(self.raids["killers"].any())
        header = ["Raid", "Verdict", "Day", "Horde", "Modifier", "Lost", "Model, 90 %", "Chance"]
        rows = [
            [
                self._name(self._fought[raid.Index].past),
                Status(
                    listed(_causes(self._surprises[raid.Index])) or "ordinary",
                    "bad" if not raid.fits_rules else "open" if raid.cause else "good",
                ),
                *map(number, (raid.day, raid.size)),
                fixed(raid.modifier, 2) if raid.modifier > 0 else NO_DATA,
                number(raid.loss_points),
                span(raid.low, raid.high),
                _chance(raid.probability),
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


def _causes(found: Sequence[Surprise]) -> list[str]:
    return sorted({one.cause for one in found}, key=_CAUSES.index)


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


def _draw(raids: pd.DataFrame, ax: "Axes") -> None:
    places, causes = raids["raid"], raids["cause"]
    ax.fill_between(
        np.add.outer(places.to_numpy(), [-0.5, 0.5, np.nan]).ravel(),  # one shape, broken after each raid
        np.repeat(raids["low"].to_numpy(), 3),
        np.repeat(raids["high"].to_numpy(), 3),
        color="#c4e5f7",
        linewidth=1,
        label="Simulated, nine in ten",
    )
    is_unlucky = raids["tail"] < RANGE[0]
    for label, colour, marker, own in (
        ("Real", style.INK, ".", (causes == "") & ~is_unlucky),
        ("Unlucky", style.RED, "o", is_unlucky),
        ("Changed setting", style.ORANGE, "D", (causes == "changed setting") & ~is_unlucky),
        ("Breaks the rules", style.PURPLE, "X", (causes == "not allowed") & ~is_unlucky),
    ):
        if own.any():
            ax.plot(places[own], raids["loss_points"][own], marker, color=colour, label=label, clip_on=False)
    highest = max(raids["high"].max(), raids["loss_points"].max(), 1)
    ax.set(xlabel="Raid", ylabel="Dead (a civilian counts 2)", ylim=(0, 1.1 * highest))
    style.as_whole(ax, "both")
    style.legend_above(ax)
