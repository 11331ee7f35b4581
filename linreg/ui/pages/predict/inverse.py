"""What would it take? The value of one input that gives a target value."""

import math
from functools import partial

import pandas as pd
import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.languages import get_language
from linreg.core.messages import Message, join_sentences
from linreg.model.prediction.cases import parse_cases, to_timestamp
from linreg.model.prediction.intervals import IntervalEvaluator
from linreg.model.prediction.row_notes import RowNotes
from linreg.model.what_if.inversion import NO_SOLVABLE_INPUT_MESSAGE
from linreg.model.what_if.profile import compute_input_profiles
from linreg.presentation.charts.cases import build_solution_chart
from linreg.presentation.text.cases import (
    describe_replicate_mean,
    describe_solution_ranges,
    describe_solutions,
    get_solution_range_label,
)
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.common import render_level_select
from linreg.ui.pages.predict.case_form import render_case_fields, render_leak_warning
from linreg.ui.pages.predict.inverse_batch import render_batch_solutions
from linreg.ui.state.case_values import parse_input_text
from linreg.ui.state.number_text import format_field_number
from linreg.ui.state.predict.unknowns import (
    get_default_target,
    get_fixed_inputs,
    rank_solvable_inputs,
    update_inverse,
)
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.containers import render_lazy_expander
from linreg.ui.widgets.controls import render_select, render_text_field
from linreg.ui.widgets.errors import handle_errors
from linreg.ui.widgets.number_fields import render_number_field
from linreg.ui.widgets.text import (
    render_caption,
    render_chart,
    render_headline,
    render_info,
    render_label,
    render_text,
    render_warning,
)

_MAX_REPLICATES = 1_000_000


def render_inverse_prediction(results: SessionResults) -> None:
    """Render the inverse prediction of the model of `results`, with the other inputs fixed at its case."""
    if not (names := rank_solvable_inputs(results)):
        render_info(NO_SOLVABLE_INPUT_MESSAGE)
        return
    name = next((name for name in names if name == results.state.view.inverse.input_name), names[0])
    target_text = _render_question(results, name, names)
    with st.container(), handle_errors():
        _render_answer(results, name, target_text)
    if len(results.model.inputs) > 1:
        render_label(Message("With the other inputs fixed at"))
        render_case_fields(results, name)
    render_lazy_expander(
        Message("Many target values: paste them, or upload a file"),
        "open unknowns",
        partial(render_batch_solutions, results, name),
    )


def _render_question(results: SessionResults, name: str, names: list[str]) -> str:
    """Return the text of the target value's field."""
    inverse, target = results.state.view.inverse, results.spec.target
    target_text = inverse.target_text
    if target_text is None:
        target_format = results.model.training.formats.get(target)
        target_text = format_field_number(
            get_default_target(results), target_format.decimal if target_format else "."
        )
    with st.grid(4, min_column_width=150):
        render_text_field(
            Message("Target {target}", target=target),
            "target value",
            target_text,
            lambda text: dispatch(update_inverse, target_text=text.strip()),
        )
        render_select(
            Message("Solve for"),
            "unknown input",
            name,
            {option: option for option in names},
            lambda option: dispatch(update_inverse, input_name=option),
        )
        render_number_field(
            Message("Number of readings"),
            "replicates",
            inverse.replicates,
            lambda count: dispatch(update_inverse, replicates=count),
            is_integer=True,
            min_value=1,
            max_value=_MAX_REPLICATES,
            help_text=Message(
                "If the target value is the mean of several readings, the interval is narrower."
            ),
        )
        render_level_select(results.experiment.level)
    return target_text


def _render_answer(results: SessionResults, name: str, target_text: str) -> None:
    model, level, replicates = results.model, results.experiment.level, results.state.view.inverse.replicates
    if isinstance(target_value := parse_input_text(model, model.spec.target, target_text), str):
        raise LinregError(Message("Type the value of {target} as a number.", target=model.spec.target))
    fixed = get_fixed_inputs(results, name)
    solutions = results.get_spec_result(
        "solutions",
        lambda: model.solve_input(name, target_value, fixed, level, replicates, every_solution=True),
        *(name, target_value, tuple(fixed.items()), level, replicates),
        get_language(),  # the solutions hold rendered notes
    )
    with st.container(border=True, gap="xsmall"):
        render_headline(describe_solutions(model, name, target_value, solutions))
        if ranges := describe_solution_ranges(model, name, solutions, level, replicates):
            render_text(ranges)
        for note in filter(None, dict.fromkeys(solutions["note"])):
            render_warning(note)
        render_leak_warning(results)
    # The plot extends to the case's value, and so to an estimate outside the training range.
    value = solutions["estimate"].iloc[0]
    if pd.isna(value):
        value = model.training.ranges[name][0]
        value = to_timestamp(value) if name in model.encoder.date_columns else value
    evaluator = IntervalEvaluator(model, level, False, replicates)
    cases = parse_cases(model, pd.DataFrame([{**fixed, name: value}]), RowNotes(1))
    (profile,) = compute_input_profiles(evaluator, cases, [name])
    if not math.isnan(profile.case["prediction"][0]):
        render_chart(build_solution_chart(model, profile, target_value, solutions))
        explanation = Message(
            "The band is the {label}. The interval for {name} spans the values at which the band contains "
            "the target value.",
            name=name,
            label=get_solution_range_label(level, replicates),
        )
        render_caption(join_sentences([explanation, describe_replicate_mean(model, replicates)]))
