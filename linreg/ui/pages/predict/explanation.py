"""Why this number? The waterfall from the average, beside the most similar training rows."""

import numpy as np
import pandas as pd
import streamlit as st

from linreg.core.formatting import format_number
from linreg.core.messages import Message, Text, join_sentences
from linreg.export.prediction_display import format_column
from linreg.model.what_if.contributions import compute_waterfall
from linreg.presentation.charts.chart import Chart
from linreg.presentation.charts.waterfall import build_waterfall_chart
from linreg.presentation.text.cases import build_waterfall_rows, describe_comparables, describe_waterfall
from linreg.ui.pages.predict.result_table import Column, render_result_table
from linreg.ui.state.case_values import get_case_inputs, get_case_row, get_case_values
from linreg.ui.state.predict.inputs import get_comparables, get_input_weights, get_row_labels
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.errors import handle_errors
from linreg.ui.widgets.text import render_caption, render_chart, render_section_header, render_text

_MAX_STEPS = 9
_MAX_SHOWN_INPUTS = 8


def render_explanation(results: SessionResults, prediction: float) -> None:
    """Render how the model of `results` reaches `prediction` for its case, and the comparable rows."""
    render_section_header(Message("Why this number?"))
    model, case = results.model, get_case_values(results)

    def build_waterfall() -> tuple[Text, Chart]:
        waterfall = compute_waterfall(model, get_case_inputs(results).values, prediction, _MAX_STEPS)
        rows = build_waterfall_rows(model, waterfall, case)
        return describe_waterfall(model, rows), build_waterfall_chart(model, rows)

    with st.grid(2, min_column_width=400, gap="medium"):
        with st.container():
            summary, chart = results.get_rendered_result(
                "waterfall", build_waterfall, prediction, *case.items()
            )
            render_text(summary)
            render_chart(chart)
            if model.spec.is_target_transformed:
                render_caption(
                    Message(
                        "The contributions add up on the scale of {label}, so the size of a step depends on "
                        "the total before it.",
                        label=model.spec.target_label,
                    )
                )
        if results.state.has_rows:
            with st.container(), handle_errors():
                _render_comparables(results, prediction)


def _build_comparables(results: SessionResults, prediction: float) -> tuple[Text, list[Column], int]:
    """Return the summary of the comparables, their table, and the number of rows that were searched."""
    model, target, row = results.model, results.spec.target, get_case_row(results)
    comparables, searched_count = get_comparables(results)
    columns: list[Column] = [
        (Message("Row"), [str(Message("This case")), *map(str, comparables.index)]),
        (target, [format_number(value, 6) for value in (prediction, *comparables[target])]),
    ]
    if (labels := get_row_labels(results, comparables.index.tolist())) is not None:
        columns.append((str(labels.name), ["", *format_column(labels)]))
    for name in list(get_input_weights(results))[:_MAX_SHOWN_INPUTS]:
        parts = [row[name], comparables[name]]
        if all(part.dtype.kind == "f" for part in parts):  # so that they share a thousands separator
            parts = [pd.Series(np.concatenate([part.to_numpy() for part in parts]))]
        columns.append((name, [text for part in parts for text in format_column(part).tolist()]))
    return describe_comparables(model, comparables[target]), columns, searched_count


def _render_comparables(results: SessionResults, prediction: float) -> None:
    model = results.model
    summary, columns, searched_count = results.get_rendered_result(
        "comparables",
        lambda: _build_comparables(results, prediction),
        prediction,
        *get_case_values(results).items(),
    )
    render_text(summary)
    render_result_table(
        columns, Message("This case, and the most similar training rows"), marks_first_row=True
    )
    sentences = [Message("The first row is the prediction. Similarity weights each input by its importance.")]
    if searched_count < model.training.rows_used:
        sentences.append(
            Message(
                "An even sample of {count:,} of the {total:,} rows was searched.",
                count=searched_count,
                total=model.training.rows_used,
            )
        )
    render_caption(join_sentences(sentences))
