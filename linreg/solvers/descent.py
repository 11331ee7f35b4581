"""The loop and the stop rules that all descents share. The rates advance together, as rows of one matrix."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from linreg.core import limits
from linreg.core.arrays import BoolArray, FloatArray
from linreg.core.errors import LinregError
from linreg.core.messages import Message
from linreg.core.progress import report_progress
from linreg.core.validation import validate_choice, validate_integer, validate_number
from linreg.solvers.problem import TOLERANCE, Problem
from linreg.solvers.stall import StallDetector

# "converged" is within TOLERANCE, for every solver. "settled" is a stochastic run within its cost tolerance.
type Status = Literal["converged", "settled", "unfinished", "diverged"]
# "precise" requires four more digits than "converged". "stalled" stops when the cost no longer decreases.
STOP_RULES = ("converged", "precise", "stalled")

_DEFAULT_MAX_ITERATIONS = 100_000
_MAX_COST_RATIO = 1e12  # relative to the initial cost
_FULL_BATCH_STEP_NAME = Message("Iteration (one step uses all rows)")


@dataclass(frozen=True, eq=False)
class DescentMethod:
    """A descent algorithm, configured for one problem.

    Attributes:
        take_step: Maps (θ, state) to the next pair. θ has a row for each rate, and the first state is None.
        alphas: The learning rates.
        limit: The rate from which the descent diverges. None if only the cost can show divergence.
        settings: The values in effect of the algorithm's own options.
        cost_tolerance: A stochastic descent has settled within this fraction of the minimum cost.
        max_iterations: The iteration cap, if the caller gives no count.
        stall_window_size: The number of steps over which the "stalled" rule averages the cost.
        step_name: The title of the cost chart's x axis.
    """

    take_step: Callable[[FloatArray, Any], tuple[FloatArray, Any]]
    alphas: FloatArray
    limit: float | None
    settings: Mapping[str, float] = field(default_factory=dict)
    cost_tolerance: float = 0.0
    max_iterations: int = _DEFAULT_MAX_ITERATIONS
    stall_window_size: int = 1
    step_name: Message = _FULL_BATCH_STEP_NAME


@dataclass(frozen=True, eq=False)
class Run:
    """The descent at one learning rate. Point k is the state after k updates, so point 0 is θ = 0."""

    alpha: float
    status: Status
    costs: FloatArray
    thetas: FloatArray  # a row for each point, in scaled units
    converged_at: int | None
    settled_at: int | None = None
    has_stalled: bool = False  # ended by stop="stalled", and not by the iteration cap

    @property
    def iterations(self) -> int:
        return len(self.costs) - 1

    def __repr__(self) -> str:
        return f"Run(alpha={self.alpha:g}, status={self.status!r}, iterations={self.iterations})"


def get_max_iterations(
    problem: Problem, rate_count: int = 1, requested: int = _DEFAULT_MAX_ITERATIONS
) -> int:
    """Return the `requested` iteration count, reduced to the limits for `rate_count` rates on `problem`."""
    values_per_step = rate_count * len(problem.optimum)
    return min(requested, limits.STEPS.value // rate_count, limits.PATH_VALUES.value // values_per_step)


def validate_rates(alphas: Sequence[float]) -> FloatArray:
    """Return the learning rates `alphas` as an array, or raise LinregError."""
    if not len(alphas):
        raise LinregError(Message("Choose at least one learning rate."))
    limits.RATES.enforce(len(alphas), Message("Compare fewer at a time."))
    return np.array([validate_number("alpha", alpha, above=0) for alpha in alphas])


def run_descent(
    problem: Problem, method: DescentMethod, iterations: int | None, stop: str | None
) -> tuple[Run, ...]:
    """Run `method` on `problem`, and return a run for each rate.

    Each takes exactly `iterations` steps, or fewer under a `stop` rule. With neither, the rule is "precise".
    """
    rate_count, coefficient_count = len(method.alphas), len(problem.optimum)
    if stop is not None:
        validate_choice("stop", stop, STOP_RULES)
    if iterations is None:
        iterations, stop = get_max_iterations(problem, rate_count, method.max_iterations), stop or "precise"
    iterations = validate_integer("iterations", iterations)
    limits.STEPS.enforce(rate_count * iterations, Message("Use fewer rates or iterations."))
    limits.PATH_VALUES.enforce(
        rate_count * iterations * coefficient_count, Message("Use fewer rates, iterations or inputs.")
    )

    rule = _StopRule(problem, method, stop)
    theta: FloatArray = np.zeros((rate_count, coefficient_count))
    state = None
    theta_blocks, excess_blocks = [theta[None]], [problem.compute_excess_cost(theta)[None]]
    last_steps, is_stopped = np.full(rate_count, iterations), np.zeros(rate_count, dtype=bool)
    step_count = 0
    # Testing the stop rule costs more than one step, so it is tested on blocks of steps.
    with np.errstate(all="ignore"):
        while step_count < last_steps.max():
            block_size = min(max(step_count // 4, 50), 2000, iterations - step_count)
            block = np.empty((block_size, rate_count, coefficient_count))
            for point in block:
                theta, state = method.take_step(theta, state)
                point[...] = theta
            excess = problem.compute_excess_cost(block.reshape(-1, coefficient_count)).reshape(-1, rate_count)
            is_final = rule.detect_stops(excess)
            has_stop = is_final.any(axis=0)
            stop_steps = np.where(has_stop, step_count + 1 + is_final.argmax(axis=0), iterations)
            last_steps = np.minimum(last_steps, stop_steps)
            is_stopped |= has_stop
            theta_blocks.append(block)
            excess_blocks.append(excess)
            step_count += block_size
            report_progress(Message("Running gradient descent"), step_count / iterations)
    thetas, excesses = np.concatenate(theta_blocks), np.concatenate(excess_blocks)
    return tuple(
        rule.build_run(i, thetas[: last_step + 1, i], excesses[: last_step + 1, i], bool(is_stopped[i]))
        for i, last_step in enumerate(last_steps)
    )


class _StopRule:
    """Decides when each run ends, and its status. An "excess" is a cost minus the minimum cost."""

    def __init__(self, problem: Problem, method: DescentMethod, stop: str | None) -> None:
        self.stop, self.method, self.min_cost = stop, method, problem.min_cost
        self.initial_cost = self.min_cost + float(problem.compute_excess_cost(np.zeros(len(problem.optimum))))
        self.converged_excess = problem.compute_excess_at_distance(TOLERANCE)
        self.settled_excess = max(self.converged_excess, method.cost_tolerance * self.min_cost)
        self.precise_excess = max(
            problem.compute_excess_at_distance(TOLERANCE * 1e-4), method.cost_tolerance * self.min_cost / 100
        )
        self.is_unstable = method.alphas >= (np.inf if method.limit is None else method.limit)
        self.stall_detector = StallDetector(method.stall_window_size, self.initial_cost, len(method.alphas))

    def detect_stops(self, excess: FloatArray) -> BoolArray:
        """Return where a run may end. Like `excess`, the result is indexed by step and then by rate."""
        can_diverge = self.is_unstable | (self.method.limit is None)
        has_diverged = ~(excess < _MAX_COST_RATIO * self.initial_cost) & can_diverge
        if self.stop is None:
            return has_diverged
        if self.stop == "stalled":
            is_done = self.stall_detector.detect_stalls(self.min_cost + excess)
        else:
            is_done = excess <= (self.settled_excess if self.stop == "converged" else self.precise_excess)
        # An unstable rate continues, so that its first increase in cost is not mistaken for convergence.
        return has_diverged | (is_done & ~self.is_unstable)

    def build_run(self, index: int, thetas: FloatArray, excess: FloatArray, is_stopped: bool) -> Run:
        alpha, is_finite = float(self.method.alphas[index]), np.isfinite(excess)
        costs = self.min_cost + excess
        has_cost_doubled = self.method.limit is None and not costs[-1] < 2 * self.initial_cost
        if self.is_unstable[index] or has_cost_doubled or not is_finite[-1]:
            return Run(alpha, "diverged", costs[is_finite], thetas[is_finite], None)
        has_stalled = is_stopped and self.stop == "stalled"
        converged_at = _find_entry_index(excess, self.converged_excess)
        if converged_at is not None:
            return Run(alpha, "converged", costs, thetas, converged_at, None, has_stalled)
        settled_at = _find_entry_index(excess, self.settled_excess)
        status: Status = "unfinished" if settled_at is None else "settled"
        return Run(alpha, status, costs, thetas, None, settled_at, has_stalled)


def _find_entry_index(excess: FloatArray, threshold: float) -> int | None:
    """Return the index from which `excess` stays at or below `threshold`, or None if it ends above it."""
    if excess[-1] > threshold:
        return None
    indices_above = np.flatnonzero(excess > threshold)
    return int(indices_above[-1]) + 1 if len(indices_above) else 0
