"""A user's game as its results describe it, so that they open without its code."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, NoReturn

from pydantic import PrivateAttr

from balance.core.errors import InputError
from balance.game import Curve, Game, Metric
from balance.game.inference import infers_metrics
from balance.scenario.model import Parameter, Scenario
from balance.scenario.origins import DEFAULT
from balance.scenario.parameters import Declaration

_DECLARED = ("description", "source", "unit", "plausible")


def describe(game: Game, scenario: Scenario | None) -> dict[str, Any]:
    """Write down all that a report needs to know of a game, and of the parameters of `scenario` if it is given.

    JSON has no infinity, so that becomes null.
    """

    def plain(one: Metric | Curve) -> dict[str, Any]:
        return asdict(one) | {"bounds": [end if math.isfinite(end) else None for end in one.bounds]}

    return {
        "title": game.title,
        "metrics": list(map(plain, game.metrics)),
        "infers_metrics": infers_metrics(game),
        "quantities": list(map(plain, game.curves)),
        "parameters": {
            one.key: {name: getattr(one.declared, name) for name in _DECLARED}
            for one in (scenario.parameters() if scenario else ())
        },
    }


class _StoredScenario(Scenario):
    """A scenario's stored values, which cannot be validated without the game's code."""

    _values: dict[str, Any] = PrivateAttr(default_factory=dict)
    _declared: dict[str, Declaration] = PrivateAttr(default_factory=dict)

    def values(self) -> dict[str, Any]:
        return dict(self._values)

    def parameters(self) -> Iterator[Parameter]:
        origins = self.origins
        for key in self._declared or self._values:
            declared = self._declared.get(key, Declaration("", "chosen"))
            yield Parameter(key, self._values.get(key), declared, origins.get(key, DEFAULT))

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name in self._values:
            return self._values[name]
        return super().__getattr__(name)  # type: ignore[misc]


class StoredGame(Game):
    """A stand-in for the game that made a result. It has its metrics and parameters, but cannot simulate."""

    def __init__(self, manifest: Mapping[str, Any]) -> None:
        about = manifest["description"]
        self.name, self.title, self.ruleset = (
            str(manifest["game"]),
            str(about["title"]),
            int(manifest["ruleset"]),
        )
        self.metrics = [Metric(**_bounded(one)) for one in about["metrics"]]
        # Older manifests give one time unit for all curves, and no `featured` flag: the first three are featured.
        self.curves = [
            Curve(**{"time_unit": about.get("time_unit"), "featured": place < 3} | _bounded(one))
            for place, one in enumerate(about["quantities"])
        ]
        self._declared = {key: Declaration(**one) for key, one in about["parameters"].items()}
        self.scenario = type("StoredScenario", (_StoredScenario,), {"__module__": __name__})
        super().__init__()
        self._has_own_metrics = not about.get("infers_metrics")

    def restore(self, values: Mapping[str, Any], **provenance: Any) -> Scenario:
        scenario: Any = self.scenario.build({}, **provenance)
        scenario._values, scenario._declared = dict(values), self._declared
        return scenario  # type: ignore[no-any-return]

    def simulate(self, *_: Any) -> NoReturn:
        raise InputError(
            f"A stored result does not hold the code of the game {self.name}. "
            "To play it again: balance.load(its file, result.scenario.values())."
        )


def _bounded(described: Mapping[str, Any]) -> dict[str, Any]:
    low, high = described["bounds"]
    return {**described, "bounds": (-math.inf if low is None else low, math.inf if high is None else high)}
