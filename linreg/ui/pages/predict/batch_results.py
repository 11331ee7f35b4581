"""The predictions for a batch of cases, and their downloads."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from linreg.core.arrays import IntArray
from linreg.core.errors import LinregError
from linreg.core.formatting import format_amount
from linreg.core.languages import get_language
from linreg.core.messages import Message, PluralMessage, Text, join_sentences
from linreg.evaluation.prediction_accuracy import measure_accuracy
from linreg.export.prediction_display import VALUE_HEADINGS, describe_predictions
from linreg.io.table import Table
from linreg.model.prediction.cases import get_input_formats
from linreg.presentation.text.cases import describe_note_count, format_range, get_range_heading
from linreg.ui.dispatch import amend
from linreg.ui.pages.predict.case_form import render_leak_warning, render_range_controls
from linreg.ui.pages.predict.result_table import Column, render_batch_table
from linreg.ui.state.actions import update_batch
from linreg.ui.state.batch_cases import load_cases
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import BatchCases, BlankTargetRows
from linreg.ui.widgets.buttons import render_download_button
from linreg.ui.widgets.text import render_caption, render_text
lazy from linreg.export.tables.passthrough import BlankTargetCases, Cases, FileCases, FrameCases
lazy from linreg.export.tables.writers import build_prediction_file


def render_batch_results(results: SessionResults, cases: BatchCases) -> None:
    """Predict `cases` with the model of `results`, and render a preview and the download buttons."""
    model, level, average = results.model, results.experiment.level, results.experiment.average
    rows = load_cases(results, cases)
    frame = rows.frame if isinstance(rows, Table) else rows
    if not len(frame):
        raise LinregError(Message("There are no cases to predict yet."))

    def predict_cases() -> tuple[pd.DataFrame, Text]:
        predictions = model.predict(rows, level, average)
        return predictions, measure_accuracy(model, frame, predictions).describe_accuracy(level, average)

    # The predictions hold rendered notes.
    predictions, accuracy_text = results.get_spec_result(
        "batch predictions", predict_cases, cases, level, average, get_language(), max_entries=1
    )
    amend(update_batch, predicted_cases=cases)
    render_text(join_sentences([_describe_counts(predictions), accuracy_text]))
    render_leak_warning(results)

    blank_target_cases = None
    if isinstance(cases, BlankTargetRows):
        build_cases = partial(BlankTargetCases, results.dataset.table, cases.target, frame)
        blank_target_cases = results.get_data_result("blank target cases", build_cases, cases, max_entries=1)

    def get_rows(indices: IntArray) -> pd.DataFrame:
        if blank_target_cases:  # a parsed ID may have lost digits
            blank_rows = blank_target_cases.format_rows(int(indices[-1]) + 1).iloc[indices]
            is_ours = "Row" not in results.dataset.table.frame  # a prediction file keeps it in English
            return blank_rows.rename(columns={"Row": str(Message("Row"))} if is_ours else {})
        return frame.iloc[indices]

    def get_results(indices: IntArray) -> list[Column]:
        texts = predictions.iloc[indices, :3].map(
            lambda value: "" if pd.isna(value) else format_amount(value)
        )
        ranges = list(map(format_range, texts["low"], texts["high"], strict=True))
        return [
            (VALUE_HEADINGS["prediction"], texts["prediction"].tolist()),
            (get_range_heading(level), ranges),
        ]

    description = Message("The new cases and their predictions")
    render_batch_table("cases", predictions["note"], get_rows, get_results, description)
    render_caption(describe_predictions(model, level, average))
    if isinstance(rows, Table):
        render_caption(_describe_receipt(rows))

    def build_download(suffix: str) -> bytes:
        source: Cases
        if isinstance(rows, Table):
            source = FileCases(rows, predictions)
        else:
            source = blank_target_cases or FrameCases(rows, get_input_formats(model))
        return build_prediction_file(model, source, suffix, level, average)

    render_file_downloads("predictions", build_download)
    render_range_controls(results.experiment)


def render_file_downloads(stem: str, build_content: Callable[[str], bytes]) -> None:
    """Render the buttons for the CSV and Excel files called `stem`. `build_content` takes the suffix."""
    with st.container(horizontal=True):
        for label, suffix in ((Message("CSV"), ".csv"), (Message("Excel"), ".xlsx")):
            file_name = stem + suffix
            render_download_button(label, f"download {file_name}", file_name, partial(build_content, suffix))


def _describe_counts(predictions: pd.DataFrame) -> Text:
    summary = PluralMessage(
        "{predicted_count:,} of {count:,} case predicted.",
        "{predicted_count:,} of {count:,} cases predicted.",
        count=len(predictions),
        predicted_count=int(predictions["prediction"].count()),
    )
    return join_sentences([summary, describe_note_count(predictions["note"])])


def _describe_receipt(table: Table) -> Text:
    size, *notes = table.receipt_messages
    if not notes:
        return Message("{name}: {size}", name=table.name, size=size)
    return join_sentences([Message("{name}: {size}.", name=table.name, size=size), *notes])
