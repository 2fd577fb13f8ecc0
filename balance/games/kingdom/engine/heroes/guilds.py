"""Where heroes come from and belong: recruiting, revival, losing a guild, and leaving for good."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.activities import stand_down
from balance.games.kingdom.engine.heroes.progression import roll_recruit, work_out_stats
from balance.games.kingdom.engine.town.economy import crown_pays, lose
from balance.games.kingdom.engine.world.enums import CASTLE, FAR, NEVER, Ending, Entry, Purpose, Stage
from balance.games.kingdom.engine.world.fields import Part
from balance.games.kingdom.engine.world.geometry import length
from balance.games.kingdom.engine.world.ledger import Outlay
from balance.games.kingdom.engine.world.log import log_unit
from balance.games.kingdom.engine.world.streams import OCCASIONS, seed_rng
from balance.games.kingdom.engine.world.units import come_out
from balance.games.kingdom.rules.limits import MAX_PEOPLE
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup


def _pack(world: Record, scenario: Setup, plan: Plan) -> None:
    blank = world.blank_person
    blank.target = blank.venue = blank.lair = blank.bounty = blank.bed = blank.poison_until = NONE
    blank.next_step, blank.held = -NEVER, True


PART = Part(
    run=dict(heroes_alive=int),
    person=dict(home=int, guildless=bool, leaves_at=int),
    building=dict(housed=int, recruits=int, next_recruit=int),
    pack=_pack,
)


@rule
def recruit(world: Record, kind: int, home: int) -> Record:
    """Make a hero, who has yet to enter the world. Its stream is keyed by its home, and its turn there."""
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
def enter_world(world: Record, hero: Record, entry: Entry) -> None:
    """Bring a new or revived hero to life where it stands, in full health."""
    work_out_stats(world, hero)
    hero.alive, hero.hp, hero.leaves_at, hero.detouring = True, hero.max_hp, NEVER, False
    hero.shield_until = hero.slow_until = hero.hex_until = hero.sidestep_until = hero.flight_rolls = 0
    hero.poison_until = NONE
    world.buildings[hero.home].housed += 1
    world.heroes_alive += 1
    come_out(world, hero)
    log_unit(world, entry, hero, NONE, hero.level)


@rule
def leave_world(world: Record, hero: Record) -> None:
    """Take out a hero that has died or left. Its gold goes with it."""
    stand_down(world, hero)
    lose(world, hero.purse)
    hero.alive, hero.held, hero.target, hero.purse = False, False, NONE, 0.0
    world.people_points.tags[hero.slot] = 0
    world.buildings[hero.home].housed -= 1
    world.heroes_alive -= 1


@rule
def dismiss(world: Record, hero: Record) -> None:
    log_unit(world, Entry.HERO_LEAVES, hero, NONE, hero.level)
    leave_world(world, hero)


@rule
def fill_place(world: Record, guild: int) -> None:
    """Fill a guild's free place: with a dead hero that the player wants and can pay for, or with a recruit."""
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
    enter_world(world, hero, Entry.HERO_JOINS if revived == NONE else Entry.HERO_REVIVED)


@inlined_rule
def has_room(world: Record, building: Record) -> bool:
    guild = world.building_kinds[building.kind].guild
    return bool(guild.present and building.housed < guild.places + world.modifiers.guild_places)


@rule
def guild_with_room(world: Record, kind: int, x: float, y: float) -> int:
    """Find the nearest guild of a class that has room, or else the castle."""
    best, least = CASTLE, FAR
    for index in range(world.building_slots):
        building = world.buildings[index]
        fits = building.stage == Stage.STANDING and world.building_kinds[building.kind].guild.hero == kind
        if fits and has_room(world, building) and length(building.x - x, building.y - y) < least:
            best, least = index, length(building.x - x, building.y - y)
    return best


@rule
def rehouse(world: Record, hero: Record) -> None:
    """Move a hero whose guild is gone to another, or else to the castle, which keeps it for a time."""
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
