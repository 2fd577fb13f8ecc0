"""A colony's outlook in words that its player can read."""

import math
import re
from collections.abc import Mapping
from typing import Any

from balance.core.formatting import Number, counted, listed, number, percent, span, with_interval
from balance.games.colony.forecast.warnings import obstacles
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.studies.outlook import NEXT_RAIDS, Outlook
from balance.stats.intervals import Estimate
from balance.views.common import small

_CAUSES = {
    "server.raids_enabled": "raids are switched off on the server",
    "colony.raids_enabled": "raids are switched off for this colony",
    "world.mob_spawning": "mob spawning is off",
    "world.daylight_cycle": "night never falls",
    "players.online": "no owner or officer is ever online",
}
"""Keys that block raids when they are false or 0."""
_SPOKEN_WITH_A_VOWEL = r"8|1[18]\b"

Move = Mapping[str, Any]
"""A colony's entry in the stored `next_moves`."""


def size(scenario: ColonyScenario) -> str:
    guards = counted(scenario.colony.guards, "guard") if scenario.colony.guards else "no guards"
    return f"{counted(scenario.colony.citizens, 'citizen')} and {guards}"


def described(scenario: ColonyScenario) -> str:
    """Say what colony a scenario describes, such as `A hamlet growing to 220 citizens and 40 guards, on normal`."""
    growth = scenario.growth
    start = (
        f"A hamlet growing to {size(scenario)}" if growth.from_founding else f"A colony of {size(scenario)}"
    )
    grows = f", growing to {growth.to_citizens}" if growth.to_citizens else ""
    return f"{start}{grows}, on {scenario.world.difficulty}"


def risk(outlook: Outlook) -> str:
    assert outlook.risk
    share = with_interval(*outlook.risk, "share")
    return f"{'an' if re.match(_SPOKEN_WITH_A_VOWEL, share) else 'a'} {share} chance of a heavy loss"


def move_name(outlook: Outlook, move: Move | None) -> str:
    if move:
        return str(move["move"])
    if outlook.is_defenceless:
        return "Arm its guards" if outlook.scenario.colony.guards else "Build a guard tower"
    return "" if move is None else "None clearly helps"


def gain(move: Move) -> str:
    """Write the fall in losses that a move brings, with its interval, as a share of today's estimated losses."""
    cut, low, high = (min(1, one / move["before"]) for one in move["gain"])
    return Number(percent(cut, 0), cut, f"{100 * low:.0f} to {percent(high, 0)}")


def best_move(outlook: Outlook, move: Move | None) -> list[str]:
    """Tell a colony's best next move and its gain, if its moves were tried."""
    if move:
        return [f"Its best next move is to {small(move['move'])}, which cuts its losses by {gain(move)}."]
    if move is None or outlook.is_defenceless:
        return []
    return ["No single move clearly cuts its losses in the next raids."]


def play_time(outlook: Outlook, nights: float) -> str:
    hours = nights * outlook.scenario.world.hours_per_night
    return counted(round(60 * hours), "minute") if hours < 1.25 else f"{round(2 * hours) / 2:g} hours"


def blocks(outlook: Outlook) -> list[str]:
    """Name what prevents raids, other than the colony being too small."""
    causes = [cause for key, cause in _CAUSES.items() if not outlook.scenario[key]]
    return causes + ["the world is on peaceful"] * (outlook.scenario.world.difficulty == "peaceful")


def when(outlook: Outlook) -> str:
    """Say when the next raid comes, such as `in 3 to 10 nights`."""
    first, last = outlook.wait.shortest, outlook.wait.longest
    if last <= 2:
        return "any night now"
    return f"in {span(first, last)} nights" if math.isfinite(last) else f"in {number(first)} nights or more"


def chance(risk: float) -> Number:
    """Round a risk to what the battle model can support."""
    step = 0.01 if min(risk, 1 - risk) < 0.1 else 0.05
    rounded = step * round(risk / step)
    text = (
        "under 1 %" if rounded < 0.01 else "over 99 %" if rounded > 0.99 else f"about {100 * rounded:.0f} %"
    )
    return Number(text, risk)


def risk_line(outlook: Outlook) -> str:
    """Describe a colony in a line, by its size and its risk."""
    told = (
        f"{risk(outlook)} in {counted(outlook.scenario.nights, 'night')}" if outlook.risk else "no raid came"
    )
    citizens = counted(outlook.scenario.colony.citizens, "citizen")
    return "; ".join([f"{outlook.label}, {citizens}: {told}", *outlook.flags, *blocks(outlook)])


def _range(ends: tuple[float, ...]) -> str:
    words = list(dict.fromkeys(chance(end) for end in sorted(ends)))
    return f": from {words[0]} to {words[1]}, depending on its players and terrain" if len(words) > 1 else ""


def next_raid(outlook: Outlook) -> str:
    exact, rules = outlook.exact, outlook.scenario.rules
    if causes := blocks(outlook):
        return f"No raid can come, because {listed(causes)}."
    if outlook.too_small:
        return (
            f"This colony is too small to be raided: raiders come from a size of {rules.minimum_level}, and it is at "
            f"{exact.raid_level}. That is not the same as safe, as every new citizen and hut brings them closer."
        )
    wait = outlook.wait
    usual = f", after about {play_time(outlook, wait['mean'])} of play" if wait.longest > 2 else ""
    return f"The next raid, of {span(*outlook.horde)} raiders, comes {when(outlook)}{usual}."


def story(outlook: Outlook) -> list[str]:
    """Write the sentences of the outlook that follow the one about the next raid."""
    colony, flags, sentences = outlook.scenario.colony, outlook.flags, obstacles(outlook.scenario)
    if "overdue" in flags:
        sentences.append(
            f"It is overdue: {colony.nights_since_raid} quiet nights have passed, where {number(outlook.longest_gap)} "
            "is the most."
            + " Perhaps no owner or officer has been online, or raiders find no place to land."
            * (not sentences)
        )
    if "just routed" in flags or "just hit hard" in flags:
        what = "a rout: the raiders left in mercy" if "just routed" in flags else "a heavy loss"
        sentences.append(f"The last raid, of {counted(colony.history[-1].horde, 'raider')}, was {what}.")
    if ahead := outlook.ahead:
        guards = math.floor(outlook.scenario.rules.heavy_losses * outlook.exact.capacity) + 1
        heavy = (
            f"{counted(guards, 'guard')} or {counted(math.ceil(guards / 2), 'other citizen')}"
            if colony.guards >= guards
            else counted(math.ceil(guards / 2), "citizen")
        )
        sentences.append(
            f"The chance of a heavy loss in the next {NEXT_RAIDS} raids is {chance(ahead.risk.estimate)}"
            f"{_range(ahead.risk_range)}. "
            f"Here that means losing {heavy} in one raid, or worse."
        )
        dead = [_dead(ahead.guards, "guard")] * bool(colony.guards) + [
            _dead(ahead.civilians, "other citizen" if colony.guards else "citizen")
        ]
        sentences[-1] += f" On average it loses {listed(dead)}."
        sentences[-1] += " It needs stronger defences." * ("suffering" in flags)
        if "at risk" in flags:
            nights = counted(outlook.scenario.nights, "night")
            sentences[-1] += f" Over {nights} it has {risk(outlook)}, so it needs stronger defences."
        sentences[-1] += " Its next raids are no real threat to it." * ("bored" in flags)
    return sentences


def _dead(mean: Estimate, noun: str) -> str:
    if mean.estimate > 2 / 3:
        return f"{counted(round(mean.estimate), noun)} in each raid"
    return (
        f"one {noun} in every {round(1 / mean.estimate)} raids"
        if mean.estimate > 0.05
        else f"hardly any {noun}s"
    )
