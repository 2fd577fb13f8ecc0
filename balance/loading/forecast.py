"""Forecasting a scenario, which needs no runs."""

from balance.contract import Forecast
from balance.loading.scenarios import ScenarioLike, load
from balance.registry import game_of


def forecast(scenario: ScenarioLike) -> Forecast:
    """Work out what the game's rules give for the starting state, exactly and with no sampling."""
    scenario = load(scenario)
    return game_of(scenario).forecast(scenario)
