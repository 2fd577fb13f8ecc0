"""How often each kind of interval holds the truth, on distributions whose answers are known exactly.

Run it with: python -m benchmarks.intervals
"""

import math

import numpy as np
from scipy import stats

from balance.stats.intervals import mean_interval, proportion, quantile_interval
from balance.stats.moments import Moments
from balance.stats.paired import paired_difference
from balance.stats.sobol import sobol

SHARE, COUNT = (0, 1), (0, math.inf)


def mean(values, bounds):
    return mean_interval(Moments.of(values), bounds)


def paired(a, b, bounds):
    return paired_difference(Moments.of(a), Moments.of(b), [(a * 1.0, b * 1.0)], bounds)


def losses(rng, runs, disasters):
    """Lose 0.2 % in one run of ten, and otherwise nothing, except for a rare loss of everything."""
    return np.where(rng.random(runs) < disasters, 1.0, 0.002 * (rng.random(runs) < 0.1))


def rare_extra(rng):
    shared = rng.poisson(3, 100)
    return paired(shared, shared + rng.poisson(0.012, 100), COUNT)


def noisy_sobol(rng):
    """Give the indices of x + 2y with an inactive third input, under noise as large as half the signal."""

    def model(points):
        return (points[..., :1] + 2 * points[..., 1:2]) + rng.normal(0, 0.3, (*points.shape[:2], 2))

    return sobol(model, 3, 64, int(rng.integers(2**31)))


# Each case: the true value, and a function from a generator to an interval.
CASES = {
    "A count with a mean of 0.012, 100 runs": (0.012, lambda rng: mean(rng.poisson(0.012, 100), COUNT)),
    "A count that is 5 in 1 run of 50, 200 runs": (
        0.1,
        lambda rng: mean(5 * (rng.random(200) < 0.02), COUNT),
    ),
    "A share with small losses and a disaster in 1 run of 200, 200 runs": (
        0.005 + 0.995 * 0.0002,
        lambda rng: mean(losses(rng, 200, 0.005), SHARE),
    ),
    "A yes or no with a chance of 0.9995, 350 runs": (
        0.9995,
        lambda rng: proportion(rng.binomial(350, 0.9995), 350),
    ),
    "A yes or no with a chance of 0.3, 1,000 runs": (
        0.3,
        lambda rng: proportion(rng.binomial(1000, 0.3), 1000),
    ),
    "A normal mean, 10 runs": (5, lambda rng: mean(rng.normal(5, 1, 10), COUNT)),
    "A normal mean, 1,000 runs": (5, lambda rng: mean(rng.normal(5, 1, 1000), COUNT)),
    "A log-normal mean, 100 runs": (math.exp(0.5), lambda rng: mean(rng.lognormal(0, 1, 100), COUNT)),
    "The median of an exponential, 100 runs": (
        math.log(2),
        lambda rng: quantile_interval(rng.exponential(1, 100), 0.5),
    ),
    "The 99th percentile of an exponential, 1,000 runs": (
        math.log(100),
        lambda rng: quantile_interval(rng.exponential(1, 1000), 0.99),
    ),
    "A paired difference of 0.012 in a count, 100 runs": (0.012, rare_extra),
    "A paired difference of shares, by a rare disaster, 200 runs": (
        0.005 * (1 - 0.0002),
        lambda rng: paired(losses(rng, 200, 0), losses(rng, 200, 0.005), SHARE),
    ),
}
SOBOL_CASES = {
    "The total Sobol index of an inactive parameter, under noise": (
        0.0,
        lambda rng: noisy_sobol(rng)[2].total_order,
    ),
    "A total Sobol index of 0.2, under noise": (0.2, lambda rng: noisy_sobol(rng)[0].total_order),
    "A first-order Sobol index of 0.8, under noise": (0.8, lambda rng: noisy_sobol(rng)[1].first_order),
}
BEYOND_REACH = {
    "A count that is 100 in 1 run of 500, 100 runs": (
        0.2,
        lambda rng: mean(100 * (rng.random(100) < 0.002), COUNT),
    ),
}


def coverage(truth, interval, trials):
    rng = np.random.default_rng(1)
    return sum(found.low <= truth <= found.high for found in (interval(rng) for _ in range(trials))) / trials


def least_exact_coverage(runs):
    """Give the worst coverage of a yes or no over chances near 0, from the binomial distribution itself."""
    _, low, high = np.transpose([proportion(count, runs) for count in range(runs + 1)])
    return min(
        stats.binom.pmf(np.arange(runs + 1), runs, chance)[(low <= chance) & (chance <= high)].sum()
        for chance in np.geomspace(0.01 / runs, 0.5, 300)
    )


if __name__ == "__main__":
    print("| Case | Covered |\n|---|---|")
    for cases, trials in ((CASES, 4000), (SOBOL_CASES, 200), (BEYOND_REACH, 4000)):
        for name, case in cases.items():
            print(f"| {name} | {100 * coverage(*case, trials):.1f} % |")
    print(f"| A yes or no at its worst chance, 200 runs (exact) | {100 * least_exact_coverage(200):.1f} % |")
