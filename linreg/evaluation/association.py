"""A ranking of a table's columns by how closely each alone follows the target."""

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.leakage.sample import TargetSample, compute_ranks
from linreg.sources.base import Source

_MAX_BIN_COUNT = 10
_MIN_ROWS_PER_BIN = 5


def rank_columns(source: Source, target: str) -> list[str]:
    """Return the columns of `source` except the numeric `target`, the most closely related first.

    The measure is the adjusted R² of the target's ranks on a column's levels or deciles, in a sample. It
    treats numbers and text alike, and sees curves.
    """
    sample = TargetSample.create(source, target, [source.read_run_sample(list(source.kinds))])
    ranks = compute_ranks(sample.target)
    bins: dict[str, IntArray] = {
        name: np.nan_to_num(codes + 1).astype(np.int64) for name, codes in sample.codes.items()
    }
    bins |= {name: _assign_bins(values) for name, values in sample.numbers.items()}
    names = [name for name in source.kinds if name != target]
    return sorted(names, key=lambda name: _compute_within_variance(ranks, bins[name]))


def _assign_bins(values: FloatArray) -> IntArray:
    """Bin 0 holds the missing values."""
    is_present = ~np.isnan(values)
    bin_count = np.clip(len(values) // _MIN_ROWS_PER_BIN, 2, _MAX_BIN_COUNT)
    bins = np.zeros(len(values), dtype=np.int64)
    bins[is_present] = 1 + compute_ranks(values[is_present]) * bin_count / max(is_present.sum(), 1)
    return bins


def _compute_within_variance(ranks: FloatArray, bins: IntArray) -> float:
    counts = np.bincount(bins)
    residuals = ranks - (np.bincount(bins, ranks) / np.maximum(counts, 1))[bins]
    degrees_of_freedom = len(ranks) - np.count_nonzero(counts)
    # With few repeats, as in a column of IDs, the estimate is noise.
    return (
        float(residuals @ residuals / degrees_of_freedom) if 2 * degrees_of_freedom > len(ranks) else np.inf
    )
