"""Monte Carlo balance toolkit for games with raids.

The names in `__all__` are the public interface. They load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from balance.core.version import VERSION as __version__

if TYPE_CHECKING:
    from balance import plots
    from balance.core.errors import InputError
    from balance.files.scenarios import load
    from balance.reporting.report import report
    from balance.study.check import check
    from balance.study.compare import compare
    from balance.study.reading import read
    from balance.study.sensitivity import sensitivity
    from balance.study.single import forecast, simulate
    from balance.study.sweep import sweep
    from balance.study.tune import tune

_HOMES = {
    "InputError": "core.errors",
    "check": "study.check",
    "compare": "study.compare",
    "forecast": "study.single",
    "load": "files.scenarios",
    "read": "study.reading",
    "report": "reporting.report",
    "sensitivity": "study.sensitivity",
    "simulate": "study.single",
    "sweep": "study.sweep",
    "tune": "study.tune",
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
