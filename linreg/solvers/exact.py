"""The normal equations, ZᵀZ·θ = Zᵀy. The elimination of redundant columns has already solved them."""

from linreg.core.arrays import FloatArray
from linreg.solvers.problem import Problem


def solve_normal_equations(problem: Problem) -> FloatArray:
    """Return the θ that minimises the cost of `problem`."""
    return problem.optimum
