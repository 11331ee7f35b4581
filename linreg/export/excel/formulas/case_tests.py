"""The conditions of the notes on a whole case: filled values, filters, and unusual combinations."""

import math

import numpy as np

from linreg.core.messages import Message
from linreg.design.filters import LevelFilter, RangeFilter
from linreg.design.levels import find_boolean_level
from linreg.design.transforms.arithmetic import Ratio
from linreg.design.transforms.date_part import PART_LEVELS, RecurringPart
from linreg.design.transforms.missing import get_variable_columns
from linreg.export.excel.formulas.builder import FormulaBuilder
from linreg.export.excel.formulas.inputs import build_blank_test, build_level_match
from linreg.model.parameters import RedundantColumn
from linreg.model.prediction import novelty
from linreg.model.prediction.case_notes import describe_fill, describe_filled_ratio, describe_outside_filter
from linreg.model.prediction.cases import format_variable_value

type ConditionalNote = tuple[str, Message]  # the formula of a condition, and its note

_BOOLEAN_LABELS = ("1", "0", "True", "False", "Yes", "No")
_SECONDS_PER_DAY = 86_400


def list_fill_notes(builder: FormulaBuilder) -> list[ConditionalNote]:
    """Return the note for each number that the model of `builder` fills in."""
    model, notes = builder.model, []
    for variable, value in model.encoder.fill_values.items():
        if variable in model.encoder.levels or not builder.has_inputs(get_variable_columns(variable)):
            continue
        text = format_variable_value(model, variable, value)
        is_filled = f"NOT(ISNUMBER({builder.transforms.get_variable(variable)}))"
        if isinstance(variable, Ratio):
            is_zero = f"{builder.inputs.get_number(variable.second)}=0"
            notes.append((is_zero, describe_filled_ratio(variable, text)))
            is_filled = f"AND({is_filled},NOT({is_zero}))"
        notes.append((is_filled, describe_fill(model, variable, text)))
    return notes


def list_date_part_notes(builder: FormulaBuilder) -> list[ConditionalNote]:
    """Return a note for each date part of `builder` that had only some of its levels in training."""
    notes = []
    for transform, state in builder.model.encoder.states.items():
        if not isinstance(transform, RecurringPart) or not builder.has_inputs(transform.input_columns):
            continue
        if unseen := [index for index, level in enumerate(PART_LEVELS[transform.part]) if level not in state]:
            part = builder.transforms.get_date_part(transform)
            message = Message(
                "This {name} was never seen in the training rows, so it counts as the average of "
                "those that were.",
                name=transform.label,
            )
            notes.append((f"OR({','.join(f'{part}={index}' for index in unseen)})", message))
    return notes


def list_filter_notes(builder: FormulaBuilder) -> list[ConditionalNote]:
    """Return the note for a case outside each filter of the model of `builder`."""
    return [
        (
            _build_level_test(builder, item)
            if isinstance(item, LevelFilter)
            else _build_range_test(builder, item),
            describe_outside_filter(item),
        )
        for item in builder.model.spec.filters
        if item.column in builder.inputs.typed_cells
    ]


def _build_level_test(builder: FormulaBuilder, row_filter: LevelFilter) -> str:
    spellings = [label for label in _BOOLEAN_LABELS if find_boolean_level(label, row_filter.levels) >= 0]
    label = Message("Levels of {name} in the filter", name=row_filter.column)
    levels = builder.constants.add_rows(label, [*row_filter.levels, *spellings])
    cell = builder.inputs.typed_cells[row_filter.column]
    return (
        f"IFERROR(AND(NOT({build_blank_test(cell)}),SUMPRODUCT(1*{build_level_match(levels, cell)})=0),FALSE)"
    )


def _build_range_test(builder: FormulaBuilder, row_filter: RangeFilter) -> str:
    value = number = builder.inputs.get_number(row_filter.column)
    low, high = row_filter.limits
    if row_filter.has_date_bounds:  # in whole seconds, because a serial number rounds a date
        value = f"ROUND({number}*{_SECONDS_PER_DAY},0)"
        low, high = (round(bound * _SECONDS_PER_DAY, 0) for bound in (low, high))
        high -= row_filter.has_whole_last_day
    label = Message("A bound of the filter on {name}", name=row_filter.column)
    tests = [
        f"{value}{operator}{builder.constants.add_value(label, bound)}"
        for operator, bound in (("<", low), (">", high))
        if math.isfinite(bound)
    ]
    return f"IF(ISNUMBER({number}),OR({','.join(tests)}),FALSE)"


def build_novelty_test(builder: FormulaBuilder) -> str | None:
    """Return the test of `InputRelations.find_most_anomalous_feature`, or None if it cannot apply."""
    relations, constants = novelty.InputRelations(builder.model), builder.constants
    if not (numeric_count := len(relations.numeric_indices)):
        return None
    operator, scales = np.zeros((2, len(builder.model.kept_indices), numeric_count))
    operator[relations.linear_indices] = relations.residual_operator.T
    scales[relations.numeric_indices] = np.diag(1 / relations.standard_deviations)
    operator_range = constants.add_rows(Message("Each input, given the others"), *operator.tolist())
    scale_range = constants.add_rows(Message("1 / SD"), *scales.tolist())
    mean_range = constants.add_rows(
        Message("Mean / SD"), (relations.means / relations.standard_deviations).tolist()
    )
    threshold = constants.add_value(Message("Standard deviations that count as unusual"), relations.threshold)
    # Squared distances of each input: from its prediction by the other inputs, and from its mean.
    conditional = f"MMULT({builder.encoded_range},{operator_range})^2"
    marginal = f"(MMULT({builder.encoded_range},{scale_range})-{mean_range})^2"
    is_anomalous = (
        f"({conditional}>{threshold}^2)*({conditional}>{marginal}+{novelty.MIN_EXCESS_SQUARED_DISTANCE})"
    )
    return f"SUMPRODUCT({is_anomalous})>0"


def list_relation_notes(builder: FormulaBuilder) -> list[ConditionalNote]:
    """Return the note for a case that breaks the relation of each redundant column of `builder`."""
    return [
        (
            condition,
            Message(
                "In the training rows, {name} followed exactly from the other terms. In this case it does "
                "not, so the prediction may be unreliable.",
                name=column.name,
            ),
        )
        for column in builder.model.redundant_columns
        if (condition := _build_relation_violation_test(builder, column))
    ]


def _build_relation_violation_test(builder: FormulaBuilder, column: RedundantColumn) -> str | None:
    """Return None if the relation of `column` involves an input that the workbook does not have."""
    model, constants, encoded_range = builder.model, builder.constants, builder.encoded_range
    member_indices, kept_coefficients = np.flatnonzero(column.relation), column.relation[model.kept_indices]
    members = (model.encoder.columns[index] for index in member_indices)
    if not all(name in model.inputs for member in members for name in member.input_columns):
        return None
    label = Message("What {name} follows from", name=column.name)
    coefficient_range = constants.add_rows(label, kept_coefficients.tolist())
    dropped_terms = [
        f"{constants.add_value(label, column.relation[index])}*{builder.build_column_formula(index)}"
        for index in np.setdiff1d(member_indices, model.kept_indices).tolist()
    ]
    dropped_sum = "+".join(dropped_terms) or "0"
    column_norms = np.linalg.norm(model.gram_root, axis=0) / np.sqrt(model.training.total_weight)
    typical_magnitude = constants.add_value(
        Message("Typical size of that term"), float(np.abs(kept_coefficients) @ column_norms)
    )
    magnitude = (
        f"SUMPRODUCT(ABS({encoded_range}),ABS({coefficient_range}))+ABS({dropped_sum})+{typical_magnitude}"
    )
    return f"ABS(SUMPRODUCT({encoded_range},{coefficient_range})+{dropped_sum})>1E-6*({magnitude})"
