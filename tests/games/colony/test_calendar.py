"""When raids come: the calendar against the mod's own traces, and the simulator against the forecast."""

import numpy as np
import pandas as pd
import pytest

import balance
from balance.core.records import new_record
from balance.games.colony.engine import battle as fight
from balance.games.colony.engine import campaign, groups, state
from balance.games.colony.rules import calendar, horde
from balance.games.colony.simulation import simulate
from tests.games.colony.support import (
    assert_follows,
    assert_same_source,
    duel,
    raids_of,
    reference,
    settings_with,
)

TRACES, GAPS = reference("nightfall_trace"), reference("raid_gaps")
FIRST_RAID_A_ROUT = {"colony.history": [{"tick": 0, "horde": 9, "losses": 60}], "colony.nights_since_raid": 1}
CASES = {  # the table's name: the forecast's name, and what makes the simulator meet that case
    "normal": ("ordinary", {"battle.fixed_losses": 0}),
    "after_heavy_loss": ("after_heavy_losses", {"battle.fixed_losses": 0.2}),
    "after_mercy": ("after_heavy_losses", {"battle.fixed_losses": 0.6}),
    "normal_after_first_raid_mercy": (
        "after_first_raid_mercy",
        {"battle.fixed_losses": 0, **FIRST_RAID_A_ROUT},
    ),
}


def new_calendar(settings, places):
    dates = new_record(calendar.CALENDAR)
    campaign.open_calendar(dates, settings, places)
    return dates


def end_raid(dates, settings, losses, places, outcome=state.BEATEN, tick=2000, by_ship=False):
    nightfalls, wind_up = (
        fight.nightfalls_outlasted(outcome, tick, 24_000),
        groups.wind_up_after(outcome, by_ship),
    )
    calendar.record_raid(dates, settings, losses, losses / places, places, nightfalls, wind_up, False)


def scripted_end(nights):
    """How and when the raid that starts on the first of these nights ends."""
    by_ship = nights.raid_kind.iloc[0] == "ship"
    for day, night in enumerate(nights.head(horde.expiry_nights(by_ship, settings_with({}))).itertuples()):
        if night.won_before_next_night or night.losses_tonight > night.capacity / 2:
            return state.BEATEN, day * 24_000 + 2000, by_ship
    return state.EXPIRED, 24_000 * horde.expiry_nights(by_ship, settings_with({})), by_ship


@pytest.mark.parametrize("name", TRACES.scenario.unique())
def test_every_nightfall_matches_the_mod(name):
    trace = TRACES[TRACES.scenario == name]
    first = trace.iloc[0]
    settings = settings_with(
        {"server.minimum_nights": first.min_nights, "server.average_nights": first.avg_nights}
    )
    dates = new_calendar(settings, first.capacity)
    for index, row in enumerate(trace.itertuples()):
        event = calendar.nightfall(
            dates, settings, row.manager_online, row.raid_level, row.capacity, row.roll
        )
        started = event == calendar.LAUNCH
        delay = 0 if started else dates.delay  # the trace is taken before the raid's end sets a delay
        ours = started, dates.counter, dates.pending, dates.step, delay
        assert ours == (row.raid_started, row.counter, row.pending, row.step, row.extra_delay), row
        if started:
            end_raid(dates, settings, row.losses_tonight, row.capacity, *scripted_end(trace.iloc[index:]))


def test_losses_move_the_step_and_the_delay_as_in_the_mod():
    for row in reference("step_change").itertuples():
        settings = settings_with({"server.average_nights": row.avg_nights, "colony.step": row.step})
        dates = new_calendar(settings, row.capacity)
        end_raid(dates, settings, row.weighted_losses, row.capacity)
        assert calendar.is_rout(dates.loss_share, settings) == row.mercy_end, row
        assert dates.delay == row.extra_at_raid_end, row
        calendar.nightfall(dates, settings, True, 300, row.capacity, 0.5)
        assert (dates.step, dates.delay) == (row.new_step, row.extra_delay), row


def delay_after_a_second_raid(first_losses, first_places, places, losses=0, **end):
    settings = settings_with({})
    dates = new_calendar(settings, first_places)
    end_raid(dates, settings, first_losses, first_places)
    calendar.settle(dates, settings, first_places)
    end_raid(dates, settings, losses, places, **end)
    calendar.settle(dates, settings, places)
    return dates.delay


def test_the_long_delay_ends_once_capacity_is_twice_the_first_raid_s_losses():
    # In doubles 14 / 25 × 25 is a little over 14, so the points must be kept, and not their share.
    assert [delay_after_a_second_raid(14, 25, places) for places in (27, 28)] == [28, 0]


def test_the_long_delay_outlives_heavy_losses_only_when_a_foot_raid_expires():
    assert delay_after_a_second_raid(21, 40, 40, losses=8) == 6
    assert delay_after_a_second_raid(21, 40, 40, losses=8, outcome=state.EXPIRED) == 28


def test_a_ship_that_expires_sets_no_long_delay():
    assert delay_after_a_second_raid(21, 40, 40, outcome=state.EXPIRED, by_ship=True) == 0


def second_gaps(scenario, runs=3000):
    """One gap a run, early enough that the horizon favours none."""
    gaps = raids_of(scenario, runs).query("raid == 2").gap
    assert len(gaps) == runs
    return gaps.astype(int).value_counts()


def chances(forecast, case):
    return forecast.gaps[forecast.gaps.case == case].set_index("nights").chance


@pytest.mark.parametrize(("minimum", "average"), GAPS.groupby(["min_nights", "avg_nights"]).groups)
def test_forecast_and_simulated_gaps_match_the_mod_s(minimum, average):
    server = {"server.minimum_nights": minimum, "server.average_nights": average, "nights": 170}
    forecast = balance.forecast(balance.load("colony/hamlet", server))
    for case, rows in GAPS.query("min_nights == @minimum and avg_nights == @average").groupby("case"):
        name, values = CASES[case]
        theirs = rows.set_index("gap")["count"]
        assert_follows(theirs, chances(forecast, name))
        assert_same_source(second_gaps(balance.load("colony/hamlet", server | values), 1000), theirs)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "values",
    [
        {"players.online": 0.5},
        {"players.online": 0.4, "players.guests": 0.7},
        {"rules.delay_moves_deadline": True},
        {"rules.delay_moves_deadline": True, "server.minimum_nights": 3, "players.online": 0.8},
    ],
    ids=str,
)
def test_simulated_gaps_follow_the_forecast(values, case):
    name, losses = CASES[case]
    scenario = balance.load("colony/hamlet", values | losses | {"nights": 300})
    assert_follows(second_gaps(scenario), chances(balance.forecast(scenario), name))


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"colony.nights_since_raid": 13},
        {"colony.nights_since_raid": 96},
        {"colony.nights_since_raid": 4, "colony.extra_delay": 6, "players.online": 0.6},
        {"colony.history": [{"tick": 0, "horde": 20, "losses": 13}]},
    ],
    ids=str,
)
def test_the_first_raid_comes_as_forecast(values):
    scenario = balance.load("colony/town", values | {"battle.fixed_losses": 0, "nights": 80})
    forecast, first = balance.forecast(scenario), raids_of(scenario, 2000).query("raid == 1")
    assert_follows(first.night.value_counts(), chances(forecast, "next"))
    assert set(first.step) == {forecast.step}
    assert first.gap.isna().all()


@pytest.mark.parametrize(
    "values", [{}, {"world.difficulty": "hard", "players.count": 3}, {"server.raid_difficulty": 2}], ids=str
)
def test_simulated_hordes_span_the_forecast_at_every_step(values):
    scenario = balance.load(
        "colony/town", values | {"battle.fixed_losses": 0, "colony.step": 1, "nights": 260}
    )
    seen = raids_of(scenario, 3000).groupby("step").horde.agg(["min", "max"])
    exact = balance.forecast(scenario).steps
    # An end of the range can be a sliver of the draw's interval, and so stay unseen.
    assert (seen["min"] - exact.horde_min).isin([0, 1]).all()
    assert (exact.horde_max - seen["max"]).isin([0, 1]).all()


def test_horde_sizes_follow_a_uniform_spread():
    # 1065 / 60 × 0.9 × 1.05 = 16.77375, give or take 15 %; the horde is 1 more than its whole part.
    low, high = 0.85 * 16.77375, 1.15 * 16.77375
    sizes = np.arange(15, 21)
    exact = pd.Series((np.minimum(sizes, high) - np.maximum(sizes - 1, low)) / (high - low), sizes)
    raids = raids_of(balance.load("colony/town", {"battle.fixed_losses": 0, "nights": 18}), 5000)
    assert_follows(raids.horde.value_counts(), exact)


@pytest.mark.parametrize(
    ("share", "outcome", "step"),
    [
        (0.049, "beaten", 9),
        (0.05, "beaten", 8),
        (0.15, "beaten", 8),
        (0.31, "beaten", 6),
        (0.5, "beaten", 5),
        (0.51, "mercy", 5),
    ],
)
def test_fixed_losses_are_taken_unrounded_and_kill_nobody(share, outcome, step):
    batch = simulate(duel({"battle.fixed_losses": share}), 1, 0, 1)
    raid, run = batch.raids.to_pandas().iloc[0], batch.runs.to_pandas().iloc[0]
    assert (raid.loss_share, raid.outcome, raid.step_after) == (share, outcome, step)
    assert (run.guards_lost, run.civilians_lost, run.survived) == (0, 0, outcome != "mercy")


def test_a_colony_under_level_75_gets_only_false_alarms():
    # With a certain decision, a warning on each odd night is dropped on the next.
    runs = simulate(duel({"colony.raid_level": 74, "nights": 20}), 1, 0, 1).runs.to_pandas()
    assert (runs.raids[0], runs.false_alarms[0]) == (0, 10)
    assert len(raids_of(duel({"colony.raid_level": 75}), 1)) == 1
