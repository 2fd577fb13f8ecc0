"""Fit the colony's battle model to real raids, and test the fit with each colony left out in turn.

    python -m calibration.colony [TABLE] [--battles 16384] [--runs 400] [--seed 1] [--write]

The emulator of `fit.py` only finds the values. Every score and comparison comes from the simulator itself.
"""

import argparse
from pathlib import Path

import pandas as pd

from balance.games.colony.scenario import posterior
from calibration import checks
from calibration.evidence import RAIDS, Evidence
from calibration.fit import fit

ROWS = 256


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("table", nargs="?", type=Path, default=RAIDS)
    parser.add_argument(
        "--battles", type=int, default=16384, help="battles of each raid to emulate, a power of two"
    )
    parser.add_argument("--runs", type=int, default=400, help="as for balance validate; 0 skips the tests")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--write", action="store_true", help="replace the posterior sample that the game uses"
    )
    given = parser.parse_args()

    evidence = Evidence.read(given.table)
    full, without = fit(evidence, given.battles, given.seed, leave_out=given.runs > 0)
    sample = pd.DataFrame(full.table(ROWS, given.seed))
    print(
        f"Fitted to all {len(evidence.raids)} raids\n{sample.quantile([0.05, 0.5, 0.95]).T.round(2)}\n",
        flush=True,
    )
    if given.write:
        sample.to_csv(posterior.FILE, index=False, float_format="%.4g", lineterminator="\n")
    if given.runs:
        left_out = {colony: one.table(ROWS, given.seed) for colony, one in without.items()}
        medians = pd.DataFrame({colony: pd.DataFrame(one).median() for colony, one in left_out.items()})
        print(f"Medians without each colony\n{medians.round(2).to_string()}\n")
        print(f"Each colony left out\n{checks.scores(evidence, left_out, given.runs, given.seed)}\n")
        print(checks.comparison(evidence, left_out, given.runs, given.seed).round(1).to_string())


if __name__ == "__main__":
    main()
