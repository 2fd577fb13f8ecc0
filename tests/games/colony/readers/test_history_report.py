import re

import pytest
from matplotlib.figure import Figure

import balance
from balance.games.colony.report import history_plots as plots
from balance.games.colony.report.history import history_sections, latest_raid


def played(horde, modifier, **overrides):
    """A real colony on easy: at step 14 and raid level 1,090, the mod gives a modifier of 0.8 and 13 to 18."""
    history = [{"tick": 1, "horde": 3}, {"tick": 300_000, "horde": horde, "modifier": modifier}]
    values = {"step": 14, "raid_level": 1090, "nights_since_raid": 1, "history": history}
    keys = {"nights": 60, "colony": values, "world.difficulty": "easy", "battle.fixed_losses": 0}
    return balance.simulate(balance.load("colony/town", keys | overrides), runs=200, seed=1, jobs=1)


@pytest.mark.parametrize(
    ("horde", "modifier", "verdict"),
    [
        (16, 0.8, "fits the rules. .* gives 13 to 18"),
        (19, 0.8, "fits the rules. 19 raiders came where 13 to 18 .* More managers"),
        (30, 0.8, "does not fit the rules .* 30 raiders cannot come: 13 to 18"),
        (45, 2.4, "does not fit the rules .* fits hard.* on hard until raid 2, then easy"),
        (16, 0.4, "does not fit the rules"),  # easy gives 0.4 at step 6, but the step is 14
        (16, 0.0, "cannot be tested"),
    ],
)
def test_the_latest_raid_is_held_against_the_rules(horde, modifier, verdict):
    scenario = played(horde, modifier).scenario
    assert re.search(verdict, said := latest_raid(scenario))
    assert balance.validate(scenario, runs=1).raids["fits_rules"].iloc[-1] == ("does not fit" not in said)


@pytest.mark.parametrize(
    ("horde", "verdict"), [(20, "fits the rules. .* gives 11 to 20"), (30, "does not fit.* harder world")]
)
def test_a_build_that_records_no_modifier_is_tested_by_size(horde, verdict):
    # 1,090 / 60 × 1.05 × 0.75 to 1.25, at step 13 or 14 on easy: 10.7 to 19.1, before the cut and the 1 more.
    assert re.search(verdict, latest_raid(played(horde, 0.0, **{"rules.mod_version": "B"}).scenario))


def test_the_simulated_range_is_that_of_the_raids_table():
    result = played(16, 0.8)
    first = result.raids.query("raid == 1")["horde"].sort_values().to_list()
    assert plots.simulated_range(result, "horde").loc[1].to_list() == [first[9], first[99], first[189]]


@pytest.mark.parametrize("overrides", [{}, {"server.raids_enabled": False}])
def test_the_recorded_raids_are_drawn_even_if_none_follows(overrides):
    ax = plots.past_hordes(played(16, 0.8, **overrides), Figure().subplots())
    assert [points.get_offsets().tolist() for points in ax.collections] == [[[1, 3]], [[2, 16]]]


def test_a_colony_without_a_record_adds_nothing():
    result = played(16, 0.8, **{"colony.history": []})
    assert history_sections(result) == []
