"""The view of a tuning: its sections, page, figures and tuned files."""

import math
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from balance.core.formatting import NO_DATA, band_text, counted, ordinal, with_interval
from balance.core.writing import file_stem
from balance.document import style
from balance.document.blocks import Block, Chart, Finding, Section, Table, noted
from balance.document.page import Page
from balance.game.registry import game_of
from balance.loading.listing import changes_toml
from balance.run.metrics import lacks_a_bound
from balance.scenario.edits import Relative, matching, places, resolved
from balance.scenario.model import show_value
from balance.studies.tune.problem import Goal
from balance.studies.tune.run import Tuning
from balance.studies.tune.search import FIRST_RUNS
from balance.studies.tune.variables import Variable
from balance.views.common import assumptions, rules_in_use

_MAX_GOALS = 12
COLUMNS = 4
_LETTERS = 96
"""Letters of labels that fit across a figure."""


def conclusion(study: Tuning) -> str:
    """State in a sentence or two whether the targets were met."""
    tried, last = counted(study.tried, "setting"), study.problem.goals[-1]
    if study.met and last.sign:
        within = " It meets every target, as fresh seeds confirm." if study.problem.goals[0].target else ""
        return f"This setting has the {goal_text(last)} {last.metric.name} found among {tried} tried.{within}"
    if study.met and not study.changes:
        return "Today's settings already meet every target, as fresh seeds confirm."
    if study.met:
        return (
            "This setting meets every target, as fresh seeds confirm. It is the smallest change confirmed "
            f"among {tried} tried."
        )
    if study.verdict == "inconclusive":
        return (
            f"No setting could be confirmed, of {tried} tried. The nearest lies too close to a limit to "
            "tell: raise runs, or widen the target."
        )
    scope = "within the bounds" if study.exhaustive else "that the search found"
    # The search drops a setting after a few runs, which prove nothing of a mean with no known bound.
    proviso = " in the runs that it got" * any(lacks_a_bound(goal.metric) for goal in study.problem.goals)
    return f"No setting {scope} meets every target{proviso}. This is the nearest of {tried} tried."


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


def _answer_sections(study: Tuning) -> list[Section]:
    today = study.problem.scenarios.values()
    values = [
        [one.key, _joined([show_value(value) for value in one.today]), _answer(study, one)]
        for one in study.problem.variables
    ]
    words = {"pass": "met", "fail": "missed", "inconclusive": "too close to tell"}
    rows = [
        [
            goal.scenario,
            goal.metric.name,
            goal_text(goal),
            with_interval(row.today, row.today_low, row.today_high, goal.metric.unit),
            with_interval(row.estimate, row.low, row.high, goal.metric.unit),
            words[row.verdict] if goal.target else "",
            row.runs,
        ]
        for goal, row in zip(study.problem.goals, study.summary().itertuples(), strict=True)
    ]
    answer = "Answer" if study.met else "Nearest"
    blocks: list[Block] = [
        *filter(None, [study.problem.question]),
        Finding(conclusion(study)),
        Table(["Key", "Today", answer], values),
        Table(
            ["Scenario", "Metric", "Target", "Today", f"{answer}, on fresh seeds", "Verdict", "Runs"], rows
        ),
        _effort(study),
        *rules_in_use(today),
    ]
    return [Section(f"Tuning {study.problem.name}", blocks)]


def tuning_sections(study: Tuning) -> list[Section]:
    written = [Section("Written", list(map(str, study.files)))] if study.files else []
    return [*_answer_sections(study), *written]


def tuning_text(study: Tuning) -> str:
    return f"{conclusion(study)} {study.values}"


def tuning_page(study: Tuning) -> Page:
    first, problem = next(iter(study.scenarios.values())), study.problem
    subtitle = f"Searched with seed {problem.seed}"
    notes = noted(study.notes)
    sections = [Section("Answer", [*section.blocks, *notes]) for section in _answer_sections(study)]
    sections += [*_responses(study), Section("Every setting tried", [_history(study)])]
    return Page(f"{game_of(first).title} tuning", problem.name, subtitle, [*sections, *assumptions(first)])


def _shown(study: Tuning, goal: Goal) -> list[int]:
    """List the variables that bear on a goal, or all of them if none does."""
    every = range(len(study.problem.variables))
    return [at for at in every if at not in goal.ignores] or [*every]


def _responses(study: Tuning) -> list[Section]:
    sections = []
    note = "Each line fixes the other parameters at the answer. They vary among the points, which therefore scatter."
    for index, goal in enumerate(study.problem.goals[:_MAX_GOALS]):
        keys = len(_shown(study, goal))
        size = (9, 0.5 + 2.9 * math.ceil(keys / COLUMNS))
        chart = Chart(
            partial(_draw_responses, study, index), f"{goal.metric.name} against each key", size, True
        )
        blocks: list[Block] = [chart, note] if keys > 1 and not index else [chart]
        sections.append(Section(f"{goal.metric.name} in {goal.scenario}: {goal_text(goal)}", blocks))
    return sections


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
    return Table(
        ["Setting", *study.values, *figures, "Runs"], rows, "In the order tried", folded=len(rows) > 15
    )


def _draw_responses(study: Tuning, goal: int, figure: Figure) -> None:
    """Draw one goal's figure against each key: every setting tried, the fitted response and the target's band."""
    count = len(shown := _shown(study, study.problem.goals[goal]))
    panels = figure.subplots(
        math.ceil(count / COLUMNS), min(count, COLUMNS), squeeze=False, sharey=True
    ).ravel()
    for at, ax in enumerate(panels):
        if at < count:
            _response(study, goal, shown[at], ax)
        else:
            ax.remove()
    panels[0].set_ylabel(style.wrapped(study.problem.goals[goal].metric.name, 28))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=4)


def _response(study: Tuning, index: int, at: int, ax: Axes) -> None:
    goal, variable = study.problem.goals[index], study.problem.variables[at]
    letters = _LETTERS // min(len(_shown(study, goal)), COLUMNS)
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
        label="Tried (larger: more runs)",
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
        for end in ends:
            ax.axhline(end, color=style.GREEN, linewidth=0.8)
        # Added as a bare artist, so that an open end does not stretch the scale.
        bottom, top = ax.get_ylim()
        band = np.clip(goal.limits, bottom - 100 * (top - bottom), top + 100 * (top - bottom))
        shade = Rectangle((0, band[0]), 1, band[1] - band[0], transform=ax.get_yaxis_transform())
        shade.set(color=style.GREEN, alpha=0.13, linewidth=0, label="Target")
        ax.add_artist(shade)
    if not variable.numbers:
        names = [style.shorten(show_value(value), 12) for value in variable.values]
        ax.set_xticks(places, names, rotation=90 if len(names) * max(map(len, names)) > letters else 0)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=isinstance(variable.values[0], int)))
    relative = variable.numbers and isinstance(variable.values[0], str)
    ax.set_xlabel(style.wrapped(variable.key, letters) + ("\n(change in %)" if relative else ""))
    style.in_unit(ax.yaxis, "share" if goal.metric.unit == "points" else goal.metric.unit)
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
    for path, data in {path: data for some in rewritten for path, data in some.items()}.items():
        add(path.name, data)
    heading = "" if study.met else "The nearest setting found. It is not confirmed to meet the targets."
    for name, scenario in study.scenarios.items():
        add(f"{file_stem(name)}.toml", changes_toml(scenario, folder, plain[name], heading))
    return files
