"""The rules of each build, against the table of eras and by hand."""

import pandas as pd
import pytest

import balance
from balance.games.colony.engine import attacks, state
from balance.games.colony.engine.pack import pack_settings
from balance.games.colony.game import GAME
from balance.games.colony.rules import guards, horde, raiders, tribes
from balance.games.colony.scenario.model import ColonyScenario
from tests.games.colony.field import Field
from tests.games.colony.support import (
    DIFFICULTIES,
    OVERWHELMING,
    assert_follows,
    assert_share,
    duel,
    horde_of,
    raids_of,
    reference,
    settings_with,
)

VERSION = "rules.mod_version"


def town(version, values=None):
    return balance.load("colony/town", {VERSION: version} | (values or {}))


@pytest.mark.parametrize(
    "row", list(reference("versions").itertuples()), ids=lambda row: f"{row.era}-{row.Index}"
)
def test_every_row_of_the_table_of_eras(row):
    colony = {
        "citizens": row.adults + row.children,
        "children": row.children,
        "skill_sum": row.skill_sum,
        "huts": [getattr(row, f"huts_l{level}") for level in range(1, 6)],
        "research": row.research,
        "beds": row.capacity,
        **dict.fromkeys(("knights", "rangers", "druids"), 0),
        **({} if row.is_first_raid else {"step": row.step}),
    }
    values = {
        "colony": colony,
        "world.difficulty": DIFFICULTIES[row.world_difficulty],
        "players.count": row.players,
    }
    server = {"raid_difficulty": row.server_difficulty, "max_raiders": row.max_raiders}
    scenario = town(row.mod_version, values | {"server": server})
    exact, era = balance.forecast(scenario), pack_settings(scenario).era
    heavy = exact.gap_summary.loc["after_heavy_losses"]
    ours = {
        "step": exact.step,
        "raid_level": exact.raid_level,
        "can_be_raided": int(not exact.blockers),
        "ranger_interval_adapt35": guards.guard_interval(guards.RANGER, 35, era),
        "gap_after_heavy_min": heavy.shortest,
        "gap_after_heavy_max": heavy.longest,
        "gap_after_heavy_mean": heavy["mean"],
        "group20_ends_with_left": max(left for left in range(20) if horde.retreats(left, 20, 0, era)),
    }
    if row.can_be_raided:
        sizes, stats = (
            exact.steps.loc[row.step],
            exact.raiders.set_index(["step", "tribe", "role"]).loc[row.step],
        )
        plain, maiden = stats.loc[("barbarian", "melee")], stats.loc[("norsemen", "melee")]
        ours |= {
            "modifier_for_size": sizes.modifier,
            "modifier_for_stats": sizes.modifier,
            "horde_min": sizes.horde_min,
            "horde_max": sizes.horde_max,
            "health": plain.health,
            "damage": plain.damage,
            "shieldmaiden_health": maiden.health,
            "shieldmaiden_armour": maiden.armour,
            "melee_interval": plain.interval,
            "archer_interval": stats.interval[("barbarian", "archer")],
        }
    assert scenario.mod_build.era == row.era[0]
    assert ours == pytest.approx({name: getattr(row, name) for name in ours}, abs=1e-4)


@pytest.mark.parametrize(
    ("version", "era"),
    [
        *[("1.16.5", "A"), ("minecolonies-1.16.5-1.0.684-RELEASE.jar", "A"), ("1.18.2-1.1.148-BETA", "A")],
        *[("1.19.2-1.1.900", "B"), ("1.20.1-1.1.684", "B"), ("1.20.1-1.1.685", "C"), ("1.20.1-1.1.825", "D")],
        *[
            ("1.1.744-1.21.1", "B"),
            ("1.1.825-1.21.1-snapshot", "C"),
            ("minecolonies-1.1.1195-1.21.1.jar", "E"),
        ],
        *[("1.20.1", "F"), ("Latest", "F"), (26.1, "F"), ("1.20.4", "B"), ("d", "D")],
    ],
)
def test_a_name_gives_its_era(version, era):
    assert town(version).mod_build.era == era


@pytest.mark.parametrize("version", ["1.1.806", "1.12.2", "newest", ""])
def test_what_names_no_build_is_refused(version):
    with pytest.raises(balance.InputError, match=r"mod_version.*not a known build"):
        town(version)


def test_latest_keeps_to_the_world_s_minecraft():
    names = [
        town("latest", {"world.minecraft": one}).mod_build.name for one in ("1.21.1", "1.20.1", "1.18.2")
    ]
    assert names == ["1.1.1420-1.21.1", "1.20.1-1.1.1301", "1.20.1-1.1.1301"]


def test_defaults_follow_the_build_and_a_pinned_key_wins_with_a_warning():
    old = town("1.19.2")
    updated, pinned = old.changed({VERSION: "latest"}), town("1.19.2", {"rules.horde_spread": 0.15})
    assert [(one.rules.horde_spread, one.colony.step) for one in (old, updated)] == [(0.25, 5), (0.15, 7)]
    assert (old.notes, pinned.rules.horde_spread) == ((), 0.15)
    assert "wins over the 0.25" in pinned.notes[0]
    assert pinned.changed({VERSION: "latest"}).notes == ()


def test_a_value_given_with_no_origin_stays_in_a_copy():
    scenario = GAME.scenario.build({"colony": {"step": 9}, VERSION: "B"}).changed({"nights": 5})
    assert (scenario.colony.step, scenario.rules.horde_spread) == (9, 0.25)


def test_the_rules_in_use_are_named_with_their_doubts():
    assert "era E, by default" in ColonyScenario._rules_in_use(balance.load("colony"))
    assert "Second-hand" in ColonyScenario._rules_in_use(town("latest"))
    assert "may or may not" in ColonyScenario._rules_in_use(town("1.20.1-1.1.1120"))
    assert "may or may not" not in ColonyScenario._rules_in_use(town("1.20.1-1.1.985"))


def test_before_era_c_an_empty_bed_lowers_no_level_and_the_cap_adds_no_strength():
    values = {"colony.step": 14, "nights": 18, "colony.beds": 250, "colony.children": 20, VERSION: "B"}
    values["recovery.maturing"] = 0
    raid = raids_of(balance.load("colony/capital", values), 1).iloc[0]
    assert (raid.raid_level, raid.horde) == (10 * 220 + 2 * (5 * 3 + 15 * 4 + 145 * 5), 81)
    assert raid.modifier == pytest.approx(1.6)


@pytest.mark.parametrize(
    ("version", "values", "shortest"),
    [("B", {"players.online": 0.5, "players.guests": 1}, 11), ("1.16.5", {"world.biome": "desert"}, 2)],
    ids=["a raid that cannot launch is dropped", "rain calls desert raids"],
)
def test_old_calendars_agree_with_their_forecast(version, values, shortest):
    scenario = town(version, values | {"battle.fixed_losses": 0.2, "nights": 150})
    exact, raids = balance.forecast(scenario), raids_of(scenario, 3000)
    assert_follows(
        raids.query("raid == 2").gap.value_counts(),
        exact.gaps.query("case == 'ordinary'").set_index("nights").chance,
    )
    assert exact.gap_summary.shortest["ordinary"] == shortest


def test_a_dropped_raid_is_decided_afresh():
    # Each try waits 2 nights for a manager to decide, and 1 for the launch, which fails half the time.
    values = {
        "server.minimum_nights": 1,
        "server.average_nights": 1,
        "players.online": 0.5,
        "players.guests": 1,
    }
    assert [balance.forecast(town(era, values)).mean_gap for era in "BC"] == pytest.approx([6, 4])


def test_on_1_18_a_group_gives_up_sooner_each_night():
    era = settings_with({VERSION: "1.18.2"}).era
    assert [max(n for n in range(20) if horde.retreats(n, 20, night, era)) for night in range(3)] == [1, 3, 5]


@pytest.mark.parametrize(
    ("version", "days", "outcome", "nights"), [("1.19.2", 10, "expired", 10), ("B", 10, "ship_destroyed", 0)]
)
def test_kills_alone_beat_no_early_ship(version, days, outcome, nights):
    values = {
        VERSION: version,
        "world.coast": 1,
        "world.biome": "taiga",
        "server.ship_days": days,
        "nights": 12,
    }
    values |= {"rules.horde_spread": 0, "colony.step": 8, "raiders.damage": 0}
    raid = raids_of(duel(values | OVERWHELMING | horde_of(20)), 1).iloc[0]
    assert (raid.outcome, raid.seconds // 1200) == (outcome, nights)
    assert (raid.spawned > state.MAX_RAIDERS) == (outcome == "expired")


@pytest.mark.parametrize(
    ("version", "drowned"), [("1.19.2", 0), ("1.20.1-1.1.608", 0.5), ("1.20.1-1.1.677", 0.605)]
)
def test_the_drowned_come_by_steps(version, drowned):
    values = {VERSION: version, "world.coast": 1, "world.submerged": 0.5, "battle.fixed_losses": 0}
    assert_share(raids_of(duel(values), 4000).tribe == "drowned", drowned)


def test_in_era_f_a_third_of_barbarians_are_norsemen():
    counts = (
        raids_of(duel({VERSION: "latest", "battle.fixed_losses": 0}), 8000).tribe.astype(str).value_counts()
    )
    assert_follows(
        counts, pd.Series({"barbarian": 0.6499, "norsemen": 0.3301, "egyptian": 0.01, "amazon": 0.01})
    )


def test_in_era_f_norse_archers_and_chiefs_change_too():
    _, archer, chief = Field({VERSION: "latest"}, size=3, tribe=tribes.NORSEMEN).raiders
    assert (archer.health, archer.armour, chief.health, chief.armour) == (32, 1, 40, 17)


def test_early_amazon_archers_shoot_half_as_often():
    assert [one.interval for one in Field({VERSION: "B"}, 3, tribes.AMAZON).raiders] == [45, 85, 45]


@pytest.mark.parametrize(("modifier", "chance"), [(0.4, 1), (0.9, 1), (1.0, 0.5), (1.39, 0.5), (1.4, 0)])
def test_before_era_e_traps_have_no_floor_but_strong_raiders_are_immune(modifier, chance):
    assert raiders.environment_hit_chance(50, 1, 40, modifier, settings_with({VERSION: "D"}).era) == chance


@pytest.mark.parametrize(("version", "killed"), [("D", 1), ("E", 0)])
def test_traps_kill_only_before_era_e(version, killed):
    field = Field({VERSION: version, "defences.trap_rate": 15, "defences.trap_damage": 100}, modifier=0.9)
    attacks.spring_trap(field.battle, field.raider, 80)
    assert field.battle.killed == killed


def test_a_pack_s_multipliers_scale_raiders():
    raider = Field({"raiders": {"health": 3, "damage": 2, "armour": 4}}).raider
    assert (raider.health, raider.damage, raider.armour) == (120, 10, 4)


def test_a_shorter_day_ends_a_raid_sooner():
    values = {"battle.stray_share": 1, "battle.unloaded_share": 1, "nights": 9, "world.day_minutes": 5}
    raid = raids_of(duel(values), 1).iloc[0]
    assert (raid.outcome, raid.seconds) == ("expired", 4 * 5 * 60)
