"""The Compare page's new case: its fields and its prediction."""

import math

from linreg.model.effects import Case
from linreg.ui.pages.common import render_model_notes
from linreg.ui.pages.predict.case_form import render_case_fields, render_case_result
from linreg.ui.state.case_values import get_encodable_case
from linreg.ui.state.results import SessionResults


def render_case_prediction(results: SessionResults) -> Case | None:
    """Render the new case of `results` and its prediction. Return the case if it is valid."""
    render_case_fields(results)
    prediction = render_case_result(results)
    render_model_notes(results)
    # A lasso that dropped every input predicts without parsing the fields, but the solvers encode them.
    return None if math.isnan(prediction) else get_encodable_case(results)
