"""Ranking many results by one metric, without mistaking the luckiest for the best."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from balance.game import Metric
from balance.run.result import Result, estimate_of, first_runs, moments_of
from balance.stats.intervals import FEW
from balance.stats.verdicts import corrected_confidence
from balance.studies.compare import difference


class Ranking:
    """The cells in `order`, from the lowest estimate to the highest. Those with no data are left out.

    A difference is clear if two cells' `intervals` lie apart, or their paired difference is clear of zero. Each test
    gets half of a 5 % chance of error, shared by Bonferroni's rule among all cells or pairs and all metrics. So it
    holds for whichever cells and metric the data happens to single out.

    Args:
        asked: The expressions that are examined beside the game's own metrics.
    """

    def __init__(self, results: Sequence[Result], metric: Metric, asked: Sequence[Metric] = ()) -> None:
        self._results, self._metric = results, metric
        tests, cells = 2 * len({*results[0].game.metrics, *asked, metric}), len(results)
        self.intervals = [
            estimate_of(result, metric, corrected_confidence(tests * cells)) for result in results
        ]
        self._confidence = corrected_confidence(tests * max(1, cells * (cells - 1) // 2))
        known = [cell for cell, one in enumerate(self.intervals) if not np.isnan(one.estimate)]
        self.order = sorted(known, key=lambda cell: self.intervals[cell].estimate)
        # Among many cells, some agree in a few runs by chance. That proves nothing, unless no cell varies at all.
        exact = [cell for cell in known if self.intervals[cell].half_width == 0]
        few = {cell for cell in exact if moments_of(results[cell], metric).count < FEW}
        self._unproven = few if len(exact) < len(known) else set()

    @cached_property
    def clear(self) -> bool:
        """Whether some two cells clearly differ."""
        if not (cells := [cell for cell in self.order if cell not in self._unproven]):
            return False
        surely_low = min(cells, key=lambda cell: self.intervals[cell].high)
        surely_high = max(cells, key=lambda cell: self.intervals[cell].low)
        return self._below(self.order[0], self.order[-1]) or self._below(surely_low, surely_high)

    @cached_property
    def lowest(self) -> list[int]:
        """The lowest cell, and those after it as far as the last that is not clearly higher."""
        places = reversed(range(len(self.order)))
        last = next((at for at in places if not self._below(self.order[0], self.order[at])), -1)
        return self.order[: last + 1]

    @cached_property
    def highest(self) -> list[int]:
        """The highest cell, and those before it as far as the first that is not clearly lower."""
        first = next((at for at, cell in enumerate(self.order) if not self._below(cell, self.order[-1])), 0)
        return self.order[first:][::-1]

    @property
    def ends_tie(self) -> bool:
        """Whether the lowest cell and the highest do not clearly differ."""
        return len(self.highest) == len(self.order)

    def ranks(self) -> dict[int, int]:
        """Rank the cells, the highest first. Equal cells share a rank, and so do those that tie at either end.

        A cell that ties with both ends goes with the nearer.
        """
        values = {cell: self.intervals[cell].estimate for cell in self.order}
        ties: dict[int, object] = dict(values)
        ties |= dict.fromkeys(self.highest, "top")
        for cell in () if self.ends_tie else self.lowest:
            if ties[cell] != "top" or 2 * values[cell] < values[self.order[0]] + values[self.order[-1]]:
                ties[cell] = "bottom"
        first_of: dict[object, int] = {}
        descending = sorted(self.order, key=lambda cell: -values[cell])
        return {cell: first_of.setdefault(ties[cell], rank) for rank, cell in enumerate(descending, 1)}

    def _below(self, low: int, high: int) -> bool:
        if self.intervals[low].estimate >= self.intervals[high].estimate or self._unproven & {low, high}:
            return False
        if self.intervals[low].high < self.intervals[high].low:
            return True
        pair = self._results[low], self._results[high]
        runs = min(one.count for one in pair)
        a, b = (one if one.count == runs else first_runs(one, runs) for one in pair)
        return difference(a, b, self._metric, self._confidence).low > 0
