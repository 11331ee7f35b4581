"""The distribution of one new case around its fitted value, from which prediction intervals are built.

On the fitted scale, the bounds of an interval are `fitted + quantile * sqrt(fit_variance + scale**2)`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.model.distributions import compute_normal_quantile, compute_t_quantile

# The standard normal quantiles at which `HeldOutVariance` stores its own: those of the usual levels, and
# then one beyond any level below 1.
_UPPER_SCORES = (0.6744898, 1.2815516, 1.6448536, 1.959964, 2.5758293, 3.2905267, 8.3)
NORMAL_SCORES = (*(-score for score in reversed(_UPPER_SCORES)), 0.0, *_UPPER_SCORES)


class VarianceModel(ABC):
    """The scale and the quantiles of the residual of a new case."""

    @abstractmethod
    def compute_residual_scale(self, fitted: FloatArray, weights: FloatArray | None) -> FloatArray:
        """Return the residual standard deviation of each new case.

        Args:
            fitted: The fitted value of each case, before the target transform is inverted.
            weights: The weight of each case, or None if no case has one. A weight that is NaN or not
                positive counts as missing.
        """

    def compute_residual_variance(self, fitted: FloatArray, weights: FloatArray | None) -> FloatArray:
        """Return the square of `compute_residual_scale(fitted, weights)`."""
        return self.compute_residual_scale(fitted, weights) ** 2

    @abstractmethod
    def compute_quantiles(self, level: float) -> tuple[float, float]:
        """Return the signed lower and upper multiples of the scale that cover `level` of new cases."""


@dataclass(frozen=True)
class ConstantVariance(VarianceModel):
    """Normal residuals with variance `residual_sd**2 / weight`, whatever the fitted value.

    Args:
        residual_sd: The residual standard deviation at a weight of 1.
        degrees_of_freedom: The residual degrees of freedom, for the quantiles of Student's t.
        default_weight: The weight of a case that has none: the mean weight of the training rows.
    """

    residual_sd: float
    degrees_of_freedom: int
    default_weight: float

    def compute_residual_scale(self, fitted: FloatArray, weights: FloatArray | None) -> FloatArray:
        """Return `residual_sd / sqrt(weights)`, with the shape of `fitted`."""
        return np.sqrt(self.compute_residual_variance(fitted, weights))

    def compute_residual_variance(self, fitted: FloatArray, weights: FloatArray | None) -> FloatArray:
        """Return `residual_sd**2 / weights`, without the rounding error of a square root."""
        if weights is None:
            return np.full(len(fitted), self.residual_sd**2 / self.default_weight)
        return self.residual_sd**2 / np.where(weights > 0, weights, self.default_weight)

    def compute_quantiles(self, level: float) -> tuple[float, float]:
        """Return the two-sided quantiles of Student's t at `level`."""
        quantile = compute_t_quantile(level, self.degrees_of_freedom)
        return -quantile, quantile


@dataclass(frozen=True)
class HeldOutVariance(VarianceModel):
    """Residuals with the size and the shape of the held-out errors.

    Args:
        knots: Increasing fitted values.
        log_scales: The logarithm of the scale at each knot, at a weight of 1. It is interpolated linearly
            between the knots, and constant beyond them.
        quantiles: The quantiles of the standardised errors at `NORMAL_SCORES`, interpolated likewise.
        fit_scale: `fit_variance` is its square times the case's leverage. It is 0 for a penalised fit.
        default_weight: The weight of a case that has none: the mean weight of the training rows.
    """

    knots: tuple[float, ...]
    log_scales: tuple[float, ...]
    quantiles: tuple[float, ...]
    fit_scale: float
    default_weight: float

    def compute_residual_scale(self, fitted: FloatArray, weights: FloatArray | None) -> FloatArray:
        """Return the scale at `fitted`, divided by `sqrt(weights)`."""
        filled = (
            self.default_weight if weights is None else np.where(weights > 0, weights, self.default_weight)
        )
        scales: FloatArray = np.exp(np.interp(fitted, self.knots, self.log_scales)) / np.sqrt(filled)
        return scales

    def compute_quantiles(self, level: float) -> tuple[float, float]:
        """Return the quantiles that leave (1 − `level`)/2 of the standardised errors on each side."""
        score = compute_normal_quantile(level)
        lower, upper = np.interp([-score, score], NORMAL_SCORES, self.quantiles).tolist()
        return lower, upper
