"""The Learn page: the derivation, a worked step, common mistakes and lessons."""

from functools import partial

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.learn.derivation import render_derivation
from linreg.ui.pages.learn.exercises import render_common_mistakes, render_lessons, render_worked_step
from linreg.ui.pages.shared_view import render_shared_tabs, update_shared_view
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults


def _render_content(results: SessionResults) -> None:
    render_shared_tabs(
        "learn tabs",
        {
            "derivation": (Message("The derivation"), render_derivation),
            "step": (Message("One step with your numbers"), partial(render_worked_step, results)),
            "mistakes": (Message("Why my answer differs"), partial(render_common_mistakes, results)),
            "lessons": (Message("Lessons"), partial(render_lessons, results.cache)),
        },
        results.experiment.view.learn_tab,
        lambda name: update_shared_view(learn_tab=name),
    )
    render_page_links(
        {PageId.PLAYGROUND: Message("Watch it happen"), PageId.MODEL: Message("See how good the model is")}
    )


render_page(PageId.LEARN, Message("Why does gradient descent work?"), _render_content)
