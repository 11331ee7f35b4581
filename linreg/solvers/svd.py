"""SVD: Z = UΣVᵀ, so θ = VΣ⁻¹Uᵀy. As in LAPACK, a tall Z is first reduced to its R factor."""

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.solvers.problem import Problem
from linreg.solvers.qr import factorise_design


def solve_svd(problem: Problem) -> FloatArray:
    """Return the θ that minimises the cost of `problem`."""
    r_factor, projected_target = factorise_design(problem)
    left, singular, right = np.linalg.svd(r_factor)
    # Redundant columns are already removed, so no small singular value is truncated.
    coordinates = np.divide(
        left.T @ projected_target, singular, out=np.zeros(len(singular)), where=singular > 0
    )
    theta: FloatArray = right.T @ coordinates
    return theta
