"""Encoding of a column as the XML of worksheet cells. Text never becomes a formula or a link."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.export.excel.cells import DATE_FORMAT, TIMESTAMP_FORMAT
from linreg.export.excel.number_formats import (
    GENERAL_FORMAT,
    MAX_EXCEL_DIGITS,
    build_date_format,
    build_number_format,
)
from linreg.export.tables.columns import (
    TEXT,
    concatenate_texts,
    format_values,
    is_text,
    merge_texts,
    split_by_type,
)
from linreg.parsing.cells import Cells, to_text_array
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.conversion import convert_to_dates, convert_to_numbers

HEADING_STYLE = 1
MAX_CELL_CHARACTERS = 32_767
EXCEL_LIMIT_ADVICE = Message("Write CSV or Parquet instead.")

_MAX_CUSTOM_FORMATS = 200  # Excel cannot open a workbook with many more
_SERIAL_EPOCH = np.datetime64("1899-12-30", "us")
_SERIAL_RANGE = (61, 2_958_466)  # 1900-03-01, before which Excel's calendar is wrong, to the year 9999
_ONE_DAY = np.timedelta64(1, "D")
_TIME_FORMAT, _DURATION_FORMAT = "hh:mm:ss", "[h]:mm:ss"
# The characters that XML forbids, and an underscore that would start one of their escapes.
_FORBIDDEN_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ESCAPE_SUFFIX = "x[0-9A-Fa-f]{4}_"


class CellEncoder:
    """Encodes the XML that follows the `r` attribute of each cell, and collects the number formats used."""

    def __init__(self) -> None:
        self.number_formats = [DATE_FORMAT, TIMESTAMP_FORMAT, _TIME_FORMAT, _DURATION_FORMAT, "0", "0.00"]

    def encode_column(self, column: pd.Series[Any], text_format: ColumnFormat | None) -> pa.Array:
        """Return the XML of each cell of `column`, or null for a blank one.

        Text that `text_format` parses as a number or a date is stored as one.
        """
        parts = [
            (indices, self._encode_array(array, text_format)) for indices, array in split_by_type(column)
        ]
        return merge_texts(parts, len(column))

    def _get_style(self, number_format: str | None) -> int:
        """Return the index in the workbook's styles, or -1 if the cell must stay text."""
        if number_format == GENERAL_FORMAT:
            return 0
        if number_format not in self.number_formats:
            if number_format is None or len(self.number_formats) >= _MAX_CUSTOM_FORMATS:
                return -1
            self.number_formats.append(number_format)
        return HEADING_STYLE + 1 + self.number_formats.index(number_format)

    def _encode_array(self, array: pa.Array, text_format: ColumnFormat | None) -> pa.Array:
        arrow_type = array.type
        if is_text(array):
            return self._encode_parsed(array, text_format) if text_format else encode_texts(array)
        if pa.types.is_boolean(arrow_type):
            return concatenate_texts(' t="b"><v>', array.cast(pa.int8()).cast(TEXT), "</v></c>")
        if pa.types.is_decimal(arrow_type):
            return self._encode_parsed(format_values(array), ColumnFormat(), MAX_EXCEL_DIGITS)
        if pa.types.is_temporal(arrow_type):
            return self._encode_temporal(array)
        if pa.types.is_floating(arrow_type) and arrow_type != pa.float64():
            array = array.cast(TEXT).cast(pa.float64())  # a float32 0.1 is not 0.10000000149
        values = array.to_numpy(zero_copy_only=False).astype(float)
        if pa.types.is_integer(arrow_type) and (np.abs(values) >= 10**MAX_EXCEL_DIGITS).any():
            return encode_texts(array.cast(TEXT))  # Excel would round these IDs
        is_long = (np.abs(values) >= 1e11) & (np.abs(values) < 1e21)  # General would show 4.00638E+12
        long_styles = np.where(values == np.trunc(values), self._get_style("0"), self._get_style("0.00"))
        return _encode_numbers(values, np.where(is_long, long_styles, 0), array)

    def _encode_temporal(self, array: pa.Array) -> pa.Array:
        if pa.types.is_time(array.type):
            days = array.cast(pa.time64("ns")).cast(pa.int64()).to_numpy(zero_copy_only=False) / 86_400e9
            return _encode_numbers(days, self._get_style(_TIME_FORMAT), array)
        if pa.types.is_duration(array.type):
            days = array.to_numpy(zero_copy_only=False) / _ONE_DAY
            return _encode_numbers(np.where(days < 0, np.nan, days), self._get_style(_DURATION_FORMAT), array)
        if getattr(array.type, "tz", None):
            array = pc.local_timestamp(array)
        days = _to_serial_days(array.to_numpy(zero_copy_only=False))
        style = self._get_style(TIMESTAMP_FORMAT if (days % 1 > 0).any() else DATE_FORMAT)
        return _encode_numbers(days, style, pc.replace_substring_regex(array.cast(TEXT), r"\.0+$", ""))

    def _encode_parsed(
        self, texts: pa.Array, column_format: ColumnFormat, max_digits: int | None = None
    ) -> pa.Array:
        cells, column_format = Cells(texts=to_text_array(texts)), replace(column_format, missing=())
        token_groups = cells.token_groups
        build_format = build_date_format if column_format.kind == "date" else build_number_format
        codes = [
            build_format(text, token, column_format)
            for text, token in zip(token_groups.texts, token_groups.tokens, strict=True)
        ]
        if column_format.kind == "date":
            values = _to_serial_days(convert_to_dates(cells, column_format))
            codes = [DATE_FORMAT if column_format.date_pattern else code for code in codes]
        else:
            values = convert_to_numbers(cells, column_format)
            is_percent = token_groups.build_mask(lambda token: "%" in token.unit) & np.isfinite(values)
            # Rounded through text, because 1.1 / 100 is 0.011000000000000001.
            values[is_percent] = [float(f"{value / 100:.15g}") for value in values[is_percent].tolist()]
        if max_digits:
            digits = pc.utf8_trim(pc.replace_substring_regex(cells.texts, r"\D", ""), "0")
            values[pc.utf8_length(digits).to_numpy() > max_digits] = np.nan
        styles = np.array([self._get_style(code) for code in codes])[token_groups.codes]
        return _encode_numbers(np.where(styles < 0, np.nan, values), styles, texts)


def encode_texts(texts: pa.Array, style: int = 0) -> pa.Array:
    """Return the XML of a text cell with the `style` index for each of `texts`, or null for an empty one."""
    if (length := pc.max(pc.utf8_length(texts)).as_py() or 0) > MAX_CELL_CHARACTERS:
        message = Message(
            "A cell has {length:,} characters, and an Excel cell holds at most {maximum:,}.",
            length=length,
            maximum=MAX_CELL_CHARACTERS,
        )
        raise LinregError(join_sentences([message, EXCEL_LIMIT_ADVICE]))
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        texts = pc.replace_substring(texts, character, entity)
    if pc.any(pc.match_substring_regex(texts, f"{_FORBIDDEN_CHARACTER}|_{_ESCAPE_SUFFIX}")).as_py():
        pattern = re.compile(f"{_FORBIDDEN_CHARACTER}|_(?={_ESCAPE_SUFFIX})")
        escaped = [
            text and pattern.sub(lambda match: f"_x{ord(match[0]):04X}_", text) for text in texts.to_pylist()
        ]
        texts = pa.array(escaped, TEXT)
    return concatenate_texts(
        f' s="{style}" t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>"
    )


def _encode_numbers(values: FloatArray, styles: int | NDArray[np.integer], fallback: pa.Array) -> pa.Array:
    """Where a value is not finite, the cell holds the element of `fallback` as text."""
    is_number = np.isfinite(values)
    style_texts = pa.array(np.broadcast_to(styles, len(values))).cast(TEXT)
    numbers = format_values(pa.array(values, mask=~is_number))
    cells = concatenate_texts(' s="', style_texts, '"><v>', numbers, "</v></c>")
    if cells.null_count == fallback.null_count:
        return cells
    return pc.replace_with_mask(cells, ~is_number, encode_texts(format_values(fallback.filter(~is_number))))


def _to_serial_days(timestamps: NDArray[np.datetime64]) -> FloatArray:
    days: FloatArray = (timestamps.astype("datetime64[us]") - _SERIAL_EPOCH) / _ONE_DAY
    days[(days < _SERIAL_RANGE[0]) | (days >= _SERIAL_RANGE[1])] = np.nan
    return days
