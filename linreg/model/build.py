"""Conversion of a solver's result to a model in original units."""

import math
from dataclasses import replace

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message, join_sentences
from linreg.design.leakage.default_inputs import describe_omitted_copies
from linreg.design.spec import ModelSpec
from linreg.least_squares.residuals import LinearPredictor, compute_robust_root, measure_errors
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.linalg.double_double import to_float64
from linreg.model.model import Model
from linreg.model.parameters import Estimates, FitOutcome, RedundantColumn, TrainingSummary
from linreg.model.uncertainty.summary import Uncertainty
from linreg.solvers.registry import SOLVERS
from linreg.solvers.solution import SolverResult
from linreg.sources.base import Source


def build_model(result: SolverResult, spec: ModelSpec, strength: float | None = None) -> Model:
    """Build a model, or raise LinregError if the solver diverged.

    Args:
        result: The solver's coefficients, and the problem that it solved.
        spec: The model's specification. A log target or robust errors each cost one pass over the rows.
        strength: The strength of the penalty, if `spec` has one.
    """
    if result.status == "diverged":
        cause = Message("{solver} diverged, so there is no model.", solver=SOLVERS[result.solver].label)
        advice = Message("Lower the learning rate, or omit it to have one chosen automatically.")
        raise LinregError(join_sentences([cause, result.reason, advice]))
    problem, theta = result.problem, result.theta
    least_squares, source = problem.least_squares, problem.source
    encoder, kept_indices = least_squares.encoder.with_spec(spec), least_squares.kept_indices
    is_exact_fit = (
        least_squares.elimination.is_exact_fit and result.status == "converged" and spec.penalty is None
    )
    excess_sum_of_squares = (
        0.0
        if is_exact_fit or theta is problem.optimum
        else 2 * least_squares.total_weight * float(problem.compute_excess_cost(theta))
    )
    residual_sum_of_squares = least_squares.elimination.residual_sum_of_squares + excess_sum_of_squares
    outcome = FitOutcome(
        solver=result.solver,
        status=result.status,
        iterations=result.run.iterations if result.run else None,
        residual_sum_of_squares=residual_sum_of_squares,
        explained_sum_of_squares=least_squares.explained_sum_of_squares - excess_sum_of_squares,
        is_exact_fit=is_exact_fit,
        rmse=math.sqrt(residual_sum_of_squares / least_squares.total_weight),
        strength=strength,
    )

    working = problem.to_working_coefficients(theta)
    predictor = LinearPredictor(encoder, kept_indices, working, least_squares.whitener)
    if spec.is_target_transformed and not is_exact_fit:
        errors = measure_errors(predictor, source)
        outcome = replace(
            outcome,
            rmse=errors.rmse,
            smearing_factor=errors.smearing_factor,
            smearing_variance=errors.smearing_variance,
        )
    robust_root = None
    if spec.robust and not is_exact_fit:
        residual_sd = math.sqrt(residual_sum_of_squares / (least_squares.row_count - len(kept_indices)))
        robust_root = compute_robust_root(predictor, source, residual_sd)

    original = problem.to_original_coefficients(theta)
    if spec.penalty:  # the conversion can add rounding error to a coefficient that the lasso set to 0
        original[(theta == 0) & (kept_indices > 0)] = 0
    if is_exact_fit:
        original = _remove_rounding_error(original, least_squares)
    return Model(
        encoder,
        kept_indices,
        Estimates(original, working, least_squares.original_whitener, least_squares.whitener, robust_root),
        _find_redundant_columns(least_squares),
        _summarise_training_rows(least_squares, source),
        outcome,
        Uncertainty(error_method="hc3" if spec.robust else "classical"),
    )


def _remove_rounding_error(coefficients: FloatArray, least_squares: LeastSquaresSolution) -> FloatArray:
    """Set to 0 the `coefficients` of an exact fit that consist only of rounding error."""
    target_magnitude = least_squares.magnitudes[-1]
    column_norms = (
        np.abs(least_squares.original_to_working).T @ least_squares.norms[least_squares.kept_indices]
    )
    contributions = np.abs(coefficients) * column_norms
    rounding_error = 4e-16 * target_magnitude * np.linalg.norm(least_squares.original_whitener, axis=1)
    is_zero = (np.abs(coefficients) < rounding_error) & (contributions < 1e-14 * target_magnitude)
    return np.where(is_zero, 0.0, coefficients)


def _find_redundant_columns(least_squares: LeastSquaresSolution) -> tuple[RedundantColumn, ...]:
    encoder, kept_indices, norms = least_squares.encoder, least_squares.kept_indices, least_squares.norms
    if len(kept_indices) == len(least_squares.candidate_indices):
        return ()
    to_original = encoder.build_working_to_original().hi
    redundant_columns = []
    for index in np.setdiff1d(least_squares.candidate_indices, kept_indices):
        relation = to_float64(least_squares.elimination.residual_operator)[:-1, index].copy()
        # Terms this small are rounding error of the fit, and are not part of the relation.
        relation[np.abs(relation) * norms[:-1] < 1e-9 * norms[index]] = 0
        is_member = np.abs(to_original @ relation) > 1e-9 * (np.abs(to_original) @ np.abs(relation))
        is_constant = (
            encoder.spec.intercept
            and least_squares.covariance[index, index]
            <= (1e-14 * least_squares.magnitudes[index]) ** 2 / least_squares.total_weight
        )
        names = [] if is_constant else [encoder.columns[i].name for i in kept_indices if i and is_member[i]]
        redundant_columns.append(RedundantColumn(encoder.columns[index].name, tuple(names), relation))
    return tuple(redundant_columns)


def _summarise_training_rows(least_squares: LeastSquaresSolution, source: Source) -> TrainingSummary:
    statistics, columns = least_squares.statistics, least_squares.encoder.spec.columns
    return TrainingSummary(
        name=source.name,
        rows_used=statistics.row_count,
        rows_total=source.row_count,
        missing_row_count=statistics.missing_row_count,
        missing_row_numbers=tuple(statistics.missing_row_numbers.tolist()),
        total_weight=least_squares.total_weight,
        log_weight_sum=statistics.log_weight_sum,
        ranges=least_squares.ranges,
        working_means=least_squares.working_means,
        standard_deviations=least_squares.standard_deviations,
        target_mean=least_squares.target_mean,
        target_sd=least_squares.target_sd,
        formats={name: source.formats[name] for name in columns if name in source.formats},
        cautions=(
            *source.get_cautions(columns),
            *describe_omitted_copies(source, least_squares.encoder.spec),
        ),
    )
