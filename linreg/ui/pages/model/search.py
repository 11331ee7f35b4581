"""The Model page's offer to search for a better model, and the steps that the search proposes."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from zlib import crc32

import streamlit as st

from linreg.core.capacity import HEAVY_BYTES, reserve_capacity
from linreg.core.errors import LinregError, ServerBusyError
from linreg.core.limits import SEARCH_ROWS
from linreg.core.messages import Message, PluralMessage
from linreg.core.progress import on_progress
from linreg.design.spec import ModelSpec
from linreg.evaluation.search.result import SearchResult
from linreg.evaluation.search.search import run_search
from linreg.presentation.charts.search import build_search_chart
from linreg.presentation.text.search import (
    describe_initial_error,
    describe_search_method,
    describe_search_outcome,
    describe_selected_error,
)
from linreg.ui.dispatch import amend, bind_action, dispatch
from linreg.ui.state.actions import announce_change, apply_spec, set_table_choice
from linreg.ui.state.model_results import get_verdict_score
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import SessionState
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_toggle
from linreg.ui.widgets.errors import ErrorKind, ErrorNotice, handle_errors, render_error
from linreg.ui.widgets.text import escape_markdown, render_caption, render_chart, render_label, render_text

# The checksum of the spec for which a search was requested, and the indices of the steps that are off.
_REQUEST_KEY, _DISABLED_KEY = "searched spec", "disabled search steps"
_MAX_VISIBLE_STEPS = 8
# A search takes a slot, and this much more memory for each cell of the inputs in its sample.
_BYTES_PER_SAMPLE_CELL = 330


def render_search(results: SessionResults) -> None:
    """Render the offer to search from the model of `results`, or the search that the user requested."""
    if not results.state.has_rows:
        return
    checksum = crc32(repr(results.spec).encode(errors="replace"))
    if results.state.view.get_choice(_REQUEST_KEY, -1) != checksum:
        _render_offer(results.spec, checksum)
        return
    with st.container(border=True), handle_errors(partial(_render_search_error, checksum)):
        result = _get_search_result(results)
        render_label(describe_search_outcome(result))
        if result.steps:
            with suppress(LinregError):  # the verdict shows its own error
                render_caption(describe_initial_error(result, get_verdict_score(results)))
            _render_proposal(results, result)
        render_caption(describe_search_method(result))


def _render_search_error(checksum: int, notice: ErrorNotice) -> None:
    render_error(replace(notice, control_key="retry search"))
    if notice.kind is ErrorKind.SERVER_BUSY:
        render_button(Message("Try again"), "retry search", bind_action(_request_search, checksum))


def _request_search(state: SessionState, checksum: int | None) -> SessionState:
    return set_table_choice(set_table_choice(state, _REQUEST_KEY, checksum), _DISABLED_KEY, ())


def _accept_spec(state: SessionState, spec: ModelSpec) -> SessionState:
    return announce_change(apply_spec(state, spec), Message("The model from the search is now in use."))


def _render_offer(spec: ModelSpec, checksum: int) -> None:
    if spec.optimism:
        label = Message("Search again")
        caption = Message(
            "This model came from a search. Its estimated error and its intervals allow for that."
        )
    else:
        label = Message("Find a better model")
        caption = Message(
            "Tries curves, categories, interactions and shrinkage. Nothing changes until you accept."
        )
    # The progress bar has the same nesting, so that it leaves no stale element of the offer.
    with st.container(), st.container(horizontal=True, vertical_alignment="center"):
        start = bind_action(_request_search, checksum)
        render_button(label, "start search", start, icon=":material/search:", is_primary=not spec.optimism)
        render_caption(caption)


def _get_search_result(results: SessionResults) -> SearchResult:
    slot = st.empty()

    def search_with_progress() -> SearchResult:
        cell_count = len(results.spec.inputs) * min(results.dataset.data.row_count, SEARCH_ROWS.value)
        reserve_capacity(HEAVY_BYTES + _BYTES_PER_SAMPLE_CELL * cell_count)
        with slot.container():
            bar = st.progress(0.0, escape_markdown(Message("Searching for a better model")))
            render_button(Message("Cancel"), "cancel search", bind_action(_request_search, None))

        def update_bar(task: str, fraction: float) -> None:
            bar.progress(fraction, escape_markdown(task))  # after a click on Cancel, this ends the run

        with on_progress(update_bar):
            return run_search(results.dataset.source, results.spec)

    try:
        result = results.get_spec_result("search", search_with_progress, max_entries=2)
    except LinregError, ServerBusyError:
        slot.empty()
        amend(_request_search, None)  # or every later run would repeat the search
        raise
    slot.empty()
    return result


def _render_proposal(results: SessionResults, result: SearchResult) -> None:
    indices = range(len(result.steps))
    stored_indices: tuple[object, ...] = results.state.view.get_choice(_DISABLED_KEY, ())
    disabled = {index for index in indices if index in stored_indices}
    spec = result.plan.build_spec(disabled)
    chart_column, steps_column = st.columns([2, 3], gap="large")

    def toggle_step(index: int, is_on: bool) -> None:
        changed = disabled - {index} if is_on else disabled | {index}
        dispatch(set_table_choice, _DISABLED_KEY, tuple(sorted(changed)))

    def render_switches(shown_indices: list[int]) -> None:
        with st.container(gap="xsmall"):
            for index in shown_indices:
                label = Message("{number}. {step}", number=index + 1, step=result.steps[index].description)
                render_toggle(
                    label, f"search step {index}", index not in disabled, partial(toggle_step, index)
                )

    with steps_column:
        ranked_indices = sorted(indices, key=lambda index: -result.steps[index].gain)
        render_switches(sorted(ranked_indices[:_MAX_VISIBLE_STEPS]))
        if smaller_indices := sorted(ranked_indices[_MAX_VISIBLE_STEPS:]):
            label = PluralMessage(
                "{count:,} smaller step", "{count:,} smaller steps", count=len(smaller_indices)
            )
            render_lazy_expander(label, "open later search steps", partial(render_switches, smaller_indices))
    selected_rmse, can_accept = None, not disabled
    if disabled and len(disabled) < len(indices):
        with handle_errors():  # without shrinkage, there can be too few rows for the terms
            [score] = results.get_validation_scores(spec)
            selected_rmse, can_accept = (score.on_kept_rows or score).rmse, True
            render_text(describe_selected_error(result, selected_rmse))
    with chart_column:
        render_chart(build_search_chart(result, selected_rmse))
    with st.container(horizontal=True):
        accept = bind_action(_accept_spec, spec)
        render_button(
            Message("Use this model"), "accept search", accept, is_primary=True, is_disabled=not can_accept
        )
        render_button(Message("Keep the current model"), "dismiss search", bind_action(_request_search, None))
