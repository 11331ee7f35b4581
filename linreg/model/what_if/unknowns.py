"""The cases of an inverse prediction: a target value, and every input except the unknown one."""

import reprlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from linreg.core.arrays import FloatArray, IntArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_list
from linreg.core.messages import Message
from linreg.io.table import Table
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.cases import (
    ParsedCases,
    get_input_formats,
    match_columns,
    parse_cases,
    to_timestamp,
)
from linreg.model.prediction.input_notes import InputNotes
from linreg.model.prediction.input_parsing import FileOrigin, parse_numeric_input
from linreg.model.prediction.predict import CaseData, predict_rows, to_case_frame
from linreg.model.prediction.row_notes import RowNotes
from linreg.parsing.column_format import ColumnFormat

type Cases = Table | pd.DataFrame


@dataclass(frozen=True)
class Unknowns:
    """Parsed cases whose unknown input has a placeholder value.

    Attributes:
        cases: The inputs of each row.
        case_indices: For each row, the first row that has the same inputs and weight.
        targets: The target values on the fitted scale, with NaN for each that cannot be used.
        notes: The note on each target value.
    """

    cases: ParsedCases
    case_indices: IntArray
    targets: FloatArray
    notes: list[str]


def get_frame(cases: Cases) -> pd.DataFrame:
    """Return the parsed rows of `cases`."""
    return cases.frame if isinstance(cases, Table) else cases


def get_target_format(model: ModelParameters) -> dict[str, ColumnFormat]:
    """Return the training format of the target of `model`, keyed by its name."""
    return {model.spec.target: model.training.formats.get(model.spec.target) or ColumnFormat()}


def get_unknown_formats(model: ModelParameters, name: str) -> dict[str, ColumnFormat]:
    """Return the formats with which to read cases for `model` whose input `name` is unknown."""
    formats = {other: value for other, value in get_input_formats(model).items() if other != name}
    return formats | get_target_format(model)


def to_target_series(target_values: Any) -> pd.Series[Any]:
    """Convert the argument `target_values`, one value or a flat sequence, to a Series."""
    if isinstance(target_values, pd.Series):
        return target_values
    values = np.array(target_values, dtype=object, ndmin=1)
    if values.ndim > 1 or target_values is None or not all(map(is_scalar, values)):
        raise LinregError(
            Message(
                "target_values must be a number or a flat sequence of numbers, got {value}.",
                value=reprlib.repr(target_values),
            )
        )
    return pd.Series(values).infer_objects()


def combine_cases(model: ModelParameters, targets: pd.Series[Any], fixed: CaseData | None) -> Cases:
    """Return a case for each of `targets`, with the inputs in `fixed`: one case, or one for each target."""
    cases = fixed if isinstance(fixed, Table) else to_case_frame({} if fixed is None else fixed)
    frame = get_frame(cases)
    if frame.columns.empty:
        cases = pd.DataFrame(index=range(len(targets)))
    elif len(frame) == 1:
        cases = _repeat_case(cases, len(targets))
    elif len(frame) != len(targets):
        raise LinregError(
            Message(
                "fixed must hold one case, or one for each of the {expected:,} target values, got {count:,}.",
                expected=len(targets),
                count=len(frame),
            )
        )
    return assign_columns(model, cases, {model.spec.target: targets.array})


def _repeat_case(case: Cases, count: int) -> Cases:
    frame = get_frame(case).iloc[np.zeros(count, dtype=np.int64)]
    if not isinstance(case, Table):
        return frame
    cells = {
        name: dict.fromkeys(range(count), texts[0]) for name, texts in case.changed_cells.items() if texts
    }
    return replace(case, frame=frame, changed_cells=cells)


def complete_cases(model: ModelParameters, cases: Cases, fixed: Mapping[str, object]) -> Cases:
    """Return `cases` with the value in `fixed` of each column that they lack.

    A table's only column is the target, unless it has the name of an input of `model`.
    """
    frame, target = get_frame(cases), model.spec.target
    present = match_columns([target, *model.spec.inputs, *fixed], frame)
    columns: dict[str, Any] = {name: value for name, value in fixed.items() if name not in present}
    if target not in present:
        if len(frame.columns) != 1 or present:
            raise LinregError(
                Message(
                    "The target values must be in a column named {target}. The columns given are {given}.",
                    target=target,
                    given=format_list(list(frame.columns), 30),
                )
            )
        cases = _rename_column(cases, str(frame.columns[0]), target)
    return assign_columns(model, cases, columns)


def _rename_column(cases: Cases, name: str, new_name: str) -> Cases:
    frame = get_frame(cases).set_axis([new_name], axis="columns")
    if not isinstance(cases, Table):
        return frame
    cells = {new_name: cases.get_changed_cells(name)}
    return replace(cases, frame=frame, formats={new_name: cases.formats[name]}, changed_cells=cells)


def assign_columns(model: ModelParameters, cases: Cases, columns: Mapping[str, Any]) -> Cases:
    """Return `cases` with `columns`, which are in the training units of `model`, replacing any namesakes."""
    frame = get_frame(cases).reset_index(drop=True)
    replaced = match_columns([*model.spec.columns, *columns], frame)
    frame = frame.drop(columns=frame.columns[[replaced[name] for name in columns if name in replaced]])
    frame = pd.concat([frame, pd.DataFrame(dict(columns), index=frame.index)], axis="columns")
    if not isinstance(cases, Table):
        return frame
    # With its training format, a column is not rescaled as a percentage from a file would be.
    formats = {name: value for name, value in cases.formats.items() if name not in columns}
    formats |= {name: value for name, value in model.training.formats.items() if name in columns}
    cells = {name: changes for name, changes in cases.changed_cells.items() if name not in columns}
    return replace(cases, frame=frame, formats=formats, changed_cells=cells)


def parse_unknowns(model: ModelParameters, name: str, cases: Cases) -> Unknowns:
    """Parse `cases`, in which the input `name` of `model` is unknown. Raise LinregError if one is absent."""
    frame, target = get_frame(cases), model.spec.target
    present = match_columns(model.spec.columns, frame)
    if absent := [other for other in model.required_inputs if other != name and other not in present]:
        raise LinregError(
            Message(
                "To solve for {column}, the other inputs must be fixed. Give a value for {inputs}.",
                column=name,
                inputs=format_list(absent, 30),
            )
        )
    row_count = len(frame)
    filled = _assign_unknown(model, name, cases, np.full(row_count, np.nan))
    origin = FileOrigin(filled, filled.changed_cells) if isinstance(filled, Table) else None
    parsed = parse_cases(model, get_frame(filled), RowNotes(row_count), origin)
    input_notes, notes = InputNotes(row_count), RowNotes(row_count)
    targets, is_usable = parse_numeric_input(
        model, target, frame.iloc[:, present[target]], input_notes, origin
    )
    # A model that fills missing inputs accepts an empty cell, but a target value cannot be filled.
    notes.add_note(
        is_usable & np.isnan(targets), Message("No prediction: {column} is missing.", column=target)
    )
    input_notes.write_notes(notes)
    if model.has_prediction_floor:
        notes.add_note(targets < 0, Message("No solution: this model never predicts below zero."))
        targets = np.where(targets < 0, np.nan, targets)

    weights = [] if parsed.weights is None else [parsed.weights]
    rows = np.column_stack([*parsed.values.numbers.values(), *parsed.values.codes.values(), *weights])
    _, first_rows, codes = np.unique(
        np.nan_to_num(rows, nan=np.inf), axis=0, return_index=True, return_inverse=True
    )
    fitted_targets = model.spec.target_transform.apply(targets)
    return Unknowns(parsed, first_rows[codes], fitted_targets, list(notes.render_notes()))


def compute_prediction_notes(
    model: ModelParameters, name: str, cases: Cases, values: FloatArray, level: float
) -> list[str]:
    """Return the note of the prediction at `level` for each of `cases`, with `values` for `name`."""
    return predict_rows(model, _assign_unknown(model, name, cases, values), level, False)["note"].tolist()


def _assign_unknown(model: ModelParameters, name: str, cases: Cases, values: FloatArray) -> Cases:
    """NaN becomes a placeholder: an end of the training range that is not 0, and so may be a denominator."""
    values = np.where(np.isnan(values), max(model.training.ranges[name], key=abs), values)
    column = to_timestamp(values) if name in model.encoder.date_columns else values
    return assign_columns(model, cases, {name: column})
