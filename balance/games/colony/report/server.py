"""The sections of a server's page, and its message for a chat."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from balance.core.formatting import NO_DATA, Number, counted, listed, number, span
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Table
from balance.game import Overview
from balance.games.colony.forecast.text import nights_range
from balance.games.colony.report import outlook_text, settings
from balance.games.colony.report.deaths import death_sections
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.studies.outlook import NEXT_RAIDS, Outlook, is_saved, outlooks_of
from balance.games.colony.studies.settings import SEARCHES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from balance.run.result import Result

CHAT_FILE, CHAT_LIMIT = "summary.md", 2000


def overview(cases: Mapping[str, ColonyScenario], results: Sequence["Result"]) -> Overview:
    """Compare the colonies of a save, or for a settings file, colonies of several sizes under those settings."""
    outlooks = outlooks_of(cases, results)
    first = outlooks[0].scenario
    if not is_saved(first):
        return Overview(_sizes(outlooks)) if len(outlooks) > 1 else Overview([])
    rules = list(dict.fromkeys(one.scenario._rules_in_use() for one in outlooks))
    blocks: list[Block] = [*rules, settings.in_force(first)]
    if results and results[0].ruleset == results[0].game.ruleset:
        blocks += settings.suggestion(outlooks, results[0].follow_up.get(SEARCHES))
    if settings.file_entries(first):
        blocks.append(settings.settings_table(first, folded=True))
    sections = [
        *([_colonies(outlooks)] if len(outlooks) > 1 else _recent_loss(results)),
        *(_for_its_player(one, with_deaths=len(outlooks) > 1) for one in outlooks),
        Section("The server's settings", blocks),
    ]
    return Overview(sections, {CHAT_FILE: chat_message(outlooks)})


def _recent_loss(results: Sequence["Result"]) -> list[Section]:
    if not results:
        return []
    # Slow to import, and a forecast needs none of it.
    from balance.games.colony.report.history import recent_loss

    return [Section("A recent heavy loss", [found]) for found in recent_loss(results[0])]


def _colonies(outlooks: Sequence[Outlook]) -> Section:
    simulated = outlooks[0].result is not None
    rows: list[list[Cell]] = []
    for one in outlooks:
        colony, raidable = one.scenario.colony, not one.exact.blockers
        risk = [outlook_text.chance(one.ahead.risk.estimate) if one.ahead else NO_DATA] * simulated
        flags = [*(flag for flag in one.flags if flag != "raids blocked"), *outlook_text.blocks(one)]
        coming = [outlook_text.when(one), span(*one.horde)] if raidable else ["none can come", NO_DATA]
        rows.append([one.label, ", ".join(flags), *coming, *risk, colony.citizens, colony.guards])
    header = [
        "Colony",
        "Flags",
        "Next raid",
        "Raiders",
        *["Risk of a heavy loss"] * simulated,
        "Citizens",
        "Guards",
    ]
    note = (
        f"The risk is over the next {NEXT_RAIDS} raids. It rests on our model of the fight, so it is rounded. "
        "When raids come, and how large, follows from the mod's rules."
        if simulated
        else "All this follows from the mod's rules. For the risk of heavy losses, use balance run."
    )
    return Section("Colonies", [Table(header, rows, cards=True), note])


def _for_its_player(outlook: Outlook, with_deaths: bool) -> Section:
    colony = outlook.scenario.colony
    blocks: list[Block] = [
        Finding(outlook_text.next_raid(outlook)),
        *outlook_text.story(outlook),
    ]
    chances = outlook.exact.gaps.query("case == 'next'")
    if len(chances) > 2 and not outlook.exact.blockers:
        blocks.append(
            Chart(partial(_draw_wait, outlook), "The chance that the raid has come, by hours of play", (7, 2))
        )
    if with_deaths:
        blocks += [block for section in death_sections(colony) for block in section.blocks[1:]]
    size = f"{counted(colony.citizens, 'citizen')}, {counted(colony.guards, 'guard')}"
    return Section(f"{outlook.label}: {size}", blocks)


def _draw_wait(outlook: Outlook, ax: "Axes") -> None:
    from balance.document import style

    gaps = outlook.exact.gaps.query("case == 'next'")
    gaps = gaps[gaps["chance"].cumsum().shift(fill_value=0) < 0.995]
    hours, come = [0, *gaps["hours"], 1.1 * gaps["hours"].max()], [0, *gaps["chance"].cumsum()]
    ax.stairs(come, hours, fill=True, color=style.SKY)
    ax.set(xlabel="Hours of play from now", title="The chance that the raid has come", ylim=(0, 1.03))
    ax.margins(x=0)
    style.as_percent(ax.yaxis)


def chat_message(outlooks: Sequence[Outlook]) -> str:
    """Write Markdown that fits one chat message. Flagged colonies come first, so that a cut loses the least."""
    first = outlooks[0]
    night = outlook_text.play_time(first, 1)
    lines = [f"**Raid outlook** (on {first.scenario.world.difficulty}; a day and night take {night} of play)"]
    ordered = sorted(outlooks, key=lambda one: not set(one.flags) - {"too small", "bored"})
    for count, one in enumerate(ordered):
        flags = f" ({listed(one.flags)})" if one.flags else ""
        coming = (
            "no raid can come"
            if one.exact.blockers
            else f"{span(*one.horde)} raiders {outlook_text.when(one)}"
        )
        risk = (
            f"; risk of a heavy loss in {NEXT_RAIDS} raids {outlook_text.chance(one.ahead.risk.estimate)}"
            if one.ahead
            else ""
        )
        line, rest = (
            f"- **{one.label}**{flags}: {coming}{risk}.",
            f"- And {counted(len(ordered) - count, 'more colony', 'more colonies')}.",
        )
        if len("\n".join([*lines, line, rest])) >= CHAT_LIMIT:
            lines.append(rest)
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def _sizes(outlooks: Sequence[Outlook]) -> list[Section]:
    """Tell what some settings mean for a colony of each size."""
    first = outlooks[0]
    gap = first.exact.gap_summary.loc["ordinary"]
    told = [
        *(f"No raid can come: {cause}." for cause in outlook_text.blocks(first)),
        f"Raids come {nights_range(gap.shortest, gap.longest)} nights apart, {number(gap['mean'])} on average "
        f"({number(gap.mean_hours)} hours of play). No raid announces more than {first.exact.largest_horde}, and at "
        f"most {first.exact.most_on_foot} raiders come on foot.",
        *dict.fromkeys(f"Warning: {warning}" for one in outlooks for warning in one.exact.warnings),
        first.scenario._rules_in_use(),
    ]
    columns = [_size_column(one) for one in outlooks]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    header = ["Colony", *(one.label.removeprefix("colony/") for one in outlooks)]
    return [
        Section(
            "Forecast for these settings",
            [*told, Table(header, rows), "For one size in full, add --set extends=colony/town."],
            "rules",
        ),
        Section("The settings", [settings.settings_table(first.scenario)]),
    ]


def _size_column(outlook: Outlook) -> dict[str, Cell]:
    exact, colony = outlook.exact, outlook.scenario.colony
    column: dict[str, Cell] = {
        "Citizens": colony.citizens,
        "Guards": colony.guards,
        "Raid level": exact.raid_level,
    }
    for name, step in (("starting", exact.step), ("highest", exact.steps.index[-1])):
        raider = exact.raiders.query(f"step == {step} and tribe == 'barbarian' and role == 'melee'").iloc[0]
        column[f"Horde at the {name} step"] = span(*exact.steps.loc[step, ["horde_min", "horde_max"]])
        column[f"A raider's health and damage at the {name} step"] = Number(
            f"{raider.health:.0f} / {raider.damage:.1f}"
        )
    return column
