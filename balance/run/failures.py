"""What sets the lost runs apart, and which runs are worst, median and best."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from balance.core.errors import InputError, brief
from balance.core.formatting import percent, with_interval
from balance.document.blocks import Block, Finding, Section
from balance.game.playing import goal_of
from balance.run.result import Result, metric_named, report_of
from balance.stats.intervals import Estimate, proportion
from balance.stats.subgroups import Clause, Rule, covers, find_rules

_MAX_RUNS = 40_000
_MIN_LOST = 10


def notable_runs(result: Result) -> dict[str, int]:
    """Number the `worst`, `median` and `best` runs, by the game's ranking."""
    if not (ranking := report_of(result).ranking):
        raise InputError(f"The game {result.game.name} does not rank its runs: give a run's number.")
    runs = pd.concat(chunk.filter(["run", *ranking]) for chunk in result.chunks("runs"))
    keys = [key for key in ranking if key in runs]
    ranked = runs.sort_values([*keys, "run"], ascending=[*map(ranking.__getitem__, keys), True])["run"]
    return {
        name: int(ranked.iloc[place])
        for name, place in (("worst", 0), ("median", len(ranked) // 2), ("best", -1))
    }


def run_named(result: Result, run: int | str) -> int:
    """Take a run's number, or the word for a notable one."""
    if not isinstance(run, str):
        return run
    if (word := run.strip().lower()).removeprefix("-").isdecimal():
        return int(word[:30])
    if word not in ("worst", "median", "best"):
        raise InputError(f"The run {brief(run)} is unknown: give its number, or worst, median or best.")
    return notable_runs(result)[word]


def checked_rules(result: Result) -> Iterator[tuple[Rule, float, Estimate, Estimate]]:
    """Find rules on the even runs, and keep those that hold on the odd ones.

    Each comes with the share of the odd runs that it covers, and the rates of loss in those and in the rest. A later
    rule speaks only of the runs that the earlier ones leave.
    """
    game = result.game
    runs = next(itertools.islice(result.chunks("runs"), 1)).head(_MAX_RUNS)
    lost = ~runs[metric_named(game, goal_of(game)).column].to_numpy(bool)
    columns = [name for name in report_of(result).causes() if name in runs]
    even, odd = ({name: runs[name].to_numpy()[half::2] for name in columns} for half in (0, 1))
    left = np.ones(len(lost) // 2, bool)
    for rule in find_rules(even, lost[::2]) if lost[::2].sum() >= _MIN_LOST else ():
        inside = covers(rule, odd) & left
        within, rest = (
            proportion(int(lost[1::2][mask].sum()), int(mask.sum())) for mask in (inside, left & ~inside)
        )
        if within.low > rest.high:
            yield rule, float(inside.mean()), within, rest
            left &= ~inside


def in_words(rule: Rule, phrase: Callable[[str], str]) -> str:
    """`phrase` names a feature: as a statement if it is true or false, and else as a thing."""
    return " and ".join(_clause_words(clause, phrase(clause.feature)) for clause in rule)


def _clause_words(clause: Clause, name: str) -> str:
    if isinstance(clause.value, bool):
        return name if clause.value else f"it is not so that {name}"
    value = (
        f"{clause.value:,.4g}"
        if isinstance(clause.value, float) and abs(clause.value) < 1e4
        else clause.value
    )
    relation = {"==": "is", ">=": "is at least", "<=": "is at most"}[clause.relation]
    return f"{name} {relation} {value}"


def failure_sections(result: Result) -> list[Section]:
    causes = report_of(result).causes()
    if not causes or not 0 < result.summary().loc[goal_of(result.game), "estimate"] < 1:
        return []
    blocks: list[Block] = [
        Finding(
            f"{'Of the others, where' if index else 'Where'} {in_words(rule, causes.__getitem__)} "
            f"({percent(share, 0)} of runs), {with_interval(*within, 'share')} are lost, against "
            f"{with_interval(*rest, 'share')} of the rest."
        )
        for index, (rule, share, within, rest) in enumerate(checked_rules(result))
    ]
    method = "The rules were found on half of the runs, and their rates are from the other half."
    none = "No fact of a run's start clearly does. More runs may find one."
    return [Section("What sets the lost runs apart", [*blocks, method] if blocks else [none], "model")]
