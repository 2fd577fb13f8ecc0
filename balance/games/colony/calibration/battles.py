"""Simulating recorded raids again, and learning a colony's exposure and effort from their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Record, Records
from balance.core.records import NONE, new_record
from balance.games.colony.calibration import uncertainty
from balance.games.colony.calibration.record import Recorded, recorded, snapshot
from balance.games.colony.calibration.uncertainty import BINS, EDGES, PRIOR, Draws, Floats
from balance.games.colony.engine import campaign, state
from balance.games.colony.engine.pack import pack_posts, pack_settings
from balance.games.colony.rules import horde, level, tribes
from balance.games.colony.scenario.colony import BY_SHIP, PastRaid, Snapshot
from balance.games.colony.scenario.model import ColonyScenario
from balance.games.colony.scenario.posterior import POSTERIOR

Points = NDArray[np.int64]

AS_RECORDED = ColonyScenario.build({})
"""The default model, which is always the one used to estimate exposure and effort from a colony's history."""
NARROWING_RUNS, NARROWING_RAIDS = 100, 60
KILLS_PER_TRIAL = 10
"""Kills per binomial trial. They are not independent: players meet whole packs, and kills at camps may count too."""
_STEPS = np.sqrt([2.0, 3.0, 5.0])  # a low-discrepancy (Kronecker) sequence: multiples of these, modulo 1
_NEAR = np.exp(-0.5 * (np.subtract.outer(range(BINS), range(BINS)) / 0.8) ** 2)
_SMOOTHING = np.kron(*[_NEAR / _NEAR.sum(axis=1, keepdims=True)] * 2)
"""A Gaussian smoothing kernel over the grid, because one cell has too few battles to estimate a likelihood."""
_GROWTH_DAYS = 1000
_TRIBES = {
    "egyptian": tribes.EGYPTIAN,
    "amazon": tribes.AMAZON,
    "norsemen": tribes.NORSEMEN,
    "norsemen_ship": tribes.NORSEMEN,
    "pirate": tribes.PIRATE,
    "drowned_pirate": tribes.DROWNED,
}


@dataclass(frozen=True)
class Staged:
    """A recorded raid, ready to simulate. `maturity` is its raid level as a share of the colony's known level."""

    battle: Record
    posts: Records
    number: int
    maturity: float

    def fight(self, draws: Draws, seed: int) -> tuple[Records, Records]:
        """Simulate the raid once for each set of values. Returns each battle's row, and its ledger."""
        runs = np.zeros(len(draws["exposure"]), campaign.RUN)
        runs["seed"], runs["run"] = seed, (self.number << 32) + np.arange(len(runs))
        uncertainty.set_draws(runs, draws)
        raids = np.empty(len(runs), campaign.RAID)
        campaign.play(
            self.battle, self.posts, runs, raids, np.zeros((1, 1, 3), np.int64), np.zeros(0, campaign.ENTRY)
        )
        return raids, runs["ledger"]


@dataclass(frozen=True)
class Outcomes:
    """A recorded raid's simulated outcomes, for each cell of the grid of exposure and effort.

    Attributes:
        losses: The loss points of each battle, with a row for each cell.
        on_foot: The mean raiders in a battle, or 0 if any came by ship.
        player_kills: The mean number of those that players killed, in each cell.
    """

    losses: Points
    on_foot: float
    player_kills: Floats


def loss_points(raids: Records) -> Points:
    points = level.GUARD_WEIGHT * raids["guards_lost"] + level.CIVILIAN_WEIGHT * raids["civilians_lost"]
    return np.asarray(points, np.int64)


def modifier_of(past: Recorded) -> float:
    return past.raid.modifier or horde.difficulty_modifier(past.step, 1.0, pack_settings(past.state))


def level_at(past: Recorded) -> int:
    """Estimate a recorded raid's raid level: the colony's known level, unless the horde's size rules that out."""
    known, rules, size = past.state.colony.raid_level or 0, past.state.rules, past.raid.horde
    per_level = (
        modifier_of(past) * (1 + past.state.players.count * rules.player_bonus) / rules.levels_per_raider
    )
    if not per_level or size > past.state.server.max_raiders:
        return known
    if (size - 1) / (1 + rules.horde_spread) <= known * per_level <= size / (1 - rules.horde_spread):
        return known
    return int(min(past.levels[1], 10**6, max(rules.minimum_level, (size - 0.5) / per_level)))


def stage(past: Recorded, model: ColonyScenario) -> Staged:
    """Prepare a recorded raid for simulation, with the players, defences, raiders and battle values of `model`.

    If the colony was smaller at the time, the growth model scales it back, including its guards and their gear.
    """
    raid_level, known = level_at(past), past.state.colony.raid_level or 1
    maturity = min(1.0, raid_level / known) if past.known_later and past.state.colony.citizens else 1.0
    colony = past.state if maturity == 1 else _grown_from_founding(past.state)
    battle, values = new_record(state.BATTLE), pack_settings(model)
    battle.settings = pack_settings(colony)
    for table in ("battle", "players", "defences", "raiders"):
        battle.settings[table] = values[table]
    battle.settings.colony.raid_level, battle.settings.battle.fixed_losses = raid_level, NONE
    battle.settings.players.board_ships |= not battle.settings.era.kills_break_spawners

    size = min(past.raid.horde, horde.MAX_HORDE)
    kinds = past.raid.landings[: state.MAX_GROUPS] or ("other",)
    landings = len(kinds) if past.raid.landings else horde.landings(size)[0]
    battle.stage.horde, battle.stage.landings, battle.stage.modifier = size, landings, modifier_of(past)
    battle.stage.day = 0 if maturity == 1 else max(1, round(maturity * _GROWTH_DAYS))
    battle.stage.tribes[:landings] = [_TRIBES.get(kind, tribes.BARBARIAN) for kind in kinds]
    battle.stage.by_ship[:landings] = [kind in BY_SHIP for kind in kinds]
    return Staged(battle, pack_posts(colony), past.number, maturity)


@lru_cache(maxsize=16)
def _grown_from_founding(colony: ColonyScenario) -> ColonyScenario:
    return colony.changed({"growth.nights": _GROWTH_DAYS, "growth.spread": 0})


def grid_draws(model: ColonyScenario, runs: int, posterior: Records = POSTERIOR) -> Draws:
    """Make quasi-random draws for every cell of the grid, about `runs` in each bin of exposure.

    They are deterministic, so all raids of a colony are simulated with the same draws.
    """
    each = -(-runs // BINS)
    exposure_bin, effort_bin = np.divmod(np.arange(BINS**2).repeat(each), BINS)
    exposure, effort, row = np.outer(_STEPS, np.arange(1, each * BINS**2 + 1)) % 1
    return uncertainty.draws(
        model,
        posterior[(row * len(posterior)).astype(int)],
        np.interp(exposure_bin + exposure, range(BINS + 1), EDGES),
        np.interp(effort_bin + effort, range(BINS + 1), EDGES),
    )


def outcomes(past: Recorded, model: ColonyScenario, draws: Draws, seed: int) -> Outcomes:
    """Simulate a recorded raid at each of `grid_draws`."""
    raids = stage(past, model).fight(draws, seed)[0].reshape(BINS**2, -1)
    on_foot = not raids["by_ship"].any()
    return Outcomes(
        loss_points(raids), on_foot * raids["spawned"].mean(), on_foot * raids["player_kills"].mean(axis=1)
    )


def loss_probabilities(losses: Points, points: int) -> Floats:
    """Estimate the probability of exactly `points` in each cell.

    A pseudo-count gives a loss that was never drawn a nonzero probability. Under it, n points or more have
    probability s / (s + n), where s is the cell's mean loss over that of all cells.
    """
    means = _SMOOTHING @ losses.mean(axis=1) + 1 / losses.size
    scale = means / (PRIOR @ means)
    unseen = scale / (scale + points) - scale / (scale + points + 1)
    return np.asarray(((losses == points).sum(axis=1) + unseen / BINS) / (losses.shape[1] + 1 / BINS))


def given_losses(weights: Floats, losses: Points, points: int) -> Floats:
    """Update the cells' weights by one raid's real loss points."""
    return uncertainty.updated(weights, _SMOOTHING @ loss_probabilities(losses, points))


def given_kills(raids: Sequence[Outcomes], kill_share: float | None) -> Floats:
    """Compute the cells' posterior weights from the share of raiders on foot that players killed, if it is known."""
    raiders = sum(one.on_foot for one in raids)
    if kill_share is None or not raiders:
        return PRIOR
    shares = (sum(one.player_kills for one in raids) + 0.5) / (raiders + 1)
    log_likelihoods = (kill_share * np.log(shares) + (1 - kill_share) * np.log1p(-shares)) * raiders
    return uncertainty.updated(PRIOR, np.exp((log_likelihoods - log_likelihoods.max()) / KILLS_PER_TRIAL))


def colony_weights(scenario: ColonyScenario) -> Floats:
    """Compute the posterior weights of the exposure and effort grid from the latest raids and players' kills.

    The raids are simulated with a fixed seed on the colony as saved. So every worker finds the same weights, and so
    do two scenarios from one save that differ in their guards or settings.
    """
    colony = scenario.colony
    if not (colony.history and scenario.battle.use_history) or scenario.battle.fixed_losses is not None:
        return PRIOR
    saved = colony.snapshots[-1] if colony.snapshots else snapshot(scenario)
    return _weights(colony.history, saved, scenario.players.kill_share)


@lru_cache(maxsize=64)
def _weights(history: Sequence[PastRaid], saved: Snapshot, kill_share: float | None) -> Floats:
    raids, draws = recorded("", history, saved)[-NARROWING_RAIDS:], grid_draws(AS_RECORDED, NARROWING_RUNS)
    simulated = [outcomes(past, AS_RECORDED, draws, 0) for past in raids]
    weights = given_kills(simulated, kill_share)
    for past, one in zip(raids, simulated, strict=True):
        weights = given_losses(weights, one.losses, past.raid.losses)
    return weights
