"""The language of a browser session: the visitor's choice, or else the browser's own."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from linreg.core.languages import ENGLISH, Language, find_language, get_language, list_language_names
from linreg.ui.components.streamlit_labels import STREAMLIT_LABELS

# Not part of SessionState: it is no undo step, and no snapshot, link or project has it.
_CHOICE_KEY = "language choice"
_COMPONENT_KEY = "hidden-language"  # app.css hides it by this prefix
_STORAGE_NAME = "linreg_language"  # of a cookie, and of its copy in localStorage
_mount_page_language = st.components.v2.component(
    "linreg_page_language",
    js=(Path(__file__).parent / "components/page_language.js").read_text(encoding="utf-8"),
)


def get_session_language() -> Language:
    """Return the language chosen in this session, or else in an earlier one, or else the browser's."""
    context = get_script_run_ctx()
    # A rerun can interrupt a lookup by key, which would lose a callback. `to_dict` is slower, but safe.
    state = st.session_state if context and context.has_script_started else st.session_state.to_dict()
    for tag in (state.get(_CHOICE_KEY), st.context.cookies.get(_STORAGE_NAME)):
        if isinstance(tag, str) and tag in list_language_names():
            return find_language(tag)
    return find_language(st.context.locale)


def choose_language(tag: str) -> None:
    """Render the session's later runs in the language with `tag`. This is for callbacks."""
    st.session_state[_CHOICE_KEY] = tag


def apply_page_language() -> None:
    """Set `<html lang>`, translate Streamlit's own labels, and keep the visitor's choice in the browser."""
    language = get_language()
    labels = () if language is ENGLISH else STREAMLIT_LABELS
    _mount_page_language(
        key=_COMPONENT_KEY,
        data={
            "tag": language.tag,
            "tags": list(list_language_names()),
            "isChosen": _CHOICE_KEY in st.session_state,
            "storageName": _STORAGE_NAME,
            "labels": {label.msgid: str(label) for label in labels},
        },
        on_stored_change=_adopt_stored_choice,
    )


def _adopt_stored_choice() -> None:
    """A proxy may remove the cookie, and the browser then sends its copy."""
    if isinstance(tag := st.session_state[_COMPONENT_KEY].get("stored"), str):
        choose_language(tag)
