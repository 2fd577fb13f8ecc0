"""The figures of a colony."""

from balance.games.colony.report.plots import (
    horde_by_level,
    horde_over_time,
    losses,
    quiet_nights,
    step_drift,
    tribes,
)

__all__ = ["horde_by_level", "horde_over_time", "losses", "quiet_nights", "step_drift", "tribes"]
