"""A ridge strength for each block of features, by maximising the marginal likelihood."""

from dataclasses import dataclass

import numpy as np
lazy from scipy.linalg import lapack

from linreg.core.arrays import FloatArray, IntArray

# Each block's variance is pulled towards that of a typical block, as if by this many more coefficients.
_POOLING_WEIGHT = 0.5
_INITIAL_STRENGTH = 10.0
# These are per row. The lower bound keeps the system positive definite in float64.
_MIN_STRENGTH, _MAX_STRENGTH = 1e-10, 1e6
_INTERCEPT_STRENGTH = 1e-9


@dataclass(frozen=True, eq=False)
class BlockSystem:
    """The normal equations of features in blocks. The first block is the intercept, which is not penalised.

    Attributes:
        gram: The features' cross-products, with weights that have a mean of 1.
        moments: Their cross-products with the target.
        target_squares: The target's sum of squares.
        row_count: The number of rows.
        sizes: The number of features in each block.
    """

    gram: FloatArray
    moments: FloatArray
    target_squares: float
    row_count: float
    sizes: IntArray

    def solve(self, strengths: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the coefficients under the blocks' `strengths`, and `invert_root` of the system."""
        whitener = invert_root(self._add_penalty(strengths))
        return whitener @ self.moments @ whitener, whitener

    def compute_coefficients(self, strengths: FloatArray) -> FloatArray:
        """Return the coefficients under the blocks' `strengths`, in half the time of `solve`."""
        root = _compute_root(self._add_penalty(strengths))
        coefficients: FloatArray = lapack.dpotrs(root, self.moments, lower=True)[0]
        return coefficients

    def compute_cost(self, coefficients: FloatArray) -> float:
        """Return the squared error plus the penalty, at `coefficients` from `solve`."""
        return max(self.target_squares - float(coefficients @ self.moments), 1e-12 * self.target_squares)

    def estimate_strengths(self, iteration_count: int, strengths: FloatArray | None = None) -> FloatArray:
        """Improve the blocks' `strengths` by `iteration_count` of MacKay's fixed-point updates."""
        if strengths is None:
            strengths = np.append(_INTERCEPT_STRENGTH, np.full(len(self.sizes) - 1, _INITIAL_STRENGTH))
        starts = np.cumsum(self.sizes) - self.sizes
        for _ in range(iteration_count):
            coefficients, whitener = self.solve(strengths)
            variances = np.add.reduceat(np.einsum("ij,ij->j", whitener, whitener), starts)
            degrees_of_freedom = np.maximum(self.sizes - strengths * variances, 1e-9)[1:]
            squares = np.add.reduceat(coefficients**2, starts)[1:]
            if not squares.any():
                break
            is_active = squares > 0
            typical_variance = np.exp(
                np.average(
                    np.log((squares / degrees_of_freedom)[is_active]),
                    weights=np.minimum(degrees_of_freedom, 1)[is_active],
                )
            )
            block_variances = (squares + _POOLING_WEIGHT * typical_variance) / (
                degrees_of_freedom + _POOLING_WEIGHT
            )
            noise_variance = self.compute_cost(coefficients) / max(self.row_count - 1, 1)
            bounds = _MIN_STRENGTH * self.row_count, _MAX_STRENGTH * self.row_count
            strengths = np.append(_INTERCEPT_STRENGTH, np.clip(noise_variance / block_variances, *bounds))
        return strengths

    def _add_penalty(self, strengths: FloatArray) -> FloatArray:
        matrix = self.gram.copy()
        matrix.flat[:: len(matrix) + 1] += np.repeat(strengths, self.sizes)
        return matrix


def invert_root(matrix: FloatArray) -> FloatArray:
    """Return the lower triangular W for which WᵀW is the inverse of the positive definite `matrix`."""
    inverse: FloatArray = lapack.dtrtri(_compute_root(matrix), lower=True, overwrite_c=True)[0]
    return inverse


def _compute_root(matrix: FloatArray) -> FloatArray:
    root: FloatArray
    root, failed_index = lapack.dpotrf(matrix.T, lower=True)
    if failed_index:  # rounding error outweighs the penalty on collinear features
        eigenvalues = np.linalg.eigvalsh(matrix)
        shift = 2 * abs(eigenvalues[0]) + 1e-13 * eigenvalues[-1]
        root = np.linalg.cholesky(matrix + shift * np.eye(len(matrix)))
    return root
