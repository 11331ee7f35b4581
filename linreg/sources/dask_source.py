"""Rows in a Dask DataFrame. Dask schedules each job's map and merge steps on the workers.

Dask is optional, so this module must be imported lazily.
"""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import accumulate, batched
from typing import Any

import dask
import pandas as pd

from linreg.core.column_kinds import get_column_kind
from linreg.core.messages import Text
from linreg.core.table_names import TableName
from linreg.io.suitability import Unsuitable, find_unsuitable_inputs
from linreg.linalg.blas import limit_blas_threads
from linreg.sources.base import SAMPLE_ROW_COUNT, MapReduceJob
from linreg.sources.chunk import Chunk, build_chunk
from linreg.sources.streaming import StreamingSource

_MERGE_FAN_IN = 8
_SUITABILITY_ROW_COUNT = 100_000
delayed: Any = dask.delayed  # type: ignore[attr-defined]


class DaskSource(StreamingSource):
    """The rows of a Dask `frame`. Construction computes the length of each partition."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame.rename(columns={name: str(name) for name in frame.columns})
        self.name = TableName.FRAME
        self.kinds = {name: get_column_kind(dtype) for name, dtype in self.frame.dtypes.items()}
        self.formats = {}
        # The partitions' offsets give each row the same position, and so the same fold, as in memory.
        partitions = self._get_partitions(list(self.kinds)[:1])
        lengths = delayed(list)([delayed(len)(partition) for partition in partitions]).compute()
        self._offsets = [0, *accumulate(lengths)]
        self.row_count = self._offsets[-1]

    def run_pass[T](self, job: MapReduceJob[T]) -> T:
        delayed_job = delayed(job, traverse=False)
        results = [
            delayed(_map_partition)(delayed_job, partition, offset)
            for partition, offset in zip(self._get_partitions(job.columns), self._offsets, strict=False)
        ]
        while len(results) > 1:
            groups = batched(results, _MERGE_FAN_IN, strict=False)
            results = [delayed(reduce)(job.merge, list(group)) for group in groups]
        result: T = results[0].compute()
        return result

    def read_head(self, columns: Sequence[str]) -> Chunk:
        return build_chunk(self._build_delayed_head(columns, SAMPLE_ROW_COUNT).compute(), 0)

    def get_unsuitable_inputs(self) -> Mapping[str, Text]:
        head = self._build_delayed_head(list(self.kinds), _SUITABILITY_ROW_COUNT)
        verdicts: dict[str, Unsuitable] = delayed(find_unsuitable_inputs)(head).compute()
        return {
            name: verdict.reason
            for name, verdict in verdicts.items()
            if self._is_unsuitable_in_all_rows(name, verdict)
        }

    def _get_partitions(self, columns: Sequence[str]) -> list[Any]:
        # The graph is not optimised, so that the partitions are the same for any choice of columns.
        return list(self.frame[list(columns)].to_delayed(optimize_graph=False))

    def _build_delayed_head(self, columns: Sequence[str], row_count: int) -> Any:
        heads = [
            partition.head(row_count)
            for partition, offset in zip(self._get_partitions(columns), self._offsets, strict=False)
            if offset < row_count
        ]
        return delayed(pd.concat)(heads).head(row_count)

    def _is_unsuitable_in_all_rows(self, name: str, verdict: Unsuitable) -> bool:
        """Confirm `verdict`: a column that is constant or empty in the first rows may vary in later ones."""
        column = self.frame[name]
        if self.row_count <= _SUITABILITY_ROW_COUNT or verdict.kind in {"id", "text"}:
            return True
        if verdict.kind == "constant":
            return bool(column.nunique().compute() <= 1)
        return bool(column.count().compute() < self.row_count / 2)


def _map_partition[T](job: MapReduceJob[T], frame: pd.DataFrame, offset: int) -> T:
    with limit_blas_threads():
        return reduce(job.merge, map(job.map_chunk, job.split_into_blocks(build_chunk(frame, offset))))
