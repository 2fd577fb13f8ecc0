"""The world: one record, made of every system's part, that holds a scenario and the whole state of a run."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Records, first_record
from balance.core.records import record
from balance.games.kingdom.engine.combat import abilities, assault, attacks, casting, damage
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
    commands,
    construction,
    economy,
    research,
    workers,
)
from balance.games.kingdom.engine.world import (
    event_effects,
    events,
    ledger,
    level,
    log,
    movement,
    streams,
    terrain,
    timeline,
    units,
)
from balance.games.kingdom.engine.world.fields import Fields, Part, pack_group
from balance.games.kingdom.rules.limits import MAX_MONSTERS, MAX_PEOPLE, MAX_PLOTS
from balance.games.kingdom.scenario.plan import plan_town
from balance.games.kingdom.scenario.setup import Setup

# Fields lie in this order, so the systems that every turn touches come first.
# fmt: off
_PARTS: tuple[Part, ...] = tuple(system.PART for system in (
    level, units, movement, activities, damage, monster_turns, attacks, progression, choices,
    engagement, rest, shopping, guilds, economy, abilities, assault, bounties, commands,
    construction, buildings, workers, build_order, research, spawning, lairs, raids, rebuilding,
    pressure, events, event_effects, exploring, terrain, streams, log, ledger, timeline, casting,
))
# fmt: on


def _fields(*sections: str) -> Fields:
    """Gather some sections of every part. A name that two of them declare is an error."""
    fields: Fields = {}
    for part in _PARTS:
        for section in sections:
            fields = dict(**fields, **getattr(part, section))
    return fields


_MONSTER, _PERSON = record(**_fields("monster")), record(**_fields("person"))
_RUN = dict(**_fields("run"), buildings=(record(**_fields("building")), MAX_PLOTS))
_SETUP = dict(**_fields("groups"), **_fields("setup"), blank_monster=_MONSTER, blank_person=_PERSON)
_SCRATCH = dict(**_fields("scratch"), monsters=(_MONSTER, MAX_MONSTERS), people=(_PERSON, MAX_PEOPLE))
WORLD = np.dtype((np.record, record(**_RUN, **_SETUP, **_SCRATCH)))
RUN_BYTES = record(**_RUN).itemsize
PACKED_BYTES = record(**_RUN, **_SETUP).itemsize


def new_worlds(scenario: Setup) -> Records:
    """Make an array of one world, which is how a kernel takes it. Pages that a run never touches cost nothing."""
    worlds = np.zeros(1, WORLD)
    worlds.view(np.uint8)[:PACKED_BYTES] = _packed(scenario)
    return worlds


def run_state(worlds: Records) -> NDArray[np.uint8]:
    """View the bytes to zero between runs."""
    state: NDArray[np.uint8] = worlds.view(np.uint8)[:RUN_BYTES]
    return state


@lru_cache(maxsize=32)
def _packed(scenario: Setup) -> NDArray[np.uint8]:
    worlds = np.zeros(1, WORLD)
    world, plan = worlds[0], plan_town(scenario, scenario.player.strategy)
    for part in _PARTS:
        for name in part.groups:
            pack_group(world[name], getattr(scenario, name), scenario)
        if part.pack:
            part.pack(world, scenario, plan)
    return worlds.view(np.uint8)[:PACKED_BYTES].copy()


world_of = first_record
"""Takes the one world from the array that a kernel is given."""
