"""Simulating a batch of runs: packing the scenario, calling the kernel, and converting its records to tables."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.compile import Records
from balance.core.records import new_record
from balance.core.rng import first_draws, purpose_keys
from balance.game import Tables, category
from balance.games.colony.calibration import uncertainty
from balance.games.colony.calibration.battles import colony_weights
from balance.games.colony.engine import campaign
from balance.games.colony.engine.pack import pack_posts, pack_settings
from balance.games.colony.engine.state import BATTLE, OUTCOMES, UNFINISHED
from balance.games.colony.forecast.gaps import max_raids
from balance.games.colony.rules.guards import JOBS
from balance.games.colony.rules.raiders import ROLES
from balance.games.colony.rules.tribes import TRIBES
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.scenario.posterior import POSTERIOR


def simulate(scenario: ColonyScenario, seed: int, start: int, stop: int) -> Tables:
    return play(scenario, seed, start, stop, np.zeros(0, campaign.ENTRY))[0]


def play(
    scenario: ColonyScenario, seed: int, start: int, stop: int, event_log: Records, recording: bool = False
) -> tuple[Tables, int]:
    """Simulate runs `start` to `stop`. Return their tables, and the count of events, even any beyond `event_log`."""
    battle = new_record(BATTLE)
    battle.settings, battle.stage.horde = pack_settings(scenario), 0
    battle.recording = recording
    runs = np.zeros(stop - start, campaign.RUN)
    runs["seed"], runs["run"] = seed, np.arange(start, stop)
    drawn = _draws(scenario, seed, runs["run"])
    uncertainty.set_draws(runs, drawn)
    raids = np.empty(len(runs) * max_raids(scenario), campaign.RAID)
    sums = np.zeros((scenario.nights + 1, len(campaign.QUANTITIES), 3), np.int64)

    rows = runs.view(np.recarray), raids.view(np.recarray)  # so that the kernel also works as plain Python
    count, entries = campaign.play(battle, pack_posts(scenario), *rows, sums, event_log)
    columns = {name: raids[name][:count].copy() for name in campaign.RAID.names or ()}
    times = np.arange(scenario.nights + 1, dtype=np.int64)
    by_run = pa.table(_run_columns(scenario, runs, columns, start) | drawn)
    return Tables(by_run, {"raids": _raids_table(columns)}, times, sums, _totals(runs["ledger"])), entries


def _totals(ledgers: Records) -> dict[str, dict[str, NDArray[Any]]]:
    def by_job(name: str) -> dict[str, NDArray[Any]]:
        return dict(zip((*JOBS, "player", "civilian", "(traps)"), ledgers[name].sum(axis=2).T, strict=True))

    def by_role(name: str) -> dict[str, NDArray[Any]]:
        return dict(zip((*ROLES, "(other causes)"), ledgers[name].sum(axis=1).T, strict=True))

    return {
        "damage_dealt_by_job": by_job("dealt"),
        "damage_taken_by_job": by_job("taken"),
        "damage_dealt_by_raider": by_role("taken"),
        "damage_taken_by_raider": by_role("dealt"),
        "deaths_by_job": by_job("deaths"),
        "deaths_by_killer": by_role("deaths"),
    }


def _draws(scenario: ColonyScenario, seed: int, runs: NDArray[np.int64]) -> uncertainty.Draws:
    """Draw each run's exposure, effort and fitted values.

    Scenarios with the same seed get the same posterior row and the same quantiles, so comparisons are paired.
    """
    exposure, effort, row = (
        first_draws(purpose_keys(seed, runs, purpose), 0)
        for purpose in (campaign.EXPOSURE, campaign.EFFORT, campaign.POSTERIOR)
    )
    ranks = uncertainty.sample_ranks(
        exposure, effort, colony_weights(scenario) if len(runs) else uncertainty.PRIOR
    )
    pinned = scenario.battle.exposure_rank
    return {
        "exposure_rank": ranks[0] if pinned is None else np.full(len(runs), pinned),
        **uncertainty.draws(scenario, POSTERIOR[(row * len(POSTERIOR)).astype(int)], *ranks),
    }


def _zero_as_null(nights: NDArray[Any]) -> pa.Array:
    return pa.array(np.where(nights == 0, np.nan, nights), from_pandas=True)


def _raids_table(raids: dict[str, NDArray[Any]]) -> pa.Table:
    recoded = {
        "gap": _zero_as_null(raids["gap"]),
        "tribe": category(raids["tribe"], TRIBES),
        "outcome": category(raids["outcome"], OUTCOMES),
    }
    return pa.table(raids | recoded)


def _run_columns(
    scenario: ColonyScenario, runs: Records, raids: dict[str, NDArray[Any]], start: int
) -> dict[str, Any]:
    owner = raids["run"] - start

    def total(values: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(owner, values, len(runs)).astype(np.float64)

    def mean(values: NDArray[Any], counted: NDArray[np.bool_]) -> NDArray[np.float64]:
        count = total(counted)
        means = np.full(len(runs), np.nan)
        np.divide(total(values * counted), count, out=means, where=count > 0)
        return means

    every, finished = np.ones(len(owner), bool), raids["outcome"] != UNFINISHED
    return {
        "run": runs["run"],
        "survived": runs["first_rout"] == 0,
        "lasted": np.where(runs["first_rout"] == 0, scenario.nights, runs["first_rout"]),
        "raids": runs["raids"],
        "no_heavy_loss": runs["first_heavy_loss"] == 0,
        "first_heavy_loss": _zero_as_null(runs["first_heavy_loss"]),
        "first_cap": _zero_as_null(runs["first_cap"]),
        "mean_gap": mean(raids["gap"], raids["gap"] > 0),
        "mean_horde": mean(raids["horde"], every),
        "cap_share": mean(raids["horde"] > scenario.server.max_raiders, every),
        "mean_loss_share": mean(raids["loss_share"], finished),
        "heavy_loss_share": mean(raids["loss_share"] > scenario.rules.heavy_losses, finished),
        **{
            name: runs[name] for name in ("final_step", "final_level", "false_alarms", "deaths_outside_raids")
        },
        **{
            name: total(raids[name]).astype(np.int64)
            for name in ("guards_lost", "civilians_lost", "tomes", "weapons", "player_deaths")
        },
        "hours_under_raid": total(raids["seconds"]) / 3600,
        "nights_to_recover": runs["nights_recovering"]
        / np.where(runs["deadly_raids"], runs["deadly_raids"], np.nan),
    }
