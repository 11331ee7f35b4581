"""Descent with momentum (the heavy ball): v ← βv + ∇J(θ), then θ ← θ − αv."""

import math

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.validation import validate_number
from linreg.solvers.descent import DescentMethod
from linreg.solvers.problem import Problem


def build_momentum_descent(
    problem: Problem, alphas: FloatArray | None, *, beta: float | None = None
) -> DescentMethod:
    """Configure the descent on `problem` with rates `alphas` and momentum `beta`. None selects a default."""
    if beta is None:
        # At α = 1/λmax, this β critically damps the direction of the smallest eigenvalue.
        beta = min((1 - math.sqrt(problem.min_eigenvalue / problem.max_eigenvalue)) ** 2, 0.9999)
    momentum = validate_number("beta", beta, minimum=0, below=1)
    if alphas is None:
        alphas = np.array([1 / problem.max_eigenvalue])
    rates = alphas[:, None]

    def take_step(theta: FloatArray, velocity: FloatArray | None) -> tuple[FloatArray, FloatArray]:
        gradient = problem.compute_gradient(theta)
        velocity = gradient if velocity is None else momentum * velocity + gradient
        return theta - rates * velocity, velocity

    # An oscillation of the cost shrinks by β at each step, so by about e¹⁰ over this window.
    window_size = round(10 / (1 - momentum))
    return DescentMethod(
        take_step,
        alphas,
        (1 + momentum) * problem.stability_limit,
        {"beta": momentum},
        stall_window_size=window_size,
    )
