"""Stratified sampling of rows from any source."""

from collections.abc import Sequence
from functools import lru_cache, partial
from operator import add

import numpy as np
import pandas as pd

from linreg.core.arrays import IntArray
from linreg.core.messages import Message
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import CategoryCodes, Chunk, ColumnValues, to_index_array

RUN_LENGTH = 16
RUN_SAMPLE_ROW_COUNT = 10_000


def draw_positions(row_count: int, sample_size: int, rng: np.random.Generator) -> IntArray:
    """Split `row_count` positions into up to `sample_size` equal strata, and draw one from each by `rng`."""
    if row_count <= sample_size:
        return np.arange(row_count)
    edges = np.linspace(0, row_count, sample_size + 1).astype(np.int64)
    return rng.integers(edges[:-1], edges[1:])


@lru_cache(maxsize=4)
def draw_run_positions(row_count: int) -> IntArray:
    """Return all of `row_count` positions, or evenly spread runs of them, which keep neighbours together."""
    if row_count <= RUN_SAMPLE_ROW_COUNT:
        return np.arange(row_count)
    edges = np.linspace(0, row_count, RUN_SAMPLE_ROW_COUNT // RUN_LENGTH + 1).astype(np.int64)
    starts = np.random.default_rng(0).integers(edges[:-1], edges[1:] - RUN_LENGTH, endpoint=True)
    return (starts[:, None] + np.arange(RUN_LENGTH)).ravel()


def fetch_rows(source: Source, columns: Sequence[str], positions: IntArray) -> list[Chunk]:
    """Return `columns` of `source` at the sorted `positions`, in several chunks."""
    return source.run_job(
        MapReduceJob(Message("Sampling rows"), columns, partial(select_positions, positions), add, 1)
    )


def select_positions(positions: IntArray, chunk: Chunk) -> list[Chunk]:
    """Return the rows of `chunk` that are at the sorted `positions`, as a list of at most one chunk."""
    if not len(chunk):
        return []
    first_position = chunk.positions[0]
    start, stop = np.searchsorted(positions, [first_position, first_position + len(chunk)])
    return [chunk[positions[start:stop] - first_position]] if stop > start else []


def concatenate_chunks(chunks: Sequence[Chunk]) -> Chunk:
    """Join `chunks`, which must not be empty, into one."""
    return Chunk(
        {name: concatenate_values([chunk.columns[name] for chunk in chunks]) for name in chunks[0].columns},
        np.concatenate([to_index_array(chunk.positions) for chunk in chunks]),
        np.concatenate([to_index_array(chunk.row_numbers) for chunk in chunks]),
    )


def concatenate_values(parts: Sequence[ColumnValues]) -> ColumnValues:
    """Join the `parts` of one column. A category keeps only the labels that occur."""
    categories = [part for part in parts if isinstance(part, CategoryCodes)]
    if not categories:
        return np.concatenate([np.asarray(part) for part in parts])
    labels = [part.labels[code] if code >= 0 else None for part in categories for code in part.codes.tolist()]
    codes, uniques = pd.factorize(np.array(labels, dtype=object))
    return CategoryCodes(codes, uniques.tolist())
