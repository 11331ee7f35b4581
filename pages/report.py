"""The Report page: the write-up and the downloads."""

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.report.downloads import render_downloads
from linreg.ui.pages.report.write_up import render_methods, render_model_tables
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults


def _render_content(results: SessionResults) -> None:
    render_model_tables(results)
    render_methods(results)
    render_downloads(results)
    render_page_links({PageId.DATA: Message("Start on another table")})


render_page(PageId.REPORT, Message("How do I write up the results and share them?"), _render_content)
