"""The game's beat. Scenarios give times in seconds; the engine counts ticks."""

SECOND = 5
"""Ticks in a second. Blows land once a second."""
MINUTE = 60 * SECOND
MONSTER_TURN = 4
"""Ticks between a monster's turns."""
HERO_TURN = 2
"""Ticks between a hero's looks round."""
SAMPLE = 30 * SECOND
"""Ticks between the points of the timeline."""
LONGEST_GAME = 600
"""Minutes."""
DURATION = (0, 60 * LONGEST_GAME)
PERIOD = (1, 60 * LONGEST_GAME)


def ticks(seconds: float) -> int:
    return round(seconds * SECOND)


def clock(seconds: float) -> str:
    """Such as `8:05`."""
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
