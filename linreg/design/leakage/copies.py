"""Transformed copies of the target, such as `lwage` beside `wage`.

A copy is a monotone function of the target to which the other inputs add nothing, although they predict the
target by themselves. A perfect rank correlation is not sufficient: small tables, calibration standards and
series that rise together have one too.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
lazy from scipy.special import fdtrc

from linreg.core.arrays import BoolArray, FloatArray
from linreg.design.leakage.sample import TargetSample, compute_ranks, estimate_resolution, standardise_columns

MAX_BAND_LEVELS = 12  # a coarser function of the target is a band, to which other inputs do add something

_MIN_ROWS, _MIN_ROUGH_COPY_ROWS = 10, 30
_MAX_REVERSAL_FRACTION = 0.02  # of the changes in a column; allows for a few mistyped rows
_SCREEN_ROW_COUNT = 40
_NODE_COUNT = 24
# Fractions of the distance between the outer nodes of an interpolation.
_MAX_INTERPOLATION_ERROR, _MAX_ROUNDING_ERROR = 1e-3, 0.03
_MAX_SHARED_RANK_CORRELATION = 0.9
_MIN_NOISY_COPY_RANK_CORRELATION = 0.995
_MIN_OTHER_R_SQUARED = 0.1
_MAX_INDICATORS = 50  # for each text input
_MAX_KNOTS = 12
_SIGNIFICANCE_LEVEL = 0.005
_MAX_RESIDUAL_RATIO = 0.85  # other inputs add to a column if they shrink the median residual to this
_MAX_EXACT_RESIDUAL_NORM = 1e-11


class _Regression(NamedTuple):
    residuals: FloatArray
    degrees_of_freedom: int

    @property
    def median_residual(self) -> float:
        """The median absolute residual, scaled so that unrelated columns do not reduce it."""
        return float(np.median(np.abs(self.residuals))) / math.sqrt(max(self.degrees_of_freedom, 1))


def find_monotone_inputs(sample: TargetSample) -> list[str]:
    """Return the inputs of `sample` that never fall, or never rise, as the target rises."""
    columns = sample.measurements
    if not columns or len(sample.target) < _MIN_ROWS:
        return []
    # A few rows reject nearly every column, so that only the others need sorting.
    rows = np.unique(sample.target, return_index=True)[1]
    rows = rows[:: len(rows) // _SCREEN_ROW_COUNT + 1]
    changes = np.diff([values[rows] for values in columns.values()])
    reversal_counts = np.minimum((changes > 0).sum(axis=1), (changes < 0).sum(axis=1))
    return [
        name
        for name, reversal_count in zip(columns, reversal_counts, strict=True)
        if reversal_count <= 2 and _is_monotone(columns[name], sample.target)
    ]


def find_copies(sample: TargetSample) -> list[str]:
    """Return the inputs of `sample` that are transformed copies of its target."""
    smoothness = {}
    for name in find_monotone_inputs(sample):
        values, target = _drop_missing(sample.numbers[name], sample.target)
        if len(values) >= _MIN_ROWS and _has_matching_levels(values, target):
            smoothness[name] = not _is_evenly_spaced(values) and _is_smooth(values, target)
    rough_names = [name for name, is_smooth in smoothness.items() if not is_smooth]
    names = [
        name
        for name, is_smooth in smoothness.items()
        if is_smooth or _is_rough_copy(sample, name, set(smoothness) - set(rough_names))
    ]
    return _select_sufficient_inputs(sample, names)


def find_noisy_copies(sample: TargetSample) -> list[str]:
    """Return the inputs of `sample` that meet the conditions for a copy, but are only nearly monotone."""
    names = [
        name
        for name, values in sample.measurements.items()
        if np.count_nonzero(~np.isnan(values)) >= _MIN_ROUGH_COPY_ROWS
        and _compute_rank_correlation(values, sample.target) >= _MIN_NOISY_COPY_RANK_CORRELATION
    ]
    names = [name for name in names if not _is_order_shared(sample, {name})]
    if not names:
        return []
    # On ranks, the large errors at one end of a skewed target cannot hide what the other inputs add.
    ranked = replace(sample, target=compute_ranks(sample.target))
    residuals = _regress(_build_design(sample, excluded_names=names), ranked.target).residuals
    # A strong real input leaves the others little to predict.
    return (
        _select_sufficient_inputs(ranked, names) if 1 - residuals @ residuals > _MIN_OTHER_R_SQUARED else []
    )


def has_exact_fit(sample: TargetSample) -> bool:
    """Return whether the target of `sample` is a linear combination of its inputs."""
    design, target = _build_design(sample), sample.target
    # A row with a missing value may be dropped from the fit.
    is_complete = ~np.isnan(np.array([*sample.numbers.values(), *sample.codes.values()])).any(axis=0)
    if is_complete.sum() > design.shape[1] + 1:
        design, target = design[is_complete], target[is_complete]
    return bool(np.linalg.norm(_regress(design, target).residuals) < _MAX_EXACT_RESIDUAL_NORM)


def _select_sufficient_inputs(sample: TargetSample, names: Sequence[str]) -> list[str]:
    """Return those of `names` to which the other inputs add nothing, although they predict the target."""
    if not names:
        return []
    others = _build_design(sample, excluded_names=names)
    if not _predicts_target(others, sample.target):
        return []
    return [name for name in names if not _adds_to_column(others, sample.numbers[name], sample.target)]


def _drop_missing(values: FloatArray, target: FloatArray) -> tuple[FloatArray, FloatArray]:
    is_present = ~np.isnan(values)
    return values[is_present], target[is_present]


def _is_monotone(values: FloatArray, target: FloatArray) -> bool:
    values, target = _drop_missing(values, target)
    for signed_values in (values, -values):
        changes = np.diff(signed_values[np.lexsort((signed_values, target))])
        if changes.any() and (changes < 0).sum() <= _MAX_REVERSAL_FRACTION * np.count_nonzero(changes):
            return True
    return False


def _has_matching_levels(values: FloatArray, target: FloatArray) -> bool:
    """Return whether `values` and `target` both have many distinct values, or the same few."""
    value_count, target_count = len(np.unique(values)), len(np.unique(target))
    return min(value_count, target_count) > MAX_BAND_LEVELS or value_count == target_count > 2


def _is_evenly_spaced(values: FloatArray) -> bool:
    """Return whether `values` look chosen in advance, as a time index or a set of standards is."""
    levels, counts = np.unique(values, return_counts=True)
    gaps = np.diff(levels)
    return bool(np.ptp(counts) <= 1 and np.ptp(gaps) <= 1e-6 * gaps.mean())


@np.errstate(all="ignore")
def _is_smooth(values: FloatArray, target: FloatArray) -> bool:
    """Return whether cubic interpolation in `target` gives `values` as precisely as their rounding allows."""
    rows = np.unique(target, return_index=True)[1]
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _NODE_COUNT)).astype(int)]
    if len(rows) < 5:
        return False
    x, y = (np.lib.stride_tricks.sliding_window_view(column[rows], 5) for column in (target, values))
    nodes = (0, 1, 3, 4)
    interpolated = sum(
        y[:, i] * np.prod([(x[:, 2] - x[:, j]) / (x[:, i] - x[:, j]) for j in nodes if j != i], axis=0)
        for i in nodes
    )
    x_spans, y_spans = np.ptp(x, axis=1), np.ptp(y, axis=1)
    value_rounding, target_rounding = (
        estimate_resolution(values) / y_spans,
        estimate_resolution(target) / x_spans,
    )
    # Coarse rounding explains nothing: whole numbers are often exact, as counts and standards are.
    rounding = sum(
        np.where(part < _MAX_ROUNDING_ERROR, part, 0) for part in (value_rounding, target_rounding)
    )
    errors = np.abs(interpolated - y[:, 2]) / y_spans
    return bool(np.mean(errors <= _MAX_INTERPOLATION_ERROR + rounding / 2) >= 0.6)


def _is_rough_copy(sample: TargetSample, name: str, smooth_names: set[str]) -> bool:
    """Return whether the monotone input `name` is a copy, such as a rank, although it is not smooth.

    Then the only evidence is its order, so neither the rows nor any other input may share that order.
    """
    values, _ = _drop_missing(sample.numbers[name], sample.target)
    is_rank = math.isclose(np.ptp(values) / (len(values) - 1), values.min(), rel_tol=1e-6)
    if len(values) < _MIN_ROUGH_COPY_ROWS or (_is_evenly_spaced(values) and not is_rank):
        return False
    return not _is_order_shared(sample, {name, *smooth_names})


def _is_order_shared(sample: TargetSample, excluded_names: set[str]) -> bool:
    """Return whether the rows, or an input outside `excluded_names`, follow the order of the target."""
    others = [column for name, column in sample.numbers.items() if name not in excluded_names]
    return any(
        _compute_rank_correlation(column, sample.target) >= _MAX_SHARED_RANK_CORRELATION
        for column in [np.arange(len(sample.target), dtype=float), *others]
    )


def _compute_rank_correlation(values: FloatArray, target: FloatArray) -> float:
    columns = _drop_missing(values, target)
    first, second = standardise_columns([compute_ranks(column) for column in columns], len(columns[0])).T
    return abs(float(first @ second))


def _build_design(sample: TargetSample, excluded_names: Sequence[str] = ()) -> FloatArray:
    columns = [values for name, values in sample.numbers.items() if name not in excluded_names]
    for codes in sample.codes.values():
        levels, counts = np.unique(codes, return_counts=True)
        common_levels = levels[np.argsort(-counts, kind="stable")[:_MAX_INDICATORS]]
        columns += [(codes == level).astype(float) for level in common_levels]
    return standardise_columns(columns, len(sample.target))


def _regress(design: FloatArray, target: FloatArray) -> _Regression:
    """Fit `target`, scaled to a norm of 1, on an intercept and `design`."""
    response = standardise_columns([target], len(target))[:, 0]
    matrix = np.column_stack([np.full(len(target), len(target) ** -0.5), design])
    coefficients, _, rank, _ = np.linalg.lstsq(matrix, response, rcond=1e-11)
    return _Regression(response - matrix @ coefficients, len(target) - int(rank))


def _is_significant(reduced: _Regression, full: _Regression) -> bool:
    added_count = reduced.degrees_of_freedom - full.degrees_of_freedom
    if added_count < 1 or full.degrees_of_freedom < 3:
        return False
    reduced_squares, full_squares = (float(fit.residuals @ fit.residuals) + 1e-26 for fit in (reduced, full))
    f = max(reduced_squares / full_squares - 1, 0) * full.degrees_of_freedom / added_count
    return bool(fdtrc(added_count, full.degrees_of_freedom, f) < _SIGNIFICANCE_LEVEL)


def _predicts_target(design: FloatArray, target: FloatArray) -> bool:
    """Test on ranks, so that a skewed `target` and its log give the same answer."""
    ranks = compute_ranks(target)
    return _is_significant(_regress(design[:, :0], ranks), _regress(design, ranks))


def _adds_to_column(design: FloatArray, values: FloatArray, target: FloatArray) -> bool:
    """Return whether `design` improves on a piecewise-linear function of `values` in predicting `target`."""
    is_present: BoolArray = ~np.isnan(values)
    design, values, target = design[is_present], values[is_present], target[is_present]
    knots = np.quantile(values, np.linspace(0, 1, min(len(values) // 8 + 2, _MAX_KNOTS))[:-1])
    spline = standardise_columns([np.maximum(values - knot, 0) for knot in knots], len(values))
    reduced, full = _regress(spline, target), _regress(np.hstack([spline, design]), target)
    # A copy's residuals are the spline's own error, which is large in a few extreme rows.
    is_material = full.median_residual < _MAX_RESIDUAL_RATIO * reduced.median_residual
    return is_material and _is_significant(reduced, full)
