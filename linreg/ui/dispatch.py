"""Access to the current browser session's store."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from linreg.core.messages import Message
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.store import Action, SessionStore

STORE_KEY = "store"


def get_store() -> SessionStore:
    """Return the session's store, creating it on first use."""
    if STORE_KEY not in st.session_state:
        st.session_state[STORE_KEY] = SessionStore(cache=ResultCache(_show_spinner))
    store: SessionStore = st.session_state[STORE_KEY]
    return store


def _show_spinner() -> AbstractContextManager[object]:
    is_script_thread = get_script_run_ctx(suppress_warning=True) is not None
    return st.spinner(str(Message("Working…"))) if is_script_thread else nullcontext()


def dispatch[**P](action: Action[P], /, *args: P.args, **kwargs: P.kwargs) -> None:
    """Replace the session's state with `action(state, *args, **kwargs)`."""
    get_store().dispatch(action, *args, **kwargs)


def amend[**P](action: Action[P], /, *args: P.args, **kwargs: P.kwargs) -> None:
    """Like `dispatch`, but without an undo step: for a change that the user did not ask for."""
    get_store().amend(action, *args, **kwargs)


def bind_action[**P](action: Action[P], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[], None]:
    """Return a button callback that dispatches `action` with `args` and `kwargs`."""
    # Looked up now: a rerun can interrupt any access to `st.session_state`, which would lose the click.
    store = get_store()
    return lambda: store.dispatch(action, *args, **kwargs)
