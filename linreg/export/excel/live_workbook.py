"""The live workbook, whose formulas compute the prediction and the range of each case that is typed in."""

import io
import math
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from linreg.core.formatting import format_percent, format_term_name
from linreg.core.messages import Message
from linreg.core.validation import validate_level
from linreg.export.excel.case_rows import FIRST_CASE_ROW, write_formula_column
from linreg.export.excel.cells import (
    HEADER_STYLE,
    PERCENT_FORMAT,
    TITLE_STYLE,
    compute_column_width,
    get_sheet_prefix,
    write_cell,
    write_paragraph,
)
from linreg.export.excel.constants_sheet import ConstantsSheet
from linreg.export.excel.formulas.builder import FormulaBuilder
from linreg.export.excel.formulas.inversion import find_line_transform
from linreg.export.excel.formulas.steps import Step
from linreg.export.excel.number_formats import select_precision_format
from linreg.export.excel.predict_sheet import get_typed_cells, write_predict_sheet
from linreg.export.excel.solve_sheet import write_solve_sheet
from linreg.export.prediction_display import complete_case
from linreg.model.effects import Case, build_case_frame
from linreg.model.model import Model
from linreg.presentation.text.effects import describe_effect_conventions, describe_effects
from linreg.presentation.text.model import build_equation_notes, build_fit_notes, describe_spec
from linreg.storage.output_kinds import LIVE_WORKBOOK_SHEETS

_LINE_CHARACTERS = 100


def build_live_workbook(
    model: Model, level: float = 0.95, average: bool = False, case: Case | None = None
) -> bytes:
    """Return the content of the live workbook.

    Args:
        model: The fitted model.
        level: The initial level of the range, between 0 and 1.
        average: Whether to predict the average of such cases instead of one new case.
        case: The values of the first row, with dates in days since 1970. Other inputs get typical values.
    """
    level, stream, case = validate_level(level), io.BytesIO(), case or {}
    valid_case = complete_case(model, case)
    # These are written as given, so that the first row shows their note and not a prediction of another case.
    invalid_values = {
        name: case[name] for name in model.inputs if name in case and case[name] != valid_case[name]
    }
    initial_values, initial_case = valid_case | invalid_values, build_case_frame(model, [valid_case])
    for name, value in invalid_values.items():
        initial_case[name] = value
    initial_prediction = model.predict(initial_case, level, average).iloc[0]
    line_transform = find_line_transform(model)
    with Workbook(stream, {"in_memory": True}) as workbook:
        sheets = {
            key: workbook.add_worksheet(str(name))
            for key, name in LIVE_WORKBOOK_SHEETS.items()
            if line_transform or key != "solve"
        }
        constants = ConstantsSheet(sheets["numbers"], workbook.add_format({"num_format": PERCENT_FORMAT}))
        builder = FormulaBuilder(model, constants, get_typed_cells(model, average), valid_case)
        write_predict_sheet(
            workbook, sheets["predict"], builder, initial_values, initial_prediction, level, average
        )
        if line_transform:
            write_solve_sheet(workbook, sheets["solve"], builder, line_transform, level)
        _write_working_sheet(workbook, sheets["working"], builder.steps, has_cached_values=not invalid_values)
        _write_model_sheet(workbook, sheets["model"], model, level)
    return stream.getvalue()


def _write_working_sheet(
    workbook: Workbook, sheet: Worksheet, steps: list[Step], has_cached_values: bool
) -> None:
    title = Message("The steps behind each row of {sheet}", sheet=LIVE_WORKBOOK_SHEETS["predict"])
    write_cell(sheet, 0, 0, title, workbook.add_format(TITLE_STYLE))
    write_cell(
        sheet, 1, 0, Message("Numbers are measured from a centre near their mean, to avoid rounding error.")
    )
    heading_style = workbook.add_format(HEADER_STYLE)
    for column, step in enumerate(steps):
        write_cell(sheet, FIRST_CASE_ROW - 1, column, step.heading, heading_style)
        formula = step.formula.replace(get_sheet_prefix("working"), "")
        write_formula_column(sheet, column, formula, step.cached_value if has_cached_values else "")
        sheet.set_column(column, column, compute_column_width([step.heading], max_width=30))


def _write_model_sheet(workbook: Workbook, sheet: Worksheet, model: Model, level: float) -> None:
    coefficients, metrics = model.coefficients(level), model.metrics()
    write_cell(sheet, 0, 0, describe_spec(model.spec), workbook.add_format(TITLE_STYLE))
    headings = [
        Message("Term"),
        Message("Estimate"),
        Message("Std. error"),
        "t",
        "p",
        Message("{level} low", level=format_percent(level)),
        Message("{level} high", level=format_percent(level)),
    ]
    last_column = len(headings) - 1
    for column, heading in enumerate(headings):
        style = workbook.add_format(HEADER_STYLE | {"align": "right" if column else "left"})
        write_cell(sheet, 2, column, heading, style)
    rows: list[tuple[Any, ...]] = [
        *((format_term_name(name), *values) for name, *values in coefficients.itertuples(name=None)),
        (),
        ("R²", metrics.r_squared),
        (Message("Residual SD"), metrics.residual_sd),
        (Message("RMSE"), metrics.rmse),
        (),
    ]
    for row, values in enumerate(rows, 3):
        for column, value in enumerate(values):
            style = None
            if column and math.isfinite(value):
                style = workbook.add_format({"num_format": select_precision_format(abs(value), abs(value))})
            write_cell(sheet, row, column, value, style)
    paragraphs = [
        *describe_effects(model, level).values(),
        describe_effect_conventions(model, level),
        *model.note_messages,
        *build_fit_notes(model),
        *build_equation_notes(model),
    ]
    for row, paragraph in enumerate(paragraphs, 3 + len(rows)):
        write_paragraph(workbook, sheet, row, last_column, paragraph, _LINE_CHARACTERS)
    sheet.set_column(0, 0, compute_column_width(coefficients.index, min_width=20))
    sheet.set_column(1, last_column, 15)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
