"""One function for each figure. Each takes its subject and an optional `ax`, and returns the axes.

Figures for one game only are in `plots.colony` and `plots.kingdom`.
"""

from types import ModuleType

from balance.plots.curves import survival
from balance.run.plots import histogram, timeline
from balance.studies.compare.plots import survival_difference
from balance.studies.sensitivity.plots import sobol, tornado
from balance.studies.sweep.plots import sweep_axis, sweep_heatmap, sweep_survival

__all__ = [
    "histogram",
    "sobol",
    "survival",
    "survival_difference",
    "sweep_axis",
    "sweep_heatmap",
    "sweep_survival",
    "timeline",
    "tornado",
]


def __getattr__(name: str) -> ModuleType:
    """Import a game's figures on first use, as they bring its engine."""
    if name == "colony":
        import balance.plots.colony as figures
    elif name == "kingdom":
        import balance.plots.kingdom as figures  # type: ignore[no-redef]
    else:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return figures
