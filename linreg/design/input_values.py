"""The values that transforms read."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class InputValues:
    """Input columns in the form that the encoder takes.

    Attributes:
        row_count: The length of each array.
        numbers: Each numeric column in its original units, with NaN for a missing value. Dates are days
            since 1970.
        codes: Each category column as indices into `Encoder.levels`, with -1 for an unknown level.
        fill_values: The substitute for a missing value of each variable that has one. The encoder sets it.
    """

    row_count: int
    numbers: Mapping[str, FloatArray]
    codes: Mapping[str, IntArray]
    fill_values: Mapping[Hashable, float] = frozendict()

    def get_numbers(self, column: str) -> FloatArray:
        """Return the numeric `column`, with its missing values filled."""
        return self.fill_missing(column, self.numbers[column])

    def fill_missing(self, variable: Hashable, values: FloatArray) -> FloatArray:
        """Return `values` with the fill value of `variable`, if it has one, in place of NaN."""
        fill_value = self.fill_values.get(variable)
        return values if fill_value is None else np.where(np.isnan(values), fill_value, values)
