"""The public figures. Each function takes its subject and an optional `ax`, and returns the axes.

Figures for one game only are in `plots.colony` and `plots.kingdom`.
"""

import lazy_loader

from balance.plots.curves import survival
from balance.views.compare import survival_difference
from balance.views.figures import histogram, timeline
from balance.views.matchups import matchup_heatmap
from balance.views.playtests import playtest_groups
from balance.views.sensitivity import sobol, tornado
from balance.views.sweep_figures import sweep_axis, sweep_heatmap, sweep_survival

__all__ = [
    "histogram",
    "matchup_heatmap",
    "playtest_groups",
    "sobol",
    "survival",
    "survival_difference",
    "sweep_axis",
    "sweep_heatmap",
    "sweep_survival",
    "timeline",
    "tornado",
]


# A game's figures are imported on first use, because they import its engine.
__getattr__ = lazy_loader.attach(__name__, ["colony", "kingdom"])[0]
