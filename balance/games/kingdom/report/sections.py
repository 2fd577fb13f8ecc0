"""The page of a kingdom's result."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from balance.core.formatting import NO_DATA, counted, listed, number, with_interval
from balance.document import style
from balance.document.blocks import Block, Chart, Finding, Section, Table
from balance.document.page import Page
from balance.games.kingdom.forecast.timetable import id_as_words
from balance.games.kingdom.report import aggregates as data
from balance.games.kingdom.report import plots
from balance.games.kingdom.rules.clock import clock
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.simulation import ENDINGS, WON
from balance.run.estimates import estimate_text
from balance.run.result import Result
from balance.run.timeline import curve
from balance.stats.intervals import proportion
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
_OLD_DEFEATS = {
    "castle": "the castle fell",
    "time": "time ran out",
    "heroes_lost": "too many heroes died",
    "buildings_lost": "too many buildings fell",
    "caravans_lost": "too many caravans were lost",
}
"""Results of ruleset 2 have the column `defeat`, but no `ending`."""
_REMEDIES = {
    "lair never found": "To make it easier, mark the lair as known, bring it nearer, or allow more time.",
    "lair left standing": "To make it easier, give more gold or time, weaken the guards, or bring the lair nearer.",
    "boss left alive": "To make it easier, give more gold, or more time after he comes.",
    "too little gold": "A market takes 12 minutes to pay for itself, so a short level needs another income.",
    "too few trips": "A trading post needs castle level 2, and each trip takes longer the farther out it stands.",
}
_NOT_MODELLED = (
    "The player follows a strategy's steps and standing orders, and cannot improvise as a person would. Left out "
    "are castle paths with their classes, research and spells, the alchemist, heroes' cast skills, walls, dungeons, "
    "relics, bonds, supply lines, event pools, weather and rescue bounties."
)
_FEW_FALL, _LAIRS_DRAWN = 0.95, 8


def _text(row: Any, unit: str = "") -> str:
    return with_interval(row["estimate"], row["low"], row["high"], unit)


def described(scenario: Kingdom) -> str:
    """Say what game a scenario describes, such as `A kingdom in free play for 60 minutes, on normal`."""
    level, minutes = scenario.level, counted(scenario.minutes, "minute")
    if level.victory:
        goal = _GOALS[level.victory].format(
            target=id_as_words(level.victory_target or ""), value=number(level.victory_value)
        )
        task = f"that must {goal} {'within' if scenario.needs_a_win else 'for'} {minutes}"
    else:
        lairs = f" against {counted(scenario.lair_count, 'random lair')}" if scenario.drawn_lairs else ""
        task = f"in free play for {minutes}{lairs}"
    return f"A kingdom {task}, on {scenario.difficulty}"


def kingdom_page(result: Result, uneventful: str) -> Page:
    scenario = data.scenario_of(result)
    level = scenario.level
    if level.victory:
        answer = [
            f"{estimate_text(result, 'victory')} of kingdoms win.",
            _usual_defeat(result),
            _half_won(result),
        ]
    else:
        answer = [_standing(result), _deaths(result)]
    survivors = Chart(partial(survival, result), "Castles standing, and when raiders set out", 3.1)
    picture = (
        Chart(partial(plots.time_to_win, result), "Kingdoms that have won")
        if scenario.needs_a_win
        else survivors
    )
    if picture is survivors and result.estimate("survival").estimate == 1:  # the curve is flat
        picture = _deaths_chart(result) or survivors

    def sections() -> list[Section]:
        many_fall = scenario.needs_a_win and result.estimate("survival").estimate < _FEW_FALL
        return [
            *([_endings(result), _skills(result)] if level.victory and result.ruleset > 2 else []),
            Section("Survival", [Finding(_standing(result)), survivors] * many_fall, "model"),
            *([_by_lair(result)] if result.estimate("raids").estimate else []),
            _killers(result),
            _growth(result),
            Section("What is not modelled", [_NOT_MODELLED], folded=True),
        ]

    return Page(
        described(scenario),
        list(filter(None, [uneventful, *answer]))[:2],
        picture,
        [Finding(text) for text in [_skill_gap(result)] if text],
        sections,
    )


def _standing(result: Result) -> str:
    scenario, standing = data.scenario_of(result), curve(result, "survival")["mean"]
    span = "when the game ends" if scenario.needs_a_win else f"for {counted(scenario.minutes, 'minute')}"
    half = f", and half have fallen by {clock((standing <= 0.5).idxmax())}" if standing.min() <= 0.5 else ""
    return (
        f"{estimate_text(result, 'survival')} of castles stand {span} with the "
        f"{id_as_words(scenario.player.strategy)} strategy{half}."
    )


def _half_won(result: Result) -> str:
    if data.scenario_of(result).needs_a_win and (won := data.won_by(result)["mean"]).max() > 0:
        return f"Half of the wins have come by {clock((won >= won.max() / 2).idxmax())}."
    return ""


def _usual_defeat(result: Result) -> str:
    if result.ruleset == 1:
        return ""
    column, clauses = ("ending", ENDINGS) if result.ruleset > 2 else ("defeat", _OLD_DEFEATS)
    if (defeats := data.shares_of(result, column, without=WON)).empty:
        return ""
    usual = defeats.index[0]
    share = "every defeat" if len(defeats) == 1 else f"{_text(defeats.iloc[0], 'share')} of defeats"
    return f"In {share}, {clauses[usual]}."


def _skill_gap(result: Result) -> str:
    if not (rows := result.follow_up.get("skills")):
        return ""
    wins = [f"{row['player'].lower()} {_wins(row)}" for row in rows]
    return f"Wins by the player's skill, whose effect is our assumption: {listed(wins)}."


def _wins(row: Mapping[str, Any]) -> str:
    return with_interval(*proportion(row["wins"], row["runs"]), "share")


def _raids(result: Result) -> str:
    summary = result.summary()
    raids = _so_many(result, "raids", "raid", "raids")
    text = (
        f"A kingdom meets {raids}, of {_so_many(result, 'mean_raid_size', 'raider', 'raiders')} on average."
    )
    if summary.loc["repelled_share", "runs"]:
        text += f" It beats {estimate_text(result, 'repelled_share')} of them with no loss."
    return text


def _worst_lair(result: Result) -> str:
    """Name the most dangerous lair, but only if its interval lies wholly below that of all kingdoms."""
    lairs = data.survival_by_lair(result)
    if len(lairs) < 2 or lairs["high"].iloc[0] >= result.summary().loc["survival", "low"]:
        return ""
    spared = with_interval(*data.survival_without(result, lairs.index[0]), "share")
    return (
        f"The most dangerous lair is the {id_as_words(lairs.index[0])}. Where it is on the map from the start and "
        f"raids, {_text(lairs.iloc[0], 'share')} of castles stand; where it never raids, {spared}."
    )


def _deaths(result: Result) -> str:
    deaths = data.deaths_by_origin(result)
    if deaths.empty:
        return "No hero died."
    share = "all" if len(deaths) == 1 else _text(deaths.iloc[0])
    lost = _so_many(result, "heroes_lost", "hero", "heroes")
    return f"A kingdom loses {lost}, {share} of them to {data.ORIGINS[deaths.index[0]]}."


def _so_many(result: Result, metric: str, one: str, many: str) -> str:
    figure = estimate_text(result, metric)
    return f"{figure} {one if figure == '1' else many}"


def _endings(result: Result) -> Section:
    endings = data.shares_of(result, "ending")
    rows = [
        [
            name.capitalize(),
            _text(row, "share"),
            f"{ENDINGS[name].capitalize()}. {_REMEDIES.get(name, '')}".strip(),
        ]
        for name, row in endings.iterrows()
    ]
    blocks: list[Block] = [
        *filter(None, [_half_won(result)]),
        Table(["Ending", "Share of games", "Meaning"], rows),
    ]
    if list(endings.index) != [WON]:
        blocks.append(
            "To watch a typical lost game, give the word defeat to balance replay in place of a run's number."
        )
    return Section("How games end", blocks, "model")


def _skills(result: Result) -> Section:
    title, rows = "Does skill matter?", result.follow_up.get("skills")
    if not rows:
        return Section(
            title,
            ["Other skills are simulated only when the result is stored in a folder."],
            "model",
            folded=True,
        )
    text = (
        f"Each player plays the same {counted(rows[0]['runs'], 'game')}. One of lower skill gives orders less often, "
        "overlooks some and leaves gold unspent. How much is our assumption (see Assumptions), and was not "
        "measured on people. Equal shares mean that the level does not reward quick and careful play."
    )
    cells = [
        [row["player"], f"{row['skill']:g}", _wins(row), "".join(row["usual_defeat"]) or NO_DATA]
        for row in rows
    ]
    return Section(
        title,
        [Finding(_skill_gap(result)), text, Table(["Player", "Skill", "Wins", "Usual defeat"], cells)],
        "model",
    )


def _by_lair(result: Result) -> Section:
    outcomes, stood = data.outcomes_by_lair(result), data.survival_by_lair(result)
    columns = [
        data.by_lair(result, name) for name in ("size", "heroes_lost", "buildings_lost", "castle_damage")
    ]
    rows = [
        [
            id_as_words(lair),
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
    names = [id_as_words(lair) for lair in outcomes.index[:_LAIRS_DRAWN]]
    blocks: list[Block] = [
        *map(Finding, filter(None, [_raids(result), _worst_lair(result)])),
        "A raid is repelled if its last monster dies with no hero or building lost to it, and costly otherwise. "
        "One that is still out when the castle falls counts as castle fell, whoever struck the blow.",
        Chart(
            partial(plots.raid_outcomes, result, most_rows=_LAIRS_DRAWN),
            "How the raids of the most harmful lairs end",
            0.3 + style.rows_height(names),
        ),
        Table(
            header,
            rows,
            "Means for one raid, and the survival of kingdoms that start with the lair",
            folded=True,
        ),
    ]
    return Section("Raids by lair", blocks, "model")


def _growth(result: Result) -> Section:
    text = (
        "Guild size is living heroes plus markets. As it grows, wild monsters come faster, in greater numbers "
        "and with ranks. Every kingdom stays in these means: a fallen one has no guild, buildings or gold, and "
        "keeps the monsters that it fell to."
    )
    charts = [
        Chart(partial(plots.guild, result), "Guild size, and the ranks of monsters that it brings"),
        Chart(partial(plots.monsters, result), "Monsters and lairs"),
    ]
    return Section("How the guild and the monsters grow", [text, *charts], "model", folded=True)


def _deaths_chart(result: Result) -> Chart | None:
    if not (names := [data.ORIGINS[origin] for origin in data.deaths_by_origin(result).index]):
        return None
    return Chart(partial(plots.hero_killers, result), "What kills the heroes", 0.2 + style.rows_height(names))


def _killers(result: Result) -> Section:
    blocks: list[Block] = []
    foes, fellers = data.shares_of(result, "worst_foe"), data.shares_of(result, "felled_by")
    if not foes.empty:
        leaders = [
            f"the {id_as_words(name)} in {_text(row, 'share')}" for name, row in foes.head(3).iterrows()
        ]
        blocks += [
            Finding(_deaths(result)),
            "A guild refills a dead hero's place within seconds and for nothing, so a kingdom can lose many "
            "heroes and still stand. A long siege of the town can cost hundreds, which lifts the mean.",
            f"Of the games in which heroes die, the monster that kills the most is {listed(leaders)}.",
            *filter(None, [_deaths_chart(result)]),
        ]
    if not fellers.empty:
        origins = data.shares_of(result, "felled_from").iterrows()
        causes = [f"{data.ORIGINS[origin]} in {_text(row, 'share')}" for origin, row in origins]
        usual = f"the {id_as_words(fellers.index[0])}, in {_text(fellers.iloc[0], 'share')}"
        blocks.append(
            f"Where a castle falls, the last blow comes from {listed(causes)}. Most often it is that of {usual}."
        )
    return Section("What kills heroes and castles", blocks or ["No hero died, and no castle fell."], "model")
