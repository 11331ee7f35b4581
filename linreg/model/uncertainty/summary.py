"""What a model retains about its residuals, and the methods that were chosen because of them."""

from dataclasses import dataclass
from typing import Literal

from linreg.core.messages import Message
from linreg.model.variance import HeldOutVariance

# "none" is for a series whose changes are as persistent as its values.
type ErrorMethod = Literal["classical", "hc3", "cluster_jackknife", "block_jackknife", "differences", "none"]

COVERAGE_LEVEL = 0.95


@dataclass(frozen=True)
class Dependence:
    """How the rows depend on each other, which decides the validation scheme.

    Attributes:
        kind: "time" for a series, or "groups" for rows that share part of their error.
        column: The column that orders or groups the rows. None means row order, or identical rows.
        is_detected: Whether the residuals showed it. If false, the spec asked for it.
        correlation: The residuals' lag-1 correlation, or their intraclass correlation.
        group_count: The number of groups in the sample.
        cluster_column: In a series, the column whose values each have a series of their own, if any.
    """

    kind: Literal["independent", "time", "groups"] = "independent"
    column: str | None = None
    is_detected: bool = False
    correlation: float = 0.0
    group_count: int = 0
    cluster_column: str | None = None


@dataclass(frozen=True)
class Uncertainty:
    """The methods behind a model's standard errors and ranges. The defaults are the textbook's.

    Attributes:
        dependence: How the rows depend on each other.
        error_method: The estimator of the coefficients' covariance.
        degrees_of_freedom: Those of that estimator. None means the residual degrees of freedom.
        held_out_variance: The distribution of a new case. None means the textbook's.
        has_uneven_spread: Whether the residuals' size follows the prediction or an input.
        has_non_normal_shape: Whether the residuals are skewed, or have heavy or light tails.
        coverage: The share of held-out rows inside their range at `COVERAGE_LEVEL`, if it was measured.
        coverage_row_count: The number of rows on which it was measured.
    """

    dependence: Dependence = Dependence()
    error_method: ErrorMethod = "classical"
    degrees_of_freedom: int | None = None
    held_out_variance: HeldOutVariance | None = None
    has_uneven_spread: bool = False
    has_non_normal_shape: bool = False
    coverage: float | None = None
    coverage_row_count: int = 0

    @property
    def range_description(self) -> Message:
        """The sentence that names the method of the ranges."""
        if self.held_out_variance is None:
            return Message("Prediction intervals assume normally distributed errors with constant variance.")
        if len(self.held_out_variance.knots) > 1:
            return Message(
                "Prediction intervals are based on the errors on unseen rows, and their width changes with "
                "the prediction."
            )
        return Message("Prediction intervals are based on the errors on unseen rows.")

    @property
    def error_description(self) -> Message:
        """The sentence that names `error_method`."""
        match self.error_method:
            case "classical":
                return Message(
                    "Standard errors are classical: they assume independent errors with constant variance."
                )
            case "hc3":
                return Message(
                    "Standard errors are robust: they allow for errors of unequal size (the HC3 method)."
                )
            case "cluster_jackknife":
                return Message("Standard errors come from leaving out whole groups (cluster jackknife).")
            case "block_jackknife":
                return Message("Standard errors come from leaving out periods of time (block jackknife).")
            case "differences":
                return Message(
                    "The series drifts over time, so standard errors and p values are based on the changes "
                    "from one row to the next (first differences)."
                )
            case "none":
                return Message(
                    "Standard errors and p values are not reported: the series is so smooth that no test "
                    "can tell a real relationship from a shared trend."
                )
