"""Resetting the battle for a raid, and landing and spawning its raiders."""

import math

from balance.core.compile import Record, rule
from balance.core.portable import exp
from balance.core.rng import draw, draw_below, draw_exponential
from balance.games.colony.engine import defenders, state
from balance.games.colony.engine.state import DEFENDERS, FIRST_RAIDER, RAIDERS
from balance.games.colony.rules import calendar, guards, horde, raiders, tribes, world
from balance.games.colony.rules.calendar import TICKS_PER_SECOND


@rule
def clear_field(battle: Record, modifier: float) -> None:
    """Reset the battle for a new raid."""
    settings, drawn = battle.settings, battle.drawn
    battle.level, battle.modifier = battle.people.level, modifier
    battle.losses = battle.loss_share = 0.0
    battle.now = battle.group_count = battle.running = battle.event_count = battle.player_kills = 0
    battle.defender_count = battle.searchers = battle.spawned = battle.slots = battle.killed = 0
    battle.guards_lost = battle.civilians_lost = battle.player_deaths = battle.tomes = battle.weapons = 0
    battle.outcome, battle.wind_up, battle.civilians_placed = state.ABORTED, calendar.NO_WIND_UP, False
    battle.units[state.NOBODY].visit = 0
    defenders.update_research(battle.research, battle.people, settings)
    battle.critical_chance = (
        guards.CRITICAL_CHANCE * battle.research.critical_hits * settings.era.critical_hits
    )
    battle.find_chance = chance_within(raiders.LOOK_TICKS, drawn.find_seconds)
    battle.chase_share = 1.0 if raiders.outrun_citizens(modifier) else settings.battle.chase_share
    battle.contact[0], battle.contact[1] = 1.0, settings.battle.contact_share
    battle.breach_ticks = _breach_ticks(settings)
    for slot in range(state.WHEEL_STEPS):
        battle.wheel[DEFENDERS, slot] = battle.wheel[RAIDERS, slot] = state.NOBODY


@rule
def chance_within(ticks: int, mean_seconds: float) -> float:
    """Give the probability that an exponential wait with mean `mean_seconds` ends within `ticks`."""
    return 1 - exp(-ticks / (mean_seconds * TICKS_PER_SECOND))


@rule
def _breach_ticks(settings: Record) -> int:
    """Compute how long walls and doors keep raiders from the civilians."""
    defences = settings.defences
    walls = defences.wall_seconds * (1.0 if settings.server.break_blocks else defences.unbreakable_factor)
    doors_break = settings.server.break_doors and settings.world.difficulty != world.EASY
    doors = defences.door_seconds * (1.0 if doors_break else defences.unbreakable_factor)
    return int((walls + doors) * TICKS_PER_SECOND)


@rule
def land_horde(battle: Record, landing: Record, announced: int) -> bool:
    """Land the groups one by one. Return False if a drowned ship found no room, which cancels the later groups."""
    site = battle.settings.world
    groups, size = horde.landings(announced)
    landing.locked = False
    for _ in range(groups):
        water, fits = _landing_site(landing, site)
        tribe, way = tribes.choose_tribe(landing, site.biome, water, fits, battle.settings.era)
        if battle.settings.raiders.tribe != tribes.ANY_TRIBE:
            tribe, way = tribes.chosen_tribe(battle.settings.raiders.tribe)
        if way == tribes.ABORTED:
            return False
        land_group(battle, tribe, size, way == tribes.BY_SHIP)
    return True


@rule
def land_staged_horde(battle: Record) -> None:
    """Land the groups of the recorded raid in `battle.stage`."""
    stage = battle.stage
    for number in range(stage.landings):
        land_group(battle, stage.tribes[number], -(-stage.horde // stage.landings), stage.by_ship[number] > 0)


@rule
def _landing_site(landing: Record, site: Record) -> tuple[int, int]:
    # Four draws whatever the site, so that two scenarios keep their common random numbers.
    wet, sunk = draw(landing) < site.coast, draw(landing) < site.submerged
    roomy, deep = draw(landing) < site.ship_room, draw(landing) < site.deep_water
    if not wet:
        return tribes.DRY, tribes.NO_SHIP_FITS
    fits = tribes.NO_SHIP_FITS if not roomy else tribes.ANY_SHIP_FITS if deep else tribes.SURFACE_SHIP_FITS
    return tribes.SUBMERGED if sunk else tribes.SURFACE, fits


@rule
def land_group(battle: Record, tribe: int, size: int, by_ship: bool) -> None:
    number = battle.group_count
    group = battle.groups[number]
    battle.group_count += 1
    battle.running += 1
    group.tribe, group.announced, group.by_ship = tribe, size, by_ship
    group.running, group.glowing = True, False
    group.alive = group.strays = group.marching = group.deaths = group.spawners = 0
    group.raiders.count = group.defenders.count = 0
    group.start = 0 if by_ship else raiders.CAMP_TICKS
    group.breached_at = group.start + battle.breach_ticks
    state.log_event(battle, state.LANDED, number, 2 * tribe + by_ship)
    if by_ship:
        melee, archers, chiefs = tribes.spawners_by_role(horde.ship_size(size), tribe)
        group.spawners = melee + archers + chiefs
        group.deaths_per_spawner = horde.deaths_per_spawner(size, group.spawners)
        send_wave(battle, number, march_ticks(battle))
    else:
        _send_packs(battle, number)


@rule
def march_ticks(battle: Record) -> int:
    """Draw the time that a pack or a wave takes to find its way into the colony."""
    return int(draw_exponential(battle, battle.drawn.march_seconds * TICKS_PER_SECOND))


@rule
def _send_packs(battle: Record, number: int) -> None:
    """Split a group on foot into packs as evenly as possible, and give each its own marching time."""
    size = battle.groups[number].announced
    ranks, packs = horde.foot_ranks(size), horde.packs(size)
    for pack in range(packs):
        ticks, dealt = march_ticks(battle), 0
        for role in range(len(ranks)):
            before, dealt = dealt, dealt + ranks[role]
            count = (dealt + pack) // packs - (before + pack) // packs
            spawn_raiders(battle, number, role, count, ticks)


@rule
def send_wave(battle: Record, number: int, ticks: int) -> None:
    """Spawn a ship's next wave, which reaches the fight after `ticks`."""
    group = battle.groups[number]
    for role in range(horde.WAVES.shape[1]):
        if role != raiders.ARCHER or group.tribe != tribes.DROWNED:
            spawn_raiders(battle, number, role, horde.WAVES[horde.ship_size(group.announced), role], ticks)


@rule
def spawn_raiders(battle: Record, number: int, role: int, count: int, ticks: int) -> None:
    """Spawn raiders who reach the fight after `ticks`.

    Their stats use the current raid level, which falls as citizens die during the raid.
    """
    group, settings = battle.groups[number], battle.settings
    health = raiders.raider_health(battle.people.level, battle.modifier, group.tribe, role, settings)
    damage = raiders.raider_damage(battle.people.level, battle.modifier, group.tribe, role, settings)
    interval = raiders.raider_interval(battle.modifier, group.tribe, role, settings)
    shoots = raiders.shoots(group.tribe, role)
    for _ in range(count):
        index = _free_slot(battle)
        unit = battle.units[index]
        battle.spawned += 1
        group.alive += 1
        better_set = role == raiders.CHIEF and draw(battle) < 0.5
        armour, toughness = raiders.raider_armour(battle.modifier, group.tribe, role, better_set, settings)
        unit.health = unit.max_health = health
        unit.damage = float(math.ceil(damage)) if shoots else damage  # Minecraft rounds an arrow's damage up
        unit.armour, unit.softness = armour, raiders.softness(toughness)
        unit.interval = interval
        unit.accuracy = battle.settings.battle.raider_accuracy if shoots else 1.0
        unit.kind, unit.group, unit.melee = role, number, not shoots
        unit.safe_until, unit.timer = battle.now + raiders.INVULNERABLE_TICKS, battle.now + raiders.LIFE_TICKS
        unit.worst_hit = state.INVULNERABLE
        state.forget_target(unit)
        _march_or_stray(battle, index, ticks)


@rule
def _free_slot(battle: Record) -> int:
    """Find an index in `battle.units` for a new raider: an unused one, or else that of a dead raider."""
    if battle.slots < state.MAX_RAIDERS:
        battle.slots += 1
        return int(FIRST_RAIDER + battle.slots - 1)
    slot = battle.spawned % state.MAX_RAIDERS
    while battle.units[FIRST_RAIDER + slot].state != state.GONE:
        slot = (slot + 1) % state.MAX_RAIDERS
    return int(FIRST_RAIDER + slot)


@rule
def _march_or_stray(battle: Record, index: int, ticks: int) -> None:
    unit, assumed = battle.units[index], battle.settings.battle
    roll = draw(battle)
    if roll >= assumed.stray_share:
        march(battle, index, ticks)
    elif roll < assumed.stray_share * assumed.unloaded_share:
        unit.state = state.UNLOADED
    else:
        unit.state = state.STRAY
        battle.groups[unit.group].strays += 1


@rule
def march(battle: Record, index: int, ticks: int) -> None:
    """Schedule a raider to join its group's fight `ticks` from now, or from the end of the group's camp if later."""
    unit = battle.units[index]
    group = battle.groups[unit.group]
    unit.state = state.MARCHING
    group.marching += 1
    # A random offset, without which a pack's raiders would always strike in the same step.
    unit.due = max(battle.now, group.start) + ticks + draw_below(battle, raiders.LOOK_TICKS)
    state.schedule(battle, RAIDERS, index)
