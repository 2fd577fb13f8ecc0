"""How the player reacts to what it sees: bounties, warnings and the two royal spells."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.bounties import close_bounty, find_flag, post_bounty, raise_bounty
from balance.games.kingdom.engine.heroes.exploring import reveal
from balance.games.kingdom.engine.heroes.rest import needs_rest
from balance.games.kingdom.engine.monsters.spawning import PLAIN
from balance.games.kingdom.engine.town.economy import crown_pays
from balance.games.kingdom.engine.world.enums import CASTLE, FAR, Entry, Flag, Goal, Purpose, Role, Stage
from balance.games.kingdom.engine.world.fields import Part, layout_of
from balance.games.kingdom.engine.world.geometry import apart, length
from balance.games.kingdom.engine.world.ledger import Outlay
from balance.games.kingdom.engine.world.log import log_event, log_unit
from balance.games.kingdom.engine.world.streams import seed_rng
from balance.games.kingdom.engine.world.terrain import cell_at, draw_land
from balance.games.kingdom.engine.world.units import is_exposed
from balance.games.kingdom.rules.clock import MINUTE
from balance.games.kingdom.rules.limits import MAX_BOUNTIES
from balance.games.kingdom.scenario.parameters import Spells

PART = Part(
    groups=dict(spells=layout_of(Spells)),
    run=dict(lair_bounty=float, bounties_begun=bool, next_healing=int, next_scouting=int),
)
_LOOKS_FOR_FOG = 12


@rule
def can_post(world: Record, gold: float) -> bool:
    flags = 0
    for index in range(world.flag_slots):
        flags += world.posted[index].up
    return bool(gold != NONE and world.treasury >= gold and flags < MAX_BOUNTIES)


@rule
def post_bounties(world: Record) -> bool:
    """Put up and raise the strategy's flags, and say whether the player is saving for a bounty on a lair."""
    strategy, takers = world.strategy, 0
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        takers += hero.alive and hero.role != Role.GUARD and hero.role != Role.BUILDER
    if takers:
        _protect_the_town(world)
    for index in range(world.flag_slots):
        flag = world.posted[index]
        short = flag.up and flag.kind != Flag.WARN and flag.holders < flag.quorum and not flag.storming
        due = short and world.tick >= flag.raised_at + strategy.raise_after
        if due and 0 < strategy.raise_by <= min(world.treasury, strategy.raise_to - flag.reward):
            raise_bounty(world, flag, strategy.raise_by)
    for index in range(world.lair_count if strategy.warn else 0):
        lair = world.lairs[index]
        unflagged = find_flag(world, Flag.LAIR, index) == NONE and find_flag(world, Flag.WARN, index) == NONE
        if lair.standing and lair.known and lair.has_killed and unflagged:
            warn_off(world, index, lair.x, lair.y)
    world.bounties_begun |= strategy.bounty_minute != NONE and world.tick >= strategy.bounty_minute * MINUTE
    return bool(world.bounties_begun and takers >= strategy.bounty_heroes and _go_for_lairs(world))


@inlined_rule
def _protect_the_town(world: Record) -> None:
    """Keep one defend bounty on a building under attack, and one kill bounty on a ranked monster near the town."""
    strategy = world.strategy
    if find_flag(world, Flag.DEFEND, NONE) == NONE and can_post(world, strategy.defend_gold):
        for index in range(world.building_slots):
            building = world.buildings[index]
            attacked = building.attacked and world.tick <= building.attacked_at + world.player.decides_every
            if attacked and building.stage != Stage.EMPTY:
                post_bounty(world, Flag.DEFEND, index, building.x, building.y, strategy.defend_gold)
                break
    if find_flag(world, Flag.MONSTER, NONE) == NONE and can_post(world, strategy.kill_gold):
        for slot in range(world.monster_slots):
            monster = world.monsters[slot]
            sighted = monster.alive and monster.rank != PLAIN and world.tick < monster.hunted_until
            if sighted and length(monster.x, monster.y) <= world.pressure.wilds_distance:
                post_bounty(world, Flag.MONSTER, slot, monster.x, monster.y, strategy.kill_gold)
                break


@inlined_rule
def _go_for_lairs(world: Record) -> bool:
    """Keep a bounty on the known lair with the weakest guards, and on one that is the level's goal; or explore."""
    level, best, least, busy = world.level, NONE, FAR, find_flag(world, Flag.LAIR, NONE) != NONE
    for index in range(world.lair_count):
        lair = world.lairs[index]
        is_goal = level.victory == Goal.BOSS if lair.boss_post else lair.kind == level.victory_target
        strength = -1.0 if is_goal else lair.foes.hp * lair.foes.hit
        if lair.standing and lair.known and (is_goal or not busy) and strength < least:
            best, least = index, strength
    if best == NONE:
        unexplored = world.lairs_hidden and not busy and find_flag(world, Flag.EXPLORE, NONE) == NONE
        if unexplored and can_post(world, world.strategy.explore_gold):
            x, y = _draw_fog(world, world.map.lair_nearest, world.map.lair_farthest)
            post_bounty(world, Flag.EXPLORE, NONE, x, y, world.strategy.explore_gold)
        return False
    if find_flag(world, Flag.LAIR, best) != NONE:
        return False
    if not can_post(world, world.lair_bounty):
        return True
    warning = find_flag(world, Flag.WARN, best)
    if warning != NONE:
        close_bounty(world, warning, -1.0)
    post_bounty(world, Flag.LAIR, best, world.lairs[best].x, world.lairs[best].y, world.lair_bounty)
    return False


@rule
def warn_off(world: Record, lair: int, x: float, y: float) -> None:
    """Put up a warning flag, if the treasury can pay its fee."""
    if can_post(world, world.bounties.warning_fee):
        crown_pays(world, world.bounties.warning_fee, Outlay.BOUNTIES)
        post_bounty(world, Flag.WARN, lair, x, y, 0.0)


@rule
def _draw_fog(world: Record, nearest: float, farthest: float) -> tuple[float, float]:
    """Draw land in a ring round the castle, unseen if any turns up."""
    seed_rng(world, world.rng, Purpose.PLAYER, world.tick)
    x = y = 0.0
    for _ in range(_LOOKS_FOR_FOG):
        x, y = draw_land(world, world.rng, 0.0, 0.0, nearest, farthest)
        if not world.ground[cell_at(x, y)].seen:
            break
    return x, y


@rule
def cast_spells(world: Record) -> None:
    """Heal round a seasoned hero that is badly hurt in a fight, and scout for hidden lairs."""
    spells, level = world.spells, world.strategy.heal_level
    ready = level != NONE and world.census.temple != NONE and world.tick >= world.next_healing
    for slot in range(
        world.first_hero, world.people_slots if ready and world.treasury >= spells.healing_price else 0
    ):
        hero = world.people[slot]
        in_danger = is_exposed(hero) and world.tick < hero.provoked_until and needs_rest(world, hero)
        if in_danger and hero.level >= level and length(hero.x, hero.y) <= spells.healing_reach:
            _heal_round(world, hero)
            break
    if world.strategy.scout and world.lairs_hidden and _may_scout(world):
        x, y = _draw_fog(world, min(world.map.lair_nearest, spells.scouting_reach), spells.scouting_reach)
        if not world.ground[cell_at(x, y)].seen and world.treasury >= spells.scouting_price:
            scout(world, x, y)


@inlined_rule
def _heal_round(world: Record, hero: Record) -> None:
    spells = world.spells
    crown_pays(world, spells.healing_price, Outlay.SPELLS)
    world.next_healing = world.tick + spells.healing_every
    log_unit(world, Entry.HEALING, hero, hero.level, int(spells.healing_price))
    for slot in range(world.first_hero, world.people_slots):
        other = world.people[slot]
        if is_exposed(other) and apart(other, hero) <= spells.healing_radius:
            other.hp = min(other.max_hp, other.hp + spells.healing_share * other.max_hp)


@inlined_rule
def _may_scout(world: Record) -> bool:
    return bool(
        world.buildings[CASTLE].level >= world.spells.scouting_level and world.tick >= world.next_scouting
    )


@rule
def can_scout(world: Record, x: float, y: float) -> bool:
    """Say whether the spell is ready, and reaches a spot from the castle or an arrow tower."""
    in_reach = length(x, y) <= world.spells.scouting_reach
    for index in range(world.building_slots):
        tower = world.buildings[index]
        shoots = tower.stage == Stage.STANDING and world.building_kinds[tower.kind].arrows.present
        in_reach |= shoots and length(tower.x - x, tower.y - y) <= world.spells.scouting_tower
    return in_reach and _may_scout(world)


@rule
def scout(world: Record, x: float, y: float) -> None:
    crown_pays(world, world.spells.scouting_price, Outlay.SPELLS)
    world.next_scouting = world.tick + world.spells.scouting_every
    log_event(world, Entry.SCOUTING, NONE, NONE, int(world.spells.scouting_price), x, y)
    reveal(world, x, y, world.spells.scouting_radius)
