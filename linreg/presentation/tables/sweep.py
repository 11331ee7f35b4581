"""Tables of gradient descent: the runs of a sweep, the iterations of a run, and the effect of scaling."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.core.formatting import MISSING_VALUE_TEXT, format_number, format_rate, format_term_name
from linreg.core.messages import Message, Text
from linreg.presentation.tables.cells import TableColumn, format_numbers, render_columns, render_rows
from linreg.presentation.text.sweep import describe_run
from linreg.solvers.descent import Run
from linreg.solvers.problem import Problem
from linreg.solvers.sweep import SweepResult, get_theta_names

MAX_LISTED_PARAMETERS = 4
_THETA_HEADINGS = frozendict(
    zscore=Message("θ, z-score"), minmax=Message("θ, min-max"), none=Message("θ, no scaling")
)
_ORIGINAL_UNIT_HEADINGS = frozendict(
    zscore=Message("Original units, from z-score"),
    minmax=Message("Original units, from min-max"),
    none=Message("Original units, from no scaling"),
)


def build_sweep_table(sweep: SweepResult) -> pd.DataFrame:
    """Return a row for each run of `sweep`, with the best run marked."""
    best_run = sweep.best
    rows = [
        (_get_rate_label(run, run is best_run), describe_run(sweep, run), format_number(run.costs[-1], 6))
        for run in sweep.runs
    ]
    return render_rows([Message("Rate α"), Message("Outcome"), Message("Final cost")], rows)


def build_verdict_table(sweep: SweepResult) -> pd.DataFrame:
    """Return `build_sweep_table(sweep)` with each run's last θ, in scaled and in original units."""
    problem = sweep.problem
    last_thetas = [None if run.status == "diverged" else run.thetas[-1] for run in sweep.runs]
    coefficients = [
        None if theta is None else problem.to_original_coefficients(theta) for theta in last_thetas
    ]
    columns: list[TableColumn] = [(Message("θ, original units"), map(format_parameters, coefficients))]
    if problem.scaling != "none":
        columns.insert(0, (Message("θ, scaled"), map(format_parameters, last_thetas)))
    return build_sweep_table(sweep).join(render_columns(columns))


def format_parameters(values: FloatArray | None) -> str:
    """List the first `values` of θ. Commas separate them, so they have no thousands separators."""
    if values is None:
        return MISSING_VALUE_TEXT
    texts = [text.replace(",", "") for text in format_numbers(values[:MAX_LISTED_PARAMETERS], 5)]
    return ", ".join(texts + ["…"] * (len(values) > len(texts)))


def _unscale_thetas(problem: Problem, thetas: FloatArray) -> FloatArray:
    """Convert each row of `thetas` to original units, by the formula that a learner would apply."""
    coefficients = thetas / problem.scales
    coefficients[..., 0] -= coefficients @ problem.centres
    return coefficients


def _get_rate_label(run: Run, is_best: bool) -> Text:
    alpha = format_rate(run.alpha)
    if not is_best:
        return alpha
    if run.status in ("converged", "settled"):
        return Message("{alpha} ★ fastest", alpha=alpha)
    return Message("{alpha} ★ closest", alpha=alpha)


def build_iteration_log(sweep: SweepResult, run: Run) -> pd.DataFrame:
    """Return the iterations of `run`, one of the runs of `sweep`, with numeric cells.

    Row k holds θ after k updates, with the cost and the gradient over all rows at that θ. If the
    inputs are scaled, θ in original units follows.
    """
    names, problem = get_theta_names(sweep), sweep.problem
    headings = [*(f"∂J/∂{name}" for name in names), str(Message("Cost")), *names]
    with np.errstate(all="ignore"):
        columns = [problem.compute_gradient(run.thetas), run.costs, run.thetas]
        if problem.scaling != "none":
            columns.append(_unscale_thetas(problem, run.thetas))
            headings += [str(Message("{parameter}, original units", parameter=name)) for name in names]
    values = np.column_stack(columns)
    return pd.DataFrame(values, columns=headings).rename_axis(str(Message("Iteration"))).reset_index()


def build_scaling_comparison_table(problems: Mapping[str, Problem]) -> pd.DataFrame:
    """Return the optimum of each of `problems`, keyed by scaling, as θ and in original units.

    The values of θ differ between scalings. The coefficients in original units are equal.
    """
    names = next(iter(problems.values())).least_squares.column_names
    columns: list[TableColumn] = [(Message("Term"), map(format_term_name, names))]
    for scaling, problem in problems.items():
        columns.append((_THETA_HEADINGS[scaling], format_numbers(problem.optimum, 7)))
    for scaling, problem in problems.items():
        coefficients = _unscale_thetas(problem, problem.optimum)
        columns.append((_ORIGINAL_UNIT_HEADINGS[scaling], format_numbers(coefficients, 7)))
    return render_columns(columns)
