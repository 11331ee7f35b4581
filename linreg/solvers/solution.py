"""Run one solver, and report its distance from the exact solution and the reason for any disagreement."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_number, format_rounded
from linreg.core.messages import Message, Text, join_sentences
from linreg.core.validation import validate_choice
from linreg.solvers.descent import Run, Status
from linreg.solvers.gd import compute_min_iterations, compute_required_iterations
from linreg.solvers.problem import TOLERANCE, Problem
from linreg.solvers.registry import COMMON_DESCENT_OPTIONS, SOLVERS, DirectSolver, reject_unknown_options
from linreg.solvers.sgd import compute_noiseless_excess, compute_settled_excess
from linreg.solvers.sweep import SweepResult, run_sweep

# If the best rate needs more than this, the reason given is the problem's conditioning.
_MAX_PRACTICAL_ITERATIONS = 100_000


@dataclass(frozen=True, eq=False)
class SolverResult:
    """The `theta` that `solver` computed for `problem`, in scaled units."""

    problem: Problem
    solver: str
    theta: FloatArray
    status: Status
    seconds: float
    sweep: SweepResult | None = None  # for a descent, a sweep of one rate

    @property
    def run(self) -> Run | None:
        return self.sweep.runs[0] if self.sweep else None

    @property
    def cost(self) -> float:
        if self.status == "diverged":
            return np.nan
        return self.problem.min_cost + float(self.problem.compute_excess_cost(self.theta))

    @property
    def distance(self) -> float:
        return np.nan if self.status == "diverged" else self.problem.compute_distance(self.theta)

    @property
    def agrees(self) -> bool:
        """Whether `theta` matches the exact solution, within the solver's tolerance."""
        return self.status in ("converged", "settled")

    @property
    def reason(self) -> Text:
        """Why `theta` does not match the exact solution, or "" if it does."""
        if self.agrees:
            return ""
        if self.sweep is None:
            return _describe_precision_loss(self.problem)
        describe_run = describe_divergence if self.status == "diverged" else _describe_unfinished_run
        return describe_run(self.sweep, self.sweep.runs[0])


def run_solver(problem: Problem, solver: str, /, **options: object) -> SolverResult:
    """Solve `problem` with one solver.

    Args:
        problem: The scaled problem.
        solver: A key of `SOLVERS`.
        **options: For a descent, `alpha`, `iterations`, `stop` and its own options. None means the default.

    Raises:
        UnknownOptionError: The solver does not take one of `options`.
    """
    definition = SOLVERS[validate_choice("solver", solver, SOLVERS)]
    arguments: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    start_time = time.perf_counter()
    if isinstance(definition, DirectSolver):
        reject_unknown_options(solver, arguments, [])
        theta = definition.solve(problem)
        status: Status = "converged" if problem.compute_distance(theta) <= TOLERANCE else "unfinished"
        return SolverResult(problem, solver, theta, status, time.perf_counter() - start_time)
    reject_unknown_options(solver, arguments, [*COMMON_DESCENT_OPTIONS, *definition.option_names])
    alphas = [arguments.pop("alpha")] if "alpha" in arguments else None
    sweep = run_sweep(problem, solver, alphas, **arguments)
    run = sweep.runs[0]
    return SolverResult(problem, solver, run.thetas[-1], run.status, time.perf_counter() - start_time, sweep)


def _format_step_count(step_count: float) -> Text:
    """Format a predicted `step_count`, which may be infinite. From one million, it is rounded."""
    if not np.isfinite(step_count):
        return Message("infinitely many")
    if step_count < 1e6:
        return f"{step_count:,.0f}"
    return Message("about {number}", number=format_rounded(step_count))


def describe_divergence(sweep: SweepResult, run: Run) -> Message:
    """Explain why `run`, one of the runs of `sweep`, diverged."""
    params = {"alpha": format_number(run.alpha, 6), "limit": format_number(sweep.limit, 6)}
    if not sweep.has_sharp_limit:
        return Message(
            "Rate too high: at α = {alpha} the cost climbed. Batches need a rate well below {limit}.",
            **params,
        )
    if sweep.problem.scaling == "none":
        return Message(
            "Rate too high: α = {alpha} is not below the limit of {limit} for this data without scaling, so "
            "each step overshoots further.",
            **params,
        )
    return Message(
        "Rate too high: α = {alpha} is not below the limit of {limit} for this data, so each step overshoots "
        "further.",
        **params,
    )


def describe_decay_stall(sweep: SweepResult, run: Run) -> Message | None:
    """Name the decay if it is what keeps `run`, an unfinished run of `sweep`, from the answer.

    It is if the shrinking rate explains most of the remaining excess cost, which a fixed rate would remove.
    """
    problem, decay = sweep.problem, sweep.settings.get("decay")
    if not decay:
        return None
    decayed_excess = compute_noiseless_excess(problem, run.alpha, decay, run.iterations)
    # Above the stability limit, only the decay makes the run stable, so a lower fixed rate is compared.
    fixed_excess = compute_noiseless_excess(problem, min(run.alpha, sweep.suggested), 0, run.iterations)
    if not decayed_excess > max(
        compute_settled_excess(problem), 3 * fixed_excess, (run.costs[-1] - problem.min_cost) / 2
    ):
        return None
    return Message(
        "Stalled by the decay of {decay}, which has shrunk the rate to {rate}. Try a smaller decay.",
        decay=format_rounded(decay),
        rate=format_rounded(run.alpha / (1 + decay * run.iterations), 2),
    )


def _describe_precision_loss(problem: Problem) -> Message:
    if problem.scaling == "none":
        return Message(
            "No scaling: this method loses precision when the columns differ so much in size. The normal "
            "equations are solved with extra precision, and are not affected."
        )
    return Message(
        "This method loses precision when the inputs are so strongly correlated. The normal equations are "
        "solved with extra precision, and are not affected."
    )


def _describe_unfinished_run(sweep: SweepResult, run: Run) -> Text:
    if decay_stall := describe_decay_stall(sweep, run):
        return decay_stall
    problem = sweep.problem
    min_iterations = compute_min_iterations(problem)
    # Momentum needs about the square root of that count, so on scaled inputs the count does not explain it.
    is_count_relevant = sweep.solver != "momentum" or problem.scaling == "none"
    if min_iterations > _MAX_PRACTICAL_ITERATIONS and is_count_relevant:
        params = {"required": _format_step_count(min_iterations), "iterations": run.iterations}
        if problem.scaling == "none":
            return Message(
                "No scaling: on the raw inputs even the best rate needs {required} iterations of plain "
                "gradient descent, and it stopped after {iterations:,}.",
                **params,
            )
        return Message(
            "The inputs move together so closely that even the best rate needs {required} iterations of "
            "plain gradient descent, and it stopped after {iterations:,}.",
            **params,
        )
    if run.has_stalled:
        return Message(
            "Stalled: the cost had stopped falling by iteration {iterations:,}, short of the answer. Try "
            "another rate or another stop rule.",
            iterations=run.iterations,
        )
    if sweep.solver == "gd":
        return Message(
            "Too few iterations: α = {alpha} needs {required}, and it stopped after {iterations:,}.",
            alpha=format_number(run.alpha),
            required=_format_step_count(compute_required_iterations(problem, np.array([run.alpha]))[0]),
            iterations=run.iterations,
        )
    message = Message(
        "Too few iterations: it stopped after {iterations:,}, short of the answer.", iterations=run.iterations
    )
    if sweep.has_sharp_limit:
        return message
    return join_sentences([message, Message("Random batches keep it moving until its steps shrink.")])
