"""Turning a build order's text into building plots and the orders that the engine follows."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from balance.core.errors import brief, suggest
from balance.games.kingdom.scenario.layout import Footprint, lay_out
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.steps import Condition, Spot, Step, read_step
from balance.scenario.validation import Conflict

Action = Literal["build", "upgrade", "research", "road", "bounty", "explore", "warn", "scout"]
_TOWN = "level.town"
_FLAGS: dict[str, Action] = {"bounty": "bounty", "explore": "explore", "warn": "warn", "scout": "scout"}


@dataclass
class Plot:
    """The site reserved for one building, in tiles east and north of the castle. Level 0 means not yet built."""

    kind: str
    key: str
    asked: Spot | None
    spot: Spot = (0.0, 0.0)
    starting_level: int = 0
    planned_level: int = 1
    beside: int | None = None


@dataclass(frozen=True)
class Order:
    """One step for the engine. `subject` is the index of a plot, or a row of the research table."""

    action: Action
    step: Step
    subject: int = 0
    level: int = 1
    done_at_start: bool = False


@dataclass
class Plan:
    """The plots and orders of a scenario. Plot 0 is the castle."""

    plots: list[Plot]
    orders: list[Order] = field(default_factory=list)

    def moved(self) -> list[Plot]:
        return [plot for plot in self.plots if plot.asked and plot.spot != plot.asked]


def plan_town(scenario: Setup) -> Plan:
    """Plan the level's starting town, and then the strategy's build order without the buildings that are forbidden."""
    plan = Plan([Plot("castle", _TOWN, None, planned_level=scenario.level.castle_level)])
    for text in scenario.level.town:
        _add_step(scenario, plan, read_step(text, _TOWN), _TOWN)
    for plot in plan.plots:
        plot.starting_level = plot.planned_level
    key = f"strategies.{scenario.strategy_id}.build"
    steps = [read_step(text, key) for text in scenario.strategy.build]
    for step in _adapted(scenario, plan, steps) if scenario.strategy.adapts else steps:
        _add_step(scenario, plan, step, key)
    footprints = tuple(_footprint(scenario, plot) for plot in plan.plots[1:])
    for plot, spot in zip(plan.plots[1:], lay_out(footprints, scenario.castle.spacing), strict=True):
        plot.spot = spot
    return plan


def _adapted(scenario: Setup, plan: Plan, steps: list[Step]) -> Iterator[Step]:
    """Fit a build order to a level: skip what already stands, and find stand-ins for forbidden buildings."""
    standing = Counter(plot.kind for plot in plan.plots)
    stand_ins = {
        row.based_on: name
        for name, row in scenario.buildings.items()
        if row.based_on and scenario.allows(name) and not scenario.allows(row.based_on)
    }
    for step in steps:
        name = stand_ins.get(step.name, step.name)
        if standing[name] and not (step.verb or step.beside or step.spot):
            standing[name] -= 1
        elif step.verb != "upgrade" or name not in scenario.buildings or scenario.buildings[name].upgrades:
            yield replace(step, name=name)


def check_conditions(scenario: Setup, conditions: Iterable[Condition], key: str) -> None:
    """Refuse a condition that names an unknown building, lair or monster."""
    for one in conditions:
        noun = "building" if one.quantity == "built" else "lair or monster"
        if one.subject not in ("any", *(known := subjects(scenario, one.quantity))):
            raise Conflict(f"{key}: unknown {noun} {brief(one.subject)}. {suggest(one.subject, known)}", key)


def subjects(scenario: Setup, quantity: str) -> list[str]:
    """List the ids that a condition can name: buildings for `built`, and lairs and then monsters for `seen`."""
    return [*scenario.buildings] if quantity == "built" else [*scenario.lairs, *scenario.monsters]


def _add_step(scenario: Setup, plan: Plan, step: Step, key: str) -> None:
    name = step.name
    check_conditions(scenario, step.conditions, key)
    if step.beside and not (name in scenario.buildings and step.beside in scenario.buildings):
        advice = suggest(step.beside if name in scenario.buildings else name, scenario.buildings)
        raise Conflict(f"{key}: `{name} beside {step.beside}` must name two buildings. {advice}", key)
    if step.gold is not None and (name in scenario.buildings or name not in ("bounty", "explore")):
        raise Conflict(f"{key}: only `bounty` and `explore` take a price, not {brief(name)}.", key)
    if step.verb == "research" or (name in scenario.research and name not in scenario.buildings):
        _add_research(scenario, plan, step, key)
    elif name in scenario.buildings:
        if key == _TOWN or name == "castle" or scenario.allows(name):
            (_add_upgrade if step.verb else _add_building)(scenario, plan, step, key)
    elif name == "road" and not step.verb:
        _add_road(scenario, plan, step, key)
    elif name in _FLAGS and key != _TOWN and not step.verb:
        _add_flag(scenario, plan, step, key)
    else:
        advice = suggest(name, [*scenario.buildings, *scenario.research, "road", *_FLAGS])
        raise Conflict(f"{key}: unknown building {brief(name)}. {advice}", key)


def _copies(plan: Plan, kind: str) -> list[int]:
    return [index for index, plot in enumerate(plan.plots) if plot.kind == kind]


def _add_building(scenario: Setup, plan: Plan, step: Step, key: str) -> None:
    if scenario.buildings[step.name].use == "castle":
        raise Conflict(f"{key}: a kingdom has one castle. Did you mean `upgrade castle`?", key)
    if step.spot:
        _check_spot(scenario, plan, step.name, step.spot, key)
    neighbours = _copies(plan, step.beside) if step.beside else []
    if step.beside and not neighbours:
        if key == _TOWN or scenario.allows(step.beside):
            raise Conflict(
                f"{key}: `{step.name} beside {step.beside}` comes before any {step.beside} is built.", key
            )
        return
    if scenario.allows(step.name):  # what a level starts with is rebuilt only if it may be
        plan.orders.append(Order("build", step, len(plan.plots)))
    plan.plots.append(Plot(step.name, key, step.spot, beside=neighbours[0] if neighbours else None))


def _add_upgrade(scenario: Setup, plan: Plan, step: Step, key: str) -> None:
    """Upgrade the lowest-level copy of a building. If all are at the top level, the step is skipped."""
    kind, copies = step.name, _copies(plan, step.name)
    if not copies:
        raise Conflict(f"{key}: `upgrade {kind}` comes before any {kind} is built.", key)
    if not scenario.buildings[kind].upgrades:
        raise Conflict(f"{key}: {kind} has no upgrades.", key, f"buildings.{kind}.upgrades")
    index = min(copies, key=lambda one: plan.plots[one].planned_level)
    plot = plan.plots[index]
    if plot.planned_level <= len(scenario.buildings[kind].upgrades):
        plot.planned_level += 1
        plan.orders.append(Order("upgrade", step, index, plot.planned_level))


def _add_research(scenario: Setup, plan: Plan, step: Step, key: str) -> None:
    name = step.name
    if name not in scenario.research or step.spot:
        advice = f"Write `research {name}`." if step.spot else suggest(name, scenario.research)
        raise Conflict(f"{key}: unknown research {brief(name)}. {advice}", key)
    row = scenario.research[name]
    if any(plan.plots[index].planned_level >= row.building_level for index in _copies(plan, row.building)):
        plan.orders.append(Order("research", step, list(scenario.research).index(name), 1, key == _TOWN))
    elif key == _TOWN or scenario.allows(row.building):
        needed = f"upgrade {row.building}" if row.building_level > 1 else row.building
        message = f"{key}: {name} must come after `{needed}`: it needs level {row.building_level}."
        raise Conflict(message, key)


def _add_road(scenario: Setup, plan: Plan, step: Step, key: str) -> None:
    """Add a road from the castle to every trading post planned so far."""
    if step.spot:
        raise Conflict(f"{key}: `road` takes no place: it runs to each trading post before it.", key)
    posts = [index for index, plot in enumerate(plan.plots) if scenario.buildings[plot.kind].caravan]
    if not posts and (key == _TOWN or scenario.allows("trading_post")):
        raise Conflict(f"{key}: `road` comes before any trading_post is built.", key)
    paved = {order.subject for order in plan.orders if order.action == "road"}
    plan.orders += [Order("road", step, index, 1, key == _TOWN) for index in posts if index not in paved]


def _add_flag(scenario: Setup, plan: Plan, step: Step, key: str) -> None:
    if step.name == "bounty" and (step.spot or step.gold is None):
        raise Conflict(f"{key}: write `bounty for GOLD`, to set the price of bounties on lairs.", key)
    if step.name != "bounty":
        check_on_map(scenario, step, key)
    plan.orders.append(Order(_FLAGS[step.name], step))


def _least_distance(scenario: Setup, kind: str, radius: float) -> float:
    caravan = scenario.buildings[kind].caravan
    return max(scenario.castle.clearance + radius, caravan.nearest if caravan else 0)


def _footprint(scenario: Setup, plot: Plot) -> Footprint:
    radius = scenario.buildings[plot.kind].size / 2
    beside = plot.beside - 1 if plot.beside else None  # the castle has no footprint, and all stand beside it
    return Footprint(radius, _least_distance(scenario, plot.kind, radius), plot.asked, beside)


def _check_spot(scenario: Setup, plan: Plan, kind: str, spot: Spot, key: str) -> None:
    """Refuse a spot that no building could use. A spot that is only too tight is accepted, and moved later."""
    where, spacing = f"{key}: {kind} at {spot[0]:.4g},{spot[1]:.4g}", scenario.castle.spacing
    if math.hypot(*spot) < (nearest := _least_distance(scenario, kind, 0)) - 1e-9:
        raise Conflict(f"{where} must stand at least {nearest:g} tiles from the castle.", key)
    if any(plot.asked and math.dist(spot, plot.asked) < spacing for plot in plan.plots):
        raise Conflict(f"{where} is within {spacing:g} tiles of another building.", key)
    check_on_map(scenario, Step(kind, spot=spot), key)


def check_on_map(scenario: Setup, step: Step, key: str) -> None:
    """Refuse a spot that may be off the map. The castle can be as near as a quarter of the side to an edge."""
    if step.spot is None:
        raise Conflict(f"{key}: say where, as in `{step.name} at 40,-25`.", key)
    room = scenario.map.size / 4
    if max(map(abs, step.spot)) >= room:
        where = f"{key}: {step.name} at {step.spot[0]:.4g},{step.spot[1]:.4g}"
        raise Conflict(f"{where} may fall off the map: keep within {room:g} tiles each way.", key, "map.size")
