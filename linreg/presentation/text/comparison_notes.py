"""The sentences around the tables of a comparison of models."""

import math
from collections.abc import Callable, Iterator

from linreg.core.formatting import format_list, format_percent, format_rounded
from linreg.core.messages import Message, Text, join_sentences
from linreg.evaluation.comparison.models import ComparedModel, ModelComparison
from linreg.evaluation.comparison.nesting import has_same_response
from linreg.evaluation.diagnostics.collinearity import describe_redundant_columns
from linreg.model.model import Model
from linreg.presentation.text.methods import (
    describe_filters,
    describe_missing_rule,
    describe_row_count,
    describe_standard_errors,
)
from linreg.presentation.text.pins import describe_differences, get_model_label

_SIGNIFICANCE_LEVEL = 0.05
_MAX_BASELINES = 50


def describe_comparison_result(comparison: ModelComparison) -> Text:
    """Return the headline of `comparison`: its last model's R², and how that differs from the one before."""
    entry, index = comparison[-1], len(comparison) - 1
    params: dict[str, Text] = {
        "target": entry.model.spec.target_label,
        "share": format_percent(entry.metrics.r_squared),
    }
    if not index:
        return Message("The model accounts for {share} of the variation in {target}.", **params)
    params |= {"model": get_model_label(index), "previous": get_model_label(index - 1)}
    if math.isnan(entry.r_squared_change):
        return Message("{model} accounts for {share} of the variation in {target}.", **params)
    return Message(
        "{model} accounts for {share} of the variation in {target}, against {previous_share} for {previous}.",
        previous_share=format_percent(comparison[-2].metrics.r_squared),
        **params,
    )


def describe_last_test(comparison: ModelComparison) -> Message | None:
    """Say whether the last two models of `comparison` differ by more than chance, if that was tested."""
    test = comparison[-1].block_test
    if test is None or math.isnan(test.p):
        return None
    p_value = "p < 0.001" if test.p < 0.001 else f"p = {format_rounded(test.p, 2)}"
    if test.p < _SIGNIFICANCE_LEVEL:
        return Message("The difference is larger than chance would explain ({p_value}).", p_value=p_value)
    return Message("Chance could explain the difference ({p_value}).", p_value=p_value)


def describe_compared_models(comparison: ModelComparison) -> list[Message]:
    """Return a sentence that names and describes each model of `comparison`."""
    return [
        Message("{model}: {description}.", model=get_model_label(index), description=description)
        for index, description in enumerate(describe_differences([entry.model.spec for entry in comparison]))
    ]


def build_comparison_notes(comparison: ModelComparison, stars: bool, standardised: bool) -> list[Text]:
    """Return the notes of `build_regression_table(comparison, stars, standardised)`."""
    has_errors = any(entry.error_method != "none" for entry in comparison)
    legend = [
        Message("Standard errors are in parentheses.") if has_errors else None,
        Message("Standardised coefficients are in square brackets.") if standardised else None,
        "* p < 0.05, ** p < 0.01, *** p < 0.001." if stars and has_errors else None,
    ]
    notes: list[Text] = [
        join_sentences(legend),
        _describe_common_rows(comparison),
        *_iterate_model_notes(comparison, describe_filters),
        *_iterate_model_notes(comparison, describe_missing_rule),
        *_iterate_model_notes(comparison, describe_standard_errors),
        *_iterate_model_notes(comparison, _describe_baselines),
        *_iterate_model_notes(comparison, lambda model: join_sentences(describe_redundant_columns(model))),
        *_iterate_model_notes(comparison, _describe_r_squared),
        *_iterate_test_notes(comparison),
    ]
    return [note for note in notes if note]


def build_anova_notes(comparison: ModelComparison) -> list[Text]:
    """Return the notes of `build_anova_table(comparison)`."""

    def describe_f(model: Model) -> Text | None:
        if model.spec.penalty or model.status == "unfinished":
            return Message("There is no analysis of variance, because this is not a least-squares fit.")
        if not model.has_inference or model.outcome.is_exact_fit:
            return describe_standard_errors(model)
        if model.uncertainty.error_method == "classical":
            return None
        wald_note = Message("F is a Wald statistic, not a ratio of mean squares.")
        return join_sentences([model.inference_description, wald_note])

    def describe_sums(model: Model) -> Text:
        return join_sentences(
            [
                Message("Sums of squares are weighted.") if model.spec.weights else None,
                None if model.spec.intercept else Message("With no intercept, the total is measured from 0."),
            ]
        )

    return [*_iterate_model_notes(comparison, describe_f), *_iterate_model_notes(comparison, describe_sums)]


def _iterate_model_notes(
    comparison: ModelComparison, describe: Callable[[Model], Text | None]
) -> Iterator[Text]:
    """Yield each distinct note once, after the models that it applies to unless it applies to all."""
    labels_by_note: dict[Text, list[Message]] = {}
    for index, entry in enumerate(comparison):
        if note := describe(entry.model):
            labels_by_note.setdefault(note, []).append(get_model_label(index))
    for note, labels in labels_by_note.items():
        is_shared = len(labels) == len(comparison)
        yield note if is_shared else Message("{models}: {note}", models=format_list(labels), note=note)


def _describe_common_rows(comparison: ModelComparison) -> Text:
    first_model = comparison[0].model
    refit_notes = [
        Message(
            "Fitted by itself, {model} would use {count:,}.",
            model=get_model_label(index),
            count=entry.own_row_count,
        )
        for index, entry in enumerate(comparison)
        if entry.own_row_count > first_model.training.rows_used
    ]
    same_rows = Message("All models have the same rows.") if len(comparison) > 1 else None
    return join_sentences([describe_row_count(first_model), same_rows, *refit_notes])


def _describe_baselines(model: Model) -> Message | None:
    column_names = {column.name for column in model.encoder.columns}
    baselines = [
        baseline
        for name, levels in model.encoder.levels.items()
        if (baseline := f"{name}[{levels[0]}]") not in column_names
    ]
    return (
        Message("Baseline levels: {levels}.", levels=format_list(baselines, _MAX_BASELINES))
        if baselines
        else None
    )


def _describe_r_squared(model: Model) -> Text:
    spec = model.spec
    scale_note = Message(
        "R² is that of {scale}, and RMSE is in the units of {target}.",
        scale=spec.target_label,
        target=spec.target,
    )
    uncentred_note = Message("With no intercept, R² is uncentred: it cannot be compared with an ordinary R².")
    return join_sentences(
        [scale_note if spec.is_target_transformed else None, None if spec.intercept else uncentred_note]
    )


def _iterate_test_notes(comparison: ModelComparison) -> Iterator[Message]:
    if any(entry.block_test for entry in comparison):
        yield Message(
            "Each change is from the previous model. Its F test uses the standard errors of the larger model."
        )
    for index, entry in enumerate(comparison[1:], 1):
        if reason := _describe_absent_test(comparison[index - 1], entry):
            yield Message(
                "{model} has no test against {previous}: {reason}.",
                model=get_model_label(index),
                previous=get_model_label(index - 1),
                reason=reason,
            )


def _describe_absent_test(previous: ComparedModel, entry: ComparedModel) -> Message | None:
    if entry.block_test:
        if previous.model.outcome.is_exact_fit or entry.model.outcome.is_exact_fit:
            return Message("an exact fit leaves no error to test against")
        is_withheld = math.isnan(entry.block_test.p)
        return Message("the standard errors do not allow a valid one") if is_withheld else None
    if previous.model.spec.penalty or entry.model.spec.penalty:
        return Message("an F test does not apply to a penalised fit")
    if not has_same_response(previous.model, entry.model):
        return Message("their targets or weights differ")
    return Message("neither extends the other")
