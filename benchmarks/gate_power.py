"""How often a gate passes when nothing changed, and fails when a metric moved by twice its tolerance.

Every trial writes a baseline and then checks against it, each with a seed of its own.

    python benchmarks/gate_power.py [TRIALS]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import balance
from balance.core.formatting import with_interval
from balance.stats.intervals import proportion

SCENARIOS: dict[str, dict[str, Any]] = {
    "calendar": {"extends": "colony/town", "nights": 100, "battle.fixed_losses": 0.1},
    "hamlet": {"extends": "colony/hamlet", "nights": 60},
}
SHIFTS: dict[tuple[str, str], dict[str, Any]] = {
    ("calendar", "mean_gap"): {"server.average_nights": 15},
    ("hamlet", "no_heavy_loss"): {"server.raid_difficulty": 10, "world.difficulty": "hard"},
}
OTHER_CHECKS: list[dict[str, Any]] = [
    {"scenario": "calendar", "metric": "raids", "tolerance": 0.2},
    {"scenario": "calendar", "metric": "mean_horde", "tolerance": 0.2},
    {"scenario": "calendar", "metric": "mean_gap", "min": 13.3, "max": 13.9},
    {"scenario": "hamlet", "metric": "survival", "tolerance": 0.08},
    {"scenario": "hamlet", "metric": "final_step", "tolerance": 0.5},
    {"scenario": "hamlet", "metric": "mean_loss_share", "tolerance": 0.025},
    {"scenario": "hamlet", "metric": "civilians_lost", "tolerance": 0.3},
    {"scenario": "hamlet", "metric": "mean_horde", "max": 3},
]
REFERENCE_SEED = 10**9


def true_shift(name: str, metric: str, runs: int) -> float:
    """Measured with far more runs than the gate ever makes, and with another seed."""
    keys = dict(SCENARIOS[name])
    before = balance.load(keys.pop("extends"), keys)
    after = balance.load(before, SHIFTS[name, metric])
    paired = balance.compare(before, after, runs=runs, seed=REFERENCE_SEED, progress=False)
    return float(paired.summary().loc[metric, "difference"])


def measure(trials: int, reference_runs: int = 200_000) -> dict[str, Counter[str]]:
    """The gate's verdicts with nothing changed, and the verdicts of each shifted check."""
    shifted = [
        {"scenario": name, "metric": metric, "tolerance": abs(true_shift(name, metric, reference_runs)) / 2}
        for name, metric in SHIFTS
    ]
    changed = {name: SCENARIOS[name] | change for (name, _), change in SHIFTS.items()}
    verdicts: dict[str, Counter[str]] = {
        case: Counter() for case in ("unchanged", *(metric for _, metric in SHIFTS))
    }
    with tempfile.TemporaryDirectory() as folder:
        gate = {
            "runs": 500,
            "baseline": str(Path(folder) / "baseline.json"),
            "scenarios": SCENARIOS,
            "checks": shifted + OTHER_CHECKS,
        }
        for trial in range(trials):
            balance.update_baseline(gate, seed=1000 + 3 * trial, jobs=1, progress=False)
            verdicts["unchanged"][
                balance.check(gate, seed=1001 + 3 * trial, jobs=1, progress=False).verdict
            ] += 1
            moved = balance.check(
                gate | {"scenarios": changed}, seed=1002 + 3 * trial, jobs=1, progress=False
            )
            rows = moved.summary().dropna(subset="tolerance").set_index(["scenario", "metric"])
            for name, metric in SHIFTS:
                verdicts[metric][rows.loc[(name, metric), "verdict"]] += 1
    return verdicts


if __name__ == "__main__":
    for case, counts in measure(int(sys.argv[1]) if len(sys.argv) > 1 else 200).items():
        for verdict in ("pass", "inconclusive", "fail"):
            share = with_interval(*proportion(counts[verdict], counts.total()), "share")
            print(f"{case:14} {verdict:13} {counts[verdict]:4} of {counts.total()}  {share}")
