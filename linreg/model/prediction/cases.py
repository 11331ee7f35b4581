"""Conversion of a table of new cases to input values, with a note for each problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_cell, format_list, format_number
from linreg.core.messages import Message
from linreg.core.names import match_names
from linreg.design.input_values import InputValues
from linreg.design.transforms.arithmetic import BinaryTransform
from linreg.design.transforms.base import Variable
from linreg.design.transforms.missing import get_variable_label
from linreg.io.table import Table
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.case_notes import (
    add_date_part_notes,
    add_fill_notes,
    add_filter_notes,
    reject_zero_denominators,
)
from linreg.model.prediction.input_notes import InputNotes
from linreg.model.prediction.input_parsing import FileOrigin, parse_categorical_input, parse_numeric_input
from linreg.model.prediction.row_notes import RowNotes
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_number_series
from linreg.sources.chunk import EPOCH

_SECONDS_PER_DAY = 86_400
# The distance beyond the training range, as a fraction of its width, at which the note is stronger.
_SEVERE_EXTRAPOLATION = 0.5


@dataclass(frozen=True)
class ParsedCases:
    """New cases, ready for encoding.

    Attributes:
        values: The inputs, with NaN or -1 for each value that cannot be used. A number to fill is NaN too.
        is_usable: Whether a case has all the required inputs.
        is_in_range: Whether no numeric input of a case is filled, or outside its training range.
        weights: The weight of each case, or None if the cases have no column for it.
    """

    values: InputValues
    is_usable: BoolArray
    is_in_range: BoolArray
    weights: FloatArray | None


def match_columns(names: Sequence[str], frame: pd.DataFrame) -> dict[str, int]:
    """Return the column index in `frame` of each of `names` that it has. Raise if a match is ambiguous."""
    matches = match_names(names, [str(column) for column in frame.columns])
    for name, indices in matches.items():
        if len(indices) > 1:
            raise LinregError(
                Message(
                    "More than one column of the new cases is named {column}. Keep just one.", column=name
                )
            )
    return {name: indices[0] for name, indices in matches.items()}


def parse_cases(
    model: ModelParameters, frame: pd.DataFrame, notes: RowNotes, origin: FileOrigin | None = None
) -> ParsedCases:
    """Parse new cases, or raise LinregError if a required column is absent.

    Args:
        model: The fitted model, whose training formats are used.
        frame: The new cases.
        notes: Receives the notes on single inputs.
        origin: The file that `frame` was read from, if any.
    """
    spec, row_count = model.spec, len(frame)
    columns = {name: frame.iloc[:, index] for name, index in match_columns(spec.case_columns, frame).items()}
    if missing_columns := [name for name in model.required_inputs if name not in columns]:
        raise LinregError(_describe_missing_columns(model, missing_columns, frame))
    numbers, codes, input_notes = {}, {}, InputNotes(row_count)
    is_usable, is_in_range = np.ones(row_count, dtype=bool), np.ones(row_count, dtype=bool)
    for name in spec.inputs:
        column = columns[name] if name in columns else pd.Series(np.full(row_count, np.nan))
        is_required = name in model.required_inputs
        # An input that is not required cannot prevent a prediction, so its parsing notes are discarded.
        parsing_notes = input_notes if is_required else InputNotes(row_count)
        if name in model.encoder.levels:
            codes[name] = parse_categorical_input(model, name, column, parsing_notes, origin)
            is_valid = codes[name] >= 0
            if name in spec.numeric_inputs:
                numbers[name], _ = parse_numeric_input(model, name, column, InputNotes(row_count), origin)
        else:
            numbers[name], is_valid = parse_numeric_input(model, name, column, parsing_notes, origin)
            # Even an input that the lasso dropped widens the interval.
            if name in model.fitted_inputs and name in spec.ranged_inputs:
                is_in_range &= _check_training_range(model, name, numbers[name], input_notes)
        if is_required:
            is_usable &= is_valid
    values = InputValues(row_count, numbers, codes)
    for variable in list_ranged_variables(model):
        is_in_range &= _check_training_range(model, variable, variable.compute(numbers), input_notes)
    is_usable &= reject_zero_denominators(model, values, input_notes)
    is_in_range &= ~add_fill_notes(
        model, values, is_usable, input_notes, partial(format_variable_value, model)
    )
    add_date_part_notes(model, values, input_notes)
    add_filter_notes(model, columns, values, input_notes)
    input_notes.write_notes(notes)

    weights = None
    if spec.weights is not None and spec.weights in columns:
        weight_values = numbers.get(spec.weights)
        if weight_values is None:
            weight_values = parse_number_series(
                columns[spec.weights], model.training.formats.get(spec.weights)
            )
        weights = spec.compute_weights(weight_values)
    return ParsedCases(values, is_usable, is_in_range, weights)


def _describe_missing_columns(model: ModelParameters, names: Sequence[str], frame: pd.DataFrame) -> Message:
    params = {"missing": format_list(names), "required": format_list(model.inputs, 30)}
    if frame.columns.empty:
        return Message(
            "The new cases have no column named {missing}. The model needs {required}; no columns were "
            "given.",
            **params,
        )
    return Message(
        "The new cases have no column named {missing}. The model needs {required}; the columns given are "
        "{given}.",
        given=format_list(list(frame.columns), 30),
        **params,
    )


def list_ranged_variables(model: ModelParameters) -> list[BinaryTransform]:
    """Return the ratios and the differences of `model` that every prediction computes."""
    inputs = set(model.required_inputs)
    return [item for item in model.spec.derived_variables if inputs.issuperset(item.input_columns)]


def get_training_range(model: ModelParameters, variable: Variable) -> tuple[float, float]:
    """Return the minimum and the maximum of the numeric `variable` in the training rows of `model`."""
    if isinstance(variable, str):
        return model.training.ranges[variable]
    return model.encoder.derived_ranges[variable]


def describe_extrapolation(model: ModelParameters, variable: Variable) -> list[Message]:
    """Return the notes for a value of `variable` outside the training range of `model`, and far outside."""
    minimum, maximum = (
        format_variable_value(model, variable, end) for end in get_training_range(model, variable)
    )
    params = {"column": get_variable_label(variable), "minimum": minimum, "maximum": maximum}
    return [
        Message("{column} is outside the range of the training data ({minimum} to {maximum}).", **params),
        Message(
            "{column} is far outside the range of the training data ({minimum} to {maximum}), so even the "
            "interval may be unreliable.",
            **params,
        ),
    ]


def _check_training_range(
    model: ModelParameters, variable: Variable, values: FloatArray, notes: InputNotes
) -> BoolArray:
    """Add a note for each of `values` outside the training range, and return a mask of the others."""
    minimum, maximum = get_training_range(model, variable)
    is_outside = (values < minimum) | (values > maximum)
    if is_outside.any():
        row_indices = np.flatnonzero(is_outside)
        outliers = values[row_indices]
        with np.errstate(all="ignore"):
            distances = np.maximum(minimum - outliers, outliers - maximum) / (maximum - minimum)
        messages = describe_extrapolation(model, variable)
        message_indices = (distances > _SEVERE_EXTRAPOLATION).astype(np.int64)
        notes.out_of_range.add_notes(row_indices, message_indices, messages, severities=distances)
    return ~is_outside


def to_timestamp(days: Any) -> Any:
    """Convert `days` since the epoch (a number, an array or a Series) to timestamps, in whole seconds."""
    return EPOCH + pd.to_timedelta(np.round(days * _SECONDS_PER_DAY), unit="s")


def format_input_value(model: ModelParameters, name: str, value: float) -> str:
    """Format `value` of the input `name` of `model`. Integers below 10,000, such as years, are ungrouped."""
    if name in model.encoder.date_columns:
        return format_cell(to_timestamp(value))
    return f"{value:.0f}" if value.is_integer() and abs(value) < 10_000 else format_number(value, 6)


def format_variable_value(model: ModelParameters, variable: Variable, value: float) -> str:
    """Format `value` of the numeric `variable` of `model`: an input, a ratio or a difference."""
    return format_input_value(model, variable, value) if isinstance(variable, str) else format_number(value)


def get_input_formats(model: ModelParameters) -> dict[str, ColumnFormat]:
    """Return the format of each input of `model`, for reading new cases with `read(..., like=)`."""

    def build_default_format(name: str) -> ColumnFormat:
        if name in model.encoder.date_columns:
            return ColumnFormat("date")
        return ColumnFormat("number" if name in model.training.ranges else "text")

    return {name: model.training.formats.get(name) or build_default_format(name) for name in model.inputs}


def select_rows_without_target(table: Table, target: str) -> pd.DataFrame:
    """Return the rows of `table` in which `target` is missing, indexed by their row number in the file."""
    is_missing = table.frame[target].isna().to_numpy()
    # "Row" identifies a column of the exported files, so it is not translated.
    index = pd.Index(table.row_numbers[is_missing], name="Row")
    return table.frame[is_missing].set_axis(index).drop(columns=target)
