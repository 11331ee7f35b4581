"""Where a prediction, and each bound of its range, equals a target value.

Crossings are bracketed on a grid, and the brackets are narrowed by interpolation. Bisection is the fallback,
so no continuity is needed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray, IntArray
from linreg.model.what_if.variation import InputVariation

_BRACKET_BITS = 60
_SECANT_STEPS = 8  # after these, every other step bisects
_EXTREMUM_PASSES, _EXTREMUM_POINTS = 7, 33  # each pass narrows a bracket 16 times
# As fractions of the target's standard deviation.
_EQUALITY_TOLERANCE = 1e-12
_DISCONTINUITY_TOLERANCE = 1e-6
_ROUNDING_ERROR = 8 * np.finfo(float).eps


class Interval(NamedTuple):
    """Values of the input. A bound may be infinite."""

    low: float
    high: float


@dataclass(frozen=True)
class SearchGrid:
    """The values of the input at which crossings are bracketed.

    Attributes:
        points: Increasing values, which include both ends of `training_range`.
        training_range: The input's minimum and maximum in training.
        domain: The bounds to report for an interval that reaches the first or the last of `points`.
    """

    points: FloatArray
    training_range: Interval
    domain: Interval


@dataclass(frozen=True)
class Crossings:
    """The results for one target value.

    Attributes:
        roots: The increasing values of the input at which the prediction equals the target value.
        intervals: The increasing, disjoint intervals in which the range contains the target value.
        reach: The lowest and the highest fitted value over the training range.
        is_flat: Whether those two are equal. There are then no `roots`.
    """

    roots: list[float]
    intervals: list[Interval]
    reach: Interval
    is_flat: bool


@np.errstate(all="ignore")
def find_crossings(
    variation: InputVariation, grid: SearchGrid, case_indices: IntArray, targets: FloatArray
) -> list[Crossings]:
    """Return the crossings on `grid` of each of `targets`, which are on the fitted scale.

    `case_indices` gives the case of `variation` for each target. Each distinct case is evaluated once.
    """
    distinct_cases, case_codes = np.unique(case_indices, return_inverse=True)
    points, curves = (array[..., case_codes, :] for array in _evaluate_grid(variation, grid, distinct_cases))
    scale = variation.evaluator.model.training.target_sd
    tolerances = _EQUALITY_TOLERANCE * scale + _ROUNDING_ERROR * np.abs(targets)
    in_range = np.where(_contains(grid.training_range, points), curves[0], np.nan)
    reaches = np.column_stack([np.fmin.reduce(in_range, axis=1), np.fmax.reduce(in_range, axis=1)])
    is_flat = np.ptp(reaches, axis=1) <= _EQUALITY_TOLERANCE * scale + _ROUNDING_ERROR * np.abs(reaches[:, 0])

    # A grid point that equals the target is a root even if the curve only touches it there.
    differences = curves[0] - targets[:, None]
    is_equal = np.abs(differences) <= tolerances[:, None]
    is_above = curves > targets[:, None]
    is_above[2] |= is_above[1]  # so that the range contains the target exactly where the two differ
    is_crossed = is_above[..., 1:] != is_above[..., :-1]
    is_crossed[0] &= ~(is_equal[:, 1:] | is_equal[:, :-1])
    is_equal[:, 1:] &= ~is_equal[:, :-1]

    curve_indices, rows, cells = np.nonzero(is_crossed)
    # The first end of each bracket is at or below the target, and the second is above it.
    is_rising = is_above[curve_indices, rows, cells + 1]
    ends = np.array([cells + ~is_rising, cells + is_rising])
    positions, errors = _narrow_brackets(
        lambda indices, values: (
            variation.compute_intervals(case_indices[rows[indices]], values[:, None])[
                curve_indices[indices], np.arange(len(indices)), 0
            ]
            - targets[rows[indices]]
        ),
        points[rows, ends],
        curves[curve_indices, rows, ends] - targets[rows],
        _ROUNDING_ERROR / 8 * (scale + np.abs(targets[rows])),
    )
    # At a pole or a jump, the prediction passes the target without equalling it.
    is_root = (curve_indices == 0) & (errors <= _DISCONTINUITY_TOLERANCE * (scale + np.abs(targets[rows])))
    roots = _group_by_row(
        len(targets), (rows[is_root], positions[is_root]), (np.nonzero(is_equal)[0], points[is_equal])
    )
    is_inside = is_above[1] != is_above[2]
    first_rows, last_rows = np.flatnonzero(is_inside[:, 0]), np.flatnonzero(is_inside[:, -1])
    bounds = _group_by_row(
        len(targets),
        (rows[curve_indices > 0], positions[curve_indices > 0]),
        (first_rows, np.full(len(first_rows), grid.domain.low)),
        (last_rows, np.full(len(last_rows), grid.domain.high)),
    )
    return [
        Crossings(
            [] if flat else row_roots,
            list(map(Interval, row_bounds[::2], row_bounds[1::2], strict=True)),
            Interval(*reach),
            flat,
        )
        for row_roots, row_bounds, reach, flat in zip(
            roots, bounds, reaches.tolist(), is_flat.tolist(), strict=True
        )
    ]


def _contains(interval: Interval, values: FloatArray) -> BoolArray:
    return (interval.low <= values) & (values <= interval.high)


def _evaluate_grid(
    variation: InputVariation, grid: SearchGrid, case_indices: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Return a row of points for each case, and the intervals there.

    The point nearest to each turning point moves onto it, which separates two roots that share a cell.
    """
    points = np.tile(grid.points, (len(case_indices), 1))
    curves = variation.compute_intervals(case_indices, points)
    is_rising = np.diff(curves[0]) > 0
    minimum, maximum = grid.training_range
    is_interior = (minimum < grid.points[1:-1]) & (grid.points[1:-1] < maximum)
    rows, cells = np.nonzero((is_rising[:, 1:] != is_rising[:, :-1]) & is_interior)
    if not len(rows):
        return points, curves
    lower, upper = points[rows, cells], points[rows, cells + 2]
    signs, indices = np.where(is_rising[rows, cells], 1, -1)[:, None], np.arange(len(rows))
    for _ in range(_EXTREMUM_PASSES):
        candidates = np.linspace(lower, upper, _EXTREMUM_POINTS, axis=1)
        values = variation.compute_intervals(case_indices[rows], candidates[:, 1:-1])
        best = np.argmax(signs * values[0], axis=1)
        lower, upper = candidates[indices, best], candidates[indices, best + 2]
        points[rows, cells + 1] = candidates[indices, best + 1]
        curves[:, rows, cells + 1] = values[:, indices, best]
    order = np.argsort(points, axis=1)
    return np.take_along_axis(points, order, axis=1), np.take_along_axis(curves, order[None], axis=2)


def _narrow_brackets(
    compute_differences: Callable[[IntArray, FloatArray], FloatArray],
    ends: FloatArray,
    differences: FloatArray,
    tolerances: FloatArray,
) -> tuple[FloatArray, FloatArray]:
    """Return the crossing in each bracket, and the curve's distance from its target there.

    Args:
        compute_differences: Maps indices of brackets, and a point in each, to the curve minus its target.
        ends: Two rows of points: where the curve is not above its target, and where it is. It is overwritten.
        differences: The curve minus its target at `ends`. It is overwritten.
        tolerances: For each bracket, the rounding error of a difference.
    """
    pending = np.arange(ends.shape[1])
    min_widths = np.abs(ends[1] - ends[0]) * 2.0**-_BRACKET_BITS
    # The secant through the last two points converges fast, even if they are on the same side.
    points, values = ends.copy(), differences.copy()
    for step in count():
        below, above = ends[:, pending]
        middle = below + (above - below) / 2
        is_open = (middle != below) & (middle != above) & (np.abs(above - below) > min_widths[pending])
        is_open &= ~(np.abs(values[1, pending]) <= tolerances[pending])
        if not is_open.any():
            break
        pending, below, above, middle = pending[is_open], below[is_open], above[is_open], middle[is_open]
        (previous, last), (previous_value, last_value) = points[:, pending], values[:, pending]
        secant = last - last_value * ((last - previous) / (last_value - previous_value))
        secant = np.where(secant == last, np.nextafter(last, middle), secant)
        is_inside = (np.minimum(below, above) < secant) & (secant < np.maximum(below, above))
        point = np.where(is_inside & (step < _SECANT_STEPS or step % 2 == 1), secant, middle)
        value = compute_differences(pending, point)
        sides = (value > 0).astype(np.int64)
        ends[sides, pending], differences[sides, pending] = point, value
        points[:, pending], values[:, pending] = (last, point), (last_value, value)
    is_converged = np.abs(values[1]) <= tolerances
    return np.where(is_converged, points[1], ends[0]), np.abs(
        np.where(is_converged, values[1], differences[0])
    )


def _group_by_row(row_count: int, *parts: tuple[IntArray, FloatArray]) -> list[list[float]]:
    """Return the sorted values of each row. Each of `parts` is row indices and their values."""
    groups: list[list[float]] = [[] for _ in range(row_count)]
    for rows, values in parts:
        for row, value in zip(rows.tolist(), values.tolist(), strict=True):
            groups[row].append(value)
    return [sorted(group) for group in groups]
