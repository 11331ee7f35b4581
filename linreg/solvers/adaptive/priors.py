"""The features in which a term's penalty is a plain sum of squares.

A curve or an ordered category is a sum of cosines over its knots or levels. Each cosine is scaled down by its
frequency, so that a rough shape needs a large coefficient. Knots are quantiles, so a long tail is one step.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from linreg.core.arrays import FloatArray, IntArray
from linreg.design.levels import MISSING_LEVEL, OTHER_LEVEL, Levels
from linreg.design.transforms.base import Transform, TransformState
from linreg.design.transforms.spline import Spline, compute_spline_pieces

# Between a random walk (1) and its integral (2).
_SMOOTHNESS = 1.0
# The variance, relative to the slowest cosine's, with which ordered levels depart from a smooth curve.
_LEVEL_VARIANCE = 0.1
# A product omits the features whose scale is below this share of the largest.
_MIN_PRODUCT_SCALE = 0.03


@dataclass(frozen=True, eq=False)
class FactorPrior:
    """The features of one transform.

    Attributes:
        weights: A row for each feature, which combines the transform's centred outputs.
        scales: The prior standard deviation of each feature. It is included in `weights`.
    """

    weights: FloatArray
    scales: FloatArray


def build_factor_prior(
    transform: Transform, state: TransformState, deviations: FloatArray, is_centred: bool
) -> FactorPrior:
    """Return the features of `transform`.

    Args:
        transform: The factor.
        state: Its learned state.
        deviations: The standard deviation of each of its outputs.
        is_centred: Whether the outputs' means are subtracted, so that a constant feature would be zero.
    """
    output_count = len(deviations)
    if isinstance(transform, Spline):
        cosines, scales = _build_cosines(len(state))
        return FactorPrior(combine_spline_outputs(state, cosines * scales[:, None]), scales)
    if not transform.is_categorical:
        return FactorPrior(np.diag(1 / np.where(deviations > 0, deviations, np.inf)), np.ones(output_count))
    if output_count == 1 or not is_centred:
        return FactorPrior(np.eye(output_count), np.ones(output_count))
    numbers = Levels(map(str, state)).to_numbers(np.arange(output_count))
    is_number = np.isfinite(numbers)
    if is_number.sum() > 2 and is_number.sum() == len(set(state) - {MISSING_LEVEL, OTHER_LEVEL}):
        return _build_ordered_prior(numbers)
    # Orthonormal contrasts give every level the same penalty, whichever is the baseline.
    cosines, _ = _build_cosines(output_count)
    ranks = np.argsort(np.argsort(np.array(state, dtype=object)))
    return FactorPrior(cosines[:, ranks] / np.sqrt(output_count), np.ones(output_count - 1))


def select_product_features(scales: Sequence[FloatArray]) -> tuple[IntArray, ...]:
    """Given the `scales` of each factor, return the index in each factor of each feature of their product."""
    products = reduce(np.multiply.outer, scales)
    min_scale = _MIN_PRODUCT_SCALE * products.max() if len(scales) > 1 else 0
    return np.nonzero(products >= min_scale)


def combine_spline_outputs(knots: TransformState, values: FloatArray) -> FloatArray:
    """Return the weights on a spline's outputs that give each row of `values` at `knots`, less its first."""
    outputs = compute_spline_pieces(knots).coefficients[:, 2:, 0]
    return np.linalg.solve(outputs.T, (values[:, 1:] - values[:, :1]).T).T


def _build_cosines(point_count: int) -> tuple[FloatArray, FloatArray]:
    """Return the non-constant cosines over `point_count` points, with mean square 1, and their scales."""
    frequencies = np.arange(1.0, point_count)
    angles = np.pi * np.outer(frequencies, np.arange(point_count) + 0.5) / point_count
    return np.sqrt(2) * np.cos(angles), frequencies**-_SMOOTHNESS


def _build_ordered_prior(numbers: FloatArray) -> FactorPrior:
    """`numbers` has the value of each level. A level without one gets a feature of its own."""
    is_number = np.isfinite(numbers)
    number_count = int(is_number.sum())
    cosines, scales = _build_cosines(number_count)
    scales = np.sqrt(scales**2 + _LEVEL_VARIANCE / number_count)
    weights = np.zeros((number_count - 1, len(numbers)))
    weights[:, np.argsort(numbers)[:number_count]] = cosines * scales[:, None]
    others = np.eye(len(numbers))[~is_number]
    return FactorPrior(np.vstack([weights, others]), np.append(scales, np.ones(len(others))))
