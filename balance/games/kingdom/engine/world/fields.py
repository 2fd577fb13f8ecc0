"""How each system of the engine declares its fields of the world record, and fills them from a scenario.

The world is one NumPy record, so every rule takes a single pointer. Positions are in tiles east and north of the
castle, and times are in ticks.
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
class System:
    """The fields that one system adds to the world record.

    Attributes:
        groups: Groups of the scenario, which are copied into the world under their own names.
        setup: Other values derived from the scenario, which `pack` fills in.
        run: State that is zeroed before each run.
        scratch: Large arrays that are never cleared, so a run must write a row before it reads it.
        monster: Fields of each monster, initially zero.
        person: Fields of each hero or worker, initially zero.
        building: Fields of each building, initially zero.
        pack: The function that fills `setup` from a scenario and its plan.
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
    """Copy a group of parameters into its record, replacing each id by its row number."""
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
    """Copy each row of a scenario's table into an array of records."""
    for target, row in zip(targets, rows.values(), strict=False):
        pack_group(target, row, scenario)
