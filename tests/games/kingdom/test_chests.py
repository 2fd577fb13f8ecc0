"""What chests hold, and who gets it."""

import pytest

from tests.games.kingdom.stage import Stage


@pytest.mark.parametrize("times", [1, 2])
def test_a_hero_fetches_a_chest_in_sight_and_its_guild_keeps_the_tax(times):
    values = {"level.chests": ["chest at 80,7 for 50"], "settings.gold": times}
    stage = Stage(values, town=["barracks"])
    hero = stage.hero(home=1)
    stage.play(10)
    assert (hero.purse, stage.world.buildings[1].till, stage.world.chests_left) == (40 * times, 10 * times, 0)


def test_chests_hold_20_to_55_gold():
    stage = Stage({"chests.minimum": 250, "map.size": 250})
    gold = stage.world.loot["gold"][: stage.world.chest_slots]
    assert (gold.min(), gold.max()) == (20, 55)
