"""The order of a tick, and the kernel that plays a run forward."""

from balance.core.compile import Record, Records, kernel, rule
from balance.core.records import NONE
from balance.games.kingdom.engine.abilities import land_strikes
from balance.games.kingdom.engine.assault import muster, press_assaults
from balance.games.kingdom.engine.attacks import heroes_strike, monsters_strike
from balance.games.kingdom.engine.construction import work_a_second
from balance.games.kingdom.engine.enums import Conduct, Ending, Goal
from balance.games.kingdom.engine.events import apply_pressure, draw_event
from balance.games.kingdom.engine.heroes import heroes_live_a_second, heroes_take_turns
from balance.games.kingdom.engine.lairs import boss_arrives, lairs_live_a_second, send_waves
from balance.games.kingdom.engine.monsters import monsters_take_turns
from balance.games.kingdom.engine.player import bail_out, give_orders
from balance.games.kingdom.engine.progression import best_level
from balance.games.kingdom.engine.spawning import guild_size, spawn_wild
from balance.games.kingdom.engine.state import CASTLE
from balance.games.kingdom.engine.town import buildings_live_a_second, take_census
from balance.games.kingdom.engine.world_type import world_of
from balance.games.kingdom.rules.clock import SAMPLE, SECOND

_MAX_GOLD_SHOWN = 1e6
"""Keeps the timeline's sums of squares within 64 bits."""


@kernel
def play(worlds: Records, until: int) -> None:
    """Play every tick before `until`, or to the game's end.

    Within a tick, the world acts first, then units take their turns, and then blows land on whoever is in
    range. Heroes strike before monsters do, and a monster killed in a second does not strike in it.
    """
    world = world_of(worlds)
    while world.tick < until and world.ending == Ending.PLAYING:
        whole_second = world.tick % SECOND == 0
        if world.tick % SAMPLE == 0:
            take_snapshot(world, world.tick // SAMPLE)
        if world.tick >= world.next_wild:
            spawn_wild(world)
        if whole_second:
            _threats_live_a_second(world)
            _town_lives_a_second(world)
        monsters_take_turns(world)
        heroes_take_turns(world)
        if whole_second:
            heroes_strike(world)
            press_assaults(world)
            monsters_strike(world)
            _check_victory(world)
        if world.tick >= world.next_landing:
            land_strikes(world)
        world.tick += 1
    take_snapshot(world, last_sample(world.tick))


@rule
def last_sample(ticks_played: int) -> int:
    """The first point of the timeline at or after a run's last tick."""
    return -((1 - ticks_played) // SAMPLE)


@rule
def _threats_live_a_second(world: Record) -> None:
    if world.events.enabled:
        draw_event(world)
    if world.pressure.enabled:
        apply_pressure(world)
    if world.has_boss and world.tick == world.settings.boss_arrives:
        boss_arrives(world)
    send_waves(world)
    lairs_live_a_second(world)


@rule
def _town_lives_a_second(world: Record) -> None:
    if world.tick % world.player.decides_every == 0:
        bail_out(world)
        give_orders(world)
    if world.needs_work:
        work_a_second(world)
    if world.town_changed:
        take_census(world)
    if world.bounty_lair != NONE:
        muster(world)
    heroes_live_a_second(world)
    buildings_live_a_second(world)


@rule
def _check_victory(world: Record) -> None:
    goal = world.level.victory
    won = (goal == Goal.BOSS and world.boss_beaten) or (goal == Goal.RAZE and lairs_standing(world) == 0)
    if won and world.ending == Ending.PLAYING:
        world.ending = Ending.WON


@rule
def lairs_standing(world: Record) -> int:
    standing = 0
    for index in range(world.lair_count):
        standing += world.lairs[index].standing and not world.lairs[index].boss_post
    return standing


@rule
def take_snapshot(world: Record, index: int) -> None:
    """One point of the timeline. A fallen kingdom has no guild, gold or buildings."""
    shot, castle = world.snapshots[index], world.buildings[CASTLE]
    shot.survival = stands = int(world.ending != Ending.FALLEN)
    shot.guild, shot.best_level = stands * guild_size(world), stands * best_level(world)
    shot.gold = stands * round(min(world.treasury, _MAX_GOLD_SHOWN))
    shot.buildings = stands * world.census.buildings
    shot.castle_health = round(100 * castle.hp / castle.max_hp)
    shot.monsters, shot.ranked, shot.lairs = world.monsters_alive, world.ranked_alive, lairs_standing(world)
    shot.attackers = 0
    for slot in range(world.monster_slots):
        shot.attackers += world.monsters[slot].alive and world.monsters[slot].conduct == Conduct.MARCH
