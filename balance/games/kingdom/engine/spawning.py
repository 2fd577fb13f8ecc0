"""Bringing monsters into the world: the common part, ranks, and the wilds."""

from balance.core.compile import Record, rule
from balance.core.records import NONE
from balance.core.rng import draw, draw_below
from balance.games.kingdom.engine.basics import alert, seed_rng
from balance.games.kingdom.engine.enums import NEVER, Birth, Conduct, Ending, Origin, Purpose
from balance.games.kingdom.engine.state import MAX_MONSTERS
from balance.games.kingdom.engine.terrain import cell_at, draw_land
from balance.games.kingdom.rules.clock import MONSTER_TURN

PLAIN, VETERAN, CHAMPION = 0, 1, 3
_TRIES_FOR_A_NATIVE = 20


@rule
def spawn(world: Record, kind: int, rank: int, origin: int, x: float, y: float) -> Record:
    """A new monster that roams where it stands. Its luck branches off `world.dice`."""
    slot = _free_slot(world)
    world.monsters[slot] = world.blank_monster
    monster, plain, times = world.monsters[slot], world.monster_kinds[kind], world.ranks[rank]
    monster.alive, monster.slot, monster.kind, monster.rank, monster.origin = True, slot, kind, rank, origin
    monster.hp = monster.max_hp = plain.hp * times.hp * world.settings.monster_hp
    monster.atk, monster.defence = plain.atk * times.atk, plain.defence * times.defence
    monster.xp, monster.gold = plain.xp * times.xp, plain.gold * times.gold * world.settings.gold
    monster.range, monster.sight = plain.range, plain.sight + times.sight_bonus
    monster.pace, monster.has_abilities, monster.leash = plain.pace, plain.has_abilities, world.wilds.wander
    monster.x = monster.home_x = monster.goal_x = x
    monster.y = monster.home_y = monster.goal_y = y
    monster.target = monster.building = monster.objective = monster.raid = monster.lair = monster.threat = (
        NONE
    )
    monster.next_step, monster.mark_lands = -NEVER, NEVER
    monster.rng.rng_state = int(draw(world.rng) * 2.0**53)
    world.towers_wary_until = world.tick + MONSTER_TURN
    for index in range(world.hero_slots):
        alert(world, world.heroes[index], (world.heroes[index].x - x) ** 2 + (world.heroes[index].y - y) ** 2)
    world.monsters_alive += 1
    world.ranked_alive += rank != PLAIN
    world.wild_alive += origin == Origin.WILD
    return monster


@rule
def _free_slot(world: Record) -> int:
    for slot in range(world.monster_slots):
        if not world.monsters[slot].alive:
            return slot
    if world.monster_slots == MAX_MONSTERS:
        world.ending = Ending.MONSTER_LIMIT
    else:
        world.monster_slots += 1
    return int(world.monster_slots - 1)


@rule
def spawn_offspring(world: Record, parent: Record, kind: int, birth: Birth) -> Record:
    """A summoned or split monster, which takes over its parent's orders and counts in its parent's raid."""
    world.rng.rng_state = int(draw(parent.rng) * 2.0**53)
    child = spawn(world, kind, PLAIN, parent.origin, parent.x, parent.y)
    child.birth, child.conduct, child.aim = birth, parent.conduct, parent.aim
    child.home_x, child.home_y, child.leash = parent.home_x, parent.home_y, parent.leash
    child.raid, child.lair = parent.raid, parent.lair
    if child.raid != NONE:
        world.raid_log[child.raid].alive += 1
    return child


@rule
def rouse_monsters(world: Record) -> None:
    """Something has changed that no monster could have foreseen, so each must look round on its next turn."""
    for slot in range(world.monster_slots):
        if world.monsters[slot].alive:
            world.monsters[slot].next_turn = world.monsters[slot].heroes_clear_until = 0
    world.towers_wary_until = world.tick + MONSTER_TURN


@rule
def send_marching(monster: Record, aim: int) -> None:
    monster.conduct, monster.aim = Conduct.MARCH, aim


@rule
def guild_size(world: Record) -> int:
    return int(world.heroes_alive + world.census.markets)


@rule
def draw_rank(world: Record) -> int:
    """One draw from `world.dice`, with each unlocked rank at its own chance."""
    uprising, roll = world.tick < world.uprising_until, draw(world.rng)
    if not uprising and world.ranked_alive + 1 > world.wilds.ranked_share * (world.monsters_alive + 1):
        return PLAIN
    for rank in range(CHAMPION, PLAIN, -1):
        if guild_size(world) >= world.ranks[rank].min_guild:
            roll -= world.ranks[rank].chance
            if roll < 0:
                return rank
    return VETERAN if uprising else PLAIN


@rule
def wild_interval(world: Record) -> int:
    wilds = world.wilds
    ticks = max(wilds.shortest, wilds.every - wilds.sooner * guild_size(world))
    return int(ticks / wilds.defence_rate if world.level.defence else ticks)


@rule
def wild_limit(world: Record) -> int:
    lairs = world.tally.lairs_razed
    for index in range(world.lair_count):
        lairs += world.lairs[index].standing and not world.lairs[index].boss_post
    left = 1 - (1 - world.wilds.last_share) * world.tally.lairs_razed / max(1, lairs)
    return max(int(world.wilds.minimum), int(guild_size(world) * world.settings.enemy_ratio * left + 1e-9))


@rule
def spawn_wild(world: Record) -> None:
    world.next_wild += wild_interval(world)
    if world.wild_alive < wild_limit(world):
        seed_rng(world, world.rng, Purpose.WILD, world.wild_spawns)
        world.wild_spawns += 1
        spawn_native(world, Origin.WILD.value, world.wilds.nearest, world.wilds.farthest)


@rule
def spawn_native(world: Record, origin: int, nearest: float, farthest: float) -> int:
    """A monster of the terrain at a random spot: its slot, or NONE if the roster has no such native."""
    rank = draw_rank(world)
    for _ in range(_TRIES_FOR_A_NATIVE):
        x, y = draw_land(world, world.rng, 0.0, 0.0, nearest, farthest)
        natives = world.natives[world.ground[cell_at(x, y)].terrain]
        if natives.count:
            return int(
                spawn(world, natives.items[draw_below(world.rng, natives.count)], rank, origin, x, y).slot
            )
    return NONE
