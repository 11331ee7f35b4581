"""Writing of single worksheet cells, such that text is never interpreted as a formula, link or markup."""

import math
from collections.abc import Iterable
from datetime import date, datetime, time
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
lazy from xlsxwriter import Workbook
lazy from xlsxwriter.format import Format
lazy from xlsxwriter.utility import quote_sheetname
lazy from xlsxwriter.worksheet import Worksheet

from linreg.core.formatting import measure_width
from linreg.storage.output_kinds import LIVE_WORKBOOK_SHEETS

# The properties of an XlsxWriter format. XlsxWriter reads them with `items()`.
type Style = frozendict[str, object]

HEADER_STYLE: Style = frozendict(bold=True, bottom=1, bg_color="#EEF1F5")
TITLE_STYLE: Style = frozendict(bold=True, font_size=15)
DATE_FORMAT = "yyyy-mm-dd"
TIMESTAMP_FORMAT = "yyyy-mm-dd hh:mm:ss"
PERCENT_FORMAT = "0.00%"

_LINE_HEIGHT = 15
_MAX_ROW_HEIGHT = 409  # Excel's limit, in points
_MIN_DATETIME = datetime(1900, 3, 1)  # Excel's calendar is wrong before this


def write_cell(sheet: Worksheet, row: int, column: int, value: Any, style: Format | None = None) -> None:
    """Write one cell. XlsxWriter's `write` would convert text to formulas and links.

    Args:
        sheet: The worksheet.
        row: The zero-based row index.
        column: The zero-based column index.
        value: Any value. One for which Excel has no type, such as a Message, is written as `str(value)`.
        style: The cell's format.
    """
    if isinstance(value, str):
        value = value.encode(errors="replace").decode()  # a file name may contain surrogates
        if value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter writes such a string as markup, unless it is split into fragments.
            sheet.write_rich_string(row, column, "<", "r", value[2:], *filter(None, [style]))
        elif value or style:
            sheet.write_string(row, column, value, style)
    elif isinstance(value, float) and math.isfinite(value):
        sheet.write_number(row, column, value, style)
    elif pd.isna(value) is True:
        sheet.write_blank(row, column, None, style)
    elif isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, bool(value), style)
    elif isinstance(value, Real) and abs(float(value)) < (1e15 if isinstance(value, Integral) else math.inf):
        sheet.write_number(row, column, value, style)  # Excel would round a longer ID, so that stays text
    elif isinstance(value, date) and (timestamp := _to_naive_datetime(value)) >= _MIN_DATETIME:
        sheet.write_datetime(row, column, timestamp, style)
    else:
        write_cell(sheet, row, column, str(value), style)


def write_paragraph(
    workbook: Workbook, sheet: Worksheet, row: int, last_column: int, text: object, line_length: int
) -> None:
    """Write `text` across `row` of `sheet` up to `last_column`, in lines of `line_length` characters."""
    style, paragraph = workbook.add_format({"text_wrap": True, "valign": "top"}), str(text)
    sheet.merge_range(row, 0, row, last_column, None, style)
    write_cell(sheet, row, 0, paragraph, style)
    # Excel does not fit the height of a row to a merged cell.
    line_count = measure_width(paragraph) // line_length + 1
    sheet.set_row(row, min(_LINE_HEIGHT * line_count + 3, _MAX_ROW_HEIGHT))


def compute_column_width(values: Iterable[object], min_width: int = 12, max_width: int = 60) -> int:
    """Return the width in characters that fits all `values`, from `min_width` to `max_width`."""
    return min(max([min_width, *(measure_width(value) + 2 for value in values)]), max_width)


def get_sheet_prefix(sheet_key: str) -> str:
    """Return the start of an address on the live workbook's sheet `sheet_key`, such as "Predict!"."""
    return f"{quote_sheetname(str(LIVE_WORKBOOK_SHEETS[sheet_key]))}!"


def _to_naive_datetime(value: date) -> datetime:
    return value.replace(tzinfo=None) if isinstance(value, datetime) else datetime.combine(value, time())
