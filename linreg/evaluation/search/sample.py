"""The rows on which a search runs, and their folds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np

from linreg.core import limits
from linreg.core.arrays import BoolArray, IntArray
from linreg.core.messages import Message, Text
from linreg.design.rows.selection import RowSelector
from linreg.least_squares.keyed_splitters import GroupSplitter, TimeSplitter
from linreg.least_squares.splitters import RandomSplitter, Splitter
from linreg.model.fitting import FitContext
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk
from linreg.sources.sampling import concatenate_chunks, draw_positions, select_positions

_OUTER_FOLD_COUNT = 5
# A small table needs more of its rows for training, or the outer validation would overstate the error.
_SMALL_TABLE_ROWS, _SMALL_TABLE_FOLD_COUNT = 200, 10
_INNER_GROUP_FOLD_COUNT = 3
_INNER_TIME_FRACTIONS = np.array([0.5, 2 / 3, 5 / 6])


class Split(NamedTuple):
    """The rows that train one fit, and those that it predicts."""

    is_training: BoolArray
    is_test: BoolArray


class SampleSource(Source):
    """The rows in `chunk`, which keep the positions and row numbers that they have in `table`."""

    def __init__(self, table: Source, chunk: Chunk) -> None:
        self.chunk, self.row_count = chunk, len(chunk)
        self.name, self.kinds, self.formats = table.name, table.kinds, table.formats

    def select_rows(self, indices: IntArray) -> SampleSource:
        """Return the rows at `indices`."""
        return SampleSource(self, self.chunk[indices])

    def run_job[T](self, job: MapReduceJob[T]) -> T:
        return job.map_chunk(self.read_head(job.columns))

    def read_head(self, columns: Sequence[str]) -> Chunk:
        return replace(self.chunk, columns={name: self.chunk.columns[name] for name in columns})

    def read_run_sample(self, columns: Sequence[str]) -> Chunk:
        return self.read_head(columns)

    def get_unsuitable_inputs(self) -> Mapping[str, Text]:
        return {}


def choose_outer_splitter(context: FitContext) -> Splitter:
    """Return the folds of the outer validation, in the scheme that suits the rows of `context`."""
    is_small = context.least_squares.row_count <= _SMALL_TABLE_ROWS
    fold_count = _SMALL_TABLE_FOLD_COUNT if is_small else _OUTER_FOLD_COUNT
    if context.dependence.kind == "independent":
        return RandomSplitter(context.source.row_count, fold_count)
    splitter = context.evidence.create_splitter(None if context.dependence.kind == "time" else fold_count)
    return splitter or RandomSplitter(context.source.row_count, fold_count)


def draw_sample(context: FitContext, splitter: Splitter) -> SampleSource:
    """Return about `SEARCH_ROWS` of the rows that `context` uses, with the columns that `splitter` needs."""
    source, least_squares = context.source, context.least_squares
    position_count = limits.SEARCH_ROWS.value * source.row_count // least_squares.row_count
    positions = draw_positions(source.row_count, position_count, np.random.default_rng(0))
    columns = list(dict.fromkeys([*context.spec.columns, *splitter.required_columns]))
    select = partial(_select_usable_rows, least_squares.encoder.row_selector, positions)
    chunks = source.run_job(MapReduceJob(Message("Sampling rows"), columns, select, add, len(columns)))
    return SampleSource(source, concatenate_chunks(chunks))


def list_splits(splitter: Splitter, chunk: Chunk) -> list[Split]:
    """Return a split of `chunk` for each fold of `splitter` that has rows to train on and to predict."""
    folds = splitter.assign_folds(chunk)
    splits = (
        Split(np.isin(folds, splitter.get_training_folds(fold)), folds == fold)
        for fold in range(splitter.fold_count)
    )
    return [split for split in splits if split.is_training.sum() > 1 and split.is_test.any()]


def list_inner_splits(outer_splitter: Splitter, chunk: Chunk) -> list[Split]:
    """Split the training rows `chunk` in the scheme of `outer_splitter`. No splits means leave-one-out."""
    if isinstance(outer_splitter, TimeSplitter):
        return list_splits(TimeSplitter(outer_splitter.column, chunk, _INNER_TIME_FRACTIONS), chunk)
    if isinstance(outer_splitter, GroupSplitter):
        columns = outer_splitter.required_columns
        return list_splits(GroupSplitter(columns, chunk, _INNER_GROUP_FOLD_COUNT), chunk)
    return []


def _select_usable_rows(selector: RowSelector, positions: IntArray, chunk: Chunk) -> list[Chunk]:
    return [
        rows if (kept_indices := selector(rows).kept_indices) is None else rows[kept_indices]
        for rows in select_positions(positions, chunk)
    ]
