"""Ways of listing independent rows that correlate neighbouring residuals as a series would."""

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.least_squares.keyed_splitters import KeyArray, compute_group_keys
from linreg.model.uncertainty.autocorrelation import compute_lag_correlation, is_autocorrelated
from linreg.model.uncertainty.sample import ResidualSample, is_time_column, standardise_residuals

_MIN_SORTED_SHARE = 0.8
_MIN_SETTING_COLUMNS = 3
_MIN_SETTING_VALUES = 3
_MIN_REPEAT_SHARE = 0.25
_MIN_MEAN_BLOCK_ROWS = 15


def is_explained_by_listing(sample: ResidualSample) -> bool:
    """Return whether the autocorrelation of `sample` in row order comes from how its rows are listed."""
    keys = {
        name: compute_group_keys(sample.chunk, [name])
        for name in sample.chunk.columns
        if name != sample.spec.target and not is_time_column(name, sample.kinds[name])
    }
    if _lists_design_settings([values for name, values in keys.items() if sample.kinds[name] == "number"]):
        return True
    correlation = compute_lag_correlation(sample.scores)
    remainders = [_remove_polynomials(sample.scores, variables) for variables in _list_sort_variables(sample)]
    for values in keys.values():
        # In a series the correlation carries on where a column changes. At the end of a block it stops.
        is_change = np.diff(values) != 0
        if (
            0 < is_change.mean() <= 0.9
            and compute_lag_correlation(sample.scores, is_change) < correlation / 2
        ):
            if any(
                _is_sorted_within_blocks(values, is_change) for values in sample.block.rows.numbers.values()
            ):
                return True
            remainders.append(_remove_block_means(sample.scores, is_change))
    is_boundary = _find_target_boundaries(sample.block.target)
    if 0 < np.count_nonzero(is_boundary) <= len(sample) / _MIN_MEAN_BLOCK_ROWS:
        remainders.append(_remove_block_means(sample.scores, is_boundary))
    return any(
        (compute_lag_correlation(scores) < correlation / 2 and correlation > 0.2)
        or not is_autocorrelated(scores)
        for scores in map(standardise_residuals, remainders)
    )


def _find_target_boundaries(target: FloatArray) -> BoolArray:
    """Return whether each step of `target` starts a block of new values, as controls follow cases."""
    is_change: BoolArray = np.diff(target) != 0
    if np.count_nonzero(is_change) + 1 == len(np.unique(target)) <= len(target) / _MIN_MEAN_BLOCK_ROWS:
        return is_change
    is_boundary = np.zeros(len(is_change), dtype=bool)
    for values in (target, -target):
        is_boundary |= np.maximum.accumulate(values)[:-1] < np.minimum.accumulate(values[::-1])[-2::-1]
    return is_boundary


def _remove_block_means(scores: FloatArray, is_boundary: BoolArray) -> FloatArray:
    blocks = np.cumulative_sum(is_boundary, include_initial=True)
    return scores - (np.bincount(blocks, scores) / np.bincount(blocks))[blocks]


def _lists_design_settings(columns: list[KeyArray]) -> bool:
    """Return whether most `columns` keep their value from row to row, as an experiment's settings do."""
    is_repeated = []
    for keys in columns:
        shares = np.unique(keys, return_counts=True)[1] / len(keys)
        if len(shares) >= _MIN_SETTING_VALUES:
            chance = shares @ shares
            is_repeated.append(np.mean(np.diff(keys) == 0) - chance >= _MIN_REPEAT_SHARE * (1 - chance))
    return bool(sum(is_repeated) >= _MIN_SETTING_COLUMNS and np.mean(is_repeated) > 0.6)


def _list_sort_variables(sample: ResidualSample) -> list[list[FloatArray]]:
    """Return the sets of variables whose curves could account for the residuals of a sorted table.

    A series that always rises is sorted too, but no polynomial accounts for its residuals.
    """
    block, target = sample.block, sample.spec.target
    inputs = [values for name, values in block.rows.numbers.items() if name != target and is_sorted(values)]
    candidates = [[block.fitted, *inputs[: len(sample) // 50 + 1]]]
    return [*candidates, [block.target]] if is_sorted(block.target) else candidates


def is_sorted(values: FloatArray) -> bool:
    """Return whether most steps of `values` go one way."""
    steps = np.diff(values)
    counts = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(counts) >= max(_MIN_SORTED_SHARE * sum(counts), 5))


def _is_sorted_within_blocks(values: FloatArray, is_change: BoolArray) -> bool:
    """Return whether `values` are sorted, and go back mostly where `is_change` starts a block."""
    steps = np.diff(values)
    reversals = np.maximum(-steps * np.sign(np.nansum(np.sign(steps))), 0)
    return is_sorted(values) and bool(np.nansum(reversals[is_change]) > np.nansum(reversals[~is_change]))


def _remove_polynomials(scores: FloatArray, variables: list[FloatArray]) -> FloatArray:
    degree = 3 if len(scores) < 100 else 5
    scaled = [np.interp(values, [np.nanmin(values), np.nanmax(values)], [-1, 1]) for values in variables]
    basis = np.hstack([np.polynomial.legendre.legvander(np.nan_to_num(values), degree) for values in scaled])
    remainder: FloatArray = scores - basis @ np.linalg.lstsq(basis, scores)[0]
    return remainder
