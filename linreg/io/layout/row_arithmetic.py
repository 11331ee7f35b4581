"""Detection of rows that are sums or statistics of other rows, at any position and with any label.

This needs all numbers in memory, so it applies only to small tables, which are the ones laid out by hand.
"""

from itertools import product

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray

# A sum of fewer rows matches too often by chance to be conclusive.
MIN_SUMMED_ROWS = 5
# Relative tolerances for values that were rounded for display.
SUM_TOLERANCE = 0.001
STATISTIC_TOLERANCE = 0.005
_INITIAL_WINDOW_ROWS = 32


def is_close(values: FloatArray, expected: FloatArray, tolerance: float) -> BoolArray:
    """Return a mask of the `values` that are within the relative `tolerance` of `expected`."""
    return np.abs(values - expected) <= tolerance * np.abs(expected)


def is_sum(values: FloatArray, sums: FloatArray) -> BoolArray:
    """Return a mask of the `values` that equal `sums`: exactly for integers, otherwise up to rounding."""
    matches = is_close(values, sums, SUM_TOLERANCE)
    if matches.any():
        are_integers = (values == np.round(values)) & (sums == np.round(sums))
        matches &= ~are_integers | (values == sums)
    return matches


def has_multiple_terms(sums: FloatArray, sums_of_squares: FloatArray) -> BoolArray:
    """Return a mask of the non-zero `sums` of several non-zero terms. Only those are evidence of a total.

    The square of a sum with one non-zero term, such as 0 + 7 + 0, equals its entry in `sums_of_squares`.
    """
    return np.asarray((sums != 0) & (np.abs(sums**2 - sums_of_squares) > 1e-6 * sums_of_squares))


def find_sum_rows(table: FloatArray) -> tuple[list[int], bool]:
    """Return the indices of the subtotal and total rows of `table`, and whether they are conclusive."""
    if len(table) <= MIN_SUMMED_ROWS:
        return [], False
    return _find_subtotals(table) or _find_total(table)


def identify_statistic(row: FloatArray, table: FloatArray) -> str | None:
    """Return the name of the column statistic of `table` that most cells of `row` equal, or None."""
    is_comparable = ~np.isnan(row) & (np.count_nonzero(~np.isnan(table), axis=0) > 1)
    if not is_comparable.any():
        return None
    row, table = row[is_comparable], table[:, is_comparable]
    statistics = {
        "mean": np.nanmean(table, axis=0),
        "min": np.nanmin(table, axis=0),
        "max": np.nanmax(table, axis=0),
        "median": np.nanmedian(table, axis=0),
        "sd": np.nanstd(table, axis=0, ddof=1),
    }
    for name, expected in statistics.items():
        if 2 * is_close(row, expected, STATISTIC_TOLERANCE).sum() > len(row):
            return name
    return None


def _find_total(table: FloatArray) -> tuple[list[int], bool]:
    """Find one row that is the sum of all the others. It is then half of each column's sum."""
    terms = np.nan_to_num(table)
    sums = terms.sum(axis=0)
    # With both signs, or with few non-zero values, some row is often the sum of the others by chance.
    is_informative = (terms.min(axis=0) >= 0) & (np.count_nonzero(terms, axis=0) > MIN_SUMMED_ROWS)
    has_total = is_informative & is_close(2 * terms.max(axis=0), sums, SUM_TOLERANCE)
    if not has_total.any():
        return [], False
    index = int(np.bincount(terms.argmax(axis=0)[has_total]).argmax())
    matches, is_filled = is_sum(table[index], sums - terms[index]), ~np.isnan(table[index])
    evidence_count = np.count_nonzero(matches & has_total)
    # The row must match in two columns, or in half of those that it fills.
    if evidence_count < 2 and 2 * evidence_count < max(is_filled.sum(), 1):
        return [], False
    # Only a first row that matches in all its columns, and in at least two, is conclusive.
    return [index], bool(index == 0 and evidence_count > 1 and matches[is_filled].all())


def _find_subtotals(table: FloatArray) -> tuple[list[int], bool] | None:
    """Find two or more subtotals, all below their groups or all above them.

    A grand total, which is the sum of the subtotals, may be the last or the first row.
    """
    indices = np.arange(len(table))
    for grand_total_indices, step in product(([len(table) - 1], [0], []), (1, -1)):
        order = np.delete(indices, grand_total_indices)[::step]
        if len(subtotals := _find_trailing_subtotals(table[order])) < 2:
            continue
        subtotal_indices = order[list(subtotals)].tolist()
        grand_total = table[grand_total_indices]
        matches = is_sum(grand_total, np.nansum(table[subtotal_indices], axis=0))
        if not grand_total_indices or matches.any():
            is_conclusive = all(subtotals.values()) and (matches | np.isnan(grand_total)).all()
            return sorted(subtotal_indices + grand_total_indices), bool(is_conclusive)
    return None


def _find_trailing_subtotals(table: FloatArray) -> dict[int, bool]:
    """Partition `table` into groups that each end with their subtotal.

    Returns:
        Whether each subtotal is conclusive, by row index. It is empty unless the groups cover all rows.
    """
    subtotals: dict[int, bool] = {}
    start, window_size = 0, _INITIAL_WINDOW_ROWS
    while start < len(table):
        rows = np.asfortranarray(table[start : start + window_size])  # faster to sum along either axis
        terms, is_filled = np.where(np.isnan(rows[:-1]), 0, rows[:-1]), ~np.isnan(rows[1:])
        sums = terms.cumsum(axis=0)
        matches = is_sum(rows[1:], sums)
        # A subtotal equals the running sum in at least half of the columns that it fills.
        match_counts = np.count_nonzero(matches, axis=1)
        is_subtotal = (match_counts > 0) & (2 * match_counts >= np.count_nonzero(is_filled, axis=1))
        if is_subtotal.any():
            evidence_counts = (matches & has_multiple_terms(sums, (terms**2).cumsum(axis=0))).sum(axis=1)
            is_subtotal &= evidence_counts > 0
        if len(candidates := np.flatnonzero(is_subtotal)):
            last = int(candidates[-1])  # the longest group is the least likely to match by chance
            group_size = last + 1
            matches_all_columns = matches[last][is_filled[last]].all() and evidence_counts[last] > 1
            subtotals[start + group_size] = bool(matches_all_columns and group_size >= MIN_SUMMED_ROWS)
            start, window_size = start + group_size + 1, _INITIAL_WINDOW_ROWS
        elif start + window_size >= len(table):
            return {}
        else:
            window_size *= 8
    return subtotals
