"""The registry of scalings. Each gives a centre and a scale for every column: z = (x − centre) / scale."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.messages import Message
from linreg.least_squares.solution import LeastSquaresSolution


@dataclass(frozen=True)
class Scaling:
    """A scaling method. `compute_parameters` returns the centres and the scales of the kept columns."""

    label: Message
    compute_parameters: Callable[[LeastSquaresSolution], tuple[FloatArray, FloatArray]]


def _compute_zscore_parameters(least_squares: LeastSquaresSolution) -> tuple[FloatArray, FloatArray]:
    return least_squares.working_means @ least_squares.original_to_working, least_squares.standard_deviations


def _compute_minmax_parameters(least_squares: LeastSquaresSolution) -> tuple[FloatArray, FloatArray]:
    minima, maxima = least_squares.compute_column_ranges().T
    return minima, maxima - minima


def _compute_identity_parameters(least_squares: LeastSquaresSolution) -> tuple[FloatArray, FloatArray]:
    return np.zeros(len(least_squares.kept_indices)), np.ones(len(least_squares.kept_indices))


SCALINGS = frozendict(
    zscore=Scaling(Message("Z-score"), _compute_zscore_parameters),
    minmax=Scaling(Message("Min-max"), _compute_minmax_parameters),
    none=Scaling(Message("None"), _compute_identity_parameters),
)
