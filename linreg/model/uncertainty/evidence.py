"""What the residuals of a fit show, and the validation scheme that follows from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.design.spec import ModelSpec
from linreg.least_squares.keyed_splitters import GroupSplitter, TimeSplitter, compute_group_keys
from linreg.least_squares.splitters import Splitter
from linreg.model.uncertainty import spread
from linreg.model.uncertainty.autocorrelation import (
    Persistence,
    compute_lag_correlation,
    measure_persistence,
    measure_volatility_growth,
)
from linreg.model.uncertainty.grouping import describe_groups, detect_groups
from linreg.model.uncertainty.sample import ResidualSample, is_time_column
from linreg.model.uncertainty.series import describe_series, detect_series, has_omitted_time, order_by_time
from linreg.model.uncertainty.summary import Dependence

TIME_FOLD_COUNT = 4
_FIRST_TRAINING_SHARE = 0.4
_MAX_FIRST_TRAINING_SHARE = 0.8
_HORIZON_SHARE = (1 - _FIRST_TRAINING_SHARE) / TIME_FOLD_COUNT / 2  # the middle of the next period
_MAX_GROUP_FOLDS = 30
# Each fold costs an elimination, whose time grows with the cube of the columns.
_WIDE_MODEL_COLUMNS = 60
_WIDE_MODEL_GROUP_FOLDS = 10


@dataclass(frozen=True, eq=False)
class ResidualEvidence:
    """The tests on `sample` that `spec` calls for. Each runs on first use."""

    sample: ResidualSample
    spec: ModelSpec

    @cached_property
    def dependence(self) -> Dependence:
        """The dependence that `spec` names. Failing that, the one that the residuals show."""
        sample, spec = self.sample, self.spec
        if spec.time:
            named_series = describe_series(sample, _get_column(spec.time), is_detected=False)
            return replace(named_series, cluster_column=_get_column(spec.groups))
        if spec.groups:
            return describe_groups(sample, _get_column(spec.groups), is_detected=False)
        if spec.robust is not None or not sample.is_informative:
            return Dependence()
        series = detect_series(sample) if spec.time is None else None
        groups = detect_groups(sample) if spec.groups is None else None
        if series and groups:
            return series if self._is_series_stronger(series, groups) else groups
        return series or groups or Dependence()

    @cached_property
    def persistence(self) -> Persistence:
        """The persistence of the residuals in the order of `dependence`, which must be a series."""
        return measure_persistence(self.sample.scores[order_by_time(self.sample, self.dependence.column)])

    @cached_property
    def requires_differences(self) -> bool:
        """Whether a test is valid only on the changes from row to row. `dependence` must be a series."""
        return self.persistence.is_drifting or has_omitted_time(self.sample, self.dependence.column)

    @cached_property
    def volatility_ratios(self) -> FloatArray:
        """For each row, the size of the errors just after the series ends, divided by their size at that row.

        Prices and populations grow by percentages, so their past errors understate the next ones.
        """
        sample, ratios = self.sample, np.ones(len(self.sample))
        if self.dependence.kind == "time" and self.persistence.is_drifting:
            order = order_by_time(sample, self.dependence.column)
            growth = measure_volatility_growth(np.nan_to_num(sample.studentised[order]))
            ratios[order] = np.exp(growth * np.linspace(1 + _HORIZON_SHARE, _HORIZON_SHARE, len(order)))
        return ratios

    @cached_property
    def effective_row_count(self) -> float:
        """The number of independent rows that would measure the size of the errors equally well."""
        dependence, row_count = self.dependence, len(self.sample)
        if dependence.kind == "time":
            if self.persistence.is_drifting:
                return self.persistence.effective_row_count
            # Squared errors have the square of the errors' autocorrelation.
            square = max(dependence.correlation, 0) ** 2
            return min(row_count * (1 - square) / (1 + square), 4 * self.persistence.effective_row_count)
        if dependence.kind == "groups":
            partner_count = row_count / dependence.group_count - 1
            return row_count / (1 + partner_count * dependence.correlation**2)
        return row_count

    @cached_property
    def has_uneven_spread(self) -> bool:
        """Whether the size of the residuals follows the fitted value or a column."""
        return self.sample.is_informative and bool(
            spread.has_uneven_spread(self.sample, self.effective_row_count)
        )

    @cached_property
    def has_non_normal_shape(self) -> bool:
        """Whether the residuals are skewed, or have heavy or light tails."""
        return self.sample.is_informative and bool(
            spread.has_non_normal_shape(self.sample, self.effective_row_count)
        )

    def create_splitter(self, fold_count: int | None = None) -> Splitter | None:
        """Return the folds that suit `dependence`, or None if the rows are independent.

        `fold_count` is the number of folds that are scored. By default it depends on the scheme.
        """
        dependence, least_squares = self.dependence, self.sample.least_squares
        column_count = len(least_squares.kept_indices)
        if dependence.kind == "groups":
            default_count = (
                _WIDE_MODEL_GROUP_FOLDS if column_count > _WIDE_MODEL_COLUMNS else _MAX_GROUP_FOLDS
            )
            return self.create_group_splitter(dependence.column, fold_count or default_count)
        if dependence.kind == "time":
            # The first fit needs about three rows for each coefficient.
            share = np.clip(
                3 * column_count / least_squares.row_count, _FIRST_TRAINING_SHARE, _MAX_FIRST_TRAINING_SHARE
            )
            return self.create_time_splitter(float(share), fold_count or TIME_FOLD_COUNT)
        return None

    def create_time_splitter(self, first_share: float, later_count: int) -> TimeSplitter:
        """Return a first period with `first_share` of the rows, and then `later_count` equal periods."""
        fractions = np.linspace(first_share, 1, later_count, endpoint=False)
        splitter = TimeSplitter(self.dependence.column, self.sample.chunk, fractions)
        if splitter.fold_count < 2:
            raise LinregError(
                Message(
                    "{column} has the same value in every row, so it cannot order the rows.",
                    column=self.dependence.column,
                )
            )
        return splitter

    def create_group_splitter(self, column: str | None, max_fold_count: int) -> GroupSplitter:
        """Return up to `max_fold_count` folds of the groups of `column`. None means identical rows."""
        splitter = GroupSplitter(
            self.spec.columns if column is None else [column], self.sample.chunk, max_fold_count
        )
        if splitter.fold_count < 2:
            raise LinregError(
                Message(
                    "{column} has the same value in every row, so it cannot group the rows.",
                    column=column,
                )
            )
        return splitter

    def _is_series_stronger(self, series: Dependence, groups: Dependence) -> bool:
        """A series carries its errors from one group into the next, as it does from month to month."""
        sample, column = self.sample, groups.column
        if column is not None and is_time_column(column, sample.kinds[column]):
            return True
        order = order_by_time(sample, series.column)
        keys = compute_group_keys(sample.chunk, self.spec.columns if column is None else [column])[order]
        across = compute_lag_correlation(sample.scores[order], np.diff(keys) != 0)
        return across > (0.3 if column is None else max(groups.correlation, 0.6 * series.correlation))


def _get_column(option: str | bool | None) -> str | None:
    return option if isinstance(option, str) else None
