"""The natural logarithm."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.core.messages import Message
from linreg.design.terms import Term, require_column_name
from linreg.design.transforms.base import Domain, ScalarTransform


@dataclass(frozen=True)
class Log(ScalarTransform):
    """The natural logarithm of a positive column."""

    function_name = "log"
    is_multiplicative = True

    def apply(self, values: Any) -> Any:
        return np.log(values)

    def invert(self, values: Any) -> Any:
        with np.errstate(over="ignore"):
            return np.exp(values)

    @property
    def domains(self) -> Mapping[str, Domain]:
        advice = Message(
            "Only numbers above zero have a log: use {column} without the log. A square root also takes 0.",
            column=self.column,
        )
        note = Message(
            "No prediction: the model uses the log of {column}, which must be above zero.", column=self.column
        )
        return {self.column: Domain(0.0, includes_minimum=False, fit_advice=advice, prediction_note=note)}

    @property
    def notation_note(self) -> Message:
        return Message("log is the natural logarithm.")


def log(column: str) -> Term:
    """Use the natural logarithm of a column, as an input or as the target.

    Args:
        column: The name of a column whose values are all above zero.
    """
    return Term((Log(require_column_name(column, "log")),))
