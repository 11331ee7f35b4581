"""The Model page's ranking of the inputs, their effects, and the equation."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from linreg.core.messages import Message, Text, join_sentences
from linreg.evaluation.importance.effect_curves import compute_effect_curve
from linreg.evaluation.importance.summary import TOP_INPUT_COUNT
from linreg.presentation.charts.chart import Chart
from linreg.presentation.charts.coefficients import build_coefficient_chart
from linreg.presentation.charts.importance import MAX_RANKED_GROUPS, build_effect_chart, build_ranking_chart
from linreg.presentation.tables.model import build_importance_table
from linreg.presentation.text.effects import describe_effect_conventions, describe_effects
from linreg.presentation.text.equation import format_equation
from linreg.presentation.text.importance import (
    describe_curve,
    describe_curve_conventions,
    describe_ranking,
    describe_ranking_method,
    describe_unplotted_inputs,
)
from linreg.presentation.text.model import build_equation_notes
from linreg.ui.components.clipboard import render_copyable_code
from linreg.ui.pages.common import CHARTS_PER_PAGE, render_input_pager
from linreg.ui.state.model_results import get_importance
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.text import (
    render_bullets,
    render_caption,
    render_chart,
    render_headline,
    render_section_header,
    render_table,
    render_text,
)

_MAX_UNFOLDED_COEFFICIENTS = 12
_MAX_CACHED_EFFECTS = TOP_INPUT_COUNT + CHARTS_PER_PAGE


def render_effects(results: SessionResults) -> None:
    """Render the ranking and the top effects for the model of `results`. Without rows, render sentences."""
    model = results.model
    if results.state.has_rows:
        summary = get_importance(results)
        text_column, chart_column = st.columns(2, gap="large")
        with text_column:
            render_section_header(Message("Which inputs matter?"))
            render_headline(describe_ranking(model, summary.ranking))
            unplotted_note = describe_unplotted_inputs(model, summary.ranking.groups[:TOP_INPUT_COUNT])
            render_caption(join_sentences([describe_ranking_method(summary.ranking), unplotted_note]))
        with chart_column:
            render_chart(
                results.get_rendered_result(
                    "ranking chart", partial(build_ranking_chart, model, summary.ranking)
                )
            )
        _render_curves(results, summary.plotted_inputs[:TOP_INPUT_COUNT])
        render_caption(describe_curve_conventions(model, results.experiment.level))
    else:
        render_section_header(Message("What the model says"))
        _render_sentences(results)
    if len(model.columns) <= _MAX_UNFOLDED_COEFFICIENTS:
        _render_equation(results)


def render_folded_effects(results: SessionResults) -> None:
    """Render the expander with what `render_effects` leaves out for the model of `results`."""
    if len(results.model.columns) > _MAX_UNFOLDED_COEFFICIENTS:
        label = Message("All inputs, and the equation") if results.state.has_rows else Message("The equation")
        render_lazy_expander(label, "open effects", partial(_render_folded_content, results))
    elif results.state.has_rows and len(results.spec.inputs) > 1:
        render_lazy_expander(Message("All inputs"), "open effects", partial(_render_all_inputs, results))


def _render_folded_content(results: SessionResults) -> None:
    if results.state.has_rows:
        _render_all_inputs(results)
    _render_equation(results)


def _render_curves(results: SessionResults, names: Sequence[str]) -> None:
    model, level = results.model, results.experiment.level

    def build_effect(name: str) -> tuple[Chart, Text]:
        curve = compute_effect_curve(get_importance(results).sample, name)
        return build_effect_chart(model, curve, level), describe_curve(model, curve, level)

    with st.grid(min(max(len(names), 2), 3), min_column_width=290):
        for name in names:
            with st.container(gap="xsmall"):
                chart, sentence = results.get_rendered_result(
                    "effect", partial(build_effect, name), name, level, max_entries=_MAX_CACHED_EFFECTS
                )
                render_chart(chart)
                render_text(sentence)


def _render_all_inputs(results: SessionResults) -> None:
    summary = get_importance(results)
    if other_names := summary.plotted_inputs[TOP_INPUT_COUNT:]:
        _render_curves(results, render_input_pager(other_names, "effect page"))
    if len(summary.ranking.groups) > MAX_RANKED_GROUPS:
        with st.container(height=300):
            render_table(build_importance_table(summary.ranking), Message("The importance of every input"))
    _render_sentences(results)


def _render_sentences(results: SessionResults) -> None:
    model, level = results.model, results.experiment.level
    effects = results.get_spec_result("effects", lambda: describe_effects(model, level), level)
    names = get_importance(results).ranking.importances if results.state.has_rows else effects
    text_column, chart_column = st.columns(2, gap="large")
    with text_column:
        with st.container(height=400 if len(effects) > MAX_RANKED_GROUPS else "content", border=False):
            render_bullets(dict.fromkeys(effects[name] for name in names if name in effects))
        render_caption(describe_effect_conventions(model, level))
    with chart_column:
        render_chart(build_coefficient_chart(model, level))


def _render_equation(results: SessionResults) -> None:
    model = results.model
    render_copyable_code(
        format_equation(model), Message("Copy the equation"), "copy equation", wrap_lines=True
    )
    render_caption(join_sentences(build_equation_notes(model)))
