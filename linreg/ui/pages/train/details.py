"""The Train page's tabs: the path, the rate map and the scalings."""

from functools import partial

import streamlit as st

from linreg.core.formatting import format_list
from linreg.core.messages import Message, join_sentences
from linreg.evaluation.samples import sample_fitted_rows
from linreg.model.model import Model
from linreg.presentation.charts.contour_data import ParameterPair
from linreg.presentation.charts.contours import build_contour_chart
from linreg.presentation.charts.costs import build_rate_map_chart
from linreg.presentation.tables.sweep import build_scaling_comparison_table
from linreg.presentation.text.scaling import describe_minmax_value, describe_scaling
from linreg.solvers.problem import Problem
from linreg.solvers.scaling import SCALINGS
from linreg.solvers.sweep import SweepResult, get_theta_names, run_sweep
from linreg.ui.components.playground.path import PathView, render_path, serialize_path
from linreg.ui.dispatch import dispatch
from linreg.ui.pages.common import render_learning_rate_select
from linreg.ui.pages.shared_view import render_shared_tabs, update_shared_view
from linreg.ui.state.actions import set_minmax_value
from linreg.ui.state.results import SessionResults
from linreg.ui.state.session import ViewState
from linreg.ui.widgets.controls import render_select, render_view_select
from linreg.ui.widgets.number_fields import render_number_field
from linreg.ui.widgets.text import (
    escape_markdown,
    render_caption,
    render_chart,
    render_label,
    render_markdown,
    render_table,
    render_text,
)

_MAX_FIT_POINTS = 60


def render_descent_tabs(results: SessionResults) -> None:
    """Render the tabs about the sweep of `results`."""
    render_shared_tabs(
        "train tabs",
        {
            "path": (Message("The path"), partial(_render_path, results)),
            "rates": (Message("Iterations by rate"), partial(_render_rate_map, results.sweep)),
            "scalings": (Message("Scaling side by side"), partial(_render_scalings, results)),
        },
        results.experiment.view.train_tab,
        lambda name: update_shared_view(train_tab=name),
    )


def _get_contour_axes(results: SessionResults) -> ParameterPair | None:
    """Return the indices of the parameters on the contour axes, or None if the model has only one."""
    parameter_count, pair = len(results.sweep.problem.optimum), results.experiment.view.contour_axes
    if pair and pair[0] != pair[1] and max(pair) < parameter_count:
        return pair
    return {1: None, 2: (0, 1)}.get(parameter_count, (1, 2))


def _render_axis_selects(sweep: SweepResult, pair: ParameterPair) -> None:
    """Selecting the parameter of the other axis swaps the two."""
    names, (x, y) = dict(enumerate(get_theta_names(sweep))), pair
    render_select(
        Message("Horizontal axis"),
        "x axis",
        x,
        names,
        lambda index: update_shared_view(contour_axes=(index, x if index == y else y)),
    )
    render_select(
        Message("Vertical axis"),
        "y axis",
        y,
        names,
        lambda index: update_shared_view(contour_axes=(y if index == x else x, index)),
    )


def _describe_contours(sweep: SweepResult, pair: ParameterPair | None) -> Message:
    if pair is None:
        return Message("Contours need two parameters, and this model has only one.")
    if fixed_names := [name for index, name in enumerate(get_theta_names(sweep)) if index not in pair]:
        return Message(
            "The contours are a slice of the cost, with {parameters} held at the final value. The paths of "
            "the full descent are projected onto that slice.",
            parameters=format_list(fixed_names, 3),
        )
    return Message("With two parameters, the contours show the whole problem.")


def _render_path(results: SessionResults) -> None:
    sweep, pair, sample_note = results.sweep, _get_contour_axes(results), None
    if pair:
        model = results.unpenalised_model
        sample = results.get_spec_result(
            "path sample",
            lambda: sample_fitted_rows(model, results.dataset.source, max_points=_MAX_FIT_POINTS),
        )
        view = PathView(sweep, results.selected_run, pair, model, sample, results.experiment.log_axis)
        key = (results.experiment.settings, view.run.alpha, pair, view.log_axis)
        render_path(results.get_rendered_result("path", lambda: serialize_path(view), *key))
        if (count := len(sample.values)) < sample.total_row_count:
            sample_note = Message(
                "The plot of the fit shows {count} of the {total:,} rows.",
                count=count,
                total=sample.total_row_count,
            )
    with st.grid(3, min_column_width=150):
        if pair:
            _render_axis_selects(sweep, pair)
        render_learning_rate_select(Message("Learning rate to use on every page"), results.experiment)
    render_caption(join_sentences([_describe_contours(sweep, pair), sample_note]))


def _render_rate_map(sweep: SweepResult) -> None:
    render_chart(build_rate_map_chart(sweep))
    render_caption(
        Message(
            "Ten times the rate needs a tenth of the iterations, until the steps begin to overshoot. Rates "
            "in the shaded part never converge. The counts are calculated from theory, for plain gradient "
            "descent."
        )
    )


def _render_scalings(results: SessionResults) -> None:
    problems = {name: results.get_problem(name) for name in reversed(list(SCALINGS))}
    if pair := _get_contour_axes(results):
        with st.grid(3, min_column_width=150):
            _render_axis_selects(results.sweep, pair)
    render_caption(_describe_contours(results.sweep, pair))
    for column, (name, problem) in zip(st.columns(len(problems)), problems.items(), strict=True):
        with column:
            label, description = SCALINGS[name].label, describe_scaling(problem)
            texts = {"label": escape_markdown(label), "description": escape_markdown(description)}
            render_markdown(Message("**{label}.** {description}", **texts))
            if pair:
                sweep = run_sweep(problem, "gd", [0.9 * problem.optimal_rate], iterations=100)
                render_chart(build_contour_chart(sweep, pair))
    render_caption(
        Message(
            "Each plot has equal axes and shows 100 steps at just under its own best rate. Descent is fast "
            "in a round bowl, and slow in a narrow valley."
        )
    )
    render_label(Message("All three end at the same model"))
    render_table(
        build_scaling_comparison_table(problems),
        Message("The final parameters under each scaling, and in original units"),
    )
    _render_minmax_demonstration(problems["minmax"], results.unpenalised_model, results.state.view)


def _render_minmax_demonstration(problem: Problem, model: Model, view: ViewState) -> None:
    numeric_indices = {
        column.name: index
        for index, column in enumerate(model.columns)
        if column.scalar_transform and column.input_columns[0] not in model.encoder.date_columns
    }
    if not numeric_indices or not model.spec.intercept:
        return
    render_label(Message("Min-max, and a value outside the range"))
    with st.grid(3, min_column_width=150):
        index = numeric_indices[render_view_select(Message("Input"), "minmax input", list(numeric_indices))]
        default_value = float(f"{problem.centres[index] + 1.5 * problem.scales[index]:.6g}")
        value = view.minmax_values.get((index, default_value), default_value)
        render_number_field(
            Message("New value"),
            "minmax value",
            value,
            lambda new_value: dispatch(set_minmax_value, (index, default_value), new_value),
        )
    render_text(describe_minmax_value(problem, index, value))
