"""What gates and tunings share: a metric held to a band."""

from balance.contract import SHARE, Metric
from balance.core.errors import InputError
from balance.loading.studies import Band
from balance.registry import game_of
from balance.runner.result import metric_named
from balance.scenario.model import Scenario


def banded_metric(check: Band, scenario: Scenario) -> Metric:
    metric = metric_named(game_of(scenario), check.metric)
    if (
        metric.bounds == SHARE
        and max(check.min or 0, check.max or 0, getattr(check, "tolerance", None) or 0) > 1
    ):
        raise InputError(f"{metric.name} is a share from 0 to 1, so write 95 % as 0.95.")
    return metric
