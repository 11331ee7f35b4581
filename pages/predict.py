"""The Predict page: one case with its profiler and explanation, a batch of cases, and inverse prediction."""

import math
from functools import partial

from linreg.core.messages import Message
from linreg.ui.navigation import PageId, render_page_links
from linreg.ui.pages.common import describe_model_rows, render_cautions
from linreg.ui.pages.predict.batch import render_batch_predictions
from linreg.ui.pages.predict.case_form import render_case_result
from linreg.ui.pages.predict.explanation import render_explanation
from linreg.ui.pages.predict.inverse import render_inverse_prediction
from linreg.ui.pages.predict.profiler import render_profiler
from linreg.ui.shell import render_page
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.containers import render_lazy_tabs
from linreg.ui.widgets.text import render_caption


def _render_single_case(results: SessionResults) -> None:
    prediction = render_case_result(results)
    render_profiler(results, has_prediction=not math.isnan(prediction))
    if not math.isnan(prediction):
        render_explanation(results, prediction)


def _render_content(results: SessionResults) -> None:
    _ = results.model  # an invalid spec is then reported once, for the whole page
    render_lazy_tabs(
        "predict tabs",
        [
            (Message("One case"), partial(_render_single_case, results)),
            (Message("Many cases"), partial(render_batch_predictions, results)),
            (Message("What would it take?"), partial(render_inverse_prediction, results)),
        ],
    )
    render_caption(describe_model_rows(results, is_brief=True))
    render_cautions(results)
    render_page_links({PageId.REPORT: Message("Write the report")})


render_page(
    PageId.PREDICT,
    Message("What does the model predict, and what would it take to reach a given value?"),
    _render_content,
)
