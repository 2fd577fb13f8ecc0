"""What a game provides, and all that shared code knows of it."""

from balance.game.base import Game
from balance.game.batches import SHARE, UNBOUNDED, Batch, Metric, Quantity, Tables, category
from balance.game.extras import Advisor, Forecast, Moves, Overview, Reader, Replay, Validation
from balance.game.function import simulator

__all__ = [
    "SHARE",
    "UNBOUNDED",
    "Advisor",
    "Batch",
    "Forecast",
    "Game",
    "Metric",
    "Moves",
    "Overview",
    "Quantity",
    "Reader",
    "Replay",
    "Tables",
    "Validation",
    "category",
    "simulator",
]
