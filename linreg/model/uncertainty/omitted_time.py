"""Tests for inputs that stand in for time.

Such inputs absorb most of the target's own trend or drift, so neighbouring residuals can look independent.
Functions of time still predict those residuals, once the inputs are held fixed.
"""

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.least_squares.keyed_splitters import get_times
from linreg.model.distributions import compute_f_p_value
from linreg.model.uncertainty.autocorrelation import compute_lag_correlation
from linreg.model.uncertainty.listing import is_sorted
from linreg.model.uncertainty.sample import ResidualSample, choose_significance, standardise_residuals

_MAX_UNEXPLAINED_TREND = 0.7
_MIN_TREND_SHARE = 0.05
_TREND_SIGNIFICANCE = 1e-4

_COSINE_COUNT = 8
_MIN_DRIFT_SHARE = 0.02
# Less strict than the other tests, since a drifting input already shows that the rows are a series.
_DRIFT_SIGNIFICANCE = 0.01
_SMALL_TABLE_ROWS = 50
_MIN_INPUT_CORRELATION = 0.7
_MAX_STEP_COUNT = 200
# Steps over this lag are 2 times the single steps for a random walk, 1 for noise, and 4 for a smooth sweep.
_LONG_LAG, _MIN_LONG_STEP_RATIO, _MAX_LONG_STEP_RATIO = 4, 1.5, 3


def has_omitted_trend(sample: ResidualSample, column: str | None) -> bool:
    """Return whether the inputs of `sample` stand in for a straight trend in `column`, or in row order."""
    times = get_times(sample.chunk, column)
    is_known = np.isfinite(times)
    if column in sample.spec.inputs or not sample.is_informative or np.ptp(times[is_known]) == 0:
        return False
    trend = np.where(is_known, times - times[is_known].mean(), 0)
    remainder = _remove_columns(trend, sample.block.whitened.T)
    if not 1e-9 < remainder @ remainder / (trend @ trend) < _MAX_UNEXPLAINED_TREND:
        return False
    share = min(float((remainder @ sample.scores) ** 2 / (remainder @ remainder)) / len(sample), 1 - 1e-9)
    degrees_of_freedom = min(sample.degrees_of_freedom, len(sample)) - 1
    p_value = compute_f_p_value(share / (1 - share) * degrees_of_freedom, 1, degrees_of_freedom)
    return share > _MIN_TREND_SHARE and p_value < _TREND_SIGNIFICANCE


def has_omitted_drift(sample: ResidualSample, column: str | None, order: IntArray) -> bool:
    """Return whether the inputs of `sample` stand in for a slow drift.

    `order` sorts the rows by `column`, or by position if it is None. This is the F test of adding
    low-frequency cosines to the model, allowing for the lag-1 correlation that they leave.
    """
    if not sample.is_informative or not len(drifting := _find_drifting_columns(sample, column, order)):
        return False
    # The cosines would also fit a curve in a drifting input, so the test is conditional on its square.
    squares = (
        (drifting - drifting.mean(axis=1, keepdims=True)) / np.ptp(drifting, axis=1, keepdims=True)
    ) ** 2
    row_count, phases = len(sample), np.empty(len(sample))
    degrees_of_freedom = min(sample.degrees_of_freedom, row_count) - len(squares) - _COSINE_COUNT
    if degrees_of_freedom < 1:
        return False
    phases[order] = (np.arange(row_count) + 0.5) * np.pi / row_count
    cosines = np.cos(np.outer(phases, np.arange(1, _COSINE_COUNT + 1)))
    columns = np.vstack([sample.block.whitened, squares]).T
    remainders = _remove_columns(np.column_stack([sample.scores, cosines]), columns)
    scores = remainders[:, 0]
    remainder = _remove_columns(scores, remainders[:, 1:])
    if not (unexplained := float(remainder @ remainder)) > 1e-9 * row_count:
        return False
    share = 1 - unexplained / float(scores @ scores)
    correlation = min(max(compute_lag_correlation(standardise_residuals(remainder[order])), 0), 0.999)
    f = share / (1 - share) * degrees_of_freedom / _COSINE_COUNT * (1 - correlation) / (1 + correlation)
    significance = (
        choose_significance(_DRIFT_SIGNIFICANCE, row_count)
        if row_count < _SMALL_TABLE_ROWS
        else _DRIFT_SIGNIFICANCE
    )
    return (
        share - _COSINE_COUNT / row_count > _MIN_DRIFT_SHARE
        and compute_f_p_value(f, _COSINE_COUNT, degrees_of_freedom) < significance
    )


def _remove_columns(values: FloatArray, columns: FloatArray) -> FloatArray:
    remainder: FloatArray = values - columns @ np.linalg.lstsq(columns, values)[0]
    return remainder


def _is_order_arbitrary(sample: ResidualSample, column: str | None) -> bool:
    """Return whether sorting, or the listing of rows with equal times, decides which rows are neighbours."""
    if column is None:
        return any(map(is_sorted, sample.block.rows.numbers.values()))
    return 2 * len(np.unique(sample.chunk.get_floats(column))) < len(sample)


def _find_drifting_columns(sample: ResidualSample, column: str | None, order: IntArray) -> FloatArray:
    """Return the design columns, other than functions of `column`, that move in `order` as a random walk."""
    values = sample.block.columns
    starts = np.arange(0, len(order) - _LONG_LAG, len(order) // _MAX_STEP_COUNT | 1)
    levels = values[:, order[starts]]
    steps = values[:, order[starts + 1]] - levels
    is_drifting = np.mean(steps**2, axis=1) < 2 * (1 - _MIN_INPUT_CORRELATION) * levels.var(axis=1)
    if not is_drifting.any() or _is_order_arbitrary(sample, column):
        return values[:0]
    step_sizes = np.median(np.abs(steps), axis=1)
    long_step_sizes = np.median(np.abs(values[:, order[starts + _LONG_LAG]] - levels), axis=1)
    is_drifting &= long_step_sizes > _MIN_LONG_STEP_RATIO * step_sizes
    is_drifting &= long_step_sizes < _MAX_LONG_STEP_RATIO * step_sizes
    design_columns = sample.least_squares.encoder.columns
    is_drifting &= [
        column not in design_columns[index].input_columns for index in sample.least_squares.kept_indices
    ]
    drifting_columns: FloatArray = values[is_drifting]
    return drifting_columns
