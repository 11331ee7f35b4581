"""The prediction and its range for encoded cases, shared by `predict`, the profiler and `solve_input`."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.transforms.sqrt import Sqrt
from linreg.model.distributions import compute_t_quantile
from linreg.model.parameters import ModelParameters
from linreg.model.prediction.dropped_inputs import compute_reduced_whitener, find_computable_columns


class IntervalEvaluator:
    """Computes the intervals of a model.

    Args:
        model: The fitted model.
        level: The coverage of the intervals.
        average: Whether they are for the mean of all such cases instead of a new case.
        replicates: The number of readings of which a new case is the mean. It divides the residual variance.

    Attributes:
        covariance_root: Maps a case's columns to a vector whose squared norm is its sampling variance.
        has_dropped_inputs: Whether the lasso dropped an input. Another root applies to a case that lacks it.
    """

    def __init__(self, model: ModelParameters, level: float, average: bool, replicates: int = 1) -> None:
        self.model, self.level, self.average, self.replicates = model, level, average, replicates
        required = model.required_inputs
        self.covariance_root = model.compute_range_root(model.estimates.whitener, average).T
        self._is_dropped = ~find_computable_columns(model, required)
        self._dropped_inputs = set(model.fitted_inputs) - set(required)
        self.has_dropped_inputs = bool(self._is_dropped.any())

    @cached_property
    def _reduced_root(self) -> FloatArray:
        whitener = compute_reduced_whitener(self.model, self.model.required_inputs)
        return self.model.compute_range_root(whitener, self.average).T

    def compute_moments(
        self, encoded: FloatArray, codes: Mapping[str, IntArray]
    ) -> tuple[FloatArray, FloatArray]:
        """Return the fitted values and their sampling variances.

        Args:
            encoded: A row for each kept working column. Those of dropped inputs are overwritten with 0.
            codes: The level indices of each categorical input.
        """
        error_components = self.covariance_root @ encoded
        if self.has_dropped_inputs:
            # Dropped inputs never change the prediction. They affect the interval only if all are given.
            is_incomplete = ~np.isfinite(error_components).all(axis=0)
            for name in self._dropped_inputs & codes.keys():
                is_incomplete |= codes[name] < 0
            encoded[self._is_dropped] = 0
            if is_incomplete.any():
                error_components[:, is_incomplete] = self._reduced_root @ encoded[:, is_incomplete]
        variances = np.einsum("ij,ij->j", error_components, error_components)
        return self.model.estimates.working @ encoded, variances

    def compute_intervals(
        self, fitted: FloatArray, variances: FloatArray, weights: FloatArray | None
    ) -> FloatArray:
        """Return three rows on the fitted scale: the centres, the lower bounds and the upper bounds.

        `fitted` and `variances` are from `compute_moments`, and `weights` is as for `VarianceModel`.
        """
        model, variance_model = self.model, self.model.variance_model
        if self.average:
            upper_quantile = compute_t_quantile(self.level, model.inference_degrees_of_freedom)
            lower_quantile = -upper_quantile
            # The least-squares covariance of a penalised fit could exceed the range of one case.
            if model.spec.penalty and model.uncertainty.held_out_variance:
                variances = np.minimum(variances, variance_model.compute_residual_variance(fitted, None))
            if model.spec.target_transform.is_multiplicative:
                fitted = fitted + np.log(model.outcome.smearing_factor)
                variances = variances + model.outcome.smearing_variance
        else:
            lower_quantile, upper_quantile = variance_model.compute_quantiles(self.level)
            weights = model.spec.compute_case_weights(weights, fitted)
            variances = (
                variances + variance_model.compute_residual_variance(fitted, weights) / self.replicates
            )
        scales = np.sqrt(variances)
        intervals = np.array([fitted, fitted + lower_quantile * scales, fitted + upper_quantile * scales])
        if self.average and isinstance(model.spec.target_transform, Sqrt):
            # The mean of a square is the square of the mean, plus the variance.
            intervals = np.sqrt(
                np.maximum(intervals, 0) ** 2 + variance_model.compute_residual_variance(fitted, None)
            )
        return intervals

    def convert_to_original(self, intervals: FloatArray) -> FloatArray:
        """Convert `intervals` from `compute_intervals` to the target's units, with the model's floors."""
        values = np.array(self.model.spec.target_transform.invert(intervals))
        if self.model.has_prediction_floor:
            return np.maximum(values, 0)
        if self.model.has_range_floor:
            values[1, (values[1] < 0) & (values[0] >= 0)] = 0
        return values
