"""Monte Carlo balance toolkit for games with raids.

The names in `__all__` are the public interface. They load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from balance.core.version import VERSION as __version__

if TYPE_CHECKING:
    from balance import plots
    from balance.core.errors import InputError
    from balance.loading.scenarios import load
    from balance.runner.simulation import forecast, simulate
    from balance.studies.compare.run import compare
    from balance.studies.gate.run import check
    from balance.studies.reading import read
    from balance.studies.reports import report
    from balance.studies.sensitivity.run import sensitivity
    from balance.studies.sweep.run import sweep
    from balance.studies.tune.run import tune

_HOMES = {
    "InputError": "core.errors",
    "check": "studies.gate.run",
    "compare": "studies.compare.run",
    "forecast": "runner.simulation",
    "load": "loading.scenarios",
    "read": "studies.reading",
    "report": "studies.reports",
    "sensitivity": "studies.sensitivity.run",
    "simulate": "runner.simulation",
    "sweep": "studies.sweep.run",
    "tune": "studies.tune.run",
}
__all__ = [
    "InputError",
    "__version__",
    "check",
    "compare",
    "forecast",
    "load",
    "plots",
    "read",
    "report",
    "sensitivity",
    "simulate",
    "sweep",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("balance.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'balance' has no attribute {name!r}")
    return getattr(import_module(f"balance.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
