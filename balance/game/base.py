"""The base class of every game."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from balance.calling.runs import Order
from balance.calling.supervisor import Supervisor
from balance.calling.user_code import Imports, place_of
from balance.core.errors import InputError, brief, suggest
from balance.game import inference, playing
from balance.game.batches import Batch, Curve, Metric, Tables
from balance.game.extras import Forecast, Moves, Replay, Report, Validation
from balance.game.readers import Reader
from balance.scenario.model import Scenario
from balance.scenario.parameters import declarations

_RESERVED = ("extends", "cell", "runs")


def is_reserved(key: str) -> bool:
    """Tell whether a parameter's name is one that every scenario or sweep uses."""
    return hasattr(Scenario, key) or key in _RESERVED


class Game:
    """The base class of a packaged game, which needs only `scenario` and `simulate`. The built-in games use no more.

    Attributes:
        scenario: Its subclass of `Scenario`.
        name: One lower-case word; by default that of the class.
        title: Its name in reports.
        ruleset: A number that you raise whenever the same scenario and seed would give other results.
        resumable: True promises that results change only with `ruleset`, and that `simulate` changes no global
            state. Stored runs are then reused unchecked, and batches run on threads.
        horizon: The key that holds a run's length. Timelines and the survival curve need it.
        presets: A folder of scenario files. `default.toml` is the game's own, and any other is `name/stem`.
        default_runs: The runs of a job that gives no number.
        metrics: A tuple of `Metric`; by default one for each column.
        curves: A tuple of `Curve`; by default one for each column that has a value for each time.
        readers: A `Reader` for each kind of file that the game takes as a scenario, such as its saves. By default,
            a spreadsheet for each table of tables.
    """

    scenario: type[Scenario]
    name = ""
    title = ""
    ruleset = 1
    resumable = False
    horizon: str | None = None
    presets: Path | None = None
    default_runs = 10_000

    _source = ""
    """What `extends` calls the game: the name that it is installed under, or its file's path."""
    _imports: Imports | None = None
    _by_run = False
    _travels = True
    _has_own_metrics = False
    _repeatable_by = (
        "Take every draw from batch.uniform, batch.generators or random, and let no run depend on another"
    )

    def __init__(self) -> None:
        model = getattr(self, "scenario", None)
        if not (isinstance(model, type) and issubclass(model, Scenario)) or model is Scenario:
            raise InputError(f"a game needs a subclass of balance.Scenario, not {brief(model)}")
        self._has_own_metrics = "metrics" in vars(self)
        self.name = self.name or type(self).__name__.lower()
        self.title = self.title or self.name.replace("_", " ").capitalize()
        if taken := [key for key in model.model_fields if is_reserved(key)]:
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

    def __repr__(self) -> str:
        return f"<game {self.name!r}>"

    def simulate(self, scenario: Any, batch: Batch) -> Mapping[str, Any] | Tables:
        """Simulate a batch, and return columns by name, each with a value for each run, or else `Tables`.

        `survived` becomes the metric `survival`, and with `lasted` gives the survival curve. A column with a row
        for each run, from time 0 to the horizon, becomes a curve of the timeline.
        """
        raise InputError(f"The game {self.name} has no simulate method.")

    @cached_property
    def metrics(self) -> Sequence[Metric]:
        return inference.inferred_metrics(self)

    @cached_property
    def curves(self) -> Sequence[Curve]:
        return inference.inferred_curves(self)

    @cached_property
    def readers(self) -> Sequence[Reader]:
        from balance.game.sheets import sheet_readers

        return sheet_readers(self.scenario)

    def _place(self) -> tuple[str, int]:
        return place_of(self.simulate)

    def _returned(self, scenario: Scenario, order: Order, supervisor: Supervisor, apart: bool) -> Any:
        return playing.returned_by_batch(self, scenario, order, supervisor, apart)

    def forecast(self, scenario: Any) -> Forecast:
        """Work out what follows from the rules, with no sampling."""
        raise InputError(f"The game {self.name} has no exact forecast. Simulate it with balance run.")

    def replay(self, scenario: Any, seed: int, run: int) -> Replay:
        """Simulate one run again, with its event log: by default, the records that it returns."""
        from balance.game.events import event_log

        tables = playing.play(self, scenario, seed, run, run + 1)
        return Replay(scenario, run, tables, event_log(tables))

    def moves(self, scenario: Any) -> Moves:
        """Offer what `advise` may try next."""
        return Moves()

    def validate(
        self, source: Any, scenario: Any, batch: Batch, overrides: Mapping[str, Any] | None, case: int | None
    ) -> Validation:
        """Compare the records in `source` with `len(batch)` simulations of each.

        `balance.validate` calls this only if a game defines it, and otherwise reads `source` as playtests.
        """
        raise NotImplementedError

    def follow_up(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Do any further simulation that a report needs, once results are in a folder. Return what JSON can hold."""
        return {}

    def report(self, stored: Mapping[str, Any]) -> Report:
        """Give the game's own parts of the report on some results: one, or one for each case of a file, by name."""
        return Report(stored)
