"""Names for a replay's heroes. They are ours, not the game's, and go by the order of joining."""

import pandas as pd

from balance.games.kingdom.engine.enums import Entry
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.timetable import spoken

# fmt: off
_NAMES = (
    "Aldric", "Brenna", "Cedric", "Dagny", "Edmund", "Freya", "Gareth", "Hilda", "Ivo", "Jorunn", "Kenric", "Linnet",
    "Merrick", "Nessa", "Osric", "Petra", "Quentin", "Rowena", "Sigurd", "Tamsin", "Ulric", "Vesna", "Wystan", "Yrsa",
    "Ansel", "Berit", "Corin", "Delia", "Emeric", "Fenna", "Godwin", "Hedda", "Ingram", "Jessamy", "Kell", "Lorna",
    "Maddoc", "Nerys", "Odo", "Perrin", "Ragna", "Stellan", "Thora", "Una", "Viggo", "Wilma", "Yorick", "Zora",
)
_BYNAMES = ("", "Ash", "Birch", "Crow", "Dale", "Fell", "Heath", "Marsh", "Pike", "Reed", "Stone", "Thorn", "Wren")
# fmt: on


def name_heroes(scenario: Kingdom, log: pd.DataFrame) -> pd.DataFrame:
    """List every hero's `name` and `hero_class`, the `tick` at which it joined, and its `slot` in the world."""
    joined, classes = log[log["kind"] == Entry.HERO_JOINS], list(scenario.heroes)
    rows = [
        (_name(number), spoken(classes[one.subject]), one.tick, one.unit)
        for number, one in enumerate(joined.itertuples())
    ]
    return pd.DataFrame(rows, columns=["name", "hero_class", "tick", "slot"])


def _name(number: int) -> str:
    laps, place = divmod(number, len(_NAMES))
    byname = _BYNAMES[laps] if laps < len(_BYNAMES) else laps + 1
    return f"{_NAMES[place]} {byname}".strip()
