"""The lasso by an active-set method, which ends at the optimum however correlated the inputs are.

With the signs of the non-zero slopes fixed, the cost is quadratic, and one Newton step minimises it. A step
stops where a slope reaches 0, and that slope leaves the set. At a minimum, the slopes whose gradient exceeds
the strength join the set. Each step lowers the cost, and a Cholesky factor is updated as the set changes.
"""

import numpy as np
lazy from scipy.linalg import lapack

from linreg.core.arrays import BoolArray, FloatArray, IntArray

# Relative to the Hessian's diagonal. It keeps the factor positive definite if active inputs are collinear.
_DAMPING = 1e-12
# A gradient may exceed the strength by this share of its terms, as rounding error.
_GRADIENT_TOLERANCE = 1e-13
# Correlated inputs exceed the strength together, but only a few of them would stay in the set.
_MIN_JOINING_COUNT, _MAX_JOINING_SHARE = 4, 0.125
_LAPACK_BLOCK_SIZE = 16


def solve_lasso_path(hessian: FloatArray, moments: FloatArray, strengths: FloatArray) -> FloatArray:
    """Minimise θᵀ·`hessian`·θ/2 − `moments`·θ + λ‖θ‖₁, and return a row for each λ in `strengths`.

    `strengths` should descend, because each solution starts from the previous one.
    """
    solver = _ActiveSetSolver(hessian, moments)
    return np.array([solver.minimise_cost(strength) for strength in strengths.tolist()])


class _ActiveSetSolver:
    """Holds the active slopes, in the order in which they joined, and the factor of their Hessian."""

    def __init__(self, hessian: FloatArray, moments: FloatArray) -> None:
        self._hessian, self._moments = hessian, moments
        self._scales = np.sqrt(np.maximum(hessian.diagonal(), 0))
        # A z-score that is constant in these rows has a variance that is rounding error.
        self._is_varying = hessian.diagonal() > _DAMPING
        self._slopes = np.zeros(len(moments))
        self._indices: IntArray = np.zeros(0, dtype=np.int64)
        self._signs: FloatArray = np.zeros(0)
        self._root: FloatArray = np.zeros((0, 0))  # upper triangular

    def minimise_cost(self, strength: float) -> FloatArray:
        """Return the optimum at `strength`."""
        visited_sets: set[bytes] = set()
        descent = self._moments - self._hessian @ self._slopes
        while True:
            self._descend(descent[self._indices] - strength * self._signs)
            descent = self._moments - self._hessian @ self._slopes
            joining_indices = self._find_violations(descent, strength)
            # Only rounding error can lead back to an earlier set.
            key = np.sign(self._slopes).tobytes()
            if not len(joining_indices) or key in visited_sets:
                break
            visited_sets.add(key)
            self._add_slopes(joining_indices, np.sign(descent[joining_indices]))
        self._descend(descent[self._indices] - strength * self._signs)  # removes the bias of the damping
        return self._slopes.copy()

    def _find_violations(self, descent: FloatArray, strength: float) -> IntArray:
        """Return the inactive slopes whose `descent` most exceeds `strength`."""
        tolerances = _GRADIENT_TOLERANCE * (
            np.abs(self._moments) + self._scales * (self._scales @ np.abs(self._slopes))
        )
        excess = np.where(self._is_varying, np.abs(descent) - strength - tolerances, 0)
        excess[self._indices] = 0
        indices: IntArray = np.flatnonzero(excess > 0)
        count = max(_MIN_JOINING_COUNT, int(_MAX_JOINING_SHARE * len(self._indices)))
        order: IntArray = np.argsort(-excess[indices], kind="stable")
        return indices[order[:count]]

    def _descend(self, descent: FloatArray) -> None:
        """Minimise the cost over the active slopes, whose negated gradient is `descent`."""
        while len(indices := self._indices):
            step = lapack.dpotrs(self._root, descent)[0]
            slopes, is_shrinking = self._slopes[indices], step * self._signs < 0
            fractions = np.divide(-slopes, step, out=np.full(len(step), np.inf), where=is_shrinking)
            fraction = min(float(fractions.min()), 1.0)
            is_leaving = fractions <= fraction
            self._slopes[indices] = np.where(is_leaving, 0, slopes + fraction * step)
            if not is_leaving.any():
                return
            self._remove_slopes(is_leaving)
            descent = (1 - fraction) * descent[~is_leaving]

    def _add_slopes(self, indices: IntArray, signs: FloatArray) -> None:
        count, rows = len(self._indices), self._hessian[indices]
        root = np.zeros((count + len(indices),) * 2, order="F")
        if count:
            root[:count, :count] = self._root
            root[:count, count:] = lapack.dtrtrs(self._root, rows[:, self._indices].T, trans=1)[0]
        remainder = rows[:, indices] - root[:count, count:].T @ root[:count, count:]
        damping = _DAMPING * np.diag(self._scales[indices] ** 2)
        while (result := lapack.dpotrf(remainder + damping))[1]:  # rounding error outweighs the damping
            damping *= 10
        root[count:, count:] = result[0]
        self._root = root
        self._indices, self._signs = np.append(self._indices, indices), np.append(self._signs, signs)

    def _remove_slopes(self, is_leaving: BoolArray) -> None:
        """Delete their columns from the factor, and merge their rows into the rows that follow."""
        kept, first = np.flatnonzero(~is_leaving), int(is_leaving.argmax())
        columns = self._root.T[kept]
        root = columns.take(kept, axis=1).T
        if first < len(kept):
            block_size = min(_LAPACK_BLOCK_SIZE, len(kept) - first)
            removed_rows = columns[first:, is_leaving].T
            root[first:, first:] = lapack.dtpqrt(0, block_size, root[first:, first:], removed_rows)[0]
        self._root, self._indices, self._signs = root, self._indices[kept], self._signs[kept]
