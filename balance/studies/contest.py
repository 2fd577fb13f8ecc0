"""A two-sided game seen as a contest between options: which they are, who meets whom, and how a game is scored."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from balance.core.errors import InputError, brief
from balance.core.expressions import Term
from balance.core.formatting import listed
from balance.game import SHARE, Metric
from balance.game.registry import game_of
from balance.run.metrics import (
    Expression,
    known_values,
    level_of,
    metric_named,
    needs_of,
    words_of,
)
from balance.scenario.edits import matching, places
from balance.scenario.model import Scenario
from balance.scenario.parameters import Group, chosen

MAX_OPTIONS = 64


class ContestTable(Group):
    """The `matchups` table of a gate's or a tuning's scenario, and likewise the arguments of `matchups`."""

    sides: tuple[str, ...] = chosen(..., "The two parameters that choose each side's option.")
    win: str = chosen(..., "The output that says whether the first side won.")
    draw: str | None = chosen(None, "The output that says whether the game was drawn.")
    options: tuple[Any, ...] | None = chosen(None, "The options to compare.")


@dataclass(frozen=True)
class Contest:
    """The `options` that two `sides` choose from. `score` is the first side's: 1 for a win, and 0.5 for a draw."""

    sides: tuple[str, str]
    options: list[Any]
    score: Metric

    @classmethod
    def of(cls, scenario: Scenario, table: ContestTable) -> Self:
        if len(table.sides) != 2 or len({*table.sides}) != 2 or "*" in "".join(table.sides):
            raise InputError(
                f"sides takes two different parameters, such as a and b, not {brief(table.sides)}."
            )
        known = options_of(scenario, table.sides)
        options = known if table.options is None else list(table.options)
        if not options and table.options is None:
            raise InputError(
                f"The options of {listed(table.sides)} cannot be told from a table's keys or a Literal. "
                "List them with --options A,B,C (options in Python or a file)."
            )
        if not all(isinstance(one, str | int | float) for one in options):
            raise InputError(
                f"Each option is a word or a number, and {brief(options)} has another kind of value."
            )
        if not 2 <= len(options) <= MAX_OPTIONS or len({*map(str, options)}) < len(options):
            raise InputError(f"A contest takes 2 to {MAX_OPTIONS} different options, not {brief(options)}.")
        outputs = [
            metric_named(game_of(scenario), text) for text in (table.win, table.draw) if text is not None
        ]
        if any(map(level_of, outputs)):
            raise InputError("win and draw describe one game, so they cannot be quantiles.")
        needs = tuple(dict.fromkeys(name for one in outputs for name in needs_of(one)))
        words = tuple(pair for one in outputs for pair in words_of(one))
        term = Term(partial(_scores, outputs), "number", SHARE, needs, "share", words)
        score = Expression(
            outputs[0].name, "share", "The first side's score", outputs[0].basis, SHARE, term=term
        )
        return cls((table.sides[0], table.sides[1]), options, score)

    @property
    def pairings(self) -> list[tuple[Any, Any]]:
        return list(itertools.combinations(self.options, 2))

    def seating(self, first: Any, second: Any) -> dict[str, Any]:
        """Give the values that put these options on the two sides."""
        return dict(zip(self.sides, (first, second), strict=True))


def over_both_seats(as_first: Any, as_second: Any) -> Any:
    """Give an option's score in a pairing, from the first side's score when the option sits first and second."""
    return (as_first + 1 - as_second) / 2


def _scores(outputs: Sequence[Metric], runs: pd.DataFrame) -> NDArray[np.float64]:
    won, *drawn = (known_values(runs, one) for one in outputs)
    if len(wrong := won[(won < 0) | (won > 1)]):
        raise InputError(
            f"{outputs[0].name} was {wrong[0]:g} in a run, so it cannot say who won. "
            "Name an output that is true or false, or a condition such as 'lead > 0'."
        )
    return np.where(np.isnan(won) | np.any([one > 0 for one in drawn], axis=0), 0.5, won)


def options_of(scenario: Scenario, keys: Sequence[str]) -> list[Any]:
    """List the values that some parameters choose from, or none if that is unclear.

    They are the declared choices, or else the keys of the table in which the parameters' present values are found.
    """
    known = places(scenario)
    named = [place for key in keys for place in matching(key, known).values()]
    if all(place.declared.choices for place in named):
        return [one for one in named[0].declared.choices if all(one in it.declared.choices for it in named)]
    tables: dict[tuple[str, ...], dict[str, None]] = {}
    for parts in (key.split(".") for key, place in known.items() if not place.path):
        for depth in range(1, len(parts)):
            tables.setdefault(tuple(parts[:depth]), {})[parts[depth]] = None
    indexed = [
        rows
        for rows in tables.values()
        if all(isinstance(one.value, str) and one.value in rows for one in named)
    ]
    largest = max(indexed, key=len, default={})
    return list(largest) if all(rows.keys() <= largest.keys() for rows in indexed) else []
