"""The substitute for a missing value, and the column that marks where it was used."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linreg.core.arrays import FloatArray
from linreg.core.messages import Message
from linreg.design.input_values import InputValues
from linreg.design.levels import MISSING_LEVEL
from linreg.design.transforms.base import (
    ResolvedColumns,
    Transform,
    TransformArgument,
    TransformState,
    Variable,
)
from linreg.sources.chunk import CategoryCodes, Chunk


class Fill(NamedTuple):
    """What a variable's training rows say about its missing values.

    Attributes:
        value: The median of a number, or the most frequent level of a category.
        missing_count: The number of training rows in which the variable was missing.
    """

    value: float | str
    missing_count: int


@dataclass(frozen=True)
class MissingIndicator(Transform):
    """1 where the numeric `variable` is missing. It is in no term: `missing="indicator"` adds it."""

    variable: Variable

    function_name = "missing"
    is_categorical = True

    @property
    def input_columns(self) -> tuple[str, ...]:
        return get_variable_columns(self.variable)

    @property
    def arguments(self) -> tuple[TransformArgument, ...]:
        return (self.variable,)

    @property
    def label(self) -> str:
        return f"{get_variable_label(self.variable)}[{MISSING_LEVEL}]"

    @property
    def notation_note(self) -> Message:
        return Message(
            "A term written as name[{level}] is 1 where that input is missing, and 0 otherwise.",
            level=MISSING_LEVEL,
        )

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:  # noqa: ARG002
        return self

    def get_labels(self, rows: Chunk) -> CategoryCodes:
        values = InputValues(len(rows), {name: rows.get_floats(name) for name in self.input_columns}, {})
        return CategoryCodes(-np.isnan(compute_variable(self.variable, values)).view(np.int8), ["present"])

    def get_column_names(self, state: TransformState) -> Sequence[str]:  # noqa: ARG002
        return [self.label]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:  # noqa: ARG002
        return [np.isnan(compute_variable(self.variable, values))]


def compute_variable(variable: Variable, values: InputValues) -> FloatArray:
    """Return the numeric `variable` for `values`, with NaN where it is missing."""
    if isinstance(variable, str):
        return values.numbers[variable]
    return variable.encode_chunk(replace(values, fill_values={}), ())[0]


def get_variable_columns(variable: Variable) -> tuple[str, ...]:
    """Return the table columns that `variable` reads."""
    return (variable,) if isinstance(variable, str) else variable.input_columns


def get_variable_label(variable: Variable) -> str:
    """Return the name of `variable` in notes and tables."""
    return variable if isinstance(variable, str) else variable.label
