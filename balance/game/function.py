"""A game made of one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from balance.core.errors import InputError
from balance.game.base import Game
from balance.game.batches import Batch
from balance.scenario.model import Scenario

Own = TypeVar("Own", bound=Scenario)
Simulate = Callable[[Own, Batch], Mapping[str, ArrayLike]]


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
        horizon: The key that holds a run's length. Timelines and the survival curve need it.
    """
    if not isinstance(scenario, type):
        raise InputError("simulator takes your scenario class: write @balance.simulator(MyScenario).")
    return lambda function: _Simulator(function, scenario, horizon)
