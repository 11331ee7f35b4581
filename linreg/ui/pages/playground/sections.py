"""The sections of the Playground page."""

from functools import partial

import streamlit as st

from linreg.core.messages import Message, PluralMessage, Text
from linreg.datasets.examples import EXAMPLES
from linreg.experiment.lessons import LESSONS
from linreg.experiment.playground import PlaygroundSettings
from linreg.experiment.playground_sample import PlaygroundSample
from linreg.ui.components.playground.playground import render_playground
from linreg.ui.dispatch import dispatch
from linreg.ui.navigation import PageId, request_page
from linreg.ui.pages.common import start_lesson
from linreg.ui.pages.playground.actions import (
    get_playground_sample,
    open_drawn_points,
    set_playground_settings,
)
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.loading import select_data_source
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import DataSource
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.text import escape_markdown

# On a phone, the introduction must leave room above the fold for the panels.
_STYLE = """<style>
.st-key-introduction { margin-bottom: -0.25rem; }
.st-key-introduction h1 { letter-spacing: -0.03em; line-height: 1.1; }
.st-key-pitch [data-testid=stMarkdownContainer] p { font-size: 1.05rem; line-height: 1.3; }
@media (max-width: 640px) {
    .st-key-introduction { gap: 0.5rem; margin-bottom: -0.5rem; }
    :has(> .st-key-pitch) { min-width: 100%; }
    .st-key-pitch [data-testid=stMarkdownContainer] p { font-size: 0.875rem; }
    .st-key-entries button { min-height: 2.25rem; padding-inline: 0.6rem; }
    .st-key-entries button p { font-size: 0.875rem; }
}
</style>"""


def render_introduction(results: SessionResults) -> None:
    """Render the name, the purpose, and the buttons that start each path for the session of `results`."""
    st.html(_STYLE)
    with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="pitch"):
            st.title("linreg", anchor=False, width="content")
            pitch = Message("Watch gradient descent fit a line, then fit and check one on your own data.")
            st.markdown(escape_markdown(pitch), width="stretch")
        with st.container(horizontal=True, width="content", gap="xsmall", key="entries"):
            start_exercise = partial(start_lesson, results.cache, LESSONS["houses"])
            render_button(Message("Do the course exercise"), "start exercise", start_exercise)
            start_upload = partial(_start_upload, results)
            render_button(Message("Use your own data"), "start upload", start_upload, is_primary=True)


def _start_upload(results: SessionResults) -> None:
    if not results.state.upload:
        dispatch(select_data_source, results.cache, DataSource.UPLOAD)
    request_page(PageId.DATA)


def render_descent(results: SessionResults) -> None:
    """Render the playground on the table of `results`."""
    sample, fallback_reason = get_playground_sample(results)
    render_playground(
        sample,
        sample.adapt_settings(results.experiment.playground),
        fallback_reason or _describe_sample(results, sample),
        lambda settings: dispatch(set_playground_settings, settings),
        partial(_export_points, results.cache),
    )


def _export_points(cache: ResultCache, settings: PlaygroundSettings) -> None:
    dispatch(set_playground_settings, settings)
    dispatch(open_drawn_points, cache, settings)
    request_page(PageId.DATA)


def _describe_sample(results: SessionResults, sample: PlaygroundSample) -> Text:
    if isinstance(name := results.experiment.data, str) and len(sample.points) == sample.row_count:
        return EXAMPLES[name].description
    if len(sample.points) == sample.row_count:
        return PluralMessage(
            "{count:,} row of {name}.",
            "All {count:,} rows of {name}.",
            count=sample.row_count,
            name=sample.table_name,
        )
    return Message(
        "A sample of {count:,} of the {total:,} rows of {name}. The fit and the stability limit are "
        "computed from this sample.",
        count=len(sample.points),
        total=sample.row_count,
        name=sample.table_name,
    )
