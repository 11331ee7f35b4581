"""Expanders and tabs whose content is computed only while they are open."""

from collections.abc import Callable, Sequence

import streamlit as st

from linreg.core.messages import Text
from linreg.ui.dispatch import amend, get_store
from linreg.ui.state.actions import set_view_choice
from linreg.ui.widgets.control_registry import get_registry
from linreg.ui.widgets.errors import handle_errors
from linreg.ui.widgets.text import escape_markdown

type LazyTab = tuple[Text, Callable[[], object]]


def render_lazy_expander(label: Text, key: str, render_content: Callable[[], object]) -> None:
    """Render an expander with `label` and the widget `key`. Call `render_content` in it if it is open."""
    if key in st.session_state and key not in get_registry().mounted_keys:
        st.session_state[key] = st.session_state[key]  # a new label would otherwise close it
    get_registry().rendered_keys.add(key)
    expander = st.expander(escape_markdown(label), key=key, on_change="rerun")
    if expander.open:
        with expander, handle_errors():
            render_content()


def render_lazy_tabs(key: str, tabs: Sequence[LazyTab]) -> None:
    """Render `tabs`, each a label and a function, with the widget `key`. Call the open tab's function.

    The index of the open tab is stored under `key` in `ViewState.choices`.
    """
    labels = [escape_markdown(label) for label, _ in tabs]
    stored_index = get_store().state.view.get_choice(key, 0)
    # While the tabs are mounted, a restoration can change the stored index, and the language their labels.
    is_stale = key not in st.session_state or st.session_state.get(f"{key} index") != (stored_index, labels)
    if is_stale and 0 <= stored_index < len(labels):
        st.session_state[key] = labels[stored_index]
    containers = st.tabs(labels, key=key, on_change="rerun")
    for index, (container, (_, render_content)) in enumerate(zip(containers, tabs, strict=True)):
        if container.open:
            if index != stored_index:
                amend(set_view_choice, key, index)
            st.session_state[f"{key} index"] = (index, labels)
            with container, handle_errors():
                render_content()
