"""Warnings about a level that cannot be won, and about a fixed strategy that cannot finish in the time allowed."""

import math
from collections import Counter
from collections.abc import Iterator

from balance.core.formatting import counted, number
from balance.games.kingdom.rules.clock import clock
from balance.games.kingdom.scenario.plan import Order, Plan, plan_town
from balance.games.kingdom.scenario.setup import Setup

_HERO_TAXES = 50
"""A generous allowance for the tax on heroes' loot and shopping, in gold a minute."""
_NEEDS_FIGHTERS = ("raze", "raze_kind", "trade", "boss", "chests")
_NEEDS_BOUNTIES = ("raze", "raze_kind", "trade", "boss")
_REMEDY = 'Set player.strategy = "adaptive" to judge the level and not the strategy.'


def time_warnings(scenario: Setup) -> Iterator[str]:
    """Yield the warnings for a campaign level. Free play has no goal to miss."""
    if not scenario.level.victory:
        return
    plan = plan_town(scenario)
    yield from _impossible_goal(scenario, plan)
    for key, trigger in scenario.level.triggers():
        if (second := scenario.level.earliest(trigger)[0]) > scenario.deadline:
            yield f"{key}: one cannot fire before {clock(second)}, but the level ends at {clock(scenario.deadline)}."
    if not scenario.strategy.adapts and (
        faults := [*_late_bounties(scenario, plan), *_late_steps(scenario, plan)]
    ):
        yield (
            f"The {scenario.strategy_id} strategy cannot finish in this level's {clock(scenario.deadline)}: "
            f"{', and '.join(faults)}. {_REMEDY}"
        )


def _impossible_goal(scenario: Setup, plan: Plan) -> Iterator[str]:
    """Find what rules out a win whatever the player does."""
    level, standing = scenario.level, {plot.kind for plot in plan.plots if plot.starting_level}
    available = [row for name, row in scenario.buildings.items() if scenario.allows(name) or name in standing]
    if level.victory in ("trips", "trade") and not any(row.caravan for row in available):
        yield "No play can win this level: it needs caravan trips, but no trading post stands or may be built."
    if level.victory in _NEEDS_FIGHTERS and not level.heroes and not any(row.guild for row in available):
        yield "No play can win this level, short of a lucky event: it has no heroes, and no guild may be built."
    if level.victory == "boss" and scenario.settings.boss_arrives > scenario.deadline:
        yield "No play can win this level: level.time_limit comes before settings.boss_arrives."


def _late_bounties(scenario: Setup, plan: Plan) -> Iterator[str]:
    starts = [_earliest_minute(order) for order in plan.orders if order.action == "bounty"]
    if scenario.strategy.bounty_minute is not None:
        starts.append(scenario.strategy.bounty_minute)
    if scenario.level.victory in _NEEDS_BOUNTIES and starts and 60 * min(starts) >= scenario.deadline:
        yield f"it posts its first bounty in minute {number(min(starts))}"


def _earliest_minute(order: Order) -> float:
    waits = (one.least for one in order.step.conditions if one.quantity == "minute" and not one.negated)
    return max(waits, default=0)


def _late_steps(scenario: Setup, plan: Plan) -> Iterator[str]:
    """Pay for the steps in order, optimistically: every building earns at once and nothing is lost.

    Steps that wait for anything but the time are left out, since they may never be meant to happen.
    """
    built = {index for index, plot in enumerate(plan.plots) if plot.starting_level}
    copies = Counter(plan.plots[index].kind for index in built)
    gold = scenario.starting_gold + math.fsum(one.gold for one in scenario.level.grants)
    income = _HERO_TAXES + math.fsum(
        _income(scenario, plot.kind) * plot.starting_level for plot in plan.plots
    )
    steps = [
        order
        for order in plan.orders
        if order.action in ("build", "upgrade", "research")
        and not order.done_at_start
        and (order.action == "research" or order.level > plan.plots[order.subject].starting_level)
        and all(one.quantity == "minute" for one in order.step.conditions)
    ]
    minute, paid = 0.0, 0
    for order in sorted(steps, key=_earliest_minute):
        kind = "" if order.action == "research" else plan.plots[order.subject].kind
        price = _price(scenario, order, kind, copies[kind])
        wait = max(0, (price - gold) / income, _earliest_minute(order) - minute)
        minute, gold = minute + wait, gold + wait * income - price
        if 60 * minute >= scenario.deadline:
            yield f"it has the gold and the time for about {paid} of its {counted(len(steps), 'purchase')}"
            return
        paid, income = paid + 1, income + (_income(scenario, kind) if kind else 0)
        copies[kind] += order.action == "build"


def _price(scenario: Setup, order: Order, kind: str, copies: int) -> float:
    if order.action == "research":
        return list(scenario.research.values())[order.subject].gold
    row = scenario.buildings[kind]
    if order.action == "upgrade":
        return row.upgrades[order.level - 2]
    return row.gold * (1 + scenario.economy.copy_markup * copies * (row.use != "decoration"))


def _income(scenario: Setup, kind: str) -> float:
    """Return the gold a minute from one level of a building. A caravan is taken to be on a road."""
    row = scenario.buildings[kind]
    trade = 60 * row.trade.pay / row.trade.every if row.trade else 0
    return trade + (30 * row.caravan.pay * row.caravan.speed * scenario.workers.road if row.caravan else 0)
