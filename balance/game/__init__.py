"""The contract between a game and everything else, which the built-in games and users' games share."""

from balance.game.base import Game
from balance.game.batches import SHARE, UNBOUNDED, Batch, Curve, Metric, Tables, category
from balance.game.extras import Changes, Choices, Forecast, Moves, Replay, Report, Validation
from balance.game.function import simulator
from balance.game.readers import Case, Reader

__all__ = [
    "SHARE",
    "UNBOUNDED",
    "Batch",
    "Case",
    "Changes",
    "Choices",
    "Curve",
    "Forecast",
    "Game",
    "Metric",
    "Moves",
    "Reader",
    "Replay",
    "Report",
    "Tables",
    "Validation",
    "category",
    "simulator",
]
