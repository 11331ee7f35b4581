"""Sentences about the result of a search."""

import math

from linreg.core.formatting import format_list, format_percent, format_rounded, format_with_unit
from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.evaluation.cross_validation import CrossValidation
from linreg.evaluation.search.result import SearchResult

_MAX_UNEXPLAINED_DIFFERENCE = 0.05


def describe_search_outcome(result: SearchResult) -> Message:
    """Return the one-sentence answer of `result`."""
    if not result.steps:
        return Message("The search found no model that is reliably better.")
    return Message(
        "The search found a model with {gain} less error: about {error} instead of {initial_error}.",
        gain=format_percent(min(result.gain, 0.99), 2),
        error=_format_error(result, result.rmse),
        initial_error=_format_error(result, result.initial_rmse),
    )


def describe_initial_error(result: SearchResult, verdict: CrossValidation) -> Message | None:
    """Explain why the initial error of `result` is not that in `verdict`, if they clearly differ."""
    verdict = verdict.on_kept_rows or verdict
    if math.isclose(result.initial_rmse, verdict.rmse, rel_tol=_MAX_UNEXPLAINED_DIFFERENCE):
        return None
    errors = {
        "initial_error": _format_error(result, result.initial_rmse),
        "verdict_error": _format_error(result, verdict.rmse),
    }
    if result.leaking_inputs:
        return Message(
            "The current model's error is {initial_error} here, not {verdict_error}, without the inputs "
            "that leak.",
            **errors,
        )
    if verdict.unscored_row_count:
        return Message(
            "The current model's error is {initial_error} here, not {verdict_error}, because this test also "
            "counts rows that the estimate above omits, and fits on fewer rows.",
            **errors,
        )
    return Message(
        "The current model's error is {initial_error} here, not {verdict_error}, because this test leaves "
        "out other rows, and more at a time.",
        **errors,
    )


def describe_selected_error(result: SearchResult, rmse: float) -> Message:
    """State the `rmse` of the model that has only some of the steps of `result`."""
    return Message("With the selected steps, the error is about {error}.", error=_format_error(result, rmse))


def describe_search_method(result: SearchResult) -> Text:
    """Return what `result` tried, how its error was measured, and what it did about leaks and rows."""
    leak_note = PluralMessage(
        "{columns} was left out before the search, because it may give the answer away.",
        "{columns} were left out before the search, because they may give the answer away.",
        count=len(result.leaking_inputs),
        columns=format_list(result.leaking_inputs),
    )
    sentences: list[Text | None] = [leak_note if result.leaking_inputs else None]
    if not result.steps:
        outcome = Message(
            "Other scales, curves, categories, interactions and shrinkage gained no more than chance would."
        )
        return join_sentences([*sentences, outcome])
    method = Message(
        "Both errors are measured on rows that the search had not seen, by {method}.",
        method=result.method,
    )
    sentences.append(method)
    sentences.append(Message("Each gain is in addition to those of the earlier steps."))
    if result.searched_row_count < (rows_used := result.model.training.rows_used):
        sample_note = Message(
            "The search used a sample of {sample_count:,} rows, and the model is fitted on all "
            "{row_count:,}.",
            sample_count=result.searched_row_count,
            row_count=rows_used,
        )
        sentences.append(sample_note)
    if any(fill.missing_count for fill in result.model.encoder.fills.values()):
        sentences.append(Message("Missing values are filled in and flagged, so that no row is lost."))
    return join_sentences(sentences)


def list_search_lines(result: SearchResult) -> list[Text]:
    """Return the outcome, the numbered steps and the method of `result`, as lines of plain text."""
    steps = [f"{number}. {step.description}" for number, step in enumerate(result.steps, 1)]
    return [describe_search_outcome(result), *steps, describe_search_method(result)]


def _format_error(result: SearchResult, error: float) -> Text:
    unit = result.model.get_unit(result.model.spec.target)
    digits = 2 if result.gain >= 0.1 else 3  # as in the verdict, unless that would hide the gain
    return format_with_unit(format_rounded(error, digits), unit, is_difference=True)
