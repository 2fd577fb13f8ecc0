"""Each shipped level is won with what it teaches, and lost without, on equal gold."""

import pytest

import balance
from balance.games.kingdom.scenario.tables import shipped
from balance.games.kingdom.simulation import simulate

HOME = ["barracks", "guard_post", "builders_guild", "market", "inn", "blacksmith"]
WITHOUT = {
    "siege": {
        "level.town": ["barracks", "market"],
        "level.buildings": [*HOME, "ranger_lodge"],
        "player.gold": 400 + 250 + 375 + 2 * (300 + 500),  # with the price of the two upgraded towers
    },
    "boss": {"strategies.for_boss.bounty_minute": None},
    "crusade": {"level.buildings": [*HOME, "mage_tower"], "strategies.for_razing.explore_gold": None},
    "thin-gold": {"level.buildings": ["market", "inn", "blacksmith", "trading_post", "arrow_tower"]},
    "hold-the-road": {
        "strategies.for_trips.build": [
            step.replace(" beside trading_post", "") for step in shipped("strategies")["for_trips"]["build"]
        ]
    },
}


def wins(name, values, runs=80):
    return simulate(balance.load(f"kingdom/{name}", values), 1, 0, runs).runs["victory"].to_numpy().mean()


@pytest.mark.parametrize("name", WITHOUT)
def test_a_level_is_won_with_its_lesson_and_lost_without(name):
    assert wins(name, {}) > 0.5
    assert wins(name, WITHOUT[name]) < 0.3
    assert balance.load(f"kingdom/{name}").notes == ()
