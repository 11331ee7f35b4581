"""Held-out fits and errors, computed from the Gram matrices of the folds with no pass over the rows."""

from collections.abc import Sequence

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.capacity import check_capacity
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.linalg.double_double import round_up_to_power_of_two, to_float64
from linreg.linalg.elimination import eliminate_columns

# Of the terms of a squared error to their sum. Up to this ratio, float64 gives about twelve digits.
_MAX_FLOAT_CANCELLATION = 1e5


def find_scored_folds(least_squares: LeastSquaresSolution) -> dict[int, Sequence[int]]:
    """Map each fold of `least_squares` that has any training rows to its training folds."""
    if (splitter := least_squares.splitter) is None:
        return {}
    weights = to_float64(least_squares.statistics.grams)[:, 0, 0]
    return {
        fold: training_folds
        for fold in range(splitter.fold_count)
        if weights[training_folds := list(splitter.get_training_folds(fold))].any()
    }


def compute_fold_coefficients(
    least_squares: LeastSquaresSolution,
) -> tuple[FloatArray, list[tuple[int, FloatArray]]]:
    """Fit each fold of `least_squares` on its training folds.

    Returns:
        The working coefficients, with a row for each fold (NaN if it is not scored), and the null vectors as
        (fold, vector) pairs. A null vector is a combination of columns that is zero in every training row.
        A row in which it is not zero, such as the only row of a level, cannot be predicted.
    """
    kept_indices = least_squares.kept_indices
    coefficients = np.full((least_squares.statistics.fold_count, len(kept_indices)), np.nan)
    null_vectors: list[tuple[int, FloatArray]] = []
    for fold, training_folds in find_scored_folds(least_squares).items():
        check_capacity()
        gram = least_squares.statistics.sum_folds(training_folds)
        elimination = eliminate_columns(gram, least_squares.magnitudes, kept_indices)
        residual_operator = to_float64(elimination.residual_operator)[kept_indices]
        coefficients[fold] = least_squares.offset - residual_operator[:, -1]
        redundant_indices = np.setdiff1d(kept_indices, elimination.kept_indices)
        null_vectors += [(fold, residual_operator[:, j]) for j in redundant_indices]
    return coefficients, null_vectors


def compute_fold_squared_errors(
    least_squares: LeastSquaresSolution, fold: int, coefficients: FloatArray
) -> FloatArray:
    """Return the total squared error in `fold` of `least_squares`, for each row of working `coefficients`."""
    combination = np.zeros((len(coefficients), len(least_squares.norms)))
    combination[:, least_squares.kept_indices] = least_squares.offset - coefficients
    combination[:, -1] = 1
    scales = round_up_to_power_of_two(least_squares.norms)
    gram, combination = least_squares.statistics.grams[fold], combination * scales
    squares: FloatArray = np.vecdot(combination @ (to_float64(gram) / scales / scales[:, None]), combination)
    magnitudes = (np.abs(combination) @ (np.sqrt(to_float64(gram).diagonal()) / scales)) ** 2
    if least_squares.is_exact_arithmetic and (magnitudes > _MAX_FLOAT_CANCELLATION * squares).any():
        scaled_gram = gram * (1 / scales) * (1 / scales)[:, None]
        squares = to_float64(combination @ scaled_gram @ combination.T).diagonal()
    return np.maximum(squares, 0)


def compute_fold_target_sums(least_squares: LeastSquaresSolution) -> FloatArray:
    """Return a row for each fold of `least_squares`: its weight, and the centred target's sum and squares."""
    solution = least_squares.moment_solution
    target = np.append(solution.trend, 1.0)
    grams = to_float64(solution.statistics.grams)
    return np.array([(gram[0, 0], gram[0] @ target, target @ gram @ target) for gram in grams])


def build_single_fold_error() -> LinregError:
    """Return the error for usable rows that leave nothing to train on, or nothing to score."""
    return LinregError(Message("Too few usable rows to cross-validate: they all fell in one fold. Add rows."))
