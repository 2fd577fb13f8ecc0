"""The consequences of a death: rewards, statistics, splitting, and the end of a raid or a bounty."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.heroes.activities import end_activity
from balance.games.kingdom.engine.heroes.bounties import close_bounty, find_bounty
from balance.games.kingdom.engine.heroes.engagement import fear_place
from balance.games.kingdom.engine.heroes.exploring import place_chest
from balance.games.kingdom.engine.heroes.guilds import leave_world
from balance.games.kingdom.engine.heroes.progression import reward_kill
from balance.games.kingdom.engine.monsters.spawning import PLAIN, spawn, spawn_offspring
from balance.games.kingdom.engine.world.bookkeeping import (
    Outlay,
    log_event,
    log_unit,
    record_death,
    record_outlay,
)
from balance.games.kingdom.engine.world.enums import (
    CASTLE,
    Activity,
    Birth,
    BountyKind,
    Job,
    LogKind,
    MonsterMode,
    Origin,
)
from balance.games.kingdom.engine.world.streams import branch
from balance.games.kingdom.engine.world.units import apart
from balance.games.kingdom.rules.limits import MAX_ROWS


@rule
def process_deaths(world: Record) -> None:
    """Process every unit that has died since the last call, and free its slot."""
    world.dying = False
    for slot in range(world.monster_slots):
        monster = world.monsters[slot]
        if monster.held and not monster.alive:
            if monster.killer != NONE and world.people[monster.killer].alive:
                log_unit(world, LogKind.HERO_KILLS, world.people[monster.killer], monster.kind, monster.rank)
                reward_kill(world, world.people[monster.killer], monster)
            _split(world, monster)
            _release_hunters(world, monster)
            _remove_monster(world, monster)
    while world.monster_slots and not world.monsters[world.monster_slots - 1].held:
        world.monster_slots -= 1
    for slot in range(world.people_slots):
        person = world.people[slot]
        if person.dying and person.job == Job.HERO:
            _process_hero_death(world, person)
        elif person.dying:
            _process_worker_death(world, person)
        person.dying = False


@inlined_rule
def _split(world: Record, parent: Record) -> None:
    split = world.monster_kinds[parent.kind].split
    if not split.present or parent.birth == Birth.SPLIT:
        return
    for _ in range(min(split.count, split.world_limit - world.split_alive[split.into])):
        child = spawn_offspring(world, parent, split.into, Birth.SPLIT)
        child.hp = child.max_hp = parent.max_hp * split.hp
        child.atk, child.defence = parent.atk * split.strength, parent.defence * split.strength
        child.xp = child.gold = 0.0
        world.split_alive[split.into] += 1
        log_unit(world, LogKind.SPLITS, parent, split.into, 0)


@inlined_rule
def _release_hunters(world: Record, monster: Record) -> None:
    """Pay any bounty on a dead monster, and clear it as the target of every hero."""
    index = find_bounty(world, BountyKind.MONSTER, monster.slot)
    if index != NONE:
        world.posted[index].x, world.posted[index].y = monster.x, monster.y
        close_bounty(world, index, world.bounties.paid_within)
    for slot in range(world.first_hero, world.people_slots):
        hero = world.people[slot]
        if hero.target == monster.slot:
            hero.target, hero.next_turn, hero.clear_until, hero.reconsider_at = NONE, 0, 0, 0
        if hero.activity == Activity.HUNT and hero.venue == monster.slot:
            end_activity(world, hero)


@inlined_rule
def _remove_monster(world: Record, monster: Record) -> None:
    """Free a dead monster's slot, and update the counts that included it."""
    monster.held = False
    world.tally.monsters_slain += 1
    world.monsters_alive -= 1
    world.ranked_alive -= monster.rank != PLAIN
    world.wild_alive -= monster.origin == Origin.WILD
    world.settlers -= monster.conduct == MonsterMode.SETTLE
    world.summoned_alive[monster.kind] -= monster.birth == Birth.SUMMONED
    world.split_alive[monster.kind] -= monster.birth == Birth.SPLIT
    if monster.threat != NONE:
        world.pressing[monster.threat].alive -= 1
    if monster.lair != NONE:
        world.lairs[monster.lair].guards -= monster.birth == Birth.SPAWNED
        world.lairs[monster.lair].guards_changed = True
    log_unit(world, LogKind.MONSTER_SLAIN, monster, monster.raid, monster.rank)
    if monster.raid != NONE:
        raid = world.raid_log[monster.raid]
        raid.alive -= 1
        if raid.alive == 0:
            raid.cleared = world.tick
            world.tally.waves_cleared += raid.trigger != NONE
            log_event(world, LogKind.RAID_CLEARED, monster.raid, NONE, 0, monster.x, monster.y)


@inlined_rule
def _process_hero_death(world: Record, hero: Record) -> None:
    """Record a hero's death. A hero that the strategy would revive keeps its slot until its guild next recruits."""
    killer, tally = hero.hurt_by, world.tally
    record_death(world, hero)
    leave_world(world, hero)
    tally.heroes_lost += 1
    tally.lost_to[killer.origin] += 1
    if killer.kind != NONE:
        tally.lost_to_kind[killer.kind] += 1
    if killer.raid != NONE:
        world.raid_log[killer.raid].heroes_lost += 1
    origin_and_kind = killer.origin * (MAX_ROWS + 1) + killer.kind + 1
    log_unit(world, LogKind.HERO_DIES, hero, origin_and_kind, hero.level)
    for slot in range(world.first_hero, world.people_slots):
        if apart(world.people[slot], hero) <= world.people[slot].sight:
            fear_place(world, world.people[slot], hero.x, hero.y)
    for index in range(world.lair_count if killer.origin == Origin.GUARD else 0):
        lair = world.lairs[index]
        lair.has_killed |= apart(hero, lair) <= lair.radius + world.bounties.warning_radius
    if world.modifiers.dead_rise:
        branch(world.rng, hero.rng)
        spawn(world, world.events.risen, PLAIN, Origin.EVENT, hero.x, hero.y)
        return
    world.corpses, world.grave_x, world.grave_y = world.corpses + 1, hero.x, hero.y
    hero.held = hero.home != CASTLE and NONE != world.strategy.revive_level <= hero.level


@inlined_rule
def _process_worker_death(world: Record, worker: Record) -> None:
    """Record a worker's death, and schedule its replacement. A tax collector drops its gold as a chest."""
    world.tally.workers_lost += 1
    world.tally.caravans_lost += worker.job == Job.CARAVAN
    caravan = world.building_kinds[world.buildings[worker.home].kind].caravan
    worker.idle_until = world.tick + (
        caravan.replaced if worker.job == Job.CARAVAN else world.workers.replaced
    )
    log_event(
        world, LogKind.WORKER_DIES, worker.job, worker.hurt_by.kind, int(worker.purse), worker.x, worker.y
    )
    if worker.purse:
        record_outlay(world, Outlay.LOST_TO_MONSTERS, worker.purse)
        place_chest(world, worker.x, worker.y, worker.purse).known = True
        world.chests_known += 1
    worker.purse, worker.venue = 0.0, NONE
