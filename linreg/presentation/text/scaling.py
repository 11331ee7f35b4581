"""Messages for the comparison of scalings, and for refits on synthetic data."""

import pandas as pd

from linreg.core.formatting import format_number, format_percent, format_rounded
from linreg.core.messages import Message, Text, join_sentences
from linreg.presentation.text.sweep import format_required_iterations
from linreg.solvers.gd import compute_min_iterations
from linreg.solvers.problem import Problem


def describe_scaling(problem: Problem) -> Message:
    """Describe the stability limit of `problem`, and the iteration count at its optimal rate."""
    return Message(
        "Stable below α = {limit}. At its best rate it needs {iterations}.",
        limit=format_number(problem.stability_limit, 5),
        iterations=format_required_iterations(compute_min_iterations(problem)),
    )


def describe_minmax_value(problem: Problem, column_index: int, value: float) -> Text:
    """Show how `problem`, which must be min-max scaled, scales a new `value` of column `column_index`."""
    minimum, span = problem.centres[column_index], problem.scales[column_index]
    scaled_value = (value - minimum) / span
    params = {
        "value": format_number(value, 6),
        "minimum": format_number(minimum, 6),
        "span": format_number(span, 6),
        "scaled_value": format_number(scaled_value),
    }
    if 0 <= scaled_value <= 1:
        calculation = Message(
            "A new value of {value} becomes ({value} − {minimum}) ÷ {span} = {scaled_value}, which is inside "
            "0 to 1.",
            **params,
        )
    else:
        calculation = Message(
            "A new value of {value} becomes ({value} − {minimum}) ÷ {span} = {scaled_value}, which is "
            "outside 0 to 1. The model has no data there, so its prediction is an extrapolation.",
            **params,
        )
    name = problem.least_squares.column_names[column_index]
    definition = Message("Min-max maps the training values of {name} onto 0 to 1.", name=name)
    return join_sentences([definition, calculation])


def describe_coverage(draws: pd.DataFrame, name: str, level: float) -> Message:
    """Describe the coverage at `level` in `draws`, the rows of `simulate_refits` for the term `name`."""
    return Message(
        "In {covered_count} of {draw_count} new samples, the {level} confidence interval for {name} covered "
        "the true value. The estimates have a standard deviation of {sd}.",
        covered_count=int(draws["covers"].sum()),
        draw_count=len(draws),
        level=format_percent(level),
        name=name,
        sd=format_rounded(round(float(draws["estimate"].std()), 12)),
    )
