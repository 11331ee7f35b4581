"""The budget in page runs, fragment runs and callbacks, and the panel that shows the queue.

Only the start of a page run waits. A callback or a fragment that must wait is repeated in one. Later
callbacks wait behind it, so that all are applied in the order of the user's actions.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from linreg.core import limits
from linreg.core.capacity import is_metered, use_meter
from linreg.core.messages import Message
from linreg.ui.budget.server import Session, get_server
from linreg.ui.budget.visitor import JobAborted, Visitor
from linreg.ui.dispatch import get_store
from linreg.ui.widgets.text import escape_markdown, render_caption, render_label
lazy from linreg.ui.navigation import ensure_navigation

# Without the span, Streamlit would put this in the place of the previous run's style sheet.
_PANEL_STYLE = """<span></span><style>
.st-key-queue-panel > :has(.stHtml) { display: none; }
[data-testid=stLayoutWrapper]:has(> .st-key-queue-panel) { position: absolute; }
.st-key-queue-panel {
    position: fixed; top: 7rem; left: 50%; translate: -50%; z-index: 999989; visibility: visible;
    width: min(30rem, 100vw - 1.5rem); padding: 1rem 1.25rem; border-radius: 0.75rem;
    background: light-dark(#fff, #1b2430);
    box-shadow: 0 0 0 1px rgb(128 128 128 / 30%), 0 4px 18px rgb(0 0 0 / 25%);
}
</style>"""


def get_session() -> Session:
    """Return the current session. Unlike an access to `st.session_state`, a rerun cannot interrupt this."""
    context = get_script_run_ctx()
    assert context is not None
    return get_server().get_session(context)


@contextmanager
def enter_budget(retry: Callable[[], object] | None = None) -> Iterator[None]:
    """Meter the jobs in the `with` block, in shared mode. Its slot is released at the end.

    If the block is a callback, `retry` repeats it.
    """
    context = get_script_run_ctx(suppress_warning=True)
    if context is None or not limits.is_shared_mode():
        yield
        return
    visitor, is_nested = get_session().visitor, is_metered()
    try:
        with use_meter(visitor):
            yield
    except JobAborted:
        if is_nested:  # the next page run calls the block again
            raise
        if retry is None:
            st.rerun()
        visitor.deferred_callbacks.append(retry)
    else:
        if not (is_nested or retry) and context.fragment_ids_this_run and visitor.deferred_callbacks:
            st.rerun()
    finally:
        if not is_nested:
            visitor.scheduler.release(visitor.ticket)
            if retry is None and context.fragment_ids_this_run:
                visitor.finish_run()


def defer_callback(callback: Callable[[], object]) -> bool:
    """Append `callback` to the deferred callbacks if there are any, and return whether it did."""
    if is_metered() or get_script_run_ctx(suppress_warning=True) is None:
        return False
    if callbacks := get_session().visitor.deferred_callbacks:
        callbacks.append(callback)
    return bool(callbacks)


@contextmanager
def allow_queueing(page_id: str, on_abandon: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Wrap one run of the page `page_id`. It first waits in the queue, and repeats deferred callbacks.

    A page change during the wait discards those callbacks, and calls `on_abandon`.
    """
    session = get_session()
    visitor = session.visitor
    visitor.store = get_store()
    if session.page_id != page_id:
        if visitor.deferred_callbacks and visitor.pending_bytes is None:
            on_abandon()
            visitor.deferred_callbacks.clear()
        session.page_id, visitor.ticket.number, visitor.pending_bytes = page_id, None, None
    try:
        _wait_in_queue(visitor, st.empty())
        _repeat_callbacks(visitor.deferred_callbacks)
        yield
        session.remove_unused_uploads()
    finally:
        visitor.finish_run()


def _repeat_callbacks(callbacks: list[Callable[[], object]]) -> None:
    """Call and remove each of `callbacks`. One that is aborted or interrupted stays for the next run."""
    if not callbacks:
        return
    while callbacks:
        callbacks[0]()
        del callbacks[0]
    ensure_navigation()  # a callback may have requested a page


def _wait_in_queue(visitor: Visitor, slot: DeltaGenerator) -> None:
    position_slot, shown_position = None, 0

    def show_position(position: int) -> None:
        nonlocal position_slot, shown_position
        position_slot = position_slot or _render_panel(visitor, slot)
        if position != shown_position:
            shown_position = position
            with position_slot:
                render_label(Message("You are number {position} in the queue.", position=position))
        get_store()  # an access to `st.session_state` ends the run after a click or a disconnection

    visitor.wait_for_turn(show_position)
    if position_slot:
        slot.empty()


def _render_panel(visitor: Visitor, slot: DeltaGenerator) -> DeltaGenerator:
    """Render the panel in `slot`, and return the placeholder for the position."""

    def leave_queue() -> None:
        visitor.has_left_queue = True

    with slot.container(key="queue-panel", gap="xsmall"):
        st.html(_PANEL_STYLE)
        position_slot = st.empty()
        render_caption(Message("The server is busy. Your work will start automatically in its turn."))
        st.button(escape_markdown(Message("Leave the queue")), key="leave queue", on_click=leave_queue)
    return position_slot
