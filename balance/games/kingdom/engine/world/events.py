"""Random events: drawing them, and starting and ending the one that is active."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, fill
from balance.core.rng import draw
from balance.games.kingdom.engine.heroes.exploring import forget_ground, remove_chest
from balance.games.kingdom.engine.monsters.lairs import is_used_up, open_lair, site_lair
from balance.games.kingdom.engine.monsters.spawning import draw_native, draw_rank, send_marching, spawn
from balance.games.kingdom.engine.world.bookkeeping import log_event
from balance.games.kingdom.engine.world.enums import NEVER, LogKind, Origin, Purpose, Source
from balance.games.kingdom.engine.world.event_effects import (
    affect_heroes,
    affect_town,
    leave_treasure,
    promote_monster,
)
from balance.games.kingdom.engine.world.fields import System, layout_of, pack_group, pack_table
from balance.games.kingdom.engine.world.streams import OCCASIONS, seed_rng
from balance.games.kingdom.engine.world.terrain import draw_land
from balance.games.kingdom.engine.world.units import wake_monsters
from balance.games.kingdom.rules.clock import SECOND
from balance.games.kingdom.rules.limits import MAX_ROWS
from balance.games.kingdom.scenario.events import Modifiers, RandomEvent
from balance.games.kingdom.scenario.parameters import Events
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

_EVENT = layout_of(RandomEvent, "kind")


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    monsters = list(scenario.monsters)
    pack_table(world.random_events, scenario.random_events, scenario)
    pack_group(world.ordinary, Modifiers(), scenario)
    for target, (name, row) in zip(world.random_events, scenario.random_events.items(), strict=False):
        target.weight *= name not in scenario.level.blocked_events
        if row.spawn and row.spawn.monsters:
            allowed = [monsters.index(one) for one in row.spawn.monsters if scenario.on_roster(one)]
            fill(target.spawn.monsters, allowed)
            target.spawn.present = bool(allowed)


SYSTEM = System(
    groups=dict(events=layout_of(Events)),
    setup=dict(random_events=(_EVENT, MAX_ROWS), ordinary=_EVENT["modifiers"]),
    run=dict(
        modifiers=_EVENT["modifiers"],
        **dict.fromkeys(
            ("event", "event_until", "forced_event", "next_draw", "waves_left", "next_event_wave"), int
        ),
    ),
    pack=_pack,
)
"""`modifiers` are those in force. `forced_event`, unless NONE, begins on the next second without a draw."""


@rule
def update_events(world: Record) -> None:
    """End the active event when it is over, draw the next, and send the active event's waves.

    Draws happen at fixed times, so that two scenarios with the same seed get the same events.
    """
    rules, chosen = world.events, world.forced_event
    on_the_grid = (
        world.tick >= max(rules.quiet, world.next_draw) and (world.tick - rules.quiet) % rules.every == 0
    )
    if chosen != NONE or (rules.enabled and on_the_grid):
        seed_rng(world, world.rng, Purpose.EVENT, world.tick)
        if chosen == NONE and draw(world.rng) < rules.chance:
            chosen = _draw_event(world, True)
        if chosen != NONE and world.random_events[chosen].redraws:
            log_event(world, LogKind.EVENT, chosen, NONE, 0, 0.0, 0.0)
            chosen = _draw_event(world, False)
    if world.tick >= world.event_until or chosen != NONE:
        _end_event(world)
    if chosen != NONE:
        _begin_event(world, chosen)
    if world.waves_left and world.tick >= world.next_event_wave:
        _send_wave(world, world.random_events[world.event])
    world.next_wild -= (world.modifiers.timers - 1) * SECOND


@rule
def _draw_event(world: Record, may_redraw: bool) -> int:
    total = 0.0
    for index in range(MAX_ROWS):
        total += world.random_events[index].weight * (may_redraw or not world.random_events[index].redraws)
    left = draw(world.rng) * total
    for index in range(MAX_ROWS):
        left -= world.random_events[index].weight * (may_redraw or not world.random_events[index].redraws)
        if left < 0:
            return index
    return NONE


@inlined_rule
def _end_event(world: Record) -> None:
    world.modifiers, world.event_until = world.ordinary, NEVER
    world.heroes_changed = world.monsters_appeared = True
    wake_monsters(world)
    for index in range(world.chest_slots):
        if world.loot[index].closed and world.loot[index].until != NEVER:
            remove_chest(world, world.loot[index])


@inlined_rule
def _begin_event(world: Record, index: int) -> None:
    event, rules = world.random_events[index], world.events
    world.event, world.event_until, world.forced_event = index, world.tick + event.duration, NONE
    world.next_draw = (world.tick if rules.rest_from_start else world.event_until) + rules.rest
    world.waves_left, world.next_event_wave = event.spawn.waves * event.spawn.present, world.tick
    world.tally.events += 1
    log_event(world, LogKind.EVENT, index, NONE, event.duration, 0.0, 0.0)
    if event.modifiers.present:
        world.modifiers = event.modifiers
    if world.modifiers.fog:
        forget_ground(world)
    if event.heroes.present:
        affect_heroes(world, event.heroes)
    if event.town.present:
        affect_town(world, event.town)
    if event.treasure.present:
        leave_treasure(world, event.treasure)
    if event.promotes != NONE:
        promote_monster(world, event.promotes)
    kind = event.new_lair.lair
    if event.new_lair.present and not is_used_up(world, kind) and site_lair(world, kind, Source.EVENT):
        open_lair(world, world.lair_count - 1, True)
        lair = world.lairs[world.lair_count - 1]
        if not event.new_lair.stays:
            lair.until, lair.next_raid = world.event_until, NEVER if lair.next_raid == NEVER else world.tick


@inlined_rule
def _send_wave(world: Record, event: Record) -> None:
    """Spawn one wave of an event, larger with more heroes. Native monsters come from all sides, others from one."""
    party = event.spawn
    world.waves_left, world.next_event_wave = world.waves_left - 1, world.tick + party.every
    size = -(-(party.width + int(party.per_hero * world.heroes_alive)) // party.waves)
    distance = world.raids.march if party.distance == NONE else party.distance
    origin = Origin.INVASION if event.modifiers.invasion else Origin.EVENT
    seed_rng(world, world.rng, Purpose.INVADER, world.tick * OCCASIONS)
    x, y = draw_land(world, world.rng, 0.0, 0.0, distance, distance)
    for member in range(size):
        seed_rng(world, world.rng, Purpose.INVADER, world.tick * OCCASIONS + member + 1)
        rank = draw_rank(world) if party.rank == NONE else party.rank
        if party.monsters.count:
            kind = party.monsters.items[member % party.monsters.count]
        else:
            kind, x, y = draw_native(world, distance, distance)
        if kind != NONE:
            monster = spawn(world, kind, rank, origin, x, y)
            monster.steals = party.steals
            if party.target != NONE:
                send_marching(monster, party.target)
