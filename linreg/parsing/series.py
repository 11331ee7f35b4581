"""Cell parsing for a pandas Series, by the same rules as for a column of a file."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from linreg.core.arrays import BoolArray, FloatArray
from linreg.parsing.cells import Cells, build_cells, to_text_array
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.conversion import convert_to_dates, convert_to_numbers
from linreg.parsing.dates import DATE_TYPE
from linreg.parsing.format_inference import ColumnContext, infer_formats
from linreg.parsing.options import ColumnOptions


def parse_number_series(series: pd.Series[Any], training_format: ColumnFormat | None = None) -> FloatArray:
    """Parse `series` as floats, with NaN where a cell is missing or unreadable.

    `training_format` is the format of the column in the training data, if it is known.
    """
    if series.dtype.kind == "m":
        unit = training_format.time_unit if training_format else None
        durations = pd.TimedeltaIndex(series) / pd.Timedelta(1, unit or "days")
        return durations.to_numpy(dtype=float, na_value=np.nan)
    if series.dtype.kind in "fiub":
        cells = Cells(series.to_numpy(dtype=float, na_value=np.nan))
        return convert_to_numbers(cells, training_format or ColumnFormat())
    return convert_to_numbers(*_infer_series_format(series, "number", training_format))


def find_missing_code_cells(series: pd.Series[Any], training_format: ColumnFormat | None) -> BoolArray:
    """Return a mask of the cells of `series` that hold a missing-value code of `training_format`."""
    if not training_format or not training_format.missing or training_format.kind != "number":
        return np.zeros(len(series), dtype=bool)
    has_number = ~np.isnan(parse_number_series(series, replace(training_format, missing=())))
    return has_number & np.isnan(parse_number_series(series, training_format))


def parse_date_series(series: pd.Series[Any], training_format: ColumnFormat | None = None) -> pd.Series[Any]:
    """Parse `series` as dates, with NaT where a cell is missing or unreadable.

    `training_format` is the format of the column in the training data, if it is known.
    """
    if series.dtype.kind == "M" and not isinstance(series.dtype, pd.ArrowDtype):
        if series.dt.tz and training_format and training_format.is_utc:
            series = series.dt.tz_convert("UTC")
        times: pd.Series[Any] = series.dt.tz_localize(None).astype(np.dtype(DATE_TYPE))
        return times
    dates = convert_to_dates(*_infer_series_format(series, "date", training_format))
    return pd.Series(dates, index=series.index, name=series.name)


def build_series_cells(series: pd.Series[Any]) -> Cells:
    """Convert `series` of any dtype to cells. Missing values become blank cells."""
    if series.dtype.kind in "fiu":
        return Cells(series.to_numpy(dtype=float, na_value=np.nan))
    if isinstance(series.dtype, pd.StringDtype):
        return Cells(texts=to_text_array(pa.array(series.array)))
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    return build_cells(["" if is_missing else value for value, is_missing in pairs])


def _infer_series_format(
    series: pd.Series[Any], kind: Literal["number", "date"], training_format: ColumnFormat | None
) -> tuple[Cells, ColumnFormat]:
    is_boolean = kind == "number" and training_format is not None and training_format.kind == "boolean"
    # Typed cells have no receipt that could report a swap.
    options = ColumnOptions(
        str(series.name), None if is_boolean else kind, rules=frozendict(swapped_dates=False)
    )
    column = ColumnContext(options, training_format)
    cells = build_series_cells(series).blank_markers(column.missing_markers)
    statistics = column.create_statistics()
    statistics.add_cells(cells)
    return cells, infer_formats([column], [statistics], separator=None)[0].format
