"""Detection of groups of rows that share part of their error, and of rows that were entered twice."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray, IntArray
from linreg.io.suitability import is_group_id_name
from linreg.least_squares.keyed_splitters import KeyArray, compute_group_keys
from linreg.model.distributions import compute_binomial_tail, compute_f_p_value
from linreg.model.uncertainty.autocorrelation import compute_lag_correlation
from linreg.model.uncertainty.sample import ResidualSample, choose_significance, is_time_column
from linreg.model.uncertainty.summary import Dependence
from linreg.sources.sampling import RUN_LENGTH

_SIGNIFICANCE = 0.002
# With fewer levels, a column is an omitted input: new cases come from the same levels.
_MIN_GROUP_COUNT = 10
_MIN_ID_GROUP_COUNT = 4
_MIN_CORRELATION = 0.02
_MIN_UNNAMED_CORRELATION = 0.08
_MAX_GROUP_SHARE = 0.25
_MIN_REPEATED_SHARE = 0.9
_MAX_SIZE_RATIO = 6
_MIN_DESIGN_EFFECT = 1.3
_MIN_DUPLICATE_SHARE = 0.1
_MAX_COPIES = 10
_CALENDAR_NAME = re.compile(r"hour|hr|weekday|dow|mnth|mo\b|month|week|day|year|age", re.IGNORECASE)


@dataclass(frozen=True)
class _GroupStatistics:
    """A one-way analysis of variance of the scores, without the groups of one row."""

    group_count: int
    f: float
    p_value: float
    correlation: float
    design_effect: float  # the factor by which the groups multiply the variance of a mean
    means: FloatArray  # in the order of the groups' keys
    sizes: IntArray


def detect_groups(sample: ResidualSample) -> Dependence | None:
    """Return the grouping that the residuals of `sample` follow, or None."""
    columns = [name for name in sample.chunk.columns if _can_group_rows(sample, name)]
    significance = choose_significance(_SIGNIFICANCE, len(sample)) / max(len(columns), 1)
    ranked = []
    for name in columns:
        statistics = _compute_group_statistics(sample, _get_keys(sample, name))
        if statistics and statistics.p_value < significance and _is_grouping(sample, name, statistics):
            dependence = Dependence("groups", name, True, statistics.correlation, statistics.group_count)
            ranked.append(
                ((is_group_id_name(name), sample.kinds[name] == "text", statistics.correlation), dependence)
            )
    has_duplicates = _has_duplicate_rows(sample)
    if ranked:
        return max(ranked, key=lambda pair: pair[0])[1]
    return describe_groups(sample, None, is_detected=True) if has_duplicates else None


def describe_groups(sample: ResidualSample, column: str | None, is_detected: bool) -> Dependence:
    """Return the dependence of `sample` within the groups of `column`, or of identical rows if it is None."""
    keys = compute_group_keys(sample.chunk, sample.spec.columns if column is None else [column])
    statistics = _compute_group_statistics(sample, keys)
    correlation = max(statistics.correlation, 0.0) if statistics else 0.0
    return Dependence("groups", column, is_detected, correlation, len(np.unique(keys)))


def _can_group_rows(sample: ResidualSample, name: str) -> bool:
    spec, kind = sample.spec, sample.kinds[name]
    # The residuals of a category that is an input already average 0 in each level.
    if name in (spec.target, spec.weights) or name in spec.category_columns:
        return False
    if kind != "number":
        return kind in ("text", "date")
    values = sample.chunk.get_floats(name)
    if any(value % 1 > 0 for value in values[:8].tolist()):  # settles most columns at no cost
        return False
    if is_group_id_name(name):
        return True
    values = values[np.isfinite(values)]
    if (values != np.floor(values)).any() or _CALENDAR_NAME.search(name) or is_time_column(name, kind):
        return False
    # An input is a measurement, unless it counts from one group to the next.
    distinct = np.unique(values)
    return len(distinct) >= _MIN_GROUP_COUNT and (
        name not in spec.inputs or float(np.ptp(distinct)) < len(distinct)
    )


def _get_keys(sample: ResidualSample, name: str) -> FloatArray | KeyArray:
    return (
        compute_group_keys(sample.chunk, [name])
        if sample.kinds[name] == "text"
        else sample.chunk.get_floats(name)
    )


def _compute_group_statistics(sample: ResidualSample, keys: FloatArray | KeyArray) -> _GroupStatistics | None:
    _, codes, sizes = np.unique(keys, return_inverse=True, return_counts=True, equal_nan=False)
    is_repeated = sizes > 1
    group_count, row_count = int(is_repeated.sum()), int(sizes[is_repeated].sum())
    if group_count < 2:
        return None
    sums, squares = (np.bincount(codes, values)[is_repeated] for values in (sample.scores, sample.scores**2))
    repeated_sizes = sizes[is_repeated]
    means = sums / repeated_sizes
    between = max(sums @ means - sums.sum() ** 2 / row_count, 0) / (group_count - 1)
    within = max(squares.sum() - sums @ means, 1e-12) / (row_count - group_count)
    typical_size = (row_count - repeated_sizes @ repeated_sizes / row_count) / (group_count - 1)
    correlation = float((between - within) / (between + (typical_size - 1) * within))
    partner_count = sizes @ (sizes - 1) / len(sample) * sample.least_squares.row_count / len(sample)
    return _GroupStatistics(
        group_count=len(sizes),
        f=float(between / within),
        p_value=compute_f_p_value(float(between / within), group_count - 1, row_count - group_count),
        correlation=correlation,
        design_effect=float(1 + partner_count * correlation),
        means=means,
        sizes=repeated_sizes,
    )


def _is_grouping(sample: ResidualSample, name: str, statistics: _GroupStatistics) -> bool:
    if statistics.correlation < _MIN_CORRELATION or statistics.design_effect < _MIN_DESIGN_EFFECT:
        return False
    if is_group_id_name(name):
        return len(statistics.means) >= _MIN_ID_GROUP_COUNT
    has_dominant_level = statistics.sizes.max() > _MAX_GROUP_SHARE * len(sample)
    if (
        len(statistics.means) < _MIN_GROUP_COUNT
        or has_dominant_level
        or statistics.correlation < _MIN_UNNAMED_CORRELATION
    ):
        return False
    if sample.kinds[name] != "number":
        return True
    # A measurement repeats in some rows, as the areas of identical plots do. A label repeats in nearly all.
    if sample.is_complete and statistics.sizes.sum() < _MIN_REPEATED_SHARE * len(sample):
        return False
    is_balanced = statistics.sizes.max() <= _MAX_SIZE_RATIO * np.median(statistics.sizes)
    return bool(is_balanced and not _has_smooth_means(statistics))


def _has_smooth_means(statistics: _GroupStatistics) -> bool:
    """The effect of a measurement changes smoothly with its value. That of a label does not."""
    sizes, signal_share = statistics.sizes, 1 - 1 / statistics.f
    deviations = (statistics.means - np.average(statistics.means, weights=sizes)) * np.sqrt(sizes)
    ranks = np.cumsum(sizes) - sizes / 2
    trend = (ranks - np.average(ranks, weights=sizes)) * np.sqrt(sizes)
    trend_share = (trend @ deviations) ** 2 / (trend @ trend) / (deviations @ deviations)
    correlation = compute_lag_correlation(deviations / math.sqrt(np.mean(deviations**2)))
    return bool(max(correlation, trend_share) > 0.4 * signal_share)


def _has_duplicate_rows(sample: ResidualSample) -> bool:
    """Return whether many rows are copies, beyond the ties that coarse values give by chance."""
    spec, row_count = sample.spec, len(sample)
    targets = np.sort(sample.block.target)
    steps = np.diff(targets)
    scale = sample.least_squares.row_count / row_count
    if np.count_nonzero(steps == 0) * scale < _MIN_DUPLICATE_SHARE * row_count or not steps.any():
        return False
    input_keys = compute_group_keys(sample.chunk, [*spec.inputs, spec.inputs[0]])
    target_keys = compute_group_keys(sample.chunk, [spec.target])
    input_sizes, target_sizes, row_sizes = (
        np.bincount(pd.factorize(keys)[0]) for keys in (input_keys, target_keys, input_keys ^ target_keys)
    )
    input_pairs, target_pairs, row_pairs = (
        int(sizes @ (sizes - 1)) // 2 for sizes in (input_sizes, target_sizes, row_sizes)
    )
    # A value that recurs more often than any copy would, such as 0 on closed days, is no evidence.
    copy_sizes = row_sizes[row_sizes <= _MAX_COPIES]
    copy_pairs = int(copy_sizes @ (copy_sizes - 1)) // 2
    if not copy_pairs or _estimate_copy_share(sample, input_keys ^ target_keys) < _MIN_DUPLICATE_SHARE:
        return False
    other_pairs = max(row_count * (row_count - 1) // 2 - input_pairs, 1)
    resolution_chance = float(
        steps[steps > 0].min() / (2 * math.sqrt(math.pi) * sample.block.residuals.std())
    )
    chance = min(max((target_pairs - row_pairs) / other_pairs, resolution_chance, 1e-12), 1.0)
    is_large = copy_pairs / input_pairs > min(3 * chance, (1 + chance) / 2)
    return bool(
        is_large and compute_binomial_tail(np.array(copy_pairs), input_pairs, np.array(chance)) < 1e-6
    )


def _estimate_copy_share(sample: ResidualSample, keys: KeyArray) -> float:
    """Return the share of the table's rows that repeat an earlier row, given the `keys` of `sample`."""
    order = np.argsort(keys, kind="stable")
    is_copy = np.diff(keys[order]) == 0
    distances = np.diff(sample.positions[order])[is_copy]
    # The sample holds a row's neighbours, but a distant copy only by chance.
    scale = sample.least_squares.row_count / len(sample)
    return float(np.where(distances < RUN_LENGTH, 1, scale).sum()) / len(sample)
