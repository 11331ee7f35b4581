"""The ratio and the difference of two columns."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.design.input_values import InputValues
from linreg.design.terms import Term, require_column_name
from linreg.design.transforms.base import (
    ResolvedColumns,
    Transform,
    TransformArgument,
    TransformState,
    Variable,
)


@dataclass(frozen=True)
class BinaryTransform(Transform):
    """One number from the columns `first` and `second`. If it is missing, it is filled as a whole."""

    first: str
    second: str

    @abstractmethod
    def compute(self, numbers: Mapping[str, FloatArray]) -> FloatArray:
        """Return its value for the columns `numbers`, with NaN where it is missing or undefined."""

    @property
    def input_columns(self) -> tuple[str, ...]:
        return (self.first, self.second)

    @property
    def variables(self) -> tuple[Variable, ...]:
        return (self,)

    @property
    def arguments(self) -> tuple[TransformArgument, ...]:
        return self.input_columns

    def resolve_columns(self, columns: ResolvedColumns) -> Transform:
        first, second = self._resolve_names(columns)
        if first == second:
            raise LinregError(
                Message(
                    "{function} needs two different columns, got {column} twice.",
                    function=self.function_name,
                    column=first,
                )
            )
        return type(self)(first, second)

    def _resolve_names(self, columns: ResolvedColumns) -> list[str]:
        return [columns.require_numeric(name, self.function_name) for name in self.input_columns]

    def get_column_names(self, state: TransformState) -> Sequence[str]:  # noqa: ARG002
        return [self.label]

    def encode_chunk(self, values: InputValues, state: TransformState) -> Sequence[NDArray[Any]]:  # noqa: ARG002
        return [values.fill_missing(self, self.compute(values.numbers))]


@dataclass(frozen=True)
class Ratio(BinaryTransform):
    """`first` divided by `second`. It is missing where `second` is 0."""

    function_name = "ratio"

    @property
    def label(self) -> str:
        return f"({self.first} / {self.second})"

    @np.errstate(all="ignore")
    def compute(self, numbers: Mapping[str, FloatArray]) -> FloatArray:
        return np.where(numbers[self.second] == 0, np.nan, numbers[self.first] / numbers[self.second])


@dataclass(frozen=True)
class Difference(BinaryTransform):
    """`first` minus `second`. Between two dates, it is in days."""

    function_name = "difference"

    @property
    def label(self) -> str:
        return f"({self.first} - {self.second})"

    @np.errstate(all="ignore")
    def compute(self, numbers: Mapping[str, FloatArray]) -> FloatArray:
        return numbers[self.first] - numbers[self.second]

    def _resolve_names(self, columns: ResolvedColumns) -> list[str]:
        names = [columns.names[name] for name in self.input_columns]
        if all(columns.kinds[name] == "date" for name in names):
            return names
        return super()._resolve_names(columns)


def ratio(numerator: str, denominator: str) -> Term:
    """Use one column divided by another. Where the denominator is 0, the ratio is a missing value.

    Args:
        numerator: The name of a column of numbers.
        denominator: The name of another.
    """
    return Term((Ratio(require_column_name(numerator, "ratio"), require_column_name(denominator, "ratio")),))


def difference(first: str, second: str) -> Term:
    """Use one column minus another. The difference of two dates is in days.

    Args:
        first: The name of a column of numbers or dates.
        second: The name of another, of the same kind.
    """
    names = (require_column_name(name, "difference") for name in (first, second))
    return Term((Difference(*names),))
