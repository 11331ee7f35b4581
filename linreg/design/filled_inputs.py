"""Encodes untransformed inputs that have missing values, and their indicators, all at once.

With NumPy calls for each column, threads would contend for the GIL.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.design.columns import DesignColumn
from linreg.design.transforms.missing import MissingIndicator


class FilledInputEncoder:
    """Encodes those of the design `columns` that are a numeric input, or the indicator of such a column.

    Args:
        columns: The design columns.
        offsets: The value subtracted from each column that is an input, by its index.
        matrix_rows: The row of each input in `SelectedRows.matrix`.
        fill_values: The substitute for a missing value of each input that has one.

    Attributes:
        column_indices: The columns that `encode_matrix` writes.
    """

    def __init__(
        self,
        columns: Sequence[DesignColumn],
        offsets: Mapping[int, float],
        matrix_rows: Mapping[str, int],
        fill_values: Mapping[Any, float],
    ) -> None:
        names = {
            index: name
            for index, column in enumerate(columns)
            if (name := column.unchanged_input) is not None
        }
        ranks = {MissingIndicator(name): rank for rank, name in enumerate(names.values())}
        indicator_ranks = {
            index: ranks[transform]
            for index, column in enumerate(columns)
            if column.basis
            and isinstance(transform := column.basis.transform, MissingIndicator)
            and transform in ranks
        }
        self._input_indices, self._indicator_indices = list(names), list(indicator_ranks)
        self._indicator_ranks = list(indicator_ranks.values())
        self._matrix_rows = [matrix_rows[name] for name in names.values()]
        self._fills = np.array([fill_values.get(name, np.nan) for name in names.values()])[:, None]
        self._offsets = np.array([offsets[index] for index in names])[:, None]
        self.column_indices = frozenset([*names, *indicator_ranks])

    def encode_matrix(self, matrix: FloatArray, encoded: FloatArray) -> None:
        """Write the working columns for `matrix`, which is `SelectedRows.matrix`, into `encoded`."""
        values = matrix[self._matrix_rows]
        is_missing = np.isnan(values)
        np.copyto(values, self._fills, where=is_missing)
        values -= self._offsets
        encoded[self._input_indices] = values
        encoded[self._indicator_indices] = is_missing[self._indicator_ranks]
