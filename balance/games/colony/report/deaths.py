"""What kills a colony's citizens: its deaths on record, by cause and over time."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from balance.core.formatting import counted, listed, number
from balance.document.blocks import Block, Cell, Chart, Finding, Section, Table
from balance.games.colony.calibration.death_rate import death_rate
from balance.games.colony.scenario.colony import Colony, PastDeath

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WHEN = {"yes": "In a raid", "maybe": "Perhaps in a raid", "no": "Outside raids", "unknown": "Not known"}
_MOBS = {"enderman": "endermen", "other": "other mobs or players", "": "other mobs or players"}
_HAZARDS = {"drowning": "drowning", "fire": "fire", "fall": "falls", "other": "other causes"}
_RAIDERS = {"drowned": "drowned pirate", "norsemen": "Norse", "egyptian": "Egyptian", "amazon": "Amazon"}
_BARS = 30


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
    """Say whether raids or something else kills most of the colony's dead."""
    when = Counter(death.in_raid for death in deaths)
    outside = [
        one for one in deaths if one.in_raid == "no" or (one.in_raid == "unknown" and one.cause != "raider")
    ]
    parts = {
        "in raids": when["yes"],
        "outside raids": when["no"],
        "that may have been either": when["maybe"] + when["unknown"],
    }
    text = f"{counted(len(deaths), 'death')} on record: "
    text += f"{listed([f'{count:,} {words}' for words, count in parts.items() if count])}."
    known = [one for one in outside if one.cause != "unknown"]
    if 2 * when["yes"] > len(deaths):
        return f"{text} Raids are the main danger."
    if 2 * (when["no"] + sum(one.in_raid == "unknown" for one in known)) <= len(deaths):
        return f"{text} Neither is clearly the greater danger."
    if not known:
        return f"{text} Raids are not the main danger, but no log still holds the causes."
    worst, count = Counter(map(_cause, known)).most_common(1)[0]
    by_mobs = sum(one.cause == "mob" for one in known)
    if 2 * count <= len(known) < 2 * by_mobs:
        worst, count = "ordinary mobs", by_mobs
    text += (
        f" The trouble is {worst}, not raids" if 2 * count > len(known) else f" The leading cause is {worst}"
    )
    advice = " Light up the colony, and close it in." * (2 * by_mobs > len(known))
    return (
        f"{text}: {count:,} of the {counted(len(known), 'death')} outside raids whose cause is known.{advice}"
    )


def death_sections(colony: Colony, title: str = "What kills the colonists") -> list[Section]:
    """Show a colony's deaths on record, if it has any."""
    deaths = colony.deaths
    if not deaths:
        return []
    counts = Counter[tuple[str, str]]((_cause(one), one.in_raid) for one in deaths)
    columns = [when for when in _WHEN if when in ("yes", "no") or any(one.in_raid == when for one in deaths)]
    rows: list[list[Cell]] = [
        [cause.capitalize(), *(counts[cause, when] for when in columns), total]
        for cause, total in Counter(map(_cause, deaths)).most_common()
    ]
    blocks: list[Block] = [
        Finding(verdict(deaths)),
        Table(["Cause", *(_WHEN[when] for when in columns), "All"], rows),
    ]
    if any(one.day is not None for one in deaths):
        blocks.append(
            Chart(partial(_draw, deaths), "Deaths over the colony's days, in and outside raids", (9, 2.6))
        )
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
    return [Section(title, blocks)]


def _draw(deaths: Sequence[PastDeath], ax: "Axes") -> None:
    from matplotlib.ticker import MaxNLocator

    from balance.document import style

    colours = {"yes": style.RED, "maybe": style.ORANGE, "no": style.BLUE, "unknown": style.GREY}
    days = {
        when: [one.day for one in deaths if one.in_raid == when and one.day is not None] for when in _WHEN
    }
    days = {when: own for when, own in days.items() if own}
    last = max(map(max, days.values()))
    width = last // _BARS + 1
    ax.hist(
        list(days.values()),
        range(0, last + width + 1, width),
        stacked=True,
        rwidth=0.85,
        color=[colours[when] for when in days],
        label=[_WHEN[when] for when in days],
    )
    ax.set(xlabel="Colony day", ylabel="Deaths" if width == 1 else f"Deaths in {width} days")
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    style.legend_above(ax)
