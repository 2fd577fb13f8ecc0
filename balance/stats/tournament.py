"""The structure of a round robin: its equilibrium mix, and its cycles."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
_RESAMPLES = 100


def equilibrium(chances: Array) -> Array:
    """Find the mix of options that no option beats: the maximin strategy of a zero-sum game, by linear programming.

    `chances[i, j]` is the chance that option i beats option j.

    >>> equilibrium(np.array([[0.5, 0.9, 0.3], [0.1, 0.5, 0.7], [0.7, 0.3, 0.5]])).round(2).tolist()
    [0.25, 0.25, 0.5]
    """
    from scipy.optimize import linprog

    size = len(chances)
    found = linprog(  # over each option's share, and then the chance that the mix guarantees
        [*[0] * size, -1],
        np.c_[-chances.T, np.ones(size)],
        np.zeros(size),
        [[*[1] * size, 0]],
        [1],
    )
    return np.asarray(found.x[:size].clip(0, 1) + 0.0)


def equilibrium_range(chances: Array, errors: Array, seed: int) -> Array:
    """Give the middle 95 % of each option's share over a parametric bootstrap of the chances, as two rows."""
    noise = np.triu(np.random.default_rng(seed).normal(0, errors, (_RESAMPLES, *errors.shape)), 1)
    mixes = [equilibrium((chances + one - one.T).clip(0, 1)) for one in noise]
    return np.asarray(np.quantile(mixes, [0.025, 0.975], axis=0))


def cycles(beats: NDArray[np.bool_]) -> list[list[int]]:
    """Find a shortest cycle in each strongly connected component. Each option beats the next, and the last the first.

    >>> cycles(np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]], bool))
    [[0, 1, 2]]
    """
    from scipy.sparse import csgraph, csr_array

    graph = csr_array(beats)
    _, components = csgraph.connected_components(graph, connection="strong")
    steps, previous = csgraph.shortest_path(graph, unweighted=True, return_predecessors=True)
    found = []
    for component in dict.fromkeys(components):
        lengths = np.where(beats.T & (components == component), steps, np.inf)
        first, last = map(int, np.unravel_index(lengths.argmin(), lengths.shape))
        if np.isfinite(lengths[first, last]):
            path = [last]
            while path[0] != first:
                path.insert(0, int(previous[first, path[0]]))
            found.append(path)
    return found
