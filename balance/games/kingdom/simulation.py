"""Playing runs, and turning what the world records into tables."""

import threading
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from balance.core.compile import Records
from balance.core.errors import InputError
from balance.core.records import NONE
from balance.game import Tables, category
from balance.games.kingdom.engine.monsters.raids import RAID
from balance.games.kingdom.engine.tick import play
from balance.games.kingdom.engine.world.bookkeeping import (
    LEDGER,
    NOBODY,
    TALLY,
    DamageKind,
    Income,
    Outlay,
    Place,
)
from balance.games.kingdom.engine.world.enums import Ending, Origin, Source
from balance.games.kingdom.engine.world.reset import MAPS_TRIED, reset
from balance.games.kingdom.engine.world.state import new_worlds, run_state
from balance.games.kingdom.engine.world.timeline import SNAPSHOT, last_sample
from balance.games.kingdom.forecast.timetable import WAVE
from balance.games.kingdom.rules import limits
from balance.games.kingdom.rules.clock import SAMPLE, SECOND
from balance.games.kingdom.rules.limits import TOP_LEVEL
from balance.games.kingdom.scenario.model import Kingdom
from balance.games.kingdom.scenario.setup import Setup

QUANTITIES: tuple[str, ...] = SNAPSHOT.names or ()
OUTCOMES = ("repelled", "costly", "castle_fell", "unfinished")

_FEWER = "Lower minutes or map.lairs, or make raids smaller or rarer."
_FAILURES = {
    Ending.NO_ROOM: f"the lairs did not fit any of {MAPS_TRIED} maps. Lower map.lairs or raise map.size.",
    Ending.MONSTER_LIMIT: f"over {limits.MAX_MONSTERS:,} monsters were alive at once. {_FEWER}",
    Ending.RAID_LIMIT: f"there were over {limits.MAX_RAIDS:,} raids. {_FEWER}",
    Ending.LAIR_LIMIT: f"events made over {limits.MAX_LAIRS} lairs. Lower minutes or the events' weights.",
    Ending.PEOPLE_LIMIT: f"there were over {limits.MAX_PEOPLE:,} heroes and workers. Have events bring fewer.",
    Ending.CHEST_LIMIT: f"over {limits.MAX_CHESTS:,} chests lay unopened. Have events bring fewer.",
}
_DEFEATS = {
    Ending.FALLEN: "castle",
    Ending.TIME: "time",
    Ending.HEROES_LOST: "heroes_lost",
    Ending.BUILDINGS_LOST: "buildings_lost",
    Ending.CARAVANS_LOST: "caravans_lost",
}
WON = "won"
ENDINGS = {
    WON: "the goal was met",
    "castle fell": "the castle fell",
    "lair never found": "time ran out, and a lair that had to be razed was never found",
    "lair left standing": "time ran out with every lair found, but one still standing",
    "boss left alive": "time ran out with the boss alive",
    "too little gold": "time ran out before the treasury held enough gold",
    "chest left unopened": "time ran out with a chest unopened",
    "too few trips": "time ran out before the caravans had made enough trips",
    "too many heroes lost": "too many heroes died",
    "too many buildings lost": "too many buildings fell",
    "too many caravans lost": "too many caravans were lost",
}
"""The values of the column `ending`, each with a clause that explains it."""
_EARLY_ENDINGS = {
    Ending.WON: WON,
    Ending.FALLEN: "castle fell",
    Ending.HEROES_LOST: "too many heroes lost",
    Ending.BUILDINGS_LOST: "too many buildings lost",
    Ending.CARAVANS_LOST: "too many caravans lost",
}
_OUT_OF_TIME = {
    "boss": "boss left alive",
    "gold": "too little gold",
    "chests": "chest left unopened",
    "trips": "too few trips",
    "trade": "too few trips",
}
# fmt: off
_COUNTS = (
    "heroes_lost", "buildings_lost", "castle_damage", "monsters_slain", "lairs_razed", "heroes_hired",
    "workers_lost", "caravans_lost", "caravan_trips", "taxes", "bounties_paid", "chests_opened", "events",
    "pressure_packs",
)
# fmt: on
_LAST = threading.local()
"""The scenario that this thread simulated last, and its world."""


def simulate(scenario: Kingdom, seed: int, start: int, stop: int) -> Tables:
    """Simulate a batch. A scenario's batches share a world, since making one costs as much as a run."""
    if getattr(_LAST, "scenario", None) is not scenario:
        _LAST.worlds, _LAST.scenario = new_worlds(scenario), scenario
    return play_runs(scenario, _LAST.worlds, seed, start, stop)


def play_runs(scenario: Kingdom, worlds: Records, seed: int, start: int, stop: int) -> Tables:
    """Play runs one after another in `worlds`, which is left as the last one ended."""
    # Take the views once: a field lookup on the whole record costs as much as simulating a minute.
    ending, tick, raid_count = (worlds[name] for name in ("ending", "tick", "raid_count"))
    tally, raid_log, to_zero = worlds["tally"], worlds["raid_log"][0], run_state(worlds)
    horizon = int(worlds["horizon"][0])
    snapshots = worlds["snapshots"][0].view(np.int64).reshape(-1, len(QUANTITIES))
    ends = np.zeros((stop - start, 3), np.int64)
    tallies = np.zeros(stop - start, TALLY)
    ledger, first_lairs = worlds["ledger"], worlds["lairs"][0][: scenario.lair_count][["kind", "x", "y"]]
    ledgers, lairs = (
        np.zeros(stop - start, LEDGER),
        np.zeros((stop - start, len(first_lairs)), first_lairs.dtype),
    )
    timelines = np.zeros((stop - start, horizon // SAMPLE + 1, len(QUANTITIES)), np.int64)
    raids, last_lairs = [], worlds["lairs"][0]
    for row, run in enumerate(range(start, stop)):
        to_zero[:] = 0
        reset(worlds, seed, run)
        lairs[row] = first_lairs
        play(worlds, horizon)
        if ending[0] in _FAILURES:
            raise InputError(f"{scenario.name}: run {run} cannot be played: {_FAILURES[ending[0]]}")
        ends[row] = ending[0], tick[0], list(ENDINGS).index(name_ending(scenario, ending[0], last_lairs))
        tallies[row], ledgers[row] = tally[0], ledger[0]
        # A run that ends early keeps its last figures, so that it stays in every mean.
        last = last_sample(tick[0])
        timelines[row, :last], timelines[row, last:] = snapshots[:last], snapshots[last]
        raids.append(raid_log[: raid_count[0]].tobytes())
    counts = np.array([len(one) // RAID.itemsize for one in raids], np.int64)
    log = np.frombuffer(b"".join(raids), RAID)
    outcomes = _outcomes(log, np.repeat(ends[:, 0] == Ending.FALLEN, counts))
    runs = np.arange(start, stop, dtype=np.int64)
    sums = [np.full(timelines.shape[1:], len(runs)), timelines.sum(axis=0), (timelines**2).sum(axis=0)]
    return Tables(
        pa.table(
            _run_columns(scenario, runs, ends, tallies, timelines[:, -1])
            | _raid_means(counts, log, outcomes)
            | map_columns(scenario, lairs)
        ),
        {"raids": pa.table(_raid_columns(scenario, runs, counts, log, outcomes))},
        np.arange(0, horizon + 1, SAMPLE, dtype=np.int64) // SECOND,
        np.stack(sums, axis=-1).astype(np.int64),
        totals(scenario, ledgers, tallies),
    )


def name_ending(scenario: Kingdom, ending: Ending, lairs: Records) -> str:
    """Return the key of `ENDINGS` for a finished run, given the engine's ending and its table of lairs."""
    level = scenario.level
    if ending in _EARLY_ENDINGS or not scenario.needs_a_win:
        return _EARLY_ENDINGS.get(ending, WON)
    if level.victory in ("raze", "raze_kind", "trade"):
        left = lairs["standing"] & ~lairs["boss_post"]
        if level.victory == "raze_kind":
            left &= lairs["kind"] == list(scenario.lairs).index(level.victory_target or "")
        if left.any():
            return "lair left standing" if lairs["known"][left].all() else "lair never found"
    return _OUT_OF_TIME[level.victory or ""]


def _outcomes(log: Records, castle_fell: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Indices into OUTCOMES."""
    had_losses = log["heroes_lost"] + log["buildings_lost"] > 0
    return np.where(log["cleared"] != NONE, had_losses, np.where(castle_fell, 2, 3)).astype(np.int64)


def _run_columns(
    scenario: Kingdom,
    runs: NDArray[np.int64],
    ends: NDArray[np.int64],
    tallies: Records,
    final: NDArray[np.int64],
) -> dict[str, Any]:
    ending, last_second = ends[:, 0], (ends[:, 1] - 1) // SECOND
    survived, monsters = ending != Ending.FALLEN, list(scenario.monsters)
    ending = np.where((ending == Ending.PLAYING) & scenario.needs_a_win, Ending.TIME, ending)
    defeat = np.select([ending == one for one in _DEFEATS], list(range(len(_DEFEATS))), NONE)
    last_hit, deaths = tallies["castle_hit_by"], tallies["lost_to_kind"]
    return {
        "run": runs,
        "survived": survived,
        "lasted": np.where(survived, 60 * scenario.minutes, last_second),
        "victory": defeat == NONE,
        "defeat": category(defeat, list(_DEFEATS.values())),
        "ending": category(ends[:, 2], list(ENDINGS)),
        "ended_at": np.where(ends[:, 0] == Ending.PLAYING, 60 * scenario.minutes, last_second),
        "won_at": np.where(ending == Ending.WON, last_second, np.nan),
        **{name: np.ascontiguousarray(tallies[name]) for name in _COUNTS},
        "castle_2_at": np.where(tallies["castle_2_at"] == NONE, np.nan, tallies["castle_2_at"] // SECOND),
        **{f"final_{name}": final[:, QUANTITIES.index(name)].copy() for name in ("guild", "gold")},
        **{
            f"lost_to_{word}": tallies["lost_to"][:, index].copy() for index, word in enumerate(words(Origin))
        },
        "worst_foe": category(np.where(deaths.any(axis=1), deaths.argmax(axis=1), NONE), monsters),
        "felled_by": category(np.where(survived, NONE, last_hit["kind"]), monsters),
        "felled_from": category(np.where(survived, NONE, last_hit["origin"]), words(Origin)),
    }


def _raid_means(counts: NDArray[np.int64], log: Records, outcomes: NDArray[np.int64]) -> dict[str, Any]:
    row = np.repeat(np.arange(len(counts)), counts)

    def ratio(above: NDArray[Any], below: NDArray[Any]) -> NDArray[np.float64]:
        totals = [np.bincount(row, weights, len(counts)) for weights in (above, below)]
        return np.asarray(totals[0] / np.where(totals[1] > 0, totals[1], np.nan))

    return {
        "raids": counts,
        "mean_raid_size": ratio(log["party"], np.ones(len(log))),
        "repelled_share": ratio(
            outcomes == OUTCOMES.index("repelled"), outcomes != OUTCOMES.index("unfinished")
        ),
    }


def _raid_columns(
    scenario: Kingdom,
    runs: NDArray[np.int64],
    counts: NDArray[np.int64],
    log: Records,
    outcomes: NDArray[np.int64],
) -> dict[str, Any]:
    lairs = [*scenario.lairs, WAVE]
    return {
        "run": np.repeat(runs, counts),
        "raid": np.arange(1, len(log) + 1) - np.repeat(counts.cumsum() - counts, counts),
        "lair": category(log["lair"] % len(lairs), lairs),
        "source": category(log["source"], words(Source)),
        "nth": log["nth"].copy(),
        "second": log["left"] // SECOND,
        "size": log["party"].copy(),
        "place_known": log["announced_place"].copy(),
        "outcome": category(outcomes, OUTCOMES),
        "cleared": np.where(log["cleared"] != NONE, log["cleared"] // SECOND, np.nan),
        **{name: log[name].copy() for name in ("heroes_lost", "buildings_lost", "castle_damage")},
    }


_LEVELS_A_BAND = 2


def words(codes: type[IntEnum]) -> Sequence[str]:
    return [code.name.lower() for code in codes]


def totals(scenario: Setup, ledgers: Records, tallies: Records) -> dict[str, dict[str, NDArray[Any]]]:
    """Name each run's amounts, by breakdown and item."""

    def named(amounts: NDArray[Any], names: Sequence[str], last: str = "") -> dict[str, NDArray[Any]]:
        return dict(zip(names, amounts.T, strict=False)) | ({last: amounts[:, NOBODY]} if last else {})

    classes, monsters = list(scenario.heroes), list(scenario.monsters)
    firsts = range(1, TOP_LEVEL + 1, _LEVELS_A_BAND)
    bands = [f"levels {first} to {first + _LEVELS_A_BAND - 1}" for first in firsts]
    return {
        "damage_dealt_by_class": named(ledgers["dealt_by_class"], classes, "(towers)"),
        "damage_taken_by_class": named(ledgers["taken_by_class"], classes, "(workers)"),
        "damage_dealt_by_monster": named(ledgers["dealt_by_monster"], monsters, "(events)"),
        "damage_taken_by_monster": named(ledgers["taken_by_monster"], monsters),
        "damage_to_people_by_ability": named(ledgers["taken_by_ability"], words(DamageKind)),
        "damage_to_monsters_by_ability": named(ledgers["dealt_by_ability"], words(DamageKind)),
        "deaths_by_class": named(ledgers["deaths_by_class"], classes),
        "deaths_by_killer": named(tallies["lost_to_kind"], monsters),
        "deaths_by_level": named(np.add.reduceat(ledgers["deaths_by_level"], firsts, axis=1), bands),
        "deaths_by_place": named(ledgers["deaths_by_place"], words(Place)),
        "gold_by_source": named(ledgers["income"], words(Income)),
        "gold_by_sink": named(ledgers["outlay"], words(Outlay)),
    }


def map_columns(scenario: Setup, lairs: Records) -> dict[str, Any]:
    """Describe the lairs that each map starts with. `lairs` has a row for each run."""
    names, kinds = list(scenario.lairs), lairs["kind"]
    tiles = np.sqrt(lairs["x"] ** 2 + lairs["y"] ** 2)
    if not scenario.lair_count:
        kinds, tiles = np.full((len(lairs), 1), NONE), np.full((len(lairs), 1), np.nan)
    return {
        "nearest_lair": category(kinds[np.arange(len(kinds)), tiles.argmin(axis=1)], names),
        "nearest_lair_tiles": tiles.min(axis=1),
        "mean_lair_tiles": tiles.mean(axis=1),
        **{f"has_{name}": (kinds == names.index(name)).any(axis=1) for name in scenario.drawable_lairs()},
    }


def causes(scenario: Setup) -> dict[str, str]:
    """Put the map's columns into words."""
    return {
        "nearest_lair": "the nearest lair",
        "nearest_lair_tiles": "the distance to the nearest lair in tiles",
        "mean_lair_tiles": "the lairs' mean distance in tiles",
        **{f"has_{name}": f"the map has the {name.replace('_', ' ')}" for name in scenario.drawable_lairs()},
    }
