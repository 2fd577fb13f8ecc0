"""What explains a run: the facts of its map, and its totals by who or what they are owed to."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balance.contract import category
from balance.core.compile import Records
from balance.core.records import NONE
from balance.games.kingdom.engine.ledger import NOBODY, Income, Means, Outlay, Place
from balance.games.kingdom.rules.limits import TOP_LEVEL
from balance.games.kingdom.scenario.setup import Setup

_LEVELS_A_BAND = 2


def words(codes: type[IntEnum]) -> Sequence[str]:
    return [code.name.lower() for code in codes]


def totals(scenario: Setup, ledgers: Records, tallies: Records) -> dict[str, dict[str, NDArray[Any]]]:
    """Name each run's amounts, by breakdown and item."""

    def named(amounts: NDArray[Any], names: Sequence[str], last: str = "") -> dict[str, NDArray[Any]]:
        return dict(zip(names, amounts.T, strict=False)) | ({last: amounts[:, NOBODY]} if last else {})

    classes, monsters = list(scenario.heroes), list(scenario.monsters)
    firsts = range(1, TOP_LEVEL + 1, _LEVELS_A_BAND)
    bands = [f"levels {first} to {first + _LEVELS_A_BAND - 1}" for first in firsts]
    return {
        "damage_dealt_by_class": named(ledgers["dealt_by_class"], classes, "(towers)"),
        "damage_taken_by_class": named(ledgers["taken_by_class"], classes, "(workers)"),
        "damage_dealt_by_monster": named(ledgers["dealt_by_monster"], monsters, "(events)"),
        "damage_taken_by_monster": named(ledgers["taken_by_monster"], monsters),
        "damage_to_people_by_ability": named(ledgers["taken_by_ability"], words(Means)),
        "damage_to_monsters_by_ability": named(ledgers["dealt_by_ability"], words(Means)),
        "deaths_by_class": named(ledgers["deaths_by_class"], classes),
        "deaths_by_killer": named(tallies["lost_to_kind"], monsters),
        "deaths_by_level": named(np.add.reduceat(ledgers["deaths_by_level"], firsts, axis=1), bands),
        "deaths_by_place": named(ledgers["deaths_by_place"], words(Place)),
        "gold_by_source": named(ledgers["income"], words(Income)),
        "gold_by_sink": named(ledgers["outlay"], words(Outlay)),
    }


def map_columns(scenario: Setup, lairs: Records) -> dict[str, Any]:
    """Describe the lairs that each map starts with. `lairs` has a row for each run."""
    names, kinds = list(scenario.lairs), lairs["kind"]
    tiles = np.sqrt(lairs["x"] ** 2 + lairs["y"] ** 2)
    if not scenario.lair_count:
        kinds, tiles = np.full((len(lairs), 1), NONE), np.full((len(lairs), 1), np.nan)
    return {
        "nearest_lair": category(kinds[np.arange(len(kinds)), tiles.argmin(axis=1)], names),
        "nearest_lair_tiles": tiles.min(axis=1),
        "mean_lair_tiles": tiles.mean(axis=1),
        **{f"has_{name}": (kinds == names.index(name)).any(axis=1) for name in scenario.drawable_lairs()},
    }


def causes(scenario: Setup) -> dict[str, str]:
    """Put the map's columns into words."""
    return {
        "nearest_lair": "the nearest lair",
        "nearest_lair_tiles": "the distance to the nearest lair in tiles",
        "mean_lair_tiles": "the lairs' mean distance in tiles",
        **{f"has_{name}": f"the map has the {name.replace('_', ' ')}" for name in scenario.drawable_lairs()},
    }
