"""The methods paragraph: the fit, its rows, its standard errors, and how it was validated."""

from linreg.core.formatting import (
    format_iteration_count,
    format_list,
    format_percent,
    format_rounded,
    format_row_count,
    format_row_list,
)
from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.design.spec import ModelSpec
from linreg.evaluation.cross_validation import CrossValidation
from linreg.evaluation.diagnostics.collinearity import describe_redundant_columns
from linreg.model.model import Model
from linreg.model.notes import describe_filling, describe_filter_effect
from linreg.model.uncertainty.summary import COVERAGE_LEVEL, Dependence
from linreg.solvers.registry import SOLVERS

_MAX_LISTED_TERMS = 12


def describe_methods(model: Model, score: CrossValidation | None) -> Text:
    """Return the methods paragraph for `model`, whose cross-validation gave `score` if it has one."""
    return join_sentences(
        [
            _describe_fit(model),
            _describe_search(model.spec),
            describe_row_count(model),
            describe_filters(model),
            describe_missing_rule(model),
            _describe_set_aside_rows(model.spec),
            _describe_dependence(model.uncertainty.dependence),
            describe_standard_errors(model),
            _describe_validation(model, score) if score else None,
            describe_ranges(model),
        ]
    )


def summarise_model_notes(model: Model) -> list[Text]:
    """Return the notes of `model`, with one note for all of its redundant columns if they are many."""
    redundancy_notes = {column.message for column in model.redundant_columns}
    other_notes = [note for note in model.note_messages if note not in redundancy_notes]
    return [*other_notes, *describe_redundant_columns(model)]


def describe_row_count(model: Model) -> Message:
    """Say how many rows of its table `model` was fitted to."""
    training = model.training
    params = {
        "used": training.rows_used,
        "total": format_row_count(training.rows_total),
        "name": training.name,
    }
    if training.rows_used == training.rows_total:
        return Message("All {total} of {name} were used.", **params)
    return Message("Of the {total} of {name}, {used:,} were used.", **params)


def describe_filters(model: Model) -> Text:
    """Say which rows each filter of `model` keeps. The text is empty if it has none."""
    return join_sentences(
        map(describe_filter_effect, model.spec.filters, model.encoder.filtered_counts, strict=True)
    )


def describe_missing_rule(model: Model) -> Message:
    """Say what the fit of `model` did with a row that has a missing value."""
    if filling := describe_filling(model):
        return filling
    if model.spec.missing == "indicator":
        return Message("No input was missing in the rows used.")
    return Message("Any row with a missing value in a column of the model was left out.")


def format_weights(spec: ModelSpec) -> str:
    """Return the weight of a row under `spec`, such as `visits` or `1/dose^2`."""
    if spec.weight_exponent == 1:
        return str(spec.weights)
    return f"1/{spec.weights}^{-spec.weight_exponent:g}".removesuffix("^1")


def describe_standard_errors(model: Model) -> Text:
    """Name the method of the standard errors of `model`, or say why it has none."""
    if model.outcome.is_exact_fit:
        return Message("The fit is exact, so there are no standard errors or p values.")
    return model.inference_description


def describe_ranges(model: Model) -> Text:
    """Name the method of the ranges of `model`, and give their held-out coverage if it was measured."""
    if model.outcome.is_exact_fit:
        return ""
    return join_sentences([model.uncertainty.range_description, describe_coverage(model)])


def describe_coverage(model: Model) -> Message | None:
    """Return the held-out coverage of the ranges of `model`, or None if it was not measured."""
    uncertainty = model.uncertainty
    if model.outcome.is_exact_fit or uncertainty.coverage is None:
        return None
    return Message(
        "The {level} prediction interval covered {coverage} of {rows} that the model had not seen.",
        level=format_percent(COVERAGE_LEVEL),
        coverage=format_percent(uncertainty.coverage),
        rows=format_row_count(uncertainty.coverage_row_count),
    )


def _describe_fit(model: Model) -> Text:
    spec, outcome = model.spec, model.outcome
    params = {
        "target": spec.target_label,
        "terms": format_list([term.description for term in spec.terms], _MAX_LISTED_TERMS),
        "strength": format_rounded(outcome.strength or 0),
    }
    if spec.penalty == "lasso":
        fit = Message(
            "A lasso regression of {target} on {terms} was fitted, with strength {strength} on z-scores.",
            **params,
        )
    elif spec.penalty == "adaptive":
        fit = Message(
            "A ridge regression of {target} on {terms} was fitted, with a penalty adapted to each term and "
            "an overall strength of {strength}.",
            **params,
        )
    elif spec.penalty:
        fit = Message(
            "A ridge regression of {target} on {terms} was fitted, with strength {strength} on z-scores.",
            **params,
        )
    else:
        fit = Message("A linear regression of {target} on {terms} was fitted by least squares.", **params)
    descent = Message(
        "Solver: {solver}, {iterations}.",
        solver=SOLVERS[outcome.solver].label,
        iterations=format_iteration_count(outcome.iterations or 0),
    )
    smearing = Message(
        "Predictions converted back from the log scale are medians; averages use Duan's smearing correction."
    )
    return join_sentences(
        [
            fit,
            Message("Cross-validation chose the strength.")
            if spec.penalty and spec.strength is None
            else None,
            None if spec.intercept else Message("It has no intercept."),
            Message("Rows were weighted by {weights}.", weights=format_weights(spec))
            if spec.weights
            else None,
            descent if outcome.iterations else None,
            smearing if spec.target_transform.is_multiplicative else None,
        ]
    )


def _describe_search(spec: ModelSpec) -> Message | None:
    if not spec.optimism:
        return None
    return Message(
        "An automatic search chose the terms. To allow for this, the error and the intervals were estimated "
        "by repeating the whole search without the test rows."
    )


def _describe_set_aside_rows(spec: ModelSpec) -> Message:
    if not spec.without_rows:
        return Message("No row was removed as an outlier.")
    return Message(
        "The model was deliberately fitted without {rows}.", rows=format_row_list(spec.without_rows)
    )


def _describe_dependence(dependence: Dependence) -> Text:
    match dependence.kind, dependence.column:
        case "time", None:
            treatment = Message("The rows were treated as a series in their own order.")
        case "time", column:
            treatment = Message("The rows were treated as a series ordered by {column}.", column=column)
        case "groups", None:
            treatment = Message("Identical rows were treated as one group.")
        case "groups", column:
            treatment = Message("The rows were treated as grouped by {column}.", column=column)
        case _:
            return Message("The rows were treated as independent.")
    detection = Message("That dependence was detected in the residuals.")
    return join_sentences([treatment, detection if dependence.is_detected else None])


def _describe_validation(model: Model, score: CrossValidation) -> Text:
    match score.scheme:
        case "time":
            question = Message(
                "Prediction error was measured on later rows, by {method}.", method=score.method
            )
        case "groups":
            question = Message(
                "Prediction error was measured on new groups, by {method}.", method=score.method
            )
        case _:
            question = Message(
                "Prediction error was measured on unseen rows, by {method}.", method=score.method
            )
    result = PluralMessage(
        "From {count:,} row, the root mean squared error in {target} is estimated at {error}, "
        "against {baseline} for guessing the average.",
        "From {count:,} rows, the root mean squared error in {target} is estimated at {error}, "
        "against {baseline} for guessing the average.",
        count=score.row_count,
        target=model.spec.target,
        error=format_rounded(score.rmse),
        baseline=format_rounded(score.baseline_rmse),
    )
    return join_sentences([question, result])
