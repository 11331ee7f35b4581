"""Conversions between a number and the text of a field."""

import math
from dataclasses import replace

import pandas as pd

from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_number_series
from linreg.parsing.tokens import FULL_WIDTH_TO_ASCII

# With a Chinese input method, the point key types an ideographic full stop.
_TYPED_TO_ASCII = FULL_WIDTH_TO_ASCII | {ord("。"): ord(".")}


def normalise_number_text(text: str) -> str:
    """Replace the full-width digits and punctuation in the typed `text` with ASCII."""
    return text.translate(_TYPED_TO_ASCII)


def parse_number(text: str, column_format: ColumnFormat | None = None) -> float:
    """Return NaN for blank or invalid `text`. The decimal mark of `column_format` decides "1,650"."""
    column_format = column_format or ColumnFormat()
    cell = pd.Series([normalise_number_text(text)], dtype="str")
    for decimal in (column_format.decimal, "," if column_format.decimal == "." else "."):
        value = float(parse_number_series(cell, replace(column_format, decimal=decimal))[0])
        if math.isfinite(value):
            return value
    return math.nan


def format_field_number(value: float, decimal: str = ".") -> str:
    """Return the shortest text with the `decimal` mark that `parse_number` maps back to `value`."""
    return str(value).removesuffix(".0").replace(".", decimal)
