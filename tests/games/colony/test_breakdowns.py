import pytest

import balance


def means(result, name):
    return result.breakdown(name).set_index("item")["estimate"]


@pytest.mark.parametrize("seed", range(3))
def test_deaths_and_damage_add_up_from_either_side(seed):
    values = {"nights": 60, "server.raid_difficulty": 6 + seed, "colony.knights": 2 + 3 * seed}
    result = balance.simulate(balance.load("colony/town", values), runs=30, seed=seed, jobs=1, batch_size=7)
    deaths, runs = means(result, "deaths_by_job"), result.runs
    assert deaths.get("civilian", 0) == pytest.approx(runs["civilians_lost"].mean())
    assert deaths.sum() == pytest.approx((runs["guards_lost"] + runs["civilians_lost"]).mean())
    assert means(result, "deaths_by_killer").sum() == pytest.approx(deaths.sum())
    for ours, theirs in (("dealt", "taken"), ("taken", "dealt")):  # each item is rounded to a whole point
        total = means(result, f"damage_{ours}_by_job").sum()
        assert total == pytest.approx(means(result, f"damage_{theirs}_by_raider").sum(), abs=3)
        assert total > 100


def test_only_the_jobs_that_serve_deal_damage():
    values = {"nights": 40, "colony.knights": 0, "colony.druids": 0, "players.fight": False}
    result = balance.simulate(balance.load("colony/town", values), runs=10, jobs=1)
    assert list(means(result, "damage_dealt_by_job").index) == ["ranger"]
