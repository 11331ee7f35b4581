"""The intermediate values of one gradient descent step, and the results of common mistakes."""

import math
from dataclasses import dataclass, replace

import numpy as np

from linreg.core.arrays import FloatArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_amount, format_list, format_number, format_rate
from linreg.core.messages import Message, Text
from linreg.least_squares.residuals import FittedRows
from linreg.model.effects import Case, build_case_frame, encode_case_list
from linreg.model.fitting import FitContext
from linreg.model.model import Model
from linreg.solvers.descent import Run
from linreg.solvers.sweep import SweepResult, get_theta_names, run_sweep

_MAX_EXAMPLE_ROWS = 5
_UNSCALED_ITERATIONS = 1500


@dataclass(frozen=True, eq=False)
class WorkedStep:
    """One update of θ. The row values are for the first training rows; the gradient is over all rows."""

    theta_names: tuple[str, ...]
    row_numbers: tuple[int, ...]
    scaled_inputs: FloatArray  # a row for each row number, and a column for each parameter
    predictions: FloatArray
    actual_values: FloatArray
    theta: FloatArray  # before the update
    gradient_sum: FloatArray  # the gradient before division by the total weight
    gradient: FloatArray
    update: FloatArray  # subtracted from `theta`


@dataclass(frozen=True)
class Mistake:
    """A common error in a manual calculation, with its result on the user's data."""

    description: Text
    result: Text
    correct_result: Text


def evaluate_first_rows(context: FitContext, model: Model) -> FittedRows:
    """Evaluate `model` on the first rows of the source of `context`."""
    return model.predictor.evaluate_chunk(context.source.read_head(model.spec.columns))


def compute_worked_step(sweep: SweepResult, run: Run, step_index: int, first_rows: FittedRows) -> WorkedStep:
    """Compute the intermediate values of one update.

    Args:
        sweep: A sweep by batch gradient descent.
        run: One of the runs of `sweep`.
        step_index: The index in `run.thetas` of the parameters before the update.
        first_rows: The result of `evaluate_first_rows`.
    """
    problem, theta = sweep.problem, run.thetas[step_index]
    scaled_inputs = first_rows.columns[:, :_MAX_EXAMPLE_ROWS].T @ problem.basis
    gradient = problem.compute_gradient(theta)
    return WorkedStep(
        theta_names=tuple(get_theta_names(sweep)),
        row_numbers=tuple(map(int, first_rows.rows.chunk.row_numbers[:_MAX_EXAMPLE_ROWS])),
        scaled_inputs=scaled_inputs,
        predictions=scaled_inputs @ theta,
        actual_values=first_rows.target[:_MAX_EXAMPLE_ROWS],
        theta=theta,
        gradient_sum=gradient * problem.least_squares.total_weight,
        gradient=gradient,
        update=run.alpha * gradient,
    )


def evaluate_common_mistakes(context: FitContext, model: Model, case: Case, alpha: float) -> list[Mistake]:
    """Compute the result of each common mistake on this data, and the correct result.

    Args:
        context: The context that `model` was fitted in.
        model: The unpenalised least-squares fit.
        case: The input values to predict.
        alpha: The user's learning rate.
    """
    problem, least_squares = context.build_problem("zscore"), context.least_squares
    theta, row_count = problem.optimum, least_squares.row_count
    working_case = encode_case_list(model, [case])[model.kept_indices, 0]
    unscaled_case, scaled_case = (
        working_case @ least_squares.original_to_working,
        working_case @ problem.basis,
    )
    misscaled_case = np.append(scaled_case[:-1], unscaled_case[-1] - problem.centres[-1] / problem.scales[-1])
    correct_prediction = _format_prediction(model, float(scaled_case @ theta))
    unscaled_run = _run_unscaled_descent(context)

    def build_prediction_mistake(description: Message, fitted_value: float) -> Mistake:
        result = _label_prediction(model, _format_prediction(model, fitted_value))
        return Mistake(description, result, correct_prediction)

    return [
        _evaluate_summed_gradient(alpha, row_count),
        _evaluate_population_sd(theta[int(model.spec.intercept) :], row_count),
        build_prediction_mistake(Message("The new case was not scaled at all"), float(unscaled_case @ theta)),
        build_prediction_mistake(
            Message(
                "The new {name} was scaled as x − mean/sd, without the parentheses",
                name=least_squares.column_names[-1],
            ),
            float(misscaled_case @ theta),
        ),
        Mistake(
            Message("The first row was taken for a header"),
            _predict_without_first_row(context, model, case),
            correct_prediction,
        ),
        build_prediction_mistake(
            _describe_unscaled_run(unscaled_run), float(unscaled_case @ unscaled_run.thetas[-1])
        ),
    ]


def _format_prediction(model: Model, fitted_value: float) -> Text:
    prediction = float(model.spec.target_transform.invert(fitted_value))
    return Message("too large to compute") if math.isinf(prediction) else format_amount(prediction)


def _label_prediction(model: Model, prediction: Text) -> Message:
    return Message("{target} = {prediction}", target=model.spec.target, prediction=prediction)


def _evaluate_summed_gradient(alpha: float, row_count: int) -> Mistake:
    return Mistake(
        Message(
            "The gradient was summed instead of averaged. That makes each step {row_count:,} times as "
            "large, or twice that if the factor of 2 is kept",
            row_count=row_count,
        ),
        Message(
            "α = {alpha} acts as {effective_rate}, or {doubled_rate}",
            alpha=format_rate(alpha),
            effective_rate=format_number(alpha * row_count),
            doubled_rate=format_number(2 * alpha * row_count),
        ),
        Message(
            "Use α = {corrected_rate}, or {halved_rate}",
            corrected_rate=format_number(alpha / row_count),
            halved_rate=format_number(alpha / row_count / 2),
        ),
    )


def _evaluate_population_sd(slopes: FloatArray, row_count: int) -> Mistake:
    def format_slopes(factor: float) -> Text:
        return format_list([format_amount(slope * factor) for slope in slopes], 4)

    return Mistake(
        Message(
            "The population standard deviation (÷ m) was used in place of the sample standard deviation (÷ "
            "(m − 1)). The prediction is still right"
        ),
        Message("Slopes on z-scores {slopes}", slopes=format_slopes(math.sqrt(1 - 1 / row_count))),
        format_slopes(1),
    )


def _predict_without_first_row(context: FitContext, model: Model, case: Case) -> Message:
    first_row_numbers = tuple(map(int, evaluate_first_rows(context, model).rows.chunk.row_numbers[:1]))
    try:
        spec = replace(model.spec, without_rows=model.spec.without_rows + first_row_numbers)
        refitted_model = FitContext.create(context.source, spec).build_model()
    except LinregError:
        return Message("Too few rows to fit")
    prediction = refitted_model.predict(build_case_frame(model, [case]))["prediction"].iloc[0]
    return _label_prediction(model, format_amount(prediction))


def _run_unscaled_descent(context: FitContext) -> Run:
    """Run gradient descent without scaling, at the largest power of ten up to half the stability limit."""
    problem = context.build_problem("none")
    alpha = 10.0 ** math.floor(math.log10(problem.stability_limit / 2))
    return run_sweep(problem, "gd", [alpha], iterations=_UNSCALED_ITERATIONS).runs[0]


def _describe_unscaled_run(run: Run) -> Message:
    params = {"alpha": format_rate(run.alpha), "count": _UNSCALED_ITERATIONS}
    match run.status:
        case "converged":
            return Message(
                "No scaling, α = {alpha}, and stopped after {count:,} iterations: converged",
                **params,
            )
        case "settled":
            return Message(
                "No scaling, α = {alpha}, and stopped after {count:,} iterations: settled",
                **params,
            )
        case "unfinished":
            return Message(
                "No scaling, α = {alpha}, and stopped after {count:,} iterations: unfinished",
                **params,
            )
        case "diverged":
            return Message(
                "No scaling, α = {alpha}, and stopped after {count:,} iterations: diverged",
                **params,
            )
