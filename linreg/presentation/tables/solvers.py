"""The tables that compare solvers on one problem, and their captions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from linreg.core.formatting import (
    MISSING_VALUE_TEXT,
    format_amount,
    format_list,
    format_rate,
    format_rounded,
    format_term_name,
)
from linreg.core.messages import Message, PluralMessage, Text
from linreg.model.effects import Case, encode_case_list
from linreg.model.fitting import FitContext, build_comparison_frame
from linreg.model.model import Model
from linreg.presentation.tables.cells import TableColumn, format_numbers, render_columns
from linreg.solvers.registry import SOLVERS
from linreg.solvers.solution import SolverResult

SOLVER_TABLE_LEGEND = Message(
    "Distance is how far a solver's fitted values are from the exact ones, as a share of the target's "
    "standard deviation. A solver has converged when its distance is below 0.000001. Mini-batch descent "
    "never stops moving, so it counts as agreeing once it has settled within 0.1% of the lowest cost. Each "
    "time includes one pass over the rows, which all solvers share."
)
_AGREEMENT_LABELS = frozendict(
    converged=Message("Yes"),
    settled=Message("Yes: settled near the answer"),
    unfinished=Message("No: unfinished"),
    diverged=Message("No: diverged"),
)


def build_solver_table(context: FitContext, results: Sequence[SolverResult]) -> pd.DataFrame:
    """Return a row for each of `results`. Each time includes the completed pass of `context`."""
    comparison = build_comparison_frame(context, results)
    iteration_counts = [
        f"{result.run.iterations:,}" if result.run else MISSING_VALUE_TEXT for result in results
    ]
    durations = [
        Message("{milliseconds} ms", milliseconds=format_rounded(1000 * seconds, 2))
        for seconds in comparison["seconds"]
    ]
    return render_columns(
        [
            (Message("Solver"), map(_get_solver_label, results)),
            (Message("Agrees"), [_AGREEMENT_LABELS[result.status] for result in results]),
            (Message("Iterations"), iteration_counts),
            (Message("Time"), durations),
            (Message("Cost J"), format_numbers(comparison["cost"], 7)),
            (Message("Distance"), format_numbers(comparison["distance"], 2)),
        ]
    )


def _get_solver_label(result: SolverResult) -> Text:
    label = SOLVERS[result.solver].label
    if result.run is None:
        return label
    return Message("{solver}, α = {alpha}", solver=label, alpha=format_rate(float(f"{result.run.alpha:.5g}")))


def format_solver_predictions(
    model: Model, results: Sequence[SolverResult], case: Case, average: bool
) -> list[str]:
    """Return a rendered table cell with each solver's prediction.

    Args:
        model: The unpenalised least-squares fit.
        results: The solvers' results for the same problem.
        case: The input values.
        average: For a transformed target, predict the mean instead of the median.
    """
    with np.errstate(all="ignore"):  # the log of an excluded input may be undefined
        encoded_case = encode_case_list(model, [case])[model.kept_indices, 0]

    def format_prediction(result: SolverResult) -> Text:
        if result.status == "diverged":
            return Message("None: it diverged")
        fitted_value = float(result.problem.to_working_coefficients(result.theta) @ encoded_case)
        prediction = float(model.spec.target_transform.invert(fitted_value))
        value = format_amount(prediction * (model.outcome.smearing_factor if average else 1))
        if result.status == "settled":
            return Message("{value} (settled near the answer)", value=value)
        return Message("{value} (unfinished)", value=value) if result.status == "unfinished" else value

    return [str(format_prediction(result)) for result in results]


def describe_solver_agreement(results: Sequence[SolverResult]) -> Message:
    """Name the solvers in `results` that disagree with the normal equations, or state that none does."""
    labels = [SOLVERS[result.solver].label for result in results if not result.agrees]
    if not labels:
        return Message("All {solver_count} solvers agree.", solver_count=len(results))
    return PluralMessage(
        "{solvers} does not agree with the normal equations yet.",
        "{solvers} do not agree with the normal equations yet.",
        count=len(labels),
        solvers=format_list(labels),
    )


def build_solver_coefficient_table(
    results: Sequence[SolverResult], true_coefficients: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Return a column of coefficients for each of `results`, after one for `true_coefficients` if given."""
    names = results[0].problem.least_squares.column_names
    columns: list[TableColumn] = [(Message("Term"), map(format_term_name, names))]
    if true_coefficients:
        columns.append((Message("True"), format_numbers(map(true_coefficients.get, names), 8)))
    for result in results:
        cells = (
            [MISSING_VALUE_TEXT] * len(names)
            if result.status == "diverged"
            else format_numbers(result.problem.to_original_coefficients(result.theta), 8)
        )
        columns.append((SOLVERS[result.solver].label, cells))
    return render_columns(columns)
