"""Single attacks and turns, worked out by hand. The rules run as plain Python on a battle's record."""

import math

import numpy as np
import pytest

from balance.games.colony.engine import attacks, defenders, deploy, state, targets, turns
from balance.games.colony.rules import raiders, tribes
from tests.games.colony.field import Field
from tests.games.colony.support import assert_mean, assert_share

RANGER = {"colony.knights": 0, "colony.rangers": 1}
PLAYER = {"colony.knights": 0, "players.count": 1, "players.fight": True}
TACTICS = {"guards.research_tier": 3}  # the knight has 68 health and 8 armour, and deals 8.5


@pytest.mark.parametrize(
    ("values", "health"),
    [
        ({}, 20 + 2 + 20 + 15 + 5),
        ({"guards.tower_share": 0, "guards.barracks_level": 4, "guards.research_tier": 5}, 30 + 8 + 15 + 5),
        (RANGER | {"server.guard_health": 2}, 2 * (20 + 2 + 20)),
        ({"colony.knights": 0, "colony.druids": 1}, 20 + 2 + 20 + 12 + 2.5),
        ({"guards.roster": [{"job": "knight", "hut_level": 5, "stamina": 40}]}, 20 + 10 + 15 + 40),
    ],
)
def test_a_guard_s_health(values, health):
    assert Field(values).defender.health == health


@pytest.mark.parametrize(
    ("values", "damage"), [({}, 7), (RANGER, 2 + 5 / 5), ({"server.guard_damage": 2}, 14)]
)
def test_a_guard_s_hit_loses_a_little_to_armour(values, damage):
    assert Field(values).hit_raider() == pytest.approx(damage * (1 - 0.2 / 25))


def test_a_guard_at_low_health_hits_twice_as_hard():
    field = Field()
    field.defender.health = 12
    assert field.hit_raider() == pytest.approx(14 * 0.992)


def test_one_hit_in_six_is_critical_once_researched():
    field = Field(TACTICS)
    damage = field.sample(field.hit_raider, field.raider)
    assert sorted(set(damage)) == pytest.approx([8.5 * 0.992, 1.5 * 8.5 * 0.992])
    assert_share(damage > 10, 1 / 6)


def test_arrows_miss_as_often_as_assumed():
    field = Field(RANGER | {"battle.ranger_accuracy": 0.7, "battle.raider_accuracy": 0.35})
    assert_share(field.sample(field.hit_raider, field.raider) > 0, 0.7)
    assert_share(field.sample(lambda: field.hit_defender(raiders.ARCHER), field.defender) > 0, 0.35)


def test_an_arrow_s_damage_is_rounded_up():
    melee, archer, _ = Field(size=3, modifier=0.9).raiders
    assert (melee.damage, archer.damage) == pytest.approx((4.7, 5))


def test_a_unit_takes_one_hit_a_step():
    field = Field()
    assert [field.hit_raider(wait) > 0 for wait in (True, False, True)] == [True, False, True]


def test_a_new_raider_is_invulnerable_for_40_ticks():
    field = Field(by_ship=True)
    field.battle.now = 20
    assert [field.hit_raider() > 0 for _ in range(2)] == [False, True]


def test_armour_reduces_a_raider_s_attack():
    assert Field().hit_defender() == pytest.approx(5 * (1 - (7 - 5 / 2) / 25))


def test_a_blow_is_capped_at_a_fifth_of_health_before_armour():
    capped = 0.2 * 62 * 0.25
    assert Field({"server.guard_health": 0.25}).hit_defender() == pytest.approx(
        capped * (1 - (7 - capped / 2) / 25)
    )


@pytest.mark.parametrize("tier", range(6))
def test_a_civilian_dies_of_exactly_five_capped_blows(tier):
    field = Field({"guards.research_tier": tier}, modifier=6.0)
    defenders.place_civilians(field.battle)
    lost = []
    for _ in range(5):
        field.hit(attacks.raider_strikes, field.raider, 2)
        lost.append(field.battle.civilians_lost)
    assert lost == [0, 0, 0, 0, 1]
    assert field.battle.loss_share == 2 / 8


def test_a_knight_ignores_some_blows_and_a_shield_halves_others():
    field = Field(TACTICS)
    damage = field.sample(field.hit_defender, field.defender)
    assert sorted(set(damage)) == pytest.approx([0, 1.95, 3.9])  # 5 × (1 − (8 − 2.5) / 25)
    assert_share(damage == 0, 0.25)
    assert_share(damage[damage > 0] < 2, 0.4)


def test_a_dead_guard_s_bed_no_longer_counts():
    field = Field()
    field.defender.health = 1
    field.hit_defender()
    assert (field.battle.guards_lost, field.battle.loss_share) == (1, 1 / 7)


def test_a_blocked_hit_cannot_kill():
    field = Field(TACTICS | {"battle.shield_share": 1})
    field.defender.health = 1.9  # a blocked hit takes 1.95
    assert max(field.sample(field.hit_defender, field.defender, 20)) == 0


def test_a_raider_that_is_being_hit_lands_only_some_attacks():
    field = Field({"battle.contact_share": 0.3})

    def after_a_hit():
        field.raider.health = 40
        field.hit_raider()
        return field.hit_defender()

    assert_share(field.sample(after_a_hit, field.defender) > 0, 0.3)
    field.battle.now += 35
    assert min(field.sample(field.hit_defender, field.defender, 30)) > 0


def wounded(values, modifier=1.0):
    """A guard under a fifth of its health, who has been attacked and has then had its turn."""
    field = Field(values, modifier=modifier)
    field.defender.health = 0.19 * field.defender.max_health
    targets.pick_by_threat(field.battle, field.raider, field.group.defenders)
    turns.defender_turn(field.battle, field.defender, 1)
    return field


def test_without_research_a_wounded_guard_fights_on():
    assert wounded(RANGER | {"guards.research_tier": 2}).defender.state == state.FIGHTING


def test_a_fleeing_guard_is_harder_to_hit_and_takes_less():
    field = wounded(RANGER | TACTICS | {"battle.chase_share": 0.5})
    damage = field.sample(field.hit_defender, field.defender)
    assert sorted(set(damage)) == pytest.approx([0, 3 * (1 - (8 - 3 / 2) / 25)])
    assert_share(damage > 0, 0.5)


def test_a_fleeing_knight_raises_no_shield():
    field = wounded(TACTICS | {"battle.shield_share": 1})
    assert sorted(set(field.sample(field.hit_defender, field.defender))) == pytest.approx([0, 2.22])


@pytest.mark.parametrize(("modifier", "reached"), [(2.2, False), (2.3, True)])
def test_raiders_outrun_a_fleeing_guard_from_a_modifier_of_2_3(modifier, reached):
    field = wounded(RANGER | TACTICS | {"battle.chase_share": 0}, modifier)
    assert set(field.sample(field.hit_defender, field.defender, 20) > 0) == {reached}


def test_the_walk_home_is_exponential():
    field, seconds = wounded(RANGER | TACTICS | {"battle.retreat_seconds": 30}), []
    for _ in range(2000):
        field.defender.state = state.FIGHTING
        turns.defender_turn(field.battle, field.defender, 1)
        seconds.append((field.defender.due - 2010) / 20)
    assert_mean(seconds, 30)
    assert_share(np.array(seconds) > 60, math.exp(-2))


def test_a_guard_who_gets_away_rests_and_has_three_quarters_of_its_health():
    field = wounded(RANGER | TACTICS | {"battle.chase_share": 0})
    guard, home = field.defender, field.defender.due
    seen = []
    for _ in range(2):
        field.battle.now = guard.due
        turns.defender_turn(field.battle, guard, 1)
        seen.append((field.battle.now - home, guard.state))
    assert seen == [(0, state.AWAY), (1200, state.AT_POST)]
    assert guard.health == 0.75 * 48


def test_a_guard_chased_all_the_way_home_fights_to_the_death():
    field = wounded(RANGER | TACTICS)
    for _ in range(3):
        turns.defender_turn(field.battle, field.defender, 1)
        assert field.defender.state == state.FIGHTING


def test_a_raider_prefers_the_wounded():
    # Threats are uniform over 4 points, and one has 1.8 more. The other wins with chance (4 − 1.8)² / 32.
    field, picks = Field({"colony.knights": 2}), []
    field.defender.health = 0.1 * field.defender.max_health
    for _ in range(2000):
        targets.pick_by_threat(field.battle, field.raider, field.group.defenders)
        picks.append(field.raider.target)
        state.drop_target(field.battle, field.raider)
    assert_share(np.array(picks) == 2, 2.2**2 / 32)


@pytest.mark.parametrize(("taunt", "hits"), [(0, 3), (1, 2)])
def test_a_raider_turns_on_whoever_has_built_up_more_threat(taunt, hits):
    # Its target leads by 20. Each of the knight's hits adds 6.944, and a taunt 5 more.
    field = Field({"colony.knights": 2, "guards.research.taunt": taunt})
    field.raider.target, field.raider.target_visit = 2, field.battle.units[2].visit
    field.raider.threat_lead, field.battle.units[2].crowd = 20, 1
    seen = []
    for _ in range(hits):
        field.hit_raider()
        seen.append(field.raider.target)
    assert seen == [2] * (hits - 1) + [1]


def test_effort_multiplies_a_player_s_damage():
    assert Field(PLAYER | {"players.effort": 2.5}).hit_raider() == pytest.approx(2.5 * 9.4 * 0.992)


def test_a_player_dodges_as_often_as_assumed():
    field = Field(PLAYER | {"players.dodge": 0.75})
    assert_share(field.sample(field.hit_defender, field.defender) > 0, 0.25)


@pytest.mark.parametrize(("bane", "scaled"), [(0, 1 + 8.4), (2, 1 + 8.4 * 1.4)])
def test_a_player_s_hit_is_scaled_and_then_meets_armour(bane, scaled):
    assert Field(PLAYER | {"players.bane": bane}).hit_raider() == pytest.approx(scaled * 0.992)


@pytest.mark.parametrize(("difficulty", "damage"), [("easy", 3.5), ("normal", 5), ("hard", 7.5)])
def test_a_player_has_no_cap_but_feels_the_world_s_difficulty(difficulty, damage):
    field = Field(PLAYER | {"players.armour": 0, "world.difficulty": difficulty})
    assert field.hit_defender() == damage


def test_a_dead_player_costs_nothing_and_is_out_for_a_while():
    field = Field(PLAYER | {"players.armour": 0})
    for _ in range(4):
        field.hit_defender()
    assert (field.battle.player_deaths, field.battle.loss_share) == (1, 0)
    assert (field.defender.due - field.battle.now, field.defender.health) == (1200, 20)


def test_traps_stop_at_the_floor():
    # The floor is 30 % of 40. A hit of 4 lands from 16 health up, and takes 3.968: seven do.
    field = Field({"defences.trap_rate": 15})
    for _ in range(20):
        field.battle.now += raiders.LOOK_TICKS
        attacks.spring_trap(field.battle, field.raider, raiders.LOOK_TICKS)
    assert field.raider.health == pytest.approx(40 - 7 * 3.968)


def test_three_melee_raiders_fit_round_a_guard_and_any_number_of_archers():
    field = Field()
    by_role = sorted(field.raiders, key=lambda raider: raider.kind)
    found = [targets.pick_by_threat(field.battle, raider, field.group.defenders) for raider in by_role]
    assert found == [True] * 3 + [False] * 3 + [True] * 3 + [False]
    field.kill(1)
    assert targets.pick_by_threat(field.battle, by_role[3], field.group.defenders)


@pytest.mark.parametrize(
    ("size", "left", "runs_on"), [(19, 1, True), (20, 2, True), (20, 1, False), (30, 3, True), (30, 2, False)]
)
def test_a_foot_group_retreats_with_under_a_tenth_left(size, left, runs_on):
    field = Field(size=size)
    field.kill(size - left)
    field.tick()
    assert field.group.running == runs_on
    assert runs_on or field.battle.outcome == state.RETREAT


@pytest.mark.parametrize(
    ("size", "left", "glows"), [(9, 1, False), (10, 2, False), (10, 1, True), (17, 2, True)]
)
def test_the_last_few_on_foot_glow(size, left, glows):
    field = Field(size=size)
    field.kill(size - left)
    field.tick()
    assert field.group.glowing == glows


def test_a_ship_s_raiders_glow_once_its_spawners_are_gone():
    field = Field(size=1, tribe=tribes.PIRATE, by_ship=True)  # one spawner, which breaks at the third death
    field.kill(2)
    field.tick()
    assert (field.group.alive, field.group.glowing) == (2, False)
    field.kill(1)
    field.tick()
    assert (field.group.alive, field.group.glowing) == (1, True)


def test_waves_stop_at_two_raiders_a_spawner():
    field = Field(size=10, tribe=tribes.PIRATE, by_ship=True)  # four spawners and waves of three
    for _ in range(5):
        field.tick()
    assert field.group.alive == 9


def test_a_boarder_sets_the_spawners_working_up_to_the_ship_s_limit():
    values = PLAYER | {"players.board_ships": True, "players.spawner_seconds": 3600}
    field = Field(values, size=10, tribe=tribes.PIRATE, by_ship=True)
    for _ in range(3):
        field.tick()
    assert (field.group.spawners, field.group.alive) == (4, 2 * 4 + 10)


def test_a_ship_s_limit_stops_spawners_that_still_have_room():
    values = PLAYER | {"players.board_ships": True, "players.spawner_seconds": 3600}
    field = Field(values, size=10, tribe=tribes.PIRATE, by_ship=True)
    deploy.spawn_raiders(field.battle, 0, raiders.MELEE, 17 - field.group.alive, 0)  # archers are still few
    field.tick()
    assert (field.group.spawners, field.group.alive) == (4, 2 * 4 + 10)


def test_a_later_wave_takes_the_raid_level_of_its_moment():
    field = Field({"colony.raid_level": "none"}, size=10, tribe=tribes.PIRATE, by_ship=True)
    field.defender.health = 1
    field.hit_defender()  # the hamlet's level falls from 80 to 75
    field.tick()
    assert (field.raiders[0].max_health, field.raiders[3].max_health) == pytest.approx((12, 11.875))
