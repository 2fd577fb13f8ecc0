"""Recruiting and reviving heroes, and rehousing those whose guild is destroyed."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.activities import end_activity
from balance.games.kingdom.engine.heroes.progression import roll_recruit, update_stats
from balance.games.kingdom.engine.town.economy import crown_pays, destroy_gold
from balance.games.kingdom.engine.world.bookkeeping import Outlay, log_unit
from balance.games.kingdom.engine.world.enums import CASTLE, FAR, NEVER, Ending, LogKind, Purpose, Stage
from balance.games.kingdom.engine.world.fields import System
from balance.games.kingdom.engine.world.streams import OCCASIONS, seed_rng
from balance.games.kingdom.engine.world.units import come_out, length
from balance.games.kingdom.rules.limits import MAX_PEOPLE
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    blank = world.blank_person
    blank.target = blank.venue = blank.lair = blank.bounty = blank.bed = blank.poison_until = NONE
    blank.next_step, blank.held = -NEVER, True


SYSTEM = System(
    run=dict(heroes_alive=int),
    person=dict(home=int, guildless=bool, leaves_at=int),
    building=dict(housed=int, recruits=int, next_recruit=int),
    pack=_pack,
)


@rule
def recruit(world: Record, kind: int, home: int) -> Record:
    """Create a hero, who is not alive until `enter_world`. Its random stream is keyed by guild and recruit number."""
    slot = world.first_hero
    while slot < world.people_slots and world.people[slot].held:
        slot += 1
    if slot == MAX_PEOPLE:
        world.ending, slot = Ending.PEOPLE_LIMIT, slot - 1
    world.people_slots = max(world.people_slots, slot + 1)
    world.people[slot] = world.blank_person
    hero, building = world.people[slot], world.buildings[home]
    hero.slot, hero.home, hero.x, hero.y = slot, home, building.x, building.y
    seed_rng(world, hero.rng, Purpose.HERO, home * OCCASIONS + building.recruits)
    building.recruits += 1
    world.tally.heroes_hired += 1
    roll_recruit(world, hero, kind)
    return hero


@rule
def enter_world(world: Record, hero: Record, entry: LogKind) -> None:
    """Make a new or revived hero alive at its position, with full health."""
    update_stats(world, hero)
    hero.alive, hero.hp, hero.leaves_at, hero.detouring = True, hero.max_hp, NEVER, False
    hero.shield_until = hero.slow_until = hero.hex_until = hero.sidestep_until = hero.flight_rolls = 0
    hero.poison_until = NONE
    world.buildings[hero.home].housed += 1
    world.heroes_alive += 1
    come_out(world, hero)
    log_unit(world, entry, hero, NONE, hero.level)


@rule
def leave_world(world: Record, hero: Record) -> None:
    """Remove a hero that has died or left. The gold in its purse is destroyed."""
    end_activity(world, hero)
    destroy_gold(world, hero.purse)
    hero.alive, hero.held, hero.target, hero.purse = False, False, NONE, 0.0
    world.people_points.tags[hero.slot] = 0
    world.buildings[hero.home].housed -= 1
    world.heroes_alive -= 1


@rule
def dismiss(world: Record, hero: Record) -> None:
    """Remove a hero that leaves the kingdom alive."""
    log_unit(world, LogKind.HERO_LEAVES, hero, NONE, hero.level)
    leave_world(world, hero)


@rule
def fill_place(world: Record, guild: int) -> None:
    """Fill a guild's free place by reviving a dead hero, if the player wants to and can pay, or else by recruiting."""
    building, revived = world.buildings[guild], NONE
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.held and not hero.alive and not hero.dying and hero.home == guild:
            hero.held = world.treasury >= world.goods.revival_price
            revived = slot if hero.held else NONE
            break
    if revived == NONE:
        hero = recruit(world, world.building_kinds[building.kind].guild.hero, guild)
    else:
        hero = world.people[revived]
        hero.x, hero.y = building.x, building.y
        crown_pays(world, world.goods.revival_price, Outlay.REVIVALS)
        world.corpses = max(0, world.corpses - 1)
    enter_world(world, hero, LogKind.HERO_JOINS if revived == NONE else LogKind.HERO_REVIVED)


@inlined_rule
def has_room(world: Record, building: Record) -> bool:
    """Return whether a building is a guild with a free place."""
    guild = world.building_kinds[building.kind].guild
    return bool(guild.present and building.housed < guild.places + world.modifiers.guild_places)


@rule
def guild_with_room(world: Record, kind: int, x: float, y: float) -> int:
    """Return the nearest guild of a class that has a free place, or else the castle."""
    best, least = CASTLE, FAR
    for index in range(world.building_slots):
        building = world.buildings[index]
        fits = building.stage == Stage.STANDING and world.building_kinds[building.kind].guild.hero == kind
        if fits and has_room(world, building) and length(building.x - x, building.y - y) < least:
            best, least = index, length(building.x - x, building.y - y)
    return best


@rule
def rehouse(world: Record, hero: Record) -> None:
    """Move a hero whose guild is destroyed to another guild, or else to the castle for a limited time."""
    home, conduct = guild_with_room(world, hero.kind, hero.x, hero.y), world.conduct
    if home != CASTLE:
        hero.guildless, hero.leaves_at = False, NEVER
    elif not hero.guildless:
        lodgers = 0
        for slot in range(world.first_hero, world.people_slots):
            lodgers += world.people[slot].alive and world.people[slot].guildless
        kept = lodgers < conduct.lodgers * world.buildings[CASTLE].level
        hero.guildless, hero.leaves_at = True, world.tick + (conduct.lodged if kept else conduct.unlodged)
    world.buildings[hero.home].housed -= 1
    world.buildings[home].housed += 1
    hero.home = home
