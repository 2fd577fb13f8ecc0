"""The level, the horde, the raiders and the tribes, against figures from the mod's own classes."""

import numpy as np
import pandas as pd
import pytest

import balance
from balance.core.compile import kernel
from balance.core.records import new_record
from balance.games.colony.engine import population
from balance.games.colony.rules import calendar, guards, horde, level, raiders, tribes
from tests.games.colony.support import (
    DIFFICULTIES,
    assert_follows,
    assert_same_source,
    duel,
    raids_of,
    reference,
    settings_with,
)

DEFAULT = settings_with({})
ERA = DEFAULT.era
BIOMES = ("other", "desert", "jungle", "taiga", "ocean")
LANDING_KINDS = {
    "barbarian": (tribes.BARBARIAN, tribes.ON_FOOT),
    "egyptian": (tribes.EGYPTIAN, tribes.ON_FOOT),
    "amazon": (tribes.AMAZON, tribes.ON_FOOT),
    "norsemen_foot": (tribes.NORSEMEN, tribes.ON_FOOT),
    "norsemen_ship": (tribes.NORSEMEN, tribes.BY_SHIP),
    "pirate_ship": (tribes.PIRATE, tribes.BY_SHIP),
    "drowned_ship": (tribes.DROWNED, tribes.BY_SHIP),
    "no_spawn": (tribes.DROWNED, tribes.ABORTED),
}


def server_settings(row, players=1):
    return settings_with(
        {
            "server.raid_difficulty": row.server_difficulty,
            "server.max_raiders": row.max_raiders,
            "world.difficulty": DIFFICULTIES[row.world_difficulty],
            "players.count": players,
        }
    )


def test_raid_level_matches_the_mod():
    for row in reference("raid_level").itertuples():
        adults = row.adults_a + row.adults_b
        skills = row.adults_a * level.skill_points(row.skill_sum_a, ERA)
        skills += row.adults_b * level.skill_points(row.skill_sum_b, ERA)
        huts = sum(getattr(row, f"huts_l{hut}") * level.hut_points(hut, ERA) for hut in range(6))
        ours = level.raid_level(adults, skills, huts, row.research, adults + row.children, row.capacity, ERA)
        assert ours == row.raid_level, row


def test_a_scenario_s_census_gives_the_mod_s_raid_level():
    for row in reference("raid_level").query("adults_a + adults_b + children <= 500").itertuples():
        colony = {
            "citizens": row.adults_a + row.adults_b + row.children,
            "children": row.children,
            "skill_sum": [row.skill_sum_a] * row.adults_a + [row.skill_sum_b] * row.adults_b or 0,
            "huts": [getattr(row, f"huts_l{hut}") for hut in range(1, 6)],
            "research": row.research,
            "beds": row.capacity,
        }
        no_guards = {"knights": 0, "rangers": 0, "druids": 0}
        people = new_record(population.POPULATION)
        population.reset(people, settings_with({"colony": colony | no_guards, "server.max_citizens": 500}), 0)
        assert people.level == row.raid_level, row


def test_launch_conditions_match_the_mod():
    expected = {"raid": calendar.LAUNCH, "too_small": calendar.FALSE_ALARM, "cannot_raid": calendar.WAITING}
    for row in reference("horde_size").itertuples():
        settings, dates = server_settings(row, row.players), new_record(calendar.CALENDAR)
        dates.pending = True
        event = calendar.nightfall(dates, settings, calendar.raids_allowed(settings), row.raid_level, 50, 0)
        assert event == expected[row.outcome], row


def test_horde_size_and_its_groups_match_the_mod():
    for row in reference("horde_size").query("outcome == 'raid'").itertuples():
        settings = server_settings(row, row.players)
        before = horde.over_cap_factor(row.max_raiders + row.previous_over_cap, settings)
        modifier = horde.difficulty_modifier(row.step, before, settings)
        announced = horde.horde_size(row.raid_level, modifier, row.u, settings)
        after = horde.difficulty_modifier(row.step, horde.over_cap_factor(announced, settings), settings)
        groups, size = horde.landings(announced)

        assert (announced, groups, size) == (row.announced, row.groups, row.group_size), row
        assert after == pytest.approx(row.modifier, abs=1e-6), row
        assert horde.foot_ranks(size) == (row.melee, row.archers, row.chiefs), row
        assert horde.total_on_foot(announced) == row.total_spawned, row
        assert ("small", "medium", "big")[horde.ship_size(size)] == row.ship_size, row
        assert horde.ship_raider_count(size) == row.ship_max_raider_count, row


def test_raider_stats_match_the_mod():
    for row in reference("raider_stats").itertuples():
        settings, who = server_settings(row), (tribes.TRIBES.index(row.tribe), raiders.ROLES.index(row.role))
        over_cap = horde.over_cap_factor(row.max_raiders + row.over_cap, settings)
        modifier = horde.difficulty_modifier(row.step, over_cap, settings)
        armour = raiders.base_armour(modifier, *who, ERA)
        ours = (
            modifier,
            raiders.raider_health(row.raid_level, modifier, *who, settings),
            armour,
            raiders.limited_armour(armour),
            raiders.raider_damage(row.raid_level, modifier, *who, settings),
            raiders.raider_speed(modifier),
        )
        theirs = (row.modifier, row.max_health, row.armour_base, row.armour, row.damage, row.speed)
        assert ours == pytest.approx(theirs, abs=1e-6), row


def test_a_player_s_hit_is_scaled_as_in_the_mod():
    for row in reference("player_hit").itertuples():
        ours = raiders.scaled_player_hit(row.hit, row.max_health, row.bane_level)
        assert ours == pytest.approx(row.damage_before_armour, rel=1e-6), row


def test_a_player_s_hit_is_reflected_as_often_and_as_hard_as_in_the_mod():
    rolls = (np.arange(100) + 0.5) / 100
    for row in reference("player_hit").itertuples():
        ours = pd.Series([raiders.reflected_damage(row.hit, roll) for roll in rolls])
        theirs = pd.Series(
            [row.trials - row.reflected_count, row.reflected_count], [0.0, row.reflected_damage]
        )
        assert_follows(theirs.groupby(level=0).sum(), ours.value_counts(normalize=True))


def test_environmental_hits_stop_at_the_mod_s_floor():
    for row in reference("environment_hit").itertuples():
        assert (
            raiders.environment_hit_chance(row.hit, row.health, row.max_health, row.modifier, ERA)
            == row.applied
        )


@kernel
def count_landings(landing, biome, water, fits, groups, raids, era, counts):
    for _ in range(raids):
        landing.locked = False
        for _ in range(groups):
            tribe, way = tribes.choose_tribe(landing, biome, water, fits, era)
            counts[tribe, way] += 1


def test_tribes_come_as_often_as_in_the_mod():
    landing = new_record(tribes.LANDING)
    for row in reference("raid_types").itertuples():
        water = ("dry", "surface", "submerged").index(row.water)
        fits = ("none", "surface", "all").index(row.ship_fits)
        counts = np.zeros((len(tribes.TRIBES), 3))
        count_landings(landing, BIOMES.index(row.biome), water, fits, row.groups, row.raids, ERA, counts)
        ours = np.array([counts[kind] for kind in LANDING_KINDS.values()])
        theirs = np.array([getattr(row, name) for name in LANDING_KINDS])

        assert ours.sum() == theirs.sum(), row
        # A raid's groups are correlated, which multiplies a count's variance by `groups` at most.
        variance = row.groups * (ours + theirs) * (1 - (ours + theirs) / (2 * ours.sum()))
        assert (abs(ours - theirs) <= 4.5 * np.sqrt(variance)).all(), row


@pytest.mark.parametrize("biome", BIOMES)
@pytest.mark.parametrize(
    ("world", "water", "fits"),
    [
        ({"coast": 0}, "dry", "none"),
        ({"coast": 1}, "surface", "all"),
        ({"coast": 1, "deep_water": 0}, "surface", "surface"),
        ({"coast": 1, "ship_room": 0}, "surface", "none"),
        ({"coast": 1, "submerged": 1}, "submerged", "all"),
    ],
)
def test_the_world_s_settings_bring_the_mod_s_tribes(biome, world, water, fits):
    raids = raids_of(duel({"world": world | {"biome": biome}, "battle.fixed_losses": 0}), 4000)
    way = np.select([raids.landings == 0, raids.by_ship], [tribes.ABORTED, tribes.BY_SHIP], tribes.ON_FOOT)
    names = {kind: name for name, kind in LANDING_KINDS.items()}
    ours = pd.Series([names[kind] for kind in zip(raids.tribe.cat.codes, way, strict=True)])
    table = reference("raid_types").set_index(["biome", "water", "ship_fits", "groups"])
    assert_same_source(ours.value_counts(), table.loc[(biome, water, fits, 1), list(LANDING_KINDS)])


def test_a_capped_horde_lands_84_and_is_a_little_stronger():
    raid = raids_of(balance.load("colony/capital", {"colony.step": 14, "nights": 18}), 1).iloc[0]
    assert (raid.horde, raid.landings, raid.spawned) == (81, 4, 84)
    assert raid.modifier == pytest.approx(1.6 * 81 / 80)
    assert raid.raider_health == pytest.approx((10 + 3430 / 40) * 1.62)


def test_a_capped_horde_enlarges_the_next_one():
    # 6 × 7/6 is over the cap again. Without the factor of 7/6, step 7 would give 1 + ⌊6.1 × 0.9⌋ = 6.
    values = {"server.max_raiders": 6, "rules.levels_per_raider": 1200 / 6.1, "battle.fixed_losses": 0.2}
    raids = raids_of(duel(values | {"nights": 5}), 1)
    assert list(zip(raids.step, raids.horde, strict=True)) == [(8, 7), (7, 7)]


@pytest.mark.parametrize(
    ("adaptability", "ticks"), [(1, 35), (8, 35), (9, 30), (23, 30), (24, 25), (38, 25), (39, 20), (99, 20)]
)
def test_adaptability_shortens_a_knight_s_interval(adaptability, ticks):
    assert guards.guard_interval(guards.KNIGHT, adaptability, ERA) == ticks


@pytest.mark.parametrize(
    ("damage", "armour", "toughness", "left"),
    [(10, 0, 0, 10), (10, 20, 0, 4), (10, 20, 8, 3), (40, 10, 0, 36.8), (4, 30, 12, 0.8)],
)
def test_armour_follows_minecraft_s_formula(damage, armour, toughness, left):
    assert raiders.after_armour(damage, armour, raiders.softness(toughness)) == pytest.approx(left)
