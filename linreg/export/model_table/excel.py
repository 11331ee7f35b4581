"""Tables as a workbook, with a sheet for each. A number is stored with all of its digits."""

import io
from collections.abc import Sequence

lazy from xlsxwriter import Workbook
lazy from xlsxwriter.worksheet import Worksheet

from linreg.core.messages import ContextMessage
from linreg.export.excel.cells import TITLE_STYLE, compute_column_width, write_cell, write_paragraph
from linreg.presentation.tables.document import (
    MIN_P_VALUE,
    SCIENTIFIC_DECIMALS,
    DocumentTable,
    NumberCell,
    Row,
)
from linreg.storage.output_kinds import mark_model_table

_SHEET_NAMES = (ContextMessage("sheet", "Models"), ContextMessage("sheet", "ANOVA"))
_HEADING_ROW = 1
_VALUE_COLUMN_WIDTH = 20


def serialize_excel(tables: Sequence[DocumentTable]) -> bytes:
    """Return an .xlsx file with `tables`."""
    stream = io.BytesIO()
    with Workbook(stream, {"in_memory": True}) as workbook:
        for name, table in zip(_SHEET_NAMES, tables, strict=False):
            _write_table(workbook, workbook.add_worksheet(str(name)), table)
    return mark_model_table(stream)


def _write_table(workbook: Workbook, sheet: Worksheet, table: DocumentTable) -> None:
    write_cell(sheet, 0, 0, table.title, workbook.add_format(TITLE_STYLE))
    _write_row(workbook, sheet, _HEADING_ROW, table.headings, {"bold": True, "top": 1, "bottom": 1})
    rows = [(row, row is group[-1]) for group in table.row_groups for row in group]
    for row_index, (row, is_last) in enumerate(rows, _HEADING_ROW + 1):
        _write_row(workbook, sheet, row_index, row, {"bottom": int(is_last)})
    label_width = compute_column_width((row[0] for row, _ in rows), min_width=24)
    last_column = len(table.headings) - 1
    line_length = label_width + _VALUE_COLUMN_WIDTH * last_column
    for row_index, note in enumerate(table.notes, _HEADING_ROW + len(rows) + 2):
        write_paragraph(workbook, sheet, row_index, last_column, note, line_length)
    sheet.set_column(0, 0, label_width)
    sheet.set_column(1, last_column, _VALUE_COLUMN_WIDTH)
    sheet.hide_gridlines(2)
    sheet.freeze_panes(_HEADING_ROW + 1, 0)
    sheet.repeat_rows(_HEADING_ROW)
    sheet.fit_to_pages(1, 0)


def _write_row(workbook: Workbook, sheet: Worksheet, row_index: int, row: Row, style: dict[str, int]) -> None:
    for column, cell in enumerate(row):
        properties: dict[str, object] = {**style, "align": "center" if column else "left"}
        if isinstance(cell, NumberCell):
            properties["num_format"] = _build_number_format(cell)
        value = cell.value if isinstance(cell, NumberCell) else str(cell)
        write_cell(sheet, row_index, column, value, workbook.add_format(properties))


def _build_number_format(cell: NumberCell) -> str:
    if cell.decimals is None:
        digits = f"0.{'0' * SCIENTIFIC_DECIMALS}E+00"
    else:
        digits = f"#,##0.{'0' * cell.decimals}".removesuffix(".")
    prefix, suffix = (
        f'"{text}"' if text else "" for text in (cell.brackets[:1], cell.brackets[1:] + cell.stars)
    )
    if cell.is_p_value:
        return f'[<{MIN_P_VALUE}]"< {MIN_P_VALUE}";{digits}'
    # With one section, the minus sign would precede the bracket.
    return f"{prefix}{digits}{suffix};{prefix}-{digits}{suffix}"
