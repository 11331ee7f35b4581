"""Standard errors, hypothesis tests and measures of fit."""

import math

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.core.validation import validate_level
from linreg.design.columns import label_terms
from linreg.least_squares.residuals import measure_errors
from linreg.model.distributions import compute_f_p_value, compute_t_p_value, compute_t_quantile
from linreg.model.parameters import Metrics, ModelParameters
from linreg.sources.factory import Data, create_source
lazy from linreg.model.training_data import require_training_data

_COEFFICIENT_HEADINGS = pd.Index(["estimate", "std_error", "t", "p", "low", "high"])


def compute_coefficient_frame(model: ModelParameters, level: float) -> pd.DataFrame:
    """Return the coefficients of `model` with their t tests, and confidence intervals at `level`."""
    degrees_of_freedom = model.inference_degrees_of_freedom
    quantile = compute_t_quantile(validate_level(level), degrees_of_freedom)
    estimates = model.estimates.original
    standard_errors = np.linalg.norm(model.compute_covariance_root(model.estimates.original_whitener), axis=1)
    if not model.has_inference:
        standard_errors = np.full(len(estimates), np.nan)
    elif model.confounded_columns:
        standard_errors[[column.name in model.confounded_columns for column in model.columns]] = np.nan
    t: FloatArray = estimates / np.where(standard_errors > 0, standard_errors, np.nan)
    p, margins = compute_t_p_value(t, degrees_of_freedom), quantile * standard_errors
    # One block with a prebuilt index: a frame made from a dict costs a tenth of a small fit.
    values = np.column_stack([estimates, standard_errors, t, p, estimates - margins, estimates + margins])
    return pd.DataFrame(values, [column.name for column in model.columns], _COEFFICIENT_HEADINGS.copy())


def compute_standardised_frame(model: ModelParameters) -> pd.DataFrame:
    """Return the standardised coefficient and the variance inflation factor of each slope of `model`."""
    training = model.training
    variances = training.standard_deviations**2 * (training.rows_used - 1) / training.rows_used
    # Without an intercept, inflation is measured about zero, as R² is.
    squared_means = 0 if model.spec.intercept else training.working_means**2
    sums_of_squares = training.total_weight * (variances + squared_means)
    columns = {
        "standardised": model.estimates.original * training.standard_deviations / training.target_sd,
        "vif": sums_of_squares * np.sum(model.estimates.original_whitener**2, axis=1),
    }
    return pd.DataFrame(columns, [column.name for column in model.columns]).iloc[int(model.spec.intercept) :]


def compute_term_tests(model: ModelParameters) -> pd.DataFrame:
    """Return a type II F test of each term of `model`."""
    term_indices: dict[str, list[int]] = {}
    for index, column in enumerate(model.columns):
        if not column.is_intercept:
            term_indices.setdefault(column.term, []).append(index)
    is_coupled = (
        model.encoder.build_original_to_working()[np.ix_(model.kept_indices, model.kept_indices)] != 0
    )
    factors = {label: term.factors for term, label in label_terms(model.spec)}
    estimates, rows = model.estimates, []

    def compute_wald_statistic(indices: list[int]) -> float:
        if not indices:
            return 0.0
        if np.delete(is_coupled[indices], indices, axis=1).any():
            coefficients, whitener = estimates.original, estimates.original_whitener
        else:  # no other term shares these working columns, which give the same test with more precision
            coefficients, whitener = estimates.working, estimates.whitener
        return len(indices) * compute_wald_f(model, coefficients[indices], whitener[indices])

    for term, indices in term_indices.items():
        # Conditioning on a term's own interactions would make its test depend on the baseline levels.
        interaction_indices = [
            index for other in term_indices if factors[term] < factors[other] for index in term_indices[other]
        ]
        joint_statistic = compute_wald_statistic(indices + interaction_indices)
        f = float(np.maximum(joint_statistic - compute_wald_statistic(interaction_indices), 0)) / len(indices)
        if any(model.columns[index].name in model.confounded_columns for index in indices):
            f = math.nan
        rows.append((len(indices), f, compute_wald_p_value(model, f, len(indices))))
    return pd.DataFrame(rows, list(term_indices), ["df", "f", "p"])


def compute_wald_f(model: ModelParameters, coefficients: FloatArray, whitener_rows: FloatArray) -> float:
    """Return the F statistic for the hypothesis that all `coefficients` are zero."""
    is_jackknife = model.uncertainty.degrees_of_freedom is not None
    is_singular = is_jackknife and len(coefficients) > model.inference_degrees_of_freedom
    if model.outcome.is_exact_fit or not model.has_inference or is_singular:
        return math.nan
    covariance_root = model.compute_covariance_root(whitener_rows)
    standard_errors = np.linalg.norm(covariance_root, axis=1)
    if not standard_errors.all():
        return math.nan
    minimum_norm_solution = np.linalg.lstsq(
        covariance_root / standard_errors[:, None], coefficients / standard_errors, rcond=1e-15
    )[0]
    return float(minimum_norm_solution @ minimum_norm_solution) / len(coefficients)


def compute_wald_p_value(model: ModelParameters, f: float, coefficient_count: int) -> float:
    """Return the p value of the Wald statistic `f` for `coefficient_count` coefficients of `model`."""
    if (degrees_of_freedom := model.uncertainty.degrees_of_freedom) is None:
        return float(compute_f_p_value(f, coefficient_count, model.degrees_of_freedom))
    # A covariance that is estimated from few groups gives Hotelling's T², whose tail is far heavier.
    denominator_df = degrees_of_freedom - coefficient_count + 1
    if denominator_df < 1:
        return math.nan
    return float(
        compute_f_p_value(f * denominator_df / degrees_of_freedom, coefficient_count, denominator_df)
    )


def compute_metrics(model: ModelParameters, data: Data | None) -> Metrics:
    """Return the measures of fit of `model`. `data` is its training rows, or None to omit `mae`."""
    training, outcome, spec, estimates = model.training, model.outcome, model.spec, model.estimates
    row_count, slope_count = training.rows_used, len(model.kept_indices) - spec.intercept
    total_sum_of_squares = outcome.explained_sum_of_squares + outcome.residual_sum_of_squares
    unexplained_fraction = outcome.residual_sum_of_squares / total_sum_of_squares
    f = deviance = math.nan
    if model.has_inference and not outcome.is_exact_fit:
        f = outcome.explained_sum_of_squares / slope_count / model.residual_sd**2
        if estimates.robust_root is not None:
            f = compute_wald_f(model, estimates.working[-slope_count:], estimates.whitener[-slope_count:])
        deviance = (
            row_count * (math.log(2 * math.pi * outcome.residual_sum_of_squares / row_count) + 1)
            - training.log_weight_sum
        )
    mae = None
    if data is not None:
        source = create_source(data)
        require_training_data(model, source)
        mae = 0.0 if outcome.is_exact_fit else measure_errors(model.predictor, source).mae
    return Metrics(
        rows_used=row_count,
        rows_total=training.rows_total,
        r_squared=outcome.explained_sum_of_squares / total_sum_of_squares,
        adj_r_squared=math.nan
        if model.is_wide
        else 1 - unexplained_fraction * (row_count - spec.intercept) / model.degrees_of_freedom,
        r_squared_kind="centred" if spec.intercept else "uncentred",
        residual_sd=model.residual_sd,
        rmse=outcome.rmse,
        mae=mae,
        cost=outcome.residual_sum_of_squares / (2 * training.total_weight),
        f=f,
        f_p=compute_wald_p_value(model, f, slope_count),
        aic=deviance + 2 * len(model.kept_indices),
        bic=deviance + math.log(row_count) * len(model.kept_indices),
        df_model=slope_count,
        df_residual=model.degrees_of_freedom,
        exact_fit=outcome.is_exact_fit,
    )
