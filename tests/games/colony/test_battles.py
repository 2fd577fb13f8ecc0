"""Whole small battles through the compiled simulator, worked out by hand. See `support.DUEL`."""

import pytest

import balance
from balance.games.colony.simulation import simulate
from balance.games.colony.studies.replay import replay
from tests.games.colony.support import OVERWHELMING, assert_mean, assert_share, duel, horde_of, raids_of

UNGUARDED = {"colony.knights": 0, "battle.find_seconds": 1}
NEVER_LOADED = {"battle.stray_share": 1, "battle.unloaded_share": 1}
COAST = {"world.coast": 1}
PLAYER = {"colony.knights": 0, "players.count": 1, "players.fight": True}


def only(raids, *columns):
    """The values that these columns have in every one of the raids."""
    (values,) = set(raids[list(columns)].itertuples(index=False, name=None))
    return values


@pytest.mark.parametrize(("guard_damage", "seconds"), [(1, 125), (0.5, 175)])
def test_a_knight_beats_a_chief_and_an_archer(guard_damage, seconds):
    # The chief has 60 health and 14 armour. Blows of 7 leave 4.06 and 6.94, so he takes 15 and the archer 6.
    # The last falls at tick 1,500 + 20 × 35 = 2,200. Blows of 3.5 need 34 + 12, and end at tick 3,075.
    raids = raids_of(duel({"server.guard_health": 5, "server.guard_damage": guard_damage}))
    outcome = only(
        raids.query("tribe == 'barbarian'"), "outcome", "spawned", "killed", "seconds", "step_after"
    )
    assert outcome == ("beaten", 2, 2, seconds, 9)


def test_a_chief_kills_a_knight_with_his_thirteenth_attack():
    # Each takes 5.04 of 62. The first comes 0 to 79 ticks after 1,500, and the last 420 ticks later.
    events = replay(duel({"server.guard_damage": 0.1}), 1, 0).events
    assert events.query("kind == 'death'").when.iloc[0] in {
        f"night 2 +1:{second}" for second in range(36, 40)
    }


def test_druids_kill_nobody():
    values = {"colony.knights": 0, "colony.druids": 8, "server.guard_health": 0.1}
    raids = raids_of(duel(values)).query("tribe == 'barbarian'")
    assert only(raids, "killed", "outcome", "guards_lost") == (0, "mercy", 3)  # 3 points over 5 beds


def test_a_guard_moves_on_to_the_next_landing():
    strong = {"server.guard_health": 5, "server.guard_damage": 15, "guards.armour": "netherite"}
    raids = raids_of(duel(strong | horde_of(40) | {"guards.skill": 99}))
    assert only(raids, "landings", "guards_lost") == (2, 0)
    assert raids.killed.min() >= 38
    assert raids.seconds.max() <= 200


def test_a_group_of_twenty_retreats_when_one_stray_is_left():
    strays = {"battle.stray_share": 0.05, "battle.unloaded_share": 1}
    raids = raids_of(duel(OVERWHELMING | horde_of(20) | strays), 2000)
    assert_share(raids.outcome == "beaten", 0.95**20)
    assert_share(raids.outcome == "retreat", 20 * 0.05 * 0.95**19)
    assert only(raids.query("outcome == 'retreat'"), "killed") == (19,)


def test_glow_gives_the_last_stray_away():
    # Only the last of ten glows, so a raid ends soon if at most one of them strays.
    strays = {"stray_share": 0.1, "unloaded_share": 0, "search_seconds": 36_000, "glow_search_seconds": 1}
    raids = raids_of(
        duel(OVERWHELMING | horde_of(10) | {f"battle.{key}": strays[key] for key in strays}), 2000
    )
    assert_share(raids.seconds <= 150, 0.9**10 + 10 * 0.1 * 0.9**9)


@pytest.mark.parametrize(
    ("size", "tribe", "killed", "waves"),
    [
        (1, "pirate", 4, 2),  # one spawner lasts 3 deaths, in waves of 2
        (10, "pirate", 24, 8),  # four last 6 each, in waves of 3
        (20, "pirate", 50, 10),  # ten last 5 each, in waves of 5
        (20, "drowned", 42, 14),  # six last 7 each, in waves of 3 with no archer
    ],
)
def test_kills_alone_destroy_a_ship(size, tribe, killed, waves):
    raids = raids_of(duel(OVERWHELMING | COAST | horde_of(size)))
    outcome = only(raids[raids.tribe == tribe], "outcome", "by_ship", "killed", "seconds")
    assert outcome == ("ship_destroyed", True, killed, 25 * waves)


def test_a_boarder_ends_a_ship_before_its_second_wave():
    boarder = {"players.board_ships": True, "players.spawner_seconds": 1, "players.hit": 30}
    assert only(raids_of(duel(PLAYER | COAST | boarder)), "outcome", "killed", "seconds") == (
        "ship_destroyed",
        2,
        25,
    )


@pytest.mark.parametrize(("world", "seconds", "gap"), [({}, 4 * 1200, 2 + 3), (COAST, 3 * 1200, 2 + 2)])
def test_a_raid_that_nobody_can_reach_expires_and_delays_the_next(world, seconds, gap):
    raids = raids_of(duel(NEVER_LOADED | world | {"nights": 8}))
    assert only(raids.query("raid == 1"), "outcome", "seconds", "step_after") == ("expired", seconds, 9)
    assert only(raids.query("raid == 2"), "gap") == (gap,)


def test_loaded_raiders_die_after_a_day_and_a_half():
    raids = raids_of(duel(UNGUARDED | {"battle.stray_share": 1, "battle.unloaded_share": 0, "nights": 5}))
    assert only(raids.query("raid == 1"), "outcome", "killed", "seconds") == ("beaten", 2, 1800)
    assert only(raids.query("raid == 2"), "gap") == (2 + 1,)


def test_the_horizon_leaves_a_raid_unfinished_and_out_of_the_means():
    batch = simulate(duel(NEVER_LOADED | {"nights": 5}), 1, 0, 20)
    assert only(batch.raids.to_pandas(), "outcome", "step", "step_after") == ("unfinished", 8, 8)
    assert batch.runs.to_pandas().mean_loss_share.isna().all()


def test_a_raid_ends_in_mercy_at_the_first_death_past_half():
    batch = simulate(duel(UNGUARDED | horde_of(10)), 1, 0, 50)
    outcome = only(batch.raids.to_pandas(), "outcome", "civilians_lost", "loss_share", "step_after")
    assert outcome == ("mercy", 3, 6 / 8, 8 - 5)
    assert only(batch.runs.to_pandas(), "survived", "lasted", "first_heavy_loss") == (False, 2, 2)


def test_a_drowned_landing_with_no_room_is_aborted_and_raises_the_step():
    raids = raids_of(duel(COAST | {"world.submerged": 1, "world.ship_room": 0}))
    assert only(raids, "outcome", "spawned", "tribe", "step_after") == ("aborted", 0, "drowned", 9)


def test_a_drowned_lock_stops_a_later_group_that_lands_on_dry_ground():
    values = horde_of(40) | {"world.coast": 0.5, "world.submerged": 1, "battle.fixed_losses": 0}
    assert_share(raids_of(duel(values), 2000).landings == 1, 0.5 * 0.5)


@pytest.mark.parametrize(
    ("values", "delay"),
    [
        ({}, 0),
        ({"defences.wall_seconds": 300, "defences.door_seconds": 100}, 400),
        ({"defences.wall_seconds": 300, "defences.door_seconds": 100, "server.break_doors": False}, 700),
        ({"defences.door_seconds": 100, "world.difficulty": "easy", "server.raid_difficulty": 10}, 400),
        ({"defences.wall_seconds": 200, "defences.door_seconds": 100, "server.break_blocks": False}, 900),
    ],
)
def test_walls_and_doors_delay_the_rout(values, delay):
    after_breach = raids_of(duel(UNGUARDED | horde_of(10) | values)).seconds - 75 - delay
    assert after_breach.between(2, 30).all()


def test_walls_that_outlast_the_raiders_save_everybody():
    raids = raids_of(duel(UNGUARDED | {"defences.wall_seconds": 1800, "nights": 3}))
    assert only(raids, "outcome", "loss_share") == ("beaten", 0)


def test_traps_soften_raiders_for_the_guards():
    values = horde_of(10) | {"colony.citizens": 40, "colony.knights": 2, "server.guard_health": 5}
    plain, trapped = (raids_of(duel(values | {"defences.trap_rate": rate})) for rate in (0, 15))
    assert trapped.seconds.mean() < plain.seconds.mean() - 10


def test_one_huge_hit_in_five_is_reflected_and_kills_the_player():
    raids = raids_of(duel(PLAYER | {"players.hit": 1000}), 2000)
    assert_mean(raids.player_deaths, 2 * 0.2)


@pytest.mark.parametrize(
    ("world", "tribe", "tomes", "weapons"),
    [  # 6 melee raiders, 3 archers and a chief; the ship's 8 waves have one of each
        ({}, "barbarian", 6 * 3 / 97 + 3 * 5 / 95 + 30 / 121, 6 * 14 / 97 + 3 * 10 / 95 + 41 / 121),
        ({"world.biome": "desert"}, "egyptian", 6 * 15 / 95 + 3 * 5 / 95 + 30 / 113, 3 * 10 / 95 + 3 / 113),
        ({"world.biome": "jungle"}, "amazon", 9 * 0.05 + 30 / 190, 9 * 0.15 + 80 / 190),
        ({"world.biome": "taiga"}, "norsemen", 9 * 5 / 95 + 2 * 0.4, 9 * 10 / 95 + 2 * 10 / 125),
        (COAST, "pirate", 8 * (4 / 90 + 5 / 95 + 30 / 145), 8 * (6 / 90 + 10 / 95 + 25 / 145)),
    ],
)
def test_raiders_drop_tomes_and_weapons(world, tribe, tomes, weapons):
    raids = raids_of(duel(OVERWHELMING | horde_of(10) | world), 10_000)
    assert_mean(raids.tomes[raids.tribe == tribe], tomes)
    assert_mean(raids.weapons[raids.tribe == tribe], weapons)


def test_a_replay_tells_every_raid_and_every_death():
    told = replay(balance.load("colony/town", {"world.difficulty": "hard", "world.coast": 0.5}), 1, 3)
    raids, kinds = told.batch.raids.to_pandas(), told.events.kind.value_counts()
    assert kinds["raid"] == kinds["outcome"] == len(raids)
    assert kinds["landing"] == raids.landings.sum()
    assert kinds["death"] == raids.guards_lost.sum() + raids.civilians_lost.sum()
    assert set(told.events.query("kind == 'warning'").time + 1) >= set(raids.night)
