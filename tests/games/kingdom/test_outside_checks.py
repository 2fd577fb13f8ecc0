"""The model against what the game's developer has published. The monsters in the trials are our choice."""

from functools import cache

import numpy as np
import pytest

import balance
from balance.games.kingdom.simulation import simulate
from tests.games.kingdom.trials import trial

fought = cache(trial)


def test_eight_level_8_heroes_deal_about_the_published_damage():
    assert 226 <= np.median(fought(False)[0]) <= 291


@pytest.mark.parametrize("marching", [False, True])
def test_they_lose_at_most_one_more_often_than_not(marching):
    """The published trials never lose two. We miss that, and this only keeps the miss from growing."""
    assert (fought(marching)[1] <= 1).mean() > 0.5


@cache
def played(preset, **values):
    values = {key.replace("_", ".", 1): value for key, value in values.items()}
    return simulate(balance.load(preset, values), 1, 0, 60).runs.to_pandas()


@pytest.mark.parametrize("level", ["kingdom/thin-gold", "kingdom/hold-the-road"])
def test_a_level_is_usually_won_by_the_default_player_and_lost_by_doing_nothing(level):
    assert played(level)["victory"].mean() > 0.6
    assert played(level, player_strategy="idle")["victory"].mean() < 0.1


def test_good_play_can_win_a_level_losing_at_most_one_hero_in_four():
    runs = played("kingdom/thin-gold")
    assert (runs["victory"] & (4 * runs["heroes_lost"] <= runs["heroes_hired"])).mean() > 1 / 3


def test_castle_level_two_trade_and_pressure_come_into_free_play():
    runs = played("kingdom", player_strategy="balanced")
    assert min(runs["castle_2_at"].notna().mean(), (runs["caravan_trips"] > 0).mean()) > 0.7
    assert (runs["pressure_packs"] > 0).mean() > 0.3


@cache
def against_dragons(hero, towers=0):
    """Heroes lost and monsters slain when a hard wave of four dragons meets nine level-6 heroes."""
    level = {
        "heroes": [f"{hero} level 6"] * 9,
        "town": ["arrow_tower"] * towers + ["upgrade arrow_tower"] * 2 * towers,
        "waves": [{"second": 1, "size": 3, "monsters": ["dragon"]}],
    }
    values = {
        "level": level,
        "minutes": 5,
        "growth.top_level": 20,
        "player.strategy": "idle",
        f"heroes.{hero}.roam": 20,
    }
    return (
        simulate(balance.load("kingdom/skirmish", values), 1, 0, 100)
        .runs.to_pandas()[["heroes_lost", "monsters_slain"]]
        .mean()
    )


def test_towers_help_against_dragons():
    assert against_dragons("ranger", 3)["heroes_lost"] < against_dragons("ranger")["heroes_lost"]
