"""The page of one colony's result."""

import math
from functools import partial

from balance.core.formatting import counted, number, percent, span, with_interval
from balance.document.blocks import Basis, Block, Chart, Finding, Section, Table
from balance.document.page import Page
from balance.games.colony.calibration.death_rate import USUAL_DEATH_RATE
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.forecast.exact import ColonyForecast, gaps_after_a_raid
from balance.games.colony.forecast.text import nights_range
from balance.games.colony.forecast.warnings import obstacles, unarmed
from balance.games.colony.report import aggregates as data
from balance.games.colony.report import outlook_text, plots, server
from balance.games.colony.report.deaths import death_sections
from balance.games.colony.report.history import history_sections, recent_loss
from balance.games.colony.report.plausible import how_sure, plausible_range
from balance.games.colony.rules.calendar import rain_chance
from balance.games.colony.rules.raiders import REFLECTED_ABOVE
from balance.games.colony.studies.next_move import MOVES
from balance.games.colony.studies.outlook import Outlook, is_saved
from balance.run.aggregates import counts
from balance.run.estimates import estimate_text
from balance.run.result import Result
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


def colony_page(outlook: Outlook, result: Result, uneventful: str) -> Page:
    scenario, move = outlook.scenario, result.follow_up.get(MOVES, {}).get(outlook.label)
    is_save, rules = is_saved(scenario), scenario.rules
    urgent = [uneventful, unarmed(scenario), recent_loss(scenario), *obstacles(scenario)]
    told = [*filter(None, urgent), *_danger(outlook, result, is_save), *outlook_text.best_move(outlook, move)]
    if not uneventful and not (is_save and scenario.battle.fixed_losses is None):
        told.append(_second(outlook, result))
    caption = (
        f"Colonies spared a heavy loss (over {percent(rules.heavy_losses, 0)} of the colony in one raid) "
        f"and a rout (over {percent(rules.rout_losses, 0)})"
    )

    picture = None
    if outlook.risk:  # with no heavy loss the curves are flat, and the hordes tell more
        picture = (
            Chart(partial(survival, result), caption, 3.1) if outlook.risk.estimate else _horde_chart(result)
        )

    def sections() -> list[Section]:
        saved: list[Section] = (
            [server.for_its_player(outlook, move, result.folder), server.settings_section([outlook])]
            if is_save
            else []
        )
        odd = [Finding(text) for text in outlook.exact.warnings if text not in told[:2]]
        saved.append(Section("Worth checking", odd, "rules"))
        record = [*death_sections(scenario.colony), *history_sections(result)]
        if uneventful:
            return [*saved, *record, Section("Outside raids", [_outside_raids(result)], "model", folded=True)]
        exact = outlook.exact
        raids = [_losses(result), _timing(result, exact), _sizes(result, exact), _steps(result, exact)]
        sure = Section("How sure this is", [*how_sure(result), _outside_raids(result)], "model", folded=True)
        return [*saved, *record, *raids, sure, _tribes(result)]

    return Page(
        outlook_text.described(scenario),
        told[:2],
        picture,
        [*map(Finding, told[2:]), *server.commands(outlook, result.folder if is_save else None)],
        sections,
        basis="rules" if uneventful else _loss_basis(result),
        files={server.CHAT_FILE: server.chat_message([outlook])} if is_save else {},
    )


def _danger(outlook: Outlook, result: Result, is_save: bool) -> list[str]:
    if not outlook.risk:
        return []
    nights = counted(outlook.scenario.nights, "night")
    if is_save:
        return [f"The colony has {outlook_text.risk(outlook)} in the next {nights}."]
    stood, low, high = result.estimate("survival")
    hit, routed = (with_interval(*one, "share") for one in (outlook.risk, (1 - stood, 1 - high, 1 - low)))
    return [f"In {nights}, {hit} of such colonies take a heavy loss, and {routed} are routed."]


def _second(outlook: Outlook, result: Result) -> str:
    """Write the answer's second sentence: how far the risk depends on what we cannot know, or else when raids come."""
    if (fixed := outlook.scenario.battle.fixed_losses) is not None:
        return f"No battle was played: every raid's losses are fixed at {percent(fixed)}."
    ends = sorted(1 - end.estimate for end in plausible_range(result, "no_heavy_loss") or ())
    if len(words := list(dict.fromkeys(map(outlook_text.chance, ends)))) > 1:
        return (
            f"Depending on players and terrain, the risk of a heavy loss runs from {words[0]} to {words[1]}."
        )
    gap = gaps_after_a_raid(outlook.scenario)["ordinary"]
    return f"Raids come {nights_range(gap.shortest, gap.longest)} nights apart."


def _outside_raids(result: Result) -> str:
    rate = data.scenario_of(result).colony.death_rate
    return (
        f"Apart from its losses in raids, a colony loses {estimate_text(result, 'deaths_outside_raids')} citizens "
        f"outside them, at {number(rate, 2)} a citizen a day (colony.death_rate). Those cost no loss points."
        if rate
        else "Deaths outside raids are left out, though they are about four in five of real colonies' deaths. "
        f"To simulate them at the usual rate, set colony.death_rate = {USUAL_DEATH_RATE}."
    )


def _worst_nights(result: Result) -> str:
    """Say when a colony that grows on becomes unsafe, or else when first heavy losses come."""
    scenario = data.scenario_of(result)
    if scenario.growth.to_citizens is None:
        nights = data.dangerous_nights(result)
        return f"Four in five first heavy losses come on nights {span(*nights)}." if nights else ""
    grows = f"As it grows from {scenario.colony.citizens} citizens towards {scenario.growth.to_citizens}"
    if (turning := data.first_unsafe_night(result)) is None:
        return f"{grows}, fewer than one colony in ten takes a heavy loss."
    return (
        f"{grows}, one colony in ten has taken a heavy loss by night {number(turning.night)} "
        f"({nights_range(turning.earliest, turning.latest)}), with about {turning.citizens:.0f} citizens and "
        f"{turning.guards:.0f} guards, at raid level {turning.raid_level:,.0f}."
    )


def _loss_basis(result: Result) -> Basis:
    return "model" if data.scenario_of(result).battle.fixed_losses is None else "mixed"


def _losses(result: Result) -> Section:
    scenario, cap, has_data = data.scenario_of(result), data.cap(result), result.summary()["runs"] > 0
    if not has_data["mean_loss_share"]:
        return Section("What raids cost", ["No raid was finished."])
    figure = partial(estimate_text, result)
    lead = (
        f"A raid costs {figure('mean_loss_share')} of the colony on average. In all, it loses "
        f"{figure('guards_lost')} guards and {figure('civilians_lost')} civilians."
    )
    told = [_worst_nights(result)]
    if len(by_cap := data.losses_by(result, "capped")) == 2:
        under, at = (
            with_interval(row.estimate, row.low, row.high, "share")
            for row in by_cap.sort_index().itertuples()
        )
        told.append(f"A raid under the cap of {cap} costs {under}, and one at the cap {at}.")
        told += [
            "The colony is larger and better armed by then, so that is not the cap's own effect."
        ] * scenario.growth.from_founding
    if has_data["nights_to_recover"]:
        told.append(f"The dead of a raid take {figure('nights_to_recover')} nights to replace.")
    if scenario.players.fight and result.estimate("player_deaths").estimate > 0:
        told.append(f"Players die {figure('player_deaths')} times in all, which costs the colony nothing.")
        if scenario.players.hit > REFLECTED_ABOVE:
            told.append(
                f"One in five of their hits of {number(scenario.players.hit)} is reflected, "
                "and deals them half of that."
            )
    blocks: list[Block] = [
        Finding(lead),
        *filter(None, [" ".join(filter(None, told))]),
        "A loss counts 1 for a guard and 2 for anyone else, against the citizens that the colony has room for. "
        "After a rout the raiders leave in mercy, and the colony rebuilds.",
        Chart(partial(plots.losses, result), "The share of raids that cost more than so much"),
    ]
    return Section("What raids cost", blocks, _loss_basis(result))


def _timing(result: Result, exact: ColonyForecast) -> Section:
    scenario = exact.scenario
    ordinary, heavy = exact.gap_summary.loc["ordinary"], exact.gap_summary.loc["after_heavy_losses"]
    minimum, average = scenario.server.minimum_nights, scenario.server.average_nights
    clock = "play" if scenario.players.online == 1 else "server time"
    lead = (
        f"Raids come {nights_range(ordinary.shortest, ordinary.longest)} nights apart, "
        f"{number(ordinary['mean'])} on average ({number(ordinary.mean_hours, 2)} hours of {clock})."
    )
    told = []
    if scenario.players.online < 1:
        told.append("A raid is decided and launched only with a manager online, so there is no last night.")
    elif rain_chance(pack_settings(scenario)):
        told.append("In this build, rain at a desert colony calls a raid for the next night, however soon.")
    elif average - minimum > 1:
        told.append(
            f"From night {minimum + 1} after a raid, each night has a 1-in-{average - minimum} chance, "
            f"and night {average + 4} is certain."
        )
    after = f"After heavy losses the gap is {nights_range(heavy.shortest, heavy.longest)}."
    told.append(after if heavy.delay else "In this build, heavy losses delay no raid.")
    if result.estimate("false_alarms").estimate > 0:
        told.append(
            f"A colony had {estimate_text(result, 'false_alarms')} false alarms, with its raid level under "
            f"{scenario.rules.minimum_level}. Those after a raid make the gap longer than the exact curve's."
        )
    chart = Chart(
        partial(plots.quiet_nights, result),
        "The chance of no new raid yet: exact (lines) and simulated (points)",
    )
    return Section("When raids come", [Finding(lead), " ".join(told), chart], "rules")


def _sizes(result: Result, exact: ColonyForecast) -> Section:
    scenario, cap, top = exact.scenario, data.cap(result), exact.steps.iloc[-1]
    lead = f"A colony meets {estimate_text(result, 'raids')} raids, "
    lead += f"of {estimate_text(result, 'mean_horde')} raiders on average. "
    if result.estimate("cap_share").estimate > 0:
        lead += f"{estimate_text(result, 'cap_share')} are at the cap of {cap}."
        night = data.median_cap_night(result)
        when = (
            f"Half of all colonies have met one by night {night}."
            if night
            else "Most colonies never meet one."
        )
    else:
        lead += f"No horde reached the cap of {cap} raiders."
        when = "None can on these settings."
        if math.isfinite(top.cap_can_bind):
            when = f"That takes raid level {number(top.cap_can_bind)} at step {top.name}, and more at lower steps."
    text = (
        f"{when} A horde grows with the colony and the difficulty, and varies by "
        f"{percent(scenario.rules.horde_spread, 0)} either way. The server's cap of {scenario.server.max_raiders} "
        f"lets {cap} be announced, and up to {exact.most_on_foot} then spawn on foot. Past that, raiders get tougher "
        "but not more numerous."
    )
    return Section("How large they are", [Finding(lead), text, _horde_chart(result)], "mixed")


def _horde_chart(result: Result) -> Chart:
    return Chart(partial(plots.horde_over_time, result), "The size of hordes, night by night")


def _steps(result: Result, exact: ColonyForecast) -> Section:
    rules, final = exact.scenario.rules, result.estimate("final_step").estimate
    verb = "holds" if abs(final - exact.step) <= 0.5 else "climbs" if final > exact.step else "falls"
    lead = (
        f"Difficulty {verb}: it starts at step {exact.step} of {exact.steps.index[-1]} and ends at "
        f"{estimate_text(result, 'final_step')} on average."
    )
    text = (
        f"Losses under {percent(rules.light_losses, 0)} raise the step by one, and heavy losses lower it by "
        f"one for each {percent(rules.heavy_losses, 0)}. A higher step brings more raiders, and tougher ones."
    )
    if exact.steps.index[0] + 1 < final < exact.steps.index[-1] - 1 and _loss_basis(result) == "model":
        text += " So better guards or a fighting player buy a higher step sooner than they buy lower losses."
    return Section("How the mod adapts", [Finding(lead), text], _loss_basis(result))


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
        Table(header, rows, "Raids by outcome"),
    ]
    return Section("Tribes and outcomes", blocks, _loss_basis(result), folded=True)
