"""Sources for which a pass is expensive, so that a sample is collected during one that runs anyway."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import CategoryCodes, Chunk
from linreg.sources.sampling import (
    concatenate_chunks,
    concatenate_values,
    draw_run_positions,
    fetch_rows,
    select_positions,
)


class StreamingSource(Source):
    """A table that is read again for each pass."""

    _requested_columns: Sequence[str] = ()
    _run_sample: Chunk | None = None

    @abstractmethod
    def run_pass[T](self, job: MapReduceJob[T]) -> T:
        """Run `job` over all rows, and return the merged result."""

    def run_job[T](self, job: MapReduceJob[T]) -> T:
        columns, self._requested_columns = self._requested_columns, ()
        if not columns:
            return self.run_pass(job)
        map_chunk = partial(_map_and_sample, job, columns, self.row_count)
        all_columns = list(dict.fromkeys([*job.columns, *columns]))
        result: T
        result, chunks = self.run_pass(
            MapReduceJob(
                job.task, all_columns, map_chunk, partial(_merge_with_sample, job), job.values_per_row
            )
        )
        self._run_sample = concatenate_chunks(chunks) if chunks else None
        return result

    def request_run_sample(self, columns: Sequence[str]) -> None:
        if not (self._run_sample and self._run_sample.columns.keys() >= set(columns)):
            self._requested_columns = columns

    def read_run_sample(self, columns: Sequence[str]) -> Chunk:
        if not (self._run_sample and self._run_sample.columns.keys() >= set(columns)):
            self._run_sample = concatenate_chunks(
                fetch_rows(self, columns, draw_run_positions(self.row_count))
            )
        return _select_columns(self._run_sample, columns)


def _select_columns(chunk: Chunk, columns: Sequence[str]) -> Chunk:
    return replace(chunk, columns={name: chunk.columns[name] for name in columns})


def _map_and_sample[T](
    job: MapReduceJob[T], columns: Sequence[str], row_count: int, chunk: Chunk
) -> tuple[T, list[Chunk]]:
    sample = select_positions(draw_run_positions(row_count), _select_columns(chunk, columns))
    return job.map_chunk(_select_columns(chunk, job.columns)), list(map(_drop_unused_labels, sample))


def _merge_with_sample[T](
    job: MapReduceJob[T], first: tuple[T, list[Chunk]], second: tuple[T, list[Chunk]]
) -> tuple[T, list[Chunk]]:
    return job.merge(first[0], second[0]), first[1] + second[1]


def _drop_unused_labels(chunk: Chunk) -> Chunk:
    """A column of IDs has a label for each row of the file, which the sample must not keep in memory."""
    columns = {
        name: concatenate_values([values]) if isinstance(values, CategoryCodes) else values
        for name, values in chunk.columns.items()
    }
    return replace(chunk, columns=columns)
