"""The part of a report that holds a save's raid history against the rules and the simulation."""

from functools import partial

from balance.core.formatting import NO_DATA, counted, fixed, listed, number, span
from balance.document.blocks import Block, Chart, Finding, Section, Table
from balance.games.colony import history_plots as plots
from balance.games.colony.analysis import scenario_of
from balance.games.colony.forecast import forecast
from balance.games.colony.readers.last_raid import contradiction, horde_range, records_modifiers
from balance.runner.result import Result
from balance.scenario.origins import DEFAULT

_TICKS_AN_HOUR = 72_000
_BEARING_ON_SIZE = (
    "world.difficulty",
    "server.raid_difficulty",
    "server.max_raiders",
    "colony.step",
    "colony.raid_level",
    "players.count",
    "rules.mod_version",
)


def history_findings(result: Result) -> list[Finding]:
    scenario = scenario_of(result)
    if not scenario.colony.history:
        return []
    origins = scenario.origins
    changed = [key for key in _BEARING_ON_SIZE if origins.get(key, DEFAULT).kind not in ("saved", "default")]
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
    sizes = horde_range(scenario, exact.capacity, exact.raid_level)
    if sizes is None:
        return f"{subject} does not fit the rules. {contradiction(scenario, exact.capacity)}"
    step = (
        f"its modifier of {latest.modifier:g} is right for the step"
        if latest.modifier
        else "this build records no modifier, but the step is known"
    )
    rules = (
        f"{step} on {scenario.world.difficulty}, "
        f"and at today's raid level of {exact.raid_level:,} gives a horde of {span(*sizes)}"
    )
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
        for nth, raid in enumerate(history, 1)
    ]
    blocks: list[Block] = [
        f"The save has {counted(len(history), 'raid')} on record that landed, left of the dashed line. "
        "To its right the colony is played forward. "
        "Loss points are 1 for a guard and 2 for anyone else. Players may have fought in the recorded raids. "
        "In the simulated ones they do so only with players.fight.",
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
