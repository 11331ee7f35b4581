"""Covariances of the coefficients that allow for dependent rows.

Each is returned as a root K: with S the fit's whitener, the covariance is (S·K)(S·K)ᵀ.
"""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from operator import add

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.messages import Message
from linreg.least_squares.keyed_splitters import get_times
from linreg.least_squares.residuals import MAX_LEVERAGE, LinearPredictor, compute_matrix_root
from linreg.least_squares.splitters import Splitter
from linreg.model.uncertainty.autocorrelation import measure_persistence
from linreg.model.uncertainty.evidence import ResidualEvidence
from linreg.model.uncertainty.sample import standardise_residuals
from linreg.model.uncertainty.series import order_by_time
from linreg.model.uncertainty.summary import ErrorMethod
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk

# The jackknife holds a Gram matrix for each fold. Past these bounds, whole groups share a fold.
_MAX_JACKKNIFE_VALUES = 4_000_000
_MIN_JACKKNIFE_FOLDS, _MAX_JACKKNIFE_FOLDS = 30, 1000
_MIN_PERIODS, _MAX_PERIODS = 8, 30
_EFFECTIVE_ROWS_PER_PERIOD = 6
_MAX_DRIFT_DEGREE = 2


@dataclass(frozen=True, eq=False)
class Covariance:
    """The `root` K of a covariance by `method`. `degrees_of_freedom` is None for those of the residuals."""

    method: ErrorMethod
    root: FloatArray
    degrees_of_freedom: int | None = None


def compute_dependent_covariance(
    evidence: ResidualEvidence, predictor: LinearPredictor, source: Source
) -> Covariance:
    """Return the covariance of `predictor`, fitted on `source`, under the dependence in `evidence`."""
    dependence = evidence.dependence
    if dependence.kind == "groups" or dependence.cluster_column:
        fold_count = _MAX_JACKKNIFE_VALUES // len(predictor.kept_indices) ** 2
        column = dependence.cluster_column or dependence.column
        splitter = evidence.create_group_splitter(
            column, min(max(fold_count, _MIN_JACKKNIFE_FOLDS), _MAX_JACKKNIFE_FOLDS)
        )
        return _compute_jackknife("cluster_jackknife", evidence, predictor, source, splitter)
    if evidence.requires_differences:
        return _compute_from_differences(evidence, predictor)
    period_count = int(
        np.clip(
            evidence.persistence.effective_row_count / _EFFECTIVE_ROWS_PER_PERIOD, _MIN_PERIODS, _MAX_PERIODS
        )
    )
    periods = evidence.create_time_splitter(1 / period_count, period_count - 1)
    return _compute_jackknife("block_jackknife", evidence, predictor, source, periods)


def _compute_jackknife(
    method: ErrorMethod,
    evidence: ResidualEvidence,
    predictor: LinearPredictor,
    source: Source,
    splitter: Splitter,
) -> Covariance:
    """Refit without each fold of `splitter`, and take the spread of the coefficients about the full fit."""
    encoder = predictor.encoder
    columns = list(dict.fromkeys([*encoder.spec.columns, *splitter.required_columns]))
    map_chunk = partial(_compute_fold_grams, predictor, splitter)
    grams = source.run_job(
        MapReduceJob(Message("Computing standard errors"), columns, map_chunk, add, len(encoder.columns))
    )
    grams = grams[grams.any(axis=(1, 2))]
    fold_count, leverages, scores = len(grams), grams[:, :-1, :-1], grams[:, :-1, -1:]
    # In whitened columns the Gram matrix of the other folds is I − leverage. It is singular for a coefficient
    # that only one fold determines, such as a level that lies within one group.
    ridge = 1 - MAX_LEVERAGE
    remainders = np.eye(leverages.shape[1]) * (1 + ridge) - leverages
    inverses = np.linalg.inv(remainders)
    shifts = (inverses @ scores)[:, :, 0]
    covariance = shifts.T @ shifts * (fold_count - 1) / fold_count
    # Such a coefficient absorbs its fold's shared error, which no residual shows. It gets the largest
    # variance that the other folds could justify: that of one error common to all of the fold's rows.
    for index in np.flatnonzero(np.trace(inverses, axis1=1, axis2=2) * ridge > 0.1):
        undetermined = inverses[index] * ridge
        row_count = evidence.sample.least_squares.row_count * min(2 / fold_count, 1)
        shared_share = max(evidence.dependence.correlation, 0)
        variance = evidence.sample.residual_sd**2 * (1 + (row_count / 2 - 1) * shared_share)
        covariance += variance * undetermined @ undetermined
    return Covariance(method, compute_matrix_root(covariance), max(fold_count - 1, 1))


def _compute_fold_grams(predictor: LinearPredictor, splitter: Splitter, chunk: Chunk) -> FloatArray:
    """Return, for each fold, the Gram matrix of the whitened columns and the weighted residual."""
    block = predictor.evaluate_chunk(chunk)
    folds = splitter.assign_folds(splitter.select_required_columns(chunk, block.rows))
    order = np.argsort(folds, kind="stable")
    matrix = np.vstack([block.whitened, block.residuals * np.sqrt(block.weights)]).T[order]
    edges = np.searchsorted(folds[order], np.arange(splitter.fold_count + 1))
    grams = np.zeros((splitter.fold_count, matrix.shape[1], matrix.shape[1]))
    for gram, (start, stop) in zip(grams, pairwise(edges.tolist()), strict=True):
        if stop > start:
            rows = matrix[start:stop]
            np.dot(rows.T, rows, out=gram)
    return grams


def _compute_from_differences(evidence: ResidualEvidence, predictor: LinearPredictor) -> Covariance:
    """Return the mean squared error of the coefficients, judged against a regression on first differences.

    That regression is free of shared trends. Its distance from the fit estimates the fit's error, so a
    coefficient is significant only if the changes from row to row support it too.
    """
    sample = evidence.sample
    block, order = sample.block, order_by_time(sample, evidence.dependence.column)
    weights = block.weights[order]
    root_weights = (0.5 / weights[1:] + 0.5 / weights[:-1]) ** -0.5
    first_slope = int(sample.spec.intercept)
    changes = np.diff((predictor.whitener.T @ block.columns)[first_slope:, order]).T * root_weights[:, None]
    residual_changes = np.diff(block.residuals[order]) * root_weights
    drift = _build_drift_columns(
        get_times(sample.chunk, evidence.dependence.column)[order], changes, root_weights
    )
    design = np.hstack([changes, drift])
    norms = np.linalg.norm(design, axis=0)
    norms[norms == 0] = 1
    inverse = np.linalg.pinv(design / norms, rcond=1e-10) / norms[:, None]
    remainder = residual_changes - design @ (shifts := inverse @ residual_changes)
    leverage = np.einsum("ij,ji->i", design, inverse)
    remainder_sd = math.sqrt(remainder @ remainder / max(len(remainder) - design.shape[1], 1))
    held_out = np.where(leverage < MAX_LEVERAGE, remainder / np.maximum(1 - leverage, 1e-9), remainder_sd)

    slope_count = changes.shape[1]
    slopes = slice(first_slope, None)
    covariance = np.zeros((len(block.columns),) * 2)
    covariance[slopes, slopes] = _compute_newey_west((inverse[:slope_count] * held_out).T)
    covariance[slopes, slopes] += np.outer(shifts[:slope_count], shifts[:slope_count])
    if first_slope:  # differences say nothing of the level, which is as uncertain as a single residual
        covariance[0, 0] = sample.residual_sd**2 * sample.least_squares.row_count
    is_valid = len(remainder) > design.shape[1] + 2 and not _is_drifting(remainder)
    return Covariance("differences" if is_valid else "none", compute_matrix_root(covariance))


def _is_drifting(residuals: FloatArray) -> bool:
    persistence = measure_persistence(standardise_residuals(residuals))
    return persistence.is_drifting and persistence.effective_row_count < len(residuals) / 5


def _build_drift_columns(times: FloatArray, changes: FloatArray, root_weights: FloatArray) -> FloatArray:
    """Return the changes of a polynomial trend in `times`, except any that the model's own `changes` hold."""
    is_known = np.isfinite(times)
    scaled = np.interp(times, [times[is_known][0], times[-1]], [-1, 1])
    trends = np.diff(np.polynomial.legendre.legvander(scaled, _MAX_DRIFT_DEGREE + 1)[:, 1:], axis=0)
    trends *= root_weights[:, None]
    norms = np.linalg.norm(changes, axis=0)
    unit_changes = changes / np.where(norms > 0, norms, 1)
    remainders = trends - unit_changes @ np.linalg.lstsq(unit_changes, trends)[0]
    is_new = np.linalg.norm(remainders, axis=0) > 0.05 * np.linalg.norm(trends, axis=0)
    return trends[:, is_new]


def _compute_newey_west(scores: FloatArray) -> FloatArray:
    """Return the long-run covariance of the sum of the rows of `scores`, with Bartlett weights."""
    window = int(4 * (len(scores) / 100) ** (2 / 9)) + 1
    totals = np.cumsum(np.pad(scores, ((window, window - 1), (0, 0))), axis=0)
    sums = totals[window:] - totals[:-window]
    covariance: FloatArray = sums.T @ sums / window
    return covariance
