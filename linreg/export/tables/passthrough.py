"""The rows of a prediction file: the user's cells as they were given, then the predictions."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from linreg.core.arrays import IntArray
from linreg.export.tables.columns import convert_column, format_values
from linreg.export.tables.text_types import TextTypes, infer_text_types
from linreg.io.original_cells import OriginalCells
from linreg.io.scan import Scan
from linreg.io.table import Table
from linreg.model.model import Model
from linreg.model.prediction.predict import predict_chunks, to_case_frame
from linreg.parsing import cells
from linreg.parsing.column_format import ColumnFormat
from linreg.sources.factory import DaskFrame, Data, is_dask_frame

# Programs read these from prediction files, so they are never translated.
_ROW_NUMBER_COLUMN = "Row"
_AVERAGE_RANGE_KIND = "average of such cases"
_CASE_RANGE_KIND = "one new case"
_MEDIAN_CASE_RANGE_KIND = "one new case; typical (median) prediction"


@dataclass(frozen=True)
class PredictedChunk:
    """Consecutive cases and their predictions.

    Attributes:
        read_original_rows: Returns the cells as given. Deferred, because the terminal does not need them.
        parsed_rows: The parsed values of the cases.
        predictions: The result of `Model.predict` for them.
    """

    read_original_rows: Callable[[], pd.DataFrame]
    parsed_rows: pd.DataFrame
    predictions: pd.DataFrame


class FrameCases:
    """Cases in memory.

    Args:
        data: Anything that converts to a DataFrame.
        text_formats: The format of each column that holds unparsed text.
    """

    def __init__(self, data: Data, text_formats: Mapping[str, ColumnFormat] | None = None) -> None:
        self._data = to_case_frame(data)
        self._text_formats = {
            name: column_format
            for name, column_format in (text_formats or {}).items()
            if name in self._data and isinstance(self._data[name].dtype, pd.StringDtype)
        }
        self.row_count = len(self._data)

    def infer_text_types(self) -> TextTypes:
        """Return the output types of the columns that hold unparsed text."""
        return infer_text_types([self._data], self._text_formats)

    def predict_chunks(self, model: Model, level: float, average: bool) -> Iterator[PredictedChunk]:
        """Yield the cases in chunks, each with its result of `model.predict` at `level` and `average`."""
        rows = reset_named_index(self._data)
        yield PredictedChunk(partial(rows.copy, deep=False), rows, model.predict(self._data, level, average))


class DaskCases:
    """Cases from the Dask frame `data`, whose partitions are computed one at a time."""

    row_count = None

    def __init__(self, data: DaskFrame) -> None:
        self._data = data

    def infer_text_types(self) -> TextTypes:
        """Return no types, because a Dask frame's columns keep theirs."""
        return infer_text_types([], {})

    def predict_chunks(self, model: Model, level: float, average: bool) -> Iterator[PredictedChunk]:
        """Yield each partition, with its result of `model.predict` at `level` and `average`."""
        for partition in self._data.partitions:
            yield from FrameCases(partition.compute()).predict_chunks(model, level, average)


class FileCases:
    """Cases from a `Table` or a `Scan`, whose file is read again for its original cells.

    Args:
        data: The cases.
        predictions: The predictions for a `Table`, if the caller has computed them already.
    """

    def __init__(self, data: Table | Scan, predictions: pd.DataFrame | None = None) -> None:
        self._data, self._predictions = data, predictions
        self.row_count: int | None = data.row_count if isinstance(data, Scan) else len(data.frame)

    @cached_property
    def _cells(self) -> OriginalCells:
        return OriginalCells(self._data)

    def infer_text_types(self) -> TextTypes:
        """Return the output types of the columns that hold unparsed text."""
        formats = {
            self._cells.header_names[name]: column_format
            for name, column_format in self._cells.text_formats.items()
        }
        self._cells.expect_second_pass()
        return infer_text_types(map(self._read_rows, self._iterate_indices()), formats)

    def predict_chunks(self, model: Model, level: float, average: bool) -> Iterator[PredictedChunk]:
        """Yield the cases in chunks, each with its result of `model.predict` at `level` and `average`."""
        if isinstance(data := self._data, Scan):
            for rows, predictions in predict_chunks(model, data, level, average):
                yield PredictedChunk(partial(self._read_rows, rows.index.to_numpy()), rows, predictions)
            return
        predictions = model.predict(data, level, average) if self._predictions is None else self._predictions
        for indices in self._iterate_indices():
            rows = data.frame.iloc[indices].set_axis(data.row_numbers[indices])
            yield PredictedChunk(partial(self._read_rows, indices), rows, predictions.iloc[indices])

    def _read_rows(self, indices: IntArray) -> pd.DataFrame:
        return self._cells.read_rows(indices).rename(columns=self._cells.header_names)

    def _iterate_indices(self) -> Iterator[IntArray]:
        if isinstance(data := self._data, Scan):
            yield from (frame.index.to_numpy() for frame in data.chunks([]))
            return
        row_count = len(data.frame)
        # A sheet is already in memory. As a single chunk, it gets one type for each column.
        is_text_file = data.layout.separator is not None
        chunk_row_count = max(
            cells.MAX_BLOCK_CELLS // max(data.frame.shape[1], 1) if is_text_file else row_count, 1
        )
        for start in range(0, max(row_count, 1), chunk_row_count):
            yield np.arange(start, min(start + chunk_row_count, row_count))


type Cases = FrameCases | DaskCases | FileCases


def open_cases(data: Data) -> Cases:
    """Return the cases of `data`, with access to their original cells."""
    if isinstance(data, Table | Scan):
        return FileCases(data)
    return DaskCases(data) if is_dask_frame(data) else FrameCases(data)


class BlankTargetCases(FrameCases):
    """The rows of a table whose target is blank, with their row numbers and without the target column.

    Args:
        table: The training table.
        target: The name of its target column.
        parsed_rows: The parsed values of those rows.
    """

    def __init__(self, table: Table, target: str, parsed_rows: pd.DataFrame) -> None:
        original = OriginalCells(table)
        indices = np.flatnonzero(table.frame[target].isna())
        rows = original.read_rows(indices).drop(columns=target)
        if _ROW_NUMBER_COLUMN not in rows:
            rows.insert(0, _ROW_NUMBER_COLUMN, table.row_numbers[indices])
        super().__init__(rows, original.text_formats)
        self._parsed_rows = parsed_rows

    def format_rows(self, row_count: int) -> pd.DataFrame:
        """Return the first `row_count` rows, with each original cell as text."""
        columns = self._data.head(row_count).items()
        return pd.DataFrame(
            {name: pd.array(format_values(convert_column(column, False)), "str") for name, column in columns}
        )

    def predict_chunks(self, model: Model, level: float, average: bool) -> Iterator[PredictedChunk]:
        """Yield the cases in chunks, each with its result of `model.predict` at `level` and `average`."""
        predictions = model.predict(self._parsed_rows, level, average)
        yield PredictedChunk(lambda: self._data, self._parsed_rows, predictions)


def reset_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with its index as leading columns, if the index has a name."""
    return frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame


def add_range_columns(predictions: pd.DataFrame, model: Model, level: float, average: bool) -> pd.DataFrame:
    """Return the `predictions` of `model` with columns that record `level` and `average`.

    They are repeated in every row, because CSV has no metadata.
    """
    if average:
        kind = _AVERAGE_RANGE_KIND
    else:
        kind = _MEDIAN_CASE_RANGE_KIND if model.spec.is_target_transformed else _CASE_RANGE_KIND
    kinds = pd.Categorical.from_codes(np.zeros(len(predictions), np.int8), pd.Index([kind]))
    return predictions.assign(range_level=level, range_kind=kinds)
