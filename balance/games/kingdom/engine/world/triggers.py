"""A level's triggers: waves, grants, bounties and reveals that fire once, on a time, a condition or each other."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill, listing, record
from balance.games.kingdom.engine.heroes.bounties import find_bounty, has_room_for_bounty, place_bounty
from balance.games.kingdom.engine.heroes.exploring import find_lairs, reveal
from balance.games.kingdom.engine.monsters.raids import send_wave
from balance.games.kingdom.engine.town.economy import create_gold, crown_gains
from balance.games.kingdom.engine.world.bookkeeping import Income, log_event
from balance.games.kingdom.engine.world.conditions import CONDITIONS, conditions_hold, pack_conditions
from balance.games.kingdom.engine.world.enums import FAR, NEVER, BountyKind, LogKind, MarchTarget
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.units import length
from balance.games.kingdom.rules.clock import ticks
from balance.games.kingdom.rules.limits import LONGEST_LIST, MAX_WAVES
from balance.games.kingdom.scenario.level import FreeBounty, Grant, Reveal, Wave
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup
from balance.games.kingdom.scenario.steps import read_conditions

_ACTIONS = (Wave, Grant, FreeBounty, Reveal)
_WAVE, _GRANT, _BOUNTY, _REVEAL = range(len(_ACTIONS))
_MAX_TRIGGERS = len(_ACTIONS) * MAX_WAVES
# fmt: off
_TRIGGER = record(
    action=int, after=int, delay=int, conditions=CONDITIONS, placed=bool, x=float, y=float,
    gold=float, radius=float, lair=int, party=int, aim=int, monsters=listing(int, LONGEST_LIST),
)
# fmt: on


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    triggers, monsters = scenario.level.triggers(), list(scenario.monsters)
    ids = [trigger.id for _, trigger in triggers]
    world.triggers.count = len(triggers)
    for target, (key, trigger) in zip(world.triggers.items, triggers, strict=False):
        target.action, target.delay = _ACTIONS.index(type(trigger)), ticks(trigger.second or 0)
        target.after = ids.index(trigger.after) if trigger.after else NONE
        pack_conditions(target.conditions, read_conditions(trigger.when or "", key), scenario)
        spot, lair = getattr(trigger, "at", None), getattr(trigger, "lair", None)
        target.placed, (target.x, target.y) = bool(spot), spot or (0, 0)
        target.gold, target.radius = getattr(trigger, "gold", 0), getattr(trigger, "radius", 0)
        target.lair = list(scenario.lairs).index(lair) if lair else NONE
        if isinstance(trigger, Wave):
            target.party, target.aim = scenario.wave_size(trigger), MarchTarget[trigger.target.upper()]
            fill(target.monsters, [monsters.index(name) for name in trigger.monsters])


SYSTEM = System(
    setup=dict(triggers=listing(_TRIGGER, _MAX_TRIGGERS)),
    run=dict(next_trigger=int, fired=(record(done=bool, tick=int), _MAX_TRIGGERS)),
    pack=_pack,
)


@rule
def fire_triggers(world: Record) -> None:
    """Fire every trigger that is due. A chain with no delays fires within one second, however it is ordered."""
    while world.tick >= world.next_trigger:
        world.next_trigger = NEVER
        for index in range(world.triggers.count):
            trigger = world.triggers.items[index]
            if world.fired[index].done or (trigger.after != NONE and not world.fired[trigger.after].done):
                continue
            due = trigger.delay + (0 if trigger.after == NONE else world.fired[trigger.after].tick)
            if world.tick >= due and conditions_hold(world, trigger.conditions):
                world.fired[index].done, world.fired[index].tick, world.next_trigger = True, world.tick, 0
                _fire(world, trigger, index)
            else:
                world.next_trigger = min(world.next_trigger, max(due, world.tick + 1))


@inlined_rule
def _fire(world: Record, trigger: Record, index: int) -> None:
    if trigger.action == _WAVE:
        send_wave(world, trigger, index)
    elif trigger.action == _GRANT:
        crown_gains(world, create_gold(world, trigger.gold), Income.GRANTS)
        log_event(world, LogKind.GRANT, NONE, NONE, int(trigger.gold), 0.0, 0.0)
    elif trigger.action == _REVEAL:
        log_event(world, LogKind.REVEAL, NONE, NONE, int(trigger.radius), trigger.x, trigger.y)
        reveal(world, trigger.x, trigger.y, trigger.radius)
    else:
        _post_free_bounty(world, trigger)


@inlined_rule
def _post_free_bounty(world: Record, trigger: Record) -> None:
    """Post the level's bounty, or add it to the one on its lair. With no such lair standing, nothing happens."""
    target, least, x, y, index = NONE, FAR, trigger.x, trigger.y, NONE
    for place in range(0 if trigger.placed else world.lair_count):
        lair = world.lairs[place]
        if lair.standing and lair.kind == trigger.lair and length(lair.x, lair.y) < least:
            target, least, x, y = place, length(lair.x, lair.y), lair.x, lair.y
    if target != NONE:
        find_lairs(world, x, y, 0.0, NONE)
        index = find_bounty(world, BountyKind.LAIR, target)
    if index == NONE and not ((trigger.placed or target != NONE) and has_room_for_bounty(world)):
        return
    kind = BountyKind.EXPLORE if trigger.placed else BountyKind.LAIR
    bounty = place_bounty(world, kind, target, x, y) if index == NONE else world.posted[index]
    bounty.gift += create_gold(world, trigger.gold)
    bounty.reward, bounty.lapses = bounty.reward + trigger.gold, NEVER
    log_event(world, LogKind.FREE_BOUNTY, target, kind.value, int(trigger.gold), x, y)
