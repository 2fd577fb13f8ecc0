"""What a game may offer besides its runs: forecasts, replays, readers, moves, validation and reports."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from balance.core.formatting import with_interval
from balance.document.blocks import Section, Table
from balance.document.html import Shown
from balance.document.page import Page
from balance.document.replay_viewer import Viewer, log_viewer
from balance.game.batches import Tables
from balance.game.inference import goal_of, usual_metric

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINES_SHOWN = 15
Changes = Mapping[str, Mapping[str, Any]]
"""Changes to a scenario, each under a name in the game's own words: `{"Build a wall": {"wall": True}}`."""


class Forecast(Shown):
    """Exact answers for a scenario. A subclass is a dataclass of numbers, text and data frames.

    Attributes:
        blockers: Sentences that say what leaves the scenario's metrics without data, if anything does.
    """

    blockers: list[str]

    def page(self, cases: Mapping[str, Any]) -> Page | None:
        """Give the game's own page for `cases`, the scenarios of one file by name, or None for the generic one."""
        return None

    def brief(self) -> list[Section]:
        """Give the answer and a few rows, for a terminal. By default this is all of `sections`."""
        return self.sections()

    def __repr__(self) -> str:
        first = self.sections()[0]
        return "\n".join([first.title, *(block for block in first.blocks if isinstance(block, str))])


@dataclass(frozen=True, repr=False)
class Replay:
    """One run, simulated again. `events` has the columns `time`, `when` (the time in words), `kind` and `text`.

    `batch` holds the run's `Tables`, which are checked against the stored run. `title` says which run this is.
    """

    scenario: Any
    run: int
    batch: Tables
    events: pd.DataFrame
    files: dict[str, Path] = field(default_factory=dict, kw_only=True)
    title: str = field(default="", kw_only=True)

    def __init_subclass__(cls) -> None:
        cls.__repr__ = Replay.__repr__  # type: ignore[method-assign]  # a dataclass would print every table

    def __repr__(self) -> str:
        return f"<replay of {self.scenario.name!r}, run {self.run}: {len(self.events):,} events>"

    def setting(self) -> str:
        """Say what was simulated, in a phrase, if the scenario's name does not."""
        return ""

    def ending(self) -> str:
        """Say in a sentence or two how the run ended; by default, what it returned."""
        from balance.game.events import results_in_words

        return results_in_words(self.batch)

    def highlights(self) -> Table:
        """Give the few rows that a terminal shows; by default the end of the event log."""
        cut = f"The last {_LINES_SHOWN} of {len(self.events):,} events" * (len(self.events) > _LINES_SHOWN)
        return _log_table(self.events.tail(_LINES_SHOWN), cut)

    def sections(self, log: bool = False) -> list[Section]:
        """Say how the run ended, above its highlights or, with `log`, its whole event log."""
        table = _log_table(self.events) if log else self.highlights()
        return [Section(self.title, [self.ending(), table if table.rows else "Nothing happened."])]

    def draw(self, figure: Figure) -> None:
        """Draw the run's picture on a Matplotlib figure."""

    def viewer(self) -> Viewer:
        """Describe what the run's page plays; by default the event log alone."""
        return log_viewer(self.events)


def _log_table(events: pd.DataFrame, caption: str = "") -> Table:
    return Table(["When", "What"], events[["when", "text"]].to_numpy().tolist(), caption)


class Validation(Shown):
    """Recorded play compared with the simulator: `raids` has a row for each record, and `totals` adds them up."""

    name: str
    runs: int
    seed: int
    raids: pd.DataFrame
    totals: pd.DataFrame
    notes: list[str]
    game: Any
    folder: Path | None = None
    _manifest: dict[str, Any]

    @abstractmethod
    def page(self) -> Page:
        """Give the validation's title, its answer in plain sentences, and its charts."""

    def sections(self) -> list[Section]:
        return self.page().summary()

    def tables(self) -> dict[str, pd.DataFrame]:
        """Give the tables that are written as CSV and printed as JSON, by name."""
        return {"raids": self.raids}


@dataclass(frozen=True)
class Choices:
    """A table of scenarios for `tabulate`, whose rows and columns are two choices that a player makes.

    Attributes:
        question: What the table answers, as its title.
        row_heading: What its rows vary.
        cells: The changes to the scenario, by the labels of their row and column.
        metric: The metric or expression to show in each cell, and `meaning` that in words.
        caveats: Sentences to print under the table.
        today: The row and column of the scenario as it is.
    """

    question: str
    row_heading: str
    cells: Mapping[tuple[str, str], Mapping[str, Any]]
    metric: str
    meaning: str
    caveats: Sequence[str] = ()
    today: tuple[str, str] | None = None


@dataclass(frozen=True)
class Moves:
    """What `advise` may try next in a scenario, and how to judge it.

    Attributes:
        changes: The moves; by default a step either way in each chosen parameter.
        metric: The metric to improve; by default the game's first.
        guide: An expression that rises with progress, for scenarios in which wins are too rare to compare.
        steps: The most moves that a plan takes by default.
        alternatives: Whole other ways to play, which are shown beside the plan.
        facts: A function from a scenario to exact figures by name, whose change is shown for each move.
        caveats: Sentences to print with the advice.
        file_name: The name under which the advised scenario is written.
        choices: A function from a scenario to the `Choices` that `tabulate` simulates.
    """

    changes: Changes | None = None
    metric: str = ""
    guide: str = ""
    steps: int = 3
    alternatives: Changes = field(default_factory=dict)
    facts: Callable[[Any], Mapping[str, float]] = lambda _: {}
    caveats: Sequence[str] = ()
    file_name: str = "advised.toml"
    choices: Callable[[Any], Choices] | None = None


class Report:
    """A game's own parts of a report. They are made from stored results alone, and each only when it is needed.

    Attributes:
        stored: The results by name: one, or one for each case of a file that holds several.
        result: The first of them. Its `follow_up` holds what `Game.follow_up` found.
        folder: Where they are stored, if they are.
        featured: The metrics that the terminal and the live page show; by default the first few.
        ranking: The columns of `runs` that order runs from worst to best, each with whether more is better.
        headings: The columns that the table of the worst, median and best runs shows, with their headings.
        durations: Those of its columns that hold a length of the game's time.
    """

    featured: ClassVar[Sequence[str]] = ()
    ranking: ClassVar[Mapping[str, bool]] = {}
    headings: ClassVar[Mapping[str, str]] = {}
    durations: ClassVar[Sequence[str]] = ("lasted",)

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.stored, self.result = stored, next(iter(stored.values()))
        self.folder: Path | None = self.result.folder

    def page(self) -> Page | None:
        """Give the game's own title, answer, picture and sections, or None for the generic ones."""
        return None

    def uneventful(self) -> str:
        """Say in a sentence why nothing happened in the result's runs, if nothing did. Every page leads with it."""
        return ""

    def causes(self) -> Mapping[str, str]:
        """Map the columns of `runs` that describe a run's start to labels.

        The report uses them to explain lost runs.
        """
        return {}

    def key_figures(self) -> Mapping[str, Callable[[Any, Axes], object]]:
        """Choose the figures that `explore` redraws, by title, each as a function of a result and axes."""
        return {}

    def by_risk(self) -> Mapping[str, str]:
        """Describe each of the `stored` cases in a line, by name, riskiest first. By default the goal ranks them."""
        game = self.result.game
        metric = next(one for one in game.metrics if one.name == (goal_of(game) or usual_metric(game)))
        found: dict[str, tuple[float, float, float]] = {
            case: result.estimate(metric.name) for case, result in self.stored.items()
        }
        return {
            case: f"{self.stored[case].scenario.name}. {metric.description}: {with_interval(*found[case], metric.unit)}"
            for case in sorted(found, key=found.__getitem__, reverse=metric.higher_is_better is False)
        }

    def mark_survival(self, ax: Axes) -> None:
        """Add the game's own marks to a survival curve."""
