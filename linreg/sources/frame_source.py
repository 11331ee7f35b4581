"""Rows that are already in memory: a pandas DataFrame, or a Table."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from linreg.core.column_kinds import get_column_kind
from linreg.core.errors import LinregError
from linreg.core.messages import Message, Text
from linreg.core.table_names import TableName
from linreg.io.suitability import find_unsuitable_inputs
from linreg.io.table import Table, build_unsuitable_notes
from linreg.sources.base import SAMPLE_ROW_COUNT, MapReduceJob, Source
from linreg.sources.chunk import Chunk, ColumnValues, RowNumbers, select_indices, to_column_values
from linreg.sources.index_numbers import get_row_numbers
from linreg.sources.sampling import RUN_SAMPLE_ROW_COUNT, draw_run_positions
from linreg.sources.threads import run_on_threads


class FrameSource(Source):
    """The rows of a pandas `frame`. Each column is converted on first use, and cached."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = _normalise_columns(frame)
        self.name = TableName.FRAME
        self.row_count = len(frame)
        self.kinds = {str(name): get_column_kind(dtype) for name, dtype in self.frame.dtypes.items()}
        self.formats = {}
        self._row_numbers: RowNumbers = get_row_numbers(frame.index)
        self._unsuitable_reasons: dict[str, Text] = {}
        self._column_cache: dict[str, ColumnValues] = {}
        self._run_sample_cache: dict[str, ColumnValues] = {}
        self._series_cache: dict[str, pd.Series[Any]] = {}

    def _get_series(self, name: str) -> pd.Series[Any]:
        """pandas builds a new Series at each access, which would be a noticeable part of a fit."""
        if name not in self._series_cache:
            self._series_cache[name] = self.frame[name]
        return self._series_cache[name]

    def _get_chunk(self, columns: Sequence[str]) -> Chunk:
        for name in columns:
            if name not in self._column_cache:
                self._column_cache[name] = to_column_values(self._get_series(name))
        return Chunk(
            {name: self._column_cache[name] for name in columns}, range(self.row_count), self._row_numbers
        )

    def run_job[T](self, job: MapReduceJob[T]) -> T:
        return run_on_threads(job, self._get_chunk(job.columns), self.row_count)

    def read_head(self, columns: Sequence[str]) -> Chunk:
        return self._get_chunk(columns)[:SAMPLE_ROW_COUNT]

    def sample_rows(self, columns: Sequence[str]) -> Chunk:
        # An odd stride is less likely to coincide with a period in the data.
        return self._get_chunk(columns)[:: self.row_count // SAMPLE_ROW_COUNT | 1]

    def read_run_sample(self, columns: Sequence[str]) -> Chunk:
        if self.row_count <= RUN_SAMPLE_ROW_COUNT:
            return self._get_chunk(columns)
        positions = draw_run_positions(self.row_count)
        for name in set(columns) - self._run_sample_cache.keys():
            # Converting the whole of a column that no model reads could cost more than the fit.
            self._run_sample_cache[name] = (
                self._column_cache[name][positions]
                if name in self._column_cache
                else to_column_values(self._get_series(name).iloc[positions])
            )
        values = {name: self._run_sample_cache[name] for name in columns}
        return Chunk(values, positions, select_indices(self._row_numbers, positions))

    def get_unsuitable_inputs(self) -> Mapping[str, Text]:
        columns = {name: self._get_series(name) for name in self.kinds}
        self._unsuitable_reasons = {
            name: verdict.reason for name, verdict in find_unsuitable_inputs(columns).items()
        }
        return self._unsuitable_reasons

    def get_cautions(self, columns: Sequence[str]) -> Sequence[Text]:
        """List the unsuitable inputs that are not in `columns`, because a DataFrame has no receipt."""
        unused = {name: reason for name, reason in self._unsuitable_reasons.items() if name not in columns}
        return [note.message for note in build_unsuitable_notes(unused)]


class TableSource(FrameSource):
    """The rows of `table`, with its name, formats, row numbers and warnings."""

    def __init__(self, table: Table) -> None:
        super().__init__(table.frame)
        self.table = table
        self.name = table.name
        self.formats = table.formats
        self._row_numbers = table.row_numbers

    def get_unsuitable_inputs(self) -> Mapping[str, Text]:
        return self.table.unsuitable_reasons

    def get_cautions(self, columns: Sequence[str]) -> Sequence[Text]:
        return self.table.get_caution_messages(columns)


def _normalise_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with string column names, and with object columns of numbers or dates converted."""
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        duplicate_name = next(name for name in names if names.count(name) > 1)
        raise LinregError(
            Message("More than one column is named {name}. Give each its own name.", name=duplicate_name)
        )
    if names != list(frame.columns):
        frame = frame.set_axis(names, axis="columns")
    for name, dtype in zip(names, frame.dtypes, strict=True):
        if pd.api.types.is_object_dtype(dtype):
            frame = frame.copy(deep=False)
            frame[name] = _convert_object_column(frame[name])
    return frame


def _convert_object_column(column: pd.Series[Any]) -> pd.Series[Any]:
    inferred_type = pd.api.types.infer_dtype(column, skipna=True)
    if inferred_type in {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}:
        return column.where(column.notna(), float("nan")).astype(float)
    if inferred_type == "datetime":  # times in mixed zones keep their local clock
        column = column.map(lambda time: time.replace(tzinfo=None), na_action="ignore")
    return pd.to_datetime(column) if inferred_type in {"date", "datetime"} else column
