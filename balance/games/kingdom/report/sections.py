"""The kingdom's part of a report."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from balance.core.formatting import NO_DATA, counted, listed, number, with_interval
from balance.document.blocks import Block, Chart, Finding, Section, Table
from balance.games.kingdom.forecast.timetable import spoken
from balance.games.kingdom.report import aggregates as data
from balance.games.kingdom.report import plots
from balance.games.kingdom.rules.clock import clock
from balance.run.result import Result, curve, estimate_text
from balance.views.figures import survival

_GOALS = {
    "survive": "hold out",
    "raze": "raze every lair",
    "boss": "beat the boss",
    "raze_kind": "raze every {target}",
    "gold": "gather {value} gold",
    "chests": "open every chest",
    "trips": "make {value} caravan trips",
    "trade": "make {value} caravan trips and raze every lair",
}
_DEFEATS = {
    "castle": "the castle falls",
    "time": "time runs out",
    "heroes_lost": "too many heroes die",
    "buildings_lost": "too many buildings fall",
    "caravans_lost": "too many caravans are lost",
}
_NOT_MODELLED = (
    "The player follows a strategy's steps and standing orders, and cannot improvise as a person would. Left out "
    "are castle paths with their classes, research and spells, the alchemist, heroes' cast skills, walls, dungeons, "
    "relics, bonds, supply lines, event pools, weather and rescue bounties."
)
_FEW_FALL = 0.95


def _text(row: Any, unit: str = "") -> str:
    return with_interval(row["estimate"], row["low"], row["high"], unit)


def findings(result: Result) -> list[Finding]:
    texts = [_goal(result), _standing(result), _raids(result), _worst_lair(result), _deaths(result)]
    caution = "These levels rest on assumed values and a scripted player: trust comparisons more than levels."
    return [*(Finding(text, "model") for text in texts if text), Finding(caution)]


def _standing(result: Result) -> str:
    scenario, standing = data.scenario_of(result), curve(result, "survival")["mean"]
    text = (
        f"{estimate_text(result, 'survival')} of castles stand for {counted(scenario.minutes, 'minute')} on "
        f"{scenario.difficulty}, with the {spoken(scenario.player.strategy)} strategy."
    )
    return text + (
        f" Half have fallen by {clock((standing <= 0.5).idxmax())}." if standing.min() <= 0.5 else ""
    )


def _goal(result: Result) -> str:
    scenario = data.scenario_of(result)
    if not (level := scenario.level).victory:
        return ""
    goal = _GOALS[level.victory].format(
        target=spoken(level.victory_target or ""), value=number(level.victory_value)
    )
    text = f"{estimate_text(result, 'victory')} of kingdoms win: they {goal} in time."
    if scenario.needs_a_win and (won := data.won_by(result)["mean"]).max() > 0:
        text += f" Half of the wins have come by {clock((won >= won.max() / 2).idxmax())}."
    if result.ruleset > 1 and not (defeats := data.shares_of(result, "defeat")).empty:
        causes = [f"{_DEFEATS[name]} in {_text(row, 'share')}" for name, row in defeats.iterrows()]
        text += f" Of the defeats, {listed(causes)}."
    return text


def _raids(result: Result) -> str:
    summary = result.summary()
    if summary.loc["raids", "estimate"] == 0:
        return "No raid set out."
    raids = _so_many(result, "raids", "raid", "raids")
    text = (
        f"A kingdom meets {raids}, of {_so_many(result, 'mean_raid_size', 'raider', 'raiders')} on average."
    )
    if summary.loc["repelled_share", "runs"]:
        text += f" It beats {estimate_text(result, 'repelled_share')} of them with no loss."
    return text


def _worst_lair(result: Result) -> str:
    """Named only if it stands clear of kingdoms as a whole, and not merely last by chance."""
    lairs = data.survival_by_lair(result)
    if len(lairs) < 2 or lairs["high"].iloc[0] >= result.summary().loc["survival", "low"]:
        return ""
    spared = with_interval(*data.survival_without(result, lairs.index[0]), "share")
    return (
        f"The most dangerous lair is the {spoken(lairs.index[0])}. Where it is on the map from the start and "
        f"raids, {_text(lairs.iloc[0], 'share')} of castles stand; where it never raids, {spared}."
    )


def _deaths(result: Result) -> str:
    deaths = data.deaths_by_origin(result)
    if deaths.empty:
        return "No hero died."
    share = "all" if len(deaths) == 1 else _text(deaths.iloc[0])
    razed = result.summary().loc["lairs_razed", "estimate"]
    return (
        f"A kingdom loses {_so_many(result, 'heroes_lost', 'hero', 'heroes')}, {share} of them to "
        f"{data.ORIGINS[deaths.index[0]]}. It razes "
        f"{_so_many(result, 'lairs_razed', 'lair', 'lairs') if razed else 'no lair'}."
    )


def _so_many(result: Result, metric: str, one: str, many: str) -> str:
    figure = estimate_text(result, metric)
    return f"{figure} {one if figure == '1' else many}"


def sections(result: Result) -> list[Section]:
    raids = [_by_lair(result)] if result.summary().loc["raids", "estimate"] else []
    return [
        *_leading(result),
        *raids,
        _growth(result),
        _killers(result),
        Section("What is not modelled", [_NOT_MODELLED]),
    ]


def _leading(result: Result) -> Iterator[Section]:
    """Lead with the question that the scenario asks. Where few castles fall, a level needs no survival curve."""
    scenario = data.scenario_of(result)
    if scenario.needs_a_win:
        chart = Chart(partial(plots.time_to_win, result), "The share of kingdoms that have won, through time")
        yield Section("Time to win", ["Kingdoms that never win stay in the count.", chart], "model")
    if not scenario.needs_a_win or result.summary().loc["survival", "estimate"] < _FEW_FALL:
        lairs = "any lair that may be drawn" if scenario.drawn_lairs else "lairs and waves"
        text = (
            f"A kingdom survives while its castle stands. The strip below shows when raiders set out from {lairs}, "
            "unless the lair has been razed. They take some minutes to arrive."
        )
        chart = Chart(
            partial(survival, result), "The share of castles standing, above the timetable of raids", (9, 4.4)
        )
        yield Section("Survival", [text, chart], "model")


def _by_lair(result: Result) -> Section:
    outcomes, stood = data.outcomes_by_lair(result), data.survival_by_lair(result)
    columns = [
        data.by_lair(result, name) for name in ("size", "heroes_lost", "buildings_lost", "castle_damage")
    ]
    rows = [
        [
            spoken(lair),
            number(raids),
            *(_text(column.loc[lair]) for column in columns),
            _text(stood.loc[lair], "share") if lair in stood.index else NO_DATA,
        ]
        for lair, raids in outcomes.sum(axis=1).items()
    ]
    header = [
        "Lair",
        "Raids",
        "Raiders",
        "Heroes killed",
        "Buildings lost",
        "Castle damage",
        "Castles standing",
    ]
    size = (9, 1.1 + 0.22 * len(rows))
    blocks: list[Block] = [
        "A raid is repelled if its last monster dies with no hero or building lost to it, and costly otherwise. "
        "One that is still out when the castle falls counts as castle fell, whoever struck the blow.",
        Chart(partial(plots.raid_outcomes, result), "The outcomes of each lair's raids", size),
        Chart(partial(plots.raid_losses, result), "Heroes killed a raid, by lair", size),
        "The table gives means for one raid, with 95 % intervals. Its last column is the survival of kingdoms "
        "raided by a lair of that kind that stood from the start.",
        Table(header, rows, "Raids by lair", folded=len(rows) > 12),
    ]
    return Section("Raids by lair", blocks, "model")


def _growth(result: Result) -> Section:
    text = (
        "Guild size is living heroes plus markets. As it grows, wild monsters come faster, in greater numbers "
        "and with ranks. Every kingdom stays in these means: a fallen one has no guild, buildings or gold, and "
        "keeps the monsters that it fell to."
    )
    charts = [
        Chart(partial(plots.guild, result), "Guild size over time, with the rank thresholds", (9, 3.4)),
        Chart(partial(plots.monsters, result), "Monsters and lairs over time", (9, 3.2)),
        Chart(partial(plots.gold, result), "The treasury over time", (9, 2.4)),
    ]
    return Section("Guild, monsters and gold", [text, *charts], "model")


def _killers(result: Result) -> Section:
    blocks: list[Block] = []
    foes, fellers = data.shares_of(result, "worst_foe"), data.shares_of(result, "felled_by")
    if not foes.empty:
        leaders = [f"the {spoken(name)} in {_text(row, 'share')}" for name, row in foes.head(3).iterrows()]
        height = 0.9 + 0.3 * len(data.deaths_by_origin(result))
        blocks += [
            "A guild refills a dead hero's place within seconds and for nothing, so a kingdom can lose many "
            "heroes and still stand. A long siege of the town can cost hundreds, which lifts the mean.",
            f"Of the games in which heroes die, the monster that kills the most is {listed(leaders)}.",
            Chart(partial(plots.hero_killers, result), "Heroes killed a game, by cause", (9, height)),
        ]
    if not fellers.empty:
        origins = data.shares_of(result, "felled_from").iterrows()
        causes = [f"{data.ORIGINS[origin]} in {_text(row, 'share')}" for origin, row in origins]
        height = 0.9 + 0.3 * min(len(fellers), data.LEADERS)
        blocks += [
            f"Where a castle falls, the last blow comes from {listed(causes)}.",
            Chart(partial(plots.castle_killers, result), "The monsters that fell castles", (9, height)),
        ]
    return Section("What kills heroes and castles", blocks or ["No hero died, and no castle fell."], "model")
