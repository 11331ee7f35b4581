"""Splitters for dependent rows. Each cuts a key, a time or a group's hash, at edges taken from a sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.messages import Message
from linreg.least_squares.splitters import Splitter
from linreg.sources.chunk import CategoryCodes, Chunk, to_index_array

type KeyArray = NDArray[np.uint64]

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class TimeSplitter(Splitter):
    """Periods of time, each of which is predicted from the earlier ones.

    Args:
        column: The column of times, or None for row order. A row with no time is in the first period.
        sample: Rows that hold `column`.
        fractions: For each period after the first, the share of `sample` that precedes it.
    """

    scheme = "time"

    def __init__(self, column: str | None, sample: Chunk, fractions: FloatArray) -> None:
        self.column, self.required_columns = column, () if column is None else (column,)
        times = np.sort(get_times(sample, column))
        edges = np.unique(times[(fractions * len(times)).astype(int)])
        self._edges = edges[edges > times[0]] if edges[-1] > times[0] else np.unique(times)[1:2]
        self.fold_count = len(self._edges) + 1

    @property
    def description(self) -> Message:
        return Message("predicting later rows from earlier ones")

    def assign_folds(self, chunk: Chunk) -> IntArray:
        return np.searchsorted(self._edges, get_times(chunk, self.column), side="right")

    def get_training_folds(self, fold: int) -> Sequence[int]:
        return range(fold)


class GroupSplitter(Splitter):
    """Folds of whole groups. With few enough groups, each has its own fold.

    Args:
        columns: The columns whose values identify a group.
        sample: Rows that hold `columns`.
        max_fold_count: The number of folds, unless `sample` has fewer groups.
    """

    scheme = "groups"

    def __init__(self, columns: Sequence[str], sample: Chunk, max_fold_count: int) -> None:
        self.required_columns = tuple(columns)
        keys = np.unique(compute_group_keys(sample, columns))
        self.group_count, self.fold_count = len(keys), min(len(keys), max_fold_count)
        self._edges = keys[np.arange(1, self.fold_count) * len(keys) // self.fold_count]

    @property
    def description(self) -> Message:
        if self.fold_count == self.group_count:
            return Message("leaving out each group in turn")
        return Message("{fold_count}-fold cross-validation on whole groups", fold_count=self.fold_count)

    def assign_folds(self, chunk: Chunk) -> IntArray:
        return np.searchsorted(self._edges, compute_group_keys(chunk, self.required_columns), side="right")


def get_times(chunk: Chunk, column: str | None) -> FloatArray:
    """Return `column` of `chunk` with −∞ for a missing value, or the positions if `column` is None."""
    if column is None:
        return to_index_array(chunk.positions).astype(float)
    times = chunk.get_floats(column)
    return np.where(np.isnan(times), -np.inf, times)


def compute_group_keys(chunk: Chunk, columns: Sequence[str]) -> KeyArray:
    """Return a hash of `columns` for each row of `chunk`. It is the same however the table is chunked.

    In a single column, a row with a missing value is a group by itself.
    """
    keys = np.zeros(len(chunk), np.uint64)
    for name in columns:
        hashes, is_missing = _hash_values(chunk, name)
        if len(columns) == 1:
            hashes[is_missing] = pd.util.hash_array(to_index_array(chunk.positions)[is_missing] + 0.5)
        keys = keys * _HASH_MULTIPLIER + hashes
    return keys


def _hash_values(chunk: Chunk, name: str) -> tuple[Any, Any]:
    if isinstance(values := chunk.columns[name], CategoryCodes):
        # `labels` covers the whole table, so only those in this chunk are hashed.
        codes, indices = np.unique(values.codes, return_inverse=True)
        labels = np.array([values.labels[code] if code >= 0 else "" for code in codes.tolist()], dtype=object)
        return pd.util.hash_array(labels, categorize=False)[indices], values.codes < 0
    is_missing = np.isnan(numbers := chunk.get_floats(name))
    # The hash is of the bits, so −0 and every NaN need one spelling.
    return pd.util.hash_array(np.where(is_missing, np.inf, numbers + 0.0)), is_missing
