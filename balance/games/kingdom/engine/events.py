"""Random events, and the three pressures that neglect brings."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.core.rng import draw
from balance.games.kingdom.engine.basics import OCCASIONS, report, seed_rng
from balance.games.kingdom.engine.enums import Aim, Entry, Event, Origin, Purpose, Source, Threat
from balance.games.kingdom.engine.lairs import is_used_up, open_lair, site_lair
from balance.games.kingdom.engine.progression import enter_world, free_place, recruit
from balance.games.kingdom.engine.spawning import PLAIN, rouse_monsters, send_marching, spawn, spawn_native
from balance.games.kingdom.engine.state import CASTLE
from balance.games.kingdom.engine.terrain import draw_land

THREATS = len(Threat)


@rule
def draw_event(world: Record) -> None:
    """Draws keep to a fixed grid of times, so two scenarios meet the same ones."""
    events = world.events
    if world.tick < max(events.quiet, world.next_event) or (world.tick - events.quiet) % events.every:
        return
    seed_rng(world, world.rng, Purpose.EVENT, world.tick)
    if draw(world.rng) < events.chance:
        event, duration = _event_at(events, draw(world.rng) * events.total_weight)
        world.next_event = world.tick + duration + events.rest
        begin_event(world, event, duration)


@rule
def _event_at(events: Record, weight: float) -> tuple[Event, int]:
    if weight < events.invasion_weight:
        return Event.INVASION, events.invasion_duration
    weight -= events.invasion_weight
    if weight < events.uprising_weight:
        return Event.UPRISING, events.uprising_duration
    weight -= events.uprising_weight
    if weight < events.rebel_guild_weight:
        return Event.REBEL_GUILD, events.rebel_guild_duration
    weight -= events.rebel_guild_weight
    if weight < events.dragon_nest_weight:
        return Event.DRAGON_NEST, events.dragon_nest_duration
    return Event.OTHER, 0


@rule
def begin_event(world: Record, event: Event, duration: int) -> None:
    report(world, Entry.EVENT, event.value, NONE, duration, 0.0, 0.0)
    if event == Event.INVASION:
        world.invasion_until = world.tick + duration
        rouse_monsters(world)
        for member in range(world.events.invasion_size):
            seed_rng(world, world.rng, Purpose.INVADER, world.tick * OCCASIONS + member)
            slot = spawn_native(world, Origin.INVASION.value, world.raids.march, world.raids.march)
            if slot != NONE:
                send_marching(world.monsters[slot], Aim.CASTLE.value)
    elif event == Event.UPRISING:
        world.uprising_until = world.tick + duration
    elif event != Event.OTHER:
        kind = world.rebel_guild if event == Event.REBEL_GUILD else world.dragon_nest
        if not is_used_up(world, kind) and site_lair(world, kind, Source.EVENT):
            open_lair(world, world.lair_count - 1)


@rule
def apply_pressure(world: Record) -> None:
    """A warning, then a pack. Removing the cause in between calls it off."""
    if world.census.temple != NONE:
        world.corpses = 0
    if world.tick < world.pressure.grace * world.adjustments.patience:
        return
    for threat in range(THREATS):
        pressing = world.pressing[threat]
        if not (world.threats[threat].allowed and _cause_holds(world, threat)):
            pressing.pack_at = 0
        elif pressing.pack_at == 0 and world.tick >= pressing.calm_until:
            pressing.pack_at = world.tick + max(1, round(world.pressure.warning * world.adjustments.patience))
            report(world, Entry.PRESSURE_WARNING, threat, NONE, 0, 0.0, 0.0)
        elif 0 < pressing.pack_at <= world.tick:
            pressing.pack_at, pressing.calm_until = 0, world.tick + world.pressure.lull
            _send_pack(world, threat)


@inlined_rule
def _cause_holds(world: Record, threat: int) -> bool:
    if threat == Threat.SQUALOR:
        return bool(world.census.buildings - world.census.cover >= world.pressure.squalor_buildings)
    if threat == Threat.RESTLESS_DEAD:
        return bool(world.corpses >= world.pressure.dead_heroes)
    return bool(world.census.exposed != NONE)


@rule
def _send_pack(world: Record, threat: int) -> None:
    pressing, pressure, kind = world.pressing[threat], world.pressure, world.threats[threat].sends
    seed_rng(world, world.rng, Purpose.PACK, threat * OCCASIONS + pressing.packs)
    pressing.packs += 1
    x, y = _pack_spot(world, threat)
    size = min(pressure.pack, pressure.limit - pressing.alive)
    if threat == Threat.RESTLESS_DEAD and size:
        world.corpses -= pressure.dead_heroes
        if world.census.ossuary != NONE:
            _enlist_the_dead(world, world.monster_kinds[kind])
            return
    report(world, Entry.PRESSURE_PACK, threat, kind, size, x, y)
    for _ in range(size):
        monster = spawn(world, kind, PLAIN, Origin.PRESSURE.value, x, y)
        monster.threat = threat
        send_marching(monster, Aim.TOWN.value)
    pressing.alive += size


@rule
def _pack_spot(world: Record, threat: int) -> tuple[float, float]:
    if threat == Threat.RESTLESS_DEAD:
        return world.grave_x, world.grave_y
    drawn_to = world.buildings[world.census.exposed if threat == Threat.WILDS else CASTLE]
    distance = world.pressure.distance + drawn_to.radius
    return draw_land(world, world.rng, drawn_to.x, drawn_to.y, distance, distance)


@rule
def _enlist_the_dead(world: Record, undead: Record) -> None:
    """They serve as heroes of the guard class, starting from the monster's HP, ATK and DEF."""
    home = world.census.ossuary
    ossuary = world.buildings[home]
    size = min(world.pressure.pack, world.plots.items[home].places - ossuary.housed)
    report(world, Entry.DEAD_ENLIST, NONE, NONE, size, ossuary.x, ossuary.y)
    for _ in range(size):
        hero = world.heroes[free_place(world, home)]
        recruit(world, hero, world.guard_class)
        hero.base_hp, hero.base_atk, hero.base_def = undead.hp, undead.atk, undead.defence
        enter_world(world, hero, home)
