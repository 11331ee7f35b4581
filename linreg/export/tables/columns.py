"""Lossless conversion of a pandas column to Arrow values or to text."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linreg.core.arrays import IntArray

TEXT = pa.large_string()

_MAX_EXACT_INTEGER = 2.0**53
_MAX_INT64 = 2.0**63


def is_text(array: pa.Array) -> bool:
    """Return whether `array` has a string type."""
    return array.type in (pa.string(), TEXT, pa.string_view())


def concatenate_texts(*parts: pa.Array | str) -> pa.Array:
    """Concatenate `parts` element-wise. A null in any part gives null."""
    arguments = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*arguments)


def join_texts(texts: pa.Array) -> pa.Buffer:
    """Return one UTF-8 buffer that holds all `texts`."""
    return _join_with_separator(texts, "")[0].as_buffer()


def are_all_matches(texts: pa.Array, pattern: str) -> bool:
    """Return whether each of `texts` is null or fully matches `pattern`, which matches no line break.

    One search of the joined texts is several times faster than a search of each.
    """
    texts = texts.drop_null()
    lines = _join_with_separator(texts, "\n")
    return not len(texts) or bool(
        pc.match_substring_regex(lines, rf"^(?:{pattern})(?:\n(?:{pattern}))*$").true_count
        and np.count_nonzero(np.frombuffer(lines[0].as_buffer(), np.uint8) == ord("\n")) < len(texts)
    )


def _join_with_separator(texts: pa.Array, separator: str) -> pa.Array:
    lists = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    return pc.binary_join(lists, pa.scalar(separator, TEXT))


def split_by_type(column: pd.Series[Any]) -> Iterator[tuple[IntArray, pa.Array]]:
    """Yield the row indices and the array of each type in `column`. Only an object column has several."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = column.cat.categories.array
        values = pd.array(values.to_numpy()) if values.dtype.kind in "iub" else values  # nullable
        column = pd.Series(values.take(column.cat.codes.to_numpy(), allow_fill=True))
    if column.dtype != object:
        yield np.arange(len(column)), _convert_values(column)
        return
    cells = column.to_numpy()
    groups = defaultdict(list)
    for index in np.flatnonzero(column.notna()).tolist():
        groups[type(cells[index]), getattr(cells[index], "tzinfo", None)].append(index)
    for indices in groups.values():
        yield np.array(indices), _convert_values(cells[indices])


def merge_texts(parts: list[tuple[IntArray, pa.Array]], row_count: int) -> pa.Array:
    """Merge text `parts` from `split_by_type` into `row_count` rows. A row that is in no part is null."""
    if len(parts) == 1 and len(parts[0][0]) == row_count:
        return parts[0][1]
    if not parts:
        return pa.nulls(row_count, TEXT)
    order = np.full(row_count, -1)
    indices = np.concatenate([indices for indices, _ in parts])
    order[indices] = np.arange(len(indices))
    return pa.concat_arrays([texts for _, texts in parts]).take(pa.array(order, mask=order < 0))


def convert_column(column: pd.Series[Any], infer_objects: bool) -> pa.Array:
    """Return `column` as one array. Objects become text, unless `infer_objects` and they share a type."""
    parts = list(split_by_type(column))
    if column.dtype != object:
        array = parts[0][1] if len(parts) == 1 and len(parts[0][1]) == len(column) else None
    else:
        array = _infer_objects(column, [array.type for _, array in parts]) if infer_objects else None
    if array is None:
        return merge_texts([(indices, format_values(array)) for indices, array in parts], len(column))
    return array


def format_values(array: pa.Array) -> pa.Array:
    """Return each value of `array` as text that parses to the same value."""
    if pa.types.is_floating(array.type):
        # Arrow would write a barcode as 4.006381333931e+12.
        values = array.to_numpy(zero_copy_only=False).astype(float)
        is_long = (np.abs(values) >= 1e9) & (np.abs(values) < _MAX_INT64)
        texts = pc.if_else(np.isnan(values), None, array.cast(TEXT))
        if not is_long.any():
            return texts
        is_integer = is_long & (values == np.trunc(values))
        digits = pa.array(np.where(is_integer, values, 0).astype(np.int64)).cast(TEXT)
        fractions = pa.array(map(repr, values[is_long & ~is_integer].tolist()), TEXT)
        return pc.replace_with_mask(pc.if_else(is_integer, digits, texts), is_long & ~is_integer, fractions)
    if pa.types.is_boolean(array.type):
        return pc.utf8_upper(array.cast(TEXT))
    if pa.types.is_duration(array.type):
        return pa.array(array.to_pandas().astype("str"), TEXT)
    if pa.types.is_timestamp(array.type) or pa.types.is_time(array.type):
        # Excel does not parse a time that has six decimals.
        texts = pc.replace_substring_regex(array.cast(TEXT), r"\.0+(Z?|[-+]\d{4})$", r"\1")
        return pc.replace_substring_regex(texts, " 00:00:00$", "")
    if pa.types.is_decimal(array.type):
        return pa.array([None if value is None else f"{value:f}" for value in array.to_pylist()], TEXT)
    return array.cast(TEXT)


def _convert_values(values: pd.Series[Any] | NDArray[np.object_]) -> pa.Array:
    """Convert `values` of one type. A type that no output format has, such as a list, becomes text."""
    with suppress(pa.ArrowException, OverflowError, TypeError, ValueError):
        array = pa.array(values, from_pandas=True)
        array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
        if is_text(array) or pa.types.is_null(array.type):
            return array.cast(TEXT)
        if pa.types.is_primitive(array.type) or pa.types.is_decimal(array.type):
            return array
    texts = [None if pd.isna(value) is True else str(value) for value in values]
    return pa.array([text and text.encode(errors="replace").decode() for text in texts], TEXT)


def _infer_objects(column: pd.Series[Any], types: list[pa.DataType]) -> pa.Array | None:
    """Return `column` with one type that covers all its `types`, or None if there is none."""
    cells = column.where(column.notna(), None).to_numpy()
    if types and all(
        pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type) for arrow_type in types
    ):
        values = cells.astype(float)
        non_missing = values[~np.isnan(values)]
        if (np.abs(non_missing) < _MAX_EXACT_INTEGER).all():
            # A workbook stores every number as a float, IDs and counts too.
            array = pa.array(values, from_pandas=True)
            return array.cast(pa.int64()) if (non_missing == np.trunc(non_missing)).all() else array
    if set(types) == {pa.date32(), pa.timestamp("us")}:  # a workbook gives a date for a time at midnight
        timestamps = [datetime(*cell.timetuple()[:3]) if type(cell) is date else cell for cell in cells]
        return pa.array(timestamps, pa.timestamp("us"))
    return _convert_values(cells) if len(types) == 1 else None
