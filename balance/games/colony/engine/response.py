"""How defenders reach a fight: one at a time, as a Poisson process whose rate depends on where the fight is."""

import math

import numpy as np

from balance.core.compile import Record, inlined_rule, rule
from balance.core.portable import cos_sin, exp, log
from balance.core.rng import draw, draw_below, draw_exponential
from balance.games.colony.engine import defenders, state
from balance.games.colony.rules.calendar import TICKS_PER_SECOND

_NEVER = 2**30  # ticks
_WAITS = np.array([-log((nth + 0.5) / 512) for nth in range(512)])
"""Quantiles of the standard exponential distribution. Looking one up is faster than taking a logarithm."""


@rule
def set_call_rate(battle: Record) -> None:
    """Draw this raid's exposure, and work out how often one of the mustered defenders is called to a fight."""
    drawn = battle.drawn
    exposure = drawn.exposure * _draw_log_normal(battle, drawn.raid_spread)
    battle.responders = battle.guard_count + battle.player_count * drawn.effort
    each = drawn.response_seconds * TICKS_PER_SECOND * exposure
    battle.call_ticks = each / battle.responders if battle.responders > 0 else math.inf


@rule
def _draw_log_normal(battle: Record, spread: float) -> float:
    """Draw a factor with a median of 1, by the Box-Muller transform."""
    radius = math.sqrt(draw_exponential(battle, 2.0))
    return exp(spread * radius * cos_sin(draw(battle))[0])


@inlined_rule
def _ticks_to_next_call(battle: Record, group: Record) -> int:
    return 1 + int(min(_NEVER, _WAITS[draw_below(battle, len(_WAITS))] * battle.call_ticks * group.isolation))


@rule
def roam(battle: Record, group: Record) -> None:
    """Set a landing's raiders wandering from hut to hut, until they meet a defender somewhere else."""
    group.has_met, group.isolation = False, 1.0
    group.next_call = battle.now + _ticks_to_next_call(battle, group)


@rule
def cry_for_help(battle: Record, group: Record) -> None:
    """End an encounter's isolation. A guard's call carries 30 blocks, but a civilian's carries 300."""
    if group.isolation > 1:
        group.isolation = 1.0
        group.next_call = battle.now + _ticks_to_next_call(battle, group)


@inlined_rule
def call_defender(battle: Record, number: int) -> None:
    """Call a random guard or player to a landing's fight. Only one who is at its post comes.

    The first to come starts an encounter, whose isolation says how far off further help is. Half of all
    encounters are within earshot of it.
    """
    group, place = battle.groups[number], draw(battle) * battle.responders
    index = 1 + int(place)
    if place >= battle.guard_count:
        index = 1 + battle.guard_count + draw_below(battle, battle.player_count)
    unit = battle.units[index]
    if unit.state == state.AT_POST:
        defenders.heal(battle, unit, battle.now - unit.timer)
        unit.group, unit.due = number, battle.now + state.STEP_TICKS
        state.enter(battle, group.defenders, index)
        state.schedule(battle, state.DEFENDERS, index)
        if not group.has_met:
            group.has_met = True
            group.isolation = max(1.0, _draw_log_normal(battle, battle.drawn.isolation_spread))
    group.next_call += _ticks_to_next_call(battle, group)
