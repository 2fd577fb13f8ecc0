"""The colony's part of a report."""

import math
from functools import partial

from balance.colony.forecast import ColonyForecast, forecast
from balance.colony.forecast_text import nights_range
from balance.core.document import Block, Chart, Finding, Section, Table
from balance.core.wording import counted, number, percent, with_interval
from balance.plots import colony as plots
from balance.plots import colony_data as data
from balance.plots import survival
from balance.reporting.colony_history import history_findings, history_sections
from balance.study.aggregates import counts
from balance.study.result import Result, estimate_text

RUN_COLUMNS = {
    "raids": "Raids",
    "mean_loss_share": "Losses a raid",
    "guards_lost": "Guards killed",
    "civilians_lost": "Civilians killed",
    "final_step": "Final step",
}
BADNESS = "mean_loss_share"


def findings(result: Result) -> list[Finding]:
    exact, metrics = forecast(data.scenario_of(result)), result.summary()["estimate"]
    warnings = history_findings(result) + [Finding(text, "rules") for text in exact.warnings]
    if metrics["raids"] == 0:
        causes = exact.blockers or [
            f"The first cannot come before night {number(exact.gap_summary.shortest['next'])}."
        ]
        return [
            Finding(f"No raid came in {counted(exact.scenario.nights, 'night')}. {cause}", "rules")
            for cause in causes
        ] + warnings
    return [
        *_danger(result),
        *_rhythm(result, exact),
        _hordes(result, exact),
        _drift(result, exact),
        *warnings,
    ]


def _danger(result: Result) -> list[Finding]:
    scenario = data.scenario_of(result)
    found = [
        Finding(
            f"{estimate_text(result, 'survival')} of colonies get through {counted(scenario.nights, 'night')} without a rout, "
            f"and {estimate_text(result, 'no_heavy_loss')} without a heavy loss.",
            "model",
        )
    ]
    if scenario.battle.fixed_losses is not None:
        found.append(
            Finding(
                f"No battle was played: every raid's losses are fixed at {percent(scenario.battle.fixed_losses)}."
            )
        )
    elif result.summary().loc["mean_loss_share", "runs"]:
        text = (
            f"A raid costs {estimate_text(result, 'mean_loss_share')} of the colony's capacity on average. In all, a colony "
            f"loses {estimate_text(result, 'guards_lost')} guards and {estimate_text(result, 'civilians_lost')} civilians."
        )
        found.append(Finding(text, "model"))
    return found


def _rhythm(result: Result, exact: ColonyForecast) -> list[Finding]:
    ordinary, heavy = exact.gap_summary.loc["ordinary"], exact.gap_summary.loc["after_heavy_losses"]
    text = (
        f"Raids come {nights_range(ordinary.shortest, ordinary.longest)} nights apart, {number(ordinary['mean'])} on average "
        f"({number(ordinary.mean_hours, 2)} hours of play). After heavy losses the gap is {nights_range(heavy.shortest, heavy.longest)}."
    )
    seen = f"A colony meets {estimate_text(result, 'raids')} raids, of {estimate_text(result, 'mean_horde')} raiders on average."
    return [Finding(text, "rules"), Finding(seen, "mixed")]


def _hordes(result: Result, exact: ColonyForecast) -> Finding:
    cap, top = data.cap(result), exact.steps.iloc[-1]
    if result.summary().loc["cap_share", "estimate"] > 0:
        night = data.median_cap_night(result)
        when = (
            f"Half of all colonies have met one by night {night}."
            if night
            else "Most colonies never meet one."
        )
        return Finding(
            f"{estimate_text(result, 'cap_share')} of raids are at the cap of {cap} raiders. {when}", "mixed"
        )
    needs = (
        f"even at step {top.name} it takes raid level {number(top.cap_can_bind)}"
        if math.isfinite(top.cap_can_bind)
        else "none can"
    )
    return Finding(f"No horde reached the cap of {cap} raiders: {needs}.", "mixed")


def _drift(result: Result, exact: ColonyForecast) -> Finding:
    final = result.summary().loc["final_step"]
    verb = (
        "climbs"
        if final.low > exact.step + 0.5
        else "falls"
        if final.high < exact.step - 0.5
        else "stays close"
    )
    return Finding(
        f"Difficulty {verb}: it starts at step {exact.step} of {exact.steps.index[-1]} and ends at "
        f"{estimate_text(result, 'final_step')} on average.",
        "model",
    )


def sections(result: Result) -> list[Section]:
    rules = data.scenario_of(result).rules
    standing = Section(
        "Survival",
        [
            "Losses count 1 for a guard and 2 for anyone else, against the colony's capacity. "
            f"Over {percent(rules.heavy_losses, 0)} in one raid is a heavy loss. Over {percent(rules.rout_losses, 0)} is a "
            "rout: the raiders leave in mercy, and the colony rebuilds.",
            Chart(
                partial(survival, result),
                "The share of colonies with no rout, and with no heavy loss, night by night",
            ),
        ],
        "model",
    )
    if result.summary().loc["raids", "estimate"] == 0:
        return [standing, *history_sections(result)]
    raids = [_timing(result), _sizes(result), _losses(result), _steps(result), _tribes(result)]
    return [standing, *history_sections(result), *raids]


def _timing(result: Result) -> Section:
    scenario = data.scenario_of(result)
    minimum, odds = (
        scenario.server.minimum_nights,
        scenario.server.average_nights - scenario.server.minimum_nights,
    )
    rule = (
        f"From night {minimum + 1} after a raid, each night has a 1-in-{odds} chance, and night "
        f"{scenario.server.average_nights + 4} is certain. "
        if odds > 1 and scenario.players.online == 1
        else ""
    )
    blocks: list[Block] = [
        rule + "The lines are exact. The points are simulated gaps after one-night raids.",
        Chart(partial(plots.quiet_nights, result), "The chance of no raid yet, by nights since the last one"),
    ]
    if result.summary().loc["false_alarms", "estimate"] > 0:
        blocks.append(
            f"A colony had {estimate_text(result, 'false_alarms')} false alarms, with its raid level under "
            f"{scenario.rules.minimum_level}. Those after a raid make the gap longer than the exact curve's."
        )
    return Section("Quiet nights", blocks, "rules")


def _sizes(result: Result) -> Section:
    scenario = data.scenario_of(result)
    text = (
        f"A horde grows with the raid level and the step, and varies by {percent(scenario.rules.horde_spread, 0)} either way. "
        f"The server's cap of {scenario.server.max_raiders} lets {data.cap(result)} be announced. Past that, "
        "raiders get tougher but not more numerous."
    )
    charts = [
        Chart(partial(plots.horde_by_level, result), "Horde size against raid level", (9, 3.4)),
        Chart(partial(plots.horde_over_time, result), "Horde size against time", (9, 3.4)),
    ]
    return Section("Horde size", [text, *charts], "mixed")


def _losses(result: Result) -> Section:
    cap = data.cap(result)
    sentences = [
        f"A raid {'at' if capped else 'under'} the cap of {cap} costs "
        f"{with_interval(row.estimate, row.low, row.high, 'share')} of capacity on average."
        for capped, row in data.losses_by(result, "capped").iterrows()
    ]
    chart = Chart(
        partial(plots.losses, result), "The spread of losses a raid, under the cap and at it", (9, 3.4)
    )
    return Section("Losses a raid", [" ".join(sentences), chart], "model")


def _steps(result: Result) -> Section:
    rules = data.scenario_of(result).rules
    text = (
        f"Losses under {percent(rules.light_losses, 0)} raise the step by one, and heavy losses lower it by one for each "
        f"{percent(rules.heavy_losses, 0)}. A higher step brings more raiders, and tougher ones."
    )
    return Section(
        "Difficulty drift",
        [text, Chart(partial(plots.step_drift, result), "A heat map of the step at each raid")],
        "model",
    )


def _tribes(result: Result) -> Section:
    outcomes = counts(result, "raids", ["tribe", "outcome"]).unstack(fill_value=0)
    losses = data.losses_by(result, "tribe").reindex(outcomes.index)
    rows = [
        [tribe, *map(number, raids), with_interval(*losses.loc[tribe, ["estimate", "low", "high"]], "share")]
        for tribe, raids in outcomes.iterrows()
    ]
    header = ["Tribe", *(outcome.replace("_", " ").capitalize() for outcome in outcomes), "Losses a raid"]
    blocks: list[Block] = [
        "A raid counts under the tribe of its first landing. It is beaten when its last group is killed to the last "
        "raider, and retreats when under a tenth of that group is left.",
        Chart(partial(plots.tribes, result), "Mean losses a raid by tribe", (9, 1 + 0.35 * len(rows))),
        Table(header, rows, "Raids by outcome"),
    ]
    return Section("Tribes and outcomes", blocks, "model")
