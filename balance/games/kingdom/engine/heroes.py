"""A hero's turn, and what happens to each hero every second."""

from balance.core.compile import Record, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.activities import buy, choose_activity, rest, seek_shelter
from balance.games.kingdom.engine.attacks import nearest_monster
from balance.games.kingdom.engine.basics import apart, is_standing, report
from balance.games.kingdom.engine.damage import is_exposed, wound_hero
from balance.games.kingdom.engine.enums import Activity, Entry, Role
from balance.games.kingdom.engine.movement import has_arrived, step_towards
from balance.games.kingdom.engine.terrain import cell_at
from balance.games.kingdom.rules.clock import HERO_TURN, SECOND


@rule
def heroes_take_turns(world: Record) -> None:
    for slot in range(world.tick % HERO_TURN, world.hero_slots, HERO_TURN):
        hero = world.heroes[slot]
        if not is_exposed(hero):
            continue
        if hero.shaken:
            tend_wounds(world, hero)
        if world.tick <= hero.wary_until and hero.target == NONE:
            _look_for_enemies(world, hero)
        if world.tick < hero.next_step:
            continue
        if world.tick < hero.sidestep_until:
            step_towards(world, hero, hero.safe_x, hero.safe_y, HERO_TURN)
        elif hero.target != NONE:
            _pursue(world, hero, world.monsters[hero.target])
        elif world.tick >= hero.idle_until:
            _do_activity(world, hero)


@rule
def tend_wounds(world: Record, hero: Record) -> None:
    """After being hurt: an antidote, a potion, and flight if that is not enough and a shelter has room."""
    hero.shaken = False
    if hero.antidote and world.tick < hero.poison_until:
        hero.antidote, hero.poison_until = False, NONE
    if hero.potions and hero.hp < world.conduct.drink_below * hero.max_hp:
        hero.potions, hero.hp = hero.potions - 1, min(hero.max_hp, hero.hp + world.goods.potion_heal)
    if hero.hp < world.conduct.flee_below * hero.max_hp and hero.activity != Activity.RETREAT:
        seek_shelter(world, hero)


@rule
def _look_for_enemies(world: Record, hero: Record) -> None:
    if hero.role != Role.BUILDER and hero.activity != Activity.RETREAT:
        hero.target = nearest_monster(world, hero.x, hero.y, hero.sight)


@rule
def _do_activity(world: Record, hero: Record) -> None:
    if has_arrived(hero, hero.reach):
        _arrive(world, hero)
    else:
        step_towards(world, hero, hero.goal_x, hero.goal_y, HERO_TURN)


@rule
def _pursue(world: Record, hero: Record, monster: Record) -> None:
    """A hero gives up a distant foe, unless it guards the lair that the hero came for."""
    distance = apart(hero, monster)
    in_the_way = Activity.ROB <= hero.activity <= Activity.STORM and monster.lair == hero.venue
    if distance > max(world.conduct.pursuit, hero.sight) and not in_the_way:
        hero.target = NONE
    elif distance > hero.range:
        step_towards(world, hero, monster.x, monster.y, HERO_TURN)


@rule
def _arrive(world: Record, hero: Record) -> None:
    """Work and assaults go on second by second, in `works` and `assault`, for as long as the hero stays."""
    if hero.activity == Activity.RETREAT:
        hero.activity = Activity.REST
    elif Activity.ROB <= hero.activity <= Activity.STORM or (
        hero.activity == Activity.WORK and hero.venue == world.job
    ):
        hero.idle_until = world.tick + SECOND
    else:
        if hero.activity == Activity.SHOP and is_standing(world.buildings[hero.venue]):
            buy(world, hero, world.buildings[hero.venue])
        choose_activity(world, hero)


@rule
def heroes_live_a_second(world: Record) -> None:
    """Poison, rest and exploring."""
    for slot in range(world.hero_slots):
        hero = world.heroes[slot]
        if world.tick <= hero.poison_until and hero.alive:
            wound_hero(world, hero, hero.poison)
        if hero.activity == Activity.REST:
            rest(world, hero)
        elif hero.alive:
            world.ground[cell_at(hero.x, hero.y)].seen = True
            if world.lairs_hidden:
                _look_for_lairs(world, hero)


@rule
def _look_for_lairs(world: Record, hero: Record) -> None:
    for index in range(world.lair_count):
        lair = world.lairs[index]
        if (
            not lair.known
            and (hero.x - lair.x) ** 2 + (hero.y - lair.y) ** 2 <= (hero.sight + lair.radius) ** 2
        ):
            lair.known = True
            world.lairs_hidden -= 1
            report(world, Entry.LAIR_FOUND, index, hero.kind, 0, lair.x, lair.y)
