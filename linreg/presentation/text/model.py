"""Messages that describe a model: its specification, verdict, predictions and notes."""

import math
from collections.abc import Sequence

import pandas as pd

from linreg.core.formatting import (
    format_amount,
    format_list,
    format_percent,
    format_rounded,
    format_row_count,
    format_row_list,
    format_with_unit,
)
from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.design.columns import label_terms
from linreg.design.spec import ModelSpec
from linreg.evaluation.assessment import Assessment
from linreg.evaluation.cross_validation import CrossValidation
from linreg.evaluation.diagnostics.finding import Finding, Fix
from linreg.model.model import Model
from linreg.model.notes import describe_filling
from linreg.model.uncertainty.summary import Dependence
from linreg.presentation.text.equation import describe_learned_constants
from linreg.presentation.text.methods import describe_ranges, describe_standard_errors, format_weights

_MAX_PRIMARY_FINDINGS = 3
PENALTY_LABELS = frozendict(
    ridge=Message("ridge"), lasso=Message("lasso"), adaptive=Message("term-by-term ridge")
)


def describe_verdict(assessment: Assessment) -> Text:
    """Return the one-sentence verdict of `assessment`."""
    if assessment.score is None:
        return Message("The prediction error could not be estimated.")
    model = assessment.diagnostic_context.model
    return describe_validation(assessment.score, model.get_unit(model.spec.target))


def describe_verdict_method(assessment: Assessment) -> Text:
    """Return how the verdict of `assessment` was measured, or why there is none."""
    if assessment.score is None:
        return assessment.error_message or ""
    return describe_validation_method(assessment.score, assessment.diagnostic_context.spec)


def describe_validation(score: CrossValidation, unit: str = "") -> Message:
    """Compare the cross-validated error in `score` with its baseline, in the target's `unit`.

    The sentence names the cases that the scheme predicts, and the error counts any rows that were set aside.
    """
    error, baseline_error = (
        format_with_unit(amount, unit, is_difference=True)
        for amount in _format_errors(score.rmse, score.baseline_rmse)
    )
    params = {"error": error, "baseline_error": baseline_error, "column": score.dependence.column}
    if not score.rmse:
        return Message(
            "On rows it has not seen, the model is exactly right; guessing the average is off by about "
            "{baseline_error}.",
            baseline_error=baseline_error,
        )
    match score.dependence:
        case Dependence(kind="time", column=None):
            return Message(
                "On later rows, the model is typically off by about {error}; guessing the average is off by "
                "about {baseline_error}.",
                **params,
            )
        case Dependence(kind="time"):
            return Message(
                "On later dates (by {column}), the model is typically off by about {error}; guessing the "
                "average is off by about {baseline_error}.",
                **params,
            )
        case Dependence(kind="groups", column=None):
            return Message(
                "On rows with no duplicate in its training data, the model is typically off by about "
                "{error}; guessing the average is off by about {baseline_error}.",
                **params,
            )
        case Dependence(kind="groups"):
            return Message(
                "For a new {column}, the model is typically off by about {error}; guessing the average is "
                "off by about {baseline_error}.",
                **params,
            )
    return Message(
        "On rows it has not seen, the model is typically off by about {error}; guessing the average is off "
        "by about {baseline_error}.",
        **params,
    )


def _format_errors(*errors: float) -> list[str]:
    """Round `errors` at the second digit of the smallest, to at most 3 digits, to make them comparable."""
    exponents = {error: math.floor(math.log10(error)) for error in errors if 0 < error < math.inf}
    min_exponent = min(exponents.values(), default=0)
    return [
        format_rounded(error, min(2 + exponents.get(error, min_exponent) - min_exponent, 3))
        for error in errors
    ]


def describe_validation_method(score: CrossValidation, spec: ModelSpec) -> Text:
    """Describe the improvement of `score` on its baseline, and how it was measured for `spec`."""
    return join_sentences([summarise_score(score, spec), describe_scoring(score, spec)])


def summarise_score(score: CrossValidation, spec: ModelSpec) -> Text:
    """Describe the improvement of `score` on its baseline, and any rows that `spec` sets aside."""
    set_aside_note = None
    if score.on_kept_rows:
        set_aside_note = Message(
            "That includes {rows}, which you set aside. If such cases will not occur again, expect an error "
            "of about {error}.",
            rows=format_row_list(spec.without_rows),
            error=format_rounded(score.on_kept_rows.rmse, 2),
        )
    return join_sentences([_describe_improvement(1 - score.rmse / score.baseline_rmse), set_aside_note])


def describe_scoring(score: CrossValidation, spec: ModelSpec) -> Text:
    """Describe the rows and the method with which `score` was measured for `spec`."""
    method = Message(
        "The typical error is the root mean squared error on {rows}, in the units of {target}, measured by "
        "{method}.",
        target=spec.target,
        rows=format_row_count(score.row_count),
        method=score.method,
    )
    unscored_note = PluralMessage(
        "This omits {count:,} row that cannot be predicted from the others, such as the only row of a level.",
        "This omits {count:,} rows that cannot be predicted from the others, such as the only row of a "
        "level.",
        count=score.unscored_row_count,
    )
    if score.scheme == "time":
        unscored_note = PluralMessage(
            "This omits {count:,} row that cannot be predicted from earlier rows, such as one with a new "
            "level.",
            "This omits {count:,} rows that cannot be predicted from earlier rows, such as those with a new "
            "level.",
            count=score.unscored_row_count,
        )
    search_note = Message(
        "The error is corrected for the search, by repeating the search without the test rows."
    )
    return join_sentences(
        [method, search_note if spec.optimism else None, unscored_note if score.unscored_row_count else None]
    )


def _describe_improvement(error_reduction: float) -> Message:
    if error_reduction < -0.005:
        return Message("The model does worse than the guess.")
    if error_reduction < 0.005:
        return Message("The model does no better than the guess.")
    if error_reduction > 0.99:
        return Message("That is over 99% less error.")
    return Message("That is {reduction:.0%} less error.", reduction=error_reduction)


def describe_fix_scores(fix: Fix, finding: Finding) -> Message | None:
    """Compare the cross-validated errors before and after `fix` of `finding`. None if it has no scores."""
    if fix.scores is None:
        return None
    before, after = fix.scores
    if finding.rows and before.on_kept_rows and after.on_kept_rows:
        return Message(
            "Typical error on the other {rows}, when unseen: {kept_before} before, {kept_after} after. On "
            "all rows: {before} before, {after} after.",
            rows=format_row_count(before.on_kept_rows.row_count),
            kept_before=format_rounded(before.on_kept_rows.rmse),
            kept_after=format_rounded(after.on_kept_rows.rmse),
            before=format_rounded(before.rmse),
            after=format_rounded(after.rmse),
        )
    return Message(
        "Typical error on unseen rows: {before} before, {after} after, both on the same {rows}.",
        before=format_rounded(before.rmse),
        after=format_rounded(after.rmse),
        rows=format_row_count(before.row_count),
    )


def describe_leak_warning(findings: Sequence[Finding]) -> Message | None:
    """Return a warning if `findings` report target leakage, which also invalidates cross-validation."""
    columns = [name for finding in findings if finding.code == "leakage" for name in finding.columns]
    if not columns:
        return None
    return Message(
        "Do not rely on this yet: {columns} may give the answer away.", columns=format_list(columns)
    )


def partition_findings(
    findings: Sequence[Finding], max_count: int = _MAX_PRIMARY_FINDINGS
) -> tuple[list[Finding], list[Finding]]:
    """Split `findings`, which are in order of priority, into `max_count` warnings and the others."""
    warnings = [finding for finding in findings if finding.severity == "warning"]
    # A problem that the figures already allow for is less urgent.
    primary = sorted(warnings, key=lambda finding: finding.is_handled)[:max_count]
    return primary, [finding for finding in findings if finding not in primary]


def get_prediction_label(model: Model, average: bool) -> Message:
    """Return the label of a prediction by `model`. For a transformed target, `average` selects the mean."""
    if not model.spec.is_target_transformed:
        return Message("Predicted {target}", target=model.spec.target)
    if average:
        return Message("Average {target}", target=model.spec.target)
    return Message("Typical (median) {target}", target=model.spec.target)


def get_range_label(level: float, average: bool) -> Message:
    """Return the label of the prediction interval at `level`, or with `average` the confidence interval."""
    if average:
        return Message(
            "{level} confidence interval for the average of such cases", level=format_percent(level)
        )
    return Message("{level} prediction interval for one new case", level=format_percent(level))


def describe_prediction(model: Model, result: pd.Series[float], level: float, average: bool) -> Text:
    """Describe `result`, one row of `model.predict(rows, level, average)`, without its note."""
    if math.isnan(result["prediction"]):
        return Message("There is no prediction for this case.")
    value_sentence = Message(
        "{label}: {value}.",
        label=get_prediction_label(model, average),
        value=_format_target_value(model, result["prediction"]),
    )
    return join_sentences([value_sentence, describe_prediction_range(model, result, level, average)])


def describe_prediction_value(model: Model, result: pd.Series[float], average: bool) -> Message:
    """Return a heading with the value in `result`, one row of `model.predict` with the same `average`."""
    return Message(
        "{label}: {value}",
        label=get_prediction_label(model, average),
        value=_format_target_value(model, result["prediction"]),
    )


def describe_prediction_range(model: Model, result: pd.Series[float], level: float, average: bool) -> Message:
    """Describe the interval in `result`, one row of `model.predict(rows, level, average)`."""
    if model.outcome.is_exact_fit:
        return Message("The fit is exact, so there is no interval.")
    params = {
        "label": get_range_label(level, average),
        "low": _format_target_value(model, result["low"]),
        "high": _format_target_value(model, result["high"]),
    }
    if model.has_inference or model.uncertainty.held_out_variance:
        return Message("{label}: {low} to {high}.", **params)
    return Message("{label} (approximate): {low} to {high}.", **params)


def _format_target_value(model: Model, value: float) -> Text:
    return format_with_unit(format_amount(value), model.get_unit(model.spec.target))


def build_equation_notes(model: Model) -> list[Message]:
    """Return the notes that explain the notation in the equation of `model`."""
    date_notes = [
        Message("{name} is measured in days since 1970-01-01.", name=name)
        for name in sorted(model.encoder.date_columns)
    ]
    transforms = [
        item for column in model.columns for factor in column.transforms for item in (factor, factor.root)
    ]
    transforms.append(model.spec.target_transform)
    transforms.sort(key=lambda transform: not transform.is_categorical)
    notation_notes = dict.fromkeys(transform.notation_note for transform in transforms)
    return [*date_notes, *filter(None, notation_notes), *describe_learned_constants(model)]


def describe_spec(spec: ModelSpec, max_terms: int = 12) -> Text:
    """Return a one-line label for `spec` that names up to `max_terms` of its terms."""
    terms = [term.description if label == term.label else label for term, label in label_terms(spec)]
    labels = [Message("{target} from {terms}", target=spec.target_label, terms=format_list(terms, max_terms))]
    if not spec.intercept:
        labels.append(Message("no intercept"))
    if spec.weights:
        labels.append(Message("weighted by {column}", column=format_weights(spec)))
    if spec.robust:
        labels.append(Message("robust standard errors"))
    if spec.penalty:
        labels.append(PENALTY_LABELS[spec.penalty])
    labels += [Message("only where {condition}", condition=item.description) for item in spec.filters]
    if spec.without_rows:
        labels.append(Message("without {rows}", rows=format_row_list(spec.without_rows)))
    return join_sentences(labels, "; ")


def build_fit_notes(model: Model) -> list[Text]:
    """Return the notes on the tables of `model`: its methods, and anything that affects their reading."""
    notes = [*build_table_notes(model), describe_ranges(model)]
    return [note for note in notes if note and note not in model.note_messages]


def build_table_notes(model: Model) -> list[Text]:
    """Return the notes that belong under the coefficients of `model`, with the method of their errors."""
    notes = [
        Message("The fit is exact, so there are no t values, p values or intervals.")
        if model.outcome.is_exact_fit
        else describe_standard_errors(model),
        _describe_penalty(model) if model.spec.penalty else None,
        describe_filling(model),
        None
        if model.spec.intercept
        else Message("With no intercept, R² is uncentred: it cannot be compared with an ordinary R²."),
    ]
    return [note for note in notes if note]


def _describe_penalty(model: Model) -> Message:
    params = {
        "penalty": PENALTY_LABELS[str(model.spec.penalty)],
        "strength": format_rounded(model.outcome.strength or 0),
    }
    if model.spec.strength is None:
        return Message(
            "The {penalty} penalty has strength {strength}, chosen by cross-validation. It deliberately "
            "shrinks the coefficients towards zero.",
            **params,
        )
    return Message(
        "The {penalty} penalty has strength {strength}. It deliberately shrinks the coefficients towards "
        "zero.",
        **params,
    )
