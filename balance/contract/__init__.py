"""What a game provides, and all that shared code knows of it."""

from balance.contract.batches import SHARE, UNBOUNDED, Batch, Metric, Quantity, Tables, category
from balance.contract.extras import Advisor, Forecast, Moves, Overview, Reader, Replay, Validation
from balance.contract.function import simulator
from balance.contract.game import Game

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
