"""A gate's baseline: small JSON that reads well in a diff."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from balance.core.errors import InputError
from balance.core.reading import read_bytes
from balance.core.writing import write_atomically
from balance.loading.studies import MAX_RUNS
from balance.runner.manifest import PRODUCT
from balance.runner.result import Result, curve, moments_of
from balance.stats.moments import Moments

FORMAT = 1
_CURVE_POINTS = 25
_MAX_BYTES = 50_000_000


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, strict=True)


class Figure(_Strict):
    estimate: float
    standard_error: float = Field(ge=0, le=1e100)
    runs: int = Field(ge=2, le=MAX_RUNS)

    def moments(self) -> Moments:
        return Moments(self.runs, self.estimate, self.standard_error**2 * self.runs * (self.runs - 1))


class Entry(_Strict):
    """One scenario. Its values are kept as they were, and never validated, so any later release can read them."""

    game: str
    ruleset: int
    revision: str = ""
    seed: int
    metrics: dict[str, Figure]
    curves: dict[str, dict[str, list[float]]]
    scenario: dict[str, Any]


class Baseline(_Strict):
    product: str
    format: int
    scenarios: dict[str, Entry]


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def curve_points(result: Result, quantity: str) -> dict[str, list[float]]:
    points = curve(result, quantity).dropna()
    points = points.iloc[
        np.unique(np.linspace(0, len(points) - 1, min(len(points), _CURVE_POINTS)).astype(int))
    ]
    columns = {name: [_rounded(value, 4) for value in points[name]] for name in ("mean", "low", "high")}
    return {"time": [float(time) for time in points.index], **columns}


def entry_for(result: Result) -> Entry:
    moments = {metric.name: moments_of(result, metric) for metric in result.game.metrics}
    return Entry(
        game=result.game.name,
        ruleset=result.ruleset,
        revision=result.game.revision(),
        seed=result.seed,
        metrics={
            name: Figure(
                estimate=_rounded(one.mean, 9),
                standard_error=_rounded(round(one.standard_error, 12), 4),
                runs=one.count,
            )
            for name, one in moments.items()
            if math.isfinite(one.standard_error)
        },
        curves={quantity: curve_points(result, quantity) for quantity in result.game.curves},
        scenario={key: value for key, value in result.scenario.values().items() if value is not None},
    )


def read_baseline(path: Path, remedy: str) -> dict[str, Entry]:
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
        f"The baseline {path} is corrupt ({cause}). Restore it from version control, or {remedy}."
    )


def _even(points: Mapping[str, list[float]]) -> bool:
    return set(points) == {"time", "mean", "low", "high"} and len(set(map(len, points.values()))) == 1


def refuse_other_file(path: Path) -> None:
    """A corrupt baseline may be replaced, but not a file that is something else."""
    if "\0" not in str(path) and not path.exists():
        return
    data = read_bytes(path, _MAX_BYTES)
    try:
        found = json.loads(data)
        ours = isinstance(found, dict) and (
            not found or (found.get("product") == PRODUCT and "kind" not in found)
        )
    except (ValueError, RecursionError):
        ours = path.suffix == ".json" or f'"product": "{PRODUCT}"'.encode() in data
    if not ours:
        raise InputError(
            f"{path} is not a baseline, so it is left as it is. Name another file, or delete that one."
        )


def write_baseline(path: Path, entries: Mapping[str, Entry]) -> None:
    baseline = Baseline(product=PRODUCT, format=FORMAT, scenarios=dict(sorted(entries.items())))
    write_atomically(path, _laid_out(baseline.model_dump(exclude_defaults=True)) + "\n")


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each metric, curve and parameter."""
    if not isinstance(value, dict) or not value or "estimate" in value:
        return json.dumps(value, ensure_ascii=False)
    inner = indent + "  "
    lines = (
        f"{inner}{json.dumps(key, ensure_ascii=False)}: {_laid_out(item, inner)}"
        for key, item in value.items()
    )
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
