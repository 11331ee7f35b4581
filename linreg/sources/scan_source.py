"""Rows that stay on disk and are read again, a chunk at a time, for each pass."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import pandas as pd

from linreg.core.messages import Text
from linreg.io.scan import Scan
from linreg.io.streaming.threads import map_on_threads
from linreg.linalg.blas import limit_blas_threads
from linreg.sources.base import MapReduceJob
from linreg.sources.chunk import CategoryCodes, Chunk, ColumnValues, to_column_values
from linreg.sources.frame_source import TableSource
from linreg.sources.streaming import StreamingSource


class ScanSource(StreamingSource):
    """The rows of `scan`."""

    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self._head = TableSource(scan.head)
        self.name = scan.name
        self.row_count = scan.row_count
        self.kinds = self._head.kinds
        self.formats = scan.formats

    def run_pass[T](self, job: MapReduceJob[T]) -> T:
        def map_chunk(chunk: Chunk) -> T:
            return reduce(job.merge, map(job.map_chunk, job.split_into_blocks(chunk)))

        with limit_blas_threads():
            return reduce(job.merge, map_on_threads(map_chunk, self._iterate_chunks(job.columns)))

    def _iterate_chunks(self, columns: Sequence[str]) -> Iterator[Chunk]:
        start = 0
        for row_numbers, arrays in self.scan.iterate_arrays(columns):
            values = {name: _convert_array(array) for name, array in arrays.items()}
            yield Chunk(values, range(start, start + len(row_numbers)), row_numbers)
            start += len(row_numbers)

    def read_head(self, columns: Sequence[str]) -> Chunk:
        return self._head.read_head(columns)

    def sample_rows(self, columns: Sequence[str]) -> Chunk:
        return self._head.sample_rows(columns)

    def get_unsuitable_inputs(self) -> Mapping[str, Text]:
        return self.scan.unsuitable_reasons

    def get_cautions(self, columns: Sequence[str]) -> Sequence[Text]:
        return self.scan.get_caution_messages(columns)


def _convert_array(array: Any) -> ColumnValues:
    """Numbers and levels skip pandas, whose overhead for each chunk would exceed the work of a light pass."""
    if isinstance(array, pd.Categorical):
        return CategoryCodes(array.codes, array.categories.tolist())
    return array if array.dtype.kind == "f" else to_column_values(pd.Series(array, copy=False))
