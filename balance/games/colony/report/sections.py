"""The colony's part of a report."""

import math
from functools import partial

from balance.core.formatting import counted, number, percent, span, with_interval
from balance.document.blocks import Basis, Block, Chart, Finding, Section, Table
from balance.games.colony.calibration.death_rate import USUAL_DEATH_RATE
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.forecast.exact import ColonyForecast, forecast
from balance.games.colony.forecast.text import nights_range
from balance.games.colony.report import aggregates as data
from balance.games.colony.report import plots
from balance.games.colony.report.deaths import death_sections
from balance.games.colony.report.history import history_findings, history_sections, recent_loss
from balance.games.colony.report.plausible import headline, range_findings, range_sections
from balance.games.colony.rules.calendar import rain_chance
from balance.games.colony.rules.raiders import REFLECTED_ABOVE
from balance.games.colony.studies.outlook import is_saved
from balance.run.aggregates import counts
from balance.run.result import Result, estimate_text
from balance.views.figures import survival

_OUTCOMES = {
    "beaten": "Beaten: no raider was left.",
    "retreat": "Retreat: so few were left that they gave up.",
    "ship_destroyed": "Ship destroyed: no raider and no spawner was left.",
    "expired": "Expired: a raider out of reach held the raid open until its time ran out.",
    "mercy": "Mercy: the colony was routed.",
    "aborted": "Aborted: a drowned ship found no room, and nobody came.",
    "unfinished": "Unfinished: still running on the last night.",
}


def findings(result: Result) -> list[Finding]:
    exact, metrics = forecast(data.scenario_of(result)), result.summary()["estimate"]
    warnings = history_findings(result) + [Finding(text, "rules") for text in exact.warnings]
    lead = [] if is_saved(exact.scenario) else recent_loss(result)  # a save's overview leads with it
    if metrics["raids"] == 0:
        causes = exact.blockers or [
            f"The first cannot come before night {number(exact.gap_summary.shortest['next'])}."
        ]
        quiet = f"No raid came in {counted(exact.scenario.nights, 'night')}."
        return [
            *lead,
            *(Finding(f"{quiet} {cause}", "rules") for cause in causes),
            *_outside_raids(result),
            *warnings,
        ]
    return [
        *lead,
        *_danger(result),
        *range_findings(result),
        *_outside_raids(result),
        *_growing_on(result),
        *_rhythm(result, exact),
        _hordes(result, exact),
        _drift(result, exact),
        *_players(result),
        *warnings,
    ]


def _danger(result: Result) -> list[Finding]:
    scenario, estimate = data.scenario_of(result), partial(headline, result)
    (survive, survive_range), (spared, spared_range) = estimate("survival"), estimate("no_heavy_loss")
    standing = (
        f"{survive.capitalize()} of colonies get through {counted(scenario.nights, 'night')} without a rout: "
        f"a raid whose losses pass {percent(scenario.rules.rout_losses, 0)} of the colony's capacity.{survive_range}"
    )
    unhurt = (
        f"{spared.capitalize()} never take a heavy loss, of over {percent(scenario.rules.heavy_losses, 0)}."
        f"{spared_range}"
    )
    if nights := data.dangerous_nights(result):
        unhurt += (
            f" Of those that take one, at least four in five take their first on nights {span(*nights)}."
        )
    texts = [standing, unhurt]
    if scenario.battle.fixed_losses is not None:
        fixed = percent(scenario.battle.fixed_losses)
        texts.insert(0, f"No battle was played: every raid's losses are fixed at {fixed}.")
    elif result.summary().loc["mean_loss_share", "runs"]:
        cost, cost_range = estimate("mean_loss_share")
        texts.append(
            f"A raid costs {cost} of capacity on average.{cost_range} In all, a colony loses "
            f"{estimate('guards_lost')[0]} guards and {estimate('civilians_lost')[0]} civilians."
        )
        if result.summary().loc["nights_to_recover", "runs"]:
            texts.append(
                f"It spends {estimate('hours_under_raid')[0]} hours under raid, and takes "
                f"{estimate('nights_to_recover')[0]} nights to replace the dead of a raid."
            )
    return [Finding(text, _loss_basis(result)) for text in texts]


def _outside_raids(result: Result) -> list[Finding]:
    rate = data.scenario_of(result).colony.death_rate
    text = (
        f"Apart from its losses in raids, a colony loses {estimate_text(result, 'deaths_outside_raids')} citizens "
        f"outside them, at {number(rate, 2)} a citizen a day (colony.death_rate). Those cost no loss points."
        if rate
        else "Deaths outside raids are left out, though they are about four in five of real colonies' deaths. "
        f"To simulate them at the usual rate, set colony.death_rate = {USUAL_DEATH_RATE}."
    )
    return [Finding(text, "model")]


def _growing_on(result: Result) -> list[Finding]:
    """Say when a colony that grows on becomes unsafe."""
    scenario = data.scenario_of(result)
    if scenario.growth.to_citizens is None:
        return []
    grows = f"As it grows from {scenario.colony.citizens} citizens towards {scenario.growth.to_citizens}"
    turning = data.first_unsafe_night(result)
    if turning is None:
        return [Finding(f"{grows}, fewer than one colony in ten takes a heavy loss.", _loss_basis(result))]
    return [
        Finding(
            f"{grows}, one colony in ten has taken a heavy loss by night {number(turning.night)} "
            f"({nights_range(turning.earliest, turning.latest)}), with about {turning.citizens:.0f} citizens and "
            f"{turning.guards:.0f} guards, at raid level {turning.raid_level:,.0f}.",
            _loss_basis(result),
        )
    ]


def _loss_basis(result: Result) -> Basis:
    return "model" if data.scenario_of(result).battle.fixed_losses is None else "mixed"


def _rhythm(result: Result, exact: ColonyForecast) -> list[Finding]:
    ordinary, heavy = exact.gap_summary.loc["ordinary"], exact.gap_summary.loc["after_heavy_losses"]
    clock = "play" if exact.scenario.players.online == 1 else "server time"
    text = (
        f"Raids come {nights_range(ordinary.shortest, ordinary.longest)} nights apart, "
        f"{number(ordinary['mean'])} on average ({number(ordinary.mean_hours, 2)} hours of {clock}). "
    )
    after = f"After heavy losses the gap is {nights_range(heavy.shortest, heavy.longest)}."
    text += after if heavy.delay else "In this build, heavy losses delay no raid."
    seen = (
        f"A colony meets {estimate_text(result, 'raids')} raids, of "
        f"{estimate_text(result, 'mean_horde')} raiders on average."
    )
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
    needs = "None can on these settings."
    if math.isfinite(top.cap_can_bind):
        needs = (
            f"That takes raid level {number(top.cap_can_bind)} at step {top.name}, and more at lower steps."
        )
    return Finding(f"No horde reached the cap of {cap} raiders. {needs}", "mixed")


def _drift(result: Result, exact: ColonyForecast) -> Finding:
    final = result.summary().loc["final_step"]
    change = final.estimate - exact.step
    verb = "holds" if abs(change) <= 0.5 else "climbs" if change > 0 else "falls"
    settles = exact.steps.index[0] + 1 < final.estimate < exact.steps.index[-1] - 1
    rules = exact.scenario.rules
    feedback = (
        f" The step rises until raids cost {percent(rules.light_losses, 0)} to {percent(rules.heavy_losses, 0)}, so "
        "better guards or a fighting player buy a higher step sooner than they buy lower losses."
    )
    return Finding(
        f"Difficulty {verb}: it starts at step {exact.step} of {exact.steps.index[-1]} and ends at "
        f"{estimate_text(result, 'final_step')} on average."
        + feedback
        * bool(settles and _loss_basis(result) == "model"),
        _loss_basis(result),
    )


def _players(result: Result) -> list[Finding]:
    players = data.scenario_of(result).players
    if not (players.fight and result.summary().loc["player_deaths", "estimate"] > 0):
        return []
    text = f"Players die {estimate_text(result, 'player_deaths')} times in all, which costs the colony no loss points."
    if players.hit > REFLECTED_ABOVE:
        text += (
            f" One in five of their hits of {number(players.hit)} is reflected, and deals them half of that."
        )
    return [Finding(text, "model")]


def sections(result: Result) -> list[Section]:
    rules = data.scenario_of(result).rules
    standing = Section(
        "Survival",
        [
            "Losses count 1 for a guard and 2 for anyone else, against the colony's capacity. "
            f"Over {percent(rules.heavy_losses, 0)} in one raid is a heavy loss. "
            f"Over {percent(rules.rout_losses, 0)} is a rout: the raiders leave in mercy, and the colony "
            "rebuilds.",
            Chart(
                partial(survival, result),
                "The share of colonies with no rout, and with no heavy loss, night by night",
            ),
        ],
        _loss_basis(result),
    )
    deaths = death_sections(data.scenario_of(result).colony)
    if result.summary().loc["raids", "estimate"] == 0:
        return [standing, *deaths, *history_sections(result)]
    raids = [_timing(result), _sizes(result), _losses(result), _steps(result), _tribes(result)]
    return [standing, *range_sections(result), *deaths, *history_sections(result), *raids]


def _timing(result: Result) -> Section:
    scenario = data.scenario_of(result)
    minimum, average = scenario.server.minimum_nights, scenario.server.average_nights
    rule = ""
    if scenario.players.online < 1:
        rule = "A raid is decided and launched only with a manager online, so there is no last night. "
    elif rain_chance(pack_settings(scenario)):
        rule = "In this build, rain at a desert colony calls a raid for the next night, however soon. "
    elif average - minimum > 1:
        rule = (
            f"From night {minimum + 1} after a raid, each night has a 1-in-{average - minimum} chance, "
            f"and night {average + 4} is certain. "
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
    scenario, seen = data.scenario_of(result), counts(result, "raids", ["horde"]).index
    text = (
        f"The hordes here number {span(seen.min(), seen.max())}. "
        "A horde grows with the raid level and the step, and varies by "
        f"{percent(scenario.rules.horde_spread, 0)} either way. "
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
    if len(sentences) == 2 and data.scenario_of(result).growth.from_founding:
        sentences.append(
            "The colony is larger and better armed by then, so this is not the cap's own effect."
        )
    chart = Chart(partial(plots.losses, result), "The share of raids that cost more than so much", (9, 3.4))
    return Section(
        "Losses per raid", [" ".join(sentences), chart] if sentences else [chart], _loss_basis(result)
    )


def _steps(result: Result) -> Section:
    rules = data.scenario_of(result).rules
    text = (
        f"Losses under {percent(rules.light_losses, 0)} raise the step by one, and heavy losses lower it by "
        f"one for each {percent(rules.heavy_losses, 0)}. A higher step brings more raiders, and tougher ones."
    )
    return Section(
        "Difficulty drift",
        [
            text,
            Chart(partial(plots.step_drift, result), "The step at each raid that nine colonies in ten meet"),
        ],
        _loss_basis(result),
    )


def _tribes(result: Result) -> Section:
    outcomes = counts(result, "raids", ["tribe", "outcome"]).unstack(fill_value=0)
    losses = data.losses_by(result, "tribe").reindex(outcomes.index)
    rows = [
        [
            tribe.capitalize(),
            *map(number, raids),
            with_interval(losses.estimate[tribe], losses.low[tribe], losses.high[tribe], "share"),
        ]
        for tribe, raids in outcomes.iterrows()
    ]
    header = ["Tribe", *(outcome.replace("_", " ").capitalize() for outcome in outcomes), "Losses per raid"]
    blocks: list[Block] = [
        "A raid counts under the tribe of its first landing, and its outcome is that of its last group. "
        + " ".join(_OUTCOMES[outcome] for outcome in outcomes),
        Chart(partial(plots.tribes, result), "Mean losses per raid by tribe", (9, 1 + 0.35 * len(rows))),
        Table(header, rows, "Raids by outcome"),
    ]
    return Section("Tribes and outcomes", blocks, _loss_basis(result))
