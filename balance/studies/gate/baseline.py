"""Reading and writing a gate's baseline, as JSON that is readable in a diff."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from balance.core.errors import InputError
from balance.core.privacy import masked
from balance.core.reading import read_bytes
from balance.core.writing import write_atomically
from balance.game import Metric
from balance.game.inference import featured_curves
from balance.loading.studies import MAX_RUNS
from balance.run.contents import metrics_of
from balance.run.estimates import estimate_of, moments_of
from balance.run.joined import Joined
from balance.run.manifest import PRODUCT
from balance.run.metrics import level_of
from balance.run.result import Result
from balance.run.timeline import curve
from balance.stats.intervals import CONFIDENCE, Bounds, Estimate, mean_interval, z_quantile
from balance.stats.moments import Moments

FORMAT = 1
_CURVE_POINTS = 25
_MAX_BYTES = 50_000_000


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, strict=True, defer_build=True)


class BaselineMetric(_Strict):
    """One metric in a baseline.

    A mean stores the range of its runs (`least`, `most`), which the earliest baselines lack. A quantile stores its
    interval (`low`, `high`) at the `confidence` of the gate that wrote it.
    """

    estimate: float
    standard_error: float = Field(ge=0, le=1e100)
    runs: int = Field(ge=2, le=MAX_RUNS)
    least: float | None = None
    most: float | None = None
    low: float | None = None
    high: float | None = None
    confidence: float = Field(CONFIDENCE, gt=0.5, lt=1)

    @classmethod
    def of(cls, result: Result, metric: Metric, confidence: float) -> "BaselineMetric | None":
        """Record a metric, if it has the data for an interval."""
        moments = moments_of(result, metric)
        if level_of(metric) is None:
            error, ends = moments.standard_error, {"least": moments.least, "most": moments.most}
            estimate = moments.mean
        else:
            estimate, low, high = estimate_of(result, metric, confidence)
            error, ends = (
                (high - low) / 2 / z_quantile(confidence),
                {"low": low, "high": high, "confidence": confidence},
            )
        if not math.isfinite(error) or moments.count < 2:
            return None
        return cls(
            estimate=_rounded(estimate, 9),
            standard_error=_rounded(round(error, 12), 4),
            runs=moments.count,
            **{name: _rounded(value, 9) for name, value in ends.items()},
        )

    def interval(self, metric: Metric, bounds: Bounds, confidence: float) -> Estimate:
        """Return the interval at `confidence`. A quantile's stored interval is widened if that is now higher."""
        middle = self.estimate
        if self.low is not None and self.high is not None:
            stretch = max(1.0, z_quantile(confidence) / z_quantile(self.confidence))
            return Estimate(
                middle, middle - stretch * abs(middle - self.low), middle + stretch * abs(self.high - middle)
            )
        seen = (
            ()
            if self.least is None or self.most is None
            else (min(self.least, middle), max(self.most, middle))
        )
        moments = Moments(self.runs, middle, self.standard_error**2 * self.runs * (self.runs - 1), *seen)
        return mean_interval(moments, bounds, metric.binary, confidence)


class BaselineScenario(_Strict):
    """One scenario in a baseline. Its parameter values are never validated, so that any later release can read them."""

    game: str
    ruleset: int
    revision: str = ""  # part of format 1, and unused
    seed: int
    metrics: dict[str, BaselineMetric]
    curves: dict[str, dict[str, list[float]]]
    scenario: dict[str, Any]


class Baseline(_Strict):
    product: str
    format: int
    scenarios: dict[str, BaselineScenario]


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def featured_points(result: Result) -> dict[str, dict[str, list[float]]]:
    """Sample each curve that a gate draws. Joined scenarios have none."""
    names = () if isinstance(result, Joined) else featured_curves(result.game)
    return {name: _curve_points(result, name) for name in names}


def _curve_points(result: Result, quantity: str) -> dict[str, list[float]]:
    """Sample a few points of a curve, rounded for storage."""
    points = curve(result, quantity).dropna()
    points = points.iloc[
        np.unique(np.linspace(0, len(points) - 1, min(len(points), _CURVE_POINTS)).astype(int))
    ]
    columns = {name: [_rounded(value, 4) for value in points[name]] for name in ("mean", "low", "high")}
    return {"time": [float(time) for time in points.index], **columns}


def baseline_scenario(
    result: Result, checked: Sequence[Metric], confidence: float, values: Mapping[str, Any]
) -> BaselineScenario:
    """Record a scenario with its parameters' `values`, the game's metrics, and the `checked` expressions."""
    metrics = [*(() if isinstance(result, Joined) else metrics_of(result)), *checked]
    figures = {one.name: BaselineMetric.of(result, one, confidence) for one in metrics}
    return BaselineScenario(
        game=result.game.name,
        ruleset=result.ruleset,
        seed=result.seed,
        metrics={name: figure for name, figure in figures.items() if figure},
        curves=featured_points(result),
        scenario={key: masked(value) for key, value in values.items() if value is not None},
    )


def read_baseline(path: Path, remedy: str) -> dict[str, BaselineScenario]:
    """Read a baseline. `remedy` tells the user how to write a new one if it is corrupt."""
    data = read_bytes(path, _MAX_BYTES)
    try:
        found = json.loads(data)
        if isinstance(found, dict) and found.get("product") == PRODUCT and found.get("format", 0) > FORMAT:
            raise InputError(
                f"{path} has format {found['format']}, and this release reads {FORMAT}. Upgrade balance."
            )
        entries = Baseline.model_validate(found).scenarios
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{'.'.join(map(str, first['loc'])) or 'its top'}: {first['msg']}"
    except (ValueError, TypeError, RecursionError) as error:
        cause = str(error)
    else:
        if all(_even(points) for entry in entries.values() for points in entry.curves.values()):
            return entries
        cause = "a curve is incomplete"
    raise InputError(
        f"The baseline {path} is corrupt ({cause}). Restore it from version control, or delete it and {remedy}."
    )


def _even(points: Mapping[str, list[float]]) -> bool:
    return set(points) == {"time", "mean", "low", "high"} and len(set(map(len, points.values()))) == 1


def refuse_other_file(path: Path, scenarios: Sequence[str]) -> None:
    """Refuse to replace anything but an empty file, or a baseline of these scenarios with nothing added to it.

    A baseline travels through version control without a receipt, so it is recognised by its content.
    """
    if "\0" not in str(path) and not path.exists():
        return
    if (data := read_bytes(path, _MAX_BYTES)).strip() in (b"", b"{}"):
        return
    try:
        stored = Baseline.model_validate(found := json.loads(data))
        ours = (stored.product, stored.format, stored.model_dump(exclude_unset=True)) == (
            PRODUCT,
            FORMAT,
            found,
        )
    except (ValueError, RecursionError):
        ours = False
    if ours and not stored.scenarios.keys().isdisjoint(scenarios):
        return
    cause = (
        "is the baseline of a gate with other scenarios"
        if ours
        else "is not a baseline as balance writes one"
    )
    raise InputError(f"{path} {cause}, so it is left as it is. Name another file, or delete that one.")


def write_baseline(path: Path, entries: Mapping[str, BaselineScenario]) -> None:
    baseline = Baseline(product=PRODUCT, format=FORMAT, scenarios=dict(sorted(entries.items())))
    write_atomically(path, _laid_out(baseline.model_dump(exclude_defaults=True)) + "\n")


def _laid_out(value: Any, indent: str = "") -> str:
    """Format JSON with one line for each metric, curve and parameter."""
    if not isinstance(value, dict) or not value or "estimate" in value:
        return json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    lines = (
        f"{inner}{json.dumps(key, ensure_ascii=False)}: {_laid_out(item, inner)}"
        for key, item in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
