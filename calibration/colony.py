"""Fit the colony's battle model to real raids, and score the fit with each colony left out in turn.

    python -m calibration.colony [TABLE] [--points 512] [--battles 24] [--runs 400] [--seed 1]

The simulator has no formula for the chance of a loss. So every raid is fought under a Sobol design of values,
and a logistic regression for each raid smooths how often its real loss came up. The posterior then follows by
importance sampling, with each colony's exposure summed out. The regressions serve only to find the values:
every score is that of `balance.validate`, from the simulator itself.
"""

import argparse
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

import balance
from balance.games.colony.exposure import Floats
from balance.games.colony.past import battles
from balance.games.colony.past.record import Recorded
from balance.games.colony.past.result import totals
from balance.games.colony.past.run import fought_again
from balance.games.colony.past.table import read_table

RAIDS = Path(__file__).parent / "raids.csv"
PRIORS = {
    "contact_share": (0.05, 0.6),
    "slip_share": (0.0003, 0.02),
    "mishap_rate": (1.0, 25.0),
    "raid_spread": (0.2, 1.5),
    "colony_spread": (0.2, 1.5),
}
"""Each is log-uniform between these. The last is no input of a battle, and exposure takes its place in the design."""
_LOG_EXPOSURE = 2.0  # the design reaches this far either way
_SAMPLES, _NODES, _RIDGE = 32_768, 9, 0.3


def values_at(fractions: Floats) -> Floats:
    """Turn points of the unit cube into values of `PRIORS`."""
    low, high = np.log(list(PRIORS.values())).T
    return np.asarray(np.exp(low + fractions * (high - low)))


def features(fractions: Floats) -> Floats:
    """List the terms of a quadratic in points of the unit cube."""
    terms = np.column_stack([np.ones(len(fractions)), 2 * fractions - 1])
    pairs = combinations_with_replacement(range(terms.shape[1]), 2)
    return np.column_stack([terms[:, one] * terms[:, other] for one, other in pairs])


def matches(past: Recorded, design: Floats, count: int, seed: int) -> Floats:
    """Count the battles at each point of the design that end with the raid's real loss."""
    staged, found = battles.stage(past, battles.AS_RECORDED), []
    model = staged.battle.settings.battle
    for nth, (point, values) in enumerate(zip(design, values_at(design), strict=True)):
        for name, value in zip(PRIORS, values, strict=True):
            model[name] = value
        exposures = np.full(count, np.exp(_LOG_EXPOSURE * (2 * point[-1] - 1)))
        found.append(np.sum(staged.fight(exposures, seed, nth * count) == past.raid.losses))
    return np.array(found, float)


def logistic_fit(terms: Floats, successes: Floats, trials: int) -> Floats:
    """Fit a binomial regression, with a ridge that keeps a rare outcome's coefficients finite."""
    ridge = np.where(np.arange(terms.shape[1]) == 0, 0.01, _RIDGE)

    def cost(slopes: Floats) -> tuple[float, Floats]:
        odds = terms @ slopes
        value = trials * np.logaddexp(0, odds).sum() - successes @ odds + ridge @ slopes**2 / 2
        return value, terms.T @ (trials * special.expit(odds) - successes) + ridge * slopes

    return np.asarray(optimize.minimize(cost, np.zeros(terms.shape[1]), jac=True, method="L-BFGS-B").x)


def log_likelihoods(
    raids: Sequence[Recorded], sample: Floats, points: int, count: int, seed: int
) -> pd.DataFrame:
    """Work out the log-probability of each colony's losses (a column) under each point of `sample` (a row)."""
    design = stats.qmc.Sobol(len(PRIORS), rng=seed).random(points)
    slopes = np.array(
        [logistic_fit(features(design), matches(past, design, count, seed), count) for past in raids]
    )
    nodes, weights = special.roots_hermitenorm(_NODES)
    labels, by_node = pd.get_dummies([past.colony for past in raids], dtype=float), []
    for node, weight in zip(nodes, weights / weights.sum(), strict=True):
        exposure = np.clip((node * values_at(sample)[:, -1] / _LOG_EXPOSURE + 1) / 2, 0, 1)
        by_raid = special.log_expit(features(np.column_stack([sample[:, :-1], exposure])) @ slopes.T)
        by_node.append(by_raid @ labels.to_numpy() + np.log(weight))
    return pd.DataFrame(special.logsumexp(by_node, axis=0), columns=labels.columns)


def posterior(sample: Floats, log_likelihood: pd.Series) -> pd.DataFrame:
    """Give each value's posterior mean and 90 % interval, to two digits."""
    weights, values = special.softmax(log_likelihood.to_numpy()), values_at(sample)
    low, high = np.quantile(values, [0.05, 0.95], axis=0, weights=weights, method="inverted_cdf")
    table = pd.DataFrame(
        {"value": weights @ values, "low": low, "high": high}, [f"battle.{name}" for name in PRIORS]
    )
    return table.map(lambda value: float(f"{value:.2g}"))


def score(raids: Sequence[Recorded], values: Mapping[str, pd.Series], runs: int, seed: int) -> str:
    """Describe how the simulator predicts each colony's raids under that colony's `values`."""
    fought = [
        one
        for label, own in values.items()
        for one in fought_again(
            [past for past in raids if past.colony == label],
            battles.AS_RECORDED.changed(own.to_dict()),
            runs,
            seed,
        )
    ]
    logs = np.log([one.probability for one in fought])
    mean = f"Mean log-probability {logs.mean():.3f}, standard error {stats.sem(logs):.3f}"
    return f"{totals(fought).round(2).to_string()}\n{mean}"


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("table", nargs="?", type=Path, default=RAIDS)
    parser.add_argument("--points", type=int, default=512, help="points of the design, a power of two")
    parser.add_argument("--battles", type=int, default=24, help="battles of each raid at each point")
    parser.add_argument("--runs", type=int, default=400, help="as for balance validate; 0 skips the scores")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()

    raids = read_table(given.table, balance.load("colony/town"))
    sample = stats.qmc.Sobol(len(PRIORS), rng=given.seed + 1).random(_SAMPLES)
    by_colony = log_likelihoods(raids, sample, given.points, given.battles, given.seed)
    fit = posterior(sample, by_colony.sum(axis=1))
    left_out = {
        label: posterior(sample, by_colony.drop(columns=label).sum(axis=1))["value"] for label in by_colony
    }
    print(f"Fitted to all {len(raids)} raids, for balance/games/colony/scenario/battle.py\n{fit}\n")
    print(f"Fitted without each colony\n{pd.DataFrame(left_out).to_string()}\n", flush=True)
    if given.runs:
        print(f"Each colony left out\n{score(raids, left_out, given.runs, given.seed)}\n", flush=True)
        print(f"Fitted to all\n{score(raids, dict.fromkeys(left_out, fit['value']), given.runs, given.seed)}")


if __name__ == "__main__":
    main()
