"""The record that holds a battle, and the bookkeeping of who is where and whose turn it is."""

import numpy as np

from balance.core.compile import Record, inlined_rule, rule
from balance.games.colony.engine.pack import POST, SETTINGS
from balance.games.colony.engine.population import POPULATION
from balance.games.colony.rules import guards, raiders
from balance.games.colony.rules.level import MAX_CITIZENS, MAX_PLAYERS

STEP_TICKS = 10
COLONY_TICK = 500
WHEEL_STEPS = 128
NO_HEALTH = 1e-9  # five capped hits must kill, whatever the rounding

# The scenario's limits bound all of these. A cap of 400 gives 20 groups of 21. A ship's spawners are
# gone after 2 × its size + 10 deaths, and at most 30 more raiders are alive by then. Where kills break
# no spawners there is no such bound, and new raiders take the slots of the dead.
MAX_GROUPS = 20
MAX_RAIDERS = MAX_GROUPS * (2 * 21 + 10 + 30)
MAX_DEFENDERS = MAX_CITIZENS + MAX_PLAYERS
MAX_EVENTS = MAX_CITIZENS + MAX_GROUPS * (10 + 4)
COURSE_MEASURES, MAX_COURSE = 9, 50_000
COURSE_ROOM = MAX_COURSE + 2 * MAX_GROUPS * COURSE_MEASURES  # room for two more full sets of measures

NOBODY = 0  # unit 0 is never used
FIRST_RAIDER = 1 + MAX_DEFENDERS
DEFENDERS, RAIDERS = range(2)
ARROW, MELEE = range(2)  # the values of a unit's `melee` flag
DEAD, FIGHTING, FLEEING, AWAY, AT_POST, MARCHING, STRAY, UNLOADED, GONE = range(9)
"""A unit's states. An `AWAY` defender is resting or respawning, and one `AT_POST` can be called to a fight.
A `DEAD` raider becomes `GONE` once it is off the timing wheel, after which its index can be reused."""
INVULNERABLE = 1e9  # a value of `worst_hit` that no hit exceeds

OUTCOMES = ("beaten", "retreat", "ship_destroyed", "expired", "mercy", "aborted", "unfinished")
BEATEN, RETREAT, SHIP_DESTROYED, EXPIRED, MERCY, ABORTED, UNFINISHED = range(7)
LANDED, CITIZEN_DIED, GLOWING, SPAWNER_BROKE, GROUP_ENDED = range(5)

UNIT = np.dtype(
    [
        ("health", "f8"),
        ("max_health", "f8"),
        ("fixed_damage", "f8"),
        ("damage", "f8"),
        ("piercing", "f8"),  # the share of its hit that ignores armour
        ("armour", "f8"),
        ("softness", "f8"),
        # What the hot loop would otherwise work out from `kind` and `state`, with a branch each time.
        ("accuracy", "f8"),  # the chance that its own strike is on target
        ("hittable", "f8", 2),  # the chance that an on-target attack hits it, by ARROW and MELEE
        ("mounted", "f8", 2),  # a rider's multiplier on damage before the cap, by ARROW and MELEE
        ("unprotected", "f8", 2),  # the share of damage that Protection lets through, likewise
        ("shield_share", "f8"),
        ("damage_share", "f8"),  # the share of a capped hit that it takes; under 1 for a fleeing guard
        ("flees_at", "f8"),  # the health under which a guard runs for home
        ("taunt", "f8"),  # the threat that each of a guard's strikes adds beyond its damage
        ("threat_lead", "f8"),  # how much more threat a raider's target has than its other attackers
        ("worst_hit", "f8"),  # the largest hit that it has taken in this step
        ("due", "u4"),  # the tick of its next turn
        ("safe_until", "u4"),  # before this tick, a hit deals only its excess over `worst_hit`
        ("timer", "u4"),  # when a raider dies of age, or a defender last left a fight
        ("interval", "u2"),
        ("visit", "u2"),  # a generation counter: it rises on leaving a fight, so attackers lose their target
        ("target_visit", "u2"),  # the target's `visit` when it was chosen
        ("target", "u2"),
        ("crowd", "u2"),  # melee attackers round it
        ("next", "u2"),  # the next unit due in the same step
        ("seat", "u2"),  # its index in a roster's `members`
        ("post", "u2"),
        ("group", "u1"),
        ("kind", "u1"),  # a job or a role
        ("state", "u1"),
        ("melee", "u1"),
    ],
    align=True,
)
ROSTER = np.dtype([("count", "i8"), ("members", "u2", MAX_DEFENDERS)], align=True)
GROUP = np.dtype(
    [
        *((name, "i8") for name in ("tribe", "announced", "start", "alive", "strays", "deaths")),
        *((name, "i8") for name in ("spawners", "deaths_per_spawner")),
        ("marching", "i8"),
        ("isolation", "f8"),  # multiplies the wait for each further defender, once the raiders have met one
        ("breached_at", "i8"),  # the tick from which walls and doors no longer keep it from civilians
        ("next_call", "i8"),  # the tick at which the next defender is called to this landing's fight
        *((name, "?") for name in ("by_ship", "running", "glowing", "has_met")),
        ("raiders", ROSTER),  # those in the fight
        ("defenders", ROSTER),
    ],
    align=True,
)
NO_JOB, NO_ROLE = guards.CIVILIAN + 1, len(raiders.ROLES)
"""The ledger's row for traps, and its column for deaths that no raider caused."""
LEDGER = np.dtype(
    [(name, "f8", (NO_JOB + 1, NO_ROLE + 1)) for name in ("dealt", "taken", "deaths")], align=True
)
"""A run's totals, by the defender's job and the raider's role. No rule reads them."""
EVENT = np.dtype([(name, "i8") for name in ("tick", "kind", "group", "detail")], align=True)
STAGE = np.dtype(
    [
        *((name, "i8") for name in ("horde", "landings", "day")),  # a horde of 0 stages nothing
        ("modifier", "f8"),
        ("tribes", "i8", MAX_GROUPS),
        ("by_ship", "u1", MAX_GROUPS),
    ],
    align=True,
)
"""A recorded raid to simulate again, with the colony as it was on `day` of its growth."""
FITTED = ("response_seconds", "march_seconds", "find_seconds", "isolation_spread", "raid_spread")
DRAWN = np.dtype([(name, "f8") for name in (*FITTED, "exposure", "effort")], align=True)
"""What a run draws before it starts: the fitted values, and its colony's exposure and players' effort."""
BATTLE = np.dtype(
    [
        ("rng_state", "u8"),
        *((name, "i8") for name in ("now", "level", "breach_ticks", "outcome", "wind_up")),
        *((name, "i8") for name in ("group_count", "running", "defender_count", "searchers", "event_count")),
        *((name, "i8") for name in ("guard_count", "player_count")),
        *((name, "i8") for name in ("spawned", "slots", "killed", "tomes", "weapons")),
        *((name, "i8") for name in ("guards_lost", "civilians_lost", "player_deaths", "player_kills")),
        *((name, "f8") for name in ("modifier", "losses", "loss_share", "find_chance", "critical_chance")),
        ("call_ticks", "f8"),  # the mean wait between calls to a fight, at an isolation of 1
        ("responders", "f8"),  # the guards, and the players weighted by their effort
        ("chase_share", "f8"),  # at this raid's modifier
        ("contact", "f8", 2),  # the share of attacks that land, by whether the raider is being knocked back
        ("drawn", DRAWN),
        ("civilians_placed", "?"),
        ("ledger", LEDGER),
        ("stage", STAGE),
        ("settings", SETTINGS),
        ("people", POPULATION),
        ("research", guards.RESEARCH),  # as far as a growing colony has come
        ("recruit", POST),  # the guard being equipped
        ("wheel", "u2", (2, WHEEL_STEPS)),  # for each side and step, the first unit due
        ("civilians", ROSTER),
        ("groups", GROUP, MAX_GROUPS),
        ("units", UNIT, FIRST_RAIDER + MAX_RAIDERS),
        ("recording", "?"),
        ("noted", "i8", (MAX_GROUPS, COURSE_MEASURES)),  # each of `course.MEASURES`, as last logged
        ("events", EVENT, MAX_EVENTS + COURSE_ROOM),
    ],
    align=True,
)


@inlined_rule
def wheel_slot(tick: int) -> int:
    """Give a tick's slot in the timing wheel, a circular array with a linked list of units for each step."""
    return int(np.uint32(tick) // np.uint32(STEP_TICKS)) & (WHEEL_STEPS - 1)  # unsigned division is cheaper


@inlined_rule
def schedule(battle: Record, side: int, index: int) -> None:
    """Queue a unit on the timing wheel for its `due` tick. If that is over a lap away, it is requeued each lap."""
    unit = battle.units[index]
    slot = wheel_slot(unit.due)
    unit.next, battle.wheel[side, slot] = battle.wheel[side, slot], index


@inlined_rule
def enter(battle: Record, roster: Record, index: int) -> None:
    """Add a unit to a roster, and mark it as fighting."""
    unit = battle.units[index]
    unit.state, unit.seat, unit.crowd = FIGHTING, roster.count, 0
    roster.members[roster.count] = index
    roster.count += 1


@inlined_rule
def leave(battle: Record, roster: Record, unit: Record, state: int) -> None:
    """Remove a unit from a roster and give it a new `state`. It loses its target, and its attackers lose theirs."""
    roster.count -= 1
    last = roster.members[roster.count]
    roster.members[unit.seat], battle.units[last].seat = last, unit.seat
    unit.state = state
    unit.visit += 1
    drop_target(battle, unit)


@inlined_rule
def stand_ground(battle: Record, unit: Record) -> None:
    """Set the hit chances, damage share and flight threshold of a defender who is not fleeing."""
    is_player = unit.kind == guards.PLAYER
    avoided = battle.settings.players.dodge if is_player else guards.ignore_chance(unit.kind, battle.research)
    unit.hittable[ARROW] = unit.hittable[MELEE] = 1 - avoided
    unit.damage_share = 1.0
    retreats = not is_player and battle.research.retreat > 0
    unit.flees_at = guards.LOW_HEALTH * unit.max_health if retreats else 0.0


@inlined_rule
def take_flight(battle: Record, unit: Record) -> None:
    """Mark a guard or civilian as fleeing, and set its hit chances and damage share accordingly."""
    reached = 1 - guards.ignore_chance(unit.kind, battle.research)
    unit.state = FLEEING
    unit.hittable[ARROW] = reached
    unit.hittable[MELEE] = battle.chase_share * reached
    if unit.kind != guards.CIVILIAN:
        unit.damage_share = 1 - battle.research.effect.fleeing


@inlined_rule
def has_target(battle: Record, unit: Record) -> bool:
    return bool(battle.units[unit.target].visit == unit.target_visit)


@inlined_rule
def forget_target(unit: Record) -> None:
    unit.target, unit.target_visit = NOBODY, 1  # nobody's visit stays 0


@inlined_rule
def drop_target(battle: Record, unit: Record) -> None:
    if has_target(battle, unit):
        battle.units[unit.target].crowd -= unit.melee
    forget_target(unit)


@rule
def log_event(battle: Record, kind: int, group: int, detail: int) -> None:
    event = battle.events[battle.event_count]
    event.tick, event.kind, event.group, event.detail = battle.now, kind, group, detail
    battle.event_count += 1
