"""The fields of the new case and its prediction, which Predict and Compare share."""

import datetime
import math
from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from linreg.core.formatting import format_parenthesized
from linreg.core.messages import Message, PluralMessage, join_sentences
from linreg.design.levels import MISSING_LEVEL
from linreg.experiment.experiment import Experiment
from linreg.model.binary_target import describe_binary_target
from linreg.model.prediction.cases import to_timestamp
from linreg.model.what_if.solution_notes import has_time_of_day
from linreg.presentation.text.cases import describe_date_parts, format_case_value
from linreg.presentation.text.model import (
    describe_leak_warning,
    describe_prediction_range,
    describe_prediction_value,
)
from linreg.sources.chunk import EPOCH
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.common import render_level_select
from linreg.ui.state.actions import update_experiment
from linreg.ui.state.case_values import get_case_row, get_case_values, set_case_text, set_case_value
from linreg.ui.state.number_text import format_field_number
from linreg.ui.state.predict.inputs import split_inputs
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_bound_widget, render_select, render_text_field, render_toggle
from linreg.ui.widgets.text import render_caption, render_headline, render_text, render_warning

_MAX_UNSCROLLED_FIELDS = 16


def render_case_result(results: SessionResults) -> float:
    """Render the prediction for the case of `results`, and return it. It is NaN if the case is invalid."""
    model, experiment = results.model, results.experiment
    level, average = experiment.level, experiment.average
    # The row has only inputs with a field, so no note is about a value that the user cannot change.
    result = results.get_rendered_result(
        "case prediction",
        lambda: model.predict(get_case_row(results), level, average).iloc[0],
        level,
        average,
        *get_case_values(results).items(),
    )
    with st.container(border=True, gap="xsmall"):
        with st.grid(2, min_column_width=460, vertical_alignment="center"):
            with st.container(gap="xsmall"):
                if math.isnan(result["prediction"]):
                    render_headline(Message("No prediction for this case"))
                else:
                    render_headline(describe_prediction_value(model, result, average))
                    range_text = describe_prediction_range(model, result, level, average)
                    render_text(join_sentences([range_text, *describe_binary_target(model)]))
            render_range_controls(experiment)
        if result["note"]:
            render_warning(result["note"])
        render_leak_warning(results)
    return float(result["prediction"])


def render_leak_warning(results: SessionResults) -> None:
    """Render a warning if an input of the model of `results` may give the target away."""
    if leak_warning := describe_leak_warning(results.leakage_findings):
        render_warning(
            join_sentences(
                [leak_warning, Message("See the checks on the Model page, where you can drop it.")]
            )
        )


def render_range_controls(experiment: Experiment) -> None:
    """Render the level of the ranges of `experiment`, and whether they are for an average."""
    with st.container(horizontal=True, vertical_alignment="center"):
        render_level_select(experiment.level, is_label_hidden=True)
        render_toggle(
            Message("For the average of many such cases"),
            "average",
            experiment.average,
            lambda is_on: dispatch(update_experiment, average=is_on),
            help_text=Message(
                "An average is known more closely than any one case. With a log target it is also higher "
                "than the typical value."
            ),
        )


def render_case_fields(results: SessionResults, excluded_input: str | None = None) -> None:
    """Render the main fields of the case of `results` and fold the others, all but `excluded_input`."""
    main_inputs, other_inputs = (
        [name for name in names if name != excluded_input] for names in split_inputs(results)
    )
    _render_field_grid(results, main_inputs)
    render_other_fields(results, other_inputs)


def render_other_fields(
    results: SessionResults, names: Sequence[str], render_first: Callable[[], object] = lambda: None
) -> None:
    """Fold the fields of the inputs `names` of `results`, if there are any, below `render_first`."""

    def render_content() -> None:
        render_first()
        with st.container(height=380 if len(names) > _MAX_UNSCROLLED_FIELDS else "content", border=False):
            _render_field_grid(results, names)

    if names:
        label = PluralMessage("{count:,} other input", "{count:,} other inputs", count=len(names))
        render_lazy_expander(label, "open other inputs", render_content)


def _render_field_grid(results: SessionResults, names: Sequence[str]) -> None:
    case = get_case_values(results)
    with st.grid(4, min_column_width=150):
        for name in names:
            render_input_field(results, name, case[name])


def render_input_field(results: SessionResults, name: str, value: float | str) -> None:
    """Render the field of the input `name` of `results`, which displays `value`."""
    encoder = results.model.encoder
    with st.container(gap="xxsmall"):
        if name in encoder.levels:
            _render_level_field(results, name, value)
        elif name in encoder.date_columns:
            _render_date_field(results, name, value)
            render_caption(describe_date_parts(results.model, name, value))
        else:
            _render_numeric_field(results, name, value)


def _render_level_field(results: SessionResults, name: str, value: float | str) -> None:
    levels = results.model.encoder.levels[name]
    options = [*levels, value, *([""] if levels.missing_index >= 0 and MISSING_LEVEL not in levels else [])]
    render_select(
        name,
        f"case level {name}",
        value,
        {option: format_case_value(results.model, name, str(option)) for option in options},
        lambda level: dispatch(set_case_value, results.cache, name, level),
    )


def _render_date_field(results: SessionResults, name: str, value: float | str) -> None:
    def store_date(date: datetime.date | None) -> None:
        days = "" if date is None else (pd.Timestamp(date) - EPOCH) / pd.Timedelta(days=1)
        dispatch(set_case_value, results.cache, name, days)

    timestamp = None if isinstance(value, str) else to_timestamp(value).to_pydatetime()
    # `value=None` lets the field be emptied.
    if not has_time_of_day(results.model, name):
        render_bound_widget(
            partial(st.date_input, value=None, min_value=datetime.date.min, max_value=datetime.date.max),
            name,
            f"case date {name}",
            timestamp and timestamp.date(),
            store_date,
        )
    else:
        render_bound_widget(
            partial(
                st.datetime_input,
                value=None,
                min_value=datetime.datetime.min,
                max_value=datetime.datetime.max,
            ),
            name,
            f"case time {name}",
            timestamp and timestamp.replace(second=0),
            store_date,
        )


def _render_numeric_field(results: SessionResults, name: str, value: float | str) -> None:
    model = results.model
    # The field uses the training file's decimal mark, so that editing one digit cannot turn 1.234 into 1235.
    column_format = model.training.formats.get(name)
    decimal = column_format.decimal if column_format else "."
    field_text = value if isinstance(value, str) else format_field_number(value, decimal)
    unit = model.get_unit(name)
    label = format_parenthesized(name, unit) if unit and unit not in name else name
    render_text_field(
        label,
        f"case number {name}",
        field_text,
        lambda text: dispatch(set_case_text, results.cache, name, text),
        placeholder=format_case_value(model, name, "") if model.spec.missing == "indicator" else None,
    )
    parsed_value, typed_text = results.state.view.typed_texts.get(name, (value, field_text))
    if parsed_value == value and typed_text != field_text:
        render_caption(Message("“{text}” was read as {value}.", text=typed_text, value=field_text))
