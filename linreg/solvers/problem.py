"""The least-squares problem in scaled units, which is the input of every solver."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.validation import validate_choice
from linreg.least_squares.solution import LeastSquaresSolution
from linreg.solvers.scaling import SCALINGS
from linreg.sources.base import Source

# A solver has converged when `Problem.compute_distance` is at most this.
TOLERANCE = 1e-6

# Above this ratio of θ*'s terms to their sum, θ − θ* loses too many digits of a small θ.
_MAX_CANCELLATION = 1e4


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise J(θ) = ‖Zθ − y‖² / 2m, where Z holds the scaled inputs. The target is not scaled."""

    least_squares: LeastSquaresSolution
    source: Source  # read only by the solvers that make another pass
    scaling: str
    centres: FloatArray
    scales: FloatArray
    basis: FloatArray  # Z = (working columns) · basis
    optimum: FloatArray

    @classmethod
    def create(cls, least_squares: LeastSquaresSolution, source: Source, scaling: str) -> Problem:
        """Express `least_squares`, the fit to `source`, under `scaling`, a key of `SCALINGS`."""
        centres, scales = SCALINGS[validate_choice("scaling", scaling, SCALINGS)].compute_parameters(
            least_squares
        )
        # The intercept's column, or a constant input that replaces it, has a scale of zero.
        scales = np.where(scales > 1e-14 * np.abs(centres), scales, 1.0)
        if least_squares.encoder.spec.intercept:
            centres, scales = np.append(0.0, centres[1:]), np.append(1.0, scales[1:])
        else:
            centres = np.zeros(len(scales))  # centring needs an intercept to absorb the shift
        basis = least_squares.original_to_working.copy()
        basis[0] -= centres
        basis /= scales
        optimum = least_squares.original_coefficients * scales
        if centres.any():
            optimum[0] = least_squares.working_coefficients[0] - basis[0, 1:] @ optimum[1:]
        return cls(least_squares, source, scaling, centres, scales, basis, optimum)

    @cached_property
    def root(self) -> FloatArray:
        """R such that Rᵀ·R is the Hessian."""
        root: FloatArray = (
            self.least_squares.root @ self.basis / float(np.sqrt(self.least_squares.total_weight))
        )
        return root

    @cached_property
    def hessian(self) -> FloatArray:
        """H = ZᵀZ / m."""
        hessian: FloatArray = self.root.T @ self.root
        return hessian

    @cached_property
    def linear_term(self) -> FloatArray:
        """g = Zᵀy / m."""
        linear_term: FloatArray = (
            self.root.T
            @ (self.least_squares.root @ self.least_squares.working_coefficients)
            / float(np.sqrt(self.least_squares.total_weight))
        )
        return linear_term

    @property
    def min_cost(self) -> float:
        return self.least_squares.elimination.residual_sum_of_squares / (2 * self.least_squares.total_weight)

    def compute_gradient(self, thetas: FloatArray) -> FloatArray:
        """Return Zᵀ(Zθ − y) / m for each row of `thetas`, as Hθ − g, which needs no pass over the rows."""
        gradient: FloatArray = thetas @ self.hessian - self.linear_term
        return gradient

    def compute_excess_cost(self, thetas: FloatArray) -> FloatArray:
        """Return J(θ) − J(θ*) for each row of `thetas`, as a sum of squares to avoid cancellation near θ*."""
        differences = (thetas - self.optimum) @ self.root.T
        if self._has_cancelling_optimum:
            direct_differences = thetas @ self.root.T - self._reduced_target
            differences = np.where(self._is_nearer_zero(thetas)[..., None], direct_differences, differences)
        excess: FloatArray = 0.5 * np.einsum("...i,...i", differences, differences)
        return excess

    @cached_property
    def _reduced_target(self) -> FloatArray:
        """R·θ*, computed from the working coefficients, which cancel less than θ* does."""
        least_squares = self.least_squares
        fitted: FloatArray = least_squares.root @ least_squares.working_coefficients
        return fitted / float(np.sqrt(least_squares.total_weight))

    @cached_property
    def _column_norms(self) -> FloatArray:
        norms: FloatArray = np.linalg.norm(self.root, axis=0)
        return norms

    @cached_property
    def _has_cancelling_optimum(self) -> bool:
        magnitude = np.abs(self.optimum) @ self._column_norms
        return bool(magnitude > _MAX_CANCELLATION * np.linalg.norm(self._reduced_target))

    def _is_nearer_zero(self, thetas: FloatArray) -> BoolArray:
        """Return whether each row of `thetas` has less rounding error by itself than as an offset from θ*."""
        return np.asarray((np.abs(thetas) - np.abs(thetas - self.optimum)) @ self._column_norms < 0)

    def _needs_direct_conversion(self, theta: FloatArray) -> bool:
        # The identity test spares an exact fit from computing `root`.
        return (
            theta is not self.optimum and self._has_cancelling_optimum and bool(self._is_nearer_zero(theta))
        )

    def compute_distance(self, theta: FloatArray) -> float:
        """Return the RMS difference of the fitted values at `theta` and at θ*, divided by the target's SD."""
        return float(np.sqrt(2 * self.compute_excess_cost(theta))) / self.least_squares.target_sd

    def compute_excess_at_distance(self, distance: float) -> float:
        """Return the excess cost of a θ for which `compute_distance` is `distance`."""
        return 0.5 * (distance * self.least_squares.target_sd) ** 2

    @cached_property
    def spectrum(self) -> tuple[FloatArray, FloatArray]:
        """H's eigenvalues in descending order, and its eigenvectors as rows."""
        # The SVD of the root gives the small eigenvalues more accurately than a decomposition of H.
        _, singular, eigenvectors = np.linalg.svd(self.root)
        return singular**2, eigenvectors

    @property
    def max_eigenvalue(self) -> float:
        return float(self.spectrum[0][0])

    @property
    def min_eigenvalue(self) -> float:
        return float(self.spectrum[0][-1])

    @property
    def stability_limit(self) -> float:
        """Batch descent diverges at this rate and above."""
        return 2 / self.max_eigenvalue

    @property
    def optimal_rate(self) -> float:
        """The optimal fixed rate, capped so that it cannot round to `stability_limit`."""
        return min(2 / (self.min_eigenvalue + self.max_eigenvalue), self.stability_limit * (1 - 1e-14))

    def to_working_coefficients(self, theta: FloatArray) -> FloatArray:
        """Convert `theta` to coefficients of the working columns."""
        if self._needs_direct_conversion(theta):
            return np.asarray(self.basis @ theta)
        coefficients: FloatArray = self.least_squares.working_coefficients + self.basis @ (
            theta - self.optimum
        )
        return coefficients

    def to_original_coefficients(self, theta: FloatArray) -> FloatArray:
        """Convert `theta` to original units. Near θ*, only θ − θ* is unscaled, to preserve precision."""
        is_direct = self._needs_direct_conversion(theta)
        difference: FloatArray = (theta if is_direct else theta - self.optimum) / self.scales
        difference[0] -= self.centres @ difference
        if not is_direct:
            difference += self.least_squares.original_coefficients
        return difference
