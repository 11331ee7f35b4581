"""Measures of a sequence of standardised residuals, which are in time order."""

import math
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.model.distributions import compute_f_p_value, compute_normal_quantile, compute_t_p_value
from linreg.model.uncertainty.sample import choose_significance

_SIGNIFICANCE = 0.002
_MIN_CORRELATION = 0.2
_MIN_DRIFT_SHARE = 0.08
_MIN_PERIOD_SHARE = 0.1
_MIN_PERIOD_CORRELATION = 0.45
_MIN_PERIOD_TEST_ROWS = 100
_MAX_DRIFTING_ROWS = 40
_MIN_DRIFTING_CORRELATION = 0.55
_PERIOD_COUNT = 16
_MAX_LOG_GROWTH = 4.0


@dataclass(frozen=True)
class Persistence:
    """How long the residuals of a series depend on their past.

    Attributes:
        effective_row_count: The number of independent rows that would estimate a mean equally well.
        is_drifting: Whether they wander as a random walk does, so that no period is independent of another.
    """

    effective_row_count: float
    is_drifting: bool


def compute_lag_correlation(scores: FloatArray, is_counted: BoolArray | None = None) -> float:
    """Return the lag-1 correlation of `scores`, over the pairs in `is_counted` or over all.

    It is measured from the differences, which stays accurate for a few pairs if the correlation is high.
    """
    steps = np.diff(scores) if is_counted is None else np.diff(scores)[is_counted]
    return 1 - float(steps @ steps) / (2 * len(steps)) if len(steps) else 0.0


def is_autocorrelated(scores: FloatArray, test_count: int = 1) -> bool:
    """Return whether `scores` have a positive autocorrelation that matters, in one of `test_count` tests."""
    row_count, correlation = len(scores), compute_lag_correlation(scores)
    significance = choose_significance(_SIGNIFICANCE, row_count) / test_count
    if correlation > max(
        _MIN_CORRELATION, compute_normal_quantile(1 - 2 * significance) / math.sqrt(row_count)
    ):
        return True
    # A slow drift under much noise barely correlates neighbours, but it separates the periods' means.
    means = _compute_period_means(scores)
    share = min(float(means @ means) / len(means), 1 - 1e-9)
    if row_count < _MIN_PERIOD_TEST_ROWS or share - len(means) / row_count < _MIN_DRIFT_SHARE:
        return False
    f = share / (1 - share) * (row_count - len(means)) / (len(means) - 1)
    return compute_f_p_value(f, len(means) - 1, row_count - len(means)) < significance


def measure_persistence(scores: FloatArray) -> Persistence:
    """Measure the persistence of `scores`."""
    row_count, correlation = len(scores), min(max(compute_lag_correlation(scores), 0), 0.999)
    means = _compute_period_means(scores)
    share = float(means @ means) / len(means)
    effective_row_count = min(
        row_count * (1 - correlation) / (1 + correlation), len(means) / max(share, 1e-9)
    )
    # Noise on top of a drift lowers the lag-1 correlation, but not that of the periods' means.
    is_smooth = (
        share > _MIN_PERIOD_SHARE
        and compute_lag_correlation(means / math.sqrt(share)) > _MIN_PERIOD_CORRELATION
    )
    return Persistence(
        effective_row_count,
        is_smooth or (effective_row_count < _MAX_DRIFTING_ROWS and correlation > _MIN_DRIFTING_CORRELATION),
    )


def measure_volatility_growth(residuals: FloatArray) -> float:
    """Return the log of the factor by which the steps of `residuals` grow from first to last, or else 0."""
    sizes = np.abs(np.diff(residuals))
    if len(sizes) < 20 or not sizes.any():
        return 0.0
    log_sizes, times = np.log(np.maximum(sizes, 1e-3 * sizes.mean())), np.linspace(-0.5, 0.5, len(sizes))
    slope = float(times @ log_sizes / (times @ times))
    variance = np.var(log_sizes - slope * times, ddof=2) / (times @ times)
    is_significant = (
        slope > 0 and compute_t_p_value(slope / math.sqrt(variance or 1e-30), len(sizes) - 2) < 0.01
    )
    return min(slope, _MAX_LOG_GROWTH) if is_significant else 0.0


def _compute_period_means(scores: FloatArray) -> FloatArray:
    period_count = min(_PERIOD_COUNT, max(len(scores) // 4, 2))
    starts = np.arange(period_count) * len(scores) // period_count
    means: FloatArray = np.add.reduceat(scores, starts) / np.diff(starts, append=len(scores))
    return means
