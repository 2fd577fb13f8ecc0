"""The view of a tuning: its sections, page, figures and tuned files."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from balance.core.formatting import NO_DATA, band_text, counted, ordinal, with_interval
from balance.core.writing import file_stem
from balance.document import style
from balance.document.blocks import Block, Chart, Section, Status, Table
from balance.document.page import Page
from balance.game.registry import game_of
from balance.loading.listing import changes_toml
from balance.run.metrics import lacks_a_bound
from balance.scenario.edits import Relative, matching, places, resolved
from balance.scenario.model import show_value
from balance.stats.intervals import Estimate
from balance.studies.tune.problem import Goal
from balance.studies.tune.run import Tuning
from balance.studies.tune.search import FIRST_RUNS
from balance.studies.tune.variables import Variable
from balance.views.common import assumptions, capital, framed, key_words, measure, some
from balance.views.figures import Judged, limits_chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_JUDGED, _MAX_CHARTS = 4, 4


def conclusion(study: Tuning) -> list[str]:
    """State in two sentences what to set, and whether that meets the targets."""
    tried, last = counted(study.tried, "setting"), study.problem.goals[-1]
    changes = [
        f"{_name(one)} from {_today(one)} to {_answer(study, one)}"
        for one in study.problem.variables
        if one.key in study.changes
    ]
    change = f"Change {some(changes)}." if changes else "Keep today's settings."
    if study.met and last.sign:
        within = ", and meets every target, as fresh seeds confirm" * bool(study.problem.goals[0].target)
        return [change, f"Of {tried} tried, that has the {goal_text(last)} {measure(last.metric)}{within}."]
    if study.met and not changes:
        return ["Today's settings already meet every target, as fresh seeds confirm."]
    if study.met:
        return [
            change,
            f"That meets every target, as fresh seeds confirm, and is the smallest such change of {tried} tried.",
        ]
    goals = [
        (goal, row["verdict"])
        for goal, row in zip(study.problem.goals, study._rows, strict=True)
        if goal.target
    ]
    unmet = [_goal_name(study, goal) for goal, verdict in goals if verdict != "pass"]
    if study.verdict == "inconclusive" and 0 < len(unmet) < len(goals):
        return [
            f"{change[:-1]}: that meets {len(goals) - len(unmet)} of the {len(goals)} targets.",
            f"Too close to a limit to tell: {some(unmet)}. Raise runs, or widen the target or the range.",
        ]
    if study.verdict == "inconclusive":
        return [
            f"No setting could be confirmed, of {tried} tried.",
            "The nearest lies too close to a limit to tell: raise runs, or widen the target.",
        ]
    scope = "within the bounds" if study.exhaustive else "that the search found"
    # The search drops a setting after a few runs, which prove nothing of a mean with no known bound.
    proviso = " in the runs that it got" * any(lacks_a_bound(goal.metric) for goal in study.problem.goals)
    nearest = f"changes {some(changes)}" if changes else "is today's"
    return [f"No setting {scope} meets every target{proviso}.", f"The nearest of {tried} tried {nearest}."]


def _name(variable: Variable) -> str:
    words = key_words(variable.parameter)
    return words if variable.scenario is None else f"{variable.scenario}'s {words}"


def _today(variable: Variable) -> str:
    return _joined([show_value(value) for value in variable.today])


def _joined(texts: list[str]) -> str:
    distinct = list(dict.fromkeys(texts))
    return distinct[0] if len(distinct) == 1 else " / ".join(distinct) if len(distinct) <= 4 else "various"


def goal_text(goal: Goal) -> str:
    if goal.sign:
        return "lowest" if goal.sign > 0 else "highest"
    return band_text(*goal.limits, goal.metric.unit)


def _effort(study: Tuning) -> str:
    dropped = sum(observation.runs <= FIRST_RUNS for observation in study._observations.values())
    return f"It took {study.runs:,} runs in all. Of the settings, {dropped:,} needed no more than {FIRST_RUNS} runs."


def _answer(study: Tuning, variable: Variable) -> str:
    """Write a key's new value. A relative change is followed by the values that it gives, once they are rounded."""
    if not Relative.of(value := study.values[variable.key]):
        return show_value(value)
    if variable.key not in study.changes:
        return "unchanged"
    own = [one for name, one in study.scenarios.items() if variable.scenario in (None, name)]
    named = [place for one in own for place in matching(variable.parameter, places(one)).values()]
    return f"{value}, to {_joined([show_value(place.value) for place in named if place.is_number])}"


def _tables(study: Tuning) -> list[Block]:
    values = [[one.key, _today(one), _answer(study, one)] for one in study.problem.variables]
    words = {
        "pass": Status("met", "good"),
        "fail": Status("missed", "bad"),
        "inconclusive": Status("too close to tell"),
    }
    rows = [
        [
            _goal_name(study, goal),
            goal_text(goal),
            with_interval(row.today, row.today_low, row.today_high, goal.metric.unit),
            with_interval(row.estimate, row.low, row.high, goal.metric.unit),
            words[row.verdict] if goal.target else "",
            row.runs,
        ]
        for goal, row in zip(study.problem.goals, study.summary().itertuples(), strict=True)
    ]
    answer = "Answer" if study.met else "Nearest"
    return [
        Table(["Key", "Today", answer], values),
        Table(["", "Target", "Today", f"{answer}, on fresh seeds", "Verdict", "Runs"], rows),
    ]


def _goal_name(study: Tuning, goal: Goal) -> str:
    return (
        f"{goal.scenario}: {measure(goal.metric)}"
        if len(study.problem.members) > 1
        else goal.metric.description
    )


def tuning_page(study: Tuning) -> Page:
    problem, tables = study.problem, _tables(study)
    scenarios = list(problem.scenarios.values())
    judged = [
        Judged(
            f"{_goal_name(study, goal)}\n{with_interval(row.estimate, row.low, row.high, goal.metric.unit)}, "
            f"wanted {goal_text(goal)}",
            Estimate(row.estimate, row.low, row.high),
            goal.limits if goal.target else (math.nan, math.nan),
            row.verdict if goal.target else "pass",
            row.today,
        )
        for goal, row in zip(problem.goals, study.summary().itertuples(), strict=True)
    ]
    judged.sort(key=lambda one: one.verdict == "pass")
    caption = f"Today (hollow) and the {'answer' if study.met else 'nearest'} (solid). Green is the target."
    page = Page(
        problem.question or f"Tuning {some([_name(one) for one in problem.variables])}",
        conclusion(study),
        limits_chart(judged[:_MAX_JUDGED], caption),
        [*tables, *(f"Written: {path}" for path in study.files)],
        lambda: [
            Section("The setting and its targets", tables),
            Section("How the targets respond", _responses(study), folded=True),
            Section("Every setting tried", [_effort(study), _history(study)], folded=True),
            *assumptions(scenarios[0]),
        ],
        subtitle=f"{counted(study.tried, 'setting')} of {some(list(problem.scenarios))}, seed {problem.seed}.",
        notes=study.notes,
    )
    return framed(page, "tuning", *scenarios)


def _responses(study: Tuning) -> list[Block]:
    """Make a chart of each goal against each key that bears on it, up to a few."""
    charts = [
        Chart(partial(_response, study, index, at), _goal_name(study, goal), 3)
        for at in range(len(study.problem.variables))
        for index, goal in enumerate(study.problem.goals)
        if at not in goal.ignores
    ]
    note = "Each line fixes the other parameters at the answer. They vary among the points, which therefore scatter."
    return [*[note] * (len(study.problem.variables) > 1), *charts[:_MAX_CHARTS]]


def _history(study: Tuning) -> Table:
    problem = study.problem
    rows: list[list[Any]] = [
        [
            ordinal(number),
            *map(show_value, problem.values(setting).values()),
            *(
                [
                    with_interval(*found, goal.metric.unit)
                    for goal, found in zip(problem.goals, observation.estimates, strict=False)
                ]
                or [NO_DATA] * len(problem.goals)
            ),
            observation.runs,
        ]
        for number, (setting, observation) in enumerate(study._observations.items())
    ]
    figures = [
        goal.metric.name + (f" in {goal.scenario}" if len(problem.members) > 1 else "")
        for goal in problem.goals
    ]
    return Table(["Setting", *study.values, *figures, "Runs"], rows, "In the order tried")


def _response(study: Tuning, index: int, at: int, ax: Axes) -> None:
    """Draw one goal's figure against one key: every setting tried, the fitted response and the target's band."""
    goal, variable = study.problem.goals[index], study.problem.variables[at]
    letters = style.letters(ax) - 10
    places = np.array(variable.numbers or range(len(variable.values)))
    tried = [
        (setting[at], one.runs, *one.estimates[index])
        for setting, one in study._observations.items()
        if one.estimates
    ]
    if not tried:
        return style.no_data(ax, "No setting gave data.")
    levels, runs, estimates, low, high = np.transpose(tried)
    x = places[levels.astype(int)]
    ax.vlines(x, low, high, color=style.GREY, alpha=0.25, linewidth=0.8)
    ax.scatter(
        x,
        estimates,
        1.6 * np.sqrt(runs),
        style.GREY,
        alpha=0.7,
        linewidths=0,
        label="Tried",
    )
    curve = study._responses[index][at].set_axis(places)
    line: dict[str, Any] = {} if variable.numbers else {"linestyle": "none", "marker": "_", "markersize": 20}
    style.band(
        ax, curve if variable.numbers else curve.assign(low=np.nan), style.BLUE, "Fitted response", **line
    )
    answer = places[variable.values.index(study.values[variable.key])], study._rows[index]["estimate"]
    ax.plot(*answer, "*", color=style.RED, markersize=13, label="Answer" if study.met else "Nearest")
    if goal.target:
        ends = [end for end in goal.limits if math.isfinite(end)]
        ax.update_datalim([(places[0], end) for end in ends])
        ax.autoscale_view()
        bottom, top = ax.set_ylim(ax.get_ylim())  # fixed, so that an open end does not stretch the scale
        ax.axhspan(*np.clip(goal.limits, bottom, top), color=style.GREEN, alpha=0.13, lw=0, label="Target")
    if not variable.numbers:
        names = [style.shorten(show_value(value), 12) for value in variable.values]
        ax.set_xticks(places, names, rotation=90 if len(names) * max(map(len, names)) > letters else 0)
    else:
        ax.locator_params("x", nbins=5, integer=isinstance(variable.values[0], int))
    relative = variable.numbers and isinstance(variable.values[0], str)
    ax.set_xlabel(style.wrapped(capital(_name(variable)) + ", change in %" * bool(relative), letters))
    style.in_unit(ax.yaxis, "share" if goal.metric.unit == "points" else goal.metric.unit)
    style.legend_above(ax)
    return None


def tuning_files(study: Tuning, folder: Path) -> dict[str, str | bytes]:
    """Return each scenario with its tuned values, and a rewritten copy of each game file that they change."""
    files: dict[str, str | bytes] = {}

    def add(name: str, content: str | bytes) -> None:
        taken = set(map(str.lower, files))
        names = (name if count == 1 else f"{count}-{name}" for count in range(1, len(files) + 2))
        files[next(free for free in names if free.lower() not in taken)] = content

    plain = {
        name: resolved(today, study.problem.values_in(name, study.values))
        for name, today in study.problem.scenarios.items()
    }
    rewritten = [
        reader.rewrite(today, plain[name])
        for name, today in study.problem.scenarios.items()
        for reader in game_of(today).readers
    ]
    for path, data in {path: data for own in rewritten for path, data in own.items()}.items():
        add(path.name, data)
    heading = "" if study.met else "The nearest setting found. It is not confirmed to meet the targets."
    for name, scenario in study.scenarios.items():
        add(f"{file_stem(name)}.toml", changes_toml(scenario, folder, plain[name], heading))
    return files
