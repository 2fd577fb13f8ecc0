"""How a system of the engine declares its part of the world, and fills it from a scenario.

The world is one record, and rules are passed a single pointer to it. Places in it are in tiles east and north
of the castle, and times in ticks.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from balance.core.compile import Record
from balance.core.records import Layout, Packer
from balance.games.kingdom.rules.clock import ticks
from balance.games.kingdom.rules.limits import LONGEST_LIST
from balance.games.kingdom.scenario.monsters import LANDS
from balance.games.kingdom.scenario.plan import Plan
from balance.games.kingdom.scenario.setup import Setup

Fields = Mapping[str, Any]

_PACKER = Packer(
    longest={int: 5, float: 5, str: LONGEST_LIST},
    clock={"s": ticks},
    renamed={
        "def": "defence",
        "calling": "role",
        "size": "width",
        "first_raid_s": "first_raid",
        "raid_every_s": "raid_every",
    },
    skipped=("based_on", "name_ru"),
)
layout_of = _PACKER.layout


@dataclass(frozen=True)
class Part:
    """One system's fields.

    Attributes:
        groups: Groups of the scenario, which are copied into the world under their own names.
        setup: Whatever else comes from the scenario. `pack` fills it.
        run: What starts each run at zero.
        scratch: Large tables, which are never cleared. A run writes a row before it reads it.
        monster: Its fields in each monster, which start at zero. So do the next two.
        person: Its fields in each hero or worker.
        building: Its fields in each building.
    """

    groups: Mapping[str, Layout] = field(default_factory=dict)
    setup: Fields = field(default_factory=dict)
    run: Fields = field(default_factory=dict)
    scratch: Fields = field(default_factory=dict)
    monster: Fields = field(default_factory=dict)
    person: Fields = field(default_factory=dict)
    building: Fields = field(default_factory=dict)
    pack: Callable[[Record, Setup, Plan], None] | None = None


def pack_group(target: Record, group: BaseModel, scenario: Setup) -> None:
    """Copy a group into its record, with each id as an index into its table."""
    lairs = list(scenario.lairs)
    ids = {
        "": list(scenario.monsters),
        "hero": list(scenario.heroes),
        "building": list(scenario.buildings),
        "terrain": list(LANDS),
        "lair": lairs,
        "victory_target": lairs,
    }
    _PACKER.pack(target, group, ids)


def pack_table(targets: Record, rows: Mapping[str, BaseModel], scenario: Setup) -> None:
    for target, row in zip(targets, rows.values(), strict=False):
        pack_group(target, row, scenario)
