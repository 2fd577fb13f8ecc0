"""The strategy's standing orders, which react to what the player can see: bounties, warnings and royal spells."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.portable import power
from balance.core.records import NONE, record
from balance.core.rng import draw
from balance.games.kingdom.engine.heroes.bounties import (
    close_bounty,
    find_bounty,
    has_room_for_bounty,
    post_bounty,
    raise_bounty,
)
from balance.games.kingdom.engine.heroes.exploring import reveal
from balance.games.kingdom.engine.heroes.rest import needs_rest
from balance.games.kingdom.engine.monsters.spawning import PLAIN
from balance.games.kingdom.engine.town.economy import crown_pays
from balance.games.kingdom.engine.world.bookkeeping import Outlay, log_event, log_unit
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    FAR,
    BountyKind,
    Goal,
    LogKind,
    Purpose,
    Role,
    Stage,
)
from balance.games.kingdom.engine.world.fields import System, layout_of
from balance.games.kingdom.engine.world.streams import RNG, seed_rng
from balance.games.kingdom.engine.world.terrain import (
    GRID,
    cell_at,
    centre_of,
    draw_spot,
    is_land,
    is_on_map,
    land_towards_castle,
)
from balance.games.kingdom.engine.world.units import apart, is_exposed, length
from balance.games.kingdom.rules.clock import MINUTE, SECOND
from balance.games.kingdom.scenario.parameters import Spells
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

_SPOTS_COMPARED = 32
_FOG_CELLS = 9
"""A spot is judged by how many of the cells in a 3 × 3 block round it are unseen."""
_TILES_PER_FOG_CELL = 25
"""A spot this much farther from the castle must have one more unseen cell to be as good."""
_WIDER_SEARCH = 1.5
_CLUE_SPREAD = 0.2
"""How far to either side of the raiders' bearing the player searches, as a share of the distance."""


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    player = scenario.player
    world.decision_ticks = SECOND * round(player.decides_every * power(player.slowness, 1 - player.skill))
    world.oversight = player.oversight * (1 - player.skill)
    world.idle_gold = scenario.starting_gold * player.hoarding * (1 - player.skill)


SYSTEM = System(
    groups=dict(spells=layout_of(Spells)),
    setup=dict(decision_ticks=int, oversight=float, idle_gold=float),
    run=dict(
        lair_bounty=float,
        bounties_begun=bool,
        next_healing=int,
        next_scouting=int,
        oversights=RNG,
        clue=record(x=float, y=float, raids=int, lairs_hidden=int),
    ),
    pack=_pack,
)
"""`clue` is where raiders from an unseen lair were first sighted. It holds until another lair is found."""


@rule
def overlooks(world: Record) -> bool:
    """Draw whether the player overlooks something that is due. At skill 1 it never does."""
    return bool(world.oversight > 0 and draw(world.oversights) < world.oversight)


@rule
def can_post(world: Record, gold: float) -> bool:
    """Return whether a bounty can be paid for and posted. A price of NONE means that the strategy posts none."""
    return bool(gold != NONE and world.treasury >= gold and has_room_for_bounty(world))


@rule
def post_bounties(world: Record) -> bool:
    """Post and raise the strategy's bounties, and return whether the player is saving up for one on a lair."""
    strategy, takers = world.strategy, 0
    if overlooks(world):
        return False
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        takers += hero.alive and hero.role != Role.GUARD and hero.role != Role.BUILDER
    if takers:
        _protect_the_town(world)
    for index in range(world.bounty_slots):
        bounty = world.posted[index]
        short = (
            bounty.up
            and bounty.kind != BountyKind.WARN
            and bounty.holders < bounty.quorum
            and not bounty.storming
        )
        due = short and world.tick >= bounty.raised_at + strategy.raise_after
        if due and 0 < strategy.raise_by <= min(world.treasury, strategy.raise_to - bounty.reward):
            raise_bounty(world, bounty, strategy.raise_by)
    for index in range(world.lair_count if strategy.warn else 0):
        lair = world.lairs[index]
        unflagged = (
            find_bounty(world, BountyKind.LAIR, index) == NONE
            and find_bounty(world, BountyKind.WARN, index) == NONE
        )
        if lair.standing and lair.known and lair.has_killed and unflagged:
            warn_off(world, index, lair.x, lair.y)
    world.bounties_begun |= strategy.bounty_minute != NONE and world.tick >= strategy.bounty_minute * MINUTE
    attacking = world.bounties_begun and takers >= strategy.bounty_heroes
    if attacking and _post_lair_bounty(world):
        return True
    if strategy.explore_gold != NONE and takers:
        stuck = attacking and find_bounty(world, BountyKind.LAIR, NONE) == NONE
        _explore(
            world,
            stuck or (strategy.explore_minute != NONE and world.tick >= strategy.explore_minute * MINUTE),
        )
    return False


@inlined_rule
def _protect_the_town(world: Record) -> None:
    """Keep one defend bounty on a building under attack, and one kill bounty on a ranked monster near town."""
    strategy = world.strategy
    if find_bounty(world, BountyKind.DEFEND, NONE) == NONE and can_post(world, strategy.defend_gold):
        for index in range(world.building_slots):
            building = world.buildings[index]
            attacked = building.attacked and world.tick <= building.attacked_at + world.decision_ticks
            if attacked and building.stage != Stage.EMPTY:
                post_bounty(world, BountyKind.DEFEND, index, building.x, building.y, strategy.defend_gold)
                break
    if find_bounty(world, BountyKind.MONSTER, NONE) == NONE and can_post(world, strategy.kill_gold):
        for slot in range(world.monster_slots):
            monster = world.monsters[slot]
            sighted = monster.alive and monster.rank != PLAIN and world.tick < monster.hunted_until
            if sighted and length(monster.x, monster.y) <= world.pressure.wilds_distance:
                post_bounty(world, BountyKind.MONSTER, slot, monster.x, monster.y, strategy.kill_gold)
                break


@inlined_rule
def _is_named_by_goal(world: Record, lair: Record) -> bool:
    """Return whether a lair is the boss's post or of the kind that the level must raze."""
    return bool(
        world.level.victory == Goal.BOSS if lair.boss_post else lair.kind == world.level.victory_target
    )


@inlined_rule
def _is_wanted(world: Record, lair: Record) -> bool:
    """Return whether the strategy would put a bounty on a lair, once it is known."""
    selective = world.strategy.goal_only and world.level.victory in (Goal.BOSS.value, Goal.RAZE_KIND.value)
    return bool(lair.standing and (not selective or _is_named_by_goal(world, lair)))


@inlined_rule
def _post_lair_bounty(world: Record) -> bool:
    """Post a bounty on the known lair with the weakest guards, and return whether gold is lacking for it.

    A lair that the goal names comes first, and gets one even beyond the strategy's number of bounties.
    """
    posted = named = 0
    for index in range(world.bounty_slots):
        bounty = world.posted[index]
        if bounty.up and bounty.kind == BountyKind.LAIR:
            posted += 1
            named += _is_named_by_goal(world, world.lairs[bounty.target])
    best, least, limit = NONE, FAR, world.strategy.lair_bounties
    for index in range(world.lair_count):
        lair = world.lairs[index]
        is_goal = _is_named_by_goal(world, lair)
        strength = -1.0 if is_goal else lair.foes.hp * lair.foes.hit
        candidate = lair.known and _is_wanted(world, lair) and (named if is_goal else posted) < limit
        if candidate and strength < least and find_bounty(world, BountyKind.LAIR, index) == NONE:
            best, least = index, strength
    if best == NONE:
        return False
    if not can_post(world, world.lair_bounty):
        return True
    warning = find_bounty(world, BountyKind.WARN, best)
    if warning != NONE:
        close_bounty(world, warning, -1.0)
    post_bounty(world, BountyKind.LAIR, best, world.lairs[best].x, world.lairs[best].y, world.lair_bounty)
    return False


@inlined_rule
def _explore(world: Record, due: bool) -> None:
    """Keep one explore bounty posted while a wanted lair is hidden, or while the goal's chests are unopened.

    The player knows that something is left to find, from the level's objective, but not where it is.
    """
    chests, missing = world.level.victory == Goal.CHESTS, False
    for index in range(world.lair_count if world.lairs_hidden else 0):
        missing |= not world.lairs[index].known and _is_wanted(world, world.lairs[index])
    if missing:
        _note_raiders(world)
    wanted = due and (missing or chests) and find_bounty(world, BountyKind.EXPLORE, NONE) == NONE
    if not wanted or not can_post(world, world.strategy.explore_gold):
        return
    x = y = 0.0
    for index in range(world.chest_slots if chests else 0):
        chest = world.loot[index]
        if chest.closed and chest.known and world.tick >= chest.claimed_until:
            x, y = chest.x, chest.y
    if x == 0 and y == 0:
        x, y = _choose_fog(world, world.map.lair_nearest, world.map.lair_farthest, True)
        if not is_land(world, x, y):
            x, y = _explore_shore(world, x, y)
    post_bounty(world, BountyKind.EXPLORE, NONE, x, y, world.strategy.explore_gold)


@inlined_rule
def _explore_shore(world: Record, x: float, y: float) -> tuple[float, float]:
    """Return the shore that a hero can reach, for a spot that turns out to be water.

    The water round the spot then counts as explored, or the player would pay to search it again and again.
    """
    for place in range(_FOG_CELLS):
        ground = world.ground[_cell_round(x, y, place)]
        ground.seen |= ground.cost == 0
    return land_towards_castle(world, x, y, 0.0)


@inlined_rule
def _cell_round(x: float, y: float, place: int) -> int:
    """Return one of the cells in the 3 × 3 block round a spot."""
    return cell_at(x, y) + (place // 3 - 1) * GRID + place % 3 - 1


@inlined_rule
def _note_raiders(world: Record) -> None:
    """Remember where a new raid was first sighted, if its warning said that it came from an unseen lair."""
    clue = world.clue
    for slot in range(world.monster_slots if clue.raids < world.raid_count else 0):
        monster = world.monsters[slot]
        if monster.alive and monster.raid >= clue.raids and world.tick < monster.hunted_until:
            raid, clue.raids = world.raid_log[monster.raid], monster.raid + 1
            if raid.trigger == NONE and not raid.announced_place:
                clue.x, clue.y, clue.lairs_hidden = monster.seen_x, monster.seen_y, world.lairs_hidden


@rule
def warn_off(world: Record, lair: int, x: float, y: float) -> None:
    """Post a warning flag, if the treasury can pay its fee."""
    if can_post(world, world.bounties.warning_fee):
        crown_pays(world, world.bounties.warning_fee, Outlay.BOUNTIES)
        post_bounty(world, BountyKind.WARN, lair, x, y, 0.0)


@rule
def _choose_fog(world: Record, nearest: float, farthest: float, may_widen: bool) -> tuple[float, float]:
    """Choose where to search: of some random spots in a ring round the castle, the one with the most fog.

    Nearer spots are preferred, and so are those in the direction that raiders came from. If `may_widen`, half
    of the spots may lie beyond the ring, for when it has all been seen. The player knows where the map ends, but
    not what terrain lies under the fog.
    """
    seed_rng(world, world.rng, Purpose.PLAYER, world.tick)
    clue, best_x, best_y, best = world.clue, 0.0, 0.0, -FAR
    has_clue = clue.lairs_hidden == world.lairs_hidden > 0
    for attempt in range(_SPOTS_COMPARED):
        limit = max(farthest, _WIDER_SEARCH * world.reach) if may_widen and attempt % 2 else farthest
        x, y = draw_spot(world.rng, 0.0, 0.0, nearest, limit)
        if not is_on_map(world, x, y):
            continue
        distance, fog = length(x, y), 0
        for place in range(_FOG_CELLS):
            cell = _cell_round(x, y, place)
            east, north = centre_of(cell)
            fog += is_on_map(world, east, north) and not world.ground[cell].seen
        ahead = x * clue.x + y * clue.y
        on_bearing = has_clue and abs(x * clue.y - y * clue.x) < _CLUE_SPREAD * ahead
        score = (
            fog * (1 + on_bearing) - distance / _TILES_PER_FOG_CELL - _FOG_CELLS / 2 * (distance > farthest)
        )
        if score > best:
            best_x, best_y, best = x, y, score
    return best_x, best_y


@rule
def cast_spells(world: Record) -> None:
    """Cast emergency healing on a high-level hero in danger, and scouting while a lair is hidden."""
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
        x, y = _choose_fog(
            world, min(world.map.lair_nearest, spells.scouting_reach), spells.scouting_reach, False
        )
        if not world.ground[cell_at(x, y)].seen and world.treasury >= spells.scouting_price:
            scout(world, x, y)


@inlined_rule
def _heal_round(world: Record, hero: Record) -> None:
    spells = world.spells
    crown_pays(world, spells.healing_price, Outlay.SPELLS)
    world.tally.spells_cast += 1
    world.next_healing = world.tick + spells.healing_every
    log_unit(world, LogKind.HEALING, hero, hero.level, int(spells.healing_price))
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
    """Return whether the scouting spell is ready and a spot is in range of the castle or of an arrow tower."""
    in_reach = length(x, y) <= world.spells.scouting_reach
    for index in range(world.building_slots):
        tower = world.buildings[index]
        shoots = tower.stage == Stage.STANDING and world.building_kinds[tower.kind].arrows.present
        in_reach |= shoots and length(tower.x - x, tower.y - y) <= world.spells.scouting_tower
    return in_reach and _may_scout(world)


@rule
def scout(world: Record, x: float, y: float) -> None:
    """Pay for the scouting spell, and reveal the ground round a spot."""
    crown_pays(world, world.spells.scouting_price, Outlay.SPELLS)
    world.tally.spells_cast += 1
    world.next_scouting = world.tick + world.spells.scouting_every
    log_event(world, LogKind.SCOUTING, NONE, NONE, int(world.spells.scouting_price), x, y)
    reveal(world, x, y, world.spells.scouting_radius)
