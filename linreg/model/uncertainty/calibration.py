"""Ranges from held-out errors: their size as a function of the prediction, and their quantiles."""

import math
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy import special

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.model.distributions import compute_normal_quantile, compute_t_quantile
from linreg.model.uncertainty.summary import COVERAGE_LEVEL
from linreg.model.variance import NORMAL_SCORES, HeldOutVariance

_MAX_KNOTS = 7
_ITERATION_COUNT = 12
# The knots' scales stay within this factor of the mean, even where every error is 0.
_MAX_SCALE_RATIO = 1000
# With fewer independent errors, their quantiles are noisier than Student's t is wrong.
_MIN_EMPIRICAL_ROWS = 60
_MIN_TAIL_ROWS = 2
_TAIL_LEVELS = np.array([0.9, 0.925, 0.95, 0.965])
_PRIOR_ROW_COUNT = 60  # a knot with this many rows gets half of its adjustment
_COVERAGE_SPLITS = 5


@dataclass(frozen=True, eq=False)
class HeldOutErrors:
    """Errors on the fitted scale, each from a fit without its row, and multiplied by the root of its weight.

    Attributes:
        predicted: The held-out predictions.
        errors: The errors.
        fit_variances: The part of each error's variance that its leverage accounts for.
        folds: Rows in different folds are as independent as the validation scheme can make them.
    """

    predicted: FloatArray
    errors: FloatArray
    fit_variances: FloatArray
    folds: IntArray

    def __len__(self) -> int:
        return len(self.errors)

    def __getitem__(self, rows: BoolArray) -> HeldOutErrors:
        return HeldOutErrors(
            self.predicted[rows], self.errors[rows], self.fit_variances[rows], self.folds[rows]
        )


@dataclass(frozen=True)
class Calibration:
    """The form of the variance model to fit.

    Attributes:
        has_varying_scale: Whether the scale may change with the prediction.
        has_empirical_shape: Whether the quantiles may be the errors' own, instead of Student's t.
        effective_row_count: The number of independent errors that the held-out errors are worth.
        fit_scale: As in `HeldOutVariance`.
        default_weight: As in `HeldOutVariance`.
        base_variance: If given, it is only widened, as far as the errors need.
    """

    has_varying_scale: bool
    has_empirical_shape: bool
    effective_row_count: float
    fit_scale: float
    default_weight: float
    base_variance: HeldOutVariance | None = None

    def fit_variance(self, held_out: HeldOutErrors) -> HeldOutVariance:
        """Return the variance model that fits `held_out`."""
        if self.base_variance:
            return _widen_to_cover(self.base_variance, held_out, self.effective_row_count)
        knot_count = min(round(self.effective_row_count ** (1 / 3) / 2), _MAX_KNOTS)
        is_varying = self.has_varying_scale and self.effective_row_count >= 30
        knots, log_scales = _fit_scales(held_out, max(knot_count, 2) if is_varying else 1)
        variance = HeldOutVariance(
            tuple(knots.tolist()), tuple(log_scales.tolist()), (), self.fit_scale, self.default_weight
        )
        is_empirical = self.has_empirical_shape and self.effective_row_count >= _MIN_EMPIRICAL_ROWS
        if is_empirical and len(knots) > 1:
            variance = _equalise_coverage(variance, held_out, self.effective_row_count / len(held_out))
        standardised = _standardise_errors(held_out, variance)
        # The knots were fitted to these same errors, which makes them look slightly more regular.
        inflation = 1 + (len(knots) - 1) / self.effective_row_count
        if is_empirical:
            quantiles = _compute_empirical_quantiles(standardised)
            inflation += max(1 / self.effective_row_count - 1 / len(held_out), 0) * 1.2
        else:
            quantiles = _compute_t_quantiles(self.effective_row_count) * math.sqrt(np.mean(standardised**2))
        return replace(variance, quantiles=tuple((quantiles * inflation).tolist()))

    def measure_coverage(self, held_out: HeldOutErrors) -> float | None:
        """Return the share of `held_out` inside a range that was fitted to the other folds' errors."""
        splits = np.unique(held_out.folds, return_inverse=True)[1] % _COVERAGE_SPLITS
        if not splits.any():
            return None
        covered_count = 0
        for split in range(splits.max() + 1):
            variance = self.fit_variance(held_out[splits != split])
            lower, upper = variance.compute_quantiles(COVERAGE_LEVEL)
            standardised = _standardise_errors(held_out[splits == split], variance)
            covered_count += int(np.count_nonzero((lower <= standardised) & (standardised <= upper)))
        return covered_count / len(held_out)


def widen_variance(variance: HeldOutVariance, factor: float) -> HeldOutVariance:
    """Return `variance` with ranges that are `factor` times as wide."""
    return replace(variance, quantiles=tuple(factor * quantile for quantile in variance.quantiles))


def _widen_to_cover(
    variance: HeldOutVariance, held_out: HeldOutErrors, effective_row_count: float
) -> HeldOutVariance:
    lower, upper = variance.compute_quantiles(COVERAGE_LEVEL)
    factor = float(
        np.quantile(_divide_by_bounds(_standardise_errors(held_out, variance), lower, upper), COVERAGE_LEVEL)
    )
    allowance = compute_t_quantile(COVERAGE_LEVEL, effective_row_count) / compute_normal_quantile(
        COVERAGE_LEVEL
    )
    return widen_variance(variance, max(factor * allowance, 1))


def _equalise_coverage(
    variance: HeldOutVariance, held_out: HeldOutErrors, row_weight: float
) -> HeldOutVariance:
    """Adjust each knot to the large errors near it, whose shape may differ from one knot to the next."""
    standardised = _standardise_errors(held_out, variance)
    lower, upper = np.quantile(standardised, [(1 - COVERAGE_LEVEL) / 2, (1 + COVERAGE_LEVEL) / 2]).tolist()
    ratios = _divide_by_bounds(standardised, lower, upper)
    order = np.argsort(ratios)
    cumulative = _build_hat_basis(held_out.predicted[order], np.array(variance.knots)).cumsum(axis=1)
    tails = np.array([np.interp(_TAIL_LEVELS * sums[-1], sums, ratios[order]).mean() for sums in cumulative])
    adjustments = np.log(np.maximum(tails / (np.quantile(ratios, _TAIL_LEVELS).mean() or 1.0), 0.25))
    row_counts = cumulative[:, -1] * row_weight
    log_scales = variance.log_scales + adjustments * row_counts / (row_counts + _PRIOR_ROW_COUNT)
    return replace(variance, log_scales=tuple(log_scales.tolist()))


def _divide_by_bounds(standardised: FloatArray, lower: float, upper: float) -> FloatArray:
    """Return each error as a multiple of the bound on its side, so that a value above 1 is not covered."""
    bounds = np.maximum(np.where(standardised < 0, -lower, upper), 0.05 * (upper - lower) or 1.0)
    return np.abs(standardised) / bounds


def _build_hat_basis(predicted: FloatArray, knots: FloatArray) -> FloatArray:
    coordinates = np.interp(predicted, knots, np.arange(len(knots)))
    return np.maximum(1 - np.abs(coordinates - np.arange(len(knots))[:, None]), 0)


def _standardise_errors(held_out: HeldOutErrors, variance: HeldOutVariance) -> FloatArray:
    variances = variance.compute_residual_variance(held_out.predicted, np.ones(len(held_out)))
    standardised: FloatArray = held_out.errors / np.sqrt(variances + held_out.fit_variances)
    return standardised


def _fit_scales(held_out: HeldOutErrors, knot_count: int) -> tuple[FloatArray, FloatArray]:
    """Return knots and log scales, by a gamma regression of the errors' size on hat functions.

    It uses the size instead of its square, so that one outlier cannot widen the ranges of its neighbours.
    """
    predicted, sizes = held_out.predicted, np.abs(held_out.errors) * math.sqrt(math.pi / 2)
    margin = min(0.5 / knot_count, 0.05)
    knots = np.unique(np.quantile(predicted, np.linspace(margin, 1 - margin, knot_count)))
    basis = _build_hat_basis(predicted, knots)
    totals = basis.sum(axis=1)
    mean_log_scale = math.log(max(float(sizes.mean()), 1e-150))
    bound, log_scales = math.log(_MAX_SCALE_RATIO), np.full(len(knots), mean_log_scale)
    for _ in range(_ITERATION_COUNT):
        ratios = sizes / np.sqrt(np.exp(2 * log_scales @ basis) + held_out.fit_variances)
        # One imaginary row at the current scale steadies a knot that has few rows.
        log_scales += np.log((basis @ ratios + 1) / (totals + 1))
        log_scales = log_scales.clip(mean_log_scale - bound, mean_log_scale + bound)
    return knots, log_scales


def _compute_t_quantiles(degrees_of_freedom: float) -> FloatArray:
    scores = np.array(NORMAL_SCORES)
    quantiles: FloatArray = -np.sign(scores) * special.stdtrit(
        degrees_of_freedom, special.ndtr(-np.abs(scores))
    )
    return quantiles


def _compute_empirical_quantiles(standardised: FloatArray) -> FloatArray:
    """Return the quantiles at `NORMAL_SCORES`. Beyond the errors at hand, they grow as the score does."""
    scores = np.array(NORMAL_SCORES)
    bound = -special.ndtri(min(_MIN_TAIL_ROWS / (len(standardised) + 1), 0.25))
    supported_scores = scores.clip(-bound, bound)
    # With these plotting positions, the expected coverage of a new error is exact.
    quantiles = np.quantile(standardised, special.ndtr(supported_scores), method="weibull")
    quantiles *= np.maximum(np.abs(scores) / bound, 1)
    # A range always holds its own prediction.
    clipped: FloatArray = np.where(scores * quantiles > 0, quantiles, 0.0)
    return clipped
