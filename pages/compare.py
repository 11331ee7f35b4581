"""The Compare page: the agreement of the solvers, and the prediction of each for a new input."""

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.compare.single_case import render_case_prediction
from linreg.ui.pages.compare.solvers import render_solver_comparison
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults


def _render_content(results: SessionResults) -> None:
    render_solver_comparison(results, render_case_prediction(results))
    render_page_links({PageId.LEARN: Message("Learn why it works")})


render_page(
    PageId.COMPARE,
    Message("Do the solvers agree, and what does each predict for my new input?"),
    _render_content,
)
