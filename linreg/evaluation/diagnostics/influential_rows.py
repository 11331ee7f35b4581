"""Check for outliers that materially change the fit."""

from dataclasses import replace

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_list, format_percent, format_rounded
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.evaluation.diagnostics.context import DiagnosticContext
from linreg.evaluation.diagnostics.finding import Finding, Fix
from linreg.evaluation.residual_statistics import ExtremeRows
from linreg.model.distributions import compute_binomial_tail, compute_t_p_value

_FALSE_POSITIVE_RATE = 0.004
_MAX_OUTLIERS = 20
_MIN_SQUARED_ERROR_FRACTION = 0.1
_MIN_JOINT_COOKS_DISTANCE = 0.5
# A single row also counts as an outlier if it meets both of these limits.
_MIN_SINGLE_COOKS_DISTANCE, _MAX_SINGLE_P_VALUE = 2.0, 0.002


def check_influential_rows(context: DiagnosticContext) -> list[Finding]:
    """Warn if the outliers of `context` dominate the squared error or shift the coefficients."""
    model = context.model
    if model.degrees_of_freedom < 3 or not _could_be_material(context):
        return []
    outliers = _select_outliers(context)
    if not len(outliers.row_numbers):
        return []

    hat_complement = np.eye(len(outliers.row_numbers)) - outliers.whitened @ outliers.whitened.T
    held_out_residuals = np.linalg.lstsq(hat_complement, outliers.residuals, rcond=1e-9)[0]
    error_fraction = min(float(held_out_residuals @ outliers.residuals) / model.degrees_of_freedom, 1.0)
    squared_shift = float(np.sum((held_out_residuals @ outliers.whitened) ** 2))
    if not _is_material(context, error_fraction, squared_shift):
        return []

    rows = tuple(outliers.row_numbers[np.argsort(-outliers.cooks_distances)].tolist())
    rms_shift = model.residual_sd * np.sqrt(squared_shift / model.training.total_weight)
    is_multiplicative = model.spec.target_transform.is_multiplicative
    description = PluralMessage(
        "Row {rows} lies far from the pattern of the rest. It accounts for {percent} of the squared error, "
        "and without this row a typical prediction would move by about {shift}.",
        "Rows {rows} lie far from the pattern of the rest. They account for {percent} of the squared error, "
        "and without these rows a typical prediction would move by about {shift}.",
        count=len(rows),
        rows=format_list(rows),
        percent=format_percent(error_fraction, 2),
        shift=format_percent(np.expm1(rms_shift), 2) if is_multiplicative else format_rounded(rms_shift, 2),
    )
    advice = Message(
        "Look for a typing mistake; leave a row out only if it is wrong or is a different kind of case."
    )
    fix = Fix(
        PluralMessage("See the fit without this row", "See the fit without these rows", count=len(rows)),
        replace(context.spec, without_rows=(*context.spec.without_rows, *rows)),
    )
    title, message = Message("A few rows strongly influence the fit"), join_sentences([description, advice])
    return [Finding("influential_rows", "warning", (), title, message, rows, (fix,))]


def _is_material(context: DiagnosticContext, error_fraction: float, squared_shift: float) -> bool:
    min_shift = max(_MIN_JOINT_COOKS_DISTANCE * len(context.model.kept_indices), 1e-3 * context.row_count)
    return error_fraction >= _MIN_SQUARED_ERROR_FRACTION or squared_shift >= min_shift


def _could_be_material(context: DiagnosticContext) -> bool:
    """Bound the effect of any set of the extreme rows. In a large table, that usually spares the tests."""
    rows = context.residual_statistics.extreme_rows
    squares, leverage = float(rows.residuals @ rows.residuals), float(rows.leverage.sum())
    if leverage >= 1:
        return True
    error_fraction = squares / (1 - leverage) / context.model.degrees_of_freedom
    return _is_material(context, error_fraction, squares * leverage / (1 - leverage) ** 2)


def _select_outliers(context: DiagnosticContext) -> ExtremeRows:
    candidates, row_count = context.residual_statistics.extreme_rows, context.row_count
    degrees_of_freedom = context.model.degrees_of_freedom
    squares = np.minimum(
        candidates.residuals**2 / (1 - candidates.leverage), degrees_of_freedom * (1 - 1e-12)
    )
    t: FloatArray = np.sqrt(squares * (degrees_of_freedom - 1) / (degrees_of_freedom - squares))
    p_values = compute_t_p_value(t, degrees_of_freedom - 1)
    order = np.argsort(p_values)[: min(_MAX_OUTLIERS, max(row_count // 10, 1))]
    # Several outliers mask one another, so test the k largest jointly, for each k.
    ranks = np.arange(1, len(order) + 1)
    joint_p_values = compute_binomial_tail(ranks, row_count, p_values[order])
    significant_ranks = ranks[
        (joint_p_values < _FALSE_POSITIVE_RATE / ranks / 2) & (p_values[order] * row_count < 1)
    ]
    is_influential = (candidates.cooks_distances > _MIN_SINGLE_COOKS_DISTANCE) & (
        p_values < _MAX_SINGLE_P_VALUE
    )
    return candidates[np.union1d(order[: significant_ranks.max(initial=0)], np.flatnonzero(is_influential))]
