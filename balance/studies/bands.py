"""Judging a metric against limits, for gates and tunings."""

import math
from collections.abc import Iterable

from balance.core.errors import InputError
from balance.core.formatting import number
from balance.game import SHARE, Metric
from balance.loading.studies import Band
from balance.run.estimates import moments_of
from balance.run.joined import Joined
from balance.run.metrics import Expression, columns_of, level_of, unknown_words
from balance.run.result import Result
from balance.run.stopping import unseen_margins
from balance.run.tables import RUNS
from balance.stats.intervals import Bounds, Estimate, unseen_share
from balance.stats.verdicts import Verdict, judge


def verdict_of(
    result: Result, metric: Metric, found: Estimate, limits: Bounds, confidence: float, last: bool
) -> Verdict:
    """Judge an interval against limits, after widening it for rare events that no run has shown.

    At the `last` checkpoint, a metric that equalled a limit in every run also passes: no interval could pass there,
    but a rule of the game may well fix that value. This does not apply to a proportion of 0 or 1, because no sample
    can prove "never" or "always".
    """
    below, above = unseen_margins(result, metric, confidence)
    widened = found._replace(
        low=min(found.low, found.estimate - below), high=max(found.high, found.estimate + above)
    )
    verdict, moments = judge(widened, *limits), moments_of(result, metric)
    if verdict != "inconclusive" or not (last and moments.constant) or level_of(metric) or below or above:
        return verdict
    at_an_edge = metric.bounds == SHARE and moments.mean in SHARE
    on_a_limit = any(math.isclose(moments.mean, limit, rel_tol=1e-9) for limit in limits)
    return "pass" if on_a_limit and not at_an_edge else verdict


def constant_note(result: Result, metric: Metric) -> list[str]:
    """Return a warning about the exceptions that cannot be ruled out, if a metric was equal in every run."""
    moments = moments_of(result, metric)
    if not moments.constant or (metric.bounds == SHARE and moments.mean in SHARE):
        return []
    return [
        f"{metric.name} was {number(moments.mean, 6)} in all {moments.count:,} runs of {result.scenario.name}. "
        f"No sample can rule out an exception, of any size, in up to 1 run in {1 / unseen_share(moments.count):,.0f}."
    ]


def require_known_words(results: Iterable[Result], metric: Metric) -> None:
    """Refuse an expression that compares a text column with a word that it never takes, which is likely a typo."""
    results = list(results)
    for part, own in (
        column for one in results if isinstance(one, Joined) for column in one.columns.values()
    ):
        require_known_words([part], own)
    if isinstance(metric, Expression) and metric.term.words:
        heads = (next(result.chunks(RUNS, columns_of(metric))) for result in results)
        if all(causes := [list(unknown_words(metric, head)) for head in heads]):
            raise InputError(causes[0][0])


def require_shares(band: Band, metric: Metric) -> None:
    """Refuse a percentage given as the limit of a proportion, or of a difference of proportions."""
    given = [getattr(band, name, None) or 0 for name in ("min", "max", "target", "tolerance")]
    if metric.bounds == SHARE and (max(given) > 1 or given[2] < 0):
        raise InputError(f"{metric.name} is a share from 0 to 1, so write 95 % as 0.95.")
    if metric.unit == "points" and max(map(abs, given)) > max(map(abs, metric.bounds)):
        raise InputError(f"{metric.name} is a difference of shares, so write 10 points as 0.1.")
