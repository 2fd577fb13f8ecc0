"""Ranking many results by one metric, with a correction for multiple comparisons."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from balance.game import Metric
from balance.run.contents import metrics_of
from balance.run.estimates import estimate_of, moments_of
from balance.run.result import Result, first_runs
from balance.stats.intervals import FEW
from balance.stats.verdicts import corrected_confidence
from balance.studies.compare import difference


class Ranking:
    """The cells with data, in `order` from the lowest estimate to the highest.

    Two cells differ significantly if their `intervals` do not overlap, or if their paired difference excludes zero.
    Each of those two tests has an error rate of 2.5 %, Bonferroni-corrected over all cells or pairs and all metrics.
    So the result holds for whichever cells and metric the data singles out.

    Args:
        asked: The expressions that are examined beside the game's own metrics.
    """

    def __init__(self, results: Sequence[Result], metric: Metric, asked: Sequence[Metric] = ()) -> None:
        self._results, self._metric = results, metric
        tests, cells = 2 * len({*metrics_of(results[0]), *asked, metric}), len(results)
        self.intervals = [
            estimate_of(result, metric, corrected_confidence(tests * cells)) for result in results
        ]
        self._confidence = corrected_confidence(tests * max(1, cells * (cells - 1) // 2))
        known = [cell for cell, one in enumerate(self.intervals) if not np.isnan(one.estimate)]
        self.order = sorted(known, key=lambda cell: self.intervals[cell].estimate)
        # A small sample can be constant by chance. Distrust its zero-width interval, unless every cell is constant.
        exact = [cell for cell in known if self.intervals[cell].half_width == 0]
        few = {cell for cell in exact if moments_of(results[cell], metric).count < FEW}
        self._unproven = few if len(exact) < len(known) else set()

    @cached_property
    def clear(self) -> bool:
        """Whether any two cells differ significantly."""
        if not (cells := [cell for cell in self.order if cell not in self._unproven]):
            return False
        surely_low = min(cells, key=lambda cell: self.intervals[cell].high)
        surely_high = max(cells, key=lambda cell: self.intervals[cell].low)
        return self._below(self.order[0], self.order[-1]) or self._below(surely_low, surely_high)

    @cached_property
    def lowest(self) -> list[int]:
        """The lowest cell, followed by the cells up to the last one that is not significantly higher."""
        places = reversed(range(len(self.order)))
        last = next((at for at in places if not self._below(self.order[0], self.order[at])), -1)
        return self.order[: last + 1]

    @cached_property
    def highest(self) -> list[int]:
        """The highest cell, followed by the cells down to the last one that is not significantly lower."""
        first = next((at for at, cell in enumerate(self.order) if not self._below(cell, self.order[-1])), 0)
        return self.order[first:][::-1]

    @property
    def ends_tie(self) -> bool:
        """Whether the lowest and highest cells do not differ significantly."""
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
