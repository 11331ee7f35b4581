"""The Model page's tables and diagnostic charts."""

from dataclasses import replace
from functools import partial

import streamlit as st

from linreg.core.messages import Message, join_sentences
from linreg.model.notes import describe_filling
from linreg.presentation.charts.scatter import (
    build_diagnostic_charts,
    build_residual_chart,
)
from linreg.presentation.tables.model import build_coefficient_table, build_metric_table, build_term_table
from linreg.presentation.text.model import (
    build_table_notes,
)
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.common import render_input_pager, render_level_select
from linreg.ui.pages.model.verdict import apply_valid_spec
from linreg.ui.state.actions import update_spec
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_toggle
from linreg.ui.widgets.text import (
    render_caption,
    render_chart_grid,
    render_label,
    render_table,
    render_text,
)


def render_details(results: SessionResults) -> None:
    """Render the expanders with the tables and the diagnostic charts for the model of `results`."""
    render_lazy_expander(
        Message("Coefficients, tests and measures of fit"), "open tables", partial(_render_tables, results)
    )
    render_lazy_expander(
        Message("Diagnostic plots: residuals and Q-Q")
        if results.model.spec.penalty
        else Message("Diagnostic plots: residuals, Q-Q, leverage and Cook's distance"),
        "open diagnostic charts",
        partial(_render_diagnostic_charts, results),
    )


def _render_tables(results: SessionResults) -> None:
    model, level, has_rows = results.model, results.experiment.level, results.state.has_rows
    with st.container(horizontal=True, vertical_alignment="bottom"):
        render_level_select(level)
        render_toggle(
            Message("Robust standard errors"),
            "robust",
            bool(model.spec.robust),
            lambda is_on: dispatch(update_spec, robust=is_on or None),
            is_disabled=bool(model.spec.penalty) or not has_rows,
            help_text=Message(
                "Always use standard errors that allow for errors of unequal size (the HC3 method). When "
                "this is off, the method is chosen from the residuals."
            ),
        )
    render_table(build_coefficient_table(model, level), Message("The coefficients"))
    legend = Message(
        "A standardised coefficient measures both the term and the target in standard deviations. VIF "
        "(variance inflation factor) is how many times larger a coefficient's variance is because of "
        "correlation with the other terms."
    )
    render_caption(join_sentences([*build_table_notes(model), legend]))
    if has_rows and describe_filling(model):
        complete_spec = replace(results.spec, missing="drop")
        render_button(
            Message("Use complete rows only"), "complete rows", partial(apply_valid_spec, complete_spec)
        )
    if len(term_table := build_term_table(model)):
        render_label(Message("Each term as a whole, given the others"))
        render_table(term_table, Message("An F test of each term"))
    metrics = results.get_spec_result(
        "metrics", lambda: model.metrics(results.dataset.source) if has_rows else model.metrics()
    )
    render_table(build_metric_table(model, metrics), Message("Measures of fit"))


def _render_diagnostic_charts(results: SessionResults) -> None:
    model, sample = results.model, results.fitted_sample
    if model.outcome.is_exact_fit:
        render_text(Message("The fit is exact, so there are no residuals to plot."))
        return
    render_chart_grid("diagnostic", dict(enumerate(build_diagnostic_charts(model, sample))))
    names = render_input_pager(model.inputs, "residual page")
    render_chart_grid("residual", {name: build_residual_chart(model, sample, name) for name in names})
    legend = Message(
        "The residuals should form an even band around zero, and follow the dashed line in the Q-Q plot."
    )
    render_caption(join_sentences([legend, sample.caption]))
