"""The layout of a sheet with a row for each case. The rows have the same indices on the Working sheet."""

from collections.abc import Iterable, Sequence

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.utility import quote_sheetname
from xlsxwriter.worksheet import Worksheet

from linreg.core.messages import Message, Text, join_sentences
from linreg.export.excel.cells import HEADER_STYLE, TITLE_STYLE, Style, compute_column_width, write_cell
from linreg.export.excel.formulas.steps import ROW_PLACEHOLDER
from linreg.export.prediction_display import NOTE_HEADING, VALUE_HEADINGS
from linreg.model.model import Model
from linreg.presentation.text.methods import summarise_model_notes

FIRST_CASE_ROW = 7  # zero-based
CASE_ROWS = range(FIRST_CASE_ROW, FIRST_CASE_ROW + 30)

_HEADING_ROW = FIRST_CASE_ROW - 2
_HINT_ROW = FIRST_CASE_ROW - 1
_INPUT_STYLE: Style = frozendict(bg_color="#FFF9E5", border=1, border_color="#D9D9D9")
_CAPTION_STYLE: Style = frozendict(font_color="#595959")
_HEADING_STYLE: Style = HEADER_STYLE | {"bottom": 0, "align": "right"}
_HINT_STYLE: Style = HEADER_STYLE | _CAPTION_STYLE | {"bold": False, "align": "right"}


def write_formula_column(
    sheet: Worksheet, column: int, formula: str, cached_value: float | str, style: Format | None = None
) -> None:
    """Write `formula` with `style` to `column` of `sheet` for every case. The first gets `cached_value`."""
    for row in CASE_ROWS:
        row_formula = formula.replace(ROW_PLACEHOLDER, str(row + 1))
        sheet.write_formula(row, column, row_formula, style, cached_value if row == FIRST_CASE_ROW else "")


def write_introduction(
    workbook: Workbook, sheet: Worksheet, model: Model, title: Text, instructions: Text, level: float
) -> str:
    """Write the rows above the cases, and set up the page. Return the address of the level of the range.

    Args:
        workbook: The live workbook.
        sheet: The sheet of cases.
        model: The fitted model.
        title: The first line.
        instructions: The second line.
        level: The initial level of the range.
    """
    training_notes = join_sentences(
        [Message("From {name}:", name=model.training.name), *summarise_model_notes(model)]
    )
    write_cell(sheet, 0, 0, title, workbook.add_format(TITLE_STYLE))
    write_cell(sheet, 1, 0, instructions)
    write_cell(sheet, 2, 0, training_notes, workbook.add_format(_CAPTION_STYLE))
    write_cell(sheet, 3, 0, Message("Confidence level"))
    sheet.write_number(3, 1, level, workbook.add_format(_INPUT_STYLE | {"num_format": "0.0%"}))
    rule = {"validate": "decimal", "criteria": "between", "minimum": 0.01, "maximum": 0.9999}
    sheet.data_validation(3, 1, 3, 1, rule | {"error_message": str(Message("Type a level such as 95%."))})
    sheet.hide_gridlines(2)
    sheet.freeze_panes(FIRST_CASE_ROW, 0)
    sheet.set_selection(FIRST_CASE_ROW, 0, FIRST_CASE_ROW, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return f"{quote_sheetname(sheet.name)}!$B$4"


def write_entry_column(
    workbook: Workbook,
    sheet: Worksheet,
    column: int,
    headings: tuple[Text, Text],
    initial_value: float | str,
    number_format: str,
    levels: Iterable[str] = (),
) -> None:
    """Write a column of cells that the user types into.

    Args:
        workbook: The live workbook.
        sheet: The sheet of cases.
        column: The zero-based column index.
        headings: The heading, and the hint below it.
        initial_value: The value of the first case, or "" for none.
        number_format: The format of the cells.
        levels: The texts that the column must be wide enough for.
    """
    write_cell(sheet, _HEADING_ROW, column, headings[0], workbook.add_format(_HEADING_STYLE))
    write_cell(sheet, _HINT_ROW, column, headings[1], workbook.add_format(_HINT_STYLE))
    style = workbook.add_format(_INPUT_STYLE | {"num_format": number_format, "align": "right"})
    for row in CASE_ROWS:
        write_cell(
            sheet,
            row,
            column,
            initial_value if row == FIRST_CASE_ROW and initial_value != "" else None,
            style,
        )
    sheet.set_column(column, column, compute_column_width([*headings, *levels], 15, 45))


def write_result_columns(
    workbook: Workbook,
    sheet: Worksheet,
    first_column: int,
    heading: Text,
    formulas: Sequence[str],
    cached_values: Iterable[float | str],
    number_format: str,
) -> None:
    """Write the columns of a result, its two bounds and its note.

    Args:
        workbook: The live workbook.
        sheet: The sheet of cases.
        first_column: The zero-based index of the result's column.
        heading: The heading of that column.
        formulas: The formula of each of the four columns.
        cached_values: Their values for the first case, for viewers that do not recalculate.
        number_format: The format of the result and its bounds.
    """
    note_heading_style = HEADER_STYLE | {"bottom": 0, "indent": 1}
    layouts: list[tuple[Text, Style, dict[str, object], int]] = [
        (heading, _HEADING_STYLE, {"bold": True}, compute_column_width([heading], 18)),
        (VALUE_HEADINGS["low"], _HEADING_STYLE, {"align": "right"}, 18),
        (VALUE_HEADINGS["high"], _HEADING_STYLE, {"align": "right"}, 18),
        (NOTE_HEADING, note_heading_style, {"font_color": "#9A3412", "indent": 1}, 60),
    ]
    columns = zip(layouts, formulas, cached_values, strict=True)
    for column, ((text, heading_style, properties, width), formula, cached_value) in enumerate(
        columns, first_column
    ):
        write_cell(sheet, _HEADING_ROW, column, text, workbook.add_format(heading_style))
        write_cell(sheet, _HINT_ROW, column, None, workbook.add_format(HEADER_STYLE))
        style = workbook.add_format(properties | {"num_format": number_format})
        write_formula_column(sheet, column, formula, cached_value, style)
        sheet.set_column(column, column, width)
