"""When raids leave and who is in them, worked out from the tables alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from balance.games.kingdom.rules.formulas import raid_size
from balance.games.kingdom.scenario.model import Kingdom

WAVE = "scripted wave"
"""What stands for a wave where a lair is named. The space keeps it from being any lair's id."""


class Raid(NamedTuple):
    second: int
    lair: str
    nth: int
    size: int
    target: str
    troops: tuple[str, ...]


def lair_raids(scenario: Kingdom, lair: str) -> Iterator[Raid]:
    """The raids of a lair that stands from the start and is never razed."""
    row, raiders, sent = scenario.lairs[lair], scenario.raiders(lair), 0
    if not (
        row.first_raid_s and row.raid_every_s and row.first_size and row.max_size and row.target and raiders
    ):
        return
    for earlier, second in enumerate(range(row.first_raid_s, 60 * scenario.minutes, row.raid_every_s)):
        size = raid_size(
            row.first_size, row.max_size, scenario.raids.growth, earlier, scenario.adjustments.raiders
        )
        yield Raid(
            second, lair, earlier + 1, size, row.target, party(raiders, 0 if row.raid_cycle else sent, size)
        )
        sent += size


def waves(scenario: Kingdom) -> Iterator[Raid]:
    for nth, wave in enumerate(sorted(scenario.level.waves, key=lambda one: one.second), 1):
        if wave.second < 60 * scenario.minutes:
            size = scenario.wave_size(wave)
            yield Raid(wave.second, WAVE, nth, size, wave.target, party(wave.monsters, 0, size))


def timetable(scenario: Kingdom) -> list[Raid]:
    """The waves, and the raids of the listed lairs or else of one of each lair that might be drawn."""
    lairs = [*scenario.named_lairs(), *scenario.drawable_lairs()]
    return sorted([*waves(scenario), *(raid for lair in lairs for raid in lair_raids(scenario, lair))])


def party(kinds: Sequence[str], first: int, size: int) -> tuple[str, ...]:
    return tuple(kinds[member % len(kinds)] for member in range(first, first + size))


def spoken(name: str) -> str:
    return name.replace("_", " ")


def roll_call(monsters: Sequence[str]) -> str:
    """Such as `2 × goblin, troll`."""
    return ", ".join(f"{count} × " * (count > 1) + spoken(name) for name, count in Counter(monsters).items())
