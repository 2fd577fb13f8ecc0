"""Who attacks whom: defenders choose at random, and raiders by threat."""

import numpy as np

from balance.core.compile import Record, inlined_rule
from balance.core.rng import draw, draw_below
from balance.games.colony.engine import state
from balance.games.colony.rules import raiders


@inlined_rule
def _has_room(battle: Record, attacker: Record, target: Record) -> bool:
    """Tell whether `attacker` can reach `target`. Only so many fit round it in melee, but shooters need no room."""
    return bool(np.int64(target.crowd + attacker.melee) <= battle.settings.battle.melee_room)


@inlined_rule
def _aim(battle: Record, attacker: Record, index: int) -> None:
    target = battle.units[index]
    attacker.target, attacker.target_visit = index, target.visit
    target.crowd += attacker.melee


@inlined_rule
def pick_at_random(battle: Record, unit: Record, roster: Record) -> bool:
    """Target a random member of the roster, or the next one with room round it. False if none has room."""
    if roster.count == 0:
        return False
    seat = np.uint32(draw_below(battle, roster.count))
    for _ in range(roster.count):
        if _has_room(battle, unit, battle.units[roster.members[seat]]):
            _aim(battle, unit, roster.members[seat])
            return True
        seat = np.uint32(seat + 1 if seat + 1 < roster.count else 0)
    return False


@inlined_rule
def pick_by_threat(battle: Record, raider: Record, roster: Record) -> bool:
    """Target the defender with the highest starting threat among those with room. False if none has room."""
    chosen, highest = state.NOBODY, 0.0
    for seat in range(roster.count):
        defender = battle.units[roster.members[seat]]
        if _has_room(battle, raider, defender):
            threat = raiders.starting_threat(draw(battle), defender.health / defender.max_health)
            # Branch-free, because a new maximum among random values cannot be predicted.
            chosen += (int(roster.members[seat]) - chosen) * int(threat > highest)
            highest = max(highest, threat)
    if chosen == state.NOBODY:
        return False
    _aim(battle, raider, chosen)
    raider.threat_lead = highest
    return True


@inlined_rule
def provoke(battle: Record, raider: Record, attacker: int, threat: float) -> None:
    """Add to an attacker's threat, and turn the raider on it if it now leads.

    The mod keeps a threat for every attacker. We keep only the target's lead over all the others together.
    """
    # Branch-free, because a mispredicted branch costs more than the arithmetic that it would skip.
    engaged = state.has_target(battle, raider)
    raider.threat_lead = raider.threat_lead * engaged + threat * (
        2 * (engaged & (raider.target == attacker)) - 1
    )
    if raider.threat_lead < 0 and _has_room(battle, raider, battle.units[attacker]):
        state.drop_target(battle, raider)
        _aim(battle, raider, attacker)
        raider.threat_lead = -raider.threat_lead
