"""Random streams. Each is keyed by seed, run, purpose and occasion, which gives common random numbers."""

import numpy as np

from balance.core.compile import Record, inlined_rule, rule
from balance.core.records import NONE, record
from balance.core.rng import draw, stream
from balance.games.kingdom.engine.world.enums import Purpose
from balance.games.kingdom.engine.world.fields import System

RNG = record(rng_state=np.uint64)
SYSTEM = System(
    run=dict(seed=int, run=int, rng=RNG), monster=dict(rng=RNG), person=dict(rng=RNG), building=dict(rng=RNG)
)
OCCASIONS = 1 << 24
"""An occasion's key is its owner times this, plus its count."""


@rule
def seed_rng(world: Record, rng: Record, purpose: Purpose, occasion: int) -> None:
    """Seed a stream for one purpose and occasion of the current run."""
    rng.rng_state = stream(world.seed, world.run, purpose.value, occasion)


@rule
def seed_map_rng(world: Record, purpose: Purpose, occasion: int) -> None:
    """Seed `world.rng` for generating the map. With `map.seed` set, every run gets the same stream."""
    seed, run = (world.seed, world.run) if world.map.seed == NONE else (world.map.seed, 0)
    world.rng.rng_state = stream(seed, run, purpose.value, occasion)


@inlined_rule
def branch(rng: Record, parent: Record) -> None:
    """Seed a new stream from the next draw of its parent."""
    rng.rng_state = int(draw(parent) * 2.0**53)


@inlined_rule
def draw_between(rng: Record, least: int, most: int) -> int:
    """Draw a whole number from `least` to `most`, both included."""
    return least + int(draw(rng) * (most - least + 1))
