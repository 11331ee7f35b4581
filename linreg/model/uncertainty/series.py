"""Detection of a time order, from the correlation of neighbouring residuals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from linreg.core.arrays import IntArray
from linreg.least_squares.keyed_splitters import compute_group_keys, get_times
from linreg.model.uncertainty.autocorrelation import compute_lag_correlation, is_autocorrelated
from linreg.model.uncertainty.listing import is_explained_by_listing
from linreg.model.uncertainty.omitted_time import has_omitted_drift, has_omitted_trend
from linreg.model.uncertainty.sample import ResidualSample, is_time_column
from linreg.model.uncertainty.summary import Dependence

_MIN_DISTINCT_TIMES = 8
_SHORT_SERIES_TIMES = 20
_MIN_SHORT_SERIES_CORRELATION = 0.3
_MIN_PANEL_UNITS = 6
_MAX_PANEL_TESTS = 10


def order_by_time(sample: ResidualSample, column: str | None) -> IntArray:
    """Return the indices that sort `sample` by `column`, or by position if it is None."""
    return np.argsort(get_times(sample.chunk, column), kind="stable")


def detect_series(sample: ResidualSample) -> Dependence | None:
    """Return the time order that the residuals of `sample` follow, or None."""
    columns = [name for name in sample.chunk.columns if _can_order_rows(sample, name)]
    # Rows with equal times are shuffled, so that the order of the file contributes nothing.
    tie_breaker = pd.util.hash_array(sample.positions) if columns else sample.positions
    ordered = {
        name: sample.scores[np.lexsort([tie_breaker, get_times(sample.chunk, name)])] for name in columns
    }
    panel = _detect_panel(sample, columns)
    if panel and panel.column and panel.correlation > 2 * compute_lag_correlation(ordered[panel.column]):
        return panel
    for name in sorted(columns, key=lambda name: -compute_lag_correlation(ordered[name])):
        # A handful of years that differ a little is too short a series to validate on.
        is_short = len(np.unique(sample.chunk.get_floats(name))) < _SHORT_SERIES_TIMES
        is_weak = is_short and compute_lag_correlation(ordered[name]) < _MIN_SHORT_SERIES_CORRELATION
        if not is_weak and is_autocorrelated(ordered[name], len(columns)):
            return describe_series(sample, name, is_detected=True)
    if panel:
        return panel
    for name in columns:
        if has_omitted_time(sample, name):
            return describe_series(sample, name, is_detected=True)
    # In a table that is sorted by its time column, row order adds only the listing within each time.
    is_in_time_order = any((np.diff(sample.chunk.get_floats(name)) >= 0).all() for name in columns)
    is_series = not is_in_time_order and (
        (is_autocorrelated(sample.scores) and not is_explained_by_listing(sample))
        or has_omitted_drift(sample, None, np.arange(len(sample)))
    )
    return Dependence("time", None, True, compute_lag_correlation(sample.scores)) if is_series else None


def describe_series(sample: ResidualSample, column: str | None, is_detected: bool) -> Dependence:
    """Return the dependence of `sample` on the order of `column`, or on row order if it is None."""
    return Dependence(
        "time", column, is_detected, compute_lag_correlation(sample.scores[order_by_time(sample, column)])
    )


def has_omitted_time(sample: ResidualSample, column: str | None) -> bool:
    """Return whether the inputs of `sample` stand in for time, which is `column`, or row order if None."""
    return has_omitted_trend(sample, column) or has_omitted_drift(
        sample, column, order_by_time(sample, column)
    )


def _can_order_rows(sample: ResidualSample, name: str) -> bool:
    if name == sample.spec.target or not is_time_column(name, sample.kinds[name]):
        return False
    times = sample.chunk.get_floats(name)
    return bool(np.isnan(times).mean() < 0.2 and len(np.unique(times)) >= _MIN_DISTINCT_TIMES)


def _detect_panel(sample: ResidualSample, time_columns: Sequence[str]) -> Dependence | None:
    """Find a category input whose levels each have a series of their own, such as stores over weeks."""
    levels = sample.least_squares.encoder.levels
    pairs = [
        (time, name)
        for time in time_columns
        for name in sample.chunk.columns
        if len(levels.get(name, ())) >= _MIN_PANEL_UNITS
    ]
    for time, unit in pairs[:_MAX_PANEL_TESTS]:
        times, units = get_times(sample.chunk, time), compute_group_keys(sample.chunk, [unit])
        order = np.lexsort([times, units])
        has_one_row_each = np.mean(times[order[1:]] != times[order[:-1]]) > 0.9
        if has_one_row_each and is_autocorrelated(sample.scores[order], len(pairs)):
            return Dependence(
                "time", time, True, compute_lag_correlation(sample.scores[order]), cluster_column=unit
            )
    return None
