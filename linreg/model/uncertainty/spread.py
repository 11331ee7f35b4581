"""Detection of residuals whose size or shape is not the textbook's."""

import math

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.model.distributions import compute_f_p_value, compute_t_p_value
from linreg.model.uncertainty.sample import ResidualSample, choose_significance

_SPREAD_SIGNIFICANCE = 0.006
_SHAPE_SIGNIFICANCE = 0.002
# At this correlation with the root of their size, the errors of the top fifth are 10% above the average.
_MIN_CORRELATION = 0.05
_BIN_COUNT = 5
_MAX_SQUARE = 2.5**2
_MIN_SKEWNESS = 0.4
_MIN_RATIO_DEVIATION = 0.03
_MAX_TESTED_VALUES = 500_000


def has_uneven_spread(sample: ResidualSample, effective_row_count: float) -> bool:
    """Return whether the size of the residuals of `sample` follows the fitted value or a column.

    `effective_row_count` is the number of independent rows that the sample is worth.
    """
    is_valid = ~np.isnan(sample.studentised)
    rows = slice(None) if is_valid.all() else is_valid
    # The root of a normal error's size is nearly normal, so the tests hold for a skewed or rare column too.
    sizes = np.sqrt(np.abs(sample.studentised[rows]))
    sizes -= sizes.mean()
    row_count = min(len(sizes), effective_row_count)
    if row_count < 2 * _BIN_COUNT or not sizes.any():
        return False
    significance = choose_significance(_SPREAD_SIGNIFICANCE, len(sample))
    fitted = sample.block.fitted[rows]
    # The clipped squares respond more than the roots to a fifth that has too many large errors.
    squares = np.minimum(sample.studentised[rows] ** 2, _MAX_SQUARE)
    if _differs_between_bins(squares - squares.mean(), fitted, row_count, significance):
        return True
    columns = sample.block.columns[int(sample.spec.intercept) :, rows]
    stride = columns.size // _MAX_TESTED_VALUES + 1
    return _follows_any_row(sizes, fitted[None], row_count, significance) or _follows_any_row(
        sizes[::stride], columns[:, ::stride], min(row_count, len(sizes) / stride), significance
    )


def has_non_normal_shape(sample: ResidualSample, effective_row_count: float) -> bool:
    """Return whether the residuals of `sample` are skewed, or have heavy or light tails.

    `effective_row_count` is as for `has_uneven_spread`.
    """
    residuals = sample.studentised[~np.isnan(sample.studentised)]
    residuals = residuals - residuals.mean()
    row_count, squares = min(len(residuals), effective_row_count), residuals * residuals
    if row_count < 30 or not (sd := math.sqrt(squares.mean())):
        return False
    skewness = abs(float(squares @ residuals)) / len(residuals) / sd**3
    # Geary's ratio, whose standard error is far smaller than that of the kurtosis.
    ratio_deviation = abs(float(np.abs(residuals).mean()) / sd - math.sqrt(2 / math.pi))
    z_scores = [
        skewness * math.sqrt(row_count / 6) * (skewness > _MIN_SKEWNESS),
        ratio_deviation * math.sqrt(row_count / 0.04507) * (ratio_deviation > _MIN_RATIO_DEVIATION),
    ]
    return compute_t_p_value(max(z_scores), row_count) < choose_significance(_SHAPE_SIGNIFICANCE, len(sample))


def _differs_between_bins(
    sizes: FloatArray, fitted: FloatArray, row_count: float, significance: float
) -> bool:
    edges = np.sort(fitted)[np.arange(1, _BIN_COUNT) * len(fitted) // _BIN_COUNT]
    bins = (fitted > edges[:, None]).sum(axis=0)
    explained = float(
        np.sum(np.bincount(bins, sizes) ** 2 / np.maximum(np.bincount(bins), 1)) / (sizes @ sizes)
    )
    if explained < _MIN_CORRELATION**2:
        return False
    f = explained / max(1 - explained, 1e-12) * (row_count - _BIN_COUNT) / (_BIN_COUNT - 1)
    return compute_f_p_value(f, _BIN_COUNT - 1, row_count - _BIN_COUNT) < significance


def _follows_any_row(sizes: FloatArray, variables: FloatArray, row_count: float, significance: float) -> bool:
    """Test `sizes` against each row of `variables`, and against its distance from its mean."""
    sizes, squared_correlation = sizes - sizes.mean(), 0.0
    centred = variables - variables.mean(axis=1, keepdims=True)
    squares = np.einsum("ij,ij->i", centred, centred)
    distances = np.abs(centred)
    distance_squares = squares - distances.sum(axis=1) ** 2 / len(sizes)
    for values, variances in ((centred, squares), (distances, distance_squares)):
        explained = (values @ sizes) ** 2 / np.where(variances > 1e-9 * squares, variances, np.inf)
        squared_correlation = max(squared_correlation, float(explained.max() / (sizes @ sizes or 1.0)))
    if squared_correlation < _MIN_CORRELATION**2:
        return False
    t = math.sqrt(squared_correlation / max(1 - squared_correlation, 1e-12) * (row_count - 2))
    return compute_t_p_value(t, row_count - 2) < significance / (2 * len(variables))
