"""What a game provides, and all that shared code knows of it."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from balance.core import columns, revision
from balance.core.errors import InputError, brief, suggest
from balance.core.user_code import blamed_on, place_of
from balance.document.blocks import Basis, Finding, Section
from balance.document.html import Shown
from balance.document.player import Player, log_player
from balance.scenario.layers import Layer, Opened
from balance.scenario.model import Scenario
from balance.scenario.origins import Origin
from balance.scenario.parameters import declarations

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SHARE = (0.0, 1.0)
UNBOUNDED = (-math.inf, math.inf)
_TRIAL_RUNS = 4
_RESERVED = ("extends", "cell", "runs")
Moves = Mapping[str, Mapping[str, Any]]
"""Changes to a scenario, by their names in the game's own words."""
Own = TypeVar("Own", bound=Scenario)


@dataclass(frozen=True)
class Metric:
    """The mean, over the runs that have data, of one column of the `runs` table.

    A `binary` column is true or false. `bounds` are the least and most that one run can score, and keep
    intervals honest at the edges. The unit "share" is shown as a percentage.
    """

    name: str
    unit: str
    description: str
    basis: Basis = "model"
    bounds: tuple[float, float] = (0.0, math.inf)
    binary: bool = False
    stored_as: str = ""

    @property
    def column(self) -> str:
        return self.stored_as or self.name


@dataclass(frozen=True)
class Quantity:
    """A whole number followed through time."""

    name: str
    label: str
    binary: bool = False
    bounds: tuple[float, float] = (0.0, math.inf)


@dataclass(frozen=True)
class Batch:
    """The runs that one call of a game plays, and their random numbers. `len(batch)` counts the runs.

    A run's draws depend only on the seed and the run's number, so results never depend on the batches.
    """

    seed: int
    runs: range

    def __len__(self) -> int:
        return len(self.runs)

    def uniform(self, purpose: str, occasion: ArrayLike = 0) -> NDArray[np.float64]:
        """Draw one number from 0 to 1 for each run. The same purpose and occasion always give the same draws.

        Args:
            purpose: A name for what is drawn, such as "raid".
            occasion: A whole number, such as the day, or one for each run.
        """
        from balance.core.rng import uniforms

        occasions = np.asarray(occasion)
        if occasions.dtype.kind not in "iu" or occasions.shape not in ((), (len(self),)):
            raise InputError(f"an occasion is a whole number, or one for each run, not {brief(occasion)}")
        runs = np.arange(self.runs.start, self.runs.stop)
        return uniforms(self.seed, runs, zlib.crc32(str(purpose).encode()), occasions)

    def generators(self) -> list[np.random.Generator]:
        """Make a NumPy generator for each run, for a model written as a loop. Numba's kernels take them too."""
        return [np.random.default_rng([run, self.seed]) for run in self.runs]


@dataclass(frozen=True)
class Tables:
    """What a batch gave. Both tables are sorted by their `run` column.

    `sums[time, quantity]` holds the runs with data, their total and their total of squares. They are
    whole numbers, so batches add up to the same timeline however the runs were split.
    """

    runs: pa.Table
    raids: pa.Table
    times: NDArray[np.int64]
    sums: NDArray[np.int64]
    totals: Mapping[str, Mapping[str, NDArray[Any]]] = field(default_factory=dict)
    """By breakdown, such as `gold_by_source`, and then by item: an amount for each run."""


class Forecast(Shown):
    """Exact answers for a scenario. Subclasses are dataclasses of numbers, text and data frames."""

    def __repr__(self) -> str:
        first = self.sections()[0]
        return "\n".join([first.title, *(block for block in first.blocks if isinstance(block, str))])


@dataclass(frozen=True, repr=False)
class Replay:
    """One run again. `events` has the columns `time`, `when` (the time in words), `kind` and `text`."""

    scenario: Any
    run: int
    batch: Tables
    events: pd.DataFrame
    files: dict[str, Path] = field(default_factory=dict, kw_only=True)

    def __init_subclass__(cls) -> None:
        cls.__repr__ = Replay.__repr__  # type: ignore[method-assign]  # a dataclass would print every table

    def __repr__(self) -> str:
        return f"<replay of {self.scenario.name!r}, run {self.run}: {len(self.events):,} events>"


class Validation(Shown):
    """Real raids held against the simulator: `raids` has a row for each, and `totals` adds them up."""

    name: str
    runs: int
    seed: int
    raids: pd.DataFrame
    totals: pd.DataFrame
    notes: list[str]
    game: Game
    folder: Path | None = None

    def report_sections(self) -> list[Section]:
        raise NotImplementedError


class Reader:
    """How a game reads its users' own files.

    `file_keys` name one such file, `list_keys` name several, and `tables` can be written as CSV.
    """

    file_keys: tuple[str, ...] = ()
    list_keys: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()

    def claims(self, path: Path) -> bool:
        """Tell whether a path is surely this game's, so that no other game is asked to open it first."""
        return False

    def open(self, path: Path, choice: int | None) -> Opened | None:
        """Take a file as a whole scenario, if it is one of the game's. `choice` picks within a save."""
        return None

    def layer(self, key: str, path: Path, values: Mapping[str, Any]) -> Layer:
        """Read the file that one of `file_keys` names. `values` are those of the scenario so far."""
        raise NotImplementedError

    def layers(self, key: str, paths: Sequence[Path], files: Mapping[str, Origin]) -> Sequence[Layer]:
        """Read the files that one of `list_keys` names. `files` are those of the scenario so far."""
        raise NotImplementedError

    def table_csv(self, table: str, scenario: Any) -> str:
        """Write one of `tables` for a spreadsheet."""
        raise NotImplementedError

    def readings(self, scenario: Any) -> tuple[list[Section], dict[str, Any]]:
        """Tell what became of the scenario's files: for the terminal, and as data by file key."""
        return [], {}

    def export(self, scenario: Any, values: Mapping[str, Any]) -> dict[Path, bytes]:
        """Rewrite the files that the scenario was read from, so that they give `values`."""
        return {}


class Advisor:
    """What a game offers to `advise`. `losses` are the metrics of which less is better."""

    losses: frozenset[str] = frozenset()
    file_name = "advised.toml"
    steps = 3

    def metric(self, scenario: Any) -> str:
        """Name the metric to better; by default the game's first."""
        return ""

    def guide(self, scenario: Any) -> str:
        """Name a steadier sign of progress than a yes or no, of which more is better."""
        return ""

    def moves(self, scenario: Any) -> Moves | None:
        """Offer what can be done next; by default a step either way in each chosen parameter."""
        return None

    def other_plays(self, scenario: Any) -> Moves:
        """Offer the plays to show beside the plan."""
        return {}

    def facts(self, scenario: Any) -> dict[str, float]:
        """Give the exact figures whose change each move should show."""
        return {}

    def caveats(self, scenario: Any) -> list[str]:
        return []


@dataclass(frozen=True)
class Overview:
    """A game's own page for the cases of one file, and any other `files` to go beside it, by name."""

    sections: Sequence[Section]
    files: Mapping[str, str] = field(default_factory=dict)


class Game:
    """The base class of a packaged game, which needs only `scenario` and `simulate`.

    Attributes:
        scenario: Its subclass of `Scenario`.
        name: One lower-case word; by default that of the class.
        title: Its name in reports.
        ruleset: A number that you raise whenever the same scenario and seed would give other results.
        horizon: The key that holds a run's length. Timelines and the survival curve need it.
        metrics: A tuple of `Metric`; by default one for each column.
        presets: A folder of scenario files. `default.toml` is the game's own, and any other is `name/stem`.
        default_runs: The runs of a job that gives no number.
    """

    scenario: type[Scenario]
    name = ""
    title = ""
    ruleset = 1
    horizon: str | None = None
    presets: Path | None = None
    default_runs = 10_000

    # All else but `simulate` and `metrics` is for the built-in games, and may change.
    source = ""
    """What `extends` calls it: a file's path, or else its name."""
    source_digest: str | None = None
    """That of its files, if it was loaded from files. It is empty for a game whose ruleset is tested."""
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

    def revision(self) -> str:
        """Digest the game's code. A few runs count too, as they show a change in data that the code reads."""
        if self.source_digest == "":
            return ""
        code = self.source_digest or revision.of_object((self.code, self.scenario, self.horizon))
        runs = (
            f"{value:.6g}" for values in self._trial[0].values() for value in values.ravel().astype(float)
        )
        return revision.digest([code, *runs])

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

    def idle(self, scenario: Any, key: str) -> str:
        """Say why a change of `key` cannot matter here, if it cannot: a clause such as "it has no walls"."""
        return ""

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


Simulate = Callable[[Own, Batch], Mapping[str, ArrayLike]]


class _Simulator(Game):
    def __init__(self, function: Simulate[Any], scenario: type[Scenario], horizon: str | None) -> None:
        self._function, self.scenario, self.horizon = function, scenario, horizon
        self.name = getattr(function, "__name__", "game").lower()
        super().__init__()

    @property
    def code(self) -> Callable[..., Any]:
        return self._function

    def simulate(self, scenario: Any, batch: Batch) -> Mapping[str, ArrayLike]:
        return self._function(scenario, batch)

    __call__ = simulate


def simulator(scenario: type[Own], *, horizon: str | None = None) -> Callable[[Simulate[Own]], Game]:
    """Make a game of a function `(scenario, batch)` that returns columns, as `Game.simulate` does.

    The game then stands wherever a preset does, and so does the path of the file that defines it.

    Args:
        scenario: Your subclass of `Scenario`. Every parameter needs a default.
        horizon: The key that holds a run's length. Timelines and the survival curve need it.
    """
    if not isinstance(scenario, type):
        raise InputError("simulator takes your scenario class: write @balance.simulator(MyScenario).")
    return lambda function: _Simulator(function, scenario, horizon)


def category(codes: NDArray[Any], names: Sequence[str]) -> pa.Array:
    """Make a table column that pandas reads as a categorical. A negative code is null."""
    import pyarrow as pa

    indices = pa.array(codes.astype(np.int32), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(indices, pa.array(names, pa.string()))
