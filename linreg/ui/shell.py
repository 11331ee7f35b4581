"""What every page has in common: the header, the progress bar and error handling."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linreg.core import limits
from linreg.core.languages import use_language
from linreg.core.messages import Message, Text
from linreg.core.progress import ProgressListener, on_progress
from linreg.ui.budget.runs import allow_queueing
from linreg.ui.budget.visitor import LEFT_QUEUE_MESSAGE, JobAborted
from linreg.ui.dispatch import get_store
from linreg.ui.language import apply_page_language, get_session_language
from linreg.ui.navigation import GROUP_TITLES, PAGE_TITLES, PageId, ensure_navigation, render_page_links
from linreg.ui.persistence import render_restoration_error, restore_session, save_session
from linreg.ui.runtime.prefetch import ANALYSIS_STEPS, PREFETCHER
from linreg.ui.runtime.setup import configure_runtime, has_server, preload_modules
from linreg.ui.sharing import open_query_link
from linreg.ui.state.actions import update_view
from linreg.ui.state.results import SessionResults
from linreg.ui.theme import apply_theme
from linreg.ui.toolbar import render_language_switch, render_start_over_menu, render_toolbar
from linreg.ui.widgets.control_registry import get_registry, track_controls
from linreg.ui.widgets.errors import (
    ErrorKind,
    ErrorNotice,
    enter_app_context,
    get_error_state,
    handle_errors,
    render_error,
    set_pending_error,
)
from linreg.ui.widgets.text import escape_markdown

_PROGRESS_DELAY_SECONDS = 0.7
_PROGRESS_INTERVAL_SECONDS = 0.2
# No widget has this key, so the notice is rendered under the header, without a retry button.
_ABANDONED_CALLBACK_NOTICE = ErrorNotice(LEFT_QUEUE_MESSAGE, ErrorKind.SERVER_BUSY, "abandoned callback")


def render_page(
    page: PageId, subtitle: Text | None, render_content: Callable[[SessionResults], None]
) -> None:
    """Render the header of `page`, then call `render_content` with the current results.

    A page whose `subtitle` is None renders its own title. Any exception is shown as a message.
    """
    ensure_navigation()
    configure_runtime()
    PREFETCHER.stop()
    with (
        enter_app_context(),
        allow_queueing(page, partial(set_pending_error, _ABANDONED_CALLBACK_NOTICE)),
        use_language(get_session_language()),  # a deferred callback may have changed it
        track_controls(page),
    ):
        apply_theme(GROUP_TITLES)
        apply_page_language()
        with st.container(key="restoration"):
            is_restored = restore_session()
        if not is_restored:
            render_restoration_error()
            with st.container(key="delayed", horizontal=True):
                render_start_over_menu()
                render_language_switch()
            return
        # Its position is fixed, so that the tab's component stays mounted.
        save_slot = st.container(key="saving")
        with handle_errors(partial(_render_page_error, page)):
            _render_body(page, subtitle, render_content)
        with save_slot:
            save_session()
        is_local_server = has_server() and not limits.is_shared_mode()
        if is_local_server and page is PageId.DATA and get_store().cache.has_large_table:
            PREFETCHER.start(get_store().results, ANALYSIS_STEPS)
    preload_modules()


def _render_body(
    page: PageId, subtitle: Text | None, render_content: Callable[[SessionResults], None]
) -> None:
    store = get_store()
    open_query_link(store, page)
    if page in (PageId.TRAIN, PageId.COMPARE):
        store.amend(update_view, has_trained=True)
    results, errors = store.results, get_error_state()
    # A download click repeats the last error, which may reject the value typed just before the click.
    errors.pending = errors.pending or (errors.current if get_registry().pending_downloads else None)
    errors.current = None  # the toolbar would render the previous run's
    render_toolbar(store, page)
    if subtitle:
        _render_header(page, subtitle)
    with _show_status():
        render_content(results)
        if limits.is_shared_mode():
            store.results.evict_other_specs()


def _render_header(page: PageId, subtitle: Text) -> None:
    with st.container(key="header", horizontal=True, vertical_alignment="center"):
        st.title(escape_markdown(PAGE_TITLES[page]), anchor=False, width="content")
        st.caption(escape_markdown(subtitle), width="stretch")


@contextmanager
def _show_status() -> Iterator[None]:
    """Show the progress of the `with` block, and a callback's error if the block did not render it."""
    errors = get_error_state()
    errors.current, errors.pending, errors.is_rendered = errors.pending, None, False
    slot = st.empty()
    try:
        with on_progress(_create_progress_listener(slot)):
            yield
    except JobAborted:
        errors.pending = errors.pending or errors.current  # for the run that follows the wait
        raise
    finally:
        if errors.current and not errors.is_rendered:
            with slot:
                render_error(errors.current)
        else:
            slot.empty()


def _create_progress_listener(slot: DeltaGenerator) -> ProgressListener:
    next_update_time = time.monotonic() + _PROGRESS_DELAY_SECONDS

    def update_progress(task: str, fraction: float) -> None:
        nonlocal next_update_time
        if time.monotonic() > next_update_time:
            next_update_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS
            if fraction < 1:
                slot.progress(fraction, escape_markdown(task))
            else:
                slot.empty()

    return update_progress


def _render_page_error(page: PageId, notice: ErrorNotice) -> None:
    render_error(notice)
    if page is not PageId.DATA:
        render_page_links({PageId.DATA: Message("Choose the data and inputs")})
