"""A frame's row numbers: its index if that holds distinct integers, and otherwise positions from 0."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import IntArray

_NUMERIC_TYPES = ("integer", "floating", "mixed-integer-float", "integer-na")


@dataclass(frozen=True)
class IndexNumbers:
    """Lazily resolved row numbers: testing a shuffled index for duplicates costs as much as a narrow fit."""

    get_all_numbers: Callable[[], IntArray]
    positions: range

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: int | slice | IntArray) -> Any:
        if isinstance(rows, slice):
            return IndexNumbers(self.get_all_numbers, self.positions[rows])
        return self.to_array()[rows]

    def __iter__(self) -> Iterator[int]:
        return map(int, self.to_array())

    def to_array(self) -> IntArray:
        """Resolve the row numbers at `positions`."""
        return self.get_all_numbers()[self.positions.start : self.positions.stop : self.positions.step]


def get_row_numbers(index: pd.Index[Any]) -> range | IndexNumbers:
    """Return the row numbers of a frame with this `index`."""
    if isinstance(index, pd.RangeIndex):
        return range(index.start, index.stop, index.step)
    return IndexNumbers(cache(partial(_resolve_numbers, index)), range(len(index)))


def _resolve_numbers(index: pd.Index[Any]) -> IntArray:
    if index.inferred_type in _NUMERIC_TYPES and not index.hasnans:
        labels = np.asarray(index.infer_objects())
        if labels.dtype.kind == "f" and (np.abs(labels) < 2**53).all() and not (labels % 1).any():
            labels = labels.astype(np.int64)
        if labels.dtype.kind in "iu" and np.diff(np.sort(labels)).all():
            return labels
    return np.arange(len(index))
