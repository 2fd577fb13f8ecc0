"""The figures of a kingdom."""

from balance.games.kingdom.report.plots import (
    castle_killers,
    gold,
    guild,
    hero_killers,
    monsters,
    raid_losses,
    raid_outcomes,
    time_to_win,
)

__all__ = [
    "castle_killers",
    "gold",
    "guild",
    "hero_killers",
    "monsters",
    "raid_losses",
    "raid_outcomes",
    "time_to_win",
]
