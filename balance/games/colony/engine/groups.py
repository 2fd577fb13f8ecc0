"""The mod's update of each raider group every 500 ticks (the colony tick): waves, strays, glow and its end."""

from balance.core.compile import Record, inlined_rule, rule
from balance.core.rng import draw
from balance.games.colony.engine import deaths, deploy, state
from balance.games.colony.engine.state import COLONY_TICK, FIRST_RAIDER
from balance.games.colony.rules import calendar, guards, horde, raiders, tribes

SPAWNER_BATCH, SPAWNER_PAUSES_AT = 4, 6


@rule
def colony_tick(battle: Record, number: int) -> None:
    group = battle.groups[number]
    if battle.now >= horde.expiry_nights(group.by_ship, battle.settings) * battle.settings.day_ticks:
        _end_group(battle, number, state.EXPIRED)
        return
    if battle.now >= raiders.LIFE_TICKS:
        _die_of_age(battle, number)
    if group.by_ship:
        _update_ship(battle, number)
    elif _gives_up(battle, group):
        _end_group(battle, number, state.RETREAT if group.alive else state.BEATEN)
    if not group.running:
        return
    if not group.glowing and (
        group.spawners == 0
        if group.by_ship
        else horde.glows(group.alive, group.announced, battle.settings.era)
    ):
        group.glowing = True
        state.log_event(battle, state.GLOWING, number, group.alive)
    if group.strays > 0 and battle.searchers > 0 and battle.now > group.start:
        _search_for_strays(battle, number)


@inlined_rule
def all_defeated(battle: Record) -> bool:
    """Tell whether no raider is left to fight and the next colony tick ends every group, so steps can be skipped."""
    for number in range(battle.group_count):
        group = battle.groups[number]
        if group.running and (
            group.raiders.count + group.marching + group.spawners > 0 or not _gives_up(battle, group)
        ):
            return False
    return True


@inlined_rule
def _gives_up(battle: Record, group: Record) -> bool:
    """Tell whether a group has no raider left, or is on foot and small enough to retreat."""
    if group.alive == 0 or group.by_ship:
        return bool(group.alive == 0)
    nightfalls = battle.now // battle.settings.day_ticks if battle.settings.era.retreat_grows else 0
    return horde.retreats(group.alive, group.announced, nightfalls, battle.settings.era)


@rule
def _die_of_age(battle: Record, number: int) -> None:
    for index in range(FIRST_RAIDER, FIRST_RAIDER + battle.slots):
        raider = battle.units[index]
        if (
            raider.group == number
            and raider.state in (state.FIGHTING, state.STRAY)
            and raider.timer <= battle.now
        ):
            deaths.raider_dies(battle, raider)


@rule
def _search_for_strays(battle: Record, number: int) -> None:
    group, assumed = battle.groups[number], battle.settings.battle
    chance = deploy.chance_within(
        COLONY_TICK, assumed.glow_search_seconds if group.glowing else assumed.search_seconds
    )
    for index in range(FIRST_RAIDER, FIRST_RAIDER + battle.slots):
        raider = battle.units[index]
        if raider.state == state.STRAY and raider.group == number and draw(battle) < chance:
            group.strays -= 1
            deploy.march(battle, index, 0)


@rule
def _update_ship(battle: Record, number: int) -> None:
    """Send a ship's next wave if one is due, or end the group if it has no raiders and no spawners left."""
    group = battle.groups[number]
    boarded = group.spawners > 0 and battle.settings.players.board_ships and _board(battle, number)
    if horde.wave_is_due(group.alive, group.spawners):
        deploy.send_wave(battle, number, 0 if boarded else deploy.march_ticks(battle))
    elif group.alive + group.spawners == 0:
        _end_group(battle, number, state.SHIP_DESTROYED)


@rule
def _board(battle: Record, number: int) -> bool:
    """Let players aboard a ship break spawners, and run the remaining ones. Return whether any player is aboard."""
    group, aboard = battle.groups[number], False
    chance = deploy.chance_within(COLONY_TICK, battle.settings.players.spawner_seconds)
    for seat in range(group.defenders.count):
        if battle.units[group.defenders.members[seat]].kind == guards.PLAYER:
            aboard = True
            if group.spawners > 0 and draw(battle) < chance:
                deaths.break_spawner(battle, number)
    if aboard:
        by_role, left = tribes.spawners_by_role(horde.ship_size(group.announced), group.tribe), group.spawners
        for role in range(len(by_role)):
            for _ in range(min(left, by_role[role])):
                _run_spawner(battle, number, role)
            left -= by_role[role]
    return aboard


@rule
def _run_spawner(battle: Record, number: int, role: int) -> None:
    """Spawn one batch from a spawner block, which works only while a player is near."""
    group, nearby = battle.groups[number], 0
    for seat in range(group.raiders.count):
        nearby += battle.units[group.raiders.members[seat]].kind == role
    count = min(SPAWNER_BATCH, SPAWNER_PAUSES_AT - nearby, horde.max_aboard(group.spawners) - group.alive)
    deploy.spawn_raiders(battle, number, role, count, 0)


@rule
def _end_group(battle: Record, number: int, outcome: int) -> None:
    """Remove a group from the battle. The last group to end sets the raid's outcome."""
    group = battle.groups[number]
    while group.raiders.count > 0:
        state.leave(battle, group.raiders, battle.units[group.raiders.members[0]], state.DEAD)
    group.running = False
    battle.running -= 1
    battle.outcome, battle.wind_up = outcome, wind_up_after(outcome, group.by_ship)
    state.log_event(battle, state.GROUP_ENDED, number, outcome)


@rule
def wind_up_after(outcome: int, by_ship: bool) -> int:
    """Give the `calendar` constant for when the mod tests for the first-raid delay, after a group ends this way."""
    if outcome != state.EXPIRED:
        return calendar.WIND_UP_AT_END
    return calendar.NO_WIND_UP if by_ship else calendar.WIND_UP_AFTER_SETTLING
