"""How an idle hero chooses between rest, work, a bounty, a fight, shopping, a chest and exploring."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.core.rng import draw
from balance.games.kingdom.engine.heroes.activities import end_activity, march_on, start_activity, visit
from balance.games.kingdom.engine.heroes.bounties import is_warned_off, take_bounty
from balance.games.kingdom.engine.heroes.engagement import (
    accepts_fight,
    fighting_strength,
    is_in_town,
    required_strength,
)
from balance.games.kingdom.engine.heroes.rest import needs_rest, rolls_due, seek_rest
from balance.games.kingdom.engine.heroes.shopping import potion_price, shop_to_visit
from balance.games.kingdom.engine.world.enums import FAR, Activity, Role
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.terrain import BEYOND_ROAM, cell_at, draw_land
from balance.games.kingdom.engine.world.units import apart, length

SYSTEM = System(
    monster=dict(seen_x=float, seen_y=float, hunted_until=int),
    person=dict(reconsider_at=int, next_bounty=int),
)
_LOOKS_FOR_NEW_GROUND = 6


@rule
def choose_activity(world: Record, hero: Record) -> None:
    """Choose an idle hero's next activity. An exploring hero that finds nothing better keeps exploring."""
    hero.reconsider_at = world.tick + world.conduct.reconsider
    hero.flight_rolls = min(hero.flight_rolls, rolls_due(world, hero))
    tired, adventurous = needs_rest(world, hero), hero.role != Role.GUARD and hero.role != Role.BUILDER
    if not tired:
        if hero.role == Role.BUILDER and world.job != NONE:
            visit(world, hero, Activity.WORK, world.job)
            return
        shop = shop_to_visit(world, hero)
        stocking_up = shop != NONE and hero.potions == 0 and hero.purse >= potion_price(world)
        if adventurous and not stocking_up and world.tick >= hero.next_bounty and take_bounty(world, hero):
            return
        prey, distance, held_back = _find_monster_to_hunt(world, hero)
        at_hand = prey != NONE and (distance <= world.conduct.nearby or not adventurous)
        if shop != NONE and not at_hand:
            building = world.buildings[shop]
            start_activity(world, hero, Activity.SHOP, shop, building.x, building.y, world.goods.counter)
            return
        if adventurous and (_fetch_chest(world, hero, distance) or _try_lair(world, hero, distance)):
            return
        if prey != NONE:
            monster = world.monsters[prey]
            start_activity(world, hero, Activity.HUNT, prey, monster.seen_x, monster.seen_y, 1.0)
            return
        tired = held_back and hero.hp < hero.max_hp
    if tired:
        seek_rest(world, hero, world.conduct.own_guild)
    elif hero.activity != Activity.EXPLORE:
        _explore(world, hero)


@inlined_rule
def roaming_range(world: Record, hero: Record) -> float:
    """Return how far from the castle a hero goes by itself, in tiles."""
    spread = 0.0 if hero.role == Role.GUARD else world.conduct.curiosity
    return float(world.classes[hero.kind].roam * (1 + spread * (hero.curiosity - 0.5)))


@inlined_rule
def _find_monster_to_hunt(world: Record, hero: Record) -> tuple[int, float, bool]:
    """Find the nearest sighted monster in a hero's range that it is willing to fight.

    Returns the monster's slot or NONE, its distance, and whether the hero turned down another as too strong.
    """
    best, least, held_back = NONE, FAR, False
    for slot in range(0 if hero.role == Role.BUILDER else world.monster_slots):
        monster = world.monsters[slot]
        if world.tick >= monster.hunted_until or not monster.alive:
            continue
        x, y = monster.seen_x, monster.seen_y
        distance = length(x - hero.x, y - hero.y)
        afield = distance <= world.conduct.nearby or length(x, y) <= roaming_range(world, hero)
        in_range = is_in_town(world, x, y) or (afield and hero.role != Role.GUARD)
        if in_range and distance < least and not is_warned_off(world, hero, x, y):
            if accepts_fight(world, hero, monster, 1.0):
                best, least = slot, distance
            else:
                held_back = True
    return best, least, held_back


@inlined_rule
def _fetch_chest(world: Record, hero: Record, within: float) -> bool:
    """Send a hero to the nearest known, unclaimed chest closer than `within`. Return whether there was one."""
    best = NONE
    for index in range(world.chest_slots if world.chests_known else 0):
        chest = world.loot[index]
        if chest.closed and chest.known and world.tick >= chest.claimed_until and apart(hero, chest) < within:
            in_range = apart(hero, chest) <= hero.sight or length(chest.x, chest.y) <= roaming_range(
                world, hero
            )
            if in_range and not is_warned_off(world, hero, chest.x, chest.y):
                best, within = index, apart(hero, chest)
    if best != NONE:
        chest = world.loot[best]
        chest.claimed_until = world.tick + world.conduct.reconsider + int(2 * within * hero.pace)
        start_activity(world, hero, Activity.LOOT, best, chest.x, chest.y, 0.0)
    return best != NONE


@inlined_rule
def _try_lair(world: Record, hero: Record, within: float) -> bool:
    """Send a hero, with no bounty, to raze or rob the nearest known lair that it can take on alone.

    Returns whether there was such a lair closer than `within`.
    """
    glorious = hero.glory > hero.safety
    robbing = hero.role == Role.ROBBER or draw(hero.rng) < world.assault.rob_chance
    best = NONE
    for index in range(world.lair_count):
        lair = world.lairs[index]
        wanted = lair.standing and lair.known and (glorious or (robbing and not lair.plundered))
        if wanted and apart(hero, lair) < within and not is_warned_off(world, hero, lair.x, lair.y):
            hp, damage = fighting_strength(world, hero, lair.foes)
            if hp * damage >= required_strength(world, hero, lair.foes, lair.x, lair.y):
                best, within = index, apart(hero, lair)
    if best != NONE:
        end_activity(world, hero)
        march_on(world, hero, Activity.ATTACK if glorious else Activity.ROB, best)
    return best != NONE


@inlined_rule
def _explore(world: Record, hero: Record) -> None:
    """Send a hero to a random spot in its range after a pause, preferring unseen ground.

    If several draws find only seen ground, the last one may lie a little beyond the range.
    """
    roam, home = roaming_range(world, hero), world.buildings[hero.home]
    goal_x, goal_y, patrols = home.x, home.y, hero.role == Role.GUARD
    for look in range(_LOOKS_FOR_NEW_GROUND if roam else 0):
        farthest = roam * (BEYOND_ROAM if look == _LOOKS_FOR_NEW_GROUND - 1 and not patrols else 1.0)
        x, y = draw_land(world, hero.rng, 0.0, 0.0, min(roam, world.castle.radius), farthest)
        if not is_warned_off(world, hero, x, y):
            goal_x, goal_y = x, y
            if patrols or not world.ground[cell_at(x, y)].seen:
                break
    start_activity(world, hero, Activity.EXPLORE, NONE, goal_x, goal_y, 0.0)
    hero.idle_until = world.tick + world.conduct.linger
