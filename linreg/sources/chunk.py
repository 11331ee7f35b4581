"""Chunks: rows as NumPy arrays, which is the format that every source provides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.column_kinds import get_column_kind
from linreg.sources.index_numbers import IndexNumbers

type ColumnValues = NDArray[Any] | CategoryCodes
type RowNumbers = range | IntArray | IndexNumbers

EPOCH = pd.Timestamp("1970-01-01")
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class CategoryCodes:
    """Text as an index into `labels` for each row, with -1 for a missing value."""

    codes: IntArray
    labels: Sequence[str]

    def __getitem__(self, rows: slice | IntArray) -> CategoryCodes:
        return CategoryCodes(self.codes[rows], self.labels)


@dataclass(frozen=True)
class Chunk:
    """A subset of the rows and columns of a table."""

    columns: Mapping[str, ColumnValues]
    positions: range | IntArray  # zero-based, in the whole table
    row_numbers: RowNumbers  # as shown to the user

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, rows: slice | IntArray) -> Chunk:
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Chunk(columns, select_indices(self.positions, rows), select_indices(self.row_numbers, rows))

    def get_floats(self, name: str) -> FloatArray:
        """Return the numeric column `name` as float64."""
        return np.asarray(self.columns[name], dtype=np.float64)

    def get_codes(self, name: str) -> CategoryCodes:
        """Return the column `name` as a category, even if it is numeric."""
        values = self.columns[name]
        return (
            values if isinstance(values, CategoryCodes) else to_category_codes(pd.Series(values, copy=False))
        )


def select_indices(numbers: RowNumbers, rows: slice | IntArray) -> Any:
    """Return `numbers[rows]` without materialising a range. It is an array, unless `rows` is a slice."""
    if isinstance(rows, slice):
        return numbers[rows]
    if isinstance(numbers, range):
        return numbers.start + numbers.step * rows
    return numbers[rows]


def to_index_array(numbers: RowNumbers) -> IntArray:
    """Return `numbers`, which are positions or row numbers, as an array."""
    if isinstance(numbers, IndexNumbers):
        return numbers.to_array()
    return np.arange(numbers.start, numbers.stop, numbers.step) if isinstance(numbers, range) else numbers


def to_column_values(column: pd.Series[Any]) -> ColumnValues:
    """Convert `column`: numbers without a copy, dates and durations to days, and anything else to codes."""
    kind = get_column_kind(column.dtype)
    if kind == "text":
        return to_category_codes(column)
    if kind == "date":
        # As the file reader gives them: microseconds on the local clock.
        timestamps = pd.DatetimeIndex(column).as_unit("us").tz_localize(None)
        return ((timestamps - EPOCH) / _DAY).to_numpy(np.float64, na_value=np.nan)
    if column.dtype.kind == "m":
        return (pd.TimedeltaIndex(column) / _DAY).to_numpy(np.float64, na_value=np.nan)
    if isinstance(column.dtype, np.dtype):
        return np.asarray(column.array)
    return column.to_numpy(np.float64, na_value=np.nan)


def to_category_codes(column: pd.Series[Any]) -> CategoryCodes:
    """Factorise `column`, with `format_level` for the labels."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, uniques = column.cat.codes.to_numpy(), column.cat.categories
    else:
        is_object = types.is_object_dtype(column.dtype)  # such cells may be unhashable, as lists are
        codes, uniques = pd.factorize(column.map(format_level, na_action="ignore") if is_object else column)
    return CategoryCodes(codes, [format_level(value) for value in uniques.tolist()])


def format_level(value: object) -> str:
    """Return the level name of `value`. 2, 2.0 and "2" have the same name."""
    is_integer = isinstance(value, float) and value.is_integer() and abs(value) < 1e16
    return f"{value:.0f}" if is_integer else str(value)


def build_chunk(frame: pd.DataFrame, start: int, row_numbers: IntArray | None = None) -> Chunk:
    """Convert `frame`, whose first row is at position `start`. `row_numbers` defaults to the positions."""
    positions = range(start, start + len(frame))
    columns = {str(name): to_column_values(column) for name, column in frame.items()}
    return Chunk(columns, positions, positions if row_numbers is None else row_numbers)
