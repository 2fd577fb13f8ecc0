"""A round robin between a game's options, with common random numbers: who beats whom, and what follows from that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.core.errors import whole_number
from balance.game import SHARE
from balance.game.registry import game_of
from balance.loading.scenarios import ScenarioLike, load
from balance.loading.studies import MAX_RUNS, StudyFile
from balance.run import store
from balance.run.estimates import values_of
from balance.run.manifest import Manifest, report_manifest
from balance.run.options import ReportOptions, seed_from, takes_options, workers_from
from balance.run.progress import warn
from balance.run.result import Result
from balance.run.stopping import doubling, play_until
from balance.run.viewed import Viewed
from balance.run.workers import Cell
from balance.scenario.model import Scenario, shared_notes
from balance.stats.intervals import CONFIDENCE, Estimate
from balance.stats.paired import weighted_means
from balance.stats.tournament import cycles, equilibrium, equilibrium_range
from balance.stats.verdicts import corrected_confidence
from balance.studies.bands import require_known_words
from balance.studies.contest import Contest, ContestTable, over_both_seats

Array = NDArray[np.float64]
Scores = dict[tuple[Any, Any], Array]
"""By option and opponent: the option's score in each run, over both seats."""

_RUNS_DIVISOR, _FEWEST_RUNS = 20, 100


@dataclass(frozen=True, repr=False)
class Matchups(Viewed):
    """The result of a round robin. Options are listed from the strongest down, and a draw counts half.

    What is `clear`, `dominated_by`, `cycles` and `favoured_side` hold all together with 95 % confidence.

    Attributes:
        matrix: The row's chance against the column, over both seats.
        options: By option: its `win_rate` against the field with `low` and `high` (95 %), its share of the
            `equilibrium` mix with `equilibrium_low` and `equilibrium_high`, and the options it is `dominated_by`.
        pairings: By `option` and `opponent`: the `estimate`, with `low` and `high` corrected for the whole table,
            whether that is `clear` of 50 %, and the `runs` from each seat.
        first_side: The chance that the first side wins, over all the pairings.
        favoured_side: The side that wins more than half, if that is clear.
        cycles: Lists of options in which each clearly beats the next, and the last beats the first.
    """

    scenario: Scenario
    sides: tuple[str, str]
    win: str
    seed: int
    matrix: pd.DataFrame
    options: pd.DataFrame
    pairings: pd.DataFrame
    first_side: Estimate
    favoured_side: str | None
    cycles: list[list[Any]]
    notes: list[str]
    folder: Path | None = None
    _manifest: Manifest = field(default_factory=dict)

    @property
    def dominant(self) -> Any:
        """The option that clearly beats every other, or None."""
        wins = (self.pairings["low"] > 0.5).groupby("option", sort=False).all()
        return next(iter(wins.index[wins].tolist()), None)


@takes_options
def matchups(
    scenario: ScenarioLike,
    *,
    sides: Sequence[str],
    win: str,
    draw: str | None = None,
    options: Sequence[Any] | None = None,
    max_runs: int | None = None,
    **shared: Unpack[ReportOptions],
) -> Matchups:
    """Play every option against every other, from both seats.

    Args:
        sides: The two parameters that choose each side's option.
        win: The output or condition that says whether the first side won. 0.5 or None is a draw.
        draw: The output or condition that says whether a game was drawn, if `win` does not.
        options: By default the sides' declared choices, or the keys of the table that they index.
        runs: The runs of each pairing from each seat, all of which are played. Without it, every pairing gets a
            twentieth of the game's default, and those that are still unclear get more.
        max_runs: The most runs for an unclear pairing; by default the game's default. With it, `runs` is the start.
    """
    scenario, seed = load(scenario), seed_from(shared)
    asked = {"sides": sides, "win": win, "draw": draw, "options": None if options is None else [*options]}
    contest = Contest.of(scenario, StudyFile.open(asked, "matchups").validated(ContestTable))
    checkpoints = _checkpoints(game_of(scenario).default_runs, shared["runs"], max_runs)
    # Each pairing supports two claims, a win and a dominance, and the first side's advantage is one more.
    confidence = corrected_confidence((2 * len(contest.pairings) + 1) * len(checkpoints))
    groups = [
        [
            Cell(scenario.changed(contest.seating(*seats), "matchups"), seed, keep_details=False)
            for seats in (pairing, pairing[::-1])
        ]
        for pairing in contest.pairings
    ]
    manifest = report_manifest("matchup study", scenario, contest.sides, win, draw, contest.options, seed)
    warn(notes := shared_notes((cell.scenario for group in groups for cell in group), contest.sides))
    seats: dict[int, list[Array]] = {}

    def is_clear(index: int, results: list[Result]) -> bool:
        seats[index] = [np.concatenate(list(values_of(one, contest.score))) for one in results]
        found = _mean([over_both_seats(*seats[index])], confidence)
        return not found.low <= 0.5 <= found.high

    with workers_from(shared) as workers:
        folder = store.folder_for(shared["out"], f"{scenario.name} matchups", manifest)
        played = play_until(groups, checkpoints, is_clear, workers)
    require_known_words([one for group in played for one in group], contest.score)

    scores: Scores = {}
    for index, (first, second) in enumerate(contest.pairings):
        scores[first, second] = over_both_seats(*seats[index])
        scores[second, first] = 1 - scores[first, second]
    matrix, by_option, pairings = _tables(contest.options, scores, confidence, seed)
    beats = (pairings["low"] > 0.5).unstack(fill_value=False).loc[matrix.index, matrix.index]
    first_side = [(one + other) / 2 for one, other in seats.values()]
    advantage = _mean(first_side, confidence)
    return Matchups(
        scenario,
        contest.sides,
        contest.score.name,
        seed,
        matrix,
        by_option,
        pairings,
        _mean(first_side),
        None if advantage.low <= 0.5 <= advantage.high else contest.sides[advantage.high < 0.5],
        [matrix.index[cycle].tolist() for cycle in cycles(beats.to_numpy(bool))],
        notes,
        folder,
        manifest,
    )


def _checkpoints(usual: int, runs: int | None, max_runs: int | None) -> list[int]:
    last = MAX_RUNS if max_runs is None else whole_number("max_runs", max_runs, 2, MAX_RUNS)
    first = min(last, max(_FEWEST_RUNS, usual // _RUNS_DIVISOR)) if runs is None else runs
    return doubling(whole_number("runs", first, 2, last), max_runs or runs or usual)


def _mean(samples: Sequence[Array], confidence: float = CONFIDENCE) -> Estimate:
    """Estimate the mean of several scores, each of which counts equally however many runs it had."""
    return weighted_means(samples, [1 / len(samples)] * len(samples), SHARE, confidence)


def _tables(
    options: Sequence[Any], scores: Scores, confidence: float, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Make the `matrix`, `options` and `pairings` of a study."""
    rates = {one: _mean([scores[one, other] for other in options if other != one]) for one in options}
    order = sorted(options, key=lambda one: -rates[one].estimate)
    found = {(a, b): _mean([scores[a, b]], confidence) for a in order for b in order if a != b}
    pairings = pd.DataFrame(found.values(), pd.MultiIndex.from_tuples(found, names=["option", "opponent"]))
    pairings["clear"] = (pairings["low"] > 0.5) | (pairings["high"] < 0.5)
    pairings["runs"] = [len(scores[pair]) for pair in found]

    cells = [[scores.get((a, b), np.array([0.5])) for b in order] for a in order]
    chances = np.array([[one.mean() for one in row] for row in cells])
    errors = np.array([[one.std() / np.sqrt(len(one)) for one in row] for row in cells])
    mix, (least, most) = equilibrium(chances), equilibrium_range(chances, errors, seed)
    index = pd.Index(order, name="option")
    by_option = pd.DataFrame([rates[one] for one in order], index, ["win_rate", "low", "high"]).assign(
        equilibrium=mix,
        equilibrium_low=np.minimum(least, mix),
        equilibrium_high=np.maximum(most, mix),
        dominated_by=[
            [a for a in order if a != b and _dominates(a, b, order, scores, found, confidence)] for b in order
        ],
    )
    return pd.DataFrame(chances, index, index.rename("opponent")), by_option, pairings


def _dominates(
    a: Any, b: Any, options: Sequence[Any], scores: Scores, found: Mapping[Any, Estimate], confidence: float
) -> bool:
    """Tell whether `a` clearly beats `b`, and against each other option does clearly better or the same in every run.

    A false claim needs one particular comparison to be misjudged, so the opponents need no further correction (an
    intersection-union test).
    """

    def no_worse(own: Array, other: Array) -> bool:
        alike = np.array_equal(own[: len(other)], other[: len(own)])
        return alike or weighted_means([own, other], [1, -1], (-1, 1), confidence).low > 0

    return found[a, b].low > 0.5 and all(
        no_worse(scores[a, one], scores[b, one]) for one in options if one not in (a, b)
    )
