"""The survival curves of any study."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes

from balance.core.errors import InputError, brief
from balance.document import style
from balance.run.result import Result
from balance.studies.compare import Comparison
from balance.studies.sweep.result import Sweep, cell_labels
from balance.views.figures import survival as one_survival_curve
from balance.views.sweep_figures import survival_curves


@style.figure
def survival(result: Result | Comparison | Sweep | Sequence[Result] | Mapping[str, Result], ax: Axes) -> None:
    """Plot the share of runs that are still alive over time, with its confidence band.

    A single result also gets its game's own marks. A comparison, a sweep, a list of results or a dict of results by
    label gets one curve for each result.
    """
    if isinstance(result, Result):
        one_survival_curve(result, ax)
        return
    if isinstance(result, Comparison):
        result = {f"a: {result.a.scenario.name}": result.a, f"b: {result.b.scenario.name}": result.b}
    results = list(
        result.values()
        if isinstance(result, Mapping)
        else result
        if isinstance(result, Sweep | Sequence)
        else ()
    )
    if not all(isinstance(one, Result) for one in results) or len({one.game.name for one in results}) != 1:
        raise InputError(
            f"Survival curves need results of one game, a comparison or a sweep, not {brief(result)}."
        )
    names = [one.scenario.name for one in results]
    if isinstance(result, Sweep | Mapping):
        names = cell_labels(result) if isinstance(result, Sweep) else list(map(str, result))
    elif len(set(names)) < len(names):
        names = [f"{count}: {name}" for count, name in enumerate(names, 1)]
    survival_curves(results, names, ax)
