"""Putting units on the field: raiders as they land, and the guards, players and civilians who meet them."""

import math

from balance.core.compile import Record, Records, rule
from balance.core.rng import draw, draw_below, draw_exponential
from balance.games.colony.engine import population, state
from balance.games.colony.engine.state import DEFENDERS, FIRST_RAIDER, RAIDERS, STEP_TICKS
from balance.games.colony.rules import calendar, guards, horde, raiders, tribes
from balance.games.colony.rules.calendar import TICKS_A_SECOND

STARTING_SWORD, STARTING_ARMOUR = guards.SWORDS["stone"], guards.ARMOUR_SETS["leather"][0]


@rule
def clear_field(battle: Record, modifier: float) -> None:
    settings = battle.settings
    battle.level, battle.modifier = battle.people.level, modifier
    battle.losses = battle.loss_share = 0.0
    battle.now = battle.group_count = battle.running = battle.event_count = 0
    battle.defender_count = battle.searchers = battle.spawned = battle.killed = 0
    battle.guards_lost = battle.civilians_lost = battle.player_deaths = battle.tomes = battle.weapons = 0
    battle.outcome, battle.wind_up, battle.civilians_placed = state.ABORTED, calendar.NO_WIND_UP, False
    battle.tier = population.grown_count(
        0, settings.guards.research_tier, population.guard_progress(battle.people, settings)
    )
    battle.critical_chance = guards.CRITICAL_CHANCE * (battle.tier >= guards.TACTICS_TIER)
    battle.find_chance = chance_within(raiders.LOOK_TICKS, settings.battle.find_seconds)
    battle.breach_ticks = _breach_ticks(settings)
    for slot in range(state.WHEEL_STEPS):
        battle.wheel[DEFENDERS, slot] = battle.wheel[RAIDERS, slot] = state.NOBODY


@rule
def chance_within(ticks: int, mean_seconds: float) -> float:
    return 1 - math.exp(-ticks / (mean_seconds * TICKS_A_SECOND))


@rule
def _breach_ticks(settings: Record) -> int:
    defences = settings.defences
    walls = defences.wall_seconds * (1.0 if settings.server.break_blocks else defences.unbreakable_factor)
    doors = defences.door_seconds * (1.0 if settings.server.break_doors else defences.unbreakable_factor)
    return int((walls + doors) * TICKS_A_SECOND)


@rule
def land_horde(battle: Record, landing: Record, announced: int) -> bool:
    """Land the groups one by one. False if a drowned landing found no room, which stops the rest."""
    world = battle.settings.world
    groups, size = horde.landings(announced)
    landing.locked = False
    for _ in range(groups):
        water, fits = _landing_site(landing, world)
        tribe, way = tribes.choose_tribe(landing, world.biome, water, fits)
        if way == tribes.ABORTED:
            return False
        land_group(battle, tribe, size, way == tribes.BY_SHIP)
    return True


@rule
def _landing_site(landing: Record, world: Record) -> tuple[int, int]:
    # Four draws whatever the site, so that two scenarios keep meeting the same luck.
    wet, sunk = draw(landing) < world.coast, draw(landing) < world.submerged
    roomy, deep = draw(landing) < world.ship_room, draw(landing) < world.deep_water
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
    group.alive = group.strays = group.deaths = group.spawners = 0
    group.raiders.count = group.defenders.count = 0
    group.start = 0 if by_ship else raiders.CAMP_TICKS
    state.note(battle, state.LANDED, number, 2 * tribe + by_ship)
    if by_ship:
        melee, archers, chiefs = tribes.spawners_by_role(horde.ship_size(size), tribe)
        group.spawners = melee + archers + chiefs
        group.deaths_a_spawner = horde.deaths_a_spawner(size, group.spawners)
        send_wave(battle, number)
    else:
        ranks = horde.foot_ranks(size)
        for role in range(len(ranks)):
            spawn_raiders(battle, number, role, ranks[role])


@rule
def send_wave(battle: Record, number: int) -> None:
    group = battle.groups[number]
    for role in range(horde.WAVES.shape[1]):
        if role != raiders.ARCHER or group.tribe != tribes.DROWNED:
            spawn_raiders(battle, number, role, horde.WAVES[horde.ship_size(group.announced), role])


@rule
def spawn_raiders(battle: Record, number: int, role: int, count: int) -> None:
    """Their stats follow the raid level of this moment, which deaths since the launch have lowered."""
    group = battle.groups[number]
    health = raiders.raider_health(battle.people.level, battle.modifier, group.tribe, role)
    damage = raiders.raider_damage(battle.people.level, battle.modifier, group.tribe, role)
    armour = raiders.base_armour(battle.modifier, group.tribe, role)
    shoots = raiders.shoots(group.tribe, role)
    for _ in range(count):
        index = FIRST_RAIDER + battle.spawned
        unit = battle.units[index]
        battle.spawned += 1
        group.alive += 1
        worn, toughness = raiders.worn_armour(group.tribe, role, role == raiders.CHIEF and draw(battle) < 0.5)
        unit.health = unit.max_health = health
        unit.damage = float(math.ceil(damage)) if shoots else damage  # Minecraft rounds an arrow's damage up
        unit.armour, unit.softness = raiders.limited_armour(armour + worn), raiders.softness(toughness)
        unit.interval = raiders.ARCHER_TICKS if shoots else raiders.MELEE_TICKS
        unit.accuracy = battle.settings.battle.raider_accuracy if shoots else 1.0
        unit.kind, unit.group, unit.melee = role, number, not shoots
        unit.safe_until, unit.timer = battle.now + raiders.INVULNERABLE_TICKS, battle.now + raiders.LIFE_TICKS
        state.forget_target(unit)
        _fight_or_stray(battle, index)


@rule
def _fight_or_stray(battle: Record, index: int) -> None:
    unit, assumed = battle.units[index], battle.settings.battle
    roll = draw(battle)
    if roll >= assumed.stray_share:
        join_raider(battle, index)
    elif roll < assumed.stray_share * assumed.unloaded_share:
        unit.state = state.UNLOADED
    else:
        unit.state = state.STRAY
        battle.groups[unit.group].strays += 1


@rule
def join_raider(battle: Record, index: int) -> None:
    unit = battle.units[index]
    group = battle.groups[unit.group]
    state.enter(battle, group.raiders, index)
    # Raiders look round at different moments, or they would all strike in the same step for ever.
    unit.due = max(battle.now, group.start) + draw_below(battle, raiders.LOOK_TICKS)
    state.schedule(battle, RAIDERS, index)


@rule
def call_defenders(battle: Record, posts: Records) -> None:
    """Deal the guards out among the landings, job by job, and then the players who fight."""
    people, players = battle.people, battle.settings.players
    progress = population.guard_progress(people, battle.settings)
    for job in range(len(guards.JOBS)):
        for post in range(people.posts):
            if posts[post].job == job and not people.vacant[post]:
                _equip_guard(battle, _send_defender(battle, job), post, posts[post], progress)
    for _ in range(players.count if players.fight else 0):
        unit = _send_defender(battle, guards.PLAYER)
        unit.health = unit.max_health = guards.BASE_HEALTH
        unit.armour, unit.softness = players.armour, raiders.softness(0.0)
        unit.interval = int(players.hit_seconds * TICKS_A_SECOND + 0.5)
        state.stand_ground(battle, unit)
    battle.searchers = battle.defender_count


@rule
def _new_defender(battle: Record, kind: int) -> Record:
    battle.defender_count += 1
    unit = battle.units[battle.defender_count]
    unit.kind, unit.melee, unit.safe_until = kind, kind != guards.RANGER, 0
    assumed, has_shield = battle.settings.battle, kind == guards.KNIGHT and battle.tier >= guards.TACTICS_TIER
    unit.accuracy = 1.0 if unit.melee else assumed.ranger_accuracy
    unit.shield_share = assumed.shield_share if has_shield else 0.0
    state.forget_target(unit)
    return unit


@rule
def _send_defender(battle: Record, kind: int) -> Record:
    number = battle.defender_count % battle.group_count
    unit = _new_defender(battle, kind)
    set_out(battle, unit, number)
    state.schedule(battle, DEFENDERS, battle.defender_count)
    return unit


@rule
def set_out(battle: Record, unit: Record, number: int) -> None:
    """Most guards reach a landing quickly, and the rest late. A fighting player is always quick."""
    assumed = battle.settings.battle
    quick = draw(battle) < assumed.quick_share or unit.kind == guards.PLAYER
    delay = draw_exponential(
        battle, (assumed.quick_seconds if quick else assumed.late_seconds) * TICKS_A_SECOND
    )
    unit.state, unit.group = state.AWAY, number
    unit.due = max(battle.now + STEP_TICKS, battle.groups[number].start) + int(delay)


@rule
def _equip_guard(battle: Record, unit: Record, post: int, full: Record, progress: float) -> None:
    people, settings, tier = battle.people, battle.settings, battle.tier
    learned = progress * population.experience(people, post, settings)
    attack_skill = population.grown_count(population.NOVICE_SKILL, full.attack_skill, learned)
    health_skill = population.grown_count(population.NOVICE_SKILL, full.health_skill, learned)
    hut_level = population.grown_count(1, full.hut_level, progress)
    sword = population.grown(STARTING_SWORD, full.sword, progress)
    worn = population.grown(STARTING_ARMOUR, full.armour, progress)
    health = guards.guard_health(full.job, tier, hut_level, full.in_tower, health_skill)
    fixed, scaled = guards.guard_damage(full.job, tier, sword, attack_skill)

    unit.post = post
    unit.health = unit.max_health = health * settings.server.guard_health
    unit.fixed_damage = fixed * settings.server.guard_damage
    unit.damage = scaled * settings.server.guard_damage
    unit.armour = raiders.limited_armour(guards.guard_armour(full.job, tier, worn))
    unit.softness = raiders.softness(full.toughness * progress)
    unit.interval = guards.guard_interval(full.job, attack_skill)
    state.stand_ground(battle, unit)


@rule
def place_civilians(battle: Record) -> None:
    """Done only once a raider finds one, which many raids never come to."""
    battle.civilians_placed, battle.civilians.count = True, 0
    for _ in range(battle.people.civilians + battle.people.children):
        unit = _new_defender(battle, guards.CIVILIAN)
        unit.health = unit.max_health = guards.citizen_health(battle.tier)
        unit.armour, unit.softness = 0.0, raiders.softness(0.0)
        state.enter(battle, battle.civilians, battle.defender_count)
        state.stand_ground(battle, unit)
        state.take_flight(battle, unit)
