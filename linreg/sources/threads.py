"""Runs a job with a thread for each core. BLAS gets one thread, which is faster for narrow matrices."""

from collections.abc import Iterator
from contextlib import closing
from functools import reduce

from linreg.core.progress import report_progress
from linreg.io.streaming.threads import map_on_threads
from linreg.linalg.blas import limit_blas_threads
from linreg.sources.base import MapReduceJob
from linreg.sources.chunk import Chunk

_MAX_THREADS = 8


def run_on_threads[T](job: MapReduceJob[T], chunk: Chunk, total_row_count: int) -> T:
    """Run `job` on `chunk`, and report progress as a fraction of the table's `total_row_count`."""
    blocks = job.split_into_blocks(chunk)
    if len(blocks) == 1:
        with limit_blas_threads():
            return job.map_chunk(blocks[0])

    def track_progress(results: Iterator[T]) -> Iterator[T]:
        for block, result in zip(blocks, results, strict=True):
            report_progress(job.task, (block.positions[-1] + 1) / total_row_count)
            yield result

    with limit_blas_threads(), closing(map_on_threads(job.map_chunk, blocks, _MAX_THREADS)) as results:
        return reduce(job.merge, track_progress(results))
