"""The rows that several models all use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import add

import numpy as np

from linreg.core.arrays import BoolArray
from linreg.core.messages import Message, Text
from linreg.design.rows.selection import RowSelector
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk


class CommonRowsSource(Source):
    """`source` with the targets missing in each row that any of `selectors` drops.

    No row is removed, so positions, row numbers and folds are those of `source`.
    """

    def __init__(self, source: Source, selectors: Sequence[RowSelector]) -> None:
        self._source, self._selectors = source, tuple(selectors)
        self.name, self.row_count = source.name, source.row_count
        self.kinds, self.formats = source.kinds, source.formats

    def count_common_rows(self) -> int:
        """Return the number of rows that every selector keeps."""
        columns, map_chunk = self._extend_columns(()), partial(_count_common_rows, self._selectors)
        job = MapReduceJob(Message("Finding rows"), columns, map_chunk, add, len(columns))
        return int(self._source.run_job(job))

    def run_job[T](self, job: MapReduceJob[T]) -> T:
        map_chunk = partial(_map_masked_chunk, job.map_chunk, self._selectors, job.columns)
        return self._source.run_job(
            replace(job, columns=self._extend_columns(job.columns), map_chunk=map_chunk)
        )

    def read_head(self, columns: Sequence[str]) -> Chunk:
        return self._read_masked(self._source.read_head, columns)

    def sample_rows(self, columns: Sequence[str]) -> Chunk:
        return self._read_masked(self._source.sample_rows, columns)

    def read_run_sample(self, columns: Sequence[str]) -> Chunk:
        return self._read_masked(self._source.read_run_sample, columns)

    def get_unsuitable_inputs(self) -> Mapping[str, Text]:
        return self._source.get_unsuitable_inputs()

    def _read_masked(self, read_rows: Callable[[Sequence[str]], Chunk], columns: Sequence[str]) -> Chunk:
        return _mask_targets(self._selectors, columns, read_rows(self._extend_columns(columns)))

    def _extend_columns(self, columns: Sequence[str]) -> list[str]:
        selector_columns = (name for selector in self._selectors for name in selector.spec.columns)
        return list(dict.fromkeys([*columns, *selector_columns]))


def _find_common_rows(selectors: Sequence[RowSelector], chunk: Chunk) -> BoolArray:
    selection_counts = np.zeros(len(chunk), dtype=int)
    for selector in selectors:
        indices = selector(chunk).kept_indices
        selection_counts[slice(None) if indices is None else indices] += 1
    return np.asarray(selection_counts == len(selectors))


def _count_common_rows(selectors: Sequence[RowSelector], chunk: Chunk) -> int:
    return int(_find_common_rows(selectors, chunk).sum())


def _mask_targets(selectors: Sequence[RowSelector], columns: Sequence[str], chunk: Chunk) -> Chunk:
    is_common, targets = _find_common_rows(selectors, chunk), {selector.spec.target for selector in selectors}
    masked_columns = {
        name: np.where(is_common, chunk.get_floats(name), np.nan) if name in targets else chunk.columns[name]
        for name in columns
    }
    return replace(chunk, columns=masked_columns)


def _map_masked_chunk[T](
    map_chunk: Callable[[Chunk], T], selectors: Sequence[RowSelector], columns: Sequence[str], chunk: Chunk
) -> T:
    return map_chunk(_mask_targets(selectors, columns, chunk))
