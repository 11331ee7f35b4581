"""The live workbook's sheet for inverse prediction, which only a one-input straight line has."""

import math

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from linreg.core.formatting import format_parenthesized
from linreg.core.messages import Message, Text, join_sentences
from linreg.design.transforms.base import ScalarTransform
from linreg.export.excel.case_rows import (
    CASE_ROWS,
    write_entry_column,
    write_introduction,
    write_result_columns,
)
from linreg.export.excel.cells import PERCENT_FORMAT, TIMESTAMP_FORMAT, get_sheet_prefix
from linreg.export.excel.formulas.builder import FormulaBuilder
from linreg.export.excel.formulas.inputs import UNIX_EPOCH_SERIAL
from linreg.export.excel.formulas.inversion import InversionFormulas
from linreg.export.excel.formulas.percentages import has_percent_unit
from linreg.export.excel.formulas.steps import ROW_PLACEHOLDER
from linreg.export.excel.number_formats import GENERAL_FORMAT, select_precision_format
from linreg.model.model import Model
from linreg.sources.chunk import EPOCH


def write_solve_sheet(
    workbook: Workbook, sheet: Worksheet, builder: FormulaBuilder, transform: ScalarTransform, level: float
) -> None:
    """Write a row of cells for each unknown, followed by its estimate and range.

    Args:
        workbook: The live workbook.
        sheet: Its Solve sheet.
        builder: Holds the model, and receives the steps.
        transform: The transform of the one input, in which the model is a straight line.
        level: The initial level of the range.
    """
    model, name, target = builder.model, transform.column, builder.model.spec.target
    params = {"name": name, "target": target}
    instructions = [
        Message("Type a value of {target} in each row, to get the {name} that gives it.", **params),
        Message(
            "Low and High span the values of {name} whose prediction interval contains that value.", **params
        ),
    ]
    title = Message("Find {name} from {target}", **params)
    level_cell = write_introduction(workbook, sheet, model, title, join_sentences(instructions), level)
    initial_target = float(f"{model.spec.target_transform.invert(model.training.target_mean):.3g}")
    if has_percent_unit(model, target):
        write_entry_column(workbook, sheet, 0, (target, ""), initial_target / 100, PERCENT_FORMAT)
    else:
        write_entry_column(workbook, sheet, 0, (target, ""), initial_target, GENERAL_FORMAT)
    headings = (Message("Number of readings"), Message("1 if left empty"))
    write_entry_column(workbook, sheet, 1, headings, "", GENERAL_FORMAT)
    sheet.data_validation(
        CASE_ROWS[0], 1, CASE_ROWS[-1], 1, {"validate": "integer", "criteria": ">=", "value": 1}
    )

    target_cell, replicates_cell = (
        f"{get_sheet_prefix('solve')}${column}{ROW_PLACEHOLDER}" for column in "AB"
    )
    inversion = InversionFormulas(builder, transform, (target_cell, replicates_cell, level_cell))
    formulas = inversion.build_solution_formulas()
    minimum, maximum = model.training.ranges[name]
    number_format = select_precision_format(maximum - minimum, max(-minimum, maximum))
    heading: Text = format_parenthesized(name, unit) if (unit := model.get_unit(name)) else name
    write_result_columns(
        workbook,
        sheet,
        2,
        heading,
        [formulas.estimate, formulas.low, formulas.high, formulas.note],
        _compute_cached_values(model, name, initial_target, level),
        TIMESTAMP_FORMAT if name in model.encoder.date_columns else number_format,
    )


def _compute_cached_values(model: Model, name: str, target_value: float, level: float) -> list[float | str]:
    def convert_value(value: object) -> float | str:
        if isinstance(value, pd.Timestamp):
            return (value - EPOCH) / pd.Timedelta(days=1) + UNIX_EPOCH_SERIAL
        if isinstance(value, float) and math.isinf(value):
            return "∞" if value > 0 else "-∞"
        return value if isinstance(value, str | float) and not pd.isna(value) else ""

    return list(map(convert_value, model.solve_input(name, [target_value], level=level).iloc[0]))
