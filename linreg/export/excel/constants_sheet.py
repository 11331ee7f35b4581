"""The live workbook's sheet of constants.

Text never enters a formula. It is written to a cell of this sheet, to which the formula refers.
"""

from collections.abc import Hashable, Sequence

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_range_abs
from xlsxwriter.worksheet import Worksheet

from linreg.core.messages import Message, Text
from linreg.export.excel.cells import get_sheet_prefix, write_cell

_LABEL_COLUMN_WIDTH = 40


class ConstantsSheet:
    """Appends labelled constants to a worksheet, and returns their absolute addresses.

    Args:
        sheet: An empty worksheet.
        percent_style: The format of `percent_cell`, with which formulas compare the format of an input.
    """

    def __init__(self, sheet: Worksheet, percent_style: Format) -> None:
        self._sheet, self._row_count = sheet, 0
        self._addresses: dict[Hashable, str] = {}
        self.percent_cell = self.add_value(Message("A cell with a percent format"), 1)
        sheet.write_number(0, 1, 1, percent_style)
        sheet.set_column(0, 0, _LABEL_COLUMN_WIDTH)

    def add_rows(self, label: Text, *rows: Sequence[float | Text]) -> str:
        """Write `label` and, to its right, `rows` of equal length, once. Return their address."""
        key = (label, *map(tuple, rows))
        if key not in self._addresses:
            self._addresses[key] = self._write_rows(label, rows)
        return self._addresses[key]

    def _write_rows(self, label: Text, rows: Sequence[Sequence[float | Text]]) -> str:
        first_row = self._row_count
        write_cell(self._sheet, first_row, 0, label)
        for row, values in enumerate(rows, first_row):
            for column, value in enumerate(values, 1):
                write_cell(self._sheet, row, column, value)
        self._row_count += len(rows)
        return f"{get_sheet_prefix('numbers')}{xl_range_abs(first_row, 1, self._row_count - 1, len(rows[0]))}"

    def add_value(self, label: Text, value: float | Text) -> str:
        """Write `label` and, to its right, `value`. Return the address of the value."""
        return self.add_rows(label, [value])
