"""Ridge and lasso on z-scores: minimise J(θ) + λ‖θ‖²/2, or J(θ) + λ‖θ‖₁. The intercept is not penalised.

The adaptive penalty estimates a λ for each term, and its strength multiplies them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
lazy from scipy.linalg import solve_triangular

from linreg.core.arrays import FloatArray
from linreg.core.messages import Message
from linreg.core.progress import report_progress
from linreg.least_squares.fold_fits import (
    build_single_fold_error,
    compute_fold_squared_errors,
    find_scored_folds,
)
from linreg.linalg.blas import limit_blas_threads
from linreg.linalg.double_double import to_float64
from linreg.linalg.elimination import Elimination, eliminate_columns
from linreg.linalg.lasso import solve_lasso_path
from linreg.solvers.adaptive.path import MULTIPLIERS, AdaptiveSolver
from linreg.solvers.problem import Problem

_STRENGTH_COUNT = 40
# Of a Hessian's trace to ridge's strength. Up to this ratio, a float64 Hessian gives at least six digits.
_MAX_RIDGE_CONDITION = 1e10


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    """The penalised fits to `problem` over a range of strengths.

    Attributes:
        problem: The z-scored problem.
        strengths: The values of λ, in descending order.
        thetas: A row for each strength, fitted on all rows.
        errors: The cross-validated RMSE at each strength, on the scale of the transformed target.
        chosen_index: The index of the requested strength, or else of the minimum error.
        fold_coefficients: The working coefficients at that strength, with a row for each fold, fitted on its
            training folds. NaN for a fold that is not scored.
    """

    problem: Problem
    strengths: FloatArray
    thetas: FloatArray
    errors: FloatArray
    chosen_index: int
    fold_coefficients: FloatArray


@limit_blas_threads()
def compute_penalty_path(
    problem: Problem, penalty: str, strength: float | None, is_searched: bool = False
) -> PenaltyPath:
    """Fit and cross-validate a range of strengths.

    Args:
        problem: A z-scored problem whose least-squares solution has a splitter.
        penalty: One of `PENALTIES`.
        strength: The strength to choose. If None, the one with the minimum error is chosen.
        is_searched: Whether an outer validation corrects the errors, so that folds can share estimates.
    """
    least_squares, statistics = problem.least_squares, problem.least_squares.statistics
    strengths = _build_strength_grid(problem, penalty)
    if strength is not None:
        strengths = np.unique([*strengths, strength])[::-1]
    scored_folds, task = find_scored_folds(least_squares), Message("Choosing the penalty's strength")
    report_progress(task, 0)
    solver = AdaptiveSolver(least_squares, is_reestimated=not is_searched) if penalty == "adaptive" else None
    fit_folds = solver.fit_path if solver else partial(_fit_folds, problem, penalty)
    fold_paths = {}
    for fold, training_folds in scored_folds.items():
        fold_paths[fold] = fit_folds(training_folds, strengths)
        report_progress(task, len(fold_paths) / (len(scored_folds) + 1))
    if solver:
        thetas = solve_triangular(problem.basis, solver.fit_path(range(statistics.fold_count), strengths).T).T
    else:
        thetas = _fit_root(problem, least_squares.elimination, least_squares.total_weight, penalty, strengths)
    report_progress(task, 1)
    scored_weight = float(to_float64(statistics.grams)[list(fold_paths), 0, 0].sum())
    if not scored_weight:
        raise build_single_fold_error()
    squared_errors: FloatArray = np.sum(
        [compute_fold_squared_errors(least_squares, fold, path) for fold, path in fold_paths.items()], axis=0
    )
    errors = np.sqrt(squared_errors / scored_weight)
    chosen_index = int(np.argmin(errors) if strength is None else np.argmax(strengths == strength))
    fold_coefficients = np.full((statistics.fold_count, len(problem.optimum)), np.nan)
    for fold, path in fold_paths.items():
        fold_coefficients[fold] = path[chosen_index]
    return PenaltyPath(problem, strengths, thetas, errors, chosen_index, fold_coefficients)


def _build_strength_grid(problem: Problem, penalty: str) -> FloatArray:
    if penalty == "adaptive":
        return np.array(MULTIPLIERS)
    least_squares = problem.least_squares
    columns_per_row = len(least_squares.kept_indices) / least_squares.row_count
    is_wide = columns_per_row >= 1
    if penalty == "ridge":
        return np.geomspace(1000 * columns_per_row if is_wide else 100, 1e-6, _STRENGTH_COUNT)
    inputs, target = _build_reduced_system(problem, least_squares.elimination, least_squares.total_weight)
    first_slope = int(least_squares.encoder.spec.intercept)
    # At this strength, every lasso slope is zero.
    max_strength = np.abs(target[first_slope:] @ inputs[first_slope:, first_slope:]).max() or 1.0
    # A weaker penalty on a wide design would only interpolate the rows.
    return np.geomspace(max_strength, max_strength * (1e-2 if is_wide else 1e-4), _STRENGTH_COUNT)


def _build_reduced_system(
    problem: Problem, elimination: Elimination, weight: float
) -> tuple[FloatArray, FloatArray]:
    """Return triangular inputs and a target, with the rows' cross-products divided by `weight`."""
    least_squares, root = problem.least_squares, elimination.root / np.sqrt(weight)
    columns = root[:, least_squares.kept_indices]
    return columns @ problem.basis, root[:, -1] + columns @ least_squares.offset


def _fit_root(
    problem: Problem, elimination: Elimination, weight: float, penalty: str, strengths: FloatArray
) -> FloatArray:
    """Return θ for each of `strengths`, from the root of `elimination`. A weak ridge keeps its digits."""
    inputs, target = _build_reduced_system(problem, elimination, weight)
    first_slope = int(problem.least_squares.encoder.spec.intercept)
    slope_inputs, slope_target = inputs[first_slope:, first_slope:], target[first_slope:]
    if penalty == "ridge":
        left, singular, right = np.linalg.svd(slope_inputs, full_matrices=False)
        slopes = (singular * (slope_target @ left) / (singular**2 + strengths[:, None])) @ right
    else:
        slopes = solve_lasso_path(slope_inputs.T @ slope_inputs, slope_target @ slope_inputs, strengths)
    if not first_slope:
        return np.asarray(slopes)
    # The system is triangular, so the intercept appears only in its first row, and fits that row exactly.
    return np.column_stack([(target[0] - slopes @ inputs[0, 1:]) / inputs[0, 0], slopes])


def _fit_folds(problem: Problem, penalty: str, folds: Sequence[int], strengths: FloatArray) -> FloatArray:
    """Return the working coefficients for each of `strengths`, fitted on `folds`."""
    least_squares, basis = problem.least_squares, problem.basis
    solution, kept_indices = least_squares.moment_solution, least_squares.kept_indices
    gram = to_float64(solution.statistics.grams)[list(folds)].sum(axis=0)
    weight = float(gram[0, 0])
    gram /= weight
    hessian = basis.T @ gram[np.ix_(kept_indices, kept_indices)] @ basis
    # Without an intercept the inputs are not centred, so the trace can be large at any strength.
    if penalty == "ridge" and hessian.trace() > _MAX_RIDGE_CONDITION * strengths.min():
        exact_gram = least_squares.statistics.sum_folds(folds)
        elimination = eliminate_columns(exact_gram, least_squares.magnitudes, kept_indices)
        return np.asarray(_fit_root(problem, elimination, weight, penalty, strengths) @ basis.T)
    # Without an intercept, the target's centre is 0.
    moments = (gram @ np.append(solution.trend, 1.0))[kept_indices] @ basis
    solve_path = _solve_ridge_path if penalty == "ridge" else solve_lasso_path
    if not least_squares.encoder.spec.intercept:
        return np.asarray(solve_path(hessian, moments, strengths) @ basis.T)
    means, target_mean = hessian[0, 1:], moments[0]
    slopes = solve_path(
        hessian[1:, 1:] - np.outer(means, means), moments[1:] - means * target_mean, strengths
    )
    intercepts = least_squares.encoder.target_centre + target_mean - slopes @ means
    return np.asarray(np.column_stack([intercepts, slopes]) @ basis.T)


def _solve_ridge_path(hessian: FloatArray, moments: FloatArray, strengths: FloatArray) -> FloatArray:
    eigenvalues, eigenvectors = np.linalg.eigh(hessian)
    slopes: FloatArray = (moments @ eigenvectors / (eigenvalues + strengths[:, None])) @ eigenvectors.T
    return slopes
