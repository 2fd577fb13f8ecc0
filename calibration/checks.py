"""Real raids beside the simulator's, with each colony predicted from a fit of its own."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd
from scipy import stats

from balance.core.compile import Records
from balance.games.colony.calibration import battles
from balance.games.colony.calibration.predictions import distribution, mean_and_range, totals
from balance.games.colony.calibration.uncertainty import PRIOR, Floats
from balance.games.colony.engine.state import NO_ROLE
from balance.games.colony.rules.raiders import ROLES
from balance.games.colony.studies.validate import fought_again
from calibration.evidence import DAWN_SECONDS, Evidence

_MODEL = battles.AS_RECORDED


def scores(evidence: Evidence, posteriors: Mapping[str, Records], runs: int, seed: int) -> str:
    """Describe how `balance.validate` predicts each raid's loss points from its colony's earlier raids alone."""
    fought = [
        one
        for colony, posterior in posteriors.items()
        for one in fought_again(evidence.of(colony), _MODEL, runs, seed, posterior)
    ]
    logs = np.log([one.probability for one in fought])
    mean = f"Mean log-probability {logs.mean():.3f}, standard error {stats.sem(logs):.3f}"
    return f"{totals(fought).round(2).to_string()}\n{mean}"


def comparison(evidence: Evidence, posteriors: Mapping[str, Records], runs: int, seed: int) -> pd.DataFrame:
    """Set each real count beside the model's mean and 90 % range. Effort follows players' kills, and nothing else."""
    real: dict[str, str] = {}
    simulated: dict[str, list[Floats]] = {}
    for colony, posterior in posteriors.items():
        for name, (count, chances) in _counts(evidence, colony, posterior, runs, seed).items():
            real[name] = real[name] + count if name in real else count
            simulated.setdefault(name, []).append(chances)
    rows = {
        name: (real[name], *mean_and_range(reduce(np.convolve, simulated[name]))) for name in sorted(real)
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["real", "mean", "low", "high"])


def _counts(evidence: Evidence, colony: str, posterior: Records, runs: int, seed: int) -> dict:
    """Give one colony's real counts by name, each with the distribution of the simulated count."""
    raids, draws = evidence.of(colony), battles.grid_draws(_MODEL, runs, posterior)
    rows, ledgers = map(
        np.array, zip(*(battles.stage(past, _MODEL).fight(draws, seed) for past in raids), strict=True)
    )
    killed, came = evidence.player_kills(colony)
    outcomes = [battles.outcomes(past, _MODEL, draws, seed) for past in raids]
    weights = battles.given_kills(outcomes, killed / came if came else None)

    deaths, by_killer = (
        evidence.deaths[evidence.deaths["colony"] == colony],
        ledgers["deaths"].sum(axis=(0, 2)),
    )
    guards = [sum(2 * evidence.dead(past)[end] - past.raid.losses for past in raids) for end in (0, 1)]
    ship, late = rows["by_ship"][:, 0], rows["seconds"] > DAWN_SECONDS
    passed = np.array([evidence.passed_dawn(past) for past in raids], float)
    counts = {
        f"guards lost by {colony}": (f"{guards[0]:.0f} to {guards[1]:.0f}", rows["guards_lost"].sum(axis=0)),
        f"players' kills on foot in {colony}": (
            f"{killed:.0f} of {came:.0f}",
            rows["player_kills"][~ship].sum(axis=0),
        ),
        "players' deaths": (
            evidence.kills.query("colony == @colony")["player_deaths"].sum(),
            rows["player_deaths"].sum(axis=0) * bool(came),
        ),
        "deaths by no raider": ((deaths["cause"] != "raider").sum(), by_killer[:, NO_ROLE]),
        **{
            f"deaths by a raider: {role}": ((deaths["role"] == role).sum(), by_killer[:, nth])
            for nth, role in enumerate(ROLES)
        },
        **{
            f"dated raids past dawn, {way}": (
                np.nansum(passed[own]),
                late[own & ~np.isnan(passed)].sum(axis=0),
            )
            for way, own in (("by ship", ship), ("on foot", ~ship))
        },
    }
    return {
        name: (count, distribution(values.astype(int).reshape(len(PRIOR), -1), weights))
        for name, (count, values) in counts.items()
    }
