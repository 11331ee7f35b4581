"""The Playground page: gradient descent on one input, computed and animated in the browser."""

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.playground.sections import render_descent, render_introduction
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults


def _render_content(results: SessionResults) -> None:
    render_introduction(results)
    render_descent(results)
    render_page_links(
        {
            PageId.DATA: Message("Choose the data"),
            PageId.TRAIN: Message("Compare learning rates, using every input"),
        }
    )


render_page(PageId.PLAYGROUND, None, _render_content)
