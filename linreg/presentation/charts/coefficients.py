"""Charts of coefficients: with intervals, by solver, along a penalty path, and over simulated refits."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from linreg.core.arrays import FloatArray
from linreg.core.formatting import format_percent
from linreg.core.messages import Message
from linreg.design.columns import DesignColumn
from linreg.model.model import Model
from linreg.presentation.charts import style
from linreg.presentation.charts.chart import Chart, cache_template
from linreg.solvers.penalty import PenaltyPath
from linreg.solvers.registry import SOLVERS
from linreg.solvers.solution import SolverResult

_MAX_TERMS, _MAX_SOLVER_TERMS = 25, 12
_INTERVAL_TOOLTIP_TITLES = frozendict(low_tooltip=Message("Low"), high_tooltip=Message("High"))


def _compute_increments(columns: Sequence[DesignColumn], standard_deviations: FloatArray) -> FloatArray:
    """Return the factors that make coefficients comparable: one SD if numeric, and 1 for an indicator."""
    return np.where([column.has_numeric_factor for column in columns], standard_deviations, 1.0)


def _select_largest_columns(
    columns: Sequence[DesignColumn], values: FloatArray, max_count: int, title: Message
) -> tuple[list[int], Message]:
    """Return the sorted indices of the largest `values` except the intercept, and the axis title for them."""
    indices = [index for index, column in enumerate(columns) if not column.is_intercept]
    if len(indices) <= max_count:
        return indices, title
    largest_indices = sorted(indices, key=lambda index: -abs(values[index]))[:max_count]
    return sorted(largest_indices), Message("{title} (the {count} largest)", title=title, count=max_count)


def _get_difference_title(target_label: str) -> Message:
    return Message("Difference in {target} per standard deviation or level", target=target_label)


@cache_template
def _build_coefficient_template() -> Any:
    terms = style.create_layer("terms").encode(style.encode_name_axis())
    tooltip = [style.encode_tooltip("name", "N"), *map(style.encode_tooltip, ["x", "low", "high"])]
    intervals = terms.mark_rule(color=style.PRIMARY_COLOUR, strokeWidth=2)
    estimates = terms.mark_circle(color=style.PRIMARY_COLOUR, size=100, opacity=1)
    return alt.layer(
        style.create_zero_line("x"),
        intervals.encode(style.encode_x("low", padding=10), x2=alt.X2("high")),
        estimates.encode(style.encode_x(padding=10), tooltip=tooltip),
        height="$height",
    )


def build_coefficient_chart(model: Model, level: float = 0.95) -> Chart:
    """Plot the coefficients of `model` on a comparable scale, with their intervals at `level`."""
    increments = _compute_increments(model.columns, model.training.standard_deviations)
    effects = model.coefficients(level)[["estimate", "low", "high"]].mul(increments, axis=0)
    indices, title = _select_largest_columns(
        model.columns,
        effects["estimate"].to_numpy(),
        _MAX_TERMS,
        _get_difference_title(model.spec.target_label),
    )
    terms = effects.iloc[indices].rename(columns={"estimate": "x"}).rename_axis("name").reset_index()
    description = Message(
        "Each coefficient with its {level} confidence interval", level=format_percent(level)
    )
    substitutions = {
        "x_title": title,
        "height": 80 + 28 * len(terms),
        "name_tooltip": Message("Term"),
        "x_tooltip": Message("Estimate"),
        **_INTERVAL_TOOLTIP_TITLES,
    }
    return Chart.create(_build_coefficient_template(), description, {"terms": terms}, substitutions)


@cache_template
def _build_solver_template() -> Any:
    tooltip = [
        style.encode_tooltip("series", "N"),
        style.encode_tooltip("name", "N"),
        style.encode_tooltip("estimate"),
    ]
    points = (
        style.create_layer("terms")
        .mark_circle(size=70, opacity=1)
        .encode(
            style.encode_x(padding=10),
            style.encode_name_axis(),
            style.encode_series_colour(None),
            alt.YOffset("series:N", sort=None),
            tooltip=tooltip,
        )
    )
    return alt.layer(style.create_zero_line("x"), points, height="$height")


def build_solver_chart(results: Sequence[SolverResult]) -> Chart:
    """Plot the coefficients of each of `results` that did not diverge."""
    least_squares = results[0].problem.least_squares
    columns = [least_squares.encoder.columns[index] for index in least_squares.kept_indices]
    increments = _compute_increments(columns, least_squares.standard_deviations)
    indices, title = _select_largest_columns(
        columns,
        least_squares.original_coefficients * increments,
        _MAX_SOLVER_TERMS,
        _get_difference_title(least_squares.encoder.spec.target_label),
    )
    coefficients = {
        result.solver: result.problem.to_original_coefficients(result.theta)
        for result in results
        if result.status != "diverged"
    }
    labels = {solver: str(SOLVERS[solver].label) for solver in coefficients}
    rows = [
        (labels[solver], columns[index].name, values[index], values[index] * increments[index])
        for solver, values in coefficients.items()
        for index in indices
    ]
    substitutions = {
        "x_title": title,
        "series": list(labels.values()),
        "colours": [style.SOLVER_COLOURS[solver] for solver in labels],
        "height": 160 + 62 * len(indices),
        "series_tooltip": Message("Solver"),
        "name_tooltip": Message("Term"),
        "estimate_tooltip": Message("Coefficient"),
    }
    return Chart.create(
        _build_solver_template(),
        Message("Each solver's coefficients. Where solvers agree, their dots line up"),
        {"terms": pd.DataFrame(rows, columns=["series", "name", "estimate", "x"])},
        substitutions,
    )


@cache_template
def _build_penalty_template(has_series_colours: bool) -> Any:
    x = style.encode_x("strength", type="log", nice=False, ticks="$x_ticks")
    tooltip = [style.encode_tooltip("series", "N"), *map(style.encode_tooltip, ["strength", "y"])]
    colour = (
        style.encode_series_colour(None).legend(
            orient="bottom", columns=2, labelExpr=style.build_truncation_expression(22)
        )
        if has_series_colours
        else alt.ColorValue(style.PRIMARY_COLOUR)
    )
    return alt.layer(
        style.create_layer("path").mark_line().encode(x, style.encode_y(), colour, tooltip=tooltip),
        style.create_layer("selected").mark_rule(color=style.GUIDE_COLOUR, strokeDash=[4, 4]).encode(x),
        height=400,
    )


def build_penalty_charts(path: PenaltyPath) -> list[Chart]:
    """Plot the coefficients, and then the cross-validated error, against the penalty strength in `path`."""
    least_squares = path.problem.least_squares
    columns = [least_squares.encoder.columns[index] for index in least_squares.kept_indices]
    indices, coefficient_title = _select_largest_columns(
        columns, path.thetas[-1], len(style.PALETTE), Message("Coefficient on z-scores")
    )
    names = [least_squares.column_names[index] for index in indices]
    selected = pd.DataFrame({"strength": [path.strengths[path.chosen_index]]})
    coefficients = pd.DataFrame(
        {
            "series": np.tile(names, len(path.strengths)),
            "strength": np.repeat(path.strengths, len(names)),
            "y": path.thetas[:, indices].ravel(),
        }
    )
    errors = pd.DataFrame({"series": str(Message("all")), "strength": path.strengths, "y": path.errors})
    error_title = Message("Cross-validated error in {target}", target=least_squares.encoder.spec.target_label)
    substitutions = {
        "x_title": Message("Strength of the penalty"),
        "x_ticks": style.compute_log_ticks(path.strengths[[-1, 0]].tolist()),
        "series": names,
        "colours": list(style.PALETTE[: len(names)]),
        "series_tooltip": Message("Term"),
        "strength_tooltip": Message("Strength"),
        "y_tooltip": Message("Value"),
    }
    return [
        Chart.create(
            _build_penalty_template(has_series_colours=True),
            Message("Coefficients shrinking as the penalty grows"),
            {"path": coefficients, "selected": selected},
            {**substitutions, "y_title": coefficient_title},
        ),
        Chart.create(
            _build_penalty_template(has_series_colours=False),
            Message("The error at each strength, with the chosen one marked"),
            {"path": errors, "selected": selected},
            {**substitutions, "y_title": error_title},
        ),
    ]


@cache_template
def _build_refit_template() -> Any:
    draws = style.create_layer("draws").encode(
        style.encode_x("draw", padding=6, nice=False), style.encode_series_colour(None)
    )
    tooltip = [style.encode_tooltip(field) for field in ("draw", "estimate", "low", "high")]
    true_value = style.create_layer("true_value").mark_rule(color=style.GUIDE_COLOUR, strokeWidth=2)
    return alt.layer(
        draws.mark_rule().encode(style.encode_y("low"), y2=alt.Y2("high")),
        draws.mark_circle(opacity=1).encode(style.encode_y("estimate"), tooltip=tooltip),
        true_value.encode(style.encode_y()),
        height=320,
    )


def build_refit_chart(draws: pd.DataFrame, name: str, true_value: float) -> Chart:
    """Plot `draws`, the rows of `simulate_refits` for the term `name`, around its `true_value`."""
    labels = [str(Message("Covers the true value")), str(Message("Misses it"))]
    data = {
        "draws": draws.assign(series=np.where(draws["covers"], *labels)),
        "true_value": pd.DataFrame({"y": [true_value]}),
    }
    description = Message(
        "The estimate and confidence interval of {name} in each of {draw_count} samples, around the true "
        "value",
        name=name,
        draw_count=len(draws),
    )
    substitutions = {
        "x_title": Message("Sample"),
        "y_title": Message("Estimate of {name}", name=name),
        "series": labels,
        "colours": [style.PRIMARY_COLOUR, style.ALERT_COLOUR],
        "draw_tooltip": Message("Sample"),
        "estimate_tooltip": Message("Estimate"),
        **_INTERVAL_TOOLTIP_TITLES,
    }
    return Chart.create(_build_refit_template(), description, data, substitutions)
