"""The Data page: the table, its target and its inputs."""

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.data.preview import render_preview
from linreg.ui.pages.data.receipt import render_receipt
from linreg.ui.pages.data.source import render_source_selector
from linreg.ui.pages.data.terms import render_term_controls
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults


def _render_content(results: SessionResults) -> None:
    render_source_selector(results)
    render_receipt(results)
    render_term_controls(results)
    render_preview(results)
    render_page_links(
        {
            PageId.MODEL: Message("See how good the model is"),
            PageId.TRAIN: Message("Train the model by gradient descent"),
        }
    )


render_page(PageId.DATA, Message("What am I predicting, and from what?"), _render_content)
