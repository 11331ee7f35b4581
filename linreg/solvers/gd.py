"""Batch gradient descent: θ ← θ − α·∇J(θ)."""

import numpy as np

from linreg.core.arrays import BoolArray, FloatArray
from linreg.solvers.descent import DescentMethod, get_max_iterations
from linreg.solvers.problem import TOLERANCE, Problem


def build_batch_descent(problem: Problem, alphas: FloatArray | None) -> DescentMethod:
    """Configure batch descent on `problem` at the rates `alphas`, or at a default rate if that is None."""
    if alphas is None:
        # The optimal rate oscillates until it converges. For a capped run, half of the limit is better.
        required_iterations = compute_required_iterations(problem, np.array([problem.optimal_rate]))[0]
        can_converge = required_iterations <= get_max_iterations(problem)
        alphas = np.array([problem.optimal_rate if can_converge else problem.stability_limit / 2])
    rates = alphas[:, None]

    def take_step(theta: FloatArray, state: None) -> tuple[FloatArray, None]:
        return theta - rates * problem.compute_gradient(theta), state

    return DescentMethod(take_step, alphas, problem.stability_limit)


def decompose_initial_excess(problem: Problem) -> FloatArray:
    """Return the excess cost at θ = 0 along each eigenvector of the Hessian of `problem`."""
    eigenvalues, eigenvectors = problem.spectrum
    excess: FloatArray = 0.5 * eigenvalues * (eigenvectors @ problem.optimum) ** 2
    return excess


@np.errstate(all="ignore")
def compute_required_iterations(problem: Problem, alphas: FloatArray) -> FloatArray:
    """Return the step at which each of `alphas` converges on `problem`, or infinity if it never does.

    No descent is run: along an eigenvector of H, each step multiplies the error by 1 − αλ.
    """
    eigenvalues, initial_excess = problem.spectrum[0], decompose_initial_excess(problem)
    scaled_rates = np.outer(alphas, eigenvalues)
    log_contraction = 2 * np.maximum(np.log1p(-np.minimum(scaled_rates, 2 - scaled_rates)), -700)
    threshold = problem.compute_excess_at_distance(TOLERANCE)

    def has_converged(step_counts: FloatArray) -> BoolArray:
        excess: FloatArray = np.exp(log_contraction * step_counts[:, None]) @ initial_excess
        return excess <= threshold

    upper_bound = (
        np.ceil(np.log(max(float(initial_excess.sum()) / threshold, 1.0)) / -log_contraction.max(axis=1)) + 1
    )
    can_converge = (alphas < problem.stability_limit) & np.isfinite(upper_bound)
    low, high = np.full(len(alphas), -1.0), np.where(can_converge, upper_bound, 0)
    for _ in range(int(np.log2(high.max() + 2)) + 1):
        middle = np.ceil((low + high) / 2)
        is_converged = has_converged(middle)
        low, high = np.where(is_converged, low, middle), np.where(is_converged, middle, high)
    iteration_counts: FloatArray = np.where(can_converge, high, np.inf)
    return iteration_counts


def find_fastest_rate(problem: Problem) -> tuple[float, float]:
    """Return the fixed rate that converges soonest on `problem`, and its iteration count.

    `problem.optimal_rate` is only asymptotically optimal: a slightly lower rate can converge sooner.
    """
    alphas = problem.optimal_rate * (1 - np.append(0, np.geomspace(1e-9, 0.5, 60)))
    iteration_counts = compute_required_iterations(problem, alphas)
    return float(alphas[iteration_counts.argmin()]), float(iteration_counts.min())


def compute_min_iterations(problem: Problem) -> float:
    """Return the fewest iterations in which any fixed rate converges on `problem`."""
    return find_fastest_rate(problem)[1]
