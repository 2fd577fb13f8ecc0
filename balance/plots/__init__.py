"""One function a figure. Each takes its subject and an optional `ax`, and returns the axes.

Figures for one game only are in `plots.colony` and `plots.kingdom`. Each of those also provides
`mark_survival(result, ax)` and `draw_replay(replay, figure)` to shared code.
"""

from importlib import import_module
from types import ModuleType

from balance.registry import NAMES
from balance.runner.plots import survival, timeline
from balance.studies.sensitivity.plots import sobol, tornado
from balance.studies.sweep.plots import sweep_axis, sweep_heatmap, sweep_survival

__all__ = ["sobol", "survival", "sweep_axis", "sweep_heatmap", "sweep_survival", "timeline", "tornado"]


def __getattr__(name: str) -> ModuleType:
    if name not in NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
