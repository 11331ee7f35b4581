"""Fragments: parts of a page that rerun on their own."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps

import streamlit as st

from linreg.ui.dispatch import get_store
from linreg.ui.widgets.control_registry import get_registry
from linreg.ui.widgets.errors import enter_app_context, get_error_state


def fragment[**P](
    render_content: Callable[P, object], run_every: timedelta | None = None
) -> Callable[P, None]:
    """Apply `st.fragment` with `run_every` to `render_content`, and run it inside `enter_app_context`.

    If the fragment or one of its callbacks changes the state, the whole page reruns. Otherwise the other
    results, the Undo button and the state that the browser stores would be stale.
    """

    @st.fragment(run_every=run_every)
    @wraps(render_content)
    def render_fragment(*args: P.args, **kwargs: P.kwargs) -> None:
        _rerun_stale_page()
        with enter_app_context():
            render_content(*args, **kwargs)
        _rerun_stale_page()

    return render_fragment


def _rerun_stale_page() -> None:
    rendered_state = get_registry().rendered_state
    if rendered_state and (rendered_state != get_store().state or get_error_state().pending):
        st.rerun()
