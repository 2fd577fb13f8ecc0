"""Subgroup discovery by sequential covering: finding a few simple rules that predict failure."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
MAX_RULES = 3
_CUTS = np.linspace(0.1, 0.9, 9)
_MIN_SCORE = 3.0
_WORTH_A_CLAUSE = 1.1


class Clause(NamedTuple):
    """A condition on one feature. Its `relation` is `==`, `<=` or `>=`."""

    feature: str
    relation: str
    value: Any

    def holds(self, features: Mapping[str, NDArray[Any]]) -> Mask:
        compare = {"==": np.equal, "<=": np.less_equal, ">=": np.greater_equal}[self.relation]
        return np.asarray(compare(features[self.feature], self.value), bool)


Rule = tuple[Clause, ...]


def covers(rule: Rule, features: Mapping[str, NDArray[Any]]) -> Mask:
    """Return a mask of the rows that meet every clause of a rule."""
    return np.asarray(np.all([clause.holds(features) for clause in rule], axis=0))


def find_rules(features: Mapping[str, NDArray[Any]], failed: NDArray[Any], trials: int = 1) -> list[Rule]:
    """Find up to three rules of one or two clauses, each among the rows that the earlier rules do not cover.

    `failed` counts each row's failures out of `trials`. A rule's score is the z statistic of its failure rate against
    the overall rate (Klösgen's binomial quality, 1996). The best of many scores is biased upwards, so validate a rule
    on other data.
    """
    clauses = list(_clauses(features))
    if not clauses:
        return []
    masks, left = np.array([clause.holds(features) for clause in clauses]), np.ones(len(failed), bool)
    rules: list[Rule] = []
    while len(rules) < MAX_RULES and left.any() and 0 < (rate := failed[left].mean() / trials) < 1:
        singles = _scores(masks & left, failed, trials, rate)
        if singles[first := int(singles.argmax())] < _MIN_SCORE:
            break
        pairs = _scores(masks & masks[first] & left, failed, trials, rate)
        second = int(pairs.argmax())
        chosen = [first, second] if pairs[second] > _WORTH_A_CLAUSE * singles[first] else [first]
        rules.append(tuple(clauses[index] for index in chosen))
        left &= ~masks[chosen].all(axis=0)
    return rules


def _scores(masks: Mask, failed: NDArray[Any], trials: int, rate: float) -> NDArray[np.float64]:
    counts = masks.sum(axis=1) * trials
    excess = np.array([failed[mask].sum() for mask in masks]) - rate * counts
    return np.asarray(excess / np.sqrt(np.maximum(counts, 1) * rate * (1 - rate)))


def _clauses(features: Mapping[str, NDArray[Any]]) -> Iterator[Clause]:
    for name, values in features.items():
        if values.dtype.kind not in "iuf":
            yield from (Clause(name, "==", value) for value in dict.fromkeys(values.tolist()))
        elif len(known := np.unique(values[~np.isnan(values)])) > 1:
            cuts = (
                known
                if len(known) <= len(_CUTS)
                else np.unique(np.nanquantile(values, _CUTS, method="nearest"))
            )
            yield from (Clause(name, ">=", cut) for cut in cuts[cuts > known[0]].tolist())
            yield from (Clause(name, "<=", cut) for cut in cuts[cuts < known[-1]].tolist())
