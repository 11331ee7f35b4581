"""The Model page's verdict, and the controls that decide how it is measured."""

from dataclasses import replace
from functools import partial

import streamlit as st

from linreg.core.messages import Message, Text, join_sentences
from linreg.design.spec import ModelSpec
from linreg.model.uncertainty.sample import is_time_column
from linreg.presentation.charts.scatter import build_predicted_chart
from linreg.presentation.text.methods import describe_coverage
from linreg.presentation.text.model import (
    describe_leak_warning,
    describe_scoring,
    describe_validation,
    summarise_score,
)
from linreg.ui.dispatch import dispatch, get_store
from linreg.ui.pages.common import describe_model_rows, render_cautions
from linreg.ui.state.actions import announce_change, apply_spec, update_spec
from linreg.ui.state.model_results import get_verdict_score
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_select, render_toggle
from linreg.ui.widgets.errors import handle_errors
from linreg.ui.widgets.text import render_caption, render_chart, render_headline, render_text, render_warning

# The values of `spec.time` and `spec.groups`.
type _Scheme = tuple[str | bool | None, str | bool | None]


def render_verdict(results: SessionResults) -> None:
    """Render the cross-validated error of the model of `results`, and its predicted-against-actual chart."""
    spec, schemes = results.spec, _list_schemes(results)
    text_column, chart_column = st.columns([4, 3], gap="large")
    with text_column:
        with handle_errors():  # if validation fails, the controls below can change its scheme
            score = get_verdict_score(results)
            render_headline(describe_validation(score, results.model.get_unit(spec.target)))
            if leak_warning := describe_leak_warning(results.leakage_findings):
                render_warning(leak_warning)
            render_text(join_sentences([summarise_score(score, spec), describe_coverage(results.model)]))
            render_lazy_expander(
                Message("How this was measured"), "open method", partial(_render_method, results)
            )
        _render_controls(spec, schemes)
        render_caption(describe_model_rows(results, is_brief=True))
    with chart_column:
        render_chart(
            results.get_rendered_result(
                "predicted chart", lambda: build_predicted_chart(results.model, results.fitted_sample)
            )
        )
        render_caption(results.fitted_sample.caption)
    render_cautions(results)


def apply_valid_spec(spec: ModelSpec, notice: Text = "") -> None:
    """Make `spec` the session's, and announce `notice`. If it cannot be fitted, raise and change nothing."""
    cache = get_store().cache

    def apply_if_valid(state: SessionState) -> SessionState:
        new_state = apply_spec(state, spec)
        _ = SessionResults(new_state, cache).model
        return announce_change(new_state, notice) if notice else new_state

    dispatch(apply_if_valid)


def _render_method(results: SessionResults) -> None:
    model = results.model
    range_method = None if model.outcome.is_exact_fit else model.uncertainty.range_description
    render_text(join_sentences([describe_scoring(get_verdict_score(results), results.spec), range_method]))


def _render_controls(spec: ModelSpec, schemes: dict[_Scheme, Text]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        render_select(
            Message("Test the model on"),
            "validation scheme",
            (spec.time, spec.groups),
            schemes,
            _set_scheme,
            help_text=Message(
                "Choose the kind of case that you will predict. The intervals and p values change to match."
            ),
            width=290,
        )
        render_toggle(
            Message("Classical standard errors and intervals"),
            "textbook",
            spec.robust is False,
            lambda is_on: dispatch(update_spec, robust=False if is_on else None),
            help_text=Message(
                "Assume independent, normally distributed errors with constant variance, as most statistics "
                "programs do, whatever the residuals show."
            ),
        )


def _list_schemes(results: SessionResults) -> dict[_Scheme, Text]:
    spec, kinds = results.spec, results.dataset.source.kinds
    kinds = {name: kind for name, kind in kinds.items() if name != spec.target}
    times = [name for name, kind in kinds.items() if is_time_column(name, kind)]
    texts = [name for name, kind in kinds.items() if kind == "text"]
    numbers = [name for name, kind in kinds.items() if kind == "number"]
    schemes: list[_Scheme] = [
        (None, None),
        (False, False),
        *((name, None) for name in times),
        (True, None),
        *((None, name) for name in (*texts, *numbers)),
        (None, True),
        *((name, None) for name in numbers),
        (spec.time, spec.groups),
    ]
    return {scheme: _get_scheme_label(scheme) for scheme in schemes}


def _get_scheme_label(scheme: _Scheme) -> Message:
    match scheme:
        case None, None:
            return Message("What suits the data (automatic)")
        case False, False:
            return Message("Other rows like these")
        case str(time), str(groups):
            return Message("Later {time}, within each {groups}", time=time, groups=groups)
        case str(time), None:
            return Message("Later {column}", column=time)
        case True, None:
            return Message("Later rows, in the table's order")
        case None, str(groups):
            return Message("A new {column}", column=groups)
        case None, True:
            return Message("Rows with no duplicate in the training data")
    return Message("As saved with the model")


def _set_scheme(scheme: _Scheme) -> None:
    results, (time, groups) = get_store().results, scheme
    spec, notice = replace(results.experiment.spec, time=time, groups=groups), None
    if isinstance(groups, str) and not time and groups in results.spec.category_columns:
        spec = spec.drop_input(groups)
        notice = Message(
            "{column} is no longer an input, because the model has no coefficient for a new value of it.",
            column=groups,
        )
    apply_valid_spec(spec, notice or "")
