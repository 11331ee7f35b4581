"""The search for settings with which a descent reaches the exact solution, within the server's limits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from linreg.core import limits
from linreg.experiment.experiment import TrainingSettings
from linreg.solvers.descent import get_max_iterations
from linreg.solvers.gd import compute_required_iterations, find_fastest_rate
from linreg.solvers.problem import Problem
from linreg.solvers.registry import DESCENTS
from linreg.solvers.sgd import compute_noiseless_excess, compute_settled_excess
from linreg.solvers.solution import SolverResult, run_solver

_MIN_ITERATIONS = 100
# Critically damped momentum needs at least this many iterations per square root of the condition number.
_MIN_MOMENTUM_ITERATIONS = 5
# A mini-batch run may fail whatever its length, so its attempts are bounded in steps and in values read.
_MAX_BATCH_STEPS, _MAX_BATCH_VALUES = 200_000, 1_000_000_000


@dataclass(frozen=True, eq=False)
class TunedDescent:
    """The `settings`, with one rate, that give `result`, which agrees with the exact solution."""

    settings: TrainingSettings
    result: SolverResult


def get_iteration_limit(problem: Problem) -> int:
    """Return the most iterations that the server allows for one rate on `problem`."""
    return get_max_iterations(problem, requested=limits.STEPS.value)


def build_default_settings(problem: Problem, solver: str, batch_size: int | None = None) -> TrainingSettings:
    """Return settings with the default rate of the descent `solver` on `problem` and any `batch_size`."""
    options = {"batch_size": batch_size} if batch_size else {}
    rate = DESCENTS[solver].build_method(problem, None, **options).alphas[0]
    alpha = float(f"{0.99 * rate:.3g}")  # rounding up could cross the stability limit
    return TrainingSettings(solver, (alpha,), scaling=problem.scaling, batch_size=batch_size)


def tune_descent(problem: Problem, solver: str) -> TunedDescent | None:
    """Return the first candidate settings with which `solver` solves `problem` in an actual run, or None."""
    for settings in _CANDIDATE_GENERATORS.get(solver, _iterate_default_candidates)(problem, solver):
        result = run_solver(problem, solver, alpha=settings.alphas[0], **settings.get_solver_options())
        if result.run and result.agrees:
            # The stop rule ended the run here, so the same count without it ends at the same θ.
            iterations = max(result.run.iterations, _MIN_ITERATIONS)
            stop = (
                settings.stop if result.status == "settled" and iterations > result.run.iterations else None
            )
            return TunedDescent(replace(settings, iterations=iterations, stop=stop), result)
    return None


def _iterate_default_candidates(problem: Problem, solver: str) -> Iterator[TrainingSettings]:
    yield replace(
        build_default_settings(problem, solver), iterations=get_max_iterations(problem), stop="precise"
    )


def _iterate_batch_candidates(problem: Problem, solver: str) -> Iterator[TrainingSettings]:
    """The iteration count has a formula, so there is a candidate if and only if some rate converges."""
    (fastest_rate, min_iterations), limit = find_fastest_rate(problem), get_iteration_limit(problem)
    if min_iterations > limit:
        return
    rates = np.array([float(f"{fastest_rate:.{digits}g}") for digits in range(3, 18)])
    counts = compute_required_iterations(problem, rates)
    index = int(np.argmax(counts <= min(1.1 * min_iterations + 1, limit)))  # the fewest digits that will do
    iterations = min(max(math.ceil(counts[index] * 1.01 / 100) * 100, _MIN_ITERATIONS), limit)
    yield TrainingSettings(solver, (float(rates[index]),), iterations, problem.scaling)


def _iterate_momentum_candidates(problem: Problem, solver: str) -> Iterator[TrainingSettings]:
    root_ratio, limit = (
        math.sqrt(problem.min_eigenvalue / problem.max_eigenvalue),
        get_iteration_limit(problem),
    )
    if root_ratio * limit < _MIN_MOMENTUM_ITERATIONS:
        return
    # The default β is capped, which is too little for the narrowest valleys.
    beta = (1 - root_ratio) ** 2
    is_capped = beta > DESCENTS[solver].build_method(problem, None).settings["beta"] + 1e-12
    settings = build_default_settings(problem, solver)
    yield replace(settings, iterations=limit, stop="precise", beta=beta if is_capped else None)


def _iterate_minibatch_candidates(problem: Problem, solver: str) -> Iterator[TrainingSettings]:
    """Try the default batches, then larger and so less noisy ones, and last a batch of every row."""
    row_count = problem.least_squares.row_count
    for batch_size in (None, min(row_count // 2, limits.BATCH_ROWS.shared) or 1):
        settings = build_default_settings(problem, solver, batch_size)
        method = DESCENTS[solver].build_method(problem, None, batch_size=batch_size)
        values_per_step = int(method.settings["batch_size"]) * len(problem.optimum)
        max_steps = min(_MAX_BATCH_STEPS, _MAX_BATCH_VALUES // values_per_step)
        iterations = get_max_iterations(problem, requested=max_steps if batch_size else method.max_iterations)
        excess = compute_noiseless_excess(problem, settings.alphas[0], method.settings["decay"], iterations)
        if excess < compute_settled_excess(problem):
            yield replace(settings, iterations=iterations, stop="converged")
    for settings in (
        _iterate_batch_candidates(problem, solver) if row_count <= limits.BATCH_ROWS.value else ()
    ):
        if settings.iterations <= min(
            _MAX_BATCH_STEPS, _MAX_BATCH_VALUES // (row_count * len(problem.optimum))
        ):
            yield replace(settings, batch_size=row_count, decay=0.0)


_CANDIDATE_GENERATORS = frozendict(
    gd=_iterate_batch_candidates, momentum=_iterate_momentum_candidates, sgd=_iterate_minibatch_candidates
)
