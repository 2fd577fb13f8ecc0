"""The world record, which joins every system's fields and holds a scenario and the whole state of a run."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Records
from balance.core.records import record
from balance.games.kingdom.engine.combat import abilities, assault, attacks, damage, skills
from balance.games.kingdom.engine.heroes import (
    activities,
    bounties,
    choices,
    engagement,
    exploring,
    guilds,
    progression,
    rest,
    shopping,
)
from balance.games.kingdom.engine.monsters import lairs, pressure, raids, rebuilding, spawning
from balance.games.kingdom.engine.monsters import turns as monster_turns
from balance.games.kingdom.engine.town import (
    build_order,
    buildings,
    construction,
    economy,
    research,
    standing_orders,
    workers,
)
from balance.games.kingdom.engine.world import (
    bookkeeping,
    event_effects,
    events,
    level,
    movement,
    streams,
    terrain,
    timeline,
    triggers,
    units,
)
from balance.games.kingdom.engine.world.fields import Fields, System, pack_group
from balance.games.kingdom.rules.limits import MAX_MONSTERS, MAX_PEOPLE, MAX_PLOTS
from balance.games.kingdom.scenario.plan import plan_town
from balance.games.kingdom.scenario.setup import Setup

# Fields are laid out in this order. The most used systems come first, for cache locality.
# fmt: off
_SYSTEMS: tuple[System, ...] = tuple(system.SYSTEM for system in (
    level, units, movement, activities, damage, monster_turns, attacks, progression, choices,
    engagement, rest, shopping, guilds, economy, abilities, assault, bounties, standing_orders,
    construction, buildings, workers, build_order, research, spawning, lairs, raids, rebuilding,
    pressure, events, event_effects, exploring, terrain, streams, bookkeeping, timeline, skills, triggers,
))
# fmt: on


def _fields(*sections: str) -> Fields:
    """Merge some sections of every system's fields. A name that two systems declare raises an error."""
    fields: Fields = {}
    for system in _SYSTEMS:
        for section in sections:
            fields = dict(**fields, **getattr(system, section))
    return fields


_MONSTER, _PERSON = record(**_fields("monster")), record(**_fields("person"))
_RUN = dict(**_fields("run"), buildings=(record(**_fields("building")), MAX_PLOTS))
_SETUP = dict(**_fields("groups"), **_fields("setup"), blank_monster=_MONSTER, blank_person=_PERSON)
_SCRATCH = dict(**_fields("scratch"), monsters=(_MONSTER, MAX_MONSTERS), people=(_PERSON, MAX_PEOPLE))
WORLD = np.dtype((np.record, record(**_RUN, **_SETUP, **_SCRATCH)))
RUN_BYTES = record(**_RUN).itemsize
PACKED_BYTES = record(**_RUN, **_SETUP).itemsize


def new_worlds(scenario: Setup) -> Records:
    """Return an array of one world filled from a scenario, since kernels take arrays. Unused pages cost no memory."""
    worlds = np.zeros(1, WORLD)
    worlds.view(np.uint8)[:PACKED_BYTES] = _packed(scenario)
    return worlds


def run_state(worlds: Records) -> NDArray[np.uint8]:
    """Return a view of the bytes that must be zeroed between runs."""
    state: NDArray[np.uint8] = worlds.view(np.uint8)[:RUN_BYTES]
    return state


@lru_cache(maxsize=32)
def _packed(scenario: Setup) -> NDArray[np.uint8]:
    worlds = np.zeros(1, WORLD)
    world, plan = worlds[0], plan_town(scenario)
    for system in _SYSTEMS:
        for name in system.groups:
            pack_group(world[name], getattr(scenario, name), scenario)
        if system.pack:
            system.pack(world, scenario, plan)
    return worlds.view(np.uint8)[:PACKED_BYTES].copy()
