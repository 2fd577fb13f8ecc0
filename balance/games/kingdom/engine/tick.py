"""The order of a tick, and the kernel that plays a run forward."""

from balance.core.compile import Records, kernel
from balance.games.kingdom.engine.combat.abilities import land_strikes
from balance.games.kingdom.engine.combat.assault import raze_broken_lairs
from balance.games.kingdom.engine.combat.attacks import heroes_attack, monsters_attack
from balance.games.kingdom.engine.combat.deaths import bury_the_dead
from balance.games.kingdom.engine.heroes.bounties import bounties_live_a_second
from balance.games.kingdom.engine.heroes.turns import heroes_live_a_second, heroes_take_turns
from balance.games.kingdom.engine.monsters.lairs import boss_arrives, lairs_live_a_second
from balance.games.kingdom.engine.monsters.pressure import apply_pressure
from balance.games.kingdom.engine.monsters.raids import send_waves
from balance.games.kingdom.engine.monsters.rebuilding import rebuild_lairs
from balance.games.kingdom.engine.monsters.spawning import spawn_wild
from balance.games.kingdom.engine.monsters.turns import monsters_take_turns
from balance.games.kingdom.engine.town.build_order import bail_out, follow_build_order
from balance.games.kingdom.engine.town.buildings import buildings_live_a_second, take_census
from balance.games.kingdom.engine.town.commands import cast_spells, post_bounties
from balance.games.kingdom.engine.town.construction import work_a_second
from balance.games.kingdom.engine.town.workers import poison_workers, workers_take_turns
from balance.games.kingdom.engine.world.enums import Ending
from balance.games.kingdom.engine.world.events import events_live_a_second
from balance.games.kingdom.engine.world.level import judge_level
from balance.games.kingdom.engine.world.state import world_of
from balance.games.kingdom.engine.world.timeline import last_sample, take_snapshot
from balance.games.kingdom.engine.world.units import wake_town
from balance.games.kingdom.rules.clock import SAMPLE, SECOND


@kernel
def play(worlds: Records, until: int) -> None:
    """Play every tick before `until`, or to the game's end.

    Within a tick the world acts first, then units take their turns, and then attacks land on whoever is in
    range. Heroes attack before monsters do, and a monster killed in a second does not attack in it.

    Every system is called from here, since Numba compiles a function again for each layer of its callers.
    """
    world = world_of(worlds)
    while world.tick < until and world.ending == Ending.PLAYING:
        whole_second = world.tick % SECOND == 0
        if world.tick % SAMPLE == 0:
            take_snapshot(world, world.tick // SAMPLE)
        if world.tick >= world.next_wild:
            spawn_wild(world)
        if whole_second:
            events_live_a_second(world)
            if world.pressure.enabled:
                apply_pressure(world)
            if world.has_boss and world.tick == world.settings.boss_arrives:
                boss_arrives(world)
            if world.rebuilding.enabled:
                rebuild_lairs(world)
            send_waves(world)
            lairs_live_a_second(world)
            if world.tick % world.player.decides_every == 0:
                bail_out(world)
                cast_spells(world)
                if not post_bounties(world):
                    follow_build_order(world)
            if world.needs_work:
                work_a_second(world)
            bounties_live_a_second(world)
            heroes_live_a_second(world)
            poison_workers(world)
            if world.monsters_appeared:
                wake_town(world)
            buildings_live_a_second(world)
        if world.dying:
            bury_the_dead(world)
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
            bury_the_dead(world)
        if world.town_changed:
            take_census(world)
        if whole_second:
            raze_broken_lairs(world)
            if world.ending == Ending.PLAYING:
                judge_level(world)
        world.tick += 1
    take_snapshot(world, last_sample(world.tick))
