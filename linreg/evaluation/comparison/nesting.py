"""The F test between two models, one of which is nested in the other."""

from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.messages import Message
from linreg.least_squares.residuals import LinearPredictor
from linreg.model.inference import compute_wald_f, compute_wald_p_value
from linreg.model.model import Model
from linreg.sources.base import MapReduceJob, Source
from linreg.sources.chunk import Chunk

# The share of a column's sum of squares that may lie outside the larger model, as rounding error.
_NESTING_TOLERANCE = 1e-9


@dataclass(frozen=True)
class BlockTest:
    """The test that the columns which only the larger model has add nothing.

    It uses the larger model's covariance. With classical standard errors, that is the classical F test.

    Attributes:
        column_count: The numerator's degrees of freedom.
        sum_of_squares: The difference between the two residual sums of squares.
        f: The Wald statistic divided by `column_count`. NaN if the model has no valid test.
        p: Its p value, or NaN.
    """

    column_count: int
    sum_of_squares: float
    f: float
    p: float


def has_same_response(first: Model, second: Model) -> bool:
    """Return whether the sums of squares of `first` and `second` are in the same units."""
    return all(
        getattr(first.spec, name) == getattr(second.spec, name)
        for name in ("target_transform", "weights", "weight_exponent")
    )


def compute_block_test(first: Model, second: Model, source: Source) -> BlockTest | None:
    """Test `first` against `second`, both fitted on the rows of `source`. Return None unless they are nested.

    Nesting is decided from the columns' values, so x is nested in a spline of x or in its categories.
    """
    smaller, larger = sorted([first, second], key=lambda model: len(model.kept_indices))
    smaller_count, larger_count = len(smaller.kept_indices), len(larger.kept_indices)
    is_least_squares = all(model.spec.penalty is None for model in (first, second))
    if smaller_count == larger_count or not is_least_squares or not has_same_response(first, second):
        return None
    columns = list(dict.fromkeys([*first.spec.columns, *second.spec.columns]))
    map_chunk = partial(_compute_cross_products, larger.predictor, smaller.predictor)
    products = source.run_job(
        MapReduceJob(Message("Comparing models"), columns, map_chunk, add, 4 * larger_count)
    )
    # Both sets of whitened columns are orthonormal, so these are the cosines of their principal angles.
    directions, cosines, _ = np.linalg.svd(products)
    if 1 - cosines.min() ** 2 > _NESTING_TOLERANCE:
        return None
    added_directions, added_count = directions[:, smaller_count:].T, larger_count - smaller_count
    added_coefficients = added_directions @ larger.gram_root @ larger.estimates.working
    f = compute_wald_f(larger, added_coefficients, added_directions)
    p = compute_wald_p_value(larger, f, added_count)
    sum_of_squares = smaller.outcome.residual_sum_of_squares - larger.outcome.residual_sum_of_squares
    return BlockTest(added_count, max(sum_of_squares, 0.0), f, p)


def _compute_cross_products(first: LinearPredictor, second: LinearPredictor, chunk: Chunk) -> FloatArray:
    products: FloatArray = first.evaluate_chunk(chunk).whitened @ second.evaluate_chunk(chunk).whitened.T
    return products
