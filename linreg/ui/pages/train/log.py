"""The iteration log of the followed run."""

from functools import partial

import streamlit as st

from linreg.core.formatting import format_list, format_rate
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.presentation.charts.costs import select_thinned_indices
from linreg.presentation.tables.sweep import build_iteration_log
from linreg.solvers.sweep import get_theta_names
from linreg.ui.pages.shared_view import render_shared_expander
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_download_button
from linreg.ui.widgets.text import render_caption, render_text
lazy from linreg.export.tables.writers import serialize_csv

_MAX_LOG_CELLS = 100_000


def render_iteration_log(results: SessionResults) -> None:
    """Render the expander with every iteration of the followed run of `results`."""
    render_shared_expander(Message("The iteration log"), "open iteration log", partial(_render_log, results))


def _render_log(results: SessionResults) -> None:
    sweep, run = results.sweep, results.selected_run
    log = build_iteration_log(sweep, run)
    # Five decimals, as in the exercises, wherever that leaves enough significant digits.
    format_specs = {name: ".5f" if 0.01 <= size < 1e15 else ".5g" for name, size in log.abs().max().items()}
    names = get_theta_names(sweep)
    # The last columns are θ in original units, which is θ itself if the inputs are not scaled.
    final_values = [
        f"{name} = {log[column].iloc[-1]:,{format_specs[column]}}"
        for name, column in zip(names, log.columns[-len(names) :], strict=True)
    ]
    render_text(
        PluralMessage(
            "At α = {rate}, after {count:,} iteration, in original units: {values}.",
            "At α = {rate}, after {count:,} iterations, in original units: {values}.",
            count=run.iterations,
            rate=format_rate(run.alpha),
            values=format_list(final_values),
        )
    )
    visible_rows = log.iloc[select_thinned_indices(len(log), max(_MAX_LOG_CELLS // log.shape[1], 100))]
    st.dataframe(
        visible_rows,
        hide_index=True,
        column_config={
            name: st.column_config.NumberColumn(format=f"%{format_specs[name]}") for name in log.columns[1:]
        },
        alt=str(Message("The derivatives, cost and parameters at each iteration")),
    )
    sentences = [Message("Row k holds θ after k updates, with the cost and derivatives there.")]
    if sweep.problem.scaling != "none":
        sentences.append(
            Message("Descent works in scaled units; the last columns convert θ to original units.")
        )
    if len(visible_rows) < len(log):
        sentences.append(
            Message(
                "The table shows {count:,} of {total:,} rows; the download has them all.",
                count=len(visible_rows),
                total=len(log),
            )
        )
    render_caption(join_sentences(sentences))
    render_download_button(
        Message("Download the log"), "download iteration log", "iterations.csv", lambda: serialize_csv(log)
    )
