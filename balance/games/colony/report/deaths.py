"""What kills a colony's citizens: its deaths on record, by cause and over time."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from balance.core.formatting import counted, listed, number
from balance.document import style
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Table
from balance.games.colony.calibration.death_rate import death_rate
from balance.games.colony.scenario.colony import Colony, PastDeath

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WHEN = {"yes": "In a raid", "maybe": "Perhaps in a raid", "no": "Outside raids", "unknown": "Not known"}
_MOBS = {"enderman": "endermen", "other": "other mobs or players", "": "other mobs or players"}
_HAZARDS = {"drowning": "drowning", "fire": "fire", "fall": "falls", "other": "other causes"}
_RAIDERS = {"drowned": "drowned pirate", "norsemen": "Norse", "egyptian": "Egyptian", "amazon": "Amazon"}
_BARS = 6


def _cause(death: PastDeath) -> str:
    if death.cause == "mob":
        return _MOBS.get(death.attacker, f"{death.attacker}s")
    return "raiders" if death.cause == "raider" else _HAZARDS.get(death.cause, "unknown")


def killers(deaths: Sequence[PastDeath]) -> str:
    """Name who or what caused some deaths, such as `barbarian chief (2) and falls (1)`."""
    names = Counter(
        f"{_RAIDERS.get(one.attacker, one.attacker)} {one.role.replace('melee', 'fighter')}"
        if one.cause == "raider"
        else _cause(one)
        for one in deaths
    )
    return listed([f"{name} ({count})" for name, count in names.most_common()])


def raid_killers(deaths: Sequence[PastDeath]) -> str:
    """Name the killers in one raid, keeping apart the deaths that only may have fallen in it."""
    certain, doubtful = ([one for one in deaths if one.in_raid == when] for when in ("yes", "maybe"))
    return "; ".join([killers(certain)] * bool(certain) + [f"perhaps {killers(doubtful)}"] * bool(doubtful))


def verdict(deaths: Sequence[PastDeath]) -> str:
    """Say whether raids or something else kills most of the colony's dead, and then count them."""
    when = Counter(death.in_raid for death in deaths)
    parts = {
        "in raids": when["yes"],
        "outside raids": when["no"],
        "that may have been either": when["maybe"] + when["unknown"],
    }
    counts = listed([f"{count:,} {words}" for words, count in parts.items() if count])
    return f"{main_danger(deaths)} {counted(len(deaths), 'death')} on record: {counts}."


def main_danger(deaths: Sequence[PastDeath]) -> str:
    when = Counter(death.in_raid for death in deaths)
    outside = [
        one for one in deaths if one.in_raid == "no" or (one.in_raid == "unknown" and one.cause != "raider")
    ]
    known = [one for one in outside if one.cause != "unknown"]
    if 2 * when["yes"] > len(deaths):
        return "Raids are the main danger."
    if 2 * (when["no"] + sum(one.in_raid == "unknown" for one in known)) <= len(deaths):
        return "Neither raids nor other causes are clearly the greater danger."
    if not known:
        return "Raids are not the main danger, but no log still holds the causes."
    worst, count = Counter(map(_cause, known)).most_common(1)[0]
    by_mobs = sum(one.cause == "mob" for one in known)
    if 2 * count <= len(known) < 2 * by_mobs:
        worst, count = "ordinary mobs", by_mobs
    text = f"The trouble is {worst}, not raids" if 2 * count > len(known) else f"The leading cause is {worst}"
    advice = " Light up the colony, and close it in." * (2 * by_mobs > len(known))
    return (
        f"{text}: {count:,} of the {counted(len(known), 'death')} outside raids whose cause is known.{advice}"
    )


def death_table(deaths: Sequence[PastDeath]) -> Table:
    counts = Counter[tuple[str, str]]((_cause(one), one.in_raid) for one in deaths)
    columns = [when for when in _WHEN if when in ("yes", "no") or any(one.in_raid == when for one in deaths)]
    rows: list[list[Cell]] = [
        [cause.capitalize(), *(counts[cause, when] for when in columns), total]
        for cause, total in Counter(map(_cause, deaths)).most_common()
    ]
    return Table(["Cause", *(_WHEN[when] for when in columns), "All"], rows)


def death_sections(colony: Colony, whose: str = "") -> list[Section]:
    """Show a colony's deaths on record, if it has any. The section is folded unless some have a known cause."""
    if not (deaths := colony.deaths):
        return []
    blocks: list[Block] = [Finding(verdict(deaths)), death_table(deaths)]
    if rate := death_rate(deaths, colony.days_on_record, colony.citizens):
        estimate, low, high = (number(100 * colony.citizens * one, 2) for one in rate[:3])
        blocks.append(
            f"Outside raids it loses {estimate} citizens in 100 days (95 % interval: {low} to {high}), "
            f"going by {counted(colony.days_on_record, 'day')} on record."
        )
    blocks.append(
        "A save counts every death, but keeps causes only for its last 100 events, and for those in its backups. "
        "It dates raids by another clock, so which deaths fell in a raid is inferred."
    )
    is_known = any(death.cause != "unknown" for death in deaths)
    blocks += [death_chart(deaths, whose)] * is_known
    return [Section(f"What kills the colonists{whose}", blocks, folded=not is_known)]


def death_chart(deaths: Sequence[PastDeath], whose: str) -> Chart:
    names = [cause for cause, _ in Counter(map(_cause, deaths)).most_common(_BARS)]
    return Chart(
        partial(_draw, deaths, names),
        f"The deaths{whose} on record, by cause",
        0.3 + style.rows_height(names),
    )


def _draw(deaths: Sequence[PastDeath], causes: Sequence[str], ax: "Axes") -> None:
    colours = {"yes": style.RED, "maybe": style.ORANGE, "no": style.BLUE, "unknown": style.GREY}
    counts = Counter[tuple[str, str]]((_cause(one), one.in_raid) for one in deaths)
    thickness, left = style.rows(ax, [cause.capitalize() for cause in causes]), np.zeros(len(causes))
    for when, colour in colours.items():
        if any(own := [counts[cause, when] for cause in causes]):
            ax.barh(range(len(causes)), own, thickness, left, color=colour, label=_WHEN[when])
            left = left + own
    style.as_whole(ax, "x")
    style.legend_above(ax, "right")
