"""The order in which the systems run within a tick, and the kernel that advances a game."""

from balance.core.compile import Records, kernel
from balance.games.kingdom.engine.combat.abilities import land_strikes
from balance.games.kingdom.engine.combat.assault import raze_broken_lairs
from balance.games.kingdom.engine.combat.attacks import heroes_attack, monsters_attack
from balance.games.kingdom.engine.combat.deaths import process_deaths
from balance.games.kingdom.engine.heroes.bounties import update_bounties
from balance.games.kingdom.engine.heroes.turns import heroes_take_turns, update_heroes
from balance.games.kingdom.engine.monsters.lairs import boss_arrives, update_lairs
from balance.games.kingdom.engine.monsters.pressure import apply_pressure
from balance.games.kingdom.engine.monsters.rebuilding import rebuild_lairs
from balance.games.kingdom.engine.monsters.spawning import spawn_wild
from balance.games.kingdom.engine.monsters.turns import monsters_take_turns
from balance.games.kingdom.engine.town.build_order import bail_out, follow_build_order
from balance.games.kingdom.engine.town.buildings import take_census, update_buildings
from balance.games.kingdom.engine.town.construction import update_construction
from balance.games.kingdom.engine.town.standing_orders import cast_spells, post_bounties
from balance.games.kingdom.engine.town.workers import poison_workers, workers_take_turns
from balance.games.kingdom.engine.world.enums import Ending
from balance.games.kingdom.engine.world.events import update_events
from balance.games.kingdom.engine.world.level import check_level_end
from balance.games.kingdom.engine.world.timeline import last_sample, take_snapshot
from balance.games.kingdom.engine.world.triggers import fire_triggers
from balance.games.kingdom.engine.world.units import wake_town
from balance.games.kingdom.rules.clock import SAMPLE, SECOND


@kernel
def play(worlds: Records, until: int) -> None:
    """Simulate every tick before `until`, or until the game ends.

    Within a tick, scheduled events come first, then units take their turns, and then attacks hit whoever is in
    range. Heroes attack before monsters, so a monster killed in a second does not attack in that second.
    """
    world = worlds[0]
    while world.tick < until and world.ending == Ending.PLAYING:
        whole_second = world.tick % SECOND == 0
        if world.tick % SAMPLE == 0:
            take_snapshot(world, world.tick // SAMPLE)
        if world.tick >= world.next_wild:
            spawn_wild(world)
        if whole_second:
            update_events(world)
            if world.pressure.enabled:
                apply_pressure(world)
            if world.has_boss and world.tick == world.settings.boss_arrives:
                boss_arrives(world)
            if world.rebuilding.enabled:
                rebuild_lairs(world)
            if world.tick >= world.next_trigger:
                fire_triggers(world)
            update_lairs(world)
            if world.tick % world.player.decides_every == 0:
                bail_out(world)
            if world.tick % world.decision_ticks == 0:
                cast_spells(world)
                if not post_bounties(world):
                    follow_build_order(world)
            if world.needs_work:
                update_construction(world)
            update_bounties(world)
            update_heroes(world)
            poison_workers(world)
            if world.monsters_appeared:
                wake_town(world)
            update_buildings(world)
        if world.dying:
            process_deaths(world)
        if world.town_changed:
            take_census(world)
        monsters_take_turns(world)
        if world.monsters_appeared:
            wake_town(world)
        heroes_take_turns(world)
        if world.tick >= world.next_worker_turn:
            workers_take_turns(world)
        if whole_second:
            heroes_attack(world)
            monsters_attack(world)
        if world.tick >= world.next_landing:
            land_strikes(world)
        if world.dying:
            process_deaths(world)
        if world.town_changed:
            take_census(world)
        if whole_second:
            raze_broken_lairs(world)
            if world.ending == Ending.PLAYING:
                check_level_end(world)
        world.tick += 1
    take_snapshot(world, last_sample(world.tick))
