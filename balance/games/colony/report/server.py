"""The page of a server's colonies, the forecast's page, and the message for a chat."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from balance.core.formatting import NO_DATA, Number, counted, listed, number, percent, span, with_interval
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Command, Finding, Section, Table, command
from balance.document.page import Page
from balance.games.colony.forecast.text import nights_range
from balance.games.colony.forecast.warnings import unarmed
from balance.games.colony.report import outlook_text, settings
from balance.games.colony.report.deaths import death_table, verdict
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.studies.next_move import MOVES
from balance.games.colony.studies.outlook import NEXT_RAIDS, Outlook, is_saved, outlooks_of
from balance.games.colony.studies.settings import SEARCHES
from balance.views.figures import bar_chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CHAT_FILE, CHAT_LIMIT = "summary.md", 2000
_MAX_BARS, _MAX_PRINTED = 5, 10
_TERMS = (
    "When raids come, and how large, follows from the mod's rules. The risks and the gains come from our model of "
    f"the fight. A move's gain is over the next {NEXT_RAIDS} raids, and its materials are not counted."
)
_NO_RISKS = "All this follows from the mod's rules. For the risk of heavy losses, use balance run."


def by_urgency(outlooks: Sequence[Outlook]) -> list[Outlook]:
    """Sort colonies: first those that can be raided and have no armed guard, and then by their risk."""

    def urgency(one: Outlook) -> tuple[bool, bool, float, float]:
        risk = one.risk.estimate if one.risk else 0
        return not one.exact.blockers, one.is_defenceless, risk, one.points_per_raid / one.exact.capacity

    return sorted(outlooks, key=urgency, reverse=True)


def server_page(outlooks: Sequence[Outlook], folder: Path | None = None) -> Page:
    """Make the page of several colonies of a save. Those of a forecast have no result, and so no risk."""
    stored = outlooks[0].result.follow_up if outlooks[0].result else {}
    ordered, moves = by_urgency(outlooks), stored.get(MOVES, {})
    first, table = ordered[0], _colonies(ordered, moves)
    if first.exact.blockers:
        causes = dict.fromkeys(cause for one in ordered for cause in outlook_text.blocks(one))
        answer = [
            f"No colony can be raided now, because {listed(list(causes), 'or') or 'they are too small'}."
        ]
    elif first.risk:
        risk = f"{outlook_text.risk(first)} in {counted(first.scenario.nights, 'night')}"
        answer = [
            f"{first.label} has no armed guard, and {risk}."
            if first.is_defenceless
            else f"{first.label} is most at risk, with {risk}.",
            *outlook_text.best_move(first, moves.get(first.label))[:1],
        ]
    else:
        soonest = min((one for one in ordered if not one.exact.blockers), key=lambda one: one.wait["mean"])
        answer = [f"{first.label} has no armed guard."] * first.is_defenceless + [
            f"{soonest.label} is likely to be raided first, by {span(*soonest.horde)} raiders, "
            f"{outlook_text.when(soonest)}."
        ]
    return Page(
        f"A server of {len(outlooks):,} colonies, on {first.scenario.world.difficulty}",
        answer,
        _risk_chart(ordered) or _horde_chart(ordered),
        [table.head(_MAX_PRINTED), *commands(first, folder)],
        lambda: [
            Section("Every colony, the most urgent first", [table, _TERMS if first.result else _NO_RISKS]),
            settings_section(outlooks),
            *(for_its_player(one, moves.get(one.label), folder) for one in ordered),
        ],
        basis="rules" if first.exact.blockers else "model",
        files={CHAT_FILE: chat_message(outlooks)},
    )


def settings_section(outlooks: Sequence[Outlook]) -> Section:
    """Tell the settings in force, and suggest better ones. The section is folded unless it has lines to paste."""
    first, result = outlooks[0].scenario, outlooks[0].result
    blocks: list[Block] = [settings.in_force(first)]
    if result and result.ruleset == result.game.ruleset:
        blocks += settings.suggestion(outlooks, result.follow_up.get(SEARCHES))
    if settings.file_entries(first):
        blocks.append(settings.settings_table(first, folded=True))
    return Section(
        "The server's settings", blocks, folded=not any(isinstance(one, Command) for one in blocks)
    )


def _colonies(outlooks: Sequence[Outlook], moves: Mapping[str, outlook_text.Move]) -> Table:
    rows = []
    for one in outlooks:
        flags = [*(flag for flag in one.flags if flag != "raids blocked"), *outlook_text.blocks(one)]
        coming = f"{span(*one.horde)} raiders, {outlook_text.when(one)}"
        row: dict[str, Cell] = {"Colony": one.label, "Flags": ", ".join(flags)}
        if one.result:
            heading, move = f"Heavy loss in {counted(one.scenario.nights, 'night')}", moves.get(one.label)
            row[heading] = with_interval(*one.risk, "share") if one.risk else NO_DATA
            row["Best next move"] = outlook_text.move_name(one, move)
            row["Cuts losses by"] = outlook_text.gain(move) if move else ""
        rows.append(row | {"Next raid": "none can come" if one.exact.blockers else coming})
    shown = [heading for heading in rows[0] if any(row.get(heading) for row in rows)]
    return Table(shown, [[row.get(heading, "") for heading in shown] for row in rows])


def _risk_chart(outlooks: Sequence[Outlook]) -> Chart | None:
    if not (raided := [one for one in outlooks if one.risk][:_MAX_BARS]):
        return None
    names = [f"{one.label}: {outlook_text.size(one.scenario)}" for one in raided]
    colours = [style.ORANGE if one.is_at_risk or one.is_defenceless else style.SKY for one in raided]
    first = raided[0].scenario
    caption = (
        f"The chance of a heavy loss (over {percent(first.rules.heavy_losses, 0)} of the colony in one raid) "
        f"in {counted(first.nights, 'night')}"
    ) + ", for the most urgent" * (len(outlooks) > _MAX_BARS)
    return bar_chart(names, pd.DataFrame([one.risk for one in raided]), "share", caption, colour=colours)


def _horde_chart(outlooks: Sequence[Outlook]) -> Chart | None:
    hordes = {one.label.removeprefix("colony/"): one.horde for one in outlooks if not one.exact.blockers}
    rows = [((least + most) / 2, least, most) for least, most in hordes.values()][:_MAX_BARS]
    frame = pd.DataFrame(rows, columns=["estimate", "low", "high"])
    caption = "Raiders in the next raid, from fewest to most"
    return bar_chart(list(hordes)[:_MAX_BARS], frame, "", caption) if rows else None


def for_its_player(outlook: Outlook, move: outlook_text.Move | None, folder: Path | None) -> Section:
    """Make the section that tells a colony's player what is coming, and what to do."""
    blocks: list[Block] = [
        *map(Finding, filter(None, [unarmed(outlook.scenario), *outlook_text.best_move(outlook, move)])),
        outlook_text.next_raid(outlook),
        *outlook_text.story(outlook),
        *commands(outlook, folder),
    ]
    if not outlook.case:  # its page says the rest
        return Section("What is coming, and what to do", blocks, "model" if outlook.ahead else "rules")
    if deaths := outlook.scenario.colony.deaths:
        blocks.append(replace(death_table(deaths), caption=verdict(deaths), folded=True))
    title = f"{outlook.label}: {outlook_text.size(outlook.scenario)}"
    return Section(title, blocks, "model" if outlook.ahead else "rules")


def commands(outlook: Outlook, folder: Path | None) -> list[Block]:
    """Give the commands that advise a colony and replay its worst run, given the folder of its result."""
    if not (folder and outlook.ahead):
        return []
    choice = ["--colony", outlook.case] if outlook.case else []
    return [
        "For a longer plan, and to watch its worst run:",
        command("advise", folder, *choice, "--set", f"nights={outlook.horizon}"),
        command("replay", folder, "worst", *choice),
    ]


def forecast_page(cases: Mapping[str, ColonyScenario]) -> Page:
    """Make the page of one colony, of a save's colonies, or for a settings file of colonies of several sizes."""
    outlooks = outlooks_of(cases, [])
    first, is_save = outlooks[0], is_saved(outlooks[0].scenario)
    if len(outlooks) > 1:
        return server_page(outlooks) if is_save else _sizes_page(outlooks)
    saved = [for_its_player(first, None, None), settings_section(outlooks)] if is_save else []
    _, when, *tables = first.exact.sections()
    return Page(
        outlook_text.described(first.scenario),
        list(filter(None, [unarmed(first.scenario), outlook_text.next_raid(first), _rhythm(first)]))[:2],
        _wait_chart(first),
        sections=lambda: [*saved, when, *(replace(section, folded=True) for section in tables)],
        notes=first.exact.warnings,
        files={CHAT_FILE: chat_message(outlooks)} if is_save else {},
    )


def _rhythm(outlook: Outlook) -> str:
    gap = outlook.exact.gap_summary.loc["ordinary"]
    return (
        f"{'Once they can, raids' if outlook.exact.blockers else 'Raids'} come "
        f"{nights_range(gap.shortest, gap.longest)} nights apart, {number(gap['mean'])} on average "
        f"({number(gap.mean_hours)} hours of play)."
    )


def _wait_chart(outlook: Outlook) -> Chart | None:
    if outlook.exact.blockers:
        return None
    return Chart(partial(_draw_wait, outlook), "The chance that the next raid has come", 2.4)


def _draw_wait(outlook: Outlook, ax: Axes) -> None:
    gaps = outlook.exact.gaps.query("case == 'next'")
    gaps = gaps[gaps["chance"].cumsum().shift(fill_value=0) < 0.995]
    hours, come = [0, *gaps["hours"], 1.1 * gaps["hours"].max()], [0, *gaps["chance"].cumsum()]
    ax.stairs(come, hours, fill=True, color=style.SKY)
    ax.set(xlabel="Hours of play from now", ylim=(0, 1.03))
    ax.margins(x=0)
    style.as_percent(ax.yaxis)


def chat_message(outlooks: Sequence[Outlook]) -> str:
    """Write Markdown that fits one chat message. Flagged colonies come first, so that a cut loses the least."""
    first = outlooks[0]
    night = outlook_text.play_time(first, 1)
    lines = [f"**Raid outlook** (on {first.scenario.world.difficulty}; a day and night take {night} of play)"]
    moves = first.result.follow_up.get(MOVES, {}) if first.result else {}
    ordered = sorted(by_urgency(outlooks), key=lambda one: not set(one.flags) - {"too small", "bored"})
    for count, one in enumerate(ordered):
        flags = f" ({listed(one.flags)})" if one.flags else ""
        line = f"- **{one.label}**{flags}: "
        line += (
            "no raid can come"
            if one.exact.blockers
            else f"{span(*one.horde)} raiders {outlook_text.when(one)}"
        )
        if one.ahead:
            line += (
                f"; risk of a heavy loss in {NEXT_RAIDS} raids {outlook_text.chance(one.ahead.risk.estimate)}"
            )
        line += f". Next: {move['move']}." if (move := moves.get(one.label)) else "."
        rest = f"- And {counted(len(ordered) - count, 'more colony', 'more colonies')}."
        if len("\n".join([*lines, line, rest])) >= CHAT_LIMIT:
            lines.append(rest)
            break
        lines.append(line)
    return "\n".join(lines) + "\n"


def _sizes_page(outlooks: Sequence[Outlook]) -> Page:
    """Tell what some settings mean for a colony of each size."""
    first = outlooks[0]
    cap = (
        f"No raid announces more than {first.exact.largest_horde} raiders, and at most "
        f"{first.exact.most_on_foot} come on foot."
    )
    causes = outlook_text.blocks(first)
    answer = [f"No raid can come, because {listed(causes)}."] * bool(causes) + [_rhythm(first), cap]
    columns = [_size_column(one) for one in outlooks]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    table = Table(["Colony", *(one.label.removeprefix("colony/") for one in outlooks)], rows)
    sizes: list[Block] = [
        *answer[2:],
        *dict.fromkeys(f"Warning: {warning}" for one in outlooks for warning in one.exact.warnings),
        table,
        "For one size in full, add --set extends=colony/town.",
    ]
    own = settings.settings_table(first.scenario)
    return Page(
        "Raids under these settings",
        answer[:2],
        _horde_chart(outlooks),
        [*sizes, own],
        lambda: [Section("By the colony's size", sizes, "rules"), Section("The settings", [own])],
    )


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
