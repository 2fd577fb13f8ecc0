"""The moves on offer, as scenarios."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from balance.core.errors import InputError, brief
from balance.game import Changes
from balance.game.registry import game_of
from balance.scenario.model import Parameter, Scenario, show_value

Offer = Callable[[Any], Changes | None]
_STEP = 0.1
_ORIGIN = "advice"


def offered(scenario: Scenario, offer: Offer) -> dict[str, Scenario]:
    """Apply each move. One that changes nothing, repeats another or breaks a rule of the scenario is left out."""
    moves = offer(scenario)
    moves = dict(_parameter_steps(scenario)) if moves is None else moves
    if not isinstance(moves, Mapping) or not all(isinstance(values, Mapping) for values in moves.values()):
        raise InputError(
            f"Moves are a dict of names, each with a dict of keys and values, not {brief(moves)}."
        )
    found: dict[str, tuple[str, Scenario]] = {}
    refusals = []
    for name, values in moves.items():
        try:
            after = scenario.changed(values, _ORIGIN)
        except InputError as error:
            refusals.append(f"{name}: {error}")
        else:
            found.setdefault(after.fingerprint(), (str(name), after))
    if refusals and not found:
        raise InputError(f"No move can be made. {refusals[0]}")
    found.pop(scenario.fingerprint(), None)
    return dict(found.values())


def _parameter_steps(scenario: Scenario) -> Iterator[tuple[str, dict[str, Any]]]:
    """For a game with no moves of its own: one step either way in each chosen parameter but the horizon."""
    for one in scenario.parameters():
        if one.declared.source == "chosen" and one.key != game_of(scenario).horizon:
            for value in _neighbours(one):
                yield f"Set {one.key} to {show_value(value)}", {one.key: value}


def _neighbours(parameter: Parameter) -> list[Any]:
    value, declared = parameter.value, parameter.declared
    if declared.choices or isinstance(value, bool):
        return list(declared.choices) or [not value]
    if not isinstance(value, int | float):
        return []
    low, high = declared.limits or (value - abs(value), value + abs(value))
    step = _STEP * min(high - low, 10 * abs(value) or high - low)
    step = step if isinstance(value, float) else max(1, round(step))
    ends = [round(value + sign * step, 9) for sign in (1, -1)]
    return [min(high, max(low, end)) for end in ends] if declared.limits else ends
