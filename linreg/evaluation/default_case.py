"""The case that the prediction fields show until the user edits them."""

import math
from collections.abc import Sequence

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.design.filters import RowFilter, compute_filter_mask
from linreg.sources.base import Source
from linreg.sources.chunk import CategoryCodes, Chunk

_MAX_INDEPENDENT_COLUMNS = 7  # six inputs and the target
_NEIGHBOUR_COUNT = 10
_MAX_DECIMALS = 10
_MAX_DISCRETE_VALUES = 20


def compute_default_case(
    source: Source, filters: Sequence[RowFilter] = (), allows_missing: bool = False
) -> dict[str, float | str]:
    """Return a central value for each non-empty column of `source`: its median or its mode.

    A combination of many medians is unlike any real row, so a wide table uses the average of the rows
    nearest to them. It never uses one row, because the case is saved in projects that exclude the data.

    Args:
        source: The table.
        filters: Only the rows that pass them count.
        allows_missing: Whether a column that is mostly missing gets an empty string. Otherwise complete
            rows are preferred, since a fit uses only those.
    """
    chunk, unsuitable_columns = source.sample_rows(list(source.kinds)), source.get_unsuitable_inputs()
    chunk = chunk[np.flatnonzero(compute_filter_mask(filters, chunk))]
    case: dict[str, float | str] = {}
    distances, missing_counts = np.zeros(len(chunk)), np.zeros(len(chunk))
    for name, column in chunk.columns.items():
        is_present = _find_present_values(chunk, name)
        if not is_present.any():
            continue
        if allows_missing and is_present.mean() < 0.5:
            case[name], deviations = "", 1.0 * is_present
        elif isinstance(column, CategoryCodes):
            mode = int(np.bincount(column.codes[is_present]).argmax())
            case[name], deviations = column.labels[mode], 1.0 * (column.codes != mode)
        else:
            values = chunk.get_floats(name)
            lower, median, upper = np.quantile(values[is_present], [0.1, 0.5, 0.9], method="lower").tolist()
            case[name] = min(max(_round_median(median, upper - lower), lower), upper)
            with np.errstate(all="ignore"):
                deviations = 2 * np.abs(values - median) / (upper - lower or np.ptp(values[is_present]) or 1)
        if name not in unsuitable_columns:
            distances += np.where(is_present, np.minimum(deviations, 100), 0) ** 2
            missing_counts += is_present if case[name] == "" else ~is_present
    if len(case.keys() - unsuitable_columns.keys()) > _MAX_INDEPENDENT_COLUMNS:
        nearest_indices = np.lexsort((distances, missing_counts))[:_NEIGHBOUR_COUNT]
        averages = _average_rows(chunk, nearest_indices)
        case |= {name: value for name, value in averages.items() if case[name] != ""}
    for name, value in case.items():
        if source.kinds[name] == "date" and not isinstance(value, str):
            case[name] = _round_to_hour(value, chunk.get_floats(name))
    return case


def _find_present_values(chunk: Chunk, name: str) -> BoolArray:
    column = chunk.columns[name]
    return column.codes >= 0 if isinstance(column, CategoryCodes) else np.isfinite(chunk.get_floats(name))


def _round_to_hour(days: float, column: FloatArray) -> float:
    """Keep `days` exact if `column` spans too short a time for that."""
    return round(days * 24) / 24 if np.nanmax(column) - np.nanmin(column) > 1 else days


def _average_rows(chunk: Chunk, indices: IntArray) -> dict[str, float | str]:
    """Return each column's mode, or its mean at the precision of its values, over the rows at `indices`."""
    averages: dict[str, float | str] = {}
    for name, column in chunk.columns.items():
        if isinstance(column, CategoryCodes):
            codes = column.codes[indices]
            if (codes >= 0).any():
                averages[name] = column.labels[int(np.bincount(codes[codes >= 0]).argmax())]
            continue
        values = [value for value in chunk.get_floats(name)[indices].tolist() if math.isfinite(value)]
        if not values:
            continue
        mean = math.fsum(value / len(values) for value in values)
        distinct_values = np.unique(chunk.get_floats(name))
        if len(distinct_values) <= _MAX_DISCRETE_VALUES:  # such as codes, between which nothing exists
            averages[name] = float(distinct_values[np.nanargmin(np.abs(distinct_values - mean))])
        else:
            exact_digits = (d for d in range(_MAX_DECIMALS) if all(round(v, d) == v for v in values))
            digits = next(exact_digits, None)
            averages[name] = mean if digits is None else round(mean, digits)
    return averages


def _round_median(median: float, spread: float) -> float:
    """Keep three significant digits of `median` and of `spread`. An integer stays exact."""
    if median.is_integer() or not spread:
        return median
    return round(median, max(2 - math.floor(math.log10(min(abs(median), spread))), 0))
