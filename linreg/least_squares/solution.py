"""The least-squares solution and the summary statistics that follow from the Gram statistics."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.encoder import Encoder
from linreg.least_squares.gram_statistics import GramStatistics, find_compound_columns
from linreg.least_squares.splitters import Splitter
from linreg.linalg.double_double import (
    AnyPrecisionArray,
    DoubleDouble,
    round_up_to_power_of_two,
    to_double_double,
    to_float64,
)
from linreg.linalg.elimination import Elimination, eliminate_columns

# Relative to a column's sum of squares: far above the rounding error of float64, and far below any penalty.
_NEGLIGIBLE_RIDGE = 1e-10
_MIN_VARIATION = 1e-13


@dataclass(frozen=True, eq=False)
class LeastSquaresSolution:
    """The result of the pass. Its vectors and matrices cover the kept columns, unless stated otherwise.

    Attributes:
        encoder: Defines the working columns.
        statistics: The Gram statistics of those columns and the target.
        trend: The approximate coefficients, for every column, whose fit was subtracted from the target.
        splitter: Defines the folds of `statistics`, if it has any.
        previous_pass: The solution of an earlier pass with no trend, if `trend` came from one.
        is_regularised: Whether a negligible ridge keeps every column that is not constant. A penalty can
            share an effect among redundant columns, even if there are more columns than rows.
    """

    encoder: Encoder
    statistics: GramStatistics
    trend: FloatArray
    splitter: Splitter | None
    previous_pass: LeastSquaresSolution | None = None
    is_regularised: bool = False

    @property
    def moment_solution(self) -> LeastSquaresSolution:
        """The solution whose statistics give the target's moments.

        Nearly collinear inputs give a trend with huge cancelling terms, which float64 cannot add back.
        """
        return self.previous_pass or self

    @property
    def row_count(self) -> int:
        return self.statistics.row_count

    @cached_property
    def gram(self) -> AnyPrecisionArray:
        """The Gram matrix of every working column, and then the detrended target."""
        return self.statistics.sum_folds(range(self.statistics.fold_count))

    @property
    def is_exact_arithmetic(self) -> bool:
        return isinstance(self.gram, DoubleDouble)

    @property
    def total_weight(self) -> float:
        return float(to_float64(self.gram)[0, 0])

    @cached_property
    def norms(self) -> FloatArray:
        return np.sqrt(to_float64(self.gram).diagonal())

    @cached_property
    def magnitudes(self) -> FloatArray:
        """The scale of the data's rounding error, in every column and then in the target."""
        columns = self.norms[:-1] @ np.abs(self.encoder.build_original_to_working(max_order_drop=1))
        target = self.norms[-1] + np.linalg.norm(self.trend * columns)
        return np.append(columns, target + abs(self.encoder.target_centre) * self.norms[0])

    @cached_property
    def candidate_indices(self) -> IntArray:
        return np.arange(not self.encoder.spec.intercept, len(self.encoder.columns))

    @cached_property
    def elimination(self) -> Elimination:
        gram = self.gram
        if self.is_regularised:
            squares = self.norms**2
            variation = (
                self.covariance.diagonal() * self.total_weight if self.encoder.spec.intercept else squares
            )
            is_varying = variation > _MIN_VARIATION * np.maximum(squares, _MIN_VARIATION * self.magnitudes**2)
            is_varying[-1] = False
            gram = gram + np.diag(_NEGLIGIBLE_RIDGE * squares * is_varying)
        return eliminate_columns(gram, self.magnitudes, self.candidate_indices)

    @property
    def kept_indices(self) -> IntArray:
        return self.elimination.kept_indices

    @property
    def column_names(self) -> list[str]:
        return [self.encoder.columns[j].name for j in self.kept_indices]

    @cached_property
    def offset(self) -> FloatArray:
        """The coefficients whose fit was subtracted from the target: its centre plus the trend."""
        offset = self.trend.copy()
        offset[0] += self.encoder.target_centre
        return offset[self.kept_indices]

    @cached_property
    def _working_solution(self) -> DoubleDouble:
        """The unnormalised inverse root of the Gram matrix, and then a column of working coefficients."""
        solution = to_double_double(
            self.elimination.residual_operator[np.ix_(self.kept_indices, np.append(self.kept_indices, -1))]
        )
        solution[:, -1] = self.trend[self.kept_indices] - solution[:, -1]
        solution[0, -1] += self.encoder.target_centre
        return solution

    @cached_property
    def _original_solution(self) -> FloatArray:
        conversion = self.working_to_original
        mixed_indices = np.flatnonzero(np.count_nonzero(conversion.hi, axis=1) > 1)
        solution = self._working_solution.hi.copy()
        if len(mixed_indices):
            scales = round_up_to_power_of_two(self.norms[self.kept_indices])
            solution[mixed_indices] = (
                (conversion[mixed_indices] * (1 / scales)) @ (self._working_solution * scales[:, None])
            ).hi
        return solution

    @cached_property
    def working_to_original(self) -> DoubleDouble:
        return self.encoder.build_working_to_original()[np.ix_(self.kept_indices, self.kept_indices)]

    @cached_property
    def original_to_working(self) -> FloatArray:
        return self.encoder.build_original_to_working()[self.kept_indices][:, self.kept_indices]

    @property
    def working_coefficients(self) -> FloatArray:
        """The coefficients of the working columns."""
        return self._working_solution.hi[:, -1]

    @property
    def original_coefficients(self) -> FloatArray:
        """The coefficients of the original columns."""
        return self._original_solution[:, -1]

    @cached_property
    def whitener(self) -> FloatArray:
        """S such that S·Sᵀ is the inverse of the working Gram matrix."""
        return self._working_solution.hi[:, :-1] / np.sqrt(self.elimination.pivots[self.kept_indices])

    @property
    def original_whitener(self) -> FloatArray:
        return self._original_solution[:, :-1] / np.sqrt(self.elimination.pivots[self.kept_indices])

    @cached_property
    def root(self) -> FloatArray:
        """R such that Rᵀ·R is the working Gram matrix."""
        return self.elimination.root[:, self.kept_indices]

    @cached_property
    def explained_sum_of_squares(self) -> float:
        """Measured from the mean, or from zero if there is no intercept."""
        if previous := self.previous_pass:
            total = previous.explained_sum_of_squares + previous.elimination.residual_sum_of_squares
            return max(total - self.elimination.residual_sum_of_squares, 0.0)
        fitted = self.elimination.root @ np.append(self.trend, 1.0)
        return float(np.sum(fitted[int(self.encoder.spec.intercept) :] ** 2))

    @cached_property
    def _means(self) -> FloatArray:
        return to_float64(self.gram[0]) / self.total_weight

    @property
    def working_means(self) -> FloatArray:
        return self._means[self.kept_indices]

    @property
    def target_mean(self) -> float:
        solution = self.moment_solution
        return float(self.encoder.target_centre + solution._means @ np.append(solution.trend, 1.0))

    @cached_property
    def covariance(self) -> FloatArray:
        """The sample covariance of every working column and the detrended target."""
        centred_gram = self.gram - self.gram[:, :1] * (self.gram[0] / self.gram[0, 0])
        return to_float64(centred_gram) / self.total_weight * (self.row_count / max(self.row_count - 1, 1))

    @cached_property
    def standard_deviations(self) -> FloatArray:
        """The sample standard deviations of the original columns."""
        conversion = self.encoder.build_original_to_working()[:, self.kept_indices]
        variances: FloatArray = np.sum(conversion * (self.covariance[:-1, :-1] @ conversion), axis=0)
        return np.sqrt(np.maximum(variances, 0))

    @cached_property
    def target_sd(self) -> float:
        solution = self.moment_solution
        target = np.append(solution.trend, 1.0)
        return float(np.sqrt(max(target @ solution.covariance @ target, 0)))

    @property
    def target_covariances(self) -> FloatArray:
        """The sample covariance of each working column with the target."""
        solution = self.moment_solution
        covariances: FloatArray = solution.covariance[self.kept_indices] @ np.append(solution.trend, 1.0)
        return covariances

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The minimum and maximum of each numeric table column that the fit reads."""
        pairs = zip(self.encoder.row_selector.numeric_columns, self.statistics.ranges.tolist(), strict=False)
        return {name: (minimum, maximum) for name, (minimum, maximum) in pairs}

    def compute_column_ranges(self) -> FloatArray:
        """Return the minimum and maximum of each kept original column, as a row."""
        ranges: FloatArray = np.tile([0.0, 1.0], (len(self.encoder.columns), 1))
        ranges[find_compound_columns(self.encoder)] = self.statistics.ranges[len(self.ranges) :]
        for j, column in enumerate(self.encoder.columns):
            if transform := column.scalar_transform:
                ranges[j] = transform.apply(np.array(self.ranges[transform.column]))
        return ranges[self.kept_indices]
