"""The Model page: the verdict, the checks, which inputs matter, and the tables."""

import streamlit as st

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.model.alternatives import render_alternatives
from linreg.ui.pages.model.details import render_details
from linreg.ui.pages.model.effects import render_effects, render_folded_effects
from linreg.ui.pages.model.findings import render_findings
from linreg.ui.pages.model.search import render_search
from linreg.ui.pages.model.verdict import render_verdict
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.errors import handle_errors


def _render_content(results: SessionResults) -> None:
    _ = results.model  # if there is none, its error replaces every section
    with st.container(), handle_errors():  # without the training rows, this says how to supply them
        render_verdict(results)
        render_search(results)
    findings_container = st.container(gap="xsmall")
    with st.container():
        render_effects(results)
    with st.container(gap="xsmall"):
        render_folded_effects(results)
        render_details(results)
        render_alternatives(results)
    render_page_links({PageId.PREDICT: Message("Predict new cases")})
    if results.state.has_rows:
        with findings_container, handle_errors():  # last, because it refits the model to score each fix
            render_findings(results)


render_page(
    PageId.MODEL,
    Message("How good is the model, can it be better, and which inputs matter?"),
    _render_content,
)
