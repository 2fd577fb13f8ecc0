"""The base class of every game."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from balance.core import columns
from balance.core.errors import InputError, brief, suggest
from balance.core.user_code import blamed_on, place_of
from balance.document.blocks import Basis, Finding, Section
from balance.document.player import Player, log_player
from balance.game.batches import SHARE, UNBOUNDED, Batch, Metric, Quantity, Tables
from balance.game.extras import Advisor, Forecast, Overview, Reader, Replay, Validation
from balance.scenario.model import Scenario
from balance.scenario.parameters import declarations

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TRIAL_RUNS = 4
_RESERVED = ("extends", "cell", "runs")


class Game:
    """The base class of a packaged game, which needs only `scenario` and `simulate`.

    Attributes:
        scenario: Its subclass of `Scenario`.
        name: One lower-case word; by default that of the class.
        title: Its name in reports.
        ruleset: A number that you raise whenever the same scenario and seed would give other results.
        resumable: True promises that results change only with `ruleset`, so stored runs are reused unchecked.
        horizon: The key that holds a run's length. Timelines and the survival curve need it.
        metrics: A tuple of `Metric`; by default one for each column.
        presets: A folder of scenario files. `default.toml` is the game's own, and any other is `name/stem`.
        default_runs: The runs of a job that gives no number.
    """

    scenario: type[Scenario]
    name = ""
    title = ""
    ruleset = 1
    resumable = False
    horizon: str | None = None
    presets: Path | None = None
    default_runs = 10_000

    # All else but `simulate` and `metrics` is for the built-in games, and may change.
    source = ""
    """What `extends` calls it: a file's path, or else its name."""
    run_noun = ("run", "runs")
    basis_labels: Mapping[Basis, tuple[str, str]] = MappingProxyType({})
    reader = Reader()
    advisor = Advisor()
    choice_key = ""
    """The key that chooses within a save that holds several cases."""
    compiles = False
    """Whether a batch of no runs loads or compiles its kernels."""
    run_columns: Mapping[str, str] = MappingProxyType({})
    """The columns that the table of notable runs shows, with their headings."""
    ranking: Mapping[str, bool] = MappingProxyType({})
    """The columns that rank runs, in order, and whether more is better."""

    def __init__(self) -> None:
        model = getattr(self, "scenario", None)
        if not (isinstance(model, type) and issubclass(model, Scenario)) or model is Scenario:
            raise InputError(f"a game needs a subclass of balance.Scenario, not {brief(model)}")
        self.name = self.name or type(self).__name__.lower()
        self.title, self.source = self.title or self.name.replace("_", " ").capitalize(), self.name
        if taken := [key for key in model.model_fields if hasattr(Scenario, key) or key in _RESERVED]:
            raise InputError(
                f"a parameter cannot be called {brief(taken[0])}, which every scenario or sweep uses"
            )
        if self.horizon is not None and self.horizon not in declarations(model):
            raise InputError(
                f"the horizon {brief(self.horizon)} is no parameter. {suggest(self.horizon, declarations(model))}"
            )
        if model.game not in ("", self.name):  # two games may share their parameters
            self.scenario = model = type(model.__name__, (model,), {"__module__": model.__module__})
        model.game, model._played_by = self.name, self  # type: ignore[attr-defined]

    def simulate(self, scenario: Any, batch: Batch) -> Mapping[str, ArrayLike] | Tables:
        """Play a batch, and return columns by name, each with a value for each run.

        `survived` becomes the metric `survival`, and with `lasted` gives the survival curve. A column with a row
        for each run, from time 0 to the horizon, becomes a quantity of the timeline.
        """
        raise InputError(f"The game {self.name} has no simulate method.")

    def __repr__(self) -> str:
        return f"<game {self.name!r}>"

    def play(self, scenario: Scenario, seed: int, start: int, stop: int) -> Tables:
        """Play the runs from `start` to `stop` - 1."""
        batch = Batch(seed, range(start, stop))
        if self.compiles:
            return self.simulate(scenario, batch)  # type: ignore[return-value]
        import pyarrow as pa

        found = self._columns(scenario, batch, like=self._trial[0])
        times, quantities = columns.timeline(found, self._horizon_of(scenario))
        series = np.stack(list(quantities.values()), axis=-1) if quantities else np.zeros((0, len(times), 0))
        runs = {"run": np.arange(start, stop)} | {name: one for name, one in found.items() if one.ndim == 1}
        return Tables(pa.table(runs), pa.table({"run": np.zeros(0, np.int64)}), times, columns.sums(series))

    @property
    def code(self) -> Callable[..., Any]:
        """The user's own function, at which errors point."""
        return self.simulate

    def _horizon_of(self, scenario: Scenario) -> int | None:
        return None if self.horizon is None else math.ceil(getattr(scenario, self.horizon))

    def _columns(
        self, scenario: Scenario, batch: Batch, like: columns.Columns | None = None
    ) -> columns.Columns:
        with blamed_on(*place_of(self.code)):
            found = columns.checked(self.simulate(scenario, batch), len(batch), self._horizon_of(scenario))
            columns.require_alike(found, like or found)
        return {name: found[name] for name in like or found}

    @cached_property
    def _trial(self) -> tuple[columns.Columns, columns.Columns]:
        """Play the defaults briefly, to learn the columns and the timeline, and that runs are independent."""
        scenario = self.scenario.build({})
        together = self._columns(scenario, Batch(0, range(_TRIAL_RUNS)))
        draws = columns.global_draws()
        apart = self._columns(scenario, Batch(0, range(1, 3)), together)
        with blamed_on(*place_of(self.code)):
            columns.require_repeated({name: values[1:3] for name, values in together.items()}, apart, draws)
            declared = () if isinstance(type(self).metrics, cached_property) else self.metrics
            for metric in declared:
                if np.ndim(together.get(metric.column, 0)) != 1:
                    raise InputError(f"it returns no column {metric.column!r} for the metric {metric.name}")
        return together, columns.timeline(together, self._horizon_of(scenario))[1]

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        found = [
            self._metric(name, one.dtype == bool) for name, one in self._trial[0].items() if one.ndim == 1
        ]
        if not found:
            raise InputError(
                f"The game {self.name} returns only timelines. Add a column with one value for each run."
            )
        return sorted(found, key=lambda metric: metric.name != "survival")

    def _metric(self, column: str, binary: bool) -> Metric:
        words = column.replace("_", " ")
        if binary:
            name = "survival" if column == "survived" else column
            return Metric(
                name,
                "share",
                f"Share with {words}" if name == column else "Share that survive",
                bounds=SHARE,
                binary=True,
                stored_as=column,
                higher_is_better=True if column == "survived" else None,
            )
        if column == "lasted" and self.horizon:
            return Metric(column, self.time_unit, f"Mean {self.time_unit} lasted")
        return Metric(column, "", f"Mean {words}", bounds=UNBOUNDED)

    @cached_property
    def quantities(self) -> Sequence[Quantity]:
        return [
            Quantity(name, name.replace("_", " ").capitalize(), values.dtype == bool, UNBOUNDED)
            for name, values in self._trial[1].items()
        ]

    @cached_property
    def curves(self) -> Sequence[str]:
        """The quantities that a gate or a comparison draws before and after."""
        return [quantity.name for quantity in self.quantities][:3]

    @cached_property
    def time_unit(self) -> str:
        return (declarations(self.scenario)[self.horizon].unit or self.horizon) if self.horizon else "time"

    def batch_size(self, scenario: Any) -> int:
        """Give the runs for about half a second's work."""
        return 1000

    def raids_per_run(self, scenario: Any) -> float:
        """Guess generously at a run's rows in `raids`."""
        return 0

    def rules_in_use(self, scenario: Any) -> str:
        """Say which of the game's several sets of rules is played, and how that is known. Every output prints it."""
        return ""

    def blockers(self, scenario: Any) -> list[str]:
        """Name whatever keeps raids from coming, and so leaves metrics without data."""
        return []

    def goal(self, scenario: Any) -> str:
        """Name the metric, true or false for each run, that tells won from lost."""
        return next((metric.name for metric in self.metrics if metric.column == "survived"), "")

    def causes(self, scenario: Any) -> Mapping[str, str]:
        """Name the columns of `runs` that hold the facts of a run's start, each with its words."""
        return {}

    def forecast(self, scenario: Any) -> Forecast:
        """Work out what follows from the rules, with no sampling."""
        raise InputError(f"The game {self.name} has no exact forecast. Simulate it with balance run.")

    def replay(self, scenario: Any, seed: int, run: int) -> Replay:
        """Play one run again, with its event log."""
        raise InputError(f"The game {self.name} keeps no event log, so its runs cannot be replayed.")

    def validate(
        self, source: Any, scenario: Any, overrides: Any, choice: int | None, runs: int, seed: int
    ) -> Validation:
        """Hold real raids against the simulator. The arguments are those of `balance.validate`."""
        raise InputError(f"The game {self.name} reads no record of real raids, so it cannot be validated.")

    def draw_replay(self, replay: Any, figure: Figure) -> None:
        """Draw a replay."""

    def replay_player(self, replay: Any) -> Player:
        """Give what a replay's page plays; by default the event log alone."""
        return log_player(replay.events)

    def findings(self, result: Any) -> list[Finding] | None:
        """Give the findings that lead a result's report, or None for those that suit any game."""
        return None

    def sections(self, result: Any) -> list[Section] | None:
        """Give the sections of a result's report, or None for those that suit any game."""
        return None

    def overview(self, cases: Mapping[str, Any], results: Sequence[Any]) -> Overview:
        """Set the cases of one of the game's files side by side, by id or name. `results` is empty in a forecast."""
        return Overview([])

    def mark_survival(self, result: Any, ax: Axes) -> None:
        """Add the game's own marks to a survival curve."""
