"""From a build order in words to plots round the castle and the purchases that fill them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

from balance.core.errors import brief, suggest
from balance.scenario.validation import Conflict

if TYPE_CHECKING:
    from balance.games.kingdom.scenario.model import Kingdom

BLADES = "poisoned_blades"
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_STEP = re.compile(r"(upgrade +)?(\w+)(?: +at +([-+]?\d{1,4}(?:\.\d+)?) *, *([-+]?\d{1,4}(?:\.\d+)?))?")
Spot = tuple[float, float]


@dataclass
class Plot:
    """Ground kept for one building, in tiles east and north of the castle. Level 0 is empty."""

    kind: str
    spot: Spot
    starting_level: int = 0
    planned_level: int = 1


@dataclass(frozen=True)
class Purchase:
    """Bringing a plot to a level, or buying poisoned blades there."""

    plot: int
    level: int
    blades: bool = False


@dataclass
class Plan:
    """Plot 0 is the castle's."""

    plots: list[Plot]
    purchases: list[Purchase] = field(default_factory=list)
    starts_with_blades: bool = False


def plan_town(scenario: "Kingdom", strategy: str) -> Plan:
    """The level's town, followed by a strategy's build order less what the level forbids."""
    level = scenario.level
    plan = Plan([Plot("castle", (0.0, 0.0), planned_level=level.castle_level)])
    orders = {"level.town": level.town, f"strategies.{strategy}.build": scenario.strategies[strategy].build}
    taken = [spot for key, steps in orders.items() for step in steps if (spot := read_step(step, key)[2])]
    for key, steps in orders.items():
        for step in steps:
            _add_step(scenario, plan, step, key, taken)
        if key == "level.town":
            plan.starts_with_blades = any(purchase.blades for purchase in plan.purchases)
            plan.purchases = [one for one in plan.purchases if scenario.allows(plan.plots[one.plot].kind)]
            for plot in plan.plots:
                plot.starting_level = plot.planned_level
    return plan


def read_step(step: str, key: str) -> tuple[bool, str, Spot | None]:
    """Whether it is an upgrade, of what, and where."""
    match = _STEP.fullmatch(step.strip().lower())
    if not match or (match[1] and match[3]):
        raise Conflict(
            f"{key}: cannot read {brief(step)}. Write `NAME`, `NAME at X,Y` or `upgrade NAME`.", key
        )
    return bool(match[1]), match[2], (float(match[3]), float(match[4])) if match[3] else None


def _add_step(scenario: "Kingdom", plan: Plan, step: str, key: str, taken: list[Spot]) -> None:
    upgrade, kind, spot = read_step(step, key)
    needed = "thieves_guild" if kind == BLADES else kind
    if needed not in scenario.buildings:
        advice = suggest(kind, [*scenario.buildings, BLADES])
        raise Conflict(f"{key}: unknown building {brief(kind)}. {advice}", key)
    if key != "level.town" and kind != "castle" and not scenario.allows(needed):
        return
    copies = [index for index, plot in enumerate(plan.plots) if plot.kind == needed]
    if kind == BLADES:
        upgraded = [index for index in copies if plan.plots[index].planned_level >= 2]
        if not upgraded:
            raise Conflict(f"{key}: {BLADES} must come after `upgrade thieves_guild`.", key)
        plan.purchases.append(Purchase(upgraded[0], 2, blades=True))
    elif upgrade:
        _add_upgrade(scenario, plan, kind, copies, key)
    elif scenario.buildings[kind].use == "castle":
        raise Conflict(f"{key}: a kingdom has one castle. Did you mean `upgrade castle`?", key)
    else:
        if spot is None:
            spot = next(one for one in _spots(scenario, plan, kind) if _is_free(scenario, one, taken))
            taken.append(spot)
        _check_spot(scenario, plan, kind, spot, key)
        plan.purchases.append(Purchase(len(plan.plots), 1))
        plan.plots.append(Plot(kind, spot))


def _add_upgrade(scenario: "Kingdom", plan: Plan, kind: str, copies: list[int], key: str) -> None:
    """Upgrade the lowest copy. With all at the top there is nothing to do: a level may start them there."""
    if not copies:
        raise Conflict(f"{key}: `upgrade {kind}` comes before any {kind} is built.", key)
    if not scenario.buildings[kind].upgrades:
        raise Conflict(f"{key}: {kind} has no upgrades.", key, f"buildings.{kind}.upgrades")
    index = min(copies, key=lambda one: plan.plots[one].planned_level)
    plot = plan.plots[index]
    if plot.planned_level <= len(scenario.buildings[kind].upgrades):
        plot.planned_level += 1
        plan.purchases.append(Purchase(index, plot.planned_level))


def _spots(scenario: "Kingdom", plan: Plan, kind: str) -> Iterator[Spot]:
    """A spiral outwards from the nearest allowed ring, on which successive buildings face different ways."""
    caravan = scenario.buildings[kind].caravan
    nearest = max(scenario.castle.clearance, caravan.nearest if caravan else 0)
    for attempt in count():
        angle = _GOLDEN_ANGLE * (len(plan.plots) - 1 + attempt)
        yield (nearest + attempt / 4) * math.cos(angle), (nearest + attempt / 4) * math.sin(angle)


def _is_free(scenario: "Kingdom", spot: Spot, taken: list[Spot]) -> bool:
    return all(math.dist(spot, other) >= scenario.castle.spacing for other in taken)


def _check_spot(scenario: "Kingdom", plan: Plan, kind: str, spot: Spot, key: str) -> None:
    caravan = scenario.buildings[kind].caravan
    nearest = max(scenario.castle.clearance, caravan.nearest if caravan else 0)
    where = f"{key}: {kind} at {spot[0]:.4g},{spot[1]:.4g}"
    if math.hypot(*spot) < nearest - 1e-9:
        raise Conflict(f"{where} must stand at least {nearest:g} tiles from the castle.", key)
    if not _is_free(scenario, spot, [plot.spot for plot in plan.plots[1:]]):
        raise Conflict(f"{where} is within {scenario.castle.spacing:g} tiles of another building.", key)
    check_on_map(scenario, spot, where, key)


def check_on_map(scenario: "Kingdom", spot: Spot, where: str, key: str) -> None:
    """The castle may lie as near as a quarter of the map's side to its edge."""
    room = scenario.map.size / 4
    if max(map(abs, spot)) >= room:
        raise Conflict(f"{where} may fall off the map: keep within {room:g} tiles each way.", key, "map.size")
