"""The Train page: gradient descent at several learning rates."""

import streamlit as st

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.common import render_model_notes
from linreg.ui.pages.train.controls import render_lesson_bar, render_training_controls
from linreg.ui.pages.train.details import render_descent_tabs
from linreg.ui.pages.train.log import render_iteration_log
from linreg.ui.pages.train.results import render_cost_curves, render_verdicts
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults


def _render_content(results: SessionResults) -> None:
    render_lesson_bar(results)
    render_training_controls(results)
    render_cost_curves(results)
    tabs_container = st.container()
    render_verdicts(results)
    render_iteration_log(results)
    render_model_notes(results)
    render_page_links(
        {
            PageId.COMPARE: Message("Check it against the normal equations"),
            PageId.LEARN: Message("Learn why it works"),
        }
    )
    with tabs_container:  # last, because a browser receives nothing else while it reads the path's data
        render_descent_tabs(results)


render_page(PageId.TRAIN, Message("Which learning rate works?"), _render_content)
