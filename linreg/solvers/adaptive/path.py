"""The adaptive fits to a model's Gram matrices, over multiples of the estimated strengths."""

from collections.abc import Sequence

import numpy as np
lazy from scipy import sparse

from linreg.core.arrays import FloatArray
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.linalg.double_double import to_float64
from linreg.solvers.adaptive.evidence import BlockSystem
from linreg.solvers.adaptive.features import build_features

# The marginal likelihood assumes independent rows. Dependent ones can need more shrinkage, but not less.
MULTIPLIERS = (256.0, 64.0, 16.0, 4.0, 1.0)
_ITERATION_COUNT = 10


class AdaptiveSolver:
    """Fits the adaptive penalty to any folds of `least_squares`.

    If `is_reestimated`, each fit estimates its own strengths. Otherwise all share those of every row, which
    is faster but flatters the held-out errors.
    """

    def __init__(self, least_squares: LeastSquaresSolution, is_reestimated: bool) -> None:
        self._least_squares, self._is_reestimated = least_squares, is_reestimated
        features, self._sizes = build_features(least_squares)
        self._features = sparse.csr_array(features.T)
        self._grams = to_float64(least_squares.statistics.grams)
        self._strengths = self._build_system(range(len(self._grams))).estimate_strengths(_ITERATION_COUNT)

    def fit_path(self, folds: Sequence[int], multipliers: FloatArray) -> FloatArray:
        """Return the working coefficients for each of `multipliers`, fitted on `folds`."""
        system, strengths = self._build_system(folds), self._strengths
        if self._is_reestimated and len(folds) < len(self._grams):
            strengths = system.estimate_strengths(_ITERATION_COUNT)
        path = [system.compute_coefficients(strengths * multiplier) for multiplier in multipliers]
        coefficients: FloatArray = np.array(path) @ self._features
        coefficients[:, 0] += self._least_squares.encoder.target_centre
        return coefficients

    def _build_system(self, folds: Sequence[int]) -> BlockSystem:
        least_squares, features = self._least_squares, self._features
        gram = self._grams[list(folds)].sum(axis=0) * (least_squares.row_count / least_squares.total_weight)
        kept_indices, target = least_squares.kept_indices, np.append(least_squares.trend, 1.0)
        return BlockSystem(
            features @ (features @ gram[np.ix_(kept_indices, kept_indices)]).T,
            features @ (gram @ target)[kept_indices],
            float(target @ gram @ target),
            float(gram[0, 0]),
            self._sizes,
        )
