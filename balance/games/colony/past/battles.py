"""Fighting a raid on record again, in the simulator's own kernel."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from balance.core.compile import Record, Records
from balance.core.records import NONE, new_record
from balance.games.colony import exposure
from balance.games.colony.engine import campaign, state
from balance.games.colony.engine.pack import pack_posts, pack_settings
from balance.games.colony.exposure import Floats
from balance.games.colony.past.record import Recorded, recorded, snapshot
from balance.games.colony.rules import horde, level, tribes
from balance.games.colony.scenario.colony import BY_SHIP, PastRaid, Snapshot
from balance.games.colony.scenario.model import ColonyScenario

Points = NDArray[np.int64]

AS_RECORDED = ColonyScenario.build({"players.fight": True})
"""The model under which a history narrows a colony's exposure."""
NARROWING_RUNS, NARROWING_RAIDS = 100, 60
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
    """A raid set up to be fought. `maturity` is the share of its known raid level that the colony then had."""

    battle: Record
    posts: Records
    number: int
    maturity: float

    def fight(self, exposures: Floats, seed: int, first: int = 0) -> Points:
        """Fight it once at each exposure, and give the loss points. The battles are numbered from `first`."""
        runs = np.zeros(len(exposures), campaign.RUN)
        runs["seed"], runs["exposure"] = seed, exposures
        runs["run"] = (self.number << 32) + first + np.arange(len(runs))
        raids = np.empty(len(runs), campaign.RAID)
        campaign.play(
            self.battle, self.posts, runs, raids, np.zeros((1, 1, 3), np.int64), np.zeros(0, campaign.ENTRY)
        )
        points = level.GUARD_WEIGHT * raids["guards_lost"] + level.CIVILIAN_WEIGHT * raids["civilians_lost"]
        return np.asarray(points, np.int64)


def modifier_of(past: Recorded) -> float:
    return past.raid.modifier or horde.difficulty_modifier(past.step, 1.0, pack_settings(past.state))


def level_at(past: Recorded) -> int:
    """Estimate the raid level: the one known, unless the horde shows that the colony was smaller, or larger."""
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
    """Set a raid up, with the players, defences and battle values of `model`.

    A colony that was smaller then is put back along the growth model's path, garrison and gear included.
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


def losses_by_band(past: Recorded, model: ColonyScenario, runs: int, seed: int) -> Points:
    """Fight a raid `runs` times in each band of exposure. A column has the same exposures for every raid."""
    exposures = _exposures_by_band(runs, model.battle.colony_spread, model.battle.exposure_rank)
    return stage(past, model).fight(exposures, seed).reshape(-1, runs)


@lru_cache(maxsize=4)
def _exposures_by_band(runs: int, spread: float, pinned: float | None) -> Floats:
    ranks = (exposure.EDGES[:-1, None] + exposure.UNKNOWN[:, None] * (np.arange(runs) + 0.5) / runs).ravel()
    return exposure.exposure_at(ranks if pinned is None else np.full_like(ranks, pinned), spread)


def likelihoods(losses: Points, points: int) -> Floats:
    """Estimate the chance of exactly `points` in each band.

    One imaginary battle keeps a loss that was never drawn possible. It costs n points or more with chance
    s / (s + n), where s is the band's mean loss over that of all bands, so such a loss points to high exposure.
    """
    means = losses.mean(axis=1) + 1 / losses.shape[1]
    scale = means / (exposure.UNKNOWN @ means)
    imaginary = scale / (scale + points) - scale / (scale + points + 1)
    return np.asarray(((losses == points).sum(axis=1) + imaginary) / (losses.shape[1] + 1))


def exposure_weights(scenario: ColonyScenario) -> Floats:
    """Weigh the bands of exposure by the colony's latest raids on record.

    Only the history and the snapshot count, and the seed is fixed. So every worker finds the same weights, and
    so do two scenarios that differ in their guards or settings.
    """
    colony = scenario.colony
    if not (colony.history and scenario.battle.use_history) or scenario.battle.fixed_losses is not None:
        return exposure.UNKNOWN
    return _weights(colony.history, colony.snapshots[-1] if colony.snapshots else snapshot(scenario))


@lru_cache(maxsize=64)
def _weights(history: Sequence[PastRaid], saved: Snapshot) -> Floats:
    weights = exposure.UNKNOWN
    for past in recorded("", history, saved)[-NARROWING_RAIDS:]:
        losses = losses_by_band(past, AS_RECORDED, NARROWING_RUNS, 0)
        weights = exposure.narrowed(weights, likelihoods(losses, past.raid.losses))
    return weights
