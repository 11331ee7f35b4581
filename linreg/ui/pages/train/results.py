"""The cost curves and the verdict on each learning rate."""

import streamlit as st

from linreg.core.formatting import format_list
from linreg.core.messages import Message, join_sentences
from linreg.experiment.experiment import TrainingSettings
from linreg.presentation.charts.costs import build_cost_chart
from linreg.presentation.tables.sweep import MAX_LISTED_PARAMETERS, build_verdict_table
from linreg.presentation.text.sweep import describe_stability_limit, describe_sweep
from linreg.solvers.descent import get_max_iterations
from linreg.solvers.sweep import SweepResult, get_theta_names
from linreg.ui.dispatch import bind_action, dispatch
from linreg.ui.state.actions import update_experiment, update_settings
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.controls import render_toggle
from linreg.ui.widgets.text import (
    escape_markdown,
    render_caption,
    render_chart,
    render_headline,
    render_table,
)

_EXERCISE_POINT_COUNT = 50
# On a phone the table scrolls sideways, instead of wrapping each verdict after every word.
_VERDICT_STYLE = """<style>@media (max-width: 640px) {
    .st-key-verdicts table { min-width: 720px; }
    .st-key-verdicts td:nth-child(1) { width: 85px; }
    .st-key-verdicts td:nth-child(2) { width: 230px; }
}</style>"""
_STABILITY_LIMIT_FRACTIONS = (0.01, 0.03, 0.1, 0.3, 0.7, 1.2)


def render_cost_curves(results: SessionResults) -> None:
    """Render the curves and the stability limit of the sweep of `results`."""
    sweep, experiment = results.sweep, results.experiment
    headline_column, options_column = st.columns([2, 1], vertical_alignment="center")
    with headline_column:
        render_headline(describe_sweep(sweep))
    with options_column, st.container(horizontal=True):
        render_toggle(
            Message("Log axis"),
            "log axis",
            experiment.log_axis,
            lambda is_on: dispatch(update_experiment, log_axis=is_on),
        )
        render_toggle(
            Message("First {count} points only", count=_EXERCISE_POINT_COUNT),
            "first points",
            experiment.points_shown is not None,
            lambda is_on: dispatch(update_experiment, points_shown=_EXERCISE_POINT_COUNT if is_on else None),
        )
    options = (experiment.log_axis, experiment.points_shown)
    render_chart(
        results.get_rendered_result(
            "cost chart", lambda: build_cost_chart(sweep, *options), experiment.settings, *options
        )
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(escape_markdown(describe_stability_limit(sweep)), width="stretch")
        if sweep.best is None or sweep.best.status == "unfinished":
            _render_suggested_rates_button(sweep, experiment.settings)


def render_verdicts(results: SessionResults) -> None:
    """Render the verdict on each run of the sweep of `results`, with its last θ."""
    sweep, settings = results.sweep, results.experiment.settings
    table = results.get_rendered_result("verdict table", lambda: build_verdict_table(sweep), settings)
    title, names = Message("The outcome at each learning rate"), get_theta_names(sweep)
    render_headline(title)
    st.html(_VERDICT_STYLE)
    with st.container(key="verdicts"):
        render_table(table, title)
    order_note = Message("θ is listed in the order {names}.", names=format_list(names, MAX_LISTED_PARAMETERS))
    log_note = (
        Message("The iteration log has every parameter.") if len(names) > MAX_LISTED_PARAMETERS else None
    )
    render_caption(join_sentences([order_note, log_note]))


def _render_suggested_rates_button(sweep: SweepResult, settings: TrainingSettings) -> None:
    alphas = tuple(float(f"{sweep.limit * fraction:.2g}") for fraction in _STABILITY_LIMIT_FRACTIONS)
    iterations = get_max_iterations(sweep.problem, len(alphas), settings.iterations)
    render_button(
        Message("Try rates that suit this data"),
        "suggest rates",
        bind_action(update_settings, alphas=alphas, iterations=iterations),
        is_disabled=alphas == settings.alphas,
    )
