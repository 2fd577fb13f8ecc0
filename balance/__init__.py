"""Monte Carlo balance toolkit for games with raids.

The names in `__all__` are the public interface. They load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from balance.core.version import VERSION as __version__

if TYPE_CHECKING:
    from balance import plots, testing
    from balance.core.errors import InputError
    from balance.game import Batch, Forecast, Game, Metric, Replay, Validation, simulator
    from balance.loading.listing import export, show
    from balance.loading.scenarios import load, variants
    from balance.run.result import Result
    from balance.run.simulate import simulate
    from balance.scenario.model import Scenario
    from balance.scenario.parameters import assumed, chosen, documented
    from balance.stats.intervals import Estimate
    from balance.studies.advise.result import Advice
    from balance.studies.advise.run import advise
    from balance.studies.compare.result import Comparison
    from balance.studies.compare.run import compare
    from balance.studies.forecast import forecast
    from balance.studies.gate.result import GateResult
    from balance.studies.gate.run import check
    from balance.studies.gate.update import update_baseline
    from balance.studies.reading import read
    from balance.studies.replay import replay
    from balance.studies.reports import report
    from balance.studies.sensitivity.result import Sensitivity
    from balance.studies.sensitivity.run import sensitivity
    from balance.studies.sweep.cost import sweep_cost
    from balance.studies.sweep.result import Sweep
    from balance.studies.sweep.run import sweep
    from balance.studies.tune.result import Tuning
    from balance.studies.tune.run import tune
    from balance.studies.validate import validate

_SUBMODULES = ("plots", "testing")
_HOMES = {
    "game": "Batch Forecast Game Metric Replay Validation simulator",
    "core.errors": "InputError",
    "studies.forecast": "forecast",
    "loading.listing": "export show",
    "loading.scenarios": "load variants",
    "run.result": "Result",
    "run.simulate": "simulate",
    "scenario.model": "Scenario",
    "scenario.parameters": "assumed chosen documented",
    "stats.intervals": "Estimate",
    "studies.advise.result": "Advice",
    "studies.advise.run": "advise",
    "studies.compare.result": "Comparison",
    "studies.compare.run": "compare",
    "studies.gate.result": "GateResult",
    "studies.gate.run": "check",
    "studies.gate.update": "update_baseline",
    "studies.reading": "read",
    "studies.replay": "replay",
    "studies.reports": "report",
    "studies.sensitivity.result": "Sensitivity",
    "studies.sensitivity.run": "sensitivity",
    "studies.sweep.cost": "sweep_cost",
    "studies.sweep.result": "Sweep",
    "studies.sweep.run": "sweep",
    "studies.tune.result": "Tuning",
    "studies.tune.run": "tune",
    "studies.validate": "validate",
}
__all__ = [
    "Advice",
    "Batch",
    "Comparison",
    "Estimate",
    "Forecast",
    "Game",
    "GateResult",
    "InputError",
    "Metric",
    "Replay",
    "Result",
    "Scenario",
    "Sensitivity",
    "Sweep",
    "Tuning",
    "Validation",
    "__version__",
    "advise",
    "assumed",
    "check",
    "chosen",
    "compare",
    "documented",
    "export",
    "forecast",
    "load",
    "plots",
    "read",
    "replay",
    "report",
    "sensitivity",
    "show",
    "simulate",
    "simulator",
    "sweep",
    "sweep_cost",
    "testing",
    "tune",
    "update_baseline",
    "validate",
    "variants",
]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"balance.{name}")
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"balance.{home}"), name)
    raise AttributeError(f"module 'balance' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
