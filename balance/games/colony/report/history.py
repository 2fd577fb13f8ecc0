"""The report's comparison of a save's raid history with the rules and the simulation."""

from functools import partial

from balance.core.formatting import NO_DATA, counted, fixed, listed, number, span
from balance.document.blocks import Block, Chart, Finding, Section, Table
from balance.games.colony.calibration.record import (
    before_last_raid,
    census,
    history_of,
    raid_numbers,
    records_modifiers,
)
from balance.games.colony.calibration.rule_checks import contradiction, horde_range
from balance.games.colony.forecast.exact import forecast
from balance.games.colony.report import history_plots as plots
from balance.games.colony.report.aggregates import scenario_of
from balance.games.colony.report.validation import heavy_loss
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


def recent_loss(result: Result) -> list[Finding]:
    """Tell of the latest heavy loss among the last few raids on record."""
    scenario = scenario_of(result)
    raids = history_of(scenario)[::-1][:_RECENT_RAIDS] if scenario.colony.history else []
    names = ("The latest raid on record", "The raid before last", "The third last raid")
    story = next(filter(None, map(heavy_loss, raids, names)), "")
    advice = (
        "The command balance validate tells how likely that was. If its cause is something that no save records, "
        "such as an absent player, the figures below are too hopeful."
    )
    return [Finding(f"{story} {advice}", "rules")] if story else []


def history_findings(result: Result) -> list[Finding]:
    scenario = scenario_of(result)
    if not scenario.colony.history:
        return []
    origins = provenance(scenario).origins
    changed = [key for key in _BEARING_ON_SIZE if key in origins and origins[key].kind != "saved"]
    caveat = f" This is judged with {listed(changed)} as the scenario sets, not the save." if changed else ""
    return [Finding(_verdict(result) + caveat, "rules")]


def _verdict(result: Result) -> str:
    scenario = scenario_of(result)
    latest, exact = scenario.colony.history[-1], forecast(scenario)
    subject = f"The latest raid on record, of {counted(latest.horde, 'raider')},"
    if not latest.modifier and records_modifiers(scenario):
        return (
            f"{subject} cannot be tested against the rules. It has no modifier on record, "
            "as with raids from before October 2024, when the raid level had another formula."
        )
    raid_level = (
        max(exact.raid_level, census(before_last_raid(scenario))[1]) if latest.losses else exact.raid_level
    )
    when = (
        "today's raid level of"
        if raid_level == exact.raid_level
        else "the raid level before its deaths, about"
    )
    sizes = horde_range(scenario, exact.capacity, raid_level)
    if sizes is None:
        return f"{subject} does not fit the rules. {contradiction(scenario, exact.capacity)}"
    step = (
        f"its modifier of {latest.modifier:g} is right for the step"
        if latest.modifier
        else "this build records no modifier, but the step is known"
    )
    rules = f"{step} on {scenario.world.difficulty}, and at {when} {raid_level:,}, gives a horde of {span(*sizes)}"
    if sizes[0] <= latest.horde <= sizes[1]:
        return f"{subject} fits the rules: {rules}."
    return (
        f"{subject} does not fit the rules in size: {rules}. "
        "The raid level, the raider cap or the number of managers present may have been different that night."
    )


def history_sections(result: Result) -> list[Section]:
    history = scenario_of(result).colony.history
    if not history:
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
    blocks: list[Block] = [
        f"The save has {counted(len(history), 'raid')} on record that landed, left of the dashed line. "
        "To its right the colony is played forward. "
        "Loss points are 1 for a guard and 2 for anyone else.",
        Chart(
            partial(plots.past_hordes, result), "Recorded and simulated horde sizes, raid by raid", (9, 3.2)
        ),
        Chart(partial(plots.past_losses, result), "Recorded and simulated losses, raid by raid", (9, 2.8)),
        Table(
            ["Raid", "Hours of play", "Horde", "Modifier", "Loss points", "Who came"],
            rows,
            "The raids on record",
            True,
        ),
    ]
    return [Section("The save's own raids", blocks, "mixed")]
