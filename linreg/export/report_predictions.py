"""The view of the predictions in the HTML report."""

from linreg.core.messages import Text
from linreg.evaluation.default_case import compute_default_case
from linreg.evaluation.prediction_accuracy import measure_accuracy
from linreg.export import report_text
from linreg.export.prediction_display import (
    MAX_SHOWN_ROWS,
    build_prediction_table,
    complete_case,
    describe_predictions,
    format_inputs,
    is_within_page_width,
    select_blank_target_rows,
)
from linreg.export.report_views import (
    PredictionsView,
    build_table_view,
)
from linreg.io.table import Table
from linreg.model.effects import Case, build_case_frame, build_typical_case
from linreg.model.model import Model
from linreg.model.prediction.predict import to_case_frame
from linreg.presentation.text.model import (
    describe_prediction,
)
from linreg.sources.factory import Data, create_source

_MAX_AVERAGED_INPUTS = 6
_MAX_FIRST_PAGE_CASES = 8
_MAX_FIRST_PAGE_INPUT_VALUES = 48


def build_predictions_view(
    model: Model, data: Data, cases: Data | None, level: float, average: bool
) -> PredictionsView:
    """Predict `cases`. All arguments are as for `render_report`."""
    description: Text | None = None
    has_row_numbers = isinstance(cases, Table)
    if cases is None:
        cases = select_blank_target_rows(model, data)
        if len(cases):
            description = report_text.describe_blank_target_rows(model.spec)
            has_row_numbers = cases.index.nlevels == 1
        else:
            cases = build_case_frame(model, [_select_typical_case(model, data)])
            description = report_text.TYPICAL_CASE_DESCRIPTION
    predictions = model.predict(cases, level, average)
    rows = cases.frame.set_axis(cases.row_numbers) if isinstance(cases, Table) else to_case_frame(cases)
    description = description or measure_accuracy(model, rows, predictions).describe_accuracy(level, average)
    case_count = len(predictions)
    headline: Text = describe_predictions(model, level, average)
    if case_count == 1:
        headline = describe_prediction(model, predictions.iloc[0], level, average)

    rows, predictions = rows[:MAX_SHOWN_ROWS], predictions[:MAX_SHOWN_ROWS]
    has_input_columns = is_within_page_width(model, rows)
    frame = build_prediction_table(
        model,
        rows,
        predictions.assign(note=""),  # each note gets a line below its row, instead of a column
        include_inputs=has_input_columns,
        include_row_numbers=has_row_numbers,
    )
    notes = predictions["note"].tolist()
    input_values = [] if has_input_columns else format_inputs(model, rows)
    first_page_count = _count_first_page_cases(input_values)
    has_more_cases = case_count > first_page_count
    return PredictionsView(
        headline=headline,
        description=description,
        first_page_table=build_table_view(
            frame[:first_page_count], notes[:first_page_count], input_values[:first_page_count]
        ),
        first_page_caption=(
            report_text.describe_first_page_truncation(first_page_count, case_count)
            if has_more_cases
            else None
        ),
        full_table=build_table_view(frame, notes, input_values) if has_more_cases else None,
        full_caption=report_text.describe_truncation(len(frame), case_count)
        if case_count > len(frame)
        else None,
    )


def _select_typical_case(model: Model, data: Data) -> Case:
    """The averages of many inputs combine to a case that is unlike any row."""
    if len(model.inputs) <= _MAX_AVERAGED_INPUTS:
        return build_typical_case(model)
    return complete_case(model, compute_default_case(create_source(data), model.spec.filters))


def _count_first_page_cases(input_values: list[dict[str, str]]) -> int:
    if not input_values:
        return _MAX_FIRST_PAGE_CASES
    return max(1, min(_MAX_FIRST_PAGE_CASES // 2, _MAX_FIRST_PAGE_INPUT_VALUES // len(input_values[0])))
