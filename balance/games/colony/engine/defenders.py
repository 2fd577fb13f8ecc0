"""Putting defenders on the field: guards, fighting players and civilians."""

from balance.core.compile import Record, Records, inlined_rule, rule
from balance.core.records import NONE
from balance.games.colony.engine import population, state
from balance.games.colony.engine.state import ARROW, MELEE
from balance.games.colony.rules import guards, raiders
from balance.games.colony.rules.calendar import TICKS_PER_SECOND

STARTING_WEAPON, STARTING_ARMOUR = guards.SWORDS["stone"], guards.ARMOUR_SETS["leather"][0]


@rule
def update_research(research: Record, people: Record, settings: Record) -> None:
    """Fill in each research line's finished count and effect. A line left unset follows the research tier."""
    given, progress = settings.guards.research, population.guard_progress(people, settings)
    tier = population.grown_count(0, settings.guards.research_tier, progress)
    tactics = int(tier >= guards.TACTICS_TIER)
    research.health = _researches_finished(given.health, tier, progress)
    research.melee_damage = _researches_finished(given.melee_damage, tier, progress)
    research.ranged_damage = _researches_finished(given.ranged_damage, tier, progress)
    research.melee_armour = _researches_finished(given.melee_armour, tier, progress)
    research.ranged_armour = _researches_finished(given.ranged_armour, tier, progress)
    research.blocking = _researches_finished(given.blocking, tier, progress)
    research.fleeing = _researches_finished(given.fleeing, tier, progress)
    research.critical_hits = _researches_finished(given.critical_hits, tactics, progress)
    research.shields = _researches_finished(given.shields, tactics, progress)
    research.retreat = _researches_finished(given.retreat, tactics, progress)
    research.taunt = _researches_finished(given.taunt, tactics, progress)
    research.arrows = _researches_finished(given.arrows, 0, progress)
    effect, totals = research.effect, settings.effects
    effect.health = totals.health[research.health]
    effect.melee_damage = totals.melee_damage[research.melee_damage]
    effect.ranged_damage = totals.ranged_damage[research.ranged_damage]
    effect.melee_armour = totals.melee_armour[research.melee_armour]
    effect.ranged_armour = totals.ranged_armour[research.ranged_armour]
    effect.blocking = totals.blocking[research.blocking]
    effect.fleeing = totals.fleeing[research.fleeing]


@rule
def _researches_finished(given: int, by_tier: int, progress: float) -> int:
    return by_tier if given == NONE else population.grown_count(0, given, progress)


@rule
def muster(battle: Record, posts: Records) -> None:
    """Create the units of every serving guard, and then of the players who fight, all at their posts."""
    people, players = battle.people, battle.settings.players
    progress = population.guard_progress(people, battle.settings)
    for post in range(people.posts):
        if not people.vacant[post]:
            guard, learned = posts[post], progress * population.experience(people, post, battle.settings)
            if learned < 1:
                describe_guard(battle.recruit, guard, progress, learned)
                guard = battle.recruit
            _equip_guard(battle, _new_defender(battle, guard.job), post, guard)
    battle.guard_count = battle.defender_count
    battle.player_count = players.count if players.fight and battle.drawn.effort > 0 else 0
    for _ in range(battle.player_count):
        unit = _new_defender(battle, guards.PLAYER)
        unit.health = unit.max_health = guards.BASE_HEALTH
        unit.armour, unit.softness = players.armour, raiders.softness(0.0)
        unit.damage = players.hit
        unit.interval = int(players.hit_seconds * TICKS_PER_SECOND + 0.5)
        state.stand_ground(battle, unit)
    battle.searchers = battle.defender_count


@rule
def _new_defender(battle: Record, kind: int) -> Record:
    battle.defender_count += 1
    unit = battle.units[battle.defender_count]
    unit.kind, unit.melee, unit.safe_until = kind, not guards.shoots(kind), 0
    unit.accuracy = 1.0 if unit.melee else battle.settings.battle.ranger_accuracy
    unit.shield_share = unit.worst_hit = unit.taunt = 0.0
    unit.state, unit.group, unit.timer = state.AT_POST, 0, 0
    unit.mounted[ARROW] = unit.mounted[MELEE] = unit.unprotected[ARROW] = unit.unprotected[MELEE] = 1.0
    state.forget_target(unit)
    return unit


@inlined_rule
def heal(battle: Record, unit: Record, ticks: int) -> None:
    rate = (
        battle.settings.players.healing / TICKS_PER_SECOND if unit.kind == guards.PLAYER else guards.HEALING
    )
    unit.health = min(unit.max_health, unit.health + rate * ticks)


@inlined_rule
def describe_guard(guard: Record, full: Record, progress: float, learned: float) -> None:
    """Fill in `guard` by interpolating between a novice and `full`, the post's fully developed guard.

    `progress` sets the gear and hut level, and `learned` the skills. Both run from 0 to 1.
    """
    guard.job, guard.in_tower = full.job, full.in_tower
    guard.armed, guard.shield, guard.arrows = full.armed, full.shield, full.arrows
    guard.adaptability = population.grown_count(population.NOVICE_SKILL, full.adaptability, learned)
    guard.stamina = population.grown_count(population.NOVICE_SKILL, full.stamina, learned)
    guard.agility = population.grown_count(population.NOVICE_SKILL, full.agility, learned)
    guard.mana = population.grown_count(population.NOVICE_SKILL, full.mana, learned)
    guard.hut_level = population.grown_count(1, full.hut_level, progress)
    guard.weapon = population.grown(STARTING_WEAPON, full.weapon, progress)
    guard.armour = population.grown(STARTING_ARMOUR, full.armour, progress)
    guard.toughness = full.toughness * progress
    guard.sharpness = population.grown_count(0, full.sharpness, progress)
    guard.power = population.grown_count(0, full.power, progress)
    guard.protection = population.grown_count(0, full.protection, progress)
    guard.arrow_protection = population.grown_count(0, full.arrow_protection, progress)


@inlined_rule
def _equip_guard(battle: Record, unit: Record, post: int, guard: Record) -> None:
    settings, research = battle.settings, battle.research
    unit.post = post
    unit.health = unit.max_health = guards.guard_health(guard, research) * settings.server.guard_health
    unit.fixed_damage, unit.damage, unit.piercing = guards.guard_damage(guard, research, settings)
    unit.armour = raiders.limited_armour(guards.guard_armour(guard.job, research, guard.armour))
    unit.softness = raiders.softness(guard.toughness)
    unit.interval = guards.guard_interval(guard.job, guard.adaptability, settings.era)
    unit.unprotected[MELEE] = guards.after_protection(guard.protection, settings.era)
    unit.unprotected[ARROW] = guards.after_protection(
        guard.protection + 2 * guard.arrow_protection, settings.era
    )
    unit.taunt = guards.TAUNT_THREAT * research.taunt * guards.trains_as_knight(guard.job)
    if guard.shield and research.shields > 0:
        unit.shield_share = settings.battle.shield_share
    if guard.job == guards.CAVALRY:
        unit.mounted[MELEE] = 1 - guards.HORSE_SHARE
        unit.mounted[ARROW] = unit.mounted[MELEE] * guards.MOUNTED_ARROW_FACTOR
    state.stand_ground(battle, unit)


@rule
def place_civilians(battle: Record) -> None:
    """Create the civilians' units. This waits until one is needed, because many raids never reach a civilian."""
    battle.civilians_placed, battle.civilians.count = True, 0
    for _ in range(battle.people.civilians + battle.people.children):
        unit = _new_defender(battle, guards.CIVILIAN)
        unit.health = unit.max_health = guards.citizen_health(battle.research)
        unit.armour, unit.softness = 0.0, raiders.softness(0.0)
        state.enter(battle, battle.civilians, battle.defender_count)
        unit.damage_share = 1.0
        state.take_flight(battle, unit)
