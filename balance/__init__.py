"""Monte Carlo balance toolkit for games with raids.

The names in `__all__` are the public interface. They are imported on first use, so the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from balance.core.version import VERSION as __version__

if TYPE_CHECKING:
    from balance import plots
    from balance.core.errors import InputError
    from balance.files.scenarios import load
    from balance.reporting.report import report
    from balance.study.reading import read
    from balance.study.single import forecast, simulate

_HOMES = {
    "InputError": "core.errors",
    "forecast": "study.single",
    "load": "files.scenarios",
    "read": "study.reading",
    "report": "reporting.report",
    "simulate": "study.single",
}
__all__ = ["InputError", "__version__", "forecast", "load", "plots", "read", "report", "simulate"]


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("balance.plots")
    if name not in _HOMES:
        raise AttributeError(f"module 'balance' has no attribute {name!r}")
    return getattr(import_module(f"balance.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
