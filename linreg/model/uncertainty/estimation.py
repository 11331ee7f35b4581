"""The choice of a model's standard errors and ranges, from the evidence in its residuals."""

import math
from dataclasses import replace

import numpy as np

from linreg.least_squares.residuals import compute_matrix_root, compute_robust_root
from linreg.model.distributions import compute_t_quantile
from linreg.model.model import Model
from linreg.model.uncertainty.evidence import TIME_FOLD_COUNT, ResidualEvidence
from linreg.model.uncertainty.summary import COVERAGE_LEVEL, Uncertainty
from linreg.sources.base import Source
lazy from linreg.model.fold_predictor import FoldPredictor
lazy from linreg.model.uncertainty.calibration import Calibration, HeldOutErrors, widen_variance
lazy from linreg.model.uncertainty.covariance import Covariance, compute_dependent_covariance

_MIN_HELD_OUT_ERRORS = 4


def estimate_uncertainty(
    model: Model, evidence: ResidualEvidence, source: Source, fold_predictor: FoldPredictor | None
) -> Model:
    """Return `model`, which has the textbook's standard errors and ranges, with those that suit it.

    Args:
        model: The fit, by any solver.
        evidence: The tests on the least-squares residuals.
        source: The training rows.
        fold_predictor: The held-out fits for a penalty or for dependent rows. None for leave-one-out.
    """
    spec, dependence = model.spec, evidence.dependence
    uncertainty = replace(model.uncertainty, dependence=dependence)
    if model.outcome.is_exact_fit or (spec.robust is False and not model.is_wide) or not len(evidence.sample):
        return replace(model, uncertainty=uncertainty)
    if spec.robust is None:
        uncertainty = replace(
            uncertainty,
            has_uneven_spread=evidence.has_uneven_spread,
            has_non_normal_shape=evidence.has_non_normal_shape,
        )
    if covariance := _choose_covariance(model, evidence, source):
        model = replace(model, estimates=replace(model.estimates, robust_root=covariance.root))
        uncertainty = replace(
            uncertainty, error_method=covariance.method, degrees_of_freedom=covariance.degrees_of_freedom
        )
    is_irregular = uncertainty.has_uneven_spread or uncertainty.has_non_normal_shape
    if is_irregular or fold_predictor or spec.optimism:
        return replace(model, uncertainty=_calibrate_ranges(model, uncertainty, evidence, fold_predictor))
    return replace(model, uncertainty=_measure_textbook_coverage(model, uncertainty, evidence))


def _choose_covariance(model: Model, evidence: ResidualEvidence, source: Source) -> Covariance | None:
    if model.spec.penalty:
        return None
    if evidence.dependence.kind != "independent":
        return compute_dependent_covariance(evidence, model.predictor, source)
    if model.spec.robust is not None or not evidence.has_uneven_spread:
        return None
    if evidence.sample.is_complete and model.outcome.solver == "exact":  # its rows are encoded already
        score_gram = evidence.sample.block.compute_score_gram(model.residual_sd)
        return Covariance("hc3", compute_matrix_root(score_gram))
    return Covariance("hc3", compute_robust_root(model.predictor, source, model.residual_sd))


def _measure_textbook_coverage(
    model: Model, uncertainty: Uncertainty, evidence: ResidualEvidence
) -> Uncertainty:
    sample = evidence.sample
    if not sample.is_informative or model.status == "unfinished":
        return uncertainty
    # Each row is judged by the fit and the residual SD of the other rows.
    degrees_of_freedom = sample.degrees_of_freedom
    squares = sample.studentised[~np.isnan(sample.studentised)] ** 2
    quantile = compute_t_quantile(COVERAGE_LEVEL, degrees_of_freedom - 1)
    is_covered = squares * (degrees_of_freedom - 1) <= quantile**2 * (degrees_of_freedom - squares)
    return replace(uncertainty, coverage=float(is_covered.mean()), coverage_row_count=len(squares))


def _calibrate_ranges(
    model: Model, uncertainty: Uncertainty, evidence: ResidualEvidence, fold_predictor: FoldPredictor | None
) -> Uncertainty:
    spec, sample = model.spec, evidence.sample
    held_out = _compute_fold_errors(evidence, fold_predictor) if fold_predictor else None
    if held_out is None or len(held_out) < _MIN_HELD_OUT_ERRORS:  # the later rows may all have new levels
        held_out = _compute_leave_one_out_errors(evidence)
    if len(held_out) < _MIN_HELD_OUT_ERRORS or not held_out.errors.any():
        return uncertainty
    is_irregular = uncertainty.has_uneven_spread or uncertainty.has_non_normal_shape
    calibration = Calibration(
        has_varying_scale=is_irregular or spec.optimism is not None,
        has_empirical_shape=is_irregular,
        effective_row_count=max(evidence.effective_row_count * len(held_out) / len(sample), 2),
        fit_scale=0.0 if spec.penalty else sample.residual_sd,
        default_weight=model.training.total_weight / model.training.rows_used,
    )
    if evidence.dependence.kind == "time":
        calibration = _adapt_to_series(calibration, evidence)
    factor = spec.optimism.range_ratio if spec.optimism else 1.0
    if not spec.penalty and sample.residual_sd:  # an unfinished solver has larger errors than least squares
        factor *= max(model.residual_sd / sample.residual_sd, 1)
    return replace(
        uncertainty,
        held_out_variance=widen_variance(calibration.fit_variance(held_out), factor),
        # The errors of a searched model's own folds flatter it, so their coverage would too.
        coverage=None if spec.optimism else calibration.measure_coverage(held_out),
        coverage_row_count=len(held_out),
    )


def _adapt_to_series(calibration: Calibration, evidence: ResidualEvidence) -> Calibration:
    if evidence.persistence.is_drifting:  # the errors within one period are nearly one error
        return replace(calibration, effective_row_count=TIME_FOLD_COUNT)
    calibration = replace(
        calibration, effective_row_count=max(calibration.effective_row_count, TIME_FOLD_COUNT)
    )
    errors = _compute_leave_one_out_errors(evidence)
    if evidence.spec.penalty or len(errors) < _MIN_HELD_OUT_ERRORS:
        return calibration
    # The bias of a few past periods would not recur, so they set only the width. All rows set the shape.
    base_calibration = replace(
        calibration, effective_row_count=max(evidence.effective_row_count, TIME_FOLD_COUNT)
    )
    return replace(calibration, base_variance=base_calibration.fit_variance(errors))


def _compute_leave_one_out_errors(evidence: ResidualEvidence) -> HeldOutErrors:
    sample = evidence.sample
    is_valid = ~np.isnan(sample.studentised)
    leverage, sd = sample.leverage[is_valid], sample.residual_sd
    errors = sample.block.residuals[is_valid] / (1 - leverage)
    return HeldOutErrors(
        predicted=sample.block.target[is_valid] - errors,
        errors=errors * np.sqrt(sample.block.weights[is_valid]),
        fit_variances=sd**2 * leverage / (1 - leverage),
        folds=np.random.default_rng(0).permutation(len(errors)),
    )


def _compute_fold_errors(evidence: ResidualEvidence, fold_predictor: FoldPredictor) -> HeldOutErrors:
    sample = evidence.sample
    block, folds = sample.block, fold_predictor.splitter.assign_folds(sample.chunk)
    predicted = fold_predictor.predict_columns(block.columns, folds)
    fit_variances = (
        np.zeros(len(sample)) if evidence.spec.penalty else sample.residual_sd**2 * sample.leverage
    )
    errors = (block.target - predicted) * np.sqrt(block.weights) * evidence.volatility_ratios
    return HeldOutErrors(predicted, errors, fit_variances, folds)[~np.isnan(predicted)]


def estimate_error_growth(evidence: ResidualEvidence, fold_predictor: FoldPredictor) -> float:
    """Return the factor by which the next rows' RMSE exceeds that of `fold_predictor`, given `evidence`."""
    ratios = evidence.volatility_ratios
    if (ratios == 1).all():
        return 1.0
    sample = evidence.sample
    predicted = fold_predictor.predict_columns(
        sample.block.columns, fold_predictor.splitter.assign_folds(sample.chunk)
    )
    squares = np.nan_to_num((sample.block.target - predicted) ** 2) * sample.block.weights
    return math.sqrt(squares @ ratios**2 / squares.sum()) if squares.any() else 1.0
