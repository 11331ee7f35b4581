"""A sweep: one descent on one problem, at several learning rates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from linreg.core.display import Displayable
from linreg.core.formatting import format_parenthesized, format_term_name
from linreg.core.messages import Message
from linreg.core.validation import validate_choice
from linreg.solvers.descent import Run, run_descent, validate_rates
from linreg.solvers.problem import Problem
from linreg.solvers.registry import DESCENTS, reject_unknown_options

EXERCISE_RATES = (0.01, 0.03, 0.1, 0.3, 1.0, 1.3)

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult(Displayable):
    """The runs of a sweep.

    Attributes:
        problem: The scaled problem.
        solver: A key of `DESCENTS`.
        runs: A run for each learning rate.
        limit: The rate from which the descent diverges. Without `has_sharp_limit`, that of batch descent.
        settings: The values in effect of the solver's own options.
        stop: The requested stop rule.
        has_sharp_limit: False for a stochastic descent, whose stability depends on the batches.
        step_name: The title of the cost chart's x axis.
    """

    problem: Problem
    solver: str
    runs: tuple[Run, ...]
    limit: float
    settings: Mapping[str, float]
    stop: str | None
    has_sharp_limit: bool
    step_name: Message

    @property
    def best(self) -> Run | None:
        """The first run to converge, else to settle, else the lowest in cost. None if all diverged."""
        stable_runs = [run for run in self.runs if run.status != "diverged"]
        return min(stable_runs, key=_get_rank_key, default=None)

    @property
    def suggested(self) -> float:
        """The optimal fixed rate for batch descent."""
        return self.problem.optimal_rate


def _get_rank_key(run: Run) -> tuple[float, ...]:
    steps = (float("inf") if step is None else step for step in (run.converged_at, run.settled_at))
    return (*steps, run.costs[-1])


def run_sweep(
    problem: Problem,
    solver: str,
    alphas: Sequence[float] | None,
    /,
    iterations: int | None = None,
    stop: str | None = None,
    **options: object,
) -> SweepResult:
    """Run a descent from θ = 0 at each learning rate.

    Args:
        problem: The scaled problem.
        solver: A key of `DESCENTS`.
        alphas: The learning rates. If None, the solver chooses one.
        iterations: The number of steps, or their maximum under a stop rule.
        stop: One of `STOP_RULES`.
        **options: The solver's own options. Any other raises UnknownOptionError.
    """
    descent = DESCENTS[validate_choice("solver", solver, DESCENTS)]
    reject_unknown_options(solver, options, ["iterations", "stop", *descent.option_names])
    method = descent.build_method(problem, None if alphas is None else validate_rates(alphas), **options)
    return SweepResult(
        problem,
        solver,
        run_descent(problem, method, iterations, stop),
        method.limit or problem.stability_limit,
        method.settings,
        stop,
        method.limit is not None,
        method.step_name,
    )


def get_theta_names(sweep: SweepResult) -> list[str]:
    """Render a name such as "θ₁ (area)" for each coefficient of `sweep`."""
    least_squares = sweep.problem.least_squares
    first_index = int(not least_squares.encoder.spec.intercept)
    return [
        str(format_parenthesized(f"θ{str(index).translate(_SUBSCRIPTS)}", format_term_name(name)))
        for index, name in enumerate(least_squares.column_names, first_index)
    ]
