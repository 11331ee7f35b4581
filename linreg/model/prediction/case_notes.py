"""Notes on new cases that are filled, outside a filter, or with an unseen date part."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from linreg.core.arrays import BoolArray
from linreg.core.messages import Message
from linreg.core.names import normalise_level
from linreg.design.filters import LevelFilter, RangeFilter, RowFilter
from linreg.design.input_values import InputValues
from linreg.design.levels import find_boolean_level
from linreg.design.transforms.arithmetic import Ratio
from linreg.design.transforms.base import Variable
from linreg.design.transforms.date_part import PART_LEVELS, RecurringPart, format_part_level
from linreg.design.transforms.missing import compute_variable, get_variable_columns, get_variable_label
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.input_notes import InputNotes
from linreg.model.prediction.input_parsing import normalise_number_label
from linreg.parsing.column_format import ColumnFormat
from linreg.parsing.series import parse_date_series, parse_number_series
from linreg.sources.chunk import to_category_codes, to_column_values


def add_fill_notes(
    model: ModelParameters,
    values: InputValues,
    is_usable: BoolArray,
    notes: InputNotes,
    format_value: Callable[[Variable, float], str],
) -> BoolArray:
    """Add to `notes` each number that `model` fills in the `is_usable` cases of `values`. Return their mask.

    `format_value` formats a value of a variable.
    """
    is_filled = np.zeros(values.row_count, dtype=bool)
    if model.spec.missing != "indicator":
        return is_filled
    for variable, value in model.encoder.fill_values.items():
        if variable in model.encoder.levels or not _is_required(model, get_variable_columns(variable)):
            continue
        if not (mask := np.isnan(compute_variable(variable, values)) & is_usable).any():
            continue
        is_filled |= mask
        text = format_value(variable, value)
        if isinstance(variable, Ratio):
            is_zero = mask & (values.numbers[variable.second] == 0)
            mask &= ~is_zero
            notes.filled.add_note(is_zero, describe_filled_ratio(variable, text))
        notes.filled.add_note(mask, describe_fill(model, variable, text))
    return is_filled


def reject_zero_denominators(model: ModelParameters, values: InputValues, notes: InputNotes) -> BoolArray:
    """Add to `notes` each case of `values` whose ratio `model` cannot fill. Return a mask of the others."""
    is_usable = np.ones(values.row_count, dtype=bool)
    for ratio in model.spec.variables if model.spec.missing == "drop" else ():
        if isinstance(ratio, Ratio) and _is_required(model, ratio.input_columns):
            is_zero = values.numbers[ratio.second] == 0
            is_usable &= ~is_zero
            notes.missing.add_note(is_zero, describe_zero_denominator(ratio))
    return is_usable


def add_date_part_notes(model: ModelParameters, values: InputValues, notes: InputNotes) -> None:
    """Add to `notes` each case of `values` that has an hour, weekday or month that `model` never saw."""
    for transform, state in model.encoder.states.items():
        if isinstance(transform, RecurringPart) and _is_required(model, transform.input_columns):
            parts = transform.extract_part(values.numbers[transform.column])
            for index, level in enumerate(PART_LEVELS[transform.part]):
                if level not in state:
                    message = Message(
                        '{column} "{label}" was never seen in the training rows, so it counts as the average '
                        "of those that were.",
                        column=transform.label,
                        label=format_part_level(level),
                    )
                    notes.substituted_level.add_note(parts == index, message)


def add_filter_notes(
    model: ModelParameters, columns: Mapping[str, pd.Series[Any]], values: InputValues, notes: InputNotes
) -> None:
    """Add to `notes` each case outside a filter of `model`. `columns` were given, and `values` parsed."""
    for row_filter in model.spec.filters:
        if (column := columns.get(row_filter.column)) is None:
            continue
        if isinstance(row_filter, LevelFilter):
            is_outside = _find_other_levels(row_filter, column)
        else:
            numbers = values.numbers.get(row_filter.column)
            numbers = _parse_range_column(model, row_filter, column) if numbers is None else numbers
            is_outside = ~row_filter.contains(numbers) & ~np.isnan(numbers)
        notes.outside_filter.add_note(is_outside, describe_outside_filter(row_filter))


def describe_fill(model: ModelParameters, variable: Variable, value_text: str) -> Message:
    """Return the note for a case in which `model` fills the numeric `variable` with `value_text`."""
    params = {"column": get_variable_label(variable), "value": value_text}
    if model.encoder.fills[variable].missing_count:
        return Message(
            "{column} is missing: it was filled with its median, {value}, and flagged, as in the training "
            "data.",
            **params,
        )
    return Message(
        "{column} is missing: it was filled with its median, {value}. No training row lacked it, so the "
        "interval may be too narrow.",
        **params,
    )


def describe_filled_ratio(ratio: Ratio, value_text: str) -> Message:
    """Return the note for a case in which `ratio` is undefined, and is filled with `value_text`."""
    return Message(
        "{denominator} is 0, so {column} counts as missing, and was filled with its median, {value}.",
        denominator=ratio.second,
        column=ratio.label,
        value=value_text,
    )


def describe_zero_denominator(ratio: Ratio) -> Message:
    """Return the note for a case that has no prediction, because `ratio` is undefined."""
    return Message(
        "No prediction: {denominator} is 0, so {column} is a missing value.",
        denominator=ratio.second,
        column=ratio.label,
    )


def describe_outside_filter(row_filter: RowFilter) -> Message:
    """Return the note for a case that does not pass `row_filter`."""
    return Message(
        "This case is outside the filter: the model was fitted only on rows where {condition}.",
        condition=row_filter.description,
    )


def _is_required(model: ModelParameters, columns: tuple[str, ...]) -> bool:
    return all(name in model.required_inputs for name in columns)


def _find_other_levels(row_filter: LevelFilter, column: pd.Series[Any]) -> BoolArray:
    category, keys = to_category_codes(column), {"", *map(normalise_level, row_filter.levels)}
    is_other = [
        keys.isdisjoint([normalise_level(label), normalise_number_label(label)])
        and find_boolean_level(label, row_filter.levels) < 0
        for label in category.labels
    ]
    return np.array([*is_other, False])[category.codes]


def _parse_range_column(model: ModelParameters, row_filter: RangeFilter, column: pd.Series[Any]) -> Any:
    column_format = model.training.formats.get(row_filter.column)
    if row_filter.has_date_bounds:
        return to_column_values(parse_date_series(column, column_format or ColumnFormat("date")))
    return parse_number_series(column, column_format)
