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
    """Draw this raid's exposure, and set the mean wait between calls of a defender to a fight.

    Exposure is a multiplier on the defenders' response time, which stands for terrain and layout.
    """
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
    """End a group's encounter, if it has one, and draw when its wandering raiders next meet a defender."""
    group.has_met, group.isolation = False, 1.0
    group.next_call = battle.now + _ticks_to_next_call(battle, group)


@rule
def cry_for_help(battle: Record, group: Record) -> None:
    """Reset an encounter's isolation to 1, because a civilian's cry carries 300 blocks and a guard's only 30."""
    if group.isolation > 1:
        group.isolation = 1.0
        group.next_call = battle.now + _ticks_to_next_call(battle, group)


@inlined_rule
def call_defender(battle: Record, number: int) -> None:
    """Call a random guard or player to a group's fight. The call is lost unless that defender is at its post.

    The first to arrive starts an encounter and draws its isolation, a multiplier on the wait for further defenders.
    It is log-normal with a floor at its median of 1, so half of all encounters have no extra wait.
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
