"""Validation of the row numbers and the levels that a caller names. Each costs a pass."""

import operator
from functools import partial

import numpy as np

from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message, PluralMessage
from linreg.design.filters import LevelFilter, RowFilter
from linreg.design.levels import match_level, sort_levels
from linreg.design.spec import ModelSpec
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk, to_index_array


def require_rows_exist(spec: ModelSpec, source: Source) -> None:
    """Raise LinregError unless `source` has every row in `spec.without_rows`."""
    find_rows = partial(_find_row_numbers, spec.without_rows)
    job = MapReduceJob(Message("Finding rows"), [spec.target], find_rows, operator.or_, 1)
    if absent := sorted(set(spec.without_rows) - source.run_job(job)):
        raise LinregError(
            PluralMessage(
                "Row {rows} cannot be set aside: no row of data in {table} has that number. "
                "Use the row numbers of the file, or the index of a DataFrame.",
                "Rows {rows} cannot be set aside: no row of data in {table} has that number. "
                "Use the row numbers of the file, or the index of a DataFrame.",
                count=len(absent),
                rows=format_list(absent),
                table=source.name,
            )
        )


def match_filter_levels(row_filter: RowFilter, source: Source) -> RowFilter:
    """Return `row_filter` with its levels spelled as in `source`. Raise LinregError if one is absent."""
    if not isinstance(row_filter, LevelFilter):
        return row_filter
    levels = find_levels(source, row_filter.column)
    return LevelFilter(
        row_filter.column, [match_level(row_filter.column, label, levels) for label in row_filter.levels]
    )


def find_levels(source: Source, column: str) -> list[str]:
    """Return the sorted labels of `column` in all rows of `source`."""
    job = MapReduceJob(Message("Finding levels"), [column], partial(_find_labels, column), operator.or_, 1)
    return sort_levels(source.run_job(job))


def _find_row_numbers(row_numbers: tuple[int, ...], chunk: Chunk) -> set[int]:
    return set(np.intersect1d(to_index_array(chunk.row_numbers), row_numbers).tolist())


def _find_labels(column: str, chunk: Chunk) -> set[str]:
    category = chunk.get_codes(column)
    return {category.labels[code] for code in np.unique(category.codes).tolist() if code >= 0}
