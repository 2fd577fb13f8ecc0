"""Units of time. Scenarios give times in seconds, and the engine counts ticks."""

SECOND = 5
"""Ticks in a second. Attacks land once a second."""
MINUTE = 60 * SECOND
MONSTER_TURN = 4
"""Ticks between a monster's turns."""
HERO_TURN = 2
"""Ticks between a hero's turns."""
SAMPLE = 30 * SECOND
"""Ticks between the points of the timeline."""
LONGEST_GAME = 600
"""Minutes."""
DURATION = (0, 60 * LONGEST_GAME)
PERIOD = (1, 60 * LONGEST_GAME)


def ticks(seconds: float) -> int:
    """Convert seconds to the nearest whole number of ticks."""
    return round(seconds * SECOND)


def clock(seconds: float) -> str:
    """Format seconds as minutes and seconds, such as `8:05`."""
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
