"""The tables of the worked example. Headings and cells are strings in the current language."""

from collections.abc import Iterable

import pandas as pd

from linreg.core.messages import Message
from linreg.experiment.worked_example import Mistake, WorkedStep
from linreg.presentation.tables.cells import TableColumn, format_numbers, render_columns, render_rows
from linreg.solvers.sweep import SweepResult

_DIGITS = 8
# With more input columns than this, the result columns come first so that they are visible without scrolling.
_MAX_LEADING_INPUT_COLUMNS = 4


def build_scaling_parameter_table(sweep: SweepResult) -> pd.DataFrame:
    """Return the centre and the scale of each column in `sweep`, except the intercept."""
    problem = sweep.problem
    start = int(problem.least_squares.encoder.spec.intercept)
    return render_columns(
        [
            (Message("Input"), problem.least_squares.column_names[start:]),
            (Message("Subtract"), format_numbers(problem.centres[start:], _DIGITS)),
            (Message("Divide by"), format_numbers(problem.scales[start:], _DIGITS)),
        ]
    )


def build_worked_row_table(step: WorkedStep) -> pd.DataFrame:
    """Return the scaled inputs, prediction, actual value and error of each row in `step`."""
    input_columns: list[TableColumn] = [
        (name.replace("θ", "x", 1), format_numbers(values, _DIGITS))
        for name, values in zip(step.theta_names, step.scaled_inputs.T, strict=True)
    ]
    result_columns: list[TableColumn] = [
        (Message("Prediction h"), format_numbers(step.predictions, _DIGITS)),
        (Message("Actual y"), format_numbers(step.actual_values, _DIGITS)),
        (Message("Error h − y"), format_numbers(step.predictions - step.actual_values, _DIGITS)),
    ]
    is_wide = len(input_columns) > _MAX_LEADING_INPUT_COLUMNS
    columns = result_columns + input_columns if is_wide else input_columns + result_columns
    return render_columns([(Message("Row"), map(str, step.row_numbers)), *columns])


def build_worked_parameter_table(step: WorkedStep) -> pd.DataFrame:
    """Return the calculation that updates each parameter in `step`."""
    return render_columns(
        [
            (Message("Parameter"), step.theta_names),
            (Message("Old θ"), format_numbers(step.theta, _DIGITS)),
            (Message("Σ error · x, all rows"), format_numbers(step.gradient_sum, _DIGITS)),
            (Message("Derivative (÷ m)"), format_numbers(step.gradient, _DIGITS)),
            (Message("α · derivative"), format_numbers(step.update, _DIGITS)),
            (Message("New θ"), format_numbers(step.theta - step.update, _DIGITS)),
        ]
    )


def build_mistake_table(mistakes: Iterable[Mistake]) -> pd.DataFrame:
    """Return a row for each of `mistakes`."""
    rows = [(mistake.description, mistake.result, mistake.correct_result) for mistake in mistakes]
    return render_rows([Message("Mistake"), Message("Result"), Message("Correct result")], rows)
