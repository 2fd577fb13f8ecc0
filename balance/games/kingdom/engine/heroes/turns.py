"""A hero's turn, and the updates that apply to every hero once a second."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.combat.damage import record_event_as_attacker, wound_person
from balance.games.kingdom.engine.heroes.activities import (
    end_activity,
    is_going_home,
    record_sighting,
    start_activity,
)
from balance.games.kingdom.engine.heroes.choices import choose_activity
from balance.games.kingdom.engine.heroes.engagement import accepts_fight
from balance.games.kingdom.engine.heroes.exploring import find_lairs, look_for_chests
from balance.games.kingdom.engine.heroes.guilds import dismiss, rehouse
from balance.games.kingdom.engine.heroes.progression import gain_levels, update_stats
from balance.games.kingdom.engine.heroes.rest import needs_rest, react_to_wound, rest, seek_rest
from balance.games.kingdom.engine.heroes.shopping import buy
from balance.games.kingdom.engine.world.bookkeeping import DamageKind
from balance.games.kingdom.engine.world.enums import NEVER, Activity, BountyKind, Role, Stage
from balance.games.kingdom.engine.world.movement import has_arrived, step_towards
from balance.games.kingdom.engine.world.terrain import cell_at
from balance.games.kingdom.engine.world.units import (
    apart,
    come_out,
    go_indoors,
    is_exposed,
    length,
    locate,
    nearest_monster,
    wake_time,
)
from balance.games.kingdom.rules.clock import HERO_TURN, SECOND

_MAX_EXTRA_STEPS = 3


@inlined_rule
def heroes_take_turns(world: Record) -> None:
    """Run the turn of each hero that is due this tick: react, look, choose and move."""
    for slot in range(world.first_hero + world.tick % HERO_TURN, world.people_slots, HERO_TURN):
        hero = world.people[slot]
        if world.tick < hero.next_turn:
            continue
        if not is_exposed(hero):
            hero.next_turn = NEVER
            continue
        if hero.wounded:
            react_to_wound(world, hero)
        if world.tick >= hero.clear_until:
            _scan_for_monsters(world, hero)
        bored = hero.activity == Activity.EXPLORE and world.tick >= hero.reconsider_at
        if (bored or hero.activity == Activity.IDLE) and hero.target == NONE:
            choose_activity(world, hero)
        if world.tick >= hero.next_step:
            _move(world, hero)
        hero.next_turn = _next_useful_turn(world, hero)


@inlined_rule
def _next_useful_turn(world: Record, hero: Record) -> int:
    """Return the first tick at which a hero could have anything to do. It sleeps until then."""
    if hero.target != NONE or hero.activity == Activity.IDLE or world.tick < hero.sidestep_until:
        return 0
    turn = min(hero.clear_until, max(int(hero.next_step), hero.idle_until))
    return int(min(turn, hero.reconsider_at) if hero.activity == Activity.EXPLORE else turn)


@rule
def _scan_for_monsters(world: Record, hero: Record) -> None:
    """Decide whether to continue the current fight, or to attack, ignore or avoid the nearest monster in sight."""
    committed = hero.lair != NONE or hero.bounty != NONE
    if hero.target != NONE:
        monster = world.monsters[hero.target]
        hero.clear_until = world.tick + world.daring.every
        record_sighting(world, monster)
        if world.tick < hero.provoked_until:
            return
        in_the_way = hero.lair != NONE and monster.lair == hero.lair
        visible = (
            in_the_way or world.tick < hero.provoked_until - world.conduct.provoked + world.conduct.visible
        )
        if not visible and apart(hero, monster) > max(world.conduct.pursuit, hero.sight):
            hero.target, hero.clear_until = NONE, 0
        elif not accepts_fight(world, hero, monster, world.daring.give_up):
            _withdraw(world, hero)
        return
    slot, distance = nearest_monster(world, hero.x, hero.y)
    hero.clear_until = wake_time(world, distance - hero.sight, world.closing_pace)
    if distance > hero.sight:
        return
    monster = world.monsters[slot]
    record_sighting(world, monster)
    if hero.activity == Activity.RETREAT or (distance > hero.range and _is_on_its_way(world, hero)):
        return
    if hero.activity == Activity.WITHDRAW and world.tick < hero.counted_until:
        return  # the cached totals still include this hero, so it would count itself twice
    if hero.role != Role.BUILDER and accepts_fight(
        world, hero, monster, world.daring.give_up if committed else 1.0
    ):
        hero.target, hero.clear_until = slot, world.tick + world.daring.every
        if hero.activity == Activity.WITHDRAW:
            end_activity(world, hero)
    elif hero.activity != Activity.SHOP and hero.activity != Activity.WITHDRAW:
        _withdraw(world, hero)


@inlined_rule
def _is_on_its_way(world: Record, hero: Record) -> bool:
    """Return whether a hero is travelling to a bounty, in which case it does not chase monsters."""
    if hero.activity == Activity.BOUNTY:
        bounty = world.posted[hero.bounty]
        return bool(
            bounty.kind == BountyKind.EXPLORE or apart(hero, bounty) > hero.reach + world.conduct.pursuit
        )
    return bool(hero.activity == Activity.RALLY)


@rule
def _withdraw(world: Record, hero: Record) -> None:
    """Send a hero home from a fight. A hero that is already near home holds its position."""
    home = world.buildings[hero.home]
    hero.target, hero.clear_until = NONE, 0
    if needs_rest(world, hero):
        seek_rest(world, hero, 0.0)
    elif apart(hero, home) > home.radius + hero.sight:
        start_activity(world, hero, Activity.WITHDRAW, NONE, home.x, home.y, home.radius + 1)
        hero.reconsider_at = world.tick + world.conduct.reconsider
        hero.counted_until = world.tick + world.daring.every
    else:
        start_activity(world, hero, Activity.EXPLORE, NONE, hero.x, hero.y, 0.0)
        hero.idle_until = hero.reconsider_at = world.tick + world.daring.every


@inlined_rule
def _move(world: Record, hero: Record) -> None:
    x, y = hero.goal_x, hero.goal_y
    if world.tick < hero.sidestep_until:
        x, y = hero.safe_x, hero.safe_y
    elif hero.target != NONE:
        monster = world.monsters[hero.target]
        if apart(hero, monster) <= hero.range:
            return
        x, y = monster.x, monster.y
    elif world.tick < hero.idle_until:
        return
    elif has_arrived(hero, hero.reach):
        _arrive(world, hero)
        return
    pace = hero.pace / world.goods.speed_times if world.tick < hero.hasted_until else hero.pace
    step_towards(world, hero, x, y, pace, HERO_TURN)
    locate(world.people_points, hero)
    if pace < HERO_TURN and world.tick >= hero.next_step:
        _hurry(world, hero, x, y, pace)


@rule
def _hurry(world: Record, hero: Record, x: float, y: float, pace: float) -> None:
    """Take the extra steps of a hero who is faster than one tile a turn."""
    reach = 0.0 if world.tick < hero.sidestep_until else hero.range if hero.target != NONE else hero.reach
    for _ in range(_MAX_EXTRA_STEPS):
        if world.tick >= hero.next_step and length(x - hero.x, y - hero.y) > reach:
            step_towards(world, hero, x, y, pace, HERO_TURN)
    come_out(world, hero)  # sleeping monsters count on one tile a turn, so their wake times are now too late


@rule
def _arrive(world: Record, hero: Record) -> None:
    """Handle a hero's arrival. Work, bounties and lair attacks continue each second while the hero stays."""
    if hero.activity == Activity.RETREAT and hero.bed != NONE:
        hero.activity = Activity.REST
        go_indoors(world, hero)
    elif hero.activity == Activity.RETREAT:
        seek_rest(world, hero, 0.0)
        hero.idle_until = world.tick + SECOND
    elif (
        hero.lair != NONE
        or hero.bounty != NONE
        or (hero.activity == Activity.WORK and hero.venue == world.job)
    ):
        hero.idle_until = world.tick + SECOND
    else:
        if hero.activity == Activity.SHOP and world.buildings[hero.venue].stage == Stage.STANDING:
            buy(world, hero)
        elif hero.activity == Activity.LOOT:
            look_for_chests(world, hero)
        elif hero.activity == Activity.HUNT:
            monster = world.monsters[hero.venue]
            if monster.seen_x == hero.goal_x and monster.seen_y == hero.goal_y:
                monster.hunted_until = 0  # the monster is no longer where it was sighted
        end_activity(world, hero)


@rule
def update_heroes(world: Record) -> None:
    """Apply one second of levelling, poison, event healing or damage, rest and discovery to each hero."""
    changed, shared = world.heroes_changed, world.shared_xp / max(1, world.heroes_alive)
    world.heroes_changed, world.shared_xp = False, 0.0
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if not hero.alive:
            continue
        hero.xp += shared
        if changed:
            update_stats(world, hero)
        if hero.xp >= hero.next_level:
            gain_levels(world, hero)
        if hero.guildless:
            rehouse(world, hero)
        if world.tick >= hero.leaves_at:
            dismiss(world, hero)
            continue
        if hero.activity == Activity.REST:
            rest(world, hero)
        else:
            _look_at_the_land(world, hero)
        healing = world.modifiers.hero_healing
        if healing > 0:
            hero.hp = min(hero.max_hp, hero.hp + healing)
        elif healing < 0:
            record_event_as_attacker(hero.hurt_by)
            wound_person(world, hero, -healing, DamageKind.EVENTS)
        if world.tick <= hero.poison_until and hero.alive:
            wound_person(world, hero, hero.poison, DamageKind.POISON)


@inlined_rule
def _look_at_the_land(world: Record, hero: Record) -> None:
    ground = world.ground[cell_at(hero.x, hero.y)]
    ground.seen = True
    if world.lairs_hidden:
        find_lairs(world, hero.x, hero.y, hero.sight, hero.slot)
    if ground.chests and not is_going_home(hero):
        look_for_chests(world, hero)
    if (
        hero.activity == Activity.WITHDRAW
        and world.tick >= hero.reconsider_at
        and world.tick >= hero.provoked_until
    ):
        end_activity(world, hero)
