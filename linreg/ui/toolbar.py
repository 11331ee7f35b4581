"""The controls on every page: Undo, Redo, sharing and the language, and the notice of the last change."""

from functools import partial

import streamlit as st

from linreg.core.languages import get_language, list_language_names
from linreg.core.messages import Message
from linreg.ui.dispatch import bind_action
from linreg.ui.language import choose_language
from linreg.ui.navigation import PageId
from linreg.ui.persistence import start_over
from linreg.ui.sharing import render_share_menu
from linreg.ui.state.loading import restore_state
from linreg.ui.state.store import SessionStore
from linreg.ui.widgets.buttons import render_button, render_undo_button
from linreg.ui.widgets.text import escape_markdown, render_text

_MAX_FILE_NAME_LENGTH = 40
_START_OVER_KEY = "open start over"


def render_toolbar(store: SessionStore, page: PageId) -> None:
    """Render the controls for `store` on `page`. The style sheet positions their containers by key."""
    with st.container(key="chrome", gap=None):
        with st.container(key="toolbar", horizontal=True, gap="xsmall", width="content", wrap=False):
            render_undo_button("undo change")
            render_button(
                Message("Redo"),
                "redo change",
                store.redo,
                icon=":material/redo:",
                is_disabled=not store.redo_states,
            )
            render_share_menu(store.results, page)
            render_start_over_menu()
            render_language_switch()
        if store.notice:
            with st.container(key="notice", horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.info(escape_markdown(store.notice))
                render_undo_button("undo notice")
                render_button(Message("Close"), "close notice", store.dismiss_notice, icon=":material/close:")
    with st.container(key="suspended"):
        if suspended := store.state.suspended_state:
            label = (
                Message("Back to {name}", name=suspended.upload.name[:_MAX_FILE_NAME_LENGTH])
                if suspended.upload
                else Message("Back to my own table")
            )
            render_button(
                label,
                "restore state",
                bind_action(restore_state),
                icon=":material/arrow_back:",
                is_small=True,
            )


def render_language_switch() -> None:
    """Render a button for each other language, under its own name. Several are put in a popover."""
    names = {tag: name for tag, name in list_language_names().items() if tag != get_language().tag}
    with (
        st.popover(escape_markdown(Message("Language")), icon=":material/translate:")
        if len(names) > 1
        else st.container(key="language-switch", width="content")
    ):
        for tag, name in names.items():
            render_button(name, f"language {tag}", partial(choose_language, tag))


def render_start_over_menu() -> None:
    """Render the popover that erases the session. It asks first, because that cannot be undone."""

    def erase_session() -> None:
        start_over()
        st.session_state[_START_OVER_KEY] = False

    label = escape_markdown(Message("Start over"))
    popover = st.popover(label, icon=":material/restart_alt:", key=_START_OVER_KEY, on_change="rerun")
    if popover.open:
        with popover:
            render_text(Message("This erases your table and every choice. It cannot be undone."))
            render_button(Message("Erase and start over"), "start over", erase_session, is_primary=True)
