"""The kingdom's forecast: each lair's details, the combined raid schedule, and hits to kill."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from balance.core.formatting import NO_DATA, Number, counted, fixed, number, span
from balance.document.blocks import Block, Section, Table
from balance.document.page import Page
from balance.game import Forecast
from balance.games.kingdom.forecast.timetable import (
    WAVE,
    Raid,
    describe_monsters,
    id_as_words,
    lair_raids,
    party,
    timetable,
)
from balance.games.kingdom.rules.clock import clock
from balance.games.kingdom.rules.formulas import quorum
from balance.games.kingdom.scenario.model import Kingdom

PLAIN = "plain"
_PERIODS, _LAIRS_DRAWN = 12, 6


@dataclass(frozen=True, repr=False)
class KingdomForecast(Forecast):
    """`lairs` has a row for each lair that the map may hold, and `timetable` a row for each of their raids.

    `blows` gives, for each monster and rank, the landed hits that an average recruit of each class needs to kill
    it.
    """

    scenario: Kingdom
    lairs: pd.DataFrame
    timetable: pd.DataFrame
    blows: pd.DataFrame

    def sections(self) -> list[Section]:
        return [self._cards(), self._stacked(), *self._conditional_waves(), self._blows()]

    def brief(self) -> list[Section]:
        return self._page().summary()

    def page(self, cases: Mapping[str, Any]) -> Page | None:
        return None if len(cases) > 1 else self._page()

    def _page(self) -> Page:
        from balance.views.figures import bar_chart

        scenario, raids, (cards, stacked, *rest) = self.scenario, self.timetable, self.sections()
        page = Page(
            f"The raids of {counted(scenario.minutes, 'minute')} on {scenario.difficulty}, if no lair is razed",
            ["No raid is due."],
            sections=lambda: [stacked, cards, *(replace(section, folded=True) for section in rest)],
        )
        if raids.empty:
            return page
        sent = raids.groupby("lair")["size"].sum().nlargest(_LAIRS_DRAWN)
        worst, first = f"{id_as_words(sent.index[0])}, with {sent.iloc[0]:,}", clock(raids["second"].min())
        answer = [
            f"The first raid {'can set' if scenario.drawn_lairs else 'sets'} out at {first}.",
            f"The most raiders come from the {worst}{', if the map draws it' * bool(scenario.drawn_lairs)}.",
        ]
        bars = pd.DataFrame({"estimate": sent, "low": sent, "high": sent})
        chart = bar_chart(list(map(id_as_words, sent.index)), bars, "", "Raiders sent in all")
        rows = [block.head(_PERIODS) for block in stacked.blocks if isinstance(block, Table)]
        return replace(page, answer=answer, picture=chart, brief=rows)

    def _conditional_waves(self) -> Iterator[Section]:
        scenario = self.scenario
        rows = [
            [
                wave.id or NO_DATA,
                ", ".join(
                    f"{name} {value}"
                    for name in ("after", "second", "when")
                    if (value := getattr(wave, name))
                ),
                id_as_words(wave.target),
                describe_monsters(party(wave.monsters, 0, scenario.wave_size(wave))),
            ]
            for wave in scenario.level.waves
            if not scenario.level.earliest(wave)[1]
        ]
        if rows:
            text = "These waves wait for a condition, so the timetable leaves them out."
            yield Section(
                "Conditional waves", [text, Table(["Id", "Waits for", "Target", "Troops"], rows)], "rules"
            )

    def _cards(self) -> Section:
        if self.lairs.empty:
            return Section("Lairs", ["The map starts with no lairs."], "rules")
        scenario, assault = self.scenario, self.scenario.assault
        opening = (
            f"Each map draws {counted(scenario.lair_count, 'lair')} from these {len(self.lairs)}."
            if scenario.drawn_lairs
            else "Every map has the same lairs."
        )
        homes = [
            [
                id_as_words(name),
                describe_monsters(card.residents),
                describe_monsters(card.guards),
                number(card.hp),
                number(card.quorum),
            ]
            for name, card in self.lairs.iterrows()
        ]
        raids = [[id_as_words(name), *_timetable_cells(card)] for name, card in self.lairs.iterrows()]
        pay = (
            f"Razing any of them pays the crown {number(100 * assault.razing_share)} % of the gold left "
            f"in it. We assume that a lair starts with {number(assault.hoard)} and gains "
            f"{number(assault.hoard_growth)} a minute. Heroes must steal it all before they can break the "
            f"walls, so the crown gets only {number(assault.razing_share * assault.hoard_growth)} gold for "
            "each minute that the walls then hold."
        )
        horizon = counted(scenario.minutes, "minute")
        header = ["Lair", "First raid", "Every", "Size", "Target", "Raids", "Raiders"]
        blocks: list[Block] = [
            opening,
            Table(["Lair", "Residents", "First guards", "Walls", "Quorum"], homes, "Who lives there"),
            Table(header, raids, f"Their raids in {horizon} on {scenario.difficulty}, if never razed"),
            pay,
        ]
        return Section("Lairs", blocks, "mixed")

    def _stacked(self) -> Section:
        raids, title = self.timetable, "The combined timetable"
        if raids.empty:
            return Section(title, [f"No raid is due in {counted(self.scenario.minutes, 'minute')}."], "rules")
        if self.scenario.drawn_lairs:
            return Section(title, [self._by_period()], "rules")
        rows = [
            [
                Number(clock(raid.second), raid.second),
                id_as_words(raid.lair),
                number(raid.size),
                id_as_words(raid.target),
                describe_monsters(raid.troops),
            ]
            for raid in raids.itertuples()
        ]
        table = Table(
            ["Leaves", "From", "Raiders", "Target", "Troops"], rows, "Every raid, if no lair is razed"
        )
        return Section(title, [table], "rules")

    def _by_period(self) -> Table:
        """Tabulate the raiders that one lair sends in each period. Random lairs have no single schedule to show."""
        minutes = math.ceil(self.scenario.minutes / _PERIODS)
        periods = range(math.ceil(self.scenario.minutes / minutes))
        sent = self.timetable.groupby([self.timetable["second"] // (60 * minutes), "lair"])["size"].sum()
        sent = sent.unstack(fill_value=0).reindex(periods, columns=[*self.lairs.index, WAVE], fill_value=0)
        rows = []
        for period, row in sent.iterrows():
            lairs, end = row.drop(WAVE), min(self.scenario.minutes, (period + 1) * minutes)
            worst = f"{lairs.max()} ({id_as_words(lairs.idxmax())})" if lairs.any() else "0"
            rows.append([span(period * minutes, end), fixed(lairs.mean(), 1), worst, number(row[WAVE])])
        columns = 4 if self.scenario.level.waves else 3
        header = ["Minutes", "From the average lair", "From the worst", "In waves"]
        return Table(
            header[:columns], [row[:columns] for row in rows], "Raiders that set out, if no lair is razed"
        )

    def _blows(self) -> Section:
        text = (
            "Landed hits to kill a monster, for a recruit of average stats with no gear, before abilities. A hero "
            f"strikes once a second. They depend on the assumed {number(self.scenario.growth.atk_per_point)} ATK "
            "for each point of the main stat."
        )
        header = ["Monster", *(id_as_words(name).capitalize() for name in self.blows)]
        tables = [
            Table(
                header,
                [[id_as_words(monster), *map(number, row)] for (monster, _), row in blows.iterrows()],
                f"{rank.capitalize()} monsters",
                folded=rank != PLAIN,
            )
            for rank, blows in self.blows.groupby("rank", sort=False)
        ]
        return Section("Hits to kill", [text, *tables], "mixed")


def _timetable_cells(card: Any) -> list[str]:
    if pd.isna(card.first_raid):
        return [NO_DATA, NO_DATA, NO_DATA, "no raids", number(0), number(0)]
    times = [Number(clock(time), time) for time in (card.first_raid, card.raid_every)]
    size = span(card.first_size, card.last_size) if card.raids else NO_DATA
    return [*times, size, id_as_words(card.target), number(card.raids), number(card.raiders)]


def forecast(scenario: Kingdom) -> KingdomForecast:
    cards = pd.DataFrame({name: _card(scenario, name) for name in scenario.lair_pool()}).T.infer_objects()
    blows = pd.DataFrame(_blows(scenario)).set_index(["monster", "rank"])
    raids = pd.DataFrame(timetable(scenario), columns=Raid._fields)
    return KingdomForecast(scenario, cards.rename_axis("lair"), raids, blows)


def _card(scenario: Kingdom, name: str) -> dict[str, Any]:
    lair, assault, raids = scenario.lairs[name], scenario.assault, list(lair_raids(scenario, name))
    return {
        "residents": lair.troops,
        "guards": party(lair.garrison or lair.troops, 0, scenario.guards.count),
        "hp": lair.hp,
        "quorum": quorum(lair.size, assault.width_per_member, assault.least_quorum, assault.most_quorum),
        "first_raid": lair.first_raid_s if scenario.raiders(name) else None,
        "raid_every": lair.raid_every_s,
        "first_size": raids[0].size if raids else 0,
        "last_size": raids[-1].size if raids else 0,
        "target": lair.target,
        "raids": len(raids),
        "raiders": sum(raid.size for raid in raids),
    }


def _blows(scenario: Kingdom) -> Iterator[dict[str, Any]]:
    combat = scenario.combat
    raw = {
        name: (getattr(hero, f"{hero.atk_from}_min") + getattr(hero, f"{hero.atk_from}_max"))
        * (scenario.growth.atk_per_point / 2)
        * (combat.melee if hero.range <= combat.melee_range else 1)
        for name, hero in scenario.heroes.items()
        if hero.atk_from
    }
    ranks = {PLAIN: (1, 1)} | {name: (rank.hp, getattr(rank, "def")) for name, rank in scenario.ranks.items()}
    for name, monster in scenario.monsters.items():
        for rank, (hp_times, def_times) in ranks.items():
            hp, defence = (
                monster.hp * hp_times * scenario.settings.monster_hp,
                getattr(monster, "def") * def_times,
            )
            yield {"monster": name, "rank": rank} | {
                hero: math.ceil(hp / max(combat.least_damage, blow - defence) - 1e-9)
                for hero, blow in raw.items()
            }
