"""Tabs and expanders whose state is in `Experiment.view`, so that a link reopens them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from linreg.core.messages import Text
from linreg.experiment.experiment import MAX_OPEN_SECTIONS
from linreg.ui.dispatch import amend, get_store
from linreg.ui.state.actions import update_experiment
from linreg.ui.state.session import SessionState
from linreg.ui.widgets.containers import LazyTab
from linreg.ui.widgets.controls import render_bound_widget
from linreg.ui.widgets.errors import handle_errors, run_callback
from linreg.ui.widgets.text import escape_markdown


def update_shared_view(**changes: Any) -> None:
    """Apply `changes` to the fields of the experiment's view, without an undo step."""

    def apply_changes(state: SessionState) -> SessionState:
        return update_experiment(state, view=replace(state.experiment.view, **changes))

    amend(apply_changes)


def render_shared_tabs(
    key: str, tabs: Mapping[str, LazyTab], selected: str | None, on_change: Callable[[str], object]
) -> None:
    """Render tabs, and call the function of the open one.

    Args:
        key: The widget key.
        tabs: The label and the function of each tab, by name.
        selected: The name of the open tab. Any other value opens the first.
        on_change: Called with the name of a tab that the user opens.
    """
    labels = {name: escape_markdown(label) for name, (label, _) in tabs.items()}
    names = {label: name for name, label in labels.items()}
    open_name = selected if selected is not None and selected in tabs else next(iter(tabs))
    containers: dict[str, DeltaGenerator] = {}

    def mount_tabs(_: str, on_change: Callable[[], None], **__: object) -> object:
        containers.update(zip(tabs, st.tabs(list(names), key=key, on_change=on_change), strict=True))
        return st.session_state[key]

    def handle_change(label: str) -> None:
        if label in names:  # just after a switch of language, the browser can send the previous label
            on_change(names[label])

    render_bound_widget(mount_tabs, "", key, labels[open_name], handle_change)
    with containers[open_name], handle_errors():
        tabs[open_name][1]()


def render_shared_expander(label: Text, key: str, render_content: Callable[[], object]) -> None:
    """Render an expander with `label` and the widget `key`. Call `render_content` in it if it is open."""

    def store_state() -> None:
        others = tuple(name for name in get_store().state.experiment.view.open_sections if name != key)
        update_shared_view(
            open_sections=(key, *others)[:MAX_OPEN_SECTIONS] if st.session_state[key] else others
        )

    if key in get_store().state.experiment.view.open_sections:
        st.session_state[key] = True
    expander = st.expander(escape_markdown(label), key=key, on_change=run_callback, args=(store_state,))
    if expander.open:
        with expander, handle_errors():
            render_content()
