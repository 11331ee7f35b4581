"""The square root."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.core.messages import Message
from linreg.design.terms import Term, require_column_name
from linreg.design.transforms.base import Domain, ScalarTransform


@dataclass(frozen=True)
class Sqrt(ScalarTransform):
    """The square root of a column that is never negative."""

    function_name = "sqrt"

    def apply(self, values: Any) -> Any:
        return np.sqrt(values)

    def invert(self, values: Any) -> Any:
        # Squaring a negative fitted value would turn the lowest predictions into high ones.
        with np.errstate(over="ignore"):
            return np.square(np.maximum(values, 0.0))

    @property
    def domains(self) -> Mapping[str, Domain]:
        advice = Message(
            "A negative number has no square root: use {column} without the square root.", column=self.column
        )
        note = Message(
            "No prediction: the model uses the square root of {column}, which cannot be negative.",
            column=self.column,
        )
        return {self.column: Domain(0.0, includes_minimum=True, fit_advice=advice, prediction_note=note)}

    @property
    def notation_note(self) -> Message:
        return Message("sqrt is the square root.")


def sqrt(column: str) -> Term:
    """Use the square root of a column, as an input or as the target. Unlike `log`, it takes zeros.

    Args:
        column: The name of a column that has no negative value.
    """
    return Term((Sqrt(require_column_name(column, "sqrt")),))
