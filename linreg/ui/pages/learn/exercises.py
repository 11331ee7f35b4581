"""The Learn page's tabs that use the current data, and the list of lessons."""

from functools import partial

import streamlit as st

from linreg.core.errors import LinregError
from linreg.core.formatting import format_list, format_number, format_rate
from linreg.core.messages import ContextMessage, Message, join_sentences
from linreg.experiment.lessons import LESSONS
from linreg.experiment.worked_example import (
    compute_worked_step,
    evaluate_common_mistakes,
    evaluate_first_rows,
)
from linreg.model.prediction.cases import format_input_value
from linreg.presentation.tables.sweep import format_parameters
from linreg.presentation.worked_example import (
    build_mistake_table,
    build_scaling_parameter_table,
    build_worked_parameter_table,
    build_worked_row_table,
)
from linreg.solvers.sweep import run_sweep
from linreg.ui.navigation import PageId
from linreg.ui.pages.common import render_learning_rate_select, render_model_notes, start_lesson
from linreg.ui.pages.shared_view import update_shared_view
from linreg.ui.sharing import build_link_url
from linreg.ui.state.cache import ResultCache
from linreg.ui.state.case_values import build_case_row, get_case_values, get_parsed_case
from linreg.ui.state.results import SessionResults
from linreg.ui.widgets.buttons import render_button
from linreg.ui.widgets.number_fields import render_number_field
from linreg.ui.widgets.text import (
    escape_markdown,
    render_caption,
    render_label,
    render_markdown,
    render_table,
    render_text,
)

_SCALING_HEADINGS = frozendict(
    zscore=Message("**1. Scale each input** (z-score)"),
    minmax=Message("**1. Scale each input** (min-max)"),
    none=Message("**1. Scale each input** (none)"),
)


def render_worked_step(results: SessionResults) -> None:
    """Render one iteration of plain gradient descent on the data of `results`, with every intermediate."""
    settings, alpha = results.experiment.settings, results.selected_run.alpha
    sweep = results.get_spec_result(
        "plain sweep",
        lambda: run_sweep(results.get_problem(), "gd", [alpha], settings.iterations, settings.stop),
        settings,
        alpha,
        max_entries=1,
    )
    run = sweep.runs[0]
    iteration = _render_step_controls(results, max(run.iterations, 1))
    first_rows = results.get_spec_result(
        "first rows", lambda: evaluate_first_rows(results.fit_context, results.unpenalised_model)
    )
    step = compute_worked_step(sweep, run, iteration - 1, first_rows)

    render_markdown(_SCALING_HEADINGS[settings.scaling])
    render_table(build_scaling_parameter_table(sweep), Message("How each input is scaled"))

    render_markdown(Message("**2. Predict each row with the old θ**: multiply each x by its θ, and add"))
    render_table(build_worked_row_table(step), Message("The first rows, with their predictions and errors"))
    row_notes = [
        Message(
            "The first {count} of m = {total:,} rows. The target is {target}.",
            count=len(step.row_numbers),
            total=sweep.problem.least_squares.row_count,
            target=results.spec.target_label,
        )
    ]
    if results.spec.weights:
        row_notes.append(
            Message("Each row's error also counts by its weight, and m is the sum of the weights.")
        )
    render_caption(join_sentences(row_notes))

    render_markdown(
        Message(
            "**3. Average error × x over all rows, and step against it**, with α = {rate}",
            rate=format_rate(alpha),
        )
    )
    render_table(
        build_worked_parameter_table(step), Message("Each derivative, and the old and new parameters")
    )
    costs = [format_number(cost, 8) for cost in run.costs[iteration - 1 : iteration + 1]]
    cost_notes = [
        Message(
            "Iteration {iteration:,} takes the cost from {before} to {after}.",
            iteration=iteration,
            before=costs[0],
            after=costs[-1],
        ),
        Message("The new θ is ({values}).", values=format_parameters(step.theta - step.update)),
    ]
    if settings.solver != "gd":
        cost_notes.append(
            Message("This is plain gradient descent, whichever method is set on the Train page.")
        )
    render_text(join_sentences(cost_notes))
    render_model_notes(results)


def _render_step_controls(results: SessionResults, last_iteration: int) -> int:
    """Return the selected iteration, from 1 to `last_iteration`."""
    iteration = min(results.experiment.view.worked_iteration, last_iteration)
    with st.grid(3, min_column_width=180):
        render_learning_rate_select(Message("Learning rate, from the Train page"), results.experiment)
        render_number_field(
            ContextMessage("selected step", "Iteration"),
            "iteration",
            iteration,
            lambda new_iteration: update_shared_view(worked_iteration=new_iteration),
            is_integer=True,
            min_value=1,
            max_value=last_iteration,
        )
    return iteration


def render_common_mistakes(results: SessionResults) -> None:
    """Render the figures that common mistakes give for the data and the new case of `results`."""
    model, case, alpha = results.unpenalised_model, get_parsed_case(results), results.selected_run.alpha
    if model.predict(build_case_row(model, get_case_values(results)))["prediction"].isna().any():
        raise LinregError(
            Message("The new case on the Compare page has no prediction. Correct it there first.")
        )
    values = [
        f"{name} = {value if isinstance(value, str) else format_input_value(model, name, value)}"
        for name, value in case.items()
    ]
    render_text(
        Message(
            "If your own working gives another figure, look for it here. The new case is {values}, as on "
            "the Compare page.",
            values=format_list(values),
        )
    )
    mistakes = results.get_spec_result(
        "mistakes",
        lambda: evaluate_common_mistakes(results.fit_context, model, case, alpha),
        alpha,
        *case.items(),
    )
    render_table(build_mistake_table(mistakes), Message("Common mistakes"))
    render_model_notes(results)


def render_lessons(cache: ResultCache) -> None:
    """Render a card for each lesson. Its button loads the lesson's table into `cache`."""
    with st.grid(3, min_column_width=260):
        for name, lesson in LESSONS.items():
            with st.container(border=True, height="stretch"):
                render_label(lesson.title)
                render_text(lesson.question)
                with st.container(horizontal=True, vertical_alignment="center"):
                    start = partial(start_lesson, cache, lesson)
                    render_button(Message("Start the lesson"), f"lesson {name}", start, is_primary=True)
                    st.link_button(
                        escape_markdown(Message("Link for a class")),
                        build_link_url(lesson.experiment, PageId.TRAIN),
                        type="tertiary",
                        key=f"link {name}",
                    )
