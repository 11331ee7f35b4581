"""Verify that a table holds a model's training rows, by recomputing the statistics that the model stores."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.design.resolution import resolve_spec
from linreg.design.rows.selection import fill_empty_ranges
from linreg.least_squares.residuals import LinearPredictor
from linreg.model.parameters import ModelParameters
from linreg.solvers.problem import TOLERANCE
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk

# Relative to a statistic: covers another order of summation.
_STATISTIC_TOLERANCE = 1e-9
# Relative to the raw values: covers cancellation, and parsers that differ in the last bit.
_VALUE_TOLERANCE = 2e-14
# Relative to the terms of a penalised fit: twice the root of the negligible ridge in `LeastSquaresSolution`.
_RIDGE_TOLERANCE = 2e-5


@dataclass(frozen=True)
class _RowStatistics:
    row_count: int
    has_unseen_level: bool
    minima: FloatArray
    maxima: FloatArray
    column_squares: FloatArray  # of every working column, and then the centred target
    products: FloatArray  # of each kept column with one combination of the whitened columns
    combination_squares: FloatArray  # of each redundancy's relation, and then the residual

    def __add__(self, other: _RowStatistics) -> _RowStatistics:
        return _RowStatistics(
            self.row_count + other.row_count,
            self.has_unseen_level or other.has_unseen_level,
            np.minimum(self.minima, other.minima),
            np.maximum(self.maxima, other.maxima),
            self.column_squares + other.column_squares,
            self.products + other.products,
            self.combination_squares + other.combination_squares,
        )


@np.errstate(all="ignore")  # other data may overflow, which fails the comparison
def require_training_data(model: ModelParameters, source: Source) -> None:
    """Raise `LinregError` unless the usable rows of `source` are those of `model`, in any order."""
    if not _has_training_columns(model, source) or not _has_training_statistics(model, source):
        raise LinregError(
            Message(
                "The model was not fitted on these rows. Pass the table that it came from "
                "({table}, {rows_used}), and give new rows as cases.",
                table=model.training.name,
                rows_used=model.training.row_count_text,
            )
        )


def _has_training_columns(model: ModelParameters, source: Source) -> bool:
    return resolve_spec(model.spec, source).terms == model.spec.terms and all(
        name in source.kinds for name in model.spec.columns
    )


def _has_training_statistics(model: ModelParameters, source: Source) -> bool:
    encoder, training = model.encoder, model.training
    combinations = _build_combinations(model)
    # The whitened columns are orthonormal in the training rows. Freivalds' test checks that on one vector.
    whitener, vector = (
        model.estimates.whitener,
        np.random.default_rng(0).uniform(0.5, 1, len(model.kept_indices)),
    )
    map_chunk = partial(_compute_statistics, model.predictor, combinations, whitener @ vector)
    values_per_row = len(encoder.columns)
    actual = source.run_job(
        MapReduceJob(
            Message("Checking"), model.spec.columns, map_chunk, _RowStatistics.__add__, values_per_row
        )
    )
    if actual.row_count != training.rows_used or actual.has_unseen_level:
        return False
    expected_ranges = [training.ranges[name] for name in encoder.row_selector.numeric_columns]
    actual_ranges = fill_empty_ranges(np.column_stack([actual.minima, actual.maxima]))
    if not np.allclose(actual_ranges, expected_ranges, rtol=_VALUE_TOLERANCE, atol=0):
        return False

    # Rounding error is proportional to each column's norm before centring.
    norms = np.sqrt(actual.column_squares)
    target_norm = norms[-1] + abs(encoder.target_centre) * norms[0]
    errors = _VALUE_TOLERANCE * np.append(
        norms[:-1] @ np.abs(encoder.build_original_to_working(max_order_drop=1)), target_norm
    )
    whitened_errors = errors[model.kept_indices] @ np.abs(whitener)
    product_tolerance = _STATISTIC_TOLERANCE + whitened_errors * vector.sum() + whitened_errors @ vector
    if model.spec.penalty:  # a negligible ridge may have kept redundant columns, whose whitener is huge
        inflation = norms[model.kept_indices] @ np.abs(whitener)
        product_tolerance += _STATISTIC_TOLERANCE * inflation * (inflation @ vector)
    expected_norms = np.zeros(len(combinations))
    expected_norms[-1] = math.sqrt(model.outcome.residual_sum_of_squares)
    norm_tolerance = _STATISTIC_TOLERANCE * expected_norms + np.abs(combinations) @ errors
    norm_tolerance[:-1] += 1e-6 * np.abs(combinations[:-1]) @ norms  # stored relations omit tiny parts
    norm_tolerance[-1] += _estimate_solver_error(model, norms[:-1], norms[-1])
    if model.spec.penalty:  # the stored residual norm includes the cost of that ridge
        norm_tolerance[-1] += _RIDGE_TOLERANCE * np.linalg.norm(combinations[-1] * norms)
    return bool(
        np.isfinite(norms).all()
        and (np.abs(actual.products @ whitener - vector) <= product_tolerance).all()
        and (np.abs(np.sqrt(actual.combination_squares) - expected_norms) <= norm_tolerance).all()
    )


def _estimate_solver_error(model: ModelParameters, column_norms: FloatArray, target_norm: float) -> float:
    """Bound the difference between the stored residual norm and that of the stored coefficients."""
    if model.outcome.solver == "exact" and not model.spec.penalty:
        return 0.0
    # Other solvers measure from the least-squares solution on uncentred powers, whose terms may cancel.
    least_squares_bound = target_norm * np.linalg.norm(model.estimates.original_whitener, axis=1)
    uncentred_norms = (column_norms @ np.abs(model.encoder.build_original_to_working()))[model.kept_indices]
    rounding_error = (
        _VALUE_TOLERANCE * (np.abs(model.estimates.original) + least_squares_bound) @ uncentred_norms
    )
    # An exact fit stores a residual of 0, wherever within its tolerance the solver stopped.
    stop_error = 2 * TOLERANCE * model.training.target_sd * column_norms[0] * model.outcome.is_exact_fit
    return float(rounding_error + stop_error)


def _build_combinations(model: ModelParameters) -> FloatArray:
    """Return coefficients on the working columns and the centred target, as in `combination_squares`."""
    residual = np.zeros(len(model.encoder.columns) + 1)
    residual[model.kept_indices], residual[-1] = -model.estimates.working, 1
    residual[0] += model.encoder.target_centre
    return np.array([*(np.append(column.relation, 0) for column in model.redundant_columns), residual])


@np.errstate(all="ignore")
def _compute_statistics(
    predictor: LinearPredictor, combinations: FloatArray, direction: FloatArray, chunk: Chunk
) -> _RowStatistics:
    rows = predictor.encoder.row_selector(chunk)
    encoded = predictor.encoder.encode_rows(rows)
    coefficients = np.zeros(len(encoded))
    coefficients[predictor.kept_indices] = direction
    combined = np.dot(combinations, encoded)
    return _RowStatistics(
        len(rows),
        any((codes < 0).any() for codes in rows.get_input_values(predictor.encoder.levels).codes.values()),
        rows.ranges[:, 0],
        rows.ranges[:, 1],
        np.vecdot(encoded, encoded),
        np.dot(encoded, np.dot(coefficients, encoded))[predictor.kept_indices],
        np.vecdot(combined, combined),
    )
