"""Counter-based random numbers (SplitMix64), keyed by seed, run, purpose and occasion.

A draw depends on nothing but its key. So a run is the same in any batch and on any worker, and two
scenarios get the same draws at the same occasion: common random numbers.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from balance.core.compile import Record, inlined_rule, kernel
from balance.core.portable import log

Key = np.uint64

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined_rule
def _mix(state: Key) -> Key:
    state = (state ^ (state >> np.uint64(30))) * _FIRST
    state = (state ^ (state >> np.uint64(27))) * _SECOND
    return state ^ (state >> np.uint64(31))


@inlined_rule
def _output(key: Key, index: int) -> Key:
    return _mix(np.uint64(key) + (np.uint64(index) + np.uint64(1)) * _GOLDEN)


@inlined_rule
def _fraction(bits: Key) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


# These three are kernels so that calls from Python also wrap round at 64 bits without a warning.


@kernel
def stream(seed: int, run: int, purpose: int, occasion: int) -> Key:
    """Return the key of one stream of random draws."""
    return _output(_output(_output(_output(np.uint64(0), seed), run), purpose), occasion)


@kernel
def uniform(key: Key, index: int) -> float:
    """Return draw number `index` of a stream, uniform on [0, 1)."""
    return _fraction(_output(key, index))


@kernel
def draw(holder: Record) -> float:
    """Return the next draw, uniform on [0, 1), of the stream whose state is in a record's uint64 field `rng_state`."""
    holder.rng_state += _GOLDEN
    return _fraction(_mix(holder.rng_state))


def purpose_keys(seed: int, runs: ArrayLike, purpose: int) -> NDArray[np.uint64]:
    """Work out in NumPy the part of each run's stream key that comes before the occasion."""
    return _outputs(_outputs(_outputs(np.zeros(1, np.uint64), seed), runs), purpose)


def first_draws(keys: NDArray[np.uint64], occasion: ArrayLike) -> NDArray[np.float64]:
    """Take the first draw of each stream that `purpose_keys` and an occasion give."""
    bits = _outputs(_outputs(keys, occasion), 0)
    bits >>= np.uint64(11)
    return np.asarray(bits.view(np.int64) * 2.0**-53)


def _outputs(keys: NDArray[np.uint64], index: ArrayLike) -> NDArray[np.uint64]:
    """Do as `_output` does, to whole arrays and in place."""
    state = keys + (np.array(index, ndmin=1).astype(np.uint64) + np.uint64(1)) * _GOLDEN
    for shift, factor in ((30, _FIRST), (27, _SECOND)):
        state ^= state >> np.uint64(shift)
        state *= factor
    state ^= state >> np.uint64(31)
    return state


@inlined_rule
def draw_below(holder: Record, count: int) -> int:
    """Draw a whole number from 0 to `count` - 1."""
    return int(draw(holder) * count)


@inlined_rule
def draw_exponential(holder: Record, mean: float) -> float:
    """Draw from the exponential distribution with this mean."""
    return -mean * log(1.0 - draw(holder))
