"""When raids leave and which monsters are in them, computed from the scenario without simulating."""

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
    """Yield the raids of a lair that stands from the start and is never razed."""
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
    """Yield the waves that leave at a fixed time. Those that wait for a condition have no place in a timetable."""
    timed = [(*scenario.level.earliest(wave), wave) for wave in scenario.level.waves]
    fixed = sorted(((second, wave) for second, certain, wave in timed if certain), key=lambda one: one[0])
    for nth, (second, wave) in enumerate(fixed, 1):
        if second < 60 * scenario.minutes:
            size = scenario.wave_size(wave)
            yield Raid(second, WAVE, nth, size, wave.target, party(wave.monsters, 0, size))


def timetable(scenario: Kingdom) -> list[Raid]:
    """List, in time order, the timed waves and the raids of every lair that is listed or could be drawn."""
    lairs = [*scenario.named_lairs(), *scenario.drawable_lairs()]
    return sorted([*waves(scenario), *(raid for lair in lairs for raid in lair_raids(scenario, lair))])


def party(kinds: Sequence[str], first: int, size: int) -> tuple[str, ...]:
    """Return `size` monsters taken from `kinds` in a cycle, starting at position `first`."""
    return tuple(kinds[member % len(kinds)] for member in range(first, first + size))


def id_as_words(name: str) -> str:
    """Return an id as words, such as `goblin tent`."""
    return name.replace("_", " ")


def describe_monsters(monsters: Sequence[str]) -> str:
    """Summarise a list of monsters, such as `2 × goblin, troll`."""
    return ", ".join(
        f"{count} × " * (count > 1) + id_as_words(name) for name, count in Counter(monsters).items()
    )
