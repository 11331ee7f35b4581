"""The live workbook's first sheet: a row of input cells for each case, followed by its results."""

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from linreg.core.messages import Message, Text, join_sentences
from linreg.export.excel.case_rows import (
    CASE_ROWS,
    write_entry_column,
    write_introduction,
    write_result_columns,
)
from linreg.export.excel.cells import DATE_FORMAT, PERCENT_FORMAT, TIMESTAMP_FORMAT, get_sheet_prefix
from linreg.export.excel.formulas.builder import FormulaBuilder
from linreg.export.excel.formulas.inputs import UNIX_EPOCH_SERIAL, InputFormulas
from linreg.export.excel.formulas.notes import build_note_formula
from linreg.export.excel.formulas.percentages import has_percent_unit
from linreg.export.excel.formulas.ranges import build_prediction_formulas
from linreg.export.excel.formulas.steps import ROW_PLACEHOLDER
from linreg.export.excel.number_formats import GENERAL_FORMAT, select_precision_format
from linreg.export.prediction_display import VALUE_HEADINGS
from linreg.model.effects import Case
from linreg.model.model import Model
from linreg.model.prediction.cases import format_input_value

_TEXT_FORMAT = "@"


def get_typed_cells(model: Model, average: bool) -> dict[str, str]:
    """Return the address of each input of `model`, its weight unless `average`, and each filtered column."""
    spec = model.spec
    optional_names = [None if average else spec.weights, *(row_filter.column for row_filter in spec.filters)]
    names = dict.fromkeys([*model.inputs, *(name for name in optional_names if name and name != spec.target)])
    prefix = get_sheet_prefix("predict")
    return {name: f"{prefix}${xl_col_to_name(index)}{ROW_PLACEHOLDER}" for index, name in enumerate(names)}


def write_predict_sheet(
    workbook: Workbook,
    sheet: Worksheet,
    builder: FormulaBuilder,
    initial_values: Case,
    initial_prediction: pd.Series[float],
    level: float,
    average: bool,
) -> None:
    """Write the cells of the cases, and the formulas of their results.

    Args:
        workbook: The live workbook.
        sheet: Its Predict sheet.
        builder: Holds the model, and receives the remaining steps.
        initial_values: The first case. NaN and "" leave a cell blank.
        initial_prediction: Its row of `Model.predict`, which is cached for viewers that do not recalculate.
        level: The initial level of the range.
        average: Whether the range is for the average of such cases.
    """
    model, typed_cells = builder.model, builder.inputs.typed_cells
    title = Message("Predict {target}", target=model.spec.target)
    level_cell = write_introduction(workbook, sheet, model, title, _describe_usage(model, average), level)
    for column, name in enumerate(typed_cells):
        _write_input_column(workbook, sheet, builder.inputs, column, name, initial_values.get(name, ""))
    formulas = build_prediction_formulas(builder, level_cell, average)
    minimum, maximum = model.training.ranges[model.spec.target]
    write_result_columns(
        workbook,
        sheet,
        len(typed_cells),
        VALUE_HEADINGS["prediction"],
        [formulas.prediction, formulas.low, formulas.high, build_note_formula(builder, formulas)],
        initial_prediction.fillna(""),
        select_precision_format(maximum - minimum, max(-minimum, maximum)),
    )


def _describe_usage(model: Model, average: bool) -> Text:
    instructions = [Message("Type a case in each row of shaded cells.")]
    if model.spec.missing == "indicator":
        instructions.append(Message("Leave a cell empty if its value is missing."))
    if average:
        instructions.append(
            Message("Low and High give the confidence interval for the average of such cases.")
        )
    else:
        instructions.append(Message("Low and High give the prediction interval for one new case."))
        if model.spec.is_target_transformed:
            instructions.append(Message("The prediction is the typical (median) value, not the average."))
    return join_sentences(instructions)


def _write_input_column(
    workbook: Workbook, sheet: Worksheet, inputs: InputFormulas, column: int, name: str, value: float | str
) -> None:
    model, cell_range = inputs.model, (CASE_ROWS[0], column, CASE_ROWS[-1], column)
    column_format, number_format = model.training.formats.get(name), GENERAL_FORMAT
    value = "" if name not in model.inputs or pd.isna(value) else value
    if name in inputs.level_ranges:
        hint = Message("pick from the list")
        rule = {"validate": "list", "source": f"={inputs.level_ranges[name]}", "error_type": "warning"}
        sheet.data_validation(*cell_range, rule)
    elif name not in model.inputs:
        hint = Message("weight (optional)") if name == model.spec.weights else Message("filter (optional)")
    elif column_format and column_format.kind == "boolean":
        hint = Message("1 for yes, 0 for no")
        sheet.data_validation(*cell_range, {"validate": "list", "source": [0, 1]})
    else:
        hint = _describe_training_range(model, name, column_format.unit if column_format else "")
    if name in inputs.text_columns:
        number_format = _TEXT_FORMAT  # so that a level such as 007 or =1+1 is not converted
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    elif name in inputs.date_columns:
        days = list(model.training.ranges.get(name, ()))
        if not isinstance(value, str):
            days.append(value)
            value += UNIX_EPOCH_SERIAL
        number_format = TIMESTAMP_FORMAT if any(day % 1 for day in days) else DATE_FORMAT
    elif has_percent_unit(model, name):
        # In a cell with this format, a spreadsheet stores both a typed 20 and a typed 20% as 0.2.
        number_format, value = PERCENT_FORMAT, value if isinstance(value, str) else value / 100
    levels = model.encoder.levels.get(name, ())
    write_entry_column(workbook, sheet, column, (name, hint), value, number_format, levels)


def _describe_training_range(model: Model, name: str, unit: str) -> Message:
    minimum, maximum = (format_input_value(model, name, bound) for bound in model.training.ranges[name])
    if unit:
        return Message("{minimum} to {maximum} {unit}", minimum=minimum, maximum=maximum, unit=unit)
    return Message("{minimum} to {maximum}", minimum=minimum, maximum=maximum)
