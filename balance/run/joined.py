"""Several results joined run by run, so that one metric can read them all."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from balance.game import Metric
from balance.run.metrics import columns_of, values_in
from balance.run.result import Result
from balance.run.tables import RUNS, Span


class Joined(Result):
    """A result in which each column is a metric of another result.

    The results share a seed and a number of runs, so an expression over the columns gets a paired interval.
    """

    def __init__(self, columns: Mapping[str, tuple[Result, Metric]]) -> None:
        (first, _), *_ = columns.values()
        super().__init__(first.scenario, first.seed, first.count, first._tables)
        self.columns, self._moments = columns, {}

    def _read(self, table: str, span: Span, columns: Sequence[str] | None = None) -> pa.Table:
        return pa.table(
            {
                name: values_in(result._read(RUNS, span, columns_of(metric)).to_pandas(), metric)
                for name, (result, metric) in self.columns.items()
                if columns is None or name in columns
            }
        )
