"""The profiler: for each main input, its field above a plot of the prediction through the current case."""

from collections.abc import Sequence
from functools import partial
from zlib import crc32

import streamlit as st

from linreg.core.messages import Message
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.what_if.profile import compute_input_profiles
from linreg.presentation.charts.cases import PROFILE_SELECTION, build_profile_charts
from linreg.presentation.charts.chart import Chart
from linreg.presentation.text.model import get_range_label
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.predict.case_form import render_input_field, render_other_fields
from linreg.ui.state.case_values import get_case_inputs, get_case_values, set_case_value
from linreg.ui.state.predict.inputs import split_inputs
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.controls import render_view_select
from linreg.ui.widgets.errors import run_callback
from linreg.ui.widgets.text import render_caption, render_chart, render_section_header

_REVISION_KEY = "profiler revision"


def render_profiler(results: SessionResults, has_prediction: bool) -> None:
    """Render the fields of the case of `results`, with their plots if it `has_prediction`."""
    case, (main_inputs, other_inputs) = get_case_values(results), split_inputs(results)
    charts = _build_charts(results, main_inputs) if has_prediction else {}
    caption = Message(
        "Type a value, or click or drag in a plot, and all the plots follow. The band is the {range_label}.",
        range_label=get_range_label(results.experiment.level, results.experiment.average),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(width="content"):
            render_section_header(Message("What if?"))
        render_caption(caption)
    column_count = 2 if len(main_inputs) in (1, 2, 4) else 3 if len(main_inputs) <= 6 else 4
    with st.grid(column_count, min_column_width=230):
        for name in main_inputs:
            with st.container(gap="xxsmall"):
                render_input_field(results, name, case[name])
                if name in charts:
                    _render_profile(results, name, charts[name])

    def render_other_profile() -> None:
        name = render_view_select(Message("Input to plot"), "profile input", other_inputs)
        with st.container():
            if has_prediction:
                _render_profile(results, name, _build_charts(results, [name])[name])

    render_other_fields(results, other_inputs, render_other_profile)


def _build_charts(results: SessionResults, names: Sequence[str]) -> dict[str, Chart]:
    model, experiment = results.model, results.experiment
    level, average, revision = experiment.level, experiment.average, st.session_state.get(_REVISION_KEY, 0)

    def build_charts() -> dict[str, Chart]:
        profiles = compute_input_profiles(
            IntervalEvaluator(model, level, average), get_case_inputs(results), names
        )
        return dict(zip(names, build_profile_charts(model, profiles, revision), strict=True))

    key = (tuple(names), level, average, revision, *get_case_values(results).items())
    return results.get_rendered_result("profile charts", build_charts, *key, max_entries=2)


def _render_profile(results: SessionResults, name: str, chart: Chart) -> None:
    key = f"profile {results.state.generation} {crc32(name.encode(errors='replace'))}"
    on_select = partial(run_callback, partial(_apply_selection, results, name, key))
    render_chart(chart, key=key, on_select=on_select, selection_mode=PROFILE_SELECTION)


def _apply_selection(results: SessionResults, name: str, key: str) -> None:
    st.session_state[_REVISION_KEY] = st.session_state.get(_REVISION_KEY, 0) + 1
    match st.session_state[key]["selection"].get(PROFILE_SELECTION):
        case [{"setting": int() | float() as number}]:
            dispatch(set_case_value, results.cache, name, float(number))
        case [{"setting": str(level)}]:
            dispatch(set_case_value, results.cache, name, level)
