"""Solve the normal equations by symmetric elimination, at the precision of the Gram matrix.

Each column in turn is replaced by its residual on the preceding columns. A column whose residual is only
rounding error is redundant. The target is the last column: its regression is the solution, and if its
residual is only rounding error, the fit is exact.
"""

from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.linalg.double_double import (
    AnyPrecisionArray,
    DoubleDouble,
    match_precision,
    round_up_to_power_of_two,
    to_float64,
)

# Spreadsheets store 15 digits, so a column computed in one has about this relative error.
_DATA_ROUNDING_ERROR = 4e-15
_FLOAT_SUM_ERROR = 1e-13
_DOUBLE_DOUBLE_SUM_ERROR = 1e-30
_PANEL_WIDTH = 32


@dataclass(frozen=True, eq=False)
class Elimination:
    """The result of `eliminate_columns`.

    Attributes:
        kept_indices: The linearly independent candidate columns. The target is never among them.
        pivots: The residual sum of squares of each column.
        residual_operator: Column j holds the linear combination that gives the residual of column j: 1 at
            index j, and the negated regression coefficients before it.
        root: A row for each kept column, such that rootᵀ·root is the Gram matrix of the fitted columns.
        is_exact_fit: Whether the target's residual is only rounding error.
    """

    kept_indices: IntArray
    pivots: FloatArray
    residual_operator: AnyPrecisionArray
    root: FloatArray
    is_exact_fit: bool

    @property
    def residual_sum_of_squares(self) -> float:
        return 0.0 if self.is_exact_fit else float(self.pivots[-1])


def eliminate_columns(
    gram: AnyPrecisionArray, magnitudes: FloatArray, candidate_indices: IntArray
) -> Elimination:
    """Regress each column on the independent columns before it.

    Args:
        gram: The Gram matrix of the columns, with the target last.
        magnitudes: The norm of each column before centring, to which its rounding error is proportional.
        candidate_indices: The columns that may be kept.
    """
    width = len(gram)
    scales = round_up_to_power_of_two(np.sqrt(to_float64(gram).diagonal()))
    tableau = match_precision(gram, np.vstack([np.zeros((width, width)), np.eye(width)]))
    tableau[:width] = gram * (1 / scales) * (1 / scales)[:, None]
    sum_error = _DOUBLE_DOUBLE_SUM_ERROR if isinstance(gram, DoubleDouble) else _FLOAT_SUM_ERROR
    squared_errors = (_DATA_ROUNDING_ERROR * magnitudes / scales) ** 2 + sum_error
    candidates = set(candidate_indices.tolist())
    values = to_float64(tableau)
    kept: list[int] = []
    is_independent = False

    for start in range(0, width, _PANEL_WIDTH):
        stop = min(start + _PANEL_WIDTH, width)
        for k in range(start, stop):
            is_independent = bool(values[k, k] > squared_errors @ values[width:, k] ** 2)
            if is_independent and k in candidates:
                kept.append(k)
                if k + 1 < stop:
                    below, right = slice(k + 1, width + k + 1), slice(k + 1, stop)
                    tableau[below, right] -= tableau[below, k : k + 1] * (tableau[right, k] / tableau[k, k])
        # Update the columns after the panel in one matrix product, for which BLAS is fastest.
        panel = np.array([k for k in kept if k >= start], dtype=int)
        if stop < width and len(panel):
            panel_scales = round_up_to_power_of_two(np.sqrt(values[panel, panel]))
            columns = tableau[stop : width + stop][:, panel] * (1 / panel_scales)
            multipliers = columns[: width - stop] / (tableau[panel, panel] * panel_scales**-2)
            tableau[stop : width + stop, stop:] -= columns @ multipliers.T

    kept_indices = np.array(kept, dtype=int)
    pivots = values[:width].diagonal()
    root = np.tril(values[:width])[:, kept_indices].T / np.sqrt(pivots[kept_indices])[:, None] * scales
    residual_operator = tableau[width:] * (scales / scales[:, None])
    return Elimination(kept_indices, pivots * scales**2, residual_operator, root, not is_independent)
