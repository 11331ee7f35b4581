"""Bands that were cut from the target, such as low, middle and high prices."""

import math

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.leakage.copies import MAX_BAND_LEVELS
from linreg.design.leakage.sample import TargetSample

_MAX_TEXT_LEVELS = 50
_MIN_MINORITY_ROWS = 8  # outside the commonest level
_MAX_LOG_PROBABILITY = math.log(1e-6)  # that unrelated levels do not overlap
_MAX_GAP_RATIO = 4.0
_MAX_MISLABELLED_FRACTION = 0.02


def find_bands(sample: TargetSample) -> list[str]:
    """Return the inputs of `sample` whose levels are adjacent intervals of its target."""
    changes = np.diff(sample.target)
    # In a series that always rises, every period is an interval of the target.
    is_series = (changes >= 0).all() or (changes <= 0).all()
    numbers = {} if is_series else sample.measurements
    # Rows with distinct targets, whose order does not depend on how `_is_band` breaks ties.
    screened_rows = np.unique(sample.target, return_index=True)[1]
    return [
        name
        for columns, max_levels in ((numbers, MAX_BAND_LEVELS), (sample.codes, _MAX_TEXT_LEVELS))
        for name, values in columns.items()
        if _could_be_band(values, screened_rows, max_levels) and _is_band(values, sample.target, max_levels)
    ]


def find_thresholded_inputs(sample: TargetSample) -> list[str]:
    """Return the inputs of `sample` from which its two-valued target was cut, as a pass is from a mark."""
    if len(np.unique(sample.target)) != 2:
        return []
    return [
        name
        for name, values in sample.measurements.items()
        if len(np.unique(values)) > MAX_BAND_LEVELS and _is_band(sample.target, values, 2)
    ]


def _drop_mislabelled_rows(values: FloatArray, target: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Drop the few rows that are far from the rest of their level in `target`, which is sorted.

    A real effect is not mistaken for a band, because its levels also overlap at their boundaries.
    """
    kept_runs = []
    for level in np.unique(values):
        indices = np.flatnonzero(values == level)
        breaks = np.flatnonzero(np.diff(indices) > max(len(values) // 20, 5)) + 1
        kept_runs.append(max(np.split(indices, breaks), key=len))
    kept = np.concatenate(kept_runs)
    if len(values) - len(kept) > math.ceil(_MAX_MISLABELLED_FRACTION * len(values)):
        return values, target
    return values[kept], target[kept]


def _could_be_band(values: FloatArray, ordered_rows: IntArray, max_levels: int) -> bool:
    """Along the target, a band changes only at a boundary, or before and after a mislabelled row."""
    ordered = values[ordered_rows]
    change_count = int(np.count_nonzero(np.diff(ordered[~np.isnan(ordered)])))
    return change_count <= max_levels + 2 * math.ceil(_MAX_MISLABELLED_FRACTION * len(values))


def _is_band(values: FloatArray, target: FloatArray, max_levels: int) -> bool:
    is_complete = ~np.isnan(values + target)
    values, target = values[is_complete], target[is_complete]
    if not 2 <= len(np.unique(values)) <= max_levels:
        return False
    order = np.lexsort((values, target))
    # A fast screen: along the target, the level changes only at a boundary or a mislabelled row.
    if np.count_nonzero(np.diff(values[order])) > 3 * (max_levels + _MAX_MISLABELLED_FRACTION * len(values)):
        return False
    values, target = _drop_mislabelled_rows(values[order], target[order])
    levels, counts = np.unique(values, return_counts=True)
    if counts.sum() - counts.max() < _MIN_MINORITY_ROWS:
        return False
    log_arrangements = sum(math.lgamma(count + 1) for count in [len(levels), *counts.tolist()])
    if log_arrangements - math.lgamma(int(counts.sum()) + 1) > _MAX_LOG_PROBABILITY:
        return False
    groups = sorted(
        (np.unique(target[values == level]) for level in levels), key=lambda group: tuple(group[[0, -1]])
    )
    lows, highs = np.array([group[[0, -1]] for group in groups]).T
    boundary_gaps = lows[1:] - highs[:-1]
    # Only a rounded target can have the same value on both sides of a boundary.
    if (boundary_gaps < 0).any() or (highs[1:] == highs[:-1]).any():
        return False
    inner_gaps = (highs - lows) / np.maximum([len(group) - 1 for group in groups], 1)
    if not inner_gaps.any():  # the levels are names for the target's values
        return True
    if len(levels) == 2 and not inner_gaps.all():  # a switch, such as a closed store that sells nothing
        return False
    # A cut passes through the target's values, whereas a strong real effect leaves clusters far apart.
    is_cut = boundary_gaps <= _MAX_GAP_RATIO * np.maximum(inner_gaps[1:], inner_gaps[:-1])
    return bool(is_cut.mean() > 0.5)
