"""The report's comparison of a save's raid history with the rules and the simulation."""

import math
from functools import partial

from balance.core.formatting import NO_DATA, counted, fixed, listed, number, percent, span
from balance.document.blocks import Block, Chart, Finding, Section, Table
from balance.games.colony.calibration.battles import level_at
from balance.games.colony.calibration.record import (
    DAY_TICKS,
    Recorded,
    history_of,
    raid_numbers,
    records_modifiers,
)
from balance.games.colony.calibration.rule_checks import judged, sizes_at
from balance.games.colony.report import history_plots as plots
from balance.games.colony.report.aggregates import scenario_of
from balance.games.colony.scenario.model import ColonyScenario
from balance.run.result import Result
from balance.scenario.model import provenance

_TICKS_AN_HOUR = 72_000
_RECENT_RAIDS = 3
_BEARING_ON_SIZE = (
    "world.difficulty",
    "server.raid_difficulty",
    "server.max_raiders",
    "colony.step",
    "colony.raid_level",
    "players.count",
    "rules.mod_version",
)


def heavy_loss(past: Recorded, name: str) -> str:
    """Tell of a rout or a heavy loss, if the raid was one."""
    if past.loss_share <= past.state.rules.heavy_losses:
        return ""
    day = f", on day {past.raid.tick // DAY_TICKS:,}," if past.timed else ""
    return (
        f"{name}{day} was {'a rout' if past.is_rout else 'a heavy loss'}: it cost "
        f"{'' if past.capacity_after else 'about '}{percent(past.loss_share, 0)} of the colony."
    )


def legal_size(past: Recorded) -> str:
    """Say at what raid level a raid's horde was of a size that the rules allow, if that is known."""
    if math.isinf(past.levels[1]):
        return ""
    raid_level = level_at(past)
    least, most = sizes_at(past, raid_level)
    when = "before those deaths" if past.raid.losses else "of the time"
    return (
        f"Its horde of {past.raid.horde:,} was legal at the raid level {when}, about "
        f"{round(raid_level, -1):,}, which gives {span(least, most)}."
    ) * (least <= past.raid.horde <= most)


def recent_loss(scenario: ColonyScenario) -> str:
    """Tell of the latest heavy loss among the last few raids on record."""
    raids = history_of(scenario)[::-1][:_RECENT_RAIDS] if scenario.colony.history else []
    names = ("The latest raid on record", "The raid before last", "The third last raid")
    return next(filter(None, map(heavy_loss, raids, names)), "")


def latest_raid(scenario: ColonyScenario) -> str:
    """Judge the latest raid on record, as `validate` does."""
    judgement, latest = judged(history_of(scenario)), scenario.colony.history[-1]
    subject, found = (
        f"The latest raid on record, of {counted(latest.horde, 'raider')},",
        judgement.surprises[-1],
    )
    fits = all(one.possible for one in found)
    if fits and not latest.modifier and records_modifiers(scenario):
        return (
            f"{subject} cannot be tested against the rules. It has no modifier on record, "
            "as with raids from before October 2024, when the raid level had another formula."
        )
    origins = provenance(scenario).origins
    changed = [key for key in _BEARING_ON_SIZE if key in origins and origins[key].kind != "saved"]
    told = [
        f"{subject} fits the rules." if fits else f"{subject} does not fit the rules on today's settings.",
        legal_size(judgement.raids[-1]) * fits,
        *(one.text for one in found),
        *judgement.changes,
        f"This is judged with {listed(changed)} as the scenario sets, not the save." * bool(changed),
    ]
    return " ".join(filter(None, told))


def history_sections(result: Result) -> list[Section]:
    scenario = scenario_of(result)
    if not (history := scenario.colony.history):
        return []
    rows = [
        [
            number(nth),
            fixed(raid.tick / _TICKS_AN_HOUR, 1),
            number(raid.horde),
            fixed(raid.modifier, 2) if raid.modifier else NO_DATA,
            number(raid.losses),
            ", ".join(dict.fromkeys(raid.landings)).replace("_", " ") or NO_DATA,
        ]
        for nth, raid in zip(raid_numbers(history), history, strict=True)
    ]
    recent = recent_loss(scenario)
    caution = (
        "The command balance validate tells how likely that was. If its cause is something that no save records, "
        "such as an absent player, this page's figures are too hopeful."
    )
    blocks: list[Block] = [
        *[f"{recent} {caution}"] * bool(recent),
        Finding(latest_raid(scenario), "rules"),
        f"The save has {counted(len(history), 'raid')} on record that landed, left of the dashed line. "
        "To its right the colony is played forward. Loss points are 1 for a guard and 2 for anyone else.",
        Chart(partial(plots.past_hordes, result), "Hordes on record, and those to come"),
        Chart(partial(plots.past_losses, result), "Losses on record, and those to come"),
        Table(
            ["Raid", "Hours of play", "Horde", "Modifier", "Loss points", "Who came"],
            rows,
            "The raids on record",
            True,
        ),
    ]
    return [Section("The save's own raids", blocks, "mixed", folded=not recent)]
