"""Games made of one function: a plain one that plays a run, or one that plays a whole batch."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from balance.calling.runs import Order, call_function
from balance.calling.supervisor import Supervisor
from balance.calling.user_code import place_of
from balance.core.errors import InputError
from balance.game.base import Game
from balance.game.batches import Batch, Tables
from balance.game.defaults import scenario_class
from balance.game.playing import play
from balance.scenario.model import Scenario

Own = TypeVar("Own", bound=Scenario)
Simulate = Callable[[Own, Batch], Mapping[str, Any]]


class ByRun(Game):
    """A game that plays one run at a time, and whose parameters are plain defaults."""

    _by_run = True

    def __init__(self, name: str, defaults: Mapping[str, Any], hints: Mapping[str, Any]) -> None:
        self.name = name.lower()
        self.scenario, self._names = scenario_class(defaults, hints)
        super().__init__()

    def simulate(self, scenario: Any, batch: Batch) -> Tables:
        return play(self, scenario, batch.seed, batch.runs.start, batch.runs.stop)

    def _arguments(self, scenario: Scenario) -> dict[str, Any]:
        return {name: getattr(scenario, key) for key, name in self._names.items()}


class PlainFunction(ByRun):
    """A function that plays one run. Its arguments with defaults are the parameters."""

    _repeatable_by = (
        "Take every draw from random, numpy.random, or an argument called rng or seed. Make no generator of your own "
        "without that seed, and keep nothing from one run to the next"
    )

    def __init__(self, function: Callable[..., Any], name: str = "") -> None:
        self.function, named = function, getattr(function, "func", function)
        name = name or getattr(named, "__name__", type(named).__name__).strip("<>")
        hints: Mapping[str, Any] = {}
        with suppress(Exception):  # an annotation may name anything, and is only a hint
            hints = typing.get_type_hints(named)
        try:
            arguments = list(inspect.signature(function).parameters.values())
        except ValueError:
            raise InputError(
                f"The arguments of {name} cannot be read. Call it from a function of your own."
            ) from None
        own = [one for one in arguments if one.name not in ("rng", "seed") and "VAR" not in one.kind.name]
        if required := [one.name for one in own if one.default is one.empty]:
            raise InputError(
                f"The argument {required[0]} of {name} needs a default, as in {required[0]}=10. "
                "Only rng and seed are supplied. A function of a scenario and a batch needs @balance.simulator."
            )
        super().__init__(
            name, {one.name: one.default for one in own if one.kind != one.POSITIONAL_ONLY}, hints
        )

    def _place(self) -> tuple[str, int]:
        return place_of(self.function)

    def _returned(self, scenario: Scenario, order: Order, supervisor: Supervisor, apart: bool) -> Any:
        code = (self.function, self._imports)
        return supervisor.call(self, call_function, code, self._arguments(scenario), order, apart=apart)


class _Simulator(Game):
    def __init__(self, function: Simulate[Any], scenario: type[Scenario], horizon: str | None) -> None:
        self.simulate, self.scenario, self.horizon = function, scenario, horizon  # type: ignore[assignment]
        self.name = getattr(function, "__name__", "game").lower()
        super().__init__()

    def __call__(self, scenario: Any, batch: Batch) -> Any:
        return self.simulate(scenario, batch)


def simulator(scenario: type[Own], *, horizon: str | None = None) -> Callable[[Simulate[Own]], Game]:
    """Make a game of a function `(scenario, batch)` that returns columns, as `Game.simulate` does.

    The game then stands wherever a preset does, and so does the path of the file that defines it.

    Args:
        scenario: Your subclass of `Scenario`. Every parameter needs a default.
        horizon: The key that holds a run's length. The survival curve needs it.
    """
    if not isinstance(scenario, type):
        raise InputError("simulator takes your scenario class: write @balance.simulator(MyScenario).")
    return lambda function: _Simulator(function, scenario, horizon)
