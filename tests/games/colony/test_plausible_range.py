"""The range of a result over its runs' draws."""

import balance
from balance.games.colony.report.plausible import headline, plausible_range


def test_the_range_covers_what_pinning_the_draws_gives():
    # The mean rank of a tenth is 0.05 or 0.95, and nothing else varies the result but the fitted values.
    town = balance.load("colony/town", {"nights": 100, "players.effort": 2, "battle.colony_spread": 1})
    ends = plausible_range(balance.simulate(town, runs=1500, jobs=1), "mean_loss_share", "Terrain and layout")
    for end, rank in zip(ends, (0.05, 0.95), strict=True):
        pinned = balance.simulate(town.changed({"battle.exposure_rank": rank}), runs=500, jobs=1)
        expected = pinned.estimate("mean_loss_share")
        assert max(end.low, expected.low) < min(end.high, expected.high)
    assert ends[1].estimate > 3 * ends[0].estimate


def test_draws_that_change_nothing_give_no_range_beyond_chance():
    harmless = {"nights": 100, "raiders.damage": 0, "battle.other_deaths": 0.05, "battle.march_seconds": 0}
    harmless |= {"battle.response_seconds": 0.05, "battle.isolation_spread": 0, "server.guard_damage": 15}
    result = balance.simulate(balance.load("colony/town", harmless), runs=200, jobs=1)
    safest, riskiest = plausible_range(result, "mean_loss_share")
    assert safest.high > riskiest.low


def test_a_headline_with_too_few_runs_for_a_range_says_what_its_interval_leaves_out():
    few, many = (balance.simulate("colony/village", runs=runs, jobs=1) for runs in (20, 200))
    assert "sampling error alone: the model's own uncertainty" in headline(few, "survival")[1]
    assert "riskiest tenth" in headline(many, "mean_loss_share")[1]
